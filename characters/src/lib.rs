//! Loads glTF and FBX characters and props and BVH takes, and maps characters to a normalised humanoid.
//!
//! Nothing here reads a file or knows a GPU: bytes come from the caller, and the result is plain data.

mod abilities;
mod bvh;
mod canvas;
pub mod cast;
mod complexion;
mod dye;
mod error;
mod face_shapes;
mod fbx;
mod halfway;
mod humanoid;
mod image;
mod ktx2;
mod load;
mod material;
mod memory;
mod model;
mod panorama;
pub mod props;
mod ray;
pub mod srgb;

pub use self::image::{Image, ImageError};
pub use abilities::{Ability, Level};
pub use canvas::Canvas;
pub use complexion::Complexion;
pub use error::LoadError;
pub use halfway::Halfway;
pub use humanoid::Mapping;
pub use material::{Alpha, Material, Outline, Surface, Texture, Toon, Wrap};
pub use model::{Geometry, Joint, MaterialMorph, Mesh, Model, MorphDelta, Simplified, Vertex};
pub use panorama::Panorama;
