//! Plays entries on virtual time and lays their frames out in a grid.

use std::path::Path;

use clap::{Args, ValueEnum};
use glam::{Quat, Vec3};
use image::RgbaImage;
use pml_console::{Error, Result};
use pml_gesticon::{Entry, Source, Usage};
use pml_messages::{Frame, Subtitle, View};
use pml_motion::{Movement, Phases};
use pml_schema::xml::Element;

use crate::painter::Painter;
use crate::session::{Session, Settings};

const STEP_MS: f64 = 1000.0 / 60.0;
/// Longer than any retraction.
const PAUSE_MS: f64 = 1500.0;
/// A frame's height over its width.
const TALLNESS: f32 = 7.0 / 6.0;
/// The studio would distract.
const BACKGROUND: [f32; 3] = [0.36, 0.42, 0.5];
const BLANK: image::Rgba<u8> = image::Rgba([40, 46, 56, 255]);
const MOST_PIXELS: u64 = 200_000_000;

#[derive(Args)]
pub(super) struct Layout {
    /// Who plays the entries: one of the cast, or a model file
    #[arg(long, visible_alias = "model", value_name = "NAME", default_value = "Ada")]
    character: String,
    /// Frames in a strip; one alone shows the stroke
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=64))]
    frames: u32,
    /// A strip is drawn from each of these
    #[arg(long, value_name = "VIEW", value_delimiter = ',', default_value = "front,side")]
    views: Vec<Viewpoint>,
    /// Frames in a row of the sheet
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=64))]
    columns: u32,
    /// The width of one frame, in pixels
    #[arg(long, value_name = "PIXELS", default_value_t = 240, value_parser = clap::value_parser!(u32).range(64..=2048))]
    width: u32,
}

#[derive(Clone, Copy, ValueEnum)]
enum Viewpoint {
    Front,
    /// From the character's right
    Side,
    /// Between the two
    Oblique,
}

/// `clips` define the entries that are in no gesticon.
pub(super) fn draw(entries: &[Entry], clips: Vec<Element>, file: Option<&Path>, layout: &Layout) -> Result<RgbaImage> {
    let size = [layout.width, (layout.width as f32 * TALLNESS).round() as u32];
    let cells = entries.len() as u64 * layout.views.len() as u64 * u64::from(layout.frames);
    let (columns, rows) = (cells.min(layout.columns.into()), cells.div_ceil(layout.columns.into()));
    if columns * rows * u64::from(size[0] * size[1]) > MOST_PIXELS {
        return Err(Error::Usage(format!(
            "the sheet would have over {MOST_PIXELS} pixels: ask for fewer or narrower frames"
        )));
    }
    let mut session = Session::new(Settings { still: true, background: Some(BACKGROUND), ..Settings::default() })?;
    session.send(&definitions(&layout.character, clips, file))?;
    let mut painter = Painter::new(size, Default::default());
    let mut sheet = RgbaImage::from_pixel(columns as u32 * size[0], rows as u32 * size[1], BLANK);
    let mut places =
        (0..).map(|cell: u32| (i64::from(cell % layout.columns * size[0]), i64::from(cell / layout.columns * size[1])));
    for entry in entries {
        let mut frames = play(&mut session, entry, layout.frames)?;
        for &viewpoint in &layout.views {
            let view = view(entry, &frames, viewpoint);
            for (frame, (x, y)) in frames.iter_mut().zip(&mut places) {
                frame.view = view;
                image::imageops::replace(&mut sheet, &painter.picture(frame)?, x, y);
            }
        }
    }
    Ok(sheet)
}

fn definitions(character: &str, clips: Vec<Element>, file: Option<&Path>) -> String {
    let is_cast = pml_characters::cast::Member::from_name(character).is_some();
    let src = if is_cast { format!("builtin:{}", character.to_lowercase()) } else { character.into() };
    let aim = Element::new("target").with("id", "aim").with("position", "-0.7 1.25 0.75");
    let liveliness = Element::new("liveliness").with("variation", 0).with_some("gesticon", file.map(Path::display));
    let model =
        Element::new("character").with("id", "model").with("src", src).with_children(clips).with_children([liveliness]);
    Element::new("definitions").with_children([aim, model]).to_xml()
}

/// A face is shown at rising intensities, and anything else as it goes on.
fn play(session: &mut Session, entry: &Entry, count: u32) -> Result<Vec<Frame>> {
    let mut frames = Vec::new();
    if is_face(entry) {
        for step in 1..=count {
            let intensity = step as f32 / count as f32;
            frames.extend(play_once(session, entry, intensity, &[1000], |_| format!("{intensity:.2}"))?);
        }
    } else {
        let phases = match entry.animation() {
            Some(animation) => animation.phases,
            None => {
                // A clip's length is known only once it has played.
                let start_ms = session.frame().time_ms;
                play_once(session, entry, 1.0, &[], |_| String::new())?;
                Phases::even((session.frame().time_ms - start_ms - PAUSE_MS) as u32)
            }
        };
        frames = play_once(session, entry, 1.0, &moments(entry, phases, count as usize), |ms| format!("{ms} ms"))?;
    }
    if let Some(Subtitle { text, .. }) = frames[0].subtitles.first_mut() {
        *text = if count == 1 { entry.name.as_str().into() } else { format!("{} {text}", entry.name).into() };
    }
    Ok(frames)
}

