//! Cuts speeches into subtitles, and knows which are showing.

use std::ops::Range;

use pml_messages::{Delay, Id, Plan, Subtitle};
use pml_timeline::Wording;

/// Two lines of the usual 42.
const MAX_CHARACTERS: usize = 84;
/// A shorter sentence shares a subtitle with the next, or it would only flash by.
const MIN_CHARACTERS: usize = 20;
/// Stretches of one speech that are closer than this, in milliseconds, follow each other without a break.
const TOUCHING_MS: f64 = 1.0;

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
                let words = speech.words.iter().map(|it| (it.span.clone(), at(it.begin_ms)..at(it.end_ms))).collect();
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
            let text = unmarked(wording.text.get(from..to).unwrap_or_default());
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
    wording.words.extend(more.words.into_iter().map(|(span, time)| (bytes + span.start..bytes + span.end, time)));
    wording.showing.end = more.showing.end;
    wording
}

/// The part from `byte` on, which shows from `time_ms`.
fn tail_of(wording: &Wording, byte: usize, time_ms: f64) -> Wording {
    let words = wording.words.iter().filter(|(span, _)| span.start >= byte);
    Wording {
        text: wording.text.get(byte..).unwrap_or_default().into(),
        words: words.map(|(span, time)| (span.start - byte..span.end - byte, time.clone())).collect(),
        showing: time_ms..wording.showing.end,
    }
}

/// Where each subtitle starts: the byte of the text, and the time.
fn cuts(Wording { text, words, showing }: &Wording) -> Vec<(usize, f64)> {
    let length = |bytes: Range<usize>| text.get(bytes).map_or(0, |part| part.chars().count());
    let mut cuts = vec![(0, showing.start)];
    let mut last_comma = None;
    for ((before, before_time), (word, time)) in words.iter().zip(words.iter().skip(1)) {
        let gap = text.get(before.end..word.start).unwrap_or_default();
        // An opening quote or bracket goes with its word.
        let here = (gap.rfind(' ').map_or(word.start, |space| before.end + space), time.start);
        let from = cuts[cuts.len() - 1].0;
        let is_long_enough = length(from..here.0) >= MIN_CHARACTERS;
        // The point of an abbreviation has no pause after it.
        let ends_sentence =
            gap.contains(['.', '?', '!', '。', '？', '！']) && time.start - before_time.end > TOUCHING_MS / 2.0;
        if is_long_enough && gap.contains([',', ';', ':', '—']) {
            last_comma = Some(here);
        }
        if is_long_enough && ends_sentence {
            cuts.push(here);
            last_comma = None;
        } else if length(from..word.end) >= MAX_CHARACTERS {
            cuts.push(last_comma.take().unwrap_or(here));
        }
    }
    cuts
}

/// Without Markdown's emphasis, code marks, heading marks and link addresses, none of which is spoken.
fn unmarked(text: &str) -> String {
    let mut text = text.to_owned();
    while let Some((open, close, end)) = link(&text) {
        text.replace_range(close..=end, "");
        text.remove(open);
    }
    let is_mark = |c: char| "*`_~".contains(c);
    let word = |word: &str| match word.find(char::is_alphanumeric).zip(word.rfind(char::is_alphanumeric)) {
        Some((first, last)) => {
            let is_kept = |&(at, c): &(usize, char)| {
                (first..=last).contains(&at) || !is_mark(c) || (c == '~' && !word.contains("~~"))
            };
            Some(word.char_indices().filter(is_kept).map(|(_, c)| c).collect())
        }
        None => (word.len() == 1 || !word.chars().all(|c| c == '#' || is_mark(c))).then(|| word.to_owned()),
    };
    text.split_whitespace().filter_map(word).collect::<Vec<String>>().join(" ")
}

/// The bytes of the `[`, the `]` and the `)` of the first link.
fn link(text: &str) -> Option<(usize, usize, usize)> {
    let close = text.find("](")?;
    Some((text[..close].rfind('[')?, close, close + text[close..].find(')')?))
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_that_are_not_spoken_are_not_shown() {
        let written = "## **Note**: `snake_case` is 2 * 3, ~5 or _see [this](http://a.b/c)_.";
        assert_eq!(super::unmarked(written), "Note: snake_case is 2 * 3, ~5 or see this.");
    }
}
