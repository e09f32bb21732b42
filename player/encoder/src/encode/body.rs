//! Checks a body action's target. Its length depends on where the character is, and is left open.

use pml_messages::ActionKind;
use pml_motion::Side;
use pml_schema::{BodyAction, Name, Span};

use super::pace::{BodyPace, Pace};
use crate::catalog::{Actor, Catalog, Defined, Entrances};
use crate::report::{Fault, Result};

pub(super) fn refine(
    kind: BodyAction,
    target: Option<&Name>,
    actor: &Actor,
    at: Span,
    catalog: &Catalog,
    entrances: &mut Entrances,
) -> Result<(ActionKind, Pace)> {
    if !actor.is_humanoid() {
        return Err(Fault::new(
            at,
            format_args!("`<{kind}>` needs a humanoid, and the model of `{}` is none", actor.id),
        ));
    }
    let present = actor.look.model.armature.rig.as_ref().map(|rig| rig.body.present).unwrap_or_default();
    let needs_hands = matches!(kind, BodyAction::PickUp | BodyAction::Push | BodyAction::Sweep);
    if needs_hands && !Side::BOTH.into_iter().any(|side| present.contains(side.hand())) {
        return Err(Fault::new(at, format_args!("`<{kind}>` needs hands, and the model of `{}` has none", actor.id)));
    }
    let is_blow = matches!(kind, BodyAction::Push | BodyAction::Sweep);
    let pace = Pace::Body(BodyPace::new(is_blow));
    let Some(name) = target else { return Ok((ActionKind::Body(kind, None), pace)) };
    let target = catalog.target(name, entrances)?;
    let defined = match &target {
        pml_messages::Target::Element(id) if *id == actor.id => {
            return Err(Fault::new(name.at, format_args!("`{id}` cannot be the target of its own `<{kind}>`")));
        }
        pml_messages::Target::Element(_) => catalog.element(name, entrances)?.1,
        pml_messages::Target::ActiveCamera => Defined::Camera,
        pml_messages::Target::Point(_) => Defined::Target,
        pml_messages::Target::Picture(place) => Defined::PictureTarget(place.object.clone(), place.at),
    };
    let needed = match (kind, &defined) {
        (BodyAction::Push, Defined::Character(_)) => None,
        (BodyAction::Push, _) => Some("a character"),
        (BodyAction::Walk | BodyAction::Turn | BodyAction::Stand, _) | (_, Defined::Object(_)) => None,
        (BodyAction::PickUp | BodyAction::Sweep, _) => Some("an object"),
        (_, Defined::Target) => None,
        _ => Some("an object or a point"),
    };
    match needed {
        Some(needed) => {
            Err(Fault::new(name.at, format_args!("`<{kind}>` needs {needed}, and `{name}` is {}", defined.noun())))
        }
        None => Ok((ActionKind::Body(kind, Some(target)), pace)),
    }
}
