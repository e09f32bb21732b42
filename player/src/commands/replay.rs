//! `play` of a journal.

use std::collections::VecDeque;
use std::fs::File;
use std::path::Path;

use crossbeam_channel::Receiver;
use pml_console::{self as console, Error, Result, signals};
use pml_engines::{Engine, Status, files};
use pml_messages::{apply_strict, has_errors};
use pml_runtime::journal::{Journal, Kind, Settings};
use pml_runtime::{ReplayEvent, Scheduler};
use pml_schema::Diagnostic;

use crate::cli::{Background, StageOptions, Switch, values};
use crate::monitors::Monitors;
use crate::player::Player;
use crate::progress::Progress;
use crate::run;

/// Live, the timeline is never further ahead of a frame than this, in milliseconds.
const LONGEST_LEAD_MS: u32 = 10_000;
/// Live, replies are printed at least this often, in milliseconds.
const POLL_MS: f64 = 20.0;

pub(super) fn replay(path: &Path, file: File, mut options: StageOptions) -> Result<()> {
    let (is_strict, has_own_rate) = (options.encoding.strict, options.fps.is_some());
    let (journal, diagnostics) = open(path, file, is_strict);
    diagnostics.iter().for_each(console::report);
    let journal = journal.ok_or(Error::Reported)?;
    impose(&journal.header.settings, &mut options)?;
    let (monitors, observers) = Monitors::new(options.has_panels());
    let runtime = pml_runtime::Options { is_strict: journal.header.settings.strict, ..options.runtime(observers) };
    let (scheduler, events) = Scheduler::replaying(&journal, options.encoder()?, runtime);
    options.encoding.strict = is_strict;
    let audience = Printer { events, is_strict, end_ms: journal.end_ms, next_ms: None, is_over: false, failure: None };
    let mut player = run::open(scheduler, audience, &options, options.is_live())?;
    player.replayed_values = journal.has_values.then(|| {
        let values = journal.entries().filter(|entry| matches!(entry.kind, Kind::Value { .. }));
        (Box::new(values) as pml_runtime::journal::Entries).peekable()
    });
    let has_frames = journal.has_frames && journal.header.has_same_speech();
    if options.is_live() || !has_frames || has_own_rate || options.duration.is_some() {
        return run::play(player, monitors, &options);
    }
    let outcome = repeat_frames(&journal, &mut player, Progress::new(&options));
    let is_whole = outcome.is_ok() && player.status() != Status::Abort && !signals::is_interrupted();
    let end_ms = if is_whole { journal.end_ms } else { player.frame.time_ms };
    player.decide(end_ms);
    outcome.and(player.finish(Some(end_ms)))
}

/// Gives `None` if there is an error. With `is_strict`, warnings are errors.
pub(super) fn open(path: &Path, file: File, is_strict: bool) -> (Option<Journal>, Vec<Diagnostic>) {
    match Journal::open(&files::name(path), path, file, check) {
        Err(error) => (None, vec![error]),
        Ok((journal, mut warnings)) => {
            apply_strict(&mut warnings, is_strict);
            ((!has_errors(&warnings)).then_some(journal), warnings)
        }
    }
}

/// What a journal notes of the options.
pub(super) fn settings(options: &StageOptions) -> Settings {
    let holds_any = |folder: &std::path::PathBuf| folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    let voice_folders = options.encoding.voices.all().into_iter().filter(holds_any);
    Settings {
        seed: options.encoding.seed,
        still: options.still,
        strict: options.encoding.strict,
        voice: options.encoding.voice.clone(),
        voice_folders: voice_folders.filter_map(|folder| folder.canonicalize().ok()).collect(),
        fps: options.fps,
        size: options.size,
        subtitles: options.subtitles == Switch::On,
        background: options.look.colour(),
        transparent: options.look.is_transparent(),
        background_src: options.look.background_src().map(Into::into),
    }
}

/// What is wrong with them, which someone may have edited.
fn check(settings: &Settings) -> Option<String> {
    let [width, height] = settings.size;
    let size = values::size(&format!("{width}x{height}")).err().map(|cause| format!("`size`: {cause}"));
    let fps = settings.fps.and_then(|fps| values::fps(&fps.to_string()).err()).map(|cause| format!("`fps`: {cause}"));
    let is_no_colour = settings.background.iter().flatten().any(|channel| !(0.0..=1.0).contains(channel));
    size.or(fps).or(is_no_colour.then(|| "`background`: expected numbers from 0 to 1".into()))
}

