//! What a player that runs for weeks must get through.

mod clients;
mod dialogue;
#[cfg(target_os = "linux")]
mod faults;

use dialogue::Dialogue;

use crate::support::{Folder, ada};

const DAY_MS: f64 = 86_400_000.0;

#[test]
fn memory_stays_flat_though_every_name_is_new() {
    let mut dialogue = Dialogue::new(0.0, false);
    let heap: Vec<isize> = (0..40).map(|_| dialogue.play_a_minute(|now_ms| now_ms + 1000.0).heap_bytes).collect();
    // The least of each ten minutes, since what the characters are in the middle of comes and goes.
    let [early, late] = [10..20, 30..40].map(|minutes| heap[minutes].iter().copied().min().unwrap());
    assert!(early > 100_000 && late - early < 20_000, "{heap:?}");
}

#[test]
fn motion_is_as_smooth_after_a_day_as_in_the_first_minute() {
    let steady = |now_ms: f64| now_ms + 1000.0 / 30.0;
    let first = Dialogue::new(0.0, false).play_a_minute(steady).jerk;
    let mut dialogue = Dialogue::new(DAY_MS, false);
    let late = dialogue.play_a_minute(steady).jerk;
    assert!(first > 0.0 && (0.6..1.5).contains(&(late / first)), "{first} and then {late}");

    // The measure does tell a clock of 32 bits, whose steps are 8 ms by then.
    let mut exact_ms = dialogue.now_ms();
    let coarse = dialogue.play_a_minute(|_| {
        exact_ms = steady(exact_ms);
        f64::from(exact_ms as f32)
    });
    assert!(coarse.jerk > 2.0 * first, "{first} and then {}", coarse.jerk);
}

#[test]
fn a_document_cannot_keep_the_timeline_planning_walks() {
    let chair = |at: u32| {
        format!(r#"<object id="c{at}" src="builtin:chair" position="{} 0 -{}"/>"#, at % 3 * 2, 2 + at / 3 * 2)
    };
    let room = format!("<definitions>{}</definitions>", (0..9).map(chair).collect::<String>());
    let play = |count| {
        let walks = ada("a", &r#"<walk target="4 0 -8"/><walk target="0 0 0"/>"#.repeat(count));
        Folder::new().run("play - --headless --duration 0", &(room.clone() + &walks))
    };
    assert_eq!(play(3).succeeds().summaries()[2], "started a");
    play(100).fails(1, "over the limit of planning");
}
