// Mixes each pixel at an edge with its neighbour across that edge, as `silhouettes.rs` has worked out.

@group(0) @binding(0) var rough: texture_2d<f32>;
@group(0) @binding(1) var blends: texture_2d<u32>;

@vertex
fn cover(@location(0) rectangle: vec4f, @builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return rectangle_corner(rectangle, index);
}

@fragment
fn finish(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let own = vec2i(pixel.xy);
    let blend = textureLoad(blends, own, 0).r;
    let share = f32(blend >> 2u) * (1.0 / 64.0);
    let step = select(0, i32(blend & 1u) * 2 - 1, blend > 3u);
    let neighbour = own + select(vec2i(step, 0), vec2i(0, step), (blend & 2u) != 0u);
    return mix(textureLoad(rough, own, 0), textureLoad(rough, neighbour, 0), share);
}
