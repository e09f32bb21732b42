//! Digits that count nothing: telephone numbers, codes, and the numbers of rooms and flights.

use super::letters::spell;
use super::numbers::{digits, paired};
use super::{Context, Written, counts, is_among, pattern};

/// Digits after one of these are said one by one.
const NAMES: &str = "code codes pin zip postcode passcode password otp cvv id extension ext phone telephone tel mobile \
    fax call calling dial dialing text hotline helpline serial tracking confirmation reference isbn iban ssn ending";
/// The same for five digits or more, or with "number" between.
const WEAK_NAMES: &str = "order ticket account card case invoice booking reservation policy member routing reach";
/// These may stand between such a name and its digits.
const FILLERS: &str = "is was are be will would to at on in me us him her them number no or the your now still";
/// Three or four digits after one of these are said in pairs: "four oh four".
const LABELS: &str = "room suite apartment apt flight route highway gate error http status boeing";

/// Whether the word at `index` is named as a code, or is a group in a telephone or card number.
pub(super) fn is_code(words: &[Written], index: usize) -> bool {
    let is_group = |word: &Written| pattern!(r"\+?[\d-]+").is_match(&word.body);
    let is_open = |word: &Written| matches!(&*word.tail, "" | ")");
    if !words[index].body.contains(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let earlier = words[..index].iter().rev().take(4).take_while(|word| is_group(word) && is_open(word)).count();
    let later = words[index..].windows(2).take(4).take_while(|pair| is_open(&pair[0]) && is_group(&pair[1])).count();
    let groups: Vec<&str> = words[index - earlier..=index + later].iter().map(|word| &*word.body).collect();
    let number = groups.join(" ");
    if pattern!(r"\+\d{1,3}(?: [\d-]+){2,}|0\d+(?: \d\d+)+|(?:1 )?\d{3} \d{3} \d{4}|\d{4}(?: \d{4}){3}")
        .is_match(&number)
    {
        return true;
    }
    let length = number.bytes().filter(u8::is_ascii_digit).count();
    let mut is_numbered = words[index].body.starts_with('#');
    for word in words[..index - earlier].iter().rev().take(4) {
        let is_short_form = word.tail == "." && is_among(&word.body, "ext tel no");
        if !is_open(word) && word.tail != ":" && !is_short_form {
            return false;
        }
        if !is_among(&word.body, FILLERS) {
            let is_zip = length == 5 && pattern!("[A-Z]{2}").is_match(&word.body) && index > 1;
            let is_weakly_named = is_among(&word.body, WEAK_NAMES) && (is_numbered || length >= 5);
            // A state follows its town and a comma.
            let is_address = is_zip && words[index - 2].tail == ",";
            return length >= 3 && (is_among(&word.body, NAMES) || is_weakly_named || is_address);
        }
        is_numbered |= is_among(&word.body, "number no");
    }
    false
}

pub(super) fn read(body: &str, context: Context) -> Option<String> {
    if !body.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let is_plain = pattern!(r"[+#]?\d[-\d)]*").is_match(body) && !counts(context);
    let is_shaped = pattern!(
        r"\+\d[-\d()]{7,}|\d{3}\.\d{3}\.\d{4}|\d{3}-\d\d-\d{4}|\d{5}-\d{4}|\d+(?:-\d+){3,}|\d{3}\)?-\d{3}-\d{4}"
    );
    let is_year = is_among(context.before, "in") && pattern!(r"(?:19|20)\d\d").is_match(body);
    if is_shaped.is_match(body) || (is_plain && ((context.is_code && !is_year) || body == "911")) {
        return Some(grouped(body));
    }
    if is_plain && is_among(context.before, LABELS) && pattern!(r"[1-9]\d{2,3}").is_match(body) {
        return Some(label(body));
    }
    // Capitals and digits that take turns, or have a long number among them: "X7K9-2B", "AB12345".
    let is_mixed = pattern!(r"#?[A-Z\d]+(?:-[A-Z\d]+)*").is_match(body) && body.contains(char::is_alphabetic);
    let is_jumbled = pattern!(r".*(?:\d-?[A-Z]+-?\d|\d{5}).*").is_match(body);
    let is_named = context.is_code && !pattern!(r".*[A-Z]{4}.*").is_match(body);
    (is_mixed && (is_jumbled || is_named)).then(|| grouped(body))
}

fn label(number: &str) -> String {
    match number.split_at(1) {
        (first, rest) if rest.len() == 2 && rest != "00" => format!("{} {}", digits(first), paired(rest)),
        _ => paired(number),
    }
}

/// Each letter and digit by its name, with a pause wherever something else parts them.
pub(super) fn grouped(code: &str) -> String {
    let name = |c: char| if c.is_ascii_digit() { digits(&c.to_string()) } else { spell(&c.to_string()) };
    let group = |group: &str| match group {
        "800" if code.len() > 10 => "eight hundred".into(),
        _ => group.chars().map(name).collect::<Vec<_>>().join(" "),
    };
    let groups = code.split(|c: char| !c.is_ascii_alphanumeric()).filter(|group| !group.is_empty());
    let sign = if code.starts_with('+') { "plus " } else { "" };
    format!("{sign}{}", groups.map(group).collect::<Vec<_>>().join(", "))
}
