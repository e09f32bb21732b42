//! The lips of any language's sounds.

/// The ARPAbet phoneme that looks most like each IPA letter. The capitals are Kokoro's.
const LOOKS: [(&str, &str); 40] = [
    ("aɑɶä", "aa"),
    ("æ", "ae"),
    ("ʌɐ", "ah"),
    ("ɔɒœɞ", "ao"),
    ("əɘɜɤ", "ax"),
    ("ɚ", "er"),
    ("eɛ", "eh"),
    ("ɪɨᵻɯ", "ih"),
    ("i", "iy"),
    ("oøɵõOQ", "ow"),
    ("ʊʏ", "uh"),
    ("uyʉũ", "uw"),
    ("bɓβʙ", "b"),
    ("dɖɗɾɽ", "d"),
    ("ð", "dh"),
    ("fɸ", "f"),
    ("gɡɢɣɟʁʀ", "g"),
    ("hɦħʔʕ", "hh"),
    ("kcqxχ", "k"),
    ("lɫɬɭʎ", "l"),
    ("mɱ", "m"),
    ("nɲɳ", "n"),
    ("ŋɴ", "ng"),
    ("p", "p"),
    ("rɹɻ", "r"),
    ("sS", "s"),
    ("ʃʂɕ", "sh"),
    ("tʈʦ", "t"),
    ("θ", "th"),
    ("vʋⱱ", "v"),
    ("wʍɥ", "w"),
    ("jçʝ", "y"),
    ("zʣ", "z"),
    ("ʒʐʑ", "zh"),
    ("ʧʨꭧ", "ch"),
    ("ʤʥ", "jh"),
    ("A", "ey"),
    ("I", "ay"),
    ("W", "aw"),
    ("Y", "oy"),
];

/// `None` for a mark, such as one of stress or length.
pub(crate) fn arpabet(letter: char) -> Option<&'static str> {
    LOOKS.iter().find(|(letters, _)| letters.contains(letter)).map(|(_, name)| *name)
}
