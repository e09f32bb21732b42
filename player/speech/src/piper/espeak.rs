//! Phonemes for other languages than English, from the user's own espeak-ng. It is run as a program and never linked.

use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use super::{MAX_IDS, Unit};
use crate::engine::Phone;
use crate::fold::Token;

/// Phonemes that are no word, put between the texts of one run. Its IPA is the same in every language.
const DIVIDER: (&str, &str) = ("[[ppp]]", "ppp");
const VOWELS: &str = "aeiouyæøœɐɑɒɔəɘɚɛɜɞɤɨɪɯɵɶʉʊʌʏᵻ";

/// The ARPAbet phoneme that looks most like each IPA letter.
const LOOKS: [(&str, &str); 36] = [
    ("aɑɶ", "aa"),
    ("æ", "ae"),
    ("ʌɐ", "ah"),
    ("ɔɒœɞ", "ao"),
    ("əɘɜɤ", "ax"),
    ("ɚ", "er"),
    ("eɛ", "eh"),
    ("ɪɨᵻɯ", "ih"),
    ("i", "iy"),
    ("oøɵ", "ow"),
    ("ʊʏ", "uh"),
    ("uyʉ", "uw"),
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
    ("s", "s"),
    ("ʃʂɕ", "sh"),
    ("tʈʦ", "t"),
    ("θ", "th"),
    ("vʋⱱ", "v"),
    ("wʍɥ", "w"),
    ("jçʝ", "y"),
    ("z", "z"),
    ("ʒʐʑ", "zh"),
    ("ʧ", "ch"),
    ("ʤ", "jh"),
];

/// The words of a clause. espeak-ng reads it whole, since words change each other, and then each token alone, which
/// tells whose each sound is. `None` if they have too many sounds for one clause.
pub(super) fn words(tokens: &[Token], language: &str) -> Result<Option<Vec<Vec<Unit>>>, String> {
    let written = |token: &Token| token.name.chars().chain(token.punctuation).collect::<String>();
    let clause = tokens.iter().map(written).collect::<Vec<_>>().join(" ");
    let texts: Vec<&str> =
        [clause.as_str()].into_iter().chain(tokens.iter().map(|token| token.name.as_str())).collect();
    let output = run(&(texts.join(&format!("\n{}\n", DIVIDER.0)) + "\n"), language)?;
    let lines: Vec<&str> = output.lines().collect();
    let is_divider = |line: &&str| line.trim().replace(['ˈ', 'ˌ'], "") == DIVIDER.1;
    let readings: Vec<String> = lines.split(is_divider).map(|lines| without_switches(&lines.join(" "))).collect();
    if readings.len() != texts.len() {
        return Err("its answer is not the phonemes that were asked for".into());
    }
    // Matching the two readings takes memory by the product of their lengths.
    let letters: usize = readings.iter().map(|reading| reading.chars().count()).sum();
    Ok((letters <= 2 * MAX_IDS).then(|| assign(&readings[0], &readings[1..])))
}

fn run(input: &str, language: &str) -> Result<String, String> {
    let mut command = Command::new("espeak-ng");
    command.args(["-q", "--ipa", "-b", "1", "-v", language]);
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => "that program is not installed".into(),
        _ => format!("it does not start: {cause}"),
    })?;
    let stdin = child.stdin.take();
    // It answers while it reads, so a long text would fill both pipes. If it ends early, its status says why.
    let output = std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    });
    let output = output.map_err(|cause| format!("it failed: {cause}"))?;
    if !output.status.success() {
        return Err(format!("it failed: {}", String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Drops the "(en)" around a borrowed word, and decomposes the one letter that Piper has learnt decomposed.
fn without_switches(ipa: &str) -> String {
    ipa.split(['(', ')']).step_by(2).collect::<String>().replace('ç', "c\u{327}")
}

fn look(letter: char) -> Option<&'static str> {
    LOOKS.iter().find(|(letters, _)| letters.contains(letter)).map(|(_, name)| *name)
}

/// Cuts `clause` into words of units, and gives each unit to the token among `alone` whose sound it matches.
fn assign(clause: &str, alone: &[String]) -> Vec<Vec<Unit>> {
    let sounds = |ipa: &str| ipa.chars().filter_map(look).collect::<Vec<_>>();
    let owned = |(token, ipa): (usize, &String)| sounds(ipa).into_iter().map(move |name| (name, token));
    let mut owners =
        matched(&sounds(clause), &alone.iter().enumerate().flat_map(owned).collect::<Vec<_>>()).into_iter();
    let word = |ipa: &str| {
        let (mut units, mut marks) = (Vec::<Unit>::new(), String::new());
        for letter in ipa.chars() {
            match (look(letter), units.last_mut()) {
                (Some(name), _) => {
                    let stressed = VOWELS.contains(letter) && marks.contains('ˈ');
                    let phone = Phone { name, end: 0.0, token: owners.next(), stressed };
                    units.push(Unit { symbols: format!("{}{letter}", std::mem::take(&mut marks)), phone });
                }
                (None, Some(last)) if !"ˈˌ".contains(letter) => last.symbols.push(letter),
                (None, _) => marks.push(letter),
            }
        }
        units
    };
    clause.split_whitespace().map(word).collect()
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
}
