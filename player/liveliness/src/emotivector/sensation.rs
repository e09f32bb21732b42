//! What a reward feels like beside the one that was foreseen. A punishment is a negative reward.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use pml_schema::Keyword;

/// R is reward and P is punishment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Sensation {
    StrongerR,
    ExpectedR,
    WeakerR,
    UnexpectedR,
    #[default]
    Negligible,
    UnexpectedP,
    WeakerP,
    ExpectedP,
    StrongerP,
}

/// The paper's simpler model, which has no margin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FourWay {
    StrongerReward,
    WeakerReward,
    WeakerPunishment,
    StrongerPunishment,
}

fn sign(value: f64) -> Ordering {
    value.partial_cmp(&0.0).unwrap_or(Equal)
}

impl Sensation {
    /// `surplus` is 0 for a sample within the margin.
    pub(super) fn of(foreseen: f64, surplus: f64) -> Sensation {
        match (sign(foreseen), sign(surplus)) {
            (Greater, Greater) => Sensation::StrongerR,
            (Greater, Equal) => Sensation::ExpectedR,
            (Greater, Less) => Sensation::WeakerR,
            (Equal, Greater) => Sensation::UnexpectedR,
            (Equal, Equal) => Sensation::Negligible,
            (Equal, Less) => Sensation::UnexpectedP,
            (Less, Greater) => Sensation::WeakerP,
            (Less, Equal) => Sensation::ExpectedP,
            (Less, Less) => Sensation::StrongerP,
        }
    }

    pub fn is_pleasant(self) -> bool {
        matches!(self, Sensation::StrongerR | Sensation::ExpectedR | Sensation::UnexpectedR | Sensation::WeakerP)
    }
}

impl Keyword for Sensation {
    const ALL: &'static [Self] = &[
        Self::StrongerR,
        Self::ExpectedR,
        Self::WeakerR,
        Self::UnexpectedR,
        Self::Negligible,
        Self::UnexpectedP,
        Self::WeakerP,
        Self::ExpectedP,
        Self::StrongerP,
    ];

    fn as_str(self) -> &'static str {
        match self {
            Self::StrongerR => "strongerR",
            Self::ExpectedR => "expectedR",
            Self::WeakerR => "weakerR",
            Self::UnexpectedR => "unexpectedR",
            Self::Negligible => "negligible",
            Self::UnexpectedP => "unexpectedP",
            Self::WeakerP => "weakerP",
            Self::ExpectedP => "expectedP",
            Self::StrongerP => "strongerP",
        }
    }
}

impl FourWay {
    pub(super) fn of(foreseen: f64, surplus: f64) -> Option<FourWay> {
        match (sign(foreseen), sign(surplus)) {
            (Greater, Greater) => Some(FourWay::StrongerReward),
            (Greater, Less) => Some(FourWay::WeakerReward),
            (Less, Greater) => Some(FourWay::WeakerPunishment),
            (Less, Less) => Some(FourWay::StrongerPunishment),
            _ => None,
        }
    }
}
