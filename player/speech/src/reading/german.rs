//! The commonest German abbreviations, which espeak-ng says letter by letter.

use super::look_up;

const ABBREVIATIONS: &str = "z.b=zum Beispiel; d.h=das heißt; u.a=unter anderem; v.a=vor allem; z.t=zum Teil; \
    u.u=unter Umständen; bzw=beziehungsweise; usw=und so weiter; ca=circa; nr=Nummer; dr=Doktor; prof=Professor; \
    vgl=vergleiche; ggf=gegebenenfalls; evtl=eventuell; inkl=inklusive; bspw=beispielsweise; mio=Millionen; \
    mrd=Milliarden; jh=Jahrhundert; abb=Abbildung";

/// What is said for `word`. All three are as they are written, since "z. B." is two words: the first says both.
pub(crate) fn spelt_out(language: &str, before: &str, word: &str, next: &str) -> Option<&'static str> {
    if language != "de" || !word.contains('.') {
        return None;
    }
    let find = |text: &str| look_up(ABBREVIATIONS, &text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase());
    if !before.is_empty() && find(&format!("{before}{word}")).is_some() {
        return Some("");
    }
    find(word).or_else(|| find(&format!("{word}{next}")))
}
