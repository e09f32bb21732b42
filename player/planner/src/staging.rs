//! What an act is like in the world, as opposed to what characters expect of it.

use std::time::Duration;

use pml_schema::xml::{Element, Node};

use crate::beliefs::Beliefs;
use crate::condition::Condition;
use crate::domain::Effect;
use crate::episode::USER;
use crate::term::{Bindings, Term, Word};

/// The variable that stands for a speech act's sentence.
pub(crate) const TEXT: &str = "TEXT";

#[derive(Clone, Debug)]
pub(crate) struct Staging {
    pub act: Vec<Term>,
    pub duration: Option<Duration>,
    pub odds: Option<Odds>,
    pub performances: Vec<Performance>,
}

/// What can come of an act.
#[derive(Clone, Debug)]
pub(crate) struct Odds {
    /// Each is rolled by itself.
    pub effects: Vec<Effect>,
    /// Of each list, at most one comes true.
    pub alternatives: Vec<Vec<Effect>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Performance {
    /// What must be so once the act is done.
    pub when: Vec<Condition>,
    pub needs_text: bool,
    pub actions: Element,
}

impl Performance {
    /// Its PML with the variables filled in, if it fits the world `after` the act.
    pub fn fitted(&self, bindings: &Bindings, after: &Beliefs, text: Option<&str>) -> Option<Element> {
        let bindings = after.solve(&self.when, bindings).into_iter().next()?.bindings;
        let bindings = if self.needs_text { bindings.with(TEXT, &Word::new(text?)) } else { bindings };
        let mut actions = self.actions.clone();
        fill(&mut actions, &bindings);
        Some(actions)
    }
}

fn fill(element: &mut Element, bindings: &Bindings) {
    for attribute in &mut element.attributes {
        let filled = bindings.fill(&attribute.value);
        // The user is not on stage, but behind the camera.
        let is_user = filled != attribute.value && filled.eq_ignore_ascii_case(USER);
        attribute.value =
            if is_user && attribute.name.eq_ignore_ascii_case("target") { "camera".into() } else { filled };
    }
    for child in &mut element.children {
        match child {
            Node::Element(child) => fill(child, bindings),
            Node::Text(text, _) => *text = bindings.fill(text),
        }
    }
}
