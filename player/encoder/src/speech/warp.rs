//! Carries times in a synthesised guide over to a recording of the same text.

use std::ops::Range;

/// Pairs of a time in the guide and one in the recording. Neither ever falls.
pub(super) struct Warp(Vec<(u32, u32)>);

impl Warp {
    /// From spans of the guide, in order, and where each lies in the recording. `ends` are the two lengths.
    pub fn new(spans: impl IntoIterator<Item = (Range<u32>, Range<u32>)>, ends: (u32, u32)) -> Self {
        let inner = spans.into_iter().flat_map(|(from, to)| [(from.start, to.start), (from.end, to.end)]);
        let rising = [(0, 0)].into_iter().chain(inner).chain([ends]).scan((0, 0), |last, (from, to)| {
            *last = (from.max(last.0), to.max(last.1).min(ends.1));
            Some(*last)
        });
        Self(rising.collect())
    }

    /// For what begins at `ms`: after any pause that only the recording has there.
    pub fn begin(&self, ms: u32) -> u32 {
        self.between(self.0.partition_point(|knot| knot.0 <= ms), ms)
    }

    /// For what ends at `ms`: before such a pause.
    pub fn end(&self, ms: u32) -> u32 {
        self.between(self.0.partition_point(|knot| knot.0 < ms), ms)
    }

    fn between(&self, next: usize, ms: u32) -> u32 {
        let (a, to_a) = self.0[next.saturating_sub(1)];
        let Some(&(b, to_b)) = self.0.get(next).filter(|knot| knot.0 > a) else { return to_a };
        to_a + (u64::from(to_b - to_a) * u64::from(ms - a) / u64::from(b - a)) as u32
    }
}
