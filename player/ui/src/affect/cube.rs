//! The space of pleasure, arousal and dominance, with the mood and the active emotions in it.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, vec2};
use pml_schema::affect::{Mood, Pad};

use super::{AXES, EMOTION, MOOD, Subject};
use crate::side_panel::{FAINT, INK, RULE};

/// How far the cube is seen from above, in radians.
const TILT: f32 = 0.33;

/// Pleasure runs to the right, arousal up and dominance toward the viewer, before the cube is turned by `turn`.
pub(super) fn paint(painter: &Painter, area: Rect, turn: f32, subject: &Subject) {
    let scale = area.size().min_elem() / 3.15;
    let place = |pad: Pad| {
        let [right, up, near] = pad.map(|axis| axis as f32);
        let (across, depth) = (right * turn.cos() - near * turn.sin(), right * turn.sin() + near * turn.cos());
        area.center() + scale * vec2(across, depth * TILT.sin() - up * TILT.cos())
    };
    let mood = subject.history.last().map_or([0.0; 3], |sample| sample.mood);
    paint_box(painter, &place, [[-1.0; 3], [1.0; 3]], Stroke::new(1.0, RULE), None);
    if Mood::of(mood) != Mood::Neutral {
        let (edge, fill) = (Stroke::new(1.0, MOOD.gamma_multiply(0.45)), MOOD.gamma_multiply(0.06));
        paint_box(painter, &place, [[0.0; 3], Mood::of(mood).corner()], edge, Some(fill));
    }
    for (index, (name, colour)) in AXES.into_iter().enumerate() {
        let along = |length: f64| place(std::array::from_fn(|axis| if axis == index { length } else { 0.0 }));
        painter.line_segment([along(-1.0), along(1.0)], Stroke::new(1.0, colour.gamma_multiply(0.7)));
        let label = format!("+{}", name[..1].to_uppercase());
        painter.text(along(1.25), Align2::CENTER_CENTER, label, FontId::proportional(11.0), colour);
    }

    let trail = subject.history.iter().map(|sample| place(sample.mood));
    painter.add(Shape::line(trail.collect(), Stroke::new(1.5, MOOD.gamma_multiply(0.6))));
    painter.circle_stroke(place(subject.default_mood), 4.0, Stroke::new(1.2, FAINT));
    // A plumb line to the plane of no arousal tells the depth.
    let ball = |pad: Pad, radius: f32, colour: Color32| {
        painter.line_segment([place(pad), place([pad[0], 0.0, pad[2]])], Stroke::new(1.0, colour.gamma_multiply(0.6)));
        painter.circle_filled(place(pad), radius, colour);
    };
    let active = || subject.feelings.iter().filter(|it| it.is_active()).map(|it| (it, 2.5 + 5.0 * it.intensity as f32));
    active().for_each(|(feeling, radius)| ball(feeling.point, radius, EMOTION));
    let mut labelled: Vec<Rect> = Vec::new();
    for (feeling, radius) in active() {
        let text = painter.layout_no_wrap(feeling.emotion.to_string(), FontId::proportional(10.5), INK);
        let label = Align2::CENTER_BOTTOM.anchor_size(place(feeling.point) - vec2(0.0, radius), text.size());
        if !labelled.iter().any(|other| other.intersects(label)) {
            painter.galley(label.min, text, INK);
            labelled.push(label);
        }
    }
    ball(mood, 5.0, MOOD);
}

fn paint_box(painter: &Painter, place: &dyn Fn(Pad) -> Pos2, ends: [Pad; 2], edge: Stroke, fill: Option<Color32>) {
    let corner = |bits: usize| place(std::array::from_fn(|axis| ends[bits >> axis & 1][axis]));
    for (bit, second, third) in [(1, 2, 4), (2, 4, 1), (4, 1, 2)] {
        let around = [0, second, second | third, third];
        around.iter().for_each(|&bits| _ = painter.line_segment([corner(bits), corner(bits | bit)], edge));
        for (side, fill) in [0, bit].into_iter().filter_map(|side| Some((side, fill?))) {
            let mut face = egui::Mesh::default();
            around.iter().for_each(|&bits| face.colored_vertex(corner(bits | side), fill));
            face.add_triangle(0, 1, 2);
            face.add_triangle(0, 2, 3);
            painter.add(face);
        }
    }
}
