//! Where one thing is at every moment from now on.

use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use pml_characters::Model;
use pml_messages::{BodyAction, Delay, Id, Target};
use pml_motion::{Animation, Body, Carriage, Grasp, Journey, Side, Situation, Spot, Transform};

use super::excursion::Excursion;
use super::flight::Flight;
use super::placement::Placement;
use super::turning::Heading;

/// A body action, as much of it as is needed to plan it again.
#[derive(Clone, Debug)]
pub(super) struct Errand {
    pub run: u64,
    pub kind: BodyAction,
    pub target: Option<Target>,
    pub begin_ms: f64,
    /// For a `return`.
    pub way_back: Option<WayBack>,
}

/// What a `return` needs to undo a body action.
#[derive(Clone, Debug)]
pub(super) struct WayBack {
    pub before: Situation,
    /// Whether it goes back to the place too, and not only to standing, sitting or lying.
    pub is_to_place: bool,
}

impl WayBack {
    pub fn new(before: Situation, kind: BodyAction, has_target: bool) -> WayBack {
        let rests = matches!(kind, BodyAction::Sit | BodyAction::Lie) || (kind == BodyAction::Stand && !has_target);
        WayBack { before, is_to_place: !rests }
    }
}

/// An object in a hand.
#[derive(Clone, Debug)]
pub struct Hold {
    pub holder: Id,
    pub side: Side,
    pub grasp: Grasp,
    pub since_ms: f64,
    /// Where the palm is, in the object's own space.
    pub anchor: Vec3,
    /// The object's rotation in the hand.
    pub turn: Quat,
    /// Metres between the palm and the object's far side.
    pub width: f32,
}

#[derive(Clone, Debug)]
pub(super) enum Change {
    Glide {
        dur_ms: u32,
        to: (Option<Vec3>, Option<Quat>, Option<Vec3>),
    },
    /// Ends the glides of the entry's run.
    Stop,
    /// Without an errand, nobody asked for it.
    Travel(Arc<Journey>, Option<Errand>),
    Halt,
    /// Takes back the turn that is under way.
    Retrace,
    /// It turns aside, and is to come back to this.
    Heading(Option<Heading>),
    /// Lasts until something else moves the character.
    Excursion(Arc<Animation>),
    Take(Hold),
    /// With whoever lets go of it.
    Put(Id, Transform),
    /// With whoever sends it flying.
    Toss(Id, Flight),
    Show(bool),
    /// A camera cuts to it, and takes its front from how it faces now.
    Present,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub time_ms: f64,
    pub run: u64,
    pub change: Change,
    after: State,
}

#[derive(Clone, Debug)]
pub(super) struct Travel {
    pub run: u64,
    pub is_asked_for: bool,
    pub start_ms: f64,
    pub journey: Arc<Journey>,
    /// Whether it still says where the character is. After a `transform` it gives only the pose.
    steers: bool,
}

impl Travel {
    pub fn end_ms(&self) -> f64 {
        self.start_ms + f64::from(self.journey.duration_ms())
    }
}

#[derive(Clone, Debug)]
pub(super) struct State {
    placement: Placement,
    pub travel: Option<Travel>,
    /// From `placement`.
    pub excursion: Option<Excursion>,
    pub hold: Option<Hold>,
    /// With when it began. `placement` is where it ends.
    flight: Option<(f64, Flight)>,
    pub is_visible: bool,
    front: Option<Quat>,
    /// Kept from its first turn aside until something else turns it.
    pub heading: Option<Heading>,
    /// From its last body action.
    pub way_back: Option<Arc<WayBack>>,
}

/// One thing at one moment, in world space.
#[derive(Clone, Copy, Debug, Default)]
pub struct Whereabouts {
    /// Of its own space, which goes with the hips of a character on a journey.
    pub now: Transform,
    /// Of where it stands, or would stand if it got up.
    pub ground: Transform,
    pub carriage: Option<Carriage>,
    /// How it faced when it was last placed or cut to. A shot keeps to that, and does not circle one who turns.
    pub front: Quat,
}

impl Whereabouts {
    pub fn spot(&self) -> Spot {
        Spot::facing(self.ground.translation.xz(), (self.ground.rotation * Vec3::Z).xz())
    }

