//! What a viewer's user does, checked against the frame as the window's controls check it.

use std::sync::Arc;

use glam::{UVec2, Vec2};
use pml_messages::{ControlKind, Entry, Frame, View};
use pml_schema::limits::CONTROL_CHARACTERS;

use crate::subscription::{Failure, Subscription};

pub(crate) enum Input {
    /// `message` is the id that a refusal to `sender` names.
    Enter { control: String, value: String, sender: Arc<Subscription>, message: String },
    /// `at` is a share of each side of `size`.
    Click { at: [f32; 2], size: [u32; 2] },
}

impl Input {
    pub fn entries(self, frame: &Frame, view_for: impl FnOnce(f32) -> View) -> Vec<Entry> {
        match self {
            Input::Enter { control, value, sender, message } => {
                enter(frame, &control, &value).unwrap_or_else(|reason| {
                    sender.report(Failure { message, reason });
                    Vec::new()
                })
            }
            Input::Click { at, size } => {
                let (view, size) = (view_for(crate::aspect(size)), UVec2::from(size).as_vec2());
                let picked = frame.pick(view, Vec2::from(at) * size, size);
                Vec::from_iter(picked.map(|id| Entry::Fact("selection".into(), id)))
            }
        }
    }
}

fn enter(frame: &Frame, id: &str, value: &str) -> Result<Vec<Entry>, String> {
    let shown = frame.controls.iter().find(|shown| *shown.control.id == *id && !shown.is_leaving);
    let control = &shown.ok_or_else(|| format!("no control `{id}` is shown"))?.control;
    let set = |value: &str| Entry::Value(control.id.clone(), value.into());
    let report = |value: &str| Entry::Fact(control.id.clone(), value.into());
    match &control.kind {
        ControlKind::Menu(items) if items.iter().any(|item| item.value == value) => Ok(vec![set(value), report(value)]),
        ControlKind::Menu(_) => Err(format!("the menu `{id}` has no item with that value")),
        ControlKind::Slider(scale) => {
            let number = pml_schema::read_number(value).ok_or_else(|| format!("the slider `{id}` takes a number"))?;
            let value = scale.nearest(number).to_string();
            Ok(vec![set(&value), report(&value)])
        }
        ControlKind::TextInput if value.trim().is_empty() => Ok(Vec::new()),
        // The question comes before any answer to it.
        ControlKind::TextInput => Ok(vec![Entry::User("asked"), report(value.trim()), set("")]),
        ControlKind::Label => Err(format!("`{id}` is a label, which takes no input")),
    }
}

/// Before it is queued.
pub(crate) fn check_length(value: &str) -> Result<(), String> {
    match value.chars().nth(CONTROL_CHARACTERS) {
        Some(_) => Err(format!("the value is over the limit of {CONTROL_CHARACTERS} characters")),
        None => Ok(()),
    }
}
