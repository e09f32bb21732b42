//! How the mood moves: pulled to the active emotions, pushed past them, or back to where personality has it.

use pml_schema::affect::{Computation, Pad, Traits};

use crate::TICK_MS;

/// How far emotions with intensities that sum to 1 move the mood in a tick, along the axis that moves most.
const STEP: f64 = 0.01;

pub(super) fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    // A sum of floats starts from -0, which would show in what is printed.
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

pub(super) fn default_mood(traits: Traits, computation: &Computation) -> Pad {
    computation.mood_from_traits.map(|row| dot(row, traits).clamp(-1.0, 1.0))
}

/// The weighted mean of points, and the sum of their weights. `None` without any.
pub(super) fn centre(points: impl Iterator<Item = (Pad, f64)>) -> Option<(Pad, f64)> {
    let add = |(sum, total): (Pad, f64), (point, weight): (Pad, f64)| (moved(sum, point, weight), total + weight);
    let (sum, total) = points.fold(([0.0; 3], 0.0), add);
    (total > 0.0).then(|| (sum.map(|axis| axis / total), total))
}

/// The mood after a tick under emotions with this centre and total intensity.
pub(super) fn swayed(mood: Pad, centre: Pad, weight: f64) -> Pad {
    let on_every_axis = |holds: fn(f64, f64) -> bool| (0..3).all(|axis| holds(mood[axis], centre[axis]));
    let is_further_out = on_every_axis(|own, centre| own * centre > 0.0) && dot(mood, mood) >= dot(centre, centre);
    let is_beyond = on_every_axis(|own, centre| if centre < 0.0 { own <= centre } else { own >= centre });
    if (is_further_out || is_beyond) && largest(centre) > 0.0 {
        moved(mood, centre, weight * STEP / largest(centre)).map(|axis| axis.clamp(-1.0, 1.0))
    } else {
        toward(mood, centre, weight * STEP, largest)
    }
}

/// The mood after a tick without emotions.
pub(super) fn returned(mood: Pad, default_mood: Pad, return_ms: u32) -> Pad {
    let step = 3f64.sqrt() * f64::from(TICK_MS) / f64::from(return_ms);
    toward(mood, default_mood, step, |way| dot(way, way).sqrt())
}

/// Stops at `goal`.
fn toward(from: Pad, goal: Pad, step: f64, length: fn(Pad) -> f64) -> Pad {
    let way = moved(goal, from, -1.0);
    if length(way) <= step { goal } else { moved(from, way, step / length(way)) }
}

fn moved(from: Pad, by: Pad, factor: f64) -> Pad {
    std::array::from_fn(|axis| from[axis] + by[axis] * factor)
}

fn largest(pad: Pad) -> f64 {
    pad.iter().fold(0.0, |most, axis| axis.abs().max(most))
}
