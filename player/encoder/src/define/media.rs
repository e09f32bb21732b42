//! `<image>`, `<video>` and `<audio>`.

use std::sync::Arc;

use pml_messages::{Id, Medium, Picture, Video};
use pml_schema::{Keyword, MediumKind, Name};

use super::Definer;
use crate::catalog::{Defined, Entrances};
use crate::report::{Fault, Result};

impl Definer<'_, '_> {
    pub(super) fn medium(&mut self, id: &Name, kind: MediumKind, src: &Name, object: Option<&Name>) -> Result<Medium> {
        if object.is_none() && kind != MediumKind::Audio {
            let fault =
                Fault::new(id.at, format_args!("`<{}>` needs a `refId`, the object that shows it", kind.as_str()));
            return Err(fault.with_help(r#"define one with <object id="Screen" src="builtin:screen"/>"#));
        }
        let object = object.map(|name| self.host(name)).transpose()?;
        let (channels, held) = (Vec::new(), Vec::new());
        let mut medium = Medium { id: Id::from(&**id), object, picture: None, video: None, channels, dur_ms: 0, held };
        let file = self.files.find(src)?;
        let image = match kind {
            MediumKind::Image => Some(self.store.image(&file, src.at)?),
            MediumKind::Video => {
                let loaded = self.store.video(&file, src.at)?;
                medium.video = Some(Arc::new(Video { src: src.text.clone(), ..loaded.video.clone() }));
                medium.channels.extend(loaded.sound.clone());
                medium.dur_ms = loaded.dur_ms;
                medium.held.push(loaded.clone());
                Some(loaded.first_frame.clone())
            }
            MediumKind::Audio => {
                let decoded = self.store.sound(&file, medium.object.is_none(), src.at)?;
                medium.channels.extend((0..decoded.channels.len()).map(|index| decoded.sound(index)));
                medium.dur_ms = u32::try_from(decoded.channels[0].duration_ms()).unwrap_or(u32::MAX);
                None
            }
        };
        if let (Some(image), Some(object)) = (image, &medium.object) {
            medium.held.push(self.store.canvas(object, &image, medium.video.is_some(), src.at)?);
            medium.picture = Some(Picture { aspect: image.width() as f32 / image.height() as f32, image });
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
