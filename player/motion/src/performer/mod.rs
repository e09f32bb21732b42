//! The playback state of one character or prop: animations and speech in, a pose and a face out.

mod aim;
mod arm_swing;
mod blend_arm;
mod blend_trunk;
mod blink;
mod clearance;
mod emotion_body;
mod envelope;
mod face;
mod feeling;
mod gaze;
mod gesture;
mod glances;
mod journey_track;
#[deny(clippy::wildcard_enum_match_arm)]
mod layer;
mod legs;
mod life;
mod lips;
mod posing;
mod sitting;
mod speed_limit;
mod syllables;
mod touch;
mod tracks;

use std::sync::{Arc, LazyLock};

use glam::{Affine3A, Quat, Vec3};
pub use lips::Utterance;
pub use syllables::Voice;

use self::blink::Blink;
use self::envelope::Part;
use self::face::{EMOTION_TRACK, Face};
use self::layer::{Playback, Request};
use self::lips::Lips;
use self::posing::{PoseInput, Posing};
use self::tracks::Tracks;
use crate::secondary::Sway;
use crate::{Animation, Armature, Body, Carriage, Joints, Locals, Movement, PerBone, Role, Side, Target, Viseme};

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
    /// How much speech moves the body: a third is a newsreader and 2 an enthusiast.
    pub expressiveness: f32,
    /// The pace of all of the above.
    pub tempo: f32,
}

impl Default for Liveliness {
    fn default() -> Self {
        Liveliness { blink: 1.0, breathe: 1.0, idle: 1.0, gaze: 1.0, variation: 1.0, expressiveness: 1.0, tempo: 1.0 }
    }
}

impl Liveliness {
    /// With nothing but what is asked for.
    pub fn stilled(self) -> Liveliness {
        Liveliness { blink: 0.0, breathe: 0.0, idle: 0.0, gaze: 0.0, ..self }
    }
}

/// An amount as a factor on angles: above 1 it grows ever more slowly, so that no amount bends a body out of shape.
fn strength(amount: f32) -> f32 {
    if amount <= 1.0 { amount } else { 2.0 - 1.0 / amount }
}

/// What a performer needs to know of the world in one frame. Points are in character space.
pub struct Surroundings<'a> {
    pub locate: &'a dyn Fn(&Target) -> Option<Vec3>,
    /// What the character looks at when told nothing; `None` is straight ahead.
    pub attention: Option<Vec3>,
}

/// The seed of a subsystem's own random stream.
pub fn seed_of(seed: u64, name: &str) -> u64 {
    name.bytes().fold(seed, |seed, byte| fastrand::Rng::with_seed(seed ^ u64::from(byte)).u64(..))
}

#[derive(Debug)]
pub struct Performer {
    pub liveliness: Liveliness,
    /// While another has the turn, it keeps its eyes on them and its feet still.
    pub is_listening: bool,
    armature: Arc<Armature>,
    tracks: Tracks,
    /// `None` for what is no humanoid.
    posing: Option<Box<Posing>>,
    lips: Lips,
    blink: Blink,
    face: Face,
    /// The mood's factors on `liveliness`: for blinks and for breathing.
    vigour: (f32, f32),
    /// Draws the seed of each gesture that is asked for, and of each automatic one.
    variations: [fastrand::Rng; 2],
    /// Of every node, though a rig places its bones by `posing`.
    locals: Locals,
    /// What `locals` return to in each frame, once a clip or `sway` has moved them.
    rest: Option<Locals>,
    sway: Option<Box<Sway>>,
    now_ms: Option<f64>,
}

impl Performer {
    pub fn new(armature: Arc<Armature>, seed: u64, liveliness: Liveliness) -> Performer {
        Performer {
            liveliness,
            is_listening: false,
            tracks: Tracks::default(),
            posing: armature
                .rig
                .as_ref()
                .map(|rig| Box::new(Posing::new(&rig.body, armature.style, seed, &liveliness))),
            lips: Lips::default(),
            blink: Blink::new(seed_of(seed, "blink")),
            face: Face::new(&armature),
            vigour: (1.0, 1.0),
            variations: ["gestures", "automatic"].map(|name| fastrand::Rng::with_seed(seed_of(seed, name))),
            locals: Locals::at_rest(&armature.skeleton),
            rest: None,
            sway: Sway::new(&armature),
            now_ms: None,
            armature,
        }
    }

