//! What other clients cost a dialogue engine: its time from sending a gesture to reading `started`, alone and among them.
//!
//! With `JOURNAL=FILE` the player keeps a journal.

mod support;

use std::io::{Result, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use support::{Connection, Player, document, percentiles};

const ROUNDS: usize = 200;
const OTHERS: usize = 200;
const STARTED: &str = r#"type="started""#;
const NOD: &str = r#"<animate dur="300"><gesture refId="nod"/></animate>"#;

/// What one of the others does until told to stop. An error means that it is cut off.
type Habit = fn(&mut Connection, &AtomicBool) -> Result<()>;

fn main() -> Result<()> {
    println!("{:<44}{:>8}{:>8}{:>8}", "ms until started, among", "p50", "p99", "max");
    let cases: [(&str, usize, Habit); 5] = [
        ("nobody", 0, converse),
        ("200 who each send a gesture a second", OTHERS, converse),
        ("200 who send 20 bytes a second", OTHERS, trickle),
        ("one who floods it and never reads", 1, flood),
        ("one who walks among 9 chairs every second", 1, walk),
    ];
    for (name, count, habit) in cases {
        let journal = std::env::var_os("JOURNAL");
        let player = Player::serve(journal.iter().flat_map(|file| ["--journal".as_ref(), file.as_os_str()]))?;
        let [p50, p99, max] = percentiles(&mut measure_among(&player, count, habit)?, [50, 99, 100]);
        println!("{name:<44}{p50:>8.2}{p99:>8.2}{max:>8.2}");
    }
    Ok(())
}

fn measure_among(player: &Player, count: usize, habit: Habit) -> Result<Vec<f64>> {
    let (mut own, is_over) = (player.connect()?, &AtomicBool::new(false));
    let others: Vec<_> = (0..count).map(|_| player.connect()).collect::<Result<_>>()?;
    let sockets: Vec<_> = others.iter().map(|other| other.0.get_ref().try_clone()).collect::<Result<_>>()?;
    own.time(&document("Ada", NOD), STARTED)?;
    own.time(&document("Ben", NOD), STARTED)?;
    std::thread::scope(|scope| {
        for mut other in others {
            scope.spawn(move || habit(&mut other, is_over));
            std::thread::sleep(Duration::from_secs(1) / count as u32);
        }
        let round = |_| {
            std::thread::sleep(Duration::from_millis(23));
            own.time(&document("Ada", NOD), STARTED)
        };
        let times_ms = (0..ROUNDS).map(round).collect();
        is_over.store(true, Ordering::Relaxed);
        for socket in &sockets {
            socket.shutdown(std::net::Shutdown::Both).ok();
        }
        times_ms
    })
}

fn every_second(client: &mut Connection, is_over: &AtomicBool, bodies: &[&str]) -> Result<()> {
    for body in bodies.iter().cycle().take_while(|_| !is_over.load(Ordering::Relaxed)) {
        client.time(&document("Ben", body), STARTED)?;
        std::thread::sleep(Duration::from_secs(1));
    }
    Ok(())
}

fn converse(client: &mut Connection, is_over: &AtomicBool) -> Result<()> {
    every_second(client, is_over, &[NOD])
}

fn walk(client: &mut Connection, is_over: &AtomicBool) -> Result<()> {
    let chair =
        |at| format!(r#"<object id="c{at}" src="builtin:chair" position="{} 0 -{}"/>"#, at % 3 * 2, 2 + at / 3 * 2);
    write!(client.0.get_mut(), "<definitions>{}</definitions>", (0..9).map(chair).collect::<String>())?;
    every_second(client, is_over, &[r#"<walk target="4 0 -8"/>"#, r#"<walk target="0 0 -8"/>"#])
}

fn trickle(client: &mut Connection, _: &AtomicBool) -> Result<()> {
    document("Ben", NOD).bytes().cycle().try_for_each(|byte| {
        std::thread::sleep(Duration::from_millis(50));
        client.0.get_mut().write_all(&[byte])
    })
}

fn flood(client: &mut Connection, _: &AtomicBool) -> Result<()> {
    let pings = format!("<message>{}</message>", r#"<command type="ping"/>"#.repeat(1000));
    loop {
        client.0.get_mut().write_all(pings.as_bytes())?;
    }
}
