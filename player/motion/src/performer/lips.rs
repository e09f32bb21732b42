//! Lip sync with co-articulation, after the rules of JALI (Edwards et al., 2016).
//!
//! Neighbouring sounds share the mouth by their dominance; then the closures of p, b, m, f and v override the mix.

use std::sync::Arc;

use super::syllables::{Syllable, Syllables, Voice};
use crate::curve::{progress, smoothstep};
use crate::{Expression, Viseme};

/// No shape begins earlier than this before its sound, or lasts longer after it.
const REACH_MS: f32 = 150.0;
/// Pieces are timed in whole milliseconds, so where they meet they may be this far apart.
const SEAM_MS: f32 = 1.5;
/// In a longer silence the character does not count as speaking, and a stream forgets the shapes before it.
const LONGEST_PAUSE_MS: f32 = 2500.0;
const STOP_MS: f64 = 140.0;
/// How long resting lips take to close, and to open, for a sound that comes without warning.
const SUDDEN_CLOSING_MS: f64 = 25.0;
const SUDDEN_OPENING_MS: f64 = 70.0;

/// The mouth shapes of one speech.
#[derive(Clone, Debug, Default)]
pub struct Utterance {
    /// In order of time.
    shapes: Vec<Shape>,
    syllables: Syllables,
    voice: Option<Voice>,
    /// Below 0 if it begins with a revision.
    begin_ms: f32,
    duration_ms: f32,
}

#[derive(Clone, Debug)]
struct Shape {
    viseme: Viseme,
    /// What the character shows in place of the viseme.
    own: Option<Arc<Expression>>,
    begin_ms: f32,
    end_ms: f32,
    /// The weight that it would reach alone, and how it fares against its neighbours.
    amount: f32,
    dominance: f32,
}

/// The mouth at one moment.
#[derive(Clone, Debug, Default)]
pub(super) struct Voicing {
    pub visemes: [f32; Viseme::COUNT],
    /// The character's own shapes, each with the viseme that it stands in for and its weight.
    pub own: Vec<(Viseme, Arc<Expression>, f32)>,
    /// From 0 to 1: how far speech owns the mouth.
    pub speaking: f32,
    /// What is about to be heard. Each comes in one frame only.
    pub syllable: Option<Syllable>,
    pub opens_phrase: bool,
}

impl Utterance {
    /// Without a `voice`, the body goes by the stresses alone.
    pub fn new(voice: Option<Voice>) -> Utterance {
        Utterance { voice, ..Utterance::default() }
    }

    /// Before any phoneme is added: the first lies `back_ms` before the start, and up to there they replace those of the
    /// pieces that this one follows.
    pub fn revise(&mut self, back_ms: u32) {
        self.begin_ms = -(back_ms as f32);
        self.duration_ms = self.begin_ms;
    }

