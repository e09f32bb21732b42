//! Open speech: chunks of text or sound in, pieces for the timeline out.

mod accents;
mod cues;
mod fit;
mod gestures;
mod samples;
mod sound;
mod text;
mod untimed;
mod words;

use std::collections::VecDeque;
use std::sync::Arc;

pub(crate) use gestures::accompany_whole;
use pml_budget::{Budget, OverBudget, Reservation};
use pml_messages::{Id, Piece, Sound, Speech};
use pml_schema::{Chunk, Speak, SpeechAudio, limits};
pub use pml_text::{Flush, looks_like_sentence};
pub(crate) use text::is_long;
use text::opening_bytes;

use crate::catalog::{ANIMATION_BYTES, Actor, Catalog};
use crate::speech::{Changes, Voices, amplify, timing_bytes};
use gestures::Gesturer;
use samples::ChunkDecoder;
use sound::SoundStream;
use text::TextStream;

/// Open speeches in one document. Each is guessed to last an hour, and a document may last a day.
pub(crate) const LIMIT: usize = 16;
/// What a stream may take besides its pieces: its text and timings so far, and the sound that it listens to.
pub(crate) const STREAM_BYTES: usize = 3 << 20;
/// What a millisecond of synthesised speech takes, by and large.
const BYTES_PER_MS: usize = 256;
/// What a timed word or viseme takes while it waits for its sound, besides the copies of its name.
const TIMING_BYTES: usize = 128;
/// Of one synthesised speech, in milliseconds.
const LONGEST_MS: f64 = 3_600_000.0;

/// What a [`SpeechStream`] is told.
#[derive(Clone, Debug)]
pub enum Prompt {
    /// Comes first: voices what the document itself holds.
    Begin,
    Chunk(Chunk),
    /// The speech is about to run dry, so text should not wait for the end of its sentence.
    Flush(Flush),
}

/// Voices one speech of a plan a piece at a time.
pub struct SpeechStream {
    /// Its index among the plan's actions.
    pub action: usize,
    /// Present for a long speech that came whole: its first sentences. It takes no chunks.
    pub opening: Option<Piece>,
    content: Content,
    gesturer: Gesturer,
    /// The factor on streamed sound. It comes last, so that a silent speech still has its lips and gestures.
    volume: f32,
    position_ms: f64,
    budget: Budget,
    /// For the words and visemes of each chunk, until the sound has reached the position at which the last begins.
    timings: VecDeque<(u32, Reservation)>,
}

enum Content {
    Text(Box<TextStream>),
    Sound(Box<ChunkDecoder>, Box<SoundStream>),
}

/// Who says a speech, and how.
#[derive(Clone)]
pub(crate) struct Speaker {
    pub voices: Arc<Voices>,
    pub actor: Arc<Actor>,
    /// What its cues may name.
    pub catalog: Arc<Catalog>,
    /// Without its text and its sound.
    pub manner: Speak,
    /// Of the automatic gestures.
    pub seed: u64,
    pub speed: f32,
}

impl SpeechStream {
    /// For a `<speak open>`. Fails with what is wrong with its `<audio>`.
    pub(crate) fn open(speaker: Speaker, speak: &Speak) -> Result<SpeechStream, String> {
        let text = speak.text.as_deref().unwrap_or_default();
        let mut volume = 1.0;
        let content = match &speak.audio {
            None => Content::Text(TextStream::new(speaker.clone(), text, true).into()),
            Some(audio) if *audio != (SpeechAudio { format: audio.format, rate: audio.rate, ..Default::default() }) => {
                return Err(
                    "the sound of an open speech comes in chunks: its `<audio>` has only `format` and `rate`".into()
                );
            }
            Some(audio) => {
                volume = speaker.voices.own_volume(&speaker.actor.voice, &speaker.manner.prosody)?;

                let decoder = ChunkDecoder::new(audio)?;
                let sound = SoundStream::new(&speaker, decoder.rate(), text)?;
                Content::Sound(decoder.into(), sound.into())
            }
        };
        Ok(SpeechStream { volume, ..SpeechStream::new(content, speaker) })
    }

    fn new(content: Content, speaker: Speaker) -> SpeechStream {
        let budget = speaker.voices.budget.clone();
        SpeechStream {
            action: 0,
            opening: None,
            content,
            gesturer: Gesturer::new(speaker),
            volume: 1.0,
            position_ms: 0.0,
            budget,
            timings: VecDeque::new(),
        }
    }

    /// For a long speech that came whole, with the least that it is thought to last. `None` if it has no opening.
    pub(crate) fn long(speaker: Speaker, speak: &Speak) -> Option<(SpeechStream, u32)> {
        let mut text = TextStream::new(speaker.clone(), speak.text.as_ref()?, false);
        let (piece, least_ms) = text.opening()?;
        // One that may not fit must fail before it starts.
        drop(speaker.voices.budget.reserve(2 * least_ms as usize * BYTES_PER_MS, "the speech").ok()?);
        let mut stream = SpeechStream::new(Content::Text(text.into()), speaker);
        stream.opening = Some(stream.placed(piece).ok().filter(|piece| piece.warning.is_none())?);
        Some((stream, least_ms))
    }

