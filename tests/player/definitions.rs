//! Definitions in the manner of Klesen and Gebhard's Figs. 12 and 13.

use crate::support::trace::Trace;
use crate::support::{Folder, at_once, repository};

const DEFINITIONS: &str = r##"
<definitions id="cde::000">
 <repository id="rep1"><path src="not/on/this/machine"/><path src="characters/Guest"/></repository>
 <character id="Guest" src="rep://rep1/main.glb">
  <voice id="voiceGuest" refId="builtin:mei" pitch="high" range="default" rate="slow" volume="loud"/>
  <complexion id="frozen" refId="face" src="rep://rep1/textures/frozen.jpg"/>
  <multiPoses id="agree" src="gesticon:nod" dur="933"/>
  <singlePose id="brow" src="#browDownLeft"/>
  <singlePose id="mouth" src="#mouthFrownLeft"/>
  <createSinglePose id="cross">
   <singlePose refId="brow" intensity="0.7"/>
   <singlePose refId="mouth" intensity="0.4"/>
   <singlePose refId="Neutral" intensity="-0.1"/>
  </createSinglePose>
  <idlePoses id="idle1" random="true"><multiPoses refId="agree" dur="2000"/></idlePoses>
 </character>
 <camera id="near" shot="closeUp" lookAt="Guest"/>
</definitions>"##;

#[test]
fn a_model_a_complexion_a_face_and_an_idle_list_play_from_a_repository() {
    let folder = Folder::new();
    let body = r#"<animate id="f" dur="2000"><face refId="cross"/></animate>
        <complexion refId="frozen" begin="1000" dur="3000"/>
        <startIdleList refId="idle1" begin="4000"/><stopIdleList begin="7500"/>"#;
    folder.write("scene/play.xml", DEFINITIONS.to_owned() + &at_once("a", "Guest", body));
    folder.write("scene/characters/Guest/main.glb", std::fs::read(repository("characters/cast/mei/mei.glb")).unwrap());
    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(64, 64, [40, 60, 255].into()).write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    folder.write("scene/characters/Guest/textures/frozen.jpg", jpeg.get_ref());

    let options =
        "--strict --still --duration 11s --size 160x160 --background black --shot 900=warm.png --shot 2500=cold.png";
    folder.run(&format!("play scene/play.xml --headless --trace t {options}"), "").succeeds();
    let trace = Trace::parse(&folder.read("t"));
    let face = ["browDownLeft", "mouthFrownLeft", "browDownRight"]
        .map(|name| trace.at("Guest", 1000.0).weight("morphs", name));
    assert!((face[0] - 0.7).abs() < 0.05 && (face[1] - 0.4).abs() < 0.05 && face[2] == 0.0, "{face:?}");
    let nodding =
        [3500.0, 4400.0, 5500.0, 6400.0, 8400.0, 10_400.0].map(|ms| trace.at("Guest", ms).is_playing("agree"));
    assert_eq!(nodding, [false, true, false, true, false, false]);
    let blue = |name| folder.picture(name).pixels().filter(|pixel| pixel[2] > pixel[0].saturating_add(80)).count();
    assert!(blue("cold.png") > blue("warm.png") + 2000, "{} against {}", blue("cold.png"), blue("warm.png"));
}
