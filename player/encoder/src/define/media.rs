//! `<image>`, `<video>` and `<audio>`.

use std::sync::Arc;

use pml_characters::Image;
use pml_messages::{Id, Medium, Picture, TitleSlide, Video};
use pml_schema::{Keyword, MediumKind, Name, Span};

use super::Definer;
use crate::catalog::{Defined, Entrances};
use crate::controls;
use crate::report::{At, Fault, Result};

impl Definer<'_, '_> {
    pub(super) fn medium(&mut self, id: &Name, kind: MediumKind, src: &Name, object: Option<&Name>) -> Result<Medium> {
        let mut medium = self.empty_medium(id, kind, object)?;
        let image = match kind {
            MediumKind::Image => Some(self.files.image(src)?),
            MediumKind::Video => {
                let loaded = self.store.video(&self.files.find(src)?, src.at)?;
                medium.video = Some(Arc::new(Video { src: src.text.clone(), ..loaded.video.clone() }));
                medium.channels.extend(loaded.sound.clone());
                medium.dur_ms = loaded.dur_ms;
                medium.held.push(loaded.clone());
                Some(loaded.first_frame.clone())
            }
            MediumKind::Audio => {
                let decoded = self.store.sound(&self.files.find(src)?, medium.object.is_none(), src.at)?;
                medium.channels.extend((0..decoded.channels.len()).map(|index| decoded.sound(index)));
                medium.dur_ms = u32::try_from(decoded.channels[0].duration_ms()).unwrap_or(u32::MAX);
                None
            }
        };
        self.with_picture(medium, image, src.at)
    }

    /// It takes the colours and the font of the theme that was defined last.
    pub(super) fn title_slide(
        &mut self,
        id: &Name,
        title: &str,
        subtitle: Option<&str>,
        object: Option<&Name>,
    ) -> Result<Medium> {
        let medium = self.empty_medium(id, MediumKind::Image, object)?;
        [title].into_iter().chain(subtitle).try_for_each(|text| controls::check_length(text, id.at))?;
        let theme = self.catalog.theme.upgrade();
        let (slide, [width, height]) = (TitleSlide { title, subtitle, theme: theme.as_deref() }, TitleSlide::SIZE);
        let drawn = self.draw_title.and_then(|draw| Image::from_rgba(width, height, draw(&slide)));
        let image = drawn.or_else(|| Image::from_rgba(16, 9, vec![255; 16 * 9 * 4]));
        let image =
            image.map(|it| it.charged(&self.store.budget, format_args!("the slide `{id}`"))).transpose().at(id.at)?;
        self.with_picture(medium, image, id.at)
    }

    fn empty_medium(&mut self, id: &Name, kind: MediumKind, object: Option<&Name>) -> Result<Medium> {
        if object.is_none() && kind != MediumKind::Audio {
            let fault =
                Fault::new(id.at, format_args!("`<{}>` needs a `refId`, the object that shows it", kind.as_str()));
            return Err(fault.with_help(r#"define one with <object id="Screen" src="builtin:screen"/>"#));
        }
        let object = object.map(|name| self.host(name)).transpose()?;
        let (channels, held) = (Vec::new(), Vec::new());
        Ok(Medium { id: Id::from(&**id), object, picture: None, video: None, channels, dur_ms: 0, held })
    }

    fn with_picture(&self, mut medium: Medium, image: Option<Arc<Image>>, at: Span) -> Result<Medium> {
        if let (Some(image), Some(object)) = (image, &medium.object) {
            medium.held.push(self.store.canvas(object, &image, medium.video.is_some(), at)?);
            medium.picture = Some(Picture::new(image));
        }
        Ok(medium)
    }

    /// The id of the element that shows or sounds a medium, which may be defined further down.
    fn host(&mut self, name: &Name) -> Result<Id> {
        if let Some((id, ())) = self.announced.find(name) {
            return Ok(id.clone());
        }
        let mut entrances = Entrances::default();
        let (id, _) = self.catalog.element(name, &mut entrances)?;
        self.changes.extend(entrances.0.into_iter().map(pml_messages::SceneChange::Enter));
        Ok(id)
    }

    /// Once the whole document is defined: whether the element that `object` names is fit for the medium `id`.
    pub(super) fn check_host(&self, id: &Name, object: &Name) -> Result<()> {
        match self.catalog.elements.get(id) {
            // A host that is missing has an error of its own.
            Some(Defined::Medium(medium)) if self.catalog.elements.find(object).is_some() => {
                self.catalog.check_host(medium, object.at)
            }
            _ => Ok(()),
        }
    }
}
