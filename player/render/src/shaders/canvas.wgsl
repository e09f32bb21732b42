// An image or a video's frame on a canvas: unlit, in its own colours, and on black where it is clear or does not reach.

// Takes the canvas's UV to the picture's: a factor, then an offset.
@group(1) @binding(0) var<uniform> fit: vec4f;
@group(1) @binding(1) var picture: texture_2d<f32>;
@group(1) @binding(2) var picture_sampler: sampler;

struct OnCanvas {
    @builtin(position) place: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn place_canvas(@location(0) position: vec3f, @location(2) uv: vec4f) -> OnCanvas {
    return OnCanvas(studio.clip_from_world * vec4f(position, 1.0), uv.xy * fit.xy + fit.zw);
}

@fragment
fn show_picture(in: OnCanvas) -> @location(0) vec4f {
    let texel = textureSampleBias(picture, picture_sampler, in.uv, -0.3);
    let is_inside = all(abs(in.uv - 0.5) < vec2f(0.502));
    return vec4f(for_target(texel.rgb * select(0.0, texel.a, is_inside)), 1.0);
}
