//! Refines an `<animate>`: from what is meant to the pose that plays, in the manner asked for.

use pml_messages::ActionKind;
use pml_motion::{Animation, Expression, FaceControl, FaceUnit, Hand, Influence, Movement, Phases, Role};
use pml_schema::{Animate, FaceSum, Intent, IntentKind, Manner, Name, Pose, PoseKind, Span, limits};

use super::pace::{AnimationPace, Pace};
use crate::catalog::{Actor, Catalog, Entrances, Motion};
use crate::report::{Fault, Report, Result};

/// Also gives `it` its concrete pose.
pub(super) fn refine(
    it: &mut Animate,
    motion: Motion,
    actor: &Actor,
    at: Span,
    catalog: &Catalog,
    entrances: &mut Entrances,
    report: &mut Report,
) -> Result<(ActionKind, Pace)> {
    let manner = manner(it);
    let target_name = manner.target.as_ref().or(motion.target.as_ref());
    let name = &motion.animation.name;
    let target = match (target_name, motion.animation.movement.needs_target()) {
        (Some(target), true) => {
            let at = if target.at.range().is_some() { target.at } else { at };
            Some(catalog.target(&Name { text: target.text.clone(), at }, entrances)?)
        }
        (None, true) => return Err(Fault::new(at, format_args!("`{name}` needs a `target`"))),
        (Some(target), false) => {
            report.warn(Fault::new(target.at, format_args!("`{name}` is not aimed, so `target` has no effect")));
            None
        }
        (None, false) => None,
    };
    if matches!(&target, Some(pml_messages::Target::Element(id)) if *id == actor.id)
        && motion.animation.role == Role::Gaze
    {
        return Err(Fault::new(at, format_args!("`{}` cannot be the target of its own `{name}`", actor.id)));
    }
    // A humanoid was warned about once, when it was defined.
    let is_faceless = !actor.is_humanoid() && actor.look.model.armature.morph_names.is_empty();
    if is_faceless && motion.expression().is_some_and(|it| !it.weights.is_empty()) {
        report
            .warn(Fault::new(at, format_args!("the model of `{}` has no morphs, so `{name}` will not show", actor.id)));
    }
    if motion.animation.role != Role::Gaze && (manner.influence.is_some() || manner.yaw.or(manner.pitch).is_some()) {
        report.warn(Fault::new(
            at,
            format_args!("`{name}` is no gaze, so `influence`, `yaw` and `pitch` have no effect"),
        ));
    }
    if it.sum.is_none() {
        it.pose.get_or_insert_with(|| concrete(&motion, &manner));
    }

    let mut animation = in_manner(motion.animation, it, &manner);
    if it.onset.or(it.offset).is_some() {
        set_onset_and_offset(&mut animation, it, at)?;
    }
    let pace = pace(&animation, it, at)?;
    Ok((ActionKind::Animate(animation, target), Pace::Animation(pace)))
}

/// That of the pose, and for what the pose leaves out, that of the intent.
fn manner(it: &Animate) -> Manner {
    let all = || it.pose.iter().map(|pose| &pose.manner).chain(it.intent.iter().map(|intent| &intent.manner));
    Manner {
        intensity: all().find_map(|manner| manner.intensity),
        hand: all().find_map(|manner| manner.hand),
        target: all().find_map(|manner| manner.target.clone()),
        influence: all().find_map(|manner| manner.influence),
        yaw: all().find_map(|manner| manner.yaw),
        pitch: all().find_map(|manner| manner.pitch),
    }
}

/// What plays: the sum or the pose if there is one, and else what the intent names or asks for.
pub(super) fn choose(it: &Animate, actor: &Actor, at: Span, seed: impl Fn() -> u64) -> Result<Motion> {
    if let Some(sum) = &it.sum {
        return summed(sum, actor);
    }
    match (&it.pose, &it.intent) {
        (Some(Pose { ref_id: Some(name), .. }), _) => actor.motion(name),
        (Some(Pose { implicit: Some(kind), .. }), _) => {
            actor.playable(Motion::implicit(*kind, None), &Name { text: kind.to_string(), at })
        }
        (_, Some(Intent { kind, ref_id: Some(name), .. })) => match actor.motion(name)? {
            motion if *kind == IntentKind::Face && !can_be_face(&motion.animation) => {
                Err(Fault::new(name.at, format_args!("`{name}` is not a face"))
                    .with_help("use `<gesture>` or `<posture>`"))
            }
            motion => Ok(motion),
        },
        (_, Some(Intent { kind, function: Some(function), manner, .. })) => {
            actor.motion_for(function, seed(), |motion| {
                let role = match kind {
                    IntentKind::Gesture => Role::Gesture,
                    IntentKind::Face => Role::Face,
                    IntentKind::Posture => Role::Posture,
                };
                let is_aimed = motion.animation.movement.needs_target();
                is_aimed == manner.target.is_some() && (is_aimed || motion.animation.role == role)
            })
        }
        _ => Err(Fault::new(at, "`<animate>` names nothing to play")),
    }
}

/// An ARKit shape counts even if the model lacks it, as it does in the gesticon's faces.
fn summed(sum: &FaceSum, actor: &Actor) -> Result<Motion> {
    let mut whole = Expression::default();
    for (name, weight) in &sum.parts {
        let shape = |unit| Motion::face(name, Expression::of(FaceControl::Unit(unit)));
        let part = actor.motion(name).or_else(|unknown| FaceUnit::from_name(name).map(shape).ok_or(unknown))?;
        whole.add(
            part.expression().ok_or_else(|| Fault::new(name.at, format_args!("`{name}` is not a still face")))?,
            *weight,
        );
    }
    Ok(Motion::face(sum.id.as_deref().unwrap_or("face"), whole))
}

