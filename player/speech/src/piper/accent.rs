//! Writes the dictionary's American phones in the IPA that espeak-ng would, which is what Piper voices have learnt.

use flite_rs::phoneset::is_vowel;

use super::Unit;
use crate::engine::Phone;
use crate::english::Spelling;
use crate::fold::Token;

/// Small words that carry no stress, unless they end a phrase.
const WEAK: &str = "a am an and are as at be been but by can could did do for from had has have he he's her his i i'd \
    i'll i'm i've if in into is it it's its me my of on or our shall she she's should so than that the their them there \
    they they're this to us was we we'll we're we've were will with would you you'll you're you've your 's 'd 'll 've";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Accent {
    British,
    American,
}

/// A phone among its neighbours in a word.
struct PhoneContext<'a> {
    letters: &'a str,
    before: &'a str,
    /// The next two phones.
    after: [&'a str; 2],
    is_stressed: bool,
    /// Whether a vowel is the next sound, in this word or the next.
    meets_vowel: bool,
}

impl Accent {
    /// `None` for espeak-ng's other languages.
    pub fn of(espeak_voice: &str) -> Option<Self> {
        match espeak_voice.to_lowercase().as_str() {
            "en-us" => Some(Self::American),
            other => (other == "en" || other.starts_with("en-")).then_some(Self::British),
        }
    }

    pub fn words(self, phones: &[(Phone, Spelling)], tokens: &[Token]) -> Vec<Vec<Unit>> {
        // The dictionary makes a word of "'s".
        let words: Vec<_> = phones.chunk_by(|a, b| a.1 == b.1 || b.1.letters.starts_with('\'')).collect();
        let word = |(index, word): (usize, &&[(Phone, Spelling)])| {
            let (token, next) = (word[0].0.token, words.get(index + 1).map(|next| next[0].0));
            let has_mark = token.is_some_and(|token| tokens[token].punctuation.is_some());
            let next = next.filter(|next| !has_mark || next.token == token);
            self.word(&word.iter().map(|(phone, _)| *phone).collect::<Vec<_>>(), &word[0].1.letters, next)
        };
        words.iter().enumerate().map(word).collect()
    }

    /// `next` is the phone after the word, unless a pause follows.
    fn word(self, phones: &[Phone], letters: &str, next: Option<Phone>) -> Vec<Unit> {
        let name = |index: usize| phones.get(index).map_or("", |phone| phone.name);
        // The letter "i" of an acronym is as strong as the others.
        let is_spelt = letters.len() == 1 && next.is_some_and(|next| next.token == phones[0].token);
        let is_weak = next.is_some() && !is_spelt && WEAK.split_ascii_whitespace().any(|weak| weak == letters);
        let primary = primary_stress(phones, letters).filter(|_| !is_weak);
        let unit = |(index, phone): (usize, &Phone)| {
            let following = phones.get(index + 1).or(next.as_ref());
            let place = PhoneContext {
                letters,
                before: index.checked_sub(1).map_or("", name),
                after: [name(index + 1), name(index + 2)],
                is_stressed: phone.stressed || primary == Some(index),
                meets_vowel: following.is_some_and(|phone| is_vowel(phone.name)),
            };
            let is_flapped = phones.get(index + 1).is_some_and(|next| !next.stressed && is_vowel(next.name));
            let sound = match self {
                Self::British => british(phone.name, &place),
                Self::American => american(phone.name, &place, is_flapped),
            };
            let stress = match primary {
                Some(primary) if primary == index => "ˈ",
                Some(primary) if phone.stressed && primary.abs_diff(index) > 3 => "ˌ",
                _ => "",
            };
            (!sound.is_empty()).then(|| Unit { symbols: format!("{stress}{sound}"), phone: *phone })
        };
        phones.iter().enumerate().filter_map(unit).collect()
    }
}

/// The dictionary does not tell primary from secondary stress. The last is primary, unless it is the final syllable.
fn primary_stress(phones: &[Phone], letters: &str) -> Option<usize> {
    let vowels: Vec<usize> = (0..phones.len()).filter(|&index| is_vowel(phones[index].name)).collect();
    let stressed: Vec<usize> = vowels.iter().copied().filter(|&index| phones[index].stressed).collect();
    let ends_strongly = ["ee", "eer", "ese", "teen", "oon", "self"].iter().any(|ending| letters.ends_with(ending))
        || ["un", "re", "dis", "mis", "intro"].iter().any(|prefix| letters.starts_with(prefix));
    match stressed[..] {
        [] => vowels.first().copied(),
        [.., before, last] if Some(&last) == vowels.last() && !ends_strongly => Some(before),
        // Two in a row are a compound, such as "newspaper".
        [first, second] if vowels.starts_with(&[first, second]) && vowels.len() == 3 && !ends_strongly => Some(first),
        [.., last] => Some(last),
    }
}

