//! A loaded model with the complexions that it has without a definition.

use std::sync::{Arc, OnceLock};

use pml_characters::{Complexion, Model};
use pml_motion::{BoundClip, NothingToMove};

pub(crate) struct Look {
    pub model: Arc<Model>,
    complexions: OnceLock<Vec<Arc<Complexion>>>,
    has_canvas: OnceLock<bool>,
    shortcomings: OnceLock<Vec<(String, &'static str)>>,
    /// For each of the model's clips: how it moves the model itself, once that has been asked for.
    pub own_clips: Vec<OnceLock<Result<Arc<BoundClip>, NothingToMove>>>,
}

impl Look {
    pub fn new(model: impl Into<Arc<Model>>) -> Look {
        let model: Arc<Model> = model.into();
        let own_clips = model.clips.iter().map(|_| OnceLock::new()).collect();
        Look {
            model,
            complexions: OnceLock::new(),
            has_canvas: OnceLock::new(),
            shortcomings: OnceLock::new(),
            own_clips,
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
    pub fn complexions(&self) -> &[Arc<Complexion>] {
        self.complexions.get_or_init(|| Complexion::standard(&self.model).into_iter().map(Arc::new).collect())
    }
}
