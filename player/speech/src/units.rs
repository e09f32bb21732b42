//! A clause as the symbols that a neural model reads, and back from the model's frames to timed phones.

use crate::Voice;
use crate::engine::Phone;
use crate::fold::Token;

/// The sound before a pause goes on for this long into the time that a model gives to the pause.
const OVERHANG_SECONDS: f64 = 0.08;
/// A shorter gap between words is no pause, and is shared between the sounds around it.
const LEAST_PAUSE_SECONDS: f64 = 0.14;

/// One phoneme or pause, as a model reads it.
pub(crate) struct Unit {
    /// IPA, with the stress mark before it.
    pub symbols: String,
    /// Its end is yet to be found.
    pub phone: Phone,
    /// A factor on its speed, which [`of_clause`] sets.
    pub rate: f32,
}

impl Unit {
    pub fn pause(symbols: String, rate: f32) -> Self {
        Self { symbols, phone: Phone::silence(0.0), rate }
    }
}

/// The units of `words` at their tokens' rates, with spaces and punctuation between them.
pub(crate) fn of_clause(words: Vec<Vec<Unit>>, tokens: &[Token], voice: &Voice) -> Vec<Unit> {
    let token_of = |word: &Vec<Unit>| word.last().and_then(|unit| unit.phone.token);
    let rate_of = |token: Option<usize>| token.map_or(voice.rate, |token| voice.levels_of(&tokens[token]).rate);
    let mut words = words.into_iter().filter(|word| !word.is_empty()).peekable();
    let mut units: Vec<Unit> = Vec::new();
    while let Some(word) = words.next() {
        let (token, next) = (token_of(&word), words.peek().and_then(token_of));
        units.extend(word.into_iter().map(|unit| Unit { rate: rate_of(unit.phone.token), ..unit }));
        let symbols = match (token.filter(|_| token != next).and_then(|token| tokens[token].punctuation), next) {
            (Some(mark), Some(_)) => format!("{mark} "),
            // Models trail off or babble without a closing mark.
            (mark, None) => mark.unwrap_or('.').into(),
            (None, Some(_)) => " ".into(),
        };
        units.push(Unit::pause(symbols, rate_of(token)));
    }
    units
}

/// A model's input for a clause.
pub(crate) struct Input {
    pub ids: Vec<i32>,
    /// The opening ids, each unit and the closing ids, with the number of ids up to its end and its rate.
    parts: Vec<(Phone, usize, f32)>,
}

impl Input {
    /// `ids` gives those of one symbol.
    pub fn new(opening: Vec<i32>, units: &[Unit], closing: Vec<i32>, ids: impl Fn(char) -> Vec<i32>) -> Self {
        let mut input = Self { parts: vec![(Phone::silence(0.0), opening.len(), 1.0)], ids: opening };
        for unit in units {
            input.ids.extend(unit.symbols.chars().flat_map(&ids));
            input.parts.push((unit.phone, input.ids.len(), unit.rate));
        }
        input.ids.extend(closing);
        input.parts.push((Phone::silence(0.0), input.ids.len(), 1.0));
        input
    }

    /// Whole frames for each id, from the model's `durations`. Rounding errors do not add up.
    pub fn frame_counts(&self, durations: &[f32]) -> Vec<usize> {
        let (mut exact, mut whole) = (0.0, 0);
        let count = |(index, frames): (usize, &f32)| {
            exact += frames / self.parts[self.parts.partition_point(|part| part.1 <= index)].2;
            let before = std::mem::replace(&mut whole, exact.round() as usize);
            whole - before
        };
        durations.iter().enumerate().map(count).collect()
    }

    /// The phones at their times in the sound, which the model's own boundaries follow by `lateness` seconds.
    pub fn phones(&self, counts: &[usize], frame_seconds: f64, lateness: f64) -> Vec<Phone> {
        let mut phones: Vec<Phone> = Vec::new();
        let units = &self.parts[..self.parts.len() - 1];
        for (index, &(phone, end, rate)) in units.iter().enumerate() {
            let (rate, is_last) = (f64::from(rate), index + 1 == units.len());
            let frames: usize = counts[..if is_last { counts.len() } else { end }].iter().sum();
            let earliest = phones.last().map_or(0.0, |last| last.end);
            let end = (frames as f64 * frame_seconds - lateness).max(earliest);
            if let (None, Some(before)) = (phone.token, phones.last_mut()) {
                let gap = end - before.end;
                if gap < LEAST_PAUSE_SECONDS / rate && !is_last {
                    before.end += gap / 2.0;
                    continue;
                }
                before.end += gap.min(OVERHANG_SECONDS / rate);
            }
            phones.push(Phone { end, ..phone });
        }
        phones
    }
}
