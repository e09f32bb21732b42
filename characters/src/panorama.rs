//! An equirectangular picture of the surroundings, reduced to what it takes to light a stage.

use glam::Vec3;

use crate::{ImageError, image, srgb};

pub struct Panorama {
    /// Linear and unbounded, in rows from the zenith.
    pub radiance: Vec<Vec3>,
}

impl Panorama {
    /// Its columns and rows.
    pub const SIZE: [usize; 2] = [64, 32];

    /// Reads any format that [`Image`](crate::Image) does.
    pub fn decode(bytes: &[u8]) -> Result<Panorama, ImageError> {
        let picture = image::read(bytes)?;
        let (is_linear, picture) = (image::is_linear(&picture), picture.into_rgb32f());
        let [columns, rows] = Panorama::SIZE;
        // The pixels of one cell, of which there is at least one.
        let span = |cell: usize, cells: usize, side: u32| {
            let edge = |cell| (cell * side as usize / cells) as u32;
            edge(cell)..edge(cell + 1).max(edge(cell) + 1).min(side)
        };
        let linear = |value: f32| match value {
            _ if !is_linear => srgb::decode(value),
            0.0.. => value.min(1e9),
            _ => 0.0,
        };
        let mean = |index: usize| {
            let (xs, ys) =
                (span(index % columns, columns, picture.width()), span(index / columns, rows, picture.height()));
            let pixels = ys.clone().flat_map(|y| xs.clone().map(move |x| (x, y)));
            pixels.map(|(x, y)| Vec3::from(picture[(x, y)].0.map(linear))).sum::<Vec3>()
                / (xs.len() * ys.len()).max(1) as f32
        };
        Ok(Panorama { radiance: (0..columns * rows).map(mean).collect() })
    }
}
