//! Finds a graphics adapter and opens it.

use std::sync::{Arc, OnceLock};

use crate::shortcuts::{EarlyFlush, Shortcuts};

/// That of the largest image, in pixels. Vulkan, Metal and Direct3D promise it, but OpenGL ES does not.
const LEAST_TEXTURE_SIDE: u32 = 4096;

#[derive(Clone, Debug, thiserror::Error)]
pub enum RenderError {
    #[error("no graphics adapter was found ({0}); without a GPU, install Mesa's lavapipe (mesa-vulkan-drivers)")]
    NoAdapter(String),
    #[error("cannot draw in the window: {0}")]
    Window(String),
    #[error("cannot draw a picture of {width}x{height}: each side must be from 1 to {most} pixels")]
    Size { width: u32, height: u32, most: u32 },
    #[error("the graphics device failed: {0}")]
    Device(String),
}

/// An open graphics device. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) shortcuts: Shortcuts,
    /// The first thing that went wrong on the device.
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens the fastest adapter, for drawing offscreen. `WGPU_BACKEND` and `WGPU_POWER_PREF` override the choice.
    pub fn headless() -> Result<Gpu, RenderError> {
        Gpu::open(&instance(wgpu::InstanceDescriptor::new_without_display_handle()), None)
    }

    /// Of the adapters that can be opened, takes the first by kind.
    pub(crate) fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Gpu, RenderError> {
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
        let saves_power = wgpu::PowerPreference::from_env() == Some(wgpu::PowerPreference::LowPower);
        adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
            wgpu::DeviceType::IntegratedGpu if saves_power => 0,
            wgpu::DeviceType::DiscreteGpu => 1,
            wgpu::DeviceType::IntegratedGpu => 2,
            wgpu::DeviceType::Other => 3,
            wgpu::DeviceType::VirtualGpu => 4,
            wgpu::DeviceType::Cpu => 5,
        });
        let mut refusals = Vec::new();
        for adapter in adapters {
            match Gpu::on(adapter) {
                Ok(gpu) => return Ok(gpu),
                Err(refusal) => {
                    log::info!("{refusal}");
                    refusals.push(refusal);
                }
            }
        }
        let none = if surface.is_some() { "none can draw in the window" } else { "no driver offers one" };
        Err(RenderError::NoAdapter(if refusals.is_empty() { none.into() } else { refusals.join("; ") }))
    }

    /// The error says why `adapter` cannot be used.
    fn on(adapter: wgpu::Adapter) -> Result<Gpu, String> {
        let info = adapter.get_info();
        let unsuitable = |reason: String| format!("{} cannot be used: {reason}", info.name);
        if !adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS) {
            return Err(unsuitable("it has no compute shaders".into()));
        }
        if adapter.limits().max_texture_dimension_2d < LEAST_TEXTURE_SIDE {
            return Err(unsuitable(format!("it has no textures of {LEAST_TEXTURE_SIDE} pixels a side")));
        }
        let shortcuts = Shortcuts::of(&info);
        let flushes = if shortcuts.cpu_geometry { EarlyFlush::FEATURE } else { wgpu::Features::empty() };
        let small_blocks = wgpu::MemoryHints::Manual { suballocated_device_memory_block_size: 8 << 20..8 << 20 };
        let memory_hints = if shortcuts.small_memory_blocks { small_blocks } else { wgpu::MemoryHints::MemoryUsage };
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & (wgpu::Features::TIMESTAMP_QUERY | flushes),
            required_limits: adapter.limits(),
            memory_hints,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| unsuitable(error.to_string()))?;

        // wgpu would panic otherwise, and take the daemon with it.
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, message| drop(on_loss.set(format!("it was lost. {message}"))));
        Ok(Gpu { device, queue, adapter, shortcuts, fault })
    }

    /// The same device, to be drawn with as any GPU is, even if it is lavapipe. That lets tests reach the GPUs' code.
    pub fn without_shortcuts(&self) -> Gpu {
        Gpu { shortcuts: self.shortcuts.without_lavapipe(), ..self.clone() }
    }

    /// The adapter's name and its interface, such as `llvmpipe (LLVM 15.0.6, 256 bits), vulkan`.
    pub fn name(&self) -> String {
        let info = self.adapter.get_info();
        format!("{}, {}", info.name, info.backend)
    }

    /// Whether the CPU does the drawing.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Blocks until all that was submitted is drawn.
    pub fn wait(&self) -> Result<(), RenderError> {
        self.wait_for(None)
    }

    fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), RenderError> {
        let polled = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        self.check()?;
        polled.map(drop).map_err(|error| RenderError::Device(error.to_string()))
    }

    /// Fails from the moment that the device is lost, runs out of memory or refuses a command. It does not block.
    pub fn check(&self) -> Result<(), RenderError> {
        self.fault.get().map_or(Ok(()), |fault| Err(RenderError::Device(fault.clone())))
    }

    /// Waits for a `submission`, or for all, and lends `read` the bytes of a mappable buffer.
    pub(crate) fn read<T>(
        &self,
        buffer: &wgpu::Buffer,
        submission: Option<wgpu::SubmissionIndex>,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, RenderError> {
        // A failure to map shows below, as a failure to get the range.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        let value = self.wait_for(submission).and_then(|()| {
            let bytes = buffer.get_mapped_range(..).map_err(|error| RenderError::Device(error.to_string()))?;
            Ok(read(&bytes))
        });
        buffer.unmap();
        value
    }

    pub(crate) fn buffer(&self, label: &str, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let size = size.max(16) as u64;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// `contents` must be a whole number of 32-bit words.
    pub(crate) fn buffer_with(&self, label: &str, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let buffer = self.buffer(label, contents.len(), usage | wgpu::BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }
}

/// A buffer that is written anew for each frame, and grows as needed.
pub(crate) struct DynamicBuffer {
    pub buffer: wgpu::Buffer,
}

impl DynamicBuffer {
    pub fn new(gpu: &Gpu, usage: wgpu::BufferUsages) -> DynamicBuffer {
        DynamicBuffer { buffer: gpu.buffer("stream", 0, usage | wgpu::BufferUsages::COPY_DST) }
    }

    /// The first `known` of `bytes` have been written before.
    pub fn write(&mut self, gpu: &Gpu, bytes: &[u8], mut known: usize) {
        if bytes.len() as u64 > self.buffer.size() {
            self.buffer = gpu.buffer("stream", bytes.len().next_power_of_two(), self.buffer.usage());
            known = 0;
        }
        if known < bytes.len() {
            gpu.queue.write_buffer(&self.buffer, known as u64, &bytes[known..]);
        }
    }
}

pub(crate) fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    // A debug build should draw as fast as a release; `WGPU_VALIDATION=1` brings the driver's checks back.
    wgpu::Instance::new(wgpu::InstanceDescriptor { flags: wgpu::InstanceFlags::empty(), ..descriptor }.with_env())
}
