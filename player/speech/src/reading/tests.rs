use super::*;

/// Each line of `table` holds a text and its reading, with ` => ` between them.
#[track_caller]
fn check(table: &str) {
    let wrong = table.lines().filter_map(|line| line.trim().split_once(" => ")).filter_map(|(written, expected)| {
        let words: Vec<_> = written.split(' ').map(Written::new).collect();
        let said = (0..words.len()).map(|index| read(&words, index)).collect::<Vec<_>>().join(" ");
        let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
        (said != expected).then(|| format!("{written} => {said}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn money() {
    check(
        "$1 => one dollar
        $1,234.56. => one thousand two hundred thirty four dollars and fifty six cents
        ($0.01) => one cent)
        £3.50, => three pounds and fifty pence,
        €20.00 or 19,99€ => twenty euros or nineteen euros and ninety nine cents
        5 € and 1 USD => five euros and one dollar
        $2.5 million. => two point five million dollars
        $3bn and $40K => three billion dollars and forty thousand dollars
        -$5 => minus five dollars
        $5-$10 => five to ten dollars
        $9.99/mo => nine dollars and ninety nine cents per month
        ¥500 => five hundred yen",
    );
}

#[test]
fn dates_and_times() {
    check(
        "2024-03-15 => March fifteenth, twenty twenty four
        03/04/2005 => March fourth, two thousand five
        25/12/1999 => December twenty fifth, nineteen ninety nine
        3.4.2021 => April third, twenty twenty one
        Fri. Jan. 5, 1905 => Friday January fifth, nineteen oh five
        on 3 May and the 1st June => on the third of May and the first of June
        Jan came => Jan came
        the 1990s, 1914–1918 => the nineteen nineties, nineteen fourteen to nineteen eighteen
        in 1850 prices, 1850 people => in eighteen fifty prices, one thousand eight hundred fifty people
        3:05 p.m. today => three oh five p m today
        at 9am. Then => at nine ay m Then
        7:00, 14:00, 7:00 AM => seven o'clock, fourteen hundred, seven ay m
        9:30-11:15 => nine thirty to eleven fifteen
        I am 5 => I am five",
    );
}

#[test]
fn numbers_and_units() {
    check(
        "3.14 -4 −0.5 .5 => three point one four minus four minus zero point five point five
        1,000,000 007 => one million zero zero seven
        3/4, 1 1/2, 2⅓, ½ => three quarters, one and a half, two and a third, one half
        9/10 of 9/10 10/10 24/7 => nine tenths of nine out of ten ten out of ten twenty four seven
        21st 102nd #3 => twenty first one hundred second number three
        1 km, 2.5kg, 6 ft => one kilometer, two point five kilograms, six feet
        -5°C, 70 °F => minus five degrees Celsius, seventy degrees Fahrenheit
        90 km/h, 20 m², a 5-km run => ninety kilometers per hour, twenty square meters, a five kilometer run
        10%-20% ~5% => ten to twenty percent about five percent
        (415) 555-0142 => four one five, five five five, zero one four two
        10k 4K 221B 1.5B => ten thousand four K two hundred twenty one B one point five billion
        v2.10.1 16:9 1920x1080 => version two point ten point one sixteen to nine one thousand nine hundred twenty by one thousand eighty
        x^n mc² => x to the power of n m c squared
        2 * 3 - 1 < 10^2 => two times three minus one less than ten squared",
    );
}

#[test]
fn codes_and_telephone_numbers() {
    check(
        "Call 911 now. => Call nine one one now
        ZIP code 90210. => zip code nine zero two one zero
        Your code is 482913. => Your code is four eight two nine one three
        pin: 1984 => pin: one nine eight four
        Call 200 people, order 500 => Call two hundred people, order five hundred
        the code is 120 lines => the code is one hundred twenty lines
        a call in 2019 => a call in twenty nineteen
        order #48213 or order number 482 => order four eight two one three or order number four eight two
        +44 20 7946 0958 => plus four four two zero seven nine four six zero nine five eight
        1-800-555-0100 => one, eight hundred, five five five, zero one zero zero
        555.123.4567 => five five five, one two three, four five six seven
        Austin, TX 78701 => Austin, t x seven eight seven zero one
        X7K9-2A, AB12345 => x seven k nine, two ay, ay b one two three four five
        (800) 555-0199 ext. 204 => eight hundred, five five five, zero one nine nine extension two zero four
        room 101, error 404, flight 1549 => room one oh one, error four oh four, flight fifteen forty nine",
    );
}

#[test]
fn thousands_that_are_parted_by_points() {
    check(
        "Total 1.234.567 euro => Total one million two hundred thirty four thousand five hundred sixty seven euro
        1.000,5 12'000 => one thousand point five twelve thousand
        €1.200,50 €2.500 => one thousand two hundred euros and fifty cents two thousand five hundred euros
        1.234 1.2.3 => one point two three four one point two point three
        10.100.100.100 => ten point one hundred point one hundred point one hundred",
    );
}

#[test]
fn a_text_of_a_given_kind() {
    for (kind, format, text, said) in [
        ("characters", None, "Ab1@", "ay b one at"),
        ("digits", None, "1984", "one nine eight four"),
        ("cardinal", None, "1984", "one thousand nine hundred eighty four"),
        ("ordinal", None, "3", "third"),
        ("telephone", None, "(555) 01", "five five five, zero one"),
        ("date", Some("dmy"), "03/04/2025", "April third twenty twenty five"),
        ("date", Some("mm-dd"), "13-04", "thirteen to four"),
        ("ordinal", None, "5 km", "five kilometers"),
    ] {
        assert_eq!(say_as(kind, format, text), said);
    }
    assert_eq!(say_as_foreign("characters", "Äb-1"), "Ä b 1");
}

#[test]
fn abbreviations_and_acronyms() {
    check(
        "Dr. Lee of Elm Dr. near St. Paul on Main St. => doctor Lee of Elm drive near saint Paul on Main street
        Mr. J. R. Hill Jr. left => mister j r Hill junior left
        fruit, e.g. figs, etc. Then => fruit, for example figs, et cetera Then
        the U.S. Army in the U.S. It won => the u s Army in the u s It won
        Plan B. Take it (or not) now => Plan b Take it, or not, now
        No. 5? No. => number five? No
        NASA, the FBI and AI. => nasa, the f b i and ay i
        GPUs, HTML, the CEO's => g p u's, h t m l, the c e o's
        do NOT STOP, it's OK. so => do not stop, it's okay so
        ChatGPT-4 MP3 COVID-19 => Chat g p t four m p three covid nineteen
        .NET 50/50 TCP/IP => dot net fifty fifty t c p i p
        Henry VIII, World War II => Henry the eighth, World War two
        well-known and/or C++ => well known and or c plus plus
        a Close-up => a close-up",
    );
}

#[test]
fn addresses_and_markup() {
    check(
        "https://www.example.com/docs/api?id=3. => example dot com slash docs slash ay p i
        jo.smith@uni.ac.uk => jo dot smith at uni dot ay c dot u k
        notes.txt => notes dot t x t
        <i>x</i> :) => x
        Great👍🏽! 🇩🇪 ❤️ “it’s” => Great! it's\"",
    );
}
