//! A gesture, posture or idle as keys in body space, which fit any humanoid.
//!
//! Everything is written for the leading side and mirrored for the other: a vector is (outward, up, forward), where
//! outward is the side of the arm in question or, for the trunk, of the leading arm. Lengths are body centimetres, of
//! which an arm has 52, and angles are degrees.

use glam::{Vec2, Vec3, vec3};

use crate::{Expression, Phases, Side};

/// Each part that has keys is taken over from whatever else moves it, and given back at the end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Form {
    pub phases: Phases,
    /// Which hand leads unless the action says otherwise.
    pub hand: Hand,
    pub arm: Vec<Key<ArmPose>>,
    /// The other arm's own part. Without one it mirrors `arm` for [`Hand::Both`], and is otherwise left free.
    pub other_arm: Vec<Key<ArmPose>>,
    /// Bend forward, turn outward, lean outward; shared along the spine.
    pub torso: Vec<Key<Vec3>>,
    /// Nod down, turn outward, tilt outward; shared by neck and head.
    pub head: Vec<Key<Vec3>>,
    /// Down and outward, relative to the head. The eyes leave their target for this.
    pub eyes: Vec<Key<Vec2>>,
    pub stance: Vec<Key<Stance>>,
    /// Where a posture's leading foot steps, outward and forward from beside the other. `None` leaves it in its place.
    pub step: Option<Vec2>,
    pub face: Vec<Key<Expression>>,
    /// A bundled prop that is in the leading hand from `ready` to `relax`.
    pub prop: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Key<T> {
    /// On the natural timeline of [`Form::phases`]; ascending.
    pub time_ms: u32,
    pub value: T,
}

/// The times of the first and the last key, if there are any.
pub fn span<T>(keys: &[Key<T>]) -> Option<(u32, u32)> {
    Some((keys.first()?.time_ms, keys.last()?.time_ms))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hand {
    Left,
    #[default]
    Right,
    /// The right leads.
    Both,
}

impl Hand {
    pub(crate) fn includes(self, side: Side) -> bool {
        self == Hand::Both || self == side.pick(Hand::Left, Hand::Right)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ArmPose {
    pub landmark: Landmark,
    /// From the landmark to `contact`.
    pub offset: Vec3,
    pub contact: Contact,
    pub touches: Touches,
    /// Where the palm faces. The wrist goes as far as a wrist can.
    pub palm: Vec3,
    /// Where the fingers would point if straight; `None` is along the forearm.
    pub fingers: Option<Vec3>,
    /// A further bend of the wrist, toward the palm.
    pub wrist: f32,
    pub shape: HandShape,
    /// How far the elbow swings out and up from where it would hang.
    pub elbow: f32,
    /// The clavicle's own lift and forward roll, on top of what the arm's reach gives it.
    pub shoulder: Vec2,
}

impl ArmPose {
    /// Hanging at the side.
    pub const REST: ArmPose = ArmPose {
        landmark: Landmark::Rest,
        offset: Vec3::ZERO,
        contact: Contact::Wrist,
        touches: Touches::Nothing,
        palm: vec3(-1.0, 0.0, -0.2),
        fingers: None,
        wrist: 3.0,
        shape: HandShape::RELAXED,
        elbow: 0.0,
        shoulder: Vec2::ZERO,
    };
}

/// A place on the body. Offsets and directions turn with the part of the trunk or head that carries it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmark {
    /// Where the wrist hangs at rest.
    Rest,
    Shoulder,
    /// On the front of the torso, in the middle.
    Chest,
    Belly,
    /// On the side of the torso, at the top of the pelvis.
    Hip,
    /// On the back of the pelvis, in the middle.
    Back,
    Chin,
    Mouth,
    /// On the face, between the eyes.
    Eyes,
    Forehead,
    Crown,
    Ear,
    Nape,
}

/// The point of the hand that a key places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contact {
    Wrist,
    /// The skin in the middle of the palm.
    Palm,
    IndexTip,
}

/// What a hand lies on. Whatever gap or overlap its key leaves on one body is taken out in each frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touches {
    Nothing,
    /// The head or the torso, whichever has the landmark.
    Body,
    OtherArm,
    /// With the side of the palm.
    OtherHand,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HandShape {
    /// For index, middle, ring and little finger: the bend at the knuckle, the bend at the middle joint (the last joint
    /// follows it), and the spread toward the thumb.
    pub fingers: [Vec3; 4],
    /// The swing across the palm, the spread away from the index finger, and the curl of the outer joints.
    pub thumb: Vec3,
}

impl HandShape {
    /// As in captured people who stand and talk: the fingers lie together, each a little more curled than the last.
    pub const RELAXED: HandShape = HandShape {
        fingers: [vec3(12.0, 16.0, -2.0), vec3(19.0, 19.0, -3.0), vec3(19.0, 30.0, -4.0), vec3(19.0, 27.0, -5.0)],
        thumb: vec3(19.0, -6.0, 15.0),
    };
    pub const POINTING: HandShape = HandShape {
        fingers: [vec3(6.0, 4.0, 4.0), vec3(62.0, 92.0, 0.0), vec3(72.0, 95.0, 1.0), vec3(78.0, 92.0, 2.0)],
        thumb: vec3(36.0, -4.0, 34.0),
    };
    pub const OPEN: HandShape = HandShape {
        fingers: [vec3(4.0, 8.0, 4.0), vec3(8.0, 12.0, 0.0), vec3(11.0, 16.0, -4.0), vec3(12.0, 18.0, -9.0)],
        thumb: vec3(6.0, 4.0, 6.0),
    };

    pub(crate) fn lerp(&self, to: &HandShape, amount: f32) -> HandShape {
        HandShape {
            fingers: std::array::from_fn(|finger| self.fingers[finger].lerp(to.fingers[finger], amount)),
            thumb: self.thumb.lerp(to.thumb, amount),
        }
    }
}

/// What the pelvis and the feet do. The feet stay where they are planted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stance {
    pub shift: Vec3,
    /// Tip forward, turn outward, drop the outer side.
    pub pelvis: Vec3,
    /// For the leading foot, then the other: positive lifts the toes, negative the heel.
    pub feet: Vec2,
}
