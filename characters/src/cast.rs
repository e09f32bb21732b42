//! The bundled characters, embedded in the program.

use std::sync::Arc;

use crate::{Complexion, Image, LoadError, Model};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Member {
    Ada,
    Ben,
    Mei,
}

impl Member {
    pub const ALL: [Member; 3] = [Member::Ada, Member::Ben, Member::Mei];

    pub fn name(self) -> &'static str {
        match self {
            Member::Ada => "Ada",
            Member::Ben => "Ben",
            Member::Mei => "Mei",
        }
    }

    /// The member of this name, in any letter case.
    pub fn from_name(name: &str) -> Option<Member> {
        Self::ALL.into_iter().find(|member| member.name().eq_ignore_ascii_case(name))
    }

    /// The model as a file.
    pub fn glb(self) -> &'static [u8] {
        self.files().0
    }

    fn files(self) -> (&'static [u8], &'static [(&'static str, &'static [u8])]) {
        match self {
            Member::Ada => (pml_cast_ada::MODEL, pml_cast_ada::COMPLEXIONS),
            Member::Ben => (pml_cast_ben::MODEL, pml_cast_ben::COMPLEXIONS),
            Member::Mei => (pml_cast_mei::MODEL, pml_cast_mei::COMPLEXIONS),
        }
    }

    /// Loads the model and its complexions. Each call does so anew: keep the result.
    pub fn load(self) -> Result<(Model, Vec<Complexion>), LoadError> {
        let (model, complexions) = self.files();
        let model = Model::load_bundled(model)?;
        let material = model.find_material("face").ok_or_else(|| LoadError::invalid(self.name(), "it has no face"))?;
        let decode = |&(name, bytes): &(&str, &[u8])| {
            let image = Image::packed(bytes).map_err(|e| LoadError::invalid(format!("the complexion {name}"), e))?;
            Ok::<_, LoadError>(Complexion {
                name: name.into(),
                materials: vec![material],
                uv: 0,
                image: Arc::new(image),
            })
        };
        Ok((model, complexions.iter().map(decode).collect::<Result<_, _>>()?))
    }
}
