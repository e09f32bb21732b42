//! The lexicon of gestures, faces and postures, written once in body space for any humanoid.
//!
//! The entries are TOML; `docs/gesticon.md` gives the format.

mod accompany;
mod display_rules;
mod entry;
mod read;

use std::collections::BTreeSet;
use std::sync::LazyLock;

pub use accompany::{Accompaniment, SpokenWord, Syllable, accompany, accompany_sound};
pub use display_rules::display_rules;
pub use entry::{Entry, IdleList, Source, Usage};
use pml_motion::form::HandShape;
use pml_schema::Diagnostic;

macro_rules! bundle {
    ($($file:literal),*) => { [$(($file, include_str!(concat!("../data/", $file)))),*] };
}

/// Later files refer to earlier ones.
const BUNDLED: &[(&str, &str)] = &bundle![
    "hand-shapes.toml",
    "faces.toml",
    "visemes.toml",
    "aimed.toml",
    "head.toml",
    "beats.toml",
    "emblems.toml",
    "iconics.toml",
    "postures.toml",
    "idles.toml",
    "fidgets.toml",
    "feelings.toml",
    "moods.toml"
];

/// Names match in any letter case. The default is empty.
#[derive(Clone, Debug, Default)]
pub struct Gesticon {
    entries: Vec<Entry>,
    idle_lists: Vec<IdleList>,
    hand_shapes: Vec<(String, HandShape)>,
}

impl Gesticon {
    pub fn bundled() -> &'static Gesticon {
        static GESTICON: LazyLock<Gesticon> = LazyLock::new(|| {
            let mut gesticon = Gesticon::default();
            for (name, text) in BUNDLED {
                if let Some(fault) = read::extend(&mut gesticon, name, text).first() {
                    panic!("the bundled gesticon is faulty: {}", fault.render());
                }
            }
            gesticon
        });
        &GESTICON
    }

    /// This gesticon with the entries of a file, which replace those of the same name.
    pub fn extended(&self, file_name: &str, text: &str) -> Result<Gesticon, Vec<Diagnostic>> {
        let mut gesticon = self.clone();
        let faults = read::extend(&mut gesticon, file_name, text);
        if faults.is_empty() { Ok(gesticon) } else { Err(faults) }
    }

    /// As [`Gesticon::extended`], for a file that has yet to be decoded.
    pub fn extended_from_bytes(&self, file_name: &str, bytes: &[u8]) -> Result<Gesticon, Vec<Diagnostic>> {
        self.extended(file_name, &pml_schema::text::decode(bytes).map_err(|fault| vec![fault.in_file(file_name)])?)
    }

    /// Whether `text` has one of the tables that a gesticon file is made of.
    pub fn recognises(text: &str) -> bool {
        text.lines().filter_map(|line| line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix('[')).any(
            |header| {
                let table = header.trim_start_matches(['[', ' ']).split(['.', ']', ' ']).next().unwrap_or_default();
                read::TABLES.iter().any(|known| known.eq_ignore_ascii_case(table))
            },
        )
    }

    /// In the order in which they were written.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(name))
    }

    /// The entry that answers to an everyday word, such as `happy`. Of several, the last written.
    pub fn by_alias(&self, word: &str) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.aliases.iter().any(|alias| alias.eq_ignore_ascii_case(word)))
    }

    /// The entries that serve a communicative function, such as `greet`.
    pub fn by_function<'a>(&'a self, function: &str) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().filter(move |entry| entry.functions.iter().any(|own| own.eq_ignore_ascii_case(function)))
    }

    /// One gesture for a function, preferring those whose main function it is; failing that, any entry that serves it.
    pub fn choose(&self, function: &str, seed: u64) -> Option<&Entry> {
        let fitness = |entry: &Entry| {
            let is_gesture = entry.usage == Usage::Gesture;
            (is_gesture, entry.functions[0].eq_ignore_ascii_case(function))
        };
        let best = self.by_function(function).map(fitness).max()?;
        let fittest: Vec<&Entry> = self.by_function(function).filter(|entry| fitness(entry) == best).collect();
        fastrand::Rng::with_seed(seed).choice(fittest)
    }

    /// Every function that some entry serves, in alphabetical order.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().flat_map(|entry| &entry.functions).map(String::as_str).collect::<BTreeSet<_>>().into_iter()
    }

    pub fn idle_lists(&self) -> &[IdleList] {
        &self.idle_lists
    }

    pub fn idle_list(&self, name: &str) -> Option<&IdleList> {
        self.idle_lists.iter().find(|list| list.name.eq_ignore_ascii_case(name))
    }
}
