//! What a run leaves in files: the recording, the shots and the trace.

mod sound;
mod subtitles;
mod video;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use image::{ImageFormat, RgbaImage};
use pml_model::Frame;
use pml_stage::{Direction, Stage};

use crate::cli::{Recording, Shot, StageOptions};
use crate::error::{Context, Error, Result};
use crate::painter::Painter;
use sound::Soundtrack;
use subtitles::Subtitles;
use video::Video;

pub(crate) struct Capture {
    frame_ms: f64,
    trace: Option<(BufWriter<File>, PathBuf)>,
    sound: Option<Soundtrack>,
    video: Option<Video>,
    subtitles: Vec<Subtitles>,
    /// Still to be taken; the next one last.
    shots: Vec<Shot>,
    /// Present only if pictures are wanted, since it needs a graphics adapter.
    painter: Option<Painter>,
}

fn cannot_write(path: &Path) -> impl std::fmt::Display {
    std::fmt::from_fn(move |f| write!(f, "cannot write {}", path.display()))
}

fn create(path: &Path) -> Result<BufWriter<File>> {
    File::create(path).map(BufWriter::new).context(cannot_write(path))
}

impl Capture {
    pub fn new(options: &StageOptions) -> Result<Self> {
        let mut shots = options.shot.clone();
        shots.sort_by_key(|shot| std::cmp::Reverse(shot.time_ms));
        if let Some((shot, duration_ms)) = shots.first().zip(options.duration).filter(|(shot, end)| shot.time_ms > *end)
        {
            return Err(Error::Usage(format!("--shot {} is after the end of --duration {duration_ms}", shot.time_ms)));
        }
        let is_missing = |folder: &Path| !folder.as_os_str().is_empty() && !folder.is_dir();
        if let Some(shot) = shots.iter().find(|shot| shot.path.parent().is_some_and(is_missing)) {
            return Err("its folder does not exist").context(cannot_write(&shot.path));
        }
        let mut recordings = options.record.iter().filter(|it| !matches!(it, Recording::Subtitles(_)));
        let (record, None) = (recordings.next(), recordings.next()) else {
            return Err(Error::Usage(
                "--record takes one .mp4 or .wav file, and any number of .srt and .vtt files".into(),
            ));
        };
        let wants_pictures = !shots.is_empty() || matches!(record, Some(Recording::Video(_)));
        let painter = wants_pictures.then(|| Painter::new(options.size, options.look.wishes())).transpose()?;
        let (sound, video) = match record {
            None | Some(Recording::Subtitles(_)) => (None, None),
            Some(Recording::Sound(path)) => (Some(Soundtrack::create(path)?), None),
            Some(Recording::Video(path)) => {
                let video = Video::create(path, options.size, options.fps())?;
                (Some(Soundtrack::create(&video.sound_path())?), Some(video))
            }
        };
        let trace = options.trace.as_ref().map(|path| Ok::<_, Error>((create(path)?, path.clone()))).transpose()?;
        let files =
            options.record.iter().filter_map(|it| if let Recording::Subtitles(file) = it { Some(file) } else { None });
        let subtitles = files.map(Subtitles::create).collect::<Result<_>>()?;
        Ok(Self { frame_ms: 1000.0 / options.fps(), subtitles, trace, sound, video, shots, painter })
    }

    pub fn has_shots_to_take(&self) -> bool {
        !self.shots.is_empty()
    }

    /// Whether a frame at `time_ms` would be drawn.
    pub fn wants_picture(&self, time_ms: f64) -> bool {
        let is_due = |shot: &Shot| f64::from(shot.time_ms) <= time_ms + self.frame_ms / 2.0;
        self.video.is_some() || self.shots.last().is_some_and(is_due)
    }

    pub fn hear(&mut self, hearing: &pml_audio::Hearing) {
        self.sound.iter_mut().for_each(|sound| sound.mixer.hear(hearing));
    }

    pub fn direct(&mut self, direction: &Direction) {
        if let Some(sound) = &mut self.sound {
            direction.cue(|cue| sound.mixer.cue(cue));
        }
    }

    pub fn take(&mut self, stage: &Stage, frame: &Frame) -> Result<()> {
        self.subtitles.iter_mut().for_each(|subtitles| subtitles.take(stage));
        if let Some((file, path)) = &mut self.trace {
            stage.write_trace(&mut *file).context(cannot_write(path))?;
        }
        // Live, directions for the last moments may still be on their way, so the sound is mixed a little behind.
        if let Some(sound) = &mut self.sound {
            sound.write_until(frame.time_ms - 100.0)?;
        }
        let nearest_ms = frame.time_ms + self.frame_ms / 2.0;
        self.take_pictures(frame, nearest_ms, nearest_ms)
    }

    /// Completes the files, so that they last until `end_ms`. `frame` is the last one. One that fails spoils no other.
    pub fn finish(mut self, stage: &Stage, frame: &Frame, end_ms: f64) -> Result<()> {
        let subtitles = self.subtitles.drain(..).map(|it| it.finish(stage, end_ms)).fold(Ok(()), Result::and);
        let pictures = self.take_pictures(frame, end_ms, end_ms - self.frame_ms / 2.0);
        let trace = self.trace.map_or(Ok(()), |(mut file, path)| file.flush().context(cannot_write(&path)));
        let sound = self.sound.map_or(Ok(()), |mut sound| sound.write_until(end_ms).and(sound.finish()));
        subtitles.and(pictures).and(trace).and(sound).and(self.video.map_or(Ok(()), Video::finish))
    }

    /// Uses `frame` for the shots and the video's frames that are due by these times. Live, that may be several.
    fn take_pictures(&mut self, frame: &Frame, shots_ms: f64, video_ms: f64) -> Result<()> {
        let is_shot_due = |shot: &Shot| f64::from(shot.time_ms) <= shots_ms;
        let is_video_due = |video: &Video| video.frames as f64 * self.frame_ms <= video_ms.max(0.0);
        let is_due = self.shots.last().is_some_and(is_shot_due) || self.video.as_ref().is_some_and(is_video_due);
        let Some(painter) = self.painter.as_mut().filter(|_| is_due) else { return Ok(()) };
        let picture = painter.picture(frame)?;
        while let Some(shot) = self.shots.pop_if(|shot| is_shot_due(shot)) {
            save_png(&picture, &shot.path)?;
        }
        while let Some(video) = self.video.as_mut().filter(|video| is_video_due(video)) {
            video.add(&picture)?;
        }
        Ok(())
    }
}

pub(crate) fn save_png(picture: &RgbaImage, path: &Path) -> Result<()> {
    let mut file = create(path)?;
    picture.write_to(&mut file, ImageFormat::Png).context(cannot_write(path))?;
    file.flush().context(cannot_write(path))
}
