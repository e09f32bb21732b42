//! Gestures for plain speech: emblems on their cue words, beats on accents, and head, brows and eyes to match.

mod beats;
mod lane;
mod prosody;

use fastrand::Rng;
use pml_motion::{Animation, Hand, Movement, Style};

use self::lane::Lane;
use self::prosody::Sentence;
pub use self::prosody::Syllable;
pub(crate) use self::prosody::fold;
use crate::{Entry, Gesticon, Source};

/// Times are milliseconds from the start of the speech.
#[derive(Clone, Copy, Debug)]
pub struct SpokenWord<'a> {
    /// Without punctuation.
    pub text: &'a str,
    /// What follows it, as one of `. , ; : ? !`.
    pub punctuation: Option<char>,
    pub is_emphasised: bool,
    pub start_ms: u32,
    pub end_ms: u32,
    /// When its stressed vowel begins.
    pub stress_ms: u32,
}

#[derive(Clone, Debug)]
pub struct Accompaniment {
    pub animation: Animation,
    /// From the start of the speech. A last retraction may outlast it.
    pub start_ms: u32,
}

/// An emblem is not shown again within this time.
const EMBLEM_REST_MS: u32 = 12_000;
/// Two emblems this close look like miming.
const EMBLEM_GAP_MS: u32 = 3800;
/// No emblem of the arms comes this near to an emphasised word.
const EMPHASIS_ROOM_MS: u32 = 1600;
/// Hands stay up after a beat for at most this long.
const HANDS_WAIT_MS: u32 = 700;
/// The `expressiveness` above which emblems are made with the arms. The head goes with any but none.
const EMBLEM_THRESHOLD: f32 = 0.25;

/// The gestures that go with one speech, in order of time. Another seed gives others.
///
/// They are planned for the most expressive speaker, and each has the [`Animation::threshold`] below which it is left out.
pub fn accompany(gesticon: &Gesticon, style: &Style, words: &[SpokenWord], seed: u64) -> Vec<Accompaniment> {
    let mut random = Rng::with_seed(seed);
    let sentences = prosody::sentences(words, &mut random);
    let emphases = words.iter().filter(|word| word.is_emphasised).map(|word| word.stress_ms).collect();
    plan(gesticon, style, &sentences, emphases, random)
}

/// The same for speech whose words are not known, from the syllable at `first` on. Those before it show what is usual
/// for the speaker.
pub fn accompany_sound(
    gesticon: &Gesticon,
    style: &Style,
    syllables: &[Syllable],
    first: usize,
    seed: u64,
) -> Vec<Accompaniment> {
    plan(gesticon, style, &prosody::heard_sentences(syllables, first), Vec::new(), Rng::with_seed(seed))
}

fn plan(
    gesticon: &Gesticon,
    style: &Style,
    sentences: &[Sentence],
    emphases: Vec<u32>,
    random: Rng,
) -> Vec<Accompaniment> {
    let (arms, head) = Default::default();
    let mut speaker = Speaker { gesticon, style, random, arms, head, shown: Vec::new(), emphases };
    for sentence in sentences {
        speaker.emblems(sentence);
    }
    speaker.beats(sentences);
    for (index, sentence) in sentences.iter().enumerate() {
        speaker.head_and_brows(sentence, index);
    }
    let is_beat = |animation: &Animation| gesticon.by_function("beat").any(|entry| entry.name == *animation.name);
    speaker.arms.join(|animation| if is_beat(animation) { HANDS_WAIT_MS } else { 0 });
    let mut all = speaker.homes(sentences);
    all.extend(speaker.arms.into_placed());
    all.extend(speaker.head.into_placed());
    all.sort_by_key(|placed| placed.start_ms);
    all
}

struct Speaker<'a> {
    gesticon: &'a Gesticon,
    style: &'a Style,
    random: Rng,
    arms: Lane,
    /// Head, brows and eyes.
    head: Lane,
    /// Emblems, each with its time.
    shown: Vec<(&'a str, u32)>,
    /// The stresses of the emphasised words, in order.
    emphases: Vec<u32>,
}

/// The hand that leads `entry`; `None` if it moves no arm.
fn leading_hand(entry: &Entry) -> Option<Hand> {
    match &entry.source {
        Source::Movement(Movement::Form(form)) if !form.arm.is_empty() => Some(form.hand),
        _ => None,
    }
}

impl<'a> Speaker<'a> {
    /// Whether an emphasised word, whose beat must find the arms free, is stressed within these times.
    fn has_emphasis(&self, from_ms: u32, to_ms: u32) -> bool {
        self.emphases.get(self.emphases.partition_point(|&ms| ms < from_ms)).is_some_and(|&ms| ms < to_ms)
    }

