//! Languages: their tags, the scripts that a voice of each can read, and which voice to install for each.

use whatlang::Script;

use crate::english::English;
use crate::fold::Token;

/// So many characters of a text are quoted in a warning.
const QUOTED: usize = 24;

struct Language {
    tag: &'static str,
    code: &'static str,
    scripts: &'static str,
    voice: Option<&'static str>,
}

fn languages() -> impl Iterator<Item = Language> {
    include_str!("languages.txt").lines().skip(1).filter_map(|line| {
        let mut fields = line.split(' ');
        Some(Language { tag: fields.next()?, code: fields.next()?, scripts: fields.next()?, voice: fields.next() })
    })
}

fn find(tag: &str) -> Option<Language> {
    languages().find(|it| it.tag == tag)
}

/// The language of a tag of BCP 47, or of one of espeak-ng's voices, without its region.
pub(crate) fn primary(tag: &str) -> String {
    let tag = tag.to_lowercase();
    match tag.rsplit('/').next().unwrap_or_default().split(['-', '_', '+']).next().unwrap_or_default() {
        "cmn" => "zh",
        "no" | "nn" => "nb",
        other => languages().find(|it| it.code == other).map_or(other, |it| it.tag),
    }
    .into()
}

/// In lower case.
pub(crate) fn region(tag: &str) -> Option<String> {
    tag.split(['-', '_']).skip(1).find(|part| part.len() == 2).map(str::to_lowercase)
}

/// What to tell a user whom espeak-ng speaks `language` for.
pub(crate) fn hint(language: &str) -> String {
    match find(language).and_then(|it| it.voice) {
        Some(voice) => format!("`pml-player voices install {voice}` downloads a natural voice for `{language}`"),
        None => format!("huggingface.co/rhasspy/piper-voices may have a natural voice for `{language}`"),
    }
}

/// Whether `c` is a letter of another script than Latin.
pub(crate) fn is_foreign(c: char) -> bool {
    // Beyond Latin and IPA, but for Latin letters with two accents, and for symbols and full-width forms of letters.
    c.is_alphabetic()
        && matches!(c, '\u{370}'..'\u{1d00}' | '\u{1f00}'..'\u{2000}' | '\u{2d00}'..'\u{fb00}' | '\u{fb13}'..'\u{ff00}' | '\u{20000}'..)
}

fn script(c: char) -> Option<Script> {
    whatlang::detect_script(c.encode_utf8(&mut [0; 4]))
}

/// Takes out of `tokens` what espeak-ng cannot read in `language`, where it would say "Chinese letter" or the like.
/// Returns the indices of the tokens that have lost letters, or whose English spelling is only a transliteration.
pub(crate) fn remove_unreadable(tokens: &mut [Token], language: &str) -> Vec<usize> {
    let scripts = find(language).map(|it| it.scripts);
    let is_readable = |c: char| {
        !is_foreign(c) || scripts.is_none_or(|scripts| script(c).is_some_and(|it| scripts.contains(it.name())))
    };
    let mut affected = Vec::new();
    for (index, token) in tokens.iter_mut().enumerate().filter(|(_, token)| token.ipa.is_none()) {
        if token.is_transliterated || !token.name.chars().all(is_readable) {
            token.name.retain(is_readable);
            affected.push(index);
        }
    }
    affected
}

/// Whether most of a sentence's words are no English ones. Names, which have capitals, do not count.
pub(crate) fn is_not_english(tokens: &[Token], text: &str) -> bool {
    let is_common = |token: &&Token| token.name.len() > 1 && token.name.bytes().all(|it| it.is_ascii_lowercase());
    let words: Vec<_> =
        tokens.iter().filter(is_common).filter(|it| it.ipa.is_none() && !it.is_transliterated).collect();
    let unknown = words.iter().filter(|token| !English::knows(&token.name)).count();
    unknown >= 2 && 2 * unknown >= words.len() && guess(text).is_some_and(|it| it.tag != "en")
}

/// The language that `text` is likely to be in.
fn guess(text: &str) -> Option<Language> {
    let is_kana = |c| matches!(script(c), Some(Script::Hiragana | Script::Katakana));
    if text.chars().any(is_kana) {
        return find("ja");
    }
    let (info, first) = (whatlang::detect(text)?, text.chars().find(|&c| is_foreign(c)).and_then(script));
    let by_words = languages().find(|it| it.code == info.lang().code());
    // A few words tell their script and no more.
    match first {
        Some(script) if !info.is_reliable() || info.script() != script => {
            languages().find(|it| it.scripts.contains(script.name()))
        }
        Some(_) => by_words,
        None => {
            let known = languages().filter(|it| it.voice.is_some()).filter_map(|it| whatlang::Lang::from_code(it.code));
            let lang = whatlang::Detector::with_allowlist(known.collect()).detect_lang(text)?;
            languages().find(|it| it.code == lang.code())
        }
    }
}

/// For `words` of `sentence` that a voice of `language` cannot say.
pub(crate) fn cannot_say(words: &str, sentence: &str, language: &str) -> String {
    let quoted: String = words.chars().take(QUOTED).collect();
    let more = if quoted.len() < words.len() { "..." } else { "" };
    let problem = format!("a voice for `{language}` cannot say \"{quoted}{more}\"");
    let remedy = match guess(sentence).filter(|it| it.tag == "ja").or_else(|| guess(words)) {
        Some(Language { tag: "ja" | "zh", .. }) if language == "ja" => {
            "write it in kana, since espeak-ng reads no kanji".into()
        }
        Some(Language { tag, voice, .. }) if tag != language => {
            let natural = voice.map(|voice| format!(", or better also `pml-player voices install {voice}`"));
            format!(
                "if its language is `{tag}`, give it lang=\"{tag}\" and install espeak-ng{}",
                natural.unwrap_or_default()
            )
        }
        _ => "give it its `lang` and install espeak-ng, or respell it with `<pronounce>`".into(),
    };
    format!("{problem}: {remedy}")
}
