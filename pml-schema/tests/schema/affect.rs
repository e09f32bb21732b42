//! AffectML and display rules.

use pml_schema::affect::{Body, Condition, DisplayRules, Emotion, Mood, Signal, Tag};
use pml_schema::{ActionKind, Document, Reader};

use crate::{action, documents, of_ada};

const INPUT: &str = r#"<AffectInput><Character name="Ada"/><Event type="GoodEvent"/></AffectInput>"#;

fn body(xml: impl AsRef<[u8]>) -> Body {
    let Document::Affect(document) = documents(xml).remove(0) else { panic!("not AffectML") };
    document.body
}

fn remarks(xml: &str) -> Vec<String> {
    pml_schema::read("t", xml.as_bytes()).iter().flat_map(|it| &it.diagnostics).map(ToString::to_string).collect()
}

fn signal(xml: &str) -> String {
    format!("<AffectInput><Character name='Ada'/>\n{xml}</AffectInput>")
}

#[test]
fn prefixes_case_order_and_decimal_commas_make_no_difference() {
    let loose = r#"<aml:affectinput xmlns:aml="xml.affect.de">
        <aml:EVENT Type=" good-event " intensity="1,0" elicitor="" docu="x"/><aml:Character name="Ada"/></aml:affectinput>"#;
    assert_eq!(body(loose), body(INPUT));
    assert_eq!(remarks(loose), [""; 0]);
}

#[test]
fn what_a_definition_leaves_out_has_its_default() {
    let Body::Definition(profiles) = body(
        r#"<AffectDefinition><CharacterAffect name="Ada"><PersonalitySpecification neuroticism="0.5"/>
           <Appraisal><Basic><BadEventForBadOther liking="-0.9"/></Basic></Appraisal></CharacterAffect></AffectDefinition>"#,
    ) else {
        panic!("no definition")
    };
    let gloating = Condition::EventForOther { desirability: -0.5, liking: -0.9 };
    assert_eq!(profiles[0].basic[Tag::BadEventForBadOther as usize], gloating);
    assert_eq!(profiles[0].basic[Tag::GoodEvent as usize], Condition::Event { desirability: 0.5 });
    assert_eq!(profiles[0].temperament.traits, [0.0, 0.0, 0.0, 0.0, 0.5]);
    assert_eq!(profiles[0].temperament.mood_return_ms, 1_200_000);
}

#[test]
fn a_fault_is_named_with_its_place() {
    let cases = [
        (
            "<Event type='GoodEvnt'/>",
            "t:2:14: `type` is `GoodEvnt`, which is not one of its keywords (did you mean `GoodEvent`?)",
        ),
        ("<Event type='GoodEvent' intensity='1.5'/>", "t:2:36: `intensity` is `1.5`, which is outside 0 to 1"),
        (
            "<Event type='GoodEvent' intensty='0.1'/>",
            "t:2:25: unknown attribute `intensty` on `<Event>` (did you mean `intensity`?)",
        ),
        ("<Evnt type='GoodEvent'/>", "t:2:2: unknown element `<Evnt>` in `<AffectInput>` (did you mean `Event`?)"),
        ("<Act addressee='Ben'/>", "t:2:2: `<Act>` needs the attribute `type`"),
    ];
    for (xml, expected) in cases {
        assert_eq!(remarks(&signal(xml)), [expected]);
        assert!(pml_schema::read("t", signal(xml).as_bytes())[0].document.is_none());
    }
    assert!(remarks(&signal(""))[0].contains("needs one of: Event"));
    assert!(remarks(&signal("<Act type='A'/><Act type='B'/>"))[0].contains("holds one signal"));
}

#[test]
fn a_stray_attribute_and_a_group_are_only_warnings() {
    let stray = signal("<Event type='GoodEvent' author='me'/>");
    assert_eq!(remarks(&stray), ["t:2:25: unknown attribute `author` on `<Event>`; it is skipped"]);
    assert_eq!(body(stray), body(INPUT));
    let group = "<AffectDefinition><GroupAffect name='All'><Appraisal/></GroupAffect></AffectDefinition>";
    assert!(remarks(group)[0].ends_with("`GroupAffect` is skipped"));
    assert_eq!(body(group), Body::Definition(Vec::new()));
}

