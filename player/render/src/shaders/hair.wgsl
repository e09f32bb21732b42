// Cards of hair lie many layers deep, so they are lit at their vertices. A pixel only multiplies by the texture.

struct LitCard {
    @builtin(position) @invariant place: vec4f,
    // Then the sheen, in linear light, and the offset of coverage.
    @location(0) uv: vec4f,
    // What a white texel looks like (sRGB), and the factor on coverage.
    @location(1) colour: vec4f,
}

@vertex
fn light_card(in: Vertex) -> LitCard {
    let colour = vertex_colour(in);
    var p: Point;
    // A card stands for a volume, whose normal is the same from either side.
    let normal = unit(studio_from_world(vertex_normal(in)));
    let view = unit(studio_from_world(studio.eye.xyz - in.position));
    p.normal = normal - view * (2.0 * min(dot(normal, view), 0.0));
    p.visible = key_visibility_at_vertex(vec4f(vec4f(in.position, 1.0) * map_from_world(), texel_depth()), p.normal);
    // Seen from behind, it is the inside of that volume.
    let outside = 0.35 + 0.65 * ramp(-0.6, -0.15, dot(normal, view));
    p.albedo = colour.rgb * material.base_colour.rgb * outside;
    p.openness = max(colour.r, colour.g) * outside;
    p.head_up = studio_from_world(actor.head_up.xyz);
    p.behind = studio.behind.rgb;
    let hair = light_hair(p, view);
    let lit = srgb_from_linear(tone_map(hair.rgb + material.emissive.rgb));
    // Rough hair, such as curls and lashes, has little.
    let sheen = hair.a * sqrt(p.albedo.g) * saturate(2.1 - 2.0 * material.factors.y);
    return LitCard(studio.clip_from_world * vec4f(in.position, 1.0), vec4f(in.uv.xy, sheen, material.coverage.y), vec4f(lit, colour.a));
}

@fragment
fn shade_card(in: LitCard) -> @location(0) vec4f {
    let texel = base(in.uv.xy);
    let matt = texel * in.colour;
    // Squares stand in for linear light. The brightest strands take most of the sheen.
    let strand = texel.g * texel.g;
    let colour = sqrt(matt.rgb * matt.rgb + SHEEN * (max(in.uv.z, 0.0) * strand * (0.25 + strand)));
    return vec4f(for_target(colour), cover(matt.a + in.uv.w));
}
