//! Takes a block through the encoder, and drops what it must until the rest has a schedule.

use std::collections::HashMap;

use pml_encoder::{Encoded, Encoder, Origin};
use pml_schema::xml::{Element, Node, Tree};
use pml_schema::{Diagnostic, Document, Mode, OnError, Severity, Span};

use crate::WarningKind::{self, *};
use crate::block::{Block, Cancelled, Fault, Warning};
use crate::links::{self, Link, Owner};
use crate::{Outline, read};

/// How often a block may be encoded: a long one the least, and a short one the most. Finding one conflict among 100
/// sync points takes about 9 times.
const ATTEMPTS: [usize; 2] = [20, 200];
/// In between, this many behaviours may be encoded in all.
const EFFORT: usize = 20_000;

pub struct Setting<'a> {
    pub encoder: &'a Encoder,
    pub origin: &'a Origin,
    /// Whom a block without a `characterId` addresses.
    pub character: &'a str,
    /// Whether any warning cancels the block.
    pub strict: bool,
}

pub struct Realized {
    /// `None` if the block is cancelled, and then `diagnostics` holds an error.
    pub encoded: Option<Encoded>,
    pub diagnostics: Vec<Diagnostic>,
    /// For the [`crate::Translator`].
    pub outline: Outline,
}

/// Reads and encodes a `<bml>` tree as the started PML document of that id, with an action for each behaviour.
pub fn realize(tree: Tree, setting: &Setting) -> Realized {
    let block = Block { character: setting.character.into(), ..Block::default() };
    let mut realizer = Realizer { block, setting, attempts: 0 };
    let outcome = read::read(tree, setting.encoder, &mut realizer.block).and_then(|()| realizer.settle());
    let (mut block, (mut encoded, links)) = (realizer.block, outcome.ok().unzip());
    if setting.strict && !block.warnings.is_empty() {
        block.warnings.iter_mut().for_each(|it| it.diagnostic.severity = Severity::Error);
        encoded = None;
    }
    let diagnostics = block.warnings.iter().map(|it| it.diagnostic.clone()).collect();
    let outline = Outline::new(block, &links.unwrap_or_default(), encoded.is_none());
    Realized { encoded, diagnostics, outline }
}

/// An encoded document with its warnings, or else its errors.
type Attempt = Result<(Encoded, Vec<Diagnostic>), Vec<Diagnostic>>;

struct Realizer<'a> {
    block: Block,
    setting: &'a Setting<'a>,
    attempts: usize,
}

