//! Dates, years and times of day.

use super::numbers::{cardinal, has_digit, ordinal, paired};
use super::{Context, counts, is_among, look_up, pattern};

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: &str = "Mon=Monday; Tue=Tuesday; Tues=Tuesday; Wed=Wednesday; Thu=Thursday; Thurs=Thursday; Fri=Friday; Sat=Saturday; Sun=Sunday";
/// After these, four digits are a year whatever follows.
const BEFORE_YEARS: &str = "in since until year during before after";

pub(super) fn read(body: &str, context: Context) -> Option<String> {
    if has_digit(body) {
        return time(body, context).or_else(|| date(body, context).or_else(|| years(body, context)));
    }
    if has_digit(context.before) && is_meridiem(body) {
        return Some(meridiem(body).into());
    }
    // "Jan" and "Sun" are also a name and a word.
    if let Some(name) = month(body).filter(|&name| name != body) {
        let is_date = has_digit(context.before) || has_digit(context.after);
        return is_date.then(|| name.into());
    }
    let is_date = has_digit(context.after) || month(context.after).is_some();
    is_date.then(|| look_up(WEEKDAYS, body)).flatten().map(|name| name.into())
}

/// The full name of a month that is written in full or cut short.
fn month(text: &str) -> Option<&'static str> {
    MONTHS.into_iter().find(|name| *name == text || name[..3] == *text || (text == "Sept" && name.starts_with(text)))
}

fn is_meridiem(text: &str) -> bool {
    is_among(text, "am pm a.m p.m")
}

fn meridiem(text: &str) -> &'static str {
    if text.starts_with(['a', 'A']) { "ay m" } else { "p m" }
}

fn time(body: &str, context: Context) -> Option<String> {
    if let Some((from, to)) = body.split_once('-') {
        let to = time(to, context)?;
        return Some(format!("{} to {to}", super::alone(from)));
    }
    let parts = pattern!(r"(?i)([01]?\d|2[0-4])(?::([0-5]\d))?(?::([0-5]\d))?([ap]\.?m)?").captures(body)?;
    let part = |index| parts.get(index).map(|part| part.as_str());
    let (hour, suffix) = (&parts[1], part(4));
    let mut said = cardinal(hour);
    match part(2) {
        None if suffix.is_none() => return None,
        Some("00") if suffix.is_none() && !is_meridiem(context.after) => {
            said += if (1..=12).contains(&hour.parse().unwrap_or(0)) { " o'clock" } else { " hundred" }
        }
        None | Some("00") => {}
        Some(minutes) => said = format!("{said} {}", paired(minutes)),
    }
    if let Some(seconds) = part(3).filter(|&seconds| seconds != "00") {
        said = format!("{said} and {} second{}", cardinal(seconds), if seconds == "01" { "" } else { "s" });
    }
    Some(match suffix {
        Some(suffix) => format!("{said} {}", meridiem(suffix)),
        None => said,
    })
}

fn date(body: &str, context: Context) -> Option<String> {
    if let Some(parts) = pattern!(r"(\d{4})[-/](\d\d)[-/](\d\d)(?:T(\d\d:\d\d(?::\d\d)?)Z?)?").captures(body) {
        let time = parts.get(4).map(|time| format!(" at {}", super::alone(time.as_str())));
        return Some(full_date(&parts[1], &parts[2], &parts[3])? + &time.unwrap_or_default());
    }
    if let Some(parts) = pattern!(r"(\d\d?)([-/.])(\d\d?)[-/.](\d{4})|(\d\d?)(/)(\d\d?)/(\d\d)").captures(body) {
        let parts: Vec<&str> = parts.iter().skip(1).flatten().map(|part| part.as_str()).collect();
        // Where either order is a date: the month first, as in the US, unless points part the numbers.
        let (month, day) = if parts[1] == "." { (parts[2], parts[0]) } else { (parts[0], parts[2]) };
        return full_date(parts[3], month, day).or_else(|| full_date(parts[3], day, month));
    }
    let days = pattern!(r"(0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?(?:-([1-9]|[12]\d|3[01]))?").captures(body)?;
    let last = days.get(2).map(|last| format!(" to {}", ordinal(last.as_str())));
    let said = ordinal(&days[1]) + &last.unwrap_or_default();
    match (month(context.before), month(context.after).filter(|_| !context.has_point)) {
        (Some(_), _) => Some(said),
        (None, Some(_)) if is_among(context.before, "the") => Some(format!("{said} of")),
        (None, Some(_)) => Some(format!("the {said} of")),
        (None, None) => None,
    }
}

/// A date whose numbers come in `order`, such as `dmy`, `mm/dd` or `y`.
pub(super) fn date_in_order(text: &str, order: &str) -> Option<String> {
    let mut fields: Vec<char> = order.to_lowercase().chars().filter(|c| "dmy".contains(*c)).collect();
    fields.dedup();
    let numbers: Vec<&str> = text.split(['-', '/', '.', ' ']).filter(|it| !it.is_empty()).collect();
    if numbers.len() != fields.len() || !numbers.iter().all(|number| pattern!(r"\d{1,4}").is_match(number)) {
        return None;
    }
    let field = |letter| fields.iter().position(|&field| field == letter).map(|index| numbers[index]);
    let month = match field('m') {
        Some(number) => Some(MONTHS.get(number.parse::<usize>().ok()?.checked_sub(1)?)?.to_string()),
        None => None,
    };
    let said = [month, field('d').map(ordinal), field('y').map(paired)];
    Some(said.into_iter().flatten().collect::<Vec<_>>().join(" "))
}

fn full_date(year: &str, month: &str, day: &str) -> Option<String> {
    let name = MONTHS.get(month.parse::<usize>().ok()?.checked_sub(1)?)?;
    (1..=31).contains(&day.parse::<u32>().ok()?).then(|| format!("{name} {}, {}", ordinal(day), paired(year)))
}

fn years(body: &str, context: Context) -> Option<String> {
    if let Some(parts) = pattern!(r"((?:1\d|20)\d0|[2-9]0)'?s").captures(body) {
        let said = paired(&parts[1]);
        return Some(said.strip_suffix('y').map_or(format!("{said}s"), |stem| format!("{stem}ies")));
    }
    let parts = pattern!(r"((?:1\d|20)\d\d)(?:[-/]((?:1\d|20)?\d\d))?").captures(body)?;
    let is_amount = counts(context) || matches!(body, "1024" | "2048");
    let is_year = !is_amount || is_among(context.before, BEFORE_YEARS) || month(context.before).is_some();
    let last = parts.get(2).map(|last| format!(" to {}", paired(last.as_str())));
    is_year.then(|| paired(&parts[1]) + &last.unwrap_or_default())
}
