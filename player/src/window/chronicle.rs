//! Keeps the timeline panel's history, whether or not the panel is open.

use crossbeam_channel::Receiver;
use pml_model::Event;
use pml_stage::{Direction, Order, Stage};
use pml_ui::timeline::History;

use crate::conductor::Conductor;

/// Of the messages from one frame to the next, so many are logged.
const MESSAGES_A_FRAME: usize = 1024;

#[derive(Default)]
pub(crate) struct Chronicle {
    pub history: History,
    /// `None` where there can be no panel.
    messages: Option<Receiver<Event>>,
}

impl Chronicle {
    pub fn listening_to(conductor: &mut Conductor) -> Self {
        let (tap, messages) = crossbeam_channel::bounded(MESSAGES_A_FRAME);
        conductor.tap = Some(tap);
        let mut history = History::default();
        conductor.untapped.drain(..).for_each(|event| history.log(&event));
        Self { history, messages: Some(messages) }
    }

    pub fn note(&mut self, Direction { time_ms, order }: &Direction) {
        match order {
            _ if self.messages.is_none() => {}
            Order::Perform { run, plan } => self.history.perform(*run, plan, *time_ms),
            Order::End { run, action, start_ms } => self.history.end(*run, action, *start_ms),
            Order::Stop { run } => self.history.stop(*run, *time_ms),
            _ => {}
        }
    }

    pub fn observe(&mut self, now_ms: f64, stage: &Stage) {
        let Some(messages) = &self.messages else { return };
        messages.try_iter().take(MESSAGES_A_FRAME).for_each(|event| self.history.log(&event));
        self.history.observe(now_ms, stage.characters().map(|character| (character.id(), character.animations())));
    }
}
