//! A long speech starts before all of it is voiced.

use pml_encoder::{Encoded, Origin};
use pml_schema::Document;

use super::{Played, assert_same_sound};
use crate::shared::ada;
use crate::support::encoder;

const LONG: &str = r#"<speak id="s" gestures="auto"><text>Hello and welcome! This is the <mark id="a"/>oldest room of our museum.
  It holds forty paintings, and you will not see them anywhere else. <mark id="b"/>Why is that? <break dur="400"/> They
  are too fragile to travel. So take your time, look closely, and ask me whatever you like.
  I will be right here, next to the great window.</text></speak>"#;

fn encode(pml: &str, may_start_early: bool) -> Encoded {
    let Some(Document::Actions(actions)) = pml_schema::read("d", pml.as_bytes()).remove(0).document else {
        panic!("{pml}")
    };
    let mut encoder = encoder();
    if may_start_early {
        encoder.stream_long_speech();
    }
    encoder.encode(&actions, &Origin::folder(".")).value.unwrap()
}

fn starts_early(pml: &str) -> bool {
    !encode(pml, true).streams.is_empty()
}

#[test]
fn it_plays_as_its_encoded_document_does() {
    let others = r#"<animate id="f" alignTo="s" alignType="equals"><face refId="smile"/></animate>
        <animate id="w"><gesture refId="wave"/><sync point="stroke" to="s:a"/></animate>
        <animate id="n" alignTo="s" alignType="after"><gesture refId="nod"/></animate>"#;
    let document = ada("d", &format!("{LONG}{others}"));
    let enriched = encode(&document, false).document.to_line();
    assert!(starts_early(&document) && !starts_early(&enriched));

    let (early, whole) = (Played::of(&document), Played::of(&enriched));
    let sorted = |played: &Played| played.log().into_iter().collect::<std::collections::BTreeSet<_>>();
    assert_eq!(sorted(&early), sorted(&whole));
    assert_eq!(early.subtitles, whole.subtitles);
    assert_same_sound(&early.sound, &whole.sound);
    assert_eq!(early.trace.0.len(), whole.trace.0.len());
    for (early, whole) in early.trace.of("Ada").zip(whole.trace.of("Ada")) {
        assert_eq!(early.fields["playing"], whole.fields["playing"], "at {}", early.time_ms);
        assert!(early.position("rightHand").distance(whole.position("rightHand")) < 0.001, "at {}", early.time_ms);
        for (kind, name) in [("visemes", "aa"), ("visemes", "PP"), ("morphs", "mouthSmileLeft")] {
            assert!((early.weight(kind, name) - whole.weight(kind, name)).abs() < 0.01, "{name} at {}", early.time_ms);
        }
    }
}

#[test]
fn it_is_voiced_whole_where_the_schedule_needs_all_of_it() {
    assert!(starts_early(&ada("d", LONG)));
    for other in [
        r#"<animate><gesture refId="nod"/><sync point="stroke" to="s:b"/></animate>"#,
        r#"<pause dur="60000" alignTo="s" alignType="contains"/>"#,
        r#"<pause dur="60000" alignTo="s" alignType="endsWith"/>"#,
    ] {
        assert!(!starts_early(&ada("d", &format!("{LONG}{other}"))), "{other}");
    }
}
