//! The bones of the normalised humanoid, which are those of VRM 1.0.

use std::ops::{BitAnd, BitOr};

macro_rules! bones {
    ($($bone:ident $name:literal $parent:ident,)*) => {
        /// A humanoid bone. Parents come before their children.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Bone { $($bone,)* }

        impl Bone {
            pub const COUNT: usize = 55;
            pub const ALL: [Bone; Bone::COUNT] = [$(Bone::$bone,)*];
            const NAMES: [&str; Bone::COUNT] = [$($name,)*];
            const PARENTS: [Bone; Bone::COUNT] = [$(Bone::$parent,)*];
        }
    };
}

bones! {
    Hips "hips" Hips,
    Spine "spine" Hips,
    Chest "chest" Spine,
    UpperChest "upperChest" Chest,
    Neck "neck" UpperChest,
    Head "head" Neck,
    LeftEye "leftEye" Head,
    RightEye "rightEye" Head,
    Jaw "jaw" Head,
    LeftUpperLeg "leftUpperLeg" Hips,
    LeftLowerLeg "leftLowerLeg" LeftUpperLeg,
    LeftFoot "leftFoot" LeftLowerLeg,
    LeftToes "leftToes" LeftFoot,
    RightUpperLeg "rightUpperLeg" Hips,
    RightLowerLeg "rightLowerLeg" RightUpperLeg,
    RightFoot "rightFoot" RightLowerLeg,
    RightToes "rightToes" RightFoot,
    LeftShoulder "leftShoulder" UpperChest,
    LeftUpperArm "leftUpperArm" LeftShoulder,
    LeftLowerArm "leftLowerArm" LeftUpperArm,
    LeftHand "leftHand" LeftLowerArm,
    LeftThumbMetacarpal "leftThumbMetacarpal" LeftHand,
    LeftThumbProximal "leftThumbProximal" LeftThumbMetacarpal,
    LeftThumbDistal "leftThumbDistal" LeftThumbProximal,
    LeftIndexProximal "leftIndexProximal" LeftHand,
    LeftIndexIntermediate "leftIndexIntermediate" LeftIndexProximal,
    LeftIndexDistal "leftIndexDistal" LeftIndexIntermediate,
    LeftMiddleProximal "leftMiddleProximal" LeftHand,
    LeftMiddleIntermediate "leftMiddleIntermediate" LeftMiddleProximal,
    LeftMiddleDistal "leftMiddleDistal" LeftMiddleIntermediate,
    LeftRingProximal "leftRingProximal" LeftHand,
    LeftRingIntermediate "leftRingIntermediate" LeftRingProximal,
    LeftRingDistal "leftRingDistal" LeftRingIntermediate,
    LeftLittleProximal "leftLittleProximal" LeftHand,
    LeftLittleIntermediate "leftLittleIntermediate" LeftLittleProximal,
    LeftLittleDistal "leftLittleDistal" LeftLittleIntermediate,
    RightShoulder "rightShoulder" UpperChest,
    RightUpperArm "rightUpperArm" RightShoulder,
    RightLowerArm "rightLowerArm" RightUpperArm,
    RightHand "rightHand" RightLowerArm,
    RightThumbMetacarpal "rightThumbMetacarpal" RightHand,
    RightThumbProximal "rightThumbProximal" RightThumbMetacarpal,
    RightThumbDistal "rightThumbDistal" RightThumbProximal,
    RightIndexProximal "rightIndexProximal" RightHand,
    RightIndexIntermediate "rightIndexIntermediate" RightIndexProximal,
    RightIndexDistal "rightIndexDistal" RightIndexIntermediate,
    RightMiddleProximal "rightMiddleProximal" RightHand,
    RightMiddleIntermediate "rightMiddleIntermediate" RightMiddleProximal,
    RightMiddleDistal "rightMiddleDistal" RightMiddleIntermediate,
    RightRingProximal "rightRingProximal" RightHand,
    RightRingIntermediate "rightRingIntermediate" RightRingProximal,
    RightRingDistal "rightRingDistal" RightRingIntermediate,
    RightLittleProximal "rightLittleProximal" RightHand,
    RightLittleIntermediate "rightLittleIntermediate" RightLittleProximal,
    RightLittleDistal "rightLittleDistal" RightLittleIntermediate,
}

impl Bone {
    /// The VRM 1.0 name, such as `leftUpperArm`.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The bone with this VRM 1.0 name, in any letter case.
    pub fn from_name(name: &str) -> Option<Bone> {
        Self::ALL.into_iter().find(|bone| bone.name().eq_ignore_ascii_case(name))
    }

    pub fn parent(self) -> Option<Bone> {
        (self != Bone::Hips).then(|| Self::PARENTS[self as usize])
    }

