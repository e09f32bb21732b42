//! The camera, the key light, and the regions that the shadow maps cover.

use bytemuck::{Pod, Zeroable};
use glam::{
    Affine3A, BVec3A, Mat3, Mat4, UVec2, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4,
    camera::rh::{proj::directx, view},
    vec3, vec4,
};
use pml_characters::srgb;
use pml_messages::{Backdrop, Frame, Lighting, Room, View};

use crate::{
    Quality,
    bounds::{Bounds, Frustum},
    floor,
};

/// How far a shadow on the floor reaches for each metre of height, away from the key light.
const FLOOR_SHADOW_LENGTH: f32 = 0.55;
/// Above this height in metres, nothing darkens the floor. `floor.wgsl` fades toward it.
const FLOOR_SHADOW_HEIGHT: f32 = 2.0;

/// `Studio` in `common.wgsl`, which describes the fields.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct Uniforms {
    clip_from_world: Mat4,
    shadow_from_world: Mat4,
    eye: Vec4,
    ray: [Vec4; 3],
    focus: Vec4,
    shadow: Vec4,
    floor_region: Vec4,
    floor_shear: Vec4,
    behind: Vec4,
    lights: [Vec4; 12],
}

/// `Lights` in `common.wgsl`.
fn lights(lighting: &Lighting) -> [Vec4; 12] {
    let [key, fill, rim] = lighting.lamps;
    let across = Vec3::Y.cross(key.direction).normalize();
    let on_face = |it: &Lighting| {
        it.lamps
            .iter()
            .map(|lamp| lamp.colour * (0.6 + 0.4 * lamp.direction.z) * f32::from(lamp.direction.z > -0.5))
            .sum::<Vec3>()
            + it.ceiling
    };
    let exposure = (on_face(lighting) / on_face(&Lighting::default())).min(Vec3::ONE);
    let (directions, colours) = ([key, fill, rim].map(|it| it.direction), [key, fill, rim].map(|it| it.colour));
    let rest = [across, across.cross(key.direction), lighting.ceiling, lighting.ground, lighting.sideways, exposure];
    let mut all = directions.into_iter().chain(colours).chain(rest);
    std::array::from_fn(|_| all.next().unwrap_or_default().extend(0.0))
}

/// The eye, what it looks at, and the axes of its rays: right and up to the picture's edge, and forward.
pub type Camera = (Vec3, Vec3, [Vec3; 3]);

pub struct Studio {
    pub uniforms: Uniforms,
    pub frustum: Frustum,
    /// In pixels.
    pub size: [u32; 2],
    light_from_world: Affine3A,
    floor_from_world: Affine3A,
}

impl Studio {
    /// The lights turn with the camera, so that whoever it faces gets a portrait's light.
    pub fn new(frame: &Frame, lighting: &Lighting, [width, height]: [u32; 2]) -> Studio {
        let view = &frame.view;
        let sane = view.position.is_finite() && view.look_at.is_finite() && view.fov.is_finite();
        let view = if sane { *view } else { View::default() };
        let (fov, aspect) = (view.fov.clamp(0.005, 3.0), width as f32 / height as f32);
        let forward = (view.look_at - view.position).normalize_or(Vec3::NEG_Z);
        let level = forward.with_y(0.0).normalize_or(Vec3::NEG_Z);
        let right = level.cross(Vec3::Y);
        let up = right.cross(forward);
        let clip_from_world =
            directx::perspective_infinite_reverse(fov, aspect, 0.02) * view::look_to_mat4(view.position, forward, up);

        let key = Mat3::from_cols(right, Vec3::Y, -level) * lighting.lamps[0].direction;
        let shear = -key.xz().normalize() * FLOOR_SHADOW_LENGTH;
        let reach = (fov / 2.0).tan();
        let uniforms = Uniforms {
            clip_from_world,
            eye: view.position.extend(1.0),
            ray: [right * reach * aspect, up * reach, forward].map(|axis| axis.extend(0.0)),
            focus: view.look_at.extend(aspect),
            floor_shear: vec4(shear.x, shear.y, 0.0, 0.0),
            behind: (light_from_behind(frame) * lighting.spill + lighting.behind).extend(0.0),
            lights: lights(lighting),
            ..Uniforms::zeroed()
        };
        Studio {
            uniforms,
            size: [width, height],
            frustum: Frustum::new(clip_from_world),
            light_from_world: view::look_to_affine3a(Vec3::ZERO, -key, Vec3::Y),
            floor_from_world: Affine3A::from_mat3(Mat3::from_cols(Vec3::X, vec3(shear.x, 0.0, shear.y), Vec3::Z)),
        }
    }

    pub fn camera(&self) -> Camera {
        let Uniforms { eye, focus, ray, .. } = self.uniforms;
        (eye.truncate(), focus.truncate(), ray.map(Vec4::truncate))
    }

