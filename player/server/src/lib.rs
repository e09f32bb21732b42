//! The daemon's server: TCP, WebSocket and web pages on one port, and standard input and output.
//!
//! Each client has a thread that reads and encodes its documents and one that writes its replies, pictures and sound, so a slow client
//! holds up nobody else.

mod charge;
mod client;
mod connections;
mod guard;
mod http;
mod pages;
mod stream;
mod websocket;

use std::collections::VecDeque;
use std::io::Write;
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use connections::{CLIENT_LIMIT, Connections};
pub use guard::Guard;
use pml_budget::Budget;
use pml_console::{self as console, Context, Error, Result};
use pml_encoder::Origin;
use pml_feed::Feed;
use pml_runtime::Hub;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:4848";
/// As the player ends, it waits this long at most for clients to take their last replies.
const LINGER: Duration = Duration::from_secs(3);

/// The address space of all clients' threads. One that reads has the standard library's stack of 2 MiB.
pub const STACK_BYTES: usize = CLIENT_LIMIT * ((2 << 20) + client::WRITER_STACK_BYTES);

/// What all connections share.
pub struct Server {
    hub: Hub,
    feed: Feed,
    budget: Budget,
    origin: Origin,
    guard: Guard,
    /// Called before each client's first document that is not a viewer's message.
    welcome: Box<dyn Fn() + Send + Sync>,
    connections: Connections,
    /// Why standard output could not be written.
    failure: OnceLock<String>,
}

/// Binds `address`, which must be a loopback one unless there is a token.
pub fn bind(address: &str, guard: &Guard) -> Result<TcpListener> {
    let resolved = match address.parse::<u16>() {
        Ok(port) => ("127.0.0.1", port).to_socket_addrs(),
        Err(_) => address.to_socket_addrs(),
    };
    let resolved = resolved.map_err(|cause| Error::Usage(format!("--listen {address} is no HOST:PORT: {cause}")))?;
    let addresses: Vec<SocketAddr> = resolved.collect();
    if guard.token.is_none() && !addresses.iter().all(|address| address.ip().is_loopback()) {
        return Err(Error::Usage(format!("other machines could reach {address}, so it needs --token")));
    }
    TcpListener::bind(&addresses[..]).context(format_args!("cannot listen on {address}"))
}

impl Server {
    pub fn new(
        hub: Hub,
        feed: Feed,
        origin: Origin,
        guard: Guard,
        welcome: impl Fn() + Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(Self {
            budget: hub.budget().clone(),
            hub,
            feed,
            origin,
            guard,
            welcome: Box::new(welcome),
            connections: Connections::default(),
            failure: OnceLock::new(),
        })
    }

    pub fn listen(self: &Arc<Self>, listener: TcpListener) -> Result<()> {
        let address = listener.local_addr().context("cannot tell the port")?;
        let server = self.clone();
        console::spawn("listener", move || server.accept(&listener))?;
        console::info(format_args!("listening on {address}"));
        // For a person only, since programs read that line as the last.
        if console::can_redraw() {
            let host = if address.ip().is_unspecified() {
                format!("localhost:{}", address.port())
            } else {
                address.to_string()
            };
            console::info(format_args!("the stage is shown at http://{host}/"));
        }
        Ok(())
    }

    pub fn listen_to_stdio(self: &Arc<Self>) -> Result<()> {
        let (server, slot) = (self.clone(), self.connections.take(None, Instant::now()));
        console::spawn("stdio", move || slot.map(|slot| stream::serve_stdio(&server, &slot.connection)))?;
        Ok(())
    }

    pub fn is_deserted(&self) -> bool {
        self.connections.is_empty()
    }

    pub fn outcome(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |failure| Err(Error::Failed(failure.clone())))
    }

    /// Once the scheduler has ended: gives the last replies time to go out.
    pub fn linger(&self) {
        self.feed.close();
        let since = Instant::now();
        while self.connections.is_any_owed_replies() && since.elapsed() < LINGER {
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn accept(self: Arc<Self>, listener: &TcpListener) {
        // Closing a socket with unread input resets it and loses the refusal, so the last few stay half open.
        let mut refused: VecDeque<Arc<TcpStream>> = VecDeque::new();
        for socket in listener.incoming() {
            let socket = match socket {
                Ok(socket) => Arc::new(socket),
                Err(error) => {
                    log::info!("cannot accept a connection: {error}");
                    std::thread::sleep(Duration::from_millis(100));
                    continue;
                }
            };
            let Some(slot) = self.connections.take(Some(socket.clone()), Instant::now()) else {
                let line = client::refusal("", format!("the limit of {CLIENT_LIMIT} clients is reached")) + "\n";
                (&*socket).write_all(line.as_bytes()).and_then(|()| socket.shutdown(Shutdown::Write)).ok();
                refused.push_front(socket);
                refused.truncate(16);
                continue;
            };
            let server = self.clone();
            let serve = move || {
                stream::serve_socket(&server, &slot.connection, &socket);
                drop(slot);
            };
            if let Err(error) = console::spawn("client", serve) {
                log::warn!("{error}");
            }
        }
    }
}
