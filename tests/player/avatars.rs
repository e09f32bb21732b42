//! Other people's avatars from the outside: `inspect`, `check`, `say --model` and mappings.

use serde_json::Value;

use crate::support::glb::Glb;
use crate::support::takes::Style;
use crate::support::trace::Trace;
use crate::support::{Folder, STRANGERS, at_once, corpus, difference, speak};

/// Ada with a face whose morphs have no telling names.
fn blank_faced() -> Vec<u8> {
    let mut glb = Glb::ada();
    glb.rename_morphs(|name| (name == "jawOpen").then(|| "Gape".into()));
    glb.bytes()
}

fn inspect(folder: &Folder, model: &str) -> Value {
    serde_json::from_str(&folder.run_with(&["inspect", model, "--json"], "").succeeds().stdout).unwrap()
}

/// The greatest weight that a morph reaches in the trace `t`.
fn peak(folder: &Folder, character: &str, morph: &str) -> f64 {
    let frames = String::from_utf8(folder.read("t")).unwrap();
    let weight = |line| serde_json::from_str::<Value>(line).unwrap()["characters"][character]["morphs"][morph].as_f64();
    frames.lines().filter_map(weight).fold(0.0, f64::max)
}

#[test]
fn inspect_says_what_works_and_how_to_mend_the_rest() {
    let folder = Folder::new();
    let whole = Glb::vrm1().bytes();
    folder.write("a.vrm", &whole).write("blank.glb", blank_faced()).write("cut.glb", &whole[..9000]);
    let found = inspect(&folder, "a.vrm");
    assert_eq!((&found["humanoid"], &found["bones"]["leftLowerArm"]), (&true.into(), &"LeftForeArm".into()));
    assert_eq!((&found["visemes"], &found["face"]["O"][0]), (&5.into(), &"oh".into()));
    assert!(found["warnings"].as_array().unwrap().is_empty() && found["clips"].is_array());

    assert_eq!(inspect(&folder, "blank.glb")["warnings"].as_array().unwrap().len(), 2);
    let report = folder.run("inspect blank.glb", "").succeeds().stdout;
    for part in ["lips         partly", r#"<morph id="aa""#, "eyes         works", "hips=Hips", "Gape"] {
        assert!(report.contains(part), "{part}: {report}");
    }
    folder.run("inspect cut.glb", "").fails(1, "cut short");
    folder.run("inspect none.glb", "").fails(1, "cannot read none.glb");
}

#[test]
fn say_tries_a_model_in_one_step() {
    let folder = Folder::new();
    folder.write("my #1.vrm", Glb::vrm0().bytes()).write("blank.glb", blank_faced());
    let said =
        folder.run_with(&["say", "Far away.", "--model", "my #1.vrm", "--headless", "--trace", "t"], "").succeeds();
    assert!(peak(&folder, "Guest", "aa") > 0.6 && !said.stderr.contains("warning"), "{}", said.stderr);
    let trace = Trace::parse(&folder.read("t"));
    assert!(trace.at("Guest", 0.0).position("leftHand").x > 0.1, "VRM 0.x is turned to face the front");

    let warned = folder.run("say Hi --model blank.glb --headless", "").succeeds().stderr;
    assert_eq!(warned.matches("so it does not blink").count(), 1, "{warned}");
    folder.run("say Hi --model none.glb --headless", "").fails(1, "cannot read none.glb");
    folder.run("say Hi --model blank.glb --character Ben", "").fails(2, "cannot be used with");
}

#[test]
fn a_vrm_expression_changes_a_material() {
    let (folder, mut glb) = (Folder::new(), Glb::vrm1());
    let face = glb.json["materials"].as_array().unwrap().iter().position(|it| it["name"] == "face").unwrap();
    glb.json["extensions"]["VRMC_vrm"]["expressions"]["custom"] = serde_json::json!({
        "green": {"materialColorBinds": [{"material": face, "type": "color", "targetValue": [0, 1, 0, 1]}]},
        "shifted": {"textureTransformBinds": [{"material": face, "offset": [0.5, 0.3]}]},
    });
    folder.write("a.vrm", glb.bytes());
    let scene =
        r#"<definitions><character id="C" src="a.vrm"/><camera id="c" shot="closeUp" lookAt="C"/></definitions>"#;
    let body = r#"<animate begin="200"><face refId="green"/></animate><animate begin="2400"><face refId="shifted"/></animate>"#;
    let shots = "--shot 0=a.png --shot 1000=b.png --shot 3200=c.png";
    let pml = scene.to_owned() + &at_once("a", "C", body);
    folder.run(&format!("play - --headless --still --size 64x64 --quality low --fps 5 {shots}"), &pml).succeeds();
    let [plain, green, shifted] = ["a.png", "b.png", "c.png"].map(|name| folder.picture(name));
    let is_green = |[r, g, _, _]: [u8; 4]| g > r.saturating_add(30);
    assert_eq!([&plain, &green, &shifted].map(|it| is_green(it.get_pixel(28, 36).0)), [false, true, false]);
    assert!(difference(&plain, &shifted) > 0.02);
}

