//! What catches a character's attention: things that move, things that are selected, and its sensors.

use glam::Vec3;
use pml_schema::{ActionKind, Animate, BodyAction, Keyword, Manner};

use super::mind::{Awaiter, Mind, Moment};
use super::{Output, Thing, write};
use crate::competition::{Clip, Orientation, Parts};
use crate::emotivector::Seen;

/// A glance is renewed for as long as the thing moves.
const GLANCE_MS: f64 = 1300.0;
const BETWEEN_GLANCES_MS: f64 = 600.0;
/// How long it faces what the user has selected.
const REGARD_MS: f64 = 3000.0;
/// In radians: no one shuffles round for less, and no one looks further aside out of curiosity.
const LEAST_TURN: f32 = 0.35;
const FURTHEST_LOOK: f32 = 1.65;
/// Metres. What is larger is the set, and what is nearer is in its own hand.
const LARGEST_THING: f32 = 2.5;
const NEAREST_THING: f32 = 0.35;

impl Moment<'_> {
    /// From its eyes, in its own space.
    fn offset(&self, point: Vec3) -> Vec3 {
        self.body.facing.inverse() * (point - self.eyes)
    }

    fn bearing(&self, point: Vec3) -> f32 {
        let offset = self.offset(point);
        offset.x.atan2(offset.z).abs()
    }

    pub(super) fn near(&self) -> impl Iterator<Item = &Thing> + Clone {
        self.near.iter().map(|&index| &self.scene.things[index])
    }

    fn sights(&self) -> impl Iterator<Item = &Thing> {
        let is_apart = |thing: &Thing| (thing.centre - self.eyes).with_y(0.0).length() > NEAREST_THING;
        self.near().filter(move |it| it.radius > 0.0 && it.radius < LARGEST_THING && is_apart(it))
    }

    fn can_turn(&self) -> bool {
        self.body.orientation == Orientation::Standing && self.body.engagement.is_none_or(|it| !it.has_errands)
    }
}

impl Mind {
    /// Keeps something in view to be curious about.
    pub(super) fn wonder(&mut self, at: &Moment) {
        let is_in_view = |thing: &&Thing| at.body.gaze > 0.0 && at.bearing(thing.centre) < FURTHEST_LOOK;
        let ids: Vec<&String> = at.sights().filter(is_in_view).map(|thing| &thing.id).collect();
        if self.situation.curiosity.as_ref().is_none_or(|id| !ids.contains(&id)) {
            self.situation.curiosity = self.random.choice(ids).cloned();
        }
    }

    pub(super) fn glance(&mut self, at: &mut Moment) {
        // Its own movement changes every cell, and is no news.
        if at.body.is_moving || at.body.is_still || at.body.gaze <= 0.0 {
            return self.vision.forget();
        }
        let things: Vec<Seen> =
            at.sights().map(|it| Seen { id: &it.id, offset: at.offset(it.centre).into(), radius: it.radius }).collect();
        let glance = self.vision.look(&things).filter(|glance| at.sights().any(|thing| thing.id == glance.id));
        let is_free = self.occupied_until_ms.is_none_or(|until_ms| until_ms <= at.now_ms)
            && at.body.engagement.is_none_or(|it| it.free_ms > GLANCE_MS)
            && !at.body.held.overlaps(Parts::HEAD)
            && at.now_ms >= self.next_glance_ms;
        let is_listening = self.situation.holds_attention(at.now_ms) || at.scene.has_speech();
        if let Some(glance) = glance.filter(|_| is_free && !is_listening) {
            self.next_glance_ms = at.now_ms + BETWEEN_GLANCES_MS / f64::from(at.body.gaze);
            let gaze = write::look("gaze", &glance.id, GLANCE_MS, glance.speed);
            self.perform(write::group(&self.id, vec![gaze], false), None, at);
        }
    }

