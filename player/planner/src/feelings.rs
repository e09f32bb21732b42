//! Emotions from potential to fading, and the optional mood.

use std::time::Duration;

use pml_schema::affect::Emotion;

use crate::beliefs::Stamp;
use crate::event::Event;
use crate::term::Word;

/// The 22 OCC types: eleven pleasant, then eleven unpleasant.
#[rustfmt::skip]
pub(crate) const EMOTIONS: [Emotion; 22] = {
    use Emotion::*;
    [
        Joy, HappyFor, Gloating, Hope, Satisfaction, Relief, Pride, Admiration, Gratification, Gratitude, Love,
        Distress, Resentment, Pity, Fear, FearsConfirmed, Disappointment, Shame, Reproach, Remorse, Anger, Hate,
    ]
};

/// An emotion that has faded to this is gone.
const FAINTEST: f64 = 0.1;
/// How strongly emotions move the mood, and the mood moves potentials.
const MOOD_COUPLING: f64 = 0.3;

fn valence(emotion: Emotion) -> f64 {
    if EMOTIONS[..11].contains(&emotion) { 1.0 } else { -1.0 }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Disposition {
    pub emotion: Emotion,
    pub threshold: f64,
    pub decay: f64,
}

/// An emotion that is felt.
#[derive(Clone, Debug, PartialEq)]
pub struct Feeling {
    pub emotion: Emotion,
    /// Above 0, at most 10.
    pub intensity: f64,
    /// The event appraised or, for a prospect and its outcome, the character followed by the goal.
    pub cause: Event,
    pub since: Duration,
    pub(crate) target: Option<Word>,
    pub(crate) stamp: Stamp,
    /// The intention whose hope or fear this is.
    pub(crate) intention: Option<Stamp>,
}

impl Feeling {
    /// Whom or what it is directed at.
    pub fn target(&self) -> Option<&str> {
        self.target.as_ref().map(Word::as_str)
    }

    /// 1 if pleasant, else -1.
    pub fn valence(&self) -> f64 {
        valence(self.emotion)
    }
}

/// An emotion that may be felt, if its potential passes the threshold.
#[derive(Clone, Debug)]
pub(crate) struct Appraisal {
    pub emotion: Emotion,
    pub potential: f64,
    pub cause: Event,
    pub target: Option<Word>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Feelings {
    dispositions: Vec<Disposition>,
    felt: Vec<Feeling>,
    /// `None` when switched off.
    mood: Option<f64>,
    now: Duration,
}

impl Feelings {
    pub fn new(dispositions: &[Disposition], with_mood: bool) -> Self {
        Self { dispositions: dispositions.to_vec(), mood: with_mood.then_some(0.0), ..Self::default() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Feeling> {
        self.felt.iter()
    }

    pub fn mood(&self) -> f64 {
        self.mood.unwrap_or(0.0)
    }

    pub fn now(&self) -> Duration {
        self.now
    }

    fn disposition(&self, emotion: Emotion) -> Disposition {
        let own = self.dispositions.iter().rfind(|disposition| disposition.emotion == emotion);
        own.copied().unwrap_or(Disposition { emotion, threshold: 0.0, decay: 5.0 })
    }

    /// Time never runs backwards: an earlier `now` is ignored.
    pub fn advance(&mut self, now: Duration) {
        if now <= self.now {
            return;
        }
        let seconds = (now - self.now).as_secs_f64();
        self.now = now;
        for index in 0..self.felt.len() {
            let decay = self.disposition(self.felt[index].emotion).decay;
            self.felt[index].intensity *= (-0.02 * decay * seconds).exp();
        }
        self.felt.retain(|feeling| feeling.intensity > FAINTEST);
        self.mood = self.mood.map(|mood| mood * (-0.01 * seconds).exp());
        self.mood = self.mood.map(|mood| if mood.abs() < 0.5 { 0.0 } else { mood });
    }

    /// Adds to the same emotion of the same cause, unless it is the hope or fear of an `intention`, which overwrites.
    pub fn feel(&mut self, appraisal: Appraisal, intention: Option<Stamp>, stamp: Stamp) -> Option<Feeling> {
        let Appraisal { emotion, potential, cause, target } = appraisal;
        let threshold = self.disposition(emotion).threshold;
        let same = |old: &Feeling| old.emotion == emotion && old.cause == cause && old.intention == intention;
        let old = self.felt.iter().position(same).map(|index| self.felt.remove(index));
        if potential <= 0.0 {
            return None;
        }
        let mut potential = potential + MOOD_COUPLING * self.mood() * valence(emotion);
        if let (Some(old), None) = (&old, intention) {
            potential = ((old.intensity + threshold).exp() + potential.exp()).ln();
        }
        let intensity = (potential - threshold).min(10.0);
        // The margin keeps rounding from raising an emotion whose potential equals its threshold.
        if intensity <= 1e-9 {
            return None;
        }
        // A prospect is appraised again on every cycle, which is no new experience.
        let standing = old.filter(|_| intention.is_some());
        let gain = standing.as_ref().map_or(intensity, |old| (intensity - old.intensity).max(0.0));
        self.mood = self.mood.map(|mood| (mood + MOOD_COUPLING * gain * valence(emotion)).clamp(-10.0, 10.0));
        let (since, stamp) = standing.map_or((self.now, stamp), |old| (old.since, old.stamp));
        let feeling = Feeling { emotion, intensity, cause, since, target, stamp, intention };
        self.felt.push(feeling.clone());
        Some(feeling)
    }

    pub fn prospects(&self, intention: Stamp) -> impl Iterator<Item = &Feeling> {
        self.felt.iter().filter(move |feeling| feeling.intention == Some(intention))
    }

    /// Removes an intention's hope and fears, but for those with one of these causes.
    pub(crate) fn drop_prospects(&mut self, intention: Stamp, except: &[Event]) {
        self.felt.retain(|feeling| feeling.intention != Some(intention) || except.contains(&feeling.cause));
    }
}
