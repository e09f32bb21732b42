//! What `bench` can be asked for.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use pml_console::Result;
use serde::Serialize;

use crate::cli::{LookOptions, StageOptions, Switch, values};
use crate::output::{self, Kind};

#[derive(Args)]
pub(crate) struct Options {
    /// How many stand on stage
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(1..=1000))]
    pub characters: u32,
    /// How many are measured, after a few to warm up
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub frames: u32,
    /// A glTF avatar in place of the bundled cast
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// How much of the characters the camera shows
    #[arg(long, value_name = "PART", default_value = "thighs-up", ignore_case = true)]
    pub framing: Framing,
    /// Measure animation alone; needs no graphics adapter
    #[arg(long)]
    pub no_render: bool,
    /// Play in a window, on the wall clock
    #[arg(long, conflicts_with = "no_render")]
    pub window: bool,
    /// On the wall clock, compare a quiet run with one in which 100 documents a second arrive and an avatar loads
    #[arg(long)]
    pub hitch: bool,
    /// The frame rate to keep up with [default: 60; a window follows its display]
    #[arg(long, value_name = "N", value_parser = values::fps)]
    pub fps: Option<f64>,
    /// How many pose a crowd [default: one for each core, up to 8]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=64))]
    pub threads: Option<u32>,
    /// The same seed gives the same performance
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Of the picture
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size)]
    pub size: [u32; 2],
    #[command(flatten)]
    pub look: LookOptions,
    /// Print JSON in place of a table
    #[arg(long)]
    pub json: bool,
    /// Draw every frame's time
    #[arg(long, value_name = "FILE.png")]
    pub plot: Option<PathBuf>,
    /// Save the last frame, to see what was measured
    #[arg(long, value_name = "FILE.png", conflicts_with_all = ["no_render", "window", "hitch"])]
    pub picture: Option<PathBuf>,
    /// Write the state of every measured frame, as JSON Lines
    #[arg(long, value_name = "FILE", conflicts_with_all = ["window", "hitch"])]
    pub trace: Option<PathBuf>,
}

#[derive(Clone, Copy, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Framing {
    Face,
    HeadAndShoulders,
    UpperBody,
    ThighsUp,
    WholeBody,
}

impl Framing {
    /// Of a PML camera. Without one, the view is from the thighs up.
    pub(super) fn shot(self) -> Option<&'static str> {
        match self {
            Framing::Face => Some("closeUp"),
            Framing::HeadAndShoulders => Some("bust"),
            Framing::UpperBody => Some("waist"),
            Framing::ThighsUp => None,
            Framing::WholeBody => Some("full"),
        }
    }
}

impl Options {
    pub(super) fn is_live(&self) -> bool {
        self.window || self.hitch
    }

    /// How long a frame may take.
    pub(super) fn budget_ms(&self) -> f64 {
        1000.0 / self.fps.unwrap_or(60.0)
    }

    pub(super) fn threads(&self) -> usize {
        self.threads.map_or_else(crate::player::usual_threads, |threads| threads as usize)
    }

    pub(crate) fn claim_outputs(&self) -> Result<()> {
        self.plot.iter().chain(&self.picture).try_for_each(|path| output::claim(path, Kind::Png))?;
        self.trace.iter().try_for_each(|path| output::claim(path, Kind::Trace))
    }

    /// Those of `play`, with the embedded voices whatever is installed, so that all machines do the same work.
    pub(super) fn stage(&self) -> StageOptions {
        let mut stage = StageOptions {
            headless: !self.window,
            size: self.size,
            fps: self.fps,
            look: self.look.clone(),
            subtitles: Switch::Off,
            threads: Some(self.threads()),
            ..StageOptions::usual()
        };
        stage.encoding.seed = self.seed;
        stage.encoding.voices.given = Some(Vec::new());
        stage
    }
}
