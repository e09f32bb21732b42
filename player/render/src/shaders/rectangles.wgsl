// Covers rectangles of the picture, one an instance: left, top, right and bottom in clip space.

fn rectangle_corner(rectangle: vec4f, index: u32) -> vec4f {
    let is_far = vec2(((0x32u >> index) & 1u) == 1u, ((0x2cu >> index) & 1u) == 1u);
    return vec4f(select(rectangle.xy, rectangle.zw, is_far), 0.0, 1.0);
}

