//! What a character does with its own time: scripts, and the competition in their waits.

use glam::{Quat, Vec3};
use pml_schema::{ActionKind, Animate, BodyAction, Manner};

use super::mind::{Awaiter, Mind, Moment};
use super::situation::Situation;
use super::{Body, Output, Performance, Scene, write};
use crate::competition::{Context, Parts, Place, State, Stratum, Turn};
use crate::script::{Command, OutputState, Stamped};

/// Within so many metres a character is at a place.
const NEAR: f32 = 0.4;
/// Metres that a stroll keeps from other characters.
const ELBOW_ROOM: f32 = 0.8;
/// The pointer has come to rest on an object after this long.
const POINTED_MS: f64 = 1000.0;

impl Mind {
    pub(super) fn go_about_business(&mut self, at: &mut Moment, is_tick: bool) {
        self.behaviour.take_if(|(_, time)| time.end <= at.now_ms);
        let is_asked_to = self.recital.is_some();
        if at.body.is_still && !is_asked_to && self.occupied_until_ms.is_none() {
            self.interrupt(at);
        }
        if let Some(until_ms) = self.occupied_until_ms {
            let is_held = at.body.engagement.is_some() || at.body.is_moving || (at.body.is_still && !is_asked_to);
            if is_held || at.now_ms < until_ms {
                return;
            }
            self.occupied_until_ms = None;
            self.home.get_or_insert((at.body.position, at.body.facing));
            self.competition.resume(self.whereabouts(at), at.now_ms);
            self.runner.restart(self.states.state(), at.now_ms);
        }
        while let Some(Stamped { command, .. }) = self.runner.poll(at.now_ms) {
            self.carry_out(command, at);
        }
        self.compete(at, is_tick);
    }

    fn carry_out(&mut self, command: Command, at: &mut Moment) {
        match command {
            Command::Begin { script } => self.report("script", script, at),
            Command::End { .. } if self.states.state() == OutputState::Nca => {
                self.recital = self.recital.map(|left| left.saturating_sub(1));
                if self.recital.take_if(|left| *left == 0).is_some() {
                    at.outputs.push(Output::Recited { character: self.id.clone() });
                }
            }
            Command::End { .. } => {}
            Command::Skipped(reason) => at.outputs.push(Output::Warning(format!("{}: {reason}", self.id))),
            Command::Animate { name, lasts_ms, speed, priority, shown_ms } => {
                let (dur, track) = (Some(lasts_ms), Some(priority));
                let animate =
                    Animate { dur, speed: Some(speed as f32), track, ..write::gesture(&name, Manner::default()) };
                let cut_ms = (shown_ms + 1.0 < f64::from(lasts_ms) / speed).then_some(shown_ms);
                let it = self.performance(write::group(&self.id, vec![write::animate(animate)], false), None);
                at.outputs.push(Output::Perform(Performance { cut_ms, is_scripted: true, ..it }));
            }
            Command::Do(verb, name) => {
                self.has_strayed |= verb.is_errand();
                let awaiter = verb.is_errand().then_some(Awaiter::Script);
                let it = self.performance(write::command(&self.id, verb, &name.into()), awaiter);
                at.outputs.push(Output::Perform(Performance { is_scripted: true, ..it }));
            }
        }
    }

    fn compete(&mut self, at: &mut Moment, is_tick: bool) {
        if self.runner.waits_until_ms().is_none() {
            return self.competition.suspend();
        }
        let is_misplaced = self.competition.state().orientation != at.body.orientation && self.behaviour.is_none();
        if self.competition.is_interrupted() || is_misplaced {
            self.competition.resume(self.whereabouts(at), at.now_ms);
        }
        if is_tick {
            self.wonder(at);
            self.situation.blocked = self.blocked_places(at);
        }
        let situation = std::mem::take(&mut self.situation);
        let context = self.context(&situation, at.now_ms, at.scene, at.body);
        if is_tick {
            self.competition.round(at.now_ms, &context);
        }
        let turn = self.competition.start_due(at.now_ms, &context);
        self.situation = situation;
        self.situation.curiosity.take_if(|_| turn.as_ref().is_some_and(|turn| turn.target.is_some()));
        if let Some(turn) = turn.filter(|turn| turn.stratum != Stratum::Null) {
            self.play(&turn, at);
        }
    }

