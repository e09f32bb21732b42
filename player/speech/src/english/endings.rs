//! The sound of -s, -ed and -ing after a stem. The build script uses this file too.

/// `stem` gives the phonemes of a stem, and is told whether that must be a verb.
pub fn inflected(word: &str, is_british: bool, stem: impl Fn(&str, bool) -> Option<String>) -> Option<String> {
    let find = |ending: &str, restored: &str, is_verb: bool| {
        let rest = word.strip_suffix(ending).filter(|rest| rest.len() + restored.len() > 1)?;
        stem(&format!("{rest}{restored}"), is_verb)
    };
    let doubled = |ending: &str| match word.strip_suffix(ending)?.as_bytes() {
        rest @ [.., before, last] if before == last && last.is_ascii() => stem(&word[..rest.len() - 1], true),
        _ => None,
    };
    if word.ends_with('s') && !word.ends_with("ss") && !word.ends_with("'s") {
        let stem = find("ies", "y", false).or_else(|| find("s", "", false)).or_else(|| find("es", "", false))?;
        return Some(with_s(stem, is_british));
    }
    if word.ends_with("ed") {
        let stem = find("ied", "y", true).or_else(|| find("ed", "e", true));
        let stem = stem.or_else(|| find("ed", "", true)).or_else(|| doubled("ed"))?;
        return Some(match stem.chars().next_back()? {
            't' | 'd' => flapped(stem, is_british) + if is_british { "ɪd" } else { "ᵻd" },
            'p' | 'k' | 'f' | 'θ' | 'ʃ' | 's' | 'ʧ' => stem + "t",
            _ => stem + "d",
        });
    }
    let stem = find("ing", "e", true).or_else(|| find("ing", "", true)).or_else(|| doubled("ing"))?;
    let has_silent_r = is_british && word.ends_with("ring") && stem.ends_with(['ə', 'ː']);
    Some(flapped(stem, is_british) + if has_silent_r { "ɹɪŋ" } else { "ɪŋ" })
}

pub fn with_s(stem: String, is_british: bool) -> String {
    match stem.chars().next_back() {
        Some('p' | 't' | 'k' | 'f' | 'θ') => stem + "s",
        Some('s' | 'z' | 'ʃ' | 'ʒ' | 'ʧ' | 'ʤ') => stem + if is_british { "ɪz" } else { "ᵻz" },
        _ => stem + "z",
    }
}

/// Americans tap a t between a vowel and such an ending.
fn flapped(stem: String, is_british: bool) -> String {
    match stem.strip_suffix('t') {
        Some(rest) if !is_british && rest.ends_with(|c| "AIOWYiuæɑəɛɪɹʊʌ".contains(c)) => format!("{rest}ɾ"),
        _ => stem,
    }
}
