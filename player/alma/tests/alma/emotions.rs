//! Eliciting, combining and decaying.

use pml_alma::{Alma, Fading};
use pml_schema::affect::Emotion::*;
use pml_schema::affect::{Decay, Emotion};

use crate::{active, apply, assert_near, define, send, ticks};

fn after(signals: &[&str]) -> Alma {
    let mut alma = Alma::default();
    signals.iter().for_each(|signal| send(&mut alma, "A", signal));
    alma
}

fn after_tags(tags: &[&str]) -> Vec<(Emotion, f64)> {
    let mut alma = Alma::default();
    tags.iter().for_each(|tag| send(&mut alma, "A", &format!("<Event type='{tag}'/>")));
    alma.tick();
    active(&alma, "A")
}

#[test]
fn the_basic_tags_elicit_all_24_emotions() {
    let (hope, fear) = ("GoodLikelyFutureEvent", "BadLikelyFutureEvent");
    let cases: [(&[&str], Emotion); 26] = [
        (&["GoodEvent"], Joy),
        (&["BadEvent"], Distress),
        (&["GoodEventForGoodOther"], HappyFor),
        (&["GoodEventForBadOther"], Resentment),
        (&["BadEventForGoodOther"], Pity),
        (&["BadEventForBadOther"], Gloating),
        (&[hope], Hope),
        (&["GoodUnlikelyFutureEvent"], Hope),
        (&[fear], Fear),
        (&["BadUnlikelyFutureEvent"], Fear),
        (&["GoodActSelf"], Pride),
        (&["BadActSelf"], Shame),
        (&["GoodActOther"], Admiration),
        (&["BadActOther"], Reproach),
        (&["NiceThing"], Liking),
        (&["NastyThing"], Disliking),
        (&["GoodEvent", "GoodActSelf"], Gratification),
        (&["GoodActOther", "GoodEvent"], Gratitude),
        (&["BadEvent", "BadActSelf"], Remorse),
        (&["BadActOther", "BadEvent"], Anger),
        (&["NiceThing", "GoodActOther"], Love),
        (&["BadActOther", "NastyThing"], Hate),
        (&[hope, "EventConfirmed"], Satisfaction),
        (&[hope, "EventDisconfirmed"], Disappointment),
        (&[fear, "EventConfirmed"], FearsConfirmed),
        (&[fear, "EventDisconfirmed"], Relief),
    ];
    for (tags, emotion) in cases {
        let intensity = if tags.last().unwrap().starts_with("Event") { 0.975 } else { 0.475 };
        assert_eq!(after_tags(tags), [(emotion, intensity)], "{tags:?}");
    }
}

#[test]
fn the_signs_pick_the_emotion_and_not_the_name_of_the_tag() {
    let mut alma = Alma::default();
    define(&mut alma, "A", "<Appraisal><Basic><GoodEvent desirability='-0.8'/></Basic></Appraisal>");
    send(&mut alma, "A", "<Event type='GoodEvent' intensity='strong'/>");
    assert_eq!(active(&alma, "A"), [(Distress, 0.528)]);
}

#[test]
fn personality_and_mood_bias_an_emotion_but_never_past_1() {
    let mut alma = Alma::default();
    let traits = "openness='0.4' conscientiousness='0.8' extraversion='0.6' agreeableness='0.3' neurotism='0.4'";
    define(&mut alma, "A", &format!("<PersonalitySpecification {traits}/>"));
    send(&mut alma, "A", "<Event type='GoodEvent'/>");
    // 0.5 * (1 + 0.2 * (O + E)), and 0.2 times the openness and extraversion that the mood lends.
    let joy = alma.character("A").unwrap().dominant().unwrap();
    assert_near(&[joy.intensity, joy.baseline], &[0.6 + 0.2 * (0.27192 + 0.40491), 0.2], "joy");

    define(
        &mut alma,
        "A",
        &format!("<PersonalitySpecification {traits} emotioninfluence='1'/><EmotionSpecification baseline='0.9'/>"),
    );
    send(&mut alma, "A", "<Event type='GoodEvent' intensity='0.01'/>");
    assert_eq!(active(&alma, "A"), [(Joy, 1.0)]);
}

#[test]
fn repeats_do_not_add_up_and_a_tie_goes_to_the_newer() {
    let alma = after(&["<Action type='BadActSelf'/>", "<Object type='NiceThing'/>", "<Object type='NiceThing'/>"]);
    assert_eq!(active(&alma, "A"), [(Liking, 0.5), (Shame, 0.5)]);
    assert_eq!(alma.character("A").unwrap().dominant().unwrap().emotion, Liking);
}