fn play_once(
    session: &mut Session,
    entry: &Entry,
    intensity: f32,
    moments: &[u32],
    label: impl Fn(u32) -> String,
) -> Result<Vec<Frame>> {
    let element = match entry.usage {
        Usage::Face | Usage::Viseme => "face",
        Usage::Posture => "posture",
        _ => "gesture",
    };
    let target = (entry.kind() == "implicitPose").then_some("aim");
    let pose = Element::new(element).with("refId", &entry.name).with("intensity", intensity);
    // A clip may have left the character elsewhere.
    let home =
        if matches!(entry.source, Source::Clip(_)) { r#"<transform position="0 0 0" rotation="0 0 0"/>"# } else { "" };
    let pose = pose.with_some("target", target).to_line();
    session.send(&format!(
        r#"<actions start="true"><character refId="model">{home}<animate>{pose}</animate></character></actions>"#
    ))?;
    let start_ms = session.step(0.0).time_ms;
    let mut frames = Vec::new();
    for &moment_ms in moments {
        let mut frame = step_to(session, start_ms + f64::from(moment_ms)).clone();
        frame.subtitles = vec![Subtitle { speaker: "".into(), text: label(moment_ms).into() }];
        frames.push(frame);
    }
    while session.is_playing() {
        session.step(STEP_MS);
    }
    step_to(session, session.frame().time_ms + PAUSE_MS);
    Ok(frames)
}

fn step_to(session: &mut Session, time_ms: f64) -> &Frame {
    while session.frame().time_ms + STEP_MS < time_ms {
        session.step(STEP_MS);
    }
    session.step(time_ms - session.frame().time_ms)
}

fn is_face(entry: &Entry) -> bool {
    matches!(entry.source, Source::Movement(Movement::Face(_)))
}

/// The stroke first, then the other keys, then the middles of the widest gaps: even steps would miss a wave's turns.
fn moments(entry: &Entry, phases: Phases, count: usize) -> Vec<u32> {
    let mut keys: Vec<u32> = match &entry.source {
        Source::Movement(Movement::Form(form)) if form.arm.is_empty() => {
            form.head.iter().chain(&form.torso).map(|key| key.time_ms).collect()
        }
        Source::Movement(Movement::Form(form)) => form.arm.iter().map(|key| key.time_ms).collect(),
        _ => Vec::new(),
    };
    let mut moments = vec![if entry.kind() == "implicitPose" { phases.stroke.max(1000) } else { phases.stroke }];
    let distance = |moments: &[u32], time_ms: u32| moments.iter().map(|ms| ms.abs_diff(time_ms)).min().unwrap_or(0);
    while moments.len() < count {
        keys.retain(|&key| distance(&moments, key) > 80);
        let bounds =
            || [0].into_iter().chain(moments.iter().copied()).chain([phases.end.max(moments[moments.len() - 1])]);
        let widest =
            bounds().zip(bounds().skip(1)).max_by_key(|(from, to)| to - from).map(|(from, to)| from.midpoint(to));
        let key = keys.iter().copied().max_by_key(|&key| distance(&moments, key));
        moments.extend(key.or(widest));
        moments.sort_unstable();
    }
    moments
}

/// A gesture of the arms that only sways the hips is better seen from close by.
fn shows_legs(entry: &Entry, form: &pml_motion::Form) -> bool {
    let is_of_arms = entry.usage == Usage::Gesture && !form.arm.is_empty();
    form.stance.iter().any(|key| !is_of_arms || key.value.pelvis.x.abs() > 10.0)
}

/// As close as shows all that the entry moves.
fn view(entry: &Entry, frames: &[Frame], viewpoint: Viewpoint) -> View {
    const FOV: f32 = 0.35;
    let (from, to) = match &entry.source {
        Source::Movement(Movement::Face(_)) => (0.805, 1.01),
        Source::Movement(Movement::Form(form)) if shows_legs(entry, form) => (-0.2, 1.1),
        Source::Movement(Movement::Form(form)) if form.arm.is_empty() && form.torso.is_empty() => (0.74, 1.03),
        Source::Movement(_) => (0.36, 1.1),
        Source::Clip(_) => (-0.2, 1.1),
    };
    let instances = || frames.iter().flat_map(|frame| &frame.instances);
    let model = instances().next().map(|instance| &instance.model);
    let height =
        model.map_or(1.7, |model| model.armature.rig.as_ref().map_or(model.bounds.1.y, |rig| rig.body.height()));
    let (degrees, ahead) = match viewpoint {
        Viewpoint::Front => (0.0_f32, 0.0),
        Viewpoint::Oblique => (-40.0, 0.08),
        Viewpoint::Side => (-90.0, 0.14),
    };
    let look_at = Vec3::new(0.0, f32::midpoint(from, to), ahead * (to - from)) * height;
    let nodes = instances().flat_map(|instance| &instance.world_from_node).filter(|_| from < 0.5);
    let needs =
        |node: &glam::Affine3A| (node.translation.x.abs() * TALLNESS).max(node.translation.y - look_at.y) * 1.15;
    let half_height = nodes.map(needs).fold((to - from) * height / 2.0, f32::max);
    let back = Vec3::new(0.0, 0.06, 1.0) * (half_height / (FOV / 2.0).tan());
    View { position: look_at + Quat::from_rotation_y(degrees.to_radians()) * back, look_at, fov: FOV }
}
