// A bright office: a sage wall with a sideboard behind whoever stands in the middle, and windows onto trees.

const OUTSIDE = vec3f(0.42, 0.42, 0.4);
const SOFTNESS = 0.022;
const PLASTER = vec3f(0.56, 0.54, 0.5);
const OAK = vec3f(0.36, 0.22, 0.11);
// Half the width of the wall between two windows.
const PANEL = 1.75;

// Trees under a pale sky.
fn garden(p: vec2f, blur: f32) -> vec3f {
    let leaves = 0.6 * noise(p * 1.6) + 0.4 * noise(p * 4.3);
    let sky = mix(vec3f(0.86, 0.89, 0.88), vec3f(0.6, 0.75, 0.93), edge(p.y - 2.6, 1.2));
    let green = mix(vec3f(0.16, 0.28, 0.12), vec3f(0.56, 0.68, 0.36), noise(p * 3.1 + 9.0) * (0.45 + 0.3 * p.y));
    return mix(sky, green, 0.85 * edge(0.5 + 2.1 * leaves - p.y, 0.22 + blur));
}

// A print in a thin frame.
fn hang(behind: vec3f, p: vec2f, ink: vec3f, blur: f32) -> vec3f {
    let half = vec2f(0.27, 0.36);
    var print = mix(vec3f(0.66, 0.63, 0.57), ink, edge(0.15 - length(p - vec2f(0.02, 0.04)), blur));
    print = mix(print, ink * 0.35 + 0.05, rectangle(p + vec2f(0.0, 0.16), vec2f(0.17, 0.045), blur));
    let shaded = behind * (1.0 - 0.3 * rectangle(p - vec2f(0.025, -0.03), half, blur + 0.03));
    return mix(mix(shaded, OAK * 0.5, rectangle(p, half, blur)), print, rectangle(p, half - 0.025, blur));
}

// A fan of leaves in a pot that stands at the origin.
fn plant(behind: vec3f, p: vec2f, blur: f32) -> vec3f {
    var colour = behind;
    for (var leaf = 0; leaf < 9; leaf++) {
        let dice = random(vec2f(f32(leaf), 5.0));
        let angle = (f32((leaf * 4) % 9) - 4.0) * 0.23;
        let way = vec2f(sin(angle), cos(angle));
        let reach = 0.3 + 0.28 * dice.x * way.y;
        let along = dot(p - vec2f(0.0, 0.16), way) / reach;
        let aside = dot(p - vec2f(0.0, 0.16), vec2f(way.y, -way.x)) - 0.12 * angle * along * along;
        let cover = band(aside, max(0.17 * along * (1.0 - along), 0.0), blur);
        colour = mix(colour, mix(vec3f(0.02, 0.065, 0.025), vec3f(0.09, 0.19, 0.05), dice.y), cover);
    }
    return mix(colour, vec3f(0.66, 0.64, 0.6) * (1.0 - 1.5 * p.x), rectangle(p - vec2f(0.0, 0.1), vec2f(0.095, 0.1), blur));
}

// `p` is along the wall from the middle of the back, and up.
fn wall(p: vec2f, blur: f32) -> vec3f {
    let q = vec2f((fract(p.x / BAY + 0.5) - 0.5) * BAY, p.y);
    let x = abs(q.x);

    // Daylight comes from the windows on both sides.
    var colour = vec3f(0.2, 0.265, 0.255) * (0.8 + 0.45 * glow(PANEL - x, 1.1) + 0.25 * glow(q.y - 1.9, 1.6));
    colour = hang(colour, q - vec2f(1.15, 1.75), vec3f(0.55, 0.26, 0.12), blur);
    colour *= 1.0 - 0.4 * rectangle(q - vec2f(0.0, 0.25), vec2f(1.5, 0.42), blur + 0.07);
    let doors = OAK * (0.75 + 0.55 * q.y) * mix(0.45, 1.0, bars(q.x, 0.73, 0.975, blur));
    colour = mix(colour, doors, rectangle(q - vec2f(0.0, 0.4), vec2f(1.46, 0.24), blur));
    colour = mix(colour, OAK * 0.2, rectangle(vec2f(x - 1.3, q.y - 0.08), vec2f(0.025, 0.09), blur));
    colour = mix(colour, vec3f(0.62, 0.6, 0.56), rectangle(q - vec2f(1.05, 0.68), vec2f(0.19, 0.04), blur));
    colour = plant(colour, q - vec2f(-1.1, 0.64), blur);

    let from_window = 0.5 * BAY - x;
    let frames = max(bars(from_window + 0.6, 1.2, 0.045, blur), band(q.y - 2.5, 0.02, blur));
    let window = mix(garden(p, blur), vec3f(0.1, 0.105, 0.11), frames);
    let glazed = mix(PLASTER, window, rectangle(vec2f(from_window, q.y - 1.68), vec2f(0.5 * BAY - PANEL - 0.17, 1.4), blur));
    colour = mix(colour, glazed, edge(x - PANEL, blur));
    return mix(colour, PLASTER * (0.75 + 0.3 * glow(q.y - 3.2, 1.5)), edge(q.y - 3.2, blur));
}

// The floor's own colour, and in alpha how much it mirrors.
fn ground(p: vec2f, blur: f32) -> vec4f {
    return vec4f(vec3f(0.4, 0.31, 0.22) * boards(p, blur) * (0.7 + 0.35 * glow(length(p), 6.0)), 0.5);
}
