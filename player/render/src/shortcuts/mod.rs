//! Everything that is done differently on a software rasteriser. No other module asks which driver draws.

pub mod culling;
pub mod cutout;
mod early_flush;
mod raster;
pub mod shadow_map;
pub mod silhouettes;
mod tiles;
pub mod visibility;

pub use early_flush::EarlyFlush;

/// All are off on a GPU.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shortcuts {
    /// Vertices are skinned and triangles [culled](culling) on the CPU, and drawn in batches with an [`EarlyFlush`].
    /// The CPU then also draws the [shadow map](shadow_map) and the [visibility] buffer, and can find
    /// [silhouettes].
    pub cpu_geometry: bool,
    /// Only the models are multisampled, since every such pixel is slow, and a shader lays them over the backdrop.
    pub overlaid_samples: bool,
    /// Only colour maps blend two mipmaps. That doubles a lookup, and does not show in other maps.
    pub one_mipmap: bool,
    /// The device's memory is the computer's, to which only whole blocks go back.
    pub small_memory_blocks: bool,
    /// Large uploads are waited for, and the larger mipmaps [come on demand](crate::mip_streaming).
    pub small_textures: bool,
    /// Pipelines that may never be used are built at their first draw.
    pub late_pipelines: bool,
    /// Anisotropic filtering would take half as long again for a whole frame.
    pub no_anisotropy: bool,
}

impl Shortcuts {
    pub fn of(adapter: &wgpu::AdapterInfo) -> Shortcuts {
        let is_software = adapter.device_type == wgpu::DeviceType::Cpu;
        // Mesa gives its software OpenGL the same name.
        let is_lavapipe = adapter.backend == wgpu::Backend::Vulkan && adapter.name.starts_with("llvmpipe");
        Shortcuts {
            cpu_geometry: is_lavapipe,
            overlaid_samples: is_lavapipe,
            one_mipmap: is_lavapipe,
            small_memory_blocks: is_lavapipe,
            late_pipelines: is_lavapipe,
            small_textures: is_software,
            no_anisotropy: is_software,
        }
    }

    /// Only those that suit any software rasteriser.
    pub fn without_lavapipe(self) -> Shortcuts {
        Shortcuts { small_textures: self.small_textures, no_anisotropy: self.no_anisotropy, ..Shortcuts::default() }
    }
}