    fn emblems(&mut self, sentence: &Sentence) {
        for index in (0..sentence.words.len()).filter(|&index| !sentence.words[index].bare.is_empty()) {
            let said = |entry: &'a Entry| {
                let cues = entry
                    .cues
                    .iter()
                    .filter_map(|cue| Some((cue.split(' ').count(), sentence.says(cue, index)?.stress_ms)));
                cues.max().map(|(length, stress_ms)| (length, stress_ms, entry))
            };
            let mut cued: Vec<_> = self.gesticon.entries().iter().filter_map(said).collect();
            self.random.shuffle(&mut cued);
            cued.sort_by_key(|&(length, ..)| std::cmp::Reverse(length));
            for (_, stress_ms, entry) in cued {
                let uses_arms = leading_hand(entry).is_some();
                if uses_arms
                    && self.has_emphasis(stress_ms.saturating_sub(EMPHASIS_ROOM_MS), stress_ms + EMPHASIS_ROOM_MS)
                {
                    continue;
                }
                let rest_ms = if uses_arms { EMBLEM_REST_MS } else { EMBLEM_REST_MS / 4 };
                if self.shown.iter().any(|&(name, at_ms)| name == entry.name && stress_ms < at_ms + rest_ms) {
                    continue;
                }
                let Some(animation) = self.vary(entry, if uses_arms { 0.9 } else { 0.7 }) else { continue };
                let animation =
                    Animation { threshold: Some(if uses_arms { EMBLEM_THRESHOLD } else { 0.0 }), ..animation };
                let lane = if uses_arms { &mut self.arms } else { &mut self.head };
                if lane.place_soon(animation, stress_ms, if uses_arms { EMBLEM_GAP_MS } else { 1200 }) {
                    self.shown.push((&entry.name, stress_ms));
                }
            }
        }
    }

    /// Through a long speech the hands wait in front of the body, a few sentences at a time, rather than drop after
    /// every stroke.
    fn homes(&mut self, sentences: &[Sentence]) -> Vec<Accompaniment> {
        const SHORTEST_MS: u32 = 4000;
        let (mut homes, mut rest) = (Vec::new(), sentences);
        let mut choices: Vec<_> = self.gesticon.by_function("home").map(Some).chain([None]).collect();
        self.random.shuffle(&mut choices);
        for choice in choices.into_iter().cycle() {
            let Some(start_ms) = rest.first().and_then(|sentence| sentence.words.first()).map(|word| word.start_ms)
            else {
                break;
            };
            let end_ms = |sentence: &Sentence| sentence.words.last().map_or(start_ms, |word| word.end_ms);
            let wanted_ms = start_ms + self.random.u32(4000..7500);
            let last = rest.iter().position(|sentence| end_ms(sentence) >= wanted_ms).unwrap_or(rest.len() - 1);
            let length_ms = end_ms(&rest[last]).saturating_sub(start_ms);
            rest = &rest[last + 1..];
            if let Some(animation) = choice.and_then(Entry::animation).filter(|_| length_ms >= SHORTEST_MS) {
                let phases = animation.phases.fitted(length_ms + animation.phases.end - animation.phases.relax);
                let hand = (choice.and_then(leading_hand) == Some(Hand::Right)).then(|| self.leading_side());
                let animation =
                    Animation { phases, hand, automatic: true, threshold: Some(0.0), is_loose: true, ..animation };
                homes.push(Accompaniment { animation, start_ms });
            }
        }
        homes
    }

    fn head_and_brows(&mut self, sentence: &Sentence, index: usize) {
        let Some((first, last)) = sentence.words.first().zip(sentence.words.last()) else { return };
        if sentence.is_question {
            self.show("query", 0.9, last.stress_ms, 500);
        }
        // Speakers look away as they begin a long thought, and are back before it ends.
        if last.end_ms.saturating_sub(first.start_ms) > 2500 && self.random.f32() < if index == 0 { 0.15 } else { 0.45 }
        {
            self.show("avert", 1.0, first.start_ms + 400, 500);
        }
        for (rank, word) in prosody::accents(&sentence.words).into_iter().enumerate() {
            if rank == 0 || self.random.f32() < 0.6 {
                self.show("accent", 0.5 + 0.2 * word.prominence.min(3.0), word.stress_ms, 1100);
            }
        }
    }

    /// The hand that leads this time.
    fn leading_side(&mut self) -> Hand {
        if self.random.f32() < self.style.left_hand { Hand::Left } else { Hand::Right }
    }

    fn show(&mut self, function: &str, strength: f32, stress_ms: u32, gap_ms: u32) {
        let entry = self.random.choice(self.gesticon.by_function(function).collect::<Vec<_>>());
        if let Some(animation) = entry.and_then(|entry| self.vary(entry, strength)) {
            let hand = Some(if self.random.bool() { Hand::Left } else { Hand::Right });
            self.head.place(Animation { hand, ..animation }, stress_ms, gap_ms);
        }
    }

    /// `None` for what cannot play by itself: a clip, or a movement that needs a target.
    fn vary(&mut self, entry: &Entry, strength: f32) -> Option<Animation> {
        let animation = entry.animation().filter(|animation| !animation.movement.needs_target())?;
        let length_ms = animation.phases.end as f32 * (0.92 + 0.16 * self.random.f32());
        Some(Animation {
            phases: animation.phases.scaled(length_ms as u32),
            intensity: strength * (0.88 + 0.24 * self.random.f32()),
            automatic: true,
            threshold: Some(0.0),
            ..animation
        })
    }
}
