// Draws posed meshes. The switches are set for each material by `pipelines.rs`.

override UNLIT = false;
override BASE_MAP = false;
override METAL_ROUGH_MAP = false;
override NORMAL_MAP = false;
override OCCLUSION_MAP = false;
override EMISSIVE_MAP = false;
override CREASE_MAP = false;
override EMITS = false;
override SECOND_UV = false;
override DOUBLE_SIDED = false;
override COMPLEXIONS = false;
override BRIGHTENED = false;
override SHADOW_AT_VERTICES = false;
override WIDE_SHADOWS = false;
override CUT = false;
override BLENDED = false;

// `material.rs` describes the fields.
struct Material {
    base_colour: vec4f,
    emissive: vec4f,
    factors: vec4f,
    uv_sets: vec4f,
    coverage: vec4f,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var base_map: texture_2d<f32>;
@group(1) @binding(2) var base_sampler: sampler;
@group(1) @binding(3) var metal_rough_map: texture_2d<f32>;
@group(1) @binding(4) var metal_rough_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;

struct Actor {
    head_left: vec4f,
    head_up: vec4f,
    complexion_weights: vec4f,
    // The point between the eyes, and the distance between them.
    eyes: vec4f,
    // For the complexion that is tears, the seconds for which they have run. Negative for the others.
    weeping: vec4f,
    // Which UV each complexion reads.
    complexion_uvs: vec4f,
    // The sums of the material's morphs, as `MaterialMorph` describes them.
    uv_morph: vec4f,
    colour_morph: vec4f,
    // As `creases::weights` gives them.
    creases: array<vec4f, 4>,
}

@group(2) @binding(0) var<uniform> actor: Actor;
@group(2) @binding(1) var complexion_0: texture_2d<f32>;
@group(2) @binding(2) var complexion_1: texture_2d<f32>;
@group(2) @binding(3) var complexion_2: texture_2d<f32>;
@group(2) @binding(4) var complexion_3: texture_2d<f32>;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: u32,
    @location(2) uv: vec4f,
    @location(3) colour: vec4f,
}

struct Cut {
    @builtin(position) place: vec4f,
    // Then the factor and the offset that make coverage of the texture's alpha.
    @location(0) uv: vec4f,
}

// Directions are in studio space.
struct Fragment {
    @builtin(position) @invariant place: vec4f,
    @location(0) to_eye: vec3f,
    // And, if shadows are looked up at the vertices, how much of the key light arrives.
    @location(1) normal: vec4f,
    @location(2) uv: vec4f,
    // With the material's own, unless complexions lie between the two. Alpha is the factor on coverage.
    @location(3) colour: vec4f,
    @location(4) in_shadow_map: vec4f,
    @location(5) @interpolate(flat) factors: vec4f,
    // And the offset of coverage.
    @location(6) @interpolate(flat) head_up: vec4f,
    // As `running_tears` wants it.
    @location(7) on_face: vec2f,
    @location(8) @interpolate(flat) behind: vec3f,
    // The weights of the crease map's channels.
    @location(9) creases: vec3f,
}

@vertex
fn to_light(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return studio.shadow_from_world * vec4f(position, 1.0);
}

@vertex
fn cut_to_light(in: Vertex) -> Cut {
    return Cut(studio.shadow_from_world * vec4f(in.position, 1.0), vec4f(in.uv.xy, vertex_colour(in).a, material.coverage.y));
}

fn vertex_normal(in: Vertex) -> vec3f {
    return vec3f(vec3i((vec3u(in.normal) >> vec3u(0u, 10u, 20u)) & vec3u(1023u))) - 511.5;
}

// Without the material's colour. Alpha is the factor on coverage.
fn vertex_colour(in: Vertex) -> vec4f {
    return in.colour * vec4f(in.colour.rgb, material.base_colour.a * material.coverage.x);
}

// What `prepare` takes from the uniforms. Deferred shading runs that for each pixel, where they are slow to read.
struct Constants {
    // And the depth in the width of a texel of the shadow map.
    eye: vec4f,
    right: vec2f,
    map_from_world: mat3x4f,
    // A factor, then an offset.
    uv_morph: vec4f,
    // On the vertex's colour.
    tint: vec4f,
    // As in `Fragment`.
    factors: vec4f,
    head_up: vec4f,
    behind: vec3f,
    // Its columns give `on_face`.
    face_from_world: mat2x4f,
}

