// Draws posed meshes. The switches are set for each material by `pipelines.rs`.

override UNLIT = false;
override BASE_MAP = false;
override METAL_ROUGH_MAP = false;
override NORMAL_MAP = false;
override OCCLUSION_MAP = false;
override EMISSIVE_MAP = false;
override SECOND_UV = false;
override DOUBLE_SIDED = false;
override COMPLEXIONS = false;
override SHADOW_AT_VERTICES = false;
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
    // And the alpha that the texture's is multiplied by.
    @location(0) uv: vec3f,
}

struct Fragment {
    @builtin(position) @invariant place: vec4f,
    @location(0) position: vec3f,
    // And, if shadows are looked up at the vertices, how much of the key light arrives.
    @location(1) normal: vec4f,
    @location(2) uv: vec4f,
    @location(3) colour: vec4f,
}

@vertex
fn to_light(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return studio.shadow_from_world * vec4f(position, 1.0);
}

@vertex
fn cut_to_light(in: Vertex) -> Cut {
    return Cut(studio.shadow_from_world * vec4f(in.position, 1.0), vec3f(in.uv.xy, in.colour.a * material.base_colour.a));
}

fn vertex_normal(in: Vertex) -> vec3f {
    return vec3f(vec3i((vec3u(in.normal) >> vec3u(0u, 10u, 20u)) & vec3u(1023u))) - 511.5;
}

// The material's alpha is in it, but not its colour.
fn vertex_colour(in: Vertex) -> vec4f {
    return in.colour * vec4f(in.colour.rgb, material.base_colour.a);
}

@vertex
fn to_camera(in: Vertex) -> Fragment {
    var normal = vec4f(vertex_normal(in), 1.0);
    if SHADOW_AT_VERTICES {
        normal.w = key_visibility(in.position, normalize(normal.xyz));
    }
    return Fragment(studio.clip_from_world * vec4f(in.position, 1.0), in.position, normal, in.uv, vertex_colour(in));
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
    if coverage(base(in.uv.xy).a * in.uv.z) < 0.6 {
        discard;
    }
}

// How much of the pixel this pass paints.
fn cover(alpha: f32) -> f32 {
    if CUT {
        if coverage(alpha) < 1.0 {
            discard;
        }
    }
    if BLENDED {
        return saturate(coverage(alpha));
    }
    return 1.0;
}

fn uv_of(in: Fragment, which: f32) -> vec2f {
    if SECOND_UV {
        return mix(in.uv.xy, in.uv.zw, which);
    }
    return in.uv.xy;
}

fn overlay(under: vec3f, painted: vec4f, index: i32, position: vec3f) -> vec3f {
    var layer = painted;
    var weight = actor.complexion_weights[index];
    if actor.weeping[index] >= 0.0 {
        let offset = (position - actor.eyes.xyz) / actor.eyes.w;
        let place = vec2f(dot(offset, actor.head_left.xyz), -dot(offset, actor.head_up.xyz));
        layer = running_tears(painted, place, actor.weeping[index]);
        // Even a few tears are wholly wet.
        weight = 1.0 - (1.0 - weight) * (1.0 - weight) * (1.0 - weight);
    }
    return mix(under, linear_from_srgb(layer.rgb), layer.a * weight);
}

// The tangents come from how the UVs change across the screen, so a mesh needs none of its own.
fn bumped(normal: vec3f, position: vec3f, uv: vec2f) -> vec3f {
    let bump = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    let across_y = cross(dpdy(position), normal);
    let across_x = cross(normal, dpdx(position));
    let along_u = across_y * dpdx(uv).x + across_x * dpdy(uv).x;
    let along_v = across_y * dpdx(uv).y + across_x * dpdy(uv).y;
    let size = inverseSqrt(max(max(dot(along_u, along_u), dot(along_v, along_v)), 1e-36));
    let scale = size * sign(dot(dpdx(position), across_y)) * material.factors.z;
    // In glTF, green points up the image, against v.
    return normalize((along_u * bump.x - along_v * bump.y) * scale + normal * max(bump.z, 0.05));
}

@fragment
fn shade(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let texel = base(in.uv.xy);
    var p: Point;
    p.albedo = linear_from_srgb(texel.rgb) * material.base_colour.rgb;
    if COMPLEXIONS {
        p.albedo = overlay(p.albedo, textureSample(complexion_0, base_sampler, in.uv.xy), 0, in.position);
        p.albedo = overlay(p.albedo, textureSample(complexion_1, base_sampler, in.uv.xy), 1, in.position);
        p.albedo = overlay(p.albedo, textureSample(complexion_2, base_sampler, in.uv.xy), 2, in.position);
        p.albedo = overlay(p.albedo, textureSample(complexion_3, base_sampler, in.uv.xy), 3, in.position);
    }
    // Vertex colours are often baked shade, which lies on a complexion too. Multisampling extrapolates them past slivers.
    p.albedo *= saturate(in.colour.rgb);
    if UNLIT {
        return vec4f(for_target(srgb_from_linear(p.albedo)), cover(texel.a * in.colour.a));
    }

    p.position = in.position;
    p.smooth_normal = normalize(in.normal.xyz);
    if DOUBLE_SIDED {
        // Hair stands for a volume, whose normal is the same from either side.
        let flip = select(!front, dot(in.normal.xyz, studio.eye.xyz - in.position) < 0.0, HAIR);
        p.smooth_normal *= select(1.0, -1.0, flip);
    }
    p.visible = in.normal.w;
    if !SHADOW_AT_VERTICES {
        p.visible = key_visibility(in.position, p.smooth_normal);
    }
    p.normal = p.smooth_normal;
    if NORMAL_MAP {
        p.normal = bumped(p.smooth_normal, in.position, uv_of(in, material.uv_sets.y));
    }
    p.metal = material.factors.x;
    p.roughness = material.factors.y;
    if METAL_ROUGH_MAP {
        let factors = textureSample(metal_rough_map, metal_rough_sampler, uv_of(in, material.uv_sets.x));
        p.metal *= factors.b;
        p.roughness *= factors.g;
    }
    p.openness = 1.0;
    if OCCLUSION_MAP {
        p.openness = mix(1.0, textureSample(occlusion_map, occlusion_sampler, uv_of(in, material.uv_sets.z)).r, material.factors.w);
    }
    p.head_left = actor.head_left.xyz;
    p.head_up = actor.head_up.xyz;

    var emitted = material.emissive.rgb;
    if EMISSIVE_MAP {
        emitted *= linear_from_srgb(textureSample(emissive_map, emissive_sampler, uv_of(in, material.uv_sets.w)).rgb);
    }
    return vec4f(for_target(srgb_from_linear(tone_map(light(p) + emitted))), cover(texel.a * in.colour.a));
}