    /// Adds the next phoneme, in lower-case ARPAbet. `own` replaces its usual shape.
    pub fn push(&mut self, phoneme: &str, dur_ms: u32, stressed: bool, own: Option<Arc<Expression>>) {
        let phoneme = phoneme.trim_end_matches(|c: char| c.is_ascii_digit());
        let viseme = Viseme::for_phoneme(phoneme);
        let (begin_ms, end_ms) = (self.duration_ms, self.duration_ms + dur_ms as f32);
        self.duration_ms = end_ms;
        if viseme == Viseme::Sil && own.is_none() {
            return;
        }
        let is_vowel = phoneme.starts_with(['a', 'e', 'i', 'o', 'u']);
        self.syllables.push(begin_ms, end_ms, is_vowel, stressed, self.voice.as_ref());
        let vowel = if stressed { 0.9 } else { 0.66 };
        let (amount, dominance) = match (viseme, phoneme) {
            _ if own.is_some() => (1.0, 1.5),
            (Viseme::Pp, _) => (1.0, 0.0),
            (Viseme::Ff, _) => (0.95, 0.0),
            (_, "hh" | "hv") => (0.4, 0.08),
            // The tongue alone makes these, and the lips do as their neighbours do.
            (Viseme::Dd | Viseme::Kk | Viseme::Nn, _) => (0.65, 0.55),
            (Viseme::Ss | Viseme::Ch | Viseme::Th, _) => (0.85, 1.8),
            (Viseme::Rr, _) => (0.7, 0.9),
            (Viseme::U, _) => (0.95, 2.0),
            (Viseme::O, _) => (vowel + 0.05, 1.6),
            (_, "ah" | "ax") => (0.7 * vowel, 1.0),
            _ => (vowel, if stressed { 1.7 } else { 1.1 }),
        };
        let glide = match phoneme {
            "ay" | "ey" | "oy" => Some(Viseme::I),
            "aw" | "ow" => Some(Viseme::U),
            _ => None,
        };
        let shape = Shape { viseme, own, begin_ms, end_ms, amount, dominance };
        match glide.filter(|_| shape.own.is_none()) {
            Some(viseme) => {
                let middle = begin_ms + 0.65 * dur_ms as f32;
                let glide = Shape { viseme, begin_ms: middle, amount: 0.75, dominance: 1.0, ..shape.clone() };
                self.shapes.extend([Shape { end_ms: middle, ..shape }, glide]);
            }
            None => self.shapes.push(shape),
        }
    }

    fn append(&mut self, more: Utterance, at_ms: f32) {
        self.syllables.append(more.syllables, at_ms, more.shapes.first().map_or(0.0, |shape| shape.begin_ms));
        let seam_ms = at_ms + more.begin_ms;
        while self.shapes.pop_if(|last| last.begin_ms >= seam_ms - SEAM_MS).is_some() {}
        if let Some(last) = self.shapes.last_mut() {
            last.end_ms = last.end_ms.min(seam_ms);
        }
        for shape in more.shapes {
            let shape = Shape { begin_ms: at_ms + shape.begin_ms, end_ms: at_ms + shape.end_ms, ..shape };
            match self.shapes.last_mut() {
                // One sound, cut in two.
                Some(last)
                    if last.viseme == shape.viseme && shape.begin_ms <= seam_ms && last.end_ms >= seam_ms - SEAM_MS =>
                {
                    last.end_ms = shape.end_ms;
                }
                _ => self.shapes.push(shape),
            }
        }
        self.duration_ms = at_ms + more.duration_ms;
    }

    /// Makes its times count from `time_ms`, and drops the shapes that are over by then. A stream would grow without
    /// end, and after some hours its times would be too coarse.
    fn restart_at(&mut self, time_ms: f32) {
        self.shapes.retain(|shape| shape.end_ms > time_ms);
        for shape in &mut self.shapes {
            shape.begin_ms -= time_ms;
            shape.end_ms -= time_ms;
        }
        self.syllables.restart_at(time_ms);
        self.duration_ms -= time_ms;
    }

