//! A voice made younger or older. Playing a sound faster raises its pitch and all its formants, as a smaller throat does.

use std::sync::Arc;

use crate::engine::{Clause, Engine, Phone};
use crate::fold::Token;
use crate::{Error, Speaker, Voice};

pub(crate) struct Aged {
    engine: Box<dyn Engine>,
    speaker: Speaker,
    /// Factors on pitch and formants, and on the pace of speech.
    shift: f32,
    rate: f32,
}

/// `engine` at the age of `speaker`. The children's voices are made from women's.
pub(crate) fn aged(engine: Box<dyn Engine>, speaker: Speaker) -> Box<dyn Engine> {
    let (shift, rate) = match speaker {
        Speaker::Ada | Speaker::Ben | Speaker::Mei => return engine,
        Speaker::Rosa => (0.9, 0.9),
        Speaker::Omar => (1.0, 0.92),
        Speaker::Lily => (1.26, 1.0),
        Speaker::Sam => (1.14, 1.02),
    };
    Box::new(Aged { engine, speaker, shift, rate })
}

impl Engine for Aged {
    fn identity(&self) -> (u64, u32) {
        let (model, number) = self.engine.identity();
        (model, number ^ ((self.speaker as u32) << 24))
    }

    fn sample_rate(&self) -> u32 {
        (self.engine.sample_rate() as f32 * self.shift).round() as u32
    }

    fn pitch_hz(&self) -> f32 {
        self.engine.pitch_hz() * self.shift
    }

    fn language(&self) -> String {
        self.engine.language()
    }

    fn voice(&self, tokens: &[Token], voice: &Voice) -> Result<Option<Clause>, Error> {
        let slowed = Voice { rate: voice.rate * self.rate / self.shift, ..voice.clone() };
        let speed = f64::from(self.sample_rate()) / f64::from(self.engine.sample_rate());
        Ok(self.engine.voice(tokens, &slowed)?.map(|clause| {
            let phones = clause.phones.iter().map(|phone| Phone { end: phone.end / speed, ..*phone }).collect();
            Clause::new(phones, self.sample_rate(), clause.pitch_hz * self.shift, Arc::new(clause).pieces())
        }))
    }
}
