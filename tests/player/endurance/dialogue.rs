//! A dialogue without end on virtual time, and what it costs. `benches/day.rs` plays a day of it.

#[path = "../../../player/runtime/tests/runtime/support/heap.rs"]
mod heap;

use std::collections::BTreeSet;

use glam::Vec3;
use pml_motion::Bone;
use pml_player::{EventKind, Session};

const SCENE: &str = r#"<definitions>
    <character id="Ada" position="0 0 0"/><character id="Ben" position="1.4 0 0"/>
    <object id="chair" src="builtin:chair" position="2.6 0 -1"/><label id="score" value="0"/>
    <camera id="near" shot="waist" lookAt="Ada"/><camera id="wide" position="1 1.5 6" lookAt="1 1 0"/>
  </definitions>
  <message><command type="hello" subscribe="actions words phases affect minds"/></message>"#;

/// The second at which each is sent. `%` is the minute's number, and `@` a number to be spoken.
const MINUTE: [(f64, &str); 11] = [
    (
        0.0,
        r#"<definitions id="d%"><target id="t%" position="-1 1.4 1"/><menu id="m%"><item>Yes</item></menu></definitions>"#,
    ),
    (
        1.0,
        r#"<actions id="ask%" start="true"><character refId="Ada">
        <speak id="s%" gestures="auto"><text>Welcome to room @. Look over <mark id="k%"/>there, please.</text></speak>
        <animate><gesture refId="point" target="t%"/><sync point="stroke" to="s%:k%"/></animate>
        <animate alignTo="s%" alignType="equals"><face refId="Joy"/></animate><complexion refId="redCheeks" dur="3s"/>
      </character><object refId="camera"><setCamera refId="near" dur="900"/><setValue refId="score" value="% points"/></object></actions>"#,
    ),
    (
        8.0,
        r#"<AffectInput id="i%"><Character name="Ada"/><Event type="GoodEvent" elicitor="visitor %"/></AffectInput>
      <AffectInput id="j%"><Character name="Ben"/><Event type="BadLikelyFutureEvent" elicitor="worry %"/></AffectInput>
      <message id="f%"><fact refId="visitors" value="%"/></message>"#,
    ),
    (
        10.0,
        r#"<actions id="open%" start="true"><character refId="Ben"><speak id="s" open="true" gestures="auto"/></character></actions>
      <message><chunk refId="open%" action="s">I have counted @ of them. And </chunk></message>"#,
    ),
    (12.0, r#"<message><chunk refId="open%" action="s" last="true">that is all.</chunk></message>"#),
    (
        18.0,
        r#"<actions id="sit%" start="true"><character refId="Ben"><sit target="chair"/></character>
      <object refId="camera"><setCamera refId="wide"/></object></actions>"#,
    ),
    (
        24.0,
        r#"<bml xmlns="http://www.bml-initiative.org/bml/bml-1.0" id="b%" characterId="Ada">
      <speech id="s"><text>He needs a rest.</text></speech><head id="h" lexeme="NOD" start="s:start"/></bml>"#,
    ),
    (
        30.0,
        r#"<actions id="long%" start="true"><character refId="Ada">
      <speak gestures="auto"><text>This takes a good while to explain, and nobody ever waits for the end.</text></speak></character></actions>"#,
    ),
    (32.0, r#"<message><command type="stop" refId="long%"/></message>"#),
    (
        36.0,
        r#"<actions id="back%" start="true"><character refId="Ben"><walk target="1.4 0 0"/><turn target="camera"/></character></actions>"#,
    ),
    (50.0, r#"<definitions id="u%"><undefine refId="t%"/><undefine refId="m%"/></definitions>"#),
];
const DOCUMENTS_A_MINUTE: usize = 6;

pub struct Dialogue {
    session: Session,
    minutes: u32,
    says_new_things: bool,
}

pub struct Minute {
    /// What the thread holds at its end.
    pub heap_bytes: isize,
    /// The median third difference of the places of Ada's head and hands from frame to frame, in millimetres.
    pub jerk: f32,
}

impl Dialogue {
    /// The clock is at `start_ms` already. Unless it `says_new_things`, the cache of speech is full after a minute.
    pub fn new(start_ms: f64, says_new_things: bool) -> Dialogue {
        let mut session = Session::new(Default::default()).unwrap();
        session.step(start_ms);
        session.send(SCENE).unwrap();
        Dialogue { session, minutes: 0, says_new_things }
    }

    pub fn now_ms(&self) -> f64 {
        self.session.frame().time_ms
    }

    /// `next_ms` gives each frame's time from the last one's. Checks that each document ends, once and well.
    pub fn play_a_minute(&mut self, mut next_ms: impl FnMut(f64) -> f64) -> Minute {
        self.minutes += 1;
        let (began_ms, name) = (self.now_ms(), format!("{:04}", self.minutes));
        let spoken = if self.says_new_things { self.minutes } else { 7 }.to_string();
        let (mut turns, mut playing, mut ended) = (MINUTE.iter().peekable(), BTreeSet::new(), 0);
        let mut places: Vec<[Vec3; 3]> = Vec::new();
        while self.now_ms() < began_ms + 60_000.0 {
            while let Some((_, pml)) = turns.next_if(|(second, _)| began_ms + 1000.0 * second <= self.now_ms()) {
                self.session.send(&pml.replace('%', &name).replace('@', &spoken)).unwrap();
            }
            self.session.step(next_ms(self.now_ms()) - self.now_ms());
            self.session.feedback().for_each(drop);
            for event in self.session.events() {
                match &event.kind {
                    EventKind::Started => assert!(playing.insert(event.document)),
                    EventKind::Finished | EventKind::Stopped { .. } if playing.remove(&event.document) => ended += 1,
                    EventKind::Finished | EventKind::Stopped { .. } | EventKind::Failed(_) => panic!("{event:?}"),
                    _ => {}
                }
            }
            let ada = self.session.characters().find(|it| it.id() == "Ada").unwrap();
            places.push([Bone::Head, Bone::LeftHand, Bone::RightHand].map(|bone| ada.bone(bone).unwrap().0));
        }
        assert_eq!((ended, playing.len()), (DOCUMENTS_A_MINUTE, 0), "in minute {name}");
        let jerk = median_jerk(places);
        Minute { heap_bytes: heap::heap_bytes(), jerk }
    }
}

fn median_jerk(places: Vec<[Vec3; 3]>) -> f32 {
    let jerk = |at: &[[Vec3; 3]], bone: usize| (at[3][bone] - at[0][bone] - 3.0 * (at[2][bone] - at[1][bone])).length();
    let mut jerks: Vec<f32> = places.windows(4).flat_map(|at| [0, 1, 2].map(|bone| jerk(at, bone))).collect();
    jerks.sort_by(f32::total_cmp);
    1000.0 * jerks[jerks.len() / 2]
}
