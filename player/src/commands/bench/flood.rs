//! The load of `--hitch`: one client sends 100 documents a second, and another has an avatar loaded.

use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::ops::Range;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use pml_console::{self as console, Context, Error, Result};
use pml_encoder::Origin;
use pml_engines::files;
use pml_runtime::Hub;
use pml_schema::xml::Element;
use pml_server::{Guard, Server};

use super::crowd::Layout;
use super::options::Options;

const INTERVAL: Duration = Duration::from_millis(10);
const CANNOT_SEND: &str = "cannot reach the benchmark's own port";

pub(super) struct Flood {
    address: SocketAddr,
    layout: Layout,
    /// Gives the last character a model that is not in memory yet, and that costs as much to draw as its own.
    definitions: String,
    _folder: tempfile::TempDir,
}

pub(super) struct Running {
    flood: Flood,
    first_lap: usize,
    began: Instant,
    /// Dropping it ends the sending.
    sending: Sender<()>,
    /// Gives the number of documents that have been fetched.
    replies: JoinHandle<Result<usize>>,
    /// The lap in which the avatar was asked for; how long it took.
    avatar: Option<(usize, JoinHandle<Result<Duration>>)>,
}

#[derive(Clone)]
pub(super) struct Outcome {
    pub laps: Range<usize>,
    pub documents: usize,
    pub seconds: f64,
    pub avatar_lap: usize,
    pub avatar_ms: f64,
}

impl Flood {
    /// Opens a free port on the loopback interface.
    pub fn prepare(hub: &Hub, options: &Options) -> Result<Flood> {
        let layout = Layout::new(options.characters);
        let (last, folder) = (layout.count - 1, tempfile::tempdir().context("cannot make a temporary folder")?);
        let bytes = options.model.as_deref().map_or_else(|| Ok(Layout::member(last).glb().into()), files::load)?;
        // A model of several files cannot be copied alone, and is read anew each time anyway.
        let path = match &options.model {
            Some(path) if !bytes.starts_with(b"glTF") => std::path::absolute(path).context("cannot find the model")?,
            _ => {
                let copy = folder.path().join("avatar.glb");
                std::fs::write(&copy, bytes).map(|()| copy).context("cannot copy the model")?
            }
        };
        let definitions = Element::new("definitions").with_children([layout.character(last, &files::src(&path)?)]);
        let roots = Vec::from_iter(path.parent().map(Into::into));
        let origin = Origin::confined(&roots).context("cannot use the model's folder")?;
        let guard = Guard { token: None, origins: Vec::new() };
        let listener = pml_server::bind("127.0.0.1:0", &guard)?;
        let address = listener.local_addr().context("cannot tell the port")?;
        // The flood watches nothing.
        let feed = crate::live::feed(&options.stage(), hub);
        Server::new(hub.clone(), feed, origin, guard, || {}).listen(listener)?;
        Ok(Flood { address, layout, definitions: definitions.to_line(), _folder: folder })
    }

    pub fn start(self, first_lap: usize) -> Result<Running> {
        let socket = self.connect()?;
        let (writer, layout) = (socket.try_clone().context(CANNOT_SEND)?, self.layout.clone());
        let (sending, stop) = crossbeam_channel::bounded(0);
        console::spawn("flood", move || send(writer, &layout, &stop))?;
        let count = move || states(socket).try_fold(0, |count, state| Ok(count + usize::from(state?)));
        let replies = console::spawn("flood replies", count)?;
        Ok(Running { flood: self, first_lap, began: Instant::now(), sending, replies, avatar: None })
    }

    fn connect(&self) -> Result<TcpStream> {
        TcpStream::connect(self.address).and_then(|it| it.set_nodelay(true).map(|()| it)).context(CANNOT_SEND)
    }
}

impl Running {
    pub fn load_avatar(&mut self, lap: usize) -> Result<()> {
        let (mut socket, began) = (self.flood.connect()?, Instant::now());
        socket.write_all(self.flood.definitions.as_bytes()).context(CANNOT_SEND)?;
        let wait = move || match states(socket).find(|state| !matches!(state, Ok(false))) {
            Some(state) => state.map(|_| began.elapsed()),
            None => Err(Error::Failed("the avatar was never loaded".into())),
        };
        self.avatar = Some((lap, console::spawn("avatar", wait)?));
        Ok(())
    }

    /// Whether the avatar has been loaded or refused.
    pub fn has_answered(&self) -> bool {
        self.avatar.as_ref().is_some_and(|(_, waiting)| waiting.is_finished())
    }

    pub fn stop(self, end_lap: usize) -> Result<Outcome> {
        fn join<T>(thread: JoinHandle<Result<T>>) -> Result<T> {
            thread.join().unwrap_or_else(|_| Err(Error::Failed("a client of the benchmark panicked".into())))
        }
        let seconds = self.began.elapsed().as_secs_f64();
        drop(self.sending);
        let (avatar_lap, waiting) = self.avatar.ok_or("it was never asked for").context("no avatar was loaded")?;
        let (avatar_ms, documents) = (join(waiting)?.as_secs_f64() * 1000.0, join(self.replies)?);
        Ok(Outcome { laps: self.first_lap..end_lap, documents, seconds, avatar_lap, avatar_ms })
    }
}

/// For each reply, whether it says that a document has been fetched. One that has failed is an error.
fn states(socket: TcpStream) -> impl Iterator<Item = Result<bool>> {
    BufReader::new(socket).lines().map(|line| match line.context(CANNOT_SEND)? {
        line if line.contains(r#"type="failed""#) => Err(Error::Failed(format!("the player replied {line}"))),
        line => Ok(line.contains(r#"type="fetched""#)),
    })
}

/// Keeps to the rate however late it is woken. In the end it stops its documents, so that the replies end too.
fn send(mut socket: TcpStream, layout: &Layout, stop: &Receiver<()>) -> std::io::Result<()> {
    let began = Instant::now();
    for number in 0.. {
        if stop.recv_deadline(began + INTERVAL * number).is_err_and(|error| error.is_disconnected()) {
            break;
        }
        socket.write_all(document(number, layout).as_bytes())?;
    }
    socket.write_all(br#"<message><command type="stop"/></message>"#)?;
    socket.shutdown(Shutdown::Write)
}

/// Gazes, faces, nods and beats in turn. Every 25th document is a speech, which interrupts its character.
fn document(number: u32, layout: &Layout) -> String {
    let index = number % layout.count;
    let (mode, action) = match (number % 25, number / layout.count % 4) {
        (24, _) => ("replace", format!(r#"<speak gestures="auto"><text>And that makes {number}.</text></speak>"#)),
        (_, 0) => (
            "merge",
            format!(r#"<animate dur="500"><gesture refId="gaze" target="{}"/></animate>"#, layout.sight(index)),
        ),
        (_, 1) => ("merge", r#"<animate dur="1000"><face refId="Joy" intensity="0.5"/></animate>"#.into()),
        (_, 2) => ("merge", r#"<animate><gesture refId="nod"/></animate>"#.into()),
        _ => ("merge", r#"<animate><gesture refId="beat"/></animate>"#.into()),
    };
    format!(
        r#"<actions start="true" mode="{mode}" onError="drop"><character refId="c{index}">{action}</character></actions>"#
    )
}
