// Mixes each pixel at an edge with its neighbour across that edge, as `silhouettes.rs` has worked out.

@group(0) @binding(0) var rough: texture_2d<f32>;
@group(0) @binding(1) var blends: texture_2d<u32>;

// The blend of a pixel that takes a little of all four neighbours, and how much of each.
const SOFT = 1u;
const SOFT_SHARE = 0.14;

struct Covered {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) last: vec2f,
}

@vertex
fn cover(@location(0) rectangle: vec4f, @builtin(vertex_index) index: u32) -> Covered {
    return Covered(rectangle_corner(rectangle, index), vec2f(textureDimensions(rough)) - 0.5);
}

// It reads the two neighbours that lie outward from its quad, and has the other two by way of derivatives.
@fragment
fn finish(in: Covered) -> @location(0) vec4f {
    let outward = fract(in.pixel.xy * 0.5) * 4.0 - 2.0;
    let own = vec2i(min(in.pixel.xy, in.last));
    let next = vec2i(clamp(in.pixel.xy + outward, vec2f(0.5), in.last));
    let middle = textureLoad(rough, own, 0);

    let blend = textureLoad(blends, own, 0).r;
    // Left, right, up and down.
    let shares = select(vec4f(0.0), vec4f(f32(blend >> 2u) / 64.0), vec4u(blend & 3u) == vec4u(0u, 1u, 2u, 3u)) + select(0.0, SOFT_SHARE, blend == SOFT);
    let outer = select(shares.xz, shares.yw, outward > vec2f(0.0));
    let inner = (shares.xz + shares.yw - outer) * outward;
    let across = (textureLoad(rough, vec2i(next.x, own.y), 0) - middle) * outer.x - dpdxFine(middle) * inner.x;
    let down = (textureLoad(rough, vec2i(own.x, next.y), 0) - middle) * outer.y - dpdyFine(middle) * inner.y;
    return middle + across + down;
}
