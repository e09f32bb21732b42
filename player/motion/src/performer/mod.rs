//! The playback state of one character or prop: animations and speech in, a pose and a face out.

mod aim;
mod blend_arm;
mod blend_trunk;
mod blink;
mod clearance;
mod envelope;
mod face;
mod gaze;
mod gesture;
mod glances;
mod governor;
mod layer;
mod legs;
mod life;
mod lips;
mod posing;
mod tracks;

use std::sync::{Arc, LazyLock};

use glam::{Affine3A, Vec3};
pub use lips::Utterance;

use self::blink::Blink;
use self::envelope::Part;
use self::face::Face;
use self::layer::{Content, Order};
use self::lips::Lips;
use self::posing::{Occasion, Posing};
use self::tracks::Tracks;
use crate::{Animation, Armature, Body, Joints, Movement, PerBone, Role, Target, Transform, Viseme};

/// Amounts of a character's own life: 0 is off and 1 is the usual amount.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Liveliness {
    pub blink: f32,
    pub breathe: f32,
    /// Sway, shifts of weight and small movements of the head.
    pub idle: f32,
    /// Glances and small saccades.
    pub gaze: f32,
    /// How much two plays of one gesture differ.
    pub variation: f32,
    /// The pace of all of the above.
    pub tempo: f32,
}

impl Default for Liveliness {
    fn default() -> Self {
        Liveliness { blink: 1.0, breathe: 1.0, idle: 1.0, gaze: 1.0, variation: 1.0, tempo: 1.0 }
    }
}

impl Liveliness {
    /// With nothing but what is asked for.
    pub fn stilled(self) -> Liveliness {
        Liveliness { blink: 0.0, breathe: 0.0, idle: 0.0, gaze: 0.0, ..self }
    }
}

/// What a performer needs to know of the world in one frame. Points are in character space.
pub struct Surroundings<'a> {
    pub locate: &'a dyn Fn(&Target) -> Option<Vec3>,
    /// What the character looks at when told nothing; `None` is straight ahead.
    pub attention: Option<Vec3>,
}

/// The seed of a subsystem's own random stream.
pub fn stream(seed: u64, name: &str) -> u64 {
    name.bytes().fold(seed, |seed, byte| fastrand::Rng::with_seed(seed ^ u64::from(byte)).u64(..))
}

#[derive(Debug)]
pub struct Performer {
    pub liveliness: Liveliness,
    armature: Arc<Armature>,
    tracks: Tracks,
    /// `None` for what is no humanoid.
    posing: Option<Box<Posing>>,
    lips: Lips,
    blink: Blink,
    face: Face,
    /// Draws the seed of each form that is asked for, and of each automatic one.
    variations: [fastrand::Rng; 2],
    locals: Vec<Transform>,
    now_ms: Option<f64>,
}

impl Performer {
    pub fn new(armature: Arc<Armature>, seed: u64, liveliness: Liveliness) -> Performer {
        Performer {
            liveliness,
            tracks: Tracks::default(),
            posing: armature.rig.as_ref().map(|rig| Box::new(Posing::new(&rig.body, seed, &liveliness))),
            lips: Lips::default(),
            blink: Blink::new(stream(seed, "blink")),
            face: Face::new(&armature),
            variations: ["gestures", "automatic"].map(|name| fastrand::Rng::with_seed(stream(seed, name))),
            locals: armature.skeleton.rest_locals(),
            now_ms: None,
            armature,
        }
    }

    /// Plays an animation from `start_ms`. Told ahead of time, one gesture can flow into the next.
    pub fn play(&mut self, owner: u64, animation: Animation, target: Option<Target>, start_ms: f64) {
        let is_form = matches!(animation.movement, Movement::Form(_));
        let seed = if is_form { self.variations[usize::from(animation.automatic)].u64(..) } else { 0 };
        self.tracks.add(Order { owner, animation, target, start_ms, seed });
    }

    pub fn speak(&mut self, owner: u64, utterance: Utterance, start_ms: f64) {
        self.lips.speak(owner, utterance, start_ms, self.now_ms.unwrap_or(f64::MIN).min(start_ms));
    }

    /// Blends out of all that `owner` has asked for, and drops what has yet to begin.
    pub fn stop(&mut self, owner: u64, at_ms: f64) {
        self.tracks.stop(owner, at_ms);
        self.lips.stop(owner, at_ms);
    }

