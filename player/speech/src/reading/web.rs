//! Web and mail addresses, file names and hash tags.

use super::letters::spell;
use super::{alone, is_among, pattern};

/// A longer path is left unsaid, as nobody could note it down.
const LONGEST_PATH: usize = 30;
/// Endings that are said letter by letter, besides those of two letters or without a vowel.
const SPELT: &str = "api edu exe usr";

pub(super) fn read(body: &str) -> Option<String> {
    if !body.contains(['.', '#', '/']) {
        return None;
    }
    if let Some(tag) = pattern!(r"#([A-Za-z]\w*)").captures(body) {
        return Some(format!("hashtag {}", alone(&tag[1])));
    }
    let address =
        pattern!(r"(?:([a-z]+)://|mailto:)?(?:www\.)?([\w.+-]+@)?([\w-]+(?:\.[\w-]+)*)(?::\d+)?(/[^?#]*)?(?:[?#].*)?");
    let parts = address.captures(body)?;
    // "end.Next" is two sentences without their space.
    let has_ending = pattern!(r".*\.[a-z][a-z0-9]{1,4}").is_match(&parts[3]);
    let part = |index| parts.get(index).map_or("", |part| part.as_str());
    let path = Some(part(4).trim_end_matches('/')).filter(|path| path.len() <= LONGEST_PATH).unwrap_or_default();
    (has_ending || !part(1).is_empty()).then(|| spoken(&format!("{}{}{path}", part(2), part(3))))
}

fn spoken(address: &str) -> String {
    let mut said = Vec::new();
    let mut follows_point = false;
    for piece in address.split_inclusive(['.', '@', '/', '-', '_', '+']) {
        let name = piece.trim_end_matches(['.', '@', '/', '-', '_', '+']);
        let is_letters = name.bytes().all(|byte| byte.is_ascii_lowercase());
        let is_unsayable = !name.contains(['a', 'e', 'i', 'o', 'u', 'y']) || (follows_point && name.len() == 2);
        let is_spelt = is_letters && name != "co" && (is_unsayable || is_among(name, SPELT));
        said.push(if is_spelt { spell(name) } else { alone(name) });
        follows_point = piece.ends_with('.');
        said.push(String::from(match &piece[name.len()..] {
            "." => "dot",
            "@" => "at",
            "/" => "slash",
            "+" => "plus",
            _ => "",
        }));
    }
    said.retain(|part| !part.is_empty());
    said.join(" ")
}
