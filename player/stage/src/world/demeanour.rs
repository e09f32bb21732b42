//! How a character shows its affect: each display takes over from the last, without a jump.

use std::sync::Arc;

use pml_characters::Complexion;
use pml_messages::{Action, ActionKind, Display, IdleList, Plan};
use pml_motion::curve::Spring;
use pml_motion::{Animation, Movement, Performer, Role};

use super::{Thing, World};

/// Blood comes faster than it goes.
const FLUSH_MS: f32 = 1200.0;
const EBB_MS: f32 = 2500.0;
const UNSEEN: f32 = 0.002;
/// The track of an animation that names none.
const TRACK: u8 = 4;
/// The face is seen first, and again between two plays of an animation.
const FIRST_PAUSE_MS: f64 = 300.0;
const PAUSE_MS: f64 = 3000.0;

#[derive(Default)]
pub(super) struct Demeanour {
    /// Each with its goal.
    tints: Vec<(Arc<Complexion>, f32, Spring<f32>)>,
    habits: Vec<Habit>,
    /// The first face of the last display, which stands for its emotion.
    face: Option<Arc<str>>,
    /// The run of the last change of stance.
    stance: Option<u64>,
    now_ms: Option<f64>,
    /// For how long tears have shown, whoever asked for them.
    pub weeping_ms: f32,
}

/// An animation that comes again and again while the emotion lasts.
struct Habit {
    animation: Animation,
    owner: u64,
    next_ms: f64,
    /// Whether the last display had it.
    is_wanted: bool,
}

impl World {
    /// `run` is a number that no other run has.
    pub fn display(&mut self, run: u64, display: &Display, time_ms: f64) {
        let thing = self.thing_mut(&display.actor);
        let Some(actor) = thing.and_then(Thing::actor_mut).filter(|it| Arc::ptr_eq(&it.figure, &display.figure)) else {
            return;
        };
        actor.performer.feel(display.emotion.iter().filter_map(face), display.vigour.blink, display.vigour.breathe);
        actor.demeanour.take_tints(&display.emotion);
        actor.demeanour.take_habits(run, &display.emotion, time_ms, &mut actor.performer);
        if let Some(stance) = &display.stance {
            if let Some(earlier) = actor.demeanour.stance.replace(run) {
                self.stop(earlier, time_ms);
            }
            self.perform(run, &unasked(stance, self.still), time_ms);
        }
    }
}

impl Demeanour {
    fn take_tints(&mut self, actions: &[Action]) {
        self.tints.iter_mut().for_each(|(_, goal, _)| *goal = 0.0);
        for action in actions {
            let ActionKind::Complexion { complexion, intensity } = &action.kind else { continue };
            match self.tints.iter_mut().find(|(own, ..)| Arc::ptr_eq(own, complexion)) {
                Some((_, goal, _)) => *goal = *intensity,
                None => self.tints.push((complexion.clone(), *intensity, Spring::at(0.0))),
            }
        }
    }

    fn take_habits(&mut self, run: u64, actions: &[Action], time_ms: f64, performer: &mut Performer) {
        let animations = || {
            actions.iter().filter(|action| face(action).is_none()).filter_map(|action| match &action.kind {
                ActionKind::Animate(animation, None) => Some(animation),
                _ => None,
            })
        };
        let first_face = actions.iter().find_map(face).map(|(name, ..)| name);
        let is_same_emotion =
            first_face.is_some() && std::mem::replace(&mut self.face, first_face.clone()) == first_face;
        self.habits
            .iter_mut()
            .for_each(|habit| habit.is_wanted = animations().any(|it| it.name == habit.animation.name));
        // An emotion that merely weakens lets the play in hand finish.
        let is_dropped = |habit: &mut Habit| !habit.is_wanted && (habit.animation.hold || !is_same_emotion);
        self.habits.extract_if(.., is_dropped).for_each(|habit| performer.stop(habit.owner, time_ms));
        for (index, animation) in animations().enumerate() {
            if self.habits.iter().all(|habit| habit.animation.name != animation.name) {
                // A posture stays for as long as the emotion does. As an idle, it does not replace the mood's.
                let (hold, track) =
                    (animation.hold || animation.role == Role::Posture, animation.track.or(Some(TRACK)));
                let animation = Animation { automatic: true, role: Role::Idle, hold, track, ..animation.clone() };
                // Far from the numbers of runs, which count up, and of idle lists, which count down.
                let owner = (1 << 62) + (run << 8) + (index as u64 & 0xFF);
                self.habits.push(Habit { animation, owner, next_ms: time_ms + FIRST_PAUSE_MS, is_wanted: true });
            }
        }
    }

    /// Adds its complexions to those `showing`.
    pub fn advance(&mut self, now_ms: f64, performer: &mut Performer, showing: &mut Vec<(Arc<Complexion>, f32)>) {
        let dt_ms = self.now_ms.replace(now_ms).map_or(0.0, |last_ms| (now_ms - last_ms) as f32);
        for (complexion, goal, weight) in &mut self.tints {
            let settle_ms = if *goal > weight.value { FLUSH_MS } else { EBB_MS };
            let weight = weight.follow(*goal, settle_ms, dt_ms).clamp(0.0, 1.0);
            match showing.iter_mut().find(|(shown, _)| Arc::ptr_eq(shown, complexion)) {
                Some((_, shown)) => *shown = shown.max(weight),
                None => showing.push((complexion.clone(), weight)),
            }
        }
        let weeps = showing.iter().any(|(complexion, _)| complexion.is_tears());
        self.weeping_ms = if weeps { self.weeping_ms + dt_ms } else { 0.0 };
        self.tints.retain(|(_, goal, weight)| *goal > 0.0 || weight.value > UNSEEN);
        let due = self.habits.iter_mut().filter(|habit| habit.is_wanted && habit.next_ms <= now_ms);
        for Habit { animation, owner, next_ms, .. } in due {
            performer.play(*owner, animation.clone(), None, now_ms);
            *next_ms = if animation.hold { f64::INFINITY } else { now_ms + f64::from(animation.phases.end) + PAUSE_MS };
        }
    }
}

fn face(action: &Action) -> Option<(Arc<str>, Arc<pml_motion::Expression>, f32)> {
    let ActionKind::Animate(Animation { name, movement: Movement::Face(expression), intensity, .. }, _) = &action.kind
    else {
        return None;
    };
    Some((name.clone(), expression.clone(), *intensity))
}

/// Its postures give way to any that a document asks for. A `still` character takes up a stance and does nothing in it.
fn unasked(stance: &Plan, still: bool) -> Plan {
    let mut plan = stance.clone();
    for action in &mut plan.actions {
        match &mut action.kind {
            ActionKind::Animate(animation, _) => animation.automatic = true,
            ActionKind::StartIdleList(list) if still => {
                *list = Arc::new(IdleList { items: Vec::new(), ..IdleList::clone(list) })
            }
            _ => {}
        }
    }
    plan
}
