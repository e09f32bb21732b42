//! The voice of one speech: its speaker, its language, its length and its emotion.

use pml_encoder::Feeling;
use pml_schema::affect::Emotion;

use crate::*;

const LINE: &str = "We were away a year ago.";

fn samples(encoded: &Encoded, index: usize) -> Vec<f32> {
    speech(encoded, index).sound.samples.to_vec()
}

fn said(actions: &str) -> Vec<f32> {
    samples(&encode(actions), 0)
}

fn loudness(samples: &[f32]) -> f32 {
    (samples.iter().map(|it| it * it).sum::<f32>() / samples.len() as f32).sqrt()
}

/// The median, by autocorrelation, of the loud stretches. In periods for a thousand samples.
fn pitch(samples: &[f32]) -> f32 {
    let period = |part: &[f32]| {
        let likeness = |lag: &usize| part.iter().zip(&part[*lag..]).map(|(a, b)| a * b).sum::<f32>();
        (55..220).max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap()
    };
    let mut periods: Vec<_> = samples.chunks_exact(800).filter(|it| loudness(it) > 0.05).map(period).collect();
    periods.sort_unstable();
    1000.0 / periods[periods.len() / 2] as f32
}

#[test]
fn a_voice_on_a_speech_is_for_that_speech_alone() {
    let encoded = encode(&format!(r#"<speak voice="ben">{LINE}</speak><speak>{LINE}</speak>"#));
    let own = |member| samples(&Session::new().encode(&of(member, &format!("<speak>{LINE}</speak>"))), 0);
    assert!(samples(&encoded, 0) == own("Ben") && samples(&encoded, 1) == own("Ada"));

    let mut session = Session::new();
    assert!(samples(&session.encode(&of("Ada", &format!(r#"<speak voice="benn">{LINE}</speak>"#))), 0) == own("Ada"));
    assert_has(&session.warnings[0], "did you mean `ben`?");
    assert_has(&session.error(&of("Ada", r#"<speak lang="German">Ja.</speak>"#)), "such as `de` or `pt-BR`");
}

#[test]
fn another_voice_within_a_speech_keeps_its_pitch_at_the_speechs_sample_rate() {
    let encoded = encode(&format!(r#"<speak><text>Hi. <voice name="ben">{LINE}</voice></text></speak>"#));
    let (mixed, ben) = (speech(&encoded, 0), said(&format!(r#"<speak voice="ben">{LINE}</speak>"#)));
    let part = &samples(&encoded, 0)[(mixed.words[1].begin_ms * mixed.sound.rate / 1000) as usize..];
    assert!((pitch(part) * mixed.sound.rate as f32 / (pitch(&ben) * 16_000.0) - 1.0).abs() < 0.05);
}

#[test]
fn dur_makes_speeches_equally_long_in_any_voice() {
    let speak = |attributes: &str| format!("<speak {attributes}>{LINE}</speak>");
    let encoded = encode(&[r#"id="a" dur="2.5s""#, r#"id="b" dur="2500" voice="ben" rate="fast""#].map(speak).concat());
    assert_eq!(schedule(&encoded), "a 0+2500, b 2500+2500");
    assert!(speech(&encoded, 1).words[5].end_ms > 2300);

    let mut session = Session::new();
    assert_has(&session.error(&of("Ada", &speak(r#"dur="100""#))), "cannot last 100 ms");
    assert_has(&session.error(&of("Ada", &speak(r#"dur="900" open="true""#))), "cannot have a `dur`");
    let recorded = r#"<speak dur="900"><audio src="line.wav"/></speak>"#;
    assert_has(&session.error(&of("Ada", recorded)), "has its own sound");
}

#[test]
fn a_speech_that_has_outgrown_its_stored_length_a_little_is_fitted_and_not_cut() {
    let encoded = encode(&format!(r#"<speak id="s">{LINE}</speak>"#));
    let dur = encoded.plan.duration_ms();
    let stored = encoded.document.to_xml().replace(&format!(r#"dur="{dur}""#), &format!(r#"dur="{}""#, dur - 130));
    let mut session = Session::new();
    let again = session.send(&stored).encoded.take().unwrap();
    assert_eq!((again.plan.duration_ms(), session.warnings), (dur - 130, vec![]));
    assert!(speech(&again, 0).words[5].end_ms < dur - 190);
}

#[test]
fn an_emotion_colours_the_voice_and_leaves_its_timing() {
    let with = |affect: &str| encode(&format!("<speak>{LINE}</speak>{affect}"));
    let plain = with("");
    let change = |emotion: &str| {
        let felt = with(&format!("<affect {emotion}/>"));
        assert!(speech(&felt, 0).phonemes == speech(&plain, 0).phonemes);
        assert_eq!(samples(&felt, 0).len(), samples(&plain, 0).len());
        [pitch, loudness].map(|measure| measure(&samples(&felt, 0)) / measure(&samples(&plain, 0)))
    };
    let [joy, sad, angry, mild] =
        ["Joy\"", "Distress\"", "Anger\"", "Joy\" intensity=\"0.4\""].map(|rest| change(&format!("emotion=\"{rest}")));
    assert!(joy[0] > 1.06 && sad[0] < 0.96 && (1.02..joy[0]).contains(&mild[0]), "{joy:?} {sad:?} {mild:?}");
    assert!(angry[1] > 1.35 && joy[1] > 1.15 && sad[1] < 0.8, "{angry:?} {sad:?}");
    assert_eq!(change(r#"emotion="none""#), [1.0; 2]);
}

#[test]
fn the_voice_has_the_emotion_of_its_own_time_and_speaker() {
    let plain = said(&format!("<speak>{LINE}</speak>"));
    let encoded = encode(&format!(
        r#"<speak id="a">{LINE}</speak><speak id="b" alignTo="on" alignType="metBy">{LINE}</speak>
        <speak id="c" alignTo="off" alignType="metBy">{LINE}</speak>
        <affect id="on" emotion="Fear" begin="3000"/><release id="off" type="affect" begin="6000"/>"#
    ));
    assert_eq!([0, 1, 2].map(|index| samples(&encoded, index) == plain), [true, false, true]);
    let others = format!(
        r#"<actions><character refId="Ada"><speak>{LINE}</speak></character>
        <character refId="Ben"><affect emotion="Anger"/></character></actions>"#
    );
    assert!(samples(&Session::new().encode(&others), 0) == plain);
}

#[test]
fn an_appraisal_colours_its_speech_and_a_feeling_fades() {
    let plain = said(&format!("<speak>{LINE}</speak>"));
    let bad = format!(r#"<speak><text>{LINE}</text><appraisal tag="BadEvent"/></speak>"#);
    assert!(loudness(&said(&bad)) < 0.9 * loudness(&plain));
    assert!(said(&format!(r#"{bad}<liveliness affect="off"/>"#)) == plain);

    let mut session = Session::new();
    let joy = Feeling { emotion: Some((Emotion::Joy, 0.5)), ..Feeling::default() };
    session.encoder.set_feelings(std::sync::Arc::new([("Ada".into(), joy)].into()));
    let encoded = session.encode(&of("Ada", &format!(r#"<speak>{LINE}</speak><speak begin="11s">{LINE}</speak>"#)));
    assert!(pitch(&samples(&encoded, 0)) > 1.03 * pitch(&plain) && samples(&encoded, 1) == plain);
}

#[test]
fn a_cue_colours_its_own_sentence() {
    let [plain, cued] = ["", "[sad] "].map(|cue| said(&format!("<speak>{LINE} {cue}{LINE} {LINE}</speak>")));
    assert_eq!(plain.len(), cued.len());
    let third = plain.len() / 3 + 1;
    let factors: Vec<_> = cued.chunks(third).zip(plain.chunks(third)).map(|(a, b)| loudness(a) / loudness(b)).collect();
    assert!((factors[0] - 1.0).abs() < 0.05 && factors[1] < 0.85 && (factors[2] - 1.0).abs() < 0.05, "{factors:?}");
}
