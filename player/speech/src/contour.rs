//! Pitch, range and volume as they change in time, and their effect on a sound.

use crate::engine::Phone;
use crate::fold::Token;
use crate::pitch::Shifter;
use crate::{Levels, Voice};

/// How long the change from one word's levels to the next one's takes.
const WORD_RAMP_SECONDS: f64 = 0.04;

/// Levels at rising times in seconds, with straight lines between them. Never empty; their `rate` is not used.
#[derive(Clone)]
pub(crate) struct Contour(Vec<(f64, Levels)>);

impl Contour {
    /// Each of `steps` holds from its time on, and the first also before it. A change takes `ramp` seconds.
    pub fn new(steps: impl IntoIterator<Item = (f64, Levels)>, ramp: f64) -> Self {
        let mut knots: Vec<(f64, Levels)> = Vec::new();
        for (time, levels) in steps {
            match knots.last() {
                None => knots.push((f64::MIN, levels)),
                Some(&(last_time, last)) if last != levels => {
                    let begin = last_time.max(time - ramp / 2.0);
                    knots.extend([(begin, last), (begin + ramp, levels)]);
                }
                Some(_) => {}
            }
        }
        Self(if knots.is_empty() { vec![(0.0, Levels::default())] } else { knots })
    }

    /// The levels of each phone's token in `voice`, without the voice's own volume.
    pub fn of_clause(phones: &[Phone], tokens: &[Token], voice: &Voice) -> Self {
        let begins = std::iter::once(0.0).chain(phones.iter().map(|phone| phone.end));
        let step = |(begin, phone): (f64, &Phone)| Some((begin, voice.levels_of(&tokens[phone.token?])));
        Self::new(begins.zip(phones).filter_map(step), WORD_RAMP_SECONDS)
    }

    /// The part from `begin` to `end`, with its times counted from `origin`.
    pub fn part(&self, origin: f64, begin: f64, end: f64) -> Self {
        let inner = self.0.iter().copied().filter(|(time, _)| begin < *time && *time < end);
        let knots = [(begin, self.at(begin))].into_iter().chain(inner).chain([(end, self.at(end))]);
        Self(knots.map(|(time, levels)| (time - origin, levels)).collect())
    }

    pub fn at(&self, seconds: f64) -> Levels {
        let next = self.0.partition_point(|(time, _)| *time <= seconds);
        let (begin, from) = self.0[next.saturating_sub(1)];
        let Some(&(end, to)) = self.0.get(next).filter(|(_, to)| next > 0 && *to != from) else { return from };
        let between = |from: f32, to: f32| from + (to - from) * ((seconds - begin) / (end - begin)) as f32;
        Levels {
            pitch: between(from.pitch, to.pitch),
            range: between(from.range, to.range),
            rate: 1.0,
            volume: between(from.volume, to.volume),
        }
    }

    pub fn is_neutral(&self) -> bool {
        !self.moves_pitch() && self.0.iter().all(|(_, levels)| levels.volume == 1.0)
    }

    fn moves_pitch(&self) -> bool {
        self.0.iter().any(|(_, levels)| levels.pitch != 1.0 || levels.range != 1.0)
    }

    /// The factor on a pitch of `hz` at that time, in a voice whose mean is `mean_hz`.
    pub fn pitch_factor(&self, seconds: f64, hz: f32, mean_hz: f32) -> f32 {
        let Levels { pitch, range, .. } = self.at(seconds);
        (pitch * (hz / mean_hz).powf(range - 1.0)).clamp(0.5, 2.5)
    }

    /// The pieces of `sound` with its pitch, range and volume.
    pub fn shape(self, sound: impl Pieces, sample_rate: u32, mean_hz: f32) -> Box<dyn Pieces> {
        match self.moves_pitch() {
            true => Box::new(self.clone().amplify(Shifter::new(sound, sample_rate, mean_hz, self), sample_rate)),
            false => Box::new(self.amplify(sound, sample_rate)),
        }
    }

    /// The same with its volume alone, for an engine that sets its own pitch.
    pub fn amplify(self, sound: impl Pieces, sample_rate: u32) -> impl Pieces {
        let mut done = 0;
        sound.map(move |mut piece| {
            for (index, sample) in (done..).zip(&mut piece) {
                *sample *= self.at(index as f64 / f64::from(sample_rate)).volume;
            }
            done += piece.len();
            piece
        })
    }
}

/// Samples, made a piece at a time.
pub(crate) trait Pieces: Iterator<Item = Vec<f32>> + Send + 'static {}

impl<I: Iterator<Item = Vec<f32>> + Send + 'static> Pieces for I {}
