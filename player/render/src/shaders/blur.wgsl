// Blurs the floor's shadow map one way. Each channel has its own width.

@group(0) @binding(0) var source: texture_2d<f32>;

const REACH = 8;
// Standard deviations, in texels.
const WIDTHS = vec3f(1.1, 2.2, 4.0);

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn blur(texel: vec2i, step: vec2i) -> vec4f {
    let last = vec2i(textureDimensions(source)) - 1;
    var sum = vec3f(0.0);
    for (var tap = -REACH; tap <= REACH; tap++) {
        let weights = exp(-0.5 * f32(tap * tap) / (WIDTHS * WIDTHS));
        sum += textureLoad(source, clamp(texel + step * tap, vec2i(0), last), 0).rgb * weights;
    }
    return vec4f(sum / (WIDTHS * 2.5066), 0.0);
}

@fragment
fn across(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return blur(vec2i(pixel.xy), vec2i(1, 0));
}

@fragment
fn down(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return blur(vec2i(pixel.xy), vec2i(0, 1));
}