impl Realizer<'_> {
    fn settle(&mut self) -> Result<(Encoded, Vec<Link>), Cancelled> {
        links::drop_dangling(&mut self.block)?;
        let mut is_each_sound = false;
        loop {
            let links = links::links(&mut self.block)?;
            let errors = match self.attempt(&links, OnError::Fail)? {
                Ok((encoded, warnings)) => return Ok((self.finish(encoded, warnings, &links)?, links)),
                Err(errors) => errors,
            };
            if links.is_empty() {
                self.drop_faulty(errors)?;
            } else if let Some(Err(faults)) = (!is_each_sound).then(|| self.attempt(&[], OnError::Fail)).transpose()? {
                self.drop_faulty(faults)?;
            } else {
                is_each_sound = true;
                self.drop_conflicting(&links, errors)?;
            }
        }
    }

    fn attempt(&mut self, links: &[Link], on_error: OnError) -> Result<Attempt, Cancelled> {
        self.attempts += 1;
        if self.attempts > (EFFORT / self.block.behaviours.len().max(1)).clamp(ATTEMPTS[0], ATTEMPTS[1]) {
            let fault =
                self.block.fault(ImpossibleToSchedule, self.block.at, "too many of its behaviours are in conflict");
            return Err(self.block.cancel(None, fault));
        }
        let root = Some(document(&self.block, links, on_error));
        let reading = pml_schema::read_tree(Tree { source: self.block.source.clone(), root, diagnostics: Vec::new() });
        let errors = |diagnostics: Vec<Diagnostic>| diagnostics.into_iter().filter(Diagnostic::is_error).collect();
        let Some(Document::Actions(actions)) = reading.document else { return Ok(Err(errors(reading.diagnostics))) };
        let outcome = self.setting.encoder.encode(&actions, self.setting.origin);
        Ok(match outcome.value {
            Some(encoded) => Ok((encoded, [reading.diagnostics, outcome.diagnostics].concat())),
            None => Err(errors(outcome.diagnostics)),
        })
    }

    /// Drops the behaviours that these errors point into, or gives them their fallbacks.
    fn drop_faulty(&mut self, errors: Vec<Diagnostic>) -> Result<(), Cancelled> {
        let (places, mut dealt_with, mut stray) = (Places::new(&self.block), Vec::new(), None);
        for diagnostic in errors {
            let Some((index, kind)) = places.find(&diagnostic) else {
                stray.get_or_insert(diagnostic);
                continue;
            };
            if dealt_with.contains(&index) {
                continue;
            }
            dealt_with.push(index);
            let (behaviour, fault) = (&mut self.block.behaviours[index], Fault { kind, diagnostic });
            match behaviour.fallbacks.pop() {
                Some(fallback) => {
                    let id = behaviour.id.clone();
                    behaviour.actions[0] = fallback;
                    self.block.tolerate(Some(&id), fault, "a plainer description is used");
                }
                None => self.block.drop_behaviour(index, fault)?,
            }
        }
        // Outside its behaviours, all that the encoder can object to in a block is whom it addresses.
        match stray.filter(|_| dealt_with.is_empty()) {
            Some(diagnostic) => Err(self.block.cancel(None, Fault { kind: NoSuchTarget, diagnostic })),
            None => Ok(()),
        }
    }

    /// Finds the first link that cannot hold with those before it, and drops the behaviour that it places.
    fn drop_conflicting(&mut self, links: &[Link], mut errors: Vec<Diagnostic>) -> Result<(), Cancelled> {
        let (mut sound, mut unsound) = (0, links.len());
        while sound + 1 < unsound {
            let middle = sound.midpoint(unsound);
            match self.attempt(&links[..middle], OnError::Fail)? {
                Ok(_) => sound = middle,
                Err(found) => (unsound, errors) = (middle, found),
            }
        }
        let (link, block) = (&links[sound], &mut self.block);
        let message = errors.into_iter().next().map_or_else(|| "it has no schedule".into(), |error| error.message);
        let fault = block.fault(ImpossibleToSchedule, link.at, message);
        let mut placed = [&link.own, &link.other].into_iter().filter_map(|moment| Some(moment.point.as_ref()?.0));
        match (link.owner, placed.find(|&index| !link.is_required && !block.behaviours[index].is_required)) {
            (Owner::Behaviour(index), _) | (Owner::Constraint(_), Some(index)) => block.drop_behaviour(index, fault),
            (Owner::Constraint(index), None) => links::drop_constraint(block, index, fault),
        }
    }

    fn finish(&mut self, encoded: Encoded, warnings: Vec<Diagnostic>, links: &[Link]) -> Result<Encoded, Cancelled> {
        let places = (!warnings.is_empty()).then(|| Places::new(&self.block));
        for diagnostic in warnings {
            let found = places.as_ref().and_then(|places| places.find(&diagnostic));
            let subject = Some(found.map_or("encoder", |(index, _)| &self.block.behaviours[index].id).to_owned());
            self.block.warnings.push(Warning { subject, kind: CannotCreateBehavior, diagnostic });
        }
        let moving = || self.block.behaviours.iter().filter(|it| it.moves_body());
        if moving().next().is_none() {
            self.warn_of_hidden_gazes(&encoded);
        } else if !moving().any(|it| it.is_required) {
            // A walk that proves impossible when the block starts must not take the rest with it.
            return Ok(self.attempt(links, OnError::Drop)?.map_or(encoded, |(lenient, _)| lenient));
        }
        Ok(encoded)
    }

    /// Of gazes that start together the last one wins, so an earlier one that ends no later is never seen.
    fn warn_of_hidden_gazes(&mut self, encoded: &Encoded) {
        let gazes = self.block.behaviours.iter().filter(|it| it.echo.is("gaze") && !it.is_dropped());
        let gazes: HashMap<String, Span> = gazes.map(|it| (it.id.clone(), it.at)).collect();
        let mut longest_from: HashMap<u32, &pml_messages::Action> = HashMap::new();
        for gaze in encoded.plan.actions.iter().rev().filter(|action| gazes.contains_key(&*action.id)) {
            match longest_from.get(&gaze.begin_ms).filter(|later| later.dur_ms >= gaze.dur_ms) {
                Some(later) => {
                    let message = format!("`{}` takes the eyes for all the time of `{}`", later.id, gaze.id);
                    let fault = self.block.fault(ImpossibleToSchedule, gazes[&*gaze.id], message);
                    self.block.tolerate(Some(&gaze.id), fault, "it runs unseen");
                }
                None => _ = longest_from.insert(gaze.begin_ms, gaze),
            }
        }
    }
}

