//! The alphabets of SSML's `phoneme`, as IPA.

use pml_schema::Alphabet;

/// Longer spellings come first.
const X_SAMPA: &str = "r\\=ɹ @`=ɚ 3`=ɝ \"=ˈ %=ˌ :=ː @=ə {=æ A=ɑ E=ɛ I=ɪ O=ɔ Q=ɒ U=ʊ V=ʌ Y=ʏ 2=ø 3=ɜ 4=ɾ 6=ɐ 9=œ \
    C=ç D=ð H=ɥ J=ɲ L=ʎ N=ŋ R=ʁ S=ʃ T=θ Z=ʒ g=ɡ ?=ʔ ~=\u{303}";
/// The others are their own letters.
const ARPABET: &str = "aa=ɑ ae=æ ah=ʌ ao=ɔ aw=aʊ ax=ə ay=aɪ ch=tʃ dh=ð eh=ɛ er=ɚ ey=eɪ g=ɡ hh=h ih=ɪ iy=i jh=dʒ ng=ŋ \
    ow=oʊ oy=ɔɪ r=ɹ sh=ʃ th=θ uh=ʊ uw=u y=j zh=ʒ";

fn pairs(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    table.split(' ').filter_map(|entry| entry.split_once('='))
}

pub(crate) fn ipa(alphabet: Alphabet, written: &str) -> String {
    let mut ipa = String::new();
    match alphabet {
        Alphabet::Ipa => ipa.push_str(written),
        Alphabet::XSampa => {
            let mut rest = written;
            while let Some(c) = rest.chars().next() {
                let own = &rest[..c.len_utf8()];
                let (from, to) = pairs(X_SAMPA).find(|(from, _)| rest.starts_with(from)).unwrap_or((own, own));
                ipa.push_str(to);
                rest = &rest[from.len()..];
            }
        }
        Alphabet::Arpabet => {
            for phoneme in written.to_lowercase().replace("ah0", "ax").split_whitespace() {
                let name = phoneme.trim_end_matches(['0', '1', '2']);
                ipa.extend(phoneme.ends_with('1').then_some('ˈ').or(phoneme.ends_with('2').then_some('ˌ')));
                ipa.push_str(pairs(ARPABET).find(|(from, _)| *from == name).map_or(name, |(_, to)| to));
            }
        }
    }
    ipa
}
