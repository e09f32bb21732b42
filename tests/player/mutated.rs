//! The checks of `fuzz/` on its samples, each with a few random edits. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` set
//! how many are tried, and which.

#[path = "../../fuzz/src/lib.rs"]
mod checks;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::repository;

const WORDS: [&str; 20] = [
    "",
    "0",
    "-1",
    "0,5",
    "1e30",
    "NaN",
    "4294967296",
    "86400000",
    "é",
    "\u{2028}",
    "\0",
    "\n",
    "\"",
    "<",
    ">",
    "&",
    "[",
    "]",
    "=",
    "null",
];

#[derive(Clone, Debug)]
enum Edit {
    SetByte(Index, u8),
    /// Replaces the word or number at a place.
    SetWord(Index, &'static str),
    /// Copies the line at one place to before the line at another.
    CopyLine(Index, Index),
    DropLine(Index),
    Cut(Index),
}

impl Edit {
    fn apply(&self, bytes: &mut Vec<u8>) {
        let around = |bytes: &[u8], at: &Index, is_edge: fn(&u8) -> bool| {
            let at = at.index(bytes.len() + 1);
            let start = bytes[..at].iter().rposition(is_edge).map_or(0, |edge| edge + 1);
            start..bytes[at..].iter().position(is_edge).map_or(bytes.len(), |edge| at + edge)
        };
        let line = |bytes: &[u8], at| around(bytes, at, |&byte| byte == b'\n');
        let (range, new) = match self {
            Self::SetByte(at, byte) => {
                let at = at.index(bytes.len() + 1);
                (at..bytes.len().min(at + 1), vec![*byte])
            }
            Self::SetWord(at, word) => {
                (around(bytes, at, |byte| !byte.is_ascii_alphanumeric() && *byte != b'.'), word.as_bytes().into())
            }
            Self::CopyLine(from, to) => {
                let start = line(bytes, to).start;
                (start..start, [&bytes[line(bytes, from)], b"\n"].concat())
            }
            Self::DropLine(at) => (line(bytes, at), Vec::new()),
            Self::Cut(at) => (at.index(bytes.len() + 1)..bytes.len(), Vec::new()),
        };
        bytes.splice(range, new);
    }
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let edit = prop_oneof![
        2 => any::<(Index, u8)>().prop_map(|(at, byte)| Edit::SetByte(at, byte)),
        6 => (any::<Index>(), select(&WORDS[..])).prop_map(|(at, word)| Edit::SetWord(at, word)),
        2 => any::<[Index; 2]>().prop_map(|[from, to]| Edit::CopyLine(from, to)),
        2 => any::<Index>().prop_map(Edit::DropLine),
        1 => any::<Index>().prop_map(Edit::Cut),
    ];
    prop::collection::vec(edit, 1..4)
}

fn samples(target: &str) -> Vec<&'static str> {
    let mut lines = include_str!("../../fuzz/samples.txt").lines().map(str::split_whitespace);
    lines.find_map(|mut words| (words.next() == Some(target)).then(|| words.collect())).unwrap()
}

macro_rules! targets {
    ($($target:ident),+) => {
        #[test]
        fn every_sample_is_sound_before_it_is_edited() {
            $(for sample in samples(stringify!($target)) {
                assert!(checks::$target(&std::fs::read(repository(sample)).unwrap()), "{sample}");
            })+
        }

        proptest! {
            #![proptest_config(ProptestConfig {
                rng_seed: RngSeed::Fixed(1),
                failure_persistence: None,
                ..ProptestConfig::default()
            })]

            $(#[test]
            fn $target(sample in select(samples(stringify!($target))), edits in edits()) {
                let mut bytes = std::fs::read(repository(sample)).unwrap();
                edits.iter().for_each(|edit| edit.apply(&mut bytes));
                checks::$target(&bytes);
            })+
        }
    };
}

targets!(
    pml,
    stream,
    affect,
    display_rules,
    gesticon,
    script,
    repertoire,
    story,
    bvh,
    model,
    fbx,
    draco,
    ktx2,
    sound,
    chunks,
    text,
    schedule,
    bml,
    lesson
);
