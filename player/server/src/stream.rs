//! Documents in a stream of bytes, and replies one a line: TCP, and standard input and output.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use pml_budget::Budget;
use pml_console as console;
use pml_schema::{Reader, Reading};
use socket2::{SockRef, TcpKeepalive};

use crate::charge::Charge;
use crate::client::{self, Incoming, Outgoing};
use crate::connections::Connection;
use crate::{Server, http};

/// What a stranger may take, of time and of bytes, to show the token or to finish an HTTP request.
const PROBATION: (Duration, usize) = (Duration::from_secs(10), 64 << 10);
/// After so long a silence the system asks whether the client's machine is still there, and else ends the connection.
const KEEPALIVE: Duration = Duration::from_secs(60);
/// No HTTP method is longer.
const METHOD_BYTES: usize = 20;

/// The reading half of a connection.
pub(super) struct SocketReader<'a> {
    socket: &'a TcpStream,
    /// Read to tell the protocol, and to be read again.
    peeked: VecDeque<u8>,
    /// The deadline, and the bytes that are left.
    probation: Option<(Instant, usize)>,
}

impl SocketReader<'_> {
    pub fn set_on_probation(&mut self, on: bool) {
        self.probation = on.then(|| self.probation.unwrap_or((Instant::now() + PROBATION.0, PROBATION.1)));
        self.socket.set_read_timeout(None).ok();
    }

    /// Has `bytes`, which were the last to be read, read again.
    pub fn unread(&mut self, bytes: &[u8]) {
        self.peeked = bytes.iter().chain(&self.peeked).copied().collect();
    }

    /// Whether it starts with a word in capitals and a space. A web page can make a browser send any body after
    /// that, so what follows is never read as PML.
    fn is_http(&mut self) -> io::Result<bool> {
        let mut start = Vec::new();
        while start.len() <= METHOD_BYTES && start.last().is_none_or(u8::is_ascii_uppercase) {
            if self.take(1).read_to_end(&mut start)? == 0 {
                break;
            }
        }
        let is_http = matches!(start[..], [_, .., b' ']);
        self.peeked = start.into();
        Ok(is_http)
    }
}

impl Read for SocketReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.peeked.is_empty() {
            return self.peeked.read(buffer);
        }
        let Some((deadline, bytes_left)) = &mut self.probation else { return self.socket.read(buffer) };
        let time_left = deadline.saturating_duration_since(Instant::now());
        if time_left.is_zero() || *bytes_left == 0 {
            return Err(ErrorKind::TimedOut.into());
        }
        self.socket.set_read_timeout(Some(time_left))?;
        let most = buffer.len().min(*bytes_left);
        let count = self.socket.read(&mut buffer[..most]).map_err(|error| match error.kind() {
            ErrorKind::WouldBlock => ErrorKind::TimedOut.into(),
            _ => error,
        })?;
        *bytes_left -= count;
        Ok(count)
    }
}

struct Documents<R> {
    input: BufReader<R>,
    admit: fn(&mut R),
    reader: Reader,
    charge: Charge,
    ready: VecDeque<Reading>,
    has_ended: bool,
}

impl<R: Read> Documents<R> {
    fn new(input: R, admit: fn(&mut R), budget: &Budget) -> Self {
        let (input, charge) = (BufReader::with_capacity(16 << 10, input), Charge::new(budget));
        Self { input, admit, reader: Reader::default(), charge, ready: VecDeque::new(), has_ended: false }
    }
}

impl<R: Read> Incoming for Documents<R> {
    fn next(&mut self) -> Option<Reading> {
        if self.ready.is_empty() {
            self.charge.clear();
        }
        while self.ready.is_empty() && !self.has_ended {
            if !self.reader.is_inside_document() {
                self.charge.clear();
            }
            match self.input.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Ok([]) | Err(_) => {
                    self.has_ended = true;
                    self.ready.extend(client::read(&mut self.reader, |reader| reader.finish("input")));
                }
                Ok(bytes) => {
                    // A tag at a time, so that each document is charged for its own bytes only.
                    let count = bytes.iter().position(|&byte| byte == b'>').map_or(bytes.len(), |end| end + 1);
                    let charged = self.charge.add_xml(&bytes[..count]);
                    self.ready.extend(client::read(&mut self.reader, |reader| {
                        let mut readings =
                            charged.err().map(|it| reader.refuse("input", it.to_string())).unwrap_or_default();
                        readings.extend(reader.feed("input", &bytes[..count]));
                        readings
                    }));
                    self.input.consume(count);
                }
            }
        }
        self.ready.pop_front()
    }

    fn admit(&mut self) {
        (self.admit)(self.input.get_mut());
    }
}

fn write(mut output: impl Write, outgoing: Outgoing) -> io::Result<()> {
    match outgoing {
        Outgoing::Line(line) => output.write_all((line + "\n").as_bytes()),
        Outgoing::Packet(packet) => {
            output.write_all(&packet.header())?;
            output.write_all(&packet.payload)?;
            output.flush()
        }
    }
}

pub(super) fn serve_stdio(server: &Server, connection: &Connection) {
    let error = |error: console::Error| io::Error::other(server.failure.get_or_init(|| error.to_string()).clone());
    let send = |outgoing| match outgoing {
        Outgoing::Line(line) => console::result(line).map_err(error),
        packet => write(io::stdout().lock(), packet),
    };
    client::serve(server, connection, &mut Documents::new(io::stdin(), |_| {}, &server.budget), send, false);
}

pub(super) fn serve_socket(server: &Server, connection: &Connection, socket: &TcpStream) {
    socket.set_nodelay(true).ok();
    SockRef::from(socket).set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE)).ok();
    let mut source = SocketReader { socket, peeked: VecDeque::new(), probation: None };
    source.set_on_probation(server.guard.token.is_some());
    match source.is_http() {
        Ok(true) => http::serve(server, connection, source, socket),
        Ok(false) => {
            let mut documents = Documents::new(source, |source| source.set_on_probation(false), &server.budget);
            client::serve(server, connection, &mut documents, |outgoing| write(socket, outgoing), true);
        }
        Err(_) => return,
    }
    // Closing with unread input would reset the connection, and the last message could be lost.
    socket.shutdown(Shutdown::Write).ok();
    let probation = Some((Instant::now() + Duration::from_secs(1), usize::MAX));
    io::copy(&mut SocketReader { socket, peeked: VecDeque::new(), probation }, &mut io::sink()).ok();
}
