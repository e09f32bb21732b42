//! The cues in a speech's text, as animations and actions at the times of their words.

use std::collections::VecDeque;
use std::sync::Arc;

use pml_characters::cast::Member;
use pml_messages::{Accompaniment, Action, Target, Word};
use pml_motion::{Animation, Movement, Role};
use pml_schema::Name;
use pml_text::{Cue, CueForm, Repertoire};

use super::Speaker;
use crate::affect;
use crate::catalog::{ACTIVE_CAMERA, Entrances};
use crate::report::{Fault, Result};

/// What a point with nothing to point at becomes.
const UNAIMED_POINT: &str = "present";
/// A face or a gaze lasts to the end of its sentence, but for no more words than this.
const HELD_WORDS: usize = 60;
/// Further animations on one word are left out.
const ON_ONE_WORD: usize = 4;

impl Speaker {
    pub(super) fn repertoire(&self) -> Repertoire {
        let (actor, catalog) = (self.actor.clone(), self.catalog.clone());
        Arc::new(move |name, target| match target {
            None => actor.has_motion(name),
            Some(target) => {
                catalog.elements.find(target).is_some()
                    || Member::from_name(target).is_some()
                    || target.eq_ignore_ascii_case(ACTIVE_CAMERA)
                    || pml_schema::read_point(target).is_some()
                    || pml_schema::read_picture_target(target).is_some()
            }
        })
    }

    fn cued_animation(&self, cue: &Cue) -> Result<(Animation, Option<Target>)> {
        let motion = self.actor.motion(&cue.name.as_str().into())?;
        if !motion.animation.movement.needs_target() {
            return Ok((motion.animation, None));
        }
        let name = cue.target.as_deref().map(Name::from).or(motion.target);
        // A text brings nobody on stage.
        let target = name.map(|name| self.catalog.target(&name, &mut Entrances::default()));
        let is_point = matches!(motion.animation.movement, Movement::Point | Movement::Reach);
        match target {
            Some(Ok(target)) if target != Target::Element(self.actor.id.clone()) => {
                Ok((motion.animation, Some(target)))
            }
            Some(Err(fault)) if cue.form == CueForm::Named => Err(fault),
            _ if is_point => Ok((self.actor.motion(&UNAIMED_POINT.into())?.animation, None)),
            _ => Err(Fault::new(Default::default(), "it needs a target other than the speaker")),
        }
    }
}

/// What some cues have come to.
#[derive(Default)]
pub(crate) struct Cued {
    pub gestures: Vec<Accompaniment>,
    pub effects: Vec<Action>,
    /// About the first cue that was asked for by name and cannot be done.
    pub warning: Option<String>,
}

#[derive(Default)]
pub(super) struct Cues {
    /// Their words have yet to be voiced.
    pub waiting: VecDeque<Cue>,
    /// The index of the last cue's word, and the animations on that word.
    word: usize,
    on_word: Vec<Accompaniment>,
}

impl Cues {
    /// Times the cues whose words are among `words`, which are all those in the first `bytes` of the text.
    pub fn place(&mut self, speaker: &Speaker, words: &[Word], bytes: usize, has_all: bool) -> Cued {
        let mut cued = Cued::default();
        let is_due = |cue: &mut Cue| {
            has_all
                || if cue.is_trailing { cue.at <= bytes } else { words.last().is_some_and(|it| it.span.end > cue.at) }
        };
        while let Some(cue) = self.waiting.pop_front_if(is_due) {
            let index = if cue.is_trailing {
                words.partition_point(|word| word.span.start < cue.at).saturating_sub(1)
            } else {
                words.partition_point(|word| word.span.end <= cue.at).min(words.len().saturating_sub(1))
            };
            if std::mem::replace(&mut self.word, index) != index {
                self.on_word.clear();
            }
            if let (Err(fault), CueForm::Named) = (self.perform(&cue, speaker, &words[index..], &mut cued), cue.form) {
                let written = [Some(cue.name), cue.target].into_iter().flatten().collect::<Vec<_>>().join(" ");
                cued.warning
                    .get_or_insert_with(|| format!("the cue `[{written}]` is left out: {}", fault.into_message()));
            }
        }
        cued
    }

    /// The first `count` words are no longer given.
    pub fn forget(&mut self, count: usize) {
        if self.word < count {
            self.on_word.clear();
        }
        self.word = self.word.saturating_sub(count);
    }

    /// `words` begin with the cue's own, unless the speech has none.
    fn perform(&mut self, cue: &Cue, speaker: &Speaker, words: &[Word], cued: &mut Cued) -> Result<()> {
        let (begin_ms, end_ms) = words.first().map_or((0, 0), |word| (word.begin_ms, word.end_ms));
        if let ("show" | "hide", Some(medium)) = (cue.name.as_str(), &cue.target) {
            let kind = speaker.catalog.show(&medium.as_str().into(), cue.name == "show")?;
            let (id, actor) = (cue.name.as_str().into(), speaker.actor.id.clone());
            let begin_ms = if cue.is_trailing { end_ms } else { begin_ms };
            cued.effects.push(Action { id, actor, begin_ms, dur_ms: 0, kind });
            return Ok(());
        }
        let (mut animation, target) = speaker.cued_animation(cue)?;
        let is_repeat = self.on_word.iter().any(|it| it.animation.name == animation.name && it.target == target);
        if is_repeat || self.on_word.len() == ON_ONE_WORD {
            return Ok(());
        }
        affect::hasten(&mut animation, speaker.speed);
        let natural = animation.phases;
        if matches!(animation.role, Role::Face | Role::Gaze) && cue.form != CueForm::Emoji {
            let held = &words[..words.len().min(HELD_WORDS)];
            let until_ms = held.iter().find(|word| word.ends_clause()).or(held.last()).map_or(0, |last| last.end_ms);
            let held_ms = until_ms.saturating_sub(begin_ms) + natural.stroke + natural.end - natural.relax;
            animation.phases = natural.fitted(held_ms.max(natural.end));
        }
        // Of two gestures on one word, the second waits for the first.
        let rivals = |it: &&Accompaniment| are_rivals(&it.animation, &animation);
        let free_ms = self.on_word.iter().filter(rivals).map(|it| it.begin_ms + it.animation.phases.relax).max();
        let start_ms = begin_ms.saturating_sub(natural.stroke).max(free_ms.unwrap_or(0));
        let mut gesture = Accompaniment { begin_ms: start_ms, animation, target };
        gesture.hurry(natural.stroke.saturating_sub(begin_ms));
        self.on_word.push(gesture.clone());
        cued.gestures.push(gesture);
        Ok(())
    }
}

pub(super) fn needs_arms(animation: &Animation) -> bool {
    match &animation.movement {
        Movement::Form(form) => !form.arm.is_empty(),
        Movement::Point | Movement::Reach | Movement::Clip(_) => true,
        Movement::Face(_) | Movement::Gaze | Movement::Turn => false,
    }
}

/// Whether two gestures need the same part of the body.
pub(super) fn are_rivals(a: &Animation, b: &Animation) -> bool {
    let is_same_part = if needs_arms(a) { needs_arms(b) } else { !needs_arms(b) && a.track() == b.track() };
    a.role == Role::Gesture && b.role == Role::Gesture && is_same_part
}
