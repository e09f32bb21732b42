//! What has been defined, and what the names in a document mean.

mod actor;
mod cast;
mod look;
mod media;

use std::sync::Arc;

pub(crate) use actor::{ANIMATION_BYTES, Actor, Motion, idle_item};
pub(crate) use cast::standing_in;
pub(crate) use look::{Dyes, Look};
use pml_assets::Repository;
use pml_characters::cast::Member;
use pml_messages::{Element, Id, Target};
use pml_schema::Name;

use crate::report::{Fault, Result};
use crate::table::Table;

/// The name by which the active camera is a target.
pub(crate) const ACTIVE_CAMERA: &str = "camera";

#[derive(Clone, Default)]
pub(crate) struct Catalog {
    pub repositories: Table<Arc<Repository>>,
    pub elements: Table<Defined>,
}

#[derive(Clone)]
pub(crate) enum Defined {
    Character(Arc<Actor>),
    Object(Arc<Actor>),
    Target,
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
            if let Some(point) = pml_schema::read_point(name) {
                let unsound = |reason| Fault::new(name.at, format_args!("the target is `{name}`, which {reason}"));
                return point.map(|point| Target::Point(point.into())).map_err(unsound);
            }
        }
        match self.element(name, entrances)? {
            (id, medium @ Defined::Medium(_)) => Err(Fault::new(
                name.at,
                format_args!("`{id}` is {}, which has no place; name its object", medium.noun()),
            )),
            (id, control @ Defined::Control(_)) => {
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
