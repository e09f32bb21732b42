//! Keeps characters out of each other's way, by a detour or by waiting.

use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};
use pml_messages::Id;
use pml_motion::Journey;

use super::course::Change;
use super::errands::{Planner, Result};
use super::{Blocking, Course, Occupant};
use crate::navigation::{Bystander, Chart, Goal, route};

/// In metres for adults: the room that one takes up, and how near the hips of two may come while one of them moves.
const RADIUS: f32 = 0.28;
const NEAREST: f32 = 0.56;
const SAMPLE_MS: f64 = 80.0;
/// A longer movement is sampled more thinly.
const MOST_SAMPLES: f64 = 2500.0;
/// Tried in turn, each with this many detours.
const WAITS_MS: [f64; 7] = [0.0, 600.0, 1200.0, 2000.0, 3500.0, 6000.0, 12_000.0];
const DETOURS: usize = 3;

/// The character's extent on the floor.
fn footprint(id: &Id, course: &Course, time_ms: f64) -> Bystander {
    let at = course.at(time_ms);
    let (ends, radius) = match (course.body(), course.model()) {
        (Some(body), _) => {
            let [crown, _, feet] = at.outline(body);
            ([crown.xz(), feet.xz()], RADIUS * body.stature())
        }
        (None, model) => {
            let (low, high) = model.map(|model| model.bounds).unwrap_or_default();
            let ends = [low.z, high.z].map(|z| at.now.to_affine().transform_point3(low.midpoint(high).with_z(z)).xz());
            (ends, (high.x - low.x) / 2.0)
        }
    };
    Bystander { id: id.clone(), ends, radius: radius * at.now.scale.x.abs() }
}

impl Blocking {
    /// The visible characters other than `index`, on about its floor.
    fn others(&self, index: usize, time_ms: f64) -> impl Iterator<Item = &Occupant> {
        let (id, floor) = (&self.occupants[index].id, self.occupants[index].course.at(time_ms).ground.translation.y);
        self.characters().filter(move |other| {
            let is_level = (other.course.at(time_ms).ground.translation.y - floor).abs() < 1.5;
            other.id != *id && other.course.state(time_ms).is_visible && is_level
        })
    }

    /// Where the others come to rest.
    pub(super) fn bystanders(&self, index: usize, time_ms: f64) -> Vec<Bystander> {
        self.others(index, time_ms).map(|it| footprint(&it.id, &it.course, it.course.last_ms(time_ms))).collect()
    }

    /// The first other character that the one on `course` would come too near before that other has come to rest,
    /// as the ground that it covers around that moment.
    pub(super) fn collision(&self, index: usize, course: &Course, from_ms: f64) -> Option<Bystander> {
        let id = &self.occupants[index].id;
        let collisions = self.others(index, from_ms).filter_map(|other| {
            let last_ms = other.course.last_ms(from_ms);
            let theirs = |time_ms: f64| footprint(&other.id, &other.course, time_ms);
            let gap = |time_ms: f64| {
                let (own, theirs) = (footprint(id, course, time_ms), theirs(time_ms));
                let nearest = NEAREST / (2.0 * RADIUS) * (own.radius + theirs.radius);
                theirs.distance(own.ends[0].midpoint(own.ends[1])) + theirs.radius - nearest
            };
            // Two who start out close may stay so.
            let least = (gap(from_ms) - 0.06).min(0.0);
            let times = course.moves(from_ms).chain(other.course.moves(from_ms)).flat_map(|span| {
                let samples = ((span.end - span.start) / SAMPLE_MS).ceil().min(MOST_SAMPLES);
                (0..=samples as u32).map(move |count| span.start + (span.end - span.start) * f64::from(count) / samples)
            });
            let at_ms = times.filter(|&ms| ms < last_ms && gap(ms) < least).reduce(f64::min)?;
            let ends = [at_ms, at_ms + 900.0].map(|ms| theirs(ms).ends[1]);
            Some((at_ms, Bystander { ends, radius: 1.3 * theirs(at_ms).radius, ..theirs(at_ms) }))
        });
        collisions.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, bystander)| bystander)
    }
}

impl Planner<'_> {
    /// Walks to the best of `goals`, and lets `arrive` add what is done at the goal of that index, which it returns.
    /// `place` is what the goals are around.
    pub(super) fn travel(
        &mut self,
        chart: &mut Chart,
        place: Vec2,
        goals: &[Goal],
        arrive: impl Fn(&mut Journey, usize),
    ) -> Result<usize> {
        let (start, standing) = (self.journey.end().spot.position, chart.bystanders.len());
        let mut in_the_way = None;
        for wait_ms in WAITS_MS {
            chart.bystanders.truncate(standing);
            for _ in 0..=DETOURS {
                let Some((path, goal)) = route(chart, start, goals) else {
                    if in_the_way.is_none() {
                        return Err(obstruction(chart, start, place, goals));
                    }
                    break;
                };
                let mut journey = self.journey.clone();
                journey.walk(self.body, &path, goals[goal].end);
                arrive(&mut journey, goal);
                let mut course = Course::clone(&self.blocking.occupants[self.index].course);
                course.add(self.start_ms + wait_ms, 0, Change::Travel(Arc::new(journey.clone()), None));
                let Some(other) = self.blocking.collision(self.index, &course, self.start_ms) else {
                    (self.journey, self.start_ms) = (journey, self.start_ms + wait_ms);
                    return Ok(goal);
                };
                in_the_way = Some(other.id.clone());
                chart.bystanders.push(other);
            }
        }
        Err(format!("it would run into `{}`", in_the_way.unwrap_or_default()))
    }
}

/// Why there is no route.
fn obstruction(chart: &Chart, start: Vec2, place: Vec2, goals: &[Goal]) -> String {
    let blocker = |point: Vec2| chart.nearest(point).filter(|(room, _)| *room < chart.radius).map(|(_, id)| id);
    let free = goals.iter().filter(|goal| chart.is_free(goal.approach));
    let Some(goal) = free.min_by(|a, b| a.penalty.total_cmp(&b.penalty)) else {
        let best = goals.iter().min_by(|a, b| a.penalty.total_cmp(&b.penalty)).map_or(place, |goal| goal.approach);
        return blocker(best)
            .map_or("there is no room to stand there".into(), |id| format!("`{id}` leaves no room to stand there"));
    };
    let mut line = chart.line(start, goal.approach).skip_while(|point| !chart.is_free(*point));
    let what = line.find_map(blocker).or(blocker(start)).map_or("something".into(), |id| format!("`{id}`"));
    format!("{what} is in the way, and no way round is {:.2} m wide", 2.0 * chart.radius)
}
