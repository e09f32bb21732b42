//! What is being said, in white on a dark plate at the foot of the picture.

use std::sync::Arc;

use egui::{Align, Color32, FontId, Galley, Painter, Rect, TextFormat, pos2, text::LayoutJob, vec2};
use pml_model::Subtitle;

const PLATE: Color32 = Color32::from_black_alpha(185);
const SPEAKER: Color32 = Color32::from_rgb(255, 214, 140);
/// More text than this is cut off with an ellipsis, so that it does not cover the faces.
const MAX_ROWS: usize = 4;

/// The last subtitle goes lowest. Those that would reach the upper third of the picture are left out.
pub fn paint(painter: &Painter, picture: Rect, subtitles: &[Subtitle], names_speakers: bool) {
    let size = (picture.height() / 24.0).min(picture.width() / 26.0).round().max(8.0);
    let padding = vec2(0.6, 0.25) * size;
    let widest = (picture.width() * 0.9 - 2.0 * padding.x).clamp(size, 28.0 * size);
    let mut bottom = picture.bottom() - picture.height() * 0.05;
    for subtitle in subtitles.iter().rev() {
        let galley = balanced(painter, job(subtitle, size, names_speakers), widest);
        let origin = pos2(picture.center().x, bottom - padding.y - galley.size().y).round();
        let plate = galley.rect.translate(origin.to_vec2()).expand2(padding);
        painter.rect_filled(plate, 0.3 * size, PLATE);
        // The bundled face is a light one. Twice, a little apart, it has the weight that survives video compression.
        for shift in [0.0, size / 30.0] {
            painter.galley(origin + vec2(shift, 0.0), Arc::clone(&galley), Color32::WHITE);
        }
        bottom = plate.top() - 0.25 * size;
        if bottom < picture.top() + picture.height() / 3.0 {
            break;
        }
    }
}

fn job(subtitle: &Subtitle, size: f32, names_speaker: bool) -> LayoutJob {
    let format = |colour| TextFormat::simple(FontId::proportional(size), colour);
    let mut job = LayoutJob { halign: Align::Center, ..LayoutJob::default() };
    job.wrap.max_rows = MAX_ROWS;
    if names_speaker {
        job.append(&format!("{}: ", subtitle.speaker), 0.0, format(SPEAKER));
    }
    job.append(&subtitle.text.split_whitespace().collect::<Vec<_>>().join(" "), 0.0, format(Color32::WHITE));
    job
}

/// Wraps into rows of about equal length, so that no word is left alone on the last.
fn balanced(painter: &Painter, job: LayoutJob, widest: f32) -> Arc<Galley> {
    let at = |width: f32| {
        let mut job = job.clone();
        job.wrap.max_width = width;
        painter.layout_job(job)
    };
    let full = at(widest);
    if full.rows.len() == 1 {
        return full;
    }
    let narrower = (11..20).map(|twentieths| at(widest * twentieths as f32 / 20.0));
    narrower.into_iter().find(|galley| galley.rows.len() == full.rows.len() && !galley.elided).unwrap_or(full)
}