    /// Tells it what emotions do to its voice.
    pub(crate) fn feel(&mut self, changes: Changes) -> Result<(), OverBudget> {
        let Content::Text(text) = &mut self.content else { return Ok(()) };
        let voiced = self.opening.as_mut().and_then(|piece| piece.voiced.as_mut());
        if let Some((voiced, neutral)) = voiced.zip(text.opening.take())
            && let Some(sound) = neutral.coloured(&changes, 0, &self.budget)?
        {
            *voiced = Arc::new(Speech { sound, ..Speech::clone(voiced) });
            self.budget.charge(voiced, timing_bytes(voiced), "the speech")?;
        }
        text.felt = changes;
        Ok(())
    }

    /// Gives `deliver` each piece as soon as it is made, until that returns false. The speech has played up to the
    /// position `heard_ms`.
    ///
    /// # Errors
    /// Why the speech cannot go on.
    pub fn take(
        &mut self,
        prompt: &Prompt,
        heard_ms: u32,
        mut deliver: impl FnMut(Piece) -> bool,
    ) -> Result<(), String> {
        self.gesturer.heard_ms = heard_ms;
        let mut decoding = self.budget.empty();
        match (&mut self.content, prompt) {
            (Content::Text(text), _) => text.take(prompt)?,
            (Content::Sound(_, sound), Prompt::Begin) => sound.begin(),
            (Content::Sound(decoder, sound), Prompt::Chunk(chunk)) => {
                let timings = chunk.words.iter().chain(&chunk.visemes);
                if let Some(last_ms) = timings.clone().map(|it| it.begin).max() {
                    let bytes = timings.map(|it| TIMING_BYTES + 2 * it.name.len()).sum();
                    let held = self.budget.reserve(bytes, "the speech").map_err(|cause| cause.to_string())?;
                    self.timings.push_back((last_ms, held));
                }
                let samples = decoder.decode(chunk, &mut decoding)?;
                sound.hear(chunk, samples, decoder.rate())?;
            }
            (Content::Sound(..), Prompt::Flush(_)) => {}
        }
        loop {
            let piece = match &mut self.content {
                Content::Text(text) => text.next()?,
                Content::Sound(_, sound) => sound.next()?,
            };
            let Some(piece) = piece else { return Ok(()) };
            if !deliver(self.placed(piece)?) {
                return Ok(());
            }
        }
    }

    fn placed(&mut self, mut piece: Piece) -> Result<Piece, String> {
        let (longest_ms, limit) = match self.content {
            Content::Text(_) => (LONGEST_MS, "one hour"),
            Content::Sound(..) => (limits::STREAM_MILLISECONDS.into(), "1,000 hours"),
        };
        if self.position_ms + piece.dur_ms > longest_ms {
            return Err(format!("the speech is over the limit of {limit}"));
        }
        self.position_ms += piece.dur_ms + f64::from(piece.pause_ms);
        while self.timings.pop_front_if(|(begin_ms, _)| f64::from(*begin_ms) < self.position_ms).is_some() {}
        match &mut self.content {
            Content::Text(text) => self.gesturer.expect(text.cues.drain(..)),
            Content::Sound(_, sound) => self.gesturer.expect(sound.take_cues()),
        }
        self.gesturer.add(&mut piece, matches!(self.content, Content::Text(_)));
        if let Some(voiced) = &mut piece.voiced {
            if self.volume != 1.0 {
                let mut samples = voiced.sound.samples.to_vec();
                amplify(&mut samples, self.volume);
                Arc::make_mut(voiced).sound.samples = samples.into();
            }
            // A synthesised sound holds its own reservation.
            let samples = if matches!(self.content, Content::Sound(..)) { voiced.sound.samples.len() } else { 0 };
            let cued = ANIMATION_BYTES * (piece.gestures.len() + piece.effects.len());
            let bytes = timing_bytes(voiced) + cued + samples * size_of::<f32>();
            self.budget.charge(voiced, bytes, "the speech").map_err(|cause| cause.to_string())?;
        }
        Ok(piece)
    }
}

impl std::fmt::Debug for SpeechStream {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("SpeechStream").field("action", &self.action).finish_non_exhaustive()
    }
}

/// A speech of no length and no words.
pub(crate) fn silence() -> Speech {
    let (text, phonemes, revised, words, marks, accompaniment, effects, appraisals) = Default::default();
    let sound = Sound { rate: 16_000, samples: Vec::new().into() };
    Speech { text, sound, phonemes, revised, words, marks, accompaniment, effects, appraisals }
}

fn rest(dur_ms: u32) -> pml_messages::Phoneme {
    pml_messages::Phoneme { id: Id::from(pml_speech::SILENCE), dur_ms, stressed: false }
}
