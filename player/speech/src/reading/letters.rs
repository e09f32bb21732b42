//! Abbreviations, acronyms and words in mixed case.

use flite_rs::numbers::roman_value;

use super::numbers::{self, has_digit};
use super::{Context, is_among, look_up, pattern};
use crate::english;

const ABBREVIATIONS: &str = "mr=mister; mrs=missus; prof=professor; mt=mount; vs=versus; approx=approximately; \
    e.g=for example; i.e=that is; cf=compare; w/=with; w/o=without; a.k.a=also known as; capt=captain; \
    lt=lieutenant; sgt=sergeant; mc=m c; \
    etc=et cetera; inc=incorporated; ltd=limited; corp=corporation; dept=department; jr=junior; \
    sr=senior; ave=avenue; blvd=boulevard; rd=road; misc=miscellaneous; ph.d=p h d; phd=p h d; n/a=not applicable; \
    ok=okay; c++=c plus plus; c#=c sharp; .net=dot net";
/// These are abbreviations only with a point, and before a name.
const TITLES: &str = "Gen=general; Col=colonel; Sen=senator; Rep=representative; Gov=governor; Rev=reverend";
/// These are abbreviations only before a number.
const NUMBERED: &str = "no=number; fig=figure; vol=volume; ch=chapter; p=page; pp=pages; ca=circa; eq=equation; \
    ext=extension; tel=telephone";
/// Words that often open a sentence, and so are no name for all their capital.
const OPENERS: &str = "a an and but he her his how i if in it it's my now our she so that the then there these they \
    this we what when who why you your";
/// Short capitals that are stressed words and not letters.
const SHOUTED: &str = "all and any are bad be big but can did do end few for fun get go had has her hey hi him his hot how \
    if in is let lot me my new no not now of off oh old on one or our out own ram red run say see she so the to too top \
    try two up use was way we why wow yes yet you zip";
/// Longer capitals that could be said as words, and are not.
const SPELT: &str = "adhd asap espn ieee ncaa ucla usda usps uuid";
/// After these, a capital is the name of something.
const BEFORE_LETTERS: &str = "answer appendix gate grade group letter option plan section type vitamin";
const BEFORE_NUMERALS: &str = "act book chapter class level part phase section stage type volume war";

/// "A" is spelt "ay", or it would be read as the article.
pub(super) fn spell(letters: &str) -> String {
    let name = |letter: char| if letter == 'a' { "ay".into() } else { letter.to_string() };
    letters.to_ascii_lowercase().chars().filter(char::is_ascii_alphabetic).map(name).collect::<Vec<_>>().join(" ")
}

/// Whether a capital after `word` is the name of something, as in "Plan A".
pub(crate) fn names_letter(word: &str) -> bool {
    is_among(word, BEFORE_LETTERS)
}

pub(super) fn abbreviation(body: &str, context: Context) -> Option<String> {
    let lower = body.to_ascii_lowercase();
    let is_name = |text: &str| text.starts_with(char::is_uppercase) && !is_among(text, OPENERS);
    match body {
        "Dr" if is_name(context.after) || !is_name(context.before) => return Some("doctor".into()),
        "St" if is_name(context.after) => return Some("saint".into()),
        "Dr" => return Some("drive".into()),
        "St" => return Some("street".into()),
        "Ms" => return Some("miz".into()),
        _ => {}
    }
    let title = look_up(TITLES, body).filter(|_| context.has_point && is_name(context.after));
    let numbered = look_up(NUMBERED, &lower).filter(|_| context.has_point && has_digit(context.after));
    // Not by `look_up`, since the key holds its separator.
    if lower == "tl;dr" {
        return Some("in short".into());
    }
    if let Some(said) = look_up(ABBREVIATIONS, &lower).or(title).or(numbered) {
        return Some(said.into());
    }
    let is_initial = context.has_point && body != "I" && body.len() == 1 && body != lower;
    let is_dotted = body.contains('.') && pattern!(r"[A-Za-z](?:\.[A-Za-z])+").is_match(body);
    (is_initial || is_dotted).then(|| spell(body))
}

pub(super) fn word(body: &str, context: Context) -> String {
    let is_capitals = |text: &str| text.len() > 1 && text.bytes().all(|byte| byte.is_ascii_uppercase());
    if let Some((stem, ending)) = body.rsplit_once('\'').filter(|(stem, _)| is_capitals(stem)) {
        let is_shouted = ending.starts_with(char::is_uppercase);
        return if is_shouted { body.to_lowercase() } else { format!("{}'{ending}", word(stem, Context::default())) };
    }
    if let Some(stem) = body.strip_suffix('s').filter(|stem| is_capitals(stem)) {
        return format!("{}'s", word(stem, Context::default()));
    }
    let is_numeral = !body.is_empty() && body.bytes().all(|byte| b"IVX".contains(&byte));
    let follows_name = context.before.starts_with(char::is_uppercase);
    if is_numeral && is_among(context.before, BEFORE_NUMERALS) && (follows_name || body != "I") {
        return numbers::cardinal(&roman_value(body).to_string());
    }
    if is_numeral && body.len() > 1 && follows_name {
        return format!("the {}", numbers::ordinal(&roman_value(body).to_string()));
    }
    if body == "A" && is_capitals(context.before) && is_capitals(context.after) && !names_letter(context.before) {
        return "a".into();
    }
    if is_capitals(body) {
        let is_shouting = |text: &str| is_capitals(text) && (text.len() > 4 || is_among(text, SHOUTED));
        let is_shouted = is_among(body, SHOUTED) || is_shouting(context.before) || is_shouting(context.after);
        let has_vowel = body.contains(['A', 'E', 'I', 'O', 'U', 'Y']);
        let is_spelt = !has_vowel || is_among(body, SPELT) || (body.len() <= 3 && !is_shouted);
        let is_interjection = pattern!(r"HM{2,}|SH{2,}|PS{2,}T|AW{2,}|UGH|YAY").is_match(body);
        // With its capitals, the lexicon tells "PIN" and "GUI" from other words.
        if is_spelt && english::is_acronym(body) {
            return body.into();
        }
        return if is_spelt && !is_interjection { spell(body) } else { body.to_lowercase() };
    }
    // "ChatGPT", "MP3" and "H2O" are read a part at a time.
    let mut pairs = body.chars().zip(body.char_indices().skip(1));
    let is_seam = |a: char, b: char| {
        (a.is_lowercase() && b.is_uppercase() && !body.starts_with("Mc"))
            || (a.is_alphabetic() && b.is_ascii_digit())
            || (a.is_ascii_digit() && b.is_alphabetic())
    };
    match pairs.find(|&(a, (_, b))| is_seam(a, b)) {
        Some((_, (at, _))) => {
            let part = |text: &str| if is_among(text, "a") { spell(text) } else { super::alone(text) };
            format!("{} {}", part(&body[..at]), part(&body[at..]))
        }
        None => body.into(),
    }
}
