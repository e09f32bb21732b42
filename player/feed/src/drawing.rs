//! The thread that draws for viewers. It starts with the first of them, and always takes the latest frame.

use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use image::RgbaImage;
use pml_messages::{Frame, View};

use crate::lock;
use crate::picture::Picture;
use crate::subscription::Subscription;

/// The painter, with all its memory, is dropped when nothing has been drawn for this long.
const IDLE: Duration = Duration::from_secs(30);

/// Draws frames at several sizes in turn.
pub trait Paint {
    /// Draws the stage, without subtitles and controls.
    fn draw(&mut self, frame: &Frame, size: [u32; 2]) -> Result<(), String>;

    /// What has been drawn at `size`, with straight alpha. With `has_overlay`, subtitles and controls are added first.
    fn picture(&mut self, frame: &Frame, size: [u32; 2], has_overlay: bool) -> Result<RgbaImage, String>;

    /// Whether the last picture has all of its frame, and no model is still on its way.
    fn is_whole(&self) -> bool;

    /// Ends a frame, which took `spent_ms` for all viewers. They watch at `sizes`, the most eager every `interval_ms`.
    fn end_frame(&mut self, sizes: &[[u32; 2]], spent_ms: f64, interval_ms: f64);
}

pub type OpenPainter = Arc<dyn Fn() -> Result<Box<dyn Paint>, String> + Send + Sync>;

pub(crate) struct Job {
    pub frame: Frame,
    /// For each size that is watched.
    pub views: Vec<([u32; 2], View)>,
    pub subscriptions: Vec<Arc<Subscription>>,
}

pub(crate) struct Drawer {
    open_painter: OpenPainter,
    thread: Mutex<Option<Thread>>,
}

struct Thread {
    jobs: (Sender<Job>, Receiver<Job>),
    handle: JoinHandle<()>,
}

impl Drawer {
    pub fn new(open_painter: OpenPainter) -> Drawer {
        Drawer { open_painter, thread: Mutex::default() }
    }

    /// Does nothing if it runs.
    pub fn start(&self) -> Result<(), String> {
        let mut thread = lock(&self.thread);
        if thread.is_none() {
            let jobs = crossbeam_channel::bounded(1);
            let (open_painter, taken) = (self.open_painter.clone(), jobs.1.clone());
            let handle = std::thread::Builder::new().name("feed".into()).spawn(move || work(&open_painter, &taken));
            *thread = Some(Thread { jobs, handle: handle.map_err(|cause| format!("cannot start drawing: {cause}"))? });
        }
        Ok(())
    }

    /// It replaces one that has not been begun, whose viewers are still due.
    pub fn offer(&self, job: Job) {
        if let Some(Thread { jobs, .. }) = &*lock(&self.thread) {
            jobs.1.try_recv().ok();
            jobs.0.try_send(job).ok();
        }
    }

    /// Waits for the picture in hand, since graphics drivers crash if the process ends under them.
    pub fn stop(&self) {
        let Some(Thread { jobs, handle }) = lock(&self.thread).take() else { return };
        jobs.1.try_recv().ok();
        drop(jobs);
        handle.join().ok();
    }
}

fn work(open_painter: &OpenPainter, jobs: &Receiver<Job>) {
    let mut painter = None;
    loop {
        match jobs.recv_timeout(IDLE) {
            Ok(job) => draw(&mut painter, open_painter, job),
            Err(RecvTimeoutError::Timeout) => painter = None,
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

fn draw(
    painter: &mut Option<Box<dyn Paint>>,
    open_painter: &OpenPainter,
    Job { mut frame, views, subscriptions }: Job,
) {
    let began = Instant::now();
    let mut has_drawn = false;
    for &(size, view) in &views {
        frame.view = view;
        let is_due = |it: &&Arc<Subscription>| it.state().due().is_some_and(|request| request.size == size);
        let due: Vec<&Subscription> = subscriptions.iter().filter(is_due).map(Arc::as_ref).collect();
        if due.is_empty() {
            continue;
        }
        has_drawn = true;
        // A painter that has worked may have lost its device, so a new one gets a try.
        let mut outcome = painter.as_deref_mut().map(|painter| draw_size(painter, &frame, size, &due));
        if outcome.as_ref().is_none_or(Result::is_err) {
            *painter = None;
            outcome = Some(open_painter().and_then(|new| draw_size(&mut **painter.insert(new), &frame, size, &due)));
        }
        if let Some(Err(reason)) = outcome {
            log::warn!("{reason}");
            *painter = None;
            due.iter().for_each(|subscription| subscription.fail(&reason));
        }
    }
    if has_drawn && let Some(painter) = painter {
        let fps = subscriptions.iter().filter_map(|it| it.state().pictures.as_ref().map(|it| it.request.fps));
        let sizes: Vec<_> = views.iter().map(|(size, _)| *size).collect();
        painter.end_frame(&sizes, began.elapsed().as_secs_f64() * 1000.0, 1000.0 / fps.fold(1.0, f64::max));
    }
}

fn draw_size(painter: &mut dyn Paint, frame: &Frame, size: [u32; 2], due: &[&Subscription]) -> Result<(), String> {
    painter.draw(frame, size)?;
    for has_overlay in [false, true] {
        if due.iter().any(|it| it.state().due().is_some_and(|request| request.has_overlay == has_overlay)) {
            let image = painter.picture(frame, size, has_overlay)?;
            let picture = Arc::new(Picture::new(image, frame.time_ms, frame.is_transparent));
            for subscription in due {
                subscription.offer_picture(&picture, size, has_overlay, painter.is_whole());
            }
        }
    }
    Ok(())
}
