//! Money and units of measure, joined to their number or standing after it.

use super::numbers::{has_digit, quantity, ungrouped};
use super::{Context, is_among, look_up, pattern};

/// The unit, its plural, its hundredth and that one's plural.
const CURRENCIES: &str = "$=dollar dollars cent cents; US$=dollar dollars cent cents; USD=dollar dollars cent cents; \
    €=euro euros cent cents; EUR=euro euros cent cents; £=pound pounds penny pence; GBP=pound pounds penny pence; \
    ¥=yen yen; JPY=yen yen; ₹=rupee rupees; INR=rupee rupees; ₩=won won; ₽=ruble rubles; CHF=franc francs; ¢=cent cents";

const SCALES: &str = "k=thousand; K=thousand; m=million; M=million; mn=million; B=billion; bn=billion; T=trillion";
const SCALE_WORDS: &str = "thousand million billion trillion";

/// `*` stands where the plural has its s, and `|` parts a singular from an irregular plural.
const UNITS: &str = "%=percent; ‰=per mille; °=degree*; °C=degree* Celsius; ℃=degree* Celsius; \
    °F=degree* Fahrenheit; ℉=degree* Fahrenheit; km=kilometer*; m=meter*; cm=centimeter*; mm=millimeter*; \
    µm=micrometer*; nm=nanometer*; mi=mile*; yd=yard*; ft=foot|feet; kg=kilogram*; g=gram*; mg=milligram*; \
    µg=microgram*; lb=pound*; lbs=pound*; oz=ounce*; l=liter*; L=liter*; ml=milliliter*; mL=milliliter*; gal=gallon*; \
    tsp=teaspoon*; tbsp=tablespoon*; h=hour*; hr=hour*; hrs=hour*; min=minute*; mins=minute*; s=second*; sec=second*; \
    secs=second*; ms=millisecond*; µs=microsecond*; ns=nanosecond*; yr=year*; yrs=year*; mo=month*; wk=week*; \
    mph=mile* per hour; kph=kilometer* per hour; rpm=revolution* per minute; bpm=beat* per minute; \
    fps=frame* per second; Hz=hertz; kHz=kilohertz; MHz=megahertz; GHz=gigahertz; kB=kilobyte*; KB=kilobyte*; \
    MB=megabyte*; GB=gigabyte*; TB=terabyte*; Mbps=megabit* per second; Gbps=gigabit* per second; W=watt*; \
    kW=kilowatt*; MW=megawatt*; kWh=kilowatt hour*; V=volt*; mAh=milliamp hour*; dB=decibel*; kcal=kilocalorie*; \
    cal=calorie*; kJ=kilojoule*; px=pixel*";

/// After a slash, these mean "per" that.
const PERIODS: &str = "second minute hour day night week month year person user unit";

pub(super) fn read(body: &str, context: Context) -> Option<String> {
    if has_digit(body.trim_end_matches(['²', '³'])) {
        return joined(body, context);
    }
    if !has_digit(context.before) {
        return None;
    }
    if is_among(body, SCALE_WORDS) {
        let (currency, _) = priced(context.before)?;
        return Some(format!("{body} {}", currency.split(' ').nth(1)?));
    }
    quantity(context.before)?;
    let is_one = matches!(context.before, "1" | "-1");
    let currency = look_up(CURRENCIES, body).and_then(|names| names.split(' ').nth(usize::from(!is_one)));
    currency.map(Into::into).or_else(|| unit(body, is_one))
}

fn joined(body: &str, context: Context) -> Option<String> {
    if let Some((price, period)) = body.split_once('/').filter(|(price, _)| priced(price).is_some()) {
        return Some(format!(
            "{} per {}",
            joined(price, Context::default())?,
            unit(period, true).unwrap_or(period.into())
        ));
    }
    if let Some((currency, amount)) = priced(body) {
        return money(currency, &amount, is_among(context.after, SCALE_WORDS));
    }
    // A hyphen makes it an adjective, which has no plural: "a 5-km run".
    let parts = pattern!(r"(.*[\d½¼¾⅓⅔])(-?)(\D+)").captures(body)?;
    let (number, suffix) = (&parts[1], &parts[3]);
    if let Some(currency) = look_up(CURRENCIES, suffix) {
        return money(currency, number, false);
    }
    // "10%-20%" names its unit twice.
    let said = quantity(&number.replace(&format!("{suffix}-"), "-"))?;
    let name = unit(suffix, matches!(number, "1" | "-1") || !parts[2].is_empty());
    // "4K" and "221B" are not amounts.
    let scale = look_up(SCALES, suffix).filter(|_| number.contains('.') || matches!(suffix, "k" | "M" | "bn"));
    Some(format!("{said} {}", name.or(scale.map(Into::into))?))
}

/// The currency and the amount of "$5", "-$5" or "$5-$10".
fn priced(text: &str) -> Option<(&'static str, String)> {
    let parts = pattern!(r"([-+~]?)([^-+~\d.]{1,3})([\d.].*)").captures(text)?;
    Some((look_up(CURRENCIES, &parts[2])?, format!("{}{}", &parts[1], parts[3].replace(&parts[2], ""))))
}

/// With `is_scaled` the next word is "million" or the like, and names the currency.
fn money(currency: &str, amount: &str, is_scaled: bool) -> Option<String> {
    let names: Vec<&str> = currency.split(' ').collect();
    // No price in euros has three decimals.
    let thousands =
        (names[0] == "euro" && pattern!(r"[1-9]\d{0,2}\.\d{3}").is_match(amount)).then(|| amount.replace('.', ""));
    let plain = ungrouped(amount).or(thousands);
    let amount = plain.as_deref().unwrap_or(amount);
    let number = amount.trim_end_matches(char::is_alphabetic);
    if is_scaled {
        return quantity(amount);
    }
    if number != amount {
        return Some(format!("{} {} {}", quantity(number)?, look_up(SCALES, &amount[number.len()..])?, names[1]));
    }
    let counted = |number: &str, first: usize| {
        let is_one = number.trim_start_matches(['-', '0']) == "1";
        Some(format!("{} {}", quantity(number)?, names[first + usize::from(!is_one)]))
    };
    match pattern!(r"([-+~]?[\d,]*)[.,](\d\d)").captures(amount).filter(|_| names.len() == 4) {
        Some(parts) if &parts[2] == "00" => counted(&parts[1], 0),
        Some(parts) if matches!(&parts[1], "" | "0") => counted(&parts[2], 2),
        Some(parts) => Some(format!("{} and {}", counted(&parts[1], 0)?, counted(&parts[2], 2)?)),
        None => counted(amount, 0),
    }
}

fn unit(text: &str, is_one: bool) -> Option<String> {
    if let Some((above, below)) = text.split_once('/') {
        let period = unit(below, true).or_else(|| is_among(below, PERIODS).then(|| below.into()));
        return Some(format!("{} per {}", unit(above, is_one)?, period?));
    }
    for (power, name) in [('²', "square"), ('³', "cubic")] {
        match text.strip_suffix(power) {
            Some("s") => return Some("second squared".into()),
            Some(length) => return Some(format!("{name} {}", unit(length, is_one)?)),
            None => {}
        }
    }
    let name = look_up(UNITS, text)?;
    Some(match name.split_once('|') {
        Some((one, many)) => if is_one { one } else { many }.into(),
        None => name.replace('*', if is_one { "" } else { "s" }),
    })
}
