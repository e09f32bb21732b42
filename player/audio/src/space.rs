//! Where sounds come from: one of kira's spatial tracks for each element that has something to play.

use std::f32::consts::FRAC_PI_8;
use std::time::Duration;

use glam::{Quat, Vec3};
use kira::backend::Backend;
use kira::listener::ListenerHandle;
use kira::track::{SpatialTrackBuilder, SpatialTrackHandle};
use kira::{AudioManager, Decibels, Tween};
use pml_messages::{Frame, Id};

/// How much of a sound depends on its direction. The rest reaches both ears from anywhere.
const STRENGTH: f32 = 0.8;
/// Portrait lenses are narrow, so the picture's sides are heard this many times further out than they are.
const WIDENING: f32 = 2.0;
/// Nothing is quieter for its distance up to this, in metres, nor until this far behind what the camera looks at.
const NEAR: f32 = 4.0;
const BEHIND_FOCUS: f32 = 2.0;
/// Kira is given directions only, so far away that the width of its listener's head does not count.
const FAR: f32 = 1000.0;
const GLIDE: Duration = Duration::from_millis(120);

/// How each element of a frame is heard from its camera.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hearing(Vec<(Id, Bearing)>);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Bearing {
    /// A level unit vector. The listener faces -Z, with +X on the right.
    direction: Vec3,
    gain: f32,
}

impl Bearing {
    const AHEAD: Bearing = Bearing { direction: Vec3::NEG_Z, gain: 1.0 };

    /// Makes up for what kira takes from the nearer ear of a sound in front, so that none is quieter or can clip.
    fn volume(self) -> Decibels {
        let facing = self.direction.x.abs() * FRAC_PI_8.cos() + self.direction.z.abs() * FRAC_PI_8.sin();
        Decibels(20.0 * (self.gain / (1.0 - STRENGTH * (1.0 - facing) / 2.0)).log10())
    }
}

impl Hearing {
    /// Takes the places and the view of `frame`, and says whether anything has changed.
    pub fn update(&mut self, frame: &Frame) -> bool {
        let to_focus = frame.view.look_at - frame.view.position;
        let forward = to_focus.with_y(0.0).normalize_or(Vec3::NEG_Z);
        let near = NEAR.max(to_focus.length() + BEHIND_FOCUS);
        let bearings = frame.emitters.iter().map(|(id, place)| {
            let offset = *place - frame.view.position;
            let direction = Vec3::new(WIDENING * offset.dot(forward.cross(Vec3::Y)), 0.0, -offset.dot(forward));
            let gain = near / offset.length().max(near);
            (id, Bearing { direction: direction.normalize_or(Vec3::NEG_Z), gain: if gain > 0.0 { gain } else { 1.0 } })
        });
        let has_changed = self.0.len() != frame.emitters.len()
            || bearings.clone().zip(&self.0).any(|((id, bearing), last)| bearing != last.1 || !Id::ptr_eq(id, &last.0));
        if has_changed {
            self.0.clear();
            self.0.extend(bearings.map(|(id, bearing)| (id.clone(), bearing)));
        }
        has_changed
    }

    /// Becomes `other`, in the memory that it has.
    pub fn copy_from(&mut self, other: &Hearing) {
        self.0.clone_from(&other.0);
    }

    fn of(&self, element: &Id) -> Option<Bearing> {
        self.0.iter().find(|(id, _)| id == element).map(|(_, bearing)| *bearing)
    }
}

struct SpatialTrack {
    element: Id,
    track: SpatialTrackHandle,
    /// `None` until a frame has had the element.
    bearing: Option<Bearing>,
}

pub(crate) struct Space {
    listener: Option<ListenerHandle>,
    hearing: Hearing,
    sources: Vec<SpatialTrack>,
}

impl Space {
    pub fn new(manager: &mut AudioManager<impl Backend>) -> Self {
        let listener = manager.add_listener(Vec3::ZERO, Quat::IDENTITY).ok();
        Self { listener, hearing: Hearing::default(), sources: Vec::new() }
    }

    /// `None` if kira has no room for another.
    pub fn track(&mut self, manager: &mut AudioManager<impl Backend>, element: &Id) -> Option<&mut SpatialTrackHandle> {
        if self.sources.iter().all(|source| source.element != *element) {
            let bearing = self.hearing.of(element);
            let first = bearing.unwrap_or(Bearing::AHEAD);
            let builder = SpatialTrackBuilder::new().sound_capacity(crate::mixer::SOUND_CAPACITY).sub_track_capacity(1);
            let builder = builder.attenuation_function(None).spatialization_strength(STRENGTH).volume(first.volume());
            let track = manager.add_spatial_sub_track(self.listener.as_ref()?, first.direction * FAR, builder).ok()?;
            self.sources.push(SpatialTrack { element: element.clone(), track, bearing });
        }
        self.sources.iter_mut().find(|source| source.element == *element).map(|source| &mut source.track)
    }

    pub fn hear(&mut self, hearing: &Hearing) {
        self.hearing.copy_from(hearing);
        for source in &mut self.sources {
            let Some(bearing) = hearing.of(&source.element).filter(|&it| Some(it) != source.bearing) else { continue };
            let duration = if source.bearing.replace(bearing).is_some() { GLIDE } else { Duration::ZERO };
            let tween = Tween { duration, ..Tween::default() };
            source.track.set_position(bearing.direction * FAR, tween);
            source.track.set_volume(bearing.volume(), tween);
        }
    }

    /// Frees the tracks that have nothing left to play.
    pub fn tidy(&mut self) {
        self.sources.retain(|source| source.track.num_sounds() > 0);
    }
}
