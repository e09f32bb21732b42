//! The eight priority tracks: which animations are running, in the order in which they win.

use glam::Vec3;

use super::envelope::{Envelope, Part};
use super::layer::{Content, Layer, Order};
use crate::{Animation, Body, PerBone, Role, Target};

/// An animation that begins within this time of another's end starts from where that one was.
const HAND_OVER_MS: f64 = 300.0;
/// Longer than any retraction and hand-over together.
const LOOK_AHEAD_MS: f64 = 1500.0;

#[derive(Debug, Default)]
pub(super) struct Tracks {
    /// Latest first.
    waiting: Vec<Order>,
    /// Winners last. Some have yet to begin.
    layers: Vec<Layer>,
}

fn rank(order: &Order) -> (u8, bool, f64) {
    (order.animation.track(), !order.animation.automatic, order.start_ms)
}

impl Tracks {
    pub fn add(&mut self, order: Order) {
        let place = self.waiting.partition_point(|other| other.start_ms > order.start_ms);
        self.waiting.insert(place, order);
    }

    /// Ends the owner's animations, and forgets those that would begin later.
    pub fn stop(&mut self, owner: u64, at_ms: f64) {
        self.waiting.retain(|order| order.owner != owner);
        self.layers.retain(|layer| layer.order.owner != owner || layer.order.start_ms < at_ms);
        let ends = |layer: &&mut Layer| layer.order.owner == owner && !layer.order.animation.is_shift;
        self.layers.iter_mut().filter(ends).for_each(|layer| layer.finish(at_ms));
    }

    /// The owner's animations that would begin from `at_ms` on begin `by_ms` later. Those under way hold for that long.
    pub fn delay(&mut self, owner: u64, at_ms: f64, by_ms: f64, now_ms: f64) {
        let is_to_come = |order: &Order| order.owner == owner && order.start_ms >= at_ms;
        let mut later: Vec<_> = self.waiting.extract_if(.., |order| is_to_come(order)).collect();
        later.reverse();
        let admitted = self.layers.extract_if(.., |layer| is_to_come(&layer.order)).map(|layer| layer.order);
        for order in admitted.collect::<Vec<_>>().into_iter().chain(later) {
            self.add(Order { start_ms: order.start_ms + by_ms, ..order });
        }
        for layer in self.layers.iter_mut().filter(|layer| layer.order.owner == owner) {
            let phases = layer.order.animation.phases;
            // A clip has no hold to draw out.
            if !matches!(layer.content, Content::Clip(_)) && layer.elapsed(at_ms) < phases.relax as f32 {
                layer.end_after(phases.end.saturating_add(by_ms as u32), now_ms);
            }
        }
    }

    /// Gives the owner's animation of this name and start a new length.
    pub fn shorten(&mut self, owner: u64, name: &str, start_ms: f64, dur_ms: u32, now_ms: f64) {
        let is_meant =
            |it: &Order| it.owner == owner && *it.animation.name == *name && (it.start_ms - start_ms).abs() < 0.5;
        self.waiting.iter_mut().filter(|it| is_meant(it)).for_each(|order| order.animation.phases.end_hold(dur_ms, 0));
        self.layers.iter_mut().filter(|layer| is_meant(&layer.order)).for_each(|layer| layer.end_after(dur_ms, now_ms));
    }

    /// Ends what was asked for in this role, or in any, before `at_ms`. Gestures and idles end only if they are held.
    pub fn release(&mut self, role: Option<Role>, at_ms: f64) {
        let ends = |Order { animation, start_ms, .. }: &Order| {
            let lasts = animation.hold || matches!(animation.role, Role::Gaze | Role::Face | Role::Posture);
            lasts && !animation.automatic && role.is_none_or(|role| role == animation.role) && *start_ms < at_ms
        };
        self.waiting.retain(|order| !ends(order));
        self.layers.iter_mut().filter(|layer| ends(&layer.order)).for_each(|layer| layer.finish(at_ms));
    }

    /// The animations that the next [`Tracks::admit`] takes.
    pub fn due(&mut self, now_ms: f64) -> impl Iterator<Item = &mut Animation> {
        let due = self.waiting.iter_mut().rev().take_while(move |order| order.start_ms <= now_ms + LOOK_AHEAD_MS);
        due.map(|order| &mut order.animation)
    }

