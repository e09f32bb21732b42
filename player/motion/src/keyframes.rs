//! A clip's nodes made ready to play: straight lines between keys, for four nodes at a time.
//!
//! Steps become two keys at one time, curves and wide turns gain keys, and what never moves has none.

use std::collections::BTreeMap;

use glam::Vec4;

use crate::clip::{Edge, Span};
use crate::locals::{lerp, normalize, transpose};
use crate::{Channel, Clip, Locals, Property, Skeleton};

/// How far a straight line may stray from the clip: a share of a channel's range, or half of an angle in radians.
const STRAY: f32 = 4e-4;
/// A share of a value that is lost in an exporter's rounding.
const ROUNDING: f32 = 4e-6;
/// The time between two keys is halved at most so often, and less often where a clip would outgrow so many keys.
const HALVINGS: u32 = 6;
const MOST_KEYS: usize = 2 << 20;

#[derive(Debug, Default)]
pub struct Keyframes {
    first: Locals,
    groups: Vec<Group>,
    /// For each quartet, 1 for a node that the clip drives and 0 for the others.
    driven: Vec<Vec4>,
}

/// All that has keys at the same times, which in most clips is everything.
#[derive(Debug, Default)]
struct Group {
    /// Seconds.
    times: Vec<f32>,
    /// Which quartets, and for each time the values of each.
    rotations: (Vec<usize>, Vec<[Vec4; 4]>),
    translations: (Vec<usize>, Vec<[Vec4; 3]>),
    scales: (Vec<usize>, Vec<[Vec4; 3]>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Aspect {
    Translation,
    Rotation,
    Scale,
}

impl Keyframes {
    /// For the skeleton that the clip was made for.
    pub fn new(clip: &Clip, skeleton: &Skeleton) -> Keyframes {
        let driven = clip.channels.iter().filter_map(target).map(|(node, _)| (node, node));
        let pairs: Vec<_> = driven.filter(|&(node, _)| node < skeleton.nodes.len()).collect();
        Keyframes::carried_over(clip, skeleton, skeleton, &pairs)
    }

    /// Each of `pairs` is a node of `source`, and the node of `player` that takes its whole transform.
    pub(crate) fn carried_over(
        clip: &Clip,
        source: &Skeleton,
        player: &Skeleton,
        pairs: &[(usize, usize)],
    ) -> Keyframes {
        let keyed = clip.channels.iter().filter(|channel| !channel.times.is_empty());
        let channels: BTreeMap<_, _> = keyed.filter_map(|channel| Some((target(channel)?, channel))).collect();
        let mut first = Locals::at_rest(player);
        let mut driven = vec![Vec4::ZERO; first.quartets.len()];
        let mut lanes: BTreeMap<(usize, Aspect), [Option<&Channel>; 4]> = BTreeMap::new();
        for &(from, to) in pairs {
            first.set(to, source.nodes[from].rest);
            driven[to / 4][to % 4] = 1.0;
            for aspect in [Aspect::Translation, Aspect::Rotation, Aspect::Scale] {
                lanes.entry((to / 4, aspect)).or_default()[to % 4] = channels.get(&(from, aspect)).copied();
            }
        }
        let key_count: usize = lanes.values().flatten().flatten().map(|channel| channel.times.len()).sum();
        let halvings = (MOST_KEYS / key_count.max(1)).checked_ilog2().unwrap_or(0).min(HALVINGS);

        let mut by_times: BTreeMap<Vec<u32>, Vec<Track>> = BTreeMap::new();
        for ((quartet, aspect), channels) in lanes {
            let own = &mut first.quartets[quartet];
            let parts: &mut [Vec4] = match aspect {
                Aspect::Translation => &mut own.translation,
                Aspect::Rotation => &mut own.rotation,
                Aspect::Scale => &mut own.scale,
            };
            let rest = transpose(std::array::from_fn(|part| parts.get(part).copied().unwrap_or_default()));
            let track = Track::trace(quartet, aspect, channels, rest, halvings);
            let Some((_, values)) = track.keys.first() else { continue };
            parts.copy_from_slice(&transpose(*values)[..parts.len()]);
            if track.keys.iter().any(|(_, other)| !is_near(values, other, &track.rounding)) {
                by_times.entry(track.keys.iter().map(|(time, _)| time.to_bits()).collect()).or_default().push(track);
            }
        }
        Keyframes { first, groups: by_times.values().map(|tracks| Group::new(tracks)).collect(), driven }
    }

    /// The memory that its keys take.
    pub fn bytes(&self) -> usize {
        let group = |it: &Group| {
            let values = size_of_val(&it.rotations.1[..]) + size_of_val(&it.translations.1[..]);
            size_of::<Group>() + size_of_val(&it.times[..]) + values + size_of_val(&it.scales.1[..])
        };
        size_of_val(&self.first.quartets[..]) + self.groups.iter().map(group).sum::<usize>()
    }

    /// The pose at the start, for [`Keyframes::sample`] to work on.
    pub fn first(&self) -> Locals {
        self.first.clone()
    }

    /// Moves `sample`, which has come from [`Keyframes::first`], to the time `seconds`.
    pub fn sample(&self, seconds: f32, sample: &mut Locals) {
        let quartets = &mut sample.quartets[..];
        for group in &self.groups {
            let Some(span) = Span::find(&group.times, seconds, Edge::Leaving) else { continue };
            between(&group.rotations, span, |at, value| quartets[at].rotation = normalize(value));
            between(&group.translations, span, |at, value| quartets[at].translation = value);
            between(&group.scales, span, |at, value| quartets[at].scale = value);
        }
    }

    /// Moves the nodes of `locals` that the clip drives toward `sample`, by `weight` from 0 to 1.
    pub fn blend(&self, sample: &Locals, weight: f32, locals: &mut Locals) {
        for ((own, to), &driven) in locals.quartets.iter_mut().zip(&sample.quartets).zip(&self.driven) {
            if weight >= 1.0 && driven == Vec4::ONE {
                *own = *to;
            } else if driven != Vec4::ZERO {
                own.blend(to, driven * weight);
            }
        }
    }
}

fn target(channel: &Channel) -> Option<(usize, Aspect)> {
    match channel.property {
        Property::Translation(node) => Some((node, Aspect::Translation)),
        Property::Rotation(node) => Some((node, Aspect::Rotation)),
        Property::Scale(node) => Some((node, Aspect::Scale)),
        Property::Morphs(_) => None,
    }
}

#[inline(always)]
fn between<const N: usize>(
    (quartets, values): &(Vec<usize>, Vec<[Vec4; N]>),
    span: Span,
    mut write: impl FnMut(usize, [Vec4; N]),
) {
    let row = |key: usize| &values[key * quartets.len()..][..quartets.len()];
    for ((&quartet, from), to) in quartets.iter().zip(row(span.before)).zip(row(span.after)) {
        write(quartet, lerp(from, to, Vec4::splat(span.fraction)));
    }
}

impl Group {
    /// There is at least one track, and all have the same times.
    fn new(tracks: &[Track]) -> Group {
        fn table<const N: usize>(tracks: &[Track], aspect: Aspect) -> (Vec<usize>, Vec<[Vec4; N]>) {
            let chosen = || tracks.iter().filter(move |track| track.aspect == aspect);
            let values = (0..tracks[0].keys.len()).flat_map(|key| chosen().map(move |it| transpose(it.keys[key].1)));
            let values = values.map(|parts| std::array::from_fn(|part| parts[part]));
            (chosen().map(|track| track.quartet).collect(), values.collect())
        }
        Group {
            times: tracks[0].keys.iter().map(|(time, _)| *time).collect(),
            rotations: table(tracks, Aspect::Rotation),
            translations: table(tracks, Aspect::Translation),
            scales: table(tracks, Aspect::Scale),
        }
    }
}

/// One aspect of one quartet, as it is traced from the clip. Its values are by node.
struct Track<'a> {
    quartet: usize,
    aspect: Aspect,
    channels: [Option<&'a Channel>; 4],
    rest: [Vec4; 4],
    /// For each node, the differences that are no movement, and those that are not worth a key.
    rounding: [f32; 4],
    stray: [f32; 4],
    keys: Vec<(f32, [Vec4; 4])>,
}

fn is_near(a: &[Vec4; 4], b: &[Vec4; 4], tolerances: &[f32; 4]) -> bool {
    (0..4).all(|lane| a[lane].distance(b[lane]) <= tolerances[lane])
}

impl<'a> Track<'a> {
    fn trace(
        quartet: usize,
        aspect: Aspect,
        channels: [Option<&'a Channel>; 4],
        rest: [Vec4; 4],
        halvings: u32,
    ) -> Track<'a> {
        let mut track = Track { quartet, aspect, channels, rest, rounding: [0.0; 4], stray: [0.0; 4], keys: vec![] };
        for (lane, channel) in channels.into_iter().enumerate() {
            let Some(channel) = channel else { continue };
            let values = channel.times.iter().map(|&time| channel.node_value(time, Edge::Leaving));
            let (low, high) = values.fold((Vec4::MAX, Vec4::MIN), |(low, high), it| (low.min(it), high.max(it)));
            track.rounding[lane] = ROUNDING * low.abs().max(high.abs()).length();
            track.stray[lane] = STRAY * if aspect == Aspect::Rotation { 1.0 } else { low.distance(high) };
        }
        track.stray = std::array::from_fn(|lane| track.stray[lane].max(track.rounding[lane]).max(ROUNDING));

        let mut times: Vec<f32> = channels.iter().flatten().flat_map(|channel| &channel.times).copied().collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        for time in times {
            track.reach(time, halvings);
            let leaving = track.at(time, Edge::Leaving);
            if track.keys.last().is_some_and(|(_, arrived)| !is_near(arrived, &leaving, &track.rounding)) {
                track.keys.push((time, leaving));
            }
        }
        track
    }

    /// Of the two quaternions for a rotation, it gives the one nearer to the last key's.
    fn at(&self, seconds: f32, edge: Edge) -> [Vec4; 4] {
        std::array::from_fn(|lane| {
            let value = self.channels[lane].map_or(self.rest[lane], |channel| channel.node_value(seconds, edge));
            match self.keys.last() {
                _ if self.aspect != Aspect::Rotation => value,
                Some((_, last)) if last[lane].dot(value) < 0.0 => -value.normalize_or(Vec4::W),
                _ => value.normalize_or(Vec4::W),
            }
        })
    }

    /// Adds a key at `time`, and before it those that are needed to follow the clip there.
    fn reach(&mut self, time: f32, halvings: u32) {
        let values = self.at(time, Edge::Arriving);
        if let Some(&(last_time, last)) = self.keys.last().filter(|_| halvings > 0) {
            // A straight line between two rotations is right in its middle, however far off it is elsewhere.
            let strays = [0.25, 0.75].into_iter().any(|share| {
                let line = lerp(&last, &values, Vec4::splat(share));
                let line = if self.aspect == Aspect::Rotation { line.map(Vec4::normalize_or_zero) } else { line };
                !is_near(&line, &self.at(last_time + (time - last_time) * share, Edge::Arriving), &self.stray)
            });
            let middle = last_time.midpoint(time);
            if strays && last_time < middle && middle < time {
                self.reach(middle, halvings - 1);
                return self.reach(time, halvings - 1);
            }
        }
        self.keys.push((time, values));
    }
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;
    use crate::Interpolation;
    use crate::locals::tests::{any_skeleton, any_transform, degrees_between};

    fn any_channel(property: Property, interpolation: Interpolation, random: &mut fastrand::Rng) -> Channel {
        // On a coarse grid, so that some keys fall together.
        let mut times: Vec<f32> = (0..random.usize(1..6)).map(|_| random.u8(0..12) as f32 / 4.0).collect();
        times.sort_by(f32::total_cmp);
        let is_cubic = interpolation == Interpolation::CubicSpline;
        let values = (0..times.len() * if is_cubic { 3 } else { 1 }).flat_map(|index| {
            let (it, size) = (any_transform(random), if is_cubic && index % 3 != 1 { 0.3 } else { 1.0 });
            match property {
                // A cubic spline takes the long way between opposite quaternions, and turns wildly on it.
                Property::Rotation(_) if is_cubic => ((it.rotation * 0.5 + Quat::IDENTITY) * size).to_array().to_vec(),
                Property::Rotation(_) => it.rotation.to_array().to_vec(),
                _ => (it.translation * size).to_array().to_vec(),
            }
        });
        Channel { values: values.collect(), property, interpolation, times }
    }

    #[test]
    fn every_kind_of_channel_plays_as_it_is_written() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..30 {
            let (skeleton, mut clip) = (any_skeleton(7, &mut random), Clip::default());
            let properties = [Property::Translation, Property::Rotation, Property::Scale];
            for property in (0..8).flat_map(|node| properties.map(|property| property(node))) {
                let kinds = [Interpolation::Step, Interpolation::Linear, Interpolation::CubicSpline];
                let kind = kinds.get(random.usize(..4));
                clip.channels.extend(kind.map(|&kind| any_channel(property, kind, &mut random)));
            }
            let keyframes = Keyframes::new(&clip, &skeleton);
            let mut sample = keyframes.first();
            for seconds in (-4..100).map(|index| index as f32 / 32.0).chain([0.7, 2.31, 0.01]) {
                let mut exact = skeleton.rest_locals();
                clip.sample(seconds, &mut exact, &mut []);
                keyframes.sample(seconds, &mut sample);
                for (node, exact) in exact.iter().enumerate() {
                    let own = sample.get(node);
                    assert!(degrees_between(own.rotation, exact.rotation) < 0.1, "{seconds}: {own:?} {exact:?}");
                    assert!(own.translation.distance(exact.translation) < 3e-3, "{seconds}: {own:?} {exact:?}");
                    assert!(own.scale.distance(exact.scale) < 3e-3, "{seconds}: {own:?} {exact:?}");
                }
            }
        }
    }

    #[test]
    fn what_stands_still_has_no_keys_and_what_is_not_driven_is_not_blended() {
        let mut random = fastrand::Rng::with_seed(4);
        let (source, player) = (any_skeleton(3, &mut random), any_skeleton(6, &mut random));
        let (times, values) = (vec![0.0, 1.0], vec![1.0, 2.0, 3.0, 1.0, 2.0, 3.0]);
        let still = Channel { property: Property::Translation(2), interpolation: Interpolation::Linear, times, values };
        let clip = Clip { channels: vec![still], ..Clip::default() };
        let keyframes = Keyframes::carried_over(&clip, &source, &player, &[(2, 5)]);
        assert!(keyframes.groups.is_empty());

        let mut locals = Locals::at_rest(&source);
        locals.quartets.push(locals.quartets[0]);
        let before = locals.clone();
        keyframes.blend(&keyframes.first(), 1.0, &mut locals);
        assert!(locals.get(5).translation.distance(glam::vec3(1.0, 2.0, 3.0)) < 1e-6);
        assert!(degrees_between(locals.get(5).rotation, source.nodes[2].rest.rotation) < 1e-3);
        assert_eq!(locals.get(4).translation, before.get(4).translation);
    }
}
