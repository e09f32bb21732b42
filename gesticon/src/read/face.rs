//! Faces: weights by the name of a shape, of a left and right pair, of a viseme, or of an earlier face.

use pml_motion::form::Key;
use pml_motion::{Expression, FaceControl, FaceUnit, Movement, Viseme};
use pml_schema::Diagnostic;
use toml::Spanned;

use super::Reader;
use super::file::{Name, Table};
use super::values::Number;
use crate::{Source, Usage};

impl Reader<'_> {
    pub(super) fn expression<'a>(&mut self, weights: impl Iterator<Item = (&'a Name, f32)>) -> Expression {
        let mut expression = Expression::default();
        for (name, weight) in weights {
            match self.face_part(name.get_ref().trim()) {
                Some(part) => expression.add(&part, weight),
                None => self.unknown_face_part(name),
            }
        }
        expression
    }

    /// Unlike the keys of other parts, each stands alone: what it leaves out is zero.
    pub(super) fn face_keys(&mut self, keys: &[Spanned<Table<f64>>], end_ms: u32) -> Vec<Key<Expression>> {
        let mut read: Vec<Key<Expression>> = Vec::new();
        for key in keys {
            let Some((at, &time)) = key.get_ref().iter().find(|(name, _)| name.get_ref() == "t") else {
                self.fault(key.span(), "missing field `t`");
                continue;
            };
            if time < 0.0 || time.fract() != 0.0 {
                self.fault(at.span(), format!("`t` must be whole milliseconds, not {time}"));
            }
            let mut weights = Vec::new();
            for (name, &weight) in key.get_ref().iter().filter(|(name, _)| name.get_ref() != "t") {
                match Number::try_from(weight) {
                    Ok(Number(weight)) => weights.push((name, weight)),
                    Err(message) => self.fault(name.span(), message),
                }
            }
            let time_ms =
                self.key_time(&Spanned::new(at.span(), time as u32), read.last().map(|key| key.time_ms), end_ms);
            read.push(Key { time_ms, value: self.expression(weights.into_iter()) });
        }
        read
    }

    fn face_part(&self, name: &str) -> Option<Expression> {
        let unit = |name: &str| FaceUnit::from_name(name).map(FaceControl::Unit);
        let viseme = Viseme::from_prefixed_name(name).map(FaceControl::Viseme);
        if let Some(control) = unit(name).or(viseme) {
            return Some(Expression::of(control));
        }
        if let Some((left, right)) = unit(&format!("{name}Left")).zip(unit(&format!("{name}Right"))) {
            return Some(Expression { weights: vec![(left, 1.0), (right, 1.0)], body: None });
        }
        let Some(entry) = self.gesticon.get(name) else { return Expression::from_action_units(name) };
        match &entry.source {
            Source::Movement(Movement::Face(expression)) => Some(Expression::clone(expression)),
            _ => None,
        }
    }

    fn unknown_face_part(&mut self, name: &Name) {
        let units = FaceUnit::ALL.map(FaceUnit::name);
        let pairs = units.iter().filter_map(|unit| unit.strip_suffix("Left"));
        let faces = self.gesticon.entries.iter().filter(|entry| matches!(entry.usage, Usage::Face | Usage::Viseme));
        let known = units.into_iter().chain(pairs).chain(faces.map(|entry| entry.name.as_str()));
        let fault = Diagnostic::error(&self.source, name.span(), format!("unknown face shape `{name}`"));
        self.faults.push(fault.suggesting(name.get_ref(), known));
    }
}
