//! A loaded model with the complexions that it has without a definition.

use std::sync::{Arc, OnceLock};

use pml_characters::{Complexion, Model};

pub(crate) struct Look {
    pub model: Arc<Model>,
    complexions: OnceLock<Vec<Arc<Complexion>>>,
}

impl Look {
    pub fn new(model: Model) -> Look {
        Look { model: Arc::new(model), complexions: OnceLock::new() }
    }

    pub fn with_complexions(model: Model, complexions: Vec<Complexion>) -> Look {
        Look { model: Arc::new(model), complexions: Vec::from_iter(complexions.into_iter().map(Arc::new)).into() }
    }

    /// Those of a user's model are painted when first asked for.
    pub fn complexions(&self) -> &[Arc<Complexion>] {
        self.complexions.get_or_init(|| Complexion::standard(&self.model).into_iter().map(Arc::new).collect())
    }
}
