//! What other clients cost a dialogue engine: its time from sending a gesture to reading `started`, alone and among them.
//!
//! With `JOURNAL=FILE` the player keeps a journal.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const ROUNDS: usize = 200;
const OTHERS: usize = 200;
const NOD: &str = r#"<animate dur="300"><gesture refId="nod"/></animate>"#;

/// What one of the others does until told to stop. An error means that it is cut off.
type Habit = fn(&TcpStream, &AtomicBool) -> std::io::Result<()>;

fn main() -> Result<(), Box<dyn Error>> {
    println!("{:<44}{:>8}{:>8}{:>8}", "ms until started, among", "p50", "p99", "max");
    let cases: [(&str, usize, Habit); 5] = [
        ("nobody", 0, converse),
        ("200 who each send a gesture a second", OTHERS, converse),
        ("200 who send 20 bytes a second", OTHERS, trickle),
        ("one who floods it and never reads", 1, flood),
        ("one who walks among 9 chairs every second", 1, walk),
    ];
    for (name, count, habit) in cases {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pml-player"));
        command
            .args(["serve", "--headless", "--listen", "127.0.0.1:0"])
            .args(std::env::var_os("JOURNAL").iter().flat_map(|file| ["--journal".as_ref(), file.as_os_str()]));
        let mut player = command.stderr(Stdio::piped()).spawn()?;
        let remarks = BufReader::new(player.stderr.take().ok_or("no standard error")?).lines().map_while(Result::ok);
        let address = remarks.into_iter().find_map(|line| Some(line.strip_prefix("listening on ")?.to_owned()));
        let times_ms = measure_among(&address.unwrap_or_default(), count, habit);
        player.kill().and_then(|()| player.wait())?;
        let times_ms = times_ms?;
        let [p50, p99, max] = [ROUNDS / 2, ROUNDS * 99 / 100, ROUNDS].map(|rank| times_ms[rank - 1]);
        println!("{name:<44}{p50:>8.2}{p99:>8.2}{max:>8.2}");
    }
    Ok(())
}

/// In order of length.
fn measure_among(address: &str, count: usize, habit: Habit) -> std::io::Result<Vec<f64>> {
    let (own, is_over) = (TcpStream::connect(address)?, &AtomicBool::new(false));
    let others: Vec<_> = (0..count).map(|_| TcpStream::connect(address)).collect::<Result<_, _>>()?;
    own.set_nodelay(true)?;
    let mut replies = BufReader::new(&own);
    exchange(&mut replies, &[document("Ada", NOD), document("Ben", NOD)].concat())?;
    exchange(&mut replies, "")?;
    std::thread::scope(|scope| {
        for socket in &others {
            scope.spawn(move || habit(socket, is_over));
            std::thread::sleep(Duration::from_secs(1) / count as u32);
        }
        let round = |_| {
            std::thread::sleep(Duration::from_millis(23));
            let began = Instant::now();
            exchange(&mut replies, &document("Ada", NOD)).map(|()| began.elapsed().as_secs_f64() * 1000.0)
        };
        let times_ms: std::io::Result<Vec<f64>> = (0..ROUNDS).map(round).collect();
        is_over.store(true, Ordering::Relaxed);
        others.iter().for_each(|socket| drop(socket.shutdown(std::net::Shutdown::Both)));
        times_ms.map(|mut times_ms| {
            times_ms.sort_by(f64::total_cmp);
            times_ms
        })
    })
}

fn document(character: &str, body: &str) -> String {
    format!(r#"<actions start="true"><character refId="{character}">{body}</character></actions>"#)
}

/// Sends `pml`, and reads up to the next `started`.
fn exchange(replies: &mut BufReader<&TcpStream>, pml: &str) -> std::io::Result<()> {
    replies.get_mut().write_all(pml.as_bytes())?;
    for reply in replies.lines() {
        match reply? {
            reply if reply.contains(r#"type="failed""#) => return Err(std::io::Error::other(reply)),
            reply if reply.contains(r#"type="started""#) => return Ok(()),
            _ => {}
        }
    }
    Err(std::io::ErrorKind::UnexpectedEof.into())
}

fn every_second(socket: &TcpStream, is_over: &AtomicBool, bodies: &[&str]) -> std::io::Result<()> {
    let mut replies = BufReader::new(socket);
    for body in bodies.iter().cycle().take_while(|_| !is_over.load(Ordering::Relaxed)) {
        exchange(&mut replies, &document("Ben", body))?;
        std::thread::sleep(Duration::from_secs(1));
    }
    Ok(())
}

fn converse(socket: &TcpStream, is_over: &AtomicBool) -> std::io::Result<()> {
    every_second(socket, is_over, &[NOD])
}

fn walk(mut socket: &TcpStream, is_over: &AtomicBool) -> std::io::Result<()> {
    let chair =
        |at| format!(r#"<object id="c{at}" src="builtin:chair" position="{} 0 -{}"/>"#, at % 3 * 2, 2 + at / 3 * 2);
    write!(socket, "<definitions>{}</definitions>", (0..9).map(chair).collect::<String>())?;
    every_second(socket, is_over, &[r#"<walk target="4 0 -8"/>"#, r#"<walk target="0 0 -8"/>"#])
}

fn trickle(mut socket: &TcpStream, _: &AtomicBool) -> std::io::Result<()> {
    document("Ben", NOD).bytes().cycle().try_for_each(|byte| {
        std::thread::sleep(Duration::from_millis(50));
        socket.write_all(&[byte])
    })
}

fn flood(mut socket: &TcpStream, _: &AtomicBool) -> std::io::Result<()> {
    let pings = format!("<message>{}</message>", r#"<command type="ping"/>"#.repeat(1000));
    loop {
        socket.write_all(pings.as_bytes())?;
    }
}
