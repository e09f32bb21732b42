//! Inequalities `to >= from + gap` between nodes, kept with their earliest solution as they are added and taken back.
//!
//! This is the longest-path form of Bellman-Ford, with Tarjan's subtree disassembly: it finds a contradiction as soon
//! as one closes, and takes linear time on a chain in whichever order that is written.

use std::collections::VecDeque;

use super::Cause;

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub gap: i64,
    pub cause: Cause,
}

impl Edge {
    pub fn given(from: usize, to: usize, gap: i64) -> Edge {
        Edge { from, to, gap, cause: Cause::Given }
    }

    /// With its reverse, an edge is an equation.
    pub fn reversed(self) -> Edge {
        Edge { from: self.to, to: self.from, gap: -self.gap, ..self }
    }
}

#[derive(Clone)]
pub(super) struct Network {
    edges: Vec<Edge>,
    outgoing: Vec<Vec<usize>>,
    times: Vec<i64>,
    /// Nodes with their former times, for going back.
    journal: Vec<(usize, i64)>,
    /// During `add`: the edge that last moved each node, and whether the node waits to be scanned.
    moved_by: Vec<Option<usize>>,
    waiting: Vec<bool>,
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    edges: usize,
    journal: usize,
}

impl Network {
    pub fn new(nodes: usize) -> Network {
        Network {
            edges: Vec::new(),
            outgoing: vec![Vec::new(); nodes],
            times: vec![0; nodes],
            journal: Vec::new(),
            moved_by: vec![None; nodes],
            waiting: vec![false; nodes],
        }
    }

    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The earliest time of each node, none below 0.
    pub fn times(&self) -> &[i64] {
        &self.times
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { edges: self.edges.len(), journal: self.journal.len() }
    }

    pub fn restore(&mut self, to: Checkpoint) {
        for edge in self.edges.drain(to.edges..) {
            self.outgoing[edge.from].pop();
        }
        for (node, time) in self.journal.drain(to.journal..).rev() {
            self.times[node] = time;
        }
    }

    /// Adds the edges, or leaves the network as it was and gives the causes of a cycle that cannot hold.
    pub fn add(&mut self, edges: Vec<Edge>) -> Result<(), Vec<Cause>> {
        let before = self.checkpoint();
        let mut queue = VecDeque::new();
        for edge in edges {
            self.outgoing[edge.from].push(self.edges.len());
            self.edges.push(edge);
            self.wake(edge.from, &mut queue);
        }
        let result = self.settle(&mut queue);
        for node in queue {
            self.waiting[node] = false;
        }
        for &(node, _) in &self.journal[before.journal..] {
            self.moved_by[node] = None;
        }
        if result.is_err() {
            self.restore(before);
        }
        result
    }

    /// Whether the edges could be added. The network stays as it is.
    pub fn admits(&mut self, edges: Vec<Edge>) -> Result<(), Vec<Cause>> {
        let before = self.checkpoint();
        self.add(edges).inspect(|()| self.restore(before))
    }

    fn wake(&mut self, node: usize, queue: &mut VecDeque<usize>) {
        if !std::mem::replace(&mut self.waiting[node], true) {
            queue.push_back(node);
        }
    }

    fn settle(&mut self, queue: &mut VecDeque<usize>) -> Result<(), Vec<Cause>> {
        let mut subtree = Vec::new();
        while let Some(node) = queue.pop_front() {
            if !std::mem::take(&mut self.waiting[node]) {
                continue;
            }
            for position in 0..self.outgoing[node].len() {
                let index = self.outgoing[node][position];
                let Edge { to, gap, .. } = self.edges[index];
                if self.times[node] + gap <= self.times[to] {
                    continue;
                }
                self.collect_subtree(to, &mut subtree);
                if subtree.contains(&node) {
                    return Err(self.cycle(index));
                }
                // Whatever `to` has moved will move again, so scanning it now would be wasted.
                for &stale in &subtree[1..] {
                    (self.moved_by[stale], self.waiting[stale]) = (None, false);
                }
                self.journal.push((to, self.times[to]));
                (self.times[to], self.moved_by[to]) = (self.times[node] + gap, Some(index));
                self.wake(to, queue);
            }
        }
        Ok(())
    }

    /// `root`, then every node whose time follows from it.
    fn collect_subtree(&self, root: usize, subtree: &mut Vec<usize>) {
        subtree.clear();
        subtree.push(root);
        let mut next = 0;
        while let Some(&node) = subtree.get(next) {
            let moved = self.outgoing[node].iter().filter(|&&edge| self.moved_by[self.edges[edge].to] == Some(edge));
            subtree.extend(moved.map(|&edge| self.edges[edge].to));
            next += 1;
        }
    }

    fn cycle(&self, closing: usize) -> Vec<Cause> {
        let start = self.edges[closing].to;
        let previous = |&edge: &usize| Some(self.edges[edge].from).filter(|&from| from != start);
        let edges = std::iter::successors(Some(closing), |edge| self.moved_by[previous(edge)?]);
        edges.map(|edge| self.edges[edge].cause).collect()
    }
}
