//! LaTeX formulas as plain text: `$\frac{1}{2} \times x^2$` becomes `1/2 × x²`.

use std::iter::Peekable;
use std::str::Chars;

use crate::buffer::{Ahead, Decided};
use crate::extract::SPAN_BYTES;

/// Groups that are open at once. Deeper ones are read as one.
const NESTING: usize = 16;
const SYMBOLS: &str = "times=× cdot=× div=÷ pm=± approx=≈ sim=≈ neq=≠ ne=≠ leq=≤ le=≤ geq=≥ ge=≥ lt=< gt=> to=→ \
    rightarrow=→ Rightarrow=→ longrightarrow=→ implies=→ infty=∞ ldots=… cdots=… dots=… circ=° degree=° pi=π";
/// Commands that only shape what follows them.
const LAYOUT: &str = "left right big Big bigl bigr quad qquad displaystyle limits text textbf textit mathrm mathbf \
    mathit mathbb mathcal operatorname boxed vec hat bar overline underline ce";

/// The bytes of the formula at the start of `ahead`, and its text.
pub(crate) fn find(ahead: Ahead) -> Decided<Option<(usize, String)>> {
    for (opener, closer) in [("\\(", "\\)"), ("\\[", "\\]"), ("$$", "$$")] {
        if ahead.starts_with(opener)? {
            let inside = ahead.skip(2).within(SPAN_BYTES);
            // "$$$" and "$$ - pricey" are prices.
            if opener == "$$" && inside.first()?.is_some_and(|c| "$),.".contains(c)) {
                return Ok(None);
            }
            return Ok(inside.find(closer)?.map(|end| (end + 4, plain(&inside.text[..end]))));
        }
    }
    if !ahead.starts_with("$")? {
        return Ok(None);
    }
    let inside = ahead.skip(1).line(SPAN_BYTES);
    if !inside.first()?.is_some_and(|c| c.is_alphanumeric() || "\\(-|".contains(c)) {
        return Ok(None);
    }
    // An amount of money must not hold up its sentence, so no formula has a full stop, or a word after a bare number.
    let mut is_amount = inside.text.starts_with(|c: char| c.is_ascii_digit());
    let (mut before, mut letters) = (' ', 0);
    let is_stop = |&(_, c): &(usize, char)| {
        let ends_sentence = c == '?' || c == '.' && letters > 0 || c == '!' && letters > 1 || c == ' ' && before == '.';
        is_amount &= !"\\^_{".contains(c);
        letters = if c.is_alphabetic() { letters + 1 } else { 0 };
        before = c;
        c == '$' || ends_sentence || is_amount && letters == 3
    };
    let Some((end, '$')) = inside.known(inside.text.char_indices().find(is_stop))? else { return Ok(None) };
    let formula = &inside.text[..end];
    let goes_on = inside.skip(end + 1).first()?.is_some_and(|c| c.is_ascii_alphanumeric());
    Ok((!goes_on && !formula.ends_with([' ', '(', '-'])).then(|| (end + 2, plain(formula))))
}

pub(crate) fn plain(formula: &str) -> String {
    let (mut chars, mut text) = (formula.chars().peekable(), String::new());
    while chars.peek().is_some() {
        text.push_str(&atom(&mut chars, 0));
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A character, a command with its arguments, or a group in braces.
fn atom(chars: &mut Peekable<Chars>, depth: usize) -> String {
    let Some(c) = chars.next() else { return String::new() };
    match c {
        '{' | '^' | '_' | '\\' if depth == NESTING => String::new(),
        '{' => {
            let mut group = String::new();
            while chars.peek().is_some() && chars.next_if_eq(&'}').is_none() {
                group.push_str(&atom(chars, depth + 1));
            }
            group
        }
        '^' => match argument(chars, depth).as_str() {
            "2" => "²".into(),
            "3" => "³".into(),
            "°" => "°".into(),
            power => format!("^{}", bracketed(power)),
        },
        '_' => argument(chars, depth),
        '\\' => command(chars, depth),
        '=' | '+' | '<' | '>' => format!(" {c} "),
        '}' | '&' | '~' => " ".into(),
        _ => c.into(),
    }
}

fn argument(chars: &mut Peekable<Chars>, depth: usize) -> String {
    while chars.next_if(|c| c.is_whitespace()).is_some() {}
    atom(chars, depth + 1).trim().to_owned()
}

fn command(chars: &mut Peekable<Chars>, depth: usize) -> String {
    let name: String = std::iter::from_fn(|| chars.next_if(char::is_ascii_alphabetic)).collect();
    let symbol = SYMBOLS.split(' ').find_map(|entry| entry.strip_prefix(&name)?.strip_prefix('='));
    match name.as_str() {
        "" => match chars.next() {
            Some('\\') => ", ".into(),
            Some(c) if "%$&#{}".contains(c) => c.into(),
            _ => " ".into(),
        },
        "frac" | "dfrac" | "tfrac" => {
            let (above, below) = (argument(chars, depth), argument(chars, depth));
            let is_numeric = above.chars().chain(below.chars()).all(|c| c.is_ascii_digit());
            format!(" {}{}{}", bracketed(&above), if is_numeric { "/" } else { " ÷ " }, bracketed(&below))
        }
        "sqrt" => format!(" √{}", bracketed(&argument(chars, depth))),
        "sum" | "prod" | "int" => {
            let mut text = String::from(match name.as_str() {
                "prod" => " product",
                "int" => " integral",
                _ => " sum",
            });
            while let Some(sign) = chars.next_if(|&c| c == '_' || c == '^') {
                text = format!("{text} {} {}", if sign == '_' { "from" } else { "to" }, argument(chars, depth));
            }
            text + " of "
        }
        "lim" => {
            let bound = chars.next_if_eq(&'_').map(|_| format!("as {}", argument(chars, depth)));
            format!(" limit {} of ", bound.unwrap_or_default())
        }
        "begin" | "end" => {
            argument(chars, depth);
            " ".into()
        }
        _ if LAYOUT.split(' ').any(|layout| layout == name) => String::new(),
        // Greek letters and functions go by their names.
        _ => format!(" {} ", symbol.unwrap_or(&name)),
    }
}

fn bracketed(term: &str) -> String {
    if term.contains(' ') { format!("({term})") } else { term.into() }
}
