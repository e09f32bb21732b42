//! The bundled entries, users' files, and gestures for speech.

use std::collections::HashSet;

use pml_gesticon::{Accompaniment, Gesticon, Source, SpokenWord, Usage, accompany};
use pml_motion::{Form, Movement, Style};

const MOODS: [&str; 8] = ["Exuberant", "Dependent", "Relaxed", "Docile", "Bored", "Disdainful", "Anxious", "Hostile"];
const EMOTIONS: &str = "Admiration Anger Disliking Disappointment Distress Fear FearsConfirmed Gloating Gratification \
    Gratitude HappyFor Hate Hope Joy Liking Love Pity Pride Relief Remorse Reproach Resentment Satisfaction Shame";

fn form<'a>(gesticon: &'a Gesticon, name: &str) -> &'a Form {
    match &gesticon.get(name).unwrap().source {
        Source::Movement(Movement::Form(form)) => form,
        other => panic!("{name} is {other:?}"),
    }
}

fn faults(text: &str) -> Vec<String> {
    Gesticon::bundled().extended("mine.toml", text).unwrap_err().iter().map(|fault| fault.render()).collect()
}

#[test]
fn the_bundle_covers_emotions_visemes_moods_and_functions() {
    let gesticon = Gesticon::bundled();
    let count = |usage| gesticon.entries().iter().filter(|entry| entry.usage == usage).count();
    assert!(count(Usage::Gesture) >= 70 && count(Usage::Face) >= 30 && gesticon.entries().len() >= 160);
    assert_eq!(count(Usage::Viseme), 15);
    for emotion in EMOTIONS.split(' ') {
        assert_eq!(gesticon.get(emotion).map(|entry| entry.usage), Some(Usage::Face), "{emotion}");
    }
    for mood in MOODS {
        let list = gesticon.idle_list(mood).unwrap();
        assert!(list.posture.as_deref() == Some(mood) && list.items.len() >= 3, "{mood}");
        assert!(
            ["Preparation", "Retract"].iter().all(|part| gesticon.get(&format!("{mood}{part}")).is_some()),
            "{mood}"
        );
    }
    for function in ["greet", "agree", "refuse", "doubt", "emphasise"] {
        assert_eq!(gesticon.choose(function, 1).map(|entry| entry.usage), Some(Usage::Gesture), "{function}");
    }
    assert_eq!(
        ["nod", "RelaxedRetract", "BoredPreparation"].map(|name| form(gesticon, name).phases.end),
        [933, 1900, 2600]
    );
}

#[test]
fn every_entry_has_its_own_meaning_and_form_and_a_function() {
    let (mut meanings, mut forms) = (HashSet::new(), HashSet::new());
    for entry in Gesticon::bundled().entries() {
        assert!(!entry.meaning.is_empty() && meanings.insert(&entry.meaning), "{}", entry.name);
        assert!(forms.insert(format!("{:?}", entry.source)), "{} is a copy", entry.name);
        assert!(!entry.functions.is_empty(), "{}", entry.name);
    }
}

const MINE: &str = r#"
[handShape.hook]
like = "fist"
index = [10, 80, 0]

[gesture.Nod]
meaning = "Mine, à la française"
functions = ["agree"]
dur = 1500
stroke = 600
arm = [{ t = 400, at = "chest", offset = [10, 0, 20], palm = "up in", shape = "hook" }, { t = 700, wrist = 30 }]
"#;

#[test]
fn a_file_replaces_entries_and_its_keys_inherit() {
    let gesticon = Gesticon::bundled().extended("mine.toml", MINE).unwrap();
    assert_eq!(gesticon.entries().len(), Gesticon::bundled().entries().len());
    let nod = form(&gesticon, "nod");
    assert_eq!(nod.phases.points(), [0, 400, 400, 600, 700, 850, 1500]);
    let (first, second) = (nod.arm[0].value, nod.arm[1].value);
    assert_eq!(second, pml_motion::form::ArmPose { wrist: 30.0, ..first });
    assert_eq!(first.shape.fingers[0].to_array(), [10.0, 80.0, 0.0]);
    assert!(first.palm.abs_diff_eq(glam::vec3(-1.0, 1.0, 0.0).normalize(), 1e-6));
}

#[test]
fn a_hand_touches_until_a_key_puts_it_elsewhere() {
    use pml_motion::form::Touches::{Body, Nothing};
    let text = "[gesture.pat]\ndur = 2000\narm = [{ t = 500, at = 'belly', touches = 'body' }, { t = 700, elbow = 9 }, \
        { t = 900, offset = [0, 0, 5] }, { t = 1100, like = 'handOnHeart' }, { t = 1300, like = 'handOnHeart', offset = [0, 0, 5] }]";
    let gesticon = Gesticon::bundled().extended("mine.toml", text).unwrap();
    let touches: Vec<_> = form(&gesticon, "pat").arm.iter().map(|key| key.value.touches).collect();
    assert_eq!(touches, [Body, Body, Nothing, Body, Nothing]);
    assert!(faults(&text.replace("'body'", "'bdy'"))[0].contains("`body`"));
}

