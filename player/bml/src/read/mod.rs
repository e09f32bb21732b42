//! Reads a `<bml>` tree. Each behaviour becomes PML actions, whose spans point into the block.

mod behaviours;
mod face;
mod fields;
mod namespaces;
mod posture;
mod speech;

use std::collections::HashSet;

use pml_encoder::Encoder;
use pml_schema::xml::{Element, Tree};
use pml_schema::{Bound, Keyword, Mode, Name, Span, limits};

use crate::WarningKind::*;
use crate::block::{Behaviour, Block, Cancelled, Constraint, Fault, GESTURAL};
use fields::Fields;

/// Fills in `block`, whose `character` is the one to address if the tree names none.
pub(crate) fn read(tree: Tree, encoder: &Encoder, block: &mut Block) -> Result<(), Cancelled> {
    let Tree { source, root, diagnostics } = tree;
    let mut root = root.unwrap_or_default();
    let written = |name| root.attribute(name).filter(|it| !it.value.is_empty());
    (block.source, block.at) = (source, root.at);
    block.id = written("id").map(|id| id.value.chars().take(limits::ID_CHARACTERS).collect()).unwrap_or_default();
    if let Some(character) = written("characterId") {
        let text = character.value.chars().take(limits::ID_CHARACTERS).collect();
        block.character = Name { text, at: character.value_at };
    }
    for diagnostic in diagnostics {
        let fault = Fault { kind: ParsingFailure, diagnostic };
        match fault.diagnostic.is_error() {
            true => return Err(block.cancel(None, fault)),
            false => block.tolerate(Some("encoding"), fault, "the block plays"),
        }
    }
    if written("id").is_none_or(|id| id.value != block.id) {
        let message = format!("`<bml>` needs an `id` of up to {} characters", limits::ID_CHARACTERS);
        return Err(block.cancel(None, block.fault(ParsingFailure, root.at, message)));
    }
    if let Some(at) = overlong_name(&root) {
        let message = format!("this is over the limit of {} characters a name or an id", limits::ID_CHARACTERS);
        return Err(block.cancel(None, block.fault(ParsingFailure, at, message)));
    }
    let own = root.namespace.clone();
    namespaces::mark_foreign(&mut root, own.as_deref());
    let mut reader = Reader { block, encoder, ids: HashSet::new(), parts: 0 };
    reader.block_attributes(&root);
    reader.content(&root, false)
}

/// Feedback repeats names and ids, in every warning and at every sync point.
fn overlong_name(element: &Element) -> Option<Span> {
    let ids = ["id", "characterId"].into_iter().filter_map(|name| element.attribute(name));
    let mut names = ids.map(|id| (&id.value, id.value_at)).chain([(&element.name, element.at)]);
    let own = names.find(|(name, _)| name.chars().nth(limits::ID_CHARACTERS).is_some());
    own.map(|(_, at)| at).or_else(|| element.all_elements().find_map(overlong_name))
}

struct Reader<'a> {
    block: &'a mut Block,
    encoder: &'a Encoder,
    /// Of the behaviours so far.
    ids: HashSet<String>,
    /// How many behaviours and references in constraints there have been.
    parts: usize,
}

