// Lays a multisampled sheet, whose colours are premultiplied by their alpha, over the picture.

@group(0) @binding(0) var sheet: texture_multisampled_2d<f32>;

@vertex
fn cover(@location(0) rectangle: vec4f, @builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return rectangle_corner(rectangle, index);
}

@fragment
fn finish(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = vec2i(pixel.xy);
    return 0.25 * (textureLoad(sheet, at, 0) + textureLoad(sheet, at, 1) + textureLoad(sheet, at, 2) + textureLoad(sheet, at, 3));
}
