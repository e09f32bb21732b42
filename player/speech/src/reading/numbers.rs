//! Numbers: whole, decimal, negative, ordinal and fractional ones, ranges and sums.

use flite_rs::numbers as english;

use super::{Context, alone, codes, is_among, look_up, pattern};

const VULGAR_FRACTIONS: &str = "½=1/2; ⅓=1/3; ⅔=2/3; ¼=1/4; ¾=3/4; ⅕=1/5; ⅛=1/8; ⅜=3/8; ⅝=5/8; ⅞=7/8";

pub(super) fn has_digit(text: &str) -> bool {
    text.contains(char::is_numeric)
}

pub(super) fn cardinal(digits: &str) -> String {
    match digits.trim_start_matches(['0', ',']) {
        "" => "zero".into(),
        digits => english::cardinal(digits).join(" "),
    }
}

pub(super) fn ordinal(digits: &str) -> String {
    english::ordinal(digits.trim_start_matches('0')).join(" ")
}

/// In pairs, as years are read.
pub(super) fn paired(digits: &str) -> String {
    english::year(digits).join(" ")
}

pub(super) fn digits(digits: &str) -> String {
    english::digits(digits).join(" ")
}

/// "1.234.567,5" or "1'234" as "1234567.5" or "1234". A single point is a decimal one, unless a comma follows.
pub(super) fn ungrouped(text: &str) -> Option<String> {
    let is_address = text.split('.').filter(|part| part.parse::<u8>().is_ok()).count() == 4;
    if pattern!(r"[-+~]?[1-9]\d{0,2}\.\d{3}(?:(?:\.\d{3})+|(?:\.\d{3})*,\d+)").is_match(text) && !is_address {
        return Some(text.replace('.', "").replace(',', "."));
    }
    pattern!(r"[-+~]?\d{1,3}(?:'\d{3})+(?:\.\d+)?").is_match(text).then(|| text.replace('\'', ""))
}

/// An amount of something: "1,200.5", "-4", "2½" or "5-10".
pub(super) fn quantity(text: &str) -> Option<String> {
    if let Some(plain) = ungrouped(text) {
        return quantity(&plain);
    }
    if let Some(parts) = pattern!(r"([-+±~≈<>≤≥])(.+)").captures(text) {
        let sign =
            "-=minus; +=plus; ±=plus or minus; ~=about; ≈=about; <=less than; >=more than; ≤=at most; ≥=at least";
        return Some(format!("{} {}", look_up(sign, &parts[1])?, quantity(&parts[2])?));
    }
    if let Some(parts) = pattern!(r"(\d{1,3}(?:,\d{2,3})*,\d{3}|\d*)(?:\.(\d+))?").captures(text) {
        let whole = (!parts[1].is_empty()).then(|| cardinal(&parts[1]));
        let decimals = parts.get(2).map(|decimals| format!("point {}", digits(decimals.as_str())));
        return whole.into_iter().chain(decimals).reduce(|whole, decimals| format!("{whole} {decimals}"));
    }
    if let Some(parts) = pattern!(r"(\d+),(\d\d?)").captures(text) {
        return quantity(&format!("{}.{}", &parts[1], &parts[2]));
    }
    if let Some(parts) = pattern!(r"([\d.]+)[eE]([-+]?\d+)").captures(text) {
        return Some(format!("{} times ten to the power of {}", quantity(&parts[1])?, quantity(&parts[2])?));
    }
    if let Some(parts) = pattern!(r"([\d.,]+)-([\d.,]+)").captures(text) {
        return Some(format!("{} to {}", quantity(&parts[1])?, quantity(&parts[2])?));
    }
    let whole = text.trim_end_matches(|c: char| !c.is_ascii_digit());
    match look_up(VULGAR_FRACTIONS, &text[whole.len()..]) {
        Some(part) if whole.is_empty() => fraction(part, false),
        Some(part) => Some(format!("{} {}", quantity(whole)?, fraction(part, true)?)),
        None => fraction(text, false),
    }
}

/// A proper fraction with a denominator that people name. With `follows_whole` it begins with "and".
fn fraction(text: &str, follows_whole: bool) -> Option<String> {
    let (above, below) = text.split_once('/')?;
    let (count, parts): (u32, u32) = (above.parse().ok()?, below.parse().ok()?);
    let name = match parts {
        _ if count >= parts || count == 0 => return None,
        2 => "half".into(),
        4 => "quarter".into(),
        ..=10 | 12 | 16 | 32 | 64 => ordinal(below),
        _ => return None,
    };
    let article = if parts == 8 { "an" } else { "a" };
    Some(match (count, follows_whole) {
        (1, true) => format!("and {article} {name}"),
        (1, false) => format!("one {name}"),
        (_, true) => format!("and {} {name}s", cardinal(above)),
        (_, false) => format!("{} {name}s", cardinal(above)),
    })
}

