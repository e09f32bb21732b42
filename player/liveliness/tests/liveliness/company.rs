use std::sync::Arc;

use glam::Vec3;
use pml_liveliness::competition::{Clip, Orientation, Parts, Repertoire};
use pml_liveliness::script::Library;
use pml_liveliness::{Body, Company, Engagement, Habits, Insight, Output, Scene, Thing};
use pml_schema::Source;

/// Ada, with a leaf to her left and a pen behind her, on a stage where every document takes two seconds.
struct Bench {
    company: Company,
    scene: Scene,
    now_ms: f64,
    /// Each output as a line, with its time.
    log: Vec<(f64, String)>,
}

impl Bench {
    fn new(scripts: &str, seed: u64) -> Bench {
        let scripts = Library::read(&Source::new("test", scripts)).0.map(Arc::new);
        let habits =
            Habits { repertoire: Repertoire::bundled().clone(), scripts, sensors: vec![("noise".into(), Some(0.0))] };
        let mut company = Company::default();
        company.enter(
            "Ada",
            habits,
            |_| Some(Clip { length_ms: 2000.0, loop_ms: 500.0, parts: Parts::HEAD }),
            seed,
            0.0,
        );
        let thing =
            |id: &str, centre: [f32; 3], body| Thing { id: id.into(), centre: centre.into(), radius: 0.1, body };
        let things = vec![
            thing("Ada", [0.0, 1.6, 0.0], Some(Body { vigour: 1.0, gaze: 1.0, ..Body::default() })),
            thing("leaf", [1.0, 1.0, 1.0], None),
            thing("stem", [-1.0, 1.0, 1.0], None),
            thing("pen", [0.0, 1.0, -2.0], None),
        ];
        Bench {
            company,
            scene: Scene { things, viewer: Vec3::Z * 4.0, ..Scene::default() },
            now_ms: 0.0,
            log: Vec::new(),
        }
    }

    fn body(&mut self) -> &mut Body {
        self.scene.things[0].body.as_mut().unwrap()
    }

    fn insight(&self) -> Insight {
        self.company.insights(self.now_ms, &self.scene).remove(0)
    }

    /// Returns the lines of that time.
    fn wait(&mut self, ms: f64) -> String {
        let (until_ms, before) = (self.now_ms + ms, self.log.len());
        loop {
            for output in self.company.step(self.now_ms, &self.scene) {
                let line = match output {
                    Output::Perform(it) => {
                        self.company.note_start("Ada", &it.actions.id, Some(self.now_ms + 2000.0), self.now_ms);
                        it.actions.to_xml()
                    }
                    Output::Report { name, value } => format!("{name}={value}"),
                    other => format!("{other:?}"),
                };
                self.log.push((self.now_ms, line));
            }
            if self.now_ms == until_ms {
                return self.log[before..].iter().map(|(_, line)| format!("{line}\n")).collect();
            }
            assert!(self.company.next_due_ms() >= self.now_ms);
            self.now_ms = self.company.next_due_ms().min(until_ms);
        }
    }

    fn tell(&mut self, name: &str, value: &str) -> String {
        self.company.hear(name, value, self.now_ms).unwrap();
        self.wait(0.0)
    }

    fn take_turn(&mut self, ms: f64) -> String {
        self.body().turns += 1;
        self.body().engagement = Some(Engagement::default());
        let lines = self.wait(ms);
        self.body().engagement = None;
        lines
    }

    fn values(&self, name: &str) -> Vec<&str> {
        self.log.iter().filter_map(|(_, line)| line.strip_prefix(name)?.strip_prefix('=')).collect()
    }
}

const WRITER: &str =
    "WRITE LASTS 9000 MSECS\nNOD LASTS 900 MSECS\nSCRIPT 1\nGO TO pen\nWRITE\nSCRIPT 2\nNOD\nPOOL CF OF SCRIPTS [2]";

