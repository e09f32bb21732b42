//! A running idle list, which hands its items to the performer one by one.

use std::sync::Arc;

use fastrand::Rng;
use pml_messages::IdleList;
use pml_motion::{Animation, Movement, Performer};

/// Items are handed over this early, so that one can flow into the next.
const AHEAD_MS: f64 = 1000.0;
const TRACK: u8 = 1;

pub(super) struct Idling {
    random: Rng,
    /// Counts down, so as never to meet the numbers of runs.
    last_owner: u64,
    running: Option<Running>,
}

struct Running {
    list: Arc<IdleList>,
    owner: u64,
    last_item: Option<usize>,
    next_ms: f64,
    is_paused: bool,
}

impl Running {
    /// The list's gesticon entries are fidgets, which a listener leaves off. Its posture and its clips go on.
    fn fidgeter(&self) -> u64 {
        self.owner - 1
    }
}

fn unasked(animation: &Animation) -> Animation {
    Animation { automatic: true, track: animation.track.or(Some(TRACK)), ..animation.clone() }
}

impl Idling {
    pub fn new(seed: u64) -> Idling {
        Idling { random: Rng::with_seed(seed), last_owner: u64::MAX, running: None }
    }

    /// Tells the performer of the list's posture, so that a preparation runs into it. Returns the list's owner.
    pub fn expect(&mut self, list: &IdleList, start_ms: f64, performer: &mut Performer) -> u64 {
        self.last_owner -= 2;
        if let Some(posture) = &list.posture {
            performer.play(self.last_owner, Animation { hold: true, ..unasked(posture) }, None, start_ms);
        }
        self.last_owner
    }

    pub fn start(&mut self, list: &Arc<IdleList>, owner: u64, start_ms: f64, performer: &mut Performer) {
        self.stop(None, start_ms, performer);
        // A stance is seen by itself before anything happens in it.
        let wait_ms = if list.posture.is_some() { self.random.u32(2500..5000) } else { 0 };
        self.running = Some(Running {
            list: list.clone(),
            owner,
            last_item: None,
            next_ms: start_ms + f64::from(wait_ms),
            is_paused: false,
        });
    }

    /// With an `id`, only if that list is the one running.
    pub fn stop(&mut self, id: Option<&str>, at_ms: f64, performer: &mut Performer) {
        if let Some(running) = self.running.take_if(|running| id.is_none_or(|id| *running.list.id == *id)) {
            performer.stop(running.owner, at_ms);
            performer.stop(running.fidgeter(), at_ms);
        }
    }

    pub fn advance(&mut self, now_ms: f64, is_listening: bool, performer: &mut Performer) {
        let Some(running) = &mut self.running else { return };
        if is_listening && !running.is_paused {
            performer.stop(running.fidgeter(), now_ms);
        }
        running.is_paused = is_listening;
        if now_ms + AHEAD_MS < running.next_ms {
            return;
        }
        let count = running.list.items.len();
        let index = match (running.list.random, running.last_item) {
            _ if count == 0 => return,
            (true, Some(last)) if count > 1 => (last + self.random.usize(1..count)) % count,
            (true, _) => self.random.usize(..count),
            (false, last) => last.map_or(0, |last| (last + 1) % count),
        };
        let (animation, gap_ms) = &running.list.items[index];
        // After a leap of the clock, what was missed is not made up for.
        let start_ms = if running.next_ms < now_ms - AHEAD_MS { now_ms } else { running.next_ms };
        if !matches!(animation.movement, Movement::Form(_)) {
            performer.play(running.owner, unasked(animation), None, start_ms);
        } else if !running.is_paused {
            performer.play(running.fidgeter(), unasked(animation), None, start_ms);
        }
        (running.last_item, running.next_ms) = (Some(index), start_ms + f64::from(*gap_ms));
    }
}
