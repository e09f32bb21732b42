//! The live mix for listeners who come and go. While there are none it mixes nothing and has no samples made, and only
//! keeps the cues that a listener would still hear.

use std::collections::HashSet;

use crossbeam_channel::Sender;
use pml_messages::Cue;

use crate::backlog::Backlog;
use crate::mixer::{LATEST_CUE_MS, Mixer, Pump};
use crate::sound::{FADE_MS, RING_MS};
use crate::{BufferOutput, Hearing};

const FRAMES_PER_MS: f64 = BufferOutput::SAMPLE_RATE as f64 / 1000.0;
/// A piece of the mix is from the first to the second of these long.
const PIECE_MS: [f64; 2] = [10.0, 100.0];
/// The kept cues are looked through this often.
const PRUNE_MS: f64 = 20.0;

#[derive(Default)]
pub struct Tap {
    /// In order, each sound with the time at which it has fallen silent.
    cues: Vec<(Cue, f64)>,
    pruned_ms: f64,
    hearing: Hearing,
    open: Option<Open>,
}

struct Open {
    mixer: Mixer,
    pump: Pump,
    /// To the thread that makes the samples of speech, which ends with it.
    backlog: Sender<Cue>,
    /// The next frame to be mixed, counted from 0 on the stage clock.
    next_frame: u64,
}

impl Tap {
    pub fn cue(&mut self, cue: &Cue) {
        if let Some(open) = &mut self.open {
            open.backlog.send(cue.clone()).ok();
            open.mixer.cue(cue);
        }
        let is_closed = self.open.is_none();
        let mut move_ends = |run: u64, moved: &dyn Fn(f64) -> f64| {
            for (_, end_ms) in self.cues.iter_mut().filter(|(cue, _)| run_of(cue) == run) {
                *end_ms = moved(*end_ms);
            }
        };
        let mut end_ms = f64::NEG_INFINITY;
        match *cue {
            Cue::Play { start_ms, ref sound, .. } => end_ms = start_ms + sound.duration_ms() + RING_MS,
            Cue::Hush { time_ms, .. } => end_ms = time_ms + LATEST_CUE_MS,
            // Its memory is free at once, and nobody would miss its fade.
            Cue::Stop { run, .. } if is_closed => {
                self.cues.retain(|(cue, _)| run_of(cue) != run || !matches!(cue, Cue::Play { .. }));
            }
            Cue::Stop { run, time_ms } => move_ends(run, &|end_ms| end_ms.min(time_ms + FADE_MS)),
            Cue::Delay { run, delay } => move_ends(run, &|end_ms| delay.apply(end_ms)),
        }
        self.cues.push((cue.clone(), end_ms));
    }

    /// Moves the sounds that come from elements.
    pub fn hear(&mut self, hearing: &Hearing) {
        self.hearing.copy_from(hearing);
        if let Some(open) = &mut self.open {
            open.mixer.hear(hearing);
        }
    }

    /// Opens or closes it. If it opens, the mix begins at `time_ms`, in the middle of whatever plays.
    pub fn set_open(&mut self, is_open: bool, time_ms: f64) {
        if !is_open {
            self.open = None;
        } else if self.open.is_none() {
            self.open = Some(self.start(time_ms.max(0.0)));
        }
    }

    /// The stage time up to which it has mixed, while it is open.
    pub fn mixed_until_ms(&self) -> Option<f64> {
        self.open.as_ref().map(|open| open.next_frame as f64 / FRAMES_PER_MS)
    }

    /// When [`Self::mix`] will have another piece.
    pub fn next_due_ms(&self) -> Option<f64> {
        self.mixed_until_ms().map(|time_ms| time_ms + PIECE_MS[0] + RING_MS)
    }

    /// The first time at which a run needs a sample that has not been made, and that run.
    pub fn next_unmade(&mut self) -> Option<(f64, u64)> {
        self.open.as_mut()?.mixer.next_unmade()
    }

    /// The next piece, if one is due: its time and its stereo samples. All cues up to `cued_ms` must have been given.
    pub fn mix(&mut self, cued_ms: f64) -> Option<(f64, Vec<f32>)> {
        if cued_ms < self.next_due_ms()? {
            return None;
        }
        let start_ms = self.mixed_until_ms()?;
        let open = self.open.as_mut()?;
        let frames = ((cued_ms - RING_MS - start_ms).min(PIECE_MS[1]) * FRAMES_PER_MS) as usize;
        let mut samples = vec![0.0; 2 * frames];
        open.pump.fill(&mut samples, 2, start_ms);
        open.next_frame += frames as u64;
        open.mixer.tidy();
        Some((start_ms, samples))
    }

