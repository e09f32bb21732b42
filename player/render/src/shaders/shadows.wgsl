// How much of the key light arrives at a point. Normals are in studio space.
//
// Most points lie far from any shadow's border. So the four pixels of a quad first each try one corner of the filter,
// and if they agree, the filter stops after one tap. It is a loop, the only thing that lavapipe cuts short.

// Across and down: 2 or 3, or 0 without shadows.
override SHADOW_TAPS = 2;
// In texels.
override SHADOW_SIDE = 512.0;

// Each column gives one of a point's place across and down the shadow map, in texels, and its depth.
fn map_from_world() -> mat3x4f {
    let rows = transpose(studio.shadow_from_world);
    let middle = vec4f(0.0, 0.0, 0.0, 0.5 * SHADOW_SIDE - 0.5);
    return mat3x4f(rows[0] * (0.5 * SHADOW_SIDE) + middle, rows[1] * (-0.5 * SHADOW_SIDE) + middle, rows[2]);
}

// The depth in a texel's width.
fn texel_depth() -> f32 {
    return studio.shadow.x * studio.shadow.w;
}

fn shadow_tap(texel: vec2f, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_map, shadow_sampler, (texel + 0.5) * (1.0 / SHADOW_SIDE), min(depth, 1.0));
}

// From -1 to 1 each way.
fn corner_in_quad(pixel: vec2f) -> vec2f {
    return fract(pixel * 0.5) * 4.0 - 2.0;
}

fn mean_in_quad(value: f32, corner: vec2f) -> f32 {
    let in_row = value - 0.5 * corner.x * dpdxFine(value);
    return in_row - 0.5 * corner.y * dpdyFine(in_row);
}

// Whether a filter's first tap and its `corners` are all in light or all in shade.
fn is_settled(first: f32, corners: f32) -> bool {
    return abs(first + corners - 1.0) > 0.998;
}

// Across and down in texels, and the depth. `place` is that of the surface, with the depth in a texel's width. Stepping
// off the surface, further where it slopes, keeps it from shading itself under so wide a filter.
fn lifted(place: vec4f, normal: vec3f) -> vec3f {
    let facing = dot(normal, to_key());
    let lift = 0.6 + (0.5 + 0.55 * f32(SHADOW_TAPS)) * sqrt(saturate(1.0 - facing * facing));
    let texel = place.xy + lift * vec2f(dot(normal, map_across()), dot(normal, map_down()));
    return vec3f(texel, place.z - (1.0 + lift * facing) * place.w);
}

// Bilinear taps are placed and weighted so that together they make a smooth bell.
fn bell(place: vec3f, corners: f32) -> f32 {
    let f = fract(place.xy);
    // Of each tap, across and down: texels from the corner, and its weight.
    var offsets = mat3x2f((2.0 - f) / (3.0 - 2.0 * f) - 1.0, f / (1.0 + 2.0 * f) + 1.0, vec2f(0.0));
    var weights = mat3x2f(0.75 - 0.5 * f, 0.25 + 0.5 * f, vec2f(0.0));
    if SHADOW_TAPS == 3 {
        // Texel weights of 1 2 3 2 1, slid by the fraction.
        offsets = mat3x2f((2.0 + f) / 5.0, offsets[0] - 1.0, offsets[1] + 1.0);
        weights = mat3x2f(vec2f(5.0 / 9.0), weights[0] * (4.0 / 9.0), weights[1] * (4.0 / 9.0));
    }
    var sum = 0.0;
    var tap = vec2f(0.0);
    loop {
        let offset = select(select(offsets[0], offsets[1], tap > vec2f(0.5)), offsets[2], tap > vec2f(1.5));
        let weight = select(select(weights[0], weights[1], tap > vec2f(0.5)), weights[2], tap > vec2f(1.5));
        let visible = shadow_tap(place.xy - f + offset, place.z);
        let is_done = tap.x + tap.y == 0.0 && is_settled(visible, corners);
        sum += visible * select(weight.x * weight.y, 1.0, is_done);
        tap = select(tap + vec2f(1.0, 0.0), vec2f(0.0, tap.y + 1.0), tap.x == f32(SHADOW_TAPS - 1));
        continuing {
            break if is_done || tap.y == f32(SHADOW_TAPS);
        }
    }
    return sum;
}

fn key_visibility_at_vertex(place: vec4f, normal: vec3f) -> f32 {
    if SHADOW_TAPS == 0 {
        return 1.0;
    }
    return bell(lifted(place, normal), 0.5);
}

fn key_visibility(place: vec4f, normal: vec3f, pixel: vec2f) -> f32 {
    if SHADOW_TAPS == 0 {
        return 1.0;
    }
    let middle = lifted(place, normal);
    let corner = corner_in_quad(pixel);
    let reach = select(1.0, 1.8, SHADOW_TAPS == 3);
    return bell(middle, mean_in_quad(shadow_tap(middle.xy + corner * reach, middle.z), corner));
}

// The same for cloth, on which hands cast their shadows from some way off. The taps lie on a wide spiral, which is turned
// from pixel to pixel; the weave hides the grain of that.
fn wide_key_visibility(place: vec4f, normal: vec3f, pixel: vec2f) -> f32 {
    if SHADOW_TAPS == 0 {
        return 1.0;
    }
    let taps = f32(max(SHADOW_TAPS * SHADOW_TAPS, 1));
    let radius = select(2.6, 4.6, SHADOW_TAPS == 3);
    let tilt = vec2f(dot(normal, map_across()), dot(normal, map_down()));
    let middle = place.xy + 1.6 * tilt;
    let depth = place.z - 2.6 * place.w;
    // Each tap is compared with the surface's own plane there.
    let slope = tilt * (place.w / max(dot(normal, to_key()), 0.35));
    let corner = corner_in_quad(pixel);
    let rim = corner * (0.75 * radius);
    let corners = mean_in_quad(shadow_tap(middle + rim, depth + min(dot(rim, slope), 0.0)), corner);

    // The turns repeat after the 16 pixels that a deferred fragment knows of its place. Two triangle waves go round a
    // diamond, which takes less than a sine and a cosine.
    let turns = dot(fract(pixel / 16.0), 16.0 * vec2f(0.7548777, 0.5698403));
    let diamond = abs(fract(turns + vec2f(0.0, 0.25)) - 0.5) - 0.25;
    var spoke = diamond * (radius * inverseSqrt(dot(diamond, diamond)));
    var sum = 0.0;
    var tap = 0.0;
    loop {
        let offset = spoke * sqrt((tap + 0.5) * (1.0 / taps));
        let visible = shadow_tap(middle + offset, depth + min(dot(offset, slope), 0.0));
        let is_done = tap == 0.0 && is_settled(visible, corners);
        sum += visible * select(1.0 / taps, 1.0, is_done);
        // By the golden angle.
        spoke = mat2x2f(-0.737369, 0.675490, -0.675490, -0.737369) * spoke;
        tap += 1.0;
        continuing {
            break if is_done || tap == taps;
        }
    }
    return sum;
}

