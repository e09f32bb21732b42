//! `<image>`, `<video>` and `<audio>`.

use std::sync::Arc;

use pml_characters::Image;
use pml_model::{Id, Medium, Picture, Sound};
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
        let blank = Medium { id: Id::from(&**id), object, picture: None, video: None, channels: Vec::new(), dur_ms: 0 };
        let picture = |image: Image| {
            Some(Picture { aspect: image.width() as f32 / image.height() as f32, image: Arc::new(image) })
        };
        let unplayable = |cause| Fault::new(src.at, cause);
        Ok(match kind {
            MediumKind::Image => Medium { picture: picture(self.files.image(src)?), ..blank },
            MediumKind::Video => {
                let footage = self.files.find(src)?.read_video().map_err(unplayable)?;
                let (video, channels) = (Some(Arc::new(footage.video)), footage.sound.into_iter().collect());
                Medium { picture: picture(footage.first_frame), video, channels, dur_ms: footage.dur_ms, ..blank }
            }
            MediumKind::Audio => {
                let channels = self.files.find(src)?.read_channels(blank.object.is_none()).map_err(unplayable)?;
                let dur_ms = channels.first().map_or(0, |it| u32::try_from(it.duration_ms()).unwrap_or(u32::MAX));
                let channels =
                    channels.into_iter().map(|it| Sound { rate: it.rate, samples: it.mono.into() }).collect();
                Medium { channels, dur_ms, ..blank }
            }
        })
    }

    /// The id of the element that shows or sounds a medium, which may be defined further down.
    fn host(&mut self, name: &Name) -> Result<Id> {
        if let Some((id, ())) = self.announced.find(name) {
            return Ok(id.clone());
        }
        let mut entrances = Entrances::default();
        let (id, _) = self.catalog.element(name, &mut entrances)?;
        self.changes.extend(entrances.0.into_iter().map(pml_model::SceneChange::Enter));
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
