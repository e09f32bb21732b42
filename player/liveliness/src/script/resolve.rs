//! Finds what each name in a file means.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use pml_schema::{Diagnostic, Name, Source, Span, limits};

use super::library::{Choice, Library};
use super::syntax::{Body, Entry, File, Kind, Numbers, Pool, Ref, Script, Step, Track};
use super::transitions::Transitions;

/// The library is of use only if no error has been added to `faults`.
pub(super) fn resolve(source: &Source, file: File, faults: &mut Vec<Diagnostic>) -> Library {
    let (animations, scripts, things, pools) = Default::default();
    let mut it = Resolver { source, file: &file, faults, animations, scripts, things, names: Vec::new(), pools };
    it.declare();
    let mut library = Library {
        source: source.clone(),
        animations: file.animations.iter().map(|(name, body)| (name.clone(), it.body(body))).collect(),
        scripts: file
            .scripts
            .iter()
            .map(|own| Script { number: own.number, at: own.at, steps: it.steps(&own.steps) })
            .collect(),
        pools: it.script_pools(),
        script_rules: it.script_rules(),
        ..Library::default()
    };
    let forbidden = it.rules();
    library.things = it.names;
    if !faults.iter().any(Diagnostic::is_error) {
        library.transitions = Transitions::new(&library, forbidden, faults);
    }
    library
}

struct Resolver<'a> {
    source: &'a Source,
    file: &'a File,
    faults: &'a mut Vec<Diagnostic>,
    animations: HashMap<&'a str, usize>,
    scripts: BTreeMap<u32, usize>,
    /// Indices into `names`.
    things: HashMap<&'a str, usize>,
    names: Vec<Name>,
    pools: HashMap<(Kind, &'a str), Arc<[usize]>>,
}

impl<'a> Resolver<'a> {
    fn declare(&mut self) {
        let file = self.file;
        for (index, (name, _)) in file.animations.iter().enumerate() {
            if self.animations.insert(name, index).is_some() {
                self.error(name.at, format!("`{name}` is declared twice"));
            }
        }
        for (index, script) in file.scripts.iter().enumerate() {
            if self.scripts.insert(script.number, index).is_some() {
                self.error(script.at, format!("SCRIPT {} is declared twice", script.number));
            }
        }
        for Pool { id, kind, members } in &file.pools {
            let members = members.iter().filter_map(|name| self.name(name, *kind)).collect();
            if self.pools.insert((*kind, id), members).is_some() {
                self.error(id.at, format!("pool `{id}` of {} is declared twice", kind.keyword()));
            }
        }
    }

    fn name(&mut self, name: &'a Name, kind: Kind) -> Option<usize> {
        match (self.animations.get(&**name), kind) {
            (Some(&index), Kind::Animation) => return Some(index),
            (Some(_), _) => self.error(name.at, format!("`{name}` is an animation, not {}", kind.noun())),
            (None, Kind::Animation) => self.unknown(name, Diagnostic::error, "is not declared"),
            (None, _) => {
                let index = *self.things.entry(name).or_insert(self.names.len());
                self.names.extend((index == self.names.len()).then(|| name.clone()));
                return Some(index);
            }
        }
        None
    }

    fn choice(&mut self, Ref { name, is_pool }: &'a Ref, kinds: &[Kind]) -> Choice {
        let members = match is_pool {
            true => kinds.iter().find_map(|&kind| self.pools.get(&(kind, &**name))).cloned(),
            false => Some(self.name(name, kinds[0]).into_iter().collect()),
        };
        if members.is_none() {
            let other = Kind::ALL.into_iter().find(|&kind| self.pools.contains_key(&(kind, &**name)));
            let other = other.map(|kind| format!("; that pool is of {}", kind.keyword())).unwrap_or_default();
            self.error(name.at, format!("there is no pool `{name}` of {}{other}", kinds[0].keyword()));
        }
        Choice { members: members.unwrap_or_default(), name: name.clone(), is_pool: *is_pool }
    }

