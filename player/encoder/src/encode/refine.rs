//! Resolves the names in each action, and finds out how long it may last.

use std::sync::Arc;

use pml_assets::Origin;
use pml_budget::Reservation;
use pml_messages::{ActionKind, ControlAction, Id, Released};
use pml_schema::ActionKind as Written;
use pml_schema::{Action, Actions, Amounts, Group, GroupKind, Name, ReleaseKind, Span, Speak};

use super::{Pace, Step, animate, body};
use crate::catalog::{ACTIVE_CAMERA, Actor, Defined, Entrances};
use crate::report::{At, Fault, Report, Result};
use crate::speech::Neutral;
use crate::stream::{self, Speaker, SpeechStream};
use crate::table::Table;
use crate::{ACTION_DROPPED, Encoder, affect, controls, space, speech};

/// Natural lengths, in milliseconds.
const COMPLEXION_MS: u32 = 4000;
const PAUSE_MS: u32 = 1000;
/// What an action takes in a plan, on the timeline and on stage, besides the copies of its id.
const ACTION_BYTES: usize = 2 << 10;
/// The path and the steps of the longest walk.
const BODY_ACTION_BYTES: usize = 64 << 10;
/// All the speech of one document, in milliseconds.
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
    /// One for each open speech, in order.
    pub streams: Vec<SpeechStream>,
    /// Whether the next long speech is to be made an open one.
    pub streams_long_speech: bool,
    /// For the plan.
    pub held: Reservation,
}

