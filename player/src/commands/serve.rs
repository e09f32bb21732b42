//! `serve`, and the demo, which serves too.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pml_encoder::{Encoder, Origin};

use super::demo::{self, Demo};
use crate::cli::{NetworkOptions, StageOptions};
use crate::error::{Context, Error, Result};
use crate::files::Files;
use crate::journal::{Header, Writer};
use crate::live::{self, Ending};
use crate::net::{self, DEFAULT_ADDRESS, Door, Guard};
use crate::script::{RunningScript, Script};
use crate::show::Show;
use crate::{console, signals};

pub(super) fn serve(
    files: &[PathBuf],
    stdio: bool,
    journal: Option<&Path>,
    options: &StageOptions,
    network: &NetworkOptions,
) -> Result<()> {
    let guard = guard(network);
    let address = network.listen.as_deref().or((!stdio).then_some(DEFAULT_ADDRESS));
    let mut listener = address.map(|address| net::bind(address, &guard)).transpose()?;
    let ends_with_input = listener.is_none();
    let (hub, mut conductor) = options.hub()?;
    prepare_voices(&hub)?;
    let door = Door::new(hub.clone(), origin(network)?, guard, || {});
    let entries = Files::read_all(files)?;
    crate::output::check()?;
    let writer = journal
        .map(|path| Writer::create(path, Header::new(options, &roots(network), network.root.is_empty())))
        .transpose()?;
    if let Some(writer) = &writer {
        hub.keep_journal();
        conductor.keep_journal(writer.journal());
    }

    let run = || {
        Script::new(hub.connect_startup(), entries).load(&mut conductor)?;
        signals::catch_signals();
        let mut show = Show::new(options, true)?;
        show.journal = writer.as_ref().map(Writer::journal);
        console::spawn("cast", Encoder::preload_cast)?;
        let mut open = || {
            listener.take().map_or(Ok(()), |listener| door.listen(listener))?;
            if stdio { door.listen_to_stdio() } else { Ok(()) }
        };
        let ending = || match () {
            () if door.outcome().is_err() => Ending::Now,
            () if ends_with_input && door.is_deserted() => Ending::Idle,
            () => Ending::NotYet,
        };
        live::run(conductor, show, options, &mut open, &ending, Arc::new(|| {}))
    };
    let outcome = run();
    door.linger();
    outcome.and(door.outcome()).and(writer.map_or(Ok(()), Writer::finish))
}

/// Plays the demo until the first client comes, who gets an empty stage.
pub(super) fn demo(options: &StageOptions, network: &NetworkOptions) -> Result<()> {
    let demo = Demo::unpack()?;
    if options.headless && network.listen.is_none() {
        return super::play::play_from(|hub| demo.begin(hub), options, false);
    }
    let guard = guard(network);
    let mut listener = match net::bind(network.listen.as_deref().unwrap_or(DEFAULT_ADDRESS), &guard) {
        Ok(listener) => Some(listener),
        Err(Error::Failed(cause)) if network.listen.is_none() && !options.encoding.strict => {
            log::warn!("{cause}; playing the demo without listening");
            None
        }
        Err(error) => return Err(error),
    };
    let (hub, mut conductor) = options.hub()?;
    prepare_voices(&hub)?;
    let show = Show::new(options, true)?;
    let mut script = Script::new(hub.connect(), demo.begin(&hub)?);
    signals::catch_signals();
    script.run_until(&mut conductor, 0.0);
    if script.has_failed() {
        return script.finish();
    }
    let script = RunningScript::start(script)?;
    let listening = hub.connect();
    console::spawn("demo", || demo::repeat_lines(listening))?;
    let make_way = move || script.interrupt();
    let door = Door::new(hub, origin(network)?, guard, make_way.clone());
    let mut open = || listener.take().map_or(Ok(()), |listener| door.listen(listener));
    let outcome = live::run(conductor, show, options, &mut open, &|| Ending::NotYet, Arc::new(make_way));
    door.linger();
    outcome
}

fn prepare_voices(hub: &crate::hub::Hub) -> Result<()> {
    hub.go_live();
    let encoder = hub.encoder();
    console::spawn("voices", move || encoder.preload_voices()).map(drop)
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
