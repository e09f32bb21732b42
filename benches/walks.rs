//! What one client's walks cost another: its pings and its speech, while 30 documents of 100 walks are planned.

mod support;

use std::io::{Error, Result};
use std::time::{Duration, Instant};

use support::{Connection, Player, document, percentiles};

const DOCUMENTS: usize = 30;
const WALKS: usize = 100;
const PING: &str = r#"<message><command type="ping"/></message>"#;
const SPEECH: &str = "<speak><text>My mother bakes bread.</text></speak>";

fn main() -> Result<()> {
    let player = Player::serve::<&str>([])?;
    let (mut walker, mut pinger, mut speaker) = (player.connect()?, player.connect()?, player.connect()?);
    let chair =
        |at| format!(r#"<object id="c{at}" src="builtin:chair" position="{} 0 -{}"/>"#, at % 3 * 2, 2 + at / 3 * 2);
    walker.exchange(&format!("<definitions>{}</definitions>", (0..9).map(chair).collect::<String>()), &["fetched"])?;
    let quiet_ms = speak(&mut speaker)?;

    let walk = |at: usize| {
        let after = if at == 0 { String::new() } else { format!(r#"alignTo="w{}" alignType="metBy""#, at - 1) };
        format!(r#"<walk id="w{at}" target="{} 0 -{}" {after}/>"#, [1, 3][at % 2], [1, 7][at % 2])
    };
    let walks = document("Ben", &(0..WALKS).map(walk).collect::<String>());
    let began = Instant::now();
    std::thread::scope(|scope| {
        let walking = scope.spawn(move || -> Result<usize> {
            let mut unsent = walks.repeat(DOCUMENTS);
            let next = |_| walker.exchange(&std::mem::take(&mut unsent), &["started", "failed"]);
            let ends = (0..DOCUMENTS).map(next).collect::<Result<Vec<_>>>()?;
            Ok(ends.iter().filter(|line| line.contains("started")).count())
        });
        let speaking = scope.spawn(|| speak(&mut speaker));
        let mut pings_ms = Vec::new();
        while !walking.is_finished() {
            pings_ms.push(pinger.time(PING, "pong")?);
            std::thread::sleep(Duration::from_millis(5));
        }
        let seconds = began.elapsed().as_secs_f64();
        let (started, loaded_ms) = (walking.join().expect("no panic")?, speaking.join().expect("no panic")?);
        let [p50, p99, max] = percentiles(&mut pings_ms, [50, 99, 100]);
        println!("{DOCUMENTS} documents of {WALKS} walks took {seconds:.1} s to plan, and {started} of them started");
        println!("{} pings meanwhile: p50 {p50:.2} ms, p99 {p99:.2} ms, longest {max:.2} ms", pings_ms.len());
        println!("a speech lasted {loaded_ms:.0} ms by the wall clock, and {quiet_ms:.0} ms without the walks");
        if p99 < 50.0 { Ok(()) } else { Err(Error::other("the pings' p99 is over 50 ms")) }
    })
}

/// The milliseconds from `started` to `finished`. A pause in the speech is an error.
fn speak(client: &mut Connection) -> Result<f64> {
    client.time(&document("Ada", SPEECH), "started")?;
    let began = Instant::now();
    match client.exchange("", &["finished", "warning", "failed", "stopped"])? {
        line if line.contains("finished") => Ok(began.elapsed().as_secs_f64() * 1000.0),
        line => Err(Error::other(line)),
    }
}
