//! A day of dialogue on virtual time: whether memory stays flat, and motion as smooth as it began.

#[path = "../tests/player/endurance/dialogue.rs"]
mod dialogue;

/// Frames a second in the first minute of each hour, whose smoothness is measured, and in the others.
const RATES: [f64; 2] = [60.0, 2.0];

fn main() {
    let mut dialogue = dialogue::Dialogue::new(0.0, true);
    println!("{:>4}{:>12}{:>12}", "hour", "heap, MB", "jerk, mm");
    for minute in 0..=24 * 60 {
        let is_measured = minute % 60 == 0;
        let frame_ms = 1000.0 / RATES[usize::from(!is_measured)];
        let played = dialogue.play_a_minute(|now_ms| now_ms + frame_ms);
        if is_measured {
            println!("{:>4}{:>12.3}{:>12.4}", minute / 60, played.heap_bytes as f64 / 1e6, played.jerk);
        }
    }
}
