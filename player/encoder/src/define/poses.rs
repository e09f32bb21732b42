//! The poses, clips and idle lists of a character or object.

use pml_assets::{Origin, Src};
use pml_messages::IdleList;
use pml_motion::{Expression, Movement};
use pml_schema::{IdleListDefinition, Name, PoseDefinition, PoseSource, find_name};

use super::{Definer, files};
use crate::catalog::{Actor, Look, Motion, idle_item};
use crate::report::{Fault, Result};

impl Definer<'_, '_> {
    pub(super) fn add_poses(&mut self, actor: &mut Actor, definitions: &[PoseDefinition]) {
        let is_sum = |it: &&PoseDefinition| matches!(it.kind, PoseSource::Sum { .. });
        // A sum may use any plain pose, and the sums above it.
        for it in definitions.iter().filter(|it| !is_sum(it)).chain(definitions.iter().filter(is_sum)) {
            if self.report.is_over_budget {
                return;
            }
            let motion = self.pose(actor, it);
            // A blank stands in for a faulty pose, so that its uses raise no errors of their own.
            let mut motion = self.report.check(motion).unwrap_or_else(|| Motion::face("", Expression::default()));
            (motion.animation.name, motion.implicit) = ((*it.id).into(), None);
            actor.poses.insert(&it.id, motion);
        }
    }

    fn pose(&mut self, actor: &Actor, PoseDefinition { id, kind }: &PoseDefinition) -> Result<Motion> {
        let (mut motion, dur) = match kind {
            PoseSource::Multi { src, dur } => match Src::parse(src) {
                Src::Gesticon(name) => (entry(actor, name, src)?, dur),
                _ => (self.clip(actor, src, None)?, dur),
            },
            PoseSource::Single { src, dur } => (single(actor, src)?, dur),
            PoseSource::Sum { parts, dur } => {
                let mut sum = Expression::default();
                for (part, weight) in parts {
                    sum.add(&self.report.check(expression(actor, part)).unwrap_or_default(), *weight);
                }
                (Motion::face(id, sum), dur)
            }
            PoseSource::Implicit { kind, target } => {
                // Its target is looked up at each use, where this document's places mean nothing.
                let target = target.as_deref().map(Name::from);
                return actor.playable(Motion::implicit(*kind, target), id);
            }
        };
        let phases = &mut motion.animation.phases;
        match (*dur, &motion.animation.movement) {
            (Some(0), _) => return Err(Fault::new(id.at, format_args!("the `dur` of `{id}` must be at least 1 ms"))),
            (Some(dur), Movement::Form(_) | Movement::Clip(_)) => *phases = phases.scaled(dur),
            (Some(dur), _) => *phases = phases.fitted(dur),
            (None, _) => {}
        }
        Ok(motion)
    }

    /// `FILE#Clip`, `#Clip`, or a file with one clip. `origin` replaces the document's own.
    pub(super) fn clip(&mut self, actor: &Actor, src: &Name, origin: Option<&Origin>) -> Result<Motion> {
        let part = |text: &str| Name { text: text.trim().into(), at: src.at };
        let find = |path: &Name| origin.map_or_else(|| self.files.find(path), |it| self.files.find_from(it, path));
        // A `#` may also stand in a folder's name, or in the clip's.
        let cuts = src.match_indices('#').map(|(at, _)| (part(&src[..at]), Some(part(&src[at + 1..]))));
        let mut readings: Vec<(Name, Option<Name>)> = cuts.take(8).chain([(src.clone(), None)]).collect();
        let exists = |(path, _): &(Name, _)| path.is_empty() || find(path).is_ok();
        let (path, name) = readings.swap_remove(readings.iter().position(exists).unwrap_or(0));
        let (source, is_private) = match Src::parse(&path) {
            Src::Path("") => (actor.look.clone(), actor.is_private),
            Src::Builtin(member) => (files::builtin(&part(member))?, false),
            _ => {
                let file = find(&path)?;
                (self.files.model(&file, &path)?, file.is_private())
            }
        };
        let owner = if path.is_empty() { format!("the model of `{}`", actor.id) } else { format!("`{path}`") };
        let reason = source.model.warnings.iter().find(|it| it.starts_with("not a humanoid"));
        let explain = |fault: Fault| match reason {
            Some(reason) => fault.with_help(format_args!("{owner} is {reason}")),
            None => fault,
        };
        let motion =
            choose_clip(&source, &owner, name, src).and_then(|index| actor.bind(&source, index, src).map_err(explain));
        // The help names the file's clips and bones.
        motion.map_err(|fault| if is_private { fault.without_help() } else { fault })
    }

