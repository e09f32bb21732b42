//! The minds, through the crate's public interface.

mod corpus;
mod display;
mod emotions;
mod moods;
mod reference;
mod roles;

use pml_alma::Alma;
use pml_schema::Document;
use pml_schema::affect::{Body, Emotion};

fn bodies(xml: impl AsRef<[u8]>) -> Vec<Body> {
    let body = |reading: pml_schema::Reading| match reading.document {
        Some(Document::Affect(document)) => document.body,
        _ => panic!("{:#?}", reading.diagnostics),
    };
    pml_schema::read("test.aml", xml.as_ref()).into_iter().map(body).collect()
}

fn apply(alma: &mut Alma, xml: impl AsRef<[u8]>) {
    bodies(xml).iter().for_each(|body| alma.apply(body));
}

fn define(alma: &mut Alma, name: &str, content: &str) {
    apply(
        alma,
        format!("<AffectDefinition><CharacterAffect name='{name}'>{content}</CharacterAffect></AffectDefinition>"),
    );
}

fn send(alma: &mut Alma, name: &str, signal: &str) {
    apply(alma, format!("<AffectInput><Character name='{name}'/>{signal}</AffectInput>"));
}

fn ticks(alma: &mut Alma, count: usize) {
    (0..count).for_each(|_| alma.tick());
}

/// The active emotions, with their intensities to six places.
fn active(alma: &Alma, name: &str) -> Vec<(Emotion, f64)> {
    let feelings = alma.character(name).unwrap().feelings().filter(|it| it.is_active());
    feelings.map(|it| (it.emotion, (it.intensity * 1e6).round() / 1e6)).collect()
}

#[track_caller]
fn assert_near(actual: &[f64], expected: &[f64], what: impl std::fmt::Display) {
    let is_near = actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-9);
    assert!(is_near, "{what}: {actual:?} is not {expected:?}");
}

fn corpus(path: &str) -> std::path::PathBuf {
    std::path::Path::new(&std::env::var_os("PML_CORPUS").expect("PML_CORPUS names the corpus")).join(path)
}
