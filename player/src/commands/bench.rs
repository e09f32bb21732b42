//! `bench`: how long frames take, with characters who speak and gesture, each out of step with the rest.

use std::time::Instant;

use pml_characters::cast::Member;
use pml_schema::xml::Element;
use serde::Serialize;

use crate::cli::BenchOptions;
use crate::error::{Context, Error, Result};
use crate::painter::{CANNOT_DRAW, Painter};
use crate::{Session, Settings, capture, console, files};

/// These frames build pipelines and upload models, and are not measured.
const WARM_UP_FRAMES: u32 = 10;
const STEP_MS: f64 = 1000.0 / 60.0;
/// Metres between neighbours.
const SPACING: f32 = 0.85;
const LINES: [&str; 4] = [
    "Hello there! Let me show you how this works, one small step at a time.",
    "No, I really would not do that. There is a much better way.",
    "Yes, that is a very good point, and many people miss it at first.",
    "What do you think happens next? Take a moment, and make your best guess.",
];

#[derive(Serialize)]
struct Report {
    adapter: String,
    characters: u32,
    frames: u32,
    size: [u32; 2],
    quality: Option<String>,
    /// Animation, then drawing, until the adapter has finished.
    frame_ms: Spread,
    animation_ms: Spread,
    /// By the adapter's timestamps, or else the wait for it. All 0 without rendering.
    gpu_ms: Spread,
}

#[derive(Serialize)]
struct Spread {
    p50: f64,
    p95: f64,
    p99: f64,
    max: f64,
}

impl Spread {
    /// By nearest rank.
    fn of(mut times_ms: Vec<f64>) -> Self {
        times_ms.sort_by(f64::total_cmp);
        let rank = |percent: usize| times_ms.get((times_ms.len() * percent).div_ceil(100).saturating_sub(1));
        let at = |percent| rank(percent).map_or(0.0, |time_ms| (time_ms * 1e4).round() / 1e4);
        Self { p50: at(50), p95: at(95), p99: at(99), max: at(100) }
    }
}

pub(super) fn bench(options: &BenchOptions) -> Result<()> {
    let mut session = Session::new(Settings {
        size: options.size,
        subtitles: false,
        background: options.look.background,
        ..Settings::default()
    })?;
    session.send(&crowd(options)?)?.iter().for_each(|warning| log::warn!("{}", warning.message));
    let mut painter = (!options.no_render).then(|| Painter::live(options.size, options.look.wishes())).transpose()?;
    painter.iter_mut().for_each(|painter| painter.renderer.measure_gpu(true));

    let mut silent: Vec<u32> = (0..options.characters).collect();
    let mut turns = 0;
    let (mut frame_ms, mut animation_ms, mut gpu_ms) = (Vec::new(), Vec::new(), Vec::new());
    for index in 0..WARM_UP_FRAMES + options.frames {
        for character in silent.drain(..) {
            session.send(&turn(character, turns))?;
            turns += 1;
        }
        let began = Instant::now();
        let elapsed_ms = || began.elapsed().as_secs_f64() * 1000.0;
        // The warm-up also skips the moments before everyone has begun.
        let frame = session.step(if index < WARM_UP_FRAMES { 100.0 } else { STEP_MS });
        animation_ms.push(elapsed_ms());
        if let Some(painter) = &mut painter {
            painter.draw(frame);
            let submitted_ms = elapsed_ms();
            painter.gpu.wait().context(CANNOT_DRAW)?;
            let drawn_ms = elapsed_ms();
            frame_ms.push(drawn_ms);
            gpu_ms.push(painter.renderer.gpu_ms().unwrap_or(drawn_ms - submitted_ms));
            painter.renderer.pace(drawn_ms);
        } else {
            frame_ms.extend(animation_ms.last());
        }
        for event in session.events() {
            match event.kind {
                pml_model::EventKind::Finished => silent.extend(event.document.parse::<u32>()),
                pml_model::EventKind::Failed(reason) => return Err(Error::Failed(reason)),
                _ => {}
            }
        }
    }
    if let Some((path, painter)) = options.picture.as_ref().zip(painter.as_mut()) {
        capture::save_png(&painter.picture(session.frame())?, path)?;
    }
    let measured = |times_ms: Vec<f64>| Spread::of(times_ms.into_iter().skip(WARM_UP_FRAMES as usize).collect());
    let report = Report {
        adapter: painter.as_ref().map_or_else(|| "none".into(), |painter| painter.gpu.name()),
        characters: options.characters,
        frames: options.frames,
        size: options.size,
        quality: painter.map(|painter| painter.renderer.look().quality.to_string()),
        frame_ms: measured(frame_ms),
        animation_ms: measured(animation_ms),
        gpu_ms: measured(gpu_ms),
    };
    console::result(if options.json {
        serde_json::to_string(&report).context("cannot write JSON")?
    } else {
        table(&report)
    })
}

/// Definitions of characters in rows, every other row shifted so that all can be seen.
fn crowd(options: &BenchOptions) -> Result<String> {
    let model = options.model.as_deref().map(files::src).transpose()?;
    let columns = options.characters.min((2.0 * f64::from(options.characters)).sqrt().ceil() as u32);
    let character = |index: u32| {
        let member = Member::ALL[index as usize % Member::ALL.len()].name().to_lowercase();
        let (row, column) = (index / columns, index % columns);
        let x = (column as f32 - (columns - 1) as f32 / 2.0 + (row % 2) as f32 / 2.0) * SPACING;
        Element::new("character")
            .with("id", format!("c{index}"))
            .with("src", model.clone().unwrap_or(format!("builtin:{member}")))
            .with("position", format!("{x} 0 {}", row as f32 * -SPACING))
    };
    Ok(Element::new("definitions").with_children((0..options.characters).map(character)).to_line())
}

/// A document whose id is the number of its character.
fn turn(character: u32, turn: usize) -> String {
    let (line, begin_ms) = (LINES[turn % LINES.len()], turn * 137 % 700);
    let speak = format!(r#"<speak begin="{begin_ms}" gestures="auto"><text>{line}</text></speak>"#);
    format!(r#"<actions id="{character}" start="true"><character refId="c{character}">{speak}</character></actions>"#)
}

fn table(report: &Report) -> String {
    let Report { adapter, characters, frames, size: [width, height], .. } = report;
    let mut lines = vec![format!("{characters} characters, {frames} frames")];
    let mut rows = vec![("frame", &report.frame_ms), ("animation", &report.animation_ms)];
    if let Some(quality) = &report.quality {
        lines.push(format!("{width}x{height}, {quality} quality, on {adapter}"));
        rows.push(("GPU", &report.gpu_ms));
    }
    lines.push(format!("\n{:<10}{:>10}{:>10}{:>10}{:>10}", "ms", "p50", "p95", "p99", "max"));
    for (name, Spread { p50, p95, p99, max }) in rows {
        lines.push(format!("{name:<10}{p50:>10.3}{p95:>10.3}{p99:>10.3}{max:>10.3}"));
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let spread = Spread::of((1..=200).rev().map(f64::from).collect());
        assert_eq!([spread.p50, spread.p95, spread.p99, spread.max], [100.0, 190.0, 198.0, 200.0]);
    }
}
