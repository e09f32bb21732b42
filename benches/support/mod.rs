//! A player that serves on a free port, and its clients.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

/// It is killed when this is dropped.
pub struct Player {
    process: Child,
    address: String,
}

impl Player {
    pub fn serve<T: AsRef<OsStr>>(options: impl IntoIterator<Item = T>) -> io::Result<Player> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pml-player"));
        command.args(["serve", "--headless", "--listen", "127.0.0.1:0"]).args(options);
        let mut player = Player { process: command.stderr(Stdio::piped()).spawn()?, address: String::new() };
        let mut greeting = String::new();
        BufReader::new(player.process.stderr.as_mut().expect("it is piped")).read_line(&mut greeting)?;
        let address = greeting.trim().strip_prefix("listening on ");
        player.address = address.ok_or_else(|| io::Error::other(greeting.trim()))?.into();
        // Nobody reads its log, which must not fill the pipe.
        player.process.stderr = None;
        Ok(player)
    }

    pub fn connect(&self) -> io::Result<Connection> {
        let socket = TcpStream::connect(&self.address)?;
        socket.set_nodelay(true)?;
        Ok(Connection(BufReader::new(socket)))
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

pub struct Connection(pub BufReader<TcpStream>);

impl Connection {
    /// Sends `pml`, and returns the first reply with one of the `words`.
    pub fn exchange(&mut self, pml: &str, words: &[&str]) -> io::Result<String> {
        self.0.get_mut().write_all(pml.as_bytes())?;
        let is_meant =
            |line: &io::Result<String>| line.as_ref().map_or(true, |it| words.iter().any(|w| it.contains(w)));
        (&mut self.0).lines().find(is_meant).unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))
    }

    /// The milliseconds from sending `pml` to the reply with `awaited`. A document that fails first is an error.
    pub fn time(&mut self, pml: &str, awaited: &str) -> io::Result<f64> {
        let began = Instant::now();
        let reply = self.exchange(pml, &[awaited, r#"type="failed""#])?;
        if reply.contains(awaited) { Ok(began.elapsed().as_secs_f64() * 1000.0) } else { Err(io::Error::other(reply)) }
    }
}

/// By nearest rank, so 0 is the least and 100 the greatest.
pub fn percentiles<const N: usize>(times: &mut [f64], percents: [usize; N]) -> [f64; N] {
    times.sort_by(f64::total_cmp);
    percents.map(|percent| times[(times.len() * percent).div_ceil(100).saturating_sub(1)])
}

pub fn document(character: &str, body: &str) -> String {
    format!(r#"<actions start="true"><character refId="{character}">{body}</character></actions>"#)
}
