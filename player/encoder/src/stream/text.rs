//! Text that grows, voiced a sentence at a time.

use std::sync::Arc;

use pml_messages::{Mark, Piece, Speech, Word};
use pml_schema::{Name, Span, Speak, TextPart, limits};

use super::{Flush, Prompt, Speaker};
use crate::report::Fault;
use crate::speech::Voiced;

/// A speech of fewer bytes is voiced at once.
const LONG_BYTES: usize = 240;
/// An opening is long enough for the rest to be voiced while it plays: this many bytes, and this share of the whole.
const OPENING_BYTES: usize = 48;
const OPENING_SHARE: usize = 40;

/// How many bytes of a long text are said before the rest is voiced: whole sentences.
pub(super) fn opening_bytes(text: &str) -> Option<usize> {
    let mut end = 0;
    while end < OPENING_BYTES.max(text.len() / OPENING_SHARE) {
        end += pml_speech::first_sentence(&text[end..]).filter(|&bytes| bytes > 0)?;
    }
    (text.len() >= LONG_BYTES && text[end..].contains(char::is_alphanumeric)).then(|| text[..end].trim_end().len())
}

pub(crate) fn is_long(speak: &Speak) -> bool {
    speak.audio.is_none()
        && speak.dur.is_none()
        && speak.text.as_ref().is_some_and(|text| opening_bytes(&plain(text)).is_some())
}

impl Speaker {
    pub(super) fn say(&self, text: Vec<TextPart>) -> Result<Voiced, String> {
        let speak = Speak { text: Some(text), ..self.manner.clone() };
        let no_file = |src: &Name| Err(Fault::new(src.at, "an open speech has no file"));
        self.voices.speak(&speak, &self.actor.voice, Span::default(), no_file).map_err(Fault::into_message)
    }
}

#[derive(Clone)]
pub(super) struct TextStream {
    speaker: Speaker,
    /// What has yet to be voiced.
    pending: Vec<TextPart>,
    takes_chunks: bool,
    /// Received so far.
    characters: usize,
    flush: Option<Flush>,
    has_all: bool,
    is_done: bool,
    /// Of the next piece: its position, and the bytes of text before it.
    position_ms: u32,
    bytes: usize,
}

impl TextStream {
    pub fn new(speaker: Speaker, pending: Vec<TextPart>, takes_chunks: bool) -> TextStream {
        let (characters, has_all) = (plain(&pending).chars().count(), !takes_chunks);
        TextStream {
            speaker,
            pending,
            takes_chunks,
            characters,
            flush: None,
            has_all,
            is_done: false,
            position_ms: 0,
            bytes: 0,
        }
    }

    /// The first piece of a long text, and half of what the whole would last at its pace.
    pub fn opening(&mut self) -> Option<(Piece, u32)> {
        let text = plain(&self.pending);
        let bytes = opening_bytes(&text)?;
        let head = cut(&mut self.pending, bytes);
        // A break takes the place of the pause between two sentences, so it cannot be parted from them.
        let is_wordless = |part: &&TextPart| !matches!(part, TextPart::Words(words) if !words.trim().is_empty());
        if self.pending.iter().take_while(is_wordless).any(|part| matches!(part, TextPart::Break { .. })) {
            return None;
        }
        let piece = self.voice(head).ok().filter(|piece| !piece.words.is_empty() && piece.warning.is_none())?;
        let least_ms = piece.dur_ms * (text.len() as f64 / bytes as f64 / 2.0).max(1.0);
        // One that may be over the limit must fail before it starts.
        let pause_ms =
            |part: &TextPart| if let TextPart::Break { dur: Some(dur) } = part { f64::from(*dur) } else { 0.0 };
        let most_ms = 4.0 * least_ms + self.pending.iter().map(pause_ms).sum::<f64>();
        (most_ms < super::LONGEST_MS).then_some((piece, least_ms as u32))
    }

    pub fn take(&mut self, prompt: &Prompt) -> Result<(), String> {
        let chunk = match prompt {
            Prompt::Begin => return Ok(()),
            Prompt::Flush(flush) => {
                self.flush = Some(*flush);
                return Ok(());
            }
            Prompt::Chunk(chunk) => chunk,
        };
        if !chunk.words.is_empty() || !chunk.visemes.is_empty() {
            return Err("`<word>` and `<viseme>` time streamed sound, and this speech has no `<audio format>`".into());
        }
        self.characters += chunk.content.chars().count();
        if self.characters > limits::SPEECH_CHARACTERS {
            return Err(format!("the speech is over the limit of {} characters", limits::SPEECH_CHARACTERS));
        }
        match self.pending.last_mut() {
            Some(TextPart::Words(words)) => words.push_str(&chunk.content),
            _ => self.pending.push(TextPart::Words(chunk.content.clone())),
        }
        self.has_all = chunk.last;
        Ok(())
    }

