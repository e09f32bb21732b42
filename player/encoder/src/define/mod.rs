//! A definitions document to entries of the catalog and changes to the scene.

mod character;
mod clip_folders;
mod decor;
mod files;
mod lighting;
mod load;
mod mapping;
mod media;
mod poses;
mod theme;

use std::sync::Arc;

use pml_assets::{Origin, Repository};
use pml_budget::Reservation;
use pml_characters::Mapping;
use pml_characters::cast::Member;
use pml_characters::props::Prop;
use pml_messages::{
    Camera, DecorKind, Element, ElementKind, Figure, Framing, Id, Liveliness, SceneChange, Shot, Target, TitleSlide,
};
use pml_schema::{
    CameraDefinition, Definition, DefinitionKind, Definitions, LookAt, Name, ObjectDefinition, Placement,
};
use pml_speech::Voice;

use crate::catalog::{ANIMATION_BYTES, Actor, Catalog, Defined, Entrances, Look, cast};
use crate::report::{At, Fault, Report, Result};
use crate::speech::Voices;
use crate::store::Store;
use crate::table::Table;
use crate::{Encoder, controls, space};
use files::Files;
use load::Load;

/// Brings `catalog` up to date. After an error it is fit only to be thrown away.
pub(crate) fn apply(
    encoder: &Encoder,
    document: &Definitions,
    origin: &Origin,
    catalog: &mut Catalog,
    report: &mut Report,
) -> Vec<SceneChange> {
    let is_repository = |it: &&Definition| matches!(it.kind, DefinitionKind::Repository { .. });
    // Repositories come first, wherever they are written.
    for Definition { id, kind } in &document.items {
        if let DefinitionKind::Repository { paths } = kind {
            let repository = Arc::new(repository(paths, origin, catalog, report));
            let charged = encoder.budget().charge(&repository, repository.bytes(), format_args!("`{id}`"));
            if report.check(charged.at(id.at)).is_none() {
                return Vec::new();
            }
            catalog.repositories.insert(id, repository);
        }
    }
    cast::load_together(document.items.iter().filter_map(character::bundled_member));
    let others = document.items.iter().filter(|it| !is_repository(it));
    let mut definer = Definer {
        voices: &encoder.voices,
        files: Files::new(origin, catalog.repositories.clone(), &encoder.store),
        store: &encoder.store,
        is_portrait: encoder.is_portrait,
        draw_title: encoder.draw_title,
        held: encoder.budget().empty(),
        announced: others.filter(|it| it.kind != DefinitionKind::Undefine).map(|it| (&*it.id, ())).collect(),
        changes: Vec::new(),
        load: Load::of(catalog),
        catalog,
        report,
    };
    for definition in &document.items {
        let result = definer.apply(definition);
        definer.report.check(result);
        // Nothing more is loaded past a limit. An `undefine` is the way back below it.
        let is_adding = definition.kind != DefinitionKind::Undefine;
        if definer.report.is_over_budget
            || is_adding && definer.report.check(definer.load.check(&definition.id)).is_none()
        {
            return Vec::new();
        }
    }
    for Definition { id, kind } in &document.items {
        let result = match kind {
            DefinitionKind::Medium { object: Some(object), .. }
            | DefinitionKind::TitleSlide { object: Some(object), .. } => definer.check_host(id, object),
            // A picture that is missing after an error has one of its own.
            DefinitionKind::PictureTarget { picture, at } if !definer.report.has_failed() => {
                definer.catalog.picture_target(picture, *at).map(drop)
            }
            _ => Ok(()),
        };
        definer.report.check(result);
    }
    definer.changes
}

fn repository(paths: &[Name], origin: &Origin, catalog: &Catalog, report: &mut Report) -> Repository {
    let mut all = Repository::default();
    for path in paths {
        let folders = origin.repository(path, |id| catalog.repositories.get(id).map(Arc::as_ref));
        all.extend(report.check(folders.map_err(|cause| Fault::new(path.at, cause))).unwrap_or_default());
    }
    all
}