fn constants() -> Constants {
    var out: Constants;
    out.eye = vec4f(studio.eye.xyz, texel_depth());
    out.right = camera_right();
    out.map_from_world = map_from_world();
    out.uv_morph = actor.uv_morph + vec4f(1.0, 1.0, 0.0, 0.0);
    out.tint = vec4f(1.0, 1.0, 1.0, material.base_colour.a * material.coverage.x) * (1.0 + actor.colour_morph);
    if !COMPLEXIONS && !BRIGHTENED {
        out.tint *= vec4f(material.base_colour.rgb, 1.0);
    }
    out.factors = material.factors;
    out.head_up = vec4f(turned(actor.head_up.xyz, out.right), material.coverage.y);
    out.behind = studio.behind.rgb;
    if COMPLEXIONS || CREASE_MAP {
        let left = actor.head_left.xyz / actor.eyes.w;
        let down = -actor.head_up.xyz / actor.eyes.w;
        out.face_from_world = mat2x4f(vec4f(left, -dot(left, actor.eyes.xyz)), vec4f(down, -dot(down, actor.eyes.xyz)));
    }
    return out;
}

// All but the place in the picture.
fn prepare(in: Vertex, given: Constants) -> Fragment {
    var out: Fragment;
    out.to_eye = turned(given.eye.xyz - in.position, given.right);
    out.normal = vec4f(turned(vertex_normal(in), given.right), 1.0);
    out.uv = vec4f(in.uv.xy * given.uv_morph.xy + given.uv_morph.zw, in.uv.zw);
    out.colour = in.colour * vec4f(in.colour.rgb, 1.0) * given.tint;
    if SHADOW_TAPS > 0 {
        out.in_shadow_map = vec4f(vec4f(in.position, 1.0) * given.map_from_world, given.eye.w);
    }
    out.factors = given.factors;
    out.head_up = given.head_up;
    out.behind = given.behind;
    if COMPLEXIONS || CREASE_MAP {
        out.on_face = vec4f(in.position, 1.0) * given.face_from_world;
    }
    if CREASE_MAP {
        let right = ramp(0.15, -0.15, out.on_face.x);
        let upper = mix(actor.creases[0].rgb, actor.creases[1].rgb, right);
        out.creases = mix(upper, mix(actor.creases[2].rgb, actor.creases[3].rgb, right), ramp(-0.2, -0.08, out.on_face.y));
    }
    return out;
}

@vertex
fn to_camera(in: Vertex) -> Fragment {
    var out = prepare(in, constants());
    out.place = studio.clip_from_world * vec4f(in.position, 1.0);
    if SHADOW_AT_VERTICES {
        out.normal.w = key_visibility_at_vertex(out.in_shadow_map, unit(out.normal.xyz));
    }
    return out;
}

fn base(uv: vec2f) -> vec4f {
    if BASE_MAP {
        return textureSampleBias(base_map, base_sampler, uv, -0.5);
    }
    return vec4f(1.0);
}

fn coverage(alpha: f32) -> f32 {
    return alpha * material.coverage.x + material.coverage.y;
}

@fragment
fn cut_shadow(in: Cut) {
    if base(in.uv.xy).a * in.uv.z + in.uv.w < 0.6 {
        discard;
    }
}

// How much of the pixel this pass paints.
fn cover(covered: f32) -> f32 {
    if CUT {
        if covered < 1.0 {
            discard;
        }
    }
    if BLENDED {
        return saturate(covered);
    }
    return 1.0;
}

fn uv_of(in: Fragment, which: f32) -> vec2f {
    if SECOND_UV {
        return mix(in.uv.xy, in.uv.zw, which);
    }
    return in.uv.xy;
}

fn overlay(under: vec3f, painted: vec4f, tears: vec4f, is_tears: bool, weight: f32) -> vec3f {
    let layer = select(painted, tears, is_tears);
    // Even a few tears are wholly wet.
    let dry = 1.0 - weight;
    return mix(under, linear_from_srgb(layer.rgb), layer.a * select(weight, 1.0 - dry * dry * dry, is_tears));
}

// And in alpha, the depth of its tears.
fn with_complexions(in: Fragment, skin: vec3f) -> vec4f {
    let layers = mat4x4f(
        textureSample(complexion_0, base_sampler, mix(in.uv.xy, in.uv.zw, actor.complexion_uvs.x)),
        textureSample(complexion_1, base_sampler, mix(in.uv.xy, in.uv.zw, actor.complexion_uvs.y)),
        textureSample(complexion_2, base_sampler, mix(in.uv.xy, in.uv.zw, actor.complexion_uvs.z)),
        textureSample(complexion_3, base_sampler, mix(in.uv.xy, in.uv.zw, actor.complexion_uvs.w)),
    );
    let weeping = actor.weeping;
    let is_tears = weeping >= vec4f(0.0);
    let seconds = max(max(weeping.x, weeping.y), max(weeping.z, weeping.w));
    let running = running_tears(layers * vec4f(is_tears), in.on_face, seconds);
    let tears = running.layer;
    let weights = actor.complexion_weights;
    var colour = overlay(skin, layers[0], tears, is_tears.x, weights.x);
    colour = overlay(colour, layers[1], tears, is_tears.y, weights.y);
    colour = overlay(colour, layers[2], tears, is_tears.z, weights.z);
    colour = overlay(colour, layers[3], tears, is_tears.w, weights.w);
    return vec4f(colour, running.depth * saturate(3.0 * dot(weights, vec4f(is_tears))));
}

