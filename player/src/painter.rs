//! Draws frames with their subtitles, offscreen.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use image::RgbaImage;
use pml_console::{Context, Error, Result};
use pml_messages::Frame;
use pml_render::{Gpu, LookRequest, Offscreen, Renderer};
use pml_ui::Ui;

pub(crate) const CANNOT_DRAW: &str = "cannot draw";

/// Makes an error of a panic, which is how some of the graphics libraries meet a lost device.
pub(crate) fn guarded<T>(draw: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(draw)).unwrap_or_else(|_| Err("the graphics panicked").context(CANNOT_DRAW))
}

/// From now on, new models and looks are prepared on a thread of their own, and no frame waits for them.
pub(crate) fn load_in_background(renderer: &mut Renderer) -> Result<()> {
    let (sender, jobs) = crossbeam_channel::unbounded::<pml_render::Job>();
    pml_console::spawn("uploads", move || {
        for job in &jobs {
            job.run();
            if jobs.is_empty() {
                crate::memory::trim();
            }
        }
    })?;
    pml_console::spawn("trim", crate::memory::trim)?;
    renderer.spawn_jobs_with(move |job| drop(sender.send(job)));
    Ok(())
}

/// Unpacks and uploads the images of a first frame on two threads. More would only take more memory.
pub(crate) fn upload_for(renderer: &Renderer, frame: &Frame) {
    let (sender, jobs) = crossbeam_channel::unbounded();
    renderer.uploads(frame).into_iter().for_each(move |job| drop(sender.send(job)));
    let work = || jobs.iter().for_each(pml_render::Job::run);
    std::thread::scope(|scope| {
        // Without a second thread, this one does it all.
        std::thread::Builder::new().name("uploads".into()).spawn_scoped(scope, work).ok();
        work();
    });
}

/// Waits for the picture of `frame`, and gives it with straight alpha.
pub(crate) fn read(target: &Offscreen, frame: &Frame) -> Result<RgbaImage> {
    let ([width, height], mut rgba) = (target.size(), Vec::new());
    target.read(&mut rgba).context(CANNOT_DRAW)?;
    if frame.is_transparent {
        pml_render::straighten_alpha(&mut rgba, width as usize);
    }
    RgbaImage::from_raw(width, height, rgba)
        .ok_or_else(|| Error::Failed("the picture came back in another size".into()))
}

pub(crate) struct Painter {
    pub gpu: Gpu,
    pub renderer: Renderer,
    ui: Ui,
    target: Offscreen,
    size: [u32; 2],
    request: LookRequest,
    /// Automatic quality takes pictures that keep to this interval for fast enough.
    pub interval_ms: f64,
}

impl Painter {
    /// For recordings and shots: unless `request` names a level it takes the best, whatever the adapter.
    pub fn new(size: [u32; 2], request: LookRequest) -> Result<Self> {
        Self::live(size, LookRequest { quality: Some(request.best().quality), ..request })
    }

    /// Unless `request` names a level, quality is automatic.
    pub fn live(size: [u32; 2], request: LookRequest) -> Result<Self> {
        let gpu = Gpu::headless().context(CANNOT_DRAW)?;
        let target = Offscreen::new(&gpu, size).context(CANNOT_DRAW)?;
        let renderer = Renderer::automatic(&gpu, Offscreen::FORMAT, request);
        let ui = Ui::new(&gpu.device, &gpu.queue, Offscreen::FORMAT);
        Ok(Self { gpu, renderer, ui, target, size, request, interval_ms: 0.0 })
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Returns once the adapter has the work, not once it has done it.
    pub fn draw(&mut self, frame: &Frame) {
        self.renderer.draw(frame, self.target.view());
        self.ui.draw(frame, self.target.view());
    }

    /// If the device has been lost, it is opened again.
    pub fn picture(&mut self, frame: &Frame) -> Result<RgbaImage> {
        guarded(|| self.try_picture(frame)).or_else(|cause| {
            log::warn!("{cause}; opening the graphics again");
            guarded(|| {
                *self = Painter { interval_ms: self.interval_ms, ..Painter::live(self.size, self.request)? };
                self.try_picture(frame)
            })
        })
    }

    fn try_picture(&mut self, frame: &Frame) -> Result<RgbaImage> {
        let began = Instant::now();
        self.draw(frame);
        let picture = read(&self.target, frame)?;
        self.renderer.set_display_ms(self.interval_ms);
        self.renderer.pace(began.elapsed().as_secs_f64() * 1000.0);
        Ok(picture)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_device_changes_no_picture() {
        let mut session = crate::Session::new(Default::default()).unwrap();
        session.send(r#"<definitions><character id="Ada"/><label id="l" value="Still here"/></definitions>"#).unwrap();
        let frame = session.step(0.0);
        let request = LookRequest { quality: Some(pml_render::Quality::Low), ..LookRequest::default() };
        let mut painter = Painter::new([96, 54], request).unwrap();
        let (before, lost) = (painter.picture(frame).unwrap(), painter.gpu.clone());
        lost.device.destroy();
        assert!(painter.picture(frame).unwrap() == before && before.get_pixel(48, 33) != before.get_pixel(2, 33));
        assert!(lost.wait().is_err() && painter.gpu.check().is_ok());
    }
}
