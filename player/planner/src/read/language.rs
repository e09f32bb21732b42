//! `<Language>`.

use pml_schema::xml::Element;

use super::{Reader, children};
use crate::language::{Language, Pattern, Template, words};
use crate::term::{Term, variables_in};

impl Reader<'_> {
    pub(super) fn language(&mut self, root: &Element) -> Language {
        self.expect(root, &[], &["Say", "Hear"]);
        Language {
            templates: children(root, "Say").filter_map(|say| self.template(say)).collect(),
            patterns: children(root, "Hear").filter_map(|hear| self.pattern(hear)).collect(),
        }
    }

    fn template(&mut self, say: &Element) -> Option<Template> {
        self.expect(say, &["act"], &["Line"]);
        let act = self.act(say, "act", "AGENT")?;
        let mut lines = Vec::new();
        for line in children(say, "Line") {
            self.expect(line, &[], &[]);
            let text = line.text().split_whitespace().collect::<Vec<_>>().join(" ");
            for name in variables_in(&text) {
                if !name.eq_ignore_ascii_case("SELF") && !act.contains(&Term::variable(name)) {
                    self.error(line.at, format!("`[{name}]` is not a variable of the act"));
                }
            }
            lines.push(text);
        }
        if lines.is_empty() {
            self.error(say.at, "<Say> needs a <Line>");
        }
        Some(Template { act, lines })
    }

    fn pattern(&mut self, hear: &Element) -> Option<Pattern> {
        self.expect(hear, &["act"], &["Phrase", "Unless"]);
        let act = self.act(hear, "act", "AGENT")?;
        let known = ["AGENT", "SELF", "target"].map(Term::variable);
        if let Some(open) = act.iter().find(|term| term.is_variable() && !known.contains(term)) {
            self.error(hear.at, format!("nothing binds `{open}`; the listener is `[target]`"));
        }
        let [phrases, unless] = ["Phrase", "Unless"].map(|name| {
            let read = |element: &Element| {
                self.expect(element, &[], &[]);
                let phrase = words(&element.text());
                if phrase.is_empty() {
                    self.error(element.at, format!("<{name}> needs a word"));
                }
                phrase
            };
            children(hear, name).map(read).collect::<Vec<_>>()
        });
        if phrases.is_empty() {
            self.error(hear.at, "<Hear> needs a <Phrase>");
        }
        Some(Pattern { act, phrases, unless })
    }
}
