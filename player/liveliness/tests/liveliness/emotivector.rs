use pml_liveliness::emotivector::Sensation::{self, *};
use pml_liveliness::emotivector::{Emotivector, FourWay, Percept, Policy, Predictor, Seen, Vision};

fn feed(target: Option<f64>, samples: &[f64]) -> Vec<Percept> {
    let mut it = Emotivector::new(target, Predictor::Tracker);
    samples.iter().map(|&sample| it.feed(sample).unwrap()).collect()
}

/// The paper's word puzzle, with each move held for so many samples.
fn life(held: usize) -> Vec<f64> {
    let moves = [0.375, 0.5, 0.625, 0.75].into_iter().flat_map(|value| vec![value; held]);
    [0.5; 10].into_iter().chain(moves).collect()
}

fn at_moves(percepts: &[Percept]) -> Vec<Sensation> {
    percepts.iter().filter(|it| it.has_moved).map(|it| it.sensation).collect()
}

fn indices(percepts: &[Percept], test: impl Fn(&Percept) -> bool) -> Vec<usize> {
    (0..percepts.len()).filter(|&index| test(&percepts[index])).collect()
}

const STORY: [Sensation; 4] = [UnexpectedP, WeakerP, ExpectedR, StrongerR];

#[test]
fn the_life_story_has_the_figures_of_the_table() {
    let percepts = feed(Some(1.0), &life(3));
    let table = [
        (10, [0.5, 0.0, 0.015625, -0.140625], UnexpectedP),
        (11, [0.25, 0.125, 0.015625, 0.171875], ExpectedP),
        (13, [0.325, 0.1125, 0.030625, 0.205625], WeakerP),
        (16, [0.551121, 0.100574, 0.005458, 0.060867], ExpectedR),
        (19, [0.665994, 0.082205, 0.007057, 0.049060], StrongerR),
    ];
    for (index, figures, sensation) in table {
        let it = percepts[index];
        let own = [it.guess, it.margin, it.exogenous, it.endogenous];
        assert!(own.iter().zip(figures).all(|(own, wanted)| (own - wanted).abs() < 1e-6), "{index}: {it:?}");
        assert_eq!(it.sensation, sensation, "{index}");
    }
    assert_eq!(indices(&percepts, Percept::is_shown), [10, 13, 16, 19]);
    assert_eq!(indices(&percepts, |it| it.is_relevant), [10, 13, 19]);
    let four_way = [10, 13, 16].map(|index| percepts[index].four_way);
    assert_eq!(four_way, [None, Some(FourWay::WeakerPunishment), Some(FourWay::StrongerReward)]);
}

#[test]
fn timing_matters() {
    let story = |held| at_moves(&feed(Some(1.0), &life(held)));
    assert_eq!(story(4), STORY);
    (1..=2).for_each(|held| assert_eq!(story(held)[3], ExpectedR, "{held}"));
    (5..=8).for_each(|held| assert_eq!(story(held)[2], StrongerR, "{held}"));
}

#[test]
fn history_matters() {
    let mut samples = life(3);
    samples[16] = 0.375;
    assert_eq!(feed(Some(1.0), &samples)[16].sensation, WeakerR);
}

#[test]
fn a_mirrored_signal_feels_the_same() {
    let mirrored: Vec<f64> = life(3).iter().map(|value| 1.0 - value).collect();
    let all = |percepts: Vec<Percept>| percepts.iter().map(|it| it.sensation).collect::<Vec<_>>();
    assert_eq!(all(feed(Some(0.0), &mirrored)), all(feed(Some(1.0), &life(3))));
}

#[test]
fn short_stories_give_the_other_sensations() {
    let stories = [
        ([0.5, 0.5, 0.625], UnexpectedR),
        ([0.5, 0.625, 0.5], WeakerR),
        ([0.75, 0.625, 0.25], StrongerP),
        ([0.75, 0.625, 0.5], ExpectedP),
        ([0.3, 0.3, 0.3], Negligible),
    ];
    for (samples, sensation) in stories {
        assert_eq!(feed(Some(1.0), &samples)[2].sensation, sensation, "{samples:?}");
    }
}

#[test]
fn a_step_and_a_ramp_are_relevant_once() {
    let step: Vec<f64> = (0..3000).map(|index| if index < 5 { 0.25 } else { 0.75 }).collect();
    assert_eq!(indices(&feed(None, &step), |it| it.is_relevant), [5]);
    let ramp: Vec<f64> = (0..8).map(|index| f64::from(index) / 16.0).collect();
    assert_eq!(indices(&feed(None, &ramp), |it| it.is_relevant), [1]);
}

