//! Keeps the timeline panel's history, whether or not the panel is open.

use crossbeam_channel::Receiver;
use pml_messages::{ClientId, Event, EventKind, Point};
use pml_stage::Stage;
use pml_timeline::{Direction, Order};

/// Of the messages from one frame to the next, so many are logged.
const MESSAGES_A_FRAME: usize = 1024;

pub(crate) struct History {
    pub panel: pml_ui::timeline::History,
    messages: Receiver<Event>,
}

impl History {
    /// With what takes the scheduler's events.
    pub fn new() -> (History, impl Fn(&Event) + Send) {
        let (sender, messages) = crossbeam_channel::bounded(MESSAGES_A_FRAME);
        let take = move |event: &Event| match event.kind {
            // Of a fact's copies, the minds' one stands for all.
            EventKind::Fact { .. } if event.client != ClientId::MINDS => {}
            EventKind::Scheduled(_) | EventKind::Progress { point: Point::Phase(_), .. } => {}
            _ => drop(sender.try_send(event.clone())),
        };
        (History { panel: Default::default(), messages }, take)
    }

    pub fn note(&mut self, Direction { time_ms, order }: &Direction) {
        match order {
            Order::Perform { run, plan } => self.panel.perform(*run, plan, *time_ms),
            Order::End { run, action, start_ms } => self.panel.end(*run, action, *start_ms),
            Order::Delay { run, delay } => self.panel.delay(*run, *delay),
            Order::Stop { run } => self.panel.stop(*run, *time_ms),
            _ => {}
        }
    }

    pub fn observe(&mut self, now_ms: f64, stage: &Stage) {
        self.messages.try_iter().take(MESSAGES_A_FRAME).for_each(|event| self.panel.log(&event));
        self.panel.observe(now_ms, stage.characters().map(|character| (character.id(), character.animations())));
    }
}
