//! A clip bound to the model that will play it, which may have another skeleton.

mod footing;
mod presets;
mod trail;

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use self::footing::Footing;
use self::trail::Trail;
use crate::{
    Animation, Armature, Bone, BoneSet, Channel, Clip, FaceControl, Keyframes, Locals, Movement, Pose, Property, Rig,
    Side, Spot, Transform,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the clip moves nothing that this model has: no humanoid bone, node name or morph name is common to both")]
pub struct NothingToMove;

#[derive(Debug)]
pub struct BoundClip {
    /// The source's nodes, if the clip drives any bone.
    source_keys: Keyframes,
    /// The player's other nodes.
    pub(crate) node_keys: Keyframes,
    /// The clip's channels for morphs.
    morph_keys: Clip,
    source: Arc<Armature>,
    duration_ms: u32,
    /// The humanoid bones that the clip drives.
    pub(crate) bones: BoneSet,
    /// Other nodes that it drives: the source's index, then the player's.
    pub(crate) nodes: Vec<(usize, usize)>,
    /// The source's morphs that it drives, each with a control of the player and a factor.
    pub(crate) morphs: Vec<(usize, FaceControl, f32)>,
    /// The source's node that tells where the eyes look, if the clip turns it.
    look_node: Option<usize>,
    /// For a clip of another humanoid.
    footing: Option<Footing>,
    /// For a clip that leaves its place.
    trail: Option<Trail>,
}

/// Buffers for sampling, kept between frames.
#[derive(Debug)]
pub(crate) struct ClipSample {
    /// In the player's numbering.
    pub nodes: Locals,
    /// The rest are in the source's.
    pub morph_weights: Vec<f32>,
    locals: Locals,
    character_from_node: Vec<Affine3A>,
}

impl BoundClip {
    /// Binds a clip of `source` to `player`. Humanoids share their bones whatever these are called; all else goes by name.
    pub fn new(clip: &Arc<Clip>, source: &Arc<Armature>, player: &Arc<Armature>) -> Result<BoundClip, NothingToMove> {
        if source.rig.is_none() && player.rig.is_some() {
            return BoundClip::new(&Arc::new(renumber(clip, source, player)), player, player);
        }
        let mut bound = BoundClip {
            source_keys: Keyframes::default(),
            node_keys: Keyframes::default(),
            morph_keys: Clip::default(),
            source: source.clone(),
            duration_ms: ((clip.duration() * 1000.0).round() as u32).max(1),
            bones: BoneSet::EMPTY,
            nodes: Vec::new(),
            morphs: Vec::new(),
            look_node: None,
            footing: None,
            trail: None,
        };
        let mut moves_hips = false;
        for channel in &clip.channels {
            match channel.property {
                Property::Translation(node) | Property::Rotation(node) | Property::Scale(node) => {
                    let bones = bound.bind_node(channel, node, player);
                    moves_hips |= bones.contains(Bone::Hips) && matches!(channel.property, Property::Translation(_));
                }
                Property::Morphs(ref morphs) => bound.bind_morphs(channel, morphs, player),
            }
        }
        // An arm points as the clip says only from a shoulder that is the clip's too, even if it has none.
        for side in Side::BOTH {
            if bound.bones.contains(side.upper_arm()) {
                bound.bones.insert(side.shoulder());
            }
        }
        let moves_legs = !(bound.bones & BoneSet::LEGS).is_empty();
        if source.rig.is_some() && player.rig.is_some() && !Arc::ptr_eq(source, player) {
            bound.footing = Some(Footing { player: player.clone(), moves_legs, moves_hips });
        }
        let moves_nothing = bound.bones.is_empty() && bound.nodes.is_empty() && bound.morphs.is_empty();
        if moves_nothing {
            return Err(NothingToMove);
        }
        let mut bound = bound.with_keys(clip, player);
        if let Some(rig) = player.rig.as_ref().filter(|_| moves_legs) {
            let mut sample = bound.first_sample();
            bound.trail =
                Trail::find(&rig.body, bound.duration_ms as f32, |time_ms| bound.sample(time_ms, &mut sample));
        }
        Ok(bound)
    }

    /// The most memory that binding `clip` takes. Curves gain keys, up to a limit.
    pub fn binding_bytes(clip: &Clip) -> usize {
        let (keys, values) =
            clip.channels.iter().fold((0, 0), |sum, it| (sum.0 + it.times.len(), sum.1 + it.values.len()));
        32 * values + 128 * (64 * keys).min(2 << 20)
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let morphs: usize = self.morph_keys.channels.iter().map(|it| 4 * (it.times.len() + it.values.len())).sum();
        size_of::<Self>() + self.source_keys.bytes() + self.node_keys.bytes() + morphs + self.duration_ms as usize
    }

    fn with_keys(mut self, clip: &Clip, player: &Armature) -> BoundClip {
        if !self.bones.is_empty() {
            self.source_keys = Keyframes::new(clip, &self.source.skeleton);
        }
        if !self.nodes.is_empty() {
            self.node_keys = Keyframes::carried_over(clip, &self.source.skeleton, &player.skeleton, &self.nodes);
        }
        let of_morphs = clip.channels.iter().filter(|channel| matches!(channel.property, Property::Morphs(_)));
        self.morph_keys.channels = of_morphs.cloned().collect();
        self
    }

    /// Gives the bones that the channel moves.
    fn bind_node(&mut self, channel: &Channel, node: usize, player: &Arc<Armature>) -> BoneSet {
        let mut bones = BoneSet::EMPTY;
        let Some(named) = self.source.skeleton.nodes.get(node) else { return bones };
        let rig = player.rig.as_ref().and(self.source.rig.as_ref());
        if rig.is_some() && self.source.look_node == Some(node) {
            self.look_node = Some(node);
            Side::BOTH.into_iter().for_each(|side| self.bones.insert(side.eye()));
            return bones;
        }
        if let Some(rig) = rig {
            bones = bones_moved_by(&self.source, rig, node);
            // Exporters give every bone a channel. One that holds the eyes still would make them stare.
            let is_meant = |bone: &Bone| match bone {
                Bone::LeftEye | Bone::RightEye => varies(channel),
                _ => !is_stump(rig, *bone),
            };
            bones.iter().filter(is_meant).for_each(|bone| self.bones.insert(bone));
        }
        let own = if Arc::ptr_eq(&self.source, player) { Some(node) } else { player.skeleton.find(&named.name) };
        // Between humanoids a name is not enough: the node would be torn from its place by other units or axes.
        let fits = |own: &usize| rig.is_none() || rests_alike(&named.rest, &player.skeleton.nodes[*own].rest);
        if let Some(own) = own.filter(fits).filter(|&own| bones.is_empty() && !self.nodes.contains(&(node, own))) {
            self.nodes.push((node, own));
        }
        bones
    }

    fn bind_morphs(&mut self, channel: &Channel, morphs: &[usize], player: &Arc<Armature>) {
        for (place, &morph) in morphs.iter().enumerate() {
            let Some(&control) = self.source.controls.get(morph) else { continue };
            // A face's shapes share one channel. Those that the clip never uses are left to the tracks beneath.
            let is_unused = channel.values.iter().skip(place).step_by(morphs.len()).all(|&weight| weight == 0.0);
            if is_unused && player.rig.is_some() || self.morphs.iter().any(|known| known.0 == morph) {
                continue;
            }
            let name = &self.source.morph_names[morph];
            match if let FaceControl::Morph(_) = control { player.morph(name) } else { Some(control) } {
                Some(control) => self.morphs.push((morph, control, 1.0)),
                None => {
                    self.morphs.extend(presets::stand_in(name).iter().map(|&(control, share)| (morph, control, share)))
                }
            }
        }
    }

    pub fn duration_ms(&self) -> u32 {
        self.duration_ms
    }

    pub(crate) fn first_sample(&self) -> ClipSample {
        ClipSample {
            nodes: self.node_keys.first(),
            morph_weights: self.source.rest_morph_weights.clone(),
            locals: self.source_keys.first(),
            character_from_node: Vec::with_capacity(self.source.skeleton.nodes.len()),
        }
    }

    /// Moves `sample` to that time, and gives the humanoid's pose if the clip drives any bone.
    pub(crate) fn sample(&self, time_ms: f32, sample: &mut ClipSample) -> Option<Pose> {
        let seconds = time_ms / 1000.0;
        self.node_keys.sample(seconds, &mut sample.nodes);
        self.morph_keys.sample(seconds, &mut [], &mut sample.morph_weights);
        let rig = self.source.rig.as_ref().filter(|_| !self.bones.is_empty())?;
        self.source_keys.sample(seconds, &mut sample.locals);
        sample.locals.to_world(&self.source.skeleton, rig.character_from_model(), &mut sample.character_from_node);
        let mut pose = rig.to_pose(&sample.character_from_node);
        if let Some(node) = self.look_node {
            pose.rotations[Bone::LeftEye] = sample.locals.get(node).rotation;
        }
        if let Some(footing) = &self.footing {
            footing.fit(&rig.body, &mut pose);
        }
        if let Some(trail) = &self.trail {
            trail.take_from(time_ms, &mut pose);
        }
        Some(pose)
    }
}

impl Animation {
    /// For a clip: how often it has been played through after `elapsed_ms`, and where it is then on its own timeline.
    pub(crate) fn place_in(&self, clip: &BoundClip, elapsed_ms: f32) -> (u32, f32) {
        let (natural, repeats) = (self.natural_phases(), self.repeat.max(1));
        let (natural_ms, once) = (self.phases.to_natural(&natural, elapsed_ms), natural.end as f32 / repeats as f32);
        let laps = ((natural_ms / once) as u32).min(repeats - 1);
        let within = (natural_ms - laps as f32 * once).clamp(0.0, once);
        (laps, if self.reverse { clip.duration_ms as f32 - within } else { within })
    }

    /// Where it has taken its character after `elapsed_ms`, in the character's space at its start. `None` for all but
    /// a clip that leaves its place.
    pub fn travelled(&self, elapsed_ms: f32) -> Option<Spot> {
        let Movement::Clip(clip) = &self.movement else { return None };
        let trail = clip.trail.as_ref().filter(|_| self.intensity >= 0.5)?;
        let stretch = [0.0, self.phases.end as f32].map(|elapsed_ms| self.place_in(clip, elapsed_ms).1);
        let (laps, time_ms) = self.place_in(clip, elapsed_ms.max(0.0).min(self.phases.end as f32));
        Some(trail.covered(stretch, laps, time_ms))
    }
}

/// Its own bone or, for a node between two bones or above the hips, the next below it.
fn bones_moved_by(source: &Armature, rig: &Rig, node: usize) -> BoneSet {
    let mut bones = BoneSet::EMPTY;
    for bone in rig.body.present.iter() {
        let above = |&child: &usize| source.skeleton.nodes[child].parent.filter(|&parent| rig.bone(parent).is_none());
        if std::iter::successors(rig.node(bone), above).any(|link| link == node) {
            bones.insert(bone);
        }
    }
    bones
}

/// Whether it is a finger of one joint, which has no direction to go by.
fn is_stump(rig: &Rig, bone: Bone) -> bool {
    let mut fingers = Side::BOTH.into_iter().flat_map(|side| (0..5).map(move |finger| side.finger(finger)));
    fingers.any(|joints| joints[0] == bone && rig.node(joints[1]).is_none())
}

fn varies(channel: &Channel) -> bool {
    let per_key = channel.values.len() / channel.times.len().max(1);
    channel
        .values
        .iter()
        .zip(channel.values[..per_key].iter().cycle())
        .any(|(value, first)| (value - first).abs() > 1e-3)
}

fn rests_alike(a: &Transform, b: &Transform) -> bool {
    let near = |a: Vec3, b: Vec3| a.distance(b) <= 0.1 * a.length().max(b.length()) + 1e-4;
    near(a.translation, b.translation) && near(a.scale, b.scale) && a.rotation.angle_between(b.rotation) < 0.2
}

/// The clip in the numbering of `to`, without the channels whose names `to` lacks.
fn renumber(clip: &Clip, from: &Armature, to: &Armature) -> Clip {
    let node = |node: usize| to.skeleton.find(&from.skeleton.nodes.get(node)?.name);
    let morph = |morph: usize| to.morph_names.iter().position(|name| Some(name) == from.morph_names.get(morph));
    let channels = clip.channels.iter().filter_map(|channel| {
        let property = match &channel.property {
            Property::Translation(index) => Property::Translation(node(*index)?),
            Property::Rotation(index) => Property::Rotation(node(*index)?),
            Property::Scale(index) => Property::Scale(node(*index)?),
            Property::Morphs(all) => {
                Property::Morphs(all.iter().map(|&one| morph(one).unwrap_or(usize::MAX)).collect())
            }
        };
        Some(Channel { property, ..channel.clone() })
    });
    Clip { name: clip.name.clone(), channels: channels.collect() }
}
