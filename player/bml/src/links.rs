//! Sync attributes and constraints as relations between two moments each.

use std::collections::HashMap;

use pml_schema::xml::Element;
use pml_schema::{Bound, Name, Span, find_name, limits, read_number};

use crate::WarningKind::*;
use crate::block::{Block, Cancelled, Fault};

/// A dropped behaviour's time is followed through so many other dropped ones.
const DETOURS: usize = 16;

#[derive(Clone)]
pub(crate) struct Moment {
    /// A behaviour's index and the PML name of one of its points. `None` is the block's start.
    pub point: Option<(usize, String)>,
    offset_ms: i64,
}

#[derive(Clone, Copy)]
pub(crate) enum Owner {
    Behaviour(usize),
    Constraint(usize),
}

/// `own` stands to `other` as `bound` says.
pub(crate) struct Link {
    pub own: Moment,
    pub other: Moment,
    bound: Bound,
    pub owner: Owner,
    pub is_required: bool,
    pub at: Span,
}

impl Link {
    /// A PML `<sync>`, and the behaviour that is to hold it. `None` between two fixed times.
    pub(crate) fn to_sync(&self, block: &Block) -> Option<(usize, Element)> {
        let (own, other, bound) = match self.bound {
            bound if self.own.point.is_some() => (&self.own, &self.other, bound),
            Bound::At => (&self.other, &self.own, Bound::At),
            Bound::NotBefore => (&self.other, &self.own, Bound::NotAfter),
            Bound::NotAfter => (&self.other, &self.own, Bound::NotBefore),
        };
        let (behaviour, point) = own.point.as_ref()?;
        let to = other.point.as_ref().map(|(index, point)| format!("{}:{point}", block.behaviours[*index].id));
        let sync = Element::new("sync").with("point", point).with_some("to", to);
        Some((*behaviour, sync.with("offset", other.offset_ms - own.offset_ms).with("type", bound)))
    }

    fn is_absurd(&self) -> bool {
        let lead_ms = self.own.offset_ms - self.other.offset_ms;
        let holds = match self.bound {
            Bound::At => lead_ms == 0,
            Bound::NotBefore => lead_ms >= 0,
            Bound::NotAfter => lead_ms <= 0,
        };
        self.own.point.is_none() && self.other.point.is_none() && !holds
    }
}

/// Finds behaviours by their ids.
struct Directory(HashMap<String, usize>);

impl Directory {
    fn new(block: &Block) -> Self {
        Self(block.behaviours.iter().map(|it| it.id.clone()).zip(0..).collect())
    }

    fn find(&self, block: &Block, id: &str) -> Option<usize> {
        self.0.get(id).copied().or_else(|| find_name(id, block.behaviours.iter().map(|it| it.id.as_str())))
    }

    /// `SECONDS`, or `[BLOCK:]BEHAVIOUR:POINT` with an optional signed offset. A behaviour alone means its start.
    fn parse(&self, block: &Block, reference: &Name) -> Result<Moment, Fault> {
        let fault = |kind, message: String| block.fault(kind, reference.at, message);
        let moment = |point, seconds: f64| match (seconds * 1000.0).round() {
            ms if ms.abs() > f64::from(limits::MILLISECONDS) => {
                Err(fault(ImpossibleToSchedule, format!("`{reference}` is over the limit of 24 hours")))
            }
            ms => Ok(Moment { point, offset_ms: ms as i64 }),
        };
        if let Some(seconds) = read_number(reference) {
            return moment(None, seconds);
        }
        let text = reference.get(..reference.floor_char_boundary(4 * limits::ID_CHARACTERS)).unwrap_or_default();
        // An id may hold a hyphen, so the text is first tried whole.
        let offsets = text.match_indices(['+', '-', '\u{2212}']).filter_map(|(at, _)| {
            let offset = text[at..].replace(char::is_whitespace, "");
            Some((text[..at].trim_end(), read_number(offset.strip_prefix('+').unwrap_or(&offset))?))
        });
        let readings: Vec<_> = [(text, 0.0)].into_iter().chain(offsets).collect();
        for &(path, seconds) in &readings {
            if let Ok(point) = self.point(block, path) {
                return moment(point, seconds);
            }
        }
        let (path, _) = readings[readings.len().min(2) - 1];
        let (kind, message) = self.point(block, path).err().unwrap_or((ParsingFailure, String::new()));
        Err(fault(kind, message))
    }

