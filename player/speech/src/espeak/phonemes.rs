//! A clause's phonemes from espeak-ng, each with its token.

use super::{Espeak, written};
use crate::engine::Phone;
use crate::fold::Token;
use crate::ipa::arpabet;
use crate::language;
use crate::units::Unit;

/// Phonemes that are no word, put between the texts of one run. Languages differ in how they read it.
const DIVIDER: &str = "[[ppp]]";
/// espeak-ng cuts a longer line in two, even within a letter.
const MAX_LINE_BYTES: usize = 990;
/// It leaves out the end of a much longer word or number.
const MAX_WORD_LETTERS: usize = 48;
/// Matching two readings takes memory by the product of their lengths.
const MAX_LETTERS: usize = 2400;

/// How espeak-ng is to write phonemes.
#[derive(Clone, Copy)]
pub(crate) struct Notation {
    pub options: &'static [&'static str],
    /// From what it writes for a text to the IPA that a model has learnt.
    pub convert: fn(&str) -> String,
}

impl Notation {
    /// Some versions have no IPA for the German vowel of "durch".
    pub const IPA: Self = Self { options: &["--ipa"], convert: |ipa| ipa.replace("??", "ʊɐ") };
}

impl Espeak {
    /// The words of a clause. espeak-ng reads it whole, since words change each other, and then each token alone, which
    /// tells whose each sound is. `None` if they have too many sounds for one clause.
    pub fn words(&self, tokens: &[Token], notation: Notation) -> Result<Option<Vec<Vec<Unit>>>, String> {
        let clause = written(tokens);
        if clause.len() > MAX_LINE_BYTES || tokens.iter().any(|token| token.name.chars().count() > MAX_WORD_LETTERS) {
            return Ok(None);
        }
        let texts = [clause.as_str()].into_iter().chain(tokens.iter().map(|token| token.name.as_str()));
        let input: String = texts.map(|text| format!("{DIVIDER}\n{text}\n")).collect();
        let output = self.run(&[&["-q"], notation.options].concat(), &input)?;
        let output = String::from_utf8_lossy(&output);
        let lines: Vec<&str> = output.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        // It writes the digit of one tone as if that were a vowel.
        let has_tones = ["zh", "yue", "hak", "vi", "th"].contains(&&*language::primary(&self.0));
        let read = |lines: &[&str]| {
            let ipa = without_switches(&lines.join(" "));
            (notation.convert)(&if has_tones { ipa.replace('ɜ', "3") } else { ipa })
        };
        let readings: Vec<String> = lines.split(|line| *line == lines[0]).skip(1).map(read).collect();
        if readings.len() != tokens.len() + 1 {
            return Err("its answer is not the phonemes that were asked for".into());
        }
        let letters: usize = readings.iter().map(|reading| reading.chars().count()).sum();
        Ok((letters <= MAX_LETTERS).then(|| assign(&readings[0], &readings[1..])))
    }
}

/// Puts the phonemes that a token comes with in place of those that espeak-ng has found for it.
pub(crate) fn with_given_phonemes(mut words: Vec<Vec<Unit>>, tokens: &[Token]) -> Vec<Vec<Unit>> {
    for (index, token) in tokens.iter().enumerate() {
        let Some(ipa) = &token.ipa else { continue };
        let is_own = |unit: &Unit| unit.phone.token == Some(index);
        let Some(at) = words.iter().position(|word| word.iter().any(is_own)) else { continue };
        let at = at + usize::from(!is_own(&words[at][0]));
        words.iter_mut().for_each(|word| word.retain(|unit| !is_own(unit)));
        words.insert(at, units(&ipa.replace(['.', ' '], ""), || Some(index)));
    }
    words
}

/// Drops the "(en)" around a borrowed word.
fn without_switches(ipa: &str) -> String {
    ipa.split(['(', ')']).step_by(2).collect()
}

