//! What an empty 1280x720 frame costs with each backdrop. The cases take turns, so that other load falls on all alike.

use std::time::Instant;

use glam::Affine3A;
use pml_messages::{Backdrop, Frame};
use pml_render::{Gpu, Offscreen, Quality, RenderError, Renderer};

const FRAMES: usize = 100;

fn main() -> Result<(), RenderError> {
    let gpu = Gpu::headless()?;
    let target = Offscreen::new(&gpu, [1280, 720])?;
    println!("{}: the median of {FRAMES} frames, in ms", gpu.name());
    for quality in [Quality::Low, Quality::High] {
        let studio =
            Frame { backdrop: Backdrop::Room(pml_messages::Room::Studio, Affine3A::IDENTITY), ..Frame::default() };
        let mut cases = [
            ("one colour", Frame { background: Some([0.5; 3]), ..Frame::default() }, 0.0),
            ("seamless", Frame::default(), 0.0),
            ("studio, still camera", studio.clone(), 0.0),
            ("studio, moving camera", studio, 0.01),
        ]
        .map(|(name, frame, step)| (name, frame, step, Renderer::new(&gpu, Offscreen::FORMAT, quality), Vec::new()));
        for _ in 0..FRAMES {
            for (_, frame, step, renderer, times_ms) in &mut cases {
                frame.view.position.x += *step;
                let began = Instant::now();
                renderer.draw(frame, target.view());
                gpu.wait()?;
                times_ms.push(began.elapsed().as_secs_f64() * 1000.0);
            }
        }
        for (name, _, _, _, times_ms) in &mut cases {
            times_ms.sort_by(f64::total_cmp);
            println!("{:<6} {name:<22} {:6.1}", quality.name(), times_ms[FRAMES / 2]);
        }
    }
    Ok(())
}
