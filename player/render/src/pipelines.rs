//! Every pipeline. Most are built when they are first needed, and shared from then on.

use std::{
    collections::HashMap,
    sync::{LazyLock, Mutex, OnceLock},
};

use pml_characters::{Alpha, Material, Surface};
use pml_messages::Room;
use wgpu::{
    BlendComponent, BlendFactor, BlendOperation, BlendState, CompareFunction, RenderPipeline, TextureFormat,
    vertex_attr_array,
};

use crate::{
    Antialiasing, Gpu, Look, Quality,
    bind::Layouts,
    floor,
    jobs::lock,
    material::{self, Shading},
    model::Attributes,
    toon,
};

pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// Lays a premultiplied colour only on what is there already.
const ATOP: BlendState = {
    let (src_factor, dst_factor) = (BlendFactor::DstAlpha, BlendFactor::OneMinusSrcAlpha);
    let both = BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add };
    BlendState { color: both, alpha: both }
};

const POSED: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: 16,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Uint32],
};
const ATTRIBUTES: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<Attributes>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &vertex_attr_array![2 => Float32x4, 3 => Unorm8x4],
};
const RECTANGLE: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: 16,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &vertex_attr_array![0 => Float32x4],
};

/// A see-through mesh, such as hair, takes the last two in turn, and so needs no sorting of its triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    Shadow,
    CutShadow,
    Opaque,
    /// The same, from the quads of the visibility buffer.
    Deferred,
    /// Draws what is solid, and writes its depth.
    Core,
    /// Blends what lies in front of that.
    Fringe,
    /// The line round a toon material: the back of a slightly larger hull.
    Outline,
}

pub type Lazy = LazyLock<RenderPipeline, Box<dyn FnOnce() -> RenderPipeline + Send>>;

/// What is drawn behind and under the models.
pub struct Background {
    pub seamless: Lazy,
    /// Stretches the traced set.
    pub set: Lazy,
    pub floor_shadow: Lazy,
}

pub struct Pipelines {
    /// `None` where the CPU skins.
    pub skinning: Option<wgpu::ComputePipeline>,
    /// For each room, and for a picture behind the stage.
    rooms: [OnceLock<RenderPipeline>; 4],
    picture: OnceLock<RenderPipeline>,
    /// In the picture's pass, and in a pass of its own.
    pub behind: Background,
    pub alone: Background,
    /// Stretches a stage of less than full resolution.
    pub enlarge_stage: Lazy,
    pub canvas: Lazy,
    pub floor_caster: Lazy,
    /// Puts deferred fragments into the picture. `None` where nothing is deferred.
    pub placing: Option<Lazy>,
    /// Across, then down.
    pub blurs: [Lazy; 2],
    /// The pass that [`Edges`](crate::edges::Edges) ends with, if it has one.
    pub finish: Option<RenderPipeline>,
    surfaces: Mutex<HashMap<(Pass, Shading), RenderPipeline>>,
    shader: wgpu::ShaderModule,
    lit: wgpu::PipelineLayout,
    unlit: wgpu::PipelineLayout,
    deferred: wgpu::PipelineLayout,
    /// Those two, for toon materials.
    toon: [wgpu::PipelineLayout; 2],
    format: TextureFormat,
    look: Look,
    /// Whether surfaces are lit by the frame's lighting, or always by the usual one.
    pub has_own_lights: bool,
}

#[derive(Default)]
struct Spec<'a> {
    vertex: &'a str,
    fragment: Option<&'a str>,
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    constants: &'a [(&'a str, f64)],
    target: Option<wgpu::ColorTargetState>,
    /// The test, and whether depth is written.
    depth: Option<(CompareFunction, bool)>,
    cull_mode: Option<wgpu::Face>,
    samples: Option<u32>,
}

macro_rules! shader {
    ($gpu:expr, $($file:literal),+) => {
        $gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(concat!($($file, " "),+)),
            source: wgpu::ShaderSource::Wgsl(concat!($(include_str!(concat!("shaders/", $file, ".wgsl"))),+).into()),
        })
    };
}

