//! The figures of Klesen and Gebhard (2007), and other people's models.

use std::path::PathBuf;
use std::sync::Arc;

use pml_motion::Movement;

use crate::definitions::{figure, with_media};
use crate::*;

fn corpus(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("PML_CORPUS").expect("PML_CORPUS names the corpus")).join(path)
}

fn in_the_studio(figure: &str) -> Encoded {
    let text = |name: &str| std::fs::read_to_string(corpus("pml").join(name)).unwrap();
    let mut session = Session::with(Options::default(), &corpus("pml"));
    assert!(session.send(&text("studio.xml")).errors.is_empty(), "{:#?}", session.errors);
    session.encode(&text(figure))
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn figure_19_has_the_papers_schedule() {
    let expected = "a1 0+2000, a2 0+10000, a3 0+0, a4 1+1900, a5 1902+2600, a6 4503+0";
    assert_eq!(schedule(&in_the_studio("fig19.xml")), expected);
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn in_figure_16_the_gaze_ends_with_the_speech() {
    let encoded = in_the_studio("fig16.xml");
    let [speech, gaze] = &encoded.plan.actions[..] else { panic!("two actions") };
    assert!(speech.begin_ms < gaze.begin_ms && speech.end_ms() == gaze.end_ms(), "{}", schedule(&encoded));
    assert_has(&encoded.document.to_xml(), r#"<implicitPose type="gaze" target="Moderator"/>"#);
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn other_rigs_take_gestures_and_clips_from_a_repository() {
    let (_folder, mut session) = with_media();
    session.define(&format!(r#"<repository id="models"><path src="{}"/></repository>"#, corpus("models").display()));
    for model in ["rpm-brunette-t.glb", "m2m-human-female.glb", "Soldier.glb"] {
        session.define(&format!(
            r#"<character id="A" src="rep://models/{model}">
              <complexion id="sick" refId="face" src="rep://media/green.png"/>
              <multiPoses id="talk" src="rep://models/m2m-base-animations.glb#Idle_Talking_Loop" dur="6166"/>
              <multiPoses id="agree" src="rep://models/m2m-addon-animations.glb#Head%20Nod"/>
              <idlePoses id="idle1"><multiPoses refId="talk"/><multiPoses refId="agree" dur="9000"/></idlePoses>
            </character>"#
        ));
        let first = figure(&session.changes[0]).model.clone();
        session.define(&format!(r#"<character id="B" src="rep://models/{model}"/>"#));
        assert!(Arc::ptr_eq(&first, &figure(&session.changes[0]).model));
        let actions = r#"<animate><gesture refId="talk"/></animate><animate><gesture refId="wave"/></animate>
            <complexion refId="sick"/><complexion refId="redCheeks"/><startIdleList refId="idle1"/>"#;
        let encoded = session.encode(&of("A", actions));
        assert!(matches!(animation(&encoded, 0).movement, Movement::Clip(_)) && encoded.plan.duration_ms() == 6166);
    }
}
