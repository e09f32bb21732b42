//! Times the parts of each frame, for `bench`. Every frame loop calls it, and unless it is on it does nothing.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};
use pml_console::{Context, Result};
use pml_messages::{Frame, View};
use pml_render::{Gpu, Look, Renderer};

use crate::painter::{CANNOT_DRAW, Painter};

/// One frame's times, in milliseconds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lap {
    /// Since the last frame began.
    pub interval_ms: f64,
    /// From its beginning until the adapter has finished it.
    pub frame_ms: f64,
    pub schedule_ms: f64,
    pub animation_ms: f64,
    pub encoding_ms: f64,
    /// By the adapter's timestamps, or else the wait for it.
    pub gpu_ms: f64,
    /// Processor time: of the frame loop's thread until the adapter has the frame, and of all threads until its end.
    pub loop_cpu_ms: f64,
    pub process_cpu_ms: f64,
}

/// All that has been timed, and how things stood in the last frame.
#[derive(Default)]
pub(crate) struct Log {
    pub laps: Vec<Lap>,
    pub first_frame_at: Option<Instant>,
    pub time_ms: f64,
    pub view: View,
    /// `None` if nothing is drawn.
    pub drawing: Option<Drawing>,
}

pub(crate) struct Drawing {
    pub adapter: String,
    pub size: [u32; 2],
    pub look: Look,
    /// Whether automatic quality has made up its mind.
    pub is_settled: bool,
    pub model_bytes: u64,
}

/// Clones share one log.
#[derive(Clone, Default)]
pub(crate) struct SharedLog(Arc<Mutex<Log>>);

impl SharedLog {
    pub fn lock(&self) -> MutexGuard<'_, Log> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Part {
    Schedule,
    Animation,
    Encoding,
}

#[derive(Default)]
pub(crate) struct Meter {
    watch: Option<Stopwatch>,
    /// Draws the frames of a loop that has no window.
    pub painter: Option<Painter>,
}

struct Stopwatch {
    log: SharedLog,
    lap: Lap,
    began: Instant,
    marked: Instant,
    loop_cpu: ThreadTime,
    process_cpu: ProcessTime,
}

fn ms(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}

impl Meter {
    pub fn on(log: SharedLog, painter: Option<Painter>) -> Meter {
        let (now, loop_cpu, process_cpu) = (Instant::now(), ThreadTime::now(), ProcessTime::now());
        let watch = Stopwatch { log, lap: Lap::default(), began: now, marked: now, loop_cpu, process_cpu };
        Meter { watch: Some(watch), painter }
    }

    pub fn begin(&mut self) {
        let Some(watch) = &mut self.watch else { return };
        (watch.process_cpu, watch.loop_cpu) = (ProcessTime::now(), ThreadTime::now());
        let now = Instant::now();
        watch.lap = Lap { interval_ms: ms(now - watch.began), ..Lap::default() };
        (watch.began, watch.marked) = (now, now);
    }

    /// The time since the last mark, or since the frame began, has gone into `part`.
    pub fn mark(&mut self, part: Part) {
        self.watch.iter_mut().for_each(|watch| watch.mark(part));
    }

    /// Ends a frame that `renderer` has drawn at `size`, and waits for the adapter.
    pub fn end(&mut self, frame: &Frame, gpu: &Gpu, renderer: &mut Renderer, size: [u32; 2]) -> Result<()> {
        self.watch.as_mut().map_or(Ok(()), |watch| watch.end(frame, Some((gpu, renderer, size))))
    }

    /// Ends a frame of a loop without a window, having drawn it if there is a painter.
    pub fn end_unseen(&mut self, frame: &Frame) -> Result<()> {
        let Some(watch) = &mut self.watch else { return Ok(()) };
        let Some(painter) = &mut self.painter else { return watch.end(frame, None) };
        let graphics = painter.graphics()?;
        graphics.draw(frame);
        if watch.log.lock().first_frame_at.is_none() {
            crate::painter::load_in_background(&mut graphics.renderer)?;
        }
        watch.mark(Part::Encoding);
        watch.end(frame, Some((&graphics.gpu, &mut graphics.renderer, graphics.target.size())))?;
        graphics.renderer.pace(watch.lap.frame_ms);
        Ok(())
    }
}

impl Stopwatch {
    fn mark(&mut self, part: Part) {
        let since = std::mem::replace(&mut self.marked, Instant::now());
        *match part {
            Part::Schedule => &mut self.lap.schedule_ms,
            Part::Animation => &mut self.lap.animation_ms,
            Part::Encoding => &mut self.lap.encoding_ms,
        } = ms(self.marked - since);
    }

    fn end(&mut self, frame: &Frame, drawn: Option<(&Gpu, &mut Renderer, [u32; 2])>) -> Result<()> {
        self.lap.loop_cpu_ms = ms(self.loop_cpu.elapsed());
        if let Some((gpu, ..)) = drawn {
            gpu.wait().context(CANNOT_DRAW)?;
        }
        let now = Instant::now();
        (self.lap.frame_ms, self.lap.process_cpu_ms) = (ms(now - self.began), ms(self.process_cpu.elapsed()));
        let mut log = self.log.lock();
        if let Some((gpu, renderer, size)) = drawn {
            self.lap.gpu_ms = renderer.gpu_ms().unwrap_or(ms(now - self.marked));
            let adapter = log.drawing.take().map(|it| it.adapter).unwrap_or_else(|| {
                renderer.measure_gpu(true);
                gpu.name()
            });
            let (look, is_settled, model_bytes) = (renderer.look(), renderer.is_settled(), renderer.model_bytes());
            log.drawing = Some(Drawing { adapter, size, look, is_settled, model_bytes });
        }
        log.first_frame_at.get_or_insert(now);
        (log.time_ms, log.view) = (frame.time_ms, frame.view);
        log.laps.push(self.lap);
        Ok(())
    }
}