#[test]
fn only_a_face_has_both_weights_and_keys_and_it_borrows_no_body() {
    let text =
        "[face.wary]\nweights = { Fear = 0.3 }\ntorso = [{ t = 400, bend = -8 }]\n[face.plain]\nweights = { Fear = 1 }";
    let gesticon = Gesticon::bundled().extended("mine.toml", text).unwrap();
    let bends = ["wary", "plain"].map(|name| match &gesticon.get(name).unwrap().source {
        Source::Movement(Movement::Face(face)) => face.body.as_ref().map(|body| body.torso[0].value.x),
        other => panic!("{name} is {other:?}"),
    });
    assert_eq!(bends, [Some(-8.0), None]);
    assert!(faults(&text.replace("face.wary", "gesture.wary"))[0].contains("exactly one of"));
    assert!(faults(&text.replace("torso", "eyes").replace("bend", "down"))[0].contains("cannot have keys for `eyes`"));
}

#[test]
fn a_hand_shape_is_replaced_in_any_letter_case() {
    let text = MINE.replace("hook", "looseindex");
    let gesticon = Gesticon::bundled().extended("mine.toml", &text).unwrap();
    assert_eq!(form(&gesticon, "nod").arm[0].value.shape.fingers[0].to_array(), [10.0, 80.0, 0.0]);
}

#[test]
fn a_cue_matches_however_it_was_typed() {
    let text = MINE.replace("dur =", "cues = [' C’est  ÇA ']\ndur =");
    let gesticon = Gesticon::bundled().extended("mine.toml", &text).unwrap();
    assert!(names(&accompany(&gesticon, &Style::USUAL, &[word("C'est", 1000), word("ça.", 1320)], 0)).contains(&"Nod"));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let read =
        |bytes: &[u8]| format!("{:?}", Gesticon::bundled().extended_from_bytes("mine.toml", bytes).unwrap().get("nod"));
    let utf16: Vec<u8> = format!("\u{feff}{MINE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [format!("\u{feff}{MINE}").into_bytes(), MINE.replace('\n', "\r\n").into_bytes(), utf16] {
        assert_eq!(read(&saved), read(MINE.as_bytes()));
    }
    assert!(Gesticon::recognises(MINE) && !Gesticon::recognises("[package]\nname = 'gesture'"));
}

#[test]
fn faults_are_placed_and_named() {
    for (from, to, said) in [
        ("\"chest\"", "\"chset\"", "chest"),
        ("shape = \"hook\"", "shape = \"hok\"", "hook"),
        ("wrist = 30", "wrist = nan", "NaN is not a number"),
        ("wrist = 30", "wirst = 30", "wirst"),
        ("t = 700", "t = 400", "later than the one before"),
        ("t = 700", "t = 1700", "after the entry's end"),
        ("stroke = 600", "stroke = 1600", "`stroke` must be"),
        ("[10, 0, 20]", "[10, 0]", "expected 3 numbers"),
        ("up in", "up down", "points nowhere"),
        ("dur = 1500", "", "needs a `dur`"),
        ("dur = 1500", "dur = 1500\nclip = 'a.glb#b'", "exactly one of"),
        ("dur = 1500", "dur = 1500\ntrack = 9", "track 9"),
        ("dur = 1500", "dur = 1500\nface = [{ t = 1, mouthSmil = 1 }]", "mouthSmile"),
    ] {
        let faults = faults(&MINE.replace(from, to));
        assert!(faults.len() == 1 && faults[0].contains(said) && faults[0].contains("mine.toml:"), "{to}: {faults:?}");
    }
    assert_eq!(faults(&MINE.replace("chest", "chset").replace("t = 700", "t = 1")).len(), 2);
}

/// It takes 320 ms, and is stressed 80 ms in. Asterisks emphasise it.
fn word(written: &str, start_ms: u32) -> SpokenWord<'_> {
    let text = written.trim_end_matches(['.', ',', ';', ':', '?', '!']);
    let punctuation = written[text.len()..].chars().next();
    let is_emphasised = text.starts_with('*');
    SpokenWord {
        text: text.trim_matches('*'),
        punctuation,
        is_emphasised,
        start_ms,
        stress_ms: start_ms + 80,
        end_ms: start_ms + 320,
    }
}

fn gestures(text: &str, seed: u64) -> Vec<Accompaniment> {
    let word = |(index, text)| word(text, 100 + 320 * index as u32);
    accompany(
        Gesticon::bundled(),
        &Style::USUAL,
        &text.split_whitespace().enumerate().map(word).collect::<Vec<_>>(),
        seed,
    )
}

