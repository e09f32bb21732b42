//! Walks in `encode`, `check` and `play`.

use crate::support::{Folder, actions, at_once, repository, schedule};

#[test]
fn what_is_aligned_to_a_walk_moves_with_its_length() {
    let body = r#"<walk id="w" target="0 0 3"/><turn id="t" target="5 0 3"/>
        <animate id="g" alignTo="w" alignType="equals"><gesture refId="gaze" target="camera"/></animate>
        <pause id="p" dur="500" alignTo="t" alignType="metBy"/>"#;
    let (folder, document) = (Folder::new(), at_once("d", "Ada", body));
    let encoded = folder.run("encode -", &document).succeeds().stdout;
    let times: Vec<Vec<u32>> =
        schedule(&encoded).iter().map(|it| it[2..].split('+').map(|ms| ms.parse().unwrap()).collect()).collect();
    let (walk_ms, turn_ms) = (times[0][1], times[1][1]);
    assert_eq!(times, [[0, walk_ms], [walk_ms, turn_ms], [0, walk_ms], [walk_ms + turn_ms, 500]]);
    assert_eq!(folder.run("encode -", &encoded).succeeds().stdout, encoded);
    for input in [&document, &encoded] {
        let replies = folder.run("play - --headless", input).succeeds().replies();
        assert_eq!(replies.last().unwrap().time_ms, u64::from(walk_ms + turn_ms + 500));
    }
    let twice = folder.run("encode -", &format!("{document}{}", document.replace("0 0 3", "0 0 9"))).succeeds().stdout;
    assert!(
        !schedule(twice.rsplit_once("<actions").map(|it| format!("<actions{}", it.1)).unwrap().as_str())
            .contains(&format!("w 0+{walk_ms}"))
    );
    let hurried = encoded.replace("0 0 3", "0 0 12");
    folder.run("play - --headless", &hurried).fails(1, &format!("the schedule gives it {walk_ms}"));
}

#[test]
fn check_says_what_is_in_the_way_of_a_walk() {
    let stage = repository("player/runtime/tests/data/walled-in-stage.xml");
    let walk = actions("d", "", "Ben", r#"<walk target="20 0 20"/>"#);
    Folder::new().run_with(&["check", &stage, "-"], &walk).fails(1, "`Ben` cannot walk to `20 0 20`: `");
}
