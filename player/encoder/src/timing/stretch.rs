//! Decides which elastic lengths give way, by linear programming.
//!
//! A block's program minimises the total change to natural lengths. Its shadow prices then describe all schedules with
//! that least change (complementary slackness): each length lies where its cost has the slope of its price. The
//! earliest of those schedules is a longest path.

use std::collections::BTreeMap;

use good_lp::solvers::{DualValues, SolutionWithDual};
use good_lp::{Expression, ProblemVariables, SolverModel, microlp, variable};

use super::Span;
use super::blocks::blocks;
use super::network::{Edge, Network};
use super::strands::{Strand, strands};

/// The most strands in one program, whose time grows with their square. A task that is tied to others at both its
/// ends makes about three.
pub(crate) const STRANDS: usize = 3_000;

pub(super) enum Unsolved {
    /// A block from the one node to the other has more than [`STRANDS`].
    TooLarge([usize; 2]),
    Solver(String),
}

/// The time of each node. `network` holds the hard constraints, which have a solution.
pub(super) fn earliest_of_least_change(network: &Network, spans: &[Span]) -> Result<Vec<i64>, Unsolved> {
    let mut result = network.clone();
    if result.add(spans.iter().flat_map(natural).collect()).is_ok() {
        return Ok(result.times().to_vec());
    }
    // Most tasks begin after the document does for another reason too, and saying so again would tie them all to it.
    let is_implied = |edge: &Edge| edge.from == 0 && network.times()[edge.to] > edge.gap;
    let edges: Vec<Edge> = network.edges().iter().copied().filter(|edge| !is_implied(edge)).collect();
    let span_arcs = spans.iter().flat_map(|span| [(span.from, span.to), (span.to, span.from)]);
    let arcs: Vec<_> = edges.iter().map(|edge| (edge.from, edge.to)).chain(span_arcs).collect();
    let mut optimal = Vec::new();
    for mut members in blocks(network.times().len(), &arcs) {
        members.sort_unstable();
        let (hard, soft) = members.split_at(members.partition_point(|&arc| arc < edges.len()));
        let mut nodes: Vec<usize> = members.iter().flat_map(|&arc| [arcs[arc].0, arcs[arc].1]).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let block = Block {
            nodes,
            edges: hard.iter().map(|&arc| edges[arc]).collect(),
            spans: soft.iter().step_by(2).map(|&arc| spans[(arc - edges.len()) / 2]).collect(),
        };
        if block.fits_as_it_is() {
            optimal.extend(block.spans.iter().flat_map(natural));
        } else {
            optimal.extend(block.least_change()?);
        }
    }
    result.add(optimal).map_err(|_| Unsolved::Solver("its prices contradict the constraints".into()))?;
    Ok(result.times().to_vec())
}

/// At least, and unless it grows freely at most, its natural length.
fn natural(span: &Span) -> impl Iterator<Item = Edge> + use<> {
    let at_least = Edge::given(span.from, span.to, span.natural);
    [at_least].into_iter().chain((!span.grows_freely).then(|| at_least.reversed()))
}

struct Block {
    /// Ascending.
    nodes: Vec<usize>,
    edges: Vec<Edge>,
    spans: Vec<Span>,
}

impl Block {
    fn local(&self, node: usize) -> usize {
        self.nodes.partition_point(|&own| own < node)
    }

    fn fits_as_it_is(&self) -> bool {
        let edges = self.edges.iter().copied().chain(self.spans.iter().flat_map(natural));
        let edges = edges.map(|edge| Edge { from: self.local(edge.from), to: self.local(edge.to), ..edge });
        self.spans.is_empty() || Network::new(self.nodes.len()).add(edges.collect()).is_ok()
    }

    /// The further inequalities that hold in exactly the schedules of least change.
    fn least_change(&self) -> Result<Vec<Edge>, Unsolved> {
        let strands = strands(&self.edges, &self.spans);
        if strands.len() > STRANDS {
            return Err(Unsolved::TooLarge([self.nodes[0], self.nodes[self.nodes.len() - 1]]));
        }
        let mut variables = ProblemVariables::new();
        let (mut times, mut change, mut equations) = (BTreeMap::new(), Expression::default(), Vec::new());
        for Strand { whole, .. } in &strands {
            let mut time = |node| *times.entry(node).or_insert_with(|| variables.add(variable().min(0)));
            let length = if whole.from == whole.to { 0.into() } else { time(whole.to) - time(whole.from) };
            let free = variables.add(variable().min(whole.free[0]).max(whole.free[1]));
            let [shorter, longer] = whole.give.map(|give| variables.add(variable().min(0).max(give)));
            change += shorter + longer;
            equations.push((free - shorter + longer - length).eq(0));
        }
        let mut program = variables.minimise(change).using(microlp).set_presolve(false);
        let equations: Vec<_> = equations.into_iter().map(|equation| program.add_constraint(equation)).collect();
        let mut solution = program.solve().map_err(|error| Unsolved::Solver(error.to_string()))?;
        let prices = solution.compute_dual();
        let mut optimal = Vec::new();
        for (strand, equation) in strands.iter().zip(equations) {
            // The matrix is totally unimodular, so every price is a whole number but for rounding.
            let slope = prices.dual(equation).round() as i64;
            optimal.extend(strand.parts.iter().flat_map(|part| part.at_slope(slope)));
        }
        Ok(optimal)
    }
}
