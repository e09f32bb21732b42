//! How much is defined at one time, held against the limits.

use pml_characters::Image;
use pml_schema::{Name, limits};

use crate::catalog::{Catalog, Defined};
use crate::report::{Fault, Result};

#[derive(Default)]
pub(super) struct Load {
    definitions: usize,
    characters: usize,
    media_bytes: usize,
}

impl Load {
    pub fn of(catalog: &Catalog) -> Load {
        let mut load = Load { definitions: catalog.repositories.iter().count(), ..Load::default() };
        catalog.elements.iter().for_each(|(_, defined)| load.add(defined));
        load
    }

    pub fn add(&mut self, defined: &Defined) {
        self.definitions += 1;
        self.characters += usize::from(matches!(defined, Defined::Character(_)));
        self.media_bytes += media_bytes(defined);
    }

    pub fn remove(&mut self, defined: &Defined) {
        self.definitions -= 1;
        self.characters -= usize::from(matches!(defined, Defined::Character(_)));
        self.media_bytes -= media_bytes(defined);
    }

    /// `latest` gets the blame.
    pub fn check(&self, latest: &Name) -> Result<()> {
        let limit = if self.characters > limits::CHARACTERS {
            format!("{} characters on stage", limits::CHARACTERS)
        } else if self.definitions > limits::DEFINITIONS {
            format!("{} definitions at one time", limits::DEFINITIONS)
        } else if self.media_bytes > limits::MEDIA_BYTES {
            format!("{} GiB of decoded pictures and sounds", limits::MEDIA_BYTES >> 30)
        } else {
            return Ok(());
        };
        let fault = Fault::new(latest.at, format_args!("`{latest}` is over the limit of {limit}"));
        Err(fault.with_help("`<undefine>` what is no longer needed"))
    }
}

fn media_bytes(defined: &Defined) -> usize {
    // Mipmaps add a third.
    let of_image = |image: &Image| image.width() as usize * image.height() as usize * 16 / 3;
    match defined {
        Defined::Character(actor) => actor.complexions.iter().map(|(_, it)| of_image(&it.image)).sum(),
        Defined::Medium(medium) => {
            let sounds = medium.channels.iter().map(|sound| sound.samples.len() * size_of::<f32>());
            sounds.chain(medium.picture.iter().map(|it| of_image(&it.image))).sum()
        }
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use pml_model::{Medium, Samples, Sound};

    use super::*;

    #[test]
    fn a_fourth_hour_of_sound_fits_only_once_another_is_gone() {
        let samples = Samples::deferred(3600 * 48_000, |range| vec![0.0; range.len()]);
        let channels = vec![Sound { rate: 48_000, samples }];
        let medium = Medium { id: "m".into(), object: None, picture: None, video: None, channels, dur_ms: 0 };
        let (hour, mut load) = (Defined::Medium(Arc::new(medium)), Load::default());
        (0..4).for_each(|_| load.add(&hour));
        assert!(load.check(&"m".into()).unwrap_err().into_message().contains("2 GiB of decoded"));
        load.remove(&hour);
        assert!(load.check(&"m".into()).is_ok());
    }
}
