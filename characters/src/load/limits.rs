//! Ceilings that keep a small file from asking for unbounded memory or time.

use crate::LoadError;

pub struct Limit {
    what: &'static str,
    most: u64,
}

impl Limit {
    pub fn check(&self, count: u64) -> Result<(), LoadError> {
        if count > self.most { Err(LoadError::TooLarge { what: self.what, limit: self.most }) } else { Ok(()) }
    }
}

pub const NODES: Limit = Limit { what: "nodes", most: 30_000 };
pub const JOINTS: Limit = Limit { what: "joints and rigid meshes", most: 65_535 };
pub const MESHES: Limit = Limit { what: "meshes", most: 30_000 };
pub const VERTICES: Limit = Limit { what: "vertices", most: 2_000_000 };
pub const TRIANGLES: Limit = Limit { what: "triangles", most: 4_000_000 };
pub const MORPHS: Limit = Limit { what: "morph targets", most: 1024 };
pub const MORPH_DELTAS: Limit = Limit { what: "vertex offsets in its morph targets", most: 6_000_000 };
pub const ELEMENTS: Limit = Limit { what: "elements in one accessor", most: 12_000_000 };
pub const NUMBERS: Limit = Limit { what: "numbers in its accessors", most: 400_000_000 };
pub const BUFFER_BYTES: Limit = Limit { what: "bytes in its buffers", most: 1 << 30 };
pub const IMAGE_SIDE: Limit = Limit { what: "pixels along one side of an image", most: 16_384 };
pub const PIXELS: Limit = Limit { what: "pixels in its textures", most: 256 << 20 };