    fn steps(&mut self, steps: &'a [Step<Ref>]) -> Vec<Step<Choice>> {
        let step = |step: &'a Step<Ref>| match step {
            Step::Wait(ms) => Step::Wait(*ms),
            Step::Play(animation) => Step::Play(self.choice(animation, &[Kind::Animation])),
            Step::Do(verb, thing) => Step::Do(*verb, self.choice(thing, verb.kinds())),
        };
        steps.iter().map(step).collect()
    }

    fn body(&mut self, body: &'a Body<Ref>) -> Body<Choice> {
        match body {
            Body::Element(ms) => Body::Element(*ms),
            Body::Sequence(steps) => Body::Sequence(self.steps(steps)),
            Body::Parallel(tracks) => Body::Parallel(tracks.iter().map(|track| self.track(track)).collect()),
        }
    }

    fn track(&mut self, track: &'a Track<Ref>) -> Track<Choice> {
        let entry = |entry: &'a Entry<Ref>| {
            let animation = self.choice(&entry.animation, &[Kind::Animation]);
            let mut members = animation.members.iter().map(|&index| &self.file.animations[index]);
            if let Some((name, _)) = members.find(|(_, body)| !matches!(body, Body::Element(_))) {
                self.error(animation.name.at, format!("`{name}` is not elementary, so it cannot be on a track"));
            }
            Entry { animation, after_ms: entry.after_ms, percent: entry.percent, speed: entry.speed }
        };
        Track { priority: track.priority, entries: track.entries.iter().map(entry).collect() }
    }

    /// Without a pool of its own, NCA has every script that CF has not.
    fn script_pools(&mut self) -> [Vec<usize>; 2] {
        let mut pools: [Option<BTreeSet<usize>>; 2] = [None, None];
        for (state, at, spans) in &self.file.script_pools {
            let members = spans.iter().flat_map(|span| self.spanned(span, Diagnostic::error)).collect();
            if pools[*state as usize].replace(members).is_some() {
                self.error(*at, format!("pool `{}` of SCRIPTS is declared twice", state.as_str()));
            }
        }
        let [own, listening] = pools;
        let listening = listening.unwrap_or_default();
        let others = || (0..self.file.scripts.len()).filter(|index| !listening.contains(index)).collect();
        [own.unwrap_or_else(others), listening].map(Vec::from_iter)
    }

    fn script_rules(&mut self) -> Vec<Vec<std::ops::RangeInclusive<u32>>> {
        let mut rules = vec![Vec::new(); self.file.scripts.len()];
        for (script, spans) in &self.file.script_rules {
            spans.iter().for_each(|span| drop(self.spanned(span, Diagnostic::warning)));
            for index in self.spanned(script, Diagnostic::warning) {
                rules[index].extend(spans.iter().map(|span| span.range.clone()));
            }
        }
        rules
    }

    /// A span may have gaps, but is of no use if it holds no script.
    fn spanned(&mut self, Numbers { range, at }: &Numbers, fault: Fault) -> Vec<usize> {
        let scripts: Vec<usize> = self.scripts.range(range.clone()).map(|(_, &index)| index).collect();
        if scripts.is_empty() {
            let to = if range.start() < range.end() { format!(" to {}", range.end()) } else { String::new() };
            self.faults.push(fault(self.source, *at, format!("there is no SCRIPT {}{to}", range.start())));
        }
        scripts
    }

    fn rules(&mut self) -> BTreeSet<(usize, usize)> {
        let mut forbidden = BTreeSet::new();
        for (name, successors) in &self.file.rules {
            let mut find = |name: &Name| {
                let index = self.animations.get(&**name).copied();
                if index.is_none() {
                    self.unknown(name, Diagnostic::warning, "is not declared, so the rule does nothing for it");
                }
                index
            };
            let first = find(name);
            forbidden.extend(successors.iter().filter_map(|next| first.zip(find(next))));
        }
        forbidden
    }

    fn unknown(&mut self, name: &Name, fault: Fault, complaint: &str) {
        let fault = fault(self.source, name.at, format!("`{name}` {complaint}"));
        let is_listed = self.faults.len() < limits::DIAGNOSTICS;
        self.faults.push(if is_listed { fault.suggesting(name, self.animations.keys().copied()) } else { fault });
    }

    fn error(&mut self, at: Span, message: String) {
        self.faults.push(Diagnostic::error(self.source, at, message));
    }
}

type Fault = fn(&Source, Span, String) -> Diagnostic;
