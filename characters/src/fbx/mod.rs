//! From an FBX file, binary or text, to a glTF document in memory, which is then checked and read like any other.

mod clips;
mod document;
mod materials;
mod meshes;

use std::borrow::Cow;

use pml_budget::{Budget, Reservation};
use pml_schema::text;
use serde_json::{Value, json};
use ufbx::{ErrorType, Scene, SceneRoot};

use self::document::Document;
use crate::LoadError;
use crate::load::file::{File, Resolve};
use crate::load::limits;

const MAGIC: &[u8] = b"Kaydara FBX Binary";

pub fn recognises(bytes: &[u8]) -> bool {
    let is_text = || {
        let start = text::preview(bytes, 4096);
        let mut lines = start.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty());
        lines.clone().next().is_some_and(|line| line.starts_with("; FBX"))
            || lines.find(|line| !line.starts_with(';')).is_some_and(|line| line.starts_with("FBXHeaderExtension:"))
    };
    bytes.starts_with(MAGIC) || is_text()
}

/// Whether it has curves and no polygons, by the names of its records.
pub fn is_motion(bytes: &[u8]) -> bool {
    let has = |name: &[u8]| bytes.windows(name.len()).any(|window| window == name);
    recognises(bytes) && !has(b"PolygonVertexIndex") && (has(b"KeyTime") || has(b"KeyCount"))
}

pub fn open(bytes: &[u8], resolve: &mut Resolve, budget: &Budget) -> Result<File<'static>, LoadError> {
    let (scene, _held) = parse(bytes, budget)?;
    limits::NODES.check(scene.nodes.len() as u64)?;
    let mut document = Document::new(budget);
    document.add_nodes(&scene)?;
    let materials = materials::convert(&scene, &mut document, resolve)?;
    meshes::convert(&scene, &materials, &mut document)?;
    clips::convert(&scene, &mut document)?;
    document.into_file(resolve)
}

fn parse(bytes: &[u8], budget: &Budget) -> Result<(SceneRoot, Reservation), LoadError> {
    /// Deflate, which packs the arrays of a binary file, cannot shrink them by more than this.
    const MOST_GROWTH: usize = 1032;
    let bytes = if bytes.starts_with(MAGIC) { Cow::Borrowed(bytes) } else { whole_text(bytes)? };
    let load = |memory_limit| {
        let options = ufbx::LoadOpts {
            temp_allocator: allocator(memory_limit),
            result_allocator: allocator(memory_limit),
            file_format: ufbx::FileFormat::Fbx,
            index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
            node_depth_limit: 1000,
            generate_missing_normals: true,
            clean_skin_weights: true,
            use_blender_pbr_material: true,
            // What glTF has: metres, Y up, and a plain transform for each node.
            target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
            target_unit_meters: 1.0,
            space_conversion: ufbx::SpaceConversion::ModifyGeometry,
            handedness_conversion_axis: ufbx::MirrorAxis::X,
            geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
            inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
            pivot_handling: ufbx::PivotHandling::AdjustToRotationPivot,
            ..Default::default()
        };
        ufbx::load_memory(&bytes, options).map_err(Box::new)
    };
    within_budget(8 * bytes.len(), MOST_GROWTH.saturating_mul(bytes.len()), budget, load)
}

/// A text file has no length by which ufbx could tell that it is cut short, but its last parts are always the same.
fn whole_text(bytes: &[u8]) -> Result<Cow<'_, [u8]>, LoadError> {
    // The format names no encoding, and a path in the exporter's own must not cost the whole model.
    let mut bytes = match text::decode(bytes) {
        Ok(Cow::Owned(text)) => Cow::Owned(text.into_bytes()),
        Ok(Cow::Borrowed(text)) => Cow::Borrowed(text.as_bytes()),
        Err(_) if bytes.contains(&0) => return Err(damaged("it has a NUL byte in its text")),
        Err(_) => Cow::Borrowed(bytes),
    };
    // ufbx ends a comment only at a line feed.
    if bytes.windows(2).any(|pair| pair[0] == b'\r' && pair[1] != b'\n') {
        bytes.to_mut().iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    let starts = |word: &str| bytes.split(|&byte| byte == b'\n').any(|line| line.starts_with(word.as_bytes()));
    let mut lines = bytes.rsplit(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let is_closed = lines.find(|line| !line.starts_with(b";")).is_some_and(|line| line.starts_with(b"}"));
    if is_closed && starts("Connections:") { Ok(bytes) } else { Err(damaged("it is cut short")) }
}

fn allocator(memory_limit: usize) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit, ..Default::default() }
}

/// Gives `work` ever more memory, from `likely` to `most` bytes, since what it needs is known only afterwards. It may
/// take that much for its result and as much again while it works.
fn within_budget<T>(
    likely: usize,
    most: usize,
    budget: &Budget,
    work: impl Fn(usize) -> Result<T, Box<ufbx::Error>>,
) -> Result<(T, Reservation), LoadError> {
    const LEAST: usize = 4 << 20;
    const CEILING: usize = 1 << 30;
    let mut bytes = likely.clamp(LEAST, CEILING);
    loop {
        let mut held = budget.reserve(2 * bytes, "it")?;
        match work(bytes) {
            Ok(result) => {
                held.shrink_to(bytes);
                return Ok((result, held));
            }
            Err(error) if error.type_ != ErrorType::MemoryLimit => return Err(explain(&error)),
            Err(_) if bytes >= CEILING => {
                return Err(LoadError::TooLarge { what: "bytes once it is unpacked", limit: CEILING as u64 });
            }
            Err(_) if bytes >= most => return Err(damaged("it declares more data than it can hold")),
            Err(_) => bytes = (3 * bytes).min(CEILING),
        }
    }
}

fn explain(error: &ufbx::Error) -> LoadError {
    match error.type_ {
        ErrorType::TruncatedFile | ErrorType::Io => damaged("it is cut short"),
        ErrorType::BadIndex => damaged("a mesh has an index past the end of its data"),
        ErrorType::NodeDepthLimit => LoadError::TooLarge { what: "nodes within one another", limit: 1000 },
        ErrorType::Unknown => damaged("its data does not have the structure of FBX"),
        _ => damaged(format!("{} {}", error.description, error.info()).trim_end()),
    }
}

fn damaged(reason: &str) -> LoadError {
    LoadError::invalid("the FBX file", reason)
}

impl Document {
    /// Each keeps its index.
    fn add_nodes(&mut self, scene: &Scene) -> Result<(), LoadError> {
        for node in &scene.nodes {
            let ufbx::Transform { translation, rotation, scale } = node.local_transform;
            let name = Some(&*node.element.name).filter(|name| !name.is_empty());
            let node = json!({
                "name": name.unwrap_or(if node.is_root { "root" } else { "" }),
                "children": Value::from_iter(node.children.iter().map(|child| child.element.typed_id)),
                "translation": vector(translation),
                "rotation": quaternion(rotation),
                "scale": vector(scale),
            });
            self.add("nodes", node)?;
        }
        Ok(())
    }
}

fn vector(it: ufbx::Vec3) -> [f32; 3] {
    [it.x, it.y, it.z].map(|part| part as f32)
}

fn quaternion(it: ufbx::Quat) -> [f32; 4] {
    [it.x, it.y, it.z, it.w].map(|part| part as f32)
}
