//! What a run leaves in files: the recording, its subtitles, the shots, the events and the trace. Each is a [`Sink`].

pub(crate) mod events;
mod shots;
mod sound;
mod subtitles;
mod trace;
mod trimmer;
mod video;

use crossbeam_channel::Receiver;
use events::Events;
use image::RgbaImage;
use pml_audio::Hearing;
use pml_console::{Error, Result};
use pml_messages::Frame;
use pml_runtime::LoggedEvent;
use pml_stage::Stage;
use pml_timeline::Direction;
use pml_video::Container;
use shots::Shots;
use sound::Wav;
use subtitles::Subtitles;
pub(crate) use trace::Trace;
use trimmer::Trimmer;
use video::Video;

use crate::cli::{Recording, StageOptions};
use crate::output::{self, Kind};
use crate::painter::Painter;

/// Takes a run as it goes on. One that is dropped without `finish` replaces no file.
pub(crate) trait Sink {
    /// Gets each direction before the stage does.
    fn direct(&mut self, _: &Direction) {}

    /// Gets where sounds are heard from, whenever that changes.
    fn hear(&mut self, _: &Hearing) {}

    /// Whether it would ask for the picture of a frame at `time_ms`.
    fn wants_picture(&self, _time_ms: f64) -> bool {
        false
    }

    /// Whether a run without `--duration` is to go on for its sake.
    fn is_waiting(&self) -> bool {
        false
    }

    fn take(&mut self, moment: &mut Moment) -> Result<()>;

    /// Completes what it writes, so that it lasts until `end_ms`.
    fn finish(self: Box<Self>, last: &mut Moment, end_ms: f64) -> Result<()>;
}

/// One frame, as sinks get it.
pub(crate) struct Moment<'a> {
    pub stage: &'a Stage,
    pub frame: &'a Frame,
    painter: Option<&'a mut Painter>,
    picture: Option<RgbaImage>,
}

impl Moment<'_> {
    /// Drawn for the first sink that asks.
    pub fn picture(&mut self) -> Result<&RgbaImage> {
        let picture = match self.picture.take() {
            Some(picture) => picture,
            None => painter(&mut self.painter)?.picture(self.frame)?,
        };
        Ok(self.picture.insert(picture))
    }

    /// Begins to draw this frame if it `is_wanted`, and gives the picture that the call before began. For one sink only.
    pub fn earlier_picture(&mut self, is_wanted: bool) -> Result<Option<&RgbaImage>> {
        painter(&mut self.painter)?.pipeline(is_wanted.then_some(self.frame))
    }
}

fn painter<'a>(painter: &'a mut Option<&mut Painter>) -> Result<&'a mut Painter> {
    painter.as_deref_mut().ok_or_else(|| Error::Failed("this run draws no pictures".into()))
}

/// The sinks of a run.
#[derive(Default)]
pub(crate) struct Capture {
    sinks: Vec<Box<dyn Sink>>,
    /// Present only if pictures are wanted, since it needs a graphics adapter.
    painter: Option<Painter>,
}

impl Capture {
    pub fn claim_outputs(options: &StageOptions) -> Result<()> {
        for recording in &options.record {
            match recording {
                Recording::Video(path, Container::WebM) => output::claim(path, Kind::WebM)?,
                Recording::Video(path, Container::Mov) => output::claim(path, Kind::Mov)?,
                Recording::Video(path, _) => output::claim(path, Kind::Mp4)?,
                Recording::Sound(path) => output::claim(path, Kind::Wav)?,
                Recording::Subtitles(file) if file.is_vtt => output::claim(&file.path, Kind::WebVtt)?,
                Recording::Subtitles(file) => output::claim(&file.path, Kind::SubRip)?,
            }
        }
        if options.streams_to_standard_output() {
            if std::io::IsTerminal::is_terminal(&std::io::stdout()) {
                return Err(Error::Usage("--stream - would write video to the terminal; pipe it to a program".into()));
            }
            pml_console::yield_standard_output();
            #[cfg(unix)]
            output::claim("/dev/stdout".as_ref(), Kind::Matroska)?;
        }
        options.shot.iter().try_for_each(|shot| output::claim(&shot.path, Kind::Png))?;
        options.events.iter().try_for_each(|path| output::claim(path, Kind::Events))?;
        options.trace.iter().try_for_each(|path| output::claim(path, Kind::Trace))
    }

