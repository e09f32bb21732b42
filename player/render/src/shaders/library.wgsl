// A reading room at dusk: a dark green wall with two lamps behind whoever stands in the middle, between shelves of books.

const OUTSIDE = vec3f(0.02, 0.016, 0.012);
const SOFTNESS = 0.012;
const WALNUT = vec3f(0.115, 0.055, 0.024);
const LAMPLIGHT = vec3f(1.0, 0.68, 0.36);
// Half the width of the wall between the shelves, the width of a case, and the height of a shelf.
const PANEL = 1.15;
const CASE = 0.838;
const SHELF = 0.39;

// One book, or the dark above it. `rise` is the height over its shelf.
fn book(cell: vec2f, rise: f32, blur: f32) -> vec3f {
    let dice = random(cell);
    let series = random(vec2f(floor(cell.x / 3.0), cell.y + 40.0));
    var cloth = mix(vec3f(0.2, 0.045, 0.03), vec3f(0.04, 0.085, 0.12), step(0.3, series.x));
    cloth = mix(cloth, vec3f(0.06, 0.11, 0.055), step(0.5, series.x));
    cloth = mix(cloth, vec3f(0.3, 0.19, 0.08), step(0.66, series.x));
    cloth = mix(cloth, vec3f(0.42, 0.35, 0.25), step(0.85, series.x));
    let height = (0.2 + 0.08 * series.y + 0.04 * dice.y) * step(0.07, series.z);
    return mix(WALNUT * 0.16, cloth * (0.55 + 0.7 * dice.x), edge(height - rise, blur));
}

fn shelves(p: vec2f, x: f32, blur: f32) -> vec3f {
    const SPINE = 0.06;
    let row = floor((p.y - 0.1) / SHELF);
    let rise = p.y - 0.1 - row * SHELF;
    let gap = round(p.x / SPINE);
    let side = edge(p.x - gap * SPINE, min(blur, 0.5 * SPINE));
    let books = mix(book(vec2f(gap - 1.0, row), rise, blur), book(vec2f(gap, row), rise, blur), side);
    // Far out of focus, single books would show as stripes.
    let seen = mix(books, mix(vec3f(0.13, 0.085, 0.05), WALNUT * 0.3, edge(rise - 0.26, 0.1)), saturate(blur * 9.0 - 0.3));
    let wood = max(bars(p.y - 0.1 + 0.5 * SHELF, SHELF, 0.11, blur), bars(x - PANEL + 0.5 * CASE, CASE, 0.075, blur));
    // Two rows meet in one colour, or their seam would stay sharp.
    let seam = edge(0.5 * blur - min(rise, SHELF - rise), 0.5 * blur);
    return mix(mix(seen, WALNUT * 0.75, seam), WALNUT * 1.25, wood);
}

// `p` is along the wall from the middle of the back, and up.
fn wall(p: vec2f, blur: f32) -> vec3f {
    let x = abs(fract(p.x / BAY + 0.5) - 0.5) * BAY;
    let from_lamp = vec2f(x - 0.8, p.y - 2.0);
    let pool = glow(length(from_lamp * vec2f(1.0, 0.6)), 0.5);

    var colour = vec3f(0.035, 0.075, 0.068) * (0.85 + 0.5 * glow(p.y - 1.7, 1.4)) + vec3f(0.26, 0.19, 0.07) * pool;
    let inlay = rectangle(vec2f((fract(x / 0.575) - 0.5) * 0.575, p.y - 0.47), vec2f(0.21, 0.27), blur);
    colour = mix(colour, WALNUT * (1.0 - 0.35 * inlay + 0.6 * band(p.y - 0.87, 0.025, blur)), edge(0.9 - p.y, blur));
    colour = mix(colour, vec3f(0.2, 0.12, 0.03), rectangle(from_lamp + vec2f(0.0, 0.16), vec2f(0.014, 0.1), blur));
    colour = mix(colour, LAMPLIGHT * 1.25, rectangle(from_lamp, vec2f(0.07 - 0.2 * clamp(from_lamp.y, -0.1, 0.1), 0.075), blur));

    let lit = 0.55 + 0.6 * glow(length(vec2f(x - PANEL, p.y - 1.9)), 2.3);
    colour = mix(colour, shelves(p, x, blur) * lit, edge(x - PANEL + 0.03, blur));
    let above = mix(WALNUT * 0.8, OUTSIDE * (1.0 + 3.0 * glow(p.y - 3.3, 1.2)), edge(p.y - 3.4, blur));
    return mix(colour, above, edge(p.y - 0.1 - 8.0 * SHELF, blur));
}

// The floor's own colour, and in alpha how much it mirrors.
fn ground(p: vec2f, blur: f32) -> vec4f {
    let r = length(p);
    let on_rug = edge(2.6 - r, blur);
    let rug = mix(vec3f(0.2, 0.165, 0.125), vec3f(0.1, 0.045, 0.035), band(r - 2.35, 0.07, blur));
    let own = mix(vec3f(0.1, 0.055, 0.028) * boards(p, blur), rug, on_rug);
    return vec4f(own * (0.55 + 0.65 * glow(r, 4.5)), 0.6 * (1.0 - on_rug));
}
