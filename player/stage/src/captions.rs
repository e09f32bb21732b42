//! Cuts speeches into subtitles, and knows which are showing.

use std::ops::Range;

use pml_messages::{Boundary, Delay, Id, Plan, Subtitle};
use pml_timeline::Wording;
use unicode_width::UnicodeWidthChar;

/// Two lines of the usual 42.
const MAX_CHARACTERS: usize = 84;
/// A shorter sentence shares a subtitle with the next, or it would only flash by.
const MIN_CHARACTERS: usize = 20;
/// Stretches of one speech that are closer than this, in milliseconds, follow each other without a break.
const TOUCHING_MS: f64 = 1.0;
/// In text without spaces, these go with the word after them.
const OPENING_MARKS: &str = "“‘「『（《〈【";

/// A subtitle, and when it shows on the stage clock.
#[derive(Clone, Debug)]
pub struct Caption {
    pub showing: Range<f64>,
    pub subtitle: Subtitle,
}

struct Entry {
    run: u64,
    caption: Caption,
    /// For the last of a speech: its action, and what it was cut from, which more words may be added to.
    tail: Option<(Id, Wording)>,
}

#[derive(Default)]
pub(crate) struct Captions {
    entries: Vec<Entry>,
    /// Since the step began.
    pub ended: Vec<Caption>,
}

impl Captions {
    pub fn add(&mut self, run: u64, plan: &Plan, start_ms: f64) {
        for action in &plan.actions {
            let Some(speech) = action.kind.speech() else { continue };
            let at = |time_ms: u32| start_ms + f64::from(action.begin_ms) + f64::from(time_ms);
            if !speech.text.is_empty() {
                let words =
                    speech.words.iter().map(|it| (it.span.clone(), at(it.begin_ms)..at(it.end_ms), it.boundary));
                let words = words.collect();
                let wording = Wording { text: speech.text.clone(), words, showing: at(0)..at(action.dur_ms) };
                self.write(run, &action.actor, &action.id, wording);
            }
        }
    }

    /// A speech that is written bit by bit is cut as it would be whole.
    pub fn write(&mut self, run: u64, speaker: &Id, action: &Id, mut wording: Wording) {
        let is_continued = |entry: &Entry| {
            let touches = entry.caption.showing.end + TOUCHING_MS >= wording.showing.start;
            entry.run == run && touches && entry.tail.as_ref().is_some_and(|(own, _)| own == action)
        };
        let continued = self.entries.iter().rposition(is_continued);
        if let Some((_, tail)) = continued.and_then(|index| self.entries.remove(index).tail) {
            wording = joined(tail, wording);
        }
        let mut cuts = cuts(&wording);
        let (last, last_ms) = cuts[cuts.len() - 1];
        cuts.push((wording.text.len(), wording.showing.end));
        for (&(from, from_ms), &(to, to_ms)) in cuts.iter().zip(&cuts[1..]) {
            let text = wording.text.get(from..to).unwrap_or_default().trim();
            if !text.is_empty() {
                let subtitle = Subtitle { speaker: speaker.clone(), text: text.into() };
                let tail = (from == last).then(|| (action.clone(), tail_of(&wording, last, last_ms)));
                self.entries.push(Entry { run, caption: Caption { showing: from_ms..to_ms, subtitle }, tail });
            }
        }
    }

    pub fn stop(&mut self, run: u64, now_ms: f64) {
        for showing in self.entries.iter_mut().filter(|entry| entry.run == run).map(|it| &mut it.caption.showing) {
            showing.end = showing.end.min(now_ms);
        }
    }

    pub fn delay(&mut self, run: u64, delay: Delay) {
        for entry in self.entries.iter_mut().filter(|entry| entry.run == run) {
            delay.stretch(&mut entry.caption.showing);
            if let Some((_, tail)) = &mut entry.tail {
                tail.delay(delay);
            }
        }
    }

    pub fn show(&mut self, now_ms: f64, subtitles: &mut Vec<Subtitle>) {
        let ended = self.entries.extract_if(.., |entry| now_ms >= entry.caption.showing.end).map(|it| it.caption);
        self.ended.clear();
        self.ended.extend(ended.filter(|caption| !caption.showing.is_empty()));
        subtitles.clear();
        subtitles.extend(self.showing(now_ms).map(|caption| caption.subtitle.clone()));
    }

    pub fn showing(&self, now_ms: f64) -> impl Iterator<Item = &Caption> {
        self.entries.iter().map(|entry| &entry.caption).filter(move |caption| caption.showing.contains(&now_ms))
    }
}

fn joined(mut wording: Wording, more: Wording) -> Wording {
    let bytes = wording.text.len();
    wording.text.push_str(&more.text);
    wording.words.extend(
        more.words.into_iter().map(|(span, time, boundary)| (bytes + span.start..bytes + span.end, time, boundary)),
    );
    wording.showing.end = more.showing.end;
    wording
}

/// The part from `byte` on, which shows from `time_ms`.
fn tail_of(wording: &Wording, byte: usize, time_ms: f64) -> Wording {
    let words = wording.words.iter().filter(|(span, ..)| span.start >= byte);
    Wording {
        text: wording.text.get(byte..).unwrap_or_default().into(),
        words: words
            .map(|(span, time, boundary)| (span.start - byte..span.end - byte, time.clone(), *boundary))
            .collect(),
        showing: time_ms..wording.showing.end,
    }
}

/// How long a text is to read, in letters. A Chinese, Japanese or Korean character is a syllable, and counts as three.
pub fn reading_length(text: &str) -> usize {
    text.chars().map(|c| c.width().map_or(0, |columns| if columns == 2 { 3 } else { columns })).sum()
}

/// Where each subtitle starts: the byte of the text, and the time.
fn cuts(Wording { text, words, showing }: &Wording) -> Vec<(usize, f64)> {
    let length = |bytes: Range<usize>| text.get(bytes).map_or(0, reading_length);
    let mut cuts = vec![(0, showing.start)];
    let mut last_comma = None;
    for [(before, ..), (word, time, boundary)] in words.array_windows() {
        let gap = text.get(before.end..word.start).unwrap_or_default();
        // An opening quote or bracket goes with its word. In French a space comes between them.
        let closing = match gap.rfind(' ') {
            Some(space) => gap[..space].strip_suffix(" «").unwrap_or(&gap[..space]),
            None => gap.trim_end_matches(|c| OPENING_MARKS.contains(c)),
        };
        let here = (before.end + closing.len(), time.start);
        let from = cuts[cuts.len() - 1].0;
        let is_long_enough = length(from..here.0) >= MIN_CHARACTERS;
        if is_long_enough && *boundary == Boundary::Phrase {
            last_comma = Some(here);
        }
        if *boundary == Boundary::Line || is_long_enough && *boundary == Boundary::Sentence {
            cuts.push(here);
            last_comma = None;
        } else if length(from..word.end) >= MAX_CHARACTERS {
            cuts.push(last_comma.take().unwrap_or(here));
        }
    }
    cuts
}
