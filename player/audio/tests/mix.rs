use std::f64::consts::TAU;

use pml_audio::{BufferOutput, DeviceOutput};
use pml_messages::{Cue, Delay, Emitter, Sound};

fn play(run: u64, start_ms: f64, rate: u32, samples: impl IntoIterator<Item = f32>) -> Cue {
    Cue::Play {
        run,
        start_ms,
        sound: Sound { rate, samples: samples.into_iter().collect() },
        emitter: Emitter::default(),
    }
}

fn tone(hz: f64, rate: u32) -> impl Iterator<Item = f32> {
    (0..rate).map(move |index| (0.5 * (TAU * hz * f64::from(index) / f64::from(rate)).sin()) as f32)
}

/// The left channel, mixed a frame's worth at a time.
fn mix(output: &mut BufferOutput, frames: std::ops::RangeInclusive<u32>) -> Vec<f32> {
    let mut left = Vec::new();
    frames.for_each(|frame| left.extend(output.mix_until(f64::from(frame) * 1000.0 / 60.0).iter().step_by(2)));
    left
}

#[test]
fn a_sound_starts_on_its_exact_sample() {
    let mut output = BufferOutput::new();
    output.cue(&play(1, 37.0, 48_000, [0.5]));
    let left = mix(&mut output, 1..=6);
    assert_eq!(left.len(), 4800);
    let heard: Vec<_> = (0..left.len()).filter(|&index| left[index].abs() > 1e-4).collect();
    assert_eq!(heard, [37 * 48]);
    assert!((left[37 * 48] - 0.5).abs() < 1e-4);
}

#[test]
fn other_rates_keep_pitch_and_phase() {
    for rate in [8000, 16_000, 19_000, 44_100, 96_000] {
        let mut output = BufferOutput::new();
        output.cue(&play(1, 0.0, rate, tone(2500.0, rate)));
        let left = mix(&mut output, 1..=12);
        let error = left.iter().zip(tone(2500.0, 48_000)).skip(480).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(error < 1e-3, "{rate} Hz: {error}");
    }
}

#[test]
fn sounds_that_touch_play_without_a_seam() {
    let played = |cuts: &[usize]| {
        let mut output = BufferOutput::new();
        for pair in cuts.windows(2) {
            output.cue(&play(1, pair[0] as f64 / 16.0, 16_000, tone(760.0, 16_000).take(pair[1]).skip(pair[0])));
        }
        mix(&mut output, 1..=1)
    };
    let (whole, parts) = (played(&[0, 160]), played(&[0, 37, 160]));
    assert!(whole.iter().any(|&sample| sample > 0.45));
    assert!(whole.iter().zip(&parts).all(|(a, b)| (a - b).abs() < 1e-5));
}

#[test]
fn a_stop_fades_its_own_run_and_cancels_what_is_to_come() {
    let mut output = BufferOutput::new();
    output.cue(&play(1, 0.0, 48_000, [0.5; 48_000]));
    output.cue(&play(1, 120.0, 48_000, [0.2; 48_000]));
    output.cue(&play(2, 0.0, 48_000, [0.1; 48_000]));
    mix(&mut output, 1..=6);
    output.cue(&Cue::Stop { run: 1, time_ms: 100.0 });
    let left = mix(&mut output, 7..=12);
    assert!((left[0] - 0.6).abs() < 1e-3);
    assert!(left.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 1e-3), "no click");
    assert!(left[60 * 48..].iter().all(|sample| (sample - 0.1).abs() < 1e-3));
}

#[test]
fn a_late_cue_stays_in_step() {
    let mut output = BufferOutput::new();
    mix(&mut output, 1..=6);
    output.cue(&play(1, 0.0, 48_000, (0..48_000).map(|index| index as f32 / 48_000.0)));
    assert!((mix(&mut output, 7..=7)[0] - 0.1).abs() < 1e-3);
}

#[test]
fn ended_sounds_make_room_for_new_ones() {
    let mut output = BufferOutput::new();
    for index in 0..3000 {
        output.cue(&play(index, index as f64 * 2.0, 48_000, [0.5]));
        assert!(output.mix_until((index + 1) as f64 * 2.0)[0] > 0.4, "sound {index}");
    }
}

