//! Writes English words in the IPA that espeak-ng would, which is what Piper voices have learnt.

use crate::engine::Phone;
use crate::english::{Accent, Sound, Word};
use crate::units::Unit;

pub(super) fn words(words: &[Word], accent: Accent) -> Vec<Vec<Unit>> {
    let units = |(index, word): (usize, &Word)| {
        let next = words.get(index + 1).filter(|_| word.punctuation.is_none()).and_then(|next| next.sounds.first());
        let mut units = word.units(|index, sound| symbols(word, index, sound, accent).into());
        // The British sound a word's last r before a vowel.
        let has_silent_r = word.letters.trim_end_matches('e').ends_with('r') && word.sounds[units.len() - 1].is_vowel();
        if accent == Accent::British && has_silent_r && next.is_some_and(Sound::is_vowel) {
            let phone = Phone { name: "r", stressed: false, ..units[0].phone };
            units.push(Unit { symbols: "ɹ".into(), phone, rate: 1.0 });
        }
        units
    };
    words.iter().enumerate().map(units).collect()
}

fn symbols(word: &Word, index: usize, sound: &Sound, accent: Accent) -> &'static str {
    let before_vowel = word.sounds.get(index + 1).is_some_and(Sound::is_vowel);
    let is_only_vowel = word.sounds.iter().filter(|it| it.is_vowel()).count() == 1;
    let is_first_vowel = !word.sounds[..index].iter().any(Sound::is_vowel);
    let after = |count: usize| word.sounds.get(index + count).map_or("", |it| it.misaki);
    let is_closed = !matches!(after(1), "n" | "m") || word.sounds.get(index + 2).is_some_and(|it| !it.is_vowel());
    let letters = word.letters.to_lowercase();
    let is_long = ["ar", "al", "au", "an't"].iter().any(|it| letters.contains(it));
    match sound.misaki {
        "i" if letters == "the" => "ɪ",
        "i" if !sound.stress.is_empty() || is_only_vowel => "iː",
        "ə" if is_first_vowel && letters.trim_start_matches(|c| !"aeiouy".contains(c)).starts_with('a') => "ɐ",
        "ɪ" if index == 0 && ["ex", "en", "em"].iter().any(|it| letters.starts_with(it)) && sound.stress.is_empty() => {
            "ɛ"
        }
        // espeak-ng has the short vowel of the north in "last" and "command".
        "ɑː" if matches!(after(1), "f" | "s" | "θ" | "n" | "m") && is_closed && !is_long => "a",
        "ɜɹ" if before_vowel => "ɜːɹ",
        "əɹ" if before_vowel => "ɚɹ",
        "n" if accent == Accent::American && index > 0 && word.sounds[index - 1].misaki == "ʔ" => "n̩",
        _ => sound.espeak,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ipa(text: &str, accent: Accent) -> String {
        let english = crate::diphone::Diphone::new().unwrap().english;
        let word = |word: &Vec<Unit>| word.iter().map(|unit| unit.symbols.as_str()).collect::<String>();
        let spoken = english.pronounce(&crate::fold::tokens(text), accent);
        words(&spoken, accent).iter().map(word).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_accent_has_its_own_vowels_and_r() {
        let text = "The happy farmer wanted better water for a dog's home.";
        assert_eq!(ipa(text, Accent::British), "ðə hˈapi fˈɑːmə wˈɒntɪd bˈɛtə wˈɔːtə fɔːɹ ɐ dˈɒɡz hˈəʊm");
        assert_eq!(ipa("bananas expand last half", Accent::British), "bɐnˈɑːnəz ɛkspˈand lˈast hˈɑːf");
        assert_eq!(ipa("The happy farmer got better.", Accent::American), "ðə hˈæpi fˈɑːɹmɚ ɡɑːt bˈɛɾɚ");
    }
}