#[test]
fn an_input_of_no_intensity_elicits_nothing() {
    let alma = after(&["<Event type='BadLikelyFutureEvent'/>", "<Event type='EventConfirmed' intensity='null'/>"]);
    assert_eq!(active(&alma, "A"), [(Fear, 0.5)]);
}

#[test]
fn parts_combine_only_under_one_elicitor_and_while_both_are_active() {
    let alma = after(&["<Event type='BadEvent' elicitor='rain'/>", "<Action type='BadActOther' elicitor='Ben'/>"]);
    assert_eq!(active(&alma, "A"), [(Distress, 0.5), (Reproach, 0.5)]);

    // The liking keeps the spent reproach in the queue.
    let mut alma = after(&["<Object type='NiceThing'/>", "<Action type='BadActOther' intensity='0.1'/>"]);
    ticks(&mut alma, 4);
    send(&mut alma, "A", "<Event type='BadEvent'/>");
    assert_eq!(active(&alma, "A").iter().map(|it| it.0).collect::<Vec<_>>(), [Distress, Liking]);
}

#[test]
fn one_new_part_feeds_two_compounds() {
    assert_eq!(after_tags(&["GoodActSelf", "GoodActOther", "GoodEvent"]), [(Gratification, 0.475), (Gratitude, 0.475)]);
}

#[test]
fn a_prospect_is_resolved_once_and_only_by_its_elicitor() {
    assert_eq!(after_tags(&["BadLikelyFutureEvent", "EventDisconfirmed", "EventConfirmed"]), [(Relief, 0.975)]);
    let alma = after(&["<Event type='GoodLikelyFutureEvent' elicitor='prize'/>", "<Event type='EventConfirmed'/>"]);
    assert_eq!(active(&alma, "A"), [(Hope, 0.5)]);
}

#[test]
fn the_first_pattern_of_variables_that_fits_wins() {
    let felt = |variables: &str| active(&after(&[&format!("<BasicEEC {variables}/>")]), "A");
    assert_eq!(felt("desirability='-0.3' praiseworthiness='-0.6' agency='other'"), [(Anger, 0.6)]);
    assert_eq!(felt("desirability='0.3' praiseworthiness='0.9' likelihood='-0.4' liking='1'"), [(Hope, 0.4)]);
    assert_eq!(felt("desirability='-0.3' liking='0.7'"), [(Pity, 0.7)]);
    assert_eq!(felt("desirability='0.3' realization='1'"), []);
}

#[test]
fn an_emotion_that_is_not_in_use_is_never_felt() {
    let mut alma = Alma::default();
    let unused = "<EmotionSpecification name='Anger' use='false'/><EmotionSpecification name='Joy' use='false'/>";
    apply(&mut alma, format!("<AffectComputation><AvailableEmotions>{unused}</AvailableEmotions></AffectComputation>"));
    ["GoodEvent", "BadEvent", "BadActOther"]
        .iter()
        .for_each(|tag| send(&mut alma, "A", &format!("<Event type='{tag}'/>")));
    assert_eq!(active(&alma, "A"), [(Distress, 0.5), (Reproach, 0.5)]);
}

#[test]
fn each_decay_has_its_shape_and_ends_at_the_baseline() {
    let course = |function| {
        let mut fading = Fading::new(0.75, 0.25);
        [1, 9, 10, 1].map(|steps| {
            (0..steps).for_each(|_| fading.step(function, 40));
            fading.intensity()
        })
    };
    assert_near(&course(Decay::Linear), &[0.725, 0.5, 0.25, 0.25], "linear");
    let exponential = [0.05, 0.5, 1.0].map(|share| 0.25 + 0.5 * 0.004f64.powf(share));
    assert_near(&course(Decay::Exponential), &[&exponential[..], &[0.25]].concat(), "exponential");
    let hyperbolic = [-2.5f64, -0.25, 2.25].map(|at| 0.5 - 0.25 * at.tanh());
    assert_near(&course(Decay::Hyperbolic), &[&hyperbolic[..], &[0.25]].concat(), "hyperbolic");
}

#[test]
fn a_flood_of_inputs_leaves_nothing_behind_once_it_has_decayed() {
    let mut alma = after(&["<Event type='GoodEvent' intensity='0.2'/>"; 2000]);
    ticks(&mut alma, 5);
    assert_eq!(active(&alma, "A"), []);
}
