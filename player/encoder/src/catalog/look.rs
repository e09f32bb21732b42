//! A loaded model, with what is made from it: complexions, bound clips, and dyed or mapped copies.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use pml_budget::{Budget, OverBudget, WeakCache};
use pml_characters::{Complexion, Mapping, Model};
use pml_motion::BoundClip;
use pml_schema::Name;

use crate::report::{At, Fault, Result};
use crate::store::Content;

/// sRGB colours by the index of their material.
pub(crate) type Dyes = BTreeMap<usize, [u8; 3]>;

pub(crate) struct Look {
    pub model: Arc<Model>,
    /// The other files that the model named, with what they held if they could be read.
    pub parts: Vec<(String, Option<Content>)>,
    /// The same for two looks only if they are of the same files.
    identity: u64,
    /// Of a mapped copy. It stays loaded, since the next such copy is looked up in it.
    _original: Option<Arc<Look>>,
    complexions: OnceLock<Vec<Arc<Complexion>>>,
    has_canvas: OnceLock<bool>,
    shortcomings: OnceLock<Vec<(String, &'static str)>>,
    /// For each of the model's clips: how it moves the model itself, once that has been asked for.
    own_clips: Vec<OnceLock<Arc<BoundClip>>>,
    /// By the identity of their source, and their index there.
    bound_clips: WeakCache<(u64, usize), BoundClip>,
    dyed: WeakCache<Dyes, Model>,
    /// By the mapping in writing, since it holds floats.
    mapped: WeakCache<String, Look>,
}

impl Look {
    pub fn new(model: impl Into<Arc<Model>>) -> Look {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Look::of_file(model.into(), MADE.fetch_add(1, Ordering::Relaxed), Vec::new())
    }

    pub fn of_file(model: Arc<Model>, identity: u64, parts: Vec<(String, Option<Content>)>) -> Look {
        Look {
            own_clips: model.clips.iter().map(|_| OnceLock::new()).collect(),
            model,
            parts,
            identity,
            _original: None,
            complexions: OnceLock::new(),
            has_canvas: OnceLock::new(),
            shortcomings: OnceLock::new(),
            bound_clips: WeakCache::default(),
            dyed: WeakCache::default(),
            mapped: WeakCache::default(),
        }
    }

    pub(crate) fn with_complexions(model: Model, complexions: Vec<Complexion>) -> Look {
        Look { complexions: Vec::from_iter(complexions.into_iter().map(Arc::new)).into(), ..Look::new(model) }
    }

    pub(crate) fn has_canvas(&self) -> bool {
        *self.has_canvas.get_or_init(|| self.model.canvas().is_some())
    }

    /// What it cannot do as a character, each with its mend.
    pub fn shortcomings(&self) -> &[(String, &'static str)] {
        self.shortcomings.get_or_init(|| self.model.shortcomings())
    }

    /// Those of a user's model are painted when first asked for.
    pub fn complexions(&self, budget: &Budget) -> std::result::Result<&[Arc<Complexion>], OverBudget> {
        if let Some(painted) = self.complexions.get() {
            return Ok(painted);
        }
        let bytes = Complexion::STANDARD_BYTES;
        let held = Arc::new(budget.reserve(bytes + budget.graphics(bytes), "painting the complexions")?);
        Ok(self.complexions.get_or_init(|| {
            let painted = Vec::from_iter(Complexion::standard(&self.model).into_iter().map(Arc::new));
            painted.iter().for_each(|it| budget.attach(&it.image, held.clone()));
            painted
        }))
    }

    /// The clip of `source` at `index`, made to move this model.
    pub fn bind(&self, source: &Look, index: usize, name: &Name, budget: &Budget) -> Result<Arc<BoundClip>> {
        let bound = self.bound_clips.get_or_make((source.identity, index), || {
            let (clip, what) = (&source.model.clips[index], format_args!("the clip `{name}`"));
            let mut held = budget.reserve(BoundClip::binding_bytes(clip), what).at(name.at)?;
            let bound = BoundClip::new(clip, &source.model.armature, &self.model.armature);
            let bound = Arc::new(bound.map_err(|cause| Fault::new(name.at, format_args!("`{name}`: {cause}")))?);
            held.resize(bound.bytes(), what).at(name.at)?;
            budget.attach(&bound, held);
            Ok(bound)
        })?;
        // Binding prepares every key, and the model's own clips are bound wherever a document names one.
        if source.identity == self.identity {
            self.own_clips[index].get_or_init(|| bound.clone());
        }
        Ok(bound)
    }

    /// The model in other colours, for the character `id`. Only its materials are its own.
    pub fn dyed(&self, dyes: Dyes, id: &Name, budget: &Budget) -> Result<Arc<Model>> {
        if dyes.is_empty() {
            return Ok(self.model.clone());
        }
        self.dyed.get_or_make(dyes.clone(), || {
            let held = budget.reserve(self.model.clone_bytes(budget), format_args!("dyeing `{id}`")).at(id.at)?;
            let mut model = Model::clone(&self.model);
            dyes.into_iter().for_each(|(material, colour)| model.dye(material, colour));
            let model = Arc::new(model);
            budget.attach(&model, held);
            Ok(model)
        })
    }

    /// A copy for the character `id`, in which `mapping` overrides what was found.
    pub fn mapped(self: &Arc<Self>, mapping: &Mapping, id: &Name, budget: &Budget) -> Result<Arc<Look>> {
        let key = format!("{mapping:?}");
        let own_bytes = self.model.clone_bytes(budget) + 2 * key.len();
        self.mapped.get_or_make(key, || {
            let what = format_args!("mapping `{id}`");
            let mut held = budget.reserve(own_bytes + 2 * self.model.geometry.bytes(), what).at(id.at)?;
            let no_humanoid = |cause| Fault::new(id.at, format_args!("`{id}` is no humanoid as it is mapped: {cause}"));
            let model = Arc::new(self.model.mapped(mapping).map_err(no_humanoid)?);
            held.shrink_to(own_bytes);
            model.charge(Some(&self.model), budget, what).at(id.at)?;
            budget.attach(&model, held);
            Ok(Arc::new(Look { _original: Some(self.clone()), ..Look::new(model) }))
        })
    }
}
