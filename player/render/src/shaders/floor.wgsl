// The floor's shadow map holds three darknesses, each blurred more than the last: contact, near and far.

struct Flattened {
    @builtin(position) place: vec4f,
    @location(0) height: f32,
}

@vertex
fn flatten(@location(0) position: vec3f) -> Flattened {
    let on_floor = position.xz + studio.floor_shear.xy * max(position.y, 0.0);
    let uv = (on_floor - studio.floor_region.xy) * studio.floor_shear.z;
    return Flattened(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.5, 1.0), position.y);
}

@fragment
fn darkness(in: Flattened) -> @location(0) vec4f {
    let nearness = saturate(1.0 - abs(in.height) / vec3f(0.09, 0.7, 2.0));
    return vec4f(nearness * vec3f(1.0, nearness.y, 1.0), 0.0);
}

struct OnFloor {
    @builtin(position) place: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn floor_corner(@builtin(vertex_index) index: u32) -> OnFloor {
    let offset = vec2f(f32((0x32u >> index) & 1u), f32((0x2cu >> index) & 1u)) * studio.floor_region.zw;
    let place = studio.floor_region.xy + offset;
    // Just above y = 0, so that a set's own floor gets these shadows too.
    return OnFloor(studio.clip_from_world * vec4f(place.x, 0.002, place.y, 1.0), offset * studio.floor_shear.z);
}

fn shadow_at(in: OnFloor) -> vec4f {
    let light = 1.0 - textureSampleLevel(floor_map, floor_sampler, in.uv, 0.0).rgb * vec3f(0.62, 0.3, 0.3);
    return vec4f(for_target(vec3f(0.03, 0.04, 0.07)), 1.0 - light.x * light.y * light.z);
}

@fragment
fn floor_shadow(in: OnFloor) -> @location(0) vec4f {
    return shadow_at(in);
}

@fragment
fn premultiplied_floor_shadow(in: OnFloor) -> @location(0) vec4f {
    let shadow = shadow_at(in);
    return vec4f(shadow.rgb * shadow.a, shadow.a);
}
