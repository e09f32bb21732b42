//! Reads a gesticon file into a gesticon, reporting every fault with its place.

mod face;
mod file;
mod form;
mod values;

use std::ops::Range;
use std::sync::Arc;

use pml_motion::form::HandShape;
use pml_motion::{Expression, Movement};
use pml_schema::{Diagnostic, limits};

use self::file::{File, List, Name, Shape, Table, Written};
use crate::accompany::fold;
use crate::{Entry, Gesticon, IdleList, Source, Usage};

pub(crate) const TABLES: [&str; 7] = ["handShape", "face", "viseme", "gesture", "posture", "idle", "idleList"];

/// The longest entry, and the longest gap in an idle list.
const LONGEST_MS: u32 = 600_000;
const SHORTEST_GAP_MS: u32 = 100;

const PROCEDURES: [(&str, Movement); 4] =
    [("gaze", Movement::Gaze), ("point", Movement::Point), ("reach", Movement::Reach), ("turn", Movement::Turn)];

/// Adds what is sound and returns the faults.
pub(crate) fn extend(gesticon: &mut Gesticon, file_name: &str, text: &str) -> Vec<Diagnostic> {
    let text = text.trim_start_matches('\u{feff}');
    let mut reader = Reader { gesticon, source: pml_schema::Source::new(file_name, text), faults: Vec::new() };
    match toml::from_str(text) {
        Ok(file) => reader.file(file),
        Err(error) => reader.fault(error.span().unwrap_or_default(), error.message()),
    }
    reader.faults.truncate(limits::DIAGNOSTICS);
    reader.faults
}

struct Reader<'a> {
    gesticon: &'a mut Gesticon,
    source: pml_schema::Source,
    faults: Vec<Diagnostic>,
}

fn as_written<T>(table: impl IntoIterator<Item = (Name, T)>) -> Vec<(Name, T)> {
    let mut items: Vec<_> = table.into_iter().collect();
    items.sort_by_key(|(name, _)| name.span().start);
    items
}

fn replace_or_add<T>(items: &mut Vec<T>, item: T, name: fn(&T) -> &str) {
    match items.iter().position(|own| name(own).eq_ignore_ascii_case(name(&item))) {
        Some(index) => items[index] = item,
        None => items.push(item),
    }
}

