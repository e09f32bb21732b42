//! Writes espeak-ng's phonemes for Kokoro's other languages as misaki does, which is what Kokoro has learnt.

use crate::espeak::Notation;

#[rustfmt::skip]
const ONE_LETTER: [(&str, &str); 11] = [
    ("aɪ", "I"), ("aʊ", "W"), ("eɪ", "A"), ("oʊ", "O"), ("ɔɪ", "Y"), ("dz", "ʣ"), ("dʒ", "ʤ"), ("ts", "ʦ"), ("tʃ", "ʧ"),
    ("ss", "S"), ("-", ""),
];
#[rustfmt::skip]
const JAPANESE: [(&str, &str); 16] = [
    ("ˈ", ""), ("ˌ", ""), ("\u{31e}", ""), ("ä", "a"), ("ɯᵝ", "ɯ"), ("oɯ", "oː"), ("tɕ", "ʨ"), ("dʑ", "ʥ"), ("ts", "ʦ"),
    ("dz", "ʣ"), ("ɽ", "ɾ"), ("w", "β"), ("ũ", "ɴ"), ("ni", "ɲi"), ("sɯ", "sɨ"), ("ʦɯ", "ʦɨ"),
];
/// espeak-ng's names for those sounds of Mandarin that misaki writes otherwise.
const MANDARIN: &str = "ph=pʰ th=tʰ kh=kʰ X=x S;=ɕ tS;=ʨ tS;h=ʨʰ ts.=ꭧ ts.h=ꭧʰ s.=ʂ z.=ɻ ts=ʦ tsh=ʦʰ N=ŋ N-=əŋ ;= \
    @=ə o-=ɤ @r=ɚ i.=ɨ i[=ɨ iE=jɛ iA=ja iou=jou y&=ɥɛ yE=ɥe y@=y yu=jʊ u@=wə uo=wo ua=wa uA=wa uai=wai ong=ʊŋ";

pub(super) fn of(language: &str) -> Notation {
    match language {
        // Its IPA has one sign for the first and the fourth tone.
        "zh" => Notation { options: &["-x", "--sep=_"], convert: mandarin },
        "ja" => Notation { convert: |ipa| replaced(ipa, &JAPANESE), ..Notation::IPA },
        _ => Notation { convert: |ipa| replaced(ipa, &ONE_LETTER), ..Notation::IPA },
    }
}

fn replaced(ipa: &str, table: &[(&str, &str)]) -> String {
    table.iter().fold(ipa.into(), |ipa, (from, to)| ipa.replace(from, to))
}

/// An arrow after each vowel shows its tone, and no space parts the syllables.
fn mandarin(syllables: &str) -> String {
    let mut ipa = String::new();
    for phoneme in syllables.split([' ', '_']).filter(|it| !it.starts_with(['|', ':', '!'])) {
        let name = phoneme.trim_end_matches(|c: char| c.is_ascii_digit());
        let tone = match &phoneme[name.len()..] {
            "55" => "→",
            "35" => "↗",
            "21" | "214" => "↓",
            "51" | "53" => "↘",
            _ => "",
        };
        let name = name.trim_start_matches(['\'', ',']);
        let listed = MANDARIN.split(' ').find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='));
        ipa += &listed.map_or_else(|| name.to_lowercase(), String::from);
        ipa += tone;
    }
    let tones = ["→", "↗", "↓", "↘"];
    tones.iter().fold(ipa.replace("jj", "j").replace("ww", "w"), |ipa, tone| {
        ipa.replace(&format!("ŋ{tone}"), &format!("{tone}ŋ"))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn mandarin_keeps_its_four_tones() {
        let syllables = "th_'iE55_n__| tS;h_'i51__| X_'Au214__| j_'iou21__| k_'ong35__| m_A11__|";
        assert_eq!(super::mandarin(syllables), "tʰjɛ→nʨʰi↘xau↓jou↓kʊ↗ŋma");
    }
}
