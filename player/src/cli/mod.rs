//! The options that several commands share. Their names are a contract with users' scripts.

mod look;
pub(crate) mod values;
mod voice_folders;

use std::path::PathBuf;

use clap::{Args, FromArgMatches, ValueEnum};
pub(crate) use look::{Background, LookOptions};
use pml_console::{Error, Result};
use pml_encoder::{Budget, Encoder};
use pml_video::{Container, Format, Target};
pub(crate) use values::{Recording, Shot, SubtitleFile, milliseconds};
pub(crate) use voice_folders::VoiceFolders;

#[derive(Args)]
pub(crate) struct EncodingOptions {
    /// One voice for everyone: one that `voices` lists, or a Piper model's .onnx file
    #[arg(long, value_name = "NAME")]
    pub voice: Option<String>,
    #[command(flatten)]
    pub voices: VoiceFolders,
    /// The same seed and input give the same schedule, trace, sound and pictures
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Make any warning or fallback a failure
    #[arg(long)]
    pub strict: bool,
    /// The most that documents may make the player hold, such as 800MB or 2GiB [default: half of the machine's memory]
    #[arg(long, value_name = "SIZE", value_parser = crate::memory::parse_limit)]
    pub memory_limit: Option<u64>,
}

impl EncodingOptions {
    pub fn encoder(&self, audio_dir: Option<PathBuf>) -> Result<Encoder> {
        self.encoder_for(audio_dir, None, false)
    }

    /// `size` is that of the stage's pictures. If it `is_drawn`, the graphics adapter's copies count against the memory limit too.
    pub fn encoder_for(&self, audio_dir: Option<PathBuf>, size: Option<[u32; 2]>, is_drawn: bool) -> Result<Encoder> {
        let mut options = pml_encoder::Options::default();
        let limit = self.memory_limit.unwrap_or_else(|| crate::memory::default_limit(is_drawn));
        options.budget = Budget::with_graphics(usize::try_from(limit).unwrap_or(usize::MAX), is_drawn);
        options.strict = self.strict;
        options.is_portrait = size.is_some_and(|[width, height]| height > width);
        options.draw_title = size.and(Some(pml_ui::draw_title));
        (options.voice, options.seed, options.audio_dir) = (self.voice.clone(), self.seed, audio_dir);
        (options.voice_folders, options.on_missing_voice) = (self.voices.all(), self.voices.hint());
        options.on_hint = Some(|hint| pml_console::info(format_args!("hint: {hint}")));
        Encoder::new(options).map_err(|error| Error::Failed(error.to_string()))
    }
}

#[derive(Args)]
pub(crate) struct StageOptions {
    /// No window and no sound device. Except in serve and with --stream, time is virtual and runs as fast as it can
    #[arg(long)]
    pub headless: bool,
    /// Record to an .mp4, .webm or .mov file (needs ffmpeg) or a .wav file; may be repeated for subtitles, as .srt or .vtt
    #[arg(long, value_name = "FILE", value_parser = values::recording)]
    pub record: Vec<Recording>,
    /// Send picture and sound live to an rtmp://, srt:// or udp:// address, or with - as Matroska to standard output
    #[arg(long, value_name = "TARGET")]
    pub stream: Option<Target>,
    /// Save the frame at that time; may be repeated
    #[arg(long, value_name = "MS=FILE.png", value_parser = values::shot)]
    pub shot: Vec<Shot>,
    /// Write the state of every frame, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Write every document, action, phase, word, mark and fact with its time, as CSV
    #[arg(long, value_name = "FILE.csv")]
    pub events: Option<PathBuf>,
    /// Run exactly this long, idling after the last document
    #[arg(long, value_name = "MS", value_parser = values::milliseconds)]
    pub duration: Option<u32>,
    /// Frames a second [default: 60, and 30 in a stream; a window follows its display]
    #[arg(long, value_name = "N", value_parser = values::fps)]
    pub fps: Option<f64>,
    /// Of the window, recordings and shots
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size)]
    pub size: [u32; 2],
    /// No idle motion, blinking or breathing: only what documents ask for
    #[arg(long)]
    pub still: bool,
    /// Fill the screen
    #[arg(long, conflicts_with = "headless")]
    pub fullscreen: bool,
    /// Fill the screen, with controls but no panels, orbiting or dropping of files
    #[arg(long, conflicts_with = "headless")]
    pub kiosk: bool,
    /// Show the frame-time overlay from the start; F3 switches it
    #[arg(long, conflicts_with_all = ["headless", "kiosk"])]
    pub overlay: bool,
    /// Show the timeline panel from the start; F1 switches it
    #[arg(long, conflicts_with_all = ["headless", "kiosk"])]
    pub timeline: bool,
    /// Show the affect monitor from the start; F2 switches it
    #[arg(long, conflicts_with_all = ["headless", "kiosk"])]
    pub monitor: bool,
    /// Show the panel of idle behaviours and sensations from the start; F4 switches it
    #[arg(long, conflicts_with_all = ["headless", "kiosk"])]
    pub minds: bool,
    /// Whether the panel of reasons is open from the start, which only `story` offers.
    #[arg(skip)]
    pub why: bool,
    /// Whether a journal is replayed, which no dropped file may disturb.
    #[arg(skip)]
    pub is_replay: bool,
    /// The `--size` of a replayed session, by which things take their default places again.
    #[arg(skip)]
    pub played_size: Option<[u32; 2]>,
    /// How many pose a crowd, if not one for each core.
    #[arg(skip)]
    pub threads: Option<usize>,
    /// Show what is being said
    #[arg(long, value_name = "on|off", default_value = "on", hide_possible_values = true, ignore_case = true)]
    pub subtitles: Switch,
    /// Play through the first sound device whose name contains this
    #[arg(long, value_name = "NAME")]
    pub audio_device: Option<String>,
    /// How much later the sound is heard than its device reports, as on televisions and Bluetooth; the picture waits for it
    #[arg(long, value_name = "MS", default_value = "0", value_parser = values::audio_delay)]
    pub audio_delay: u32,
    #[command(flatten)]
    pub look: LookOptions,
    #[command(flatten)]
    pub encoding: EncodingOptions,
}

