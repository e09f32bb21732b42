//! `<background>`, `<lighting>` and `<theme>`, with their files.

use std::sync::Arc;

use pml_assets::{File, Src};
use pml_characters::{Image, Panorama};
use pml_messages::{Background, Decor, DecorKind, Held, Picture, Room, Video};
use pml_schema::{BackgroundDefinition, DecorDefinition, DecorKind as Written, Keyword, Name};

use super::{Definer, lighting, theme};
use crate::report::{At, Fault, Result};

impl Definer<'_, '_> {
    pub(super) fn decor(&mut self, id: &Name, it: &DecorDefinition) -> Result<Decor> {
        let mut held = Held::new();
        let kind = match &it.kind {
            Written::Background(it) => DecorKind::Background(self.background(id, it, &mut held)?),
            Written::Lighting(it) => {
                let panorama = it.environment.as_ref().map(|src| self.panorama(src)).transpose()?;
                DecorKind::Lighting(lighting::define(it, panorama.as_ref()))
            }
            Written::Theme(it) => {
                let font = it.font.as_ref().map(|src| self.font(src)).transpose()?;
                DecorKind::Theme(Arc::new(theme::define(it, font)))
            }
        };
        Ok(Decor { id: (**id).into(), is_visible: it.visible.unwrap_or(true), kind, held })
    }

    fn background(&mut self, id: &Name, it: &BackgroundDefinition, held: &mut Held) -> Result<Background> {
        let src = match it {
            BackgroundDefinition::Src(src) => src,
            &BackgroundDefinition::Colour([red, green, blue]) => {
                let pixel = Image::from_rgba(1, 1, vec![red, green, blue, 255]).expect("four bytes are one pixel");
                return Ok(Background::Picture(Picture::new(Arc::new(pixel)), None));
            }
        };
        if let Src::Builtin(name) = Src::parse(src) {
            let (name, rooms) = (Name { text: name.into(), at: src.at }, Room::ALL.iter().map(|room| room.as_str()));
            let unknown = || Fault::unknown(&name, format_args!("there is no background `{src}`"), rooms);
            return Room::from_word(&name).map(Background::Room).ok_or_else(unknown);
        }
        let (file, page) = self.files.find_page(src)?;
        let (image, video) = if is_video(&file) {
            let loaded = self.store.video(&file, src.at)?;
            held.push(loaded.clone());
            (loaded.first_frame.clone(), Some(Arc::new(Video { src: src.text.clone(), ..loaded.video.clone() })))
        } else {
            (self.store.page(&file, page, src.at)?, None)
        };
        held.push(self.store.canvas(&(**id).into(), &image, video.is_some(), src.at)?);
        Ok(Background::Picture(Picture::new(image), video))
    }

    fn panorama(&self, src: &Name) -> Result<Panorama> {
        let (file, what) = (self.files.find(src)?, format!("the environment `{src}`"));
        let (bytes, _held) = self.store.bytes(&file, src.at)?;
        let _decoding = Image::reserve_decoding(&bytes, &self.store.budget, what).at(src.at)?;
        Panorama::decode(&bytes)
            .map_err(|cause| Fault::in_file(&file, src.at, format_args!("cannot load `{src}`: {cause}")))
    }

    fn font(&mut self, src: &Name) -> Result<Arc<Vec<u8>>> {
        let file = self.files.find(src).map_err(|fault| fault.with_help("`font` names a .ttf or .otf file"))?;
        let (bytes, held) = self.store.bytes(&file, src.at)?;
        if !theme::is_font(&bytes) {
            return Err(Fault::new(src.at, format_args!("`{src}` is not a whole TrueType or OpenType font")));
        }
        let font = Arc::new(bytes);
        self.store.budget.attach(&font, held);
        Ok(font)
    }
}

/// Whatever does not begin as a picture or a PDF does is left to ffmpeg, unless its name says that it is meant as one.
fn is_video(file: &File) -> bool {
    let extension = file.path().extension().unwrap_or_default().to_ascii_lowercase();
    let start = file.start();
    let is_named_as_picture = ["png", "jpg", "jpeg", "webp", "svg", "heic", "avif"].iter().any(|it| extension == *it);
    !(Image::recognises(&start) || pml_assets::is_pdf(&start) || is_named_as_picture)
}
