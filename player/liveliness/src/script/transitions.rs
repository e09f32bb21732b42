//! Which animation may follow which, at every depth of nesting.

use std::collections::BTreeSet;

use pml_schema::{Diagnostic, limits};

use super::library::{Choice, Library};
use super::syntax::{Body, Step};

#[derive(Debug, Default)]
pub(super) struct Transitions {
    forbidden: BTreeSet<(usize, usize)>,
    /// For each animation: what begins with it, and what ends with it.
    firsts: Vec<Edge>,
    lasts: Vec<Edge>,
}

/// The animations at one end of something, as far as the text fixes them.
#[derive(Clone, Debug, Default)]
pub(super) struct Edge {
    pub names: BTreeSet<usize>,
    /// Whether anything there separates two animations. Waits, sounds and cuts do not.
    is_closed: bool,
}

impl Transitions {
    /// Reports sequences that reach themselves, and forbidden pairs that are fixed in the text.
    pub fn new(library: &Library, forbidden: BTreeSet<(usize, usize)>, faults: &mut Vec<Diagnostic>) -> Transitions {
        let blank = vec![Edge::default(); library.animations.len()];
        let mut it = Transitions { forbidden, firsts: blank.clone(), lasts: blank };
        let mut nesting = Nesting { library, heights: vec![None; library.animations.len()], path: Vec::new() };
        if let Err(fault) = (0..library.animations.len()).try_for_each(|index| nesting.height(index).map(drop)) {
            faults.push(fault);
            return it;
        }
        let ruled: BTreeSet<usize> = it.forbidden.iter().flat_map(|&(first, next)| [first, next]).collect();
        let mut inner_first: Vec<usize> = (0..library.animations.len()).collect();
        inner_first.sort_by_key(|&index| nesting.heights[index]);
        for index in inner_first {
            let [mut first, mut last] = it.edges(&library.animations[index].1);
            first.names.extend(ruled.get(&index));
            last.names.extend(ruled.get(&index));
            (it.firsts[index], it.lasts[index]) = (first, last);
        }
        it.check_fixed_pairs(library, faults);
        it
    }

    /// The first forbidden pair across a boundary.
    pub fn clash(&self, ended: &BTreeSet<usize>, beginning: &BTreeSet<usize>) -> Option<(usize, usize)> {
        let rules = ended.iter().flat_map(|&first| self.forbidden.range((first, 0)..=(first, usize::MAX)));
        rules.copied().find(|(_, next)| beginning.contains(next))
    }

    pub fn firsts(&self, animation: usize) -> &BTreeSet<usize> {
        &self.firsts[animation].names
    }

    pub fn lasts(&self, animation: usize) -> &BTreeSet<usize> {
        &self.lasts[animation].names
    }

    /// What is sure to begin with these steps.
    pub fn opening<'a>(&self, steps: impl Iterator<Item = &'a Step<Choice>>) -> BTreeSet<usize> {
        edge(steps, &self.firsts).names
    }

    fn edges(&self, body: &Body<Choice>) -> [Edge; 2] {
        match body {
            Body::Element(_) => [(); 2].map(|()| Edge { names: BTreeSet::new(), is_closed: true }),
            Body::Sequence(steps) => [edge(steps.iter(), &self.firsts), edge(steps.iter().rev(), &self.lasts)],
            Body::Parallel(tracks) => [<[_]>::first, <[_]>::last].map(|end| {
                let entries = tracks.iter().filter_map(|track| end(&track.entries[..]));
                let fixed = entries.filter_map(|entry: &super::syntax::Entry<Choice>| entry.animation.fixed());
                Edge { names: fixed.flat_map(|index| self.firsts(index)).copied().collect(), is_closed: true }
            }),
        }
    }

    fn check_fixed_pairs(&self, library: &Library, faults: &mut Vec<Diagnostic>) {
        let mut pass = |ended: &mut BTreeSet<usize>, choice: &Choice| {
            let Some(index) = choice.fixed() else { return ended.clear() };
            if let Some((first, next)) = self.clash(ended, self.firsts(index)) {
                let [first, next] = [first, next].map(|index| &library.animations[index].0);
                let message = format!("here `{next}` follows `{first}`, which a rule forbids");
                faults.push(Diagnostic::error(&library.source, choice.name.at, message));
            }
            if self.lasts[index].is_closed {
                ended.clear();
            }
            ended.extend(self.lasts(index));
        };
        for steps in library.step_lists() {
            let mut ended = BTreeSet::new();
            for step in steps {
                match step {
                    Step::Play(choice) => pass(&mut ended, choice),
                    Step::Do(verb, _) if verb.is_errand() => ended.clear(),
                    _ => {}
                }
            }
        }
        for (_, body) in &library.animations {
            let Body::Parallel(tracks) = body else { continue };
            for track in tracks {
                let mut ended = BTreeSet::new();
                track.entries.iter().for_each(|entry| pass(&mut ended, &entry.animation));
            }
        }
    }
}

/// `steps` run from the end in question, and `known` has that end of every animation that they name.
fn edge<'a>(steps: impl Iterator<Item = &'a Step<Choice>>, known: &[Edge]) -> Edge {
    let mut names = BTreeSet::new();
    for step in steps {
        let is_closed = match step {
            Step::Wait(_) => false,
            Step::Do(verb, _) => verb.is_errand(),
            Step::Play(choice) => choice.fixed().is_none_or(|index| {
                names.extend(&known[index].names);
                known[index].is_closed
            }),
        };
        if is_closed {
            return Edge { names, is_closed };
        }
    }
    Edge { names, is_closed: false }
}

struct Nesting<'a> {
    library: &'a Library,
    /// How many levels lie within each animation.
    heights: Vec<Option<usize>>,
    path: Vec<usize>,
}

impl Nesting<'_> {
    fn height(&mut self, index: usize) -> Result<usize, Diagnostic> {
        if let Some(height) = self.heights[index] {
            return Ok(height);
        }
        let (library, mut height) = (self.library, 0);
        self.path.push(index);
        for (choice, inner) in library.animations[index].1.uses() {
            let fault = |message: String| Diagnostic::error(&library.source, choice.name.at, message);
            if let Some(start) = self.path.iter().position(|&outer| outer == inner) {
                let cycle = self.path[start..].iter().chain([&inner]).map(|&index| &*library.animations[index].0);
                let cycle: Vec<&str> = cycle.collect();
                return Err(fault(format!("`{}` can reach itself: {}", cycle[0], cycle.join(", "))));
            }
            let too_deep = || fault(format!("sequences are nested beyond the limit of {}", limits::NESTING));
            if self.path.len() > limits::NESTING {
                return Err(too_deep());
            }
            height = height.max(self.height(inner)? + 1);
            if height > limits::NESTING {
                return Err(too_deep());
            }
        }
        self.path.pop();
        self.heights[index] = Some(height);
        Ok(height)
    }
}
