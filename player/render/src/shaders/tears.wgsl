// Makes the painted tracks of the complexion `tears` run: they grow down the cheeks, and drops follow in them.
// Lengths are distances between the pupils.

// Above this, and between the eyes, the picture is sore lids and a red nose, which only fade in.
const TEARS_START = 0.16;
// A second.
const TEARS_SPEED = 0.36;
// From one drop to the next in its track. Much of it lies below the chin, which makes a pause.
const TEARS_APART = 1.5;

struct Tears {
    layer: vec4f,
    // From 0 on dry skin to 1 in a track, and up to 3 in a drop.
    depth: f32,
}

// `place` is from between the eyes, to the left and down. `seconds` is for how long the tears have been running.
fn running_tears(layer: vec4f, place: vec2f, seconds: f32) -> Tears {
    let on_cheek = smoothstep(0.24, 0.32, abs(place.x)) * smoothstep(TEARS_START - 0.04, TEARS_START + 0.04, place.y);
    // Each track has a pace of its own, and a tear hesitates on its way.
    let pace = 1.0 + 0.22 * sin(5.0 * place.x + 0.8);
    let fallen = TEARS_SPEED * (seconds * pace + 0.12 * sin(4.0 * seconds + 3.0 * sign(place.x)));
    let behind = fallen - (place.y - TEARS_START);
    let wet = smoothstep(-0.025, 0.0, behind);

    let from_drop = (fract(behind / TEARS_APART + 0.5) - 0.5) * TEARS_APART - 0.03;
    let track = smoothstep(0.08, 0.75, layer.a) * on_cheek * smoothstep(0.17, 0.27, place.y) * wet;
    let depth = track * (1.0 + 2.0 * exp(-from_drop * from_drop / 0.0016));
    return Tears(vec4f(layer.rgb, layer.a * mix(1.0, 0.6 * wet, on_cheek)), depth);
}

// The light that water of this `depth` mirrors. Its surface bulges, so that some part of it always faces the key light.
// `pixel` is the width of one.
fn tear_glint(depth: f32, pixel: f32, normal: vec3f, view: vec3f) -> f32 {
    let slope = vec2f(dpdx(depth), -dpdy(depth)) * (0.007 / max(pixel, 0.007));
    let surface = unit(normal - vec3f(slope, 0.0) * 1.4);
    let glint = gloss(surface, view, to_key(), 0.02) + 0.3 * gloss(surface, view, to_fill(), 0.03);
    // The whole track shines a little, or it would vanish in any shot but a close-up.
    return saturate(2.0 * depth) * (0.025 + min(0.07 * glint, 0.7)) + 0.12 * saturate(depth - 1.4);
}
