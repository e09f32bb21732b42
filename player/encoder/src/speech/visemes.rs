//! Timed visemes that the sender gives, beside a file or in chunks.

use std::collections::VecDeque;
use std::ops::Range;

use pml_messages::Phoneme;
use pml_motion::Viseme;
use pml_schema::{Name, Timed};
use pml_speech::SILENCE;

/// A phoneme for each viseme, in the order of [`Viseme::ALL`].
const OCULUS: [&str; Viseme::COUNT] =
    [SILENCE, "p", "f", "th", "d", "k", "ch", "s", "n", "r", "aa", "eh", "ih", "ao", "uw"];
/// A phoneme for each of Azure's viseme ids.
const AZURE: [&str; 22] = [
    SILENCE, "ah", "aa", "ao", "eh", "er", "iy", "uw", "ow", "aw", "oy", "ay", "hh", "r", "l", "s", "sh", "dh", "f",
    "d", "k", "p",
];
/// A phoneme for each of Rhubarb's mouth shapes.
const RHUBARB: [(&str, &str); 9] = [
    ("A", "p"),
    ("B", "s"),
    ("C", "eh"),
    ("D", "aa"),
    ("E", "ao"),
    ("F", "uw"),
    ("G", "f"),
    ("H", "l"),
    ("X", SILENCE),
];
/// Visemes that follow each other faster than this, in milliseconds, were timed in seconds.
const LEAST_STEP_MS: u64 = 5;

#[derive(Default)]
pub(crate) struct VisemeTrack {
    /// The times and phonemes of those that have not been shown.
    shapes: VecDeque<(Range<u32>, &'static str)>,
    latest: Option<Range<u32>>,
    count: u64,
    /// Five of Rhubarb's letters are also a phoneme or an Oculus viseme. One of the other four settles it.
    is_rhubarb: bool,
}

impl VisemeTrack {
    pub fn add(&mut self, visemes: &[Timed]) -> Result<(), String> {
        self.is_rhubarb |= visemes.iter().any(|it| rhubarb(&it.name).is_some() && usual(&it.name).is_none());
        for Timed { name, begin, dur } in visemes {
            let id = if self.is_rhubarb { rhubarb(name).or_else(|| usual(name)) } else { usual(name) };
            let id = id.ok_or_else(|| {
                let names = Viseme::ALL.map(Viseme::name).join(" ");
                format!(
                    "`{name}` is no viseme: expected an ARPAbet phoneme, Azure's 0 to 21, Rhubarb's A to H or X, or one of {names}"
                )
            })?;
            let time = *begin..begin.saturating_add(*dur);
            if let Some(last) = self.latest.replace(time.clone()).filter(|last| last.start > *begin) {
                return Err(format!(
                    "the viseme `{name}` begins at {begin} ms, but the one before it at {} ms; times count from the start of the speech",
                    last.start
                ));
            }
            // Each ends where the next begins, at the latest.
            if let Some((last, _)) = self.shapes.back_mut() {
                last.end = last.end.min(*begin);
            }
            self.shapes.pop_back_if(|(last, _)| last.start == last.end);
            self.shapes.push_back((time, id));
            self.count += 1;
        }
        Ok(())
    }

    /// Of the latest viseme.
    pub fn end_ms(&self) -> Option<u32> {
        self.latest.as_ref().map(|latest| latest.end)
    }

    pub fn seems_in_seconds(&self) -> bool {
        self.end_ms().is_some_and(|end_ms| u64::from(end_ms) < LEAST_STEP_MS * self.count)
    }

    /// `heard` are the phonemes of the sound from `from_ms` on. Up to their end, the visemes take their place.
    pub fn overlay(&mut self, from_ms: u32, heard: Vec<Phoneme>) -> Vec<Phoneme> {
        while self.shapes.pop_front_if(|(time, _)| time.end <= from_ms).is_some() {}
        let to_ms = from_ms + heard.iter().map(|it| it.dur_ms).sum::<u32>();
        let given_ms = self.end_ms().unwrap_or(0).clamp(from_ms, to_ms);
        let (mut phonemes, mut now_ms) = (Vec::new(), from_ms);
        let mut show = |id: &str, until_ms: u32| {
            let until_ms = until_ms.clamp(now_ms, given_ms);
            phonemes.push(Phoneme { id: id.into(), dur_ms: until_ms - now_ms, stressed: false });
            now_ms = until_ms;
        };
        for (time, id) in self.shapes.iter().take_while(|(time, _)| time.start < given_ms) {
            show(SILENCE, time.start);
            show(id, time.end);
        }
        show(SILENCE, given_ms);
        let mut covered_ms = given_ms - from_ms;
        for phoneme in heard {
            let cut_ms = covered_ms.min(phoneme.dur_ms);
            covered_ms -= cut_ms;
            phonemes.push(Phoneme { dur_ms: phoneme.dur_ms - cut_ms, ..phoneme });
        }
        phonemes.retain(|phoneme| phoneme.dur_ms > 0);
        phonemes
    }
}

/// The phoneme of an Oculus viseme, an Azure id or an ARPAbet name.
fn usual(name: &str) -> Option<&'static str> {
    if let Ok(id) = name.parse::<usize>() {
        return AZURE.get(id).copied();
    }
    match Viseme::ALL.iter().position(|viseme| viseme.name().eq_ignore_ascii_case(name)) {
        Some(index) => Some(OCULUS[index]),
        None => super::phoneme_id(&Name::from(name)).ok(),
    }
}

fn rhubarb(name: &str) -> Option<&'static str> {
    RHUBARB.iter().find(|(letter, _)| letter.eq_ignore_ascii_case(name)).map(|&(_, id)| id)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each name lasts 100 ms, in a sound of `dur_ms` that is heard as `iy`.
    fn shown(names: &str, dur_ms: u32) -> String {
        let timed = |(index, name): (u32, &str)| Timed { name: name.into(), begin: 100 * index, dur: 100 };
        let mut track = VisemeTrack::default();
        track.add(&(0..).zip(names.split(' ')).map(timed).collect::<Vec<_>>()).unwrap();
        let phonemes = track.overlay(0, vec![Phoneme { id: "iy".into(), dur_ms, stressed: false }]);
        assert_eq!(phonemes.iter().map(|it| it.dur_ms).sum::<u32>(), dur_ms);
        phonemes.iter().map(|it| &*it.id).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_viseme_is_shown_by_its_phoneme() {
        assert_eq!(OCULUS.map(Viseme::for_phoneme), Viseme::ALL);
    }

    #[test]
    fn names_are_read_in_their_own_set() {
        assert_eq!(shown("0 21 2 18 7", 500), "sil p aa f uw");
        assert_eq!(shown("B D E F G", 500), "b d eh f g");
        assert_eq!(shown("B D E F G A X", 700), "s aa ao uw f p sil");
    }

    #[test]
    fn the_sound_moves_the_lips_once_the_visemes_have_ended() {
        assert_eq!(shown("PP aa", 300), "p aa iy");
        assert_eq!(shown("PP aa", 50), "p");
    }
}
