//! Complexions as they fade in, hold and fade out.

use std::sync::Arc;

use pml_characters::Complexion;
use pml_motion::curve::{progress, smoothstep};

/// Blood comes faster than it goes. A short action gives each fade a third of its time.
const FADE_IN_MS: f64 = 1000.0;
const FADE_OUT_MS: f64 = 1600.0;
const STOP_MS: f64 = 600.0;

#[derive(Default)]
pub(super) struct Tints {
    running: Vec<Tint>,
    /// Each complexion that shows, with its weight.
    pub showing: Vec<(Arc<Complexion>, f32)>,
}

struct Tint {
    run: u64,
    complexion: Arc<Complexion>,
    intensity: f32,
    start_ms: f64,
    end_ms: f64,
    stopped_ms: f64,
}

impl Tints {
    pub fn add(&mut self, run: u64, complexion: &Arc<Complexion>, intensity: f32, start_ms: f64, dur_ms: u32) {
        let (complexion, end_ms) = (complexion.clone(), start_ms + f64::from(dur_ms));
        self.running.push(Tint { run, complexion, intensity, start_ms, end_ms, stopped_ms: f64::INFINITY });
    }

    /// Gives a new end to the one that starts with `span`. Where that leaves no time for its fade, it is stopped.
    pub fn shorten(&mut self, run: u64, complexion: &Arc<Complexion>, span: std::ops::Range<f64>, now_ms: f64) {
        let is_meant = |it: &&mut Tint| {
            it.run == run && Arc::ptr_eq(&it.complexion, complexion) && (it.start_ms - span.start).abs() < 0.5
        };
        for tint in self.running.iter_mut().filter(is_meant) {
            if span.end - FADE_OUT_MS >= now_ms {
                tint.end_ms = span.end;
            } else {
                tint.stopped_ms = now_ms.max(span.end - STOP_MS);
            }
        }
    }

    pub fn stop(&mut self, run: u64, now_ms: f64) {
        self.running.retain(|tint| tint.run != run || tint.start_ms < now_ms);
        for tint in self.running.iter_mut().filter(|tint| tint.run == run) {
            tint.stopped_ms = tint.stopped_ms.min(now_ms);
        }
    }

    pub fn delay(&mut self, run: u64, delay: pml_messages::Delay) {
        for tint in self.running.iter_mut().filter(|tint| tint.run == run) {
            tint.start_ms = delay.apply(tint.start_ms);
            tint.end_ms = delay.apply(tint.end_ms);
        }
    }

    pub fn advance(&mut self, now_ms: f64) {
        self.running.retain(|tint| now_ms < tint.end_ms.min(tint.stopped_ms + STOP_MS));
        self.showing.clear();
        for tint in self.running.iter().filter(|tint| tint.start_ms < now_ms) {
            let third_ms = (tint.end_ms - tint.start_ms) / 3.0;
            let faded = |from_ms: f64, length_ms: f64| smoothstep(progress(now_ms, from_ms, length_ms));
            let out_ms = FADE_OUT_MS.min(third_ms);
            let weight = tint.intensity.min(1.0)
                * faded(tint.start_ms, FADE_IN_MS.min(third_ms))
                * (1.0 - faded(tint.end_ms - out_ms, out_ms))
                * (1.0 - faded(tint.stopped_ms, STOP_MS));
            match self.showing.iter_mut().find(|(shown, _)| Arc::ptr_eq(shown, &tint.complexion)) {
                Some((_, shown)) => *shown = shown.max(weight),
                None => self.showing.push((tint.complexion.clone(), weight)),
            }
        }
    }
}
