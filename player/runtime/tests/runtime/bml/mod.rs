//! BML blocks in, and their feedback out.

mod body;
mod corpus;
mod faults;
mod timing;

use pml_bml::Feedback;
use pml_runtime::Reply;
use pml_schema::xml::Element;

use crate::shared::bml::{SCENE, SPEECH, block};
use crate::support::Player;

const SEVEN: [&str; 7] = ["start", "ready", "strokeStart", "stroke", "strokeEnd", "relax", "end"];

fn player() -> Player {
    let mut player = Player::still();
    player.send(SCENE);
    player
}

/// What comes of the block `b` with this content.
fn play(content: &str) -> FeedbackLog {
    play_text(&block("b", "", content))
}

fn play_text(text: &str) -> FeedbackLog {
    let mut player = player();
    player.step(1234.0);
    player.try_send(text).ok();
    FeedbackLog::until_the_end(&mut player)
}

#[derive(Debug)]
struct FeedbackLog(Vec<Feedback>);

impl FeedbackLog {
    fn until_the_end(player: &mut Player) -> Self {
        while player.is_playing() {
            player.step(500.0);
        }
        let feedback = |reply| if let Reply::Block(_, feedback) = reply { feedback } else { Vec::new() };
        let log = Self(player.client.replies.try_iter().flat_map(feedback).collect());
        log.check_predictions();
        log
    }

    fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Feedback> {
        self.0.iter().filter(move |it| it.name() == name)
    }

    /// Each as its id and its type.
    fn warnings(&self) -> Vec<String> {
        let summary = |it: &Feedback| format!("{} {}", it.attribute("id").unwrap(), it.attribute("type").unwrap());
        self.named("warningFeedback").map(summary).collect()
    }

    #[track_caller]
    fn without_warnings(self) -> Self {
        assert_eq!(self.named("warningFeedback").map(Feedback::to_string).collect::<Vec<_>>(), [""; 0]);
        self
    }

    fn blocks(&self) -> Vec<&str> {
        self.named("blockProgress").map(|it| it.attribute("id").unwrap()).collect()
    }

    /// The sync points that a behaviour has passed. `behaviour` is `BLOCK:ID`.
    fn points(&self, behaviour: &str) -> Vec<&str> {
        let ids = self.named("syncPointProgress").filter_map(|it| it.attribute("id")?.rsplit_once(':'));
        ids.filter(|(own, _)| *own == behaviour).map(|(_, point)| point).collect()
    }

    #[track_caller]
    fn ms(&self, id: &str, attribute: &str) -> i64 {
        let found: Vec<_> = self.0.iter().filter(|it| it.attribute("id") == Some(id)).collect();
        assert_eq!(found.len(), 1, "{id} in {:#?}", self.0.iter().map(Feedback::to_string).collect::<Vec<_>>());
        milliseconds(found[0].element(), attribute)
    }

    /// From its block's start.
    #[track_caller]
    fn at(&self, point: &str) -> i64 {
        self.ms(point, "time")
    }

    #[track_caller]
    fn global(&self, point: &str) -> i64 {
        self.ms(point, "globalTime")
    }

    /// Every point came in order of time, and when its block's prediction had said that it would.
    fn check_predictions(&self) {
        let timed = self.0.iter().filter(|it| it.attribute("globalTime").is_some());
        assert!(timed.map(|it| milliseconds(it.element(), "globalTime")).is_sorted());
        for (index, progress) in self.0.iter().enumerate().filter(|(_, it)| it.name() == "syncPointProgress") {
            let (behaviour, point) = progress.attribute("id").unwrap().rsplit_once(':').unwrap();
            let has_id = |it: &&Element, id| it.attribute("id").is_some_and(|it| it.value == id);
            let mut earlier = self.0[..index].iter().rev().map(Feedback::element);
            let (prediction, echo) =
                earlier.find_map(|it| Some((it, it.elements().find(|it| has_id(it, behaviour))?))).unwrap();
            let mark = echo.elements().flat_map(Element::elements).find(|it| has_id(it, point));
            let predicted = mark.map_or_else(|| milliseconds(echo, point), |mark| milliseconds(mark, "time"));
            let start = milliseconds(prediction.elements().next().unwrap(), "globalStart");
            let times = ["time", "globalTime"].map(|name| milliseconds(progress.element(), name));
            assert_eq!(times, [predicted, start + predicted], "{progress}");
        }
    }
}

#[track_caller]
fn milliseconds(element: &Element, attribute: &str) -> i64 {
    (element.attribute(attribute).unwrap().value.parse::<f64>().unwrap() * 1000.0).round() as i64
}