    /// The same, but facing as the hips do, which on a seat may be another way.
    pub fn facing(&self) -> Spot {
        Spot::facing(self.ground.translation.xz(), (self.now.rotation * Vec3::X).xz().perp())
    }

    /// About where the crown, the hips and the feet are.
    pub fn outline(&self, body: &Body) -> [Vec3; 3] {
        let upright = || [body.height(), body.leg_length(), 0.0].map(|height| Vec3::Y * height);
        let points = self.carriage.map_or_else(upright, |carriage| carriage.outline(body));
        points.map(|point| self.now.to_affine().transform_point3(point))
    }
}

/// The timeline works it out, and the stage only reads it, so both always agree on where things are.
#[derive(Clone, Debug)]
pub struct Course {
    model: Option<Arc<Model>>,
    first: State,
    /// In order of time, and then of arrival.
    entries: Vec<Entry>,
}

impl Course {
    pub(super) fn new(model: Option<Arc<Model>>, at: Transform) -> Course {
        let first = State {
            placement: Placement::at(at),
            travel: None,
            excursion: None,
            hold: None,
            flight: None,
            is_visible: true,
            front: None,
            heading: None,
            way_back: None,
        };
        Course { model, first, entries: Vec::new() }
    }

    pub(super) fn model(&self) -> Option<&Arc<Model>> {
        self.model.as_ref()
    }

    pub(super) fn body(&self) -> Option<&Body> {
        Some(&self.model.as_ref()?.armature.rig.as_ref()?.body)
    }

    fn begun(&self, time_ms: f64) -> usize {
        self.entries.partition_point(|entry| entry.time_ms <= time_ms)
    }

    fn before(&self, index: usize) -> &State {
        index.checked_sub(1).map_or(&self.first, |last| &self.entries[last].after)
    }

    pub(super) fn state(&self, time_ms: f64) -> &State {
        self.before(self.begun(time_ms))
    }

    pub(super) fn after(&self, time_ms: f64) -> &[Entry] {
        &self.entries[self.begun(time_ms)..]
    }

    /// An object in a hand is still where it was taken from.
    pub fn at(&self, time_ms: f64) -> Whereabouts {
        self.whereabouts(self.state(time_ms), time_ms)
    }

    /// The `ground` of [`Course::at`] on the floor. It is quick for what stands still, as most of a crowd does.
    pub(super) fn place(&self, time_ms: f64) -> Vec2 {
        let state = self.state(time_ms);
        if state.travel.is_none() && state.placement.end_ms().is_none() {
            return state.placement.now.translation.xz();
        }
        self.whereabouts(state, time_ms).ground.translation.xz()
    }

    fn whereabouts(&self, state: &State, time_ms: f64) -> Whereabouts {
        let mut placement = state.placement;
        placement.advance(time_ms);
        if let Some((start_ms, flight)) = state.flight.filter(|(start_ms, it)| time_ms < start_ms + it.duration_ms()) {
            placement.now = flight.at(time_ms - start_ms);
        }
        let front = state.front.unwrap_or(placement.now.rotation);
        let now = state.excursion.as_ref().map_or(placement.now, |it| it.place(placement.now, time_ms));
        let mut at = Whereabouts { now, ground: now, carriage: None, front };
        let Some((travel, body)) = state.travel.as_ref().zip(self.body()) else { return at };
        at.carriage = travel.journey.at(body, (time_ms - travel.start_ms) as f32);
        if travel.steers {
            let spot = at.carriage.map_or(travel.journey.end().spot, |carriage| carriage.spot);
            at.ground.rotation = Quat::from_rotation_y(spot.yaw - at.spot().yaw) * at.ground.rotation;
            at.ground.translation = spot.to_world(Vec3::Y * at.ground.translation.y);
        }
        at.now = at.carriage.map_or(at.ground, |carriage| Transform {
            translation: at.ground.to_affine().transform_point3(carriage.translation),
            rotation: at.ground.rotation * carriage.rotation,
            ..at.ground
        });
        at
    }

