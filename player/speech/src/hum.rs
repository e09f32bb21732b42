//! Words without a vowel, such as "hmm" and "shh", made of harmonics and noise.
//!
//! No English voice has learnt them: the neural ones make up a vowel, and the embedded one has a vowel recorded in them.

use std::f32::consts::{PI, TAU};

use crate::Voice;
use crate::contour::Contour;
use crate::engine::{Clause, Phone};
use crate::english::{Accent, look_up_alone};
use crate::fold::Token;

/// How long one sound takes to give way to the next.
const BLEND_SECONDS: f32 = 0.03;
/// The nose lets little through above this.
const NASAL_HZ: f32 = 300.0;

/// A sound's name, its length in seconds, how loud its voice and its noise are, and the middle of that noise in hertz.
type Recipe = (&'static str, f32, f32, f32, f32);

const RECIPES: [Recipe; 7] = [
    ("m", 0.3, 0.13, 0.0, 1000.0),
    ("hh", 0.09, 0.0, 0.012, 1200.0),
    ("sh", 0.5, 0.0, 0.06, 3200.0),
    ("s", 0.3, 0.0, 0.045, 6200.0),
    ("f", 0.2, 0.0, 0.02, 2500.0),
    ("p", 0.05, 0.0, 0.015, 800.0),
    ("t", 0.07, 0.0, 0.015, 4500.0),
];

fn recipes(token: &Token) -> Option<Vec<Recipe>> {
    let has_vowel = token.name.contains(['a', 'e', 'i', 'o', 'u', 'y', 'A', 'E', 'I', 'O', 'U', 'Y']);
    if has_vowel || token.name.len() < 2 || token.ipa.is_some() {
        return None;
    }
    let sounds = look_up_alone(&token.name, Accent::American)?;
    sounds.iter().map(|sound| RECIPES.into_iter().find(|recipe| recipe.0 == sound.arpabet)).collect()
}

/// Whether an English token is such a word.
pub(crate) fn is_hum(token: &Token) -> bool {
    recipes(token).is_some()
}

/// `None` unless `tokens` are one such word. `pitch_hz` is the mean of the voice that it stands among.
pub(crate) fn clause(tokens: &[Token], voice: &Voice, sample_rate: u32, pitch_hz: f32) -> Option<Clause> {
    let [token] = tokens else { return None };
    let (recipes, levels) = (recipes(token)?, voice.levels_of(token));
    let (mut phones, mut end) = (Vec::new(), 0.0);
    for (index, &(name, seconds, ..)) in recipes.iter().enumerate() {
        // The first hum of "mm-hmm" is short.
        end += if index == 0 && recipes.len() > 1 { seconds.min(0.17) } else { seconds } / levels.rate;
        phones.push(Phone { name, end: end.into(), token: Some(0), stressed: false });
    }
    // Agreement and questions rise, and thought falls.
    let rises = token.punctuation == Some('?') || (recipes.len() > 1 && recipes[0].0 == "m");
    let octaves = levels.range * if rises { 0.35 } else { -0.25 };
    let (ends, rate) = (phones.clone(), sample_rate as f32);
    let (mut rng, mut phase, mut band, mut state) =
        (fastrand::Rng::with_seed(voice.seed), 0.0f32, [0.0f32; 2], [0.0; 2]);
    let mut sample = move |index: usize| {
        let time = index as f32 / rate;
        let at = ends.partition_point(|phone| phone.end <= f64::from(time));
        let (_, _, voiced, noisy, noise_hz) = recipes.get(at).copied().unwrap_or(("", 0.0, 0.0, 0.0, 1000.0));
        for (level, target) in state.iter_mut().zip([voiced, noisy]) {
            *level += (target - *level) / (BLEND_SECONDS * rate / 2.0);
        }
        let hz = pitch_hz * levels.pitch * (octaves * (time / end - 0.5)).exp2();
        phase = (phase + TAU * hz / rate) % TAU;
        let harmonic =
            |number: f32| (number * phase).sin() / (number.sqrt() * (1.0 + (number * hz / NASAL_HZ).powi(2)).powf(0.8));
        let hum: f32 = (1..=14).map(|number| harmonic(number as f32)).sum();
        // A band of noise from a resonator, whose power is 1 at any frequency.
        let (angle, radius) = (TAU * noise_hz.min(0.42 * rate) / rate, (-PI * noise_hz / 2.5 / rate).exp());
        let white = (rng.f32() - 0.5) * (6.0 * (1.0 - radius * radius)).sqrt();
        let next = white + 2.0 * radius * angle.cos() * band[0] - radius * radius * band[1];
        let noise = next - band[1];
        band = [next, band[0]];
        let fade = 1.0 - 0.5 * (time / end).powi(3).min(1.0);
        fade * (state[0] * hum + state[1] * noise)
    };
    let count = ((end + 3.0 * BLEND_SECONDS) * rate) as usize;
    let sound = std::iter::once_with(move || (0..count).map(&mut sample).collect());
    let sound = Contour::of_clause(&phones, tokens, voice).amplify(sound, sample_rate);
    Some(Clause::new(phones, sample_rate, pitch_hz * voice.pitch, sound))
}
