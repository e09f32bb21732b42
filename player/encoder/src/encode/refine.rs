//! Resolves the names in each action, and finds out how long it may last.

use std::sync::Arc;

use pml_assets::Origin;
use pml_model::{ActionKind, Id, Released};
use pml_schema::ActionKind as Written;
use pml_schema::{Action, Actions, Amounts, Group, GroupKind, Name, ReleaseKind, Span, Speak};

use super::{Pace, Step, animate};
use crate::catalog::{ACTIVE_CAMERA, Actor, Defined, Entrances};
use crate::report::{Fault, Report, Result};
use crate::table::Table;
use crate::{Encoder, space, speech};

/// Natural lengths, in milliseconds.
const COMPLEXION_MS: u32 = 4000;
const PAUSE_MS: u32 = 1000;
/// All the speech of one document, in milliseconds. It bounds the memory that a document can claim.
const SPEECH_LIMIT_MS: u64 = 3_600_000;

pub(super) struct Refiner<'a> {
    encoder: &'a Encoder,
    origin: &'a Origin,
    document: &'a Actions,
    spoken_ms: u64,
    /// The document's groups without their actions; `None` for a faulty one.
    pub groups: Vec<Option<Group>>,
    pub entrances: Entrances,
    /// The faulty actions.
    pub left_out: Table<()>,
}