// The tangents come from how the UVs change across the screen, so a mesh needs none of its own.
fn bumped(in: Fragment, normal: vec3f, uv: vec2f) -> vec3f {
    let position = -in.to_eye;
    let bump = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    let across_y = cross(dpdy(position), normal);
    let across_x = cross(normal, dpdx(position));
    let along_u = across_y * dpdx(uv).x + across_x * dpdy(uv).x;
    let along_v = across_y * dpdx(uv).y + across_x * dpdy(uv).y;
    let size = inverseSqrt(max(max(dot(along_u, along_u), dot(along_v, along_v)), 1e-36));
    let scale = size * sign(dot(dpdx(position), across_y)) * in.factors.z;
    // In glTF, green points up the image, against v.
    return unit((along_u * bump.x - along_v * bump.y) * scale + normal * max(bump.z, 0.05));
}

@fragment
fn shade(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return surface_colour(in, front);
}

fn surface_colour(in: Fragment, front: bool) -> vec4f {
    let texel = base(in.uv.xy);
    var p: Point;
    p.albedo = linear_from_srgb(texel.rgb);
    var water = 0.0;
    if COMPLEXIONS {
        let tinted = with_complexions(in, p.albedo * material.base_colour.rgb);
        p.albedo = tinted.rgb;
        water = tinted.a;
    } else if BRIGHTENED {
        p.albedo = saturate(p.albedo * material.base_colour.rgb);
    }
    // Vertex colours are often baked shade, which lies on a complexion too. Multisampling extrapolates them past slivers.
    p.albedo *= saturate(in.colour.rgb);
    if UNLIT {
        return vec4f(for_target(srgb_from_linear(p.albedo)), cover(texel.a * in.colour.a + in.head_up.w));
    }

    if CREASE_MAP {
        // A fold in skin is warm, as its shadows are.
        let shade = dot(textureSample(emissive_map, emissive_sampler, uv_of(in, material.uv_sets.w)).rgb - 128.0 / 255.0, in.creases);
        p.albedo *= max(1.0 + shade * vec3f(1.4, 2.0, 2.1), vec3f(0.1));
    }

    p.view = unit(in.to_eye);
    p.smooth_normal = unit(in.normal.xyz);
    if DOUBLE_SIDED {
        // Hair stands for a volume, whose normal is the same from either side.
        let flip = select(!front, dot(in.normal.xyz, in.to_eye) < 0.0, HAIR);
        p.smooth_normal *= select(1.0, -1.0, flip);
    }
    p.visible = in.normal.w;
    if WIDE_SHADOWS {
        p.visible = wide_key_visibility(in.in_shadow_map, p.smooth_normal, in.place.xy);
    } else if !SHADOW_AT_VERTICES {
        p.visible = key_visibility(in.in_shadow_map, p.smooth_normal, in.place.xy);
    }
    p.normal = p.smooth_normal;
    if NORMAL_MAP {
        p.normal = bumped(in, p.smooth_normal, uv_of(in, material.uv_sets.y));
    }
    p.metal = in.factors.x;
    p.roughness = in.factors.y;
    if METAL_ROUGH_MAP {
        let factors = textureSample(metal_rough_map, metal_rough_sampler, uv_of(in, material.uv_sets.x));
        p.metal *= factors.b;
        p.roughness *= factors.g;
    }
    p.openness = 1.0;
    if OCCLUSION_MAP {
        p.openness = mix(1.0, textureSample(occlusion_map, occlusion_sampler, uv_of(in, material.uv_sets.z)).r, in.factors.w);
    }
    p.head_left = studio_from_world(actor.head_left.xyz);
    p.head_up = in.head_up.xyz;
    p.behind = in.behind;

    var emitted = vec3f(0.0);
    if EMITS {
        emitted = material.emissive.rgb;
    }
    if EMISSIVE_MAP {
        emitted *= linear_from_srgb(textureSample(emissive_map, emissive_sampler, uv_of(in, material.uv_sets.w)).rgb);
    }
    if COMPLEXIONS {
        emitted += tear_glint(water, fwidth(in.on_face.x), p.smooth_normal, p.view);
    }
    return vec4f(for_target(srgb_from_linear(tone_map(light(p) + emitted))), cover(texel.a * in.colour.a + in.head_up.w));
}
