//! Where the slides, the presenters and the camera are. Lengths are metres.

use pml_schema::xml::Element;

/// The id of the object that shows the slides.
pub(super) const SLIDE: &str = "slide";
/// The picture on a bundled panel.
const PANEL: [f32; 2] = [1.92, 1.08];
/// Of the camera. From so far, depth shifts nothing onto the slide.
const DISTANCE: f32 = 6.0;
/// The width that a presenter of full size needs for wide gestures.
const COLUMN: f32 = 1.45;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Beside,
    Corner,
    Slide,
}

/// The picture is measured at z = 0, where the presenters stand, and its middle is at x = 0.
pub(super) struct Staging {
    /// The height of the picture's lower edge, and the picture's width.
    foot: f32,
    width: f32,
    /// The middle of the panel, and its width.
    panel: [f32; 3],
    /// The x of each place for a presenter. If there are fewer than presenters, only the speaker shows.
    pub spots: Vec<f32>,
    /// Of the presenters. Beside a slide that dwarfed one of full size, the room would have no height left.
    pub scale: f32,
    /// How far the panel is behind the presenters, so that no hand goes through it.
    depth: f32,
    aspect: f32,
}

impl Staging {
    /// For so many presenters, in pictures that are `aspect` times as wide as high.
    pub fn new(layout: Layout, presenters: usize, aspect: f32) -> Staging {
        let tall = |width: f32| width * PANEL[1] / PANEL[0];
        let staging = |foot, width, panel, spots: &[f32], scale| Staging {
            foot,
            width,
            panel,
            spots: spots.into(),
            scale,
            depth: if layout == Layout::Slide { 0.0 } else { 0.1 },
            aspect,
        };
        // Spare height goes mostly below, down to a little of the floor.
        let foot_under = |top: f32, width: f32| (top - width / aspect).max(-0.3);
        match (layout, aspect < 1.0, presenters == 2) {
            (Layout::Slide, ..) => {
                let width = PANEL[0].max(PANEL[1] * aspect);
                staging(1.5 - width / aspect / 2.0, width, [0.0, 1.5, PANEL[0]], &[0.0], 1.0)
            }
            (Layout::Beside, false, true) => {
                let width = (2.0 * COLUMN + 2.3_f32).max(2.6 * aspect);
                staging(foot_under(2.55, width), width, [0.0, 1.55, 2.4], &[-1.9, 1.9], 1.0)
            }
            (Layout::Beside, false, false) => {
                let (slide, margin) = (2.0, 0.1);
                let whole = margin + slide + COLUMN;
                let width = whole.max(1.9 * aspect);
                staging(
                    foot_under(2.3, width),
                    width,
                    [margin + (slide - whole) / 2.0, 1.52, slide],
                    &[(whole - COLUMN) / 2.0],
                    1.0,
                )
            }
            (Layout::Beside, true, is_pair) => {
                let (slide, spots): (f32, &[f32]) = if is_pair { (2.0, &[-0.4, 0.4]) } else { (1.42, &[0.0]) };
                let top = 2.1 + tall(slide);
                let width = (slide + 0.1).max((top - 0.6) * aspect);
                staging(foot_under(top, width), width, [0.0, 1.98 + tall(slide) / 2.0, slide], spots, 1.0)
            }
            (Layout::Corner, is_portrait, _) => {
                let (scale, foot, margin) = if is_portrait { (0.62, 0.1, 0.04) } else { (0.52, 0.42, 0.05) };
                let width = if is_portrait { 1.3_f32.max(2.0 * aspect) } else { (1.6 * aspect).max(2.0) };
                let (height, column) = (width / aspect, COLUMN * scale);
                // Below the slide there is room for the subtitles, and in an upright picture for the presenter.
                let room = if is_portrait {
                    [width - 2.0 * margin, height - 1.2]
                } else {
                    [width - column - margin, 0.8 * height]
                };
                let slide = room[0].min(room[1] * PANEL[0] / PANEL[1]);
                let panel = [margin + (room[0] - width) / 2.0, foot + height - margin - room[1] / 2.0, slide];
                staging(foot, width, panel, &[(width - column) / 2.0], scale)
            }
        }
    }

    /// The panel and the camera.
    pub fn things(&self) -> [Element; 2] {
        let ([x, y, width], height) = (self.panel, self.width / self.aspect);
        let (middle, fov) = (self.foot + height / 2.0, 2.0 * (height / 2.0 / DISTANCE).atan().to_degrees());
        let panel = Element::new("object")
            .with("id", SLIDE)
            .with("src", "builtin:panel")
            .with("position", point([x, y, -self.depth]));
        let camera = Element::new("camera").with("id", "view").with("position", point([0.0, middle, DISTANCE]));
        [
            panel.with("scale", rounded(width / PANEL[0])),
            camera
                .with("lookAt", point([0.0, middle, 0.0]))
                .with("fov", rounded(fov))
                .with("aspect", rounded(self.aspect.clamp(0.1, 10.0))),
        ]
    }
}

pub(super) fn point(place: [f32; 3]) -> String {
    place.map(|it| rounded(it).to_string()).join(" ")
}

pub(super) fn rounded(number: f32) -> f32 {
    (number * 1000.0).round() / 1000.0
}
