//! Tests that a panic in one document's work fails that document alone. Each plants a bug in a part of the plan.

use std::sync::Arc;

use pml_encoder::{Encoder, Options, Origin};
use pml_messages::{Action, EventKind, Frame, OpenSchedule, Plan, Request, Standing};
use pml_schema::{Diagnostic, Document};
use pml_stage::Stage;

use crate::input::{ClientInput, Effect, Input};
use crate::{Client, Reply, Scheduler, StageInput};

fn read(pml: &str) -> pml_schema::Reading {
    pml_schema::Reader::default().read_text("test", pml).remove(0)
}

struct Player {
    scheduler: Scheduler,
    client: Client,
    stage: Stage,
    frame: Frame,
}

impl Player {
    /// Ben is in the middle of a document.
    fn new(options: Options) -> Player {
        let scheduler = Scheduler::new(Encoder::new(options).unwrap(), Default::default());
        let (stage, frame) = (Stage::new(0, true), Frame::default());
        let mut player = Player { client: Client::connect(scheduler.hub()), scheduler, stage, frame };
        player.send(&actions("other", "Ben", r#"<pause dur="1500"/>"#));
        player
    }

    fn send(&mut self, pml: &str) {
        self.client.submit(read(pml), &Origin::folder("."));
        self.scheduler.run_until(self.frame.time_ms);
    }

    fn send_with_bug(&mut self, body: &str, plant: impl FnOnce(&mut Plan)) {
        let Some(Document::Actions(document)) = read(&actions("buggy", "Ada", body)).document else { panic!("{body}") };
        let mut plan =
            self.scheduler.hub().definitions().encoder.encode(&document, &Origin::folder(".")).value.unwrap().plan;
        plant(&mut plan);
        let effect = Effect::Request(Request::Perform(Arc::new(plan)));
        self.scheduler.hub().send(Input::Client(self.client.id, ClientInput::Effect(effect)));
        self.scheduler.run_until(0.0);
    }

    fn play_for_a_second(&mut self) {
        for _ in 0..10 {
            let now_ms = self.frame.time_ms + 100.0;
            self.scheduler.run_until(now_ms);
            self.scheduler.drain_directions().for_each(|direction| self.stage.direct(direction));
            self.stage.step(now_ms, 1.0, &mut self.frame);
            self.stage
                .take_faults()
                .for_each(|element| self.scheduler.hub().send_stage_input(StageInput::Fault(element)));
        }
    }

    /// Also checks that Ada can still act.
    fn check_that_only_the_buggy_one_fails(mut self) {
        self.play_for_a_second();
        self.send(&actions("next", "Ada", r#"<animate dur="800"><gesture refId="nod"/></animate>"#));
        self.play_for_a_second();
        let ends = self.client.replies.try_iter().filter_map(|reply| match reply {
            Reply::Event(event) => match event.kind {
                EventKind::Failed(reason) if reason.contains("a bug in the player") => Some(event.document.to_string()),
                EventKind::Fetched | EventKind::Started => None,
                kind => Some(format!("{} {kind:?}", event.document)),
            },
            _ => None,
        });
        assert_eq!(ends.collect::<Vec<_>>(), ["buggy", "other Finished", "next Finished"]);
        assert_eq!(self.stage.characters().count(), 2);
    }
}

fn actions(id: &str, character: &str, body: &str) -> String {
    format!(r#"<actions id="{id}" start="true"><character refId="{character}">{body}</character></actions>"#)
}

#[derive(Debug)]
struct Unsolvable;

impl OpenSchedule for Unsolvable {
    fn solve(&self, _: &[Option<u32>]) -> Result<(Vec<Action>, Vec<Diagnostic>), Vec<Diagnostic>> {
        panic!("a planted bug")
    }

    fn is_fixed(&self, _: usize) -> bool {
        false
    }

    fn is_pliant(&self, _: usize) -> bool {
        false
    }

    fn fault(&self, _: usize, reason: &str) -> Diagnostic {
        Diagnostic::unplaced(reason)
    }

    fn warning(&self, _: usize, text: &str) -> Diagnostic {
        Diagnostic::unplaced(text)
    }

    fn open_speeches(&self) -> Vec<usize> {
        Vec::new()
    }

    fn resume(self: Arc<Self>, _: Standing) -> Arc<dyn OpenSchedule> {
        self
    }
}

#[test]
fn a_panic_while_it_is_voiced() {
    for speak in ["<speak><text>Hello.</text></speak>", r#"<speak id="s" open="true"/>"#] {
        let options = Options { on_missing_voice: Some(|| panic!("a planted bug")), ..Options::default() };
        let mut player = Player::new(options);
        player.send(&actions("buggy", "Ada", speak));
        if speak.contains("open") {
            player.send(r#"<message><chunk refId="buggy" action="s" last="true">Hello.</chunk></message>"#);
        }
        player.check_that_only_the_buggy_one_fails();
    }
}

#[test]
fn a_panic_while_its_walk_is_planned() {
    let mut player = Player::new(Options::default());
    player.send_with_bug(r#"<walk target="0 0 2"/>"#, |plan| plan.schedule = Some(Arc::new(Unsolvable)));
    player.check_that_only_the_buggy_one_fails();
}

/// The bug is a sum that overflows.
#[cfg(debug_assertions)]
#[test]
fn a_panic_while_its_character_is_posed() {
    use pml_motion::{Expression, FaceControl, Movement};
    let mut player = Player::new(Options::default());
    player.send_with_bug(r#"<animate dur="5s"><face refId="Joy"/></animate>"#, |plan| {
        if let pml_messages::ActionKind::Animate(animation, _) = &mut plan.actions[0].kind {
            animation.movement = Movement::Face(Arc::new(Expression::of(FaceControl::Morph(usize::MAX))));
        }
    });
    player.check_that_only_the_buggy_one_fails();
}
