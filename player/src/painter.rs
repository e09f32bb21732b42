//! Draws frames with their subtitles, offscreen.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread::JoinHandle;
use std::time::Instant;

use image::RgbaImage;
use pml_console::{Context, Error, Result};
use pml_messages::Frame;
use pml_render::{Gpu, LookRequest, Offscreen, Readback, Renderer};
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
pub(crate) fn upload_for(renderer: &Renderer, frame: &Frame, size: [u32; 2]) {
    let (sender, jobs) = crossbeam_channel::unbounded();
    renderer.uploads(frame, size).into_iter().for_each(move |job| drop(sender.send(job)));
    let work = || jobs.iter().for_each(pml_render::Job::run);
    std::thread::scope(|scope| {
        // Without a second thread, this one does it all.
        std::thread::Builder::new().name("uploads".into()).spawn_scoped(scope, work).ok();
        work();
    });
}

/// Waits for the picture of `frame`, and gives it with straight alpha.
pub(crate) fn read(target: &Offscreen, frame: &Frame) -> Result<RgbaImage> {
    end_reading(target, target.begin_reading(), frame, Vec::new())
}

/// `rgba` is memory to use again.
fn end_reading(target: &Offscreen, readback: Readback, frame: &Frame, mut rgba: Vec<u8>) -> Result<RgbaImage> {
    let [width, height] = target.size();
    target.end_reading(readback, &mut rgba).context(CANNOT_DRAW)?;
    if frame.is_transparent {
        pml_render::straighten_alpha(&mut rgba, width as usize);
    }
    RgbaImage::from_raw(width, height, rgba)
        .ok_or_else(|| Error::Failed("the picture came back in another size".into()))
}

/// Draws on a device that it opens again if that is lost.
pub(crate) struct Painter {
    opening: Option<JoinHandle<Result<Graphics>>>,
    graphics: Option<Graphics>,
    size: [u32; 2],
    request: LookRequest,
    /// The last frame that was given to [`Painter::pipeline`], and the picture before it.
    ahead: Option<Frame>,
    last: RgbaImage,
    /// Automatic quality takes pictures that keep to this interval for fast enough.
    pub interval_ms: f64,
}

/// All that holds the device.
pub(crate) struct Graphics {
    pub gpu: Gpu,
    pub renderer: Renderer,
    ui: Ui,
    pub target: Offscreen,
    has_drawn: bool,
    /// How far the painter's frame `ahead` has got.
    ahead: Option<Progress>,
}

enum Progress {
    /// The target is getting its stage, and is yet to get its text.
    Drawing(Box<Frame>),
    Reading(Readback),
}

impl Graphics {
    fn open(size: [u32; 2], request: LookRequest) -> Result<Graphics> {
        let gpu = Gpu::headless().context(CANNOT_DRAW)?;
        let target = Offscreen::new(&gpu, size).context(CANNOT_DRAW)?;
        let renderer = Renderer::automatic(&gpu, Offscreen::FORMAT, request);
        let ui = Ui::new(&gpu.device, &gpu.queue, Offscreen::FORMAT);
        Ok(Graphics { gpu, renderer, ui, target, has_drawn: false, ahead: None })
    }

    /// Returns once the adapter has the work, not once it has done it.
    pub fn draw(&mut self, frame: &Frame) {
        self.ahead = self.read_ahead().map(Progress::Reading);
        self.prepare(frame);
        self.renderer.draw(frame, self.target.view());
        self.ui.draw(frame, self.target.view());
    }

    fn prepare(&mut self, frame: &Frame) {
        if !std::mem::replace(&mut self.has_drawn, true) {
            upload_for(&self.renderer, frame, self.target.size());
        }
    }

    /// Culls the `next` frame while the adapter draws the one ahead, and then has that one read back.
    fn advance(&mut self, next: Option<&Frame>) -> Option<Readback> {
        let commands = next.map(|frame| {
            self.prepare(frame);
            self.renderer.encode(frame, self.target.view())
        });
        let readback = self.read_ahead();
        self.gpu.queue.submit(commands);
        self.ahead = next.map(|frame| Progress::Drawing(Box::new(frame.clone())));
        readback
    }

    fn read_ahead(&mut self) -> Option<Readback> {
        self.ahead.take().map(|progress| match progress {
            Progress::Drawing(frame) => {
                self.ui.draw(&frame, self.target.view());
                self.target.begin_reading()
            }
            Progress::Reading(readback) => readback,
        })
    }
}

impl Painter {
    /// For recordings and shots: unless `request` names a level it takes the best, whatever the adapter.
    pub fn new(size: [u32; 2], request: LookRequest) -> Self {
        Self::live(size, LookRequest { quality: Some(request.best().quality), ..request })
    }

