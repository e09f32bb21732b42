//! Where the slides, the presenters and the camera are. Lengths are metres.

use pml_schema::xml::Element;

/// The id of the object that shows the slides.
pub(super) const SLIDE: &str = "slide";
/// The picture on a bundled panel.
const PANEL: [f32; 2] = [1.92, 1.08];
/// Of a camera that stands still. From so far, depth shifts nothing onto the slide.
const DISTANCE: f32 = 6.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Beside,
    Corner,
    Slide,
}

pub(super) struct Staging {
    /// The panel, and the camera if the default one will not do.
    pub things: Vec<Element>,
    /// Each presenter's `position` and `scale`.
    pub spots: Vec<(String, Option<f32>)>,
    /// Whether they share one spot, so that only the speaker shows.
    pub takes_turns: bool,
}

impl Layout {
    /// For so many presenters, in pictures that are `aspect` times as wide as high.
    pub fn stage(self, presenters: usize, aspect: f32) -> Staging {
        let point = |x: f32, y: f32, z: f32| format!("{x:.3} {y:.3} {z:.3}");
        let panel = |x, y, z, scale: f32| {
            let panel = Element::new("object").with("id", SLIDE).with("src", "builtin:panel");
            panel.with("position", point(x, y, z)).with("scale", format!("{scale:.4}"))
        };
        // It sees `height` at z = 0, round `y`.
        let camera = |y: f32, height: f32| {
            let camera = Element::new("camera").with("id", "view").with("position", point(0.0, y, DISTANCE));
            camera
                .with("lookAt", point(0.0, y, 0.0))
                .with("fov", format!("{:.3}", 2.0 * (height / 2.0 / DISTANCE).atan().to_degrees()))
        };
        let is_pair = presenters == 2 && self == Layout::Beside;
        let (things, spots) = match (self, aspect < 1.0) {
            (Layout::Beside, false) => {
                let scale = if is_pair { 1.3 } else { 1.15 };
                let panel = panel(-0.72 - scale * PANEL[0] / 2.0, 1.42, -0.1, scale);
                (vec![panel], vec![(point(0.0, 0.0, 0.0), None), (point(0.85, 0.0, 0.0), None)])
            }
            (Layout::Beside, true) => {
                let (scale, x) = if is_pair { (0.88, 0.38) } else { (0.72, 0.0) };
                let panel = panel(0.0, 2.02 + scale * PANEL[1] / 2.0, -0.1, scale);
                (vec![panel], vec![(point(-x, 0.0, 0.0), None), (point(x, 0.0, 0.0), None)])
            }
            // The presenter is shrunk, since a slide that towered over one of full size would reach the room's ceiling.
            (Layout::Corner, is_portrait) => {
                const SMALL: f32 = 0.55;
                let (foot, column, margin) = (0.43, 0.66, 0.05);
                let width = if is_portrait { 1.5 } else { (1.6 * aspect).max(2.0) };
                let height = width / aspect;
                let room = match is_portrait {
                    true => [width - 2.0 * margin, height - 0.75],
                    false => [width - column - margin, 0.8 * height],
                };
                let scale = (room[0] / PANEL[0]).min(room[1] / PANEL[1]);
                let y = foot + height - margin - room[1] / 2.0;
                let panel = panel(margin + (room[0] - width) / 2.0, y, 0.0, scale);
                (
                    vec![panel, camera(foot + height / 2.0, height)],
                    vec![(point((width - column) / 2.0, 0.0, 0.0), Some(SMALL))],
                )
            }
            (Layout::Slide, _) => {
                let height = PANEL[1].max(PANEL[0] / aspect);
                (vec![panel(0.0, 1.5, 0.0, 1.0), camera(1.5, height)], vec![(point(0.0, 0.0, -0.5), None)])
            }
        };
        let spots = (0..presenters).map(|index| spots[if is_pair { index } else { 0 }].clone()).collect();
        Staging { things, spots, takes_turns: presenters > 1 && !is_pair }
    }
}
