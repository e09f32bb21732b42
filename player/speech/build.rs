//! Writes misaki's two lexicons as sorted lines of text, which are searched where they lie.
//!
//! Reading the crate's own JSON would add to every start of the player, and double the lexicons' size in the binary.

#[path = "src/english/endings.rs"]
mod endings;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use misaki_rs::data;
use misaki_rs::lexicon::PhonemeEntry;

type Entries = HashMap<String, PhonemeEntry>;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=src/english/endings.rs");
    let folder = std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    let folder = Path::new(&folder);
    std::fs::write(folder.join("american.txt"), lines(data::load_us_gold(), data::load_us_silver(), false))?;
    std::fs::write(folder.join("british.txt"), lines(data::load_gb_gold(), data::load_gb_silver(), true))
}

/// A line is a word, its phonemes, and `TAG=phonemes` for each part of speech that differs, with tabs between them.
fn lines(gold: Entries, silver: Entries, is_british: bool) -> String {
    let mut entries: Vec<_> = silver.into_iter().chain(gold).collect::<BTreeMap<_, _>>().into_iter().collect();
    // A stem comes before its other forms, which are left out where the rules give them.
    entries.sort_by_key(|(word, _)| word.len());
    let mut kept = BTreeMap::<String, String>::new();
    for (word, entry) in entries {
        let Some(fields) = fields(entry) else { continue };
        let regular = endings::inflected(&word, is_british, |stem, _| kept.get(stem).cloned());
        if fields.contains('\t') || regular.as_ref() != Some(&fields) {
            kept.insert(word, fields);
        }
    }
    kept.iter().map(|(word, fields)| format!("{word}\t{fields}\n")).collect()
}

fn fields(entry: PhonemeEntry) -> Option<String> {
    match entry {
        PhonemeEntry::Simple(phonemes) => Some(phonemes),
        PhonemeEntry::Tagged(mut by_tag) => {
            let usual = by_tag.remove("DEFAULT")??;
            // Without phonemes, capitals such as "US" are spelt out.
            let others: BTreeMap<_, _> = by_tag.into_iter().map(|(tag, it)| Some((tag, it?))).collect::<Option<_>>()?;
            Some(others.iter().fold(usual, |line, (tag, phonemes)| format!("{line}\t{tag}={phonemes}")))
        }
    }
}