    fn play(&mut self, turn: &Turn, at: &mut Moment) {
        let it = &self.repertoire.behaviours[turn.index];
        let group = write::turn(&self.id, it, turn, |place| self.walk_to(place, at));
        self.has_strayed |= it.to_position.is_some();
        self.behaviour = Some((turn.name.clone(), at.now_ms..at.now_ms + turn.length_ms));
        self.report("behaviour", &turn.name, at);
        self.perform(group, Some(Awaiter::Competition), at);
    }

    pub(super) fn context<'a>(&self, situation: &'a Situation, now_ms: f64, scene: &Scene, body: &Body) -> Context<'a> {
        let is_there = |id: &&str| *id != self.id && scene.things.iter().any(|thing| thing.id == *id);
        let pointer = situation.get("pointer").filter(is_there).filter(|_| body.gaze > 0.0);
        let pointed_ms = pointer.map_or(0.0, |_| situation.pointed_ms(now_ms));
        let focus = situation.get("task.focus").filter(is_there).filter(|_| body.gaze > 0.0);
        Context {
            facts: &situation.facts,
            idle_share: situation.idle_share(now_ms, self.repertoire.settings.allowance_ms),
            state: self.states.state(),
            roam: f64::from(body.roam),
            is_listening: situation.holds_attention(now_ms) || scene.has_speech(),
            pointed_ms,
            target: pointer.filter(|_| pointed_ms >= POINTED_MS).or(focus).or(situation.curiosity.as_deref()),
            vigour: f64::from(body.vigour),
            claimed: if body.is_moving && self.behaviour.is_none() { Parts::ALL } else { body.held | body.busy },
            peers: &situation.peers,
            blocked: &situation.blocked,
            free_until_ms: self.runner.waits_until_ms().unwrap_or(now_ms),
        }
    }

    /// Its state as the competition knows states.
    fn whereabouts(&self, at: &Moment) -> State {
        let names = [State::HOME].into_iter().chain(self.repertoire.places.keys().map(String::as_str));
        let is_at = |name: &&str| {
            self.locate(name, at)
                .is_some_and(|(point, radius)| (point - at.body.position).with_y(0.0).length() < NEAR + 2.0 * radius)
        };
        let position = names.into_iter().find(is_at).unwrap_or(State::ELSEWHERE).into();
        State { position, orientation: at.body.orientation }
    }

    /// The way home is never barred, or it might stay away for good.
    fn blocked_places(&self, at: &Moment) -> Vec<String> {
        let others = at.near().filter(|thing| thing.id != self.id).flat_map(|thing| &thing.body);
        let is_blocked = |name: &&String| {
            let Some((goal, _)) = self.locate(name, at) else { return true };
            let way = (goal - at.body.position).with_y(0.0);
            others.clone().map(|other| (other.position - at.body.position).with_y(0.0)).any(|other| {
                let share = other.dot(way) / way.length_squared().max(f32::EPSILON);
                share > 0.0 && other.distance(way * share.min(1.0)) < ELBOW_ROOM
            })
        };
        self.repertoire.places.keys().filter(is_blocked).cloned().collect()
    }

    /// A place, and the radius of what is there.
    fn locate(&self, place: &str, at: &Moment) -> Option<(Vec3, f32)> {
        let (home, facing) = self.home?;
        match self.repertoire.places.get(place) {
            Some(&Place::Offset([left, ahead])) => Some((home + facing * Vec3::new(left, 0.0, ahead), 0.0)),
            Some(Place::Element(id)) => at.scene.things.iter().find(|it| it.id == *id).map(|it| (it.centre, it.radius)),
            None => Some((home, 0.0)),
        }
    }

    fn walk_to(&self, place: &str, at: &Moment) -> Vec<ActionKind> {
        if let Some(Place::Element(id)) = self.repertoire.places.get(place) {
            return vec![write::errand(BodyAction::Walk, Some(id))];
        }
        let (home, facing) = self.home.unwrap_or((Vec3::ZERO, Quat::IDENTITY));
        let goal = self.locate(place, at).map_or(home, |(point, _)| point);
        let steps = [(BodyAction::Walk, goal), (BodyAction::Turn, write::far_ahead(home, facing))];
        steps.map(|(kind, point)| write::errand(kind, Some(&write::point(point)))).into()
    }
}
