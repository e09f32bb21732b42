//! How long a dialogue engine waits: from sending a document over TCP to reading its `started`.
//!
//! That covers reading, refining, voicing and scheduling it. Frame times are measured by `pml-player bench`.

mod support;

use support::{Player, document, percentiles};

const WARM_UP_ROUNDS: usize = 5;
const ROUNDS: usize = 100;
const SENTENCE: &str = "Hello there! Let me show you how this works, one small step at a time. ";

fn main() -> std::io::Result<()> {
    let player = Player::serve::<&str>([])?;
    let mut client = player.connect()?;
    println!("{:<28}{:>10}{:>10}", "ms until started", "p50", "p95");
    for (name, body) in [
        ("one gesture", chain(1)),
        ("20 chained gestures", chain(20)),
        ("1,000 chained gestures", chain(1000)),
        ("14 words, gestures=auto", speech(1)),
        ("280 words, gestures=auto", speech(20)),
    ] {
        let pml = document("Ada", &body);
        let mut times_ms = Vec::new();
        for _ in 0..WARM_UP_ROUNDS + ROUNDS {
            times_ms.push(client.time(&pml, r#"type="started""#)?);
            client.time(r#"<message><command type="stop"/><command type="ping"/></message>"#, "<pong")?;
        }
        let [p50, p95] = percentiles(&mut times_ms[WARM_UP_ROUNDS..], [50, 95]);
        println!("{name:<28}{p50:>10.2}{p95:>10.2}");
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
