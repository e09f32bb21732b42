//! `<Episode>`, and through it every other file.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use pml_schema::Diagnostic;
use pml_schema::xml::{Attribute, Element};

use super::{FileKind, Reader, children};
use crate::domain::{Domain, Goal};
use crate::episode::{Advice, Counsel, USER};
use crate::term::{Bindings, Term, Word, scoped, show};
use crate::{Episode, Event, Fact};

/// In seconds.
const USUAL_LIMIT: f64 = 300.0;

/// The outcome of [`Episode::read`].
#[derive(Clone, Debug)]
pub struct Reading {
    /// `None` if any diagnostic is an error.
    pub episode: Option<Arc<Episode>>,
    pub diagnostics: Vec<Diagnostic>,
}

type Load<'a> = &'a mut dyn FnMut(&str) -> io::Result<Vec<u8>>;

impl Episode {
    /// Reads an episode file. `load` fetches each file that it refers to, by its path from the folder in `name`.
    pub fn read(name: &str, bytes: &[u8], mut load: impl FnMut(&str) -> io::Result<Vec<u8>>) -> Reading {
        let mut diagnostics = Vec::new();
        let episode = Reader::open(name, bytes, FileKind::Episode, &mut diagnostics)
            .map(|(mut reader, root)| Arc::new(reader.episode(&root, &mut load)));
        // A role that two characters play is read twice.
        let mut distinct = Vec::new();
        for diagnostic in diagnostics {
            if !distinct.contains(&diagnostic) {
                distinct.push(diagnostic);
            }
        }
        Reading { episode: episode.filter(|_| !distinct.iter().any(Diagnostic::is_error)), diagnostics: distinct }
    }
}

