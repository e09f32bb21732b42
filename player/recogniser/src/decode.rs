//! Picks a phoneme for each frame of a sound without a text.
//!
//! What counts is the shape of the mouth: a frame that may be p, b or m closes the lips, though none of them is likely.

use crate::phonemes::{COUNT, Shape};
use crate::{Estimate, Phoneme};

/// In nats.
struct Costs {
    /// Of a change of phoneme. A higher one gives a calmer mouth.
    change: f32,
    /// Of each frame with closed lips. It trades missed closures against false ones.
    closure: f32,
}

const WHOLE: Costs = Costs { change: 2.5, closure: 0.0 };
/// A stream's choice cannot be taken back, so it is quicker to change and more wary of closing the lips.
const LIVE: Costs = Costs { change: 1.5, closure: 0.3 };
/// A closure that is guessed and then withdrawn shows as a twitch.
const GUESS: Costs = Costs { closure: 1.2, ..LIVE };
/// How much a phoneme's own probability counts beside that of its shape.
const OWN_SHARE: f32 = 0.25;

fn frame_costs(estimate: &Estimate, costs: &Costs) -> [f32; COUNT] {
    let shapes = estimate.shapes();
    std::array::from_fn(|index| {
        let [own, shape] = [estimate.probabilities[index], shapes[index]].map(|it| -(it + 1e-6).ln());
        let closing = if Phoneme(index as u8).shape() == Shape::Pp { costs.closure } else { 0.0 };
        OWN_SHARE * own + (1.0 - OWN_SHARE) * shape + closing
    })
}

/// For each phoneme, by how much the cheapest path that ends in it costs more than the cheapest of all.
#[derive(Clone)]
pub struct Decoder {
    totals: [f32; COUNT],
}

impl Default for Decoder {
    /// In silence.
    fn default() -> Decoder {
        Decoder { totals: std::array::from_fn(|index| if index == 0 { 0.0 } else { f32::INFINITY }) }
    }
}

impl Decoder {
    /// The phoneme of a stream's next frame.
    pub fn next(&mut self, estimate: &Estimate) -> Phoneme {
        self.advance(estimate, &LIVE)
    }

    /// The same for a frame that is not settled.
    pub fn guess(&mut self, estimate: &Estimate) -> Phoneme {
        self.advance(estimate, &GUESS)
    }

    fn advance(&mut self, estimate: &Estimate, costs: &Costs) -> Phoneme {
        for (total, cost) in self.totals.iter_mut().zip(frame_costs(estimate, costs)) {
            *total = total.min(costs.change) + cost;
        }
        let total = |phoneme: &Phoneme| self.totals[phoneme.index()];
        let best = Phoneme::all().min_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or(Phoneme::SILENCE);
        let least = total(&best);
        self.totals = self.totals.map(|it| it - least);
        best
    }
}

/// The phoneme of each frame of a recording, on the cheapest path through them all.
pub fn decode(estimates: &[Estimate]) -> Vec<Phoneme> {
    let mut decoder = Decoder::default();
    // By frame: its best phoneme, and a bit for each phoneme that is cheaper to stay in than to change to from that.
    let choices: Vec<(Phoneme, u64)> = (estimates.iter())
        .map(|estimate| {
            let best = decoder.advance(estimate, &WHOLE);
            (best, decoder.totals.iter().rev().fold(0, |bits, &total| bits << 1 | u64::from(total < WHOLE.change)))
        })
        .collect();
    let mut path = vec![Phoneme::SILENCE; choices.len()];
    let mut later: Option<Phoneme> = None;
    for (phoneme, (best, stays)) in path.iter_mut().zip(choices).rev() {
        *phoneme = later.filter(|it| stays >> it.index() & 1 == 1).unwrap_or(best);
        later = Some(*phoneme);
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mixed(shares: &[(&str, f32)]) -> Estimate {
        let mut probabilities = [0.0; COUNT];
        for (name, share) in shares {
            probabilities[Phoneme::from_name(name).index()] = *share;
        }
        Estimate { probabilities, stress: 0.0 }
    }

    fn names(path: &[Phoneme]) -> Vec<&'static str> {
        path.chunk_by(|a, b| a == b).map(|run| run[0].name()).collect()
    }

    #[test]
    fn the_lips_close_when_p_b_and_m_together_are_likelier_than_the_likeliest_phoneme() {
        let doubtful = mixed(&[("n", 0.27), ("m", 0.26), ("b", 0.25), ("p", 0.22)]);
        let frames = [Estimate::saying("sil aa"), vec![doubtful; 8], Estimate::saying("iy sil")].concat();
        assert_eq!(names(&decode(&frames)), ["sil", "aa", "m", "iy", "sil"]);
        let mut decoder = Decoder::default();
        let live: Vec<_> = frames.iter().map(|it| decoder.next(it)).collect();
        assert_eq!(names(&live), ["sil", "aa", "m", "iy", "sil"]);
    }

    #[test]
    fn one_doubtful_frame_does_not_move_the_mouth() {
        let mut frames = Estimate::saying("aa aa");
        frames[6] = mixed(&[("aa", 0.4), ("uw", 0.6)]);
        let mut decoder = Decoder::default();
        let live: Vec<_> = frames.iter().map(|it| decoder.next(it)).collect();
        assert_eq!([names(&decode(&frames)), names(&live)], [["aa"], ["aa"]]);
    }
}
