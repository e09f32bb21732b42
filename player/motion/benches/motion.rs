//! Blending, inverse kinematics, and one character's whole frame, all with a warm cache.
//!
//! Run with `cargo bench -p pml-motion`.

use std::hint::black_box;
use std::sync::Arc;

use criterion::{Criterion, criterion_group, criterion_main};
use glam::{Affine3A, Quat, Vec3, vec3};
use pml_motion::form::{ArmPose, HandShape, Key, Landmark};
use pml_motion::{
    Animation, Armature, Body, Bone, BoundClip, Channel, Clip, FaceUnit, Form, Hand, Interpolation, Keyframes, Limb,
    Liveliness, Locals, Movement, Node, Performer, Phases, Property, Rig, Role, Side, Skeleton, Surroundings, Target,
    Transform, Utterance, Viseme,
};

const FRAME_MS: f64 = 1000.0 / 60.0;
const CLIP_SECONDS: f32 = 2.0;

/// The 55 bones, and the tips of fingers and toes: 67 joints, as many as a Mixamo rig with eyes has.
fn skeleton() -> Skeleton {
    let joints = Body::average().joints;
    let node = |name: String, parent: Option<Bone>, translation| Node {
        name,
        parent: parent.map(|bone| bone as usize),
        rest: Transform { translation, ..Transform::IDENTITY },
    };
    let bones = Bone::ALL.map(|it| {
        node(it.name().into(), it.parent(), joints[it] - it.parent().map_or(Vec3::ZERO, |parent| joints[parent]))
    });
    let ends = Side::BOTH.into_iter().flat_map(|side| (0..5).map(move |it| side.finger(it)[2]).chain([side.toes()]));
    let tips = ends.map(|end| node(format!("{}Tip", end.name()), Some(end), Vec3::splat(0.01)));
    Skeleton { nodes: bones.into_iter().chain(tips).collect() }
}

fn armature(is_humanoid: bool) -> Arc<Armature> {
    let (skeleton, bones) = (skeleton(), Bone::ALL.map(|bone| (bone, bone as usize)));
    let rig = is_humanoid.then(|| Rig::new(&skeleton, &bones, &[]).expect("an average body"));
    let visemes = Viseme::ALL.map(|viseme| format!("viseme_{}", viseme.name()));
    let names = FaceUnit::ALL.map(|unit| unit.name().to_owned()).into_iter().chain(visemes);
    Arc::new(Armature::new(skeleton, names.filter(|_| is_humanoid).map(|name| (name, 0.0)).collect(), rig))
}

/// 30 keys a second. Every joint turns and the root travels, as in motion capture, or else everything changes.
fn clip(skeleton: &Skeleton, phase: f32, changes_everything: bool) -> Clip {
    let times: Vec<f32> = (0..=(30.0 * CLIP_SECONDS) as u32).map(|key| key as f32 / 30.0).collect();
    let mut channels = Vec::new();
    for (index, node) in skeleton.nodes.iter().enumerate() {
        let wave = |time: &f32| (vec3(3.0, 4.0, 5.0) * time + phase + index as f32).map(f32::sin);
        let mut add = |property, values| {
            channels.push(Channel { property, interpolation: Interpolation::Linear, times: times.clone(), values });
        };
        let waves = || times.iter().map(wave);
        add(Property::Rotation(index), waves().flat_map(|it| Quat::from_scaled_axis(0.2 * it).to_array()).collect());
        if changes_everything || index == 0 {
            let places = waves().flat_map(|it| (node.rest.translation + 0.01 * it).to_array());
            add(Property::Translation(index), places.collect());
        }
        if changes_everything {
            add(Property::Scale(index), waves().flat_map(|it| (1.0 + 0.01 * it).to_array()).collect());
        }
    }
    Clip { channels, ..Clip::default() }
}

fn blending(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("two clips to model space, 67 joints");
    for (name, changes_everything) in [("rotations and root", false), ("rotations, places and scales", true)] {
        let skeleton = skeleton();
        let clips = [0.0, 1.0].map(|phase| Keyframes::new(&clip(&skeleton, phase, changes_everything), &skeleton));
        let (mut samples, rest) = (clips.each_ref().map(Keyframes::first), Locals::at_rest(&skeleton));
        let (mut locals, mut model_from_node, mut seconds) = (rest.clone(), Vec::new(), 0.0);
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                seconds = if seconds > CLIP_SECONDS { 0.0 } else { seconds + 1.0 / 60.0 };
                locals.copy_from(&rest);
                for ((clip, sample), weight) in clips.iter().zip(&mut samples).zip(black_box([1.0, 0.4])) {
                    clip.sample(seconds, sample);
                    clip.blend(sample, weight, &mut locals);
                }
                locals.to_world(&skeleton, black_box(Affine3A::IDENTITY), &mut model_from_node);
                black_box(&mut model_from_node);
            });
        });
    }
}

