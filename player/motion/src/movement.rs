//! The kinds of thing that a character can be asked to play, and how.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::{BoundClip, Expression, Form, Hand, Phases};

/// A source of motion on a track. To add one, add a variant here and one to the performer's `Playback`. Wherever
/// the kinds are told apart the match is exhaustive, so the compiler names each place that must decide about it.
#[derive(Clone, Debug)]
pub enum Movement {
    Form(Arc<Form>),
    Clip(Arc<BoundClip>),
    Face(Arc<Expression>),
    /// The rest are worked out from a target.
    Gaze,
    Point,
    Reach,
    /// Faces the target with head and trunk; the feet stay.
    Turn,
}

impl Movement {
    /// The phases at the movement's natural length.
    pub fn phases(&self) -> Phases {
        match self {
            Movement::Form(form) => form.phases,
            Movement::Clip(clip) => Phases::even(clip.duration_ms()),
            Movement::Face(_) => Phases::held(350, 2000, 500),
            Movement::Gaze => Phases::held(300, 1500, 0),
            Movement::Turn => Phases::held(600, 2000, 0),
            Movement::Point | Movement::Reach => {
                Phases { ready: 480, stroke_start: 480, stroke: 750, stroke_end: 850, relax: 1500, end: 2200 }
            }
        }
    }

    pub fn needs_target(&self) -> bool {
        match self {
            Movement::Gaze | Movement::Point | Movement::Reach | Movement::Turn => true,
            Movement::Form(_) | Movement::Clip(_) | Movement::Face(_) => false,
        }
    }
}

/// What a gaze, a point or a reach is aimed at.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// A character (its eyes), object, target or camera, wherever it is at the moment.
    Element(Arc<str>),
    ActiveCamera,
    /// World space.
    Point(Vec3),
    Picture(Arc<PictureTarget>),
}

/// A place on the picture that an object shows.
#[derive(Clone, Debug, PartialEq)]
pub struct PictureTarget {
    pub object: Arc<str>,
    /// The middle of its canvas, and the canvas's sides across and down, in the space of its model.
    pub canvas: [Vec3; 3],
    /// Fractions across and down the picture.
    pub at: [f32; 2],
    /// The picture's width over its height. `None` stands for whichever is shown.
    pub aspect: Option<f32>,
}

impl PictureTarget {
    /// In world space. `shown` is the aspect of the picture that the object shows now.
    pub fn locate(&self, world_from_object: glam::Affine3A, shown: Option<f32>) -> Vec3 {
        let [across, down] = [self.canvas[1], self.canvas[2]].map(|side| world_from_object.transform_vector3(side));
        // A picture of another shape is fitted into the canvas.
        let wider = self.aspect.or(shown).map_or(1.0, |aspect| aspect * down.length() / across.length());
        world_from_object.transform_point3(self.canvas[0])
            + across * (self.at[0] - 0.5) * wider.min(1.0)
            + down * (self.at[1] - 0.5) / wider.max(1.0)
    }
}

/// What an animation is to the character: `release` and `hold` go by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Gesture,
    Face,
    Posture,
    Gaze,
    Idle,
}

/// How much of the body a gaze turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Influence {
    /// As much as the angle calls for.
    Natural,
    Eyes,
    Head,
    Shoulders,
    Waist,
    /// As for the waist, and the stage turns the feet.
    Body,
}

impl Influence {
    /// A gaze that is `ready` when all of that has turned, and ends when it has turned back.
    pub fn phases(self) -> Phases {
        let turn_ms = match self {
            Influence::Eyes => 150,
            Influence::Natural | Influence::Head => 550,
            Influence::Shoulders => 800,
            Influence::Waist | Influence::Body => 950,
        };
        Phases::held(turn_ms, 2 * turn_ms + 1000, turn_ms)
    }
}

/// A movement and the manner of playing it.
#[derive(Clone, Debug)]
pub struct Animation {
    /// The gesticon entry or clip, as the trace lists it.
    pub name: Arc<str>,
    pub movement: Movement,
    pub role: Role,
    /// 1 to 8; `None` takes the usual track for the role and for what moves.
    pub track: Option<u8>,
    /// When its phases fall, over all repeats. `end` is its duration.
    pub phases: Phases,
    /// 1 is as written.
    pub intensity: f32,
    pub hand: Option<Hand>,
    /// How much of the movement plays, from 0 to 1.
    pub portion: f32,
    pub reverse: bool,
    /// At least 1. A clip repeats whole; a form repeats its stroke.
    pub repeat: u32,
    /// Keeps the peak after the end, until released or replaced by the next held animation of its role.
    pub hold: bool,
    /// Held as the new resting state: no stop ends it, and those that begin together stay together.
    pub is_shift: bool,
    /// Of a gaze.
    pub influence: Option<Influence>,
    /// Of a gaze: degrees below its target, and to the left of it.
    pub aside: Vec2,
    /// Nobody asked for it by name, so on its track it gives way to whatever was asked for.
    pub automatic: bool,
    /// Of what accompanies speech: the `expressiveness` above which it plays. Its size follows that amount too.
    pub threshold: Option<f32>,
    /// It has no form to keep, as a beat has none, so its hands may stray far from the keys.
    pub is_loose: bool,
    /// Of a face: it comes and goes as fast as its phases say, even at once.
    pub is_exact: bool,
}

impl Animation {
    /// Plays `movement` once, as written.
    pub fn new(name: impl Into<Arc<str>>, movement: Movement, role: Role) -> Animation {
        Animation {
            name: name.into(),
            phases: movement.phases(),
            movement,
            role,
            track: None,
            intensity: 1.0,
            hand: None,
            portion: 1.0,
            reverse: false,
            repeat: 1,
            hold: false,
            is_shift: false,
            influence: None,
            aside: Vec2::ZERO,
            automatic: false,
            threshold: None,
            is_loose: false,
            is_exact: false,
        }
    }

    /// The track that it plays on.
    pub fn track(&self) -> u8 {
        self.track.unwrap_or(match &self.movement {
            _ if self.role == Role::Posture => 1,
            _ if self.role == Role::Idle => 2,
            Movement::Form(form) if form.arm.is_empty() && !form.head.is_empty() => 7,
            Movement::Point | Movement::Reach => 6,
            Movement::Form(_) | Movement::Clip(_) | Movement::Face(_) | Movement::Gaze | Movement::Turn => 5,
        })
    }

    /// The phases at natural speed, with `portion`, `reverse` and `repeat` taken into account.
    pub fn natural_phases(&self) -> Phases {
        let once = self.movement.phases();
        let portion = |ms: u32| ((ms as f32 * self.portion).round() as u32).max(1);
        match self.movement {
            Movement::Clip(_) => Phases::even(portion(once.end).saturating_mul(self.repeat)),
            Movement::Form(_) => {
                let mut points = once.points();
                if self.reverse {
                    points.reverse();
                    points = points.map(|point| once.end - point);
                }
                let stroke = points[4] - points[2];
                let played = if stroke == 0 { 0 } else { portion(stroke) };
                let all =
                    played.saturating_add((played + REPEAT_RETURN_MS).saturating_mul(self.repeat.saturating_sub(1)));
                points[3] = points[3].min(points[2] + played);
                for point in &mut points[4..] {
                    *point = (*point - stroke).saturating_add(all);
                }
                Phases::from_points(points)
            }
            Movement::Face(_) | Movement::Gaze | Movement::Point | Movement::Reach | Movement::Turn => once,
        }
    }
}

/// The time that a repeated stroke takes to go back to its beginning.
pub(crate) const REPEAT_RETURN_MS: u32 = 260;
