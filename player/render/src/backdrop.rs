//! What lies behind the models. While the view stands still it is drawn once, and each picture begins as a copy.

use glam::Affine3A;
use pml_characters::srgb;
use pml_messages::{Backdrop, Frame};
use wgpu::{LoadOp, TextureUsages, TextureView};

use crate::{
    Gpu, passes,
    picture::FittedPicture,
    pipelines,
    scene::Shared,
    set::Set,
    studio::{Camera, Studio},
    textures,
};

/// What is left to do behind the models.
#[derive(Clone, Copy, PartialEq)]
pub enum Behind {
    Colour(wgpu::Color),
    Seamless,
    Set,
    Picture,
    /// The picture holds the backdrop already.
    Nothing,
}

impl Behind {
    pub fn load(self) -> LoadOp<wgpu::Color> {
        match self {
            Behind::Colour(colour) => LoadOp::Clear(colour),
            Behind::Seamless | Behind::Set | Behind::Picture => LoadOp::Clear(wgpu::Color::BLACK),
            Behind::Nothing => LoadOp::Load,
        }
    }
}

pub struct Backdrops {
    set: Set,
    /// Present while there is one.
    picture: Option<FittedPicture>,
    bilinear: wgpu::Sampler,
    /// Whether pictures can begin as a copy.
    can_copy: bool,
    kept: Option<TextureView>,
    /// The last frame's backdrop and, unless that is a picture, its camera; and whether `kept` shows that.
    last: Option<(Backdrop, Option<Camera>)>,
    is_kept: bool,
}

impl Backdrops {
    /// For pictures like `target`. One that the adapter resolves from samples cannot begin as a copy.
    pub fn new(
        gpu: &Gpu,
        shared: &Shared,
        bilinear: &wgpu::Sampler,
        target: &TextureView,
        is_resolved: bool,
    ) -> Backdrops {
        Backdrops {
            set: Set::new(gpu, &shared.layouts, bilinear, textures::size(target)),
            picture: None,
            bilinear: bilinear.clone(),
            can_copy: !is_resolved && target.texture().usage().contains(TextureUsages::COPY_DST),
            kept: None,
            last: None,
            is_kept: false,
        }
    }

    /// `lit_studio` is the bind group of `studio`.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        shared: &Shared,
        (studio, lit_studio): (&Studio, &wgpu::BindGroup),
        frame: &Frame,
        target: &TextureView,
    ) -> Behind {
        let format = target.texture().format();
        if frame.is_transparent {
            return Behind::Colour(wgpu::Color::TRANSPARENT);
        }
        if let Some(colour) = frame.background {
            let colour = if pipelines::wants_linear(format) { colour.map(srgb::decode) } else { colour };
            let [r, g, b] = colour.map(f64::from);
            return Behind::Colour(wgpu::Color { r, g, b, a: 1.0 });
        }
        self.picture.take_if(|_| frame.picture.is_none());
        let has_changed = frame.picture.as_ref().is_some_and(|picture| {
            let new = || FittedPicture::new(gpu, shared, &self.bilinear, textures::size(target));
            self.picture.get_or_insert_with(new).update(gpu, encoder, shared, picture)
        });
        let behind = match frame.backdrop {
            Backdrop::Seamless => Behind::Seamless,
            Backdrop::Room(..) => Behind::Set,
            Backdrop::Picture(_) => Behind::Picture,
        };
        let now = Some((frame.backdrop, (behind != Behind::Picture).then(|| studio.camera())));
        if std::mem::replace(&mut self.last, now) != now || has_changed {
            self.is_kept = false;
            if let Backdrop::Room(room, world_from_set) = frame.backdrop {
                let set_from_world = Some(world_from_set.inverse()).filter(Affine3A::is_finite).unwrap_or_default();
                self.set.trace(gpu, encoder, shared.pipelines.room(gpu, &shared.layouts, room), studio, set_from_world);
            }
            return behind;
        }
        if !self.can_copy {
            return behind;
        }
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let make = || textures::blank(gpu, "backdrop", textures::size(target), format, 1, usage);
        let kept = self.kept.get_or_insert_with(make).clone();
        if !std::mem::replace(&mut self.is_kept, true) {
            let mut pass = passes::paint_on(encoder, "backdrop", &kept, behind.load());
            self.draw(&mut pass, &shared.pipelines.alone, lit_studio, behind);
        }
        let [from, to] = [&kept, target].map(|view| view.texture().as_image_copy());
        encoder.copy_texture_to_texture(from, to, target.texture().size());
        Behind::Nothing
    }

    /// Fills in whatever the pass has not covered, and leaves `lit_studio` as its bind group 0.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        pipelines: &pipelines::Background,
        lit_studio: &wgpu::BindGroup,
        behind: Behind,
    ) {
        match behind {
            Behind::Seamless => passes::fill(pass, &pipelines.seamless, lit_studio),
            Behind::Set => passes::fill(pass, &pipelines.set, &self.set.traced_group),
            Behind::Picture => self.picture.iter().for_each(|it| passes::fill(pass, &pipelines.set, &it.group)),
            Behind::Colour(_) | Behind::Nothing => {}
        }
        pass.set_bind_group(0, lit_studio, &[]);
    }
}
