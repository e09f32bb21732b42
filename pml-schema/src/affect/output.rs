//! `<AffectOutput>`: how characters feel.

use super::{Emotion, Mood, Pad, Strength, Traits};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    /// On the player's clock. ALMA's own output has none.
    pub time_ms: Option<u64>,
    pub characters: Vec<CharacterAffect>,
}

/// Other writers leave parts out; the player writes them all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CharacterAffect {
    pub name: String,
    pub traits: Option<Traits>,
    pub mood: Option<MoodReport>,
    /// Where the mood is heading.
    pub tendency: Option<MoodReport>,
    pub default_mood: Option<MoodReport>,
    /// `None` is written `Undefined`.
    pub dominant: Option<(Emotion, f64)>,
    /// With their intensities, the dominant one last.
    pub emotions: Vec<(Emotion, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoodReport {
    pub word: Mood,
    pub strength: Strength,
    pub pad: Option<Pad>,
}

impl From<Pad> for MoodReport {
    fn from(pad: Pad) -> Self {
        MoodReport { word: Mood::of(pad), strength: Strength::of(pad), pad: Some(pad) }
    }
}
