//! Joins whatever lies end to end into one strand, so that a chain of any length is one equation to the solver.

use std::collections::BTreeMap;

use super::Span;
use super::network::Edge;

/// What the time from one node to another may be. Any bound may be infinite.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leeway {
    pub from: usize,
    pub to: usize,
    /// Between these it costs nothing.
    pub free: [f64; 2],
    /// How far it may go below and above that, at a cost of 1 a millisecond.
    pub give: [f64; 2],
}

impl Leeway {
    fn reversed(self) -> Leeway {
        let Leeway { from, to, free, give } = self;
        Leeway { from: to, to: from, free: [-free[1], -free[0]], give: [give[1], give[0]] }
    }

    /// The inequalities that keep it where one more millisecond would change the cost by `slope`.
    pub(crate) fn at_slope(self, slope: i64) -> impl Iterator<Item = Edge> {
        let Leeway { from, to, free: [low, high], give } = self;
        let (least, most) = (low - give[0], high + give[1]);
        let [least, most] = match slope {
            ..-1 => [least, least],
            -1 => [least, low],
            0 => [low, high],
            1 => [high, most],
            2.. => [most, most],
        };
        let bounds = [(from, to, least), (to, from, -most)].into_iter().filter(|bound| bound.2.is_finite());
        bounds.map(|(from, to, gap)| Edge::given(from, to, gap as i64))
    }
}

/// Leeways end to end, through nodes that nothing else touches.
pub(super) struct Strand {
    pub whole: Leeway,
    pub parts: Vec<Leeway>,
}

/// Every edge and span of a block is in one strand. No two spans join the same nodes.
pub(super) fn strands(edges: &[Edge], spans: &[Span]) -> Vec<Strand> {
    let leeways = leeways(edges, spans);
    let mut touching: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (index, leeway) in leeways.iter().enumerate() {
        [leeway.from, leeway.to].into_iter().for_each(|node| touching.entry(node).or_default().push(index));
    }
    let (mut strands, mut is_used) = (Vec::new(), vec![false; leeways.len()]);
    // A block without a junction is a ring, which may start anywhere.
    let junctions = touching.iter().filter(|(_, indices)| indices.len() != 2).chain(touching.first_key_value());
    for (&start, &first) in junctions.flat_map(|(node, indices)| indices.iter().map(move |index| (node, index))) {
        let mut whole = Leeway { from: start, to: start, free: [0.0; 2], give: [0.0; 2] };
        let (mut parts, mut index) = (Vec::new(), first);
        while !std::mem::replace(&mut is_used[index], true) {
            let part = if leeways[index].from == whole.to { leeways[index] } else { leeways[index].reversed() };
            whole.to = part.to;
            whole.free = [0, 1].map(|side| whole.free[side] + part.free[side]);
            whole.give = [0, 1].map(|side| whole.give[side] + part.give[side]);
            parts.push(part);
            if let [one, other] = touching[&part.to][..] {
                index = if one == index { other } else { one };
            }
        }
        strands.extend((!parts.is_empty()).then_some(Strand { whole, parts }));
    }
    strands
}

/// One for each pair of nodes.
fn leeways(edges: &[Edge], spans: &[Span]) -> Vec<Leeway> {
    const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
    let mut bounds: BTreeMap<(usize, usize), [f64; 2]> = BTreeMap::new();
    for &Edge { from, to, gap, .. } in edges {
        let [least, most] = bounds.entry((from.min(to), from.max(to))).or_insert(ANY);
        if from < to {
            *least = least.max(gap as f64);
        } else {
            *most = most.min(-gap as f64);
        }
    }
    let elastic = |&Span { from, to, natural, grows_freely }: &Span| {
        let [least, most] = bounds.remove(&(from, to)).unwrap_or(ANY);
        let best = (natural as f64).max(least).min(most);
        let (longest, beyond) = if grows_freely { (most, 0.0) } else { (best, most - best) };
        Leeway { from, to, free: [best, longest], give: [best - least, beyond] }
    };
    let mut all: Vec<Leeway> = spans.iter().map(elastic).collect();
    all.extend(bounds.into_iter().map(|((from, to), free)| Leeway { from, to, free, give: [0.0; 2] }));
    all
}
