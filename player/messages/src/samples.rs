//! The samples of a sound. Their number is known at once, but they may be made later, a block at a time.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

/// Samples in a block that is made in one go: about a tenth of a second of speech.
const BLOCK: usize = 2048;

/// Mono, from -1 to 1. Clones share what has been made.
#[derive(Clone)]
pub struct Samples(Store);

#[derive(Clone)]
enum Store {
    Whole(Arc<dyn AsRef<[f32]> + Send + Sync>),
    Deferred(Arc<Deferred>),
}

struct Deferred {
    len: usize,
    blocks: Box<[OnceLock<Vec<f32>>]>,
    make: Box<dyn Fn(Range<usize>) -> Vec<f32> + Send + Sync>,
}

impl Samples {
    /// `make` gives the samples of a range. It is called at most once for each, on whichever thread needs them.
    pub fn deferred(len: usize, make: impl Fn(Range<usize>) -> Vec<f32> + Send + Sync + 'static) -> Self {
        let blocks = std::iter::repeat_with(OnceLock::new).take(len.div_ceil(BLOCK)).collect();
        Self(Store::Deferred(Arc::new(Deferred { len, blocks, make: Box::new(make) })))
    }

    /// Samples that are all there, in whatever holds them.
    pub fn whole(samples: impl AsRef<[f32]> + Send + Sync + 'static) -> Self {
        Self(Store::Whole(Arc::new(samples)))
    }

    pub fn len(&self) -> usize {
        match &self.0 {
            Store::Whole(samples) => (**samples).as_ref().len(),
            Store::Deferred(deferred) => deferred.len,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The runs that overlap `range` and have been made, each with the index of its first sample.
    /// It neither waits nor allocates, so an audio thread may call it.
    pub fn ready(&self, range: Range<usize>) -> impl Iterator<Item = (usize, &[f32])> {
        let (whole, blocks) = match &self.0 {
            Store::Whole(samples) => (Some((0, (**samples).as_ref())), &[][..]),
            Store::Deferred(deferred) => (None, &*deferred.blocks),
        };
        let indices = range.start / BLOCK..range.end.div_ceil(BLOCK).min(blocks.len());
        whole.into_iter().chain(indices.filter_map(|index| Some((index * BLOCK, &**blocks[index].get()?))))
    }

    /// The index of the first sample from `index` on that has not been made, or else the length.
    pub fn made_from(&self, index: usize) -> usize {
        let Store::Deferred(deferred) = &self.0 else { return self.len() };
        let made = deferred.blocks.iter().skip(index / BLOCK).take_while(|block| block.get().is_some()).count();
        ((index / BLOCK + made) * BLOCK).min(deferred.len).max(index)
    }

    /// Makes the block that holds sample `index`, which may take a while, and returns where that block ends.
    pub fn make(&self, index: usize) -> usize {
        let Store::Deferred(deferred) = &self.0 else { return self.len() };
        let start = index / BLOCK * BLOCK;
        let end = start.saturating_add(BLOCK).min(deferred.len);
        // One thread makes everyone's samples, so a bug in this sound must cost no more than its own.
        let make = || catch_unwind(AssertUnwindSafe(|| (deferred.make)(start..end)));
        deferred
            .blocks
            .get(index / BLOCK)
            .map(|block| block.get_or_init(|| make().unwrap_or_else(|_| vec![0.0; end - start])));
        end
    }

    /// The samples of `range`, made if need be, with silence beyond the end.
    pub fn read(&self, range: Range<usize>) -> Vec<f32> {
        let mut made = range.start;
        while made < range.end.min(self.len()) {
            made = self.make(made);
        }
        let mut samples = Vec::with_capacity(range.len());
        for (first, run) in self.ready(range.clone()) {
            samples.extend(run.iter().take(range.end - first).skip(range.start.saturating_sub(first)));
        }
        samples.resize(range.len(), 0.0);
        samples
    }

    pub fn to_vec(&self) -> Vec<f32> {
        self.read(0..self.len())
    }
}

impl<T: Into<Arc<[f32]>>> From<T> for Samples {
    fn from(samples: T) -> Self {
        Self::whole(samples.into())
    }
}

impl FromIterator<f32> for Samples {
    fn from_iter<I: IntoIterator<Item = f32>>(samples: I) -> Self {
        Self::whole(Box::from_iter(samples))
    }
}

impl std::fmt::Debug for Samples {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} samples", self.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_that_panics_is_silent() {
        let samples = Samples::deferred(2 * BLOCK, |range| if range.start == 0 { panic!() } else { vec![1.0; BLOCK] });
        assert_eq!(samples.read(BLOCK - 1..BLOCK + 1), [0.0, 1.0]);
    }

    #[test]
    fn deferred_samples_are_made_only_where_they_are_read() {
        let samples = Samples::deferred(2 * BLOCK + 2, |range| range.map(|index| index as f32).collect());
        let firsts = || samples.ready(0..usize::MAX / 2).map(|(first, _)| first).collect::<Vec<_>>();
        assert_eq!(firsts(), [0; 0]);
        assert_eq!(samples.read(2 * BLOCK - 1..2 * BLOCK + 3), [4095.0, 4096.0, 4097.0, 0.0]);
        assert_eq!(firsts(), [BLOCK, 2 * BLOCK]);
        assert_eq!(Samples::from(samples.to_vec()).read(1..3), [1.0, 2.0]);
    }
}