    /// Plays an animation from `start_ms`. Told ahead of time, one gesture can flow into the next.
    pub fn play(&mut self, owner: u64, animation: Animation, target: Option<Target>, start_ms: f64) {
        let varies = matches!(animation.movement, Movement::Form(_) | Movement::Point | Movement::Reach);
        let seed = if varies { self.variations[usize::from(animation.automatic)].u64(..) } else { 0 };
        self.tracks.add(Request { owner, animation, target, start_ms, seed });
    }

    pub fn speak(&mut self, owner: u64, utterance: Utterance, start_ms: f64) {
        self.lips.speak(owner, utterance, start_ms, self.now_ms.unwrap_or(f64::MIN).min(start_ms));
    }

    /// Moves smoothly to the sum of these named faces, each at its intensity. Any face that is asked for hides them.
    /// `blink` and `breathe` are factors on [`Liveliness`].
    pub fn feel(
        &mut self,
        faces: impl IntoIterator<Item = (Arc<str>, Arc<crate::Expression>, f32)>,
        blink: f32,
        breathe: f32,
    ) {
        self.face.feeling.set(faces);
        self.vigour = (blink, breathe);
    }

    /// Gives an animation that was asked for with a long hold its real length.
    pub fn shorten(&mut self, owner: u64, name: &str, start_ms: f64, dur_ms: u32) {
        self.tracks.shorten(owner, name, start_ms, dur_ms, self.now_ms.unwrap_or(start_ms));
    }

    /// Blends out of all that `owner` has asked for, and drops what has yet to begin.
    pub fn stop(&mut self, owner: u64, at_ms: f64) {
        self.tracks.stop(owner, at_ms);
        self.lips.stop(owner, at_ms);
    }

    /// Pauses the speech of `owner` at `at_ms`, and has all that it has yet to begin come `by_ms` later.
    pub fn delay(&mut self, owner: u64, at_ms: f64, by_ms: f64) {
        self.tracks.delay(owner, at_ms, by_ms, self.now_ms.unwrap_or(at_ms));
        self.lips.delay(owner, at_ms, by_ms);
    }

    /// Ends the gazes, faces or postures that began before `at_ms`; without a role, all of them and any held gesture.
    pub fn release(&mut self, role: Option<Role>, at_ms: f64) {
        self.tracks.release(role, at_ms);
    }

    /// For the next step: what a journey asks of the body, and the width in metres of what the left and the right
    /// hand hold.
    pub fn set_journey(&mut self, carriage: Option<Carriage>, holds: [Option<f32>; 2]) {
        if let Some(posing) = &mut self.posing {
            posing.journey.carriage = carriage;
            posing.journey.holds = holds;
        }
    }

    /// For the next step: the tops within reach, in character space.
    pub fn set_tops(&mut self, tops: [Option<crate::Top>; 4]) {
        if let Some(posing) = &mut self.posing {
            posing.clearance.tops = tops;
        }
    }

    pub fn step(&mut self, now_ms: f64, surroundings: &Surroundings) {
        /// Forms move nothing on what is no humanoid, but their faces and their timing still count.
        static ANY_BODY: LazyLock<Body> = LazyLock::new(Body::average);
        let last_ms = self.now_ms.replace(now_ms);
        let dt_ms = last_ms.map(|last_ms| (now_ms - last_ms).max(0.0) as f32);
        let body = self.armature.rig.as_ref().map_or_else(|| &*ANY_BODY, |rig| &rig.body);
        if let Some(posing) = &self.posing {
            self.tracks.due(now_ms).for_each(|animation| posing.journey.choose_hand(animation));
        }
        self.tracks.admit(now_ms, body, &self.liveliness, surroundings.locate);
        self.tracks.advance(last_ms.unwrap_or(f64::MIN), now_ms, surroundings.locate);
        self.lips.advance(now_ms);
        self.face.feeling.advance(dt_ms.unwrap_or(0.0));
        let (blink, breathe) = (self.liveliness.blink * self.vigour.0, self.liveliness.breathe * self.vigour.1);
        let liveliness = &Liveliness { blink, breathe, ..self.liveliness };
        let (tracks, voicing) = (&self.tracks, &self.lips.voicing);
        if let Some(posing) = &mut self.posing {
            posing.emotion.advance(body, &self.face.feeling, tracks, liveliness.idle, now_ms, dt_ms.unwrap_or(0.0));
            posing.step(
                body,
                &PoseInput {
                    now_ms,
                    dt_ms,
                    tracks,
                    voicing,
                    liveliness,
                    attention: surroundings.attention,
                    is_listening: self.is_listening,
                },
            );
        }

        self.face.express(
            self.posing.as_ref().map_or((0.0, 0.0), |posing| posing.life.face()),
            tracks.begun(now_ms),
            now_ms,
        );
        self.face.speak(voicing);
        if let Some(posing) = &mut self.posing {
            self.face.move_jaw(&self.armature, &mut posing.joints);
        }
        let (eyes, shifted) =
            self.posing.as_ref().map_or_else(Default::default, |posing| (posing.gaze.in_head, posing.gaze.shifted));
        let rate = liveliness.blink * liveliness.tempo;
        self.face.move_lids(eyes, self.blink.advance(dt_ms.unwrap_or(0.0), rate, voicing.speaking > 0.0, shifted));
        self.move_nodes(now_ms);
    }

