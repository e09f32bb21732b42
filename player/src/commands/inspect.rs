//! `inspect`: what the player found in an avatar, and what will not work.

use std::path::{Path, PathBuf};

use clap::Args;
use pml_characters::{Level, Model};
use pml_console::{self as console, Error, Result};
use pml_encoder::Origin;
use pml_engines::files;
use pml_motion::{Bone, FaceControl, FaceUnit, Viseme};
use serde_json::{Value, json};

#[derive(Args)]
pub(crate) struct Options {
    /// A glTF, GLB, VRM or FBX file, or a file of clips
    #[arg(value_name = "MODEL")]
    model: PathBuf,
    /// Print JSON in place of a report
    #[arg(long)]
    json: bool,
}

pub(super) fn run(options: &Options) -> Result<()> {
    let model = load(&options.model)?;
    if options.json {
        return console::result(format_args!("{:#}", as_json(&model)));
    }
    console::result(report(&files::name(&options.model), &model).join("\n"))
}

fn load(path: &Path) -> Result<Model> {
    let origin = Origin::file(path);
    let mut part = |uri: &str| origin.find(uri, |_| None).and_then(|file| file.read()).map_err(|it| it.to_string());
    Model::load(&files::load(path)?, &mut part).map_err(|cause| Error::Failed(cause.in_file(&files::name(path), path)))
}

/// Such a file is a source of clips, and lacks no face.
fn is_motion_only(model: &Model) -> bool {
    model.geometry.triangle_count() == 0 && !model.clips.is_empty()
}

fn bones(model: &Model) -> impl Iterator<Item = (&'static str, &str)> {
    let named = |bone: Bone| {
        Some((bone.name(), &*model.armature.skeleton.nodes[model.armature.rig.as_ref()?.node(bone)?].name))
    };
    Bone::ALL.into_iter().filter_map(named)
}

fn word(level: Level) -> &'static str {
    match level {
        Level::Works => "works",
        Level::Partly => "partly",
        Level::Missing => "missing",
    }
}

fn as_json(model: &Model) -> Value {
    let armature = &model.armature;
    let (shortcomings, abilities) =
        if is_motion_only(model) { Default::default() } else { (model.shortcomings(), model.abilities()) };
    let shortcomings = shortcomings.into_iter().map(|(what, _)| what);
    let abilities = abilities.into_iter().map(|it| {
        (
            it.name,
            json!({"level": word(it.level), "detail": it.detail, "mend": Some(it.mend).filter(|it| !it.is_empty())}),
        )
    });
    let units = FaceUnit::ALL.map(|unit| (unit.name(), FaceControl::Unit(unit)));
    let visemes = Viseme::ALL.map(|viseme| (viseme.name(), FaceControl::Viseme(viseme)));
    let count =
        |controls: &[(&str, FaceControl)]| controls.iter().filter(|(_, control)| armature.has(*control)).count();
    let face = (units.iter().chain(&visemes).filter(|(_, control)| armature.has(*control)))
        .map(|&(name, control)| (name, Value::from_iter(armature.morphs_for(control))));
    json!({
        "humanoid": armature.rig.is_some(),
        "height": armature.rig.as_ref().map(|rig| (f64::from(rig.body.height() - rig.body.bottom) * 1000.0).round() / 1000.0),
        "triangles": model.geometry.triangle_count(),
        "bones": Value::from_iter(bones(model)),
        "visemes": count(&visemes),
        "shapes": count(&units),
        "face": Value::from_iter(face),
        "abilities": Value::from_iter(abilities),
        "toonMaterials": model.materials.iter().filter(|material| material.toon.is_some()).count(),
        "springJoints": armature.secondary.springs.len(),
        "nodes": Value::from_iter(armature.skeleton.nodes.iter().map(|node| &*node.name)),
        "morphs": armature.morph_names,
        "materials": Value::from_iter(model.materials.iter().map(|material| &*material.name)),
        "clips": Value::from_iter(model.clips.iter().map(|clip| &*clip.name)),
        "warnings": Value::from_iter(model.warnings.iter().cloned().chain(shortcomings)),
    })
}

fn report(name: &str, model: &Model) -> Vec<String> {
    let armature = &model.armature;
    let kind = match (is_motion_only(model), armature.rig.is_some()) {
        (true, _) => "motion only, for `<multiPoses src>`",
        (_, true) if armature.rig.as_ref().is_some_and(|rig| !rig.body.is_whole()) => {
            "a bust or another part of a humanoid"
        }
        (_, true) => "a humanoid",
        (_, false) => "no humanoid",
    };
    let mut lines = vec![format!("{name}: {kind}; {} triangles", model.geometry.triangle_count()), String::new()];
    let abilities = if is_motion_only(model) { Vec::new() } else { model.abilities() };
    for it in abilities {
        lines.push(format!("{:<12} {:<8} {}", it.name, word(it.level), it.detail));
        lines.extend((!it.mend.is_empty()).then(|| format!("{:<21} to mend: {}", "", it.mend)));
    }
    lines.extend(model.warnings.iter().map(|warning| format!("warning: {warning}")));
    let nodes = if armature.rig.is_none() { &armature.skeleton.nodes[..] } else { &[] };
    let lists = [
        ("bones", bones(model).map(|(bone, node)| format!("{bone}={node}")).collect()),
        ("nodes", nodes.iter().map(|node| node.name.clone()).collect()),
        ("morphs", armature.morph_names.clone()),
        ("clips", model.clips.iter().map(|clip| clip.name.clone()).collect::<Vec<_>>()),
    ];
    for (title, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
        lines.extend([String::new(), format!("{title} ({})", items.len())]);
        lines.extend(wrapped(&items));
    }
    lines
}

fn wrapped(items: &[String]) -> Vec<String> {
    const WIDTH: usize = 100;
    let mut lines: Vec<String> = Vec::new();
    for item in items.iter().map(|item| item.replace(char::is_control, " ")) {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < WIDTH => *line += &format!(", {item}"),
            _ => lines.push(format!("  {item}")),
        }
    }
    lines
}
