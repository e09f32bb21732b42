//! What has been defined, and what the names in a document mean.

mod actor;
pub(crate) mod cast;
mod look;
mod media;

use std::sync::{Arc, Weak};

pub(crate) use actor::{ANIMATION_BYTES, Actor, Motion, idle_item};
pub(crate) use cast::standing_in;
pub(crate) use look::{Dyes, Look};
use pml_assets::Repository;
use pml_characters::cast::Member;
use pml_messages::{Decor, DecorKind, Element, Id, Target, Theme};
use pml_schema::Name;

use crate::report::{Fault, Result};
use crate::table::Table;

/// The name by which the active camera is a target.
pub(crate) const ACTIVE_CAMERA: &str = "camera";

#[derive(Clone, Default)]
pub(crate) struct Catalog {
    pub repositories: Table<Arc<Repository>>,
    pub elements: Table<Defined>,
    /// The one that was defined last.
    pub theme: Weak<Theme>,
}

#[derive(Clone)]
pub(crate) enum Defined {
    Character(Arc<Actor>),
    Object(Arc<Actor>),
    Target,
    /// The name of its picture, and its place on that.
    PictureTarget(Id, [f32; 2]),
    Decor(Arc<Decor>),
    Camera,
    Control(Arc<pml_messages::Control>),
    Medium(Arc<pml_messages::Medium>),
}

impl Defined {
    pub fn noun(&self) -> &'static str {
        match self {
            Defined::Character(_) => "a character",
            Defined::Object(_) => "an object",
            Defined::Target => "a target",
            Defined::PictureTarget(..) => "a target on a picture",
            Defined::Decor(decor) => match decor.kind {
                DecorKind::Background(_) => "a background",
                DecorKind::Lighting(_) => "a lighting",
                DecorKind::Theme(_) => "a theme",
            },
            Defined::Camera => "a camera",
            Defined::Control(control) => crate::controls::noun(control),
            Defined::Medium(medium) => media::noun(medium),
        }
    }
}

/// The members of the bundled cast that a document uses without a definition.
#[derive(Default)]
pub(crate) struct Entrances(pub Vec<Element>);

impl Catalog {
    /// What `name` stands for. A member of the bundled cast that has no definition is added to `entrances`.
    pub fn element(&self, name: &Name, entrances: &mut Entrances) -> Result<(Id, Defined)> {
        if let Some((id, defined)) = self.elements.find(name) {
            return Ok((id.clone(), defined.clone()));
        }
        let member = Member::from_name(name).ok_or_else(|| self.undefined(name))?;
        let (actor, element) = standing_in(member).map_err(|cause| Fault::new(name.at, cause))?;
        if entrances.0.iter().all(|earlier| earlier.id != element.id) {
            entrances.0.push(element.clone());
        }
        Ok((element.id.clone(), Defined::Character(actor.clone())))
    }

    pub fn target(&self, name: &Name, entrances: &mut Entrances) -> Result<Target> {
        if self.elements.find(name).is_none() {
            if name.eq_ignore_ascii_case(ACTIVE_CAMERA) {
                return Ok(Target::ActiveCamera);
            }
            let unsound = |reason| Fault::new(name.at, format_args!("the target is `{name}`, which {reason}"));
            if let Some(point) = pml_schema::read_point(name) {
                return point.map(|point| Target::Point(point.into())).map_err(unsound);
            }
            if let Some((picture, at)) = pml_schema::read_picture_target(name) {
                return self.picture_target(&Name { text: picture.into(), at: name.at }, at.map_err(unsound)?);
            }
        }
        match self.element(name, entrances)? {
            (_, Defined::PictureTarget(picture, at)) => {
                self.picture_target(&Name { text: picture.to_string(), at: name.at }, at)
            }
            (_, Defined::Medium(medium)) if medium.picture.is_some() => self.picture_target(name, [0.5; 2]),
            (id, medium @ Defined::Medium(_)) => Err(Fault::new(
                name.at,
                format_args!("`{id}` is {}, which has no place; name its object", medium.noun()),
            )),
            (id, control @ (Defined::Control(_) | Defined::Decor(_))) => {
                Err(Fault::new(name.at, format_args!("`{id}` is {}, which has no place on stage", control.noun())))
            }
            (id, _) => Ok(Target::Element(id)),
        }
    }

    pub(crate) fn undefined(&self, name: &Name) -> Fault {
        let bundled = Member::ALL.map(Member::name).into_iter().chain([ACTIVE_CAMERA]);
        Fault::unknown(name, format_args!("`{name}` is not defined"), self.elements.ids().chain(bundled))
    }
}
