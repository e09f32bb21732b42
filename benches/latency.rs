//! How long a dialogue engine waits: from sending a document over TCP to reading its `started`.
//!
//! That covers reading, refining, voicing and scheduling it. Frame times are measured by `pml-player bench`.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

const WARM_UP_ROUNDS: usize = 5;
const ROUNDS: usize = 100;
const SENTENCE: &str = "Hello there! Let me show you how this works, one small step at a time. ";

fn main() -> Result<(), Box<dyn Error>> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pml-player"));
    let mut player = command.args(["serve", "--headless", "--listen", "127.0.0.1:0"]).stderr(Stdio::piped()).spawn()?;
    let outcome = measure(&mut player);
    player.kill().and_then(|()| player.wait())?;
    outcome
}

fn measure(player: &mut Child) -> Result<(), Box<dyn Error>> {
    let mut remarks = BufReader::new(player.stderr.take().ok_or("no standard error")?).lines();
    let greeting = remarks.next().ok_or("the player ended")??;
    let socket = TcpStream::connect(greeting.strip_prefix("listening on ").ok_or(greeting.as_str())?)?;
    socket.set_nodelay(true)?;
    let mut replies = BufReader::new(&socket).lines();
    let mut exchange = |pml: &str, state: &str| -> Result<f64, Box<dyn Error>> {
        let began = Instant::now();
        (&socket).write_all(pml.as_bytes())?;
        loop {
            match replies.next().ok_or("the player ended")?? {
                reply if reply.contains(r#"type="failed""#) => return Err(reply.into()),
                reply if reply.contains(state) => return Ok(began.elapsed().as_secs_f64() * 1000.0),
                _ => {}
            }
        }
    };

    println!("{:<28}{:>10}{:>10}", "ms until started", "p50", "p95");
    for (name, body) in [
        ("one gesture", chain(1)),
        ("20 chained gestures", chain(20)),
        ("1,000 chained gestures", chain(1000)),
        ("14 words, gestures=auto", speech(1)),
        ("280 words, gestures=auto", speech(20)),
    ] {
        let pml = format!(r#"<actions start="true"><character refId="Ada">{body}</character></actions>"#);
        let mut times_ms = Vec::new();
        for _ in 0..WARM_UP_ROUNDS + ROUNDS {
            times_ms.push(exchange(&pml, r#"type="started""#)?);
            exchange(r#"<message><command type="stop"/><command type="ping"/></message>"#, "<pong")?;
        }
        let measured = &mut times_ms[WARM_UP_ROUNDS..];
        measured.sort_by(f64::total_cmp);
        println!("{name:<28}{:>10.2}{:>10.2}", measured[ROUNDS / 2 - 1], measured[ROUNDS * 95 / 100 - 1]);
    }
    Ok(())
}

fn chain(length: usize) -> String {
    let nod = |index: usize| {
        let relation = index.checked_sub(1).map(|last| format!(r#"alignTo="a{last}" alignType="after""#));
        format!(r#"<animate id="a{index}" {}><gesture refId="nod"/></animate>"#, relation.unwrap_or_default())
    };
    (0..length).map(nod).collect()
}

fn speech(repeats: usize) -> String {
    format!(r#"<speak gestures="auto"><text>{}</text></speak>"#, SENTENCE.repeat(repeats))
}