fn british(phone: &'static str, at: &PhoneContext) -> &'static str {
    let spelt = |parts: &[&str]| parts.iter().any(|part| at.letters.contains(part));
    let (before_r, closes_with_r) = (at.after[0] == "r", at.after[0] == "r" && !is_vowel(at.after[1]));
    match phone {
        "ah" | "ax" | "aa" | "ao" if matches!(at.letters, "of" | "was" | "from" | "what" | "want") => "ɒ",
        "ax" if at.letters == "and" => "a",
        "ae" if matches!(at.letters, "can't" | "half" | "rather" | "banana") => "ɑː",
        "ae" => "a",
        "aa" if !closes_with_r && spelt(&["o", "wa", "qua"]) => "ɒ",
        "aa" => "ɑː",
        "ao" if spelt(&["orr", "oreign", "orest", "orange"]) => "ɒ",
        "ao" if before_r || spelt(&["au", "aw", "al", "ough", "wa", "oa"]) => "ɔː",
        "ao" => "ɒ",
        "eh" if closes_with_r || (before_r && spelt(&["air", "are", "ear", "ari"])) => "eə",
        "eh" if before_r && spelt(&["arr", "ara"]) => "a",
        "ih" | "iy" if before_r && (closes_with_r || !spelt(&["ir"])) && (at.is_stressed || closes_with_r) => "iə",
        "uh" if before_r && at.letters.starts_with("your") => "ɔː",
        "uh" if before_r => "ʊə",
        "uw" if matches!(at.before, "n" | "d" | "t") && spelt(&["ew", "nu", "du", "tu"]) => "juː",
        "ow" if before_r => "ɔː",
        "ow" => "əʊ",
        "er" => match (at.is_stressed, at.meets_vowel) {
            (true, true) if spelt(&["urr", "orr", "our"]) => "ʌɹ",
            (true, true) => "ɜːɹ",
            (true, false) => "ɜː",
            (false, true) => "əɹ",
            (false, false) => "ə",
        },
        "r" if !at.meets_vowel && matches!(at.before, "aw" | "ay") => "ə",
        "r" if !at.meets_vowel => "",
        _ => common(phone, at),
    }
}

fn american(phone: &'static str, at: &PhoneContext, is_before_weak_vowel: bool) -> &'static str {
    match phone {
        "aa" => "ɑː",
        "ae" => "æ",
        "ao" => "ɔː",
        "ow" => "oʊ",
        "er" => match (at.is_stressed, is_vowel(at.after[0])) {
            (true, true) => "ɜːɹ",
            (true, false) => "ɜː",
            (false, true) => "ɚɹ",
            (false, false) => "ɚ",
        },
        "t" if is_before_weak_vowel && at.after[1] != "n" && (is_vowel(at.before) || at.before == "r") => "ɾ",
        _ => common(phone, at),
    }
}

fn common(phone: &'static str, at: &PhoneContext) -> &'static str {
    let is_ending = matches!(at.after, ["z" | "d" | "s" | "t" | "jh", ""]);
    match phone {
        "ax" | "uw" if at.letters == "to" && at.before == "t" => {
            if at.meets_vowel {
                "ʊ"
            } else if at.is_stressed {
                "uː"
            } else {
                "ə"
            }
        }
        "iy" if at.letters == "the" => "ɪ",
        "ax" | "ah" if at.is_stressed => "ʌ",
        "ax" | "ah" if at.before.is_empty() && at.letters.starts_with('a') => "ɐ",
        "ax" if is_ending && ["es", "ed", "it", "et", "ge", "ice"].iter().any(|it| at.letters.ends_with(it)) => "ɪ",
        "ax" | "ah" => "ə",
        "iy" if at.is_stressed || at.letters.len() <= 2 => "iː",
        "iy" if matches!(at.after, ["" | "z" | "d", ""]) || is_vowel(at.after[0]) => "i",
        "iy" | "ih" => "ɪ",
        "aw" => "aʊ",
        "ay" => "aɪ",
        "eh" => "ɛ",
        "ey" => "eɪ",
        "oy" => "ɔɪ",
        "uh" => "ʊ",
        "uw" => "uː",
        "ch" => "tʃ",
        "dh" => "ð",
        "g" => "ɡ",
        "hh" => "h",
        "jh" => "dʒ",
        "ng" => "ŋ",
        "r" => "ɹ",
        "sh" => "ʃ",
        "th" => "θ",
        "y" => "j",
        "zh" => "ʒ",
        same => same,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ipa(text: &str, accent: Accent) -> String {
        let tokens: Vec<_> = text.split(' ').flat_map(crate::fold::tokens).collect();
        let phones = crate::diphone::Diphone::new().unwrap().english.pronounce(&tokens);
        let word = |word: &Vec<Unit>| word.iter().map(|unit| unit.symbols.as_str()).collect::<String>();
        accent.words(&phones, &tokens).iter().map(word).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_accent_has_its_own_vowels_and_r() {
        let text = "The happy farmer wanted better water for a dog's home.";
        assert_eq!(ipa(text, Accent::British), "ðə hˈapi fˈɑːmə wˈɒntɪd bˈɛtə wˈɔːtə fɔːɹ ɐ dˈɒɡz hˈəʊm");
        assert_eq!(ipa("The happy farmer got better.", Accent::American), "ðə hˈæpi fˈɑːɹmɚ ɡˈɑːt bˈɛɾɚ");
    }
}