impl<'a> Refiner<'a> {
    pub fn new(encoder: &'a Encoder, origin: &'a Origin, document: &'a Actions) -> Refiner<'a> {
        let left_out = document.left_out.iter().map(|id| (id, ())).collect();
        Refiner {
            encoder,
            origin,
            document,
            spoken_ms: 0,
            groups: Vec::new(),
            entrances: Entrances::default(),
            left_out,
        }
    }

    /// The sound actions, in document order.
    pub fn refine(&mut self, report: &mut Report) -> Vec<Step> {
        let mut steps = Vec::new();
        for (index, group) in self.document.groups.iter().enumerate() {
            let owner = self.owner(group).map_err(|fault| report.drop_or_fail(fault, "its actions are dropped")).ok();
            let empty = || Group { kind: group.kind, ref_id: group.ref_id.clone(), actions: Vec::new() };
            self.groups.push(owner.is_some().then(empty));
            for action in &group.actions {
                let entered = self.entrances.0.len();
                match owner.as_ref().map(|(id, defined)| self.step(action.clone(), index, id, defined.as_ref(), report))
                {
                    Some(Ok(step)) => {
                        steps.push(step);
                        continue;
                    }
                    Some(Err(fault)) => report.drop_or_fail(fault, "the action is dropped"),
                    None => {}
                }
                self.entrances.0.truncate(entered);
                self.left_out.insert(&action.id, ());
            }
        }
        steps
    }

    /// Whose group it is. The active camera has no definition.
    fn owner(&mut self, Group { kind, ref_id, .. }: &Group) -> Result<(Id, Option<Defined>)> {
        let catalog = &self.encoder.catalog;
        let is_camera = ref_id.eq_ignore_ascii_case(ACTIVE_CAMERA) && catalog.elements.find(ref_id).is_none();
        if is_camera && *kind == GroupKind::Object {
            return Ok((ACTIVE_CAMERA.into(), None));
        }
        let (id, defined) = catalog.element(ref_id, &mut self.entrances)?;
        let proper = if matches!(defined, Defined::Character(_)) { GroupKind::Character } else { GroupKind::Object };
        if proper != *kind {
            let message = format!("`{id}` is {}, so its actions belong in `<{proper}>`", defined.noun());
            return Err(Fault::new(ref_id.at, message));
        }
        Ok((id, Some(defined)))
    }

    fn step(
        &mut self,
        mut action: Action,
        group: usize,
        owner: &Id,
        defined: Option<&Defined>,
        report: &mut Report,
    ) -> Result<Step> {
        let (at, element, catalog) = (action.at, action.kind.element(), &self.encoder.catalog);
        let unfit = || {
            let noun = defined.map_or("the active camera", Defined::noun);
            Fault::new(at, format_args!("`<{element}>` is not for `{owner}`, which is {noun}"))
        };
        let actor = || match defined {
            Some(Defined::Character(actor) | Defined::Object(actor)) => Ok(&**actor),
            _ => Err(unfit()),
        };
        let instant = |kind| (kind, Pace::Rigid(0));
        let mut is_synthesised = false;
        let (kind, pace) = match &mut action.kind {
            Written::Speak(it) => self.speak(it, actor()?, at, &mut is_synthesised)?,
            Written::Animate(it) => {
                let actor = actor()?;
                let motion = animate::choose(it, actor, at, || self.seed(actor))?;
                animate::refine(it, motion, actor, at, catalog, &mut self.entrances, report)?
            }
            Written::Complexion { ref_id, intensity, dur } => (
                ActionKind::Complexion {
                    complexion: actor()?.complexion(ref_id)?,
                    intensity: intensity.unwrap_or(1.0),
                },
                dur.map_or(Pace::Elastic(COMPLEXION_MS), Pace::Rigid),
            ),
            Written::Pause { dur } => (ActionKind::Pause, dur.map_or(Pace::Elastic(PAUSE_MS), Pace::Rigid)),
            Written::Release { kind } => instant(ActionKind::Release(released(*kind))),
            Written::Liveliness(amounts) => {
                supported_amounts(amounts, at)?;
                let Amounts { blink, breathe, idle, gaze, variation, tempo, .. } = *amounts;
                instant(ActionKind::Liveliness { blink, breathe, idle, gaze, variation, tempo })
            }
            Written::StartIdleList { ref_id } => instant(ActionKind::StartIdleList(actor()?.idle_list(ref_id)?)),
            Written::StopIdleList { ref_id } => {
                let actor = actor()?;
                let list = ref_id.as_ref().map(|name| actor.idle_list(name)).transpose()?;
                instant(ActionKind::StopIdleList(list.map(|list| list.id.clone())))
            }
            Written::Show { ref_id: None } => instant(actor().map(|_| ActionKind::Show)?),
            Written::Hide { ref_id: None } => instant(actor().map(|_| ActionKind::Hide)?),
            Written::Show { ref_id: Some(name) } | Written::Hide { ref_id: Some(name) } => {
                let fault = Fault::unsupported(name.at, format_args!("`<{element}>` of an image or a control"));
                return Err(fault.with_help(format_args!("without `refId` it acts on `{owner}`")));
            }
            Written::Transform { .. } if defined.is_none() => return Err(unfit()),
            Written::Transform { to, dur } => {
                let (position, scale) = (to.position.map(Into::into), to.scale.map(Into::into));
                let kind = ActionKind::Transform { position, rotation: to.rotation.map(space::rotation), scale };
                (kind, Pace::Rigid(dur.unwrap_or(0)))
            }
            Written::SetCamera { ref_id, dur } => {
                (ActionKind::SetCamera(self.camera(ref_id)?), Pace::Rigid(dur.unwrap_or(0)))
            }
            Written::Affect { .. } | Written::Body { .. } | Written::Media { .. } | Written::SetValue { .. } => {
                return Err(Fault::unsupported(at, format_args!("`<{element}>`")));
            }
        };
        Ok(Step { action, group, actor: owner.clone(), kind, pace, is_synthesised })
    }

    fn speak(
        &mut self,
        it: &mut Speak,
        actor: &Actor,
        at: Span,
        is_synthesised: &mut bool,
    ) -> Result<(ActionKind, Pace)> {
        if self.spoken_ms > SPEECH_LIMIT_MS {
            return Err(Fault::new(at, "the speeches before this one are over the limit of one hour a document"));
        }
        let find = |src: &Name| crate::find_file(self.origin, &self.encoder.catalog.repositories, src);
        let mut voiced = self.encoder.voices.speak(it, &actor.voice, at, find)?;
        self.spoken_ms += u64::from(voiced.dur);
        if it.auto_gestures && actor.is_humanoid() {
            voiced.speech.accompaniment = speech::accompany(&voiced.speech, actor.gesticon(), self.seed(actor));
        }
        (it.audio, *is_synthesised) = (Some(voiced.audio), voiced.is_synthesised);
        let marks = voiced.speech.marks.iter().map(|mark| (&mark.id, mark.time_ms)).collect();
        Ok((ActionKind::Speak(Arc::new(voiced.speech)), Pace::Speech { dur: voiced.dur, marks }))
    }

    /// Owes nothing to the other actions, so that changing one changes no other's gestures.
    fn seed(&self, actor: &Actor) -> u64 {
        pml_motion::stream(pml_motion::stream(self.encoder.seed, &self.document.id), &actor.id)
    }

    fn camera(&self, name: &Name) -> Result<Id> {
        let elements = &self.encoder.catalog.elements;
        match elements.find(name) {
            Some((id, Defined::Camera)) => Ok(id.clone()),
            Some((id, other)) => Err(Fault::new(name.at, format_args!("`{id}` is {}, not a camera", other.noun()))),
            None => {
                let cameras = elements.iter().filter(|(_, it)| matches!(it, Defined::Camera)).map(|(id, _)| id);
                Err(Fault::unknown(name, format_args!("no camera `{name}` is defined"), cameras))
            }
        }
    }
}

fn released(kind: Option<ReleaseKind>) -> Released {
    match kind {
        Some(ReleaseKind::Gaze) => Released::Gaze,
        Some(ReleaseKind::Face) => Released::Face,
        Some(ReleaseKind::Posture) => Released::Posture,
        Some(ReleaseKind::Affect) => Released::Affect,
        None => Released::All,
    }
}

/// Refuses to switch on what characters cannot do. Switching it off asks for what they do anyway.
pub(crate) fn supported_amounts(amounts: &Amounts, at: Span) -> Result<()> {
    let asked = [("affect", amounts.affect), ("roam", amounts.roam)];
    match asked.into_iter().find(|(_, amount)| amount.is_some_and(|amount| amount > 0.0)) {
        Some((name, _)) => Err(Fault::unsupported(at, format_args!("`<liveliness {name}>`"))),
        None => Ok(()),
    }
}
