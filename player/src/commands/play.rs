//! `play` and `say`.

use std::path::{Path, PathBuf};

use pml_characters::cast::Member;
use pml_schema::Source;
use pml_schema::xml::Element;

use crate::cli::StageOptions;
use crate::conductor::{Conductor, Input};
use crate::error::{Error, Result};
use crate::files::{self, Entry, Files};
use crate::hub::Hub;
use crate::live::{self, Ending};
use crate::output::NamedFiles;
use crate::script::{Engine, RunningScript, Script};
use crate::show::Show;
use crate::signals;

pub(super) fn say(text: &str, character: &str, model: Option<&Path>, options: &StageOptions) -> Result<()> {
    let Some(member) = Member::from_name(character.trim()) else {
        let names = Member::ALL.map(Member::name).join(", ");
        return Err(Error::Usage(format!("--character {character} is not one of the bundled cast: {names}")));
    };
    let text = match text {
        "-" => Source::decode("standard input", &files::load("-".as_ref())?)?.text().to_owned(),
        _ => text.to_owned(),
    };
    // What another program prints may hold a terminal's colour codes.
    let text = anstream::adapter::strip_str(&text).to_string().replace(char::is_control, " ");
    let speak = Element::new("speak").with("gestures", "auto").with_children([Element::new("text").with_text(&text)]);
    let (speaker, definitions) = match model {
        Some(model) => (files::GUEST, files::define_guest(model)?),
        None => (member.name(), String::new()),
    };
    let group = Element::new("character").with("refId", speaker).with_children([speak]);
    let actions = Element::new("actions").with("id", "say").with("start", "true").with_children([group]);
    play(Files::default().read_text("say", &(definitions + &actions.to_line())), options, false)
}

pub(super) fn play_files(paths: &[PathBuf], options: StageOptions) -> Result<()> {
    let (mut reader, mut entries) = (Files::default(), Vec::new());
    let mut named = NamedFiles::default();
    for path in paths {
        let bytes = files::load(path)?;
        match (crate::journal::recognises(&bytes), paths.len()) {
            (false, _) => {
                named.note(path, &bytes);
                entries.extend(reader.read(path, &bytes));
            }
            (true, 1) => return super::replay::replay(path, bytes, options),
            (true, _) => {
                return Err(Error::Usage(format!("{} is a journal, which is played alone", files::name(path))));
            }
        }
    }
    play(entries, &options, true)
}

fn play(entries: Vec<Entry>, options: &StageOptions, prints: bool) -> Result<()> {
    play_from(|_| Ok(entries), options, prints)
}

pub(super) fn play_from(
    entries: impl FnOnce(&Hub) -> Result<Vec<Entry>>,
    options: &StageOptions,
    prints: bool,
) -> Result<()> {
    let (hub, mut conductor) = options.hub()?;
    if !options.headless {
        hub.go_live();
    }
    let script = Script::new(hub.connect(), entries(&hub)?);
    let mut script = if prints { script.printing() } else { script };
    // A slip in the first document is reported before a window, an adapter or a file is opened.
    script.run_until(&mut conductor, 0.0);
    if script.has_failed() {
        return script.finish();
    }
    signals::catch_signals();
    let show = Show::new(options, !options.headless)?;
    if options.headless {
        return play_virtually(script, conductor, show, options);
    }
    let script = RunningScript::start(script)?;
    let ending = || match () {
        () if script.is(Script::has_failed) => Ending::Now,
        () if script.is(Script::is_over) => Ending::Idle,
        () => Ending::NotYet,
    };
    let outcome = live::run(conductor, show, options, &mut || Ok(()), &ending, std::sync::Arc::new(|| {}));
    outcome.and(script.take().map_or(Ok(()), Script::finish))
}

/// Frame `n` is at `n` frame lengths, and each waits for all work that is due.
pub(super) fn play_virtually(
    mut script: impl Engine,
    mut conductor: Conductor,
    mut show: Show,
    options: &StageOptions,
) -> Result<()> {
    let (mut now_ms, mut frames) = (0.0, 0u64);
    let outcome = loop {
        script.run_until(&mut conductor, now_ms);
        show.direct(conductor.timeline.drain_directions());
        if script.has_failed() || signals::is_interrupted() || (frames > 0 && show.is_over(now_ms, false)) {
            break Ok(());
        }
        show.step(now_ms, show.aspect);
        show.stage.take_faults().for_each(|element| conductor.hub.tell(Input::Fault(element)));
        let captured = show.capture();
        frames += 1;
        let is_last = show.is_over(now_ms, script.is_over());
        now_ms = frames as f64 * 1000.0 / options.fps();
        if captured.is_err() || is_last {
            break captured;
        }
        // The last document's end is not to be reported from beyond the end of the run.
        now_ms = now_ms.min(options.duration.map_or(f64::INFINITY, f64::from));
    };
    conductor.stop_everything();
    // A run without a frame has nothing to put in place of an earlier recording.
    outcome.and(script.finish()).and(if frames == 0 { Ok(()) } else { show.finish(now_ms) })
}
