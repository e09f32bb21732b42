//! Documents in; plans, enriched documents and errors out.

mod corpus;
mod definitions;
mod properties;
mod refinement;
mod speech;
mod timing;
mod voice;

use std::path::Path;

use pml_encoder::{Encoded, Encoder, Options, Origin};
use pml_messages::{ActionKind, SceneChange, Speech};
use pml_motion::Animation;
use pml_schema::Document;

/// Takes documents in order, as the player does.
struct Session {
    encoder: Encoder,
    origin: Origin,
    changes: Vec<SceneChange>,
    encoded: Option<Encoded>,
    /// Of the last text, each on one line.
    errors: Vec<String>,
    warnings: Vec<String>,
}

impl Session {
    fn new() -> Session {
        Session::with(Options::default(), Path::new("."))
    }

    fn with(options: Options, folder: &Path) -> Session {
        let (changes, encoded, errors, warnings) = Default::default();
        let (encoder, origin) = (Encoder::new(options).unwrap(), Origin::folder(folder));
        Session { encoder, origin, changes, encoded, errors, warnings }
    }

    fn send(&mut self, xml: &str) -> &mut Session {
        let mut all = Vec::new();
        for reading in pml_schema::read("test.xml", xml.as_bytes()) {
            all.extend(reading.diagnostics);
            match (reading.document, reading.remainder) {
                (Some(Document::Definitions(it)), _) => {
                    let outcome = self.encoder.define(&it, &self.origin);
                    self.changes = outcome.value.unwrap_or_default();
                    all.extend(outcome.diagnostics);
                }
                (Some(Document::Actions(it)), _) | (_, Some(it)) => {
                    let outcome = self.encoder.encode(&it, &self.origin);
                    self.encoded = outcome.value;
                    all.extend(outcome.diagnostics);
                }
                _ => {}
            }
        }
        let lines = |is_error| all.iter().filter(|it| it.is_error() == is_error).map(ToString::to_string).collect();
        (self.errors, self.warnings) = (lines(true), lines(false));
        self
    }

    #[track_caller]
    fn define(&mut self, definitions: &str) -> &mut Session {
        self.send(&format!("<definitions>{definitions}</definitions>"));
        assert!(self.errors.is_empty(), "{:#?}", self.errors);
        self
    }

    /// Also checks that encoding the encoded document changes nothing.
    #[track_caller]
    fn encode(&mut self, xml: &str) -> Encoded {
        let first = self.send(xml).encoded.take().unwrap_or_else(|| panic!("{:#?}", self.errors));
        assert!(self.errors.is_empty(), "{:#?}", self.errors);
        let (enriched, warnings) = (first.document.to_xml(), self.warnings.clone());
        let second = self.send(&enriched).encoded.take().unwrap_or_else(|| panic!("{:#?}\n{enriched}", self.errors));
        assert_eq!(second.document.to_xml(), enriched);
        for (first, second) in first.plan.actions.iter().zip(&second.plan.actions) {
            if let (ActionKind::Animate(a, at_a), ActionKind::Animate(b, at_b)) = (&first.kind, &second.kind) {
                assert_eq!((&a.name, a.role, a.hand, a.intensity, at_a), (&b.name, b.role, b.hand, b.intensity, at_b));
                assert_eq!((a.phases.end, a.phases.points().is_sorted()), (first.dur_ms, true));
            }
        }
        self.warnings = warnings;
        first
    }

    #[track_caller]
    fn error(&mut self, xml: &str) -> String {
        assert_eq!(self.send(xml).errors.len(), 1, "{:#?}", self.errors);
        self.errors.remove(0)
    }
}

/// The actions start on line 2.
fn of(character: &str, actions: &str) -> String {
    format!("<actions id=\"d\"><character refId=\"{character}\">\n{actions}</character></actions>")
}

#[track_caller]
fn encode(actions: &str) -> Encoded {
    Session::new().encode(&of("Ada", actions))
}

/// As in `a 0+500, b 500+0`.
fn schedule(encoded: &Encoded) -> String {
    let slots = &encoded.document.schedule.as_ref().unwrap().slots;
    let planned = encoded.plan.actions.iter().map(|it| (&*it.id, it.begin_ms, it.dur_ms));
    assert!(planned.eq(slots.iter().map(|it| (&*it.action, it.begin, it.dur))));
    slots.iter().map(|it| format!("{} {}+{}", it.action, it.begin, it.dur)).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn animation(encoded: &Encoded, index: usize) -> &Animation {
    let ActionKind::Animate(animation, _) = &encoded.plan.actions[index].kind else { panic!("not an animation") };
    animation
}

#[track_caller]
fn speech(encoded: &Encoded, index: usize) -> &Speech {
    let ActionKind::Speak(speech) = &encoded.plan.actions[index].kind else { panic!("not a speech") };
    speech
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
