//! `peer-bevy TAKE.json MODEL.glb PICTURE.png`: draws a take offscreen, and prints each frame's milliseconds as JSON.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::time::Instant;

use bevy::app::SubApps;
use bevy::asset::RecursiveDependencyLoadState;
use bevy::camera::{Exposure, RenderTarget};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::cluster::{ClusterConfig, GlobalClusterSettings};
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::view::NoIndirectDrawing;
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::window::ExitCondition;
use serde::Deserialize;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// As `take.py` writes it.
#[derive(Deserialize)]
struct Take {
    size: [u32; 2],
    samples: u32,
    warm_up: u32,
    background: [f32; 3],
    ambient: [f32; 3],
    lights: Vec<Lamp>,
    camera: Lens,
    places: Vec<[f32; 3]>,
    joints: Vec<String>,
    morphs: Vec<String>,
    frames: Vec<Vec<Pose>>,
}

#[derive(Deserialize)]
struct Lamp {
    toward: [f32; 3],
    colour: [f32; 3],
}

#[derive(Deserialize)]
struct Lens {
    position: [f32; 3],
    target: [f32; 3],
    fov_y_degrees: f32,
}

#[derive(Deserialize)]
struct Pose {
    hips: [f32; 3],
    rotations: Vec<[f32; 4]>,
    weights: Vec<f32>,
}

struct Actor {
    joints: Vec<Entity>,
    /// For each mesh, where each of its weights is in a pose.
    faces: Vec<(Entity, Vec<Option<usize>>)>,
}

fn main() -> Outcome<()> {
    let [take, model, picture]: [String; 3] =
        std::env::args().skip(1).collect::<Vec<_>>().try_into().map_err(|_| "expected TAKE MODEL PICTURE")?;
    let take: Take = serde_json::from_slice(&std::fs::read(take)?)?;
    let model = Path::new(&model).canonicalize()?;
    let mut apps = start(model.parent().ok_or("the model has no folder")?);
    let target = set_stage(apps.main.world_mut(), &take);
    let actors = cast(&mut apps, &take, &model.file_name().ok_or("the model has no name")?.to_string_lossy())?;

    let mut timed = |poses: &Vec<Pose>| -> Outcome<f64> {
        let began = Instant::now();
        actors.iter().zip(poses).for_each(|(actor, pose)| actor.strike(apps.main.world_mut(), pose));
        draw(&mut apps)?;
        Ok(began.elapsed().as_secs_f64() * 1000.0)
    };
    (0..take.warm_up).try_for_each(|_| timed(&take.frames[0]).map(drop))?;
    let frame_ms = take.frames.iter().map(timed).collect::<Outcome<Vec<_>>>()?;

    let shot = apps.main.world_mut().spawn(Screenshot::image(target)).observe(save_to_disk(picture)).id();
    while apps.main.world().get_entity(shot).is_ok() {
        draw(&mut apps)?;
    }
    let adapter = &apps.main.world().resource::<RenderAdapterInfo>().name;
    println!("{}", serde_json::json!({ "frame_ms": frame_ms, "adapter": adapter }));
    Ok(())
}

/// Without pipelining, so that an update holds the whole of its frame.
fn start(assets: &Path) -> SubApps {
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .set(AssetPlugin { file_path: assets.to_string_lossy().into(), ..default() })
        .set(LogPlugin { level: Level::ERROR, ..default() })
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins(plugins);
    register_gltf_components(&mut app);
    app.finish();
    app.cleanup();
    app.world_mut().resource_mut::<GlobalClusterSettings>().gpu_clustering = None;
    std::mem::take(app.sub_apps_mut())
}

/// A glTF scene is copied into the world by reflection.
fn register_gltf_components(app: &mut App) {
    use bevy::camera::{primitives::*, visibility::*};
    use bevy::gltf::*;
    use bevy::mesh::{morph::*, skinning::*};
    use bevy::transform::components::*;

    app.register_type::<(Name, Children, ChildOf, Transform, GlobalTransform, TransformTreeChanged)>()
        .register_type::<(Visibility, InheritedVisibility, ViewVisibility, VisibilityClass, Aabb)>()
        .register_type::<(Mesh3d, MeshMaterial3d<StandardMaterial>, MorphWeights, MeshMorphWeights)>()
        .register_type::<(SkinnedMesh, DynamicSkinnedMeshBounds, NoFrustumCulling)>()
        .register_type::<(GltfSceneName, GltfMeshName, GltfMaterialName)>()
        .register_type::<(GltfExtras, GltfSceneExtras, GltfMeshExtras, GltfMaterialExtras)>();
}

