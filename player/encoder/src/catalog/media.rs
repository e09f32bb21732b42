//! The images, videos and sounds that actions name.

use std::sync::Arc;

use pml_characters::cast::Member;
use pml_messages::{ActionKind, ControlAction, Medium, MediumAction, Target};
use pml_motion::PictureTarget;
use pml_schema::{MediaAction, Name, Span};

use super::{Catalog, Defined};
use crate::report::{Fault, Result};

pub(super) fn noun(medium: &Medium) -> &'static str {
    match (&medium.video, &medium.picture) {
        (Some(_), _) => "a video",
        (None, Some(_)) => "an image",
        (None, None) => "a sound",
    }
}

impl Catalog {
    /// `startVideo` and its like, and how long it lasts.
    pub(crate) fn play_medium(&self, action: MediaAction, name: &Name) -> Result<(ActionKind, u32)> {
        let is_video = matches!(action, MediaAction::StartVideo | MediaAction::StopVideo);
        let medium = match is_video {
            true => self.medium(name, "a video", |medium| medium.video.is_some())?,
            false => self.medium(name, "a sound", |medium| medium.picture.is_none())?,
        };
        Ok(match action {
            MediaAction::StartVideo | MediaAction::StartAudio => {
                (ActionKind::Medium(MediumAction::Start, medium.clone()), medium.dur_ms)
            }
            MediaAction::StopVideo | MediaAction::StopAudio => (ActionKind::Medium(MediumAction::Stop, medium), 0),
        })
    }

    /// The place `at` on an image, on a video, or on whatever an object shows.
    pub(crate) fn picture_target(&self, name: &Name, at: [f32; 2]) -> Result<Target> {
        let (object, aspect) = match self.elements.find(name) {
            Some((id, Defined::Object(_))) => (Some(id.clone()), None),
            _ => {
                let medium = self.medium(name, "an image or a video", |medium| medium.picture.is_some())?;
                (medium.object.clone(), medium.picture.as_ref().map(|picture| picture.aspect))
            }
        };
        let target = object.and_then(|object| {
            let Defined::Object(actor) = self.elements.get(&object)? else { return None };
            Some(PictureTarget { canvas: actor.look.model.canvas_plane()?, object, at, aspect })
        });
        let target =
            target.ok_or_else(|| Fault::new(name.at, format_args!("`{name}` has no canvas to show a picture on")));
        Ok(Target::Picture(Arc::new(target?)))
    }

    /// `show` or `hide` of an image, a video, a background, a lighting or a theme.
    pub(crate) fn show(&self, name: &Name, shows: bool) -> Result<ActionKind> {
        if let Some((id, Defined::Decor(_))) = self.elements.find(name) {
            return Ok(ActionKind::Control(id.clone(), if shows { ControlAction::Show } else { ControlAction::Hide }));
        }
        let medium = self.medium(name, "an image or a video", |medium| medium.picture.is_some())?;
        Ok(ActionKind::Medium(if shows { MediumAction::Show } else { MediumAction::Hide }, medium))
    }

    fn medium(&self, name: &Name, wanted: &str, suits: impl Fn(&Medium) -> bool) -> Result<Arc<Medium>> {
        match self.elements.find(name) {
            Some((_, Defined::Medium(medium))) if suits(medium) => {
                self.check_host(medium, name.at).map(|()| medium.clone())
            }
            Some((id, other)) => Err(Fault::new(name.at, format_args!("`{id}` is {}, not {wanted}", other.noun()))),
            None => {
                let media = self.elements.iter().filter(|(_, it)| matches!(it, Defined::Medium(it) if suits(it)));
                Err(Fault::unknown(name, format_args!("`{name}` is not defined as {wanted}"), media.map(|(id, _)| id)))
            }
        }
    }

    /// Whether the element that is to show or sound `medium` can do so, as it is defined now.
    pub(crate) fn check_host(&self, medium: &Medium, at: Span) -> Result<()> {
        let (Some(host), id) = (&medium.object, &medium.id) else { return Ok(()) };
        let refuse = |why: &str| Fault::new(at, format_args!("`{id}` cannot play on `{host}`, which {why}"));
        match (self.elements.get(host), &medium.picture) {
            (None, None) if Member::from_name(host).is_some() => Ok(()),
            (None, _) => Err(refuse("is not defined as an object")),
            (Some(Defined::Object(actor)), Some(_)) if actor.look.has_canvas() => Ok(()),
            (Some(Defined::Object(_)), Some(_)) => Err(refuse("has no canvas")
                .with_help("use builtin:screen, or name a material with UVs `screen`, `canvas` or `display`")),
            (Some(other @ Defined::Medium(_)), _) | (Some(other), Some(_)) => {
                Err(refuse(&format!("is {}", other.noun())))
            }
            (Some(_), None) => Ok(()),
        }
    }
}
