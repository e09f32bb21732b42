//! What the timeline tells the stage and the mixer.

use std::ops::Range;
use std::sync::Arc;

use pml_messages::{
    ActionKind, Boundary, Cue, Delay, Emitter, Id, Medium, MediumAction, Plan, SceneChange, SoundPosition,
};

use crate::Course;

/// An order and its moment on the stage clock. Directions come in order of time, and may come ahead of it.
#[derive(Clone, Debug)]
pub struct Direction {
    pub time_ms: f64,
    pub order: Order,
}

/// `run` stands for one start of one document.
#[derive(Clone, Debug)]
pub enum Order {
    Change(SceneChange),
    /// A document with open speech comes in several of these, each timed from its own moment.
    Perform {
        run: u64,
        plan: Arc<Plan>,
    },
    /// An action that has been lasting has got its length. Its times count from `start_ms`.
    End {
        run: u64,
        action: pml_messages::Action,
        start_ms: f64,
    },
    /// More of the text of an open speech.
    Caption {
        run: u64,
        speaker: Id,
        action: Id,
        wording: Wording,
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
    /// The run's speech pauses, and what it has yet to begin comes that much later.
    Delay {
        run: u64,
        delay: Delay,
    },
    /// `run` is a number that no other run has.
    Display {
        run: u64,
        display: Arc<pml_messages::Display>,
    },
    /// Says where a thing is from now on. It may come before the thing itself.
    Steer {
        id: Id,
        course: Arc<Course>,
    },
    /// While a character attends to the user it keeps eye contact, and does not fidget.
    Attend {
        id: Id,
        is_attending: bool,
    },
    Clear,
}

/// A speech's text, or more of it. Times are on the stage clock.
#[derive(Clone, Debug)]
pub struct Wording {
    pub text: String,
    /// Each word's bytes of the text, its time, and what begins with it.
    pub words: Vec<(Range<usize>, Range<f64>, Boundary)>,
    pub showing: Range<f64>,
}

impl Wording {
    pub fn delay(&mut self, delay: Delay) {
        for time in self.words.iter_mut().map(|(_, time, _)| time).chain([&mut self.showing]) {
            delay.stretch(time);
        }
    }
}

impl Direction {
    /// Gives `mixer` what this means for the sound.
    pub fn cue(&self, mut mixer: impl FnMut(&Cue)) {
        match &self.order {
            Order::Perform { run, plan } => {
                for action in &plan.actions {
                    let start_ms = self.time_ms + f64::from(action.begin_ms);
                    if let Some(speech) = action.kind.speech() {
                        let emitter =
                            Emitter { position: SoundPosition::Element(action.actor.clone()), names: Vec::new() };
                        mixer(&Cue::Play { run: *run, start_ms, sound: speech.sound.clone(), emitter });
                    } else if let ActionKind::Medium(what, medium) = &action.kind {
                        cue_medium(*run, start_ms, *what, medium, &mut mixer);
                    }
                }
            }
            &Order::Delay { run, delay } => mixer(&Cue::Delay { run, delay }),
            Order::Stop { run } => mixer(&Cue::Stop { run: *run, time_ms: self.time_ms }),
            Order::End { .. }
            | Order::Caption { .. }
            | Order::Change(_)
            | Order::Restore { .. }
            | Order::Display { .. }
            | Order::Steer { .. }
            | Order::Attend { .. }
            | Order::Clear => {}
        }
    }
}

fn cue_medium(run: u64, time_ms: f64, action: MediumAction, medium: &Medium, mixer: &mut impl FnMut(&Cue)) {
    let canvas = if medium.picture.is_some() { medium.object.as_ref() } else { None };
    // Whatever comes onto a canvas ends the video that was there.
    let replaced = if matches!(action, MediumAction::Start | MediumAction::Show) { canvas } else { None };
    mixer(&Cue::Hush { run, time_ms, name: replaced.unwrap_or(&medium.id).clone() });
    if action != MediumAction::Start {
        return;
    }
    for (index, sound) in medium.channels.iter().enumerate() {
        let position = match (&medium.object, medium.channels.len(), index) {
            (Some(object), ..) => SoundPosition::Element(object.clone()),
            (None, 1, _) => SoundPosition::Everywhere,
            (None, _, 0) => SoundPosition::Left,
            (None, ..) => SoundPosition::Right,
        };
        let emitter = Emitter { position, names: [&medium.id].into_iter().chain(canvas).cloned().collect() };
        mixer(&Cue::Play { run, start_ms: time_ms, sound: sound.clone(), emitter });
    }
}
