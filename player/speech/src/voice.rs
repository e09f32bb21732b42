//! Who speaks, and how.

use crate::Levels;
use crate::fold::Token;

/// Stands for each character's own embedded voice, or with `:ada` after it for that one.
pub const EMBEDDED: &str = "builtin";

/// One of the cast's voices. Each is a neural voice where that is installed, and an embedded one everywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Speaker {
    /// A woman's voice of middle pitch.
    #[default]
    Ada,
    /// A man's voice.
    Ben,
    /// Another woman's voice.
    Mei,
    /// An old woman's and an old man's.
    Rosa,
    Omar,
    /// A girl's and a boy's.
    Lily,
    Sam,
}

impl Speaker {
    pub const ALL: &[Speaker] =
        &[Speaker::Ada, Speaker::Ben, Speaker::Mei, Speaker::Rosa, Speaker::Omar, Speaker::Lily, Speaker::Sam];

    /// Finds a speaker by name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|speaker| speaker.name().eq_ignore_ascii_case(name.trim()))
    }

    pub fn name(self) -> &'static str {
        match self {
            Speaker::Ada => "ada",
            Speaker::Ben => "ben",
            Speaker::Mei => "mei",
            Speaker::Rosa => "rosa",
            Speaker::Omar => "omar",
            Speaker::Lily => "lily",
            Speaker::Sam => "sam",
        }
    }

    /// The name of its neural voice, or of the one that its own is made from.
    pub fn model(self) -> &'static str {
        match self {
            Speaker::Ada | Speaker::Rosa | Speaker::Sam => "en_US-ljspeech-medium",
            Speaker::Ben => "en_US-john-medium",
            Speaker::Mei | Speaker::Lily => "en_US-kristin-medium",
            Speaker::Omar => "en_US-norman-medium",
        }
    }

    /// The voice that `kokoro` means for it.
    pub(crate) fn kokoro_voice(self) -> &'static str {
        match self {
            Speaker::Ada => "af_heart",
            Speaker::Ben => "am_michael",
            Speaker::Mei => "af_bella",
            Speaker::Rosa => "af_sarah",
            Speaker::Omar => "am_onyx",
            Speaker::Lily => "af_jessica",
            Speaker::Sam => "af_river",
        }
    }
}

/// What makes a speaker's sound.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Model {
    /// The speaker's own neural voice if it is installed, or else the embedded one.
    #[default]
    Best,
    Embedded,
    /// A voice of the library, with `#SPEAKER` after its name if it has several; or `kokoro` or `espeak`, which may
    /// have a voice or a language after a colon.
    Named(String),
}

/// A speaker and its settings. Each number is a factor on the speaker's own manner, so 1 changes nothing.
/// Numbers outside the stated bounds are brought within them.
#[derive(Clone, Debug, PartialEq)]
pub struct Voice {
    pub speaker: Speaker,
    pub model: Model,
    /// A tag of BCP 47. Where `model` does not speak that language, one that does takes its place.
    pub language: Option<String>,
    /// A neural voice says a sentence a little differently with each seed.
    pub seed: u64,
    /// Mean pitch, from 0.5 to 2.
    pub pitch: f32,
    /// How far the pitch moves about its mean, from 0 (a monotone) to 3.
    pub range: f32,
    /// Speed, from 0.25 to 4.
    pub rate: f32,
    /// Amplitude, from 0 to 4. Peaks are rounded off, never clipped.
    pub volume: f32,
    /// Words or phrases and their respellings. They match whole words in any letter case.
    pub pronunciations: Vec<(String, String)>,
}

impl Voice {
    pub fn new(speaker: Speaker) -> Self {
        Self {
            speaker,
            model: Model::Best,
            language: None,
            seed: 0,
            pitch: 1.0,
            range: 1.0,
            rate: 1.0,
            volume: 1.0,
            pronunciations: Vec::new(),
        }
    }

    /// With the speaker and the model that `name` means.
    pub fn named(&self, name: &str) -> Self {
        let name = name.trim();
        let embedded = name.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case(EMBEDDED));
        let (speaker, model) = match (Speaker::named(name), embedded.and_then(|(_, it)| Speaker::named(it))) {
            (Some(speaker), _) => (speaker, Model::Best),
            (_, Some(speaker)) => (speaker, Model::Embedded),
            _ if name.eq_ignore_ascii_case(EMBEDDED) => (self.speaker, Model::Embedded),
            _ => (self.speaker, Model::Named(name.into())),
        };
        Self { speaker, model, ..self.clone() }
    }

    /// As one speech, or a part of one, has it. Where the voice is embedded, so are the cast's that stand in for it.
    pub fn changed(&self, change: &VoiceChange) -> Self {
        let mut voice = change.name.as_ref().map_or_else(|| self.clone(), |name| self.named(name));
        if (&self.model, &voice.model) == (&Model::Embedded, &Model::Best) {
            voice.model = Model::Embedded;
        }
        Self { language: change.language.clone().or(voice.language.clone()), ..voice }
    }

    /// The levels of `token` in this voice, but for the voice's own volume.
    pub(crate) fn levels_of(&self, token: &Token) -> Levels {
        (Levels { pitch: self.pitch, range: self.range, rate: self.rate, volume: 1.0 } * token.levels).clamped()
    }

    pub(crate) fn clamped(&self) -> Self {
        let Levels { pitch, range, rate, volume } =
            Levels { pitch: self.pitch, range: self.range, rate: self.rate, volume: self.volume }.clamped();
        Self { pitch, range, rate, volume, ..self.clone() }
    }
}

impl Default for Voice {
    fn default() -> Self {
        Self::new(Speaker::default())
    }
}

/// Another voice or another language, for a speech or a part of one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct VoiceChange {
    /// As in `<voice refId>`.
    pub name: Option<String>,
    /// A tag of BCP 47, such as `de` or `pt-BR`.
    pub language: Option<String>,
}
