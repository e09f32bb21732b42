//! The renderer as others see it: it keeps the passes for the present look, and changes them when that changes.

use std::{cmp::Reverse, sync::Arc};

use pml_messages::{Frame, Lighting};
use wgpu::{TextureFormat, TextureView};

use crate::{
    Gpu, Look, LookRequest,
    auto_quality::AutoQuality,
    jobs::{Job, Jobs, Pending},
    material::{self, Maps, Shading},
    mip_streaming::{StreamedMaps, first_pixel},
    passes::{Passes, Submission},
    studio::Studio,
    textures::Textures,
    timer::Timer,
    toon,
};

pub struct Renderer {
    gpu: Gpu,
    format: TextureFormat,
    /// The look that is asked for, and the one that `passes` were made for.
    wanted: Look,
    look: Look,
    passes: Passes,
    /// The passes for another look, while a job makes them.
    next: Option<(Look, Pending<Passes>)>,
    textures: Textures,
    auto_quality: Option<AutoQuality>,
    jobs: Jobs,
    timer: Option<Timer>,
    /// How many sizes of picture are drawn in turn.
    sizes: usize,
    /// Whether any frame has had a lighting of its own, which takes slower pipelines.
    has_own_lights: bool,
    /// Whether the last frame had toon outlines, whose edges only their shader knows.
    has_outlines: bool,
}

impl Renderer {
    /// `format` is that of the pictures: [`Screen::format`](crate::Screen::format) or
    /// [`Offscreen::FORMAT`](crate::Offscreen::FORMAT).
    pub fn new(gpu: &Gpu, format: TextureFormat, look: impl Into<Look>) -> Renderer {
        Renderer::with(gpu, format, look.into(), None)
    }

    fn with(gpu: &Gpu, format: TextureFormat, wanted: Look, auto_quality: Option<AutoQuality>) -> Renderer {
        let (textures, look) = (Textures::new(gpu), possible(gpu, wanted, false));
        let passes = Passes::new(gpu, format, look, false, textures.clone());
        let gpu = gpu.clone();
        Renderer {
            gpu,
            format,
            wanted,
            look,
            passes,
            next: None,
            textures,
            auto_quality,
            jobs: Jobs::default(),
            timer: None,
            sizes: 1,
            has_own_lights: false,
            has_outlines: false,
        }
    }

    /// Unless `request` names a level, the look follows the times that [`Renderer::pace`] is told.
    pub fn automatic(gpu: &Gpu, format: TextureFormat, request: LookRequest) -> Renderer {
        let auto_quality = request.quality.is_none().then(|| AutoQuality::new(request, gpu.is_software()));
        let look = auto_quality.as_ref().map_or(request.best(), AutoQuality::look);
        Renderer::with(gpu, format, look, auto_quality)
    }

    /// From now on no frame waits for a new model or look: `hand_over` is given that work, to have it done on another
    /// thread. The model is left out, and the old look kept, until it is done.
    pub fn spawn_jobs_with(&mut self, hand_over: impl Fn(Job) + Send + 'static) {
        self.jobs = Jobs(Box::new(hand_over));
    }

    /// The work that a first frame of this `size` would wait for, the longest first, for several threads to share.
    pub fn uploads(&self, frame: &Frame, size: [u32; 2]) -> Vec<Job> {
        let studio = Studio::new(frame, &Lighting::default(), size);
        let mut models: Vec<_> = frame.instances.iter().map(|instance| &instance.model).collect();
        models.sort_by_key(|model| Arc::as_ptr(model));
        models.dedup_by_key(|model| Arc::as_ptr(model));
        let (gpu, shared) = (self.gpu.clone(), Arc::clone(&self.passes.scene.shared));
        let owned: Vec<_> = models.iter().map(|model| Arc::clone(model)).collect();
        let pipelines = Job::new(move || {
            for (model, material) in owned.iter().flat_map(|model| model.materials.iter().map(move |it| (model, it))) {
                let maps = Maps::of(material, shared.look.quality, &model.images).maps;
                shared.pipelines.prepare(&gpu, material, Shading::of(material, maps));
                material::cutout(&gpu, &shared.textures, material, &model.images);
            }
        });
        let mut images = Vec::new();
        for model in models {
            let maps = StreamedMaps::of(&self.gpu, model, self.look.quality, first_pixel(frame, model, &studio));
            images.extend(maps.iter().flat_map(StreamedMaps::images));
        }
        images.sort_by_key(|(image, level)| (Reverse(image.width() * image.height()), Arc::as_ptr(image), *level));
        images.dedup_by_key(|(image, _)| Arc::as_ptr(image));
        let job = |(image, level)| {
            let (textures, gpu) = (self.textures.clone(), self.gpu.clone());
            Job::new(move || drop(textures.view_from(&gpu, &image, level)))
        };
        [pipelines].into_iter().chain(images.into_iter().map(job)).collect()
    }

    /// Whether the last frame was drawn without a model or a look that is still being prepared elsewhere.
    pub fn is_preparing(&self) -> bool {
        self.next.is_some() || self.passes.scene.is_loading()
    }