impl<'a> Refiner<'a> {
    pub fn new(encoder: &'a Encoder, origin: &'a Origin, document: &'a Actions) -> Refiner<'a> {
        let left_out = document.left_out.iter().map(|id| (id, ())).collect();
        Refiner {
            encoder,
            origin,
            document,
            spoken_ms: 0,
            streams: Vec::new(),
            streams_long_speech: false,
            held: encoder.budget().empty(),
            groups: Vec::new(),
            entrances: Entrances::default(),
            left_out,
        }
    }

    /// The valid actions, in document order.
    pub fn refine(&mut self, report: &mut Report) -> Vec<Step> {
        let mut steps = Vec::new();
        for (index, group) in self.document.groups.iter().enumerate() {
            let owner = self.owner(group).map_err(|fault| report.drop_or_fail(fault, "its actions are dropped")).ok();
            let empty = || Group { kind: group.kind, ref_id: group.ref_id.clone(), actions: Vec::new() };
            self.groups.push(owner.is_some().then(empty));
            for action in &group.actions {
                if report.is_over_budget {
                    return steps;
                }
                let entered = self.entrances.0.len();
                match owner.as_ref().map(|(id, defined)| self.step(action.clone(), index, id, defined.as_ref(), report))
                {
                    Some(Ok(step)) => {
                        steps.push(step);
                        continue;
                    }
                    Some(Err(fault)) => report.drop_or_fail(fault, ACTION_DROPPED),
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
            Some(Defined::Character(actor) | Defined::Object(actor)) => Ok(actor),
            _ => Err(unfit()),
        };
        let is_medium = matches!(defined, Some(Defined::Medium(_) | Defined::Decor(_)));
        let own_name = || Name { text: owner.to_string(), at };
        self.held.grow(ACTION_BYTES + 4 * action.id.len(), "the document").at(at)?;
        if let Some(kind) = controls::act(&action.kind, defined, catalog)? {
            // The control keeps the value after the document has ended.
            if let ActionKind::Control(id, ControlAction::Set(value)) = &kind {
                let budget = self.encoder.budget();
                budget
                    .charge(value, controls::shown_bytes(value.len(), budget), format_args!("the value of `{id}`"))
                    .at(at)?;
            }
            return Ok(Step { action, group, actor: owner.clone(), kind, pace: Pace::Rigid(0), neutral: None });
        }
        let instant = |kind| (kind, Pace::Rigid(0));
        let mut neutral = None;
        let (kind, pace) = match &mut action.kind {
            Written::Speak(it) => self.speak(it, actor()?, at, &mut neutral, report)?,
            Written::Animate(it) => {
                let actor = actor()?;
                let mut motion = animate::choose(it, actor, at, || self.seed(actor))?;
                if it.dur.is_none() && it.speed.is_none() {
                    affect::hasten(&mut motion.animation, self.speed(actor));
                }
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
                let Amounts { blink, breathe, idle, gaze, variation, expressiveness, tempo, affect, roam } = *amounts;
                instant(ActionKind::Liveliness(pml_messages::LivelinessChange {
                    blink,
                    breathe,
                    idle,
                    gaze,
                    variation,
                    expressiveness,
                    tempo,
                    affect,
                    roam,
                }))
            }
            Written::StartIdleList { ref_id } => instant(ActionKind::StartIdleList(actor()?.idle_list(ref_id)?)),
            Written::StopIdleList { ref_id } => {
                let actor = actor()?;
                let list = ref_id.as_ref().map(|name| actor.idle_list(name)).transpose()?;
                instant(ActionKind::StopIdleList(list.map(|list| list.id.clone())))
            }
            Written::Show { ref_id: Some(name) } => instant(catalog.show(name, true)?),
            Written::Hide { ref_id: Some(name) } => instant(catalog.show(name, false)?),
            Written::Show { ref_id: None } if is_medium => instant(catalog.show(&own_name(), true)?),
            Written::Hide { ref_id: None } if is_medium => instant(catalog.show(&own_name(), false)?),
            Written::Show { ref_id: None } => instant(actor().map(|_| ActionKind::Show)?),
            Written::Hide { ref_id: None } => instant(actor().map(|_| ActionKind::Hide)?),
            Written::Media { kind, ref_id } => {
                catalog.play_medium(*kind, ref_id).map(|(kind, dur_ms)| (kind, Pace::Rigid(dur_ms)))?
            }
            Written::Transform { .. }
                if is_medium || matches!(defined, None | Some(Defined::Control(_) | Defined::PictureTarget(..))) =>
            {
                return Err(unfit());
            }
            Written::Transform { to, dur } => {
                let (position, scale) = (to.position.map(Into::into), to.scale.map(Into::into));
                let kind = ActionKind::Transform { position, rotation: to.rotation.map(space::rotation), scale };
                (kind, Pace::Rigid(dur.unwrap_or(0)))
            }
            Written::SetCamera { ref_id, dur } => {
                (ActionKind::SetCamera(self.camera(ref_id)?), Pace::Rigid(dur.unwrap_or(0)))
            }
            Written::Affect { emotion, intensity, mood } => {
                instant(affect::mask(emotion.as_ref(), *intensity, mood.as_ref(), at)?)
            }
            Written::Body { kind, target } => {
                self.held.grow(BODY_ACTION_BYTES, "the document").at(at)?;
                body::refine(*kind, target.as_ref(), actor()?, at, catalog, &mut self.entrances)?
            }
            Written::SetValue { .. } => return Err(unfit()),
        };
        if let ActionKind::Speak(spoken) = &kind {
            let subtitles = controls::shown_bytes(spoken.text.len(), self.encoder.budget());
            self.held.grow(speech::timing_bytes(spoken) + subtitles, "the document").at(at)?;
        }
        Ok(Step { action, group, actor: owner.clone(), kind, pace, neutral })
    }

    fn speak(
        &mut self,
        it: &mut Speak,
        actor: &Arc<Actor>,
        at: Span,
        neutral: &mut Option<Neutral>,
        report: &mut Report,
    ) -> Result<(ActionKind, Pace)> {
        if self.spoken_ms > SPEECH_LIMIT_MS {
            return Err(Fault::new(at, "the speeches before this one are over the limit of one hour a document"));
        }
        let manner = Speak { text: None, audio: None, open: false, ..it.clone() };
        let (voices, seed, speed) = (self.encoder.voices.clone(), self.seed(actor), self.speed(actor));
        let speaker =
            Speaker { voices, actor: actor.clone(), catalog: self.encoder.catalog.clone(), manner, seed, speed };
        if let Some(pace) = self.open(it, &speaker).map_err(|cause| Fault::new(at, cause))? {
            self.held.grow(stream::STREAM_BYTES, "the document").at(at)?;
            let speech = pml_messages::Speech { appraisals: it.appraisals.clone(), ..stream::silence() };
            return Ok((ActionKind::Speak(Arc::new(speech)), pace));
        }
        let find = |src: &Name| crate::find_file(self.origin, &self.encoder.catalog.repositories, src);
        let load = |src: &Name| self.encoder.store.sound(&find(src)?, false, src.at);
        let reading = it.text.as_ref().map(|text| pml_text::read(text, speaker.options()));
        let mut voiced = self.encoder.voices.speak(it, reading.as_ref(), &actor.voice, at, load)?;
        // A stored schedule outlives small changes of a voice's timing.
        let stored_ms = it.audio.as_ref().and_then(|audio| audio.dur).filter(|_| self.document.schedule.is_some());
        let is_over = |&dur: &u32| voiced.neutral.is_some() && voiced.dur > dur && voiced.dur - dur <= dur / 8;
        if let (Some(dur), None) = (stored_ms.filter(is_over), it.dur) {
            let fitted = Speak { dur: Some(dur), ..it.clone() };
            voiced = self.encoder.voices.speak(&fitted, reading.as_ref(), &actor.voice, at, load).unwrap_or(voiced);
        }
        self.spoken_ms += u64::from(voiced.dur);
        let reading = reading.unwrap_or_default();
        if let Some(neutral) = &mut voiced.neutral {
            neutral.note_cues(&reading.cues, &voiced.speech.words, 0, actor);
        }
        let cued = stream::accompany_whole(&speaker, &voiced, &reading);
        for warning in voiced.warning.take().into_iter().chain(cued.warning.map(|text| Fault::new(at, text))) {
            report.warn(warning);
        }
        voiced.speech.accompaniment = cued.gestures;
        voiced.speech.effects = cued.effects;
        voiced.speech.appraisals = it.appraisals.clone();
        it.audio = Some(voiced.audio);
        *neutral = voiced.neutral;
        let marks = voiced.speech.marks.iter().map(|mark| (&mark.id, mark.time_ms)).collect();
        Ok((ActionKind::Speak(Arc::new(voiced.speech)), Pace::Speech { dur: voiced.dur, marks }))
    }

    /// `None` for a speech that is to be voiced whole.
    fn open(&mut self, it: &Speak, speaker: &Speaker) -> std::result::Result<Option<Pace>, String> {
        let (stream, dur) = match it.open {
            true if self.document.keep => {
                return Err("an open speech plays once, so its document cannot have `keep`".into());
            }
            true if self.streams.len() == stream::LIMIT => {
                return Err(format!("over the limit of {} open speeches a document", stream::LIMIT));
            }
            true => (SpeechStream::open(speaker.clone(), it)?, None),
            false if it.audio.as_ref().is_some_and(|audio| audio.format.is_some()) => {
                return Err("`<audio format>` is for streamed sound: give its `<speak>` open=\"true\"".into());
            }
            false if self.streams_long_speech && stream::is_long(it) => {
                let Some((stream, least_ms)) = SpeechStream::long(speaker.clone(), it) else { return Ok(None) };
                (self.streams_long_speech, self.spoken_ms) = (false, self.spoken_ms + 2 * u64::from(least_ms));
                (stream, Some(least_ms))
            }
            false => return Ok(None),
        };
        let marks = stream.opening.iter().flat_map(|piece| &piece.marks).map(|mark| (&mark.id, mark.time_ms)).collect();
        self.streams.push(stream);
        Ok(Some(Pace::Open { dur, marks }))
    }

    /// A document that comes with a schedule plays as scheduled, whatever the mood.
    fn speed(&self, actor: &Actor) -> f32 {
        if self.document.schedule.is_some() { 1.0 } else { self.encoder.gesture_speed(actor) }
    }

    /// Owes nothing to the other actions, so that changing one changes no other's gestures.
    fn seed(&self, actor: &Actor) -> u64 {
        pml_motion::seed_of(pml_motion::seed_of(self.encoder.seed, &self.document.id), &actor.id)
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
