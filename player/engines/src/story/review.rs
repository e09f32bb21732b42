//! Finds the faults of the planner's files, and of the PML in an episode, before anything is played.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use pml_planner::{Episode, FileKind, Reading, Simulation};
use pml_runtime::{Definitions, validate};
use pml_schema::xml::{Element, Node};
use pml_schema::{Diagnostic, Severity, Source, Span};

use super::Stagecraft;
use crate::files;

/// So many stories are tried for the values that variables really take.
const REHEARSALS: u64 = 4;
/// Stand in for a text that has variables.
const SENTENCES: [&str; 3] = [
    "Yes.",
    "Yes, that is what I said to you.",
    "Yes, that is what I said to you, and I will say it again and again until you have heard every word of it.",
];

pub fn read_episode(path: &Path, bytes: &[u8]) -> Reading {
    Episode::read(&files::name(path), bytes, |path| files::read(path))
}

/// A role's goals are looked for in those `others` that are goal libraries in its folder or the one above.
pub fn check_file(
    kind: FileKind,
    path: &Path,
    bytes: &[u8],
    others: &[PathBuf],
    blank: &Definitions,
) -> Vec<Diagnostic> {
    if kind != FileKind::Episode {
        let is_near = |other: &&PathBuf| path.ancestors().skip(1).take(2).any(|it| other.parent() == Some(it));
        let near = others.iter().filter(|other| kind == FileKind::Role && is_near(other) && other.is_file());
        let read = near.filter_map(|other| files::read(other).ok());
        let libraries: Vec<_> = read.filter(|bytes| FileKind::of(bytes) == Some(FileKind::Goals)).collect();
        return kind.check(&files::name(path), bytes, &libraries);
    }
    let Reading { episode, mut diagnostics, .. } = read_episode(path, bytes);
    let Some(episode) = episode else { return diagnostics };
    let (mut craft, mut definitions) = (Stagecraft::new(episode, path), blank.clone());

    for entry in craft.set(false) {
        diagnostics.extend(validate(&mut definitions, entry.reading, &entry.origin, false).1);
    }
    // Without its set every performance would be at fault.
    if !pml_messages::has_errors(&diagnostics) {
        diagnostics.extend(check_performances(&mut craft, &definitions));
    }
    if !pml_messages::has_errors(&diagnostics) {
        rehearse(&mut craft, &definitions, &mut diagnostics);
    }
    diagnostics
}

/// The faults that the performances have whatever their variables stand for. `definitions` hold the set.
pub fn check_performances(craft: &mut Stagecraft, definitions: &Definitions) -> Vec<Diagnostic> {
    let episode = craft.episode.clone();
    let preludes: Vec<_> = craft.preludes().cloned().collect();
    let mut diagnostics: Vec<_> = preludes.into_iter().flat_map(|it| faults(craft, definitions, it)).collect();
    let object = craft.defined("object").next().unwrap_or("camera").to_owned();
    for performance in episode.performances() {
        // The first sentence finds all faults, and the others clear those that only its length has caused.
        let mut sentences = SENTENCES.into_iter().map(|sentence| {
            let cast = episode.cast().collect();
            let mut casting = Casting { cast, object: &object, sentence, roles: Vec::new(), guessed: Vec::new() };
            let mut performance = performance.clone();
            casting.fill(&mut performance);
            let mut found = faults(craft, definitions, performance);
            found.retain(|fault| !casting.guessed.iter().any(|span| lies_in(fault, episode.source(), *span)));
            found
        });
        let mut found = sentences.next().unwrap_or_default();
        while !found.is_empty()
            && let Some(others) = sentences.next()
        {
            found.retain(|fault| others.iter().any(|other| other.location == fault.location));
        }
        diagnostics.extend(found);
    }
    diagnostics
}

fn lies_in(fault: &Diagnostic, source: &Source, span: Span) -> bool {
    let place = |it: &Diagnostic| it.location.as_ref().map(|at| (at.line, at.column));
    let ends = span.range().map(|it| [it.start, it.end].map(|at| place(&Diagnostic::error(source, at..at, ""))));
    ends.is_some_and(|[first, last]| (first..=last).contains(&place(fault)))
}

/// Warns of what goes wrong in the performances of a few stories, each with a sequel after advice.
fn rehearse(craft: &mut Stagecraft, definitions: &Definitions, diagnostics: &mut Vec<Diagnostic>) {
    let episode = craft.episode.clone();
    let (phrases, mut seen) = (episode.phrases().collect::<Vec<_>>(), HashSet::new());
    for seed in 0..REHEARSALS {
        let mut first = Simulation::new(&episode, seed);
        first.run();
        let advice = phrases.get(seed as usize % phrases.len().max(1)).filter(|phrase| first.advise(phrase));
        let mut sequel = advice.map(|_| first.sequel(seed));
        if let Some(sequel) = &mut sequel {
            _ = sequel.run();
        }
        for cue in first.cues().iter().chain(sequel.iter().flat_map(Simulation::cues)) {
            let Some(performance) = cue.performance.clone() else { continue };
            if !seen.insert(performance.to_line()) {
                continue;
            }
            for fault in faults(craft, definitions, performance).into_iter().filter(Diagnostic::is_error) {
                let message = format!("{}; `{}` will fail", fault.message, cue.beat.act);
                if diagnostics.iter().all(|old| old.location != fault.location) {
                    diagnostics.push(Diagnostic { severity: Severity::Warning, message, ..fault });
                }
            }
        }
    }
}

fn faults(craft: &mut Stagecraft, definitions: &Definitions, actions: Element) -> Vec<Diagnostic> {
    validate(&mut definitions.clone(), craft.read(actions), &craft.origin, false).1
}

/// Puts something of the right kind in the place of each variable.
struct Casting<'a> {
    cast: Vec<&'a str>,
    object: &'a str,
    sentence: &'a str,
    /// The variables that stand for characters, in lower case.
    roles: Vec<String>,
    /// The attributes that had variables.
    guessed: Vec<Span>,
}

impl Casting<'_> {
    fn fill(&mut self, element: &mut Element) {
        let kind = element.name.to_ascii_lowercase();
        for attribute in element.attributes.iter_mut().filter(|attribute| attribute.value.contains('[')) {
            self.guessed.push(attribute.value_at);
            attribute.value = match (&*kind, &*attribute.name.to_ascii_lowercase()) {
                ("character", "refid") | ("push", "target") => self.character(&attribute.value).into(),
                ("object", "refid") | ("pickup" | "sweep" | "drop" | "sit" | "lie", "target") => self.object.into(),
                (_, "target") => "camera".into(),
                _ => continue,
            };
        }
        for child in &mut element.children {
            match child {
                Node::Element(child) => self.fill(child),
                Node::Text(text, _) if text.contains('[') => *text = self.sentence.into(),
                Node::Text(..) => {}
            }
        }
    }

    fn character(&mut self, variable: &str) -> &str {
        let variable = variable.to_lowercase().replace("[self]", "[agent]");
        let index = self.roles.iter().position(|role| *role == variable).unwrap_or(self.roles.len());
        if index == self.roles.len() {
            self.roles.push(variable);
        }
        self.cast[index % self.cast.len()]
    }
}
