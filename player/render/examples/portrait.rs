//! Draws a contact sheet, to judge models and shading by eye: a row for each model, a column for each face and angle.
//!
//! ```sh
//! cargo run -p pml-render --example portrait -- ada ben mei --out cast.png \
//!     --face neutral --face viseme_aa --face mouthSmile=0.7,cheekSquint=0.4,redCheeks
//! ```

use std::{
    error::Error,
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::{Parser, ValueEnum};
use glam::{Affine3A, Quat, Vec3, vec3};
use image::{RgbaImage, imageops};
use pml_characters::{Complexion, Image, Model, cast::Member};
use pml_messages::{Frame, Instance, View};
use pml_motion::{Liveliness, Performer, Surroundings};
use pml_render::{Gpu, Offscreen, Quality, Renderer};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Parser)]
struct Options {
    /// Bundled characters or model files. NAME.png beside a file replaces the complexion NAME.
    #[arg(required = true)]
    models: Vec<String>,
    #[arg(long, default_value = "portrait.png")]
    out: PathBuf,
    #[arg(long, value_enum, default_value = "close")]
    shot: Shot,
    /// Morphs and complexions, as NAME[=WEIGHT],...; a name without Left or Right means both. Repeatable.
    #[arg(long, default_value = "neutral")]
    face: Vec<String>,
    /// Degrees that the camera moves to its right, around the model; one column for each.
    #[arg(long, value_delimiter = ',', default_value = "0", allow_hyphen_values = true)]
    turn: Vec<f32>,
    /// Degrees that the camera moves up.
    #[arg(long, default_value_t = 0.0, allow_hyphen_values = true)]
    tilt: f32,
    /// In place of a shot: the point to look at and the height to show, in metres, as X,Y,Z,HEIGHT.
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    camera: Vec<f32>,
    /// Of one picture, as WIDTH,HEIGHT.
    #[arg(long, value_delimiter = ',', default_value = "480,600")]
    size: Vec<u32>,
    #[arg(long, default_value_t)]
    quality: Quality,
    /// Keep the file's own pose.
    #[arg(long)]
    rest: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shot {
    Eyes,
    Mouth,
    Close,
    Bust,
    Full,
}

fn main() -> std::process::ExitCode {
    let outcome = draw_sheet(&Options::parse()).inspect_err(|error| eprintln!("error: {error}"));
    u8::from(outcome.is_err()).into()
}

fn draw_sheet(options: &Options) -> Result<()> {
    let [width, height] = options.size[..].try_into().map_err(|_| "--size takes WIDTH,HEIGHT")?;
    let gpu = Gpu::headless()?;
    let picture = Offscreen::new(&gpu, [width, height])?;
    let mut renderer = Renderer::new(&gpu, Offscreen::FORMAT, options.quality);
    let columns = options.face.len() * options.turn.len();
    let mut sheet = RgbaImage::new(width * columns as u32, height * options.models.len() as u32);
    for (name, row) in options.models.iter().zip(0..) {
        let (model, complexions) = load(name).map_err(|error| format!("{name}: {error}"))?;
        model.warnings.iter().for_each(|warning| eprintln!("warning: {name}: {warning}"));
        let model = Arc::new(model);
        let cells = options.face.iter().flat_map(|face| options.turn.iter().map(move |&turn| (face, turn)));
        for ((face, turn), column) in cells.zip(0..) {
            let mut frame = pose(&model, options, turn)?;
            make_face(&mut frame.instances[0], &complexions, face)?;
            renderer.draw(&frame, picture.view());
            let mut rgba = Vec::new();
            picture.read(&mut rgba)?;
            let cell = RgbaImage::from_raw(width, height, rgba).ok_or("the picture came back in another size")?;
            imageops::replace(&mut sheet, &cell, column * i64::from(width), row * i64::from(height));
        }
    }
    Ok(sheet.save(&options.out)?)
}

fn load(name: &str) -> Result<(Model, Vec<Complexion>)> {
    if let Some(member) = Member::from_name(name) {
        return Ok(member.load()?);
    }
    let beside = |file: &str| std::fs::read(Path::new(name).with_file_name(file)).map_err(|error| error.to_string());
    let model = Model::load(&std::fs::read(name)?, &mut |uri| beside(uri))?;
    let mut complexions = Complexion::standard(&model);
    for complexion in &mut complexions {
        if let Ok(bytes) = beside(&format!("{}.png", complexion.name)) {
            complexion.image = Arc::new(Image::decode(&bytes)?);
        }
    }
    Ok((model, complexions))
}

/// A humanoid stands at ease and looks ahead, or into the camera if that is near enough. Anything else is shown whole.
fn pose(model: &Arc<Model>, options: &Options, turn: f32) -> Result<Frame> {
    const FOV: f32 = 0.35;
    let stand = |attention| {
        let mut performer = Performer::new(Arc::clone(&model.armature), 0, Liveliness::default().stilled());
        (0..60).for_each(|tick| performer.step(f64::from(tick) * 25.0, &Surroundings { locate: &|_| None, attention }));
        performer
    };
    let (low, high) = model.bounds;
    let (look_at, shown) = match (&options.camera[..], stand(None).gaze(), options.shot) {
        (&[x, y, z, shown], ..) => (vec3(x, y, z), shown),
        ([_, ..], ..) => return Err("--camera takes X,Y,Z,HEIGHT".into()),
        (_, None, _) => (low.midpoint(high), 1.15 * low.distance(high)),
        (_, Some((eyes, _)), Shot::Eyes) => (eyes, 0.13),
        (_, Some((eyes, _)), Shot::Mouth) => (eyes - Vec3::Y * 0.07, 0.13),
        (_, Some((eyes, _)), Shot::Close) => (eyes - Vec3::Y * 0.04, 0.4),
        (_, Some((eyes, _)), Shot::Bust) => (eyes - Vec3::Y * 0.2, 0.85),
        (_, Some((eyes, _)), Shot::Full) => (eyes * vec3(1.0, 0.52, 0.0), eyes.y * 1.25),
    };
    let away = Quat::from_rotation_y(turn.to_radians()) * Quat::from_rotation_x(-options.tilt.to_radians()) * Vec3::Z;
    let view = View { position: look_at + away * (shown / 2.0 / (FOV / 2.0).tan()).max(0.1), look_at, fov: FOV };

    let armature = &model.armature;
    let mut instance = Instance::new("model".into(), Arc::clone(model), true);
    instance.morph_weights.clone_from(&armature.rest_morph_weights);
    if options.rest {
        let upright = armature.rig.as_ref().map_or(Affine3A::IDENTITY, |rig| rig.character_from_model());
        armature.skeleton.to_world(upright, &armature.skeleton.rest_locals(), &mut instance.world_from_node);
    } else {
        let performer = stand((turn.abs() <= 20.0).then(|| look_at + away * shown.max(0.5) * 3.0));
        performer.write_nodes(Affine3A::IDENTITY, &mut instance.world_from_node);
        performer.write_morphs(&mut instance.morph_weights);
    }
    Ok(Frame { view, instances: vec![instance], ..Frame::default() })
}

fn make_face(instance: &mut Instance, complexions: &[Complexion], face: &str) -> Result<()> {
    for part in face.split(',').filter(|&part| part != "neutral") {
        let (name, weight) = part.split_once('=').unwrap_or((part, "1"));
        let weight: f32 = weight.parse().map_err(|_| format!("the weight in {part} is no number"))?;
        if let Some(complexion) = complexions.iter().find(|complexion| complexion.name == name) {
            instance.complexions.push((Arc::new(complexion.clone()), weight));
            instance.weeping_ms = 2400.0;
            continue;
        }
        let mut found = false;
        for (own, own_weight) in instance.model.armature.morph_names.iter().zip(&mut instance.morph_weights) {
            if matches!(own.strip_prefix(name), Some("" | "Left" | "Right")) {
                (*own_weight, found) = (weight, true);
            }
        }
        if !found {
            eprintln!("warning: the model has no morph or complexion {name}");
        }
    }
    Ok(())
}
