//! The daemon's doors: TCP and WebSocket on one port, and standard input and output.
//!
//! Each client has a thread that reads and encodes its documents and one that writes its replies, so a slow client
//! holds up nobody else.

mod connection;
mod guard;
mod stream;
mod websocket;

use std::collections::VecDeque;
use std::io::Write;
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use pml_encoder::Origin;

use crate::console;
use crate::error::{Context, Error, Result};
use crate::hub::Hub;
pub(crate) use guard::Guard;

pub(crate) const DEFAULT_ADDRESS: &str = "127.0.0.1:4848";
const CLIENT_LIMIT: usize = 256;

/// What all connections share.
pub(crate) struct Door {
    hub: Hub,
    origin: Origin,
    guard: Guard,
    /// Called before each client's first document.
    welcome: Box<dyn Fn() + Send + Sync>,
    open: AtomicUsize,
}

/// Counts one connection as open while it lives.
struct Ticket(Arc<Door>);

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.open.fetch_sub(1, Ordering::AcqRel);
    }
}

/// Binds `address`, which must be a loopback one unless there is a token.
pub(crate) fn bind(address: &str, guard: &Guard) -> Result<TcpListener> {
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

impl Door {
    pub fn new(hub: Hub, origin: Origin, guard: Guard, welcome: impl Fn() + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { hub, origin, guard, welcome: Box::new(welcome), open: AtomicUsize::new(0) })
    }

    pub fn listen(self: &Arc<Self>, listener: TcpListener) -> Result<()> {
        let address = listener.local_addr().context("cannot tell the port")?;
        let door = self.clone();
        console::spawn("listener", move || door.accept(&listener))?;
        console::remark(format_args!("listening on {address}"));
        Ok(())
    }

    pub fn listen_to_stdio(self: &Arc<Self>) -> Result<()> {
        let ticket = self.ticket();
        console::spawn("stdio", move || stream::serve_stdio(&ticket.0))?;
        Ok(())
    }

    pub fn is_deserted(&self) -> bool {
        self.open.load(Ordering::Acquire) == 0
    }

    /// Gives the last replies a moment to go out.
    pub fn linger(&self) {
        let since = Instant::now();
        while !self.is_deserted() && since.elapsed() < Duration::from_millis(300) {
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn ticket(self: &Arc<Self>) -> Ticket {
        self.open.fetch_add(1, Ordering::AcqRel);
        Ticket(self.clone())
    }

    fn accept(self: Arc<Self>, listener: &TcpListener) {
        // Closing a socket with unread input resets it and loses the refusal, so the last few stay half open.
        let mut refused: VecDeque<TcpStream> = VecDeque::new();
        for socket in listener.incoming() {
            match socket {
                Ok(mut socket) if self.open.load(Ordering::Acquire) >= CLIENT_LIMIT => {
                    let line = connection::refusal("", format!("the limit of {CLIENT_LIMIT} clients is reached"));
                    socket
                        .write_all(format!("{line}\n").as_bytes())
                        .and_then(|()| socket.shutdown(Shutdown::Write))
                        .ok();
                    refused.push_front(socket);
                    refused.truncate(16);
                }
                Ok(socket) => {
                    let ticket = self.ticket();
                    if let Err(error) = console::spawn("client", move || stream::serve_socket(&ticket.0, socket)) {
                        log::warn!("{error}");
                    }
                }
                Err(error) => {
                    log::info!("cannot accept a connection: {error}");
                    std::thread::sleep(Duration::from_millis(100));
                }
            }
        }
    }
}
