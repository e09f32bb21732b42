// Shades the quads that `visibility.rs` has packed, and then puts their colours and depths into the picture.

// As in `deferred.rs`.
const ROW_QUADS = 512u;

// Two texels for each `Fragment` of `visibility.rs`, four of those for each quad.
@group(3) @binding(0) var quads: texture_2d<u32>;
@group(3) @binding(1) var fragment_numbers: texture_2d<u32>;
@group(3) @binding(2) var atlas: texture_2d<f32>;

// `Constants`, from the vertices.
struct Flat {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) eye: vec4f,
    @location(1) @interpolate(flat) right: vec2f,
    @location(2) @interpolate(flat) map_across: vec4f,
    @location(3) @interpolate(flat) map_down: vec4f,
    @location(4) @interpolate(flat) map_depth: vec4f,
    @location(5) @interpolate(flat) uv_morph: vec4f,
    @location(6) @interpolate(flat) tint: vec4f,
    @location(7) @interpolate(flat) factors: vec4f,
    @location(8) @interpolate(flat) head_up: vec4f,
    @location(9) @interpolate(flat) behind: vec3f,
    @location(10) @interpolate(flat) face_across: vec4f,
    @location(11) @interpolate(flat) face_down: vec4f,
}

@vertex
fn cover_atlas(@builtin(vertex_index) index: u32) -> Flat {
    let it = constants();
    let map = it.map_from_world;
    let corner = vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
    return Flat(corner, it.eye, it.right, map[0], map[1], map[2], it.uv_morph, it.tint, it.factors, it.head_up, it.behind, it.face_from_world[0], it.face_from_world[1]);
}

@fragment
fn shade_quads(in: Flat) -> @location(0) vec4f {
    let pixel = vec2u(in.pixel.xy);
    let texel = vec2u((pixel.x >> 1u) * 8u + (pixel.y & 1u) * 4u + (pixel.x & 1u) * 2u, pixel.y >> 1u);
    let first = textureLoad(quads, texel, 0);
    let second = textureLoad(quads, texel + vec2u(1u, 0u), 0);
    let colour = vec3f(vec3i((vec3u(second.z) >> vec3u(0u, 8u, 16u)) & vec3u(255u))) * (1.0 / 255.0);
    let vertex = Vertex(bitcast<vec3f>(first.xyz), second.x, bitcast<vec2f>(vec2u(first.w, second.y)).xyxy, vec4f(colour, 1.0));
    let map = mat3x4f(in.map_across, in.map_down, in.map_depth);
    var fragment = prepare(vertex, Constants(in.eye, in.right, map, in.uv_morph, in.tint, in.factors, in.head_up, in.behind, mat2x4f(in.face_across, in.face_down)));
    fragment.place = vec4f(vec2f(vec2i((vec2u(second.z) >> vec2u(24u, 28u)) & vec2u(15u))) + 0.5, 0.0, 1.0);
    return surface_colour(fragment, (second.x >> 30u) == 1u);
}

@vertex
fn cover_picture(@location(0) rectangle: vec4f, @builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return rectangle_corner(rectangle, index);
}

struct Placed {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn place_fragment(@builtin(position) pixel: vec4f) -> Placed {
    let number = textureLoad(fragment_numbers, vec2i(pixel.xy), 0).r;
    if number == 0u {
        discard;
    }
    let index = max(number, 1u) - 1u;
    let row = index / (4u * ROW_QUADS);
    let in_row = index % (4u * ROW_QUADS);
    let in_atlas = vec2u((in_row >> 2u) * 2u + (index & 1u), 2u * row + ((index >> 1u) & 1u));
    return Placed(textureLoad(atlas, in_atlas, 0), bitcast<f32>(textureLoad(quads, vec2u(2u * in_row + 1u, row), 0).w));
}
