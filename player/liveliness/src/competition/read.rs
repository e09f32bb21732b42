//! Reads a repertoire file, and reports every fault with its place.

use std::ops::{Range, RangeInclusive};

use pml_schema::{Diagnostic, Keyword, Name, Source};
use toml::Spanned;

use super::condition::Test;
use super::file::{self, Amount, File, Word};
use super::repertoire::{Behaviour, Constraint, Cover, Effector, Orientation, Place, Play, Repertoire, State, Stratum};
use crate::emotivector::{Policy, Sensation};

pub(super) const TABLES: [&str; 11] = [
    "behaviour",
    "behavior",
    "constraint",
    "effector",
    "settings",
    "null",
    "places",
    "listening",
    "thinking",
    "attention",
    "reactions",
];

const RATES: RangeInclusive<f64> = 1e-9..=1e9;
const FACTORS: RangeInclusive<f64> = 1e-6..=1e6;
const LENGTHS_MS: RangeInclusive<f64> = 20.0..=600_000.0;
const MOST_BEHAVIOURS: usize = 500;
const LOOK_MS: [f64; 2] = [1400.0, 2600.0];

pub(super) fn extend(inherited: impl Fn() -> Repertoire, source: &Source) -> Result<Repertoire, Vec<Diagnostic>> {
    let file: File = toml::from_str(source.text())
        .map_err(|error| vec![Diagnostic::error(source, error.span().unwrap_or_default(), error.message())])?;
    let base = if file.inherit == Some(false) { Repertoire::empty() } else { inherited() };
    let mut reader = Reader { it: Repertoire { named: Vec::new(), ..base }, source, faults: Vec::new() };
    reader.file(file);
    crate::faults::tidy(&mut reader.faults);
    if reader.faults.is_empty() { Ok(reader.it) } else { Err(reader.faults) }
}

