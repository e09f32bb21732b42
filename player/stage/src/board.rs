//! What has no place on stage: the controls, with their values, and the decor.

use std::sync::Arc;

use pml_messages::{
    ActionKind, Control, ControlAction, Delay, Element, ElementKind, Id, Plan, SceneChange, ShownControl,
};
use pml_timeline::Agenda;

use crate::decor::Decors;

const FADE_MS: f64 = 180.0;

#[derive(Default)]
pub(crate) struct Board {
    /// In order of definition. One that is defined again keeps its turn.
    posts: Vec<Post>,
    pub decors: Decors,
    due: Agenda<Due>,
}

struct Post {
    control: Arc<Control>,
    value: Arc<str>,
    is_visible: bool,
    /// When the fade toward `is_visible` is complete.
    settled_ms: f64,
}

struct Due {
    run: u64,
    control: Id,
    action: ControlAction,
}

impl Post {
    fn unsettled(&self, now_ms: f64) -> f64 {
        ((self.settled_ms - now_ms) / FADE_MS).clamp(0.0, 1.0)
    }

    /// What is there from the start does not fade, so that the first frame is complete.
    fn set_visible(&mut self, is_visible: bool, time_ms: f64) {
        if std::mem::replace(&mut self.is_visible, is_visible) != is_visible && time_ms > 0.0 {
            self.settled_ms = time_ms + FADE_MS * (1.0 - self.unsettled(time_ms));
        }
    }
}

impl Board {
    pub fn change(&mut self, change: &SceneChange, time_ms: f64) {
        self.advance(time_ms);
        let (id, kind) = match change {
            SceneChange::Define(Element { id, kind, .. }) => (id, Some(kind)),
            SceneChange::Undefine(id) => (id, None),
            SceneChange::Enter(_) => return,
        };
        self.decors.remove(id);
        match kind {
            Some(ElementKind::Control(control)) => return self.define(control, time_ms),
            Some(ElementKind::Decor(decor)) => self.decors.define(decor, time_ms),
            _ => {}
        }
        self.posts.retain(|post| post.control.id != *id);
    }

    fn define(&mut self, control: &Arc<Control>, time_ms: f64) {
        let mut new =
            Post { control: control.clone(), value: control.value.clone(), is_visible: false, settled_ms: 0.0 };
        let old = self.post(&control.id);
        if let Some(old) = &old {
            (new.is_visible, new.settled_ms) = (old.is_visible, old.settled_ms);
        }
        new.set_visible(control.is_visible, time_ms);
        // One that is defined hidden must not be glimpsed as the old one fades.
        if !control.is_visible {
            new.settled_ms = 0.0;
        }
        match old {
            Some(old) => *old = new,
            None => self.posts.push(new),
        }
    }

    pub fn perform(&mut self, run: u64, plan: &Plan, start_ms: f64) {
        for action in &plan.actions {
            if let ActionKind::Control(control, change) = &action.kind {
                let due = Due { run, control: control.clone(), action: change.clone() };
                self.due.add(start_ms + f64::from(action.begin_ms), due);
            }
        }
    }

    pub fn stop(&mut self, run: u64, time_ms: f64) {
        self.advance(time_ms);
        self.due.remove(|due| due.run == run);
    }

    pub fn delay(&mut self, run: u64, delay: Delay) {
        self.due.delay(delay, |due| due.run == run);
    }

    pub fn set(&mut self, control: &str, value: Arc<str>) {
        if let Some(post) = self.post(control) {
            post.value = value;
        }
    }

    pub fn show(&mut self, now_ms: f64, shown: &mut Vec<ShownControl>) {
        self.advance(now_ms);
        shown.clear();
        shown.extend(self.posts.iter().filter(|post| post.is_visible || post.settled_ms > now_ms).map(|post| {
            let unsettled = post.unsettled(now_ms) as f32;
            let opacity = if post.is_visible { 1.0 - unsettled } else { unsettled };
            ShownControl {
                control: post.control.clone(),
                value: post.value.clone(),
                opacity,
                is_leaving: !post.is_visible,
            }
        }));
    }

    fn advance(&mut self, now_ms: f64) {
        while let Some((time_ms, Due { control, action, .. })) = self.due.pop(now_ms) {
            match (self.post(&control), action) {
                (Some(post), ControlAction::Set(value)) => post.value = value,
                (Some(post), action) => post.set_visible(action == ControlAction::Show, time_ms),
                (None, action) => self.decors.set_visible(&control, action == ControlAction::Show, time_ms),
            }
        }
    }

    fn post(&mut self, id: &str) -> Option<&mut Post> {
        self.posts.iter_mut().find(|post| *post.control.id == *id)
    }
}