    /// `openness` limits the shapes that are no closures.
    fn add_to(&self, voicing: &mut Voicing, time_ms: f32, weight: f32, openness: f32) {
        let first = self.shapes.partition_point(|shape| shape.end_ms + REACH_MS < time_ms);
        let near = || self.shapes[first..].iter().take_while(|shape| shape.begin_ms - REACH_MS < time_ms);
        let closure = |viseme| {
            near().filter(|shape| shape.viseme == viseme).map(|shape| shape.presence(time_ms)).fold(0.0, f32::max)
        };
        let lips = closure(Viseme::Pp);
        let teeth = closure(Viseme::Ff) * (1.0 - lips);
        let mixed = || near().filter(|shape| !shape.is_closure());
        let claims: f32 = mixed().map(|shape| shape.dominance * shape.presence(time_ms)).sum();
        let open = mixed().map(|shape| shape.presence(time_ms)).sum::<f32>().min(1.0) * (1.0 - lips - teeth);
        let closures =
            |viseme| near().filter(|shape| shape.viseme == viseme).map(|shape| shape.presence(time_ms)).sum::<f32>();
        for shape in near() {
            let presence = shape.presence(time_ms);
            let share = match shape.viseme {
                _ if presence <= 0.0 => continue,
                Viseme::Pp => lips * presence / closures(Viseme::Pp),
                Viseme::Ff => teeth * presence / closures(Viseme::Ff),
                _ => openness * open * shape.dominance * presence / claims,
            } * shape.amount
                * weight;
            voicing.visemes[shape.viseme as usize] += share;
            voicing.own.extend(shape.own.clone().map(|own| (shape.viseme, own, share)));
        }
        let (begun, later) = self.shapes.split_at(self.shapes.partition_point(|shape| shape.begin_ms <= time_ms));
        let since_ms = begun.last().map_or(f32::INFINITY, |last| time_ms - last.end_ms);
        let until_ms = later.first().map_or(f32::INFINITY, |next| next.begin_ms - time_ms);
        let within = if since_ms + until_ms <= LONGEST_PAUSE_MS { 0.0 } else { -since_ms.min(until_ms) };
        voicing.speaking = voicing.speaking.max(smoothstep(1.0 + within / REACH_MS) * weight);
    }
}

impl Shape {
    fn is_closure(&self) -> bool {
        matches!(self.viseme, Viseme::Pp | Viseme::Ff)
    }

    /// It is fully there at its sound's onset and holds for most of it.
    fn presence(&self, time_ms: f32) -> f32 {
        let (rise_ms, fall_ms) = match self.viseme {
            Viseme::Pp | Viseme::Ff => (70.0, 58.0),
            Viseme::O | Viseme::U => (REACH_MS, REACH_MS),
            _ => (120.0, 120.0),
        };
        let dur_ms = self.end_ms - self.begin_ms;
        // A closure is half released as its sound ends, and lasts long enough to be caught by a frame at 25 a second.
        let held_ms = if self.is_closure() { (dur_ms - fall_ms / 2.0).max(42.0) } else { 0.75 * dur_ms };
        let held_to = self.begin_ms + held_ms;
        smoothstep(1.0 + (time_ms - self.begin_ms) / rise_ms) * (1.0 - smoothstep((time_ms - held_to) / fall_ms))
    }
}

#[derive(Debug)]
struct Turn {
    owner: u64,
    utterance: Utterance,
    start_ms: f64,
    /// When the stage learnt of it: a mouth cannot prepare for a sound that comes at once.
    known_ms: f64,
    stopped_ms: Option<f64>,
}

#[derive(Debug, Default)]
pub(super) struct Lips {
    turns: Vec<Turn>,
    pub voicing: Voicing,
}

impl Lips {
    pub fn speak(&mut self, owner: u64, mut utterance: Utterance, start_ms: f64, known_ms: f64) {
        // The pieces of a streamed speech are one utterance, so that their sounds shape each other.
        let goes_on = |turn: &&mut Turn| {
            let end_ms = turn.start_ms + f64::from(turn.utterance.duration_ms);
            turn.owner == owner && turn.utterance.duration_ms > 0.0 && (start_ms - end_ms).abs() < SEAM_MS.into()
        };
        match self.turns.iter_mut().find(goes_on) {
            Some(turn) => {
                let past_ms = ((known_ms - turn.start_ms) as f32 - LONGEST_PAUSE_MS).floor();
                if past_ms > LONGEST_PAUSE_MS {
                    turn.utterance.restart_at(past_ms);
                    turn.start_ms += f64::from(past_ms);
                }
                turn.utterance.append(utterance, (start_ms - turn.start_ms) as f32);
            }
            None => {
                // After a dry spell, what it revises is over.
                utterance.shapes.retain(|shape| shape.end_ms > 0.0);
                self.turns.push(Turn { owner, utterance, start_ms, known_ms, stopped_ms: None });
            }
        }
    }

    pub fn stop(&mut self, owner: u64, at_ms: f64) {
        for turn in self.turns.iter_mut().filter(|turn| turn.owner == owner) {
            turn.stopped_ms.get_or_insert(at_ms);
        }
    }

