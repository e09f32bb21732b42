//! `<speak>` and voices.

use crate::Name;
use crate::names::keywords;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Speak {
    pub text: Option<Vec<TextPart>>,
    pub audio: Option<SpeechAudio>,
    /// `gestures="auto"`.
    pub auto_gestures: bool,
    /// `cues="off"`: cues, stage directions and tags in the text are words like any other.
    pub is_verbatim: bool,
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
    /// With their white space as written, since lines matter to Markdown.
    Words(String),
    Mark(Name),
    Break {
        dur: Option<u32>,
    },
    /// The start of an SSML element, which lasts until its `Close`.
    Open(Ssml),
    Close,
}

/// An SSML element that holds words.
#[derive(Clone, Debug, PartialEq)]
pub enum Ssml {
    Paragraph,
    Sentence,
    Emphasis(Emphasis),
    Prosody(Prosody),
    Lang(String),
    Voice { name: Option<String>, lang: Option<String> },
    SayAs { interpret_as: String, format: Option<String> },
    Sub { alias: String },
    Phoneme { alphabet: Alphabet, ph: String },
}

keywords!(Emphasis { Reduced = "reduced", None = "none", Moderate = "moderate", Strong = "strong" });
keywords!(Alphabet { Ipa = "ipa", XSampa = "x-sampa", Arpabet = "cmu-arpabet" });

/// Elements and tags whose content is not for the listener: a model's thoughts and tool calls, and SSML's notes.
pub const UNSPOKEN_TAGS: [&str; 15] = [
    "think",
    "thinking",
    "thought",
    "thoughts",
    "reasoning",
    "reflection",
    "scratchpad",
    "tool_call",
    "tool_use",
    "function_call",
    "function_calls",
    "desc",
    "meta",
    "metadata",
    "lexicon",
];

impl TextPart {
    /// What it counts toward the limit on a speech's characters.
    pub fn characters(&self) -> usize {
        match self {
            Self::Words(text) | Self::Open(Ssml::Sub { alias: text } | Ssml::Phoneme { ph: text, .. }) => {
                text.chars().count()
            }
            _ => 0,
        }
    }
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
    /// In place of `phonemes`.
    pub visemes: Vec<crate::Timed>,
}

keywords!(SampleFormat {
    /// Little-endian 16-bit integers.
    Pcm16 = "pcm16",
    /// Little-endian, from -1 to 1.
    Float32 = "float32",
    /// G.711 mu-law.
    Mulaw = "mulaw",
    /// G.711 A-law.
    Alaw = "alaw",
    Mp3 = "mp3",
    /// An Ogg or WebM stream, or else one bare packet a chunk.
    Opus = "opus",
});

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

impl Prosody {
    /// Pitch, range, rate and volume as factors.
    pub fn factors(&self) -> [Option<f32>; 4] {
        let levels = [
            (self.pitch, [0.75, 0.87, 1.0, 1.15, 1.3]),
            (self.range, [0.25, 0.6, 1.0, 1.5, 2.0]),
            (self.rate, [0.65, 0.8, 1.0, 1.25, 1.6]),
            (self.volume, [0.25, 0.5, 1.0, 1.4, 2.0]),
        ];
        levels.map(|(level, steps)| {
            Some(match level? {
                Level::Default => 1.0,
                Level::Step(step) => steps[(step.clamp(-2, 2) + 2) as usize],
                Level::Percent(percent) => percent / 100.0,
            })
        })
    }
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
