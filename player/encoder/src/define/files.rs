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

    /// For a picture, whose name `#3` or `#page=3` may follow.
    pub fn find_page(&self, src: &Name) -> Result<(File, Option<u32>)> {
        let paged =
            src.rsplit_once('#').and_then(|(path, page)| Some((path, page.trim_start_matches("page=").parse().ok()?)));
        match (self.find(src), paged) {
            (Err(_), Some((_, 0))) => Err(Fault::new(src.at, "pages count from 1")),
            (Err(_), Some((path, page))) => Ok((self.find(&Name { text: path.into(), at: src.at })?, Some(page))),
            (found, _) => Ok((found?, None)),
        }
    }

    /// The names of the files of models and clips in a folder.
    pub fn list_models(&self, src: &Name) -> Result<Vec<String>> {
        let repositories = |id: &str| self.repositories.get(id).map(Arc::as_ref);
        let names = self.origin.list(src, &["fbx", "glb", "gltf", "vrma", "bvh"], repositories);
        names.map_err(|cause| Fault::new(src.at, cause))
    }

    /// A model, and its file unless it is bundled. Its warnings are left to [`warn`], since a mapping may yet mend them.
    pub fn look(&mut self, src: &Name) -> Result<(Arc<Look>, Option<File>)> {
        if let Src::Builtin(name) = Src::parse(src) {
            return Ok((builtin(&Name { text: name.into(), at: src.at })?, None));
        }
        let file = self.find(src)?;
        Ok((self.model(&file, src)?, Some(file)))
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
        let (file, page) = self.find_page(src)?;
        self.store.page(&file, page, src.at)
    }
}

/// Reports the model's warnings, and `shortcomings` with their remedies.
pub(super) fn warn(look: &Look, shortcomings: &[(String, &str)], file: Option<&File>, src: &Name, report: &mut Report) {
    let fault = |what: &String| Fault::new(src.at, format_args!("`{src}`: {what}"));
    let faults = look
        .model
        .warnings
        .iter()
        .map(fault)
        .chain(shortcomings.iter().map(|(what, mend)| fault(what).with_help(mend)));
    for fault in Fault::disclosed(file, src, faults.collect()) {
        report.warn(fault);
    }
}

pub(super) fn builtin(name: &Name) -> Result<Arc<Look>> {
    match (Member::from_name(name), Prop::from_name(name)) {
        (Some(member), _) => Ok(standing_in(member).map_err(|cause| Fault::new(name.at, cause))?.0.look.clone()),
        (None, Some(prop)) => Ok(Arc::new(Look::new(prop.model()))),
        (None, None) => {
            let names = pml_speech::Speaker::ALL.iter().map(|it| it.name()).chain(Prop::ALL.map(Prop::name));
            Err(Fault::unknown(name, format_args!("there is no `builtin:{name}`"), names))
        }
    }
}
