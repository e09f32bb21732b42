//! How much memory models and pictures take, and charging it to a budget.

use std::fmt::Display;
use std::sync::Arc;

use image::ImageFormat;
use pml_budget::{Budget, OverBudget, Reservation};
use pml_motion::Clip;

use crate::{Geometry, Image, Material, Model};

impl Image {
    /// With its mipmaps, which add a third.
    pub fn bytes(&self) -> usize {
        self.width() as usize * self.height() as usize * 16 / 3
    }

    /// Reserves what [`Image::decode`] takes while it works, by the size that the file's header declares.
    pub fn reserve_decoding(file: &[u8], budget: &Budget, what: impl Display) -> Result<Reservation, OverBudget> {
        let has_floats =
            matches!(image::guess_format(file), Ok(ImageFormat::Hdr | ImageFormat::OpenExr | ImageFormat::Tiff));
        // The decoder's own pixels, and their copy in 8-bit RGBA.
        let pixel_bytes = if has_floats { 36 } else { 12 };
        let [width, height] = Image::declared_size(file).unwrap_or_default();
        budget.reserve((width as usize).saturating_mul(height as usize).saturating_mul(pixel_bytes), what)
    }

    /// Charges it and its texture to `budget` for as long as it lives.
    pub fn charged(self, budget: &Budget, what: impl Display) -> Result<Arc<Image>, OverBudget> {
        let image = Arc::new(self);
        budget.charge(&image, image.bytes() + budget.graphics(image.bytes()), what)?;
        Ok(image)
    }
}

impl Geometry {
    pub fn bytes(&self) -> usize {
        let deltas: usize = self.morphs.iter().map(held).sum();
        held(&self.vertices) + held(&self.indices) + held(&self.joints) + 4 * held(&self.meshes) + deltas
    }
}

fn held<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}

fn clip_bytes(clip: &Clip) -> usize {
    held(&clip.channels) + clip.channels.iter().map(|it| held(&it.times) + held(&it.values)).sum::<usize>()
}

impl Model {
    /// Charges each part that it does not share with `original`, for as long as that part lives. Its images have
    /// been charged as they were decoded.
    pub fn charge(&self, original: Option<&Model>, budget: &Budget, what: impl Display) -> Result<(), OverBudget> {
        if original.is_none_or(|it| !Arc::ptr_eq(&it.geometry, &self.geometry)) {
            let bytes = self.geometry.bytes();
            budget.charge(&self.geometry, bytes + budget.graphics(bytes), &what)?;
        }
        if original.is_none_or(|it| !Arc::ptr_eq(&it.armature, &self.armature)) {
            let nodes = self.armature.skeleton.nodes.iter().map(|node| 512 + node.name.len());
            budget.charge(&self.armature, (64 << 10) + nodes.sum::<usize>(), &what)?;
        }
        if original.is_none() {
            self.clips.iter().try_for_each(|clip| budget.charge(clip, clip_bytes(clip), &what))?;
        }
        Ok(())
    }

    /// What a clone takes, which shares all else.
    pub fn clone_bytes(&self, budget: &Budget) -> usize {
        let material = |it: &Material| size_of::<Material>() + it.name.len() + budget.graphics(16 << 10);
        let warnings: usize = self.warnings.iter().map(|it| size_of::<String>() + it.len()).sum();
        self.materials.iter().map(material).sum::<usize>() + held(&self.clips) + held(&self.images) + warnings
    }

    /// What each character or object with this model takes on stage: its poses, and when drawn its skinned vertices
    /// with their copies on the way to the adapter.
    pub fn instance_bytes(&self, budget: &Budget) -> usize {
        let Geometry { vertices, joints, morphs, meshes, .. } = &*self.geometry;
        let posed = 512 * (self.armature.skeleton.nodes.len() + morphs.len());
        let drawn =
            64 * vertices.len() + 12 * self.geometry.triangle_count() + 256 * joints.len() + 1024 * meshes.len();
        (16 << 10) + posed + budget.graphics(drawn + (16 << 10))
    }
}
