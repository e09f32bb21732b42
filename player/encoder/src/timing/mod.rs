//! Relations between intervals to a schedule. Nothing here knows PML: a task is an interval, a rule is a few
//! inequalities between two points in time.
//!
//! Every inequality has the form `later >= earlier + gap`. Under such constraints the schedules with the least change
//! to natural lengths have one member in which every point is earliest at once, and that one is the answer.

mod blocks;
mod conflict;
mod network;
mod strands;
mod stretch;
mod voices;

pub(crate) use conflict::Conflict;
use network::{Edge, Network};
pub(crate) use stretch::STRANDS;
use stretch::Unsolved;

pub(crate) struct Task {
    pub length: Length,
    /// Tasks with the same voice never overlap.
    pub voice: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Length {
    Rigid(u32),
    /// Segments end to end, which together last at least `min`.
    Elastic {
        segments: Vec<Segment>,
        min: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Segment {
    pub natural: u32,
    pub min: u32,
    pub max: Option<u32>,
    /// Being longer than `natural` counts as no change.
    pub grows_freely: bool,
}

/// A moment of a task: `offset` after one of its joints. Joint 0 is its begin, and each segment adds one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    pub task: usize,
    pub joint: usize,
    pub offset: u32,
}

/// `later >= earlier + gap`, where `None` is the document's start.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Precedence {
    pub earlier: Option<Point>,
    pub later: Option<Point>,
    pub gap: i64,
}

impl Precedence {
    /// The two links that put `point` exactly `gap` after `anchor`.
    pub fn tie(point: Point, anchor: Option<Point>, gap: i64) -> [Precedence; 2] {
        [
            Precedence { earlier: anchor, later: Some(point), gap },
            Precedence { earlier: Some(point), later: anchor, gap: -gap },
        ]
    }
}

/// One relation as its author wrote it, between at most two tasks. It holds, or is dropped, as a whole.
pub(crate) struct Rule {
    pub tasks: [usize; 2],
    pub links: Vec<Precedence>,
}

#[derive(Default)]
pub(crate) struct Problem {
    pub tasks: Vec<Task>,
    pub rules: Vec<Rule>,
}

pub(crate) struct Solution {
    /// For each task, the times of its begin, its inner joints and its end.
    pub times: Vec<Vec<i64>>,
    pub dropped: conflict::Dropped,
}

#[derive(Debug)]
pub(crate) enum Failure {
    /// No two of them share a task.
    Conflicts(Vec<Conflict>),
    /// Too many lengths, from the one task to the other, would have to change together.
    Interlocked([usize; 2]),
    Solver(String),
}

impl Problem {
    pub fn begin(&self, task: usize) -> Point {
        Point { task, joint: 0, offset: 0 }
    }

    pub fn end(&self, task: usize) -> Point {
        match &self.tasks[task].length {
            Length::Rigid(length) => Point { task, joint: 0, offset: *length },
            Length::Elastic { segments, .. } => Point { task, joint: segments.len(), offset: 0 },
        }
    }

    /// With `lenient`, a rule that conflicts with earlier ones is dropped.
    pub fn solve(&self, lenient: bool) -> Result<Solution, Failure> {
        let tasks: Vec<usize> = (0..self.tasks.len()).collect();
        let (model, dropped) = match Model::settled(self, &tasks, 0..self.rules.len(), true) {
            Ok(model) => (model, Vec::new()),
            Err(_) if lenient => conflict::drop_rules(self, &tasks).map_err(|it| Failure::Conflicts(vec![it]))?,
            Err(first) => return Err(Failure::Conflicts(conflict::smallest_sets(self, first))),
        };
        let times = stretch::earliest_of_least_change(&model.network, &model.spans).map_err(|cause| match cause {
            Unsolved::TooLarge(nodes) => Failure::Interlocked(nodes.map(|node| model.task_at(node))),
            Unsolved::Solver(cause) => Failure::Solver(cause),
        })?;
        let times_of = |task: usize| {
            let joints = &times[model.first_node(task)..];
            match &self.tasks[task].length {
                Length::Rigid(length) => vec![joints[0], joints[0] + i64::from(*length)],
                Length::Elastic { segments, .. } => joints[..=segments.len()].to_vec(),
            }
        };
        Ok(Solution { times: tasks.iter().copied().map(times_of).collect(), dropped })
    }
}

/// Why an edge is in the network.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Cause {
    /// A task's own length, or that nothing begins before the document does.
    #[default]
    Given,
    Rule(usize),
    /// Two tasks of one voice.
    Voice([usize; 2]),
}

