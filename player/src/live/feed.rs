//! Draws for the viewers of the live feed, with one renderer for all their sizes.

use std::sync::Arc;

use image::RgbaImage;
use pml_budget::Reservation;
use pml_console::{Context, Result};
use pml_feed::{Feed, Paint};
use pml_messages::Frame;
use pml_render::{Gpu, Offscreen, Renderer};
use pml_runtime::Hub;
use pml_ui::Ui;

use crate::cli::StageOptions;
use crate::painter::{self, CANNOT_DRAW};

/// It opens no graphics adapter before somebody watches.
pub(crate) fn feed(options: &StageOptions, hub: &Hub) -> Feed {
    let (request, budget) = (options.look.request(), hub.budget().clone());
    let open = move || {
        let painter = guarded(|| {
            let gpu = Gpu::headless().context(CANNOT_DRAW)?;
            let renderer = Renderer::automatic(&gpu, Offscreen::FORMAT, request);
            Ok(FeedPainter { gpu, renderer, targets: Vec::new(), models: budget.empty(), has_drawn: false })
        })?;
        Ok(Box::new(painter) as Box<dyn Paint>)
    };
    Feed::new(options.size, options.fps(), hub.budget().clone(), Arc::new(open))
}

fn guarded<T>(draw: impl FnOnce() -> Result<T>) -> Result<T, String> {
    painter::guarded(draw).map_err(|error| error.to_string())
}

struct FeedPainter {
    gpu: Gpu,
    renderer: Renderer,
    /// One for each size, with its subtitles and controls once they are asked for.
    targets: Vec<(Offscreen, Option<Ui>)>,
    /// For this adapter's copies, which no document has reserved.
    models: Reservation,
    has_drawn: bool,
}

impl Paint for FeedPainter {
    fn draw(&mut self, frame: &Frame, size: [u32; 2]) -> Result<(), String> {
        guarded(|| {
            let index = self.targets.iter().position(|(target, _)| target.size() == size).unwrap_or(self.targets.len());
            if index == self.targets.len() {
                self.targets.push((Offscreen::new(&self.gpu, size).context(CANNOT_DRAW)?, None));
            }
            if !self.has_drawn {
                painter::upload_for(&self.renderer, frame, size);
            }
            self.renderer.set_sizes(self.targets.len());
            self.renderer.draw(frame, self.targets[index].0.view());
            if !std::mem::replace(&mut self.has_drawn, true) {
                painter::load_in_background(&mut self.renderer)?;
            }
            self.models.resize(self.renderer.model_bytes() as usize, "the stage, for viewers,").context(CANNOT_DRAW)
        })
    }

    fn picture(&mut self, frame: &Frame, size: [u32; 2], has_overlay: bool) -> Result<RgbaImage, String> {
        guarded(|| {
            let drawn = self.targets.iter_mut().find(|(target, _)| target.size() == size);
            let (target, ui) = drawn.ok_or("nothing has been drawn at this size").context(CANNOT_DRAW)?;
            if has_overlay {
                let open = || Ui::new(&self.gpu.device, &self.gpu.queue, Offscreen::FORMAT);
                ui.get_or_insert_with(open).draw(frame, target.view());
            }
            painter::read(target, frame)
        })
    }

    fn is_whole(&self) -> bool {
        !self.renderer.is_preparing()
    }

    fn end_frame(&mut self, sizes: &[[u32; 2]], spent_ms: f64, interval_ms: f64) {
        self.targets.retain(|(target, _)| sizes.contains(&target.size()));
        self.renderer.set_wanted_ms(interval_ms);
        self.renderer.pace(spent_ms);
    }
}
