//! What was measured, as JSON and as a table.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::crowd::UNDER_WAY_MS;
use super::flood;
use super::options::{Framing, Options};
use crate::meter::{Lap, Log};

/// On the wall clock, a frame that comes this many times its length after the last has missed its turn.
const LATE: f64 = 1.5;

/// At least so many frames build pipelines and fill caches, and are not measured.
const WARM_UP_FRAMES: usize = 10;
/// Automatic quality gets this long to settle.
const SETTLING: Duration = Duration::from_secs(20);

/// Which laps of the log count.
#[derive(Clone)]
pub(super) struct Measured {
    pub laps: Range<usize>,
    /// Those that follow, under `--hitch`.
    pub flood: Option<flood::Outcome>,
}

/// Whether the next frame may be measured.
pub(super) fn is_warm(log: &Log) -> bool {
    let is_settled = log.drawing.as_ref().is_none_or(|drawing| drawing.is_settled)
        || log.first_frame_at.is_some_and(|first| first.elapsed() > SETTLING);
    log.time_ms >= UNDER_WAY_MS && log.laps.len() > WARM_UP_FRAMES && is_settled
}

#[derive(Serialize)]
pub(super) struct Report {
    adapter: String,
    characters: u32,
    frames: u32,
    mode: &'static str,
    threads: usize,
    framing: Framing,
    camera: Camera,
    size: [u32; 2],
    /// These are `None` without rendering.
    quality: Option<String>,
    antialiasing: Option<String>,
    shadows: Option<bool>,
    resolution_percent: Option<u8>,
    #[serde(skip)]
    look: Option<String>,
    fps: f64,
    pub budget_ms: f64,
    missed_frames: usize,
    first_frame_ms: f64,
    memory_mb: Memory,
    pub frame_ms: Spread,
    schedule_ms: Spread,
    animation_ms: Spread,
    encoding_ms: Spread,
    gpu_ms: Spread,
    pub loop_cpu_ms: Spread,
    process_cpu_ms: Spread,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hitch: Option<Hitch>,
}

#[derive(Serialize)]
struct Camera {
    position: [f32; 3],
    target: [f32; 3],
    fov_y_degrees: f32,
}

#[derive(Serialize)]
struct Memory {
    /// Of the process. `None` where the system is not Linux.
    peak: Option<f64>,
    /// The models on the adapter.
    graphics: f64,
}

#[derive(Serialize)]
pub(super) struct Hitch {
    frames: usize,
    documents_per_second: f64,
    avatar_load_ms: f64,
    missed_frames: usize,
    frame_ms: Spread,
    pub loop_cpu_ms: Spread,
    /// Of `loop_cpu_ms`, over that of the quiet frames.
    p99_ratio: f64,
}

#[derive(Serialize)]
pub(super) struct Spread {
    mean: f64,
    pub p50: f64,
    p95: f64,
    pub p99: f64,
    pub max: f64,
}

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

impl Spread {
    /// By nearest rank.
    fn of(laps: &[Lap], time_ms: impl Fn(&Lap) -> f64) -> Self {
        let mut times_ms: Vec<f64> = laps.iter().map(time_ms).collect();
        times_ms.sort_by(f64::total_cmp);
        let rank = |percent: usize| times_ms.get((times_ms.len() * percent).div_ceil(100).saturating_sub(1));
        let at = |percent| rounded(rank(percent).copied().unwrap_or(0.0));
        let mean = rounded(times_ms.iter().sum::<f64>() / times_ms.len().max(1) as f64);
        Self { mean, p50: at(50), p95: at(95), p99: at(99), max: at(100) }
    }
}

fn count_missed(laps: &[Lap], budget_ms: f64, is_live: bool) -> usize {
    laps.iter()
        .filter(|lap| if is_live { lap.interval_ms > LATE * budget_ms } else { lap.frame_ms > budget_ms })
        .count()
}

fn megabytes(bytes: u64) -> f64 {
    (bytes as f64 / 1e5).round() / 10.0
}

