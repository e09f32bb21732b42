//! Reads a character's repertoire and scripts, and finds out whether it has what they name.

use std::sync::Arc;

use pml_encoder::{Encoder, Origin};
use pml_liveliness::competition::{Clip, Parts, Repertoire};
use pml_liveliness::script::Library;
use pml_liveliness::{Habits, write_command, write_gesture};
use pml_messages::{ActionKind, Element, ElementKind, HabitFile, SceneChange};
use pml_motion::{Animation, Movement};
use pml_schema::{Actions, Diagnostic, Group, Name, Source};

/// The faults in the files of the characters that `changes` define. `encoder` knows those definitions.
pub(crate) fn check(encoder: &Encoder, changes: &[SceneChange]) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for change in changes {
        let SceneChange::Define(Element { id, kind: ElementKind::Character(figure), .. }) = change else { continue };
        if let Some(file) = &figure.habits.repertoire {
            let found = match read_repertoire(file) {
                Ok((repertoire, source)) => {
                    let names = repertoire.gestures().iter();
                    names.filter_map(|name| probe(encoder, write_gesture(id, name), &source).err()).collect()
                }
                Err(errors) => errors,
            };
            diagnostics.extend(disclosed(file, found));
        }
        if let Some(file) = &figure.habits.scripts {
            let (scripts, mut found) = read_scripts(file);
            found.extend(scripts.iter().flat_map(|scripts| lacks(encoder, id, scripts)));
            diagnostics.extend(disclosed(file, found));
        }
    }
    diagnostics
}

/// What the sender of `file` may be told of its errors and warnings.
fn disclosed(file: &HabitFile, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if !file.is_private || diagnostics.is_empty() {
        return diagnostics;
    }
    diagnostics.sort_by_key(|it| !it.is_error());
    let message = pml_encoder::withhold(&file.name, &Vec::from_iter(diagnostics.iter().map(ToString::to_string)));
    Vec::from_iter(
        message.map(|message| Diagnostic { severity: diagnostics[0].severity, ..Diagnostic::unplaced(message) }),
    )
}

fn read_repertoire(file: &HabitFile) -> Result<(Repertoire, Source), Vec<Diagnostic>> {
    let source = Source::decode(&file.name, &file.bytes).map_err(|error| vec![error])?;
    Ok((Repertoire::read(&source)?, source))
}

fn read_scripts(file: &HabitFile) -> (Option<Library>, Vec<Diagnostic>) {
    let read = |source| Library::read(&source);
    let (library, diagnostics) = Source::decode(&file.name, &file.bytes).map_or_else(|error| (None, vec![error]), read);
    (library.map(Library::with_showcase), diagnostics)
}

/// A faulty file is left out.
pub(crate) fn read(habits: &pml_messages::Habits) -> Habits {
    let repertoire = habits.repertoire.as_ref().and_then(|file| read_repertoire(file).ok());
    Habits {
        repertoire: repertoire.map_or_else(|| Repertoire::bundled().clone(), |(own, _)| Arc::new(own)),
        scripts: habits.scripts.as_ref().and_then(|file| read_scripts(file).0).map(Arc::new),
        sensors: habits.sensors.iter().map(|it| (it.id.to_string(), it.target.map(f64::from))).collect(),
    }
}

/// Warnings of what the scripts name and the stage has not. A later document may yet define it.
pub(crate) fn lacks(encoder: &Encoder, character: &str, scripts: &Library) -> Vec<Diagnostic> {
    let gestures = scripts.elements().map(|name| write_gesture(character, name));
    let commands = scripts.needs().into_iter().map(|(verb, name)| write_command(character, verb, name));
    let diagnostics = gestures.chain(commands).filter_map(|group| probe(encoder, group, scripts.source()).err());
    let mut diagnostics: Vec<_> =
        diagnostics.take(pml_schema::limits::DIAGNOSTICS).map(|it| it.tolerated("its steps are skipped")).collect();
    diagnostics.sort_by_key(|it| it.location.as_ref().map(|at| (at.line, at.column)));
    diagnostics.dedup();
    diagnostics
}

pub(crate) fn measure(encoder: &Encoder, character: &str, gesture: &str) -> Option<Clip> {
    let kind = probe(encoder, write_gesture(character, &Name::from(gesture)), &Source::default()).ok()?;
    let ActionKind::Animate(once, _) = kind? else { return None };
    let twice = Animation { repeat: 2, ..once.clone() };
    let loop_ms = twice.natural_phases().end.saturating_sub(once.natural_phases().end);
    Some(Clip { length_ms: f64::from(once.phases.end), loop_ms: f64::from(loop_ms), parts: parts(&once) })
}

/// Encodes one action, whose names lie in `source`.
fn probe(encoder: &Encoder, group: Group, source: &Source) -> Result<Option<ActionKind>, Diagnostic> {
    let actions = Actions { id: "probe".into(), groups: vec![group], source: source.clone(), ..Actions::default() };
    let outcome = encoder.encode(&actions, &Origin::folder("."));
    let kind = outcome.value.and_then(|mut encoded| encoded.plan.actions.pop()).map(|action| action.kind);
    outcome.diagnostics.into_iter().find(Diagnostic::is_error).map_or(Ok(kind), Err)
}

/// What an animation moves.
pub(crate) fn parts(animation: &Animation) -> Parts {
    match &animation.movement {
        Movement::Form(form) => {
            let keyed = [
                (form.arm.len() + form.other_arm.len(), Parts::ARMS),
                (form.torso.len() + form.stance.len(), Parts::TRUNK),
                (form.head.len() + form.eyes.len(), Parts::HEAD),
                (form.face.len(), Parts::FACE),
            ];
            keyed.into_iter().filter(|(keys, _)| *keys > 0).fold(Parts::NONE, |all, (_, part)| all | part)
        }
        Movement::Face(_) => Parts::FACE,
        Movement::Gaze | Movement::Turn => Parts::HEAD,
        Movement::Clip(_) | Movement::Point | Movement::Reach => Parts::ALL,
    }
}
