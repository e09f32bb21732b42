//! A running player on a free loopback port, and its clients.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::Duration;

use tungstenite::client::IntoClientRequest;
use tungstenite::{HandshakeError, WebSocket};

use super::{Folder, Reply, command, player};

/// No test waits this long unless it has failed.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Daemon {
    pub child: Child,
    pub port: u16,
    stderr: BufReader<ChildStderr>,
    log: String,
}

impl Daemon {
    /// `serve --headless` in `folder`. `arguments` are split at spaces.
    pub fn start(folder: &Folder, arguments: &str) -> Self {
        Self::of(player().current_dir(folder.path("")).args(["serve", "--headless"]).args(arguments.split_whitespace()))
    }

    /// Returns once it listens.
    pub fn of(command: &mut Command) -> Self {
        let mut child =
            command.args(["--listen", "127.0.0.1:0"]).stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let mut daemon = Self { child, port: 0, stderr, log: String::new() };
        while daemon.port == 0 {
            assert!(daemon.stderr.read_line(&mut daemon.log).unwrap() > 0, "it ended: {}", daemon.log);
            let port = daemon.log.lines().last().and_then(|line| line.strip_prefix("listening on 127.0.0.1:"));
            daemon.port = port.map_or(0, |port| port.parse().unwrap());
        }
        daemon
    }

    pub fn socket(&self) -> TcpStream {
        let socket = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).and_then(|()| socket.set_nodelay(true)).unwrap();
        socket
    }

    pub fn connect(&self) -> Client {
        Client::Tcp(BufReader::new(self.socket()))
    }

    /// Fails with the HTTP status.
    pub fn websocket(&self, origin: Option<&str>) -> Result<Client, u16> {
        let mut request = format!("ws://127.0.0.1:{}/", self.port).into_client_request().unwrap();
        request.headers_mut().extend(origin.map(|origin| (tungstenite::http::header::ORIGIN, origin.parse().unwrap())));
        match tungstenite::client(request, self.socket()) {
            Ok((websocket, _)) => Ok(Client::Web(Box::new(websocket))),
            Err(HandshakeError::Failure(tungstenite::Error::Http(response))) => Err(response.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    /// Its standard error, up to the first line that holds `words`.
    pub fn log_until(&mut self, words: &str) -> &str {
        while !self.log.contains(words) {
            assert!(self.stderr.read_line(&mut self.log).unwrap() > 0, "it ended: {}", self.log);
        }
        &self.log
    }

    /// Sends SIGTERM, and returns what [`Self::wait`] does.
    pub fn terminate(self) -> String {
        assert!(Command::new("sh").arg("-c").arg(format!("kill {}", self.child.id())).status().unwrap().success());
        self.wait()
    }

    /// Checks that it ends well, and returns all of its standard error.
    pub fn wait(mut self) -> String {
        self.stderr.read_to_string(&mut self.log).unwrap();
        assert!(self.child.wait().unwrap().success() && !self.log.contains("panicked"), "{}", self.log);
        std::mem::take(&mut self.log)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

pub enum Client {
    Tcp(BufReader<TcpStream>),
    Web(Box<WebSocket<TcpStream>>),
}

impl Client {
    pub fn send(&mut self, text: &str) -> &mut Self {
        match self {
            Self::Tcp(reader) => reader.get_mut().write_all(text.as_bytes()).unwrap(),
            Self::Web(websocket) => websocket.send(text.into()).unwrap(),
        }
        self
    }

    /// Sends no more, and goes on reading.
    pub fn half_close(&mut self) -> &mut Self {
        let Self::Tcp(reader) = self else { panic!("a WebSocket cannot half-close") };
        reader.get_ref().shutdown(Shutdown::Write).unwrap();
        self
    }

    /// `None` once the player has closed the connection.
    pub fn next(&mut self) -> Option<Reply> {
        self.line().map(|line| Reply::parse(&line))
    }

    pub fn line(&mut self) -> Option<String> {
        let line = match self {
            Self::Tcp(reader) => reader.lines().next()?.unwrap(),
            Self::Web(websocket) => match websocket.read().unwrap() {
                tungstenite::Message::Close(_) => return None,
                message => message.into_text().unwrap().to_string(),
            },
        };
        Some(line)
    }

    /// The next replies must have these summaries.
    #[track_caller]
    pub fn expect<const N: usize>(&mut self, summaries: [&str; N]) -> [Reply; N] {
        summaries.map(|summary| {
            let reply = self.next().unwrap_or_else(|| panic!("closed before `{summary}`"));
            assert_eq!(reply.summary, summary, "{reply:?}");
            reply
        })
    }

    /// Checks that the player is alive, and has had nothing else to say.
    #[track_caller]
    pub fn ping(&mut self) {
        self.send(&command(r#"type="ping""#)).expect(["pong"]);
    }
}
