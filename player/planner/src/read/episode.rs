//! `<Episode>`, and through it every other file.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use pml_schema::Diagnostic;
use pml_schema::xml::{Attribute, Element};

use super::{Reader, children};
use crate::domain::{Domain, Goal};
use crate::episode::{Advice, Staging};
use crate::term::{Bindings, Term, Word};
use crate::{Episode, Event, Fact};

/// The outcome of [`Episode::read`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading {
    /// `None` if any diagnostic is an error.
    pub episode: Option<Episode>,
    pub diagnostics: Vec<Diagnostic>,
}

type Load<'a> = &'a mut dyn FnMut(&str) -> io::Result<Vec<u8>>;

impl Episode {
    /// Reads an episode file. `load` fetches each file that it refers to, by the path as it is written there.
    pub fn read(name: &str, bytes: &[u8], mut load: impl FnMut(&str) -> io::Result<Vec<u8>>) -> Reading {
        let mut diagnostics = Vec::new();
        let episode = Reader::open(name, bytes, "Episode", &mut diagnostics)
            .map(|(mut reader, root)| reader.episode(&root, &mut load));
        Reading { episode: episode.filter(|_| !diagnostics.iter().any(Diagnostic::is_error)), diagnostics }
    }
}

impl Reader<'_> {
    fn episode(&mut self, root: &Element, load: Load) -> Episode {
        let parts = ["Cast", "Set", "Properties", "Opening", "Act", "Advice"];
        self.expect(root, &["actions", "goals", "language", "mood"], &parts);
        let path = self.required(root, "actions");
        let operators = self.follow(path, "DomainActions", load, |reader, root| reader.operators(root));
        let path = self.required(root, "goals");
        let goals = self.follow(path, "GoalLibrary", load, |reader, root| reader.goals(root));
        let language = self.follow(root.attribute("language"), "Language", load, |reader, root| reader.language(root));
        let mut episode = Episode {
            language: language.unwrap_or_default(),
            mood: self.flag(root, "mood", false),
            set: children(root, "Set").flat_map(Element::elements).cloned().collect(),
            stagings: children(root, "Act").filter_map(|act| self.staging(act)).collect(),
            advice: children(root, "Advice").filter_map(|advice| self.advice(advice, goals.as_deref())).collect(),
            ..Episode::default()
        };
        let members = self.items(root, "Cast", "Character");
        if members.is_empty() {
            self.error(root.at, "the episode needs a <Cast> with a <Character>");
        }
        for member in members {
            self.expect(member, &["name", "role"], &[]);
            let path = self.required(member, "role");
            let role = self.follow(path, "Character", load, |reader, root| reader.role(root, goals.as_deref()));
            let Some(name) = self.word(member, "name") else { continue };
            if episode.cast.iter().any(|(other, _)| *other == name) {
                self.error(member.at, format!("`{name}` is in the cast twice"));
            }
            episode.cast.push((name, role.unwrap_or_default()));
        }
        for property in self.items(root, "Properties", "Property") {
            episode.facts.extend(self.fact(property));
        }
        for element in self.items(root, "Opening", "Event") {
            match Event::ground(&self.event(element, &[]), &Bindings::default()) {
                Some(event) if event.terms.len() >= 2 => episode.opening.push(event),
                _ => self.error(element.at, "an opening event needs a subject and an action, and no variable or `*`"),
            }
        }
        let domain = Domain { operators: operators.unwrap_or_default(), goals: goals.unwrap_or_default() };
        Episode { domain: Arc::new(domain), ..episode }
    }

    /// Reads the file that an attribute names.
    fn follow<T>(
        &mut self,
        path: Option<&Attribute>,
        root: &str,
        load: Load,
        read: impl FnOnce(&mut Reader, &Element) -> T,
    ) -> Option<T> {
        let Attribute { value: path, value_at, .. } = path?;
        let bytes = load(path).map_err(|cause| self.error(*value_at, format!("cannot read `{path}`: {cause}"))).ok()?;
        let (mut reader, root) = Reader::open(path, &bytes, root, self.diagnostics)?;
        Some(read(&mut reader, &root))
    }

    fn word(&mut self, element: &Element, attribute: &str) -> Option<Word> {
        let attribute = self.required(element, attribute)?;
        let word = |text: &str| Term::parse(text).ok()?.word().cloned();
        self.parsed(attribute, |text| word(text).ok_or("expected a plain name, with no brackets".into()))
    }

    fn fact(&mut self, element: &Element) -> Option<Fact> {
        let ((name, value), none) = (self.assignment(element)?, Bindings::default());
        let fact = none.ground(&name).zip(none.ground(&value)).map(|(name, value)| Fact { name, value });
        if fact.is_none() {
            self.error(element.at, "an initial property cannot have a variable or `*`");
        }
        fact
    }

    fn staging(&mut self, element: &Element) -> Option<Staging> {
        self.expect(element, &["name", "seconds"], &["Effects", "Perform"]);
        let act = self.act(element, "name", "AGENT")?;
        let bound: Vec<_> = act.iter().collect();
        Some(Staging {
            duration: self.number(element, "seconds", 0.0..=3600.0).map(Duration::from_secs_f64),
            effects: children(element, "Effects").next().map(|_| self.effects(element, &bound)),
            performance: (children(element, "Perform").next())
                .map(|_| children(element, "Perform").flat_map(Element::elements).cloned().collect()),
            act,
        })
    }

    fn advice(&mut self, element: &Element, library: Option<&[Goal]>) -> Option<Advice> {
        self.expect(element, &["act", "goal"], &[]);
        let (act, goal) = (self.act(element, "act", "AGENT")?, self.word(element, "goal")?);
        let known = library?.iter().filter_map(|goal| goal.name[0].word());
        if !known.clone().any(|name| *name == goal) {
            self.unknown(element.attribute("goal")?.value_at, "goal", goal.as_str(), known.map(Word::as_str));
        }
        Some(Advice { act, goal })
    }
}
