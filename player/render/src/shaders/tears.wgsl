// Makes the painted tracks of the complexion `tears` run: they grow down the cheeks, and drops follow in them.
// Lengths are distances between the pupils.

// Above this, and between the eyes, the picture is sore lids and a red nose, which only fade in.
const TEARS_START = 0.16;
// A second.
const TEARS_SPEED = 0.36;
// From one drop to the next in its track. Much of it lies below the chin, which makes a pause.
const TEARS_APART = 1.5;

// `place` is from between the eyes, to the left and down. `seconds` is for how long the tears have been running.
fn running_tears(layer: vec4f, place: vec2f, seconds: f32) -> vec4f {
    let on_cheek = smoothstep(0.24, 0.32, abs(place.x)) * smoothstep(TEARS_START - 0.04, TEARS_START + 0.04, place.y);
    // Each track has a pace of its own, and a tear hesitates on its way.
    let pace = 1.0 + 0.22 * sin(5.0 * place.x + 0.8);
    let fallen = TEARS_SPEED * (seconds * pace + 0.12 * sin(4.0 * seconds + 3.0 * sign(place.x)));
    let behind = fallen - (place.y - TEARS_START);
    let wet = smoothstep(-0.025, 0.0, behind);

    let from_drop = (fract(behind / TEARS_APART + 0.5) - 0.5) * TEARS_APART - 0.03;
    // The whole track shines, or it would vanish in any shot but a close-up.
    let track = smoothstep(0.12, 0.5, layer.a) * on_cheek * smoothstep(0.24, 0.34, place.y);
    let shine = track * (0.18 + 0.6 * exp(-from_drop * from_drop / 0.0025));
    let alpha = mix(layer.a, 1.0, shine) * mix(1.0, wet, on_cheek);
    return vec4f(mix(layer.rgb, vec3f(0.93, 0.97, 1.0), shine), alpha);
}