    /// Ends the gazes, faces or postures that began before `at_ms`; without a role, all of them and any held gesture.
    pub fn release(&mut self, role: Option<Role>, at_ms: f64) {
        self.tracks.release(role, at_ms);
    }

    pub fn step(&mut self, now_ms: f64, surroundings: &Surroundings) {
        /// Forms move nothing on what is no humanoid, but their faces and their timing still count.
        static ANY_BODY: LazyLock<Body> = LazyLock::new(Body::average);
        let last_ms = self.now_ms.replace(now_ms);
        let dt_ms = last_ms.map(|last_ms| (now_ms - last_ms).max(0.0) as f32);
        let body = self.armature.rig.as_ref().map_or_else(|| &*ANY_BODY, |rig| &rig.body);
        self.tracks.admit(now_ms, body, self.liveliness.variation, surroundings.locate);
        self.tracks.advance(last_ms.unwrap_or(f64::MIN), now_ms, surroundings.locate);
        self.lips.advance(now_ms);
        let (tracks, voicing, liveliness) = (&self.tracks, &self.lips.voicing, &self.liveliness);
        if let Some(posing) = &mut self.posing {
            posing.step(
                body,
                &Occasion { now_ms, dt_ms, tracks, voicing, liveliness, attention: surroundings.attention },
            );
        }

        self.face.express(
            self.posing.as_ref().map_or((0.0, 0.0), |posing| posing.life.face()),
            tracks.begun(now_ms),
            now_ms,
        );
        self.face.speak(voicing);
        let (eyes, shifted) =
            self.posing.as_ref().map_or_else(Default::default, |posing| (posing.gaze.in_head, posing.gaze.shifted));
        let rate = liveliness.blink * liveliness.tempo;
        self.face.move_lids(eyes, self.blink.advance(dt_ms.unwrap_or(0.0), rate, voicing.speaking > 0.0, shifted));
        self.move_nodes(now_ms);
    }

    /// Clips move whatever is no humanoid bone, node by node.
    fn move_nodes(&mut self, now_ms: f64) {
        for (local, node) in self.locals.iter_mut().zip(&self.armature.skeleton.nodes) {
            *local = node.rest;
        }
        for layer in self.tracks.begun(now_ms) {
            let Content::Clip(play) = &layer.content else { continue };
            let weight = layer.weight(Part::Nodes, now_ms);
            for &(source, own) in &play.clip.nodes {
                self.locals[own] = self.locals[own].lerp(&play.sample.locals[source], weight);
            }
        }
    }

    /// Places each of the model's nodes.
    pub fn write_nodes(&self, world_from_character: Affine3A, world_from_node: &mut Vec<Affine3A>) {
        let skeleton = &self.armature.skeleton;
        match self.armature.rig.as_ref().zip(self.joints()) {
            Some((rig, joints)) => rig.to_world(skeleton, world_from_character, joints, &self.locals, world_from_node),
            None => skeleton.to_world(world_from_character, &self.locals, world_from_node),
        }
    }

    /// The weight of each of the model's morphs.
    pub fn write_morphs(&self, morph_weights: &mut Vec<f32>) {
        self.face.write(&self.armature, morph_weights);
    }

    /// `None` for what is no humanoid.
    pub fn joints(&self) -> Option<&Joints> {
        self.posing.as_ref().map(|posing| &posing.joints)
    }

    /// The origin and direction of the ray from between the eyes, in character space.
    pub fn gaze(&self) -> Option<(Vec3, Vec3)> {
        self.posing.as_ref().map(|posing| (posing.joints.between_eyes(), posing.gaze.direction))
    }

    /// In the order of [`Viseme::ALL`].
    pub fn visemes(&self) -> [f32; Viseme::COUNT] {
        self.face.visemes(&self.lips.voicing)
    }

    pub fn is_speaking(&self) -> bool {
        self.lips.voicing.speaking > 0.0
    }

    /// Each bone's winning track.
    pub fn winning_tracks(&self) -> PerBone<u8> {
        self.tracks.winners(self.now_ms.unwrap_or(0.0))
    }

    /// The names of the entries and clips that are running.
    pub fn playing(&self) -> impl Iterator<Item = &Arc<str>> {
        let now_ms = self.now_ms.unwrap_or(0.0);
        self.tracks.layers.iter().filter(move |layer| layer.is_playing(now_ms)).map(|layer| &layer.order.animation.name)
    }
}
