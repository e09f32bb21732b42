//! WebSocket: one document a frame, and one reply or packet a frame.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Mutex, PoisonError};

use pml_budget::OverBudget;
use pml_feed::Packet;
use pml_schema::{Reader, Reading, limits};
use tungstenite::http::StatusCode;
use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{CloseCode, Data, OpCode};
use tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tungstenite::{Error, Message, WebSocket};

use crate::Server;
use crate::charge::ChargedFrames;
use crate::client::{self, Incoming, Outgoing};
use crate::connections::Connection;
use crate::http::Response;
use crate::stream::SocketReader;

/// The reading thread answers pings while the other writes replies. Each write is whole frames, and they take turns.
struct Duplex<'a, R> {
    input: R,
    output: &'a Mutex<&'a TcpStream>,
}

impl<R: Read> Read for Duplex<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.input.read(buffer)
    }
}

impl<R> Write for Duplex<'_, R> {
    fn write(&mut self, frames: &[u8]) -> io::Result<usize> {
        self.output.lock().unwrap_or_else(PoisonError::into_inner).write_all(frames).map(|()| frames.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Frames<'a> {
    stream: Duplex<'a, ChargedFrames<SocketReader<'a>>>,
    socket: &'a TcpStream,
    reader: Reader,
    ready: VecDeque<Reading>,
    has_ended: bool,
}

impl Frames<'_> {
    /// Each message has a `WebSocket` of its own, since one never gives back the buffer of its largest frame.
    fn read_message(&mut self) -> Result<Message, Error> {
        let mut websocket = WebSocket::from_raw_socket(&mut self.stream, Role::Server, Some(config()));
        loop {
            match websocket.read()? {
                Message::Ping(payload) | Message::Pong(payload) => websocket.get_mut().input.forget(payload.len()),
                message => {
                    // A pong, or the answer to a close, may be waiting.
                    websocket.flush().ok();
                    return Ok(message);
                }
            }
        }
    }

    fn read_documents(&mut self, bytes: &[u8], read: impl FnOnce(&mut Reader) -> Vec<Reading>) {
        /// Enough for a start tag, whose id the refusal names.
        const HEAD_BYTES: usize = 4096;
        let readings = match self.stream.input.charge.add_xml(bytes) {
            Ok(()) => client::read(&mut self.reader, read),
            Err(cause) => {
                let head = client::read(&mut self.reader, |it| it.read("frame", &bytes[..bytes.len().min(HEAD_BYTES)]));
                let refusal = client::unreadable(cause.to_string());
                vec![Reading { id: head.first().map_or(refusal.id.clone(), |it| it.id.clone()), ..refusal }]
            }
        };
        self.ready = readings.into();
    }
}

impl Incoming for Frames<'_> {
    fn next(&mut self) -> Option<Reading> {
        while self.ready.is_empty() && !self.has_ended {
            self.ready = VecDeque::new();
            self.stream.input.charge.clear();
            match self.read_message() {
                Ok(Message::Text(text)) => self.read_documents(text.as_bytes(), |it| it.read_text("frame", &text)),
                Ok(Message::Binary(bytes)) => self.read_documents(&bytes, |it| it.read("frame", &bytes)),
                Ok(_) => {
                    // The answer to a close is the last thing that may be sent.
                    self.socket.shutdown(Shutdown::Write).ok();
                    self.has_ended = true;
                }
                Err(error) => {
                    self.ready.extend(explain(&error));
                    self.has_ended = true;
                }
            }
        }
        self.ready.pop_front()
    }

    fn admit(&mut self) {
        self.stream.input.input.get_mut().set_on_probation(false);
    }
}

/// As one binary frame. tungstenite would copy it, into a buffer that never shrinks.
fn write_packet(mut socket: &TcpStream, packet: &Packet) -> io::Result<()> {
    let (mut start, header) = (Vec::new(), packet.header());
    let frame = FrameHeader { opcode: OpCode::Data(Data::Binary), ..FrameHeader::default() };
    frame.format((header.len() + packet.payload.len()) as u64, &mut start).map_err(io::Error::other)?;
    start.extend(header);
    socket.write_all(&start)?;
    socket.write_all(&packet.payload)
}

fn config() -> WebSocketConfig {
    let limit = Some(limits::DOCUMENT_BYTES);
    WebSocketConfig::default().read_buffer_size(16 << 10).max_message_size(limit).max_frame_size(limit)
}

/// A fault that ends the connection, as a failed document, if it is the content's fault.
fn explain(error: &Error) -> Option<Reading> {
    let message = match error {
        Error::Capacity(_) => format!("the document is over the limit of {} MiB", limits::DOCUMENT_BYTES >> 20),
        Error::Utf8(_) => "a text frame must be UTF-8; send other encodings in a binary frame".into(),
        Error::Io(error) => error.get_ref()?.downcast_ref::<OverBudget>()?.to_string(),
        _ => return None,
    };
    Some(client::unreadable(message))
}

/// `input` begins with a request for a WebSocket, which has passed the guards.
pub(super) fn serve(server: &Server, connection: &Connection, input: SocketReader, socket: &TcpStream) {
    let output = Mutex::new(socket);
    let config = config();
    let mut websocket = match tungstenite::accept_with_config(Duplex { input, output: &output }, Some(config)) {
        Ok(websocket) => websocket,
        Err(cause) => return Response::text(StatusCode::BAD_REQUEST, &cause.to_string()).write(socket, true),
    };
    websocket.get_mut().input.set_on_probation(server.guard.token.is_some());

    let mut writer =
        WebSocket::from_raw_socket(Duplex { input: io::empty(), output: &output }, Role::Server, Some(config));
    let stream = Duplex { input: ChargedFrames::new(websocket.into_inner().input, &server.budget), output: &output };
    let mut frames = Frames { stream, socket, reader: Reader::default(), ready: VecDeque::new(), has_ended: false };
    let send = |outgoing| match outgoing {
        Outgoing::Line(line) => writer.send(Message::text(line)).map_err(io::Error::other),
        Outgoing::Packet(packet) => write_packet(*output.lock().unwrap_or_else(PoisonError::into_inner), &packet),
    };
    client::serve(server, connection, &mut frames, send, true);
    let (code, reason) = if connection.is_cut_off() {
        (CloseCode::Away, "the player ends")
    } else {
        (CloseCode::Policy, "see the last message")
    };
    writer.close(Some(CloseFrame { code, reason: reason.into() })).ok();
}
