//! `serve`, and the demo, which serves too.

mod serving;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use pml_console::{self as console, Context, Error, Result};
use pml_encoder::Origin;
use pml_engines::files::Files;
use pml_engines::{Engine, Playlist, Status};
use pml_gesticon::Gesticon;
use pml_runtime::journal::{Header, Writer};
use pml_runtime::{Client, Hub, Scheduler};
use pml_server::{DEFAULT_ADDRESS, Guard, Server};

use self::serving::{InputTask, RunningDemo, Serving};
use super::demo::{self, Demo};
use crate::cli::{NetworkOptions, StageOptions};
use crate::monitors::Monitors;
use crate::{live, run};

/// What `serve` does with standard input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StandardInput {
    Ignored,
    /// It is a client.
    Documents,
    /// Its end is the end of the run.
    EndOnly,
    /// It is a host of the Model Context Protocol, and its end is the end of the run.
    Mcp,
}

pub(super) fn serve(
    files: &[PathBuf],
    input: StandardInput,
    journal: Option<&Path>,
    options: &StageOptions,
    network: &NetworkOptions,
) -> Result<()> {
    let stdio = input == StandardInput::Documents;
    if stdio && options.streams_to_standard_output() {
        return Err(Error::Usage("--stdio and --stream - would both write to standard output".into()));
    }
    let guard = guard(network);
    let needs_port = matches!(input, StandardInput::Ignored | StandardInput::EndOnly);
    let address = network.listen.as_deref().or(needs_port.then_some(DEFAULT_ADDRESS));
    let listener = address.map(|address| pml_server::bind(address, &guard)).transpose()?;
    let (encoder, origin, entries) = (options.encoder()?, origin(network)?, Files::read_all(files)?);
    crate::output::check()?;
    let cannot_write = format!("cannot write {}", journal.unwrap_or(Path::new("")).display());
    let create = |path| {
        let mut header = Header::new(super::replay::settings(options), roots(network), network.root.is_empty());
        header.root_aliases = origin.aliases().into();
        let on_set_aside = |aside: &Path| console::info(format_args!("the last journal is now {}", aside.display()));
        Writer::create(path, header, guard.token.as_deref(), on_set_aside).context(&cannot_write)
    };
    let writer = journal.map(create).transpose()?;
    let (monitors, observers) = Monitors::new(options.has_panels());
    let runtime = pml_runtime::Options { journal: writer.as_ref().map(Writer::sink), ..options.runtime(observers) };
    let mut scheduler = Scheduler::new(encoder, runtime);
    let feed = live::feed(options, scheduler.hub());
    let input_task: Option<InputTask> = match input {
        StandardInput::Ignored | StandardInput::Documents => None,
        StandardInput::EndOnly => Some(Box::new(|| {
            std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).map(drop).context("cannot read standard input")
        })),
        StandardInput::Mcp => {
            let (hub, feed, origin) = (scheduler.hub().clone(), feed.clone(), origin.clone());
            let cues = super::gesticon::prompt::paragraph(Gesticon::bundled());
            Some(Box::new(move || pml_mcp::serve(hub, feed, origin, &cues)))
        }
    };
    let server = Server::new(scheduler.hub().clone(), feed.clone(), origin, guard, || {});

    let run = || {
        prepare_voices(scheduler.hub());
        Playlist::new(Client::connect_startup(scheduler.hub()), entries).load(&mut scheduler)?;
        let serving = Serving::new(server.clone(), listener).with_input(stdio, input_task);
        let mut player = run::open_with(feed, scheduler, serving, options)?;
        player.journal = writer.as_ref().map(Writer::sink);
        run::live(player, monitors, options, None)
    };
    let outcome = run();
    server.linger();
    outcome.and(server.outcome()).and(writer.map_or(Ok(()), |writer| writer.finish().context(&cannot_write)))
}

/// Plays the demo until the first client comes, who gets an empty stage.
pub(super) fn demo(options: &StageOptions, network: &NetworkOptions) -> Result<()> {
    let demo = Demo::unpack()?;
    if options.headless && network.listen.is_none() {
        return super::play::play_from(|hub| demo.begin(hub), options, false);
    }
    let guard = guard(network);
    let listener = match pml_server::bind(network.listen.as_deref().unwrap_or(DEFAULT_ADDRESS), &guard) {
        Ok(listener) => Some(listener),
        Err(Error::Failed(cause)) if network.listen.is_none() && !options.encoding.strict => {
            log::warn!("{cause}; playing the demo without listening");
            None
        }
        Err(error) => return Err(error),
    };
    let (mut scheduler, monitors) = super::scheduler(options)?;
    let hub = scheduler.hub().clone();
    prepare_voices(&hub);
    let mut playlist = Playlist::new(Client::connect(&hub), demo.begin(&hub)?);
    pml_engines::run_in_turn(&mut playlist, &mut scheduler, 0.0);
    if playlist.status() == Status::Abort {
        return Box::new(playlist).finish();
    }
    let listening = Client::connect(&hub);
    console::spawn("demo", || demo::repeat_lines(listening))?;
    let (replies, playlist) = (playlist.client.replies.clone(), Arc::new(Mutex::new(Some(playlist))));
    let demo = RunningDemo { playlist: playlist.clone(), replies };
    // A second caller waits until the reset is under way, and changes nothing.
    let make_way = move || {
        if let Some(playlist) = playlist.lock().unwrap_or_else(PoisonError::into_inner).take() {
            playlist.client.reset();
        }
    };
    let feed = live::feed(options, &hub);
    let server = Server::new(hub, feed.clone(), origin(network)?, guard, make_way.clone());
    let serving = Serving::new(server.clone(), listener).with_demo(demo);
    let outcome =
        run::live(run::open_with(feed, scheduler, serving, options)?, monitors, options, Some(Arc::new(make_way)));
    server.linger();
    outcome
}

fn prepare_voices(hub: &Hub) {
    hub.go_live();
    hub.definitions().encoder.preload_voices();
}

fn guard(network: &NetworkOptions) -> Guard {
    let from_environment = || std::env::var("PML_TOKEN").ok().filter(|token| !token.is_empty());
    Guard { token: network.token.clone().or_else(from_environment), origins: network.allow_origin.clone() }
}

fn origin(network: &NetworkOptions) -> Result<Origin> {
    Origin::confined(&network.root).context("cannot use --root")
}

/// As [`origin`] resolves them.
fn roots(network: &NetworkOptions) -> Vec<PathBuf> {
    let given = network.root.iter().map(PathBuf::as_path).chain(network.root.is_empty().then_some(Path::new(".")));
    given.filter_map(|root| root.canonicalize().ok()).collect()
}
