//! What a toon material needs beyond an ordinary one. `toon.wgsl` draws it.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4, vec4};
use pml_characters::{Alpha, Image, Material, Texture, Toon};
use wgpu::BindingResource;

use crate::{Gpu, bind, pipelines::Pass, textures::Textures};

/// The least half-width of the border between light and shade, as a cosine. A sharper one would be jagged.
const SHARPEST_BORDER: f32 = 0.012;

/// What the shader is specialised for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Features {
    pub outlined: bool,
    rim: bool,
    /// Shift, rim, and the outline's width.
    masks: [bool; 3],
}

impl Features {
    pub fn of(toon: &Toon) -> Features {
        let masks = masks(toon).map(|mask| mask.is_some());
        Features { outlined: toon.outline.is_some(), rim: toon.rim != Vec3::ZERO, masks }
    }

    /// Adds its switches, and gives the vertex and fragment entry points.
    pub(crate) fn specialise(self, pass: Pass, constants: &mut Vec<(&str, f64)>) -> (&'static str, &'static str) {
        let [shift, rim, width] = self.masks;
        let switches = [("TOON_RIM", self.rim), ("SHIFT_MAP", shift), ("RIM_MAP", rim), ("WIDTH_MAP", width)];
        constants.extend(switches.map(|(name, on)| (name, f64::from(on))));
        if pass == Pass::Outline { ("place_outline", "shade_outline") } else { ("to_camera", "shade_toon") }
    }
}

/// `Toon` in `toon.wgsl`, which describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Uniforms {
    shade: Vec4,
    border: Vec4,
    matcap: Vec4,
    rim: Vec4,
    outline: Vec4,
    width: Vec4,
    uv_sets: Vec4,
}

/// The five maps of a material. A toon one has its shade in place of metal and roughness, and its matcap in place of
/// occlusion.
pub fn maps(material: &Material, usual: [Option<Texture>; 5]) -> [Option<Texture>; 5] {
    let [base, _, normal, _, emission] = usual;
    material.toon.as_ref().map_or(usual, |toon| [base, toon.shade_texture, normal, toon.matcap_texture, emission])
}

fn masks(toon: &Toon) -> [Option<Texture>; 3] {
    [toon.shift_texture, toon.rim_texture, toon.outline.and_then(|outline| outline.width_texture)]
}

/// Whether it is only ever blended over what was drawn before, as an iris, its highlight and a brow are.
pub(crate) fn is_decal(material: &Material) -> bool {
    material.alpha == Alpha::Blend && material.toon.as_ref().is_some_and(|toon| !toon.writes_depth)
}

pub(crate) fn has_outline(material: &Material) -> bool {
    material.toon.as_ref().is_some_and(|toon| toon.outline.is_some())
}

/// The faces that a pass leaves out, whatever the material says.
pub(crate) fn culled(pass: Pass) -> Option<wgpu::Face> {
    (pass == Pass::Outline).then_some(wgpu::Face::Front)
}

/// `usual` is what any material binds.
pub fn group(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    textures: &Textures,
    toon: &Toon,
    images: &[Arc<Image>],
    usual: Vec<BindingResource>,
) -> wgpu::BindGroup {
    let uv_sets = masks(toon).map(|mask| mask.map_or(0.0, |mask| mask.uv as f32));
    let uniforms = Uniforms {
        shade: toon.shade.extend(toon.shade_texture.map_or(0.0, |map| map.uv as f32)),
        border: vec4(toon.shift, toon.painted_shift, 0.5 / (1.0 - toon.sharpness).max(SHARPEST_BORDER), 0.0),
        matcap: toon.matcap.extend(toon.rim_lift),
        rim: toon.rim.extend(toon.rim_power),
        outline: toon.outline.map_or(Vec4::ZERO, |it| it.colour.extend(it.tint)),
        width: toon.outline.map_or(Vec4::ZERO, |it| it.width * if it.on_screen { Vec4::Y } else { Vec4::X }),
        uv_sets: Vec3::from(uv_sets).extend(0.0),
    };
    let buffer = gpu.buffer_with("toon", bytemuck::bytes_of(&uniforms), wgpu::BufferUsages::UNIFORM);
    let views = masks(toon).map(|mask| match mask {
        Some(mask) => textures.view(gpu, &images[mask.image]),
        None => textures.unused.clone(),
    });
    let mut resources = usual;
    resources.push(buffer.as_entire_binding());
    resources.extend(views.iter().map(BindingResource::TextureView));
    bind::group(gpu, layout, resources)
}
