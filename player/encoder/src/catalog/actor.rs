//! A character or object, and the things that it can be asked to play by name.

use std::fmt::Display;
use std::sync::Arc;

use pml_budget::Budget;
use pml_characters::Complexion;
use pml_gesticon::Gesticon;
use pml_messages::{Id, IdleList};
use pml_motion::{Animation, Expression, FaceControl, FaceUnit, Movement, Role};
use pml_schema::{ImplicitKind, Keyword, Name, find_name};
use pml_speech::Voice;

use super::Look;
use crate::report::{At, Fault, Result};
use crate::table::Table;

/// The empty pose.
const NEUTRAL: &str = "Neutral";
/// An idle list moves on no sooner than this, in milliseconds.
const SHORTEST_IDLE_MS: u32 = 100;
/// What an animation takes in a list or a table, with its name and a small face of its own.
pub(crate) const ANIMATION_BYTES: usize = 1024;

pub(crate) struct Actor {
    pub id: Id,
    pub look: Arc<Look>,
    pub voice: Voice,
    /// `None` is the bundled one.
    pub own_gesticon: Option<Arc<Gesticon>>,
    /// Whether a client has named its model or its gesticon, whose names must then not show in errors.
    pub is_private: bool,
    pub poses: Table<Motion>,
    /// Those of `<clips>`. Their names may come from a client's files.
    pub folder_clips: Table<Motion>,
    pub complexions: Table<Arc<Complexion>>,
    pub idle_lists: Table<Arc<IdleList>>,
    /// For what is made only when it is first asked for.
    budget: Budget,
}

/// An animation at its natural length, as it plays when an action says nothing more.
#[derive(Clone)]
pub(crate) struct Motion {
    pub animation: Animation,
    pub target: Option<Name>,
    /// Set if it is one of PML's own procedural poses and not a named one.
    pub implicit: Option<ImplicitKind>,
}

impl From<Animation> for Motion {
    fn from(animation: Animation) -> Motion {
        Motion { animation, target: None, implicit: None }
    }
}

impl Motion {
    pub fn implicit(kind: ImplicitKind, target: Option<Name>) -> Motion {
        let (movement, role) = match kind {
            ImplicitKind::Gaze => (Movement::Gaze, Role::Gaze),
            ImplicitKind::Turn => (Movement::Turn, Role::Gaze),
            ImplicitKind::Point => (Movement::Point, Role::Gesture),
            ImplicitKind::Reach => (Movement::Reach, Role::Gesture),
        };
        Motion { animation: Animation::new(kind.as_str(), movement, role), target, implicit: Some(kind) }
    }

    pub fn face(name: &str, expression: Expression) -> Motion {
        Animation::new(name, Movement::Face(Arc::new(expression)), Role::Face).into()
    }

    pub fn expression(&self) -> Option<&Expression> {
        match &self.animation.movement {
            Movement::Face(expression) => Some(expression),
            _ => None,
        }
    }

    /// `gaze` and its like, and `gazeAtX` for the same with the target X.
    fn procedural(name: &Name) -> Option<Motion> {
        ImplicitKind::ALL.iter().find_map(|&kind| {
            let rest = strip_prefix(name, kind.as_str())?;
            let target = match strip_prefix(rest, "At").map(str::trim) {
                Some(target) if !target.is_empty() => Some(Name { text: target.into(), at: name.at }),
                _ if rest.is_empty() => None,
                _ => return None,
            };
            Some(Motion::implicit(kind, target))
        })
    }
}

fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

impl Actor {
    pub fn new(id: &str, look: Arc<Look>, voice: Voice, budget: Budget) -> Actor {
        let (poses, folder_clips, complexions, idle_lists) = Default::default();
        Actor {
            id: id.into(),
            look,
            voice,
            own_gesticon: None,
            is_private: false,
            poses,
            folder_clips,
            complexions,
            idle_lists,
            budget,
        }
    }

    pub fn gesticon(&self) -> &Gesticon {
        self.own_gesticon.as_deref().unwrap_or_else(|| Gesticon::bundled())
    }

    pub fn is_humanoid(&self) -> bool {
        self.look.model.armature.rig.is_some()
    }

