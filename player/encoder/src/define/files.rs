//! Loads the models, pictures and texts that one definitions document names.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use pml_assets::{File, Origin, Repository, Src};
use pml_characters::Image;
use pml_characters::cast::Member;
use pml_characters::props::Prop;
use pml_schema::Name;

use crate::catalog::{Look, standing_in};
use crate::report::{Fault, Report, Result};
use crate::store::Store;
use crate::table::Table;

pub(super) struct Files<'a> {
    origin: &'a Origin,
    repositories: Table<Arc<Repository>>,
    store: &'a Store,
    /// Keeps a file of many clips loaded until the document is done.
    loaded: HashMap<PathBuf, Arc<Look>>,
}

impl<'a> Files<'a> {
    pub fn new(origin: &'a Origin, repositories: Table<Arc<Repository>>, store: &'a Store) -> Files<'a> {
        Files { origin, repositories, store, loaded: HashMap::new() }
    }

    pub fn find(&self, src: &Name) -> Result<File> {
        self.find_from(self.origin, src)
    }

    pub(crate) fn find_from(&self, origin: &Origin, src: &Name) -> Result<File> {
        crate::find_file(origin, &self.repositories, src)
    }

    /// The model of an object.
    pub fn look(&mut self, src: &Name, report: &mut Report) -> Result<Arc<Look>> {
        self.quiet_look(src).inspect(|look| warn(look, src, report))
    }

    /// Without its warnings, which a character's mapping may yet mend.
    pub(crate) fn quiet_look(&mut self, src: &Name) -> Result<Arc<Look>> {
        match Src::parse(src) {
            Src::Builtin(name) => builtin(&Name { text: name.into(), at: src.at }),
            _ => self.model(&self.find(src)?, src),
        }
    }

    pub fn model(&mut self, file: &File, src: &Name) -> Result<Arc<Look>> {
        if let Some(look) = self.loaded.get(file.path()) {
            return Ok(look.clone());
        }
        let look = self.store.model(file, src.at)?;
        self.loaded.insert(file.path().to_owned(), look.clone());
        Ok(look)
    }

    pub fn image(&self, src: &Name) -> Result<Arc<Image>> {
        self.store.image(&self.find(src)?, src.at)
    }
}

pub(super) fn warn(look: &Look, src: &Name, report: &mut Report) {
    for warning in &look.model.warnings {
        report.warn(Fault::new(src.at, format_args!("`{src}`: {warning}")));
    }
}

pub(super) fn builtin(name: &Name) -> Result<Arc<Look>> {
    match (Member::from_name(name), Prop::from_name(name)) {
        (Some(member), _) => Ok(standing_in(member).map_err(|cause| Fault::new(name.at, cause))?.0.look.clone()),
        (None, Some(prop)) => Ok(Arc::new(Look::new(prop.model()))),
        (None, None) => {
            let names = ["ada", "ben", "mei"].into_iter().chain(Prop::ALL.map(Prop::name));
            Err(Fault::unknown(name, format_args!("there is no `builtin:{name}`"), names))
        }
    }
}
