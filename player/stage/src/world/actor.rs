//! A character or object on stage.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use glam::Vec3;
use pml_characters::props::Prop;
use pml_messages::{Action, ActionKind, Figure, Id, Instance, Released, Speech, Target};
use pml_motion::{Performer, Role, Side, Surroundings, Transform, Utterance, seed_of};

use super::demeanour::Demeanour;
use super::idling::Idling;
use super::tints::Tints;
use super::voice;

pub(super) struct Actor {
    pub figure: Arc<Figure>,
    /// Which of the bundled props it is.
    pub prop: Option<Prop>,
    pub is_character: bool,
    pub is_visible: bool,
    pub performer: Performer,
    pub tints: Tints,
    pub demeanour: Demeanour,
    /// As of the last step: what a gesture has taken out, in which hand, and its size.
    pub pocketed: Option<(&'static str, Side, f32)>,
    /// Whether it has been put back to rest after a panic, and nobody has been told yet.
    pub has_faulted: bool,
    /// Whether it listens to the user, or thinks about its answer.
    pub is_attending: bool,
    idling: Idling,
    seed: u64,
    still: bool,
}

impl Actor {
    pub fn new(figure: &Arc<Figure>, is_character: bool, seed: u64, still: bool) -> Actor {
        let liveliness = if still || !is_character { figure.liveliness.stilled() } else { figure.liveliness };
        Actor {
            figure: figure.clone(),
            prop: Prop::of(&figure.model),
            is_character,
            is_visible: true,
            performer: Performer::new(figure.model.armature.clone(), seed, liveliness),
            tints: Tints::default(),
            demeanour: Demeanour::default(),
            pocketed: None,
            idling: Idling::new(seed_of(seed, "idle list")),
            has_faulted: false,
            is_attending: false,
            seed,
            still,
        }
    }

    /// If `work` panics, the actor forgets all that it was doing.
    pub fn guarded<T>(&mut self, work: impl FnOnce(&mut Actor) -> T) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        if outcome.is_err() {
            let at_rest = Actor::new(&self.figure, self.is_character, self.seed, self.still);
            *self = Actor { is_visible: self.is_visible, has_faulted: true, ..at_rest };
        }
        outcome.ok()
    }

    /// Takes what can be told ahead of time. For the start of an idle list, returns the owner of its animations.
    pub fn expect(&mut self, run: u64, action: &Action, start_ms: f64, waits_for_sound: bool) -> Option<u64> {
        match &action.kind {
            ActionKind::Speak(speech) => self.speak(run, speech, start_ms, waits_for_sound),
            ActionKind::Animate(animation, target) => {
                self.performer.play(run, animation.clone(), target.clone(), start_ms)
            }
            ActionKind::Complexion { complexion, intensity } => {
                self.tints.add(run, complexion, *intensity, start_ms, action.dur_ms)
            }
            ActionKind::StartIdleList(list) => return Some(self.idling.expect(list, start_ms, &mut self.performer)),
            ActionKind::Release(_)
            | ActionKind::Liveliness(_)
            | ActionKind::Affect { .. }
            | ActionKind::StopIdleList(_)
            | ActionKind::Pause
            | ActionKind::Show
            | ActionKind::Hide
            | ActionKind::Transform { .. }
            | ActionKind::Body(..)
            | ActionKind::SetCamera(_)
            | ActionKind::Control(..)
            | ActionKind::Medium(..) => {}
        }
        None
    }

    fn speak(&mut self, run: u64, speech: &Speech, start_ms: f64, waits_for_sound: bool) {
        let mut utterance = Utterance::new(Some(voice::of(&speech.sound, waits_for_sound)));
        utterance.revise(speech.revised.iter().map(|phoneme| phoneme.dur_ms).sum());
        for phoneme in speech.revised.iter().chain(&speech.phonemes) {
            let own = self.figure.viseme_overrides.iter().find(|(id, _)| **id == *phoneme.id);
            utterance.push(&phoneme.id, phoneme.dur_ms, phoneme.stressed, own.map(|(_, shape)| shape.clone()));
        }
        self.performer.speak(run, utterance, start_ms);
        for part in &speech.accompaniment {
            self.performer.play(run, part.animation.clone(), part.target.clone(), start_ms + f64::from(part.begin_ms));
        }
    }

