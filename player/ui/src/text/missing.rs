//! Says what to install when no font has a character.

use std::sync::{Mutex, PoisonError};

/// Warns once for each package, so that a text gives one warning and not one a letter.
pub(super) fn warn(character: char) {
    static NAMED: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    let Some((fonts, package)) = remedy(character) else { return };
    let mut named = NAMED.lock().unwrap_or_else(PoisonError::into_inner);
    if !named.contains(&package) {
        named.push(package);
        log::warn!(
            "no font has `{character}` (U+{:04X}), so it is drawn as a box: install {fonts}, on Debian or Ubuntu with `apt install {package}`",
            u32::from(character)
        );
    }
}

/// The fonts that have a character, and their package. `None` for one that shows nothing anyway.
fn remedy(character: char) -> Option<(&'static str, &'static str)> {
    Some(match character {
        _ if character.is_whitespace() || character.is_control() => return None,
        '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' => return None,
        '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}' => return None,
        '\u{1100}'..='\u{11ff}'
        | '\u{2e80}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7ff}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff00}'..='\u{ffef}'
        | '\u{20000}'..='\u{3ffff}' => ("Noto Sans CJK", "fonts-noto-cjk"),
        '\u{1f000}'..='\u{1faff}' => ("emoji in outline, such as Symbola", "fonts-symbola"),
        _ => ("the Noto font of its script", "fonts-noto-core"),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_script_has_its_package() {
        let packages =
            ['今', 'で', '한', 'م', 'न', '\u{200d}'].map(|c| super::remedy(c).map_or("", |(_, package)| package));
        assert_eq!(
            packages,
            ["fonts-noto-cjk", "fonts-noto-cjk", "fonts-noto-cjk", "fonts-noto-core", "fonts-noto-core", ""]
        );
    }
}
