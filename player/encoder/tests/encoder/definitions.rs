//! Definitions, with files that the tests write.

use std::fs;
use std::sync::Arc;

use pml_messages::{ElementKind, Figure, Framing, Shot, Target};
use pml_motion::{FaceControl, FaceUnit, Movement};
use tempfile::TempDir;

use crate::*;

/// One triangle, and a clip that moves it for 1.5 s.
const PROP: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Blade", "mesh": 0}],
 "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "buffers": [{"uri": "fan.bin", "byteLength": 44}],
 "bufferViews": [{"buffer": 0, "byteLength": 36}, {"buffer": 0, "byteOffset": 36, "byteLength": 8}],
 "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
  {"bufferView": 1, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1.5]},
  {"bufferView": 0, "componentType": 5126, "count": 2, "type": "VEC3"}],
 "animations": [{"name": "Slide #1", "samplers": [{"input": 1, "output": 2}],
  "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]}"#;

/// A session in a folder with a repository `media`.
pub(crate) fn with_media() -> (TempDir, Session) {
    let folder = TempDir::new().unwrap();
    let media = folder.path().join("my media");
    fs::create_dir(&media).unwrap();
    fs::write(media.join("fan.gltf"), PROP).unwrap();
    let numbers = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.5];
    fs::write(media.join("fan.bin"), numbers.map(f32::to_le_bytes).concat()).unwrap();
    image::RgbImage::from_pixel(4, 4, image::Rgb([0, 200, 0])).save(media.join("green.png")).unwrap();
    let mut session = Session::with(Options::default(), folder.path());
    session.define(r#"<repository id="media"><path src="elsewhere"/><path src="my media"/></repository>"#);
    (folder, session)
}

pub(crate) fn figure(change: &SceneChange) -> &Figure {
    match change {
        SceneChange::Define(pml_messages::Element {
            kind: ElementKind::Character(it) | ElementKind::Object(it),
            ..
        }) => it,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_character_has_its_own_faces_complexions_and_idle_lists() {
    let (_folder, mut session) = with_media();
    session.define(
        r##"<character id="Eva" src="builtin:Mei">
          <viseme><phoneme id="AA" refId="open" intensity="0.8"/></viseme>
          <complexion id="sick" refId="face" src="rep://media/green.png"/>
          <createSinglePose id="agape" dur="700">
            <singlePose refId="open" intensity="0.4"/><singlePose refId="open" intensity="0.35"/>
            <singlePose refId="Neutral" intensity="-1.2"/>
          </createSinglePose>
          <singlePose id=" open" src="#jawOpen"/>
          <multiPoses id="slowWave" src="gesticon:wave" dur="5000"/>
          <implicitPose id="lookAway" type="gaze" target="door"/>
          <idlePoses id="waiting" random="true"><multiPoses refId="nod" dur="7333"/></idlePoses>
          <liveliness blink="2" idle="off"/>
        </character><target id="door" position="3 1 0"/>"##,
    );
    let (jaw, eva) = (FaceControl::Unit(FaceUnit::JawOpen), figure(&session.changes[0]));
    assert_eq!((&*eva.viseme_overrides[0].0, &eva.viseme_overrides[0].1.weights[..]), ("aa", &[(jaw, 0.8)][..]));
    assert_eq!((eva.liveliness.blink, eva.liveliness.idle, eva.liveliness.breathe), (2.0, 0.0, 1.0));
    let actions = r#"<animate id="a"><face refId="agape"/></animate><animate id="b"><gesture refId="slowWave"/></animate>
        <animate id="c"><gesture refId="lookAway"/></animate><complexion id="d" refId="sick"/><startIdleList id="e" refId="waiting"/>"#;
    let encoded = session.encode(&of("eva", actions));
    assert_eq!(schedule(&encoded), "a 0+700, b 0+5000, c 0+1500, d 0+4000, e 0+0");
    assert!(matches!(&animation(&encoded, 0).movement, Movement::Face(it) if it.weights == [(jaw, 0.75)]));
    let kinds: Vec<&ActionKind> = encoded.plan.actions.iter().map(|it| &it.kind).collect();
    assert!(matches!(kinds[2], ActionKind::Animate(_, Some(Target::Element(id))) if &**id == "door"));
    assert!(
        matches!(kinds[3], ActionKind::Complexion { complexion, .. } if complexion.image.rgba()[..3] == [0, 200, 0])
    );
    assert!(matches!(kinds[4], ActionKind::StartIdleList(list) if list.random && list.items[0].1 == 7333));
    assert!(encoded.plan.entrances.is_empty() && &*encoded.plan.actions[0].actor == "Eva");
}

#[test]
fn objects_share_a_model_and_play_its_clips() {
    let (_folder, mut session) = with_media();
    session.define(
        r##"<object id="A" src="rep://media/fan.gltf">
          <multiPoses id="own" src="#Slide #1"/><multiPoses id="only" src="my media/fan.gltf" dur="400"/>
        </object><object id="B" src="my%20media/fan.gltf"/>"##,
    );
    assert!(Arc::ptr_eq(&figure(&session.changes[0]).model, &figure(&session.changes[1]).model));
    let play =
        |attributes: &str, pose: &str| format!(r#"<animate {attributes}><multiPoses refId="{pose}"/></animate>"#);
    let actions =
        play(r#"id="a""#, "own") + &play(r#"id="b" repeat="3""#, "only") + &play(r#"id="c" percent="50""#, "slide #1");
    let encoded = session.encode(&of("A", &actions).replace("character", "object"));
    assert_eq!(schedule(&encoded), "a 0+1500, b 0+1200, c 0+750");
    assert_has(&session.error(&of("A", &play("", "wave")).replace("character", "object")), "needs a humanoid skeleton");
}

#[test]
fn a_gesticon_file_adds_entries_for_one_character() {
    let (folder, mut session) = with_media();
    let entry =
        "[face.smirk]\nmeaning = \"Half a smile\"\nfunctions = [\"tease\"]\nweights = { mouthSmileLeft = 0.7 }\n";
    fs::write(folder.path().join("more.toml"), entry).unwrap();
    let definition = r#"<character id="Ada"><liveliness gesticon="more.toml"/></character>"#;
    let tease = r#"<animate><face refId="smirk"/></animate>"#;
    assert_eq!(&*animation(&session.define(definition).encode(&of("Ada", tease)), 0).name, "smirk");
    fs::write(folder.path().join("more.toml"), "\n[gesture").unwrap();
    assert_has(&session.error(&format!("<definitions>{definition}</definitions>")), "more.toml:2:");
}

#[test]
fn a_camera_may_look_at_what_comes_later_or_at_the_cast() {
    let mut session = Session::new();
    session.define(r#"<camera id="a" position="0 1 3" lookAt="spot"/><target id="Spot" position="0 0 0"/>"#);
    assert!(
        matches!(&session.changes[0], SceneChange::Define(pml_messages::Element { kind: ElementKind::Camera(it), .. })
        if it.framing == Framing::Placed && it.look_at == Some(Target::Element("Spot".into())))
    );
    session.define(r#"<camera id="b" shot="closeUp" lookAt="Ben"/>"#);
    let [SceneChange::Enter(ben), SceneChange::Define(camera)] = &session.changes[..] else { panic!("no entrance") };
    assert!(
        &*ben.id == "Ben"
            && matches!(&camera.kind, ElementKind::Camera(it) if it.framing == Framing::Shot(Shot::CloseUp))
    );
    let cut = |to: &str| {
        format!(r#"<actions><object refId="camera"><setCamera id="c" refId="{to}" dur="800"/></object></actions>"#)
    };
    assert_eq!(schedule(&session.encode(&cut("a"))), "c 0+800");
    assert_has(&session.error(&cut("Spot")), "`Spot` is a target, not a camera");
}

#[test]
fn undefine_lets_go_of_the_model() {
    let (_folder, mut session) = with_media();
    let model =
        Arc::downgrade(&figure(&session.define(r#"<object id="A" src="rep://media/fan.gltf"/>"#).changes[0]).model);
    assert!(
        matches!(&session.define(r#"<undefine refId="a"/>"#).changes[..], [SceneChange::Undefine(id)] if &**id == "A")
    );
    assert!(model.upgrade().is_none());
    assert_has(&session.error(r#"<actions><object refId="A"/></actions>"#), "`A` is not defined");
}

#[test]
fn a_document_with_an_error_changes_nothing() {
    let (_folder, mut session) = with_media();
    session.define(r#"<character id="Old" src="builtin:ben"/>"#);
    let ada = |parts: &str| format!(r#"<character id="Ada">{parts}</character>"#);
    for (faulty, expected) in [
        (r#"<character id="X" src="rep://media/x.glb"/>"#.into(), "there is no file `rep://media/x.glb`"),
        (r#"<character id="X" src="rep://medai/x.glb"/>"#.into(), "did you mean `media`?"),
        (r#"<character id="X" src="rep://media/green.png"/>"#.into(), "not a glTF 2.0 file"),
        (r#"<character id="X" src="builtin:adda"/>"#.into(), "did you mean `ada`?"),
        (r#"<character id="X"/>"#.into(), "`X` needs a `src`"),
        (r#"<undefine refId="Nobody"/>"#.into(), "`Nobody` is not defined"),
        (ada(r#"<complexion id="c" src="rep://media/fan.bin"/>"#), "cannot load `rep://media/fan.bin`"),
        (ada(r#"<complexion id="c" refId="scales" src="rep://media/green.png"/>"#), "no material `scales`"),
        (ada(r#"<multiPoses id="m" src="rep://media/fan.gltf#Slid #1"/>"#), "did you mean `Slide #1`?"),
        (ada(r#"<multiPoses id="m" src="rep://media/fan.gltf"/>"#), "moves nothing"),
        (
            ada(r##"<singlePose id="p" src="#jawOpn"/><viseme><phoneme id="aa" refId="p"/></viseme>"##),
            "mean `jawOpen`?",
        ),
        (ada(r#"<createSinglePose id="p"><singlePose refId="wave"/></createSinglePose>"#), "not a single pose"),
    ] {
        let sound = r#"<undefine refId="Old"/><character id="New" src="builtin:mei"/>"#;
        assert_has(&session.error(&format!("<definitions>{sound}{faulty}</definitions>")), expected);
        assert!(session.changes.is_empty() && session.send(&of("Old", "")).errors.is_empty());
        assert_has(&session.error(&of("New", "")), "is not defined");
    }
}