    /// Clips move whatever is no humanoid bone, node by node.
    fn move_nodes(&mut self, now_ms: f64) {
        if let Some(rest) = &self.rest {
            self.locals.copy_from(rest);
        }
        for layer in self.tracks.begun(now_ms) {
            let Playback::Clip(play) = &layer.playback else { continue };
            self.rest.get_or_insert_with(|| self.locals.clone());
            play.clip.node_keys.blend(&play.sample.nodes, layer.weight(Part::Nodes, now_ms), &mut self.locals);
        }
    }

    /// Once after each step: swings hair and cloth, and turns the nodes that are tied to others.
    pub fn follow_through(&mut self, world_from_character: Affine3A) {
        let Some(mut sway) = self.sway.take() else { return };
        self.write_nodes(world_from_character, &mut sway.world_from_node);
        self.rest.get_or_insert_with(|| self.locals.clone());
        sway.step(&self.armature, self.now_ms.unwrap_or(0.0), world_from_character, &mut self.locals);
        self.sway = Some(sway);
    }

    /// Places each of the model's nodes.
    pub fn write_nodes(&self, world_from_character: Affine3A, world_from_node: &mut Vec<Affine3A>) {
        let skeleton = &self.armature.skeleton;
        match self.armature.rig.as_ref().zip(self.joints()) {
            Some((rig, joints)) => rig.to_world(skeleton, world_from_character, joints, &self.locals, world_from_node),
            None => self.locals.to_world(skeleton, world_from_character, world_from_node),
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

    /// The middle of a palm, and the hand's rotation from holding a cup upright, in character space.
    pub fn palm(&self, side: Side) -> Option<(Vec3, Quat)> {
        Some(journey_track::palm(&self.armature.rig.as_ref()?.body, self.joints()?, side))
    }

    /// What a gesture has taken out, in which hand, and its size from 0 to 1 as it comes and goes.
    pub fn prop(&self) -> Option<(&'static str, Side, f32)> {
        const UNFOLD_MS: f32 = 200.0;
        let now_ms = self.now_ms?;
        self.tracks.begun(now_ms).rev().find_map(|layer| {
            let Playback::Gesture(gesture) = &layer.playback else { return None };
            let (name, phases, elapsed) = (gesture.form.prop?, layer.request.animation.phases, layer.elapsed(now_ms));
            let left_ms = if layer.held { UNFOLD_MS } else { phases.relax as f32 - elapsed };
            let weight = layer.weight(Part::arm(gesture.lead), now_ms);
            let size = ((elapsed - phases.ready as f32).min(left_ms) / UNFOLD_MS).min(weight * weight);
            let has_hand = self.armature.rig.as_ref()?.node(gesture.lead.hand()).is_some();
            (size > 0.01 && has_hand).then_some((name, gesture.lead, size))
        })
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
        let mut winners = self.tracks.winners(self.now_ms.unwrap_or(0.0));
        if let Some(posing) = &self.posing {
            posing.journey.claim_tracks(&mut winners);
        }
        winners
    }

    /// The track, role and name of each running animation.
    pub fn animations(&self) -> impl Iterator<Item = (u8, Role, &str)> {
        let layers = self.tracks.playing(self.now_ms.unwrap_or(0.0));
        let played = layers.map(|layer| &layer.request.animation).map(|it| (it.track(), it.role, &*it.name));
        let felt = self.face.feeling.names().map(|name| (EMOTION_TRACK, Role::Face, &**name));
        let journey = self.posing.as_ref().and_then(|posing| posing.journey.track());
        played.chain(felt).chain(journey.map(|track| (track, Role::Posture, "legs and trunk")))
    }

    /// The names of the entries and clips that are running.
    pub fn playing(&self) -> impl Iterator<Item = &Arc<str>> {
        let layers = self.tracks.playing(self.now_ms.unwrap_or(0.0));
        self.face.feeling.names().chain(layers.map(|layer| &layer.request.animation.name))
    }
}