    fn point(&self, block: &Block, path: &str) -> Result<Option<(usize, String)>, (crate::WarningKind, String)> {
        let names: Vec<&str> = path.split(':').map(str::trim).collect();
        let is_word = |name: &str| name.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let (id, point) = match names[..] {
            [id] if self.find(block, id).is_some() => (id, "start"),
            [id, "start"] if (id == "bml" || id == block.id) && self.find(block, id).is_none() => return Ok(None),
            [id, point] if !id.is_empty() && !point.is_empty() => (id, point),
            [own, id, point] if own == block.id => (id, point),
            [other, _, point] if is_word(point) => {
                return Err((ImpossibleToSchedule, format!("a behaviour cannot be timed to another block, `{other}`")));
            }
            _ => return Err((ParsingFailure, format!("`{path}` is neither seconds nor `behaviour:point`"))),
        };
        let index =
            self.find(block, id).ok_or((ImpossibleToSchedule, format!("this block has no behaviour `{id}`")))?;
        let behaviour = &block.behaviours[index];
        // Which points a dropped behaviour would have had may not be known.
        let unknown = (behaviour.is_dropped() && !point.contains(['+', '-', '\u{2212}'])).then_some(point);
        match behaviour.point(point).or(unknown) {
            Some(point) => Ok(Some((index, point.to_owned()))),
            None => Err((ImpossibleToSchedule, format!("`{id}` has no sync point `{point}`"))),
        }
    }

    /// `None` for a point of a dropped behaviour, unless an attribute of that one says when it would have fallen.
    fn resolve(&self, block: &Block, reference: &Name) -> Option<Moment> {
        let mut moment = self.parse(block, reference).ok()?;
        for _ in 0..DETOURS {
            let Some((index, point)) = moment.point.as_ref().filter(|(it, _)| block.behaviours[*it].is_dropped())
            else {
                return Some(moment);
            };
            let (_, time) = block.behaviours[*index].ties.iter().find(|(own, _)| own == point)?;
            let next = self.parse(block, time).ok()?;
            moment = Moment { offset_ms: moment.offset_ms + next.offset_ms, ..next };
        }
        None
    }
}

/// Drops each behaviour and constraint that refers to what the block does not have.
pub(crate) fn drop_dangling(block: &mut Block) -> Result<(), Cancelled> {
    let directory = Directory::new(block);
    for index in 0..block.behaviours.len() {
        let behaviour = &block.behaviours[index];
        let mut references = behaviour.ties.iter().filter(|_| !behaviour.is_dropped());
        if let Some(fault) = references.find_map(|(_, reference)| directory.parse(block, reference).err()) {
            block.drop_behaviour(index, fault)?;
        }
    }
    for index in 0..block.constraints.len() {
        let mut references = block.constraints[index].references.iter();
        if let Some(fault) = references.find_map(|reference| directory.parse(block, reference).err()) {
            drop_constraint(block, index, fault)?;
        }
    }
    Ok(())
}

pub(crate) fn drop_constraint(block: &mut Block, index: usize, fault: Fault) -> Result<(), Cancelled> {
    let constraint = &mut block.constraints[index];
    constraint.references.clear();
    let (id, is_required) = (constraint.id.clone(), constraint.is_required);
    block.leave_out(&id, is_required, fault)
}

/// The links among what has not been dropped, in their order of precedence: the required ones, then sync attributes,
/// then constraints.
pub(crate) fn links(block: &mut Block) -> Result<Vec<Link>, Cancelled> {
    let (directory, mut links, mut lost) = (Directory::new(block), Vec::new(), None);
    let mut resolve = |reference: &Name, subject: &str, is_required: bool| {
        let moment = directory.resolve(block, reference);
        if moment.is_none() && is_required {
            lost.get_or_insert((subject.to_owned(), reference.clone()));
        }
        moment
    };
    for (index, behaviour) in block.behaviours.iter().enumerate().filter(|(_, it)| !it.is_dropped()) {
        let (owner, is_required) = (Owner::Behaviour(index), behaviour.is_required);
        for (point, reference) in &behaviour.ties {
            let own = Moment { point: Some((index, point.clone())), offset_ms: 0 };
            let link = |other| Link { own, other, bound: Bound::At, owner, is_required, at: reference.at };
            links.extend(resolve(reference, &behaviour.id, is_required).map(link));
        }
    }
    for (index, constraint) in block.constraints.iter().enumerate() {
        let (owner, is_required, bound) = (Owner::Constraint(index), constraint.is_required, constraint.bound);
        let mut anchor: Option<Moment> = None;
        for (place, reference) in constraint.references.iter().enumerate() {
            let Some(own) = resolve(reference, &constraint.id, is_required) else { continue };
            match &anchor {
                Some(other) => {
                    links.push(Link { own, other: other.clone(), bound, owner, is_required, at: reference.at })
                }
                // Points that were to coincide with a dropped one still coincide with each other.
                None if place == 0 || bound == Bound::At => anchor = Some(own),
                None => {}
            }
        }
    }
    if let Some((subject, reference)) = lost {
        let message = format!("`{subject}` refers to `{reference}`, which was dropped");
        return Err(block.cancel(Some(&subject), block.fault(ImpossibleToSchedule, reference.at, message)));
    }
    for link in links.iter().filter(|link| link.is_absurd()) {
        if let Owner::Constraint(index) = link.owner
            && !block.constraints[index].references.is_empty()
        {
            let fault =
                block.fault(ImpossibleToSchedule, link.at, "two fixed times are not as this constraint has them");
            drop_constraint(block, index, fault)?;
        }
    }
    links.retain(|link| !matches!(link.owner, Owner::Constraint(it) if block.constraints[it].references.is_empty()));
    links.sort_by_key(|link| !link.is_required);
    Ok(links)
}