    /// Makes layers of the orders that are about to begin.
    pub fn admit(&mut self, now_ms: f64, body: &Body, variation: f32, locate: &dyn Fn(&Target) -> Option<Vec3>) {
        while let Some(order) = self.waiting.pop_if(|order| order.start_ms <= now_ms + LOOK_AHEAD_MS) {
            let place = self.layers.partition_point(|layer| rank(&layer.order) <= rank(&order));
            let target = order.target.as_ref().and_then(locate);
            self.layers.insert(place, Layer::new(order, body, variation, target));
        }
    }

    pub fn advance(&mut self, last_ms: f64, now_ms: f64, locate: &dyn Fn(&Target) -> Option<Vec3>) {
        for index in 0..self.layers.len() {
            if let Some(at_ms) = self.replaced_at(index, now_ms) {
                self.layers[index].finish(at_ms);
            }
            for part in Part::ALL {
                self.release_when_due(index, part, last_ms, now_ms);
            }
            let layer = &mut self.layers[index];
            layer.target = layer.order.target.as_ref().and_then(locate).or(layer.target);
            if last_ms <= layer.order.start_ms {
                layer.choose_hand();
            }
            if now_ms >= layer.order.start_ms {
                layer.sample_clip(now_ms);
            }
        }
        self.layers.retain(|layer| !layer.is_over(now_ms));
    }

    /// When the next held animation of its kind began, if the layer is held and one has.
    fn replaced_at(&self, index: usize, now_ms: f64) -> Option<f64> {
        let Layer { order, held: true, .. } = &self.layers[index] else { return None };
        let kind = |order: &Order| (order.animation.role, order.animation.automatic);
        let follows = |other: usize| {
            let next = &self.layers[other].order;
            (next.start_ms, other) > (order.start_ms, index)
                && !(next.animation.is_shift && next.start_ms == order.start_ms)
        };
        let (_, next) = self.layers.iter().enumerate().find(|&(other, layer)| {
            layer.held && layer.order.start_ms <= now_ms && kind(&layer.order) == kind(order) && follows(other)
        })?;
        Some(next.order.start_ms)
    }

    fn release_when_due(&mut self, index: usize, part: Part, last_ms: f64, now_ms: f64) {
        let layer = &self.layers[index];
        let Some(envelope) = layer.envelopes[part as usize].filter(|envelope| envelope.released_at.is_none()) else {
            return;
        };
        let overdue_ms = f64::from(layer.elapsed(now_ms) - envelope.release_from);
        if layer.held || overdue_ms < 0.0 {
            return;
        }
        // What is automatic lies beneath on its track, but is waited for all the same.
        let track = layer.order.animation.track();
        let beneath = self.layers[..index].iter().rev().take_while(|other| other.order.animation.track() == track);
        let later = beneath.filter(|other| other.order.start_ms > layer.order.start_ms && other.held);
        let successor_is_coming = self.layers[index + 1..].iter().chain(later).any(|next| {
            next.envelopes[part as usize].is_some_and(|taking| {
                let start_ms = next.order.start_ms;
                taking.released_at.is_none()
                    && (layer.order.start_ms..=layer.end_ms() + HAND_OVER_MS).contains(&start_ms)
                    && now_ms < start_ms + f64::from(taking.attack_to)
                    && (!matches!(part, Part::Face | Part::Eyes)
                        || next.order.animation.role == layer.order.animation.role)
            })
        });
        if !successor_is_coming {
            let released_at = Some((now_ms - overdue_ms).max(last_ms));
            self.layers[index].envelopes[part as usize] = Some(Envelope { released_at, ..envelope });
        }
    }

    /// Each bone's winning track. The natural stance counts as track 1.
    pub fn winners(&self, now_ms: f64) -> PerBone<u8> {
        let mut winners = PerBone::splat(1);
        for layer in self.playing(now_ms) {
            for part in Part::ALL.into_iter().filter(|&part| layer.envelopes[part as usize].is_some()) {
                let bones = match &layer.content {
                    Content::Clip(play) => play.clip.bones & part.bones(),
                    Content::Face(_) | Content::Look => continue,
                    _ if part == Part::Face => continue,
                    _ => part.bones(),
                };
                bones.iter().for_each(|bone| winners[bone] = layer.order.animation.track());
            }
        }
        winners
    }

    /// The layers that have begun and are neither over nor stopped, winners last.
    pub fn playing(&self, now_ms: f64) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(move |layer| layer.is_playing(now_ms))
    }

    /// The layers that have begun, winners last.
    pub fn begun(&self, now_ms: f64) -> impl DoubleEndedIterator<Item = &Layer> + Clone {
        self.layers.iter().filter(move |layer| layer.order.start_ms <= now_ms)
    }
}
