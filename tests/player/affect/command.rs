//! `affect` and `check`.

use serde_json::{Value, json};

use crate::support::affect::{input, script, tag};
use crate::support::{Folder, Outcome, ada, pause};

fn lines(outcome: &Outcome) -> Vec<Value> {
    outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn it_prints_each_character_every_half_second_until_thirty_past_the_last_input() {
    let story = script("s", &[(1000, tag("Anne", "GoodEvent")), (1200, tag("Bruno", "BadActSelf"))]);
    let lines = lines(&Folder::new().run("affect -", &story).succeeds());
    assert_eq!((lines.len(), &lines[0]["t"], &lines[123]["t"]), (124, &json!(500), &json!(31_000)));
    let mood = json!({"pad": [0.0, 0.0, 0.0], "word": "Neutral", "strength": "neutral"});
    assert_eq!(
        lines[2],
        json!({"t": 1000, "character": "Anne", "mood": mood, "dominant": "Joy", "emotions": {"Joy": 0.5}})
    );
    assert_eq!((&lines[3]["dominant"], &lines[5]["emotions"]), (&json!("Undefined"), &json!({"Shame": 0.475})));
    assert_eq!((&lines[5]["mood"]["word"], &lines[5]["mood"]["strength"]), (&json!("Anxious"), &json!("slightly")));
}

#[test]
fn its_xml_and_its_pml_are_documents_that_the_player_reads() {
    let folder = Folder::new();
    let xml = folder.run("affect - --xml --duration 1s", &tag("Ada", "BadActSelf")).succeeds().stdout;
    assert_eq!(xml.lines().count(), 2);
    assert!(xml.contains(r#"<DominantEmotion name="Shame" value="0.45"/>"#), "{xml}");
    assert!(
        xml.trim_end().ends_with(r#"<Emotion name="Shame" value="0.45"/></Emotions></CharacterAffect></AffectOutput>"#)
    );
    assert_eq!(xml.matches("<Emotion ").count(), 2 * 26);

    folder.write("rules.txt", "shame -> face=pout*0.5");
    let pml = folder.run("affect rules.txt - --pml --duration 5s", &tag("Ada", "BadActSelf")).succeeds().stdout;
    assert!(
        pml.contains(r#"<singlePose refId="pout" intensity="0.25"/>"#) && pml.contains("AnxiousPreparation"),
        "{pml}"
    );
    folder.run("check --strict rules.txt -", &(xml + &pml)).succeeds();
}

#[test]
fn the_plot_draws_each_emotion() {
    let folder = Folder::new();
    let colourful = |story: &str| {
        folder.run("affect - --plot run.png", story).succeeds();
        let picture = folder.picture("run.png");
        assert_eq!(picture.dimensions(), (1280, 410));
        picture.enumerate_pixels().filter(|&(x, y, it)| x < 1050 && y < 220 && it.0[0].abs_diff(it.0[2]) > 60).count()
    };
    assert_eq!(colourful(&input("Ada", r#"<Act type="Wave"/>"#)), 0);
    assert!(colourful(&tag("Ada", "GoodEvent")) > 300);
}

#[test]
fn bad_input_is_refused_before_anything_runs() {
    let folder = Folder::new();
    let story = script("s", &[(0, tag("Ada", "GoodEvent")), (500, format!("\n{}", tag("Ada", "GodEvent")))]);
    assert_eq!(folder.run("affect -", &story).fails(1, "standard input:2:50").stdout, "");
    folder.run("affect -", &ada("d", &pause(1))).fails(1, "is PML, not AffectML");
    folder.run("affect -", "<AffectComputation/>").fails(1, "name no character");
    folder.run("affect - --plot run.pdf", "").fails(2, "must end in .png");
    folder.run("check -", "joy -> face=Joy\nangr -> face=Anger").fails(1, "did you mean `Anger`?");
    folder.run("check -", &ada("d", r#"<affect mood="Borred"/>"#)).fails(1, "did you mean `Bored`?");
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn almas_own_files_pass_and_leave_bruno_hostile() {
    let folder = std::path::Path::new(&std::env::var_os("PML_CORPUS").unwrap()).join("alma/files");
    let run =
        |arguments: &[&str]| Outcome::of(crate::support::player().current_dir(&folder).args(arguments), "").succeeds();
    let names = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: Vec<_> = names.filter(|name| name.ends_with(".aml")).collect();
    assert_eq!(names.len(), 10);
    for name in &names {
        run(&["check", name]);
    }

    let lines = lines(&run(&["affect", "AffectScriptExample.aml", "CharacterDefinition.aml", "AffectComputation.aml"]));
    let bruno = lines.iter().find(|line| line["t"] == 16_000 && line["character"] == "Bruno").unwrap();
    assert_eq!(bruno["mood"]["word"], "Hostile");
}