struct Reader<'a> {
    it: Repertoire,
    source: &'a Source,
    faults: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn file(&mut self, file: File) {
        file.without.iter().for_each(|name| self.leave_out(name));
        self.settings(&file);
        for (name, place) in file.places {
            let (at, place) = (place.span(), place.into_inner());
            let place = match place {
                file::Place::Offset(metres) if metres.iter().all(|it| it.abs() <= 100.0) => Place::Offset(metres),
                file::Place::Element(id) => Place::Element(id),
                file::Place::Offset(_) => {
                    self.fault(at, "a place is at most 100 m from home");
                    continue;
                }
            };
            self.it.places.insert(name, place);
        }
        let mut behaviours = Vec::from_iter(file.behaviour);
        behaviours.sort_by_key(|(name, _)| name.span().start);
        for (name, written) in behaviours {
            let behaviour = self.behaviour(&name, written);
            self.it.behaviours.retain(|own| own.name != behaviour.name || own.stratum == Stratum::Null);
            self.it.behaviours.push(behaviour);
            if self.it.behaviours.len() > MOST_BEHAVIOURS {
                return self.fault(name.span(), format!("a repertoire has at most {MOST_BEHAVIOURS} behaviours"));
            }
        }
        self.it.behaviours.sort_by_key(|behaviour| behaviour.stratum);
        for (name, file::Constraint { when, bars }) in file.constraint {
            let constraint =
                Constraint { when: self.tests(&when), bars: bars.iter().map(|it| self.cover(it)).collect() };
            self.it.constraints.insert(name, constraint);
        }
        for (name, file::Effector { when, factors }) in file.effector {
            let factors = factors.iter().map(|(name, it)| (self.cover(name), self.number(it, FACTORS))).collect();
            let effector = Effector { when: self.tests(&when), factors };
            self.it.effectors.insert(name, effector);
        }
        if let Some(gestures) = file.listening.gestures {
            self.it.nods = gestures.iter().map(|name| self.gesture(name)).collect();
        }
        if let Some(gestures) = file.thinking.gestures {
            self.it.thoughts = gestures.iter().map(|name| self.gesture(name)).collect();
        }
        if let Some(gestures) = file.thinking.poses {
            self.it.poses = gestures.iter().map(|name| self.gesture(name)).collect();
        }
        if let Some(gestures) = file.thinking.answer {
            self.it.turn_taking = gestures.iter().map(|name| self.gesture(name)).collect();
        }
        for (name, gestures) in file.reactions {
            let occasions = Sensation::ALL.iter().map(|it| it.as_str()).filter(|it| *it != "negligible");
            let occasions: Vec<&'static str> = occasions.chain(["closer", "further"]).collect();
            let gestures = gestures.iter().map(|name| self.gesture(name)).collect();
            match occasions.iter().find(|own| own.eq_ignore_ascii_case(name.get_ref())) {
                Some(occasion) => drop(self.it.reactions.insert(occasion, gestures)),
                None => self.unknown(&name, "sensation", occasions),
            }
        }
    }

    fn leave_out(&mut self, name: &Word) {
        let Repertoire { behaviours, constraints, effectors, .. } = &mut self.it;
        let others = behaviours.iter().skip(1).map(|it| &it.name).chain(constraints.keys()).chain(effectors.keys());
        let known: Vec<String> = others.cloned().collect();
        behaviours.retain(|own| own.name != *name.get_ref() || own.stratum == Stratum::Null);
        constraints.remove(name.get_ref());
        effectors.remove(name.get_ref());
        if !known.contains(name.get_ref()) {
            self.unknown(name, "bundled behaviour, constraint or effector", known.iter().map(String::as_str).collect());
        }
    }

    fn settings(&mut self, File { settings: written, null, listening, thinking, attention, .. }: &File) {
        let mut own = self.it.settings.clone();
        let mut number = |it: &file::Number, range| it.as_ref().map(|it| self.number(it, range));
        own.tick_ms = number(&written.tick, 20.0..=10_000.0).map_or(own.tick_ms, |ms| ms as u32);
        own.queue = number(&written.queue, 1.0..=100.0).map_or(own.queue, |count| count as usize);
        own.ahead_ms = number(&written.ahead, LENGTHS_MS).map_or(own.ahead_ms, |ms| ms as u32);
        own.jitter = number(&written.jitter, 0.0..=1.0).unwrap_or(own.jitter);
        own.quiet_share = number(&written.quiet_share, 0.0..=1.0).unwrap_or(own.quiet_share);
        own.allowance_ms = number(&written.idle_allowance, 1.0..=86_400_000.0).map_or(own.allowance_ms, |ms| ms as u32);
        own.stagger = written.stagger.unwrap_or(own.stagger);
        own.null_rate = number(&null.rate, RATES).or(own.null_rate);
        own.predictor = attention.predictor.map_or(own.predictor, |it| it.0);
        let floor = number(&attention.floor, 0.0..=3.0).unwrap_or(0.0);
        let count = number(&attention.count, 1.0..=1000.0).map_or(usize::MAX, |count| count as usize);
        own.policy = attention.policy.as_ref().map_or(own.policy, |policy| match policy.0 {
            file::Policy::MostSalient => Policy::MostSalient,
            file::Policy::Ranked => Policy::Ranked { floor, count },
            file::Policy::Relevant => Policy::Relevant,
        });
        for idle in [&attention.floor, &attention.count].into_iter().flatten() {
            if !matches!(own.policy, Policy::Ranked { .. }) {
                self.fault(idle.span(), "`floor` and `count` need policy = \"ranked\"");
            }
        }
        own.nod_gap_ms = self.range(&listening.gap, 500.0..=600_000.0).unwrap_or(own.nod_gap_ms);
        own.pose_after_ms = self.range(&thinking.after, 0.0..=600_000.0).unwrap_or(own.pose_after_ms);
        let null_ms = self.range(&null.length, LENGTHS_MS).unwrap_or(self.it.behaviours[0].length_ms);
        (self.it.settings, self.it.behaviours[0].length_ms) = (own, null_ms);
    }

    fn behaviour(&mut self, name: &Word, written: file::Behaviour) -> Behaviour {
        let mut it = Behaviour {
            name: name.get_ref().clone(),
            stratum: written.stratum.0,
            rate: self.number(&written.rate, RATES),
            gesture: written.gesture.as_ref().map(|name| self.gesture(name)),
            play: written.play.0,
            hand: written.hand.map(|it| it.0),
            loops: self.range(&written.loops, 1.0..=100.0).unwrap_or([1.0; 2]),
            intensity: self.range(&written.intensity, 0.0..=2.0).unwrap_or([1.0; 2]),
            speed: self.range(&written.speed, 0.1..=10.0).unwrap_or([1.0; 2]),
            length_ms: self.range(&written.length, LENGTHS_MS).unwrap_or(LOOK_MS),
            is_held: written.length.is_some() && written.gesture.is_some() && written.stratum.0 > Stratum::Focusing,
            positions: written.from.position.iter().map(|name| self.place(name, &[State::ELSEWHERE])).collect(),
            orientations: written.from.orientation.iter().map(|it| it.0).collect(),
            to_position: written.to.position.as_ref().map(|name| self.place(name, &[])),
            to_orientation: written.to.orientation.map(|it| it.0),
            seat: written.seat,
            when: self.tests(&written.when),
        };
        it.orientations.extend(it.orientations.is_empty().then_some(Orientation::Standing));
        let is_directed = it.play != Play::Reverse || reverse(&mut it);
        let skips = it.to_orientation.is_some_and(|to| it.orientations.iter().any(|from| !from.is_next_to(to)));
        let complaint = match it.stratum {
            Stratum::Null => Some("is in the stratum `null`, which is the `[null]` table's alone"),
            _ if group(&it.name).is_some() => Some("has the name of a group of behaviours"),
            _ if skips => Some("skips a step: orientation goes from standing by way of sitting to lying"),
            _ if it.to_position.is_some() && it.orientations != [Orientation::Standing] => Some("must stand to walk"),
            _ if !is_directed => Some("is reversed, so it needs one `from` for each `to`"),
            Stratum::Focusing => None,
            _ => (it.gesture.is_none() && !it.changes_state()).then_some("does nothing: give it a `gesture` or a `to`"),
        };
        complaint.into_iter().for_each(|complaint| self.fault(name.span(), format!("`{name}` {complaint}")));
        it
    }

    fn gesture(&mut self, name: &Word) -> String {
        self.it.named.push_mut(Name { text: name.get_ref().trim().into(), at: name.span().into() }).to_string()
    }

    fn place(&mut self, name: &Word, others: &[&str]) -> String {
        let known: Vec<String> = self.it.places.keys().cloned().collect();
        let known: Vec<&str> =
            known.iter().map(String::as_str).chain([State::HOME]).chain(others.iter().copied()).collect();
        if !known.contains(&name.get_ref().as_str()) {
            self.unknown(name, "place", known);
        }
        name.get_ref().clone()
    }

    fn cover(&mut self, name: &Word) -> Cover {
        let own: Vec<String> = self.it.behaviours.iter().map(|it| it.name.clone()).collect();
        group(name.get_ref()).unwrap_or_else(|| {
            if !own.contains(name.get_ref()) {
                let groups = Stratum::ALL.map(Stratum::as_str).into_iter().chain(["all", "upper"]);
                self.unknown(name, "behaviour or stratum", own.iter().map(String::as_str).chain(groups).collect());
            }
            Cover::Named(name.get_ref().clone())
        })
    }

    fn tests(&mut self, texts: &[Word]) -> Vec<Test> {
        let test = |text: &Word| Test::parse(text.get_ref()).map_err(|cause| self.fault(text.span(), cause)).ok();
        texts.iter().filter_map(test).collect()
    }

    fn number(&mut self, number: &Spanned<f64>, range: RangeInclusive<f64>) -> f64 {
        let value = *number.get_ref();
        if !range.contains(&value) {
            let wanted = if *range.start() > 0.0 && value <= 0.0 {
                "positive".into()
            } else {
                format!("from {} to {}", range.start(), range.end())
            };
            self.fault(number.span(), format!("{value} is not {wanted}"));
        }
        value
    }

    fn range(&mut self, amount: &file::Range, range: RangeInclusive<f64>) -> Option<[f64; 2]> {
        let amount = amount.as_ref()?;
        let ends = match *amount.get_ref() {
            Amount::Fixed(value) => [self.number(&Spanned::new(amount.span(), value), range); 2],
            Amount::Between(ends) => ends.map(|end| self.number(&Spanned::new(amount.span(), end), range.clone())),
        };
        if ends[0] > ends[1] {
            self.fault(amount.span(), "this range runs backward");
        }
        Some(ends)
    }

    fn unknown(&mut self, name: &Word, what: &str, known: Vec<&str>) {
        let fault = Diagnostic::error(self.source, name.span(), format!("there is no {what} `{name}`"));
        self.faults.push(fault.suggesting(name.get_ref(), known));
    }

    fn fault(&mut self, at: Range<usize>, message: impl Into<String>) {
        self.faults.push(Diagnostic::error(self.source, at, message));
    }
}

fn group(name: &str) -> Option<Cover> {
    match name {
        "all" => Some(Cover::All),
        "upper" => Some(Cover::Upper),
        _ => Stratum::ALL.into_iter().find(|stratum| stratum.as_str() == name).map(Cover::Stratum),
    }
}

/// Swaps its start and its end, if it has only one start.
fn reverse(it: &mut Behaviour) -> bool {
    fn swap<T>(starts: &mut [T], end: &mut Option<T>) -> bool {
        match (starts, end) {
            ([start], Some(end)) => std::mem::swap(start, end),
            (_, Some(_)) => return false,
            (_, None) => {}
        }
        true
    }
    swap(&mut it.positions, &mut it.to_position) && swap(&mut it.orientations, &mut it.to_orientation)
}
