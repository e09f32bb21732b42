//! Against what ALMA 3.0 printed. Its pull and return differ by design, so the mood is set to its own after each tick.

use pml_alma::{Alma, Fading};
use pml_schema::Keyword;
use pml_schema::affect::{Decay, Emotion, Mood, Pad};
use serde_json::Value;

use crate::{apply, assert_near, corpus, define, send};

fn load(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(corpus(&format!("alma/reference/{name}.json"))).unwrap()).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().unwrap().iter()
}

fn numbers(value: &Value) -> Vec<f64> {
    list(value).iter().map(|it| it.as_f64().unwrap()).collect()
}

fn pad(value: &Value) -> Pad {
    numbers(value).try_into().unwrap()
}

fn attributes(value: &Value) -> String {
    entries(value)
        .map(|(name, it)| format!(" {name}='{}'", it.as_str().map_or_else(|| it.to_string(), Into::into)))
        .collect()
}

fn tags(value: &Value) -> String {
    entries(value).map(|(tag, values)| format!("<{tag}{}/>", attributes(values))).collect()
}

/// With the file's points and these characters, all given as AffectML.
fn alma<'a>(config: &Value, characters: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Alma {
    let mut alma = Alma::default();
    let relation = |(name, it): (&String, &Value)| {
        format!("<EmotionRelation name='{name}' pleasure='{}' arousal='{}' dominance='{}'/>", it[0], it[1], it[2])
    };
    let points: String = entries(&config["emotion_pad"]).map(relation).collect();
    apply(&mut alma, format!("<AffectComputation><MoodRelations>{points}</MoodRelations></AffectComputation>"));
    for (name, it) in characters {
        let rule = |it: &Value| {
            format!("<{0}{1}>{2}</{0}>", it["kind"].as_str().unwrap(), attributes(&it["attrs"]), tags(&it["tags"]))
        };
        let [o, c, e, a, n]: [f64; 5] = numbers(&it["ocean"]).try_into().unwrap();
        let content = format!(
            "<PersonalitySpecification openness='{o}' conscientiousness='{c}' extraversion='{e}' agreeableness='{a}'
               neurotism='{n}' emotioninfluence='{}'/>
             <MoodSpecification decaytime='{}'/>
             <EmotionSpecification decaytime='{}' decayperiod='{}' decayfunction={} baseline='{}'/>
             <Appraisal><Basic>{}</Basic>{}</Appraisal>",
            it["emotioninfluence"],
            it["mood_decaytime"],
            it["emotion_decaytime"],
            it["emotion_decayperiod"],
            it["decayfunction"],
            it["max_baseline"],
            tags(&config["basic_rules"]),
            list(&it["rules"]).iter().map(rule).collect::<String>(),
        );
        define(&mut alma, name, &content);
    }
    alma
}

fn compare(alma: &Alma, name: &str, expected: &Value, case: &str) {
    let character = alma.character(name).unwrap();
    assert_near(&character.mood(), &pad(&expected["mood"]), case);
    assert_eq!(
        Mood::of(character.mood()).as_str(),
        expected["word"].as_str().unwrap().split(' ').nth(1).unwrap(),
        "{case}"
    );
    // Rounding decides whether a linear decay is a hair above its baseline for one tick more.
    for feeling in character.feelings() {
        match expected["active"].get(feeling.emotion.as_str()) {
            Some(values) => assert_near(
                &[feeling.intensity, feeling.baseline],
                &numbers(values),
                format_args!("{case}: {}", feeling.emotion),
            ),
            None => assert_near(&[feeling.intensity], &[feeling.baseline], format_args!("{case}: {}", feeling.emotion)),
        }
    }
    // The original breaks a tie by the order of a hash table.
    let rise = |values: &[f64]| values.first().map_or(0.0, |intensity| intensity - values[1]);
    let own = character.dominant().map_or(0.0, |it| it.intensity - it.baseline);
    assert_near(&[own], &[rise(&numbers(&expected["active"][expected["dominant"].as_str().unwrap()]))], case);
}