#[test]
fn no_input_of_a_broken_script_is_taken_for_a_document() {
    let broken = format!("<AffectScript><Item time='0'></Oops><Item time='5'>{INPUT}</Item></AffectScript>");
    let sound = format!("<AffectScript><Item time='5'>{INPUT}</Item></AffectScript>");
    let stream = format!("{broken}{INPUT}{sound}<AffectScript/>{INPUT}<AffectInput><Character>{INPUT}");
    let mut reader = Reader::default();
    let readings: Vec<_> = stream.bytes().flat_map(|byte| reader.feed("wire", &[byte])).collect();
    let are_sound: Vec<bool> = readings.iter().map(|it| it.document.is_some()).collect();
    assert_eq!(are_sound, [false, true, true, true, true, false, true]);
}

#[test]
fn what_is_written_reads_the_same() {
    let xml = r#"<AffectComputation><AvailableActs><ActSpecification name="Curse" use="false"/></AvailableActs>
          <MoodRelations><EmotionRelation name="Joy" arousal="0.9"/></MoodRelations></AffectComputation>
        <AffectDefinition><CharacterAffect name="A"><Appraisal internalAffectAppraisal="true">
          <IndirectMood mood="Bored" performer="*"><GoodEventForBadOther/><EventDisconfirmed/></IndirectMood>
        </Appraisal></CharacterAffect></AffectDefinition>
        <AffectScript><Item time="1s"><ResetCharacter name="A"/><AffectInput><Character name="A"/>
          <BasicEEC desirability="0.2" praiseworthiness="-1" agency="other" elicitor="x"/></AffectInput></Item></AffectScript>"#;
    for document in documents(xml)
        .into_iter()
        .chain(documents(of_ada("<speak>Hi<appraisal act='Greet' addressee='Ben,Mei'/></speak>")))
    {
        assert_eq!(documents(document.to_line()), [document]);
    }
}

#[test]
fn a_speech_carries_appraisals() {
    let ActionKind::Speak(speak) = action(r#"<speak><appraisal tag="GoodActSelf" intensity="0.8"/>Done.</speak>"#).kind
    else {
        panic!("no speech")
    };
    assert_eq!((&speak.appraisals[0].signal, speak.appraisals[0].intensity), (&Signal::Tag(Tag::GoodActSelf), 0.8));
    assert!(remarks(&of_ada("<speak>Hi<appraisal/></speak>"))[0].ends_with("needs either a `tag` or an `act`"));
}

#[test]
fn display_rules_are_read_as_people_type_them() {
    let read = |bytes: &[u8]| DisplayRules::read("r", bytes).0.unwrap();
    let plain = read(b"joy -> face=grin*0.8, wink AND complexion=pale\nbored -> slump AND speed=0.5");
    let loose = "\u{feff}# mine\r\nR1: JOY\u{2192}Face = grin * 0,8,wink and\tcomplexion=pale # why\r\n\r\nBored => slump AND Speed = 50%";
    assert_eq!(read(loose.as_bytes()), plain);
    assert_eq!(read(&loose.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), plain);
    assert_eq!(plain.emotions[0].faces, [("grin".into(), 0.8), ("wink".into(), 1.0)]);
    assert!(DisplayRules::recognises(loose) && !DisplayRules::recognises("<!-- a -->"));

    let merged = read(b"joy -> none").or(&plain);
    assert!(merged.for_emotion(Emotion::Joy, 1.0).unwrap().faces.is_empty());
    assert_eq!(merged.for_mood(Mood::Bored).unwrap().vigour.speed, 0.5);
}

#[test]
fn every_faulty_display_rule_is_named_with_its_place() {
    let text = "joi -> face=Joy\nfear face=Fear\nhope -> fase=Hope\nhate -> face=Hate*x\nhate -> face=a complexion=b\nbored -> a,,b";
    let (rules, faults) = DisplayRules::read("r", text.as_bytes());
    let expected = [
        "r:1:1: `joi` is no emotion or mood (did you mean `Joy`?)",
        "r:2:1: this rule has no `->`",
        "r:3:9: `fase` is no part of an emotion's rule (did you mean `face`?)",
        "r:4:19: `x` is not a number",
        "r:5:1: an earlier line already has this rule for `hate`",
        "r:5:14: `a complexion=b` is no name (join the parts of a rule with `AND`)",
        "r:6:12: a name is missing here",
    ];
    assert_eq!((rules, faults.len()), (None, expected.len()), "{faults:#?}");
    faults.iter().zip(expected).for_each(|(fault, start)| assert!(fault.to_string().starts_with(start), "{fault}"));
}
