//! The surface of a window.

use std::{fmt::Debug, sync::Arc};

use wgpu::{
    CurrentSurfaceTexture, PresentMode,
    rwh::{HasDisplayHandle, HasWindowHandle},
};

use crate::{Gpu, Offscreen, RenderError, gpu};

type MakeSurface = dyn Fn() -> Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError> + Send + Sync;
/// Shows premultiplied RGBA rows of a size in the window.
type Show = dyn FnMut(&mut [u8], [u32; 2]);

pub struct Screen {
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    make_surface: Box<MakeSurface>,
    configuration: wgpu::SurfaceConfiguration,
    /// The surface must be configured before its next picture.
    stale: bool,
    /// Present if pictures go to the window by another way than the surface.
    bypass: Option<Bypass>,
}

struct Bypass {
    show: Box<Show>,
    picture: Option<Offscreen>,
    rgba: Vec<u8>,
}

/// The window's next picture. Draw on it, then give it to [`Screen::present`].
pub struct BackBuffer {
    /// `None` with a bypass.
    texture: Option<wgpu::SurfaceTexture>,
    view: wgpu::TextureView,
}

impl BackBuffer {
    pub fn view(&self) -> &wgpu::TextureView {
        &self.view
    }
}

impl Screen {
    /// Opens the fastest adapter that can draw in `window`, whose inner size in physical pixels is `size`.
    pub fn new<W>(window: Arc<W>, size: [u32; 2]) -> Result<Screen, RenderError>
    where
        W: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static,
    {
        let instance = gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(Arc::clone(&window))));
        let maker = instance.clone();
        let make_surface = Box::new(move || maker.create_surface(Arc::clone(&window)));
        let surface = make_surface().map_err(|error| RenderError::Window(error.to_string()))?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let mut configuration = surface
            .get_default_config(&gpu.adapter, 1, 1)
            .ok_or_else(|| RenderError::Window(format!("{} cannot present to it", gpu.name())))?;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let wgpu::SurfaceCapabilities { formats: offered, usages, .. } = surface.get_capabilities(&gpu.adapter);
        // Smoothing reads the picture, which begins as a copy of the set.
        configuration.usage |= usages & (wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST);
        configuration.format =
            offered.into_iter().find(|format| plain.contains(format)).unwrap_or(configuration.format);
        configuration.present_mode = PresentMode::AutoVsync;
        let mut screen = Screen { gpu, surface, make_surface, configuration, stale: true, bypass: None };
        screen.resize(size);
        Ok(screen)
    }

    /// Has what is behind the window show through its pictures, and says whether the system can.
    pub fn make_transparent(&mut self) -> bool {
        use wgpu::CompositeAlphaMode::{Inherit, PostMultiplied, PreMultiplied};
        let offered = self.surface.get_capabilities(&self.gpu.adapter).alpha_modes;
        // Metal offers only the last, and takes premultiplied colours all the same.
        let Some(mode) = [PreMultiplied, Inherit, PostMultiplied].into_iter().find(|mode| offered.contains(mode))
        else {
            return false;
        };
        self.configuration.alpha_mode = mode;
        self.stale = true;
        true
    }

    /// From now on pictures are read back and given to `show`, for a driver that cannot present to this window.
    pub fn bypass_surface(&mut self, show: impl FnMut(&mut [u8], [u32; 2]) + 'static) {
        self.configuration.format = Offscreen::FORMAT;
        self.bypass = Some(Bypass { show: Box::new(show), picture: None, rgba: Vec::new() });
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.configuration.format
    }

    /// In physical pixels.
    pub fn size(&self) -> [u32; 2] {
        [self.configuration.width, self.configuration.height]
    }

    /// Takes effect with the next picture. While a side is zero, as in a minimised window, there are no pictures.
    pub fn resize(&mut self, size: [u32; 2]) {
        let size = size.map(|side| side.min(self.gpu.device.limits().max_texture_dimension_2d));
        self.stale |= size != self.size();
        [self.configuration.width, self.configuration.height] = size;
    }

    /// `None` when the window cannot take a picture just now: skip the frame.
    pub fn acquire(&mut self) -> Option<BackBuffer> {
        if self.size().contains(&0) {
            return None;
        }
        let size = self.size();
        if let Some(Bypass { picture, .. }) = &mut self.bypass {
            *picture = picture.take().filter(|it| it.size() == size).or_else(|| Offscreen::new(&self.gpu, size).ok());
            return picture.as_ref().map(|it| BackBuffer { texture: None, view: it.view().clone() });
        }
        if std::mem::take(&mut self.stale) {
            // It fails when the window changes size again meanwhile, which is no fault of the device.
            let scope = self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
            self.surface.configure(&self.gpu.device, &self.configuration);
            if let Some(error) = pollster::block_on(scope.pop()) {
                log::debug!("cannot configure the window's surface: {error}");
                self.stale = true;
                return None;
            }
        }
        let current = self.surface.get_current_texture();
        self.stale = !matches!(
            current,
            CurrentSurfaceTexture::Success(_) | CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded
        );
        match current {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => {
                Some(BackBuffer { view: texture.texture.create_view(&Default::default()), texture: Some(texture) })
            }
            CurrentSurfaceTexture::Lost => {
                match (self.make_surface)() {
                    Ok(surface) => self.surface = surface,
                    Err(error) => log::debug!("cannot get the window's surface back: {error}"),
                }
                None
            }
            _ => None,
        }
    }

    pub fn present(&mut self, back_buffer: BackBuffer) {
        if let Some(texture) = back_buffer.texture {
            self.gpu.queue.present(texture);
        } else if let Some(Bypass { show, picture: Some(picture), rgba }) = &mut self.bypass
            // A fault shows in the next check of the device.
            && picture.read(rgba).is_ok()
        {
            show(rgba, picture.size());
        }
    }
}
