// Three soft lights and an environment, on each kind of surface. Colours are linear.
//
// Directions are in studio space, which turns with the camera about the vertical: x is to its right, y up, and z toward
// it. The usual lights stand still there, so they are constants.

// Whether the lights are those in `studio.lights`, which are slower to read.
override OWN_LIGHTS = false;
override SKIN = false;
override EYE = false;
override HAIR = false;
override MOUTH = false;
override CLOTH = false;

// Toward each light. `studio.rs` aims the shadows along the first.
const TO_KEY = vec3f(-0.514088, 0.484810, 0.707582);
const TO_FILL = vec3f(0.741335, 0.069756, 0.667501);
const TO_RIM = vec3f(0.643582, 0.5, -0.579484);
// The shadow map's axes.
const MAP_ACROSS = vec3f(0.809017, 0.0, 0.587785);
const MAP_DOWN = vec3f(-0.284964, -0.874620, 0.392219);

// What a white surface that faces each light gives back.
const KEY = vec3f(1.02, 0.95, 0.86);
const FILL = vec3f(0.17, 0.185, 0.215);
// The rim light takes some of the backdrop's colour too.
const RIM = vec3f(0.78, 0.76, 0.72);
// The environment, but for what is behind the stage.
const CEILING = vec3f(0.225, 0.23, 0.245);
const GROUND = vec3f(0.105, 0.085, 0.07);
// The colour of the sheen on hair.
const SHEEN = vec3f(1.0, 0.8, 0.62);

fn to_key() -> vec3f {
    if OWN_LIGHTS {
        return studio.lights.directions[0].xyz;
    }
    return TO_KEY;
}

fn to_fill() -> vec3f {
    if OWN_LIGHTS {
        return studio.lights.directions[1].xyz;
    }
    return TO_FILL;
}

fn to_rim() -> vec3f {
    if OWN_LIGHTS {
        return studio.lights.directions[2].xyz;
    }
    return TO_RIM;
}

fn map_across() -> vec3f {
    if OWN_LIGHTS {
        return studio.lights.map_axes[0].xyz;
    }
    return MAP_ACROSS;
}

fn map_down() -> vec3f {
    if OWN_LIGHTS {
        return studio.lights.map_axes[1].xyz;
    }
    return MAP_DOWN;
}

fn key_light() -> vec3f {
    if OWN_LIGHTS {
        return studio.lights.colours[0].rgb;
    }
    return KEY;
}

fn fill_light() -> vec3f {
    if OWN_LIGHTS {
        return studio.lights.colours[1].rgb;
    }
    return FILL;
}

// How the light on a face compares with the usual one, for what is not lit lamp by lamp.
fn exposure() -> vec3f {
    if OWN_LIGHTS {
        return studio.lights.exposure.rgb;
    }
    return vec3f(1.0);
}

struct Point {
    // Toward the camera.
    view: vec3f,
    // Of the mesh, and with the normal map.
    smooth_normal: vec3f,
    normal: vec3f,
    albedo: vec3f,
    metal: f32,
    roughness: f32,
    // How much of the room it sees.
    openness: f32,
    // How much of the key light arrives.
    visible: f32,
    head_left: vec3f,
    head_up: vec3f,
    // As in `Studio`.
    behind: vec3f,
}

// The camera's right, as x and z in world space.
fn camera_right() -> vec2f {
    return unit(studio.ray[0].xyz).xz;
}

fn turned(direction: vec3f, right: vec2f) -> vec3f {
    return vec3f(dot(direction.xz, right), direction.y, direction.z * right.x - direction.x * right.y);
}

fn studio_from_world(direction: vec3f) -> vec3f {
    return turned(direction, camera_right());
}

// Lambert's cosine with its corner rounded off over `wrap`, as under a large light. Red wraps furthest in skin.
fn diffuse(cosine: f32, wrap: vec3f) -> vec3f {
    let knee = clamp(cosine + wrap, vec3f(0.0), 2.0 * wrap);
    return max(knee * knee * (0.25 / wrap), vec3f(cosine));
}

// GGX with Kelemen's visibility term, times the cosine; Fresnel is left to the caller. `spread` is roughness^4.
fn gloss(normal: vec3f, view: vec3f, light: vec3f, spread: f32) -> f32 {
    let between = view + light;
    let length_squared = max(dot(between, between), 0.05);
    let along = dot(normal, between);
    let d = min(along * along / length_squared, 1.0) * (spread - 1.0) + 1.0;
    return spread / (d * d * length_squared) * saturate(dot(normal, light));
}

