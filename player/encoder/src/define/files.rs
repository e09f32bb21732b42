//! Loads the models, pictures and texts that one definitions document names.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::SystemTime;

use pml_assets::{File, Origin, Repository, Src};
use pml_characters::cast::Member;
use pml_characters::props::Prop;
use pml_characters::{Image, Model};
use pml_schema::Name;

use crate::catalog::{Look, standing_in};
use crate::report::{Fault, Report, Result};
use crate::table::Table;

/// A file as it was when it was read: its path, its size and when it was last changed.
type Version = (PathBuf, u64, SystemTime);

/// The models in use, so that characters of one file share one model, whichever documents define them.
#[derive(Default)]
pub(crate) struct Models(Mutex<HashMap<Version, Weak<Look>>>);

impl Models {
    fn lock(&self) -> MutexGuard<'_, HashMap<Version, Weak<Look>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Files<'a> {
    origin: &'a Origin,
    repositories: Table<Repository>,
    shared: &'a Models,
    /// Keeps a file of many clips loaded until the document is done.
    loaded: HashMap<PathBuf, Arc<Look>>,
}

impl<'a> Files<'a> {
    pub fn new(origin: &'a Origin, repositories: Table<Repository>, shared: &'a Models) -> Files<'a> {
        Files { origin, repositories, shared, loaded: HashMap::new() }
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
        let metadata = file.path().metadata().ok();
        let version = metadata.and_then(|it| Some((file.path().to_owned(), it.len(), it.modified().ok()?)));
        let in_use = || self.shared.lock().get(version.as_ref()?)?.upgrade();
        if let Some(look) = self.loaded.get(file.path()).cloned().or_else(in_use) {
            return Ok(look);
        }
        let bytes = file.read().map_err(|cause| Fault::new(src.at, cause))?;
        let mut is_self_contained = true;
        let model = Model::load(&bytes, &mut |uri| {
            is_self_contained = false;
            file.origin().find(uri, |_| None).and_then(|part| part.read()).map_err(|cause| cause.to_string())
        });
        let model = model.map_err(|cause| Fault::new(src.at, cause.in_file(file.src(), file.path())))?;
        let look = Arc::new(Look::new(model));
        self.loaded.insert(file.path().to_owned(), look.clone());
        // The other files of a model may change while it does not, or lie outside another sender's roots.
        if let Some(version) = version.filter(|_| is_self_contained) {
            let mut shared = self.shared.lock();
            shared.retain(|_, look| look.strong_count() > 0);
            shared.insert(version, Arc::downgrade(&look));
        }
        Ok(look)
    }

    pub fn image(&self, src: &Name) -> Result<Image> {
        let bytes = self.find(src)?.read().map_err(|cause| Fault::new(src.at, cause))?;
        Image::decode(&bytes).map_err(|cause| Fault::new(src.at, format_args!("cannot load `{src}`: {cause}")))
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
