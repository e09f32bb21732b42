//! What happens in all clients' documents, as the rows of a table.

use std::collections::HashMap;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use pml_messages::{ActionKind, ClientId, ControlAction, Event, EventKind, Id, MediumAction, Plan, Point};
use pml_motion::Role;
use pml_timeline::Timeline;

/// What does not apply is empty.
#[derive(Default)]
pub struct LoggedEvent {
    pub time_ms: f64,
    /// `document`, `action`, `phase`, `word`, `mark` or `fact`.
    pub kind: &'static str,
    /// A state, `start` or `end`, a word's number, or the name of a phase, a mark or a fact.
    pub point: String,
    pub document: Id,
    pub actor: Id,
    pub action: Id,
    /// Such as `speak` or `face`.
    pub action_type: &'static str,
    pub text: String,
}

type Key = (ClientId, Id);

pub(crate) struct EventLog {
    pub rows: (Sender<LoggedEvent>, Receiver<LoggedEvent>),
    /// Live, the timeline starts a plan a little before that is reported.
    starting: Vec<(f64, Key, Arc<Plan>)>,
    /// Each with the indices of its actions.
    playing: HashMap<Key, (Arc<Plan>, HashMap<Id, usize>)>,
}

impl EventLog {
    pub fn new() -> EventLog {
        EventLog { rows: crossbeam_channel::unbounded(), starting: Vec::new(), playing: HashMap::new() }
    }

    pub fn note_start(&mut self, time_ms: f64, client: ClientId, plan: &Arc<Plan>) {
        if client != ClientId::MINDS {
            self.starting.push((time_ms, (client, plan.id.clone()), plan.clone()));
        }
    }

    /// Of a fact's copies, the minds' one stands for all. Their own documents are left out.
    pub fn note(&mut self, event: &Event, timeline: &Timeline) {
        let key = (event.client, event.document.clone());
        let row = |kind, point: &str, text: &str| LoggedEvent {
            time_ms: event.time_ms,
            kind,
            point: point.into(),
            document: event.document.clone(),
            text: text.into(),
            ..LoggedEvent::default()
        };
        let row = match (&event.kind, event.client == ClientId::MINDS) {
            (EventKind::Fact { name, value }, true) => row("fact", name, value),
            (_, true) => return,
            (EventKind::Started, _) => {
                if let Some(index) = self.starting.iter().position(|it| it.1 == key) {
                    let plan = self.starting.remove(index).2;
                    let indices = plan.actions.iter().map(|action| action.id.clone()).zip(0..).collect();
                    self.playing.insert(key.clone(), (plan, indices));
                }
                row("document", "started", "")
            }
            (EventKind::Finished, _) => row("document", "finished", ""),
            (EventKind::Stopped { spoken, .. }, _) => row("document", "stopped", spoken),
            (EventKind::Failed(reason), _) => row("document", "failed", reason),
            (EventKind::Progress { action: id, point }, _) => {
                let action = self.playing.get(&key).and_then(|(plan, indices)| plan.actions.get(*indices.get(id)?));
                let (action_type, what) = action.map(|action| describe(&action.kind)).unwrap_or_default();
                let row = match point {
                    Point::Start => row("action", "start", what),
                    Point::End => row("action", "end", what),
                    Point::Phase(name) => row("phase", name, what),
                    Point::Mark(name) => row("mark", name, ""),
                    Point::Word { number, text } => row("word", &number.to_string(), text),
                    _ => return,
                };
                let actor = action.map(|action| action.actor.clone()).unwrap_or_default();
                LoggedEvent { actor, action: id.clone(), action_type, ..row }
            }
            _ => return,
        };
        // A refusal may bear the id of a document that plays on.
        if row.kind == "document" && event.kind != EventKind::Started && !timeline.is_running(key.0, &key.1) {
            self.playing.remove(&key);
            self.starting.retain(|it| it.1 != key || it.0 >= event.time_ms);
        }
        self.rows.0.send(row).ok();
    }
}

/// Its element, and what it says or names.
fn describe(action: &ActionKind) -> (&'static str, &str) {
    match action {
        ActionKind::Speak(speech) => ("speak", &speech.text),
        ActionKind::Animate(animation, _) => match animation.role {
            Role::Face => ("face", &animation.name),
            Role::Gaze => ("gaze", &animation.name),
            Role::Posture | Role::Idle => ("posture", &animation.name),
            Role::Gesture => ("gesture", &animation.name),
        },
        ActionKind::Complexion { complexion, .. } => ("complexion", &complexion.name),
        ActionKind::Release(_) => ("release", ""),
        ActionKind::Liveliness(_) => ("liveliness", ""),
        ActionKind::Affect { .. } => ("affect", ""),
        ActionKind::StartIdleList(list) => ("startIdleList", &list.id),
        ActionKind::StopIdleList(list) => ("stopIdleList", list.as_deref().unwrap_or("")),
        ActionKind::Pause => ("pause", ""),
        ActionKind::Show => ("show", ""),
        ActionKind::Hide => ("hide", ""),
        ActionKind::Transform { .. } => ("transform", ""),
        ActionKind::Body(kind, _) => (pml_schema::Keyword::as_str(*kind), action.names().map_or("", |id| id)),
        ActionKind::SetCamera(camera) => ("setCamera", camera),
        ActionKind::Control(id, ControlAction::Show) => ("show", id),
        ActionKind::Control(id, ControlAction::Hide) => ("hide", id),
        ActionKind::Control(id, ControlAction::Set(_)) => ("setValue", id),
        ActionKind::Medium(what, medium) => match (what, medium.video.is_some()) {
            (MediumAction::Show, _) => ("show", &medium.id),
            (MediumAction::Hide, _) => ("hide", &medium.id),
            (MediumAction::Start, true) => ("startVideo", &medium.id),
            (MediumAction::Stop, true) => ("stopVideo", &medium.id),
            (MediumAction::Start, false) => ("startAudio", &medium.id),
            (MediumAction::Stop, false) => ("stopAudio", &medium.id),
        },
    }
}