    /// Looks in the definition, then the gesticon, then the model's own clips and morphs, and last the gesticon's aliases.
    pub fn motion(&self, name: &Name) -> Result<Motion> {
        let has_own_clip = || find_name(name, self.clip_names()).is_some();
        // A fox's own `Walk` must not lose to a gesture that it has no body for.
        let entry = || if self.is_humanoid() || !has_own_clip() { self.entry(name) } else { None };
        let neutral = || name.eq_ignore_ascii_case(NEUTRAL).then(|| Motion::face(NEUTRAL, Expression::default()));
        let found = self.defined(name).or_else(entry).or_else(|| Motion::procedural(name));
        let motion = match found.or_else(|| self.morph(name)).or_else(neutral) {
            Some(motion) => motion,
            None => self
                .own_clip(name)
                .or_else(|| self.by_alias(name).map(Ok))
                .or_else(|| Expression::from_action_units(name).map(|it| Ok(Motion::face(name, it))))
                .ok_or_else(|| self.unknown_motion(name))??,
        };
        self.playable(motion, name)
    }

    /// Whether [`Self::motion`] knows the name. This is quick, and loads nothing.
    pub fn has_motion(&self, name: &str) -> bool {
        let gesticon = self.gesticon();
        self.poses.get(name).or_else(|| self.folder_clips.get(name)).is_some()
            || gesticon.get(name).or_else(|| gesticon.by_alias(name)).is_some()
            || name.eq_ignore_ascii_case(NEUTRAL)
            || find_name(name, self.clip_names()).is_some()
            || self.morph(name).is_some()
            || Expression::from_action_units(name).is_some()
    }

    fn by_alias(&self, word: &str) -> Option<Motion> {
        let name = &self.gesticon().by_alias(word)?.name;
        self.defined(name).or_else(|| self.entry(name))
    }

    fn defined(&self, name: &str) -> Option<Motion> {
        self.poses.get(name).or_else(|| self.folder_clips.get(name)).cloned()
    }

    /// Refuses what needs a body that the model has not.
    pub(crate) fn playable(&self, motion: Motion, name: &Name) -> Result<Motion> {
        if self.is_humanoid() || matches!(motion.animation.movement, Movement::Clip(_) | Movement::Face(_)) {
            return Ok(motion);
        }
        let message = format!("`{name}` needs a humanoid skeleton, and none was found in the model of `{}`", self.id);
        Err(Fault::new(name.at, message).with_help("such a model can play clips and morphs"))
    }

    /// The gesticon's entry. Those that name a clip were bound when the gesticon was loaded, and are among `poses`.
    pub fn entry(&self, name: &str) -> Option<Motion> {
        let entry = self.gesticon().get(name)?;
        entry.animation().map(Motion::from).or_else(|| self.poses.get(&entry.name).cloned())
    }

    pub fn morph(&self, name: &str) -> Option<Motion> {
        let armature = &self.look.model.armature;
        let respelt = || FaceUnit::from_name(name).map(FaceControl::Unit).filter(|&unit| armature.has(unit));
        armature.morph(name).or_else(respelt).map(|control| Motion::face(name, Expression::of(control)))
    }

    fn clip_names(&self) -> impl Iterator<Item = &str> {
        self.look.model.clips.iter().map(|clip| clip.name.as_str())
    }

    fn own_clip(&self, name: &Name) -> Option<Result<Motion>> {
        Some(self.bind(&self.look, find_name(name, self.clip_names())?, name))
    }

    /// The clip of `source` at `index`, made to move this actor.
    pub fn bind(&self, source: &Look, index: usize, name: &Name) -> Result<Motion> {
        let bound = self.look.bind(source, index, name, &self.budget)?;
        Ok(Animation::new(source.model.clips[index].name.as_str(), Movement::Clip(bound), Role::Gesture).into())
    }

    /// As [`Fault::unknown`], for candidates that may come from its model or its gesticon.
    pub fn unknown<'a>(
        &self,
        name: &Name,
        message: impl Display,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Fault {
        let bundled = Gesticon::bundled();
        let is_public = |it: &str| {
            let is_defined = self.poses.get(it).is_some() || self.idle_lists.get(it).is_some();
            let is_bundled = bundled.get(it).is_some()
                || bundled.idle_list(it).is_some()
                || bundled.by_function(it).next().is_some();
            is_bundled || is_defined && self.gesticon().get(it).is_none()
        };
        Fault::unknown(name, message, candidates.into_iter().filter(|it| !self.is_private || is_public(it)))
    }