impl Reader<'_> {
    fn episode(&mut self, root: &Element, load: Load) -> Episode {
        let parts = ["Cast", "Set", "Properties", "Opening", "Act", "Advice", "User", "Language"];
        self.expect(root, &["actions", "goals", "language", "mood", "limit"], &parts);
        let path = self.required(root, "actions");
        let operators = self.follow(path, FileKind::Actions, load, |reader, root| reader.operators(root));
        let path = self.required(root, "goals");
        let goals = self.follow(path, FileKind::Goals, load, |reader, root| reader.goals(root));
        let path = root.attribute("language");
        let language = self.follow(path, FileKind::Language, load, |reader, root| reader.language(root));
        let mut language = language.unwrap_or_default();
        for own in children(root, "Language") {
            let own = self.language(own);
            language.templates.splice(..0, own.templates);
            language.patterns.splice(..0, own.patterns);
        }
        let mut episode = Episode {
            language,
            mood: self.flag(root, "mood", false),
            limit: Duration::from_secs_f64(self.number(root, "limit", 1.0..=86_400.0).unwrap_or(USUAL_LIMIT)),
            set: children(root, "Set").flat_map(Element::elements).cloned().collect(),
            source: self.source.clone(),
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
            let role = self.follow(path, FileKind::Role, load, |reader, root| reader.role(root, goals.as_deref()));
            let Some(name) = self.word(member, "name") else { continue };
            if name.is(USER) {
                self.error(member.at, format!("`{name}` is whoever types, and cannot be in the cast"));
            } else if episode.cast.iter().any(|(other, _)| *other == name) {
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
        for element in children(root, "User") {
            episode.counsel = self.counsel(element, &episode);
        }
        let domain = Domain { operators: operators.unwrap_or_default(), goals: goals.unwrap_or_default() };
        episode.domain = Arc::new(domain);
        if !self.diagnostics.iter().any(Diagnostic::is_error) {
            self.warn_of_strays(root, &episode);
        }
        episode
    }

    /// An `<Act>` or an `<Advice>` that can never apply is most likely misspelt.
    fn warn_of_strays(&mut self, root: &Element, episode: &Episode) {
        let plain = |act: &Vec<Word>| Event::of(&Word::new(USER), act).terms;
        let mut acts: Vec<_> = episode.domain.operators.iter().map(|operator| operator.act.clone()).collect();
        acts.extend(episode.cast.iter().flat_map(|(_, role)| &role.tendencies).map(|it| it.act.clone()));
        acts.extend(episode.opening.iter().map(|event| event.terms.clone()));
        acts.extend(episode.language.patterns.iter().map(|pattern| pattern.act.clone()));
        acts.extend(episode.advice.iter().flat_map(|it| &it.reply).chain(&episode.counsel.puzzled).map(plain));
        let names: Vec<_> = acts.iter().map(|act| show(&act[1..])).collect();
        let stagings = children(root, "Act").zip(episode.stagings.iter().map(|staging| &staging.act));
        for (element, pattern) in stagings.chain(children(root, "Advice").zip(episode.advice.iter().map(|it| &it.act)))
        {
            if !acts.iter().any(|act| Bindings::default().matched(pattern, &scoped(act, 1)).is_some()) {
                let name = show(&pattern[1..]);
                let warning = Diagnostic::warning(&self.source, element.at, format!("no one can do `{name}`"));
                self.report(warning.suggesting(&name, names.iter().map(String::as_str)));
            }
        }
        for (element, Advice { goal, .. }) in children(root, "Advice").zip(&episode.advice) {
            if !episode.cast.iter().flat_map(|(_, role)| &role.concerns).any(|concern| concern.is(goal.as_str())) {
                self.warn(element.at, format!("no role in the cast has the goal `{goal}`"));
            }
        }
    }

    /// Reads the file that an attribute names.
    fn follow<T>(
        &mut self,
        path: Option<&Attribute>,
        kind: FileKind,
        load: Load,
        read: impl FnOnce(&mut Reader, &Element) -> T,
    ) -> Option<T> {
        let Attribute { value, value_at, .. } = path?;
        let folder = Path::new(self.source.name()).parent().unwrap_or(Path::new(""));
        let path = folder.join(value.replace('\\', "/")).display().to_string();
        let bytes =
            load(&path).map_err(|cause| self.error(*value_at, format!("cannot read `{path}`: {cause}"))).ok()?;
        let (mut reader, root) = Reader::open(&path, &bytes, kind, self.diagnostics)?;
        Some(read(&mut reader, &root))
    }

    fn word(&mut self, element: &Element, attribute: &str) -> Option<Word> {
        let attribute = self.required(element, attribute)?;
        let word = |text: &str| Term::parse(text).ok()?.word().cloned();
        self.parsed(attribute, |text| word(text).ok_or("expected a plain name, with no brackets".into()))
    }

    /// An act without variables. `None` also if the attribute is absent.
    fn plain_act(&mut self, element: &Element, attribute: &str) -> Option<Vec<Word>> {
        let at = element.attribute(attribute)?.value_at;
        let act = Bindings::default().ground(&self.name(element, attribute)?);
        if act.is_none() {
            self.error(at, format!("`{attribute}` cannot have a variable or `*`"));
        }
        act
    }

    fn fact(&mut self, element: &Element) -> Option<Fact> {
        let ((name, value), none) = (self.assignment(element)?, Bindings::default());
        let fact = none.ground(&name).zip(none.ground(&value)).map(|(name, value)| Fact { name, value });
        if fact.is_none() {
            self.error(element.at, "an initial property cannot have a variable or `*`");
        }
        fact
    }

    fn advice(&mut self, element: &Element, library: Option<&[Goal]>) -> Option<Advice> {
        self.expect(element, &["act", "goal", "reply"], &[]);
        let (act, goal) = (self.act(element, "act", "AGENT")?, self.word(element, "goal")?);
        let known = library?.iter().filter_map(|goal| goal.name[0].word());
        if !known.clone().any(|name| *name == goal) {
            self.unknown(element.attribute("goal")?.value_at, "goal", goal.as_str(), known.map(Word::as_str));
        }
        Some(Advice { act, goal, reply: self.plain_act(element, "reply") })
    }

    fn counsel(&mut self, element: &Element, episode: &Episode) -> Counsel {
        self.expect(element, &["listener", "prompt", "puzzled"], &[]);
        let listener = element.attribute("listener").and_then(|Attribute { value, value_at, .. }| {
            let member = episode.cast.iter().find(|(name, _)| name.is(value));
            if member.is_none() {
                self.unknown(*value_at, "member of the cast", value, episode.cast());
            }
            Some(member?.0.clone())
        });
        let prompt = element.attribute("prompt").map(|prompt| prompt.value.clone());
        Counsel { listener, prompt, puzzled: self.plain_act(element, "puzzled") }
    }
}
