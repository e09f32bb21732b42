//! `<menu>`, `<slider>`, `<textInput>` and `<label>`, and the actions on them.

use std::sync::Arc;

use pml_budget::Budget;
use pml_messages::{ActionKind, Control, ControlAction, ControlKind, Scale};
use pml_schema::{ActionKind as Written, ControlDefinition, ControlKind as WrittenKind, Name, Span, limits};

use crate::catalog::{Catalog, Defined};
use crate::report::{Fault, Result};

pub(crate) fn noun(control: &Control) -> &'static str {
    match control.kind {
        ControlKind::Menu(_) => "a menu",
        ControlKind::Slider(_) => "a slider",
        ControlKind::TextInput => "a text input",
        ControlKind::Label => "a label",
    }
}

/// What so many `bytes` of text take on screen. Each glyph has vertices of its own, at each size that is tried.
pub(crate) fn shown_bytes(bytes: usize, budget: &Budget) -> usize {
    4 * bytes + budget.graphics(2048 * bytes)
}

/// Of all its texts, with a few for each that stand for its frame.
pub(crate) fn text_bytes(control: &Control) -> usize {
    let items = if let ControlKind::Menu(items) = &control.kind { &items[..] } else { &[] };
    let texts = items.iter().flat_map(|item| [&item.label, &item.value]).chain(&control.title);
    control.value.len() + texts.map(|text| 16 + text.len()).sum::<usize>()
}

pub(crate) fn define(id: &Name, it: &ControlDefinition) -> Result<Arc<Control>> {
    // The decimal that the document wrote, not the binary fraction nearest to it.
    let exact = |number: f32| number.to_string().parse().unwrap_or(f64::from(number));
    let (kind, value) = match &it.kind {
        WrittenKind::Menu { items } if items.len() > limits::MENU_ITEMS => {
            return Err(Fault::new(
                id.at,
                format_args!("this is over the limit of {} items a menu", limits::MENU_ITEMS),
            ));
        }
        WrittenKind::Menu { items } => {
            items.iter().flat_map(|item| [&item.label, &item.value]).try_for_each(|text| check_length(text, id.at))?;
            (ControlKind::Menu(items.clone()), None)
        }
        &WrittenKind::Slider { min, max, value, step } => {
            let scale = Scale::new(exact(min), exact(max), step.map(exact));
            (ControlKind::Slider(scale), Some(value.to_string()))
        }
        WrittenKind::TextInput { value } => (ControlKind::TextInput, value.clone()),
        WrittenKind::Label { value } => (ControlKind::Label, value.clone()),
    };
    it.title.iter().chain(&value).try_for_each(|text| check_length(text, id.at))?;
    Ok(Arc::new(Control {
        id: (**id).into(),
        title: it.title.clone().filter(|title| !title.trim().is_empty()),
        place: it.place,
        kind,
        value: value.unwrap_or_default().into(),
        is_visible: it.visible.unwrap_or(true),
    }))
}

/// `None` if the action is not about a control. `owner` is whose group holds it.
pub(crate) fn act(action: &Written, owner: Option<&Defined>, catalog: &Catalog) -> Result<Option<ActionKind>> {
    let (name, action) = match action {
        Written::Show { ref_id } => (ref_id, ControlAction::Show),
        Written::Hide { ref_id } => (ref_id, ControlAction::Hide),
        Written::SetValue { ref_id, value } => {
            let control = find(ref_id, catalog)?;
            let value = accept(control, value, ref_id.at)?;
            return Ok(Some(ActionKind::Control(control.id.clone(), ControlAction::Set(value.into()))));
        }
        _ => return Ok(None),
    };
    match (name, name.as_ref().map_or(owner, |name| catalog.elements.get(name))) {
        (_, Some(Defined::Control(control))) => Ok(Some(ActionKind::Control(control.id.clone(), action))),
        (Some(name), None) => {
            let shown = catalog
                .elements
                .iter()
                .filter(|(_, it)| matches!(it, Defined::Control(_) | Defined::Medium(_) | Defined::Decor(_)));
            let message = format!("`{name}` is not defined as an image, a video or a control");
            Err(Fault::unknown(name, message, shown.map(|(id, _)| id)))
        }
        _ => Ok(None),
    }
}

fn find<'a>(name: &Name, catalog: &'a Catalog) -> Result<&'a Control> {
    match catalog.elements.find(name) {
        Some((_, Defined::Control(control))) => Ok(control),
        Some((id, other)) => Err(Fault::new(name.at, format_args!("`{id}` is {}, not a control", other.noun()))),
        None => {
            let controls = catalog.elements.iter().filter(|(_, it)| matches!(it, Defined::Control(_)));
            Err(Fault::unknown(name, format_args!("no control `{name}` is defined"), controls.map(|(id, _)| id)))
        }
    }
}

/// `value` as the control holds it.
fn accept(control: &Control, value: &str, at: Span) -> Result<String> {
    check_length(value, at)?;
    let id = &control.id;
    match &control.kind {
        ControlKind::Menu(items) if !value.is_empty() && items.iter().all(|item| item.value != value) => {
            let values: Vec<_> = items.iter().take(12).map(|item| &*item.value).collect();
            let fault = Fault::new(at, format_args!("`{id}` has no item with the value `{value}`"));
            Err(fault.with_help(format_args!("give an empty value, or one such as: {}", values.join(", "))))
        }
        ControlKind::Slider(Scale { min, max, .. }) => match pml_schema::read_number(value) {
            Some(number) if (*min..=*max).contains(&number) => Ok(number.to_string()),
            _ => Err(Fault::new(at, format_args!("`{id}` takes a number from {min} to {max}, not `{value}`"))),
        },
        _ => Ok(value.into()),
    }
}

pub(crate) fn check_length(text: &str, at: Span) -> Result<()> {
    let limit = limits::CONTROL_CHARACTERS;
    match text.chars().nth(limit) {
        Some(_) => {
            Err(Fault::new(at, format_args!("this is over the limit of {limit} characters a text in a control")))
        }
        None => Ok(()),
    }
}