fn names(gestures: &[Accompaniment]) -> Vec<&str> {
    gestures.iter().map(|gesture| &*gesture.animation.name).collect()
}

const PARAGRAPH: &str = "The museum opened in the spring of a difficult year. Visitors came from distant towns to look at \
    the paintings, and many of them stayed until closing time. Would you like to hear the story of the building?";

#[test]
fn cue_words_bring_their_emblems() {
    for seed in 0..20 {
        assert!(names(&gestures("Hello, and a good day to the visitors.", seed)).contains(&"wave"));
        assert!(names(&gestures("That door is NOT the exit.", seed)).contains(&"shake"));
        assert!(
            !names(&gestures("The right door is a knot of oak.", seed))
                .iter()
                .any(|name| ["nod", "shake"].contains(name))
        );
    }
    assert!(gestures("", 0).is_empty());
}

#[test]
fn beats_fall_just_before_stressed_words_and_vary() {
    let words: Vec<&str> = PARAGRAPH.split_whitespace().collect();
    let is_beat = |gesture: &&Accompaniment| gesture.animation.name.starts_with("beat");
    let mut seen = HashSet::new();
    for seed in 0..20 {
        let gestures = gestures(PARAGRAPH, seed);
        let beats: Vec<_> = gestures.iter().filter(is_beat).collect();
        assert!(beats.len() >= 2, "{:?}", names(&gestures));
        for beat in &beats {
            let stroke_ms = beat.start_ms + beat.animation.phases.stroke;
            assert_eq!((stroke_ms + 40 - 180) % 320, 0);
            assert!(!["the", "of", "a", "to", "in", "and"].contains(&words[(stroke_ms / 320) as usize]));
        }
        assert!(
            beats.windows(2).all(|pair| pair[0].start_ms + pair[0].animation.phases.stroke_end <= pair[1].start_ms)
        );
        assert!(seen.insert(format!("{:?}", names(&gestures))));
    }
    assert_eq!(names(&gestures(PARAGRAPH, 3)), names(&gestures(PARAGRAPH, 3)));
}

/// The strokes of the beats that play at this expressiveness, each with its intensity.
fn strokes(text: &str, seed: u64, expressiveness: f32) -> Vec<(u32, f32)> {
    let plays =
        |it: &Accompaniment| it.animation.name.starts_with("beat") && it.animation.threshold < Some(expressiveness);
    let beats = gestures(text, seed).into_iter().filter(plays);
    beats.map(|it| (it.start_ms + it.animation.phases.stroke, it.animation.intensity)).collect()
}

#[test]
fn beats_come_in_phrases_with_rests_between_and_more_for_an_enthusiast() {
    let text = [PARAGRAPH; 4].join(" ");
    for seed in 0..10 {
        let gaps: Vec<u32> = strokes(&text, seed, 1.0).windows(2).map(|pair| pair[1].0 - pair[0].0).collect();
        assert!(gaps.iter().filter(|&&gap| gap < 1400).count() >= 5 && gaps.iter().any(|&gap| gap > 2500), "{gaps:?}");
        let counts = [0.0, 0.3, 1.0, 2.0].map(|expressiveness| strokes(&text, seed, expressiveness).len());
        assert!(counts[0] == 0 && 2 * counts[1] < counts[2] && counts[2] < counts[3], "{counts:?}");
    }
}

#[test]
fn a_stressed_word_draws_a_larger_beat_even_from_a_newsreader() {
    for seed in 0..20 {
        let text = "We walked down the road and the old bridge was *moved* from the bank of that small brook.";
        let on_word = |&(stroke_ms, _): &(u32, f32)| stroke_ms / 320 == 10;
        let (marked, others): (Vec<_>, Vec<_>) = strokes(text, seed, 2.0).into_iter().partition(on_word);
        let usual = others.iter().map(|(_, size)| size).sum::<f32>() / others.len() as f32;
        assert!(marked[0].1 > 1.15 * usual, "{marked:?} {others:?}");
        assert!(strokes(text, seed, 0.1).iter().any(on_word));
    }
}

#[test]
fn emblems_keep_their_distance_and_only_a_long_speech_raises_the_hands_to_wait() {
    let count = |text: &str, function: &str, seed: u64| {
        let serves = |name: &&&str| Gesticon::bundled().by_function(function).any(|entry| entry.name == ***name);
        names(&gestures(text, seed)).iter().filter(serves).count()
    };
    assert_eq!(count("It was huge and tiny and tall.", "size", 0), 1);
    assert!((0..20).all(|seed| count("That is a painting.", "home", seed) == 0));
    assert!((0..20).filter(|&seed| count(PARAGRAPH, "home", seed) > 0).count() >= 12);
}