/// Makes `options` those of the session. How it looks, the command line may say otherwise.
fn impose(settings: &Settings, options: &mut StageOptions) -> Result<()> {
    let encoding = &mut options.encoding;
    let conflicts = [
        ("--seed", encoding.seed != 0 && encoding.seed != settings.seed),
        ("--still", options.still && !settings.still),
        ("--voice", encoding.voice.is_some() && encoding.voice != settings.voice),
    ];
    if let Some((option, _)) = conflicts.iter().find(|(_, differs)| *differs) {
        return Err(Error::Usage(format!("a journal is replayed as it was played, so {option} cannot change")));
    }
    encoding.seed = settings.seed;
    encoding.strict = settings.strict;
    encoding.voice.clone_from(&settings.voice);
    if encoding.voices.given.is_none() {
        // Voices that have been installed since would change every length.
        let own = if settings.voice_folders.is_empty() { Vec::new() } else { encoding.voices.all() };
        encoding.voices.given = Some([settings.voice_folders.clone(), own].concat());
    }
    options.is_replay = true;
    options.still = settings.still;
    options.fps = options.fps.or(settings.fps);
    let background = Background::of(settings.background, settings.transparent)
        .or(settings.background_src.clone().map(Background::Src));
    options.look.background = options.look.background.take().or(background);
    options.played_size = Some(settings.size);
    if options.size == values::USUAL_SIZE {
        options.size = settings.size;
    }
    if !settings.subtitles {
        options.subtitles = Switch::Off;
    }
    Ok(())
}

/// Works out the very frames that the session had, each knowing no more of the timeline than it did then.
fn repeat_frames(journal: &Journal, player: &mut Player, mut progress: Progress) -> Result<()> {
    let (mut ready, mut given) = (VecDeque::new(), 0);
    for entry in journal.entries() {
        let Kind::Frame { exactly, directions, aspect, viewer } = entry.kind else { continue };
        let wanted = directions.saturating_sub(given) as usize;
        for lead_ms in 0..LONGEST_LEAD_MS {
            ready.extend(player.decide(exactly.0 + f64::from(lead_ms)));
            if ready.len() >= wanted {
                break;
            }
        }
        if player.status() == Status::Abort || signals::is_interrupted() {
            break;
        }
        given = given.max(directions);
        player.direct(ready.drain(..wanted.min(ready.len())));
        player.set_viewer(viewer.map(Into::into));
        player.animate(exactly.0, aspect);
        player.capture()?;
        progress.update(exactly.0, || player.likely_end_ms());
    }
    Ok(())
}

/// Prints the replies. With `is_strict` a difference from the journal's is a failure, and else a warning.
struct Printer {
    events: Receiver<ReplayEvent>,
    is_strict: bool,
    end_ms: f64,
    /// Present on the wall clock.
    next_ms: Option<f64>,
    is_over: bool,
    failure: Option<Error>,
}

impl Engine for Printer {
    fn start(&mut self) -> Result<()> {
        self.next_ms = Some(0.0);
        Ok(())
    }

    fn poll(&mut self, now_ms: f64) -> bool {
        self.next_ms = self.next_ms.and(Some(now_ms + POLL_MS));
        for event in self.events.try_iter() {
            match event {
                ReplayEvent::Reply(text) => self.failure = self.failure.take().or(console::result(text).err()),
                ReplayEvent::Difference(text) if self.is_strict => _ = self.failure.get_or_insert(Error::Failed(text)),
                ReplayEvent::Difference(text) => log::warn!("{text}"),
                ReplayEvent::Over => self.is_over = true,
            }
        }
        false
    }

    fn end_ms(&self, _: f64) -> Option<f64> {
        Some(self.end_ms)
    }

    fn next_due_ms(&self) -> Option<f64> {
        self.next_ms
    }

    fn status(&self) -> Status {
        Status::of(self.failure.is_some(), self.is_over)
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.poll(0.0);
        self.failure.map_or(Ok(()), Err)
    }
}
