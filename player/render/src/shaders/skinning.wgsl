// Two texels a vertex: position and normal, then joints and weights. After them, the morphs' offsets in blocks.
@group(0) @binding(0) var rest: texture_2d<u32>;
// Where the blocks start; three rows a joint; a range for each block; then the ranges' entries (offsets, weight).
@group(0) @binding(1) var pose: texture_2d<u32>;
@group(0) @binding(2) var<storage, read_write> posed: array<vec4u>;

const BLOCK = 32u;

fn rest_texel(index: u32) -> vec4u {
    return textureLoad(rest, vec2u(index & 2047u, index >> 11u), 0);
}

fn pose_texel(index: u32) -> vec4u {
    return textureLoad(pose, vec2u(index & 255u, index >> 8u), 0);
}

fn direction(packed: u32) -> vec3f {
    return (vec3f(vec3i((vec3u(packed) >> vec3u(0u, 10u, 20u)) & vec3u(1023u))) - 512.0) / 511.0;
}

fn joint_rows(joint: u32) -> mat3x4f {
    let first = 1u + joint * 3u;
    return mat3x4f(
        bitcast<vec4f>(pose_texel(first)),
        bitcast<vec4f>(pose_texel(first + 1u)),
        bitcast<vec4f>(pose_texel(first + 2u)),
    );
}

@compute @workgroup_size(64)
fn skin(@builtin(global_invocation_id) id: vec3u) {
    let point = rest_texel(id.x * 2u);
    var position = bitcast<vec3f>(point.xyz);
    var normal = direction(point.w);

    let range = pose_texel(pose_texel(0u).x + id.x / BLOCK);
    for (var at = range.x; at < range.y; at++) {
        let entry = pose_texel(at);
        let offset = rest_texel(entry.x + id.x % BLOCK);
        let weight = bitcast<f32>(entry.y);
        position += bitcast<vec3f>(offset.xyz) * weight;
        normal += direction(offset.w) * (2.0 * weight);
    }

    let binding = rest_texel(id.x * 2u + 1u);
    var weights = vec4f(unpack2x16unorm(binding.z), unpack2x16unorm(binding.w));
    weights.x = 1.0 - weights.y - weights.z - weights.w;
    let rows = joint_rows(binding.x & 0xffffu) * weights.x + joint_rows(binding.x >> 16u) * weights.y
        + joint_rows(binding.y & 0xffffu) * weights.z + joint_rows(binding.y >> 16u) * weights.w;

    // Normals go through the cofactors, which is right under uneven scale too.
    let cofactors = mat3x3f(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
    let turned = normal * cofactors * sign(dot(rows[0].xyz, cofactors[0]));
    let packed = vec3u(vec3i(turned * inverseSqrt(max(dot(turned, turned), 1e-36)) * 511.0 + 512.0));
    posed[id.x] = vec4u(bitcast<vec3u>(vec4f(position, 1.0) * rows), packed.x | packed.y << 10u | packed.z << 20u);
}
