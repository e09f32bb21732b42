//! The relations that a document states, as inequalities between the moments of its actions.

use pml_schema::{Bound, Name, Relation, Span, SyncPoint};

use super::Step;
use super::pace::Moment::{self, End, Start};
use crate::report::{Fault, Report, Result};
use crate::table::Table;

/// A moment of the step with this index.
pub(super) type Place = (usize, Moment);

/// What an action says about its own time.
pub(super) struct Statement {
    pub step: usize,
    /// The step that it refers to, or else `step`.
    pub other: usize,
    pub kind: StatementKind,
    pub at: Span,
}

#[derive(Clone, Copy)]
pub(super) enum StatementKind {
    Begin(u32),
    /// In a document that is playing: a moment is no earlier than this.
    From(Moment, u32),
    /// Each with its index among the action's aligns or syncs.
    Align(usize, Relation),
    Sync {
        index: usize,
        own: Moment,
        /// `None` is the document's start.
        other: Option<Moment>,
        offset: i32,
        bound: Bound,
    },
    /// From the document's own schedule.
    Slot {
        begin: u32,
        dur: u32,
    },
}

/// How the second of two places stands to the first, where `None` is the document's start.
pub(super) enum Order {
    /// The place is at least this far into the document.
    From(Place, i64),
    /// At least 1 ms later.
    Before(Place, Place),
    /// Exactly this many milliseconds later.
    Tie(Option<Place>, Place, i64),
    /// At least this many milliseconds later.
    Apart(Option<Place>, Option<Place>, i64),
}

impl Statement {
    pub fn orders(&self) -> Vec<Order> {
        let (step, other) = (self.step, self.other);
        match self.kind {
            StatementKind::Begin(begin) => vec![Order::Tie(None, (step, Start), begin.into())],
            StatementKind::From(moment, ms) => vec![Order::From((step, moment), ms.into())],
            StatementKind::Slot { begin, dur } => vec![
                Order::Tie(None, (step, Start), begin.into()),
                Order::Tie(None, (step, End), i64::from(begin) + i64::from(dur)),
            ],
            StatementKind::Sync { own, other: theirs, offset, bound, .. } => {
                let (own, theirs, offset) = ((step, own), theirs.map(|theirs| (other, theirs)), i64::from(offset));
                vec![match bound {
                    Bound::At => Order::Tie(theirs, own, offset),
                    Bound::NotBefore => Order::Apart(theirs, Some(own), offset),
                    Bound::NotAfter => Order::Apart(Some(own), theirs, -offset),
                }]
            }
            StatementKind::Align(_, relation) => allen(step, relation, other),
        }
    }
}

/// "`a` `relation` `b`".
fn allen(a: usize, relation: Relation, b: usize) -> Vec<Order> {
    use Order::Before;
    let same = |first, second| Order::Tie(Some(first), second, 0);
    let [begin_a, end_a, begin_b, end_b] = [(a, Start), (a, End), (b, Start), (b, End)];
    match relation {
        Relation::Before => vec![Before(end_a, begin_b)],
        Relation::Meets => vec![same(end_a, begin_b)],
        Relation::Overlaps => vec![Before(begin_a, begin_b), Before(begin_b, end_a), Before(end_a, end_b)],
        Relation::Starts => vec![same(begin_a, begin_b), Before(end_a, end_b)],
        Relation::During => vec![Before(begin_b, begin_a), Before(end_a, end_b)],
        Relation::Finishes => vec![Before(begin_b, begin_a), same(end_a, end_b)],
        Relation::Equals => vec![same(begin_a, begin_b), same(end_a, end_b)],
        Relation::StartsWith => vec![same(begin_a, begin_b)],
        Relation::EndsWith => vec![same(end_a, end_b)],
        Relation::After => allen(b, Relation::Before, a),
        Relation::MetBy => allen(b, Relation::Meets, a),
        Relation::OverlappedBy => allen(b, Relation::Overlaps, a),
        Relation::StartedBy => allen(b, Relation::Starts, a),
        Relation::Contains => allen(b, Relation::During, a),
        Relation::FinishedBy => allen(b, Relation::Finishes, a),
    }
}

