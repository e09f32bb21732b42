//! From sending a speech over TCP to its first sound, with the embedded voice and with Ada's neural one.
//!
//! The clock stops at the report of the first word, so the silence that opens a speech counts. The voices are looked for
//! as usual, so `PML_VOICES` can name their folder. Every text is new, so nothing comes from the cache.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const WARM_UP_ROUNDS: usize = 2;
const ROUNDS: usize = 20;
const NEURAL_VOICE: &str = "en_US-ljspeech-medium";
const NOUNS: [&str; 12] = [
    "garden", "letter", "market", "window", "river", "teacher", "kitchen", "station", "picture", "doctor", "forest",
    "bridge",
];

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    println!("{:<36}{:>10}{:>10}{:>10}", "ms until the first sound", "least", "p50", "p95");
    for (name, voice) in [("embedded", "builtin"), ("neural", NEURAL_VOICE)] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pml-player"));
        command.args(["serve", "--headless", "--strict", "--listen", "127.0.0.1:0", "--voice", voice]);
        let mut player = command.stderr(Stdio::piped()).spawn()?;
        let outcome = measure(&mut player, name);
        player.kill().and_then(|()| player.wait())?;
        match outcome {
            Err(error) if voice == NEURAL_VOICE => println!("{name} is not measured: {error}"),
            outcome => outcome?,
        }
    }
    Ok(())
}

fn measure(player: &mut Child, voice: &str) -> Outcome<()> {
    let mut remarks = BufReader::new(player.stderr.take().ok_or("no standard error")?).lines();
    let greeting = remarks.next().ok_or("the player ended")??;
    let socket = TcpStream::connect(greeting.strip_prefix("listening on ").ok_or(greeting.as_str())?)?;
    socket.set_nodelay(true)?;
    let mut replies = BufReader::new(&socket).lines();
    let mut exchange = |pml: &str, awaited: &str| -> Outcome<f64> {
        let began = Instant::now();
        (&socket).write_all(pml.as_bytes())?;
        loop {
            match replies.next().ok_or("the player ended")?? {
                reply if reply.contains(r#"type="failed""#) => return Err(reply.into()),
                reply if reply.contains(awaited) => return Ok(began.elapsed().as_secs_f64() * 1000.0),
                _ => {}
            }
        }
    };
    exchange(r#"<message><command type="hello" subscribe="words"/><command type="ping"/></message>"#, "<pong")?;

    let mut random = fastrand::Rng::with_seed(1);
    for (name, characters, is_open) in
        [("one sentence", 1, false), ("2,000 characters", 2000, false), ("a first chunk", 1, true)]
    {
        let mut times_ms = Vec::new();
        for _ in 0..WARM_UP_ROUNDS + ROUNDS {
            times_ms.push(exchange(&document(&text(characters, &mut random), is_open), r#"point="s:word1""#)?);
            exchange(r#"<message><command type="stop"/><command type="ping"/></message>"#, "<pong")?;
            // What was being voiced for the stopped speech must not slow the next.
            std::thread::sleep(Duration::from_millis(if voice == "neural" && characters > 1 { 2000 } else { 300 }));
        }
        let measured = &mut times_ms[WARM_UP_ROUNDS..];
        measured.sort_by(f64::total_cmp);
        let [least, median, high] = [0, ROUNDS / 2 - 1, ROUNDS * 95 / 100 - 1].map(|index| measured[index]);
        println!("{:<36}{least:>10.1}{median:>10.1}{high:>10.1}", format!("{voice}, {name}"));
    }
    Ok(())
}

/// Whole sentences of about 70 characters, up to at least `characters`.
fn text(characters: usize, random: &mut fastrand::Rng) -> String {
    let mut text = String::new();
    while text.len() < characters {
        let [a, b, c, d] = std::array::from_fn(|_| NOUNS[random.usize(..NOUNS.len())]);
        text += &format!("The {a} is next to the {b}, and the {c} lies behind the {d}. ");
    }
    text
}

fn document(text: &str, is_open: bool) -> String {
    let (speak, chunk) = match is_open {
        true => (r#"open="true">"#.into(), format!(r#"<message><chunk refId="d" action="s">{text}</chunk></message>"#)),
        false => (format!("><text>{text}</text>"), String::new()),
    };
    let speak = format!(r#"<speak id="s" gestures="auto" {speak}</speak>"#);
    format!(r#"<actions id="d" start="true"><character refId="Ada">{speak}</character></actions>{chunk}"#)
}
