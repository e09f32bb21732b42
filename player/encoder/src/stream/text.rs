//! Text that grows, voiced a sentence at a time.

use std::sync::Arc;

use pml_messages::{Mark, Piece, Speech, Word};
use pml_schema::{Name, Span, Speak, TextPart, limits};
use pml_text::{Cue, Options, Reader, Reading, Step};

use super::{Prompt, Speaker};
use crate::report::Fault;
use crate::speech::{Changes, Neutral, Voiced};

/// A speech of fewer bytes is voiced at once.
const LONG_BYTES: usize = 240;
/// An opening is long enough for the rest to be voiced while it plays: this many bytes, and this share of the whole.
const OPENING_BYTES: usize = 48;
const OPENING_SHARE: usize = 40;

/// How many bytes of a long text are said before the rest is voiced: whole sentences.
pub(super) fn opening_bytes(Reading { text, words, .. }: &Reading) -> Option<usize> {
    let least = OPENING_BYTES.max(text.len() / OPENING_SHARE);
    let end = words.iter().find(|word| word.ends_clause() && word.written.end + 1 >= least)?.written.end;
    (text.len() >= LONG_BYTES && text[end..].contains(char::is_alphanumeric)).then_some(end)
}

/// Whether a speech is worth looking for an opening in.
pub(crate) fn is_long(speak: &Speak) -> bool {
    let bytes = |part: &TextPart| if let TextPart::Words(words) = part { words.len() } else { 0 };
    speak.audio.is_none() && speak.dur.is_none() && speak.text.iter().flatten().map(bytes).sum::<usize>() >= LONG_BYTES
}

impl Speaker {
    pub(crate) fn options(&self) -> Options {
        let language = self.voices.language(&self.actor.voice, &self.manner);
        Options { language, repertoire: (!self.manner.is_verbatim).then(|| self.repertoire()) }
    }

    pub(super) fn say(&self, reading: &Reading) -> Result<Voiced, String> {
        let no_file = |src: &Name| Err(Fault::new(src.at, "an open speech has no file"));
        let voiced = self.voices.speak(&self.manner, Some(reading), &self.actor.voice, Span::default(), no_file);
        voiced.map_err(Fault::into_message)
    }
}

pub(super) struct TextStream {
    speaker: Speaker,
    reader: Reader,
    takes_chunks: bool,
    /// Received so far.
    characters: usize,
    /// Found since they were last taken from here.
    pub cues: Vec<Cue>,
    /// Of the next piece: its position, and the bytes of text before it.
    position_ms: u32,
    bytes: usize,
    /// Where the last word has ended.
    silent_from_ms: u32,
    /// What emotions do to the voice, once the speech has its place in a schedule.
    pub felt: Changes,
    /// Of the last piece that was voiced before that.
    pub opening: Option<Neutral>,
}

impl TextStream {
    pub fn new(speaker: Speaker, text: &[TextPart], takes_chunks: bool) -> TextStream {
        let mut reader = Reader::new(speaker.options());
        text.iter().for_each(|part| reader.push(part));
        if takes_chunks {
            // The document's text is trimmed, and its last word is whole.
            reader.push(&TextPart::Words(if text.is_empty() { "" } else { " " }.into()));
        } else {
            reader.finish();
        }
        let characters = text.iter().map(TextPart::characters).sum();
        TextStream {
            speaker,
            reader,
            takes_chunks,
            characters,
            cues: Vec::new(),
            position_ms: 0,
            bytes: 0,
            silent_from_ms: 0,
            felt: Changes::new(),
            opening: None,
        }
    }

    /// The first piece of a long text, and half of what the whole would last at its pace.
    pub fn opening(&mut self) -> Option<(Piece, u32)> {
        let whole = self.reader.so_far();
        let (bytes, all_bytes) = (opening_bytes(whole)?, whole.text.len());
        let pause_ms = |(_, step): &(usize, Step)| if let Step::Break(ms) = step { f64::from(*ms) } else { 0.0 };
        let pauses_ms: f64 = whole.steps.iter().map(pause_ms).sum();
        let head = self.reader.take_to(bytes);
        // A break takes the place of the pause between two sentences, so it cannot be parted from them.
        if self.reader.is_at_break() {
            return None;
        }
        let piece = self.voice(head).ok().filter(|piece| !piece.words.is_empty() && piece.warning.is_none())?;
        let least_ms = piece.dur_ms * (all_bytes as f64 / bytes as f64 / 2.0).max(1.0);
        // One that may be over the limit must fail before it starts.
        (4.0 * least_ms + pauses_ms < super::LONGEST_MS).then_some((piece, least_ms as u32))
    }

