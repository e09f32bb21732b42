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
    /// The weight of the smile on a face that nothing else moves.
    pub resting_smile: f32,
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
    /// How trunk and hanging arms differ from the mean posture, in the body layer's channels: the hips' shift to the left
    /// and forward; bend, turn and lean of pelvis, torso and head; then for the left and the right arm the collarbone's
    /// lift and roll, the swing forward and outward, elbow, twist, wrist and curl. `fit/stance.py` prints what is amiss.
    pub posture: [f32; 27],
}

impl Habit {
    /// The mean stances of the captured women and of the captured men.
    #[rustfmt::skip]
    pub const NARROW: Habit = Habit { width: -0.8, stagger: -1.0, toes: [14.0, 14.0], weight: 1.0, posture: [
        -0.9, 1.5, 0.0, -0.8, -1.4, 1.8, 0.4, 2.1, 0.8, 0.8, -0.8,
        -3.1, 0.5, 10.0, 0.6, -15.5, -9.0, -1.2, 1.8,
        -3.8, -0.7, 4.5, -4.0, -9.5, -8.7, -2.0, 1.0,
    ] };
    #[rustfmt::skip]
    pub const WIDE: Habit = Habit { width: 3.3, stagger: 5.6, toes: [10.5, 22.0], weight: 0.78, posture: [
        -1.0, -3.8, 0.0, -0.8, 0.0, -3.7, -0.4, -0.5, 6.0, 2.0, 0.7,
        -0.3, 0.3, 6.0, 0.3, -3.8, 7.0, -1.2, 6.0,
        1.9, 2.8, 6.3, -0.6, -10.0, 10.5, -1.2, -2.0,
    ] };
    /// Between the two, with the arms a little further out for clothes that were not measured.
    #[rustfmt::skip]
    const MIDDLE: Habit = Habit { width: 0.5, stagger: 2.0, toes: [12.0, 17.0], weight: 0.9, posture: [
        -0.6, -1.0, 0.0, -0.8, -0.7, -1.0, 0.0, 0.8, 3.0, 1.4, 0.0,
        -1.5, 0.4, 6.0, 0.0, -8.0, -3.0, -2.0, 0.0,
        -1.0, 1.0, 4.0, -1.5, -8.0, 0.0, -3.0, -3.0,
    ] };

    /// With the back bent by so many degrees more, over hips that give way, and the head raised against it.
    pub fn stooped(mut self, degrees: f32) -> Habit {
        self.posture[1] -= 0.1 * degrees;
        self.posture[5] += degrees;
        self.posture[8] -= 0.9 * degrees;
        for arm in [11, 19] {
            self.posture[arm + 1] += 0.5 * degrees;
            self.posture[arm + 2] += 0.6 * degrees;
            self.posture[arm + 4] += 0.6 * degrees;
        }
        self
    }
}

impl Style {
    pub const USUAL: Style = Style {
        stance: Habit::MIDDLE,
        restlessness: 1.0,
        pace: 1.0,
        head_motion: 1.0,
        gesture_size: 1.0,
        gesture_rate: 1.0,
        both_hands: 0.5,
        left_hand: 0.3,
        resting_smile: 0.0,
    };
}
