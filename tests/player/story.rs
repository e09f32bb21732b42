//! `story`, and `check` of its files.

use crate::support::{Folder, Outcome, repository};

/// Quick, and enough for a transcript.
const QUICK: &str = "--headless --fps 5 --still";

/// A copy of the examples, with one text of one file replaced.
fn edited(file: &str, from: &str, to: &str) -> Folder {
    let folder = Folder::new();
    for name in ["bullying", "tea", "props"] {
        for entry in std::fs::read_dir(repository(&format!("examples/{name}"))).unwrap().flatten() {
            let (path, text) =
                (format!("{name}/{}", entry.file_name().display()), std::fs::read_to_string(entry.path()));
            let text = text.unwrap();
            assert!(path != file || text.contains(from), "{from}");
            folder.write(&path, if path == file { text.replacen(from, to, 1) } else { text });
        }
    }
    folder
}

fn examples() -> Folder {
    edited("", "", "")
}

/// The lines of each episode.
fn episodes(outcome: &Outcome) -> Vec<&str> {
    outcome.stdout.split("Episode ").skip(1).collect()
}

#[test]
fn lily_refuses_then_fights_after_advice_then_refuses_once_hurt() {
    let arguments = format!("story bullying/episode.xml {QUICK} --strict --explain --advice -");
    let outcome = examples().run(&arguments, "Hit him back!\r\nYou must fight.\n").succeeds();
    let [first, second, third] = episodes(&outcome)[..] else { panic!("{}", outcome.stdout) };
    assert!(first.contains("hope 0.0, fear 1.0, threat 3.0: drops the plan as too frightening"), "{first}");
    assert!(first.contains(r#"User suggest(Lily,fightback) "Hit him back!""#) && !first.contains("starts Lily attack"));
    assert!(second.contains("starts Lily attack(Sam)") && second.contains("Lily(hurt) = True with p 0.64"), "{second}");
    assert!(
        third.contains("threat 5.4: drops the plan") && third.contains("refuse-to-fight(Sam,hurtbefore)"),
        "{third}"
    );
    assert!(!third.contains("starts Lily attack"));
}

#[test]
fn a_seed_gives_its_story_at_any_frame_rate_and_every_act_can_be_performed() {
    let folder = examples();
    let story = |options: &str| folder.run(&format!("story bullying/episode.xml --headless --strict {options}"), "");
    let stories = ["--seed 1 --fps 3", "--seed 1 --fps 7", "--seed 2 --fps 3"].map(|it| story(it).succeeds().stdout);
    assert!(stories[0] == stories[1] && stories[0] != stories[2], "{stories:#?}");
}

#[test]
fn acts_move_bodies_and_emotions_reach_the_face() {
    let folder = examples();
    let outcome = folder.run(&format!("story tea/episode.xml {QUICK} --strict --trace t.jsonl"), "").succeeds();
    assert!(outcome.stdout.contains("Ada serve(Ben)") && outcome.stdout.contains("Ben thank(Ada)"));
    let trace = String::from_utf8(folder.read("t.jsonl")).unwrap();
    let frames: Vec<serde_json::Value> = trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let smile =
        |frame: &serde_json::Value| frame["characters"]["Ben"]["morphs"]["mouthSmileLeft"].as_f64().unwrap_or(0.0);
    assert!(smile(&frames[frames.len() / 2]) < 0.3 && smile(&frames[frames.len() - 1]) > 0.35);
    assert!(["pickUp", "drop", "walk", "sit"].iter().all(|name| trace.contains(&format!("\"{name}\""))));
}

#[test]
fn an_act_that_fails_on_stage_fails_its_goal_and_the_story_ends() {
    let folder = edited("tea/episode.xml", r#"position="-0.2 0.903 -1.45""#, r#"position="-0.2 2.9 -1.45""#);
    let outcome = folder.run(&format!("story tea/episode.xml {QUICK} --explain"), "").succeeds();
    assert!(outcome.stdout.contains("Ada fill failed") && outcome.stdout.contains("Ada: fails in Host(Ben)"));
    assert!(outcome.stderr.contains("tea/episode.xml:4") && outcome.stderr.contains("cannot pick up `kettle`"));
    folder.run(&format!("story tea/episode.xml {QUICK} --strict"), "").fails(1, "`Ada fill` failed");
}

#[test]
fn an_episode_needs_no_set_and_no_performance() {
    let folder = examples();
    let cast = r#"<Character name="Ada" role="ada.xml"/><Character name="Guest" role="ben.xml"/>"#;
    let opening = r#"<Opening><Event subject="Guest" action="arrive"/></Opening>"#;
    let files = r#"actions="actions.xml" goals="goals.xml" language="language.xml""#;
    folder.write("tea/bare.xml", format!("<Episode {files}><Cast>{cast}</Cast>{opening}</Episode>"));
    let outcome =
        folder.run(&format!("story tea/bare.xml {QUICK} --episodes 2 --advice hello --record s.srt"), "").succeeds();
    assert_eq!(outcome.stdout.matches("Guest thank(Ada)").count(), 2);
    assert!(outcome.stdout.contains(r#"User "hello" is not understood"#) && outcome.stderr.contains("no <Hear>"));
    assert!(String::from_utf8(folder.read("s.srt")).unwrap().contains("Guest."));
}

#[test]
#[cfg(target_os = "linux")]
fn advice_is_typed_in_the_window_between_episodes() {
    let folder = examples();
    let episode = r#"<Episode actions="actions.xml" goals="goals.xml"><Cast><Character name="Ada" role="ada.xml"/></Cast>
        <Language><Hear act="urge([target])"><Phrase>go</Phrase></Hear></Language>
        <Advice act="urge([target])" goal="Host"/></Episode>"#;
    folder.write("tea/quiet.xml", episode);
    let xvfb = crate::window::Xvfb::start();
    let mut player =
        xvfb.player("story tea/quiet.xml --episodes 2 --explain --why --size 640x360 --fps 3 --quality low");
    std::thread::scope(|scope| {
        let run = scope.spawn(|| Outcome::of(player.current_dir(folder.path("")), ""));
        for _ in (0..90).take_while(|_| !run.is_finished()) {
            // The window may not be there yet, and neither letter is a shortcut.
            let keys = "search --name pml-player windowfocus key g o Return".split(' ');
            std::process::Command::new("xdotool").env("DISPLAY", &xvfb.display).args(keys).output().unwrap();
            std::thread::sleep(std::time::Duration::from_millis(700));
        }
        drop(xvfb);
        let stdout = run.join().unwrap().succeeds().stdout;
        assert!(stdout.contains("Ada: advice: Host is now worth 8") && stdout.contains("Episode 2"), "{stdout}");
    });
}

#[test]
fn check_places_each_fault_and_story_refuses_to_start() {
    let outcome = examples().run("check --strict bullying tea", "").succeeds();
    assert_eq!(outcome.stdout.matches(": ok").count(), 12);
    for (file, from, to, cause) in [
        ("episode", r#"refId="weep""#, r#"refId="wepe""#, "did you mean `weep`?"),
        ("episode", r#"<pickUp target="notebook"/>"#, r#"<pickUp target="notebok"/>"#, "did you mean `notebook`?"),
        ("episode", "<stand/>", "<stnad/>", "did you mean `stand`?"),
        ("episode", "classroom.gltf", "nowhere.gltf", "nowhere.gltf"),
        ("episode", "<liveliness", r##"<dye refId="hat" colour="#ffffff"/><liveliness"##, "has no material `hat`"),
        ("lily", r#"name="GetUp""#, r#"name="GetOp""#, "did you mean `GetUp`?"),
        ("actions", r#"probability="0.6""#, r#"probability="60""#, "is outside 0 to 1"),
    ] {
        let file = format!("bullying/{file}.xml");
        let folder = edited(&file, from, to);
        let text = String::from_utf8(folder.read(&file)).unwrap();
        let place = format!("{file}:{}:", text.lines().position(|line| line.contains(to)).unwrap() + 1);
        folder.run(&format!("check {file} bullying/goals.xml"), "").fails(1, cause).fails(1, &place);
        let outcome = folder.run("story bullying/episode.xml --headless", "").fails(1, cause).fails(1, &place);
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
fn check_warns_of_a_variable_that_names_nothing_on_stage() {
    let folder = edited("bullying/episode.xml", r#"<camera id="onSam""#, r#"<camera id="atSam""#);
    let outcome = folder.run("check bullying/episode.xml", "").succeeds();
    assert!(outcome.stderr.contains("`onSam`") && outcome.stderr.contains("`Sam say(Lily,insult)` will fail"));
}

#[test]
#[ignore = "needs the corpus in PML_CORPUS"]
fn the_fearnot_files_pass_check_and_both_roles_carry_out_plans() {
    let (corpus, folder) = (format!("{}/fatima", std::env::var("PML_CORPUS").unwrap()), Folder::new());
    assert_eq!(folder.run_with(&["check", &corpus], "").succeeds().stdout.lines().count(), 4);
    let episode = std::fs::read_to_string(repository("player/planner/tests/data/fatima-episode.xml")).unwrap();
    let moved = ["actions", "goals", "role"].iter().fold(episode, |text, attribute| {
        text.replace(&format!(" {attribute}=\""), &format!(" {attribute}=\"{corpus}/"))
    });
    let outcome = folder
        .write("e.xml", moved)
        .run(&format!("story e.xml {QUICK} --explain --advice -"), "walk away\nyes\n")
        .succeeds();
    for expected in ["Luke: succeeds in BullyObject(book)", "John: succeeds in AskCopingStrategy(user)"] {
        assert!(outcome.stdout.contains(expected), "{}", outcome.stdout);
    }
}