#[test]
fn a_mapping_overrides_what_was_found() {
    let folder = Folder::new();
    folder.write("blank.glb", blank_faced());
    let scene = |mapping: &str| {
        let definitions =
            format!(r#"<definitions><character id="C" src="blank.glb">{mapping}</character></definitions>"#);
        definitions + &at_once("a", "C", &speak("Far away."))
    };
    let mapping =
        r#"<morph id="aa" refId="Gape" intensity="0.5"/><bone id="upperChest"/><bone id="chest" refId="Spine2"/>"#;
    let played = folder.run("play - --headless --trace t", &scene(mapping)).succeeds();
    assert!((0.3..=0.5).contains(&peak(&folder, "C", "Gape")) && !played.stderr.contains("lip sync"));
    assert!(!String::from_utf8(folder.read("t")).unwrap().contains("upperChest"));
    assert!(Trace::parse(&folder.read("t")).at("C", 0.0).position("chest").y > 1.15);

    let slips = r#"<bone id="leftHnad"/><bone id="neck" refId="Nekc"/><morph id="jawOpne" refId="Gape"/>
        <morph id="aa" refId="Gapes"/><bone id="jaw"/><bone id="jaw"/><bone id="head"/>"#;
    let refused = folder.run("check -", &scene(slips)).fails(1, "no humanoid as it is mapped").stderr;
    for help in ["`leftHand`", "no node `Nekc`", "`jawOpen`", "`Gape`", "`jaw` is mapped twice"] {
        assert!(refused.contains(help), "{help}: {refused}");
    }
}

fn define(model: &str) -> String {
    format!(r#"<definitions><character id="C" src="{}"/></definitions>"#, corpus(&format!("models/{model}")))
}

#[test]
#[ignore = "needs the corpus"]
fn every_model_of_the_corpus_is_inspected() {
    let mut humanoids = Vec::new();
    for file in std::fs::read_dir(corpus("models")).unwrap().map(|entry| entry.unwrap().path()) {
        if file.extension().is_some_and(|it| it != "tsv")
            && inspect(&Folder::new(), file.to_str().unwrap())["humanoid"] == true
        {
            humanoids.push(file.file_name().unwrap().to_str().unwrap().to_owned());
        }
    }
    assert!(
        STRANGERS
            .iter()
            .chain(&["CesiumMan.glb", "cryptovoxels.vrm"])
            .all(|name| humanoids.contains(&name.to_string()))
    );
    assert!(!humanoids.contains(&"Fox.glb".into()), "{humanoids:?}");
}

#[test]
#[ignore = "needs the corpus"]
fn strangers_blush_and_pale_whatever_their_textures() {
    for model in ["m2m-human-female.glb", "m2m-addon-animations.glb", "m2m-base-animations.glb", "cryptovoxels.vrm"] {
        let folder = Folder::new();
        let camera = r#"<definitions><camera id="near" shot="closeUp" lookAt="C"/></definitions>"#;
        let body = r#"<complexion refId="redHead" begin="1000" dur="3000"/>"#;
        let pml = define(model) + camera + &at_once("a", "C", body);
        folder
            .run(
                "play - --headless --still --size 96x96 --quality low --fps 5 --shot 800=a.png --shot 2400=b.png",
                &pml,
            )
            .succeeds();
        let (before, after) = (folder.picture("a.png"), folder.picture("b.png"));
        assert!((0.03..0.6).contains(&difference(&before, &after)), "{model}: {}", difference(&before, &after));
    }
}

#[test]
fn check_knows_a_take_by_its_content() {
    let (folder, take) = (Folder::new(), Style::PLAIN.bvh());
    folder.write("good.txt", &take).write("bad.txt", take.replacen("OFFSET 0 0 0", "OFFSET 0 zero 0", 1));
    assert_eq!(folder.run("check --strict good.txt", "").succeeds().stdout, "good.txt: ok\n");
    folder
        .run("check bad.txt", "")
        .fails(1, "line 4, column 10: expected the three numbers of an `OFFSET`, found `zero`");
    folder
        .run("check --strict -", r#"<definitions><character id="C" src="good.txt"/></definitions>"#)
        .fails(1, "has motion but nothing to draw");
}
