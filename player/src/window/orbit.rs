//! The user's turn, shift and zoom of the view, kept on top of whatever the stage's camera does.

use glam::{Quat, Vec2, Vec3};
use pml_messages::View;

/// The view stops short of the poles, where up has no meaning.
const STEEPEST: f32 = 1.45;
/// Metres above the floor.
const LOWEST: f32 = 0.05;

#[derive(Default)]
pub(super) struct Orbit {
    /// Around and up, in radians.
    turn: Vec2,
    /// Right and up, in heights of the picture.
    shift: Vec2,
    /// The logarithm of the factor on the distance.
    zoom: f32,
    is_moved: bool,
}

impl Orbit {
    /// `drag` is in heights of the window, right and down.
    pub fn turn(&mut self, drag: Vec2) {
        self.turn += Vec2::new(-drag.x, drag.y) * std::f32::consts::PI;
        self.turn.y = self.turn.y.clamp(-STEEPEST, STEEPEST);
        self.is_moved = true;
    }

    pub fn shift(&mut self, drag: Vec2) {
        self.shift += Vec2::new(-drag.x, drag.y) * self.zoom.exp();
        self.is_moved = true;
    }

    pub fn zoom(&mut self, notches: f32) {
        self.zoom = (self.zoom - 0.1 * notches).clamp(-2.0, 2.0);
        self.is_moved = true;
    }

    pub fn apply(&self, view: View) -> View {
        let arm = view.position - view.look_at;
        let (true, Some(direction)) = (self.is_moved, arm.try_normalize()) else { return view };
        let around = direction.x.atan2(direction.z) + self.turn.x;
        let up = (direction.y.clamp(-1.0, 1.0).asin() + self.turn.y).clamp(-STEEPEST, STEEPEST);
        let world_from_view = Quat::from_rotation_y(around) * Quat::from_rotation_x(-up);
        let height = 2.0 * arm.length() * (view.fov / 2.0).tan();
        let look_at = view.look_at + world_from_view * (self.shift * height).extend(0.0);
        let position = look_at + world_from_view * Vec3::Z * arm.length() * self.zoom.exp();
        View { position: position.with_y(position.y.max(LOWEST)), look_at, ..view }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dragging_right_by_half_a_height_shows_the_characters_right_side() {
        let view = View { position: Vec3::new(0.0, 1.0, 2.0), look_at: Vec3::Y, fov: 0.5 };
        let mut orbit = Orbit::default();
        assert_eq!(orbit.apply(view), view);
        orbit.turn(Vec2::new(0.5, 0.0));
        assert!(orbit.apply(view).position.distance(Vec3::new(-2.0, 1.0, 0.0)) < 1e-5);
        orbit.turn(Vec2::new(0.0, -9.0));
        assert_eq!(orbit.apply(view).position.y, LOWEST);
    }
}
