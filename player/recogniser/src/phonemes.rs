//! The phonemes that the network tells apart, and what it thinks of one frame.

pub(crate) const COUNT: usize = 40;

/// In the order of the network's outputs, each with the Oculus viseme that shows it.
#[rustfmt::skip]
const TABLE: [(&str, Shape); COUNT] = {
    use Shape::*;
    [
        ("sil", Rest), ("aa", Aa), ("ae", Aa), ("ah", Aa), ("ao", O), ("aw", Aa), ("ay", Aa), ("b", Pp),
        ("ch", Ch), ("d", Dd), ("dh", Th), ("eh", E), ("er", Rr), ("ey", E), ("f", Ff), ("g", Kk),
        ("hh", Kk), ("ih", I), ("iy", I), ("jh", Ch), ("k", Kk), ("l", Nn), ("m", Pp), ("n", Nn),
        ("ng", Kk), ("ow", O), ("oy", O), ("p", Pp), ("r", Rr), ("s", Ss), ("sh", Ch), ("t", Dd),
        ("th", Th), ("uh", U), ("uw", U), ("v", Ff), ("w", U), ("y", I), ("z", Ss), ("zh", Ch),
    ]
};

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape { Rest, Pp, Ff, Th, Dd, Kk, Ch, Ss, Nn, Rr, Aa, E, I, O, U }

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phoneme(pub(crate) u8);

impl Phoneme {
    pub const SILENCE: Phoneme = Phoneme(0);
    const AH: Phoneme = Phoneme(3);

    pub(crate) fn all() -> impl Iterator<Item = Phoneme> {
        (0..COUNT as u8).map(Phoneme)
    }

    /// From lower-case ARPAbet. One that is not told apart is taken for its nearest, or for a schwa.
    pub fn from_name(name: &str) -> Phoneme {
        let name = match name {
            "axr" => "er",
            "ix" => "ih",
            "dx" => "d",
            "el" => "l",
            "em" => "m",
            "en" | "nx" => "n",
            "hv" => "hh",
            other => other,
        };
        Phoneme::all().find(|it| it.name() == name).unwrap_or(Phoneme::AH)
    }

    /// In lower-case ARPAbet.
    pub fn name(self) -> &'static str {
        TABLE[self.index()].0
    }

    pub fn is_vowel(self) -> bool {
        self.name().starts_with(['a', 'e', 'i', 'o', 'u'])
    }

    pub(crate) fn shape(self) -> Shape {
        TABLE[self.index()].1
    }

    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

/// What the network thinks of one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// By phoneme. They add up to 1.
    pub(crate) probabilities: [f32; COUNT],
    /// If it is a vowel, the probability that it is stressed, so that the jaw opens wider.
    pub stress: f32,
}

impl Estimate {
    pub(crate) const SILENCE: Estimate = {
        let mut probabilities = [0.0; COUNT];
        probabilities[0] = 1.0;
        Estimate { probabilities, stress: 0.0 }
    };

    /// From a logit for each phoneme and one for stress.
    pub(crate) fn from_logits(logits: &[f32; COUNT + 1]) -> Estimate {
        let highest = logits[..COUNT].iter().copied().fold(f32::MIN, f32::max);
        let odds: [f32; COUNT] = std::array::from_fn(|index| (logits[index] - highest).exp());
        let sum: f32 = odds.iter().sum();
        Estimate { probabilities: odds.map(|it| it / sum), stress: crate::layers::sigmoid(logits[COUNT]) }
    }

    pub fn is_speech(&self) -> bool {
        self.probabilities[Phoneme::SILENCE.index()] < 0.5
    }

    /// By phoneme, the probability that the mouth has that phoneme's shape.
    pub(crate) fn shapes(&self) -> [f32; COUNT] {
        let mut sums = [0.0; Shape::U as usize + 1];
        for (probability, (_, shape)) in self.probabilities.iter().zip(TABLE) {
            sums[shape as usize] += probability;
        }
        TABLE.map(|(_, shape)| sums[shape as usize])
    }

    /// Sure of one phoneme, but for a little of every other.
    #[cfg(test)]
    pub(crate) fn of(name: &str) -> Estimate {
        let mut logits = [0.0; COUNT + 1];
        logits[Phoneme::from_name(name).index()] = 7.0;
        Estimate::from_logits(&logits)
    }

    /// Six frames for each phoneme of a list with spaces.
    #[cfg(test)]
    pub(crate) fn saying(names: &str) -> Vec<Estimate> {
        names.split(' ').flat_map(|name| [Estimate::of(name); 6]).collect()
    }
}
