// Blurs along edges, after the idea of Timothy Lottes's FXAA.

@group(0) @binding(0) var rough: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

struct Covered {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) pixel_size: vec2f,
}

@vertex
fn cover(@location(0) rectangle: vec4f, @builtin(vertex_index) index: u32) -> Covered {
    return Covered(rectangle_corner(rectangle, index), 1.0 / vec2f(textureDimensions(rough)));
}

fn near(in: Covered, offset: vec2f) -> vec3f {
    return textureSampleLevel(rough, bilinear, (in.pixel.xy + offset) * in.pixel_size, 0.0).rgb;
}

@fragment
fn finish(in: Covered) -> @location(0) vec4f {
    // Each corner of the pixel is the mean of the four pixels around it.
    let falling = near(in, vec2f(0.5, 0.5)) - near(in, vec2f(-0.5, -0.5));
    let rising = near(in, vec2f(0.5, -0.5)) - near(in, vec2f(-0.5, 0.5));
    // Changes of colour count too: clothes are often as bright as the backdrop.
    let sides = vec3f(0.7, 1.0, 0.4) * sign(select(rising, falling, dot(falling, falling) > dot(rising, rising)));
    let slope = vec2f(dot(falling + rising, sides), dot(falling - rising, sides));
    let steepness = max(length(slope), 1e-6);
    // Nearly level and nearly upright edges have the longest steps. Faint ones are texture, and stay sharp.
    let along = vec2f(-slope.y, slope.x) / steepness;
    let reach = mix(1.3, 0.55, 2.0 * abs(along.x * along.y)) * saturate(steepness * 14.0 - 0.8);
    let blurred = near(in, along * reach) + near(in, -along * reach);
    return vec4f(mix(textureLoad(rough, vec2i(in.pixel.xy), 0).rgb, blurred * 0.5, 0.7), 1.0);
}