    /// Says that so many sizes of picture are drawn in turn, so that the targets of each are kept.
    pub fn set_sizes(&mut self, count: usize) {
        self.sizes = count;
    }

    /// The look in force, whose antialiasing may stand in for one that cannot be had.
    pub fn look(&self) -> Look {
        self.look
    }

    /// Unless only the resolution changes, pipelines are built anew, which takes several frames' time.
    pub fn set_look(&mut self, look: impl Into<Look>) {
        self.wanted = look.into();
        let look = possible(&self.gpu, self.wanted, self.has_outlines);
        self.next = None;
        self.look.resolution = look.resolution;
        if look != self.look {
            self.rebuild(look);
        }
    }

    fn rebuild(&mut self, look: Look) {
        let has_own_lights = self.has_own_lights;
        let (gpu, format, textures) = (self.gpu.clone(), self.format, self.textures.clone());
        let models = self.passes.scene.sources();
        let passes = self.jobs.spawn(move || {
            let mut passes = Passes::new(&gpu, format, look, has_own_lights, textures);
            models.iter().for_each(|(model, pixel)| passes.scene.upload(&gpu, model, *pixel));
            passes
        });
        self.next = Some((look, passes));
        self.take_next_look();
    }

    fn take_next_look(&mut self) {
        if let Some((look, pending)) = &self.next
            && let Some(passes) = pending.take()
        {
            self.look = *look;
            self.passes = passes;
            self.next = None;
        }
    }

    /// Tells automatic quality how long the last frame took, without any sleep before it.
    pub fn pace(&mut self, frame_ms: f64) {
        // Work elsewhere slows frames only for a while.
        let (false, Some(auto_quality)) = (self.is_preparing(), &mut self.auto_quality) else { return };
        let before = auto_quality.look();
        auto_quality.observe(frame_ms as f32);
        let look = auto_quality.look();
        if look != before {
            log::info!("drawing at {look}");
            self.set_look(look);
        }
    }

    /// Tells automatic quality that frames wait for a display with this interval.
    pub fn set_display_ms(&mut self, display_ms: f64) {
        if let Some(auto_quality) = &mut self.auto_quality {
            auto_quality.set_display_ms(display_ms as f32);
        }
    }

    /// Tells automatic quality that viewers want a frame this often. Half of that time is left to them.
    pub fn set_wanted_ms(&mut self, wanted_ms: f64) {
        if let Some(auto_quality) = &mut self.auto_quality {
            auto_quality.set_display_ms(wanted_ms as f32 / 2.0);
            auto_quality.set_wanted_ms(wanted_ms as f32);
        }
    }

    /// Whether automatic quality has judged the present look and kept it. Always true of a named level.
    pub fn is_settled(&self) -> bool {
        self.auto_quality.as_ref().is_none_or(AutoQuality::is_settled)
    }

    /// Whether frames are timed for [`Renderer::gpu_ms`].
    pub fn measure_gpu(&mut self, on: bool) {
        self.timer = on.then(|| Timer::new(&self.gpu)).flatten();
    }

    /// Waits for the last frame and gives its time on the device. `None` unless it was measured and the adapter can.
    pub fn gpu_ms(&self) -> Option<f64> {
        self.timer.as_ref()?.milliseconds(&self.gpu)
    }

    /// About how much of the device's memory the models and their textures take, in bytes.
    ///
    /// A model is uploaded when a frame first shows it, and freed by the first frame after its last `Arc` is dropped.
    pub fn model_bytes(&self) -> u64 {
        self.textures.bytes() + self.passes.scene.bytes()
    }

    /// Submits the frame, all but its subtitles, and does not wait for it. `picture` may change size at any time.
    pub fn draw(&mut self, frame: &Frame, picture: &TextureView) {
        let commands = self.record(frame, picture, Submission::Early);
        self.gpu.queue.submit([commands]);
    }

    /// As [`Renderer::draw`], but the caller is to submit the commands, before the next frame. On lavapipe a submission
    /// waits for the one before, so only this way can a frame be prepared while the last one is drawn.
    pub fn encode(&mut self, frame: &Frame, picture: &TextureView) -> wgpu::CommandBuffer {
        self.record(frame, picture, Submission::None)
    }

    fn record(&mut self, frame: &Frame, picture: &TextureView, submission: Submission) -> wgpu::CommandBuffer {
        self.take_next_look();
        self.has_own_lights |= frame.lighting.is_some();
        let has_outlines = frame.instances.iter().any(|it| it.model.materials.iter().any(toon::has_outline));
        if std::mem::replace(&mut self.has_outlines, has_outlines) != has_outlines {
            self.set_look(self.wanted);
        }
        if self.has_own_lights != self.passes.scene.shared.pipelines.has_own_lights && self.next.is_none() {
            self.rebuild(self.look);
        }
        self.textures.free_unused();
        let commands =
            self.passes.draw(frame, picture, (self.look.resolution, submission), self.timer.as_ref(), &self.jobs);
        self.passes.keep_sizes(self.sizes);
        commands
    }
}

fn possible(gpu: &Gpu, wanted: Look, has_outlines: bool) -> Look {
    if gpu.shortcuts.cpu_geometry && !has_outlines { wanted } else { wanted.without_silhouettes() }
}
