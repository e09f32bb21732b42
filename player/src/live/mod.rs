//! A run on the wall clock, with a window or without.

mod clock;
mod worker;

use std::time::Duration;

use pml_audio::DeviceOutput;

use crate::cli::StageOptions;
use crate::conductor::{Conductor, Input};
use crate::error::Result;
use crate::show::Show;
use crate::{signals, window};
use worker::Live;

/// A window stays this long after the last document, so that the last gesture can settle.
const LINGER_MS: f64 = 600.0;

/// What the command has to say about ending the run.
#[derive(PartialEq, Eq)]
pub(crate) enum Ending {
    NotYet,
    /// No document plays or is to come.
    Idle,
    Now,
}

/// What a frame loop drives.
pub(crate) struct Performance<'a> {
    pub show: Show,
    pub affect: crate::affect::Watch,
    pub minds: crate::liveliness::Watch,
    pub story: crate::story::Watch,
    pub hub: crate::hub::Hub,
    pub chronicle: window::Chronicle,
    pub make_way: window::MakeWay,
    /// Until the clock starts.
    waiting: Option<(Conductor, Option<DeviceOutput>)>,
    live: Option<Live>,
    options: &'a StageOptions,
    on_ready: &'a mut dyn FnMut() -> Result<()>,
    ending: &'a dyn Fn() -> Ending,
    idle_since_ms: Option<f64>,
}

/// Plays until `ending`, `--duration`, a signal or the user ends it. `on_ready` is called when the clock starts.
pub(crate) fn run(
    conductor: Conductor,
    show: Show,
    options: &StageOptions,
    on_ready: &mut dyn FnMut() -> Result<()>,
    ending: &dyn Fn() -> Ending,
    make_way: window::MakeWay,
) -> Result<()> {
    let event_loop = (!options.headless).then(window::connect).transpose()?;
    let mut performance = Performance::new(conductor, show, options, on_ready, ending, make_way);
    let outcome = match event_loop {
        Some(event_loop) => window::run(event_loop, &mut performance, options),
        None => performance.run_unseen(),
    };
    outcome.and(performance.finish())
}

impl<'a> Performance<'a> {
    pub fn new(
        mut conductor: Conductor,
        mut show: Show,
        options: &'a StageOptions,
        on_ready: &'a mut dyn FnMut() -> Result<()>,
        ending: &'a dyn Fn() -> Ending,
        make_way: window::MakeWay,
    ) -> Self {
        let mut device = (!options.headless).then(|| DeviceOutput::open(options.audio_device.as_deref()));
        let has_panels = !(options.headless || options.kiosk);
        let mut chronicle =
            if has_panels { window::Chronicle::listening_to(&mut conductor) } else { Default::default() };
        show.direct(conductor.timeline.drain_directions().inspect(|direction| {
            chronicle.note(direction);
            device.iter_mut().for_each(|device| direction.cue(|cue| device.cue(cue)));
        }));
        Performance {
            show,
            affect: conductor.affect.link.watch.clone(),
            minds: conductor.liveliness.watch.clone(),
            story: conductor.story.clone(),
            hub: conductor.hub.clone(),
            chronicle,
            make_way,
            waiting: Some((conductor, device)),
            live: None,
            options,
            on_ready,
            ending,
            idle_since_ms: None,
        }
    }

    /// Gives every document its final state, and completes the files. It does nothing unless the clock runs.
    pub fn finish(&mut self) -> Result<()> {
        let end_ms = self.now_ms();
        // What has sounded since the last frame belongs in the recording.
        self.take_directions();
        let Some(live) = self.live.take() else { return Ok(()) };
        live.stop().and(self.show.finish(end_ms))
    }

    /// Starts the clock, unless it runs. A window draws its first frame before this, since that one is slow.
    pub fn start(&mut self) -> Result<()> {
        let Some((conductor, device)) = self.waiting.take() else { return Ok(()) };
        self.live = Some(Live::start(conductor, device, self.options.encoding.strict)?);
        (self.on_ready)()
    }

    pub fn has_started(&self) -> bool {
        self.live.is_some()
    }

    pub fn now_ms(&self) -> f64 {
        self.live.as_ref().map_or(0.0, |live| live.clock.now_ms().max(0.0))
    }

    /// Passes on what the timeline has decided, and tells the sound device where things are, without waiting.
    pub fn take_directions(&mut self) {
        self.show
            .direct(self.live.iter().flat_map(|live| live.directions.try_iter()).inspect(|it| self.chronicle.note(it)));
        self.show.stage.take_faults().for_each(|element| self.hub.tell(Input::Fault(element)));
        if let Some(live) = &self.live {
            self.show.post_hearing(&live.hearing);
        }
    }

    /// `is_busy` says that the window has documents of its own to see out.
    pub fn is_over(&mut self, now_ms: f64, is_busy: bool) -> bool {
        self.idle_since_ms.take_if(|_| is_busy);
        let Some(live) = &self.live else { return signals::is_interrupted() };
        let ending = (self.ending)();
        let linger_ms = if self.options.headless { 0.0 } else { LINGER_MS };
        let is_idle =
            ending == Ending::Idle && !is_busy && now_ms >= *self.idle_since_ms.get_or_insert(now_ms) + linger_ms;
        ending == Ending::Now || live.has_failed() || signals::is_interrupted() || self.show.is_over(now_ms, is_idle)
    }

    /// Frames fall on whole multiples of their length. One that there was no time for is left out.
    fn run_unseen(&mut self) -> Result<()> {
        let frame_ms = 1000.0 / self.options.fps();
        let mut next = 0.0f64;
        self.start()?;
        loop {
            next = next.max((self.now_ms() / frame_ms).floor());
            let time_ms = next * frame_ms;
            std::thread::sleep(Duration::from_secs_f64((time_ms - self.now_ms()).max(0.0) / 1000.0));
            if self.is_over(time_ms, false) {
                return Ok(());
            }
            self.show.meter.begin();
            self.take_directions();
            self.show.step(time_ms, self.show.aspect);
            self.show.capture()?;
            self.show.meter.end_unseen(&self.show.frame)?;
            next += 1.0;
        }
    }
}
