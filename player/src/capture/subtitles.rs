//! The subtitles of a run as a SubRip or WebVTT file.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use pml_stage::{Caption, Stage};

use crate::cli::SubtitleFile;
use crate::error::{Context, Result};

/// A longer subtitle is broken into two lines.
const LINE_CHARACTERS: usize = 42;

pub(super) struct Subtitles {
    file: BufWriter<File>,
    path: PathBuf,
    is_vtt: bool,
    /// Kept to the end, since both formats list them by their starts, and they are known by their ends.
    captions: Vec<Caption>,
}

impl Subtitles {
    pub fn create(SubtitleFile { path, is_vtt }: &SubtitleFile) -> Result<Self> {
        Ok(Self { file: super::create(path)?, path: path.clone(), is_vtt: *is_vtt, captions: Vec::new() })
    }

    pub fn take(&mut self, stage: &Stage) {
        self.captions.extend_from_slice(stage.ended_captions());
    }

    pub fn finish(mut self, stage: &Stage, end_ms: f64) -> Result<()> {
        self.captions.extend(stage.captions().cloned());
        self.captions.sort_by(|a, b| a.showing.start.total_cmp(&b.showing.start));
        self.write(end_ms).context(super::cannot_write(&self.path))
    }

    fn write(&mut self, end_ms: f64) -> io::Result<()> {
        let (out, point) = (&mut self.file, if self.is_vtt { '.' } else { ',' });
        let has_one_speaker = self.captions.is_sorted_by(|a, b| a.subtitle.speaker == b.subtitle.speaker);
        if self.is_vtt {
            writeln!(out, "WEBVTT\n")?;
        }
        for (number, Caption { showing, subtitle, .. }) in (1..).zip(&self.captions) {
            let (from, to) = (timestamp(showing.start, point), timestamp(showing.end.min(end_ms), point));
            let text = match (self.is_vtt, has_one_speaker) {
                (true, _) => format!("<v {}>{}", escaped(&subtitle.speaker), escaped(&lines(&subtitle.text))),
                (false, true) => lines(&subtitle.text),
                (false, false) => lines(&format!("{}: {}", subtitle.speaker, subtitle.text)),
            };
            writeln!(out, "{number}\n{from} --> {to}\n{text}\n")?;
        }
        out.flush()
    }
}

fn timestamp(time_ms: f64, point: char) -> String {
    let ms = time_ms.round() as u64;
    format!("{:02}:{:02}:{:02}{point}{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000)
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// One line, or two of about the same length. An empty line would end the entry.
fn lines(text: &str) -> String {
    let mut text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let middle = text.match_indices(' ').map(|(at, _)| at).min_by_key(|at| at.abs_diff(text.len() / 2));
    if let Some(at) = middle.filter(|_| text.chars().count() > LINE_CHARACTERS) {
        text.replace_range(at..=at, "\n");
    }
    text
}