    /// The outputs that `options` name must have been claimed. `is_live` says that the run is on the wall clock.
    pub fn new(options: &StageOptions, events: Option<Receiver<LoggedEvent>>, is_live: bool) -> Result<Self> {
        let recordings = options.record.iter().filter(|it| !matches!(it, Recording::Subtitles(_)));
        if recordings.count() > 1 {
            return Err(Error::Usage(
                "--record takes one .mp4, .webm, .mov or .wav file, and any number of .srt and .vtt files".into(),
            ));
        }
        output::check()?;
        let has_video = options.records_video();
        let has_live_video = is_live && has_video;
        let (size, request) = (options.size, options.look.request());
        let mut painter = if has_live_video {
            // Its quality follows the machine, with half of each frame left for the encoder and the rest.
            let mut painter = Painter::live(size, request);
            painter.interval_ms = 500.0 / options.fps();
            Some(painter)
        } else {
            (has_video || !options.shot.is_empty()).then(|| Painter::new(size, request))
        };
        let mut sinks: Vec<Box<dyn Sink>> =
            vec![Box::new(Shots::new(options, has_live_video)?), Box::<Trimmer>::default()];
        if let Some(path) = &options.trace {
            sinks.push(Box::new(Trace::create(path)?));
        }
        if let (Some(path), Some(events)) = (&options.events, events) {
            sinks.push(Box::new(Events::create(path, events, options.fps())?));
        }
        for recording in &options.record {
            match recording {
                Recording::Subtitles(file) => sinks.insert(0, Box::new(Subtitles::create(file)?)),
                Recording::Sound(path) => sinks.push(Box::new(Wav::create(path)?)),
                // Last, since it is the slowest to finish and a system that shuts down does not wait long.
                Recording::Video(path, container) => {
                    sinks.push(Box::new(Video::create(path, options.video_format(*container, is_live)?, options)?))
                }
            }
        }
        // On virtual time the first frame waits for the device, and the models are loaded meanwhile.
        painter.as_mut().filter(|_| is_live).map(Painter::graphics).transpose()?;
        Ok(Self { sinks, painter })
    }

    pub fn is_waiting(&self) -> bool {
        self.sinks.iter().any(|sink| sink.is_waiting())
    }

    /// Whether a frame at `time_ms` would be drawn.
    pub fn wants_picture(&self, time_ms: f64) -> bool {
        self.sinks.iter().any(|sink| sink.wants_picture(time_ms))
    }

    pub fn hear(&mut self, hearing: &Hearing) {
        self.sinks.iter_mut().for_each(|sink| sink.hear(hearing));
    }

    pub fn direct(&mut self, direction: &Direction) {
        self.sinks.iter_mut().for_each(|sink| sink.direct(direction));
    }

    pub fn take(&mut self, stage: &Stage, frame: &Frame) -> Result<()> {
        if let Some(Err(error)) = self.painter.as_mut().map(Painter::graphics) {
            self.sinks.clear();
            return Err(error);
        }
        let mut moment = Moment { stage, frame, painter: self.painter.as_mut(), picture: None };
        let (mut outcome, mut index) = (Ok(()), 0);
        while let Some(sink) = self.sinks.get_mut(index) {
            match sink.take(&mut moment) {
                Ok(()) => index += 1,
                // What it has written may be cut short, so it is not to be finished. The others still get the frame.
                Err(error) => {
                    self.sinks.remove(index);
                    outcome = outcome.and(Err(error));
                }
            }
        }
        outcome
    }

    /// Finishes every sink, even if one fails. `frame` is the last one. A second call does nothing.
    pub fn finish(&mut self, stage: &Stage, frame: &Frame, end_ms: f64) -> Result<()> {
        let mut last = Moment { stage, frame, painter: self.painter.as_mut(), picture: None };
        self.sinks.drain(..).map(|sink| sink.finish(&mut last, end_ms)).fold(Ok(()), Result::and)
    }
}
