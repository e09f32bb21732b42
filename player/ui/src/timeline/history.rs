//! What the timeline panel remembers. It holds names and times only, so it keeps no sound or model alive.

use std::collections::VecDeque;

use egui::Color32;
use pml_messages::{Action, ActionKind, ControlAction, Event, EventKind, Id, Plan, Point};
use pml_motion::Role;

use crate::palette::{ACCENT, ERROR, FAINT, INK};

/// How long after its end a document or an animation is remembered.
const MEMORY_MS: f64 = 60_000.0;
/// The most that are remembered, of each.
const DOCUMENTS: usize = 50;
const MESSAGES: usize = 500;
const SPANS: usize = 2000;
/// Characters kept of a name or a message.
const LONGEST_TEXT: usize = 300;

const SPEECH: Color32 = Color32::from_rgb(120, 176, 250);
const GESTURE: Color32 = Color32::from_rgb(116, 208, 150);
const FACE: Color32 = Color32::from_rgb(244, 154, 170);
const GAZE: Color32 = Color32::from_rgb(186, 162, 246);
const STANCE: Color32 = Color32::from_rgb(112, 190, 196);
const STAGING: Color32 = Color32::from_rgb(240, 196, 112);

/// Times are on the stage clock.
pub(super) struct Bar {
    pub begin_ms: f64,
    pub end_ms: f64,
    pub name: Id,
    pub colour: Color32,
}

pub(super) struct Document {
    pub run: u64,
    pub span: Bar,
    /// The bars of one actor each, in order and without overlap.
    pub lanes: Vec<(Id, Vec<Bar>)>,
}

/// One animation on one of a character's tracks.
pub(super) struct Span {
    pub character: Id,
    pub track: u8,
    pub bar: Bar,
}

pub(super) struct Message {
    pub time_ms: f64,
    pub text: String,
    pub colour: Color32,
}

/// The recent past of a run, and the future that is scheduled.
#[derive(Default)]
pub struct History {
    pub(super) now_ms: f64,
    pub(super) documents: VecDeque<Document>,
    pub(super) characters: Vec<Id>,
    pub(super) playing: Vec<Span>,
    pub(super) played: VecDeque<Span>,
    pub(super) messages: VecDeque<Message>,
}

fn push<T>(list: &mut VecDeque<T>, item: T, most: usize) {
    if list.len() >= most {
        list.pop_front();
    }
    list.push_back(item);
}

fn shorten(text: &str) -> String {
    text.chars().take(LONGEST_TEXT).collect()
}

fn colour_of(role: Role) -> Color32 {
    match role {
        Role::Face => FACE,
        Role::Gaze => GAZE,
        Role::Posture | Role::Idle => STANCE,
        Role::Gesture => GESTURE,
    }
}

fn bar(action: &Action, start_ms: f64) -> Bar {
    let (name, colour) = match &action.kind {
        ActionKind::Speak(speech) if !speech.text.is_empty() => (format!("“{}”", shorten(&speech.text)), SPEECH),
        ActionKind::Speak(_) => (action.id.to_string(), SPEECH),
        ActionKind::Animate(animation, _) => (animation.name.to_string(), colour_of(animation.role)),
        ActionKind::Complexion { complexion, .. } => (complexion.name.clone(), FACE),
        ActionKind::Body(kind, _) => (kind.to_string(), STANCE),
        ActionKind::Pause => ("pause".into(), FAINT),
        ActionKind::SetCamera(camera) => (format!("camera {camera}"), STAGING),
        ActionKind::Medium(_, medium) => (medium.id.to_string(), STAGING),
        ActionKind::Control(control, ControlAction::Show) => (format!("show {control}"), STAGING),
        ActionKind::Control(control, ControlAction::Hide) => (format!("hide {control}"), STAGING),
        ActionKind::Control(control, ControlAction::Set(_)) => (format!("set {control}"), STAGING),
        ActionKind::Release(_)
        | ActionKind::Liveliness(_)
        | ActionKind::Affect { .. }
        | ActionKind::StartIdleList(_)
        | ActionKind::StopIdleList(_)
        | ActionKind::Show
        | ActionKind::Hide
        | ActionKind::Transform { .. } => (action.id.to_string(), STAGING),
    };
    let [begin_ms, end_ms] = [action.begin_ms, action.end_ms()].map(|ms| start_ms + f64::from(ms));
    Bar { begin_ms, end_ms, name: name.into(), colour }
}