fn can_be_face(animation: &Animation) -> bool {
    match &animation.movement {
        Movement::Form(form) => animation.role == Role::Face || (form.arm.is_empty() && !form.face.is_empty()),
        movement => !movement.needs_target(),
    }
}

fn concrete(motion: &Motion, manner: &Manner) -> Pose {
    let kind = match &motion.animation.movement {
        Movement::Face(_) => PoseKind::Single,
        Movement::Gaze | Movement::Point | Movement::Reach | Movement::Turn => PoseKind::Implicit,
        Movement::Form(_) | Movement::Clip(_) => PoseKind::Multi,
    };
    Pose {
        kind,
        ref_id: motion.implicit.is_none().then(|| (*motion.animation.name).into()),
        implicit: motion.implicit,
        manner: Manner { target: manner.target.clone().or_else(|| motion.target.clone()), ..manner.clone() },
    }
}

/// Its phases are at their natural length, with repeats.
fn in_manner(mut animation: Animation, it: &Animate, manner: &Manner) -> Animation {
    let hand = |hand| match hand {
        pml_schema::Hand::Left => Hand::Left,
        pml_schema::Hand::Right => Hand::Right,
        pml_schema::Hand::Both => Hand::Both,
    };
    animation.role = match (it.intent.as_ref().map(|intent| intent.kind), &animation.movement) {
        (Some(IntentKind::Posture), Movement::Form(_) | Movement::Clip(_)) => Role::Posture,
        (Some(IntentKind::Face), Movement::Clip(_)) => Role::Face,
        _ => animation.role,
    };
    animation.track = it.track.or(animation.track);
    animation.intensity *= manner.intensity.unwrap_or(1.0);
    animation.hand = manner.hand.map(hand).or(animation.hand);
    (animation.hold, animation.is_shift) = (animation.hold || it.hold || it.shift, it.shift);
    if animation.role == Role::Gaze {
        animation.influence = manner.influence.map(influence);
        animation.phases = animation.influence.map_or(animation.phases, Influence::phases);
        animation.aside = glam::vec2(-manner.pitch.unwrap_or(0.0), manner.yaw.unwrap_or(0.0));
    }
    if it.percent.is_some() || it.reverse || it.repeat.is_some() {
        // A definition's `dur` has set the length of one play.
        let stretch = f64::from(animation.phases.end) / f64::from(animation.movement.phases().end.max(1));
        animation.portion = it.percent.map_or(1.0, |percent| percent / 100.0);
        (animation.reverse, animation.repeat) = (it.reverse, it.repeat.unwrap_or(1));
        if matches!(animation.movement, Movement::Form(_) | Movement::Clip(_)) {
            let played = animation.natural_phases();
            animation.phases = played.scaled((f64::from(played.end) * stretch).round().max(1.0) as u32);
        }
    }
    animation
}

/// Its apex takes what is left of `dur`, and without one lasts as long as usual.
fn set_onset_and_offset(animation: &mut Animation, it: &Animate, at: Span) -> Result<()> {
    if !matches!(animation.movement, Movement::Face(_)) {
        let name = &animation.name;
        return Err(Fault::new(at, format_args!("`{name}` is not a still face, so it takes no `onset` or `offset`")));
    }
    let Phases { ready, relax, end, .. } = animation.phases;
    let (onset, offset) = (it.onset.unwrap_or(ready), it.offset.unwrap_or(end - relax));
    let dur = it.dur.filter(|_| !it.shift).unwrap_or(onset + (relax - ready) + offset);
    if onset + offset > dur {
        let message = format_args!("an onset of {onset} ms and an offset of {offset} ms do not fit into {dur} ms");
        return Err(Fault::new(at, message).with_help("shorten `onset` or `offset`, or lengthen `dur`"));
    }
    (animation.phases, animation.is_exact) = (Phases::held(onset, dur, offset), true);
    Ok(())
}

fn influence(written: pml_schema::Influence) -> Influence {
    match written {
        pml_schema::Influence::Natural => Influence::Natural,
        pml_schema::Influence::Eyes => Influence::Eyes,
        pml_schema::Influence::Head => Influence::Head,
        pml_schema::Influence::Shoulders => Influence::Shoulders,
        pml_schema::Influence::Waist => Influence::Waist,
        pml_schema::Influence::Body => Influence::Body,
    }
}

fn pace(animation: &Animation, it: &Animate, at: Span) -> Result<AnimationPace> {
    let (whole, is_scaled) = (animation.phases, it.evenly || it.shift);
    let played = if it.shift { Phases { relax: whole.stroke_end, end: whole.stroke_end, ..whole } } else { whole };
    let simple = it.dur.map_or(played, |dur| if is_scaled { played.scaled(dur) } else { played.fitted(dur) });
    let active = it.speed.map_or(f64::from(simple.end), |speed| (f64::from(simple.end) / f64::from(speed)).round());
    if active > f64::from(limits::MILLISECONDS) {
        return Err(Fault::new(at, "the animation would last longer than the limit of 24 hours"));
    }
    let natural = simple.scaled(active as u32);
    let is_pose = matches!(animation.movement, Movement::Face(_) | Movement::Gaze);
    let mut pace = match (it.dur, it.speed) {
        (None, None) => AnimationPace::elastic(natural, is_pose),
        _ => AnimationPace::rigid(natural),
    };
    (pace.is_scaled, pace.retraction_ms) = (is_scaled, if it.shift { whole.end - whole.relax } else { 0 });
    Ok(pace)
}
