//! The phases of a gesture in time, and how they stretch.

/// Milliseconds from a gesture's start, ascending in the order of the fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Phases {
    /// The preparation ends; a hold may follow.
    pub ready: u32,
    pub stroke_start: u32,
    /// The moment of greatest effort.
    pub stroke: u32,
    /// A hold may follow.
    pub stroke_end: u32,
    /// The retraction begins.
    pub relax: u32,
    pub end: u32,
}

impl Phases {
    /// The names of [`Phases::points`].
    pub const NAMES: [&str; 7] = ["start", "ready", "strokeStart", "stroke", "strokeEnd", "relax", "end"];

    /// For a movement that is all stroke, such as a clip: it has no hold, and stretches evenly.
    pub fn even(end: u32) -> Phases {
        Phases { ready: 0, stroke_start: 0, stroke: end / 2, stroke_end: end, relax: end, end }
    }

    /// For a pose that is taken up, held and given up.
    pub fn held(onset: u32, end: u32, offset: u32) -> Phases {
        Phases { ready: onset, stroke_start: onset, stroke: onset, stroke_end: onset, relax: end - offset, end }
    }

    /// From the start to the end.
    pub fn points(&self) -> [u32; 7] {
        [0, self.ready, self.stroke_start, self.stroke, self.stroke_end, self.relax, self.end]
    }

    pub fn from_points([_, ready, stroke_start, stroke, stroke_end, relax, end]: [u32; 7]) -> Phases {
        Phases { ready, stroke_start, stroke, stroke_end, relax, end }
    }

    /// The same movement at another speed, so that it lasts `end`.
    pub fn scaled(&self, end: u32) -> Phases {
        let natural = u64::from(self.end.max(1));
        let scale = |point: u32| ((u64::from(point) * u64::from(end) + natural / 2) / natural) as u32;
        Phases { end, ..Phases::from_points(self.points().map(scale)) }
    }

    /// The same movement lasting `end`, with its stroke unchanged for as long as that can be.
    ///
    /// It grows by holding after the stroke. It shrinks by giving up its holds, then a quarter of its preparation and
    /// retraction, and only then by going faster throughout.
    pub fn fitted(&self, end: u32) -> Phases {
        if self.stroke_start == 0 && self.stroke_end == self.end {
            return self.scaled(end);
        }
        let points = self.points();
        let mut spans: [u32; 6] = std::array::from_fn(|index| points[index + 1].saturating_sub(points[index]));
        spans[4] += end.saturating_sub(self.end);
        let mut excess = self.end.saturating_sub(end);
        for (span, spare) in [(4, spans[4]), (1, spans[1]), (5, spans[5] / 4), (0, spans[0] / 4)] {
            let cut = spare.min(excess);
            spans[span] -= cut;
            excess -= cut;
        }
        Phases::from_points(std::array::from_fn(|index| spans[..index].iter().sum())).scaled(end)
    }

    /// Cuts the hold after the stroke to end at `end`, but retracts no sooner than `elapsed`.
    pub(crate) fn end_hold(&mut self, end: u32, elapsed: u32) {
        let retraction = self.end - self.relax;
        self.relax = end.saturating_sub(retraction).max(self.stroke_end).max(elapsed);
        self.end = self.relax + retraction;
    }

    /// The time in `natural` that corresponds to `elapsed_ms` in these phases.
    pub(crate) fn to_natural(self, natural: &Phases, elapsed_ms: f32) -> f32 {
        let (from, to) = (self.points().map(|ms| ms as f32), natural.points().map(|ms| ms as f32));
        let Some(next) = from.iter().position(|&point| point > elapsed_ms) else { return to[6] };
        let Some(last) = next.checked_sub(1) else { return 0.0 };
        to[last] + (to[next] - to[last]) * (elapsed_ms - from[last]) / (from[next] - from[last])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WAVE: Phases = Phases { ready: 400, stroke_start: 450, stroke: 600, stroke_end: 900, relax: 1100, end: 1500 };

    #[test]
    fn growing_lengthens_only_the_hold() {
        assert_eq!(WAVE.fitted(4000), Phases { relax: 3600, end: 4000, ..WAVE });
    }

    #[test]
    fn shrinking_spares_the_stroke_as_long_as_it_can() {
        assert_eq!(WAVE.fitted(1050).points(), [0, 300, 300, 450, 750, 750, 1050]);
    }

    #[test]
    fn any_length_keeps_the_order() {
        for end in 0..2000 {
            let fitted = WAVE.fitted(end);
            assert!(fitted.points().is_sorted() && fitted.end == end, "{fitted:?}");
        }
    }
}