#[test]
fn jumps_stand_out_from_drift() {
    let mut random = fastrand::Rng::with_seed(7);
    let (mut jumps, mut others) = ([0.0; 2], [0.0; 2]);
    for _ in 0..100 {
        let (mut it, mut value) = (Emotivector::new(None, Predictor::Tracker), random.f64());
        for _ in 0..2000 {
            let (last, is_jump) = (value, random.f64() < 0.02);
            value = if is_jump { random.f64() } else { (value + 0.02 * random.f64() - 0.01).clamp(0.0, 1.0) };
            let counts = if (value - last).abs() > 0.1 { &mut jumps } else { &mut others };
            counts[usize::from(it.feed(value).unwrap().is_relevant)] += 1.0;
        }
    }
    let share = |[ignored, relevant]: [f64; 2]| relevant / (ignored + relevant);
    assert!(share(jumps) > 0.95 && share(others) < 0.30, "{} {}", share(jumps), share(others));
}

#[test]
fn what_enters_a_cell_is_looked_at_and_faster_if_nearer() {
    let glance = |metres: f32| {
        let mut vision = Vision::new(Predictor::Tracker, Policy::default());
        let wall = Seen { id: "wall", offset: [-3.0, 0.0, 3.0], radius: 0.5 };
        (0..5).for_each(|_| assert_eq!(vision.look(&[wall]), None));
        vision.look(&[wall, Seen { id: "ball", offset: [0.6 * metres, 0.0, 0.8 * metres], radius: 0.05 }]).unwrap()
    };
    let (near, far) = (glance(1.0), glance(6.0));
    assert_eq!((near.cell, &*near.id, far.cell), (11, "ball", 11));
    assert!(near.speed > far.speed + 0.3, "{near:?} {far:?}");
}

#[test]
fn what_is_behind_is_not_seen() {
    let mut vision = Vision::new(Predictor::Tracker, Policy::MostSalient);
    vision.look(&[]);
    assert_eq!(vision.look(&[Seen { id: "ghost", offset: [0.2, 0.0, -2.0], radius: 0.1 }]), None);
}

#[test]
fn the_three_policies_rank_by_salience_and_then_by_index() {
    let last = |samples: &[f64]| *feed(None, samples).last().unwrap();
    let percepts = [last(&[0.5, 0.5]), last(&[0.5, 0.6]), last(&[0.0, 0.9, 0.4]), last(&[0.5, 0.6]), last(&[0.5, 0.9])];
    assert_eq!(Policy::MostSalient.attend(&percepts), [2]);
    assert_eq!(Policy::Ranked { floor: 0.0, count: usize::MAX }.attend(&percepts), [2, 4, 1, 3, 0]);
    assert_eq!(Policy::Ranked { floor: 0.1, count: usize::MAX }.attend(&percepts), [2, 4]);
    assert_eq!(Policy::Ranked { floor: 0.0, count: 3 }.attend(&percepts), [2, 4, 1]);
    assert_eq!(Policy::Relevant.attend(&percepts), [4, 1, 3]);
}

#[test]
fn samples_are_clamped_and_what_is_not_finite_is_refused() {
    let mut it = Emotivector::new(Some(1.0), Predictor::Tracker);
    let first = it.feed(7.0).unwrap();
    assert_eq!((first.value, first.salience(), first.is_relevant, first.sensation), (1.0, 0.0, false, Negligible));
    assert_eq!((it.feed(f64::NAN), it.feed(f64::INFINITY), it.last()), (None, None, Some(1.0)));
}

#[test]
fn a_resolution_lets_a_sensor_come_to_rest() {
    let after_a_pause = |resolution| {
        let mut it = Emotivector::new(Some(1.0), Predictor::Tracker);
        it.resolution = resolution;
        [0.375]
            .into_iter()
            .chain([0.5; 100])
            .chain([0.625])
            .filter_map(|value| it.feed(value))
            .last()
            .unwrap()
            .sensation
    };
    assert_eq!((after_a_pause(1e-9), after_a_pause(0.001)), (StrongerR, UnexpectedR));
}

#[test]
fn the_printed_predictor_is_lopsided_and_cannot_tell_the_story() {
    let guesses = |samples: &[f64]| {
        let mut it = Emotivector::new(Some(1.0), Predictor::Printed);
        samples.iter().map(|&sample| it.feed(sample).unwrap()).collect::<Vec<_>>()
    };
    // A jump up takes the gain to 1, and a jump down takes it to 0.
    assert_eq!(guesses(&[0.0, 1.0, 1.0])[2].guess, 1.0);
    assert_eq!(guesses(&[1.0, 0.0, 0.0, 0.0])[3].guess, 1.0);
    assert_eq!(at_moves(&guesses(&life(3)))[..2], [UnexpectedP, StrongerR]);
}
