// VRM's MToon. The usual light is white and nothing is tone-mapped, so that the author's two colours show as painted.
// The shade's map is bound as `metal_rough_map` and the matcap as `occlusion_map`. Vertex colours are ignored.

override TOON_RIM = false;
override SHIFT_MAP = false;
override RIM_MAP = false;
override WIDTH_MAP = false;

// What is nearer than this, in metres, casts no shadow: a drawn face has none from its nose or its fringe.
const TOON_SHADOW_GAP = 0.07;

struct Toon {
    // And which UV its map reads.
    shade: vec4f,
    // The shift, the factor on its map, and the steepness of the border.
    border: vec4f,
    // And the rim's lift.
    matcap: vec4f,
    // And its power.
    rim: vec4f,
    // And how far the surface tints it.
    outline: vec4f,
    // In metres, and in heights of the picture.
    width: vec4f,
    // Which UV the three maps below read.
    uv_sets: vec4f,
}

@group(1) @binding(11) var<uniform> toon: Toon;
@group(1) @binding(12) var shift_map: texture_2d<f32>;
@group(1) @binding(13) var rim_map: texture_2d<f32>;
@group(1) @binding(14) var width_map: texture_2d<f32>;

fn toon_uv(uvs: vec4f, which: f32) -> vec2f {
    return mix(uvs.xy, uvs.zw, which);
}

// How much of the base colour shows, against the shade's.
fn toon_light(in: Fragment, normal: vec3f) -> f32 {
    var shift = toon.border.x;
    if SHIFT_MAP {
        shift += toon.border.y * textureSample(shift_map, base_sampler, toon_uv(in.uv, toon.uv_sets.x)).r;
    }
    let light = saturate((dot(normal, to_key()) + shift) * toon.border.z + 0.5);
    if EYE || MOUTH || BLENDED {
        return light;
    }
    let visible = key_visibility(in.in_shadow_map - vec4f(0.0, 0.0, TOON_SHADOW_GAP * studio.shadow.w, 0.0), normal, in.place.xy);
    return light * ramp(0.2, 0.8, visible);
}

fn toon_glow(in: Fragment, normal: vec3f) -> vec3f {
    let view = unit(in.to_eye);
    var glow = vec3f(0.0);
    if OCCLUSION_MAP {
        let right = normalize(vec3f(view.z, 0.0, -view.x) + vec3f(1e-6, 0.0, 0.0));
        let uv = 0.5 + 0.495 * vec2f(dot(right, normal), -dot(cross(view, right), normal));
        glow = toon.matcap.rgb * linear_from_srgb(textureSample(occlusion_map, occlusion_sampler, uv).rgb);
    }
    if TOON_RIM {
        glow += toon.rim.rgb * pow(clamp(1.0 - dot(normal, view) + toon.matcap.w, 1e-6, 1.0), toon.rim.w);
    }
    if RIM_MAP {
        glow *= linear_from_srgb(textureSample(rim_map, base_sampler, toon_uv(in.uv, toon.uv_sets.y)).rgb);
    }
    if EMISSIVE_MAP {
        let uv = toon_uv(in.uv, material.uv_sets.w);
        return glow + material.emissive.rgb * linear_from_srgb(textureSample(emissive_map, emissive_sampler, uv).rgb);
    }
    return glow + material.emissive.rgb;
}

@fragment
fn shade_toon(in: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let texel = base(in.uv.xy);
    var normal = normalize(in.normal.xyz);
    if DOUBLE_SIDED {
        normal *= select(-1.0, 1.0, front);
    }
    if NORMAL_MAP {
        normal = bumped(in, normal, toon_uv(in.uv, material.uv_sets.y));
    }
    let plain = linear_from_srgb(texel.rgb) * material.base_colour.rgb * (1.0 + actor.colour_morph.rgb);
    var shade = toon.shade.rgb;
    if METAL_ROUGH_MAP {
        let uv = toon_uv(in.uv, toon.shade.w);
        shade *= linear_from_srgb(textureSampleBias(metal_rough_map, metal_rough_sampler, uv, -0.5).rgb);
    }
    var lit = plain;
    if COMPLEXIONS {
        let tinted = with_complexions(in, lit);
        lit = mix(tinted.rgb, vec3f(0.85, 0.93, 1.0), 0.25 * tinted.a);
        shade *= (lit + 0.01) / (plain + 0.01);
    }
    let colour = mix(shade, lit, toon_light(in, normal)) * exposure() + toon_glow(in, normal);
    return vec4f(for_target(srgb_from_linear(saturate(colour))), cover(coverage(texel.a * material.base_colour.a)));
}

struct Hull {
    @builtin(position) place: vec4f,
    // And how much of the line's width is left.
    @location(0) uv: vec3f,
    // The y and w of clip space, and the line's width as a difference in that y.
    @location(1) height: vec3f,
}

@vertex
fn place_outline(in: Vertex) -> Hull {
    var share = 1.0;
    if WIDTH_MAP {
        share = textureSampleLevel(width_map, base_sampler, toon_uv(in.uv, toon.uv_sets.z), 0.0).g;
    }
    let depth = (studio.clip_from_world * vec4f(in.position, 1.0)).w;
    let picture_height = 2.0 * length(studio.ray[1].xyz) * max(depth, 0.0);
    let width = share * (toon.width.x + toon.width.y * picture_height);
    let position = in.position + normalize(vertex_normal(in)) * width;
    let place = studio.clip_from_world * vec4f(position, 1.0);
    return Hull(place, vec3f(in.uv.xy, share), vec3f(place.yw, width / length(studio.ray[1].xyz)));
}

@fragment
fn shade_outline(in: Hull) -> @location(0) vec4f {
    let texel = base(in.uv.xy);
    let pixels = in.height.z / (in.height.y * max(abs(dpdy(in.height.x / in.height.y)), 1e-6));
    // Without any width, the hull would paint over the back of a double-sided surface.
    if coverage(texel.a * material.base_colour.a) < 0.6 || in.uv.z < 0.01 {
        discard;
    }
    let surface = linear_from_srgb(texel.rgb) * material.base_colour.rgb;
    let line = saturate(toon.outline.rgb * mix(vec3f(1.0), surface, toon.outline.w));
    // A line narrower than a pixel would break into specks, so it pales toward the surface.
    let colour = mix(srgb_from_linear(surface) * 0.88, srgb_from_linear(line), saturate(pixels));
    return vec4f(for_target(colour), 1.0);
}
