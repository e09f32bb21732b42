// A picture behind the stage. It fills the view undistorted, and what does not fit is cut off on both sides.

// The share of its width and of its height that shows.
@group(0) @binding(0) var<uniform> shown: vec4f;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var picture_sampler: sampler;

struct Covered {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn aim(@builtin(vertex_index) index: u32) -> Covered {
    let clip = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Covered(vec4f(clip, 0.0, 1.0), 0.5 + vec2f(0.5, -0.5) * clip * shown.xy);
}

@fragment
fn trace(in: Covered) -> @location(0) vec4f {
    let texel = textureSampleLevel(picture, picture_sampler, in.uv, 0.0);
    return vec4f(texel.rgb * texel.a, 1.0);
}