impl Reader<'_> {
    fn block_attributes(&mut self, root: &Element) {
        let mut fields = Fields::new(self.block, self.encoder);
        fields.expect(root, &["id", "characterId", "composition"]);
        let written = root.attribute("composition").filter(|it| !it.value.is_empty());
        let known = written.map_or(Some(Mode::Merge), |it| Mode::from_word(&it.value));
        // Such as Asap's `APPEND-AFTER(bml1)`.
        let is_appending = written.is_some_and(|it| it.value.to_ascii_uppercase().starts_with("APPEND"));
        let mode = known.unwrap_or(if is_appending { Mode::Append } else { Mode::Merge });
        if let (None, Some(written)) = (known, written) {
            let message = format!("the composition `{}` is none of MERGE, APPEND and REPLACE", written.value);
            fields.warn(
                written.value_at,
                message,
                if is_appending { "the block is appended" } else { "the block is merged" },
            );
        }
        let warnings = fields.into_warnings();
        warnings.into_iter().for_each(|(fault, outcome)| self.block.tolerate(None, fault, outcome));
        self.block.mode = mode;
    }

    fn count(&mut self, part: &Element) -> Result<(), Cancelled> {
        self.parts += 1;
        if self.parts <= limits::ACTIONS {
            return Ok(());
        }
        let message = format!("more than the limit of {} behaviours and constraints in a block", limits::ACTIONS);
        Err(self.block.cancel(None, self.block.fault(ParsingFailure, part.at, message)))
    }

    fn content(&mut self, parent: &Element, is_required: bool) -> Result<(), Cancelled> {
        for child in parent.all_elements() {
            self.count(child)?;
            match child {
                _ if !child.foreign && child.is("required") => self.content(child, true)?,
                _ if !child.foreign && child.is("constraint") => {
                    let id = child.attribute("id").map_or("constraint", |id| &id.value);
                    self.constraints(child, id, is_required)?;
                }
                _ => self.behaviour(child, is_required)?,
            }
        }
        Ok(())
    }

    fn constraints(&mut self, parent: &Element, id: &str, is_required: bool) -> Result<(), Cancelled> {
        for child in parent.all_elements() {
            self.count(child)?;
            let bounds = [("synchronize", Bound::At), ("before", Bound::NotAfter), ("after", Bound::NotBefore)];
            let fault = match bounds.into_iter().find(|(name, _)| !child.foreign && child.is(name)) {
                None if !child.foreign && child.is("required") => {
                    self.constraints(child, id, true)?;
                    continue;
                }
                None => {
                    let kind = if child.foreign { CustomBehaviourNotSupported } else { ParsingFailure };
                    self.block.fault(
                        kind,
                        child.at,
                        format!("`<{}>` is none of synchronize, before and after", child.name),
                    )
                }
                Some((name, bound)) => {
                    child.elements().try_for_each(|sync| self.count(sync))?;
                    // A `synchronize` needs no `ref` of its own.
                    let own = Some(child).filter(|_| bound != Bound::At || child.attribute("ref").is_some());
                    let holders = own.into_iter().chain(child.elements());
                    let reference =
                        |it: &Element| it.attribute("ref").map(|it| Name { text: it.value.clone(), at: it.value_at });
                    if let Some(references) = holders.map(reference).collect() {
                        self.block.constraints.push(Constraint { id: id.into(), is_required, bound, references });
                        continue;
                    }
                    self.block.fault(ParsingFailure, child.at, format!("a `ref` is missing in `<{name}>`"))
                }
            };
            self.block.leave_out(id, is_required, fault)?;
        }
        Ok(())
    }

    fn behaviour(&mut self, element: &Element, is_required: bool) -> Result<(), Cancelled> {
        let id = element.attribute("id").map(|id| id.value.as_str()).filter(|id| !id.is_empty());
        let kind = behaviours::kind(element);
        let flaw = match id {
            None => Some("needs an `id`"),
            Some(id) if id.contains(':') => Some("cannot have a colon in its `id`"),
            Some(id) if !self.ids.insert(id.to_owned()) => Some("has the `id` of an earlier behaviour"),
            Some(_) => None,
        };
        let mut fields = Fields::new(self.block, self.encoder);
        let unsupported = kind.is_none().then(|| behaviours::unsupported(element, &fields));
        if let Some(flaw) = flaw {
            let flawed = self.block.fault(ParsingFailure, element.at, format!("this `<{}>` {flaw}", element.name));
            return self.block.leave_out(id.unwrap_or(&element.name), is_required, unsupported.unwrap_or(flawed));
        }
        let id = id.unwrap_or_default();
        let mut behaviour = Behaviour { id: id.into(), at: element.at, is_required, ..Behaviour::default() };
        behaviour.points = kind.map_or(GESTURAL, |kind| kind.points);
        behaviour.ties = ties(element, &behaviour);
        let outcome = match kind {
            Some(kind) => behaviours::read(kind, element, &mut behaviour, &mut fields).err(),
            None => unsupported,
        };
        let warnings = fields.into_warnings();
        self.block.behaviours.push(behaviour);
        match outcome {
            Some(fault) => return self.block.drop_behaviour(self.block.behaviours.len() - 1, fault),
            None => {
                let room = limits::DIAGNOSTICS.saturating_sub(self.block.warnings.len());
                warnings
                    .into_iter()
                    .take(room)
                    .for_each(|(fault, outcome)| self.block.tolerate(Some(id), fault, outcome));
            }
        }
        Ok(())
    }
}

fn ties(element: &Element, behaviour: &Behaviour) -> Vec<(String, Name)> {
    let written = element.attributes.iter().filter(|it| !it.value.is_empty());
    let tie = |it: &pml_schema::xml::Attribute| {
        Some((behaviour.point(&it.name)?.to_owned(), Name { text: it.value.clone(), at: it.value_at }))
    };
    written.filter_map(tie).collect()
}