    /// Does what takes effect in an instant.
    pub fn carry_out(&mut self, kind: &ActionKind, at_ms: f64, idler: Option<u64>) {
        match kind {
            ActionKind::Release(Released::Gaze) => self.performer.release(Some(Role::Gaze), at_ms),
            ActionKind::Release(Released::Face) => self.performer.release(Some(Role::Face), at_ms),
            ActionKind::Release(Released::Posture) => self.performer.release(Some(Role::Posture), at_ms),
            ActionKind::Release(Released::All) => self.performer.release(None, at_ms),
            ActionKind::Liveliness(change) => self.performer.liveliness = change.apply(self.performer.liveliness),
            ActionKind::StartIdleList(list) => {
                if let Some(owner) = idler {
                    self.idling.start(list, owner, at_ms, &mut self.performer);
                }
            }
            ActionKind::StopIdleList(id) => self.idling.stop(id.as_deref(), at_ms, &mut self.performer),
            ActionKind::Show => self.is_visible = true,
            ActionKind::Hide => self.is_visible = false,
            // The performer was told of these ahead of time.
            ActionKind::Speak(_) | ActionKind::Animate(..) | ActionKind::Complexion { .. } | ActionKind::Pause => {}
            // These arrive as displays and courses.
            ActionKind::Release(Released::Affect)
            | ActionKind::Affect { .. }
            | ActionKind::Transform { .. }
            | ActionKind::Body(..) => {}
            // These are not the actor's.
            ActionKind::SetCamera(_) | ActionKind::Control(..) | ActionKind::Medium(..) => {}
        }
    }

    pub fn stop(&mut self, owner: u64, at_ms: f64) {
        self.performer.stop(owner, at_ms);
        self.tints.stop(owner, at_ms);
    }

    /// `locate` and `attention` are in world space.
    pub fn step(
        &mut self,
        now_ms: f64,
        placement: &Transform,
        locate: &dyn Fn(&Target) -> Option<Vec3>,
        attention: Option<Vec3>,
    ) {
        let own_from_world = placement.to_affine().inverse();
        // A scale of zero has no inverse.
        let own = |point: Vec3| Some(own_from_world.transform_point3(point)).filter(|point| point.is_finite());
        let attention = if self.is_character && !self.still { attention.and_then(own) } else { None };
        self.idling.advance(now_ms, self.is_attending, &mut self.performer);
        self.tints.advance(now_ms);
        self.demeanour.advance(now_ms, &mut self.performer, &mut self.tints.showing);
        self.performer.step(now_ms, &Surroundings { locate: &|target| locate(target).and_then(own), attention });
        self.performer.follow_through(placement.to_affine());
        self.pocketed = self.performer.prop();
    }

    /// Makes `instances[index]` its own, reusing the memory that is there.
    pub fn claim(&self, id: &Id, instances: &mut Vec<Instance>, index: usize) {
        let (model, is_character) = (&self.figure.model, self.is_character);
        match instances.get_mut(index) {
            Some(it) if Arc::ptr_eq(&it.id, id) && Arc::ptr_eq(&it.model, model) => it.is_character = is_character,
            Some(it) => (it.id, it.model, it.is_character) = (id.clone(), model.clone(), is_character),
            None => instances.push(Instance::new(id.clone(), model.clone(), is_character)),
        }
    }

    /// Writes itself to the instance that it has claimed.
    pub fn draw(&self, placement: &Transform, instance: &mut Instance) {
        self.performer.write_nodes(placement.to_affine(), &mut instance.world_from_node);
        self.performer.write_morphs(&mut instance.morph_weights);
        instance.complexions.clone_from(&self.tints.showing);
        instance.weeping_ms = self.demeanour.weeping_ms;
        if self.prop == Some(Prop::Screen) {
            super::scenery::stand_on_floor(instance);
        }
    }
}
