//! What the timeline tells the stage and the mixer.

use std::sync::Arc;

use pml_model::{ActionKind, Cue, Plan, SceneChange};

/// An order and its moment on the stage clock. Directions come in order of time, and may come ahead of it.
#[derive(Clone, Debug)]
pub struct Direction {
    pub time_ms: f64,
    pub order: Order,
}

/// `run` stands for one start of one document.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Order {
    Change(SceneChange),
    Perform {
        run: u64,
        plan: Arc<Plan>,
    },
    /// Brings about what the plan would have left behind, had it started at `start_ms`, which is long enough ago.
    Restore {
        run: u64,
        plan: Arc<Plan>,
        start_ms: f64,
    },
    Stop {
        run: u64,
    },
    Clear,
}

impl Direction {
    /// Gives `mixer` what this means for the sound.
    pub fn cue(&self, mut mixer: impl FnMut(&Cue)) {
        match &self.order {
            Order::Perform { run, plan } => {
                for action in &plan.actions {
                    if let ActionKind::Speak(speech) = &action.kind {
                        let start_ms = self.time_ms + f64::from(action.begin_ms);
                        mixer(&Cue::Play { run: *run, start_ms, sound: speech.sound.clone() });
                    }
                }
            }
            Order::Stop { run } => mixer(&Cue::Stop { run: *run, time_ms: self.time_ms }),
            Order::Change(_) | Order::Restore { .. } | Order::Clear => {}
        }
    }
}
