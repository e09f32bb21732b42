//! Chooses what `--plot` shows: the parts of each frame or, under `--hitch`, the frame loop's processor time.

use image::RgbaImage;
use pml_ui::TimePlot;

use super::report::{Measured, Report};
use crate::meter::{Lap, Log};

pub(super) fn draw(report: &Report, log: &Log, measured: &Measured) -> RgbaImage {
    let first = measured.laps.start;
    let laps = &log.laps[first..measured.flood.as_ref().map_or(&measured.laps, |flood| &flood.laps).end];
    let layer = |name, time_ms: fn(&Lap) -> f64| (name, laps.iter().map(|lap| time_ms(lap) as f32).collect());
    let level = |name: &str, time_ms: f64| (name.to_owned(), time_ms as f32);
    let [title, subtitle] = report.headings();
    let mut plot = TimePlot { title, subtitle, ..TimePlot::default() };
    if let Some((flood, hitch)) = measured.flood.as_ref().zip(report.hitch.as_ref()) {
        plot.layers = vec![layer("CPU time of the frame loop", |lap| lap.loop_cpu_ms)];
        plot.levels = vec![level("quiet p99", report.loop_cpu_ms.p99), level("loaded p99", hitch.loop_cpu_ms.p99)];
        plot.moments = vec![("documents begin", flood.laps.start - first), ("avatar", flood.avatar_lap - first)];
        plot.top_ms = hitch.loop_cpu_ms.max.max(report.loop_cpu_ms.max).min(3.0 * hitch.loop_cpu_ms.p99) as f32;
    } else {
        let frame = &report.frame_ms;
        plot.layers = vec![
            layer("animation", |lap| lap.animation_ms),
            layer("timeline and minds", |lap| lap.schedule_ms),
            layer("encoding commands", |lap| lap.encoding_ms),
        ];
        let waiting = |lap: &Lap| lap.frame_ms - lap.schedule_ms - lap.animation_ms - lap.encoding_ms;
        plot.layers.extend(log.drawing.is_some().then(|| layer("waiting for the GPU", waiting)));
        plot.levels = vec![level("p50", frame.p50), level("p99", frame.p99), level("budget", report.budget_ms)];
        plot.top_ms = frame.max.min(2.0 * frame.p99) as f32;
    }
    let ([width, height], rgba) = plot.draw();
    RgbaImage::from_raw(width, height, rgba).unwrap_or_default()
}
