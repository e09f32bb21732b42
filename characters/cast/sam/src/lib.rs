//! The baked model of Sam, one of pml-player's bundled characters.
//!
//! Made from MakeHuman's CC0 assets; the project's NOTICE.md gives the credits and the licence basis.

/// A skinned GLB with the 52 ARKit shapes and 15 visemes, quantised and compressed with meshopt.
pub const MODEL: &[u8] = include_bytes!("../sam.glb");

/// Named RGBA PNGs in the UVs of the material `face`, shown as `mix(base, rgb, alpha * weight)`.
pub const COMPLEXIONS: &[(&str, &[u8])] = &[
    ("redCheeks", include_bytes!("../redCheeks.png")),
    ("redHead", include_bytes!("../redHead.png")),
    ("pale", include_bytes!("../pale.png")),
    ("tears", include_bytes!("../tears.png")),
];
