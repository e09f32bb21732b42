//! Affect in `play`, and in its pictures.

use crate::support::affect::{script, tag};
use crate::support::{Folder, ada, at_once, difference, pause};

#[test]
fn a_script_runs_beside_the_next_documents_and_the_run_waits_for_it() {
    let documents = script("s", &[(2200, tag("Ada", "GoodEvent"))]) + &ada("d", &pause(700));
    let outcome = Folder::new().run("play - --headless --fps 20", &documents).succeeds();
    let states: Vec<_> = outcome.replies().into_iter().map(|it| format!("{} {}", it.summary, it.time_ms)).collect();
    assert_eq!(
        states,
        ["fetched s 0", "started s 0", "fetched d 0", "started d 0", "finished d 700", "finished s 2200"]
    );
    Folder::new()
        .run("play - --headless --strict", &tag("Adda", "GoodEvent"))
        .fails(1, "`Adda` is neither on stage nor");
}

#[test]
fn tears_run_down_the_cheeks() {
    let folder = Folder::new();
    let close = r#"<definitions><camera id="c" shot="closeUp" lookAt="Ben"/></definitions>"#;
    let tears = at_once("d", "Ben", r#"<complexion refId="tears" dur="9000"/>"#);
    let shots = "--shot 0=0.png --shot 1100=1.png --shot 3500=2.png";
    let arguments = format!("play - --headless --fps 20 --still --size 300x300 --duration 3600 {shots}");
    folder.run(&arguments, &(close.to_owned() + &tears)).succeeds();
    let [dry, early, late] = ["0.png", "1.png", "2.png"].map(|name| folder.picture(name));
    let lowest = |wet: &image::RgbaImage| {
        let row = |picture, y| image::imageops::crop_imm(picture, 0, y, 300, 1).to_image();
        (0..300).rfind(|&y| difference(&row(&dry, y), &row(wet, y)) > 0.0).unwrap()
    };
    assert!(lowest(&late) > lowest(&early) + 10, "{} {}", lowest(&early), lowest(&late));
}
