//! Cuts a network into parts whose lengths cannot affect each other, so that the solver's problems stay small.
//!
//! Only a cycle of inequalities can force a length to change. Every such cycle lies within one strongly connected
//! component, and within one biconnected block of that.

/// A directed edge, from one node to another.
pub(super) type Arc = (usize, usize);

/// Groups the indices of the arcs by block. Arcs that lie on no cycle, and loops, are in none.
pub(super) fn blocks(nodes: usize, arcs: &[Arc]) -> Vec<Vec<usize>> {
    let component = strong_components(nodes, arcs);
    let mut incident = vec![Vec::new(); nodes];
    for (index, &(from, to)) in arcs.iter().enumerate() {
        if from != to && component[from] == component[to] {
            incident[from].push((index, to));
            incident[to].push((index, from));
        }
    }
    // Hopcroft and Tarjan's search, with a stack of its own since a chain may be thousands of nodes deep.
    let (mut depth, mut low) = (vec![0; nodes], vec![0; nodes]);
    let (mut blocks, mut open) = (Vec::new(), Vec::new());
    for root in 0..nodes {
        if depth[root] != 0 {
            continue;
        }
        (depth[root], low[root]) = (1, 1);
        // Each with the arc that it was reached by, and where in `open` that arc is.
        let mut path = vec![(root, incident[root].iter(), usize::MAX, 0)];
        while let Some((node, neighbours, entry, opened_at)) = path.last_mut() {
            let (node, entry, opened_at) = (*node, *entry, *opened_at);
            match neighbours.next() {
                Some(&(arc, next)) if depth[next] == 0 => {
                    (depth[next], low[next]) = (depth[node] + 1, depth[node] + 1);
                    path.push((next, incident[next].iter(), arc, open.len()));
                    open.push(arc);
                }
                Some(&(arc, next)) if arc != entry && depth[next] < depth[node] => {
                    low[node] = low[node].min(depth[next]);
                    open.push(arc);
                }
                Some(_) => {}
                None => {
                    path.pop();
                    if let Some(&(parent, ..)) = path.last() {
                        low[parent] = low[parent].min(low[node]);
                        if low[node] >= depth[parent] {
                            blocks.push(open.split_off(opened_at));
                        }
                    }
                }
            }
        }
    }
    blocks
}

/// For each node, a number that it shares with the nodes that it both reaches and is reached by (Kosaraju).
fn strong_components(nodes: usize, arcs: &[Arc]) -> Vec<usize> {
    let (mut forward, mut backward) = (vec![Vec::new(); nodes], vec![Vec::new(); nodes]);
    for &(from, to) in arcs {
        forward[from].push(to);
        backward[to].push(from);
    }
    let (mut seen, mut finished) = (vec![false; nodes], Vec::with_capacity(nodes));
    for root in 0..nodes {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        let mut path = vec![(root, forward[root].iter())];
        while let Some((node, successors)) = path.last_mut() {
            match successors.find(|&&next| !std::mem::replace(&mut seen[next], true)) {
                Some(&next) => path.push((next, forward[next].iter())),
                None => {
                    finished.push(*node);
                    path.pop();
                }
            }
        }
    }
    let (mut component, mut pending) = (vec![usize::MAX; nodes], Vec::new());
    for &root in finished.iter().rev() {
        pending.push(root);
        while let Some(node) = pending.pop() {
            if component[node] == usize::MAX {
                component[node] = root;
                pending.extend(&backward[node]);
            }
        }
    }
    component
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cycles_that_share_one_node_are_separate_blocks() {
        // Two triangles that meet in node 2, a one-way bridge, and a pair.
        let arcs = [(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 2), (4, 5), (5, 6), (6, 5)];
        let mut found = blocks(7, &arcs);
        found.iter_mut().for_each(|block| block.sort_unstable());
        found.sort();
        assert_eq!(found, [vec![0, 1, 2], vec![3, 4, 5], vec![7, 8]]);
    }
}