/// `owner` gives the token of each in turn.
fn units(ipa: &str, mut owner: impl FnMut() -> Option<usize>) -> Vec<Unit> {
    let (mut units, mut marks) = (Vec::<Unit>::new(), String::new());
    for letter in ipa.chars() {
        match (arpabet(letter), units.last_mut()) {
            (Some(name), _) => {
                let stressed = name.starts_with(['a', 'e', 'i', 'o', 'u']) && marks.contains('ˈ');
                let phone = Phone { name, end: 0.0, token: owner(), stressed };
                units.push(Unit { symbols: format!("{}{letter}", std::mem::take(&mut marks)), phone, rate: 1.0 });
            }
            (None, Some(last)) if !"ˈˌ".contains(letter) => last.symbols.push(letter),
            (None, _) => marks.push(letter),
        }
    }
    units
}

/// Cuts `clause` into words of units, and gives each unit to the token among `alone` whose sound it matches.
fn assign(clause: &str, alone: &[String]) -> Vec<Vec<Unit>> {
    let sounds = |ipa: &str| ipa.chars().filter_map(arpabet).collect::<Vec<_>>();
    let owned = |(token, ipa): (usize, &String)| sounds(ipa).into_iter().map(move |name| (name, token));
    let mut owners =
        matched(&sounds(clause), &alone.iter().enumerate().flat_map(owned).collect::<Vec<_>>()).into_iter();
    clause.split_whitespace().map(|ipa| units(ipa, || owners.next())).collect()
}

/// For each of `sounds`, the token of its counterpart in `known`, by the least edits.
fn matched(sounds: &[&str], known: &[(&str, usize)]) -> Vec<usize> {
    let width = known.len() + 1;
    let mut edits: Vec<u32> = (0..width as u32).collect();
    for (row, sound) in sounds.iter().enumerate() {
        edits.push(row as u32 + 1);
        for (column, (name, _)) in known.iter().enumerate() {
            let diagonal = edits[row * width + column] + u32::from(name != sound);
            edits.push(diagonal.min(edits[row * width + column + 1] + 1).min(edits[edits.len() - 1] + 1));
        }
    }
    let (mut owners, mut row, mut column) = (vec![0; sounds.len()], sounds.len(), known.len());
    while row > 0 && column > 0 {
        let (here, (name, token)) = (edits[row * width + column], known[column - 1]);
        owners[row - 1] = token;
        if here == edits[(row - 1) * width + column - 1] + u32::from(name != sounds[row - 1]) {
            (row, column) = (row - 1, column - 1);
        } else if here == edits[(row - 1) * width + column] + 1 {
            row -= 1;
        } else {
            column -= 1;
        }
    }
    owners
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sounds_go_to_their_tokens_though_words_join_split_and_change() {
        let alone = ["lˈe", "amˈi", "vˈɛ̃t dˈø"].map(String::from);
        let words = assign(&without_switches("lezamˈi (en)vɛ̃t(fr) dˈø"), &alone);
        let owners = |word: &Vec<Unit>| word.iter().map(|unit| unit.phone.token.unwrap()).collect::<Vec<_>>();
        assert_eq!(words.iter().map(owners).collect::<Vec<_>>(), [vec![0, 0, 0, 1, 1, 1], vec![2; 3], vec![2; 2]]);
        let last = &words[2][1];
        assert_eq!((last.symbols.as_str(), last.phone.name, last.phone.stressed), ("ˈø", "ow", true));
        assert_eq!(words[1][1].symbols, "ɛ̃");
    }

    #[test]
    fn given_phonemes_take_the_place_of_a_tokens_own() {
        let mut tokens = vec![Token::default(); 3];
        tokens[1].ipa = Some("zˈi.lo".into());
        let words = with_given_phonemes(assign("da ʃtat bo", &["da", "ʃtat", "bo"].map(String::from)), &tokens);
        let symbols: String = words.iter().flatten().map(|unit| unit.symbols.as_str()).collect();
        assert_eq!(symbols, "dazˈilobo");
    }
}