    /// Two corners of a rectangle around the box, in pixels.
    pub(crate) fn in_picture(&self, Bounds { low, high }: Bounds) -> [UVec2; 2] {
        let mut rectangle = [Vec2::ONE, Vec2::ZERO];
        for corner in 0..8 {
            let corner = Vec3A::select(BVec3A::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0), low, high);
            let clip = self.uniforms.clip_from_world * corner.extend(1.0);
            if clip.w <= 0.0 {
                return [UVec2::ZERO, self.size.into()];
            }
            let place = Vec2::new(clip.x, -clip.y) / clip.w * 0.5 + 0.5;
            rectangle = [rectangle[0].min(place), rectangle[1].max(place)];
        }
        rectangle.map(|corner| (corner.min(Vec2::ONE) * UVec2::from(self.size).as_vec2()).round().as_uvec2())
    }

    /// How many metres a pixel spans where the box is nearest.
    pub(crate) fn pixel_size(&self, bounds: Bounds) -> f32 {
        let (eye, _, [.., forward]) = self.camera();
        let forward = Vec3A::from(forward);
        let distance = forward.dot(bounds.centre() - Vec3A::from(eye)) - forward.abs().dot(bounds.size() / 2.0);
        self.pixel_angle() * distance.max(0.0)
    }

    /// The width of a pixel over its distance.
    pub(crate) fn pixel_angle(&self) -> f32 {
        2.0 * self.uniforms.ray[1].length() / self.size[1] as f32
    }

    pub(crate) fn clip_from_world(&self) -> Mat4 {
        self.uniforms.clip_from_world
    }

    /// As for the shadow map, but with the nearest depth at 1.
    pub(crate) fn reversed_shadow_from_world(&self) -> Mat4 {
        Mat4::from_translation(Vec3::Z) * Mat4::from_scale(vec3(1.0, 1.0, -1.0)) * self.uniforms.shadow_from_world
    }

    /// `flatten` in `floor.wgsl`.
    pub fn flatten(&self, point: Vec3A) -> Vec4 {
        let Uniforms { floor_shear: shear, floor_region: region, .. } = &self.uniforms;
        let uv =
            (point.xz() + Vec2::new(shear.x, shear.y) * point.y.max(0.0) - Vec2::new(region.x, region.y)) * shear.z;
        vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.5, 1.0)
    }

    /// In the key light's space, where +Z points at the light.
    pub(crate) fn seen_from_key(&self, bounds: Bounds) -> Bounds {
        bounds.transformed(&self.light_from_world)
    }

    /// Where on the floor something casts its shadow, blur included.
    pub(crate) fn on_floor(&self, bounds: Bounds) -> Bounds {
        let low_part = Bounds { high: bounds.high.with_y(bounds.high.y.min(FLOOR_SHADOW_HEIGHT)), ..bounds };
        if low_part.is_empty() {
            return Bounds::EMPTY;
        }
        let Bounds { low, high } = low_part.transformed(&self.floor_from_world).grown(floor::TEXEL * floor::BLUR_REACH);
        Bounds { low: low.with_y(0.0), high: high.with_y(0.0) }
    }

    /// Lays the shadow map over `region`, in the key light's space. Returns the size of a texel in metres.
    pub(crate) fn cover_with_shadow_map(&mut self, region: Bounds, quality: Quality) -> f32 {
        let region = if region.is_empty() { Bounds { low: Vec3A::ZERO, high: Vec3A::ONE } } else { region };
        let side = quality.shadow_side() as f32;
        let (corner, texel) = fit(region.low.xy(), region.high.xy(), quality.shadow_texel(), side, 4.0);
        let (low, high) = (corner, corner + texel * side);
        // The depth runs on well behind the casters, to the walls and floors that they shade.
        let (near, far) = (-region.high.z - 0.1, -region.low.z + 8.0);
        let projection = directx::orthographic(low.x, high.x, low.y, high.y, near, far);
        self.uniforms.shadow_from_world = projection * Mat4::from(self.light_from_world);
        self.uniforms.shadow = vec4(texel, 0.0, 0.0, 1.0 / (far - near));
        texel
    }

    /// Lays the floor's shadow map over `region`. Returns how many texels it uses, and the size of one in metres.
    pub(crate) fn cover_floor(&mut self, region: Bounds) -> ([u32; 2], f32) {
        let side = floor::SIDE as f32;
        let (corner, texel) = fit(region.low.xz(), region.high.xz(), floor::TEXEL, side, floor::BLUR_REACH);
        let used = ((region.high.xz() - corner) / texel + floor::BLUR_REACH).ceil().min(Vec2::splat(side));
        self.uniforms.floor_region = vec4(corner.x, corner.y, used.x * texel, used.y * texel);
        self.uniforms.floor_shear.z = 1.0 / (texel * side);
        (used.as_uvec2().to_array(), texel)
    }
}

/// Linear. The command line's plain colour gives grey light, so that it can be keyed out.
fn light_from_behind(frame: &Frame) -> Vec3 {
    const GREY: Vec3 = Vec3::splat(0.17);
    match frame.backdrop {
        _ if frame.is_transparent || frame.background.is_some() => GREY,
        Backdrop::Seamless | Backdrop::Room(Room::Plain, _) => vec3(0.12, 0.165, 0.235),
        Backdrop::Room(Room::Studio, _) => vec3(0.16, 0.2, 0.42),
        Backdrop::Room(Room::Office, _) => vec3(0.3, 0.33, 0.31),
        Backdrop::Room(Room::Library, _) => vec3(0.15, 0.115, 0.075),
        Backdrop::Picture(mean) => GREY.lerp(mean.map(srgb::decode), 0.25),
    }
}

/// The corner and the texel size of a map that covers `low` to `high` with `margin` texels to spare. Sizes go in steps
/// and the corner in whole texels, so that shadows do not crawl as the characters move.
fn fit(low: Vec2, high: Vec2, smallest: f32, side: f32, margin: f32) -> (Vec2, f32) {
    let needed = (high - low).max_element() / (side - 2.0 * margin - 2.0);
    let texel = smallest * 1.5_f32.powf((needed / smallest).log(1.5).ceil().max(0.0));
    (((low / texel).floor() - margin) * texel, texel)
}
