//! Random documents against a check that shares no code with the encoder.
//!
//! Floyd-Warshall tells whether a schedule exists. The total change to natural lengths is L-natural-convex in the
//! times, so a schedule is the best and the earliest exactly if moving no set of its points by 1 ms improves on it.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

/// Each as constraints between the begins (`b`) and ends (`e`) of A and B.
const RELATIONS: [(&str, &str); 15] = [
    ("before", "eA<bB"),
    ("after", "eB<bA"),
    ("meets", "eA=bB"),
    ("metBy", "eB=bA"),
    ("overlaps", "bA<bB bB<eA eA<eB"),
    ("overlappedBy", "bB<bA bA<eB eB<eA"),
    ("starts", "bA=bB eA<eB"),
    ("startedBy", "bA=bB eB<eA"),
    ("during", "bB<bA eA<eB"),
    ("contains", "bA<bB eB<eA"),
    ("finishes", "bB<bA eA=eB"),
    ("finishedBy", "bA<bB eA=eB"),
    ("equals", "bA=bB eA=eB"),
    ("startsWith", "bA=bB"),
    ("endsWith", "eA=eB"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Rigid(i64),
    Pause,
    Complexion,
    Wave,
    Speech,
}

impl Kind {
    fn xml(self, attributes: &str, children: &str) -> String {
        match self {
            Kind::Rigid(dur) => format!(r#"<pause dur="{dur}" {attributes}>{children}</pause>"#),
            Kind::Pause => format!("<pause {attributes}>{children}</pause>"),
            Kind::Complexion => format!(r#"<complexion refId="pale" {attributes}>{children}</complexion>"#),
            Kind::Wave => format!(r#"<animate {attributes}><gesture refId="wave"/>{children}</animate>"#),
            Kind::Speech => format!("<speak {attributes}><text>Hi.</text>{children}</speak>"),
        }
    }

    /// Its natural length and, if it is elastic, its least.
    fn lengths(self) -> (i64, Option<i64>) {
        static ALONE: LazyLock<[i64; 2]> =
            LazyLock::new(|| [Kind::Wave, Kind::Speech].map(|it| encode(&it.xml("", "")).plan.duration_ms().into()));
        match self {
            Kind::Rigid(dur) => (dur, None),
            Kind::Pause => (1000, Some(1)),
            Kind::Complexion => (4000, Some(1)),
            Kind::Wave => (ALONE[0], Some((ALONE[0] + 1) / 2)),
            Kind::Speech => (ALONE[1], None),
        }
    }
}

#[derive(Clone, Debug)]
struct Case {
    actions: Vec<(Kind, Option<i64>)>,
    /// A, the relation, B.
    aligns: Vec<(usize, usize, usize)>,
}

/// `(from, to, gap)` is `time[to] >= time[from] + gap`. Point 0 is the start; action `i` has `2i + 1` and `2i + 2`.
type Inequality = (usize, usize, i64);

impl Case {
    fn xml(&self) -> String {
        let action = |(index, &(kind, begin)): (usize, &(Kind, Option<i64>))| {
            let own = self.aligns.iter().filter(|align| align.0 == index);
            let aligns =
                own.map(|&(_, relation, to)| format!(r#"<align to="a{to}" type="{}"/>"#, RELATIONS[relation].0));
            let begin = begin.map(|ms| format!(r#"begin="{ms}""#)).unwrap_or_default();
            kind.xml(&format!(r#"id="a{index}" {begin}"#), &aligns.collect::<String>())
        };
        of("Ada", &self.actions.iter().enumerate().map(action).collect::<String>())
    }

    /// Among the actions in the bit set `among`, with the speeches in the given order.
    fn inequalities(&self, among: u32, order: &[usize]) -> Vec<Inequality> {
        let has = |index: usize| among >> index & 1 == 1;
        let mut all: Vec<Inequality> = order.windows(2).map(|pair| (2 * pair[0] + 2, 2 * pair[1] + 1, 0)).collect();
        for (index, (kind, fixed)) in self.actions.iter().enumerate().filter(|(index, _)| has(*index)) {
            let (begin, end, (natural, least)) = (2 * index + 1, 2 * index + 2, kind.lengths());
            all.extend([(0, begin, fixed.unwrap_or(0)), (begin, end, least.unwrap_or(natural))]);
            all.extend(least.is_none().then_some((end, begin, -natural)));
            all.extend(fixed.map(|ms| (begin, 0, -ms)));
        }
        for &(a, relation, b) in self.aligns.iter().filter(|align| has(align.0) && has(align.2)) {
            let point = |end: u8, of: u8| 2 * if of == b'A' { a } else { b } + 1 + usize::from(end == b'e');
            for text in RELATIONS[relation].1.split(' ').map(str::as_bytes) {
                let (from, to) = (point(text[0], text[1]), point(text[3], text[4]));
                all.extend(if text[2] == b'<' { vec![(from, to, 1)] } else { vec![(from, to, 0), (to, from, 0)] });
            }
        }
        all
    }

    fn speeches(&self, among: u32) -> Vec<usize> {
        (0..self.actions.len())
            .filter(|&index| among >> index & 1 == 1 && self.actions[index].0 == Kind::Speech)
            .collect()
    }

    fn fits(&self, among: u32, order: &[usize]) -> bool {
        let points = 2 * self.actions.len() + 1;
        let mut distance = vec![vec![1_i64 << 50; points]; points];
        for (from, to, gap) in self.inequalities(among, order) {
            distance[to][from] = distance[to][from].min(-gap);
        }
        for via in 0..points {
            for (from, to) in (0..points).flat_map(|from| (0..points).map(move |to| (from, to))) {
                distance[from][to] = distance[from][to].min(distance[from][via] + distance[via][to]).max(-1 << 40);
            }
        }
        (0..points).all(|point| distance[point][point] >= 0)
    }

    fn is_possible(&self, among: u32) -> bool {
        orders(&self.speeches(among)).iter().any(|order| self.fits(among, order))
    }

    fn change(&self, times: &[i64]) -> i64 {
        let lengths = times[1..].chunks(2).map(|ends| ends[1] - ends[0]);
        lengths.zip(&self.actions).map(|(length, (kind, _))| (length - kind.lengths().0).abs()).sum()
    }
}

fn orders(items: &[usize]) -> Vec<Vec<usize>> {
    let Some((last, rest)) = items.split_last() else { return vec![Vec::new()] };
    let inserted = |order: Vec<usize>| (0..=order.len()).map(move |at| [&order[..at], &[*last], &order[at..]].concat());
    orders(rest).into_iter().flat_map(inserted).collect()
}

fn case() -> impl Strategy<Value = Case> {
    let kind = prop_oneof![
        1 => (0..4_i64).prop_map(Kind::Rigid),
        2 => (0..6000_i64).prop_map(Kind::Rigid),
        3 => Just(Kind::Pause),
        3 => Just(Kind::Complexion),
        2 => Just(Kind::Wave),
        2 => Just(Kind::Speech),
    ];
    prop::collection::vec((kind, prop::option::weighted(0.1, 0..5000_i64)), 2..=6).prop_flat_map(|actions| {
        let count = actions.len();
        let align = (0..count, 0..RELATIONS.len(), 1..count)
            .prop_map(move |(a, relation, step)| (a, relation, (a + step) % count));
        prop::collection::vec(align, 1..=count + 1).prop_map(move |aligns| Case { actions: actions.clone(), aligns })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: ProptestConfig::default().cases * 8,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_schedule_is_the_best_and_a_conflict_the_smallest(case in case()) {
        let everything = (1 << case.actions.len()) - 1;
        let mut session = Session::new();
        let encoded = session.send(&case.xml()).encoded.take();
        prop_assert_eq!(encoded.is_some(), case.is_possible(everything), "{:?}", session.errors);
        let Some(encoded) = encoded else {
            let named = |error: &String| -> u32 {
                let actions = error.split(" can have ").next().unwrap();
                (0..case.actions.len()).map(|index| u32::from(actions.contains(&format!("`a{index}`"))) << index).sum()
            };
            let sets: Vec<u32> = session.errors.iter().map(named).collect();
            prop_assert!(sets.iter().all(|&set| !case.is_possible(set)), "{:?}", session.errors);
            let smallest = (1..=everything).filter(|&set| !case.is_possible(set)).map(u32::count_ones).min();
            prop_assert_eq!(sets.iter().map(|set| set.count_ones()).min(), smallest, "{:?}", session.errors);
            return Ok(());
        };

        let ends = encoded.plan.actions.iter().flat_map(|it| [it.begin_ms, it.end_ms()]);
        let times: Vec<i64> = [0].into_iter().chain(ends).map(i64::from).collect();
        let mut order = case.speeches(everything);
        if !case.fits(everything, &order) {
            order.sort_by_key(|index| times[2 * index + 1]);
        }
        let inequalities = case.inequalities(everything, &order);
        let holds = |times: &[i64]| inequalities.iter().all(|&(from, to, gap)| times[to] >= times[from] + gap);
        prop_assert!(holds(&times), "{times:?}");
        let mut moved = times.clone();
        for (set, step) in (2..1_i64 << times.len()).step_by(2).flat_map(|set| [(set, -1), (set, 1)]) {
            (0..times.len()).for_each(|point| moved[point] = times[point] + step * (set >> point & 1));
            let is_better = holds(&moved) && (case.change(&moved), step) < (case.change(&times), 0);
            prop_assert!(!is_better, "{moved:?} beats {times:?}");
        }
    }

    #[test]
    fn dropping_relations_always_leaves_a_sound_document(case in case()) {
        let mut session = Session::new();
        let mut encoded = session.encode(&case.xml().replace("id=\"d\"", "onError=\"drop\""));
        prop_assert_eq!(session.warnings.is_empty(), case.is_possible((1 << case.actions.len()) - 1));
        let expected = schedule(&encoded);
        (encoded.document.schedule, encoded.document.on_error) = (None, pml_schema::OnError::Fail);
        prop_assert_eq!(schedule(&session.encode(&encoded.document.to_xml())), expected);
    }
}
