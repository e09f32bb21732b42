//! Watches the characters who have turned aside to point or to look, until they have turned back, and those who hold a
//! gaze on something that moves.

use pml_messages::{ActionKind, Id, Target};

use super::Timeline;
use crate::blocking::TURN_MS;

/// They are checked this often.
const WATCH_MS: f64 = 400.0;
/// After what they have turned for has ended, a document that follows at once has this long to lead them on.
const GRACE_MS: f64 = 50.0;

impl Timeline {
    /// Call it when the course of `id` has changed.
    pub(super) fn watch_turns(&mut self, id: &Id) {
        let follows = |target: &Target| matches!(target, Target::Element(own) if own == id);
        let followers = self.characters.statuses.iter().filter(|(_, it)| it.aims().any(|(_, target)| follows(target)));
        let turned = self.blocking.turns_aside(id, self.now_ms).then_some(id);
        for watched in followers.map(|(id, _)| id).chain(turned) {
            self.watched.entry(watched.clone()).or_insert(self.now_ms + GRACE_MS);
        }
    }

    pub(super) fn next_watch_ms(&self) -> Option<f64> {
        self.watched.values().copied().reduce(f64::min)
    }

    pub(super) fn check_turns(&mut self) {
        let now_ms = self.now_ms;
        let due: Vec<Id> = self.watched.iter().filter(|(_, ms)| **ms <= now_ms).map(|(id, _)| id.clone()).collect();
        for id in due {
            let mut is_following = false;
            for (animation, target) in self.characters.statuses.get(&id).into_iter().flat_map(|it| it.aims()) {
                is_following |= self.blocking.follow(&id, animation, target, now_ms);
            }
            let until_ms = self.aside_until_ms(&id);
            if until_ms.is_none() {
                self.blocking.face_front(&id, now_ms);
            }
            if is_following || self.blocking.turns_aside(&id, now_ms) {
                self.watched.insert(id, until_ms.unwrap_or(f64::INFINITY).min(now_ms + WATCH_MS));
            } else {
                self.watched.remove(&id);
            }
        }
        self.steer();
    }

    /// Until when the character is needed as it has turned, if it still is.
    fn aside_until_ms(&self, id: &Id) -> Option<f64> {
        let now_ms = self.now_ms;
        let mut holds = self.characters.statuses.get(id)?.aims();
        if holds.any(|(animation, target)| self.blocking.keeps_aside(id, animation, target, now_ms)) {
            return Some(f64::INFINITY);
        }
        let ends = self.runs.iter().filter_map(|run| Some((run, run.start_ms?))).flat_map(|(run, start_ms)| {
            run.timed_actions().filter(|action| action.actor == *id).filter_map(move |action| {
                let ActionKind::Animate(animation, Some(target)) = &action.kind else { return None };
                let end_ms = start_ms + f64::from(action.end_ms()) + GRACE_MS;
                let is_near = start_ms + f64::from(action.begin_ms) < now_ms + TURN_MS && now_ms < end_ms;
                (is_near && self.blocking.keeps_aside(id, animation, target, now_ms)).then_some(end_ms)
            })
        });
        ends.reduce(f64::max)
    }
}