/// A beat of both hands, with the head.
fn gesture() -> Animation {
    let key = |time_ms, height| {
        let (landmark, offset, shape) = (Landmark::Belly, vec3(18.0, height, 22.0), HandShape::OPEN);
        Key { time_ms, value: ArmPose { landmark, offset, shape, palm: Vec3::Y, ..ArmPose::REST } }
    };
    let form = Form {
        phases: Phases { ready: 450, stroke_start: 450, stroke: 700, stroke_end: 900, relax: 1300, end: 2000 },
        hand: Hand::Both,
        arm: vec![key(450, 14.0), key(700, 2.0), key(900, 5.0), key(1300, 4.0)],
        head: [(450, -2.0), (700, 5.0), (900, 0.0)].map(|(time_ms, nod)| Key { time_ms, value: Vec3::X * nod }).into(),
        ..Form::default()
    };
    Animation::new("beat", Movement::Form(Arc::new(form)), Role::Gesture)
}

fn speech() -> Utterance {
    let mut utterance = Utterance::default();
    for (index, phoneme) in ["l", "eh", "t", "m", "iy", "sh", "ow", "y", "uw", "f"].repeat(2).into_iter().enumerate() {
        utterance.push(phoneme, 100, index % 5 == 1, None);
    }
    utterance
}

/// Times all that the stage asks of a performer in a frame. `direct` is called every two seconds, and timed too.
fn frames(criterion: &mut Criterion, name: &str, armature: &Arc<Armature>, direct: impl Fn(&mut Performer, f64)) {
    let mut performer = Performer::new(armature.clone(), 1, Liveliness::default());
    let (mut frame, mut world_from_node, mut morph_weights) = (0_u32, Vec::new(), Vec::new());
    criterion.bench_function(name, |bencher| {
        bencher.iter(|| {
            let now_ms = f64::from(frame) * FRAME_MS;
            if frame % 120 == 0 {
                direct(&mut performer, now_ms);
            }
            frame += 1;
            let target = Some(vec3(0.3 + (frame % 120) as f32 * 0.005, 1.3, 1.0));
            performer.step(now_ms, &Surroundings { locate: &|_| target, attention: Some(vec3(0.0, 1.5, 3.0)) });
            performer.write_nodes(black_box(Affine3A::IDENTITY), &mut world_from_node);
            performer.write_morphs(&mut morph_weights);
            black_box((&mut world_from_node, &mut morph_weights));
        });
    });
}

fn whole_frames(criterion: &mut Criterion) {
    let humanoid = armature(true);
    frames(criterion, "a frame/standing", &humanoid, |_, _| {});
    let (gesture, speech) = (gesture(), speech());
    frames(criterion, "a frame/speaking and gesturing", &humanoid, |performer, now_ms| {
        performer.speak(1, speech.clone(), now_ms);
        performer.play(1, gesture.clone(), None, now_ms);
    });
    let point = Animation::new("point", Movement::Point, Role::Gesture);
    frames(criterion, "a frame/pointing at what moves", &humanoid, |performer, now_ms| {
        performer.play(1, point.clone(), Some(Target::ActiveCamera), now_ms);
    });
    for (name, armature) in
        [("a frame/two clips on a creature", armature(false)), ("a frame/two clips on a humanoid", humanoid)]
    {
        let clips = [(0.0, 1.0), (1.0, 0.4)].map(|(phase, intensity)| {
            let bound = BoundClip::new(&Arc::new(clip(&armature.skeleton, phase, false)), &armature, &armature);
            let movement = Movement::Clip(Arc::new(bound.expect("its own clip")));
            Animation { intensity, ..Animation::new("clip", movement, Role::Gesture) }
        });
        frames(criterion, name, &armature, |performer, now_ms| {
            clips.iter().for_each(|clip| performer.play(1, clip.clone(), None, now_ms));
        });
    }
}

fn inverse_kinematics(criterion: &mut Criterion) {
    let limb = Limb { upper: 0.3, lower: 0.25, axis: Vec3::X, fold: Vec3::Z, max_bend: 2.6 };
    criterion.bench_function("IK/two bones", |bencher| {
        bencher.iter(|| black_box(limb).solve(black_box(vec3(0.1, -0.2, 0.3)), black_box(Vec3::NEG_Y)));
    });
    // Each key of a gesture is solved for clavicle, arm and wrist in the frame in which the gesture is taken up.
    let (gesture, surroundings) = (gesture(), Surroundings { locate: &|_| None, attention: None });
    let mut performer = Performer::new(armature(true), 1, Liveliness::default());
    criterion.bench_function("IK/a frame that takes up a gesture of 8 arm poses", |bencher| {
        bencher.iter(|| {
            performer.play(1, gesture.clone(), None, 1000.0);
            performer.step(0.0, &surroundings);
            performer.stop(1, 0.0);
        });
    });
}

criterion_group!(benches, blending, inverse_kinematics, whole_frames);
criterion_main!(benches);
