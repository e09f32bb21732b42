//! From what an action asks for to what plays.

use pml_gesticon::Gesticon;
use pml_messages::Target;
use pml_motion::{Hand, Movement, Role};

use crate::*;

#[test]
fn a_gesture_gains_its_pose_and_keeps_its_manner() {
    let encoded =
        encode(r#"<animate track="8" hold="true"><gesture refId="WAVE" hand="left" intensity="0.5"/></animate>"#);
    assert_has(&encoded.document.to_xml(), r#"<multiPoses refId="wave" intensity="0.5" hand="left"/>"#);
    let it = animation(&encoded, 0);
    assert_eq!((&*it.name, it.hand, it.intensity, it.track(), it.hold), ("wave", Some(Hand::Left), 0.5, 8, true));
}

#[test]
fn active_duration_is_simple_duration_over_speed() {
    let wave = |attributes: &str| {
        animation(&encode(&format!(r#"<animate {attributes}><gesture refId="wave"/></animate>"#)), 0).phases
    };
    let natural = wave("");
    assert_eq!(wave(r#"speed="0.5""#).points(), natural.points().map(|ms| 2 * ms));
    assert_eq!(wave(r#"dur="3000" speed="2""#).end, 1500);
    assert!(wave(r#"repeat="2""#).end > natural.end && wave(r#"percent="50""#).end < natural.end);
}

#[test]
fn every_entry_and_every_function_of_the_gesticon_can_be_asked_for() {
    let (gesticon, mut session) = (Gesticon::bundled(), Session::new());
    for entry in gesticon.entries() {
        let target = if entry.kind() == "implicitPose" { r#"target="camera""# } else { "" };
        let mut ask =
            |what: String| session.encode(&of("Ada", &format!("<animate><gesture {what} {target}/></animate>")));
        let by_name = ask(format!(r#"refId="{}""#, entry.name));
        assert_eq!(Some(by_name.plan.duration_ms()), entry.duration_ms());
        assert_has(&by_name.document.to_xml(), &format!(r#"<{} refId="{}""#, entry.kind(), entry.name));
        for function in &entry.functions {
            let by_function = ask(format!(r#"function="{function}""#));
            assert!(gesticon.get(&animation(&by_function, 0).name).unwrap().functions.contains(function));
        }
    }
}

#[test]
fn a_target_may_be_in_the_name_and_brings_the_cast_on() {
    for (gesture, expected, entrances) in [
        (r#"refId="gazeAtben""#, Target::Element("Ben".into()), 2),
        (r#"refId="gaze" target="Camera""#, Target::ActiveCamera, 1),
        (r#"refId="gaze" target="1 1.5 2""#, Target::Point([1.0, 1.5, 2.0].into()), 1),
    ] {
        let plan = encode(&format!("<animate><gesture {gesture}/></animate>")).plan;
        let ActionKind::Animate(it, target) = &plan.actions[0].kind else { panic!("not an animation") };
        assert!(matches!(it.movement, Movement::Gaze));
        assert_eq!((target, plan.entrances.len()), (&Some(expected), entrances));
    }
}

#[test]
fn where_both_are_given_the_concrete_pose_plays() {
    let encoded = encode(r#"<animate><face refId="Unheard" intensity="0.3"/><singlePose refId="jawOpen"/></animate>"#);
    let it = animation(&encoded, 0);
    assert_eq!((&*it.name, it.role, it.intensity), ("jawOpen", Role::Face, 0.3));
}

#[test]
fn every_character_has_the_moods_and_complexions() {
    let mut actions = String::new();
    for mood in ["Exuberant", "Dependent", "Relaxed", "Docile", "Bored", "Disdainful", "Anxious", "Hostile"] {
        actions += &format!(r#"<startIdleList refId="{mood}"/><animate><posture refId="{mood}Retract"/></animate>"#);
    }
    actions.extend(["redCheeks", "redHead", "pale", "tears"].map(|name| format!(r#"<complexion refId="{name}"/>"#)));
    for member in ["Ada", "ben", "MEI"] {
        let plan = Session::new().encode(&of(member, &actions)).plan;
        let ActionKind::StartIdleList(list) = &plan.actions[8].kind else { panic!("not an idle list") };
        assert!(&*list.id == "Bored" && list.posture.is_some() && !list.items.is_empty());
    }
}

#[test]
fn a_wrong_name_gets_its_place_and_a_suggestion() {
    let mut session = Session::new();
    assert_eq!(session.error(&of("Adda", "")), "test.xml:1:35: `Adda` is not defined (did you mean `Ada`?)");
    for (action, expected) in [
        (
            r#"<animate><gesture refId="wavve"/></animate>"#,
            "2:26: `Ada` has no gesture, face, posture or clip `wavve` (did you mean `wave`?)",
        ),
        (r#"<animate><gesture function="gret"/></animate>"#, "did you mean `greet`?"),
        (r#"<animate><gesture refId="pointAtBenn"/></animate>"#, "`Benn` is not defined (did you mean `Ben`?)"),
        (r#"<animate><gesture refId="point"/></animate>"#, "`point` needs a `target`"),
        (r#"<animate><gesture refId="gazeAtAda"/></animate>"#, "target of its own"),
        (r#"<animate><face refId="wave"/></animate>"#, "`wave` is not a face"),
        (r#"<complexion refId="redCheek"/>"#, "did you mean `redCheeks`?"),
        (r#"<stopIdleList refId="Board"/>"#, "did you mean `Bored`?"),
        (r#"<pause id="wait"/><pause alignTo="wiat" alignType="after"/>"#, "did you mean `wait`?"),
        (r#"<speak id="s">A <mark id="here"/>B</speak><pause><sync to="s:hear"/></pause>"#, "`s` has no point `hear`"),
    ] {
        assert_has(&session.error(&of("Ada", action)), expected);
    }
    assert_has(&session.error(r#"<actions><object refId="Ada"/></actions>"#), "belong in `<character>`");
}

#[test]
fn one_fault_makes_one_error_and_hides_no_other() {
    let actions = r#"<speak id="s" rate="brisk">A <mark id="m"/>B</speak>
        <animate id="a"><gesture refId="wavve"/></animate>
        <pause alignTo="a" alignType="after"><sync to="s:m"/></pause>
        <pause id="p" alignTo="p" alignType="during"/>"#;
    let errors = Session::new().send(&of("Ada", actions)).errors.clone();
    assert_eq!(errors.iter().map(|it| &it[9..10]).collect::<Vec<_>>(), ["2", "3", "5"], "{errors:#?}");
}