#[test]
fn a_short_talk_runs_through_the_states_and_each_change_cancels_the_script() {
    let mut it = Bench::new(WRITER, 1);
    assert!(it.wait(5000.0).contains("WRITE"));
    it.body().facing = glam::Quat::from_rotation_y(3.0);
    let addressed = it.tell("user", "speaking");
    assert!(addressed.contains("Stop") && addressed.contains(r#"target="camera""#), "{addressed}");
    assert!(it.wait(4000.0).contains("NOD"));
    it.tell("user", "silent");
    assert!(!it.take_turn(40_000.0).contains("NOD"));
    let listening = it.wait(29_000.0);
    assert!(listening.contains("NOD") && !listening.contains("WRITE"));
    assert!(it.wait(4000.0).contains("WRITE"));
    assert_eq!(it.values("Ada.state"), ["CF", "CA", "CF", "NCA"]);
}

#[test]
fn a_document_reaches_ca_by_way_of_cf_and_leaving_ends_the_talk() {
    let mut it = Bench::new("", 1);
    it.take_turn(1000.0);
    it.tell("user", "left");
    assert_eq!(it.values("Ada.state"), ["CF", "CA", "CF", "NCA"]);
}

#[test]
fn selecting_the_pen_turns_the_character_in_any_state() {
    for user in ["left", "speaking"] {
        let mut it = Bench::new(WRITER, 1);
        it.tell("user", user);
        assert!(it.tell("selection", "pen").contains(r#"<turn id="a1" target="pen""#));
    }
    let mut it = Bench::new("", 1);
    it.body().turns = 1;
    it.body().engagement = Some(Engagement::default());
    assert!(it.tell("selection", "pen").contains(r#"<turn id="a1" target="pen""#));
}

#[test]
fn the_competition_fills_a_scripts_waits_and_no_more() {
    let mut it = Bench::new("BOW LASTS 4000 MSECS\nSCRIPT 1\nBOW THEN WAIT 6000 MSECS", 1);
    it.wait(600_000.0);
    let starts: Vec<f64> =
        it.log.iter().filter(|(_, line)| line.starts_with("Ada.behaviour")).map(|it| it.0 % 10_000.0).collect();
    assert!(starts.len() > 10 && starts.iter().all(|ms| (4000.0..=8700.0).contains(ms)), "{starts:?}");
    assert_eq!(it.values("Ada.script").len(), 61);
}

#[test]
fn resting_the_pointer_on_a_leaf_draws_a_look_within_a_few_seconds() {
    let looks = |seed: &u64| {
        let mut it = Bench::new("", *seed);
        it.wait(60_000.0);
        it.tell("pointer", "leaf");
        it.wait(6000.0).contains(r#"target="leaf""#)
    };
    assert!((0..100).filter(looks).count() >= 80, "{}", (0..100).filter(looks).count());
}

#[test]
fn each_of_the_three_interruptions_empties_the_queue_and_idling_goes_on_from_the_new_state() {
    for (fact, value) in [("user", "asked"), ("user", "acted"), ("task.idleAllowance", "1s")] {
        let mut it = Bench::new("", 1);
        it.wait(30_000.0);
        assert!(!it.insight().queue.is_empty());
        it.body().is_moving = true;
        let lines = it.tell(fact, value) + &it.wait(1000.0);
        assert!(lines.contains("Stop") && it.insight().queue.is_empty() && it.insight().idle_share < 0.02, "{lines}");
        assert_eq!(lines.matches("IdleExpired").count(), usize::from(fact != "user"));

        (it.body().is_moving, it.body().orientation) = (false, Orientation::Lying);
        it.tell("task.idleAllowance", "0");
        let before = it.values("Ada.behaviour").len();
        it.wait(300_000.0);
        let lying = &it.values("Ada.behaviour")[before..];
        assert!(
            lying.len() > 3 && lying.iter().all(|name| ["lookAtSomething", "lookAside", "muse"].contains(name)),
            "{lying:?}"
        );
    }
}

#[test]
fn facts_tell_the_life_story_however_long_the_user_thinks() {
    let mut it = Bench::new("", 1);
    let mut lines = Vec::new();
    for (value, thought_ms) in
        [("0.5", 100.0), ("0,375", 40_000.0), ("0.5", 0.0), ("5/8", 900.0), ("0.75", 0.0), ("0.75", 0.0)]
    {
        lines.push(it.tell("task.progress", value));
        it.wait(thought_ms);
    }
    assert_eq!(it.values("Ada.sensation.task.progress"), ["unexpectedP", "weakerP", "expectedR", "strongerR"]);
    assert!(
        ["BadEvent", "intensity: 0.140625", "shake", "Distress"].iter().all(|word| lines[1].contains(word)),
        "{}",
        lines[1]
    );
    assert!(["GoodEvent", "nod", "Joy"].iter().all(|word| lines[4].contains(word)), "{}", lines[4]);
    assert!(it.company.hear("noise", "loud", 0.0).unwrap_err().contains("from 0 to 1"));
    it.tell("Ada.noise", "1");
    assert!(it.tell("Ada.noise", "0.2").contains("Ada.sensation.noise=unexpectedR"));
}

#[test]
fn what_moves_is_glanced_at_unless_someone_speaks_or_a_gaze_is_held() {
    let glances = |change: fn(&mut Bench)| {
        let mut it = Bench::new("", 1);
        change(&mut it);
        assert!(!it.wait(1000.0).contains("gaze"));
        it.scene.things[1].centre.z = 0.3;
        it.wait(400.0).contains(r#"target="leaf""#)
    };
    assert!(glances(|_| {}));
    assert!(!glances(|it| it.scene.speakers.push("Ben".into())));
    assert!(!glances(|it| it.body().held = Parts::HEAD));
}

#[test]
fn a_listener_nods_now_and_then_and_does_not_fidget() {
    let mut it = Bench::new("", 1);
    it.scene.speakers.push("Ben".into());
    let nods = it.wait(60_000.0).matches("<animate").count();
    assert!((14..=30).contains(&nods) && it.values("Ada.behaviour").is_empty(), "{nods}");
}

#[test]
fn one_that_is_still_does_nothing() {
    let mut it = Bench::new(WRITER, 1);
    it.body().is_still = true;
    it.tell("task.progress", "0");
    let lines = [
        it.wait(60_000.0),
        it.tell("selection", "pen"),
        it.tell("user", "speaking"),
        it.tell("task.progress", "1"),
        it.wait(60_000.0),
    ];
    assert!(!lines.concat().contains("<actions"));
}

#[test]
fn a_stroll_does_not_crowd_another_character() {
    let mut it = Bench::new("", 1);
    it.body().roam = 0.5;
    it.scene.things[1].body = Some(Body { position: Vec3::X * 0.9, ..Body::default() });
    it.wait(1_200_000.0);
    let played = it.values("Ada.behaviour");
    assert!(
        played.contains(&"strollRight") && !played.contains(&"strollLeft") && !played.contains(&"crossBack"),
        "{played:?}"
    );
}