/// Returns how many states it compared, and after how many ticks the mood was the original's without being set.
fn run_cases(file: &str) -> (usize, usize) {
    let (file, mut states, mut same_moods) = (load(file), 0, 0);
    for case in list(&file["cases"]) {
        let mut alma = alma(&file["config"], [("A", &case["character"])]);
        for (index, step) in list(&case["steps"]).iter().enumerate() {
            let place = format!("{}, step {index}", case["name"]);
            match step["op"].as_str().unwrap() {
                "tag" => {
                    let signal = format!(
                        "<Event type={} intensity='{}' elicitor={}/>",
                        step["tag"], step["intensity"], step["elicitor"]
                    );
                    send(&mut alma, "A", &signal);
                }
                "eec" => {
                    let values = entries(step).map(|(_, it)| it).find(|it| it.get("agency").is_some()).unwrap();
                    send(&mut alma, "A", &format!("<BasicEEC{}/>", attributes(values)));
                }
                "set_mood" => {
                    let mood = entries(step).map(|(_, it)| it).find(|it| it.is_array()).unwrap();
                    alma.character_mut("A").unwrap().set_mood(pad(mood));
                }
                _ => {
                    for (tick, expected) in list(&step["expect"]).iter().enumerate() {
                        alma.tick();
                        let (character, mood) = (alma.character_mut("A").unwrap(), pad(&expected["mood"]));
                        same_moods +=
                            usize::from((0..3).all(|axis| (character.mood()[axis] - mood[axis]).abs() < 1e-9));
                        character.set_mood(mood);
                        compare(&alma, "A", expected, &format!("{place}, tick {tick}"));
                        states += 1;
                    }
                }
            }
            if step["expect"].is_object() {
                compare(&alma, "A", &step["expect"], &place);
                states += 1;
            }
        }
    }
    (states, same_moods)
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn basic_tags() {
    assert_eq!(run_cases("basic_tags").0, 312);
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn compounds_and_prospects() {
    assert_eq!(run_cases("compounds_prospects").0, 362);
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn mood_trajectories() {
    assert_eq!(run_cases("mood_trajectories"), (1652, 420));
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn decay() {
    let file = load("decay");
    assert_eq!(list(&file["cases"]).len(), 45);
    for case in list(&file["cases"]) {
        let function = Decay::from_word(case["function"].as_str().unwrap()).unwrap();
        let mut fading = Fading::new(case["intensity"].as_f64().unwrap(), case["baseline"].as_f64().unwrap());
        for (step, expected) in numbers(&case["values"]).into_iter().enumerate() {
            assert_near(
                &[fading.intensity()],
                &[expected],
                format_args!("{function} from {}, step {step}", case["intensity"]),
            );
            fading.step(function, case["steps"].as_u64().unwrap() as u32);
        }
        assert!(!fading.is_active());
    }
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn personalities() {
    let file = load("personalities");
    assert!(!list(&file["cases"]).is_empty());
    for case in list(&file["cases"]) {
        let (mut alma, expected) = (alma(&file["config"], [("A", &case["character"])]), &case["expect"]);
        let character = alma.character("A").unwrap().clone();
        assert_near(&character.default_mood(), &pad(&expected["default_mood"]), &case["name"]);
        assert!(expected["word"].as_str().unwrap().ends_with(Mood::of(character.mood()).as_str()));
        for feeling in character.feelings().filter(|it| it.emotion != Emotion::Physical) {
            let resting = expected["resting"][feeling.emotion.as_str()].as_f64().unwrap();
            assert_near(&[feeling.intensity, feeling.baseline], &[resting; 2], &case["name"]);
        }
        // An elicited emotion shows its baseline.
        let mut elicited = std::collections::HashSet::new();
        for first in
            ["GoodLikelyFutureEvent", "BadLikelyFutureEvent", "GoodEvent", "BadEvent", "NiceThing", "NastyThing"]
        {
            for (second, _) in entries(&file["config"]["basic_rules"]) {
                alma.character_mut("A").unwrap().reset();
                [first, second].iter().for_each(|tag| send(&mut alma, "A", &format!("<Event type='{tag}'/>")));
                for feeling in alma.character("A").unwrap().feelings().filter(|it| it.is_active()) {
                    let baseline = expected["baseline"][feeling.emotion.as_str()].as_f64().unwrap();
                    assert_near(&[feeling.baseline], &[baseline], &case["name"]);
                    elicited.insert(feeling.emotion);
                }
            }
        }
        // An extreme personality keeps one of them from ever rising above its resting value.
        assert!(elicited.len() >= 23, "{}", case["name"]);
    }
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn roles() {
    let file = load("roles");
    assert_eq!(list(&file["cases"]).len(), 6);
    for case in list(&file["cases"]) {
        let mut alma = alma(&file["config"], entries(&file["config"]["characters"]).map(|(name, it)| (&**name, it)));
        let signal = format!("<{}{}/>", case["element"].as_str().unwrap(), attributes(&case["attrs"]));
        send(&mut alma, case["performer"].as_str().unwrap(), &signal);
        entries(&case["expect"]).for_each(|(name, expected)| compare(&alma, name, expected, &signal));
    }
}