    fn unknown_motion(&self, name: &Name) -> Fault {
        let entries = self.gesticon().entries().iter().map(|entry| &*entry.name).filter(|_| self.is_humanoid());
        let morphs = self.look.model.armature.morph_names.iter().map(String::as_str);
        let names =
            self.poses.ids().chain(self.folder_clips.ids()).chain(entries).chain(self.clip_names()).chain(morphs);
        self.unknown(name, format_args!("`{}` has no gesture, face, posture or clip `{name}`", self.id), names)
    }

    /// An entry with this communicative function: the one that `seed` picks, or else the first that `suits`.
    pub(crate) fn motion_for(&self, function: &Name, seed: u64, suits: impl Fn(&Motion) -> bool) -> Result<Motion> {
        let gesticon = self.gesticon();
        let entries = gesticon.choose(function, seed).into_iter().chain(gesticon.by_function(function));
        let motion = |name: &str| self.defined(name).or_else(|| self.entry(name));
        let motions: Vec<Motion> = entries.filter_map(|entry| motion(&entry.name)).collect();
        let chosen = motions.iter().find(|motion| suits(motion)).or(motions.first()).ok_or_else(|| {
            let message = format!("the gesticon has no entry with the function `{function}`");
            self.unknown(function, message, gesticon.functions())
        })?;
        self.playable(chosen.clone(), function)
    }

    pub fn complexion(&self, name: &Name) -> Result<Arc<Complexion>> {
        if let Some(own) = self.complexions.get(name) {
            return Ok(own.clone());
        }
        let standard = self.look.complexions(&self.budget).at(name.at)?;
        standard.iter().find(|it| it.name.eq_ignore_ascii_case(name)).cloned().ok_or_else(|| {
            let names = self.complexions.ids().chain(standard.iter().map(|it| it.name.as_str()));
            Fault::unknown(name, format_args!("`{}` has no complexion `{name}`", self.id), names)
        })
    }

    pub fn idle_list(&self, name: &Name) -> Result<Arc<IdleList>> {
        if let Some(own) = self.idle_lists.get(name) {
            return Ok(own.clone());
        }
        let list = self.gesticon().idle_list(name).filter(|_| self.is_humanoid()).ok_or_else(|| {
            let shared = self.gesticon().idle_lists().iter().map(|list| &*list.name);
            let names = self.idle_lists.ids().chain(shared.filter(|_| self.is_humanoid()));
            self.unknown(name, format_args!("`{}` has no idle list `{name}`", self.id), names)
        })?;
        let animation = |entry: &str| self.motion(&Name { text: entry.into(), at: name.at }).map(|it| it.animation);
        let items = list.items.iter().map(|(entry, every_ms)| Ok(idle_item(animation(entry)?, Some(*every_ms))));
        let list = IdleList {
            id: Id::from(&*list.name),
            random: true,
            posture: list.posture.as_deref().map(animation).transpose()?,
            items: items.collect::<Result<_>>()?,
        };
        self.charged(list, name)
    }

    pub fn charged(&self, list: IdleList, name: &Name) -> Result<Arc<IdleList>> {
        let (bytes, list) = (ANIMATION_BYTES * (list.items.len() + 1), Arc::new(list));
        self.budget.charge(&list, bytes, format_args!("the idle list `{name}`")).at(name.at)?;
        Ok(list)
    }
}

/// An animation as an item of an idle list that moves on after `dur`. If it is longer than that, it is shortened.
pub(crate) fn idle_item(animation: Animation, dur: Option<u32>) -> (Animation, u32) {
    let natural = animation.phases;
    let dur = dur.unwrap_or(natural.end).max(SHORTEST_IDLE_MS);
    let phases = if dur < natural.end { natural.fitted(dur) } else { natural };
    (Animation { role: Role::Idle, phases, ..animation }, dur)
}