    pub fn take(&mut self, prompt: &Prompt) -> Result<(), String> {
        let chunk = match prompt {
            Prompt::Begin => return Ok(()),
            Prompt::Flush(flush) => {
                self.reader.flush(*flush);
                return Ok(());
            }
            Prompt::Chunk(chunk) => chunk,
        };
        if !chunk.words.is_empty() || !chunk.visemes.is_empty() {
            return Err("`<word>` and `<viseme>` time streamed sound, and this speech has no `<audio format>`".into());
        }
        let parts = [chunk.parts(), chunk.text.clone()].concat();
        // Markup counts too, or there would be no end to it.
        self.characters +=
            chunk.markup.len() + chunk.text.len() + parts.iter().map(TextPart::characters).sum::<usize>();
        if self.characters > limits::SPEECH_CHARACTERS {
            return Err(format!("the speech is over the limit of {} characters", limits::SPEECH_CHARACTERS));
        }
        parts.iter().for_each(|part| self.reader.push(part));
        if chunk.last {
            self.reader.finish();
        }
        Ok(())
    }

    pub fn next(&mut self) -> Result<Option<Piece>, String> {
        let takes_rest = !self.takes_chunks && !self.reader.is_done();
        let reading = if takes_rest { Some(self.reader.take_rest()) } else { self.reader.take() };
        reading.map(|reading| self.voice(reading)).transpose()
    }

    fn voice(&mut self, mut reading: Reading) -> Result<Piece, String> {
        let cues = std::mem::take(&mut reading.cues);
        self.shorten_first_breaks(&mut reading);
        let Voiced { speech, dur, pause_ms, warning, neutral, .. } = self.speaker.say(&reading)?;
        let Speech { text, mut sound, mut phonemes, words, marks, .. } = speech;
        if let Some(mut neutral) = neutral {
            neutral.note_cues(&cues, &words, self.bytes, &self.speaker.actor);
            let coloured = neutral.coloured(&self.felt, self.position_ms, &self.speaker.voices.budget);
            sound = coloured.map_err(|cause| cause.to_string())?.unwrap_or(sound);
            self.opening = self.felt.is_empty().then_some(neutral);
        }
        self.cues.extend(cues);
        let (byte, from_ms, silent_from_ms) = (self.bytes, self.position_ms, self.silent_from_ms);
        let pause_ms = if dur > 0 && !self.reader.is_at_break() { pause_ms } else { 0 };
        self.bytes += text.len();
        self.position_ms += dur + pause_ms;
        self.silent_from_ms = words.last().map_or(silent_from_ms, |last| from_ms + last.end_ms);
        let word = |it: Word| Word {
            span: byte + it.span.start..byte + it.span.end,
            begin_ms: from_ms + it.begin_ms,
            end_ms: from_ms + it.end_ms,
            ..it
        };
        // A mark that no word follows at once lies at the end of the last.
        let mark =
            |it: Mark| Mark { time_ms: if it.time_ms == 0 { silent_from_ms } else { from_ms + it.time_ms }, ..it };
        phonemes.push(super::rest(pause_ms));
        Ok(Piece {
            voiced: (dur > 0).then(|| Arc::new(Speech { sound, phonemes, ..super::silence() })),
            dur_ms: dur.into(),
            pause_ms,
            text,
            words: words.into_iter().map(word).collect(),
            marks: marks.into_iter().map(mark).collect(),
            warning: warning.map(Fault::into_message),
            is_last: self.reader.is_done(),
            ..Piece::default()
        })
    }

    /// A break takes the place of the pause after the last piece, so the silence that has been counts toward it.
    fn shorten_first_breaks(&self, reading: &mut Reading) {
        let first = reading.words.first().map_or(usize::MAX, |word| word.span.start);
        let mut silence_ms = self.position_ms - self.silent_from_ms;
        for (_, step) in reading.steps.iter_mut().take_while(|(at, _)| *at <= first) {
            if let Step::Break(dur_ms) = step {
                // Not to nothing, which would draw a mark after it back to the last word.
                let cut_ms = silence_ms.min(dur_ms.saturating_sub(1));
                *dur_ms -= cut_ms;
                silence_ms -= cut_ms;
            }
        }
    }
}