    /// False if it has no journey at `time_ms`, and no plans.
    pub fn may_travel(&self, time_ms: f64) -> bool {
        self.state(time_ms).travel.is_some() || !self.after(time_ms).is_empty()
    }

    /// Whether it is on a journey that was asked for.
    pub fn is_under_way(&self, time_ms: f64) -> bool {
        self.state(time_ms).travel.as_ref().is_some_and(|it| it.is_asked_for && time_ms < it.end_ms())
    }

    /// `until_ms`, or the last moment after `from_ms` before anything but a journey moves it.
    pub fn end_of_travel(&self, from_ms: f64, until_ms: f64) -> f64 {
        let mut soon = self.after(from_ms).iter().take_while(|entry| entry.time_ms <= until_ms);
        soon.find(|entry| matches!(entry.change, Change::Glide { .. }))
            .map_or(until_ms, |it| (it.time_ms - 0.01).max(from_ms))
    }

    /// The hand that the object is in, and when and where it is to be put down.
    pub fn hold(&self, time_ms: f64) -> Option<(&Hold, Option<(f64, Transform)>)> {
        let hold = self.state(time_ms).hold.as_ref()?;
        let put = self.after(time_ms).iter().find_map(|entry| match entry.change {
            Change::Put(_, place) | Change::Toss(_, Flight { from: place, .. }) => Some((entry.time_ms, place)),
            _ => None,
        });
        Some((hold, put))
    }

    /// When it has finished what it is doing at `time_ms`.
    pub(super) fn free_ms(&self, time_ms: f64) -> f64 {
        let state = self.state(time_ms);
        let landing_ms = state.flight.map(|(start_ms, flight)| start_ms + flight.duration_ms());
        [state.travel.as_ref().map(Travel::end_ms), state.placement.end_ms(), landing_ms]
            .into_iter()
            .flatten()
            .fold(time_ms, f64::max)
    }

    /// When it has finished all that is planned.
    pub(super) fn last_ms(&self, from_ms: f64) -> f64 {
        self.free_ms(self.entries.last().map_or(from_ms, |entry| entry.time_ms.max(from_ms)))
    }

    /// The times from `from_ms` on in which it moves.
    pub(super) fn moves(&self, from_ms: f64) -> impl Iterator<Item = Range<f64>> {
        let starts = [from_ms].into_iter().chain(self.after(from_ms).iter().map(|entry| entry.time_ms));
        starts.map(|start_ms| start_ms..self.free_ms(start_ms)).filter(|span| !span.is_empty())
    }

    /// Where and how a character is once it is free.
    pub(super) fn situation(&self, time_ms: f64) -> Situation {
        let state = self.state(time_ms);
        let at = self.whereabouts(state, self.free_ms(time_ms));
        let Some(travel) = &state.travel else { return Situation::standing(at.spot()) };
        let mut situation = travel.journey.end().clone();
        if !travel.steers {
            situation.spot = at.spot();
            situation.support = situation.support.map(|_| Target::Point(at.ground.translation));
        }
        situation
    }

    pub(super) fn add(&mut self, time_ms: f64, run: u64, change: Change) {
        let index = self.begun(time_ms);
        self.entries.insert(index, Entry { time_ms, run, change, after: self.first.clone() });
        self.replay(index);
    }

    /// Takes out the entries after `time_ms` that are `chosen`.
    pub(super) fn remove(&mut self, time_ms: f64, chosen: impl Fn(&Entry) -> bool) -> Vec<Entry> {
        let index = self.begun(time_ms);
        let removed = self.entries.extract_if(index.., |entry| chosen(entry)).collect();
        self.replay(index);
        removed
    }

    /// Applies `delay` to the entries that are `chosen`.
    pub(super) fn delay(&mut self, delay: Delay, chosen: impl Fn(&Entry) -> bool) {
        let index = self.begun(delay.from_ms.next_down());
        for entry in self.entries[index..].iter_mut().filter(|entry| chosen(entry)) {
            entry.time_ms += delay.by_ms;
            match &mut entry.change {
                Change::Take(hold) => hold.since_ms += delay.by_ms,
                Change::Travel(_, Some(errand)) => errand.begin_ms += delay.by_ms,
                _ => {}
            }
        }
        self.entries[index..].sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
        self.replay(index);
    }