struct Definer<'a, 'source> {
    voices: &'a Voices,
    files: Files<'a>,
    store: &'a Store,
    is_portrait: bool,
    draw_title: Option<fn(&TitleSlide) -> Vec<u8>>,
    /// For the definition at hand.
    held: Reservation,
    /// Every element that the document defines, so that one may refer to a later one.
    announced: Table<()>,
    changes: Vec<SceneChange>,
    load: Load,
    catalog: &'a mut Catalog,
    report: &'a mut Report<'source>,
}

impl Definer<'_, '_> {
    fn apply(&mut self, Definition { id, kind }: &Definition) -> Result<()> {
        self.held.shrink_to(0);
        let at_position = |position| Placement { position: Some(position), ..Placement::default() };
        let (defined, kind, placement) = match kind {
            DefinitionKind::Character(it) => {
                let (actor, figure) = self.character(id, it)?;
                let placement = Some(it.placement).filter(|placement| *placement != Placement::default());
                (Defined::Character(Arc::new(actor)), ElementKind::Character(Arc::new(figure)), placement)
            }
            DefinitionKind::Object(it) => {
                let (actor, figure) = self.object(id, it)?;
                let mut placement = it.placement;
                if let (None, Some(prop)) = (placement.position, Prop::of(&figure.model)) {
                    let (position, scale) = prop.home(self.is_portrait);
                    (placement.position, placement.scale) =
                        (Some(position.into()), placement.scale.or(Some([scale; 3])));
                }
                (Defined::Object(Arc::new(actor)), ElementKind::Object(Arc::new(figure)), Some(placement))
            }
            DefinitionKind::Medium { kind, src, object } => {
                (Defined::Medium(Arc::new(self.medium(id, *kind, src, object.as_ref())?)), ElementKind::Medium, None)
            }
            DefinitionKind::Target { position } => (Defined::Target, ElementKind::Target, Some(at_position(*position))),
            DefinitionKind::PictureTarget { picture, at } => {
                (Defined::PictureTarget(picture.text.as_str().into(), *at), ElementKind::Medium, None)
            }
            DefinitionKind::TitleSlide { title, subtitle, object } => {
                let slide = self.title_slide(id, title, subtitle.as_deref(), object.as_ref())?;
                (Defined::Medium(Arc::new(slide)), ElementKind::Medium, None)
            }
            DefinitionKind::Decor(it) => {
                let decor = Arc::new(self.decor(id, it)?);
                if let DecorKind::Theme(theme) = &decor.kind {
                    self.catalog.theme = Arc::downgrade(theme);
                }
                (Defined::Decor(decor.clone()), ElementKind::Decor(decor), None)
            }
            DefinitionKind::Camera(it) => {
                (Defined::Camera, ElementKind::Camera(self.camera(id, it)?), it.position.map(at_position))
            }
            DefinitionKind::Control(it) => {
                let control = controls::define(id, it)?;
                self.reserve(id, controls::shown_bytes(controls::text_bytes(&control), &self.store.budget))?;
                (Defined::Control(control.clone()), ElementKind::Control(control), None)
            }
            DefinitionKind::Undefine => return self.undefine(id),
            DefinitionKind::Repository { .. } => return Ok(()),
        };
        let held = std::mem::replace(&mut self.held, self.store.budget.empty());
        match &kind {
            ElementKind::Character(figure) | ElementKind::Object(figure) => self.store.budget.attach(figure, held),
            ElementKind::Control(control) => self.store.budget.attach(control, held),
            ElementKind::Target | ElementKind::Medium | ElementKind::Camera(_) | ElementKind::Decor(_) => {}
        }
        self.load.add(&defined);
        self.remove(id);
        self.catalog.elements.insert(id, defined);
        let placement = placement.as_ref().map(space::transform);
        self.changes.push(SceneChange::Define(Element { id: Id::from(&**id), placement, kind }));
        Ok(())
    }

    fn reserve(&mut self, id: &Name, bytes: usize) -> Result<()> {
        self.held.grow(bytes, format_args!("`{id}`")).at(id.at)
    }

    /// Reserves its place on stage, and that many `poses`, of which each may be a face with every morph.
    fn actor(&mut self, id: &Name, look: Arc<Look>, voice: Voice, poses: usize) -> Result<Actor> {
        let pose_bytes = ANIMATION_BYTES + 16 * look.model.geometry.morphs.len();
        self.reserve(id, look.model.instance_bytes(&self.store.budget) + poses * pose_bytes)?;
        Ok(Actor::new(id, look, voice, self.store.budget.clone()))
    }