#[test]
fn a_missing_device_is_reported_once() {
    let mut output = DeviceOutput::open(Some("no such loudspeaker"), 0);
    output.cue(&play(1, 0.0, 48_000, [0.5]));
    let warning = (0..200).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        output.take_warning()
    });
    assert!(warning.unwrap().contains("no such loudspeaker"));
    assert!(output.take_warning().is_none() && output.follow(0.0).is_none());
}

fn named(run: u64, start_ms: f64, level: f32) -> Cue {
    let emitter = Emitter { names: vec!["music".into()], ..Emitter::default() };
    Cue::Play { run, start_ms, sound: Sound { rate: 48_000, samples: [level; 48_000].into() }, emitter }
}

#[test]
fn a_hush_ends_what_has_begun_by_its_time_unless_its_run_is_stopped_first() {
    let hush = |run, time_ms| Cue::Hush { run, time_ms, name: "music".into() };
    let mut output = BufferOutput::new();
    [hush(1, 100.0), hush(2, 300.0), hush(3, 500.0), named(4, 0.0, 0.1), named(5, 200.0, 0.2)]
        .iter()
        .for_each(|cue| output.cue(cue));
    let mut left = mix(&mut output, 1..=15);
    output.cue(&Cue::Stop { run: 2, time_ms: 250.0 });
    left.extend(mix(&mut output, 16..=40));
    assert_eq!([90, 180, 290, 490, 570].map(|ms| (left[ms * 48] * 10.0).round()), [1.0, 0.0, 2.0, 2.0, 0.0]);
}

#[test]
fn a_sound_is_freed_once_it_has_ended() {
    let mut output = BufferOutput::new();
    for round in 0..1500 {
        let samples: std::sync::Arc<[f32]> = [0.5; 96].into();
        let kept = std::sync::Arc::downgrade(&samples);
        let emitter = Emitter {
            position: pml_messages::SoundPosition::Element(format!("thing {round}").into()),
            names: Vec::new(),
        };
        output.cue(&Cue::Play {
            run: round,
            start_ms: round as f64 * 10.0,
            sound: Sound { rate: 48_000, samples: samples.into() },
            emitter,
        });
        assert!((output.mix_until((round + 1) as f64 * 10.0)[96] - 0.5).abs() < 0.01, "round {round}");
        assert_eq!(kept.strong_count(), 0);
    }
}

#[test]
fn a_delay_loses_no_sample_of_a_speech() {
    let ramp = |count: u32| (0..count).map(move |index| 0.1 + 0.5 * index as f32 / count as f32);
    let mut output = BufferOutput::new();
    output.cue(&play(1, 0.0, 48_000, ramp(24_000)));
    output.cue(&play(1, 500.0, 48_000, ramp(4800)));
    let mut left = mix(&mut output, 1..=12);
    for from_ms in [200.0, 300.0] {
        output.cue(&Cue::Delay { run: 1, delay: Delay { from_ms, by_ms: 150.0 } });
    }
    left.extend(mix(&mut output, 13..=60));
    let heard = left[..200 * 48].iter().chain(&left[500 * 48..900 * 48]);
    assert!(heard.zip(ramp(24_000).chain(ramp(4800))).all(|(heard, sample)| (heard - sample).abs() < 1e-3));
    assert!(left[270 * 48..490 * 48].iter().chain(&left[910 * 48..]).all(|sample| sample.abs() < 1e-4));
}

#[test]
fn a_device_says_when_it_will_need_a_sample_that_is_not_made() {
    let (go, wait) = std::sync::mpsc::channel::<()>();
    let wait = std::sync::Mutex::new(wait);
    let samples = pml_messages::Samples::deferred(3 * 2048, move |range| {
        if range.start > 0 {
            wait.lock().unwrap().recv().ok();
        }
        vec![0.0; range.len()]
    });
    samples.make(0);
    let mut device = DeviceOutput::open(Some("none-such"), 0);
    device.cue(&Cue::Play {
        run: 7,
        start_ms: 500.0,
        sound: Sound { rate: 2048, samples: samples.clone() },
        emitter: Emitter::default(),
    });
    assert_eq!(device.next_unmade(), Some((1496.0, 7)));
    device.cue(&Cue::Delay { run: 7, delay: Delay { from_ms: 1496.0, by_ms: 250.0 } });
    assert_eq!(device.next_unmade(), Some((1746.0, 7)));
    drop(go);
    samples.to_vec();
    assert_eq!(device.next_unmade(), None);
}
