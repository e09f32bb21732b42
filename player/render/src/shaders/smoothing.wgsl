// Blurs along edges, after the idea of Timothy Lottes's FXAA.
//
// A pixel needs its eight neighbours. It reads the three that lie outward from its block of two by two, and has the rest
// from that block by way of derivatives. The filter is the same in a mirror, so outward counts as right and down.

@group(0) @binding(0) var rough: texture_2d<f32>;

struct Covered {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) last: vec2f,
}

@vertex
fn cover(@location(0) rectangle: vec4f, @builtin(vertex_index) index: u32) -> Covered {
    return Covered(rectangle_corner(rectangle, index), vec2f(textureDimensions(rough)) - 0.5);
}

@fragment
fn finish(in: Covered) -> @location(0) vec4f {
    let outward = fract(in.pixel.xy * 0.5) * 4.0 - 2.0;
    let own = vec2i(min(in.pixel.xy, in.last));
    let next = vec2i(clamp(in.pixel.xy + outward, vec2f(0.5), in.last));
    let middle = textureLoad(rough, own, 0);
    let right = textureLoad(rough, vec2i(next.x, own.y), 0);
    let down = textureLoad(rough, vec2i(own.x, next.y), 0);
    let down_right = textureLoad(rough, next, 0);
    let left = middle - outward.x * dpdxFine(middle);
    let down_left = down - outward.x * dpdxFine(down);
    let up = middle - outward.y * dpdyFine(middle);
    let up_right = right - outward.y * dpdyFine(right);
    let up_left = left - outward.y * dpdyFine(left);

    // Four times the differences between the pixel's corners, each of which is the mean of four pixels.
    let falling = (right - left) + (down - up) + (down_right - up_left);
    let rising = (right - left) - (down - up) + (up_right - down_left);
    // Changes of colour and alpha count too: clothes are often as bright as the backdrop, and hair as dark as none.
    let steeper = select(rising, falling, dot(falling, falling) > dot(rising, rising));
    let sides = select(vec4f(-0.7, -1.0, -0.4, -1.0), vec4f(0.7, 1.0, 0.4, 1.0), steeper > vec4f(0.0));
    let slope = vec2f(dot(falling + rising, sides), dot(falling - rising, sides));
    let steepness = max(length(slope), 1e-6);
    // Nearly level and nearly upright edges have the longest steps. Faint ones are texture, and stay sharp.
    let along = abs(slope.yx) * (1.0 / steepness);
    let reach = along * (mix(1.3, 0.55, 2.0 * along.x * along.y) * saturate(steepness * 3.5 - 0.8));

    // The sum of two bilinear samples, that far each way along the edge.
    let far = min(reach, vec2f(1.0));
    let near = 1.0 - far;
    let diagonal = select(down_right + up_left, up_right + down_left, slope.x * slope.y > 0.0);
    let blurred = (left + right) * (far.x * near.y) + (up + down) * (near.x * far.y) + diagonal * (far.x * far.y);
    return middle * (0.3 + 0.7 * near.x * near.y) + blurred * 0.35;
}