// What a matt surface that faces this way gets from the environment.
fn environment(way: vec3f, behind: vec3f) -> vec3f {
    var around = mix(GROUND, CEILING, way.y * 0.5 + 0.5);
    if OWN_LIGHTS {
        around = mix(studio.lights.ground.rgb, studio.lights.ceiling.rgb, way.y * 0.5 + 0.5);
        around = max(around + studio.lights.sideways.rgb * (0.5 * way.x), vec3f(0.0));
    }
    return mix(around, 1.25 * behind, saturate(0.5 - 0.6 * way.z) * saturate(1.0 + way.y));
}

// What a mirror shows of it: a dark floor, a bright horizon, and panels of light above. `blur` is from 0 to 1.
fn reflection(way: vec3f, behind: vec3f, blur: f32) -> vec3f {
    let edge = 0.03 + blur;
    let wall = mix(vec3f(0.3, 0.29, 0.28), 1.6 * behind, ramp(0.3, -0.3, way.z)) * (1.35 - way.y);
    let panels = ramp(0.62 - edge, 0.62 + edge, way.y) * ramp(-edge, edge, abs(fract(way.x * 1.5) - 0.5) - 0.22);
    let room = mix(GROUND * (1.0 + 0.7 * way.y) + 0.2 * behind, wall + 1.1 * panels, ramp(-0.08 - edge, -0.08 + edge, way.y));
    if OWN_LIGHTS {
        return room * environment(way, behind) / mix(GROUND, CEILING, way.y * 0.5 + 0.5);
    }
    return room;
}

fn rim_light(behind: vec3f) -> vec3f {
    if OWN_LIGHTS {
        return studio.lights.colours[2].rgb + 0.6 * behind;
    }
    return RIM + 0.6 * behind;
}

// A band of light across strands that run along `strand`.
fn strand_gloss(strand: vec3f, halfway: vec3f, narrowness: f32) -> f32 {
    let along = dot(strand, halfway);
    let band = 1.0 / (1.0 + along * along * narrowness);
    return band * band;
}

// The light from within the hair, and in alpha the sheen on it, which is to be scaled by the root of the albedo.
fn light_hair(p: Point, view: vec3f) -> vec4f {
    let n = p.normal;
    let facing = dot(n, to_key());
    let rim = saturate(dot(n, to_rim()) + 0.25) * (1.0 - saturate(dot(n, view))) * p.openness;
    let soft = fill_light() * diffuse(dot(n, to_fill()), vec3f(0.7)) + environment(n, p.behind);

    // Strands are taken to run down from the crown. One band is off the surface, one tinted from within.
    let strand = unit(p.head_up - n * dot(n, p.head_up) * 0.97);
    let halfway = unit(view + to_key());
    let direct = (0.25 + 0.75 * p.visible) * saturate(facing + 0.2) * p.openness;
    let key = (0.3 + 0.7 * p.visible) * diffuse(facing, vec3f(0.7)) * 0.8 + 0.6 * direct * strand_gloss(strand - 0.1 * n, halfway, 12.0);
    let sheen = (0.7 * direct * strand_gloss(strand + 0.08 * n, halfway, 110.0) + 0.45 * rim) * exposure().g;
    return vec4f(p.albedo * (key_light() * key + soft + rim_light(p.behind) * rim), sheen);
}

fn light_eye(p: Point, view: vec3f) -> vec3f {
    // The lids and the corners shade the ball. Without that, eyes glow and stare.
    let up = dot(p.smooth_normal, p.head_up);
    let across = abs(dot(p.smooth_normal, p.head_left));
    let open = (1.0 - 0.68 * ramp(-0.02, 0.42, up + 0.3 * across * across)) * (1.0 - 0.5 * ramp(0.45, 0.95, across));
    let lit = key_light() * (0.36 * saturate(0.6 + 2.0 * to_key().z) + 0.36 * saturate(dot(p.normal, to_key()))) + fill_light() * 0.5 + environment(p.normal, p.behind) * 0.8;

    // The catchlight lies lower than the key light would put it, where the upper lid does not hide it.
    let mirrored = reflect(-view, p.smooth_normal);
    let catchlight = distance(mirrored, unit(to_key() + view * 0.55));
    let blur = 0.03 + 0.6 * fwidth(catchlight);
    let glint = ramp(0.16 + blur, 0.16 - blur, catchlight) * min(0.2 / blur, 1.0);
    let fill = ramp(0.13 + blur, 0.13 - blur, distance(mirrored, vec3f(0.7, -0.32, 0.64))) * min(0.15 / blur, 1.0);
    let wet = reflection(mirrored, p.behind, 0.15 + blur) * (0.045 * open);
    return p.albedo * lit * open + wet + exposure().g * (1.9 * glint + 0.16 * fill);
}

