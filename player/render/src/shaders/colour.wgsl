// Between linear colours, sRGB, and what the target takes.

override LINEAR_TARGET = false;

// The sRGB curve is close to a quadratic times its argument, which needs no `pow`.
fn linear_from_srgb(c: vec3f) -> vec3f {
    return c * (c * (c * 0.325 + 0.645) + 0.03);
}

// The inverse of that, within an eighth of a step of eight bits.
fn srgb_from_linear(c: vec3f) -> vec3f {
    let root = sqrt(c + 0.0003);
    return root * (root * (root * 0.07842 - 0.2982) + 1.24183) - 0.02171;
}

fn for_target(srgb: vec3f) -> vec3f {
    if LINEAR_TARGET {
        return linear_from_srgb(srgb);
    }
    return srgb;
}
