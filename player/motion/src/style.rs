//! One person's manner of standing and talking.

/// All but the width and the two shares are factors, with 1 for the usual.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    /// Body centimetres by which each foot stands further out.
    pub stance_width: f32,
    /// How far the body sways, and how often it shifts its weight.
    pub restlessness: f32,
    /// How quickly it does so, and how quick its beats are.
    pub pace: f32,
    pub head_motion: f32,
    pub gesture_size: f32,
    pub gesture_rate: f32,
    /// The shares of beats that take both hands, and that the left hand leads.
    pub both_hands: f32,
    pub left_hand: f32,
}

impl Style {
    pub const USUAL: Style = Style {
        stance_width: 0.5,
        restlessness: 1.0,
        pace: 1.0,
        head_motion: 1.0,
        gesture_size: 1.0,
        gesture_rate: 1.0,
        both_hands: 0.5,
        left_hand: 0.3,
    };
}
