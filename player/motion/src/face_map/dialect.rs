//! The names by which tools call the shapes of a face, and how a morph's name is matched to them.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::{FaceControl, FaceUnit, Viseme};

/// Controls, each with its gain.
pub(super) type Terms = Vec<(FaceControl, f32)>;

/// What the morphs of some names are for.
pub(super) struct Meaning {
    pub keys: Vec<String>,
    pub shows: Terms,
    pub swayed_by: Terms,
    pub bias: f32,
}

/// In order of preference. The first is ARKit's shapes and the Oculus visemes themselves.
pub(super) static DIALECTS: LazyLock<Vec<Vec<Meaning>>> = LazyLock::new(|| {
    let paragraph = |text: &str| {
        let lines = text.lines().filter(|line| !line.starts_with(';') && !line.is_empty());
        let sided = |line: &str| {
            let sides = &["Left", "Right"][..if line.contains('#') { 2 } else { 1 }];
            Vec::from_iter(sides.iter().map(|side| meaning(&line.replace('#', side).replace('%', &side[..1]))))
        };
        lines.flat_map(sided).collect()
    };
    let text = include_str!("dialects.txt").replace('\r', "");
    std::iter::once(standard()).chain(text.split("\n\n").map(paragraph)).collect()
});

fn standard() -> Vec<Meaning> {
    let named = |control, names: &[String]| Meaning {
        keys: names.iter().map(|name| words(name).concat()).collect(),
        shows: vec![(control, 1.0)],
        swayed_by: Vec::new(),
        bias: 0.0,
    };
    let units = FaceUnit::ALL.map(|unit| named(FaceControl::Unit(unit), &[unit.name().into()]));
    let visemes = Viseme::ALL.map(|viseme| {
        let other = match viseme {
            Viseme::E => "ee",
            Viseme::I => "ih",
            Viseme::O => "oh",
            Viseme::U => "ou",
            _ => viseme.name(),
        };
        // As Ready Player Me, VRChat and Rocketbox have them.
        let prefixes = ["viseme".into(), "v".into(), format!("AA_VI_{:02}", viseme as usize)];
        let names = prefixes.iter().flat_map(|prefix| [viseme.name(), other].map(|name| format!("{prefix}_{name}")));
        named(FaceControl::Viseme(viseme), &names.collect::<Vec<_>>())
    });
    units.into_iter().chain(visemes).collect()
}

fn meaning(line: &str) -> Meaning {
    let (names, terms) = line.split_once('=').expect("each line of dialects.txt has an =");
    let (shows, others) = terms.split_once('|').unwrap_or((terms, ""));
    let weighted = |text: &str| -> Terms {
        text.split_whitespace().filter(|word| word.parse::<f32>().is_err()).flat_map(term).collect()
    };
    Meaning {
        keys: names.split_whitespace().map(|name| words(name).concat()).collect(),
        shows: weighted(shows),
        swayed_by: weighted(others),
        bias: others.split_whitespace().filter_map(|word| word.parse::<f32>().ok()).sum(),
    }
}

fn term(word: &str) -> Terms {
    let (name, gain) = word.split_once('*').unwrap_or((word, "1"));
    let gain: f32 = gain.parse().expect("gains in dialects.txt are numbers");
    let sided = |side| FaceControl::from_name(&format!("{name}{side}")).expect("dialects.txt names known shapes");
    match FaceControl::from_name(name) {
        Some(control) => vec![(control, gain)],
        None => vec![(sided("Left"), gain / 2.0), (sided("Right"), gain / 2.0)],
    }
}

/// In lower case, with sides spelt out.
fn words(name: &str) -> Vec<String> {
    // Daz marks its finer meshes' shapes so.
    let name = name.trim_end_matches("_div2").trim_end_matches("_HD");
    let stem = name.strip_suffix(['L', 'R']).filter(|stem| stem.ends_with(char::is_lowercase)).unwrap_or(name);
    let words = stem.split(|letter: char| !letter.is_alphanumeric()).chain([&name[stem.len()..]]);
    let spelt = |word: &str| match word {
        "l" | "L" => "left".into(),
        "r" | "R" => "right".into(),
        _ => word.to_lowercase(),
    };
    words.filter(|word| !word.is_empty()).map(spelt).collect()
}

/// `au12left` for `AU12L`, `AU_12_L_LipCornerPuller` or `FACS AU 12 (left)`.
fn action_unit(words: &[String]) -> Option<String> {
    let start = words.iter().position(|word| {
        word.strip_prefix("au").is_some_and(|rest| rest.starts_with(char::is_numeric) || rest.is_empty())
    })?;
    let word = if words[start] == "au" { words.get(start + 1)? } else { &words[start][2..] };
    let (number, rest) = word.split_at(word.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(word.len()));
    let is = |side: &str| rest == &side[..1] || rest.ends_with(side) || words.iter().any(|word| word == side);
    let side = ["left", "right"].into_iter().find(|side| is(side)).unwrap_or("");
    Some(format!("au{}{side}", number.parse::<u8>().ok()?))
}

/// A model's morphs, by every key that they answer to.
pub(super) struct Lookup<'a>(HashMap<String, Vec<Match<'a>>>);

#[derive(Clone, Copy)]
struct Match<'a> {
    /// The lowest is the best.
    rank: (bool, usize),
    morph: usize,
    /// The start of `blendShape1.jawOpen` or `head__jawOpen`, which tells one mesh's shapes from another's.
    deformer: &'a str,
}

impl<'a> Lookup<'a> {
    /// The end of a name counts too, as in `AK_25_JawOpen`, unless it is so short that it may be chance.
    pub fn new(names: &'a [String], is_preferred: impl Fn(usize) -> bool) -> Lookup<'a> {
        const SHORTEST_END: usize = 7;
        let mut matches: HashMap<String, Vec<Match>> = HashMap::new();
        for (morph, name) in names.iter().enumerate() {
            let is_side = |end: &str| matches!(words(end).concat().as_str(), "left" | "right");
            let unsided = name.rsplit_once('.').filter(|(_, end)| is_side(end)).map_or(&**name, |(start, _)| start);
            let end_of_deformer = unsided.rfind('.').map(|at| at + 1).max(unsided.rfind("__").map(|at| at + 2));
            let (deformer, own) = name.split_at(end_of_deformer.unwrap_or(0));
            let words = words(own);
            if let Some(key) = action_unit(&words) {
                matches.entry(key).or_default().push(Match { rank: (!is_preferred(morph), 0), morph, deformer });
                continue;
            }
            for skipped in 0..words.len().min(8) {
                let key = words[skipped..].concat();
                if skipped == 0 || key.len() >= SHORTEST_END {
                    let rank = (!is_preferred(morph), skipped);
                    matches.entry(key).or_default().push(Match { rank, morph, deformer });
                }
            }
        }
        matches.values_mut().for_each(|all| all.sort_by_key(|it| it.rank));
        Lookup(matches)
    }

    /// The best morph of each deformer, since a model may have one shape under several names.
    pub fn find(&self, key: &str) -> Vec<usize> {
        let mut found: Vec<Match> = Vec::new();
        for &it in self.0.get(key).into_iter().flatten() {
            if found.iter().all(|best| best.deformer != it.deformer && best.rank.0 == it.rank.0) {
                found.push(it);
            }
        }
        found.into_iter().map(|it| it.morph).collect()
    }
}
