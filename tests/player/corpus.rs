//! Other people's documents and models. `PML_CORPUS` names their folder.

use crate::support::trace::Trace;
use crate::support::{Folder, Outcome, at_once, corpus, schedule};

fn after_studio(folder: &Folder, figure: &str, arguments: &str) -> Outcome {
    let files = [corpus("pml/studio.xml"), corpus(figure)];
    folder.run_with(&arguments.split(' ').chain(files.iter().map(String::as_str)).collect::<Vec<_>>(), "").succeeds()
}

#[test]
#[ignore = "needs the corpus"]
fn fig_19_has_the_papers_schedule_and_plays() {
    let folder = Folder::new();
    let encoded = after_studio(&folder, "pml/fig19.xml", "encode").stdout;
    assert_eq!(schedule(&encoded), ["a1 0+2000", "a2 0+10000", "a3 0+0", "a4 1+1900", "a5 1902+2600", "a6 4503+0"]);
    let last = after_studio(&folder, "pml/fig19.xml", "play --headless").replies().pop().unwrap();
    assert_eq!((last.summary.as_str(), last.time_ms), ("finished ae::234", 10_000));
}

#[test]
#[ignore = "needs the corpus"]
fn in_fig_16_the_gaze_ends_as_the_speech_does() {
    let folder = Folder::new();
    let times = |entry: &String| entry.split([' ', '+']).skip(1).map(|ms| ms.parse().unwrap()).collect::<Vec<f64>>();
    let schedule: Vec<_> =
        schedule(&after_studio(&folder, "pml/fig16.xml", "encode").stdout).iter().map(times).collect();
    let (speech, gaze) = (&schedule[0], &schedule[1]);
    let end_ms = speech[0] + speech[1];
    assert!(gaze[0] > speech[0] && gaze[0] + gaze[1] == end_ms, "{schedule:?}");

    after_studio(&folder, "pml/fig16.xml", "play --headless --still --duration 4s --trace t");
    let trace = Trace::parse(&folder.read("t"));
    let degrees_off = |time_ms: f64| {
        let (eyes, direction) = trace.at("Herzog", time_ms).gaze();
        direction.angle_between(trace.at("Moderator", time_ms).gaze().0 - eyes).to_degrees()
    };
    let off = [0.0, end_ms - 20.0, end_ms + 1000.0].map(degrees_off);
    assert!(off[0] > 30.0 && off[1] < 5.0 && off[2] > 30.0, "{off:?}");
}

#[test]
#[ignore = "needs the corpus"]
fn the_same_gestures_play_on_other_rigs() {
    let body = r#"<animate id="w"><gesture refId="wave" hand="right"/></animate>
        <animate id="n" begin="3000" dur="1000"><gesture refId="nod"/></animate>
        <animate id="p" begin="4500" dur="2000"><gesture refId="point" hand="left" target="there"/></animate>"#;
    for src in ["builtin:ada".into(), corpus("models/rpm-brunette-t.glb"), corpus("models/m2m-human-female.glb")] {
        let folder = Folder::new();
        let scene = format!(
            r#"<definitions><character id="C" src="{src}"/><target id="there" position="2 1.5 2"/></definitions>"#
        );
        folder.run("play - --headless --still --trace t", &(scene + &at_once("a", "C", body))).succeeds();
        let trace = Trace::parse(&folder.read("t"));

        let (rest, waving, pointing) = (trace.at("C", 0.0), trace.at("C", 1000.0), trace.at("C", 5600.0));
        assert!(rest.position("rightHand").y < rest.position("hips").y + 0.1, "{src}: the arms hang");
        assert!(waving.position("rightMiddleDistal").y > waving.position("rightUpperArm").y, "{src}: the hand is up");
        let nodding = trace.of("C").filter(|state| state.is_playing("nod"));
        let nod = nodding.map(|state| state.rotation("head").angle_between(rest.rotation("head"))).fold(0.0, f32::max);
        assert!(nod.to_degrees() > 5.0, "{src}: a nod of {nod} radians");
        let wrist = pointing.position("leftHand");
        let error = (pointing.position("leftIndexDistal") - wrist).angle_between(glam::vec3(2.0, 1.5, 2.0) - wrist);
        assert!(error.to_degrees() < 5.0, "{src}: pointing {error} radians off");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn clips_of_another_rig_play_from_a_repository_and_in_an_idle_list() {
    let folder = Folder::new();
    let definitions = format!(
        r#"<definitions>
         <repository id="rep1"><path src="file://{}"/></repository>
         <character id="C" src="rep://rep1/rpm-brunette-t.glb">
          <multiPoses id="bow" src="rep://rep1/m2m-addon-animations.glb#Bow" dur="3000"/>
          <multiPoses id="talk" src="rep://rep1/m2m-base-animations.glb#Idle_Talking_Loop"/>
          <idlePoses id="idle1" random="true"><multiPoses refId="talk" dur="3000"/></idlePoses>
         </character>
        </definitions>"#,
        corpus("models")
    );
    let body = r#"<animate id="b"><multiPoses refId="bow"/></animate><startIdleList refId="idle1" alignTo="b" alignType="after"/>"#;
    let pml = definitions + &at_once("a", "C", body);
    folder.run("play - --headless --still --duration 9s --trace t", &pml).succeeds();
    let trace = Trace::parse(&folder.read("t"));
    let lowest =
        trace.of("C").filter(|state| state.is_playing("bow")).map(|it| it.position("head").y).fold(9.0, f32::min);
    assert!(lowest < trace.at("C", 0.0).position("head").y - 0.15, "{lowest}");
    assert!([4500.0, 7500.0].iter().all(|&time_ms| trace.at("C", time_ms).is_playing("talk")));
}
