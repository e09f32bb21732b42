//! The bundled cast, each member decoded when it is first used.

use std::sync::{Arc, OnceLock};

use pml_characters::cast::Member;
use pml_messages::{Element, ElementKind, Figure, Liveliness};
use pml_speech::{Speaker, Voice};

use super::{Actor, Look};

type Loaded = Result<(Arc<Actor>, Element), String>;

static CAST: [OnceLock<Loaded>; Member::ALL.len()] = [const { OnceLock::new() }; Member::ALL.len()];

/// A member as it is without a definition.
pub(crate) fn standing_in(member: Member) -> Result<&'static (Arc<Actor>, Element), &'static String> {
    CAST[member as usize].get_or_init(|| load(member)).as_ref()
}

/// Decodes side by side those that have not been used yet.
pub(crate) fn load_together(members: impl Iterator<Item = Member>) {
    let mut members: Vec<_> = members.filter(|&member| CAST[member as usize].get().is_none()).collect();
    members.sort_by_key(|&member| member as usize);
    members.dedup();
    let Some((&first, others)) = members.split_first() else { return };
    std::thread::scope(|scope| {
        for &member in others {
            // One that gets no thread is decoded when it is used.
            std::thread::Builder::new().name("cast".into()).spawn_scoped(scope, move || standing_in(member)).ok();
        }
        standing_in(first).ok();
    });
}

fn load(member: Member) -> Loaded {
    let name = member.name();
    let (model, complexions) = member.load().map_err(|error| format!("the bundled {name} is damaged: {error}"))?;
    let look = Arc::new(Look::with_complexions(model, complexions));
    let figure = Figure {
        model: look.model.clone(),
        viseme_overrides: Vec::new(),
        liveliness: Liveliness::default(),
        affect: 1.0,
        display_rules: pml_gesticon::display_rules().clone(),
        habits: Default::default(),
    };
    let actor = Actor::new(name, look, Voice::new(Speaker::named(name).unwrap_or_default()), Default::default());
    Ok((Arc::new(actor), Element { id: name.into(), placement: None, kind: ElementKind::Character(Arc::new(figure)) }))
}
