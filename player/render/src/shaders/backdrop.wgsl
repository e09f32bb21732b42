// A seamless photographer's backdrop: a floor that melts into a wall, with a glow behind the subject. Colours are sRGB.

const WALL_EDGE = vec3f(0.215, 0.265, 0.335);
const WALL_GLOW = vec3f(0.435, 0.500, 0.570);
const FLOOR = vec3f(0.590, 0.605, 0.630);

struct Backdrop {
    @builtin(position) pixel: vec4f,
    @location(0) ray: vec3f,
    @location(1) from_glow: vec2f,
}

@vertex
fn backdrop_corner(@builtin(vertex_index) index: u32) -> Backdrop {
    let clip = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    let ray = studio.ray[0].xyz * clip.x + studio.ray[1].xyz * clip.y + studio.ray[2].xyz;
    return Backdrop(vec4f(clip, 0.0, 1.0), ray, (clip - vec2f(0.0, 0.1)) * vec2f(0.95, 0.6));
}

@fragment
fn backdrop(in: Backdrop) -> @location(0) vec4f {
    let glow = 1.0 / (1.0 + dot(in.from_glow, in.from_glow));
    var colour = mix(WALL_EDGE, WALL_GLOW, glow * glow);

    // The pool of light on the floor grows with the camera's distance, and has faded out by the horizon.
    let on_floor = studio.eye.xz - in.ray.xz * (max(studio.eye.y, 0.4) / min(in.ray.y, -1e-4)) - studio.focus.xz;
    let to_focus = studio.focus.xyz - studio.eye.xyz;
    let pool = 1.0 / (1.0 + dot(on_floor, on_floor) / (5.0 + 0.2 * dot(to_focus, to_focus)));
    colour = mix(colour, FLOOR, pool * pool * (0.45 + 0.45 * glow));

    // A pattern of half a step hides the bands that 8 bits would leave.
    let dither = fract(dot(in.pixel.xy, vec2f(0.7548777, 0.5698403))) - 0.5;
    return vec4f(for_target(colour + dither / 255.0), 1.0);
}