    /// Whether a model must have this bone to count as a humanoid.
    pub fn is_required(self) -> bool {
        matches!(self, Bone::Hips | Bone::Spine | Bone::Head)
            || Side::BOTH.iter().any(|side| {
                [side.upper_arm(), side.lower_arm(), side.hand(), side.upper_leg(), side.lower_leg(), side.foot()]
                    .contains(&self)
            })
    }

    pub fn is_finger(self) -> bool {
        Side::BOTH.iter().any(|side| side.fingers().contains(self))
    }
}

macro_rules! sided_bones {
    ($($method:ident: $left:ident $right:ident,)*) => {
        $(pub fn $method(self) -> Bone { self.pick(Bone::$left, Bone::$right) })*
    };
}

/// The character's own left or right. Its left is +X.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Left, Side::Right];

    /// The sign of X on this side.
    pub fn sign(self) -> f32 {
        self.pick(1.0, -1.0)
    }

    pub fn opposite(self) -> Side {
        self.pick(Side::Right, Side::Left)
    }

    pub(crate) fn pick<T>(self, left: T, right: T) -> T {
        if self == Side::Left { left } else { right }
    }

    sided_bones! {
        eye: LeftEye RightEye,
        shoulder: LeftShoulder RightShoulder,
        upper_arm: LeftUpperArm RightUpperArm,
        lower_arm: LeftLowerArm RightLowerArm,
        hand: LeftHand RightHand,
        upper_leg: LeftUpperLeg RightUpperLeg,
        lower_leg: LeftLowerLeg RightLowerLeg,
        foot: LeftFoot RightFoot,
        toes: LeftToes RightToes,
    }

    /// The three bones of a finger, from the hand outward. Finger 0 is the thumb and 4 the little finger.
    pub fn finger(self, finger: usize) -> [Bone; 3] {
        let first = self.hand() as usize + 1 + 3 * finger;
        [Bone::ALL[first], Bone::ALL[first + 1], Bone::ALL[first + 2]]
    }

    pub fn fingers(self) -> BoneSet {
        BoneSet::span(self.finger(0)[0], self.finger(4)[2])
    }

    /// From the clavicle to the fingertips.
    pub fn arm(self) -> BoneSet {
        BoneSet::span(self.shoulder(), self.finger(4)[2])
    }

    /// From the clavicle to the wrist.
    pub(crate) fn arm_without_fingers(self) -> BoneSet {
        BoneSet::span(self.shoulder(), self.hand())
    }

    pub fn leg(self) -> BoneSet {
        BoneSet::span(self.upper_leg(), self.toes())
    }
}

/// A set of bones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BoneSet(u64);

impl BoneSet {
    pub const EMPTY: BoneSet = BoneSet(0);
    pub const ALL: BoneSet = BoneSet((1 << Bone::COUNT) - 1);
    pub(crate) const LEGS: BoneSet = BoneSet::span(Bone::LeftUpperLeg, Bone::RightToes);

    /// The bones from `first` to `last` in the order of [`Bone::ALL`].
    pub const fn span(first: Bone, last: Bone) -> BoneSet {
        BoneSet((2 << last as u32) - (1 << first as u32))
    }

    pub fn contains(self, bone: Bone) -> bool {
        self.0 & (1 << bone as u32) != 0
    }

    pub fn insert(&mut self, bone: Bone) {
        self.0 |= 1 << bone as u32;
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Parents before children.
    pub fn iter(self) -> impl Iterator<Item = Bone> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let bone = Bone::ALL.get(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(*bone)
        })
    }
}

impl BitOr for BoneSet {
    type Output = BoneSet;

    fn bitor(self, other: BoneSet) -> BoneSet {
        BoneSet(self.0 | other.0)
    }
}

impl BitAnd for BoneSet {
    type Output = BoneSet;

    fn bitand(self, other: BoneSet) -> BoneSet {
        BoneSet(self.0 & other.0)
    }
}

/// One value for each bone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PerBone<T>(pub [T; Bone::COUNT]);

impl<T: Copy> PerBone<T> {
    pub const fn splat(value: T) -> Self {
        PerBone([value; Bone::COUNT])
    }
}

impl<T> std::ops::Index<Bone> for PerBone<T> {
    type Output = T;

    fn index(&self, bone: Bone) -> &T {
        &self.0[bone as usize]
    }
}

impl<T> std::ops::IndexMut<Bone> for PerBone<T> {
    fn index_mut(&mut self, bone: Bone) -> &mut T {
        &mut self.0[bone as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parents_come_first() {
        assert!(Bone::ALL.iter().all(|bone| bone.parent().is_none_or(|parent| parent < *bone)));
    }

    #[test]
    fn a_finger_is_found_by_its_number() {
        let names = Side::Right.finger(1).map(Bone::name);
        assert_eq!(names, ["rightIndexProximal", "rightIndexIntermediate", "rightIndexDistal"]);
        assert_eq!(Side::Left.arm().iter().count(), 19);
    }
}