/// Finds the actions that a document's relations name.
pub(super) struct Directory<'a> {
    pub steps: Table<usize>,
    pub left_out: &'a Table<()>,
}

impl Directory<'_> {
    /// `None` for a faulty action, which has an error of its own.
    pub fn find(&self, name: &Name) -> Result<Option<usize>> {
        let is_faulty = self.left_out.find(name).map(|(id, ())| **id == **name);
        match (self.steps.find(name), is_faulty) {
            (Some((id, &step)), _) if **id == **name || is_faulty != Some(true) => Ok(Some(step)),
            (_, Some(_)) => Ok(None),
            _ => Err(Fault::unknown(name, format_args!("this document has no action `{name}`"), self.steps.ids())),
        }
    }

    /// Every sound statement, in document order.
    pub(crate) fn statements(&self, steps: &mut [Step], report: &mut Report) -> Vec<Statement> {
        let mut all = Vec::new();
        let mut note = |statement: Result<Option<Statement>>, to: &Name| match statement {
            Ok(Some(statement)) => Some(statement),
            Ok(None) if report.is_lenient => {
                report.warn(Fault::new(to.at, format_args!("`{to}` was dropped, and so is this relation to it")));
                None
            }
            Ok(None) => None,
            Err(fault) => {
                report.drop_or_fail(fault, "the relation is dropped");
                None
            }
        };
        for step in 0..steps.len() {
            let action = &steps[step].action;
            let fixed = |begin| Statement { step, other: step, kind: StatementKind::Begin(begin), at: action.at };
            all.extend(action.begin.map(fixed));
            for (index, align) in action.aligns.iter().enumerate() {
                let kind = StatementKind::Align(index, align.relation);
                let statement = |other| Statement { step, other, kind, at: align.to.at };
                all.extend(note(self.find(&align.to).map(|other| other.map(statement)), &align.to));
            }
            for (index, sync) in action.syncs.clone().iter().enumerate() {
                all.extend(note(self.sync(steps, step, index, sync), &sync.to));
            }
        }
        all
    }

    fn sync(&self, steps: &mut [Step], step: usize, index: usize, sync: &SyncPoint) -> Result<Option<Statement>> {
        let kind = |own, other| StatementKind::Sync { index, own, other, offset: sync.offset, bound: sync.bound };
        if sync.to.is_empty() {
            let kind = kind(claim(&mut steps[step], &sync.point)?, None);
            return Ok(Some(Statement { step, other: step, kind, at: sync.to.at }));
        }
        let (action, point) = self.split(&sync.to);
        let Some(other) = self.find(&action)? else { return Ok(None) };
        let (own, theirs) = (claim(&mut steps[step], &sync.point)?, claim(&mut steps[other], &point)?);
        Ok(Some(Statement { step, other, kind: kind(own, Some(theirs)), at: sync.to.at }))
    }

    /// `ACTION:POINT`, where either may hold a colon too. An action alone means its start.
    fn split(&self, to: &Name) -> (Name, Name) {
        let cuts = || to.rmatch_indices(':').map(|(at, _)| (to[..at].trim(), to[at + 1..].trim()));
        let whole = (&**to, "start");
        let is_known =
            |(action, _): &(&str, &str)| self.steps.find(action).is_some() || self.left_out.find(action).is_some();
        let known = Some(whole).filter(is_known).or_else(|| cuts().find(is_known));
        let (action, point) = known.or_else(|| cuts().next()).unwrap_or(whole);
        (Name { text: action.into(), at: to.at }, Name { text: point.into(), at: to.at })
    }
}

fn claim(step: &mut Step, point: &Name) -> Result<Moment> {
    step.pace.claim(point).ok_or_else(|| {
        Fault::unknown(point, format_args!("`{}` has no point `{point}`", step.action.id), step.pace.point_names())
    })
}