    fn object(&mut self, id: &Name, it: &ObjectDefinition) -> Result<(Actor, Figure)> {
        let (mut look, file) = self.files.look(&it.src)?;
        files::warn(&look, &[], file.as_ref(), &it.src, self.report);
        // Only as a character is a bust raised to a person's height.
        if look.model.armature.rig.as_ref().is_some_and(|rig| !rig.body.is_whole()) {
            look = look.mapped(&Mapping { is_prop: true, ..Mapping::default() }, id, &self.store.budget)?;
        }
        let mut actor = self.actor(id, look, Voice::default(), it.poses.len())?;
        actor.is_private = file.is_some_and(|file| file.is_private());
        self.add_clip_folders(&mut actor, &it.clip_folders);
        self.add_poses(&mut actor, &it.poses);
        self.add_idle_lists(&mut actor, &it.idle_lists);
        let model = actor.look.model.clone();
        Ok((
            actor,
            Figure {
                model,
                viseme_overrides: Vec::new(),
                liveliness: Liveliness::default().stilled(),
                affect: 0.0,
                display_rules: Arc::default(),
                habits: Default::default(),
            },
        ))
    }

    fn camera(&mut self, id: &Name, it: &CameraDefinition) -> Result<Camera> {
        let look_at = match &it.look_at {
            Some(LookAt::Point(point)) => Some(Target::Point((*point).into())),
            Some(LookAt::Target(name)) => match self.target(name)? {
                Target::ActiveCamera => return Err(Fault::new(name.at, "a camera cannot look at the active camera")),
                Target::Element(own) if *own == **id => {
                    return Err(Fault::new(name.at, "a camera cannot look at itself"));
                }
                target => Some(target),
            },
            None => None,
        };
        if it.shot.is_some() && it.position.is_some() {
            self.report.warn(Fault::new(id.at, "a `shot` places the camera, so `position` has no effect"));
        }
        let framing = match it.shot {
            Some(pml_schema::Shot::CloseUp) => Framing::Shot(Shot::CloseUp),
            Some(pml_schema::Shot::Bust) => Framing::Shot(Shot::Bust),
            Some(pml_schema::Shot::Waist) => Framing::Shot(Shot::Waist),
            Some(pml_schema::Shot::Full) => Framing::Shot(Shot::Full),
            None if it.position.is_some() => Framing::Placed,
            None if look_at.is_some() => Framing::Shot(Shot::Full),
            Some(pml_schema::Shot::Group) | None => Framing::Shot(Shot::Group),
        };
        Ok(Camera { look_at, framing, fov: it.fov, aspect: it.aspect })
    }

    fn target(&mut self, name: &Name) -> Result<Target> {
        let is_on_picture =
            matches!(self.catalog.elements.get(name), Some(Defined::PictureTarget(..) | Defined::Medium(_)));
        if let Some((id, ())) = self.announced.find(name).filter(|_| !is_on_picture) {
            return Ok(Target::Element(id.clone()));
        }
        let mut entrances = Entrances::default();
        let target = self.catalog.target(name, &mut entrances)?;
        self.changes.extend(entrances.0.into_iter().map(SceneChange::Enter));
        Ok(target)
    }

    /// The element of exactly this id, if there is one.
    fn remove(&mut self, id: &str) {
        if let Some((_, defined)) = self.catalog.elements.find(id).filter(|(own, _)| ***own == *id) {
            self.load.remove(defined);
            self.catalog.elements.remove(id);
        }
    }

    fn undefine(&mut self, name: &Name) -> Result<()> {
        let element = self.catalog.elements.find(name).map(|(id, _)| id.clone());
        let repository = self.catalog.repositories.find(name).map(|(id, _)| id.clone());
        match (element.or_else(|| Member::from_name(name).map(|member| member.name().into())), repository) {
            (Some(id), _) => {
                self.remove(&id);
                self.changes.push(SceneChange::Undefine(id));
            }
            (None, Some(id)) => self.catalog.repositories.remove(&id),
            // Its definition, above, has an error of its own.
            (None, None) if self.report.has_failed() && self.announced.find(name).is_some() => {}
            (None, None) => return Err(self.catalog.undefined(name)),
        }
        Ok(())
    }
}
