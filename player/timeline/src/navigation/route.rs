//! The way across a chart: found on a lattice, pulled taut, and rounded.

use std::collections::HashMap;

use glam::{IVec2, Vec2, ivec2, vec2};
use pathfinding::directed::astar::astar;
use pml_motion::Spot;

use super::Chart;

/// Costs are whole numbers of this share of a metre.
const UNITS: f32 = 10_000.0;
const ROUNDS_OF_SMOOTHING: usize = 40;

/// One of the places at which a walk may end.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    /// Where the path ends, with room to stand.
    pub approach: Vec2,
    /// At `approach`, or a small step from it.
    pub end: Spot,
    /// In metres: how much further one would walk for a goal without a penalty.
    pub penalty: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Lattice(IVec2),
    Goal(usize),
}

/// The path to the best goal, and that goal's index. A start with too little room is left by the quickest way.
pub(crate) fn route(chart: &Chart, start: Vec2, goals: &[Goal]) -> Option<(Vec<Vec2>, usize)> {
    let open = || goals.iter().enumerate().filter(|(_, it)| it.approach == start || chart.is_free(it.approach));
    let cost = |goal: &Goal| start.distance(goal.approach) + goal.penalty;
    let (index, best) = open().min_by(|a, b| cost(a.1).total_cmp(&cost(b.1)))?;
    if keeps_clear(chart, start, best.approach, chart.comfort) {
        return Some((vec![start, best.approach], index));
    }

    let spacing = chart.resolution();
    let place = |cell: IVec2| start + cell.as_vec2() * spacing;
    let mut beside: HashMap<IVec2, Vec<usize>> = HashMap::new();
    for (index, goal) in open() {
        let corner = ((goal.approach - start) / spacing).floor().as_ivec2();
        for offset in [ivec2(0, 0), ivec2(0, 1), ivec2(1, 0), ivec2(1, 1)] {
            beside.entry(corner + offset).or_default().push(index);
        }
    }
    // One who stands in a tight place, as between a chair and a desk, edges along it.
    let tight = (0.7 * chart.room(start)).clamp(0.3 * chart.radius, chart.radius);
    let successors = |node: &Node| {
        let Node::Lattice(cell) = *node else { return Vec::new() };
        let room = chart.room(place(cell));
        let around = (-1..=1).flat_map(|y| (-1..=1).map(move |x| ivec2(x, y))).filter(|step| *step != IVec2::ZERO);
        let steps = around.filter(|step| chart.covers(place(cell + *step))).filter_map(|step| {
            let next = chart.room(place(cell + step));
            let crowding = if next < chart.radius { 6.0 } else { (1.0 - next / chart.comfort).max(0.0) * 2.0 };
            let metres = step.as_vec2().length() * spacing * (1.0 + crowding);
            let least = if place(cell).distance(start) < 4.0 * chart.radius { tight } else { chart.radius };
            (next >= least || next > room || room <= 0.0).then_some((Node::Lattice(cell + step), metres))
        });
        let arrivals = beside.get(&cell).into_iter().flatten();
        let arrivals =
            arrivals.map(|&at| (Node::Goal(at), place(cell).distance(goals[at].approach) + goals[at].penalty));
        steps.chain(arrivals).map(|(node, metres)| (node, (metres * UNITS) as u64)).collect::<Vec<_>>()
    };
    // No goal is nearer, penalty included, than this one less `slack`.
    let slack = open().map(|(_, it)| it.approach.distance(best.approach) - it.penalty).fold(f32::MIN, f32::max);
    let estimate = |node: &Node| match node {
        Node::Lattice(cell) => ((place(*cell).distance(best.approach) - slack).max(0.0) * UNITS) as u64,
        Node::Goal(_) => 0,
    };
    let (nodes, _) = astar(&Node::Lattice(IVec2::ZERO), successors, estimate, |node| matches!(node, Node::Goal(_)))?;
    let &Node::Goal(index) = nodes.last()? else { return None };
    let points =
        nodes.iter().map(|node| if let Node::Lattice(cell) = node { place(*cell) } else { goals[index].approach });
    Some((rounded(chart, &taut(chart, &points.collect::<Vec<_>>())), index))
}

/// Whether the straight line keeps `room` from everything, or near an end that has less, as much as it can.
fn keeps_clear(chart: &Chart, from: Vec2, to: Vec2, room: f32) -> bool {
    let ends = [from, to].map(|end| (end, chart.room(end)));
    chart.line(from, to).all(|point| {
        let needed = ends.iter().fold(room, |needed, (end, own)| needed.min(own + 0.3 * end.distance(point)));
        chart.room(point) >= needed - 0.1 * chart.radius
    })
}

/// Leaves out every point that a straight line can skip without coming closer to anything.
fn taut(chart: &Chart, points: &[Vec2]) -> Vec<Vec2> {
    let (mut kept, mut room) = (vec![points[0]], chart.comfort);
    for pair in points.windows(2) {
        room = room.min(chart.room(pair[1]).max(chart.radius));
        if !keeps_clear(chart, kept[kept.len() - 1], pair[1], room) {
            kept.push(pair[0]);
            room = chart.comfort.min(chart.room(pair[1]).max(chart.radius));
        }
    }
    kept.push(points[points.len() - 1]);
    kept
}

/// Rounds the corners like an elastic band, which what is near pushes away.
fn rounded(chart: &Chart, corners: &[Vec2]) -> Vec<Vec2> {
    let mut points = vec![corners[0]];
    corners.windows(2).for_each(|pair| points.extend(chart.line(pair[0], pair[1]).skip(1)));
    let probe = chart.resolution() / 2.0;
    for _ in 0..ROUNDS_OF_SMOOTHING {
        for index in 1..points.len() - 1 {
            let (point, along) = (points[index], (points[index + 1] - points[index - 1]).normalize_or_zero());
            let mut moved = point.midpoint(points[index - 1].midpoint(points[index + 1]));
            let room = chart.room(moved);
            if room < chart.comfort {
                let slope = |step: Vec2| (chart.room(moved + step) - chart.room(moved - step)) / (2.0 * probe);
                let away = vec2(slope(Vec2::X * probe), slope(Vec2::Y * probe)).reject_from_normalized(along);
                moved += away.clamp_length_max(1.0) * (0.05 * (chart.comfort - room));
            }
            if chart.room(moved) >= chart.room(point).min(1.1 * chart.radius) {
                points[index] = moved;
            }
        }
    }
    points
}
