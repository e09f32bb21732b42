// Stretches a smaller image over the picture: the traced studio, or a stage of less than full resolution.

@group(0) @binding(0) var small: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

struct Stretched {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn stretch(@builtin(vertex_index) index: u32) -> Stretched {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Stretched(vec4f(corner * 2.0 - 1.0, 0.0, 1.0), vec2f(corner.x, 1.0 - corner.y));
}

@fragment
fn enlarge(in: Stretched) -> @location(0) vec4f {
    let texel = textureSampleLevel(small, bilinear, in.uv, 0.0);
    return vec4f(for_target(texel.rgb), texel.a);
}