    fn start(&self, time_ms: f64) -> Open {
        let (mut mixer, mut pump) = Mixer::new(BufferOutput::SAMPLE_RATE);
        let mut backlog = Backlog::default();
        mixer.hear(&self.hearing);
        for (cue, _) in &self.cues {
            mixer.cue(cue);
            backlog.cue(cue);
        }
        mixer.skip_to(time_ms);
        backlog.skip_to(time_ms);
        // A sound that has been hushed would fade once more.
        let unheard_ms = FADE_MS + RING_MS;
        pump.fill(&mut vec![0.0; 2 * (unheard_ms * FRAMES_PER_MS) as usize], 2, time_ms - unheard_ms);
        let (sender, cues) = crossbeam_channel::unbounded();
        if let Err(error) = std::thread::Builder::new().name("voice".into()).spawn(|| backlog.work(cues)) {
            log::warn!("no speech for listeners: {error}");
        }
        Open { mixer, pump, backlog: sender, next_frame: (time_ms * FRAMES_PER_MS) as u64 }
    }

    /// Drops the sounds that have ended by `time_ms`, and the cues that bear on no others.
    pub fn prune(&mut self, time_ms: f64) {
        if time_ms < self.pruned_ms + PRUNE_MS {
            return;
        }
        self.pruned_ms = time_ms;
        let (mut runs, mut names) = (HashSet::new(), HashSet::new());
        self.cues.retain(|(cue, end_ms)| {
            let is_kept = match cue {
                Cue::Play { emitter, .. } if *end_ms > time_ms => {
                    names.extend(emitter.names.iter().cloned());
                    true
                }
                Cue::Play { .. } => false,
                Cue::Hush { name, .. } => *end_ms > time_ms || names.contains(name),
                Cue::Stop { run, .. } | Cue::Delay { run, .. } => runs.contains(run),
            };
            if is_kept {
                runs.insert(run_of(cue));
            }
            is_kept
        });
    }
}

fn run_of(cue: &Cue) -> u64 {
    let (Cue::Play { run, .. } | Cue::Hush { run, .. } | Cue::Stop { run, .. } | Cue::Delay { run, .. }) = cue;
    *run
}

#[cfg(test)]
mod tests {
    use pml_messages::{Delay, Emitter, Samples, Sound};

    use super::*;

    /// Ten seconds from time 0, whose level is a twentieth of the seconds played.
    fn ramp(run: u64, name: Option<&str>) -> Cue {
        let samples = (0..80_000).map(|index| index as f32 / 160_000.0).collect();
        let emitter = Emitter { names: name.into_iter().map(Into::into).collect(), ..Emitter::default() };
        Cue::Play { run, start_ms: 0.0, sound: Sound { rate: 8000, samples }, emitter }
    }

    /// The first sample that a listener gets who comes at 5 s.
    fn heard_after(cues: &[Cue]) -> f32 {
        let mut tap = Tap::default();
        cues.iter().for_each(|cue| tap.cue(cue));
        tap.prune(4900.0);
        tap.set_open(true, 5000.0);
        let (time_ms, samples) = tap.mix(5020.0).unwrap();
        assert_eq!(time_ms, 5000.0);
        (samples[0] * 1000.0).round() / 1000.0
    }

    #[test]
    fn a_late_listener_hears_what_plays_by_then() {
        let delay = Cue::Delay { run: 1, delay: Delay { from_ms: 1000.0, by_ms: 2000.0 } };
        let hush = Cue::Hush { run: 2, time_ms: 1000.0, name: "music".into() };
        assert_eq!(heard_after(&[ramp(1, None)]), 0.25);
        assert_eq!(heard_after(&[ramp(1, None), delay]), 0.15);
        assert_eq!(heard_after(&[ramp(1, None), Cue::Stop { run: 1, time_ms: 1000.0 }]), 0.0);
        assert_eq!(heard_after(&[ramp(1, Some("music")), hush]), 0.0);
    }

    #[test]
    fn what_has_ended_is_forgotten() {
        let mut tap = Tap::default();
        for cue in [ramp(1, None), ramp(2, None), Cue::Stop { run: 2, time_ms: 10.0 }] {
            tap.cue(&cue);
        }
        tap.prune(100.0);
        assert_eq!(tap.cues.len(), 1);
        tap.prune(10_100.0);
        assert!(tap.cues.is_empty());
    }

    #[test]
    fn no_samples_are_made_for_the_time_before_a_listener_came() {
        let (asked, ranges) = crossbeam_channel::unbounded();
        let samples = Samples::deferred(10 * 2048, move |range| {
            asked.send(range.start).unwrap();
            vec![0.0; range.len()]
        });
        let mut tap = Tap::default();
        tap.cue(&Cue::Play {
            run: 1,
            start_ms: 0.0,
            sound: Sound { rate: 2048, samples },
            emitter: Emitter::default(),
        });
        tap.set_open(true, 7500.0);
        assert!(tap.next_unmade().is_none_or(|(time_ms, _)| time_ms > 7400.0));
        assert_eq!(ranges.iter().take(3).collect::<Vec<_>>(), [7 * 2048, 8 * 2048, 9 * 2048]);
    }
}