impl Pipelines {
    pub fn new(gpu: &Gpu, layouts: &Layouts, format: TextureFormat, look: Look, has_own_lights: bool) -> Pipelines {
        let layout = |groups: &[&wgpu::BindGroupLayout]| layout(gpu, groups);
        let skinning = (!gpu.shortcuts.cpu_geometry).then(|| {
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("skinning"),
                layout: Some(&layout(&[&layouts.skinning])),
                module: &shader!(gpu, "skinning"),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })
        });

        let set = shader!(gpu, "colour", "common", "backdrop", "floor");
        let enlarging = shader!(gpu, "colour", "enlarge");
        let constants: &[_] = if wants_linear(format) { &[("LINEAR_TARGET", 1.0)] } else { &[("LINEAR_TARGET", 0.0)] };
        let is_overlaid = gpu.shortcuts.overlaid_samples && look.antialiasing == Antialiasing::Multisampling;
        let background = |is_behind: bool| {
            let spec = |vertex, fragment, blend| Spec {
                vertex,
                fragment: Some(fragment),
                constants,
                target: Some(wgpu::ColorTargetState { blend, ..format.into() }),
                depth: is_behind.then_some((CompareFunction::GreaterEqual, false)),
                samples: is_behind.then_some(look.samples()),
                ..Spec::default()
            };
            let blend = if is_behind && is_overlaid { ATOP } else { BlendState::ALPHA_BLENDING };
            let floor = if is_behind && is_overlaid { "premultiplied_floor_shadow" } else { "floor_shadow" };
            let lit = layout(&[&layouts.lit_studio]);
            Background {
                seamless: lazy(gpu, &set, &lit, spec("backdrop_corner", "backdrop", None)),
                set: lazy(gpu, &enlarging, &layout(&[&layouts.sampled]), spec("stretch", "enlarge", None)),
                floor_shadow: lazy(gpu, &set, &lit, spec("floor_corner", floor, Some(blend))),
            }
        };
        let max =
            BlendComponent { dst_factor: BlendFactor::One, operation: BlendOperation::Max, ..BlendComponent::REPLACE };
        let darkest = Some(BlendState { color: max, alpha: max });
        let floor_caster = Spec {
            vertex: "flatten",
            fragment: Some("darkness"),
            buffers: &[Some(POSED)],
            target: Some(wgpu::ColorTargetState { blend: darkest, ..floor::FORMAT.into() }),
            ..Spec::default()
        };
        let blur = shader!(gpu, "blur");
        let blurs = ["across", "down"].map(|way| {
            let target = Some(floor::FORMAT.into());
            let spec = Spec { vertex: "cover", fragment: Some(way), target, ..Spec::default() };
            lazy(gpu, &blur, &layout(&[&layouts.image]), spec)
        });
        let finish = |shader, group, blend| {
            let target = Some(wgpu::ColorTargetState { blend, ..format.into() });
            let buffers = &[Some(RECTANGLE)];
            let spec = Spec { vertex: "cover", fragment: Some("finish"), buffers, target, ..Spec::default() };
            build(gpu, &shader, &layout(&[group]), spec)
        };
        let over = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let finish = match look.antialiasing {
            Antialiasing::Smoothing => Some(finish(shader!(gpu, "rectangles", "smoothing"), &layouts.image, None)),
            Antialiasing::Analytic => Some(finish(shader!(gpu, "rectangles", "analytic"), &layouts.blends, None)),
            _ => is_overlaid.then(|| finish(shader!(gpu, "rectangles", "overlay"), &layouts.sheet, over)),
        };
        let target = Some(format.into());
        let enlarge = Spec { vertex: "stretch", fragment: Some("enlarge"), target, ..Spec::default() };
        let canvas = Spec {
            vertex: "place_canvas",
            fragment: Some("show_picture"),
            buffers: &[Some(POSED), Some(ATTRIBUTES)],
            constants,
            target: Some(format.into()),
            depth: Some((CompareFunction::GreaterEqual, true)),
            samples: Some(look.samples()),
            ..Spec::default()
        };
        let on_canvas = layout(&[&layouts.lit_studio, &layouts.canvas]);
        let shader = shader!(
            gpu,
            "colour",
            "common",
            "lighting",
            "shadows",
            "tears",
            "surface",
            "hair",
            "toon",
            "rectangles",
            "deferred"
        );
        let placing = (gpu.shortcuts.cpu_geometry && look.samples() == 1).then(|| {
            let (target, depth) = (Some(format.into()), Some((CompareFunction::GreaterEqual, true)));
            let spec = Spec {
                vertex: "cover_picture",
                fragment: Some("place_fragment"),
                buffers: &[Some(RECTANGLE)],
                target,
                depth,
                ..Spec::default()
            };
            let bind_group_layouts = &[None, None, None, Some(&layouts.placing)];
            let descriptor = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
            lazy(gpu, &shader, &gpu.device.create_pipeline_layout(&descriptor), spec)
        });
        Pipelines {
            skinning,
            placing,
            rooms: Default::default(),
            picture: OnceLock::new(),
            behind: background(true),
            alone: background(false),
            enlarge_stage: lazy(gpu, &enlarging, &layout(&[&layouts.sampled]), enlarge),
            canvas: lazy(gpu, &shader!(gpu, "colour", "common", "canvas"), &on_canvas, canvas),
            finish,
            floor_caster: lazy(gpu, &set, &layout(&[&layouts.studio]), floor_caster),
            blurs,
            surfaces: Mutex::default(),
            shader,
            deferred: layout(&[&layouts.lit_studio, &layouts.material, &layouts.actor, &layouts.quads]),
            lit: layout(&[&layouts.lit_studio, &layouts.material, &layouts.actor]),
            unlit: layout(&[&layouts.studio, &layouts.material]),
            toon: [
                layout(&[&layouts.lit_studio, &layouts.toon, &layouts.actor]),
                layout(&[&layouts.studio, &layouts.toon]),
            ],
            format,
            look,
            has_own_lights,
        }
    }

    pub fn room(&self, gpu: &Gpu, layouts: &Layouts, room: Room) -> &RenderPipeline {
        self.rooms[room as usize].get_or_init(|| {
            let shader = match room {
                Room::Studio | Room::Plain => shader!(gpu, "colour", "set", "studio"),
                Room::Office => shader!(gpu, "colour", "set", "office"),
                Room::Library => shader!(gpu, "colour", "set", "library"),
            };
            tracing(gpu, &shader, &layouts.studio)
        })
    }

    pub fn picture(&self, gpu: &Gpu, layouts: &Layouts) -> &RenderPipeline {
        self.picture.get_or_init(|| tracing(gpu, &shader!(gpu, "picture"), &layouts.canvas))
    }

    /// Builds those that a material takes, so that neither a first frame nor a first blush waits for them.
    pub fn prepare(&self, gpu: &Gpu, material: &Material, shading: Shading) {
        let (is_opaque, is_solid) = (material.alpha == Alpha::Opaque, material::is_solid(material));
        // Which of the two it will be depends on the view, and people mostly have small triangles.
        let opaque = if self.placing.is_some() && shading.can_defer() { Pass::Deferred } else { Pass::Opaque };
        let (solid, shadow) = if is_opaque { (opaque, Pass::Shadow) } else { (Pass::Core, Pass::CutShadow) };
        let passes = [
            (Pass::Outline, shading.toon.is_some_and(|toon| toon.outlined)),
            (solid, is_solid),
            (shadow, is_solid && self.look.shadows && !gpu.shortcuts.cpu_geometry),
            (Pass::Fringe, !is_opaque),
        ];
        passes.into_iter().filter(|(_, is_used)| *is_used).for_each(|(pass, _)| drop(self.surface(gpu, pass, shading)));
        if shading.surface == Surface::Skin && is_opaque && !gpu.shortcuts.late_pipelines {
            self.surface(gpu, opaque, Shading { complexions: true, ..shading });
        }
    }

    pub fn surface(&self, gpu: &Gpu, pass: Pass, shading: Shading) -> RenderPipeline {
        // Passes that only write depth share their pipelines among nearly all materials.
        let bare = Shading {
            surface: Surface::Plain,
            maps: [false; 5],
            creases: false,
            second_uv: false,
            complexions: false,
            brightened: false,
            emits: false,
            ..shading
        };
        let shading = match pass {
            Pass::Shadow => bare,
            Pass::CutShadow => Shading { maps: [shading.maps[0], false, false, false, false], ..bare },
            Pass::Opaque | Pass::Deferred | Pass::Core | Pass::Fringe | Pass::Outline => shading,
        };
        if let Some(known) = lock(&self.surfaces).get(&(pass, shading)) {
            return known.clone();
        }
        // Not under the lock, for which frames would wait.
        let built = self.build_surface(gpu, pass, shading);
        lock(&self.surfaces).entry((pass, shading)).or_insert(built).clone()
    }

    fn build_surface(&self, gpu: &Gpu, pass: Pass, shading: Shading) -> RenderPipeline {
        let is = |surface| shading.surface == surface;
        let switches = [
            ("LINEAR_TARGET", wants_linear(self.format)),
            ("OWN_LIGHTS", self.has_own_lights),
            ("SKIN", is(Surface::Skin)),
            ("EYE", is(Surface::Eye)),
            ("HAIR", is(Surface::Hair)),
            ("MOUTH", is(Surface::Mouth)),
            ("CLOTH", is(Surface::Cloth)),
            ("UNLIT", is(Surface::Unlit)),
            ("BASE_MAP", shading.maps[0]),
            ("METAL_ROUGH_MAP", shading.maps[1]),
            ("NORMAL_MAP", shading.maps[2]),
            ("OCCLUSION_MAP", shading.maps[3]),
            ("EMISSIVE_MAP", shading.maps[4] && !shading.creases),
            ("CREASE_MAP", shading.creases),
            ("EMITS", shading.emits),
            ("SECOND_UV", shading.second_uv),
            ("DOUBLE_SIDED", shading.double_sided),
            ("COMPLEXIONS", shading.complexions),
            ("BRIGHTENED", shading.brightened),
            // Only people are sure to have vertices close enough together.
            ("SHADOW_AT_VERTICES", self.look.quality == Quality::Low && !is(Surface::Plain) && pass != Pass::Deferred),
            ("WIDE_SHADOWS", is(Surface::Cloth) && self.look.quality != Quality::Low),
            ("CUT", pass == Pass::Core),
            ("BLENDED", pass == Pass::Fringe),
        ];
        let mut constants = switches.map(|(name, on)| (name, f64::from(on))).to_vec();
        constants.push(("SHADOW_TAPS", if self.look.shadows { self.look.quality.shadow_taps().into() } else { 0.0 }));
        constants.push(("SHADOW_SIDE", self.look.quality.shadow_side().into()));
        let is_cards = is(Surface::Hair) && pass != Pass::Opaque && !shading.maps[4] && !shading.complexions;
        let (place, shade) = if is_cards { ("light_card", "shade_card") } else { ("to_camera", "shade") };
        let (place, shade) = shading.toon.map_or((place, shade), |it| it.specialise(pass, &mut constants));
        let (vertex, fragment, depth) = match pass {
            Pass::Deferred => {
                let (vertex, fragment, target) = ("cover_atlas", Some("shade_quads"), Some(self.format.into()));
                let spec = Spec { vertex, fragment, constants: &constants, target, ..Spec::default() };
                return build(gpu, &self.shader, &self.deferred, spec);
            }
            Pass::Shadow => ("to_light", None, (CompareFunction::Less, true)),
            Pass::CutShadow => ("cut_to_light", Some("cut_shadow"), (CompareFunction::Less, true)),
            Pass::Opaque | Pass::Core | Pass::Outline => (place, Some(shade), (CompareFunction::GreaterEqual, true)),
            Pass::Fringe => (place, Some(shade), (CompareFunction::Greater, false)),
        };
        let seen = !matches!(pass, Pass::Shadow | Pass::CutShadow);
        let spec = Spec {
            vertex,
            fragment,
            buffers: &[Some(POSED), Some(ATTRIBUTES)],
            constants: &constants,
            target: seen.then_some(wgpu::ColorTargetState {
                blend: (pass == Pass::Fringe).then_some(BlendState::ALPHA_BLENDING),
                ..self.format.into()
            }),
            depth: Some(depth),
            cull_mode: toon::culled(pass).or((!shading.double_sided).then_some(wgpu::Face::Back)),
            samples: seen.then_some(self.look.samples()),
        };
        let [lit, unlit] = if shading.toon.is_some() { self.toon.each_ref() } else { [&self.lit, &self.unlit] };
        build(gpu, &self.shader, if seen { lit } else { unlit }, spec)
    }
}

