//! Telling the authoring files apart, and checking one without an episode.

use pml_schema::{Diagnostic, xml};

use super::Reader;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Episode,
    Actions,
    Goals,
    Role,
    Language,
}

impl FileKind {
    const ALL: [Self; 5] = [Self::Episode, Self::Actions, Self::Goals, Self::Role, Self::Language];

    pub(super) fn root(self) -> &'static str {
        match self {
            Self::Episode => "Episode",
            Self::Actions => "DomainActions",
            Self::Goals => "GoalLibrary",
            Self::Role => "Character",
            Self::Language => "Language",
        }
    }

    /// By its root element, even if the rest is malformed.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let root = xml::read("", bytes).into_iter().find_map(|tree| tree.root)?;
        // PML has a `<character>` too, though not as a root.
        let is_pml = ["refId", "src"].iter().any(|name| root.attribute(name).is_some());
        Self::ALL.into_iter().find(|kind| root.is(kind.root()) && !is_pml)
    }

    /// The faults of a file of this kind. A role's goals are looked up in `libraries`, if any of them is sound.
    /// An episode is no file by itself: see [`Episode::read`](crate::Episode::read).
    pub fn check(self, name: &str, bytes: &[u8], libraries: &[Vec<u8>]) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        let Some((mut reader, root)) = Reader::open(name, bytes, self, &mut diagnostics) else { return diagnostics };
        match self {
            Self::Episode => {}
            Self::Actions => drop(reader.operators(&root)),
            Self::Goals => drop(reader.goals(&root)),
            Self::Language => drop(reader.language(&root)),
            Self::Role => {
                let read = |bytes: &Vec<u8>| {
                    Reader::open("", bytes, Self::Goals, &mut Vec::new()).map(|(mut reader, root)| reader.goals(&root))
                };
                let goals: Vec<_> = libraries.iter().filter_map(read).collect();
                reader.role(&root, (!goals.is_empty()).then(|| goals.concat()).as_deref());
            }
        }
        diagnostics
    }
}
