//! Parts of speech, from spaCy's small English model as the crate misaki-rs runs it.

use std::sync::LazyLock;

use misaki_rs::spacy_tagger::Tagger;

use super::Word;

/// No word further away than this bears on a tag.
const REACH: usize = 4;

static TAGGER: LazyLock<Tagger> = LazyLock::new(Tagger::load);

/// The tag of each word that is `wanted`, and of those near it; the others' are empty. A word takes half a millisecond.
pub(super) fn tags(words: &[Word], wanted: &[bool]) -> Vec<&'static str> {
    let mut tags = vec![""; words.len()];
    let is_near =
        |index: usize| wanted[index.saturating_sub(REACH)..wanted.len().min(index + REACH + 1)].contains(&true);
    let near: Vec<usize> = (0..words.len()).filter(|&index| is_near(index)).collect();
    for run in near.chunk_by(|a, b| a + 1 == *b) {
        let (mut pieces, mut firsts) = (Vec::new(), Vec::new());
        for word in run.iter().map(|&index| &words[index]) {
            firsts.push(pieces.len());
            pieces.extend(split(word));
        }
        let found = TAGGER.tag(&pieces);
        for (&index, first) in run.iter().zip(firsts) {
            tags[index] = found[first];
        }
    }
    tags
}

/// As spaCy cuts a word: each piece with its normal form, and whether a space follows.
fn split(word: &Word) -> Vec<(String, String, bool)> {
    let letters = &word.letters;
    let clitic = letters.strip_suffix("n't").map(str::len).or(letters.rfind('\'')).filter(|&at| at > 0);
    let (stem, clitic) = letters.split_at(clitic.unwrap_or(letters.len()));
    let mark = word.punctuation.map(String::from).unwrap_or_default();
    let normal = |piece: &str| match piece.to_lowercase().as_str() {
        "n't" => "not".into(),
        "ca" if !clitic.is_empty() => "can".into(),
        "wo" | "'ll" => "will".into(),
        "'re" => "are".into(),
        "'ve" => "have".into(),
        "'m" => "am".into(),
        other => other.to_owned(),
    };
    let pieces: Vec<&str> = [stem, clitic, &mark].into_iter().filter(|piece| !piece.is_empty()).collect();
    pieces.iter().enumerate().map(|(index, it)| (it.to_string(), normal(it), index + 1 == pieces.len())).collect()
}