impl Report {
    /// `began` is when the command did.
    pub fn new(options: &Options, log: &Log, measured: &Measured, began: Instant) -> Report {
        let (laps, drawing, budget_ms) = (&log.laps[measured.laps.clone()], log.drawing.as_ref(), options.budget_ms());
        let (frame_ms, loop_cpu_ms) = (Spread::of(laps, |it| it.frame_ms), Spread::of(laps, |it| it.loop_cpu_ms));
        let interval_ms = if options.is_live() { Spread::of(laps, |it| it.interval_ms).mean } else { frame_ms.mean };
        let hitch = measured.flood.as_ref().map(|flood| {
            let laps = &log.laps[flood.laps.clone()];
            let loaded = Spread::of(laps, |it| it.loop_cpu_ms);
            Hitch {
                frames: laps.len(),
                documents_per_second: rounded(flood.documents as f64 / flood.seconds),
                avatar_load_ms: rounded(flood.avatar_ms),
                missed_frames: count_missed(laps, budget_ms, true),
                frame_ms: Spread::of(laps, |it| it.frame_ms),
                p99_ratio: rounded(loaded.p99 / loop_cpu_ms.p99),
                loop_cpu_ms: loaded,
            }
        });
        Report {
            adapter: drawing.map_or("none", |it| &it.adapter).into(),
            characters: options.characters,
            frames: options.frames,
            mode: if options.window {
                "window"
            } else if options.no_render {
                "no-render"
            } else {
                "offscreen"
            },
            threads: options.threads(),
            framing: options.framing,
            camera: Camera {
                position: log.view.position.into(),
                target: log.view.look_at.into(),
                fov_y_degrees: log.view.fov.to_degrees(),
            },
            size: drawing.map_or(options.size, |it| it.size),
            quality: drawing.map(|it| it.look.quality.to_string()),
            antialiasing: drawing.map(|it| it.look.antialiasing.to_string()),
            shadows: drawing.map(|it| it.look.shadows),
            resolution_percent: drawing.map(|it| it.look.resolution),
            look: drawing.map(|it| it.look.to_string()),
            fps: rounded(1000.0 / interval_ms),
            budget_ms: rounded(budget_ms),
            missed_frames: count_missed(laps, budget_ms, options.is_live()),
            first_frame_ms: log.first_frame_at.map_or(0.0, |at| rounded((at - began).as_secs_f64() * 1000.0)),
            memory_mb: Memory {
                peak: crate::memory::peak_bytes().map(megabytes),
                graphics: megabytes(drawing.map_or(0, |it| it.model_bytes)),
            },
            frame_ms,
            schedule_ms: Spread::of(laps, |it| it.schedule_ms),
            animation_ms: Spread::of(laps, |it| it.animation_ms),
            encoding_ms: Spread::of(laps, |it| it.encoding_ms),
            gpu_ms: Spread::of(laps, |it| it.gpu_ms),
            loop_cpu_ms,
            process_cpu_ms: Spread::of(laps, |it| it.process_cpu_ms),
            hitch,
        }
    }

    /// What was measured, and on what.
    pub fn headings(&self) -> [String; 2] {
        let count = |number: usize, noun: &str| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
        let (characters, frames) = (count(self.characters as usize, "character"), count(self.frames as usize, "frame"));
        let (place, [width, height]) = (if self.mode == "window" { "in a window" } else { "offscreen" }, self.size);
        let drawn = self.look.as_ref().map(|look| format!("{width}x{height} {place}, {look}, on {}", self.adapter));
        [format!("{characters}, {frames}"), drawn.unwrap_or(format!("not drawn, {}", count(self.threads, "thread")))]
    }

    pub fn table(&self) -> String {
        let mut lines = Vec::from(self.headings());
        lines.push(format!("\n{:<22}{:>9}{:>9}{:>9}{:>9}{:>9}", "ms", "mean", "p50", "p95", "p99", "max"));
        let row = |(name, Spread { mean, p50, p95, p99, max }): (&str, &Spread)| {
            format!("{name:<22}{mean:>9.3}{p50:>9.3}{p95:>9.3}{p99:>9.3}{max:>9.3}")
        };
        let rows = [
            ("frame", &self.frame_ms),
            ("  timeline and minds", &self.schedule_ms),
            ("  animation", &self.animation_ms),
            ("  encoding commands", &self.encoding_ms),
            ("  GPU", &self.gpu_ms),
            ("CPU, frame loop", &self.loop_cpu_ms),
            ("CPU, all threads", &self.process_cpu_ms),
        ];
        lines.extend(rows.into_iter().filter(|(_, spread)| spread.max > 0.0).map(row));
        if let Some(hitch) = &self.hitch {
            lines.push("under load:".into());
            lines.extend([("frame", &hitch.frame_ms), ("CPU, frame loop", &hitch.loop_cpu_ms)].map(row));
        }

        lines.push(String::new());
        let mut add = |name: &str, text: String| lines.push(format!("{name:<22}{text}"));
        add("frames a second", format!("{:.1}", self.fps));
        add("missed frames", format!("{} of {}, at {:.1} ms a frame", self.missed_frames, self.frames, self.budget_ms));
        add("first frame", format!("after {:.0} ms", self.first_frame_ms));
        if let Some(peak) = self.memory_mb.peak {
            add("memory", format!("{peak:.0} MB at most"));
        }
        if self.look.is_some() {
            add("graphics memory", format!("{:.0} MB of models", self.memory_mb.graphics));
        }
        if let Some(Hitch { frames, documents_per_second: rate, avatar_load_ms, missed_frames, p99_ratio, .. }) =
            &self.hitch
        {
            add("load", format!("{rate:.0} documents a second, and an avatar that took {avatar_load_ms:.0} ms"));
            add("missed under load", format!("{missed_frames} of {frames}"));
            add("p99 of the loop's CPU", format!("{p99_ratio:.2} times that of the quiet run"));
        }
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let laps: Vec<_> = (1..=200).rev().map(|ms| Lap { frame_ms: f64::from(ms), ..Lap::default() }).collect();
        let Spread { mean, p50, p95, p99, max } = Spread::of(&laps, |lap| lap.frame_ms);
        assert_eq!([mean, p50, p95, p99, max], [100.5, 100.0, 190.0, 198.0, 200.0]);
    }

    #[test]
    fn a_frame_is_missed_by_its_length_on_virtual_time_and_by_its_lateness_live() {
        let lap = |(frame_ms, interval_ms)| Lap { frame_ms, interval_ms, ..Lap::default() };
        let laps = [(17.0, 17.5), (18.0, 19.0), (2.0, 33.0), (16.0, 16.0)].map(lap);
        assert_eq!([false, true].map(|is_live| count_missed(&laps, 16.7, is_live)), [2, 1]);
    }
}
