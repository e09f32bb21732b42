//! One person's manner of standing and talking.

/// What has no unit is a factor, with 1 for the usual.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub stance: Habit,
    /// How far the body sways, and how often it shifts its weight.
    pub restlessness: f32,
    /// How quickly it does so, and how quick its beats are.
    pub pace: f32,
    pub head_motion: f32,
    pub gesture_size: f32,
    pub gesture_rate: f32,
    /// From 0 to 1: the shares of beats that take both hands, and that the left hand leads.
    pub both_hands: f32,
    pub left_hand: f32,
}

/// The stance that a person keeps coming back to, which is on the left leg.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Habit {
    /// Body centimetres by which each foot stands further out than the hip joint, and the right one ahead of the left.
    pub width: f32,
    pub stagger: f32,
    /// Degrees by which the left and the right foot turn out.
    pub toes: [f32; 2],
    /// How far the weight is on that leg.
    pub weight: f32,
}

impl Habit {
    /// The mean stances of the captured women and of the captured men.
    pub const NARROW: Habit = Habit { width: -1.0, stagger: -1.0, toes: [14.0, 14.0], weight: 1.15 };
    pub const WIDE: Habit = Habit { width: 3.1, stagger: 5.6, toes: [10.5, 22.0], weight: 0.78 };
}

impl Style {
    pub const USUAL: Style = Style {
        stance: Habit { width: 0.5, stagger: 2.0, toes: [12.0, 17.0], weight: 0.9 },
        restlessness: 1.0,
        pace: 1.0,
        head_motion: 1.0,
        gesture_size: 1.0,
        gesture_rate: 1.0,
        both_hands: 0.5,
        left_hand: 0.3,
    };
}
