//! Lets a performer hear its own speech.

use std::sync::Arc;

use pml_messages::Sound;
use pml_motion::Voice;
use pml_tone::Tone;

/// Samples that have not been made yet are made if it `waits`, and otherwise count as silence.
pub(super) fn of(sound: &Sound, waits: bool) -> Voice {
    let Sound { rate, samples } = sound.clone();
    Voice(Arc::new(move |at_ms| {
        let length = Tone::window(rate);
        let start = ((f64::from(at_ms) * f64::from(rate) / 1000.0) as usize).saturating_sub(length / 2);
        let end = (start + length).min(samples.len());
        while samples.made_from(start) < end {
            if !waits {
                return None;
            }
            samples.make(samples.made_from(start));
        }
        let runs =
            samples.ready(start..end).map(|(first, run)| run.get(start.saturating_sub(first)..).unwrap_or_default());
        Tone::measure(runs.flatten().copied(), rate)
    }))
}
