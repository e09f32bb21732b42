// A television studio: video walls that show a city, piers and wooden slats, round a platform on a glossy floor.

const VIDEO_HALF_WIDTH = 2.4;
const PIER = 0.24;
const SILL = 0.32;
const LINTEL = 3.1;
const PLATFORM = 2.7;

const NAVY = vec3f(0.008, 0.014, 0.032);
const WARM = vec3f(1.0, 0.66, 0.36);
const ICE = vec3f(0.2, 0.55, 1.0);
const OUTSIDE = NAVY * 0.35;
const SOFTNESS = 0.0;

// A strip of light with its halo. It stays bright out of focus, as one that overexposes would.
fn strip(x: f32, half_width: f32, blur: f32) -> f32 {
    return (1.6 + 18.0 * min(blur, 0.06)) * band(x, half_width, blur) + 0.014 / (0.1 + blur) * glow(x, 0.1 + blur);
}

// How much of the pixel a row of towers covers. They are lower behind whoever stands in the middle.
fn towers(p: vec2f, width: f32, low: f32, range: f32, blur: f32) -> f32 {
    let gap = round(p.x / width);
    let dice = vec2f(random(vec2f(gap - 1.0, low * 100.0)).x, random(vec2f(gap, low * 100.0)).x);
    let roofs = low + range * dice * dice * (0.4 + 0.6 * saturate(abs(gap + vec2f(-0.5, 0.5)) * width * 0.8));
    let side = edge(p.x - gap * width, min(blur, 0.5 * width));
    return mix(edge(roofs.x - p.y, blur), edge(roofs.y - p.y, blur), side);
}

// Lamps of the city, which open into discs when out of focus.
fn lamps(p: vec2f, spacing: f32, blur: f32) -> vec3f {
    let cell = floor(p / spacing);
    let dice = random(cell);
    let radius = clamp(blur, 0.011, 0.3 * spacing);
    let place = (cell + 0.5 + (dice.xy - 0.5) * 0.3) * spacing;
    let disc = edge(radius - distance(p, place), 0.3 * radius + 0.003);
    let is_lit = step(place.y + 1.1 * dice.z, 1.4);
    return mix(WARM, vec3f(0.6, 0.8, 1.0), step(0.72, fract(dice.x * 9.0))) * disc * is_lit * (0.4 + dice.y) * 0.006 / (blur + 0.004);
}

// What the video walls show: a city at dusk.
fn city(p: vec2f, blur: f32) -> vec3f {
    var colour = mix(vec3f(0.13, 0.25, 0.5), vec3f(0.025, 0.075, 0.25), edge(p.y - 2.7, 1.2));
    colour = mix(colour, vec3f(0.62, 0.42, 0.42), 0.8 * glow(p.y - 0.95, 0.75));
    colour = mix(colour, vec3f(0.13, 0.19, 0.38), 0.7 * towers(p, 0.17, 1.05, 0.95, blur));
    let near = towers(p, 0.26, 0.72, 1.15, blur);
    let pane = vec2f(0.052, 0.064);
    let is_lit = mix(step(0.7, random(floor(p / pane)).z), 0.3, saturate(blur * 30.0 - 0.3));
    let windows = is_lit * bars(p.x, pane.x, 0.55, blur) * bars(p.y, pane.y, 0.4, blur);
    colour = mix(colour, vec3f(0.035, 0.075, 0.19) + WARM * windows * 0.4, near);
    return colour + lamps(p, 0.31, blur) + lamps(p + vec2f(7.1, -0.13), 0.23, blur);
}

// `p` is along the wall from the middle of the back, and up.
fn wall(p: vec2f, blur: f32) -> vec3f {
    let x = abs(fract(p.x / BAY + 0.5) - 0.5) * BAY;
    let from_pier = x - VIDEO_HALF_WIDTH - 0.5 * PIER;

    // Lamps in the sill throw fans of light along the slats.
    let from_lamp = (fract((0.5 * BAY - x) / 0.68 + 0.5) - 0.5) * 0.68;
    let rise = max(p.y - SILL, 0.0);
    let fan = mix(glow(from_lamp, 0.12 + 0.55 * rise + blur), 0.6, saturate(rise * 1.1));
    // At the height of heads the light is cool, which sets off every skin and hair.
    let light = vec3f(2.6, 1.55, 0.6) * fan * glow(rise, 0.95) + vec3f(0.22, 0.7, 2.5) * (0.06 + glow(LINTEL - p.y, 2.4));
    let tone = 1.0 + (random(vec2f(floor(x / 0.125), 3.0)).x - 0.5) * 0.35 * saturate(1.0 - blur * 14.0);
    let slats = vec3f(0.3, 0.22, 0.15) * light * mix(0.2, tone, bars(x, 0.125, 0.66, blur));

    var colour = mix(city(p, blur), slats, edge(from_pier, min(blur, 0.4)));
    colour = mix(colour, NAVY * 1.5, band(from_pier, 0.5 * PIER, blur));
    colour += vec3f(1.0, 0.8, 0.58) * strip(from_pier, 0.014, blur);

    // Overhead, a truss and its lamps stand out faintly from the dark.
    let lamp = length(vec2f((fract(p.x / (BAY / 5.0)) - 0.5) * BAY / 5.0, p.y - 3.95));
    let zigzag = abs(fract(p.x / (BAY / 16.0)) - 0.5) * 0.6 - (p.y - 4.2);
    let truss = band(abs(p.y - 4.35) - 0.15, 0.022, blur) + band(zigzag, 0.016, blur) * band(p.y - 4.35, 0.15, blur);
    var dark = NAVY * (0.35 + 1.5 * glow(p.y - LINTEL, 1.4) + 1.5 * glow(p.y, 0.6) + 2.5 * min(truss, 1.0));
    dark += vec3f(0.8, 0.88, 1.0) * (1.5 * edge(0.06 - lamp, blur + 0.02) * 0.06 / (0.06 + blur) + 0.12 * glow(lamp, 0.22));
    colour = mix(dark, colour, band(p.y - 0.5 * (SILL + LINTEL), 0.5 * (LINTEL - SILL), blur));
    return colour + ICE * (strip(p.y - 0.1, 0.012, blur) + strip(p.y - LINTEL - 0.16, 0.016, blur));
}

// The floor's own colour, and in alpha how much it mirrors.
fn ground(p: vec2f, blur: f32) -> vec4f {
    let r = length(p);
    let on_platform = edge(PLATFORM - r, blur);
    var platform = mix(vec3f(0.075, 0.095, 0.14), vec3f(0.27, 0.29, 0.34), glow(r, 2.9));
    platform *= 1.0 - 0.25 * band(r - 1.75, 0.008, blur) - 0.55 * edge(r - PLATFORM + 0.2, blur);
    let outer = vec3f(0.012, 0.019, 0.038) * (1.0 + 2.0 * glow(r, 5.0));
    return vec4f(mix(outer, platform, on_platform) + ICE * 0.7 * strip(r - PLATFORM, 0.016, blur), mix(1.0, 0.35, on_platform));
}
