//! What emotions do to a voice. They change its pitch, range and loudness once the schedule is solved, and never its timing.

use std::ops::Range;

use pml_budget::{Budget, OverBudget};
use pml_messages::{ActionKind, Released, Sound, Word};
use pml_schema::Keyword;
use pml_schema::affect::{Emotion, Input, Signal, Tag};
use pml_speech::Levels;
use pml_text::{Cue, CueForm};

use super::deferred;
use crate::catalog::Actor;

/// An emotion that is not held fades from 1 to 0 in this time, as it does by ALMA's defaults.
const FADE_MS: f32 = 20_000.0;
/// The voice follows that fading in steps of this length.
const FADE_STEP_MS: usize = 2000;
/// The strength of a basic tag by ALMA's defaults.
const TAG_STRENGTH: f32 = 0.5;
/// The intensity of an emotion that a cue names.
const CUE_INTENSITY: f32 = 0.8;

/// What a character shows when a document is encoded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feeling {
    /// With its intensity.
    pub emotion: Option<(Emotion, f32)>,
    /// Whether an `<affect>` holds it.
    pub is_held: bool,
    /// `<liveliness affect>`, which scales the emotions that are not held.
    pub amount: f32,
}

impl Default for Feeling {
    fn default() -> Self {
        Self { emotion: None, is_held: false, amount: 1.0 }
    }
}

/// Levels, each from a time in milliseconds on. The first is at 0.
pub(crate) type Changes = Vec<(u32, Levels)>;

/// Factors on pitch, range and loudness at full intensity.
fn factors(emotion: Emotion) -> [f32; 3] {
    use Emotion::*;
    match emotion {
        Joy | HappyFor | Gratification | Gloating => [1.14, 1.45, 1.25],
        Pride | Admiration | Hope => [1.06, 1.3, 1.15],
        Love | Liking | Gratitude => [1.05, 1.2, 0.9],
        Satisfaction | Relief => [0.96, 1.15, 0.9],
        Anger | Hate => [1.07, 1.5, 1.55],
        Reproach | Resentment | Disliking => [0.92, 1.1, 1.15],
        Fear | FearsConfirmed => [1.2, 0.8, 0.9],
        Distress | Disappointment | Remorse | Shame => [0.9, 0.55, 0.7],
        Pity => [0.96, 0.8, 0.8],
        Physical => [1.0; 3],
    }
}

fn levels(factors: [f32; 3], intensity: f32) -> Levels {
    let [pitch, range, volume] = factors.map(|factor| factor.powf(intensity.clamp(0.0, 1.0)));
    Levels { pitch, range, volume, rate: 1.0 }
}

/// The emotion that a tag elicits by itself.
fn elicited(tag: Tag) -> Option<Emotion> {
    Some(match tag {
        Tag::GoodEvent => Emotion::Joy,
        Tag::BadEvent => Emotion::Distress,
        Tag::GoodEventForGoodOther => Emotion::HappyFor,
        Tag::GoodEventForBadOther => Emotion::Resentment,
        Tag::BadEventForGoodOther => Emotion::Pity,
        Tag::BadEventForBadOther => Emotion::Gloating,
        Tag::GoodLikelyFutureEvent | Tag::GoodUnlikelyFutureEvent => Emotion::Hope,
        Tag::BadLikelyFutureEvent | Tag::BadUnlikelyFutureEvent => Emotion::Fear,
        Tag::GoodActSelf => Emotion::Pride,
        Tag::BadActSelf => Emotion::Shame,
        Tag::GoodActOther => Emotion::Admiration,
        Tag::BadActOther => Emotion::Reproach,
        Tag::NiceThing => Emotion::Liking,
        Tag::NastyThing => Emotion::Disliking,
        Tag::EventConfirmed | Tag::EventDisconfirmed => return None,
    })
}

/// One character's feelings through a document, each from a time in milliseconds on.
pub(crate) struct Feelings(Vec<(u32, Feeling)>);

