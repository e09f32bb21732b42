// An image or a video's frame on a canvas: unlit, in its own colours, and on plain paper where it is clear or does not reach.

struct Fit {
    // Takes the canvas's UV to the picture's: a factor, then an offset.
    uv: vec4f,
    paper: vec4f,
}

@group(1) @binding(0) var<uniform> fit: Fit;
@group(1) @binding(1) var picture: texture_2d<f32>;
@group(1) @binding(2) var picture_sampler: sampler;

struct OnCanvas {
    @builtin(position) place: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) paper: f32,
}

@vertex
fn place_canvas(@location(0) position: vec3f, @location(2) uv: vec4f) -> OnCanvas {
    return OnCanvas(studio.clip_from_world * vec4f(position, 1.0), uv.xy * fit.uv.xy + fit.uv.zw, fit.paper.x);
}

@fragment
fn show_picture(in: OnCanvas) -> @location(0) vec4f {
    let texel = textureSampleBias(picture, picture_sampler, in.uv, -0.3);
    let is_inside = all(abs(in.uv - 0.5) < vec2f(0.502));
    return vec4f(for_target(mix(vec3f(in.paper), texel.rgb, select(0.0, texel.a, is_inside))), 1.0);
}