fn layout(gpu: &Gpu, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
    let groups: Vec<_> = groups.iter().copied().map(Some).collect();
    gpu.device
        .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() })
}

/// Fills a texture with what is behind the stage.
fn tracing(gpu: &Gpu, shader: &wgpu::ShaderModule, group: &wgpu::BindGroupLayout) -> RenderPipeline {
    let spec =
        Spec { vertex: "aim", fragment: Some("trace"), target: Some(crate::set::FORMAT.into()), ..Spec::default() };
    build(gpu, shader, &layout(gpu, &[group]), spec)
}

/// Whether the target does the sRGB encoding itself.
pub(crate) fn wants_linear(format: TextureFormat) -> bool {
    format.is_srgb() || format == TextureFormat::Rgba16Float
}

/// On lavapipe a pipeline takes 2 MB, and its first draw waits for the compiler anyway. A GPU gets it at once.
fn lazy(gpu: &Gpu, module: &wgpu::ShaderModule, layout: &wgpu::PipelineLayout, spec: Spec<'static>) -> Lazy {
    let (own, module, layout) = (gpu.clone(), module.clone(), layout.clone());
    let pipeline: Lazy = LazyLock::new(Box::new(move || build(&own, &module, &layout, spec)));
    if !gpu.shortcuts.late_pipelines {
        LazyLock::force(&pipeline);
    }
    pipeline
}

fn build(gpu: &Gpu, module: &wgpu::ShaderModule, layout: &wgpu::PipelineLayout, spec: Spec) -> RenderPipeline {
    let options = wgpu::PipelineCompilationOptions { constants: spec.constants, ..Default::default() };
    let targets = [spec.target];
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(spec.fragment.unwrap_or(spec.vertex)),
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(spec.vertex),
            compilation_options: options.clone(),
            buffers: spec.buffers,
        },
        fragment: spec.fragment.map(|entry| wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: options,
            targets: if targets[0].is_some() { &targets } else { &[] },
        }),
        primitive: wgpu::PrimitiveState { cull_mode: spec.cull_mode, ..Default::default() },
        depth_stencil: spec.depth.map(|(compare, write)| wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(write),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: spec.samples.unwrap_or(1), ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
