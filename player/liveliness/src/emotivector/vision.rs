//! A grid of emotivectors over the field of view, each watching the distance to the nearest thing in its cell.

use super::{Emotivector, Policy, Predictor};

/// Degrees across and from top to bottom.
const FIELD: [f32; 2] = [180.0, 120.0];
/// Metres at which a thing counts as nothing.
const RANGE: f32 = 8.0;
/// About a centimetre's surprise. Beneath it is only the fading memory of a movement.
const FAINTEST: f64 = 1e-6;
/// The pace of a head turn at no salience, and at a salience of 1.
const SPEEDS: [f64; 2] = [0.55, 1.35];

/// A thing as the character sees it.
#[derive(Clone, Copy, Debug)]
pub struct Seen<'a> {
    pub id: &'a str,
    /// From the eyes, in metres: to the left, up and ahead.
    pub offset: [f32; 3],
    pub radius: f32,
}

/// Where attention goes.
#[derive(Clone, Debug, PartialEq)]
pub struct Glance {
    /// In reading order, as the character sees the grid.
    pub cell: usize,
    /// What is in that cell, or has just left it.
    pub id: String,
    /// A factor on the usual pace of the head.
    pub speed: f32,
}

#[derive(Clone, Debug)]
pub struct Vision {
    policy: Policy,
    cells: Vec<Cell>,
}

#[derive(Clone, Debug)]
struct Cell {
    emotivector: Emotivector,
    /// The present one, or else the last.
    occupant: String,
    salience: f64,
}

impl Vision {
    /// Cells across, and from top to bottom.
    pub const SIDE: usize = 5;

    pub fn new(predictor: Predictor, policy: Policy) -> Vision {
        let cell = Cell { emotivector: Emotivector::new(None, predictor), occupant: String::new(), salience: 0.0 };
        Vision { policy, cells: vec![cell; Self::SIDE * Self::SIDE] }
    }

    /// Takes one sample of every cell.
    pub fn look(&mut self, things: &[Seen]) -> Option<Glance> {
        let mut percepts = Vec::with_capacity(self.cells.len());
        let extents: Vec<_> = things.iter().map(Extent::of).collect();
        for (index, cell) in self.cells.iter_mut().enumerate() {
            let inside = things.iter().zip(&extents).filter(|(_, extent)| extent.covers(index));
            let nearest = inside.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
            let value = nearest.map_or(1.0, |(_, extent)| f64::from(extent.distance / RANGE));
            // What uncovers a thing behind it is what has moved.
            let is_uncovered = cell.emotivector.last().is_some_and(|last| value > last);
            if let Some((thing, _)) = nearest.filter(|_| !is_uncovered || cell.occupant.is_empty()) {
                thing.id.clone_into(&mut cell.occupant);
            }
            let percept = cell.emotivector.feed(value).unwrap_or_default();
            cell.salience = percept.salience();
            percepts.push(percept);
        }
        let index = *self.policy.attend(&percepts).first()?;
        let Cell { occupant, salience, .. } = &self.cells[index];
        let speed = (SPEEDS[0] + (SPEEDS[1] - SPEEDS[0]) * salience.sqrt()) as f32;
        (*salience > FAINTEST).then(|| Glance { cell: index, id: occupant.clone(), speed })
    }

    /// The next look is its first again.
    pub(crate) fn forget(&mut self) {
        for cell in &mut self.cells {
            cell.emotivector.forget();
            cell.salience = 0.0;
        }
    }

    /// Of each cell's last sample.
    pub fn saliences(&self) -> impl Iterator<Item = f64> {
        self.cells.iter().map(|cell| cell.salience)
    }
}

/// Where a thing lies in the grid, in cells from the top left corner.
struct Extent {
    centre: [f32; 2],
    reach: [f32; 2],
    distance: f32,
}

impl Extent {
    fn of(thing: &Seen) -> Extent {
        let [left, up, ahead] = thing.offset;
        let distance = left.hypot(up).hypot(ahead);
        let angles = [left.atan2(ahead), up.atan2(left.hypot(ahead))];
        let cells = |radians: f32, axis: usize| radians.to_degrees() / FIELD[axis] * Vision::SIDE as f32;
        Extent {
            centre: [0, 1].map(|axis| Vision::SIDE as f32 / 2.0 - cells(angles[axis], axis)),
            reach: [0, 1].map(|axis| cells(thing.radius.atan2(distance), axis)),
            distance,
        }
    }

    fn covers(&self, cell: usize) -> bool {
        let corner = [cell % Vision::SIDE, cell / Vision::SIDE].map(|index| index as f32);
        let overlaps = |axis: usize| (self.centre[axis] - corner[axis] - 0.5).abs() <= 0.5 + self.reach[axis];
        self.distance < RANGE && overlaps(0) && overlaps(1)
    }
}
