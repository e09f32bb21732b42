//! What one client's walks cost another: its pings and its speech, while 30 documents of 100 walks are planned.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const DOCUMENTS: usize = 30;
const WALKS: usize = 100;
const PING: &str = r#"<message><command type="ping"/></message>"#;
const SPEECH: &str = r#"<actions start="true"><character refId="Ada"><speak><text>My mother bakes bread.</text></speak></character></actions>"#;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

fn main() -> Result<()> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pml-player"));
    let mut player = command.args(["serve", "--headless", "--listen", "127.0.0.1:0"]).stderr(Stdio::piped()).spawn()?;
    let log = BufReader::new(player.stderr.take().ok_or("no standard error")?).lines().map_while(|line| line.ok());
    let address = log.into_iter().find_map(|line| Some(line.strip_prefix("listening on ")?.to_owned()));
    let outcome = measure(&address.unwrap_or_default());
    player.kill().and_then(|()| player.wait())?;
    outcome
}

fn measure(address: &str) -> Result<()> {
    let [mut walker, mut pinger, mut speaker] =
        [(); 3].map(|()| Connection::open(address).expect("the player listens"));
    let chair =
        |at| format!(r#"<object id="c{at}" src="builtin:chair" position="{} 0 -{}"/>"#, at % 3 * 2, 2 + at / 3 * 2);
    walker.exchange(&format!("<definitions>{}</definitions>", (0..9).map(chair).collect::<String>()), &["fetched"])?;
    let quiet_ms = speaker.speak()?;

    let walk = |at: usize| {
        let after = if at == 0 { String::new() } else { format!(r#"alignTo="w{}" alignType="metBy""#, at - 1) };
        format!(r#"<walk id="w{at}" target="{} 0 -{}" {after}/>"#, [1, 3][at % 2], [1, 7][at % 2])
    };
    let document = format!(
        r#"<actions start="true"><character refId="Ben">{}</character></actions>"#,
        (0..WALKS).map(walk).collect::<String>()
    );
    let began = Instant::now();
    std::thread::scope(|scope| {
        let walking = scope.spawn(move || -> Result<usize> {
            walker.0.get_mut().write_all(document.repeat(DOCUMENTS).as_bytes())?;
            let ends =
                (0..DOCUMENTS).map(|_| walker.exchange("", &["started", "failed"])).collect::<Result<Vec<_>>>()?;
            Ok(ends.iter().filter(|line| line.contains("started")).count())
        });
        let speaking = scope.spawn(|| speaker.speak());
        let mut pings_ms = Vec::new();
        while !walking.is_finished() {
            let sent = Instant::now();
            pinger.exchange(PING, &["pong"])?;
            pings_ms.push(sent.elapsed().as_secs_f64() * 1000.0);
            std::thread::sleep(Duration::from_millis(5));
        }
        let seconds = began.elapsed().as_secs_f64();
        let (started, loaded_ms) = (walking.join().expect("no panic")?, speaking.join().expect("no panic")?);
        pings_ms.sort_by(f64::total_cmp);
        let [p50, p99, max] = [50, 99, 100].map(|percent| pings_ms[(pings_ms.len() * percent).div_ceil(100) - 1]);
        println!("{DOCUMENTS} documents of {WALKS} walks took {seconds:.1} s to plan, and {started} of them started");
        println!("{} pings meanwhile: p50 {p50:.2} ms, p99 {p99:.2} ms, longest {max:.2} ms", pings_ms.len());
        println!("a speech lasted {loaded_ms:.0} ms by the wall clock, and {quiet_ms:.0} ms without the walks");
        if p99 < 50.0 { Ok(()) } else { Err("the pings' p99 is over 50 ms".into()) }
    })
}

struct Connection(BufReader<TcpStream>);

impl Connection {
    fn open(address: &str) -> std::io::Result<Connection> {
        let socket = TcpStream::connect(address)?;
        socket.set_nodelay(true).map(|()| Connection(BufReader::new(socket)))
    }

    /// Sends `text`, and returns the first reply with one of the `words`.
    fn exchange(&mut self, text: &str, words: &[&str]) -> Result<String> {
        self.0.get_mut().write_all(text.as_bytes())?;
        let is_meant = |line: &String| words.iter().any(|word| line.contains(word));
        Ok((&mut self.0).lines().map_while(|line| line.ok()).find(is_meant).ok_or("the player has gone")?)
    }

    /// The milliseconds from `started` to `finished`. A pause in the speech is an error.
    fn speak(&mut self) -> Result<f64> {
        self.exchange(SPEECH, &["started"])?;
        let began = Instant::now();
        match self.exchange("", &["finished", "warning", "failed", "stopped"])? {
            line if line.contains("finished") => Ok(began.elapsed().as_secs_f64() * 1000.0),
            line => Err(line.into()),
        }
    }
}
