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

pub(crate) const NODES: Limit = Limit { what: "nodes", most: 30_000 };
pub const JOINTS: Limit = Limit { what: "joints and rigid meshes", most: 65_535 };
pub(crate) const MESHES: Limit = Limit { what: "meshes", most: 30_000 };
pub(crate) const VERTICES: Limit = Limit { what: "vertices", most: 2_000_000 };
pub const TRIANGLES: Limit = Limit { what: "triangles", most: 4_000_000 };
pub const MORPHS: Limit = Limit { what: "morph targets", most: 1024 };
pub(crate) const MORPH_DELTAS: Limit = Limit { what: "vertex offsets in its morph targets", most: 6_000_000 };
pub const ELEMENTS: Limit = Limit { what: "elements in one accessor", most: 12_000_000 };
pub(crate) const EMPTY_ELEMENTS: Limit = Limit { what: "elements in one accessor that has no data", most: 2_000_000 };
pub const NUMBERS: Limit = Limit { what: "numbers in its accessors", most: 400_000_000 };
pub(crate) const BUFFER_BYTES: Limit = Limit { what: "bytes in its buffers", most: 1 << 30 };
pub(crate) const IMAGE_SIDE: Limit = Limit { what: "pixels along one side of an image", most: 16_384 };
pub const PIXELS: Limit = Limit { what: "pixels in its textures", most: 256 << 20 };
pub(crate) const SPRINGS: Limit = Limit { what: "spring joints", most: 4000 };
pub(crate) const COLLISIONS: Limit = Limit { what: "pairs of a spring joint and a collider", most: 200_000 };
pub(crate) const CONSTRAINTS: Limit = Limit { what: "node constraints", most: 500 };
pub(crate) const TAKE_JOINTS: Limit = Limit { what: "joints", most: 1000 };
pub(crate) const TAKE_NUMBERS: Limit = Limit { what: "numbers in its frames", most: 30_000_000 };