pub(super) fn read(body: &str, context: Context) -> Option<String> {
    if !has_digit(body) {
        return sign(body, context).map(Into::into);
    }
    let is_area_code = body.len() == 3 && pattern!(r"\d{3}-\d{4}").is_match(context.after);
    if is_area_code && body == "800" {
        return Some(cardinal(body));
    }
    if is_area_code || pattern!(r"0\d+|\d{10,}").is_match(body) {
        return Some(digits(body));
    }
    if pattern!(r"\+?(?:\d{1,3}-)?(?:\d{3}\)?-?)?\d{3}-\d{4}").is_match(body) && !body.ends_with("00") {
        return Some(codes::grouped(body));
    }
    if let Some(parts) = pattern!(r"([\d,]+)(?:st|nd|rd|th|ST|ND|RD|TH)").captures(body) {
        return Some(ordinal(&parts[1]));
    }
    if let Some(plain) = ungrouped(body) {
        return quantity(&plain);
    }
    // Versions and network addresses.
    if let Some(parts) = pattern!(r"[vV](\d+(?:\.\d+)*)|\d+(?:\.\d+){2,}").captures(body) {
        let (name, number) = parts.get(1).map_or(("", body), |number| ("version ", number.as_str()));
        return Some(name.to_owned() + &number.split('.').map(cardinal).collect::<Vec<_>>().join(" point "));
    }
    let follows_whole = pattern!(r"\d+").is_match(context.before);
    // Tenths of something are named so, and a bare "9/10" is a score.
    if body.ends_with("/10") && !follows_whole && !is_among(context.after, "of inch mile second") {
        return expression(body);
    }
    let part = fraction(look_up(VULGAR_FRACTIONS, body).unwrap_or(body), follows_whole);
    part.or_else(|| quantity(body)).or_else(|| expression(body))
}

/// Numbers with signs between or around them.
fn expression(body: &str) -> Option<String> {
    if let Some(said) =
        look_up("24/7=twenty four seven; 50/50=fifty fifty; 20/20=twenty twenty; 9/11=nine eleven", body)
    {
        return Some(said.into());
    }
    if let Some(number) = body.strip_prefix(['#', '№']) {
        return Some(format!("number {}", quantity(number)?));
    }
    if let Some(parts) = pattern!(r"(\w+)(\^2|²|\^3|³)").captures(body) {
        return Some(format!(
            "{} {}",
            alone(&parts[1]),
            if parts[2].ends_with(['2', '²']) { "squared" } else { "cubed" }
        ));
    }
    if let Some(parts) = pattern!(r"(\d)'(\d\d?)").captures(body) {
        return Some(format!("{} foot {}", cardinal(&parts[1]), cardinal(&parts[2])));
    }
    let parts = pattern!(r"([\d.,]+)([x×*÷/:^])(-?[\d.,]*)").captures(body)?;
    let is_score = is_among(&parts[3], "5 10 100");
    let joint = match &parts[2] {
        "x" if !parts[3].is_empty() => "by",
        "x" | "×" | "*" => "times",
        "÷" => "divided by",
        "/" if is_score => "out of",
        "/" => "over",
        ":" => "to",
        _ => "to the power of",
    };
    Some(format!("{} {joint} {}", quantity(&parts[1])?, quantity(&parts[3]).unwrap_or_default()).trim_end().into())
}

/// A sign that stands alone. Most are arithmetic only between numbers, and markup elsewhere.
fn sign(body: &str, context: Context) -> Option<&'static str> {
    let is_operand = |text: &str| has_digit(text) || (text.len() == 1 && text != "I" && text != "a");
    let is_arithmetic = is_operand(context.before) && is_operand(context.after);
    let always = "÷=divided by; ±=plus or minus; ≈=is about; ≠=is not; ≤=is at most; ≥=is at least; →=to; ->=to; \
                  √=the square root of; ∞=infinity; §=section; π=pi; α=alpha; β=beta; γ=gamma; δ=delta; Δ=delta; \
                  ε=epsilon; θ=theta; λ=lambda; µ=mu; σ=sigma; Σ=sigma; φ=phi; ω=omega; Ω=omega";
    match body {
        "*" | "x" if is_arithmetic && has_digit(context.after) => Some("times"),
        "/" if is_arithmetic => Some("divided by"),
        "-" if is_arithmetic => Some("minus"),
        "<" if has_digit(context.after) || is_arithmetic => Some("less than"),
        ">" if is_arithmetic || (has_digit(context.after) && !context.before.is_empty()) => Some("greater than"),
        "*" | ">" | "/" => Some(","),
        "<=" => Some("is at most"),
        ">=" => Some("is at least"),
        "!=" => Some("is not"),
        "==" => Some("equals"),
        "=>" => Some("to"),
        _ => look_up(always, body),
    }
}
