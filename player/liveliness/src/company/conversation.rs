//! A character's part in a conversation between its own words: it listens, thinks, and takes the turn.

use pml_schema::{Animate, Hand, Manner};

use super::mind::{Mind, Moment};
use super::{Output, Performance, write};
use crate::competition::Parts;

/// An answer that comes sooner than this needs no thought.
const BEFORE_THINKING_MS: [f64; 2] = [200.0, 400.0];
/// Between two looks away the eyes come back for so long.
const BETWEEN_LOOKS_MS: [f64; 2] = [700.0, 1500.0];
/// How long a pose of thought is kept, and how long it is then left off.
const POSE_MS: [f64; 2] = [6000.0, 10_000.0];
/// After this long there is nothing left to think of, and it only waits.
const LONGEST_THOUGHT_MS: f64 = 30_000.0;
/// The eyes stay on the user for so long as it takes the turn.
const OPENING_LOOK_MS: f64 = 1500.0;
/// When the user stops it nods, unless it has nodded or begun to listen within this time.
const CLOSING_NOD_MS: f64 = 1500.0;

#[derive(Default)]
pub(super) struct Conversation {
    /// What the stage was last told.
    is_attending: bool,
    listening: Option<Listening>,
    thinking: Option<Thinking>,
    last_nod: Option<String>,
    /// When it last took the turn after a thought.
    answered_ms: Option<f64>,
}

struct Listening {
    /// Its last nod, or its begin.
    last_ms: f64,
    next_nod_ms: f64,
}

struct Thinking {
    since_ms: f64,
    next_look_ms: f64,
    next_pose_ms: f64,
    last_look: Option<String>,
}

impl Conversation {
    pub fn is_attending(&self) -> bool {
        self.is_attending
    }
}

impl Mind {
    pub(super) fn converse(&mut self, at: &mut Moment) {
        let (is_still, hears_user) = (at.body.is_still, self.situation.is_user_speaking());
        let is_present = !is_still && !at.is_speaking;
        let has_to_answer = at.is_waiting || (self.situation.is_answer_due(at.now_ms) && at.scene.thinkers.is_empty());
        let thinks = is_present && has_to_answer && !hears_user && at.scene.speakers.is_empty();
        let is_lively = at.body.vigour > 0.0;
        if thinks && is_lively {
            self.think(at);
        } else if self.conversation.thinking.take().is_some_and(|it| it.last_look.is_some()) {
            at.outputs.push(Output::EndFeedback { character: self.id.clone() });
            // Its words are about to be heard, or are.
            if is_lively && !is_still && !hears_user && at.is_speaking {
                self.conversation.answered_ms = Some(at.now_ms);
                let name = self.choose(&self.repertoire.clone().turn_taking, Parts::ARMS, None);
                self.show(name, Manner::default(), None, at);
            }
        }

        let is_opening = self.conversation.answered_ms.is_some_and(|ms| at.now_ms < ms + OPENING_LOOK_MS);
        let is_attending = thinks || is_opening || (is_present && self.situation.holds_attention(at.now_ms));
        if std::mem::replace(&mut self.conversation.is_attending, is_attending) != is_attending {
            at.outputs.push(Output::Attend { character: self.id.clone(), is_attending });
        }

        if is_present && is_lively && (hears_user || !at.scene.speakers.is_empty()) {
            self.listen(at);
        } else if let Some(Listening { last_ms, .. }) = self.conversation.listening.take()
            && is_present
            && is_lively
            && is_attending
            && !thinks
            && at.now_ms >= last_ms + CLOSING_NOD_MS
        {
            self.nod(at);
        }
    }

    fn between(&mut self, [least, most]: [f64; 2]) -> f64 {
        least + (most - least) * self.random.f64()
    }

    fn listen(&mut self, at: &mut Moment) {
        let due_ms = self.conversation.listening.as_ref().map(|it| it.next_nod_ms);
        if due_ms.is_none_or(|due_ms| due_ms <= at.now_ms && self.nod(at)) {
            let gap_ms = self.between(self.repertoire.settings.nod_gap_ms) * if due_ms.is_none() { 0.5 } else { 1.0 };
            self.conversation.listening = Some(Listening { last_ms: at.now_ms, next_nod_ms: at.now_ms + gap_ms });
        }
    }

