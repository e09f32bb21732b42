//! A long speech starts before all of it is voiced, and subtitles are written to files.

use pml_encoder::{Encoder, Options, Origin};
use pml_schema::Document;

use super::{Played, assert_same_sound};
use crate::support::{Folder, actions, ada, speak};

const LONG: &str = r#"<speak id="s" gestures="auto"><text>Hello and welcome! This is the <mark id="a"/>oldest room of our museum.
  It holds forty paintings, and you will not see them anywhere else. <mark id="b"/>Why is that? <break dur="400"/> They
  are too fragile to travel. So take your time, look closely, and ask me whatever you like.
  I will be right here, next to the great window.</text></speak>"#;

fn starts_early(pml: &str) -> bool {
    let Some(Document::Actions(actions)) = pml_schema::read("d", pml.as_bytes()).remove(0).document else {
        panic!("{pml}")
    };
    let mut options = Options::default();
    options.voice = Some("builtin".into());
    let mut encoder = Encoder::new(options).unwrap();
    encoder.set_hasty();
    !encoder.encode(&actions, &Origin::folder(".")).value.unwrap().streams.is_empty()
}

#[test]
fn it_plays_as_its_encoded_document_does() {
    let others = r#"<animate id="f" alignTo="s" alignType="equals"><face refId="smile"/></animate>
        <animate id="w"><gesture refId="wave"/><sync point="stroke" to="s:a"/></animate>
        <animate id="n" alignTo="s" alignType="after"><gesture refId="nod"/></animate>"#;
    let document = ada("d", &format!("{LONG}{others}"));
    let enriched = Folder::new().run("encode -", &document).succeeds().stdout;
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

#[test]
fn subtitle_files_have_the_exact_times_of_the_words() {
    let folder = Folder::new();
    let first = "This is the **first** sentence, with a [link](https://example.org/a). Is 1 &lt; 2 true in the second?";
    let input = crate::support::command(r#"type="hello" subscribe="words""#)
        + &ada("d", &speak(first))
        + &actions("e", r#"start="true""#, "Ben", &speak("Yes."));
    let replies = folder
        .run("play - --headless --fps 2 --subtitles off --record a.srt --record a.vtt", &input)
        .succeeds()
        .replies();
    let stamp = |is_it: &dyn Fn(&crate::support::Reply) -> bool| {
        let time_ms = replies.iter().find(|reply| is_it(reply)).unwrap().time_ms;
        format!("00:00:{:02},{:03}", time_ms / 1000, time_ms % 1000)
    };
    let second = stamp(&|reply| reply.text == "Is");
    let [third, end] = ["finished d", "finished e"].map(|summary| stamp(&|reply| reply.summary == summary));
    let expected = format!(
        "1\n00:00:00,000 --> {second}\nAda: This is the first\nsentence, with a link.\n\n\
         2\n{second} --> {third}\nAda: Is 1 < 2 true in the second?\n\n3\n{third} --> {end}\nBen: Yes.\n\n"
    );
    assert_eq!(String::from_utf8(folder.read("a.srt")).unwrap(), expected);
    let vtt = String::from_utf8(folder.read("a.vtt")).unwrap();
    let cue = format!("{second} --> {third}\n<v Ada>Is 1 &lt; 2 true in the second?\n").replace(',', ".");
    assert!(vtt.starts_with("WEBVTT\n\n") && vtt.contains(&cue), "{vtt}");
    folder.run("say Hi --headless --record a.wav --record b.wav", "").fails(2, "one .mp4 or .wav");
}