    /// Reports each sensation, hands it to ALMA, and acts out the most salient.
    pub(super) fn react(&mut self, at: &mut Moment) {
        let shown = self.senses.attend();
        for felt in &shown {
            self.report(&format!("sensation.{}", felt.sensor), felt.percept.sensation.as_str(), at);
            at.outputs.push(Output::Appraise(felt.appraisal(&self.id)));
        }
        let Some(last) = shown.last() else { return };
        // Of several moves of one sensor, only the last still stands.
        let standing = shown.iter().filter(|felt| felt.sensor != last.sensor).chain([last]);
        let Some(felt) = standing.max_by(|a, b| a.percept.salience().total_cmp(&b.percept.salience())) else { return };
        let direction = felt.percept.reward.partial_cmp(&0.0).filter(|it| it.is_ne());
        let direction = direction.map(|it| if it.is_gt() { "closer" } else { "further" });
        let occasions = direction.into_iter().chain([felt.percept.sensation.as_str()]);
        let names = occasions.filter_map(|occasion| self.repertoire.reactions.get(occasion)).flatten();
        let mut length_ms = 0.0_f64;
        let play = |name: &String| {
            length_ms = length_ms.max(self.clip_if_free(name, at)?.length_ms);
            Some(write::animate(Animate { track: None, ..write::gesture(name, Manner::default()) }))
        };
        let kinds: Vec<ActionKind> = names.filter_map(play).collect();
        if !kinds.is_empty() && !at.body.is_still && at.body.vigour > 0.0 {
            self.interrupt(at);
            self.occupied_until_ms = Some(at.now_ms + length_ms);
            self.perform(write::group(&self.id, kinds, false), None, at);
        }
    }

    /// Turns to what the user has selected. Unless a script leads it on, it then turns back.
    pub(super) fn face(&mut self, id: &str, at: &mut Moment) {
        let Some(thing) = at.scene.things.iter().find(|thing| thing.id == id) else { return };
        if at.body.is_still || at.body.gaze <= 0.0 {
            return;
        }
        self.interrupt(at);
        let mut kinds = vec![write::look("turn", id, REGARD_MS, 1.0)];
        if at.can_turn() && at.bearing(thing.centre) > LEAST_TURN {
            let (home, facing) = *self.home.get_or_insert((at.body.position, at.body.facing));
            let before =
                if self.has_strayed { write::VIEWER.into() } else { write::point(write::far_ahead(home, facing)) };
            kinds = vec![write::errand(BodyAction::Turn, Some(id)), write::look("gaze", id, REGARD_MS, 1.0)];
            let goes_on = self.runner.has_scripts() && self.states.state() == crate::script::OutputState::Nca;
            kinds.extend((!goes_on).then(|| write::errand(BodyAction::Turn, Some(&before))));
            self.has_strayed = true;
        }
        self.occupy(kinds, at);
    }

    /// One that a document has placed stays as it was placed.
    pub(super) fn face_viewer(&mut self, at: &mut Moment) {
        let is_turned_away = at.body.is_moving || at.bearing(at.scene.viewer) > LEAST_TURN;
        if self.has_strayed && is_turned_away && at.can_turn() && !at.body.is_still {
            self.occupy(vec![write::errand(BodyAction::Turn, Some(write::VIEWER))], at);
        }
    }

    fn occupy(&mut self, kinds: Vec<ActionKind>, at: &mut Moment) {
        self.occupied_until_ms = Some(f64::INFINITY);
        self.perform(write::group(&self.id, kinds, true), Some(Awaiter::Occupation), at);
    }

    pub(super) fn clip(&self, name: &str) -> Option<&Clip> {
        self.clips.iter().find(|(own, _)| own == name).map(|(_, clip)| clip)
    }

    fn clip_if_free(&self, name: &str, at: &Moment) -> Option<Clip> {
        let clip = self.clip(name)?;
        let has_time = at.body.engagement.is_none_or(|it| it.free_ms > clip.length_ms);
        (has_time && !at.body.held.overlaps(clip.parts)).then_some(*clip)
    }
}
