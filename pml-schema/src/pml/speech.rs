//! `<speak>` and voices.

use crate::Name;
use crate::names::keywords;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Speak {
    pub text: Option<Vec<TextPart>>,
    pub audio: Option<SpeechAudio>,
    /// `gestures="auto"`.
    pub auto_gestures: bool,
    /// Overrides the voice's.
    pub prosody: Prosody,
    /// Its language, as a tag of BCP 47. It changes the voice to one that speaks it.
    pub lang: Option<String>,
    /// Speaks in place of the character's voice.
    pub voice: Option<Name>,
    /// The length in milliseconds that its rate is fitted to.
    pub dur: Option<u32>,
    /// More arrives later, in chunks.
    pub open: bool,
    /// Applied when it starts. Their `character` is empty: it is the speaker.
    pub appraisals: Vec<crate::affect::Input>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TextPart {
    /// Each run of white space is one space.
    Words(String),
    Mark(Name),
    Break {
        dur: Option<u32>,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SpeechAudio {
    /// `tts:` means: synthesise the text.
    pub src: Option<Name>,
    pub dur: Option<u32>,
    /// Of streamed sound.
    pub format: Option<SampleFormat>,
    /// Of streamed sound, in samples a second.
    pub rate: Option<u32>,
    pub phonemes: Vec<Phoneme>,
    pub words: Vec<crate::Timed>,
}

keywords!(SampleFormat { Pcm16 = "pcm16" });

#[derive(Clone, Debug, PartialEq)]
pub struct Phoneme {
    /// ARPAbet, or `sil`.
    pub ref_id: Name,
    pub dur: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Prosody {
    pub pitch: Option<Level>,
    pub range: Option<Level>,
    pub rate: Option<Level>,
    pub volume: Option<Level>,
}

/// One of SSML's keywords, or a percentage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    Default,
    /// From -2 (`x-low`, `x-slow`, `x-soft`) through 0 (`medium`) to 2 (`x-high`, `x-fast`, `x-loud`).
    Step(i8),
    /// Of the voice's usual value: `120%` and `+20%` are both 120, and `silent` is 0.
    Percent(f32),
}

/// The keywords of steps -2 to 2.
pub(crate) type Steps = [&'static str; 5];
pub(crate) const HEIGHTS: Steps = ["x-low", "low", "medium", "high", "x-high"];
pub(crate) const RATES: Steps = ["x-slow", "slow", "medium", "fast", "x-fast"];
pub(crate) const VOLUMES: Steps = ["x-soft", "soft", "medium", "loud", "x-loud"];