    /// Says whether it does. A script does its own listening.
    fn nod(&mut self, at: &mut Moment) -> bool {
        if self.runner.has_scripts() || self.behaviour.is_some() || at.body.is_moving {
            return false;
        }
        let last = self.conversation.last_nod.take();
        let name = self.choose(&self.repertoire.clone().nods, self.taken(at), last.as_deref());
        self.conversation.last_nod = name.clone().or(last);
        let manner = Manner { intensity: Some(0.55 + 0.4 * self.random.f32()), ..Manner::default() };
        self.show(name, manner, None, at).is_some()
    }

    /// Looks away and back again and again, and in a long wait takes a pose.
    fn think(&mut self, at: &mut Moment) {
        let (now_ms, repertoire) = (at.now_ms, self.repertoire.clone());
        let mut it = self.conversation.thinking.take().unwrap_or_else(|| Thinking {
            since_ms: now_ms,
            next_look_ms: now_ms + self.between(BEFORE_THINKING_MS),
            next_pose_ms: now_ms + self.between(repertoire.settings.pose_after_ms),
            last_look: None,
        });
        let is_free = !at.body.is_moving && now_ms < it.since_ms + LONGEST_THOUGHT_MS;
        if is_free && now_ms >= it.next_look_ms {
            // The eyes stay where they are with glances off, so only a pose shows the thought.
            let taken = if at.body.gaze > 0.0 { self.taken(at) } else { Parts::ALL };
            let name = self.choose(&repertoire.thoughts, taken, it.last_look.as_deref());
            it.last_look = Some(name.clone().unwrap_or_default());
            let hand = Some(if self.random.bool() { Hand::Left } else { Hand::Right });
            let manner = Manner { intensity: Some(0.8 + 0.3 * self.random.f32()), hand, ..Manner::default() };
            let length_ms = self.show(name, manner, None, at).unwrap_or(0.0);
            it.next_look_ms = now_ms + length_ms + self.between(BETWEEN_LOOKS_MS);
        }
        if is_free && now_ms >= it.next_pose_ms && !self.runner.has_scripts() {
            it.last_look.get_or_insert_default();
            let (name, dur_ms) = (self.choose(&repertoire.poses, self.taken(at), None), self.between(POSE_MS));
            let length_ms = self.show(name, Manner::default(), Some(dur_ms), at);
            it.next_pose_ms = now_ms + length_ms.map_or(0.0, |ms| ms + self.between(POSE_MS));
        }
        self.conversation.thinking = Some(it);
    }

    /// A held gaze or face, an emotion and an idle list all leave room for a movement of the head.
    fn taken(&self, at: &Moment) -> Parts {
        let in_use = at.body.engagement.map_or(Parts::NONE, |it| it.uses);
        in_use | ((at.body.held | at.body.busy) & (Parts::ARMS | Parts::TRUNK))
    }

    /// One that the character has and that leaves `taken` alone; other than `last` if there is a choice.
    fn choose(&mut self, names: &[String], taken: Parts, last: Option<&str>) -> Option<String> {
        let mut free: Vec<&String> =
            names.iter().filter(|name| self.clip(name).is_some_and(|clip| !clip.parts.overlaps(taken))).collect();
        if free.iter().any(|name| Some(name.as_str()) != last) {
            free.retain(|name| Some(name.as_str()) != last);
        }
        self.random.choice(free).cloned()
    }

    /// Returns how long it plays.
    fn show(&mut self, name: Option<String>, manner: Manner, dur_ms: Option<f64>, at: &mut Moment) -> Option<f64> {
        let name = name?;
        let animate = Animate { dur: dur_ms.map(|ms| ms as u32), ..write::gesture(&name, manner) };
        let it = self.performance(write::group(&self.id, vec![write::animate(animate)], false), None);
        at.outputs.push(Output::Perform(Performance { is_feedback: true, ..it }));
        dur_ms.or(self.clip(&name).map(|clip| clip.length_ms))
    }
}
