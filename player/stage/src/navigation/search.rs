//! A*.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::hash::Hash;

/// The cheapest chain of nodes from `start` to one that `is_goal`. `estimate` must never exceed the true cost left.
pub(super) fn cheapest<Node: Copy + Eq + Hash>(
    start: Node,
    successors: impl Fn(&Node) -> Vec<(Node, u64)>,
    estimate: impl Fn(&Node) -> u64,
    is_goal: impl Fn(&Node) -> bool,
) -> Option<Vec<Node>> {
    // Every arrival that was the best so far: the node, its cost, and the arrival that it came from.
    let mut arrivals = vec![(start, 0, None)];
    let mut best = HashMap::from([(start, 0)]);
    let mut open = BinaryHeap::from([(Reverse(0), 0)]);
    while let Some((_, index)) = open.pop() {
        let (node, cost, _) = arrivals[index];
        if is_goal(&node) {
            let chain = std::iter::successors(Some(index), |&index| arrivals[index].2);
            let mut nodes: Vec<Node> = chain.map(|index| arrivals[index].0).collect();
            nodes.reverse();
            return Some(nodes);
        }
        if best[&node] < cost {
            continue;
        }
        for (next, step) in successors(&node) {
            let known = best.entry(next).or_insert(u64::MAX);
            if cost + step < *known {
                *known = cost + step;
                open.push((Reverse(cost + step + estimate(&next)), arrivals.len()));
                arrivals.push((next, cost + step, Some(index)));
            }
        }
    }
    None
}
