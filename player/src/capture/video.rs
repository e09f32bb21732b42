//! Pictures and sound as a video file.

use std::io::{self, Write};
use std::path::Path;

use pml_audio::{BufferOutput, Hearing};
use pml_console::{self as console, Context, Result};
use pml_timeline::Direction;
use pml_video::matroska::{self, Track};
use pml_video::{Ffmpeg, Format, Pictures};

use super::sound::{FRAME_BYTES, LAG_MS, Mix};
use super::{Moment, Sink};
use crate::cli::StageOptions;
use crate::output::Output;

/// A live video is warned of if it has fewer pictures a second than this, or than half of its frames.
const FLUID_PICTURES: f64 = 15.0;
/// Pictures are counted over this long, which gives automatic quality the time to step down first.
const COUNTED_MS: f64 = 10_000.0;
/// A shorter run says nothing of the machine, since the first pictures wait for their shaders.
const LEAST_COUNTED_MS: f64 = 2000.0;

pub(super) struct Video {
    ffmpeg: Ffmpeg,
    /// What `ffmpeg` writes.
    fragments: Output,
    format: Format,
    mix: Mix,
    pictures: Pictures,
    has_header: bool,
    has_picture: bool,
    /// The number of the first frame that has no picture yet.
    next_frame: u64,
    /// The number of the frame whose picture is being drawn. Only on virtual time.
    drawing: Option<u64>,
    /// Since when pictures have been counted, and how many. `None` on virtual time, and after a warning.
    count: Option<(f64, u32)>,
    is_strict: bool,
}

impl Video {
    pub fn create(path: &Path, format: Format, options: &StageOptions) -> Result<Self> {
        let mut fragments = Output::intermediate(path)?;
        Ok(Self {
            ffmpeg: Ffmpeg::record(format, fragments.with_file(|file| file.try_clone())?)?,
            fragments,
            format,
            mix: Mix::default(),
            pictures: Pictures::new(format),
            has_header: false,
            has_picture: false,
            next_frame: 0,
            drawing: None,
            count: format.is_live.then_some((0.0, 0)),
            is_strict: options.encoding.strict,
        })
    }

    fn frame_ms(&self) -> f64 {
        1000.0 / self.format.fps
    }

    /// Sends the sound up to `sound_ms`, and the picture for the last frame that is due by `picture_ms`. Live, frames
    /// may have been missed: ffmpeg fills them in, which costs far less than sending a picture for each. On virtual
    /// time a picture is sent by the next call, so that the adapter and the encoder work side by side.
    fn write(&mut self, moment: &mut Moment, sound_ms: f64, picture_ms: f64) -> Result<()> {
        let (frame_ms, due) = (self.frame_ms(), (picture_ms / self.frame_ms()) as u64);
        let due = (due >= self.next_frame).then_some(due);
        self.next_frame = due.map_or(self.next_frame, |due| due + 1);
        let picture = if self.format.is_live {
            due.map(|due| moment.picture().map(|picture| (due, picture))).transpose()?
        } else {
            std::mem::replace(&mut self.drawing, due).zip(moment.earlier_picture(due.is_some())?)
        };
        let sent = self.ffmpeg.send(|pipe| {
            if !std::mem::replace(&mut self.has_header, true) {
                pipe.write_all(&self.pictures.header())?;
            }
            let from_ms = (self.mix.bytes / FRAME_BYTES) as f64 * 1000.0 / f64::from(BufferOutput::SAMPLE_RATE);
            let pcm = self.mix.until(sound_ms);
            if !pcm.is_empty() {
                matroska::write_block(&mut *pipe, Track::Sound, from_ms, pcm)?;
            }
            let Some((number, picture)) = picture else { return Ok(()) };
            if !std::mem::replace(&mut self.has_picture, true) && number > 0 {
                self.pictures.write(&mut *pipe, 0.0, picture)?;
            }
            if let Some((_, pictures)) = &mut self.count {
                *pictures += 1;
            }
            self.pictures.write(pipe, number as f64 * frame_ms, picture)
        });
        sent.context(format_args!("cannot write {}", self.fragments.path().display()))
    }

    /// Warns, once, if too few pictures have been drawn in the last `span_ms` or more.
    fn judge_rate(&mut self, now_ms: f64, span_ms: f64) -> Result<()> {
        let Some((since_ms, pictures)) = self.count.take_if(|(since_ms, _)| now_ms - *since_ms >= span_ms) else {
            return Ok(());
        };
        let (rate, fps) = (f64::from(pictures) * 1000.0 / (now_ms - since_ms), self.format.fps);
        if rate >= FLUID_PICTURES.min(fps / 2.0) {
            self.count = Some((now_ms, 0));
            return Ok(());
        }
        let warning = format!(
            "{} gets only {rate:.1} of its {fps} pictures a second, since this machine cannot draw them in time; \
             lower --size, or keep a --journal and record its replay with --headless",
            self.fragments.path().display()
        );
        console::warn_or_fail(self.is_strict, warning)
    }

    fn close(mut self) -> Result<()> {
        let path = self.fragments.path().to_owned();
        let cannot_write = format!("cannot write {}", path.display());
        self.ffmpeg.wait().context(&cannot_write)?;
        let fragments = self.fragments.partial_path().ok_or(io::ErrorKind::NotFound).context(&cannot_write)?;
        let output = Output::create(&path)?;
        let whole = output.partial_path().unwrap_or(&path);
        if let Err(cause) = Ffmpeg::defragment(self.format.container, fragments, whole, self.mix.bytes / FRAME_BYTES) {
            output.discard();
            let cause = format!("{cause}\nits pictures and its sound are kept in {}", fragments.display());
            return Err(cause).context(cannot_write);
        }
        output.finish_from(self.fragments)
    }
}

impl Sink for Video {
    fn direct(&mut self, direction: &Direction) {
        self.mix.direct(direction);
    }

    fn hear(&mut self, hearing: &Hearing) {
        self.mix.hear(hearing);
    }

    fn wants_picture(&self, _: f64) -> bool {
        true
    }

    fn take(&mut self, moment: &mut Moment) -> Result<()> {
        let time_ms = moment.frame.time_ms;
        self.write(moment, time_ms - LAG_MS, time_ms + self.frame_ms() / 2.0)?;
        // A failure under `--strict` waits for the end, so that the recording is still completed.
        if self.is_strict { Ok(()) } else { self.judge_rate(time_ms, COUNTED_MS) }
    }

    fn finish(mut self: Box<Self>, last: &mut Moment, end_ms: f64) -> Result<()> {
        // A file with no sound at all would have no track for it.
        let (sound_ms, picture_ms) = (end_ms.max(1.0), end_ms - self.frame_ms() / 2.0);
        self.write(last, sound_ms, picture_ms)?;
        if self.drawing.is_some() {
            self.write(last, sound_ms, picture_ms)?;
        }
        let judged = self.judge_rate(end_ms, LEAST_COUNTED_MS);
        self.close().and(judged)
    }
}