    /// The mouth comes to rest at `at_ms`, and goes on from the same sound `by_ms` later.
    pub fn delay(&mut self, owner: u64, at_ms: f64, by_ms: f64) {
        let mut resumed = Vec::new();
        for turn in self.turns.iter_mut().filter(|turn| turn.owner == owner && turn.stopped_ms.is_none()) {
            if turn.start_ms.max(turn.known_ms) >= at_ms {
                turn.start_ms += by_ms;
                turn.known_ms += if turn.known_ms >= at_ms { by_ms } else { 0.0 };
            } else if at_ms < turn.start_ms + f64::from(turn.utterance.duration_ms) {
                turn.stopped_ms = Some(at_ms);
                let (utterance, start_ms) = (turn.utterance.clone(), turn.start_ms + by_ms);
                resumed.push(Turn { owner, utterance, start_ms, known_ms: at_ms + by_ms, stopped_ms: None });
            }
        }
        self.turns.append(&mut resumed);
    }

    pub fn advance(&mut self, now_ms: f64) {
        self.turns.retain(|turn| {
            let end_ms = turn.start_ms + f64::from(turn.utterance.duration_ms + REACH_MS);
            now_ms < turn.stopped_ms.map_or(end_ms, |stopped_ms| end_ms.min(stopped_ms + STOP_MS))
        });
        let mut own = std::mem::take(&mut self.voicing.own);
        own.clear();
        self.voicing = Voicing { own, ..Voicing::default() };
        for turn in self.turns.iter_mut().filter(|turn| turn.stopped_ms.is_none()) {
            let time_ms = (now_ms - turn.start_ms) as f32;
            self.voicing.opens_phrase |= turn.utterance.syllables.take_phrase(time_ms);
            self.voicing.syllable = turn.utterance.syllables.take_due(time_ms).or(self.voicing.syllable.take());
        }
        for turn in self.turns.iter().filter(|turn| now_ms > turn.start_ms - f64::from(REACH_MS)) {
            let stopping = turn.stopped_ms.map_or(0.0, |at_ms| smoothstep(progress(now_ms, at_ms, STOP_MS)));
            let weight = smoothstep(progress(now_ms, turn.known_ms, SUDDEN_CLOSING_MS)) * (1.0 - stopping);
            let openness = smoothstep(progress(now_ms, turn.known_ms, SUDDEN_OPENING_MS));
            let time_ms = turn.stopped_ms.map_or(now_ms, |at_ms| now_ms.min(at_ms)) - turn.start_ms;
            turn.utterance.add_to(&mut self.voicing, time_ms as f32, weight, openness);
        }
        let total: f32 = self.voicing.visemes.iter().sum();
        self.voicing.visemes.iter_mut().for_each(|weight| *weight /= total.max(1.0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn speaking(phonemes: &[(&str, u32)]) -> Lips {
        let (mut lips, mut utterance) = (Lips::default(), Utterance::default());
        phonemes.iter().for_each(|&(phoneme, dur_ms)| utterance.push(phoneme, dur_ms, true, None));
        lips.speak(1, utterance, 0.0, -1000.0);
        lips
    }

    fn at(lips: &mut Lips, now_ms: f64, viseme: Viseme) -> f32 {
        lips.advance(now_ms);
        lips.voicing.visemes[viseme as usize]
    }

    #[test]
    fn the_lips_close_on_the_shortest_m_and_open_between_two() {
        let mut lips = speaking(&[("aa", 100), ("m", 15), ("aa", 150), ("m", 60), ("aa", 100)]);
        assert!(at(&mut lips, 101.0, Viseme::Pp) > 0.99 && at(&mut lips, 135.0, Viseme::Pp) > 0.99);
        assert!(at(&mut lips, 200.0, Viseme::Aa) > 0.7);
        assert!(at(&mut lips, 280.0, Viseme::Pp) > 0.99);
    }

    #[test]
    fn without_warning_the_lips_close_in_time_and_open_over_several_frames() {
        let sudden = |phoneme| {
            let mut lips = speaking(&[("sil", 30), (phoneme, 150)]);
            lips.turns[0].known_ms = 0.0;
            lips
        };
        assert!(at(&mut sudden("m"), 30.0, Viseme::Pp) > 0.99);
        let openings = [0.0, 16.7, 33.3, 50.0, 66.7].map(|now_ms| at(&mut sudden("aa"), now_ms, Viseme::Aa));
        assert!(openings.windows(2).all(|pair| pair[1] - pair[0] < 0.4) && openings[4] > 0.8, "{openings:?}");
    }

    #[test]
    fn a_piece_replaces_what_was_guessed_of_the_sound_before_it() {
        let mut lips = speaking(&[("aa", 300), ("m", 40)]);
        let mut more = Utterance::default();
        more.revise(140);
        for (phoneme, dur_ms) in [("aa", 100), ("f", 90), ("iy", 100)] {
            more.push(phoneme, dur_ms, true, None);
        }
        lips.speak(1, more, 340.0, 100.0);
        let mut whole = speaking(&[("aa", 300), ("f", 90), ("iy", 100)]);
        let mut syllables = 0;
        for now_ms in (0..600).step_by(20).map(f64::from) {
            lips.advance(now_ms);
            whole.advance(now_ms);
            assert_eq!(lips.voicing.visemes, whole.voicing.visemes, "{now_ms}");
            syllables += usize::from(lips.voicing.syllable.is_some());
        }
        assert_eq!(syllables, 2);
    }

    #[test]
    fn lips_round_through_a_tongue_sound_before_a_rounded_vowel() {
        let mut lips = speaking(&[("sil", 200), ("t", 60), ("uw", 150)]);
        assert!(at(&mut lips, 220.0, Viseme::U) > at(&mut lips, 220.0, Viseme::Dd));
    }

    #[test]
    fn after_ten_hours_a_stream_is_as_small_and_as_exact_as_at_first() {
        let mut lips = Lips::default();
        // A piece lasts 500.3 ms, which its phonemes cannot say.
        let mut starts = (0..72_000).map(|index| f64::from(index) * 500.3);
        for start_ms in starts.clone() {
            let mut piece = Utterance::default();
            [("aa", 300), ("m", 60), ("aa", 140)].into_iter().for_each(|(id, ms)| piece.push(id, ms, true, None));
            lips.speak(1, piece, start_ms, start_ms - 100.0);
            lips.advance(start_ms);
        }
        assert!(lips.turns.len() == 1 && lips.turns[0].utterance.shapes.len() < 40);
        let closing = at(&mut speaking(&[("aa", 300), ("m", 60)]), 265.0, Viseme::Pp);
        assert!((0.2..0.8).contains(&closing));
        assert!((at(&mut lips, starts.next_back().unwrap() + 265.0, Viseme::Pp) - closing).abs() < 0.001);
    }

    #[test]
    fn a_long_silence_is_no_speaking() {
        let mut lips = speaking(&[("aa", 100), ("sil", 900), ("aa", 100), ("sil", 4000), ("aa", 100)]);
        let speaking = [500.0, 3000.0, 5150.0].map(|now_ms| {
            lips.advance(now_ms);
            lips.voicing.speaking
        });
        assert_eq!(speaking, [1.0, 0.0, 1.0]);
    }

    #[test]
    fn the_mouth_rests_soon_after_the_end_or_a_stop() {
        let mut lips = speaking(&[("ow", 300)]);
        lips.advance(460.0);
        assert_eq!(lips.voicing.visemes, [0.0; 15]);
        let mut lips = speaking(&[("aa", 3000)]);
        lips.stop(1, 500.0);
        assert!(at(&mut lips, 520.0, Viseme::Aa) > 0.5 && at(&mut lips, 650.0, Viseme::Aa) == 0.0);
    }
}
