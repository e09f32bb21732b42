//! Single frames as PNG files.

use image::ImageFormat;
use pml_console::{Error, Result};

use super::{Moment, Sink};
use crate::cli::{Shot, StageOptions};
use crate::output;
use crate::painter::Painter;

pub(super) struct Shots {
    /// Still to be taken; the next one last.
    shots: Vec<Shot>,
    /// A shot takes the nearest frame.
    half_frame_ms: f64,
    /// Present if the run's own pictures are a live video's, whose quality may be lowered.
    painter: Option<Painter>,
    is_strict: bool,
}

impl Shots {
    pub fn new(options: &StageOptions, has_live_video: bool) -> Result<Self> {
        let mut shots = options.shot.clone();
        shots.sort_by_key(|shot| std::cmp::Reverse(shot.time_ms));
        if let (Some(last), Some(duration_ms)) = (shots.first(), options.duration)
            && last.time_ms > duration_ms
        {
            return Err(Error::Usage(format!("--shot {} is after the end of --duration {duration_ms}", last.time_ms)));
        }
        let request = options.look.request();
        let draws_apart = has_live_video && request.quality.is_none() && !shots.is_empty();
        let mut painter = draws_apart.then(|| Painter::new(options.size, request));
        painter.as_mut().map(Painter::graphics).transpose()?;
        Ok(Self { shots, painter, half_frame_ms: 500.0 / options.fps(), is_strict: options.encoding.strict })
    }

    fn take_until(&mut self, moment: &mut Moment, time_ms: f64) -> Result<()> {
        while let Some(shot) = self.shots.pop_if(|shot| f64::from(shot.time_ms) <= time_ms) {
            let picture = match &mut self.painter {
                Some(painter) => &painter.picture(moment.frame)?,
                None => moment.picture()?,
            };
            output::save_picture(picture, &shot.path, ImageFormat::Png)?;
        }
        Ok(())
    }
}

impl Sink for Shots {
    fn wants_picture(&self, time_ms: f64) -> bool {
        self.shots.last().is_some_and(|shot| f64::from(shot.time_ms) <= time_ms + self.half_frame_ms)
    }

    fn is_waiting(&self) -> bool {
        !self.shots.is_empty()
    }

    fn take(&mut self, moment: &mut Moment) -> Result<()> {
        self.take_until(moment, moment.frame.time_ms + self.half_frame_ms)
    }

    fn finish(mut self: Box<Self>, last: &mut Moment, end_ms: f64) -> Result<()> {
        self.take_until(last, end_ms)?;
        // An earlier run's picture may be there, and would pass for this one's.
        let Some(shot) = self.shots.last() else { return Ok(()) };
        let missed = format!("the run ended before the shot at {} ms, {}", shot.time_ms, shot.path.display());
        pml_console::warn_or_fail(self.is_strict, missed)
    }
}
