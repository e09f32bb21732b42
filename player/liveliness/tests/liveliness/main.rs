//! The acceptance checks of the three papers' models, and the faults of their files.

mod company;
mod competition;
mod emotivector;
mod repertoire;
mod script_faults;
mod scripts;

use pml_schema::Diagnostic;

/// Asserts that there is one fault, at `line` and `column`, whose text holds `words`.
#[track_caller]
fn assert_fault(faults: &[Diagnostic], place: (usize, usize), words: &str) {
    let [fault] = faults else { panic!("expected one fault about {words:?}: {faults:#?}") };
    assert_eq!(fault.location.as_ref().map(|at| (at.line, at.column)), Some(place), "{fault}");
    assert!(fault.to_string().contains(words), "{fault}");
}
