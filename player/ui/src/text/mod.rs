//! Lays out users' text in any script. It is never read as markup.

mod bidi;
pub(crate) mod fonts;
mod missing;

use std::sync::Arc;

use egui::{Align, Color32, FontId, Galley, Painter, TextFormat, text::LayoutJob};

#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    pub text: &'a str,
    pub size: f32,
    pub colour: Color32,
    /// Stands before the text, in a colour of its own.
    pub lead: Option<(&'a str, Color32)>,
    pub is_centred: bool,
    /// The rest is cut off with an ellipsis.
    pub most_rows: usize,
}

impl<'a> Text<'a> {
    pub fn new(text: &'a str, size: f32, colour: Color32) -> Self {
        Text { text, size: size.round().max(6.0), colour, lead: None, is_centred: false, most_rows: usize::MAX }
    }

    /// Wraps at `width`. The galley's `rect` need not start at 0: right-to-left rows end there.
    pub(crate) fn lay_out(&self, painter: &Painter, width: f32) -> Arc<Galley> {
        let mut job =
            LayoutJob { halign: if self.is_centred { Align::Center } else { Align::Min }, ..LayoutJob::default() };
        if let Some((lead, colour)) = self.lead {
            job.append(lead, 0.0, self.format(colour));
        }
        let text = self.text.replace(|c: char| c.is_control() && c != '\n', " ");
        if bidi::is_needed(&text) {
            bidi::append(&mut job, painter, &text, self, width);
        } else {
            (job.wrap.max_width, job.wrap.max_rows) = (width.max(self.size), self.most_rows);
            job.append(&text, 0.0, self.format(self.colour));
        }
        painter.layout_job(job)
    }

    fn format(&self, colour: Color32) -> TextFormat {
        TextFormat::simple(FontId::proportional(self.size), colour)
    }
}
