//! From a state to PML.

use pml_alma::{Presenter, Shown};
use pml_schema::affect::{DisplayRules, Emotion, Mood};
use pml_schema::{ActionKind, Document};

const RULES: &str = "
    R1: gratification -> face=joy*0.8 AND complexion=redCheeks
    R2: bored -> Bored, BoredPreparation, BoredRetract AND speed=0.5
    relaxed -> Relaxed, RelaxedPreparation, RelaxedRetract
    pity -> face=Pity, pout*3
    pity > 0.5 -> face=Pity AND animation=weep";

fn rules() -> DisplayRules {
    DisplayRules::read("rules", RULES.as_bytes()).0.unwrap()
}

fn shown(emotion: Option<(Emotion, f64)>, mood: Mood) -> Shown {
    Shown { emotion, mood: Some(mood.corner()) }
}

/// Each action as its element, its name and its intensity.
fn present(presenter: &mut Presenter, shown: Shown, now_ms: f64) -> Option<String> {
    let display = presenter.present("d", "A", shown, &rules(), now_ms)?;
    let describe = |kind: &ActionKind| match kind {
        ActionKind::Animate(it) => match &it.pose {
            Some(pose) => format!("{}*{}", pose.ref_id.as_ref().unwrap(), pose.manner.intensity.unwrap()),
            None => it.intent.as_ref().unwrap().ref_id.as_ref().unwrap().to_string(),
        },
        other => other.element().into(),
    };
    Some(display.actions.groups[0].actions.iter().map(|it| describe(&it.kind)).collect::<Vec<_>>().join(" "))
}

fn gratified_and_newly_bored() -> pml_schema::Actions {
    let mut presenter = Presenter::default();
    present(&mut presenter, shown(None, Mood::Relaxed), 0.0);
    let state = shown(Some((Emotion::Gratification, 0.4)), Mood::Bored);
    presenter.present("ae::234", "Herzog", state, &rules(), 60_000.0).unwrap().actions
}

#[test]
fn the_face_comes_at_once_and_the_stance_changes_step_by_step() {
    let expected = r#"<actions id="ae::234" start="true"><character refId="Herzog">
        <animate id="a1"><face refId="Gratification" intensity="0.32"/><singlePose refId="joy" intensity="0.32"/></animate>
        <complexion id="a2" refId="redCheeks" intensity="0.4" dur="10000"/>
        <stopIdleList id="a3" refId="Relaxed"/>
        <animate id="a4" alignTo="a3" alignType="after"><posture refId="RelaxedRetract"/></animate>
        <animate id="a5" alignTo="a4" alignType="after"><posture refId="BoredPreparation"/></animate>
        <startIdleList id="a6" refId="Bored" alignTo="a5" alignType="after"/>
      </character></actions>"#;
    let expected = pml_schema::read("expected", expected.as_bytes()).remove(0).document;
    assert_eq!(Some(Document::Actions(gratified_and_newly_bored())), expected);
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn those_are_the_actions_of_figure_19() {
    let figure = pml_schema::read("fig19", &std::fs::read(crate::corpus("pml/fig19.xml")).unwrap()).remove(0);
    let Some(Document::Actions(mut figure)) = figure.document else { panic!("no actions") };
    // The figure is the encoder's output, which has added the clips that play the postures.
    for action in &mut figure.groups[0].actions[3..5] {
        let ActionKind::Animate(it) = &mut action.kind else { panic!("no posture") };
        it.pose = None;
    }
    assert_eq!(gratified_and_newly_bored(), figure);
}

#[test]
fn an_emotion_shows_by_the_rule_for_its_intensity_and_is_then_taken_back() {
    let mut presenter = Presenter::default();
    let mut pity = |intensity: Option<f64>| {
        present(&mut presenter, shown(intensity.map(|it| (Emotion::Pity, it)), Mood::Neutral), 0.0)
    };
    assert_eq!(pity(None), None);
    assert_eq!(pity(Some(0.6)).unwrap(), "Pity*0.6 weep");
    assert_eq!(pity(Some(0.5)).unwrap(), "Pity*0.5 pout*1");
    assert_eq!(pity(None).unwrap(), "release");
    assert_eq!(pity(None), None);
}

#[test]
fn a_wavering_mood_lets_each_change_of_stance_finish() {
    let mut presenter = Presenter::default();
    let mut at = |now_ms, mood| present(&mut presenter, shown(None, mood), now_ms).unwrap_or_default();
    assert_eq!(at(0.0, Mood::Bored), "BoredPreparation startIdleList");
    assert_eq!([at(500.0, Mood::Relaxed), at(1000.0, Mood::Bored), at(4000.0, Mood::Neutral)], ["", "", ""]);
    assert_eq!(at(4500.0, Mood::Neutral), "stopIdleList BoredRetract");
}

#[test]
fn a_faint_mood_starts_no_stance_but_keeps_one() {
    let mut presenter = Presenter::default();
    let mut at = |now_ms, axis: f64| present(&mut presenter, Shown { emotion: None, mood: Some([axis; 3]) }, now_ms);
    assert_eq!(at(0.0, -0.01), None);
    assert_eq!(at(500.0, -0.02).unwrap(), "BoredPreparation startIdleList");
    assert_eq!(at(60_000.0, -0.01), None);
}

#[test]
fn no_mood_replaces_an_idle_list_that_a_document_has_started() {
    let mut presenter = Presenter::default();
    present(&mut presenter, shown(None, Mood::Bored), 0.0);
    presenter.set_directed(true);
    assert_eq!(present(&mut presenter, shown(None, Mood::Relaxed), 10_000.0).unwrap(), "");
    presenter.set_directed(false);
    assert_eq!(
        present(&mut presenter, shown(None, Mood::Relaxed), 11_000.0).unwrap(),
        "RelaxedPreparation startIdleList"
    );
}

#[test]
fn a_stronger_mood_has_more_of_its_vigour() {
    let speed = |axis: f64| {
        let state = Shown { emotion: None, mood: Some([axis; 3]) };
        Presenter::default().present("d", "A", state, &rules(), 0.0).unwrap().vigour.speed
    };
    assert_eq!([-0.1, -0.5, -1.0].map(speed), [0.75, 0.625, 0.5]);
}