fn last_end_ms(lanes: &[(Id, Vec<Bar>)]) -> f64 {
    lanes.iter().flat_map(|(_, bars)| bars).map(|bar| bar.end_ms).fold(0.0, f64::max)
}

impl History {
    /// Notes that `plan` plays from `start_ms`. A document with open speech comes as several plans of one `run`.
    pub fn perform(&mut self, run: u64, plan: &Plan, start_ms: f64) {
        let mut actions: Vec<_> = plan.actions.iter().collect();
        actions.sort_by_key(|action| (&action.actor, action.begin_ms));
        let earlier = self.documents.iter().position(|it| it.run == run).and_then(|at| self.documents.remove(at));
        let (begin_ms, mut lanes) = earlier.map_or((start_ms, Vec::new()), |it| (it.span.begin_ms, it.lanes));
        // Streamed sound may go on without end.
        for (_, bars) in &mut lanes {
            bars.drain(..bars.partition_point(|bar| bar.end_ms < start_ms - MEMORY_MS));
        }
        lanes.retain(|(_, bars)| !bars.is_empty());
        for action in actions {
            let bar = bar(action, start_ms);
            let is_free = |bars: &[Bar]| bars.last().is_none_or(|last| last.end_ms <= bar.begin_ms);
            match lanes.iter_mut().find(|(actor, bars)| *actor == action.actor && is_free(bars)) {
                Some((_, bars)) => bars.push(bar),
                None => lanes.push((action.actor.clone(), vec![bar])),
            }
        }
        lanes.sort_by(|a, b| a.0.cmp(&b.0));
        let span = Bar { begin_ms, end_ms: last_end_ms(&lanes).max(start_ms), name: plan.id.clone(), colour: FAINT };
        // The one that ends first makes room, so that a long one outlasts many short ones.
        let ends = self.documents.iter().map(|document| document.span.end_ms).enumerate();
        if let Some((first, _)) = ends.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| self.documents.len() >= DOCUMENTS)
        {
            self.documents.remove(first);
        }
        self.documents.push_back(Document { run, span, lanes });
    }

    /// Gives its length to an action that began without one. Its times count from `start_ms`.
    pub fn end(&mut self, run: u64, action: &Action, start_ms: f64) {
        let Some(document) = self.documents.iter_mut().find(|document| document.run == run) else { return };
        let ended = bar(action, start_ms);
        let bars = document.lanes.iter_mut().filter(|(actor, _)| *actor == action.actor).flat_map(|(_, bars)| bars);
        let same = bars.filter(|bar| bar.colour == ended.colour && (bar.begin_ms - ended.begin_ms).abs() < 1.0);
        if let Some(bar) = same.max_by(|a, b| a.end_ms.total_cmp(&b.end_ms)) {
            *bar = ended;
        }
        document.span.end_ms = last_end_ms(&document.lanes);
    }

    pub fn delay(&mut self, run: u64, delay: pml_messages::Delay) {
        let Some(document) = self.documents.iter_mut().find(|document| document.run == run) else { return };
        for bar in document.lanes.iter_mut().flat_map(|(_, bars)| bars).chain([&mut document.span]) {
            bar.begin_ms = delay.apply(bar.begin_ms);
            bar.end_ms = delay.apply(bar.end_ms);
        }
    }

    pub fn stop(&mut self, run: u64, time_ms: f64) {
        let Some(document) = self.documents.iter_mut().find(|document| document.run == run) else { return };
        (document.span.end_ms, document.span.colour) = (time_ms, ERROR);
        for (_, bars) in &mut document.lanes {
            bars.retain(|bar| bar.begin_ms <= time_ms);
            bars.iter_mut().for_each(|bar| bar.end_ms = bar.end_ms.min(time_ms));
        }
    }

    /// Logs a message to a client, but for those that come many a second.
    pub fn log(&mut self, Event { document, time_ms, kind, .. }: &Event) {
        let (text, colour) = match kind {
            EventKind::Fetched => (format!("fetched {document}"), FAINT),
            EventKind::Started => (format!("started {document}"), INK),
            EventKind::Finished => (format!("finished {document}"), INK),
            EventKind::Stopped { .. } => (format!("stopped {document}"), INK),
            EventKind::Failed(reason) => (format!("failed {document}: {reason}"), ERROR),
            EventKind::Warning(text) => (format!("warning {document}: {text}"), STAGING),
            EventKind::Progress { action, point: Point::Mark(mark) } => {
                (format!("progress {document} {action}:{mark}"), FAINT)
            }
            EventKind::Fact { name, value } => (format!("fact {name} = {value}"), ACCENT),
            _ => return,
        };
        push(&mut self.messages, Message { time_ms: *time_ms, text: shorten(&text), colour }, MESSAGES);
    }

    /// Notes who is on stage at `now_ms`, and what plays on which of their tracks.
    pub fn observe<'a, T>(&mut self, now_ms: f64, characters: impl Iterator<Item = (&'a str, T)>)
    where
        T: Iterator<Item = (u8, Role, &'a str)>,
    {
        self.now_ms = now_ms;
        // Those that go on are moved to the front in order, so that in the next frame each is found at once.
        let (mut count, mut seen) = (0, 0);
        for (id, animations) in characters {
            if self.characters.get(count).is_none_or(|known| **known != *id) {
                self.characters.truncate(count);
                self.characters.push(id.into());
            }
            let character = &self.characters[count];
            let first_own = seen;
            count += 1;
            for (track, role, name) in animations {
                let is_it =
                    |span: &Span| span.track == track && span.character == *character && *span.bar.name == *name;
                match self.playing[first_own..].iter().position(is_it).map(|place| first_own + place) {
                    Some(index) if index < seen => continue,
                    Some(index) => self.playing[seen..=index].rotate_right(1),
                    None => {
                        let bar = Bar { begin_ms: now_ms, end_ms: now_ms, name: name.into(), colour: colour_of(role) };
                        self.playing.insert(seen, Span { character: character.clone(), track, bar });
                    }
                }
                self.playing[seen].bar.end_ms = now_ms;
                seen += 1;
            }
        }
        self.characters.truncate(count);
        self.playing
            .extract_if(.., |span| span.bar.end_ms < now_ms)
            .for_each(|span| push(&mut self.played, span, SPANS));
        while self.played.pop_front_if(|span| span.bar.end_ms < now_ms - MEMORY_MS).is_some() {}
        self.documents.retain(|document| document.span.end_ms >= now_ms - MEMORY_MS);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_a_document_without_end_only_the_last_minute_is_kept() {
        let pause = Action { id: "s".into(), actor: "Ada".into(), begin_ms: 0, dur_ms: 1000, kind: ActionKind::Pause };
        let plan = Plan {
            id: "d".into(),
            mode: Default::default(),
            start: true,
            keep: false,
            entrances: Vec::new(),
            actions: vec![pause],
            schedule: None,
            held: Vec::new(),
        };
        let mut history = History::default();
        (0..300).for_each(|second| history.perform(1, &plan, f64::from(1000 * second)));
        assert_eq!(history.documents[0].lanes[0].1.len(), 62);
    }
}