fn light(p: Point) -> vec3f {
    let view = p.view;
    if EYE {
        return light_eye(p, view);
    }
    if HAIR {
        let hair = light_hair(p, view);
        return hair.rgb + SHEEN * (hair.a * sqrt(p.albedo.g));
    }
    let n = p.normal;
    let edge = 1.0 - saturate(dot(n, view));
    let fresnel = edge * edge * edge * edge;

    var wrap = vec3f(0.25);
    // Some of the key light always comes round by way of the room.
    var key = key_light() * (0.14 + 0.86 * p.visible);
    var bounce = vec3f(1.0);
    if SKIN {
        // Light that has travelled under the skin comes out red, at the edges of shadows and within them.
        wrap = vec3f(0.58, 0.38, 0.32);
        key = key_light() * mix(vec3f(0.17, 0.105, 0.09), vec3f(1.0), p.visible + p.visible * (1.0 - p.visible) * vec3f(0.45, 0.05, 0.0));
        bounce = vec3f(1.08, 0.98, 0.94);
    } else if MOUTH {
        wrap = vec3f(0.7);
        key = key_light() * (0.35 + 0.5 * p.visible);
    } else if CLOTH {
        wrap = vec3f(0.4);
        key = key_light() * (0.22 + 0.78 * p.visible);
    }
    // The rim light has no shadows, so it is kept to the outline, where nothing is likely to be in its way.
    var rim = rim_light(p.behind) * (saturate(dot(n, to_rim())) * edge * p.openness);
    if MOUTH {
        rim = vec3f(0.0);
    }
    let soft = (fill_light() * diffuse(dot(n, to_fill()), wrap) + environment(n, p.behind)) * bounce * p.openness;
    let matt = p.albedo * (key * diffuse(dot(n, to_key()), wrap) + soft + rim);

    // The lights are large, so even a mirror shows them wide.
    let alpha = p.roughness * p.roughness;
    let spread = alpha * alpha + 0.004;
    var reflectance = mix(vec3f(0.04), p.albedo, p.metal);
    var shine = key_light() * (p.visible * gloss(n, view, to_key(), spread)) + fill_light() * gloss(n, view, to_fill(), spread);
    var mirrored = environment(reflect(-view, n), p.behind) * p.openness;
    if MOUTH {
        return matt + shine * p.albedo.g * 0.08;
    }
    if SKIN {
        // Skin that faces down mirrors the body, and a bright line there would rub out the jaw.
        let grazing = 0.25 * fresnel * saturate(1.0 + 2.5 * n.y);
        return matt + shine * (0.06 * p.openness) + mirrored * (0.02 + grazing) + rim * (0.03 + 0.2 * fresnel);
    }
    var glow = vec3f(0.0);
    if CLOTH {
        reflectance = mix(vec3f(0.022), p.albedo, p.metal);
        glow = sqrt(p.albedo) * (soft * 0.16 + rim * 0.35) * edge * edge;
    } else {
        mirrored = mix(reflection(reflect(-view, n), p.behind, alpha) * p.openness, mirrored, p.roughness);
    }
    let grazing = fresnel * (1.0 - p.roughness) * 0.6;
    return matt * (1.0 - p.metal) + (shine + rim) * reflectance + mirrored * (reflectance * (1.0 + p.metal) + grazing) + glow;
}

// Colours keep their value and hue up to a knee; above it they roll off toward white.
fn tone_map(colour: vec3f) -> vec3f {
    const KNEE = 0.62;
    let peak = max(max(colour.r, colour.g), max(colour.b, KNEE));
    let mapped = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + (1.0 - 2.0 * KNEE));
    let paling = 1.0 - 1.0 / (1.0 + 0.25 * (peak - mapped));
    return mix(max(colour, vec3f(0.0)) * (mapped / peak), vec3f(mapped), paling);
}

