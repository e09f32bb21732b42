//! Many characters at once, and `bench`.

use pml_player::{Session, Settings};
use serde_json::Value;

use crate::support::{Folder, difference};

fn bench(folder: &Folder, options: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("bench --json {options}"), "").succeeds().stdout).unwrap()
}

#[track_caller]
fn assert_measured(spread: &Value) {
    let times = ["p50", "p95", "p99", "max"].map(|rank| spread[rank].as_f64().unwrap());
    assert!(times[0] > 0.0 && times.is_sorted(), "{spread}");
}

#[test]
fn bench_splits_a_frame_into_its_parts_and_shows_what_it_drew() {
    let folder = Folder::new();
    let options = "--characters 1 --frames 12 --size 160x90 --quality low";
    let report = bench(&folder, &format!("{options} --framing face --picture face.png --plot plot.png"));
    assert!(report["characters"] == 1 && report["frames"] == 12 && report["adapter"] != "none", "{report}");
    ["frame_ms", "animation_ms", "encoding_ms", "gpu_ms", "loop_cpu_ms"]
        .iter()
        .for_each(|it| assert_measured(&report[it]));
    let mean = |name: &str| report[name]["mean"].as_f64().unwrap();
    assert!(mean("schedule_ms") + mean("animation_ms") + mean("encoding_ms") < mean("frame_ms"));
    assert!(report["first_frame_ms"].as_f64() > Some(0.0) && report["memory_mb"]["graphics"].as_f64() > Some(1.0));
    let plot = folder.picture("plot.png");
    assert!(plot.pixels().filter(|pixel| *pixel != plot.get_pixel(0, 0)).count() > 50_000);

    let wide = bench(&folder, &format!("{options} --framing whole-body --picture body.png"));
    let distance = |report: &Value| report["camera"]["position"][2].as_f64().unwrap();
    assert!(distance(&wide) > 3.0 * distance(&report));
    assert!(difference(&folder.picture("face.png"), &folder.picture("body.png")) > 0.1);
}

#[test]
fn the_characters_of_bench_speak_gesture_gaze_and_rest_out_of_step() {
    let folder = Folder::new();
    let report = bench(&folder, "--no-render --characters 4 --frames 150 --fps 10 --trace trace.jsonl");
    assert_measured(&report["animation_ms"]);
    assert!(report["adapter"] == "none" && report["gpu_ms"]["max"] == 0.0);
    let frames: Vec<Value> =
        serde_json::Deserializer::from_slice(&folder.read("trace.jsonl")).into_iter().map(Result::unwrap).collect();
    assert_eq!(frames.len(), 150);
    let speaking = ["c0", "c1", "c2", "c3"].map(|id| {
        let states = || frames.iter().map(|frame| &frame["characters"][id]);
        let played = || states().flat_map(|it| it["playing"].as_array().unwrap()).filter_map(Value::as_str);
        assert!(played().any(|name| name == "gaze") && played().any(|name| name.starts_with("beat")), "{id}");
        let speaks: Vec<bool> = states().map(|it| !it["visemes"].as_object().unwrap().is_empty()).collect();
        assert!((60..140).contains(&speaks.iter().filter(|&&it| it).count()), "{id}");
        speaks
    });
    for pair in speaking.windows(2) {
        assert!(pair[0].iter().zip(&pair[1]).filter(|(a, b)| a != b).count() > 15);
    }
}

#[test]
fn bench_measures_the_live_loop_quiet_and_under_load() {
    let report = bench(&Folder::new(), "--hitch --no-render --characters 2 --frames 30");
    let (quiet, hitch) = (&report["loop_cpu_ms"], &report["hitch"]);
    [quiet, &hitch["loop_cpu_ms"]].into_iter().for_each(assert_measured);
    assert!(hitch["frames"].as_u64() >= Some(30) && hitch["avatar_load_ms"].as_f64() > Some(1.0), "{report}");
    assert!(hitch["documents_per_second"].as_f64() > Some(0.0) && hitch["p99_ratio"].as_f64() > Some(0.0));
}

#[test]
fn bench_refuses_what_it_cannot_do_before_it_begins() {
    let folder = Folder::new();
    folder.write("junk.glb", "junk");
    folder.run("bench --no-render --model junk.glb", "").fails(1, "junk.glb");
    folder.run("bench --no-render --plot nowhere/plot.png", "").fails(1, "its folder does not exist");
    folder.run("bench --window --no-render", "").fails(2, "--no-render");
    folder.run("bench --framing knees", "").fails(2, "whole-body");
}

#[test]
fn a_crowd_moves_the_same_on_any_number_of_threads() {
    // They stand in pairs who face each other, and each points at another.
    let define = |index: usize| {
        let (x, heading) = (index as f32, [90, -90][index % 2]);
        format!(r#"<character id="c{index}" src="builtin:ada" position="{x} 0 0" rotation="0 {heading} 0"/>"#)
    };
    let act = |index: usize| {
        let (begin, other) = (index * 20, (index + 3) % 40);
        let point = format!(r#"<animate begin="{begin}"><gesture refId="point" target="c{other}"/></animate>"#);
        format!(r#"<character refId="c{index}">{point}</character>"#)
    };
    let (definitions, actions): (String, String) = (0..40).map(|index| (define(index), act(index))).unzip();
    let play = |threads| {
        let mut settings = Settings::default();
        settings.threads = threads;
        let mut session = Session::new(settings).unwrap();
        session
            .send(&format!(r#"<definitions>{definitions}</definitions><actions start="true">{actions}</actions>"#))
            .unwrap();
        let mut frame = || {
            let instances = session.step(50.0).instances.iter();
            instances.map(|it| (it.id.clone(), it.world_from_node.clone(), it.morph_weights.clone())).collect()
        };
        (0..40).map(|_| frame()).collect::<Vec<Vec<_>>>()
    };
    let alone = play(1);
    assert!(alone[0].len() == 40 && alone[0] != alone[39]);
    assert!(alone == play(2) && alone == play(5));
}
