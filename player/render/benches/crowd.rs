//! What the renderer alone takes to draw idling characters with moving faces, and on Linux which threads spend it.
//!
//! CPU time says more than wall time on a busy machine. With lavapipe the caller and the driver's queue work one after
//! the other, and the rasterisers side by side.
//!
//! ```sh
//! cargo bench -p pml-render --bench crowd -- ada ben mei --characters 1,3,25 --quality low
//! ```

use std::{error::Error, path::PathBuf, sync::Arc, time::Instant};

use clap::Parser;
use glam::{Affine3A, vec3};
use pml_characters::{Model, cast::Member};
use pml_messages::{Backdrop, Frame, Instance, View};
use pml_motion::{Liveliness, Performer, Surroundings};
use pml_render::{Antialiasing, Gpu, LookRequest, Offscreen, Quality, Renderer};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WARM_UP_FRAMES: u32 = 3;
const MOVING_MORPHS: usize = 12;
/// Metres between neighbours.
const SPACING: f32 = 0.85;

#[derive(Parser)]
struct Options {
    /// Bundled characters or model files, which take turns.
    #[arg(default_values = ["ada", "ben", "mei"])]
    models: Vec<String>,
    /// One is shown head and shoulders, and more whole.
    #[arg(long, value_delimiter = ',', default_value = "1,3,25")]
    characters: Vec<usize>,
    #[arg(long, default_value = "low")]
    quality: Quality,
    #[arg(long)]
    antialiasing: Option<Antialiasing>,
    /// No shadows, and a plain background.
    #[arg(long)]
    bare: bool,
    #[arg(long, default_value_t = 20)]
    frames: u32,
    /// Save each last frame as PREFIX-CHARACTERS.png.
    #[arg(long, value_name = "PREFIX")]
    pictures: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let began = Instant::now();
    let models = options.models.iter().map(|name| load(name).map(Arc::new)).collect::<Result<Vec<_>>>()?;
    let loaded_ms = began.elapsed().as_millis();
    let gpu = Gpu::headless()?;
    let target = Offscreen::new(&gpu, [1280, 720])?;
    let (quality, antialiasing) = (Some(options.quality), options.antialiasing);
    let look = LookRequest { quality, antialiasing, shadows: Some(!options.bare) }.best();
    let mut renderer = Renderer::new(&gpu, Offscreen::FORMAT, look);
    println!("{}, {look}; loaded by {loaded_ms} ms, ready by {} ms", gpu.name(), began.elapsed().as_millis());
    println!("characters   first    wall  caller   queue  rasterisers (ms a frame)");
    for &count in &options.characters {
        let mut crowd = Crowd::new(&models, count);
        crowd.frame.background = options.bare.then_some([0.3, 0.35, 0.42]);
        let (mut times_ms, mut first_ms, mut before) = (Vec::new(), 0.0, [0.0; 3]);
        for index in 0..WARM_UP_FRAMES + options.frames {
            if index == WARM_UP_FRAMES {
                (first_ms, before) = (times_ms[0], cpu_ms());
                times_ms.clear();
            }
            crowd.step(f64::from(index) * 25.0);
            let began = Instant::now();
            renderer.draw(&crowd.frame, target.view());
            gpu.wait()?;
            times_ms.push(began.elapsed().as_secs_f64() * 1000.0);
        }
        let after = cpu_ms();
        let [caller, queue, rasterisers] = [0, 1, 2].map(|at| (after[at] - before[at]) / f64::from(options.frames));
        times_ms.sort_by(f64::total_cmp);
        println!(
            "{count:10} {first_ms:7.0} {:7.1} {caller:7.1} {queue:7.1} {rasterisers:12.1}",
            times_ms[times_ms.len() / 2]
        );
        if let Some(prefix) = &options.pictures {
            let mut rgba = Vec::new();
            target.read(&mut rgba)?;
            image::save_buffer(format!("{}-{count}.png", prefix.display()), &rgba, 1280, 720, image::ColorType::Rgba8)?;
        }
    }
    Ok(())
}

fn load(name: &str) -> Result<Model> {
    Ok(match Member::from_name(name) {
        Some(member) => member.load()?.0,
        None => Model::load_self_contained(&std::fs::read(name)?)?,
    })
}

/// The CPU time so far of this thread, of others, and of lavapipe's rasterisers. Zeros where there is no `/proc`.
fn cpu_ms() -> [f64; 3] {
    let mut sums = [0.0; 3];
    // Brings this thread's own count up to date.
    std::thread::yield_now();
    for task in std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten() {
        let read = |file| std::fs::read_to_string(task.path().join(file)).unwrap_or_default();
        let nanoseconds: f64 = read("schedstat").split(' ').next().and_then(|it| it.parse().ok()).unwrap_or(0.0);
        let is_caller = task.file_name().to_string_lossy() == std::process::id().to_string();
        sums[if is_caller { 0 } else { 1 + usize::from(read("comm").starts_with("llvmpipe")) }] += nanoseconds / 1e6;
    }
    sums
}

struct Crowd {
    frame: Frame,
    performers: Vec<(Performer, Affine3A)>,
}

impl Crowd {
    /// In rows, every other one shifted so that all can be seen.
    fn new(models: &[Arc<Model>], count: usize) -> Crowd {
        let columns = count.min((2.0 * count as f32).sqrt().ceil() as usize);
        let view = match count {
            1 => View { position: vec3(0.0, 1.55, 1.3), look_at: vec3(0.0, 1.52, 0.0), fov: 0.45 },
            2..=4 => View { position: vec3(0.0, 1.2, 4.4), look_at: vec3(0.0, 0.92, 0.0), fov: 0.45 },
            _ => View { position: vec3(0.2, 3.0, 1.1 * columns as f32), look_at: vec3(0.2, 0.8, -1.0), fov: 0.45 },
        };
        let frame = Frame {
            view,
            backdrop: Backdrop::Room(pml_messages::Room::Studio, Affine3A::IDENTITY),
            ..Frame::default()
        };
        let mut crowd = Crowd { frame, performers: Vec::new() };
        for (index, model) in models.iter().cycle().take(count).enumerate() {
            let (row, column) = (index / columns, index % columns);
            let x = column as f32 - (columns - 1) as f32 / 2.0 + (row % 2) as f32 / 2.0;
            let performer = Performer::new(Arc::clone(&model.armature), index as u64, Liveliness::default());
            crowd.performers.push((performer, Affine3A::from_translation(vec3(x, 0.0, -(row as f32)) * SPACING)));
            let instance = Instance::new(format!("c{index}").as_str().into(), Arc::clone(model), true);
            crowd
                .frame
                .instances
                .push(Instance { morph_weights: model.armature.rest_morph_weights.clone(), ..instance });
        }
        crowd
    }

    fn step(&mut self, time_ms: f64) {
        for ((performer, place), instance) in self.performers.iter_mut().zip(&mut self.frame.instances) {
            performer.step(time_ms, &Surroundings { locate: &|_| None, attention: None });
            performer.write_nodes(*place, &mut instance.world_from_node);
            for (index, weight) in instance.morph_weights.iter_mut().step_by(5).take(MOVING_MORPHS).enumerate() {
                *weight = 0.12 + 0.1 * (time_ms as f32 / 200.0 + index as f32).sin();
            }
        }
    }
}
