//! How much is defined at one time, held against the limits.

use pml_schema::{Name, limits};

use crate::catalog::{Catalog, Defined};
use crate::report::{Fault, Result};

#[derive(Default)]
pub(super) struct Load {
    definitions: usize,
    characters: usize,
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
    }

    pub fn remove(&mut self, defined: &Defined) {
        self.definitions -= 1;
        self.characters -= usize::from(matches!(defined, Defined::Character(_)));
    }

    /// `latest` gets the blame.
    pub fn check(&self, latest: &Name) -> Result<()> {
        let limit = if self.characters > limits::CHARACTERS {
            format!("{} characters on stage", limits::CHARACTERS)
        } else if self.definitions > limits::DEFINITIONS {
            format!("{} definitions at one time", limits::DEFINITIONS)
        } else {
            return Ok(());
        };
        let fault = Fault::new(latest.at, format_args!("`{latest}` is over the limit of {limit}"));
        Err(fault.with_help("`<undefine>` what is no longer needed"))
    }
}