fn draw(apps: &mut SubApps) -> Outcome<()> {
    apps.update();
    apps.main.world().resource::<RenderDevice>().wgpu_device().poll(PollType::wait_indefinitely())?;
    Ok(())
}

/// Places the camera and the lights, and returns what is drawn to.
fn set_stage(world: &mut World, take: &Take) -> Handle<Image> {
    let image = Image::new_target_texture(take.size[0], take.size[1], TextureFormat::Rgba8UnormSrgb, None);
    let target = world.resource_mut::<Assets<Image>>().add(image);
    let Lens { position, target: looked_at, fov_y_degrees } = take.camera;
    world.spawn((
        Camera3d::default(),
        RenderTarget::from(target.clone()),
        Projection::from(PerspectiveProjection { fov: fov_y_degrees.to_radians(), ..default() }),
        Transform::from_translation(position.into()).looking_at(looked_at.into(), Vec3::Y),
        Msaa::from_samples(take.samples),
        // What the scene does not need is off, in Bevy's favour.
        (Tonemapping::None, DebandDither::Disabled, ClusterConfig::None, NoIndirectDrawing),
    ));
    let white = 1.0 / Exposure::default().exposure();
    let linear = |[red, green, blue]: [f32; 3]| Color::linear_rgb(red, green, blue);
    world.insert_resource(ClearColor(Color::srgb_from_array(take.background)));
    world.insert_resource(GlobalAmbientLight { color: linear(take.ambient), brightness: white, ..default() });
    for lamp in &take.lights {
        world.spawn((
            DirectionalLight { color: linear(lamp.colour), illuminance: white * std::f32::consts::PI, ..default() },
            Transform::default().looking_to(-Vec3::from(lamp.toward), Vec3::Y),
        ));
    }
    target
}

fn cast(apps: &mut SubApps, take: &Take, model: &str) -> Outcome<Vec<Actor>> {
    let server = apps.main.world().resource::<AssetServer>().clone();
    let scene = server.load(GltfAssetLabel::Scene(0).from_asset(model.to_owned()));
    let spawn = |&place: &[f32; 3]| {
        apps.main.world_mut().spawn((WorldAssetRoot(scene.clone()), Transform::from_translation(place.into()))).id()
    };
    let roots: Vec<Entity> = take.places.iter().map(spawn).collect();
    while roots.iter().any(|&root| apps.main.world().get::<Children>(root).is_none()) {
        if let RecursiveDependencyLoadState::Failed(error) = server.recursive_dependency_load_state(&scene) {
            return Err(error.into());
        }
        draw(apps)?;
    }
    roots.into_iter().map(|root| Actor::under(root, apps.main.world(), take)).collect()
}

impl Actor {
    fn under(root: Entity, world: &World, take: &Take) -> Outcome<Actor> {
        let (mut unseen, mut named, mut faces) = (vec![root], HashMap::new(), Vec::new());
        while let Some(entity) = unseen.pop() {
            unseen.extend(world.get::<Children>(entity).into_iter().flatten());
            named.extend(world.get::<Name>(entity).map(|name| (name.as_str(), entity)));
            if let Some(mesh) = world.get::<MorphWeights>(entity).and_then(MorphWeights::first_mesh) {
                let names = world.resource::<Assets<Mesh>>().get(mesh).and_then(Mesh::morph_target_names);
                let source = |name| take.morphs.iter().position(|moved| moved == name);
                faces.push((entity, names.ok_or("a mesh's morphs have no names")?.iter().map(source).collect()));
            }
        }
        let joint = |name: &String| named.get(name.as_str()).copied().ok_or(format!("no joint is named {name}"));
        Ok(Actor { joints: take.joints.iter().map(joint).collect::<Result<_, _>>()?, faces })
    }

    fn strike(&self, world: &mut World, pose: &Pose) {
        for (index, (&joint, &rotation)) in self.joints.iter().zip(&pose.rotations).enumerate() {
            let Some(mut transform) = world.get_mut::<Transform>(joint) else { continue };
            transform.rotation = Quat::from_array(rotation);
            if index == 0 {
                transform.translation = pose.hips.into();
            }
        }
        for (face, sources) in &self.faces {
            let Some(mut morphs) = world.get_mut::<MorphWeights>(*face) else { continue };
            for (weight, source) in morphs.weights_mut().iter_mut().zip(sources) {
                *weight = source.map_or(0.0, |source| pose.weights[source]);
            }
        }
    }
}