impl Reader<'_> {
    fn file(&mut self, file: File) {
        let tables = [&file.face, &file.viseme, &file.gesture, &file.posture, &file.idle];
        let names = tables.into_iter().flat_map(Table::keys).chain(file.hand_shape.keys()).chain(file.idle_list.keys());
        if let Some(excess) = names.map(Name::span).nth(limits::POSES) {
            return self.fault(excess, format!("more than the limit of {} entries in a gesticon file", limits::POSES));
        }
        for (name, shape) in as_written(file.hand_shape) {
            let shape = self.hand_shape(&shape);
            replace_or_add(&mut self.gesticon.hand_shapes, (name.get_ref().trim().to_owned(), shape), |(name, _)| name);
        }
        let used =
            |table: Table<Written>, usage| table.into_iter().map(move |(name, written)| (name, (usage, written)));
        let entries = used(file.face, Usage::Face)
            .chain(used(file.viseme, Usage::Viseme))
            .chain(used(file.gesture, Usage::Gesture))
            .chain(used(file.posture, Usage::Posture))
            .chain(used(file.idle, Usage::Idle));
        let mut seen = std::collections::HashSet::new();
        for (name, (usage, written)) in as_written(entries) {
            if !seen.insert(name.get_ref().to_ascii_lowercase()) {
                self.fault(
                    name.span(),
                    format!("`{name}` is in this file twice; letter case does not tell entries apart"),
                );
            }
            let entry = self.entry(&name, usage, written);
            replace_or_add(&mut self.gesticon.entries, entry, |entry| &entry.name);
        }
        for (name, list) in as_written(file.idle_list) {
            let list = self.idle_list(&name, list);
            replace_or_add(&mut self.gesticon.idle_lists, list, |list| &list.name);
        }
    }

    fn hand_shape(&mut self, written: &Shape) -> HandShape {
        let mut shape = written.like.as_ref().and_then(|name| self.find_hand_shape(name)).unwrap_or(HandShape::RELAXED);
        for (finger, angles) in
            shape.fingers.iter_mut().zip([written.index, written.middle, written.ring, written.little])
        {
            *finger = angles.map_or(*finger, |angles| angles.0);
        }
        shape.thumb = written.thumb.map_or(shape.thumb, |angles| angles.0);
        shape
    }

    fn entry(&mut self, name: &Name, usage: Usage, written: Written) -> Entry {
        let has_body = usage == Usage::Face && written.weights.is_some() && form::has_keys(&written);
        if has_body && !(written.eyes.is_empty() && written.face.is_empty()) {
            self.fault(name.span(), format!("`{name}` has `weights`, so it cannot have keys for `eyes` or `face`"));
        }
        let is_form = form::has_keys(&written) && !has_body;
        let ways = [written.clip.is_some(), written.procedure.is_some(), written.weights.is_some(), is_form];
        if ways.into_iter().filter(|&given| given).count() != 1 {
            self.fault(name.span(), format!("`{name}` needs exactly one of: keys, `weights`, `clip` or `procedure`"));
        }
        if let Some(track) = written.track.as_ref().filter(|track| !(1..=8).contains(track.get_ref())) {
            self.fault(track.span(), format!("track {} does not exist; tracks go from 1 to 8", track.get_ref()));
        }
        let source = if let Some(clip) = &written.clip {
            Source::Clip(clip.trim().to_owned())
        } else if let Some(procedure) = &written.procedure {
            Source::Movement(self.keyword("procedure", procedure, &PROCEDURES).unwrap_or(Movement::Gaze))
        } else if is_form {
            Source::Movement(Movement::Form(Arc::new(self.form(name, &written))))
        } else {
            let weights = written.weights.iter().flatten().map(|(name, weight)| (name, weight.0));
            let body = has_body.then(|| Arc::new(self.form(name, &written)));
            Source::Movement(Movement::Face(Arc::new(Expression { body, ..self.expression(weights) })))
        };
        let tidy = |words: &[String]| {
            words.iter().map(|word| word.trim().to_owned()).filter(|word| !word.is_empty()).collect()
        };
        let cues: Vec<String> = tidy(&written.cues);
        Entry {
            name: name.get_ref().trim().to_owned(),
            aliases: tidy(&written.aliases),
            usage,
            meaning: written.meaning,
            functions: tidy(&written.functions),
            cues: cues.iter().map(|cue| Vec::from_iter(cue.split_whitespace().map(fold)).join(" ")).collect(),
            track: written.track.map(toml::Spanned::into_inner),
            source,
        }
    }

    fn idle_list(&mut self, name: &Name, list: List) -> IdleList {
        let posture = list.posture.and_then(|name| self.find_entry(&name)).map(|entry| entry.name);
        let mut items = Vec::new();
        for (item, gap_ms) in as_written(list.items) {
            if !(SHORTEST_GAP_MS..=LONGEST_MS).contains(&gap_ms) {
                self.fault(
                    item.span(),
                    format!("the time for `{item}` must be from {SHORTEST_GAP_MS} to {LONGEST_MS} ms"),
                );
            }
            items.extend(self.find_entry(&item).map(|entry| (entry.name, gap_ms)));
        }
        IdleList { name: name.get_ref().trim().to_owned(), posture, items }
    }

    fn find_entry(&mut self, name: &Name) -> Option<Entry> {
        let entry = self.gesticon.get(name.get_ref().trim()).cloned();
        if entry.is_none() && self.faults.len() < limits::DIAGNOSTICS {
            let fault =
                Diagnostic::error(&self.source, name.span(), format!("no entry `{name}` is defined before this"));
            self.faults
                .push(fault.suggesting(name.get_ref(), self.gesticon.entries.iter().map(|entry| entry.name.as_str())));
        }
        entry
    }

    fn find_hand_shape(&mut self, name: &Name) -> Option<HandShape> {
        let shapes = std::mem::take(&mut self.gesticon.hand_shapes);
        let known: Vec<_> = shapes.iter().map(|(name, shape)| (name.as_str(), *shape)).collect();
        let shape = self.keyword("hand shape", name, &known);
        self.gesticon.hand_shapes = shapes;
        shape
    }

    fn keyword<T: Clone>(&mut self, what: &str, name: &Name, known: &[(&str, T)]) -> Option<T> {
        let found = known.iter().find(|(word, _)| word.eq_ignore_ascii_case(name.get_ref().trim()));
        if found.is_none() && self.faults.len() < limits::DIAGNOSTICS {
            let fault = Diagnostic::error(&self.source, name.span(), format!("unknown {what} `{name}`"));
            self.faults.push(fault.suggesting(name.get_ref(), known.iter().map(|(word, _)| *word)));
        }
        found.map(|(_, value)| value.clone())
    }

    fn fault(&mut self, at: Range<usize>, message: impl Into<String>) {
        self.faults.push(Diagnostic::error(&self.source, at, message));
    }
}
