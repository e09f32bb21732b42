//! Decides which elastic lengths give way, by linear programming.
//!
//! A block's program minimises the total change to natural lengths. Its shadow prices then describe all schedules with
//! that least change (complementary slackness): an inequality with a price is an equation, and a length may leave its
//! natural value only in the direction whose price is paid in full. The earliest of them is a longest path.

use good_lp::solvers::{DualValues, SolutionWithDual};
use good_lp::{Expression, ProblemVariables, SolverModel, microlp, variable};

use super::Span;
use super::blocks::blocks;
use super::network::{Edge, Network};

/// The time of each node. `network` holds the hard constraints, which have a solution.
pub(super) fn earliest_of_least_change(network: &Network, spans: &[Span]) -> Result<Vec<i64>, String> {
    let mut result = network.clone();
    if result.add(spans.iter().flat_map(natural).collect()).is_ok() {
        return Ok(result.times().to_vec());
    }
    let edges = network.edges();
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
    result.add(optimal).map_err(|_| "its prices contradict the constraints".to_owned())?;
    Ok(result.times().to_vec())
}

/// At least, and at most, its natural length.
fn natural(span: &Span) -> [Edge; 2] {
    let at_least = Edge::given(span.from, span.to, span.natural);
    [at_least, at_least.reversed()]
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
    fn least_change(&self) -> Result<Vec<Edge>, String> {
        let mut variables = ProblemVariables::new();
        let times = variables.add_vector(variable().min(0), self.nodes.len());
        let longer = variables.add_vector(variable().min(0), self.spans.len());
        let shorter = variables.add_vector(variable().min(0), self.spans.len());
        let change: Expression = longer.iter().chain(&shorter).sum();
        let mut program = variables.minimise(change).using(microlp).set_presolve(false);
        let length = |from: usize, to: usize| times[self.local(to)] - times[self.local(from)];

        let inequality = |edge: &Edge| program.add_constraint(length(edge.from, edge.to).geq(edge.gap as f64));
        let inequalities: Vec<_> = self.edges.iter().map(inequality).collect();
        let equation = |(index, span): (usize, &Span)| {
            program
                .add_constraint((length(span.from, span.to) - longer[index] + shorter[index]).eq(span.natural as f64))
        };
        let equations: Vec<_> = self.spans.iter().enumerate().map(equation).collect();

        let mut solution = program.solve().map_err(|error| error.to_string())?;
        let prices = solution.compute_dual();
        // The matrix is totally unimodular, so every price is a whole number but for rounding.
        let mut optimal = Vec::new();
        for (edge, inequality) in self.edges.iter().zip(inequalities) {
            optimal.extend((prices.dual(inequality) > 0.5).then(|| edge.reversed()));
        }
        for (span, equation) in self.spans.iter().zip(equations) {
            let ([at_least, at_most], price) = (natural(span), prices.dual(equation));
            optimal.extend((price < 0.5).then_some(at_least));
            optimal.extend((price > -0.5).then_some(at_most));
        }
        Ok(optimal)
    }
}
