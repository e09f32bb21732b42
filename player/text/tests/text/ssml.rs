use pml_schema::{ActionKind, Document};
use pml_text::Reading;

use crate::{options, outline, read_with};

/// The reading of SSML as elements of a `<text>`, which must also be that of the same tags as plain characters.
#[track_caller]
fn read(ssml: &str) -> Reading {
    let xml = format!(r#"<actions><character refId="Ada"><speak><text>{ssml}</text></speak></character></actions>"#);
    let found = pml_schema::read("test.xml", xml.as_bytes()).remove(0);
    let Some(Document::Actions(actions)) = &found.document else { panic!("{:?}", found.diagnostics) };
    let ActionKind::Speak(speak) = &actions.groups[0].actions[0].kind else { panic!("no speech") };
    let reading = pml_text::read(speak.text.as_ref().unwrap(), options("en"));
    assert_eq!(read_with(ssml, options("en")), reading);
    reading
}

#[test]
fn elements_give_steps_sentences_and_pronunciations() {
    for (ssml, expected) in [
        (r#"Wait <break time="1s"/> now<break strength="weak"/>then<break/>"#, "Wait{1000} now{250} then{500}"),
        (r#"Wait <mark name="m"/> now<bookmark mark="n"/>."#, "Wait{@m} now{@n}."),
        (r#"**Bold <mark name="m"/>words**"#, "Bold{@m} words"),
        (r#"Code <say-as interpret-as="characters">A*B*</say-as>."#, "Code A*B*{=characters}."),
        (r#"Call <say-as interpret-as="telephone"> (555) 0142 </say-as> now"#, "Call (555) 0142{=telephone} now"),
        (r#"“<sub alias="sequel">SQL</sub>'s” <sub alias="and so"/> on"#, "“SQL{=sequel}'s” and so{=and so} on"),
        (r#"<sub alias="drive">Dr.</sub> Lee"#, "Dr.{=drive} Lee"),
        (r#"<phoneme ph="ˈeɪdə">Ada</phoneme>!"#, "Ada{=ˈeɪdə}!"),
        (r#"<phoneme alphabet="x-sampa" ph='pI"kA:n'>pecan</phoneme>"#, "pecan{=pɪˈkɑːn}"),
        (r#"<phoneme alphabet="cmu-arpabet" ph="EY1 D AH0">Ada</phoneme>"#, "Ada{=ˈeɪdə}"),
        ("<speak><p><s>One</s><s>two</s></p><p>Three</p></speak>", "One | two ¶ Three"),
        (r#"<amazon:effect name="whispered">Quiet</amazon:effect> now"#, "Quiet now"),
        (r#"<sub>No alias</sub> <phoneme alphabet="sapi" ph="a">here</phoneme>"#, "No alias here"),
    ] {
        assert_eq!(outline(&read(ssml)), expected);
    }
}

#[test]
fn styles_nest() {
    let reading = read(
        r#"a <prosody rate="slow" pitch="+12st">b <prosody rate="50%" volume="-6dB">c <emphasis level="strong">d</emphasis>
        </prosody></prosody><voice name="ben"><lang xml:lang="de-DE">am 3. Abend</lang></voice> e"#,
    );
    let levels: Vec<_> = reading.words.iter().map(|word| word.style.levels).take(3).collect();
    assert_eq!(levels, [[1.0; 4], [2.0, 1.0, 0.8, 1.0], [2.0, 1.0, 0.4, 0.5]]);
    let [.., strong, _, ordinal, _, plain] = &reading.words[..] else { panic!("too few words") };
    assert_eq!((strong.style.emphasis, strong.is_emphasised), (2, true));
    assert_eq!((ordinal.style.voice.as_deref(), ordinal.style.lang.as_deref()), (Some("ben"), Some("de-DE")));
    assert_eq!((ordinal.punctuation, &*plain.style), (None, &Default::default()));
}