/// A segment from a node to a higher one, which would like to have its natural length.
#[derive(Clone, Copy, Debug)]
struct Span {
    from: usize,
    to: usize,
    natural: i64,
    grows_freely: bool,
}

/// Some of a problem's tasks as a network, whose node 0 is the document's start.
struct Model<'a> {
    problem: &'a Problem,
    /// Ascending.
    tasks: Vec<usize>,
    /// The node of each one's begin.
    first_nodes: Vec<usize>,
    network: Network,
    spans: Vec<Span>,
}

impl<'a> Model<'a> {
    /// The tasks with nothing between them.
    fn new(problem: &'a Problem, tasks: &[usize]) -> Model<'a> {
        let (mut first_nodes, mut edges, mut spans) = (Vec::with_capacity(tasks.len()), Vec::new(), Vec::new());
        let mut next = 1;
        for &task in tasks {
            let first = next;
            first_nodes.push(first);
            edges.push(Edge::given(0, first, 0));
            if let Length::Elastic { segments, min } = &problem.tasks[task].length {
                for segment in segments {
                    let (natural, grows_freely) = (segment.natural.into(), segment.grows_freely);
                    spans.push(Span { from: next, to: next + 1, natural, grows_freely });
                    edges.push(Edge::given(next, next + 1, segment.min.into()));
                    edges.extend(segment.max.map(|max| Edge::given(next + 1, next, -i64::from(max))));
                    next += 1;
                }
                if *min > segments.iter().map(|segment| segment.min).sum() {
                    edges.push(Edge::given(first, next, i64::from(*min)));
                }
            }
            next += 1;
        }
        let mut network = Network::new(next);
        let added = network.add(edges);
        debug_assert!(added.is_ok(), "every task can have its natural length");
        Model { problem, tasks: tasks.to_vec(), first_nodes, network, spans }
    }

    /// The tasks under the rules, which must be among them, and with `voices` in an order in which they can speak.
    fn settled(
        problem: &'a Problem,
        tasks: &[usize],
        rules: impl IntoIterator<Item = usize>,
        voices: bool,
    ) -> Result<Model<'a>, Conflict> {
        let mut model = Model::new(problem, tasks);
        model.add_rules(rules)?;
        if voices {
            voices::order(&mut model)?;
        }
        Ok(model)
    }

    /// Adds all of them or, after a conflict, none.
    fn add_rules(&mut self, rules: impl IntoIterator<Item = usize>) -> Result<(), Conflict> {
        let links = rules.into_iter().flat_map(|rule| self.problem.rules[rule].links.iter().map(move |it| (rule, it)));
        let edges = links.map(|(rule, link)| self.edge(link, Cause::Rule(rule))).collect();
        self.network.add(edges).map_err(|cycle| Conflict::of(self.problem, cycle))
    }

    fn first_node(&self, task: usize) -> usize {
        self.first_nodes[self.tasks.partition_point(|&own| own < task)]
    }

    /// The document's start counts as the first task's.
    fn task_at(&self, node: usize) -> usize {
        self.tasks[self.first_nodes.partition_point(|&first| first <= node).saturating_sub(1)]
    }

    fn edge(&self, link: &Precedence, cause: Cause) -> Edge {
        let place = |point: Option<Point>| {
            point.map_or((0, 0), |point| (self.first_node(point.task) + point.joint, i64::from(point.offset)))
        };
        let ((from, from_offset), (to, to_offset)) = (place(link.earlier), place(link.later));
        Edge { from, to, gap: link.gap + from_offset - to_offset, cause }
    }
}
