//! `<Act>`: the odds of an act's outcomes, and its PML.

use std::time::Duration;

use pml_schema::xml::{Element, Node};
use pml_schema::{Diagnostic, Span};

use super::{Reader, children};
use crate::condition::Condition;
use crate::staging::{Odds, Performance, Staging, TEXT};
use crate::term::{Term, variables_in};

impl Reader<'_> {
    pub(super) fn staging(&mut self, element: &Element) -> Option<Staging> {
        self.expect(element, &["name", "seconds"], &["Effects", "OneOf", "Perform"]);
        let act = self.act(element, "name", "AGENT")?;
        let has_odds = element.elements().any(|child| child.is("Effects") || child.is("OneOf"));
        Some(Staging {
            duration: self.number(element, "seconds", 0.0..=3600.0).map(Duration::from_secs_f64),
            odds: has_odds.then(|| self.odds(element, &act)),
            performances: children(element, "Perform").map(|perform| self.performance(perform, &act)).collect(),
            act,
        })
    }

    fn odds(&mut self, element: &Element, act: &[Term]) -> Odds {
        let bound: Vec<_> = act.iter().collect();
        let mut alternatives = Vec::new();
        for list in children(element, "OneOf") {
            let effects = self.effect_list(list, &bound);
            let total: f64 = effects.iter().map(|effect| effect.probability).sum();
            if total > 1.0 + 1e-9 {
                self.error(list.at, format!("the probabilities in <OneOf> add up to {total:.2}, which is over 1"));
            }
            alternatives.push(effects);
        }
        Odds { effects: self.effects(element, &bound), alternatives }
    }

    fn performance(&mut self, perform: &Element, act: &[Term]) -> Performance {
        let when = self.conditions(perform, &["When"]);
        let written = children(perform, "When").flat_map(Element::elements);
        for feeling in written.filter(|it| it.is("EmotionCondition") || it.is("MoodCondition")) {
            self.error(feeling.at, "<When> asks about the world, which has no feelings");
        }
        // The groups may stand in an `<actions>` of their own, as they would in a PML file.
        let mut actions = match &perform.elements().filter(|child| !child.is("When")).collect::<Vec<_>>()[..] {
            [only] if only.is("actions") => (*only).clone(),
            _ => Element { name: "actions".into(), ..perform.clone() },
        };
        actions.children.retain(|child| !matches!(child, Node::Element(child) if child.is("When")));

        let terms = act.iter().chain(when.iter().flat_map(Condition::terms)).filter(|term| term.is_variable());
        let known: Vec<_> = terms.map(Term::to_string).chain(["[SELF]".into(), format!("[{TEXT}]")]).collect();
        let mut needs_text = false;
        for (name, at) in variables(&actions) {
            needs_text |= name.eq_ignore_ascii_case(TEXT);
            let written = format!("[{name}]");
            if !known.iter().any(|known| known.eq_ignore_ascii_case(&written)) {
                let error = Diagnostic::error(&self.source, at, format!("`{written}` is not a variable of the act"));
                self.report(error.suggesting(&written, known.iter().map(String::as_str)));
            }
        }
        Performance { when, needs_text, actions }
    }
}

/// The name of each `[variable]` in an element's attributes and texts, with the place of that attribute or text.
fn variables(element: &Element) -> Vec<(String, Span)> {
    let names = |text: &str, at: Span| variables_in(text).map(|name| (name.to_owned(), at)).collect::<Vec<_>>();
    let inner = element.children.iter().flat_map(|child| match child {
        Node::Element(child) => variables(child),
        Node::Text(text, at) => names(text, *at),
    });
    element.attributes.iter().flat_map(|attribute| names(&attribute.value, attribute.value_at)).chain(inner).collect()
}
