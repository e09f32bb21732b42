// A round room, traced for each pixel. Lengths are metres in the room's own space, and colours are linear. The room's
// own file gives its `wall` and its `ground`, the colour `OUTSIDE` it, and the `SOFTNESS` that is added to all blur.
//
// Every pattern takes `blur`, the radius that one pixel sees of it. That smooths edges, and gives depth of field and the
// floor's soft reflection without a second sample.

struct Lens {
    // And in w, the distance that is in focus.
    eye: vec4f,
    // As in `Studio`. The w of the first is the angle of half a pixel.
    ray: array<vec4f, 3>,
}

@group(0) @binding(0) var<uniform> lens: Lens;

const RADIUS = 7.0;
// Of the wall. The stage's is the origin.
const MIDDLE = vec2f(0.0, 1.5);
// The wall repeats six times.
const BAY = 7.3303829;
const APERTURE = 0.017;

fn edge(x: f32, blur: f32) -> f32 {
    let t = saturate(0.5 + 0.5 * x / blur);
    return t * t * (3.0 - 2.0 * t);
}

fn band(x: f32, half_width: f32, blur: f32) -> f32 {
    return edge(x + half_width, blur) - edge(x - half_width, blur);
}

fn glow(x: f32, reach: f32) -> f32 {
    let fall = 1.0 / (1.0 + x * x / (reach * reach));
    return fall * fall;
}

// Bars that cover `share` of each `period`.
fn bars(x: f32, period: f32, share: f32, blur: f32) -> f32 {
    let sharp = edge((0.5 * share - abs(fract(x / period) - 0.5)) * period, blur);
    return mix(sharp, share, saturate(2.2 * blur / period - 0.35));
}

fn random(cell: vec2f) -> vec3f {
    let bits = vec2u(vec2i(cell) + 4096);
    var h = (bits.x * 0x9e3779b1u) ^ (bits.y * 0x85ebca6bu);
    h = (h ^ (h >> 15u)) * 0x2c1b3c6du;
    h ^= h >> 13u;
    return vec3f(vec3i((vec3u(h) >> vec3u(0u, 10u, 20u)) & vec3u(1023u))) / 1023.0;
}

fn rectangle(p: vec2f, half: vec2f, blur: f32) -> f32 {
    return band(p.x, half.x, blur) * band(p.y, half.y, blur);
}

// From 0 to 1, and smooth over a unit.
fn noise(p: vec2f) -> f32 {
    let cell = floor(p);
    let t = smoothstep(vec2f(0.0), vec2f(1.0), p - cell);
    let lower = mix(random(cell).x, random(cell + vec2f(1.0, 0.0)).x, t.x);
    return mix(lower, mix(random(cell + vec2f(0.0, 1.0)).x, random(cell + 1.0).x, t.x), t.y);
}

// The shade of a wooden floor, about 1. Its boards run toward the camera.
fn boards(p: vec2f, blur: f32) -> f32 {
    let board = floor(p.x / 0.19);
    let tone = random(vec2f(board, floor(p.y / 1.9 + 7.0 * random(vec2f(board, 1.0)).y))).x - 0.5;
    return 1.0 + (0.24 * tone + 0.1 * noise(p * vec2f(45.0, 1.5)) - 0.05) * saturate(1.0 - 3.0 * blur);
}

struct Traced {
    @builtin(position) pixel: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn aim(@builtin(vertex_index) index: u32) -> Traced {
    let clip = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Traced(vec4f(clip, 0.0, 1.0), lens.ray[0].xyz * clip.x + lens.ray[1].xyz * clip.y + lens.ray[2].xyz);
}

fn blur_at(distance: f32) -> f32 {
    return 1.3 * lens.ray[0].w * distance + APERTURE * abs(distance - lens.eye.w) / lens.eye.w;
}

@fragment
fn trace(in: Traced) -> @location(0) vec4f {
    let ray = normalize(in.ray);
    let eye = vec3f(lens.eye.x, max(lens.eye.y, 0.05), lens.eye.z);

    // The far side of the wall, so that a camera outside looks in.
    let start = eye.xz - MIDDLE;
    let level = max(dot(ray.xz, ray.xz), 1e-6);
    let nearest = -dot(start, ray.xz) / level;
    let chord = nearest * nearest - (dot(start, start) - RADIUS * RADIUS) / level;
    let to_wall = max(nearest + sqrt(max(chord, 0.0)), 0.0);
    let hit = start + ray.xz * to_wall;
    let height = eye.y + ray.y * to_wall;
    let is_inside = saturate(chord * level * 0.5) * saturate(to_wall);

    // A ray that meets the wall below the floor meets its mirror image.
    let below = max(-height, 0.0);
    let along = atan2(hit.x, -hit.y) * RADIUS;
    let seen = mix(OUTSIDE, wall(vec2f(along, abs(height)), blur_at(to_wall) + SOFTNESS + 0.13 * below), is_inside);

    let down = max(-ray.y, 1e-4);
    let to_floor = eye.y / down;
    let spot = eye.xz + ray.xz * to_floor;
    // Circles on the floor are foreshortened most where they cross the line of sight.
    let crossing = abs(dot(spot, ray.xz)) / max(length(spot), 1e-3);
    let own = ground(spot, blur_at(to_floor) * (1.0 + crossing * (0.8 / down - 1.0)));
    let mirror = own.a * (0.1 + 0.42 * glow(down, 0.45)) / (1.0 + 0.35 * below);
    let floor = own.rgb * mix(0.25, 1.0, glow(max(length(spot - MIDDLE) - RADIUS, 0.0), 1.0)) + seen * mirror;
    let colour = mix(seen, floor, edge(-height, blur_at(to_wall) + 1e-4) * step(ray.y, 0.0));

    // Bright lights roll off toward white. A pattern of one step hides the bands that 8 bits would leave.
    let over = max(max(colour.r, max(colour.g, colour.b)) - 0.7, 0.0);
    let rolled = min((colour + 0.25 * over) / (1.0 + over), vec3f(1.0));
    let dither = fract(dot(in.pixel.xy, vec2f(0.7548777, 0.5698403))) - 0.5;
    return vec4f(srgb_from_linear(max(rolled, vec3f(0.0))) + dither / 255.0, 1.0);
}
