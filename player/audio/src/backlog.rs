//! Makes the samples of cued sounds before they are heard, the most urgent first.

use crossbeam_channel::{Receiver, TryRecvError};
use pml_messages::{Cue, Sound};

#[derive(Default)]
pub(crate) struct Backlog(Vec<Unmade>);

struct Unmade {
    run: u64,
    start_ms: f64,
    /// Nothing from here on will be heard.
    end_ms: f64,
    sound: Sound,
    /// Samples so far.
    made: usize,
}

impl Unmade {
    /// When its next sample is heard, on the stage clock.
    fn due_ms(&self) -> f64 {
        self.start_ms + self.sound.ms_of(self.made)
    }
}

impl Backlog {
    pub fn cue(&mut self, cue: &Cue) {
        match *cue {
            Cue::Play { run, start_ms, ref sound, .. } => {
                self.0.push(Unmade { run, start_ms, end_ms: f64::INFINITY, sound: sound.clone(), made: 0 });
            }
            Cue::Stop { run, time_ms } => {
                for unmade in self.0.iter_mut().filter(|it| it.run == run) {
                    unmade.end_ms = unmade.end_ms.min(time_ms + crate::sound::FADE_MS);
                }
            }
            Cue::Delay { run, delay } => {
                self.0.iter_mut().filter(|it| it.run == run).for_each(|it| it.start_ms += delay.by_ms);
            }
            Cue::Hush { .. } => {}
        }
    }

    /// Nothing before `time_ms` will be heard.
    pub fn skip_to(&mut self, time_ms: f64) {
        for it in &mut self.0 {
            it.made = it.made.max(((time_ms - it.start_ms) * f64::from(it.sound.rate) / 1000.0) as usize);
        }
    }

    /// Makes the most urgent block if it is due by `time_ms`, and says whether there was one.
    pub(crate) fn make_next(&mut self, time_ms: f64) -> bool {
        self.0.retain(|it| it.made < it.sound.samples.len() && it.due_ms() < it.end_ms);
        let next = self.0.iter_mut().min_by(|a, b| a.due_ms().total_cmp(&b.due_ms()));
        next.filter(|it| it.due_ms() <= time_ms).map(|it| it.made = it.sound.samples.make(it.made)).is_some()
    }

    /// Works as fast as it can, until `cues` ends.
    pub fn work(mut self, cues: Receiver<Cue>) {
        loop {
            match cues.try_recv() {
                Ok(cue) => self.cue(&cue),
                Err(TryRecvError::Empty) if self.make_next(f64::INFINITY) => {}
                Err(_) => match cues.recv() {
                    Ok(cue) => self.cue(&cue),
                    Err(_) => return,
                },
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use pml_messages::Samples;

    use super::*;

    #[test]
    fn sounds_are_made_in_the_order_of_need_and_not_beyond_their_stop() {
        let (mut backlog, order) = (Backlog::default(), Arc::new(Mutex::new(Vec::new())));
        // A block lasts a second.
        for (run, start_ms) in [(1, 1500.0), (2, 0.0)] {
            let order = order.clone();
            let samples = Samples::deferred(4 * 2048, move |range| {
                order.lock().unwrap().push(run);
                vec![0.0; range.len()]
            });
            backlog.cue(&Cue::Play {
                run,
                start_ms,
                sound: Sound { rate: 2048, samples },
                emitter: Default::default(),
            });
        }
        backlog.cue(&Cue::Stop { run: 2, time_ms: 2500.0 });
        while backlog.make_next(4000.0) {}
        assert_eq!(*order.lock().unwrap(), [2, 2, 1, 2, 1, 1]);
    }
}
