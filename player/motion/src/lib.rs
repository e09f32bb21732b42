//! The normalised humanoid and the maths that moves it.
//!
//! Nothing here knows a file format, a clock or one particular rig. Time is given, in milliseconds, and randomness
//! comes from seeds.

mod action_units;
mod arm;
mod armature;
mod body;
mod bone;
mod clip;
pub mod curve;
mod expression;
mod face_map;
mod foot;
pub mod form;
mod hand;
mod ik;
mod keyframes;
mod landmark;
mod locals;
mod locomotion;
#[deny(clippy::wildcard_enum_match_arm)]
mod movement;
mod performer;
mod phases;
mod pose;
mod retarget;
mod rig;
mod secondary;
mod shape;
mod skeleton;
mod spline;
mod style;
mod top;
mod trunk;

pub use armature::Armature;
pub use body::Body;
pub use bone::{Bone, BoneSet, PerBone, Side};
pub use clip::{Channel, Clip, Interpolation, Property};
pub use expression::{Expression, FaceControl, FaceUnit, Viseme};
pub use face_map::{Compound, FaceHints, Override};
pub use form::{Form, Hand};
pub use ik::Limb;
pub use keyframes::Keyframes;
pub use locals::Locals;
pub use locomotion::{Carriage, FOLLOW_THROUGH_MS, Grasp, Journey, Repose, Seat, Situation, Spot};
pub use movement::{Animation, Influence, Movement, PictureTarget, Role, Target};
pub use performer::{Liveliness, Performer, Surroundings, Utterance, Voice, seed_of};
pub use phases::Phases;
pub use pose::{Joints, Pose};
pub use retarget::{BoundClip, NothingToMove};
pub use rig::{EyeRange, EyeReach, Rig, RigError};
pub use secondary::{Collider, Constraint, Secondary, Solid, SpringJoint, Tie};
pub use shape::{Shape, Slice};
pub use skeleton::{Node, Skeleton, Transform};
pub use style::{Habit, Style};
pub use top::Top;
