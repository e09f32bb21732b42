//! From sending a speech over TCP to its first sound, with the embedded voice and with Ada's neural one.
//!
//! The clock stops at the report of the first word, so the silence that opens a speech counts. The voices are looked for
//! as usual, so `PML_VOICES` can name their folder. Every text is new, so nothing comes from the cache.

mod support;

use std::io::Result;
use std::time::Duration;

use support::{Player, percentiles};

const WARM_UP_ROUNDS: usize = 2;
const ROUNDS: usize = 20;
const NEURAL_VOICE: &str = "en_US-ljspeech-medium";
const NOUNS: [&str; 12] = [
    "garden", "letter", "market", "window", "river", "teacher", "kitchen", "station", "picture", "doctor", "forest",
    "bridge",
];

fn main() -> Result<()> {
    println!("{:<36}{:>10}{:>10}{:>10}", "ms until the first sound", "least", "p50", "p95");
    for (name, voice) in [("embedded", "builtin"), ("neural", NEURAL_VOICE)] {
        match Player::serve(["--strict", "--voice", voice]).and_then(|player| measure(&player, name)) {
            Err(error) if voice == NEURAL_VOICE => println!("{name} is not measured: {error}"),
            outcome => outcome?,
        }
    }
    Ok(())
}

fn measure(player: &Player, voice: &str) -> Result<()> {
    let mut client = player.connect()?;
    client.time(r#"<message><command type="hello" subscribe="words"/><command type="ping"/></message>"#, "<pong")?;

    let mut random = fastrand::Rng::with_seed(1);
    for (name, characters, is_open) in
        [("one sentence", 1, false), ("2,000 characters", 2000, false), ("a first chunk", 1, true)]
    {
        let mut times_ms = Vec::new();
        for _ in 0..WARM_UP_ROUNDS + ROUNDS {
            times_ms.push(client.time(&speech(&text(characters, &mut random), is_open), r#"point="s:word1""#)?);
            client.time(r#"<message><command type="stop"/><command type="ping"/></message>"#, "<pong")?;
            // What was being voiced for the stopped speech must not slow the next.
            std::thread::sleep(Duration::from_millis(if voice == "neural" && characters > 1 { 2000 } else { 300 }));
        }
        let [least, median, high] = percentiles(&mut times_ms[WARM_UP_ROUNDS..], [0, 50, 95]);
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

fn speech(text: &str, is_open: bool) -> String {
    let (speak, chunk) = match is_open {
        true => (r#"open="true">"#.into(), format!(r#"<message><chunk refId="d" action="s">{text}</chunk></message>"#)),
        false => (format!("><text>{text}</text>"), String::new()),
    };
    let speak = format!(r#"<speak id="s" gestures="auto" {speak}</speak>"#);
    support::document("Ada", &speak).replacen("<actions", r#"<actions id="d""#, 1) + &chunk
}