impl Feelings {
    /// `actions` are the character's own, with the times at which they begin, in that order.
    pub fn new<'a>(first: Feeling, actions: impl Iterator<Item = (u32, &'a ActionKind)>) -> Self {
        let mut feelings = Self(vec![(0, first)]);
        for (time_ms, kind) in actions {
            let now = feelings.at(time_ms);
            let next = match kind {
                &ActionKind::Affect { emotion, .. } => Feeling { emotion, is_held: true, ..now },
                ActionKind::Release(Released::Affect | Released::All) if now.is_held => {
                    Feeling { emotion: None, is_held: false, ..now }
                }
                ActionKind::Liveliness(change) => match change.affect {
                    Some(0.0) if !now.is_held => Feeling { emotion: None, amount: 0.0, ..now },
                    amount => Feeling { amount: amount.unwrap_or(now.amount), ..now },
                },
                ActionKind::Speak(speech) if !now.is_held && !speech.appraisals.is_empty() => {
                    let felt = |input: &Input| match input.signal {
                        Signal::Tag(tag) => Some((elicited(tag)?, TAG_STRENGTH * input.intensity as f32 * now.amount)),
                        _ => None,
                    };
                    let emotions = now.emotion.into_iter().chain(speech.appraisals.iter().filter_map(felt));
                    Feeling { emotion: emotions.max_by(|a, b| a.1.total_cmp(&b.1)), ..now }
                }
                _ => continue,
            };
            feelings.0.push((time_ms, next));
        }
        feelings
    }

    fn at(&self, time_ms: u32) -> Feeling {
        let (since_ms, feeling) = self.0[self.0.partition_point(|(begin, _)| *begin <= time_ms) - 1];
        let faded = if feeling.is_held { 0.0 } else { (time_ms - since_ms) as f32 / FADE_MS };
        let emotion = feeling.emotion.map(|(emotion, intensity)| (emotion, intensity - faded));
        Feeling { emotion: emotion.filter(|(_, intensity)| *intensity > 0.0), ..feeling }
    }

    /// For a speech over `span`, with times counted from its start.
    pub fn changes(&self, span: Range<u32>) -> Changes {
        let [first, end] = [span.start, span.end].map(|ms| self.0.partition_point(|(begin, _)| *begin <= ms));
        let begins: Vec<u32> = [span.start].into_iter().chain(self.0[first..end].iter().map(|it| it.0)).collect();
        let mut changes = Changes::new();
        for (index, &begin) in begins.iter().enumerate() {
            let end = begins.get(index + 1).copied().unwrap_or(u32::MAX).min(begin.saturating_add(FADE_MS as u32 + 1));
            for time_ms in (begin..end).step_by(FADE_STEP_MS) {
                let levels =
                    self.at(time_ms).emotion.map_or_else(Levels::default, |(it, share)| levels(factors(it), share));
                if changes.last().is_none_or(|last| last.1 != levels) {
                    changes.push((time_ms - span.start, levels));
                }
            }
        }
        changes
    }
}

/// A synthesised sound before any emotion, and where its cues name one.
#[derive(Clone)]
pub(crate) struct Neutral {
    sound: pml_speech::Sound,
    /// In order, in milliseconds.
    cued: Vec<(Range<u32>, Levels)>,
}

impl Neutral {
    pub(super) fn new(sound: pml_speech::Sound) -> Self {
        Self { sound, cued: Vec::new() }
    }

    /// A cue for a face colours the voice from its word to the end of the sentence. `words` begin at byte `offset` of
    /// the text that the cues count in.
    pub fn note_cues(&mut self, cues: &[Cue], words: &[Word], offset: usize, actor: &Actor) {
        for cue in cues.iter().filter(|cue| !cue.is_trailing && cue.form != CueForm::Emoji) {
            let Ok(motion) = actor.motion(&cue.name.as_str().into()) else { continue };
            let factors = match &*motion.animation.name.to_lowercase() {
                "neutral" => [1.0; 3],
                "surprise" => [1.18, 1.6, 1.2],
                name => match Emotion::from_word(name) {
                    Some(emotion) => factors(emotion),
                    None => continue,
                },
            };
            let rest = &words[words.partition_point(|word| offset + word.span.end <= cue.at)..];
            let last = rest.iter().find(|word| word.ends_clause()).or(rest.last());
            if let Some((first, last)) = rest.first().zip(last) {
                self.cued.push((first.begin_ms..last.end_ms, levels(factors, CUE_INTENSITY)));
            }
        }
    }

    /// The sound with `felt`, whose times count from `from_ms` before it, and with its cues. `None` if they change nothing.
    pub fn coloured(&self, felt: &[(u32, Levels)], from_ms: u32, budget: &Budget) -> Result<Option<Sound>, OverBudget> {
        // A change is over when its word begins, and lasts until the voice has died away.
        const EARLY_MS: u32 = 100;
        const LATE_MS: u32 = 220;
        let cued = |(span, _): &(Range<u32>, Levels)| span.start.saturating_sub(EARLY_MS)..span.end + LATE_MS;
        let mut times: Vec<u32> = felt.iter().map(|(time_ms, _)| time_ms.saturating_sub(from_ms)).collect();
        times.extend(self.cued.iter().map(cued).flat_map(|span| [span.start, span.end]));
        times.sort_unstable();
        times.dedup();
        let at = |time_ms: u32| {
            let latest = self.cued[..self.cued.partition_point(|it| cued(it).start <= time_ms)].last();
            let own = felt[..felt.partition_point(|it| it.0 <= from_ms + time_ms)].last().map(|it| it.1);
            (time_ms, latest.filter(|it| cued(it).contains(&time_ms)).map(|it| it.1).or(own).unwrap_or_default())
        };
        let changes: Changes = [0].into_iter().chain(times).map(at).collect();
        if changes.iter().all(|(_, levels)| *levels == Levels::default()) {
            return Ok(None);
        }
        deferred(self.sound.coloured(&changes, budget)?, budget).map(Some)
    }
}
