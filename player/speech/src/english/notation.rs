//! misaki's notation for English phonemes, to and from the others.
//!
//! It is IPA with one letter for each diphthong and affricate. A stress mark stands directly before its vowel.

use super::Accent;

/// Each sound in misaki's notation, in ARPAbet, and as espeak-ng writes it. Longer ones come first.
type Table = [[&'static str; 3]];
#[rustfmt::skip]
const AMERICAN: &Table = &[
    ["ɜɹ", "er", "ɜː"], ["əɹ", "er", "ɚ"], ["ɑ", "aa", "ɑː"], ["æ", "ae", "æ"], ["ɔ", "ao", "ɔː"], ["O", "ow", "oʊ"],
];
#[rustfmt::skip]
const BRITISH: &Table = &[
    ["ɜː", "er", "ɜː"], ["ɑː", "aa", "ɑː"], ["ɔː", "ao", "ɔː"], ["uː", "uw", "uː"], ["iː", "iy", "iː"],
    ["ɛː", "eh", "eə"], ["ɪə", "ih", "iə"], ["a", "ae", "a"], ["ɒ", "aa", "ɒ"], ["Q", "ow", "əʊ"], ["ɔ", "ao", "ɔ"],
    ["ɑ", "aa", "ɑ"], ["əː", "er", "ɜː"],
];
#[rustfmt::skip]
const COMMON: &Table = &[
    ["A", "ey", "eɪ"], ["I", "ay", "aɪ"], ["W", "aw", "aʊ"], ["Y", "oy", "ɔɪ"], ["i", "iy", "i"], ["u", "uw", "uː"],
    ["ɪ", "ih", "ɪ"], ["ᵻ", "ih", "ᵻ"], ["ɛ", "eh", "ɛ"], ["ʊ", "uh", "ʊ"], ["ʌ", "ah", "ʌ"], ["ə", "ax", "ə"],
    ["ᵊ", "ax", "ə"], ["ɐ", "ax", "ɐ"], ["ɜ", "er", "ɜ"], ["b", "b", "b"], ["ʧ", "ch", "tʃ"], ["d", "d", "d"],
    ["ð", "dh", "ð"], ["f", "f", "f"], ["ɡ", "g", "ɡ"], ["h", "hh", "h"], ["ʤ", "jh", "dʒ"], ["k", "k", "k"],
    ["l", "l", "l"], ["m", "m", "m"], ["n", "n", "n"], ["ŋ", "ng", "ŋ"], ["p", "p", "p"], ["ɹ", "r", "ɹ"],
    ["s", "s", "s"], ["ʃ", "sh", "ʃ"], ["t", "t", "t"], ["ɾ", "t", "ɾ"], ["ʔ", "t", "ʔ"], ["θ", "th", "θ"],
    ["v", "v", "v"], ["w", "w", "w"], ["j", "y", "j"], ["z", "z", "z"], ["ʒ", "zh", "ʒ"],
];

/// What dictionaries and SSML write, and its American counterpart.
#[rustfmt::skip]
const FROM_IPA: [(&str, &str); 22] = [
    ("͡", ""), ("r", "ɹ"), ("eɪ", "A"), ("aɪ", "I"), ("aʊ", "W"), ("ɔɪ", "Y"), ("oʊ", "O"), ("əʊ", "O"), ("tʃ", "ʧ"),
    ("dʒ", "ʤ"), ("ɜːɹ", "ɜɹ"), ("ɜː", "ɜɹ"), ("ɝ", "ɜɹ"), ("ɚ", "əɹ"), ("ɒ", "ɑ"), ("n̩", "ᵊn"), ("l̩", "ᵊl"),
    ("m̩", "ᵊm"), ("eə", "ɛɹ"), ("'", "ˈ"), ("ː", ""), ("g", "ɡ"),
];

pub(crate) struct Sound {
    pub misaki: &'static str,
    pub arpabet: &'static str,
    pub espeak: &'static str,
    /// `ˈ`, `ˌ` or nothing.
    pub stress: &'static str,
}

impl Sound {
    pub fn is_vowel(&self) -> bool {
        self.misaki.starts_with(is_vowel)
    }
}

pub(super) fn is_vowel(symbol: char) -> bool {
    "AIOQWYaiuæɑɒɔəɛɜɪʊʌᵻᵊɐ".contains(symbol)
}

/// Symbols that are no sound of this accent are left out.
pub(super) fn sounds(mut phonemes: &str, accent: Accent) -> Vec<Sound> {
    let own = if accent == Accent::British { BRITISH } else { AMERICAN };
    let (mut sounds, mut stress) = (Vec::new(), "");
    while let Some(first) = phonemes.chars().next() {
        let Some(&[misaki, arpabet, espeak]) = own.iter().chain(COMMON).find(|it| phonemes.starts_with(it[0])) else {
            stress = ["ˈ", "ˌ"].into_iter().find(|mark| mark.starts_with(first)).unwrap_or(stress);
            phonemes = &phonemes[first.len_utf8()..];
            continue;
        };
        let stress = if is_vowel(first) { std::mem::take(&mut stress) } else { "" };
        sounds.push(Sound { misaki, arpabet, espeak, stress });
        phonemes = &phonemes[misaki.len()..];
    }
    sounds
}

/// The American phoneme for one in ARPAbet, which has no stress digit.
pub(super) fn from_arpabet(name: &str, is_stressed: bool) -> &'static str {
    match name {
        "er" if !is_stressed => "əɹ",
        "ax" | "ah" => {
            if is_stressed {
                "ʌ"
            } else {
                "ə"
            }
        }
        _ => AMERICAN.iter().chain(COMMON).find(|it| it[1] == name).map_or("", |it| it[0]),
    }
}

/// American phonemes for any IPA. A sound that English lacks becomes the one that is most like it.
pub(super) fn from_ipa(ipa: &str) -> String {
    let replaced = FROM_IPA.iter().fold(ipa.to_lowercase(), |ipa, (from, to)| ipa.replace(from, to));
    let mut phonemes = String::new();
    for symbol in replaced.chars() {
        let is_english = "ˈˌ".contains(symbol) || AMERICAN.iter().chain(COMMON).any(|it| it[0].starts_with(symbol));
        match crate::ipa::arpabet(symbol) {
            _ if is_english => phonemes.push(symbol),
            Some(name) => phonemes += from_arpabet(name, false),
            None => {}
        }
    }
    phonemes
}

/// British phonemes for the American ones of a word that is spelt with `letters`.
pub(super) fn british(american: &str, letters: &str) -> String {
    let letters = letters.to_lowercase();
    let is_spelt = |parts: &[&str]| parts.iter().any(|part| letters.contains(part));
    let sounds = sounds(&american.replace("ʔn", "tᵊn"), Accent::American);
    let is_vowel_at = |index: usize| sounds.get(index).is_some_and(Sound::is_vowel);
    let mut phonemes = String::new();
    for (index, sound) in sounds.iter().enumerate() {
        let before_r = sounds.get(index + 1).is_some_and(|next| next.misaki == "ɹ");
        let before_silent_r = before_r && !is_vowel_at(index + 2);
        phonemes += sound.stress;
        phonemes += match sound.misaki {
            "ɜɹ" if is_vowel_at(index + 1) => "ɜːɹ",
            "ɜɹ" => "ɜː",
            "əɹ" if !is_vowel_at(index + 1) => "ə",
            "ɹ" if !is_vowel_at(index + 1) => "",
            "ɪ" | "i" if before_silent_r => "ɪə",
            "ɛ" if before_silent_r => "ɛː",
            "ʊ" if before_silent_r => "ʊə",
            "ɑ" if !before_silent_r && is_spelt(&["o", "wa", "qua"]) => "ɒ",
            "ɑ" => "ɑː",
            "ɔ" if before_r || is_spelt(&["au", "aw", "al", "ough", "wa", "oa"]) => "ɔː",
            "ɔ" => "ɒ",
            "i" if !sound.stress.is_empty() => "iː",
            "u" => "uː",
            "æ" => "a",
            "O" => "Q",
            "ᵻ" => "ɪ",
            "ɾ" | "ʔ" => "t",
            same => same,
        };
    }
    phonemes
}
