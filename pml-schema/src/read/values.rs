//! The values of attributes: numbers, times, vectors, switches and keywords.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::pml::Steps;
use crate::{Keyword, Level, limits};

/// Why a value was refused. `reason` follows "which".
pub struct Invalid {
    pub reason: String,
    pub choices: Vec<&'static str>,
}

pub fn invalid<T>(reason: impl Into<String>) -> Result<T, Invalid> {
    Err(Invalid { reason: reason.into(), choices: Vec::new() })
}

pub(super) fn id(text: &str) -> Result<String, Invalid> {
    match text.chars().nth(limits::ID_CHARACTERS) {
        Some(_) => invalid(format!("is over the limit of {} characters", limits::ID_CHARACTERS)),
        None => Ok(text.to_owned()),
    }
}

/// A tag of BCP 47. `de_AT`, as locales are written, is taken for `de-AT`.
pub(super) fn language(text: &str) -> Result<String, Invalid> {
    let parts: Vec<&str> = text.trim().split(['-', '_']).collect();
    let is_plain = |part: &&str| (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_language = (2..=3).contains(&parts[0].len()) && parts[0].bytes().all(|byte| byte.is_ascii_alphabetic());
    if !is_language || parts.len() > 8 || !parts.iter().all(is_plain) {
        return invalid("is not the tag of a language, such as `de` or `pt-BR`");
    }
    Ok(parts.join("-"))
}

pub(super) fn src(text: &str) -> Result<String, Invalid> {
    if text.len() > 4096 { invalid("is over the limit of 4096 bytes") } else { Ok(text.to_owned()) }
}

pub(super) fn keyword<K: Keyword>(text: &str) -> Result<K, Invalid> {
    K::from_word(text).ok_or_else(|| unknown_word(K::ALL.iter().map(|keyword| keyword.as_str())))
}

pub fn unknown_word(choices: impl IntoIterator<Item = &'static str>) -> Invalid {
    Invalid { reason: "is not one of its keywords".into(), choices: choices.into_iter().collect() }
}

/// The canonical spelling of one of `words`.
pub(super) fn one_of(words: &'static [&'static str]) -> impl Fn(&str) -> Result<&'static str, Invalid> {
    move |text| {
        let found = words.iter().copied().find(|word| word.eq_ignore_ascii_case(text));
        found.ok_or_else(|| unknown_word(words.iter().copied()))
    }
}

pub fn switch(text: &str) -> Result<bool, Invalid> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err(unknown_word(["true", "false"])),
    }
}

pub(super) fn finite(text: &str) -> Result<f64, Invalid> {
    match text.trim().replace(',', ".").replace('\u{2212}', "-").parse::<f64>() {
        Ok(number) if number.is_nan() => invalid("is NaN, not a number"),
        Ok(number) if number.is_infinite() => invalid("is infinite"),
        Ok(number) => Ok(number),
        Err(_) => invalid("is not a number"),
    }
}

fn within(number: f64, range: &RangeInclusive<f32>) -> Result<f32, Invalid> {
    bounded(number as f32, range)
}

fn bounded<N: PartialOrd + Display>(number: N, range: &RangeInclusive<N>) -> Result<N, Invalid> {
    if range.contains(&number) {
        Ok(number)
    } else {
        invalid(format!("is outside {} to {}", range.start(), range.end()))
    }
}

pub(super) fn number(range: RangeInclusive<f32>) -> impl Fn(&str) -> Result<f32, Invalid> {
    move |text| within(finite(text)?, &range)
}

