// Between linear colours, sRGB, and what the target takes.

override LINEAR_TARGET = false;

// The sRGB curve is close to a quadratic times its argument. That, and its exact inverse, need no `pow`.
fn linear_from_srgb(c: vec3f) -> vec3f {
    return c * (c * (c * 0.325 + 0.645) + 0.03);
}

fn srgb_from_linear(c: vec3f) -> vec3f {
    // A guess from square roots, and one step of Newton's method.
    let root = sqrt(c);
    let guess = root * (1.18 - 0.18 * root);
    return guess - (linear_from_srgb(guess) - c) / (guess * (guess * 0.975 + 1.29) + 0.03);
}

fn for_target(srgb: vec3f) -> vec3f {
    if LINEAR_TARGET {
        return linear_from_srgb(srgb);
    }
    return srgb;
}
