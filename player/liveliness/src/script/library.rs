//! A script file that has been read, with every name resolved.

use std::collections::BTreeSet;
use std::sync::Arc;

use pml_schema::{Diagnostic, Name, Source, Span};

use super::syntax::{Body, Script, Step, Verb};
use super::transitions::Transitions;
use super::{OutputState, lex, parse, resolve};

#[derive(Debug, Default)]
pub struct Library {
    pub(super) source: Source,
    pub(super) animations: Vec<(Name, Body<Choice>)>,
    /// The names that the host supplies, each as first written.
    pub(super) things: Vec<Name>,
    pub(super) scripts: Vec<Script<Choice>>,
    /// The scripts of NCA and of CF.
    pub(super) pools: [Vec<usize>; 2],
    /// For each script, the spans of numbers that cannot follow it.
    pub(super) script_rules: Vec<Vec<std::ops::RangeInclusive<u32>>>,
    pub(super) transitions: Transitions,
}

/// Indices into `animations`, or for a verb into `things`.
#[derive(Debug)]
pub(super) struct Choice {
    pub members: Arc<[usize]>,
    /// The pool's id, or the one member's name.
    pub name: Name,
    pub is_pool: bool,
}

impl Choice {
    pub fn fixed(&self) -> Option<usize> {
        self.members.first().copied().filter(|_| !self.is_pool)
    }
}

impl Library {
    /// Gives `None` if there is an error. Names are looked up only once the syntax is sound.
    pub fn read(source: &Source) -> (Option<Library>, Vec<Diagnostic>) {
        let (file, mut faults) = parse::parse(source);
        let library = faults.is_empty().then(|| resolve::resolve(source, file, &mut faults));
        crate::faults::tidy(&mut faults);
        (library.filter(|_| !faults.iter().any(Diagnostic::is_error)), faults)
    }

    /// The faults of syntax alone, for a fragment that uses names without declaring them.
    pub fn check_syntax(source: &Source) -> Vec<Diagnostic> {
        parse::parse(source).1
    }

    /// Whether some line begins as only a statement of this language does, in any letter case.
    pub fn recognises(source: &Source) -> bool {
        let is_markup = lex::lines(source).next().is_some_and(|line| matches!(line.peek(0), "<" | "{" | "["));
        let is_statement = |line: lex::Line| {
            let [first, second, third] = [0, 1, 2].map(|index| line.peek(index).to_uppercase());
            let is_heading = matches!(&*first, "SEQUENCE" | "PARALLEL" | "SCRIPT") && matches!(&*third, "" | "CANNOT");
            is_heading
                || matches!((&*first, &*second, &*third), (_, "LASTS", _) | (_, "CANNOT", "BE") | ("POOL", _, "OF"))
        };
        !is_markup && lex::lines(source).any(is_statement)
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The elementary animations, which the character must have.
    pub fn elements(&self) -> impl Iterator<Item = &Name> {
        self.animations.iter().filter(|(_, body)| matches!(body, Body::Element(_))).map(|(name, _)| name)
    }

    /// Each name that the host must supply, once for each thing that is done with it.
    pub fn needs(&self) -> Vec<(Verb, &Name)> {
        let (mut needs, mut seen) = (Vec::new(), BTreeSet::new());
        for step in self.step_lists().flatten() {
            let Step::Do(verb, choice) = step else { continue };
            let new = choice.members.iter().filter(|&&thing| seen.insert((*verb as u8, thing)));
            needs.extend(new.map(|&thing| (*verb, &self.things[thing])));
        }
        needs
    }

    /// How many scripts play in that state.
    pub fn script_count(&self, state: OutputState) -> usize {
        self.pool(state).len()
    }

    /// Gives a file without scripts one, which plays each animation that nothing else uses.
    pub fn with_showcase(mut self) -> Library {
        if !self.scripts.is_empty() {
            return self;
        }
        let used: BTreeSet<usize> = self.animations.iter().flat_map(|(_, body)| body.uses()).map(|it| it.1).collect();
        let has_blocks = self.elements().count() < self.animations.len();
        let is_shown = |(index, (_, body)): &(usize, &(Name, Body<Choice>))| {
            !(used.contains(index) || has_blocks && matches!(body, Body::Element(_)))
        };
        let play = |(index, (name, _)): (usize, &(Name, _))| {
            Step::Play(Choice { members: [index].into(), name: name.clone(), is_pool: false })
        };
        let steps = self.animations.iter().enumerate().filter(is_shown).map(play).collect();
        self.scripts.push(Script { number: 0, at: Span::default(), steps });
        self.script_rules.push(Vec::new());
        self.pools[0].push(0);
        self
    }

    pub(super) fn pool(&self, state: OutputState) -> &[usize] {
        self.pools.get(state as usize).map_or(&[], Vec::as_slice)
    }

    /// Those of all sequences and scripts.
    pub(super) fn step_lists(&self) -> impl Iterator<Item = &[Step<Choice>]> {
        self.animations.iter().map(|(_, body)| body.steps()).chain(self.scripts.iter().map(|it| &*it.steps))
    }
}

impl Body<Choice> {
    /// Only a sequence has any.
    pub(super) fn steps(&self) -> &[Step<Choice>] {
        if let Body::Sequence(steps) = self { steps } else { &[] }
    }

    /// Each animation that it may play itself, with the reference that leads there.
    pub(super) fn uses(&self) -> impl Iterator<Item = (&Choice, usize)> {
        let tracks = if let Body::Parallel(tracks) = self { &tracks[..] } else { &[] };
        let entries = tracks.iter().flat_map(|track| &track.entries).map(|entry| &entry.animation);
        let steps = self.steps().iter().filter_map(|step| if let Step::Play(it) = step { Some(it) } else { None });
        entries.chain(steps).flat_map(|choice| choice.members.iter().map(move |&member| (choice, member)))
    }
}
