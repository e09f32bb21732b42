// What every pass knows about the frame. Places and directions are in world space.
//
// Lavapipe takes some twenty instructions for each number of a uniform that a fragment shader reads, for every eight
// pixels, and one or two for a flat input. So the shaders that cover many pixels get such numbers from their vertices.
struct Studio {
    clip_from_world: mat4x4f,
    shadow_from_world: mat4x4f,
    eye: vec4f,
    // The ray through a point of clip space is ray[0] * x + ray[1] * y + ray[2].
    ray: array<vec4f, 3>,
    // What the camera looks at; w is the picture's aspect.
    focus: vec4f,
    // The shadow map: x is the metres in a texel, and w the depth in a metre.
    shadow: vec4f,
    // The floor's shadows: the x and z of their corner, then their extent.
    floor_region: vec4f,
    // How far a shadow on the floor shifts in x and z for each metre of height; z is the map's UV in a metre.
    floor_shear: vec4f,
    // The mean colour of what is behind the stage.
    behind: vec4f,
    lights: Lights,
}

// As `Lighting` has them, in studio space. Key, fill and rim are in that order.
struct Lights {
    directions: array<vec4f, 3>,
    colours: array<vec4f, 3>,
    // Across and down the shadow map.
    map_axes: array<vec4f, 2>,
    ceiling: vec4f,
    ground: vec4f,
    sideways: vec4f,
    exposure: vec4f,
}

@group(0) @binding(0) var<uniform> studio: Studio;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
@group(0) @binding(3) var floor_map: texture_2d<f32>;
@group(0) @binding(4) var floor_sampler: sampler;

// Rises smoothly from 0 at `start` to 1 at `end`, which may be the lower of the two.
fn ramp(start: f32, end: f32, value: f32) -> f32 {
    let t = saturate((value - start) * (1.0 / (end - start)));
    return t * t * (3.0 - 2.0 * t);
}

// As `normalize`, with one division in place of three.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(dot(vector, vector));
}