    /// Unless `request` names a level, quality is automatic. The device is opened while the caller loads its models.
    pub fn live(size: [u32; 2], request: LookRequest) -> Self {
        // Without a thread, it is opened when it is needed.
        let opening = std::thread::Builder::new().name("graphics".into()).spawn(move || Graphics::open(size, request));
        Self {
            opening: opening.ok(),
            graphics: None,
            size,
            request,
            ahead: None,
            last: RgbaImage::default(),
            interval_ms: 0.0,
        }
    }

    /// Waits until the device is open.
    pub fn graphics(&mut self) -> Result<&mut Graphics> {
        let graphics = match (self.graphics.take(), self.opening.take()) {
            (Some(graphics), _) => graphics,
            (None, Some(opening)) => guarded(|| opening.join().unwrap_or_else(|panic| resume_unwind(panic)))?,
            (None, None) => guarded(|| Graphics::open(self.size, self.request))?,
        };
        Ok(self.graphics.insert(graphics))
    }

    /// As [`Renderer::model_bytes`].
    pub fn model_bytes(&self) -> u64 {
        self.graphics.as_ref().map_or(0, |graphics| graphics.renderer.model_bytes())
    }

    pub fn picture(&mut self, frame: &Frame) -> Result<RgbaImage> {
        let interval_ms = self.interval_ms;
        self.attempt(|graphics| {
            let began = Instant::now();
            graphics.draw(frame);
            let picture = read(&graphics.target, frame)?;
            graphics.renderer.set_display_ms(interval_ms);
            graphics.renderer.pace(began.elapsed().as_secs_f64() * 1000.0);
            Ok(picture)
        })
    }

    /// Sets the adapter to work on the `next` frame, and returns the picture of the frame from the call before. So the
    /// caller encodes one picture while the next is drawn.
    pub fn pipeline(&mut self, next: Option<&Frame>) -> Result<Option<&RgbaImage>> {
        let (earlier, mut memory) = (self.ahead.take(), std::mem::take(&mut self.last).into_raw());
        let picture = self.attempt(|graphics| {
            if graphics.ahead.is_none() && earlier.is_some() {
                // It went with a lost device.
                graphics.advance(earlier.as_ref());
            }
            let readback = graphics.advance(next);
            let end = |(readback, frame)| end_reading(&graphics.target, readback, frame, std::mem::take(&mut memory));
            readback.zip(earlier.as_ref()).map(end).transpose()
        })?;
        self.ahead = next.cloned();
        Ok(picture.map(|picture| {
            self.last = picture;
            &self.last
        }))
    }

    fn attempt<T>(&mut self, mut work: impl FnMut(&mut Graphics) -> Result<T>) -> Result<T> {
        let graphics = self.graphics()?;
        guarded(|| work(graphics)).or_else(|cause| {
            log::warn!("{cause}; opening the graphics again");
            guarded(|| {
                // Direct3D gives the lost device again for as long as anything holds it.
                self.graphics = None;
                work(self.graphics()?)
            })
        })
    }
}

impl Drop for Painter {
    /// A process must not end while a driver is being loaded.
    fn drop(&mut self) {
        self.opening.take().map(JoinHandle::join);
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
        let mut painter = Painter::new([96, 54], request);
        let (before, lost) = (painter.picture(frame).unwrap(), painter.graphics().unwrap().gpu.clone());
        lost.device.destroy();
        assert!(painter.picture(frame).unwrap() == before && before.get_pixel(48, 33) != before.get_pixel(2, 33));
        assert!(lost.wait().is_err() && painter.graphics().unwrap().gpu.check().is_ok());
    }

    #[test]
    fn the_pipeline_gives_each_picture_in_turn_despite_a_lost_device_and_a_shot() {
        let frames = [0.0, 0.2, 0.4, 0.6].map(|red| Frame { background: Some([red, 0.0, 0.0]), ..Frame::default() });
        let (mut painter, mut reds) = (Painter::new([8, 8], LookRequest::default()), Vec::new());
        for (index, frame) in frames.iter().map(Some).chain([None, None]).enumerate() {
            if index == 2 {
                painter.graphics().unwrap().gpu.device.destroy();
            }
            if index == 3 {
                assert_eq!(painter.picture(&frames[0]).unwrap().get_pixel(4, 4)[0], 0);
            }
            reds.push(painter.pipeline(frame).unwrap().map(|picture| picture.get_pixel(4, 4)[0]));
        }
        assert_eq!(reds, [None, Some(0), Some(51), Some(102), Some(153), None]);
    }
}
