//! Brings a clause to the sample rate of another voice in its speech, through a windowed sinc.

use std::f64::consts::PI;
use std::sync::Arc;

use crate::engine::Clause;

/// Samples to each side that bear on one.
const REACH: usize = 12;
const PIECE: usize = 1024;

/// `sample_rate` is higher than its own.
pub(crate) fn raised(clause: Arc<Clause>, sample_rate: u32) -> Clause {
    let (phones, pitch_hz) = (clause.phones.clone(), clause.pitch_hz);
    let step = f64::from(clause.sample_rate) / f64::from(sample_rate);
    let pieces = (0..).map_while(move |piece: usize| {
        let places = (piece * PIECE..(piece + 1) * PIECE).map(|index| index as f64 * step);
        let first = (((piece * PIECE) as f64 * step) as usize).saturating_sub(REACH);
        let source = clause.samples(first..first + PIECE + 2 * REACH + 1);
        (!source.is_empty()).then(|| places.map(|place| between(&source, place - first as f64)).collect())
    });
    Clause::new(phones, sample_rate, pitch_hz, pieces)
}

fn between(samples: &[f32], place: f64) -> f32 {
    let near = samples.iter().enumerate().skip((place as usize + 1).saturating_sub(REACH));
    let weighted = |(index, sample): (usize, &f32)| {
        let angle = PI * (index as f64 - place);
        let sinc = if angle == 0.0 { 1.0 } else { angle.sin() / angle };
        sample * (sinc * (0.5 + 0.5 * (angle / REACH as f64).cos())) as f32
    };
    near.take_while(|(index, _)| (*index as f64) < place + REACH as f64).map(weighted).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_stays_the_same_tone() {
        let tone =
            |rate: u32| (0..rate).map(move |at| (2.0 * PI * 3000.0 * f64::from(at) / f64::from(rate)).sin() as f32);
        let clause = Clause::new(Vec::new(), 16_000, 100.0, std::iter::once(tone(16_000).collect()));
        let samples = raised(Arc::new(clause), 22_050).samples(0..22_000);
        assert!(
            samples.len() == 22_000 && samples.iter().zip(tone(22_050)).skip(20).all(|(a, b)| (a - b).abs() < 0.01)
        );
    }
}