/// The block as PML, with only these of its links.
fn document(block: &Block, links: &[Link], on_error: OnError) -> Element {
    let mut actions: Vec<Vec<Element>> = block.behaviours.iter().map(|it| it.actions.clone()).collect();
    for (link, (index, sync)) in links.iter().filter_map(|link| Some((link, link.to_sync(block)?))) {
        actions[index][0].children.push(Node::Element(placed(sync, link.at)));
    }
    let behaviours = actions.into_iter().zip(&block.behaviours);
    let mut actions: Vec<_> = behaviours.flat_map(|(own, it)| own.into_iter().map(|own| placed(own, it.at))).collect();
    // A mode is about the characters that have actions.
    if actions.is_empty() && block.mode != Mode::Merge {
        actions.push(Element::new("pause").with("id", "bml::empty").with("dur", 0));
    }
    let at = if block.character.at.range().is_some() { block.character.at } else { block.at };
    let character = placed(Element::new("character").with("refId", &block.character), at).with_children(actions);
    let root = Element::new("actions").with("id", &block.id).with("start", true).with("mode", block.mode);
    root.with("onError", on_error).with_children([character])
}

/// Makes all in `element` that points nowhere point `at`.
fn placed(mut element: Element, at: Span) -> Element {
    let spans = element.attributes.iter_mut().flat_map(|it| [&mut it.name_at, &mut it.value_at]);
    spans.chain([&mut element.at]).filter(|span| span.range().is_none()).for_each(|span| *span = at);
    for node in &mut element.children {
        if let Node::Element(child) = node {
            *child = placed(std::mem::take(child), at);
        }
    }
    element
}

/// By line and column: the behaviour that a diagnostic there is about, and what kind of fault that makes it.
struct Places(HashMap<(usize, usize), (usize, WarningKind)>);

impl Places {
    fn new(block: &Block) -> Self {
        let mut places = HashMap::new();
        for (index, behaviour) in block.behaviours.iter().enumerate() {
            let mut note = |at: Span, kind| {
                let location = at.range().and_then(|_| Diagnostic::error(&block.source, at, "").location);
                places.extend(location.map(|it| ((it.line, it.column), (index, kind))));
            };
            note(behaviour.at, CannotCreateBehavior);
            let mut open: Vec<&Element> = behaviour.actions.iter().collect();
            while let Some(element) = open.pop() {
                open.extend(element.elements());
                for it in &element.attributes {
                    note(it.value_at, if it.name == "target" { NoSuchTarget } else { CannotCreateBehavior });
                }
            }
        }
        Self(places)
    }

    fn find(&self, diagnostic: &Diagnostic) -> Option<(usize, WarningKind)> {
        self.0.get(&diagnostic.location.as_ref().map(|it| (it.line, it.column))?).copied()
    }
}