    pub(super) fn add_idle_lists(&mut self, actor: &mut Actor, definitions: &[IdleListDefinition]) {
        for it in definitions {
            if self.report.is_over_budget {
                return;
            }
            if it.entries.is_empty() {
                self.report
                    .error(Fault::new(it.id.at, format_args!("the idle list `{}` has no `<multiPoses>`", it.id)));
            }
            let item = |(name, dur): &(Name, Option<u32>)| match actor.motion(name)?.animation {
                animation if animation.movement.needs_target() => {
                    Err(Fault::new(name.at, format_args!("`{name}` is aimed at a target, so it cannot be an idle")))
                }
                animation => Ok(idle_item(animation, *dur)),
            };
            let items = it.entries.iter().filter_map(|entry| self.report.check(item(entry))).collect();
            let list = IdleList { id: (*it.id).into(), random: it.random, posture: None, items };
            if let Some(list) = self.report.check(actor.charged(list, &it.id)) {
                actor.idle_lists.insert(&it.id, list);
            }
        }
    }
}

fn choose_clip(source: &Look, owner: &str, name: Option<Name>, src: &Name) -> Result<usize> {
    let names = || source.model.clips.iter().map(|clip| clip.name.as_str());
    match (name, source.model.clips.len()) {
        (_, 0) => Err(Fault::new(src.at, format_args!("{owner} has no clips"))),
        (None, 1) => Ok(0),
        (None, count) => {
            let fault = Fault::new(src.at, format_args!("{owner} has {count} clips, and none is named"));
            Err(fault.with_help(format_args!("write `{src}#{}`, for instance", source.model.clips[0].name)))
        }
        (Some(name), _) => find_name(&name, names())
            .or_else(|| find_name(&pml_assets::unescaped(&name), names()))
            .ok_or_else(|| Fault::unknown(&name, format_args!("{owner} has no clip `{name}`"), names())),
    }
}

fn entry(actor: &Actor, name: &str, src: &Name) -> Result<Motion> {
    let name = Name { text: name.into(), at: src.at };
    let motion = actor.entry(&name).ok_or_else(|| {
        let names = actor.gesticon().entries().iter().map(|entry| &*entry.name);
        actor.unknown(&name, format_args!("the gesticon has no entry `{name}`"), names)
    })?;
    actor.playable(motion, &name)
}

fn single(actor: &Actor, src: &Name) -> Result<Motion> {
    match Src::parse(src) {
        Src::Gesticon(name) => entry(actor, name, src),
        Src::Own(name) => actor.morph(name).ok_or_else(|| {
            let morphs = actor.look.model.armature.morph_names.iter().map(String::as_str);
            let message = format!("the model of `{}` has no morph `{name}`", actor.id);
            actor.unknown(&Name { text: name.into(), at: src.at }, message, morphs)
        }),
        _ => Err(Fault::new(src.at, format_args!("`{src}` is neither `#morphName` nor `gesticon:NAME`"))
            .with_help("a clip from a file is a `<multiPoses>`")),
    }
}

/// The face that `name` stands for.
pub(super) fn expression(actor: &Actor, name: &Name) -> Result<Expression> {
    let not_a_face = || Fault::new(name.at, format_args!("`{name}` is a movement, not a single pose of the face"));
    actor.motion(name)?.expression().cloned().ok_or_else(not_a_face)
}