    pub(super) fn forget_until(&mut self, time_ms: f64) {
        self.first = self.state(time_ms).clone();
        self.entries.drain(..self.begun(time_ms));
    }

    /// Whether stopping `run` at `time_ms` changes anything.
    pub(super) fn depends_on(&self, run: u64, time_ms: f64) -> bool {
        let state = self.state(time_ms);
        state.placement.is_moved_by(run, time_ms)
            || state.travel.as_ref().is_some_and(|it| it.run == run && it.end_ms() > time_ms)
            || state.excursion.as_ref().is_some_and(|it| it.run == run && it.is_under_way(time_ms))
            || self.after(time_ms).iter().any(|entry| entry.run == run)
    }

    fn replay(&mut self, from: usize) {
        for index in from..self.entries.len() {
            let (mut state, Entry { time_ms, run, change, .. }) = (self.before(index).clone(), &self.entries[index]);
            let (time_ms, run) = (*time_ms, *run);
            let halt = |travel: &mut Travel| {
                travel.journey = Arc::new(travel.journey.halted((time_ms - travel.start_ms) as f32));
            };
            state.placement.advance(time_ms);
            let ends = |excursion: &mut Excursion| match change {
                Change::Glide { .. } | Change::Travel(..) | Change::Excursion(_) | Change::Put(..) => true,
                Change::Stop => excursion.run == run,
                _ => false,
            };
            if let Some(excursion) = state.excursion.take_if(ends) {
                state.placement.now = excursion.place(state.placement.now, time_ms);
            }
            match change {
                Change::Excursion(animation) => {
                    let at = self.whereabouts(&state, time_ms);
                    (state.placement.now, state.front) = (at.ground, Some(at.front));
                    if let Some(travel) = &mut state.travel {
                        travel.steers = false;
                    }
                    state.heading = None;
                    state.excursion = Some(Excursion { run, start_ms: time_ms, animation: animation.clone() });
                }
                Change::Glide { dur_ms, to } => {
                    let ground = self.whereabouts(&state, time_ms).ground;
                    if state.flight.take().is_some() {
                        state.placement.now = ground;
                    }
                    if (to.0.is_some() || to.1.is_some())
                        && let Some(travel) = &mut state.travel
                    {
                        halt(travel);
                        (state.placement.now, travel.steers, state.front) = (ground, false, None);
                    }
                    if to.1.is_some() {
                        state.front = None;
                        state.heading = None;
                    }
                    state.placement.glide(run, time_ms, *dur_ms, *to);
                }
                Change::Stop => state.placement.stop(run, time_ms),
                Change::Heading(heading) => state.heading = *heading,
                Change::Travel(journey, errand) => {
                    if let Some(Errand { kind, target, .. }) = errand {
                        state.heading = None;
                        state.way_back = Some(Arc::new(WayBack::new(journey.start().clone(), *kind, target.is_some())));
                    }
                    let (journey, is_asked_for) = (journey.clone(), errand.is_some());
                    state.travel = Some(Travel { run, is_asked_for, start_ms: time_ms, journey, steers: true });
                }
                Change::Halt => {
                    if let Some(travel) = &mut state.travel {
                        halt(travel);
                    }
                }
                Change::Retrace => {
                    if let Some(travel) = &mut state.travel {
                        travel.journey = Arc::new(travel.journey.retraced((time_ms - travel.start_ms) as f32));
                    }
                }
                Change::Take(hold) => state.hold = Some(hold.clone()),
                Change::Put(_, place) => (state.hold, state.placement) = (None, Placement::at(*place)),
                Change::Toss(_, flight) => {
                    (state.hold, state.flight) = (None, Some((time_ms, *flight)));
                    state.placement = Placement::at(flight.at(flight.duration_ms()));
                }
                Change::Present => {
                    let rotation = self.whereabouts(&state, time_ms).facing().rotation();
                    let is_led = state.travel.as_ref().is_some_and(|it| it.steers) || state.excursion.is_some();
                    state.front = is_led.then_some(rotation);
                }
                Change::Show(is_visible) => state.is_visible = *is_visible,
            }
            self.entries[index].after = state;
        }
    }
}
