//! Keyframed animation of a model's own nodes and morphs, as glTF stores it.

use glam::{Quat, Vec3, Vec4};

use crate::Transform;

#[derive(Clone, Debug, Default)]
pub struct Clip {
    pub name: String,
    pub channels: Vec<Channel>,
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub property: Property,
    pub interpolation: Interpolation,
    /// Seconds, ascending.
    pub times: Vec<f32>,
    /// Flat, in glTF's order: a cubic spline has in-tangent, value and out-tangent for each key.
    pub values: Vec<f32>,
}

/// What a channel drives: a node by its index in the skeleton, or morphs by their model-wide indices.
#[derive(Clone, Debug, PartialEq)]
pub enum Property {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    Morphs(Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

impl Clip {
    /// Seconds.
    pub fn duration(&self) -> f32 {
        self.channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max)
    }

    /// Overwrites what the clip drives with its values at `seconds`; everything else is left alone.
    /// [`crate::Keyframes`] does this much faster for nodes.
    pub fn sample(&self, seconds: f32, locals: &mut [Transform], morph_weights: &mut [f32]) {
        for channel in &self.channels {
            let Some(cursor) = Cursor::new(channel, seconds, Edge::Leaving) else { continue };
            match channel.property {
                Property::Translation(node) if node < locals.len() => locals[node].translation = cursor.vec3(),
                Property::Rotation(node) if node < locals.len() => locals[node].rotation = cursor.quat(),
                Property::Scale(node) if node < locals.len() => locals[node].scale = cursor.vec3(),
                Property::Morphs(ref morphs) => {
                    for (component, &morph) in morphs.iter().enumerate() {
                        if let Some(weight) = morph_weights.get_mut(morph) {
                            *weight = cursor.component(component, morphs.len());
                        }
                    }
                }
                _ => {}
            }
        }
    }
}

impl Channel {
    /// A rotation, or a translation or scale with a `w` of 0.
    pub(crate) fn node_value(&self, seconds: f32, edge: Edge) -> Vec4 {
        match (Cursor::new(self, seconds, edge), &self.property) {
            (Some(cursor), Property::Rotation(_)) => cursor.quat().into(),
            (Some(cursor), _) => cursor.vec3().extend(0.0),
            (None, _) => Vec4::ZERO,
        }
    }
}

/// Which side of a jump is meant, at the very time of one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Edge {
    Arriving,
    Leaving,
}

/// A place between two keys.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub before: usize,
    pub after: usize,
    /// 0 at `before`, 1 at `after`.
    pub fraction: f32,
}

impl Span {
    /// `None` if there are no times.
    #[inline]
    pub fn find(times: &[f32], seconds: f32, edge: Edge) -> Option<Span> {
        let last = times.len().checked_sub(1)?;
        let passed =
            times.partition_point(|&time| if edge == Edge::Leaving { time <= seconds } else { time < seconds });
        let (before, after) = (passed.saturating_sub(1), passed.min(last));
        let length = times[after] - times[before];
        Some(Span { before, after, fraction: if length > 0.0 { (seconds - times[before]) / length } else { 0.0 } })
    }
}

/// A [`Span`] of a channel.
struct Cursor<'a> {
    channel: &'a Channel,
    before: usize,
    after: usize,
    fraction: f32,
}

impl<'a> Cursor<'a> {
    fn new(channel: &'a Channel, seconds: f32, edge: Edge) -> Option<Self> {
        let Span { before, after, fraction } = Span::find(&channel.times, seconds, edge)?;
        Some(Cursor { channel, before, after, fraction })
    }

    fn stored(&self, element: usize, component: usize, width: usize) -> f32 {
        self.channel.values.get(element * width + component).copied().unwrap_or(0.0)
    }

    fn component(&self, component: usize, width: usize) -> f32 {
        let at = |element| self.stored(element, component, width);
        let t = self.fraction;
        match self.channel.interpolation {
            Interpolation::Step => at(self.before),
            Interpolation::Linear => at(self.before) * (1.0 - t) + at(self.after) * t,
            Interpolation::CubicSpline => {
                let span = self.channel.times[self.after] - self.channel.times[self.before];
                let (from, to) = (3 * self.before, 3 * self.after);
                crate::curve::hermite(at(from + 1), at(from + 2) * span, at(to + 1), at(to) * span, t)
            }
        }
    }

    fn vec3(&self) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|component| self.component(component, 3)))
    }

    fn quat(&self) -> Quat {
        let unit = |parts: [f32; 4]| Quat::from_vec4(Vec4::from_array(parts).normalize_or(Vec4::W));
        if self.channel.interpolation == Interpolation::Linear {
            let key = |element| unit([0, 1, 2, 3].map(|component| self.stored(element, component, 4)));
            key(self.before).slerp(key(self.after), self.fraction)
        } else {
            unit([0, 1, 2, 3].map(|component| self.component(component, 4)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn morph_at(interpolation: Interpolation, values: &[f32], seconds: f32) -> f32 {
        let channel = Channel {
            property: Property::Morphs(vec![0]),
            interpolation,
            times: vec![1.0, 3.0],
            values: values.into(),
        };
        let mut weights = [9.0];
        Clip { name: String::new(), channels: vec![channel] }.sample(seconds, &mut [], &mut weights);
        weights[0]
    }

    #[test]
    fn each_interpolation_gives_its_own_value() {
        assert_eq!(morph_at(Interpolation::Step, &[0.0, 1.0], 2.5), 0.0);
        assert_eq!(morph_at(Interpolation::Linear, &[0.0, 1.0], 2.5), 0.75);
        // Halfway, plus an eighth of the out-tangent times the 2 s span.
        assert_eq!(morph_at(Interpolation::CubicSpline, &[0.0, 0.0, 1.0, 0.0, 1.0, 0.0], 2.0), 0.75);
    }

    #[test]
    fn times_outside_the_keys_hold_the_ends() {
        assert_eq!(morph_at(Interpolation::Linear, &[0.25, 1.0], 0.0), 0.25);
        assert_eq!(morph_at(Interpolation::Linear, &[0.25, 1.0], 7.0), 1.0);
    }
}
