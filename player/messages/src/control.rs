//! Menus, sliders, text inputs and labels.

use std::sync::Arc;

pub use pml_schema::{Anchor, MenuItem};

use crate::Id;

#[derive(Clone, Debug, PartialEq)]
pub struct Control {
    pub id: Id,
    pub title: Option<String>,
    pub place: Option<Anchor>,
    pub kind: ControlKind,
    /// Its value, and whether it is shown, when it is defined.
    pub value: Arc<str>,
    pub is_visible: bool,
}

impl Control {
    /// In an upright picture there is no room beside the character, so what takes input goes to the bottom.
    pub fn place_in(&self, theme: &crate::Theme, is_portrait: bool) -> Anchor {
        self.place.unwrap_or(match (&self.kind, theme.place) {
            (ControlKind::Label, _) => Anchor::TopLeft,
            (_, Some(place)) => place,
            (ControlKind::Menu(_) | ControlKind::Slider(_), None) if !is_portrait => Anchor::Right,
            (_, None) => Anchor::Bottom,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ControlKind {
    /// Its value is that of the chosen item, or empty.
    Menu(Vec<MenuItem>),
    Slider(Scale),
    TextInput,
    Label,
}

/// The numbers that a slider offers: `min` and each `step` above it, and `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub min: f64,
    pub max: f64,
    pub step: f64,
}

impl Scale {
    /// Without a `step` it takes the power of ten that gives from 100 to 999 steps.
    pub fn new(min: f64, max: f64, step: Option<f64>) -> Scale {
        Scale { min, max, step: step.unwrap_or_else(|| 10f64.powi(((max - min).log10() + 1e-9).floor() as i32 - 2)) }
    }

    /// The offered number that is nearest to `number`, without the noise of binary fractions.
    pub fn nearest(&self, number: f64) -> f64 {
        let stepped = self.min + ((number - self.min) / self.step).round() * self.step;
        let nearest = if self.max - number <= (stepped - number).abs() { self.max } else { stepped };
        let decimals = (6.0 - self.step.log10()).clamp(0.0, 60.0) as usize;
        let tidy = format!("{nearest:.decimals$}").parse().unwrap_or(nearest);
        // Adding 0 turns -0 into 0.
        tidy.clamp(self.min, self.max) + 0.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ControlAction {
    Show,
    Hide,
    Set(Arc<str>),
}

/// A control as one frame shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct ShownControl {
    pub control: Arc<Control>,
    pub value: Arc<str>,
    /// From 0 to 1.
    pub opacity: f32,
    /// It is fading away, and takes no more input.
    pub is_leaving: bool,
}

/// What the user has done to a control.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// The control is to show this value.
    Value(Id, Arc<str>),
    /// Dialogue engines are to be told this value.
    Fact(Id, Arc<str>),
    /// The characters are to hear this value of the fact `user`.
    User(&'static str),
}

#[cfg(test)]
mod tests {
    use super::Scale;

    #[test]
    fn a_scale_offers_round_numbers_and_both_ends() {
        for ((min, max, step), number, expected) in [
            ((0.0, 1.0, None), 0.2951, "0.3"),
            ((0.0, 100.0, None), 41.7, "42"),
            ((0.2, 0.3, None), 0.2504, "0.25"),
            ((-1.0, 1.0, Some(0.1)), -0.01, "0"),
            ((1.0, 10.0, Some(4.0)), 9.6, "10"),
            ((1.0, 10.0, Some(4.0)), 9.4, "9"),
            ((1.0, 10.0, Some(50.0)), -70.0, "1"),
            ((-1e9, 1e9, None), 3e9, "1000000000"),
        ] {
            assert_eq!(Scale::new(min, max, step).nearest(number).to_string(), expected, "{min} to {max}");
        }
    }
}