    pub fn next(&mut self) -> Result<Option<Piece>, String> {
        let text = plain(&self.pending);
        let is_followed = |bytes: &usize| *bytes > 0 && !(self.has_all && text[*bytes..].trim().is_empty());
        let sentence = self.takes_chunks.then(|| pml_speech::first_sentence(&text)).flatten().filter(is_followed);
        let head = match sentence {
            _ if self.is_done => return Ok(None),
            Some(bytes) => cut(&mut self.pending, bytes),
            None if self.has_all => {
                self.is_done = true;
                std::mem::take(&mut self.pending)
            }
            None => match self.flush.take().map(|flush| flushed_bytes(&text, flush)) {
                Some(bytes) if text[..bytes].contains(char::is_alphanumeric) => cut(&mut self.pending, bytes),
                _ => return Ok(None),
            },
        };
        self.voice(head).map(Some)
    }

    fn voice(&mut self, text: Vec<TextPart>) -> Result<Piece, String> {
        let Voiced { speech, dur, pause_ms, warning, .. } = self.speaker.say(text)?;
        let Speech { mut text, sound, mut phonemes, words, marks, .. } = speech;
        let lead = usize::from(self.bytes > 0 && !text.is_empty());
        text.insert_str(0, &" "[..lead]);
        let (byte, from_ms, pause_ms) = (self.bytes + lead, self.position_ms, if dur > 0 { pause_ms } else { 0 });
        (self.bytes, self.position_ms) = (self.bytes + text.len(), from_ms + dur + pause_ms);
        let word = |it: Word| Word {
            span: byte + it.span.start..byte + it.span.end,
            begin_ms: from_ms + it.begin_ms,
            end_ms: from_ms + it.end_ms,
        };
        phonemes.push(super::rest(pause_ms));
        Ok(Piece {
            voiced: (dur > 0).then(|| Arc::new(Speech { sound, phonemes, ..super::silence() })),
            dur_ms: dur.into(),
            pause_ms,
            text,
            words: words.into_iter().map(word).collect(),
            marks: marks.into_iter().map(|it| Mark { time_ms: from_ms + it.time_ms, ..it }).collect(),
            warning: warning.map(Fault::into_message),
            is_last: self.is_done,
            ..Piece::default()
        })
    }
}

fn plain(parts: &[TextPart]) -> String {
    parts.iter().filter_map(|part| if let TextPart::Words(words) = part { Some(&**words) } else { None }).collect()
}

/// Takes the first `bytes` of the words, with the marks and breaks among them.
fn cut(parts: &mut Vec<TextPart>, mut bytes: usize) -> Vec<TextPart> {
    for index in 0..parts.len() {
        let TextPart::Words(words) = &mut parts[index] else { continue };
        if bytes <= words.len() {
            let rest = TextPart::Words(words.split_off(bytes));
            return parts.splice(..=index, [rest]).collect();
        }
        bytes -= words.len();
    }
    std::mem::take(parts)
}

fn flushed_bytes(text: &str, flush: Flush) -> usize {
    // After a digit, a point or a comma may be the middle of a number.
    let stem = text.trim_end_matches(|c: char| ".,;:?!…。？！\"”'’)*".contains(c));
    let ends_whole = stem.len() < text.len() && !stem.ends_with(char::is_numeric) && !text.ends_with(['\'', '’']);
    let words = if ends_whole { text.len() } else { text.rfind(char::is_whitespace).unwrap_or(0) };
    match flush {
        Flush::Clause => [", ", "; ", ": "].iter().filter_map(|mark| text.rfind(mark)).max().map_or(words, |at| at + 1),
        Flush::Words => words,
        Flush::Everything => text.len(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_urge_spares_a_word_that_may_go_on() {
        for (text, flush, said) in [
            ("Well, it is unbeliev", Flush::Clause, "Well,"),
            ("It is unbeliev", Flush::Clause, "It is"),
            ("Well, it is unbeliev", Flush::Words, "Well, it is"),
            ("It costs 3.", Flush::Words, "It costs"),
            ("I don'", Flush::Words, "I"),
            ("Hello there.", Flush::Words, "Hello there."),
            ("Hello", Flush::Words, ""),
            ("Hello", Flush::Everything, "Hello"),
        ] {
            assert_eq!(&text[..flushed_bytes(text, flush)], said);
        }
    }
}
