//! The eight priority tracks: which animations are running, in the order in which they win.

use std::collections::BTreeMap;

use glam::Vec3;
use ordered_float::OrderedFloat;

use super::envelope::{Envelope, Part};
use super::layer::{Layer, Playback, Request};
use super::{Liveliness, strength};
use crate::{Animation, Body, PerBone, Role, Target};

/// An animation that begins within this time of another's end starts from where that one was.
const HAND_OVER_MS: f64 = 300.0;
/// Longer than any retraction and hand-over together.
const LOOK_AHEAD_MS: f64 = 1500.0;

#[derive(Debug, Default)]
pub(super) struct Tracks {
    /// By start, and then by arrival.
    waiting: BTreeMap<(OrderedFloat<f64>, u64), Request>,
    arrivals: u64,
    /// Winners last. Some have yet to begin.
    layers: Vec<Layer>,
}

fn rank(request: &Request) -> (u8, bool, f64) {
    (request.animation.track(), !request.animation.automatic, request.start_ms)
}

impl Tracks {
    pub fn add(&mut self, request: Request) {
        self.arrivals += 1;
        self.waiting.insert((OrderedFloat(request.start_ms), self.arrivals), request);
    }

    /// Ends the owner's animations, and forgets those that would begin later.
    pub fn stop(&mut self, owner: u64, at_ms: f64) {
        self.waiting.retain(|_, request| request.owner != owner);
        self.layers.retain(|layer| layer.request.owner != owner || layer.request.start_ms < at_ms);
        let ends = |layer: &&mut Layer| layer.request.owner == owner && !layer.request.animation.is_shift;
        self.layers.iter_mut().filter(ends).for_each(|layer| layer.finish(at_ms));
    }

    /// The owner's animations that would begin from `at_ms` on begin `by_ms` later. Those under way hold for that long.
    pub fn delay(&mut self, owner: u64, at_ms: f64, by_ms: f64, now_ms: f64) {
        let is_to_come = |request: &Request| request.owner == owner && request.start_ms >= at_ms;
        let later: Vec<_> = self.waiting.extract_if(.., |_, request| is_to_come(request)).map(|(_, it)| it).collect();
        let admitted = self.layers.extract_if(.., |layer| is_to_come(&layer.request)).map(|layer| layer.request);
        for request in admitted.collect::<Vec<_>>().into_iter().chain(later) {
            self.add(Request { start_ms: request.start_ms + by_ms, ..request });
        }
        for layer in self.layers.iter_mut().filter(|layer| layer.request.owner == owner) {
            let phases = layer.request.animation.phases;
            // A clip has no hold to draw out.
            if !matches!(layer.playback, Playback::Clip(_)) && layer.elapsed(at_ms) < phases.relax as f32 {
                layer.end_after(phases.end.saturating_add(by_ms as u32), now_ms);
            }
        }
    }

    /// Gives the owner's animation of this name and start a new length.
    pub fn shorten(&mut self, owner: u64, name: &str, start_ms: f64, dur_ms: u32, now_ms: f64) {
        let is_meant =
            |it: &Request| it.owner == owner && *it.animation.name == *name && (it.start_ms - start_ms).abs() < 0.5;
        self.waiting
            .values_mut()
            .filter(|it| is_meant(it))
            .for_each(|request| request.animation.phases.end_hold(dur_ms, 0));
        self.layers
            .iter_mut()
            .filter(|layer| is_meant(&layer.request))
            .for_each(|layer| layer.end_after(dur_ms, now_ms));
    }

    /// Ends what was asked for in this role, or in any, before `at_ms`. Gestures and idles end only if they are held.
    pub fn release(&mut self, role: Option<Role>, at_ms: f64) {
        let ends = |Request { animation, start_ms, .. }: &Request| {
            let lasts = animation.hold || matches!(animation.role, Role::Gaze | Role::Face | Role::Posture);
            lasts && !animation.automatic && role.is_none_or(|role| role == animation.role) && *start_ms < at_ms
        };
        self.waiting.retain(|_, request| !ends(request));
        self.layers.iter_mut().filter(|layer| ends(&layer.request)).for_each(|layer| layer.finish(at_ms));
    }

    /// The animations that the next [`Tracks::admit`] takes.
    pub fn due(&mut self, now_ms: f64) -> impl Iterator<Item = &mut Animation> {
        let due = self.waiting.values_mut().take_while(move |request| request.start_ms <= now_ms + LOOK_AHEAD_MS);
        due.map(|request| &mut request.animation)
    }

    /// Makes layers of the requests that are about to begin.
    pub fn admit(
        &mut self,
        now_ms: f64,
        body: &Body,
        liveliness: &Liveliness,
        locate: &dyn Fn(&Target) -> Option<Vec3>,
    ) {
        while let Some(first) = self.waiting.first_entry().filter(|it| it.get().start_ms <= now_ms + LOOK_AHEAD_MS) {
            let mut request = first.remove();
            if let Some(threshold) = request.animation.threshold {
                if liveliness.expressiveness <= threshold {
                    continue;
                }
                if request.animation.role != Role::Posture {
                    request.animation.intensity *= 0.3 + 0.7 * strength(liveliness.expressiveness);
                }
            }
            let place = self.layers.partition_point(|layer| rank(&layer.request) <= rank(&request));
            let target = request.target.as_ref().and_then(locate);
            self.layers.insert(place, Layer::new(request, body, liveliness.variation, target));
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
            self.layers[index].advance(last_ms, now_ms, locate);
        }
        self.layers.retain(|layer| !layer.is_over(now_ms));
    }

    /// When the next held animation of its kind began, if the layer is held and one has.
    fn replaced_at(&self, index: usize, now_ms: f64) -> Option<f64> {
        let Layer { request, held: true, .. } = &self.layers[index] else { return None };
        let kind = |request: &Request| (request.animation.role, request.animation.automatic);
        let follows = |other: usize| {
            let next = &self.layers[other].request;
            (next.start_ms, other) > (request.start_ms, index)
                && !(next.animation.is_shift && next.start_ms == request.start_ms)
        };
        let (_, next) = self.layers.iter().enumerate().find(|&(other, layer)| {
            layer.held && layer.request.start_ms <= now_ms && kind(&layer.request) == kind(request) && follows(other)
        })?;
        Some(next.request.start_ms)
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
        let track = layer.request.animation.track();
        let beneath = self.layers[..index].iter().rev().take_while(|other| other.request.animation.track() == track);
        let later = beneath.filter(|other| other.request.start_ms > layer.request.start_ms && other.held);
        let successor_is_coming = self.layers[index + 1..].iter().chain(later).any(|next| {
            next.envelopes[part as usize].is_some_and(|taking| {
                let start_ms = next.request.start_ms;
                taking.released_at.is_none()
                    && (layer.request.start_ms..=layer.end_ms() + HAND_OVER_MS).contains(&start_ms)
                    && now_ms < start_ms + f64::from(taking.attack_to)
                    && (!matches!(part, Part::Face | Part::Eyes)
                        || next.request.animation.role == layer.request.animation.role)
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
                let bones = match &layer.playback {
                    Playback::Clip(play) => play.clip.bones & part.bones(),
                    Playback::Gesture(_) | Playback::Aim(_) if part != Part::Face => part.bones(),
                    Playback::Gesture(_) | Playback::Aim(_) | Playback::Face(_) | Playback::Look => continue,
                };
                bones.iter().for_each(|bone| winners[bone] = layer.request.animation.track());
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
        self.layers.iter().filter(move |layer| layer.request.start_ms <= now_ms)
    }
}
