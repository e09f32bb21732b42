//! Files as other tools write them, and folders of clips.

use serde_json::Value;

use crate::support::trace::Trace;
use crate::support::{Folder, at_once, corpus, define, repository, speak};

fn with_cases(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names {
        folder.write(name, std::fs::read(repository(&format!("tests/player/cases/{name}"))).unwrap());
    }
    folder
}

#[test]
fn each_file_is_taken_for_what_it_is() {
    let folder = with_cases(&["mesh-named-head.gltf", "same-morph-name.gltf", "draco-clip-no-mesh.glb"]);
    let inspect = |name| {
        serde_json::from_str::<Value>(&folder.run_with(&["inspect", name, "--json"], "").succeeds().stdout).unwrap()
    };
    assert_eq!(inspect("mesh-named-head.gltf")["bones"]["head"], "neckB");
    assert_eq!(inspect("same-morph-name.gltf")["morphs"].as_array().unwrap().len(), 2);
    assert_eq!(inspect("draco-clip-no-mesh.glb")["humanoid"], true);
    folder.run_with(&["check", &repository("fuzz/seeds/flag-text.fbx")], "").succeeds();
    folder
        .write("a.onnx.json", r#"{"audio": {}, "phoneme_id_map": {}}"#)
        .run("check a.onnx.json", "")
        .fails(1, "Piper voice");
}

#[test]
fn an_expression_turns_blue_to_red() {
    let folder = with_cases(&["colour-bind.gltf"]);
    let stage = define(
        r#"<character id="O" src="colour-bind.gltf"/><camera id="c" position="-0.6 0.9 1" lookAt="-0.6 0.9 0"/>"#,
    );
    let face = at_once("a", "O", r#"<animate dur="3000"><face refId="red"/></animate>"#);
    folder.run("play - --headless --size 32x32 --shot 1500=a.png", &(stage + &face)).succeeds();
    let [red, green, blue, _] = folder.picture("a.png").get_pixel(16, 16).0;
    assert!(red > 200 && green < 8 && blue < 8, "{red} {green} {blue}");
}

#[test]
fn a_clip_whose_hips_rest_at_the_origin_stays_on_the_floor() {
    let folder = with_cases(&["zero-rest-hips.vrma"]);
    folder.run("say --clip zero-rest-hips.vrma --headless --trace t", "").succeeds();
    let trace = Trace::parse(&folder.read("t"));
    assert!(
        trace.of("Ada").any(|it| it.is_playing("clip")) && trace.of("Ada").all(|it| it.position("leftFoot").y < 0.15)
    );
}

#[test]
fn a_folder_of_clips_gives_cues_and_idles() {
    let (folder, take) = (Folder::new(), std::fs::read(repository("fuzz/seeds/take.bvh")).unwrap());
    let clip = std::fs::read(repository("tests/player/cases/zero-rest-hips.vrma")).unwrap();
    folder.write("my clips/Deep Bow #2.VRMA", &clip).write("my clips/big_sigh.vrma", &clip);
    folder
        .write("my clips/._big_sigh.vrma", "junk")
        .write("my clips/notes.txt", "junk")
        .write("my clips/old/a.bvh", take);
    let ada = define(
        r#"<character id="Ada"><clips src="my clips"/><idlePoses id="wait"><multiPoses refId="Deep Bow #2"/></idlePoses></character>"#,
    );
    let acts = at_once("a", "Ada", &(speak("[big sigh] Well, well, well.") + r#"<startIdleList refId="wait"/>"#));
    folder.run("play - --headless --strict --trace t", &(ada.clone() + &acts)).succeeds();
    let trace = Trace::parse(&folder.read("t"));
    assert!(["big_sigh", "Deep Bow #2"].iter().all(|name| trace.of("Ada").any(|it| it.is_playing(name))));

    folder
        .run_with(
            &["gesticon", "--sheet", "my clips/big_sigh.vrma", "--frames", "2", "--width", "64", "--out", "s.png"],
            "",
        )
        .succeeds();
    assert_eq!(folder.picture("s.png").width(), 4 * 64);
    folder.write("my clips/cut.glb", &clip[..900]).run("play - --headless", &ada).fails(1, "my clips/cut.glb");
    folder.run("play - --headless", &ada.replace("my clips", "none")).fails(1, "cannot read `none`");
}

#[test]
fn say_does_not_read_out_the_name_of_a_file() {
    let folder = Folder::new();
    folder
        .write("talk.txt", "Hello.")
        .write("hello", "")
        .run("say talk.txt --headless", "")
        .fails(2, "say - < talk.txt");
    folder.run("say hello --headless", "").succeeds();
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn a_clip_in_fbx_moves_each_bone_as_the_same_clip_in_gltf_does() {
    let folder = Folder::new();
    let [fbx, glb] = ["imports/rocketbox-shrug.fbx", "motion/body/f_gestic_shrug_01.glb"].map(|clip| {
        folder.run_with(&["say", "--clip", &corpus(clip), "--headless", "--still", "--trace", "t"], "").succeeds();
        Trace::parse(&folder.read("t"))
    });
    assert_eq!(fbx.of("Ada").count(), glb.of("Ada").count());
    // Only the FBX file has eyes, and Ada has no jaw's bone.
    for bone in
        pml_motion::Bone::ALL.map(pml_motion::Bone::name).into_iter().filter(|it| !it.ends_with("Eye") && *it != "jaw")
    {
        for (a, b) in fbx.of("Ada").zip(glb.of("Ada")) {
            assert!(
                a.rotation(bone).normalize().angle_between(b.rotation(bone).normalize()).to_degrees() < 3.0,
                "{bone}"
            );
        }
    }
}