impl StageOptions {
    /// As they are with no option given.
    pub fn usual() -> StageOptions {
        let matches = StageOptions::augment_args(clap::Command::new("")).get_matches_from([""]);
        StageOptions::from_arg_matches(&matches).expect("every option has a default")
    }

    pub fn records_video(&self) -> bool {
        self.record.iter().any(|recording| matches!(recording, Recording::Video(..)))
    }

    pub fn encoder(&self) -> Result<Encoder> {
        self.encoding.encoder_for(
            None,
            Some(self.played_size.unwrap_or(self.size)),
            !self.headless || self.records_video() || !self.shot.is_empty(),
        )
    }

    pub fn runtime(&self, observers: pml_runtime::Observers) -> pml_runtime::Options {
        let EncodingOptions { seed, strict, .. } = self.encoding;
        pml_runtime::Options {
            seed,
            is_still: self.still,
            is_strict: strict,
            journal: None,
            logs_events: self.events.is_some(),
            observers,
        }
    }

    /// Whether a command that could run on virtual time must keep to the wall clock.
    pub fn is_live(&self) -> bool {
        !self.headless || self.stream.is_some()
    }

    pub fn streams_to_standard_output(&self) -> bool {
        self.stream.as_ref().is_some_and(Target::is_standard_output)
    }

    /// Of a recording or a stream.
    pub fn video_format(&self, container: Container, is_live: bool) -> Result<Format> {
        let is_transparent = self.look.is_transparent();
        if is_transparent && !container.has_alpha() {
            let kind = if container == Container::Mp4 { "an .mp4 file" } else { "a network stream" };
            let warning = format!("{kind} has no alpha, so its background is black; .webm and .mov files keep it");
            pml_console::warn_or_fail(self.encoding.strict, warning)?;
        }
        Ok(Format { container, size: self.size, fps: self.fps(), is_live, is_transparent })
    }

    pub fn has_panels(&self) -> bool {
        !(self.headless || self.kiosk)
    }

    pub fn fps(&self) -> f64 {
        self.fps.unwrap_or(60.0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Switch {
    On,
    Off,
}

#[derive(Args)]
#[command(next_help_heading = "Network")]
pub(crate) struct NetworkOptions {
    /// HOST:PORT for TCP, WebSocket and the web page; port 0 picks a free one [default: 127.0.0.1:4848]
    #[arg(long, value_name = "ADDR")]
    pub listen: Option<String>,
    /// What clients must send in their hello; needed on any but a loopback address [env: PML_TOKEN]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub token: Option<String>,
    /// Let web pages from this origin connect, as in https://lab.example; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    pub allow_origin: Vec<String>,
    /// A folder whose files clients may name; may be repeated [default: the working directory]
    #[arg(long, value_name = "FOLDER")]
    pub root: Vec<PathBuf>,
}
