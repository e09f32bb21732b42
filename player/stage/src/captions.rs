//! Cuts speeches into subtitles, and knows which are showing.

use std::ops::Range;

use pml_model::{ActionKind, Plan, Speech, Subtitle};

/// Two lines of the usual 42.
const MAX_CHARACTERS: usize = 84;
/// A shorter sentence shares a subtitle with the next, or it would only flash by.
const MIN_CHARACTERS: usize = 20;

struct Caption {
    run: u64,
    /// On the stage clock.
    showing: Range<f64>,
    subtitle: Subtitle,
}

#[derive(Default)]
pub(crate) struct Captions(Vec<Caption>);

impl Captions {
    pub fn add(&mut self, run: u64, plan: &Plan, start_ms: f64) {
        for action in &plan.actions {
            let ActionKind::Speak(speech) = &action.kind else { continue };
            let at = |time_ms: u32| start_ms + f64::from(action.begin_ms) + f64::from(time_ms);
            let mut cuts = cuts(speech);
            cuts.push((speech.text.len(), action.dur_ms));
            for (&(from, from_ms), &(to, to_ms)) in cuts.iter().zip(&cuts[1..]) {
                let text = speech.text.get(from..to).unwrap_or_default().trim();
                if !text.is_empty() {
                    let subtitle = Subtitle { speaker: action.actor.clone(), text: text.into() };
                    self.0.push(Caption { run, showing: at(from_ms)..at(to_ms), subtitle });
                }
            }
        }
    }

    pub fn stop(&mut self, run: u64) {
        self.0.retain(|caption| caption.run != run);
    }

    pub fn show(&mut self, now_ms: f64, subtitles: &mut Vec<Subtitle>) {
        self.0.retain(|caption| now_ms < caption.showing.end);
        let showing = self.0.iter().filter(|caption| caption.showing.contains(&now_ms));
        subtitles.clear();
        subtitles.extend(showing.map(|caption| caption.subtitle.clone()));
    }
}

/// Where each subtitle starts: the byte of the text, and the time in the speech.
fn cuts(speech: &Speech) -> Vec<(usize, u32)> {
    let text = &speech.text;
    let length = |bytes: Range<usize>| text.get(bytes).map_or(0, |part| part.chars().count());
    let mut cuts = vec![(0, 0)];
    let mut last_comma = None;
    for (before, word) in speech.words.iter().zip(speech.words.iter().skip(1)) {
        let gap = text.get(before.span.end..word.span.start).unwrap_or_default();
        // An opening quote or bracket goes with its word.
        let here = (gap.rfind(' ').map_or(word.span.start, |space| before.span.end + space), word.begin_ms);
        let from = cuts[cuts.len() - 1].0;
        let is_long_enough = length(from..here.0) >= MIN_CHARACTERS;
        // The point of an abbreviation has no pause after it.
        let ends_sentence = gap.contains(['.', '?', '!', '。', '？', '！']) && word.begin_ms > before.end_ms;
        if is_long_enough && gap.contains([',', ';', ':', '—']) {
            last_comma = Some(here);
        }
        if is_long_enough && ends_sentence {
            cuts.push(here);
            last_comma = None;
        } else if length(from..word.span.end) >= MAX_CHARACTERS {
            cuts.push(last_comma.take().unwrap_or(here));
        }
    }
    cuts
}
