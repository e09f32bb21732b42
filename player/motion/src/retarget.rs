//! A clip bound to the model that will play it, which may have another skeleton.

use std::sync::Arc;

use glam::Affine3A;

use crate::{Armature, BoneSet, Clip, FaceControl, Pose, Property, Transform};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the clip moves nothing that this model has: no humanoid bone, node name or morph name is common to both")]
pub struct NothingToMove;

#[derive(Debug)]
pub struct BoundClip {
    clip: Arc<Clip>,
    source: Arc<Armature>,
    duration_ms: u32,
    /// The humanoid bones that the clip drives.
    pub(crate) bones: BoneSet,
    /// Other nodes that it drives: the source's index, then the player's.
    pub(crate) nodes: Vec<(usize, usize)>,
    /// The source's morphs that it drives, with what each is on the player.
    pub(crate) morphs: Vec<(usize, FaceControl)>,
    /// The player's leg length over the source's.
    stride_scale: f32,
}

/// Buffers for sampling, kept between frames.
#[derive(Debug, Default)]
pub(crate) struct ClipSample {
    pub locals: Vec<Transform>,
    pub morph_weights: Vec<f32>,
    character_from_node: Vec<Affine3A>,
}

impl BoundClip {
    /// Binds a clip of `source` to `player`. Humanoids share their bones whatever these are called; all else goes by name.
    pub fn new(clip: &Arc<Clip>, source: &Arc<Armature>, player: &Arc<Armature>) -> Result<BoundClip, NothingToMove> {
        if source.rig.is_none() && player.rig.is_some() {
            return BoundClip::new(&Arc::new(renumber(clip, source, player)), player, player);
        }
        let rigs = source.rig.as_ref().zip(player.rig.as_ref());
        let mut bound = BoundClip {
            clip: clip.clone(),
            source: source.clone(),
            duration_ms: ((clip.duration() * 1000.0).round() as u32).max(1),
            bones: BoneSet::EMPTY,
            nodes: Vec::new(),
            morphs: Vec::new(),
            stride_scale: rigs.map_or(1.0, |(from, to)| to.body.leg_length() / from.body.leg_length()),
        };
        for channel in &clip.channels {
            match channel.property {
                Property::Translation(node) | Property::Rotation(node) | Property::Scale(node) => {
                    bound.bind_node(node, player);
                }
                Property::Morphs(ref morphs) => {
                    let shared = |morph: usize| match *source.controls.get(morph)? {
                        FaceControl::Morph(_) => player.morph(&source.morph_names[morph]),
                        standard => Some(standard),
                    };
                    bound.morphs.extend(morphs.iter().filter_map(|&morph| Some((morph, shared(morph)?))));
                }
            }
        }
        let moves_nothing = bound.bones.is_empty() && bound.nodes.is_empty() && bound.morphs.is_empty();
        if moves_nothing { Err(NothingToMove) } else { Ok(bound) }
    }

    fn bind_node(&mut self, node: usize, player: &Arc<Armature>) {
        let nodes = &self.source.skeleton.nodes;
        if let Some((rig, _)) = self.source.rig.as_ref().zip(player.rig.as_ref()) {
            // A node between two bones, or above the hips, moves the next bone below it.
            let mut carries_bones = false;
            for bone in rig.body.present.iter() {
                let chain = std::iter::successors(rig.node(bone), |&child| {
                    nodes[child].parent.filter(|&parent| rig.bone(parent).is_none())
                });
                if chain.into_iter().any(|link| link == node) {
                    self.bones.insert(bone);
                    carries_bones = true;
                }
            }
            if carries_bones {
                return;
            }
        }
        let same_model = Arc::ptr_eq(&self.source, player);
        let own =
            nodes.get(node).and_then(|named| if same_model { Some(node) } else { player.skeleton.find(&named.name) });
        if let Some(pair) = own.map(|own| (node, own)).filter(|pair| !self.nodes.contains(pair)) {
            self.nodes.push(pair);
        }
    }

    pub fn duration_ms(&self) -> u32 {
        self.duration_ms
    }

    /// Fills `sample` in the source's numbering, and gives the humanoid's pose if the clip drives any bone.
    pub(crate) fn sample(&self, time_ms: f32, sample: &mut ClipSample) -> Option<Pose> {
        let skeleton = &self.source.skeleton;
        sample.locals.clear();
        sample.locals.extend(skeleton.nodes.iter().map(|node| node.rest));
        sample.morph_weights.clone_from(&self.source.rest_morph_weights);
        self.clip.sample(time_ms / 1000.0, &mut sample.locals, &mut sample.morph_weights);
        let rig = self.source.rig.as_ref().filter(|_| !self.bones.is_empty())?;
        skeleton.to_world(rig.character_from_model(), &sample.locals, &mut sample.character_from_node);
        let mut pose = rig.to_pose(&sample.character_from_node);
        pose.hips_offset *= self.stride_scale;
        Some(pose)
    }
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
        Some(crate::Channel { property, ..channel.clone() })
    });
    Clip { name: clip.name.clone(), channels: channels.collect() }
}