/// A number in double precision.
pub fn double(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, Invalid> {
    move |text| bounded(finite(text)?, &range)
}

/// A number that may be written as a percentage.
pub(super) fn share(range: RangeInclusive<f32>) -> impl Fn(&str) -> Result<f32, Invalid> {
    move |text| match text.strip_suffix('%') {
        Some(percent) => within(finite(percent)? / 100.0, &range),
        None => within(finite(text)?, &range),
    }
}

pub(super) fn intensity(text: &str) -> Result<f32, Invalid> {
    share(0.0..=2.0)(text)
}

pub(super) fn percent(text: &str) -> Result<f32, Invalid> {
    number(1.0..=100.0)(text.trim_end_matches('%'))
}

/// A switch or a number.
pub(super) fn amount(text: &str) -> Result<f32, Invalid> {
    switch(text).map(f32::from).or_else(|_| share(0.0..=10.0)(text))
}

pub(super) fn whole(range: RangeInclusive<u32>) -> impl Fn(&str) -> Result<u32, Invalid> {
    move |text| match finite(text)? {
        number if number.fract() != 0.0 => invalid("is not a whole number"),
        number => within(number, &(*range.start() as f32..=*range.end() as f32)).map(|number| number as u32),
    }
}

fn milliseconds(text: &str) -> Result<f64, Invalid> {
    let text = text.to_ascii_lowercase();
    let digits = text.strip_suffix("ms").unwrap_or(&text).trim();
    if let Some(seconds) = digits.strip_suffix('s') {
        return Ok((finite(seconds)? * 1000.0).round());
    }
    if let Some((thousands, rest)) = digits.trim_start_matches(['-', '+']).split_once([',', '.'])
        && (1..=3).contains(&thousands.len())
        && rest.len() == 3
        && !thousands.starts_with('0')
        && thousands.bytes().chain(rest.bytes()).all(|byte| byte.is_ascii_digit())
    {
        return invalid(format!("is ambiguous: write `{thousands}{rest}` for milliseconds, with no separator"));
    }
    match finite(digits) {
        Err(_) if !digits.contains(['n', 'e']) => invalid("is not a time such as `200`, `200ms` or `1.5s`"),
        number => Ok(number?.round()),
    }
}

/// What to say of a time such as `1.5`, which is far likelier to lack its `s` than to mean 2 ms.
pub(super) fn missing_unit(text: &str) -> Option<String> {
    let number = milliseconds(text).and(finite(text)).ok()?;
    let is_doubtful = number.fract() != 0.0 && (0.0..20.0).contains(&number);
    is_doubtful.then(|| format!("is in milliseconds: write `{text}s` for seconds, or `{text}ms`"))
}

pub(super) fn offset(text: &str) -> Result<i32, Invalid> {
    match milliseconds(text)? {
        ms if ms.abs() > f64::from(limits::MILLISECONDS) => invalid("is over the limit of 24 hours"),
        ms => Ok(ms as i32),
    }
}

pub(super) fn time(text: &str) -> Result<u32, Invalid> {
    u32::try_from(offset(text)?).or_else(|_| invalid("is negative"))
}

/// A time from the start of a streamed sound, which may outlast a day.
pub(super) fn stream_time(text: &str) -> Result<u32, Invalid> {
    match milliseconds(text)? {
        ms if ms < 0.0 => invalid("is negative"),
        ms if ms > f64::from(limits::STREAM_MILLISECONDS) => invalid("is over the limit of 1,000 hours"),
        ms => Ok(ms as u32),
    }
}

/// A time on the stage clock, which runs for longer than any document.
pub(super) fn clock(text: &str) -> Result<u64, Invalid> {
    match milliseconds(text)? {
        ms if (0.0..9e15).contains(&ms) => Ok(ms as u64),
        ms if ms < 0.0 => invalid("is negative"),
        _ => invalid("is not a time on the stage clock"),
    }
}

/// Three numbers. Between spaces or semicolons a comma is a decimal point; without them, it separates.
fn triple(text: &str, range: RangeInclusive<f32>) -> Result<[f32; 3], Invalid> {
    let spaced = text.split(|c: char| c.is_whitespace() || c == ';').map(|part| part.trim_end_matches(','));
    let mut parts: Vec<&str> = spaced.filter(|part| !part.is_empty()).take(4).collect();
    if parts.len() < 3 && !text.contains(';') {
        parts = text.split(',').take(4).collect();
    }
    let [x, y, z] = parts[..] else { return invalid("is not three numbers, `x y z`") };
    let component = |part| finite(part).and_then(|number| within(number, &range));
    Ok([component(x)?, component(y)?, component(z)?])
}

pub(super) fn position(text: &str) -> Result<[f32; 3], Invalid> {
    triple(text, -10_000.0..=10_000.0)
}

pub(super) fn rotation(text: &str) -> Result<[f32; 3], Invalid> {
    triple(text, -36_000.0..=36_000.0)
}

/// One factor or three.
pub(super) fn scale(text: &str) -> Result<[f32; 3], Invalid> {
    let range = 0.0001..=10_000.0;
    if text.contains([' ', ';']) || text.matches(',').count() > 1 {
        triple(text, range)
    } else {
        share(range)(text).map(|factor| [factor; 3])
    }
}

/// One of `steps`, or a percentage within `range`: of the usual value, or with a sign, a change to it.
pub(super) fn level(steps: Steps, range: RangeInclusive<f32>) -> impl Fn(&str) -> Result<Level, Invalid> {
    move |text| {
        if let Some(percent) = text.strip_suffix('%') {
            let base = if percent.starts_with(['+', '-', '\u{2212}']) { 100.0 } else { 0.0 };
            let outside = |_| invalid(format!("is outside {}% to {}% of the usual", range.start(), range.end()));
            return within(base + finite(percent)?, &range).map(Level::Percent).or_else(outside);
        }
        let word = text.to_ascii_lowercase().replace('_', "-");
        match (word.as_str(), steps.iter().position(|step| *step == word)) {
            (_, Some(index)) => Ok(Level::Step(index as i8 - 2)),
            ("default", _) => Ok(Level::Default),
            ("silent", _) if steps == crate::pml::VOLUMES => Ok(Level::Percent(0.0)),
            _ => Err(Invalid {
                reason: "is neither one of its keywords nor a percentage".into(),
                choices: steps.into_iter().chain(["default"]).collect(),
            }),
        }
    }
}

/// Across and down a picture, each from 0 to 1 or a percentage.
pub(super) fn fractions(text: &str) -> Result<[f32; 2], Invalid> {
    let parts = Vec::from_iter(text.split_whitespace().take(3).map(|part| part.trim_end_matches(',')));
    let [across, down] = parts[..] else { return invalid("is not two fractions of a picture, such as `0.7 0.4`") };
    Ok([share(0.0..=1.0)(across)?, share(0.0..=1.0)(down)?])
}

/// sRGB.
pub(super) fn colour(text: &str) -> Result<[u8; 3], Invalid> {
    match colour_with_alpha(text) {
        Ok([red, green, blue, 255]) => Ok([red, green, blue]),
        _ => invalid("is no colour of the form #rrggbb"),
    }
}

/// `#rrggbb` or `#rrggbbaa`, or either with one digit a channel.
pub(super) fn colour_with_alpha(text: &str) -> Result<[u8; 4], Invalid> {
    let digits =
        text.strip_prefix('#').and_then(|it| it.chars().map(|digit| digit.to_digit(16)).collect::<Option<Vec<_>>>());
    let channels = digits.filter(|it| matches!(it.len(), 3 | 4 | 6 | 8)).map(|digits| {
        Vec::from_iter(digits.chunks(1 + digits.len() / 6).map(|it| (16 * it[0] + it[it.len() - 1]) as u8))
    });
    match channels {
        Some(channels) => Ok(std::array::from_fn(|at| channels.get(at).copied().unwrap_or(255))),
        None => invalid("is no colour of the form #rrggbb or #rrggbbaa"),
    }
}
