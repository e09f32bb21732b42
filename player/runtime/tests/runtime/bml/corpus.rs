//! The test files of the BML Realizer Tester and of OpenBMLParser.

use super::*;

fn corpus(name: &str) -> String {
    std::fs::read_to_string(crate::shared::corpus(&format!("bml/{name}"))).unwrap()
}

fn play_file(name: &str) -> FeedbackLog {
    play_text(&[corpus("scene.xml"), corpus(&format!("{name}.xml"))].concat())
}

/// Each file that has a warning, with that warning and whether its block plays.
const WARNED: [(&str, &str, bool); 9] = [
    ("tester-bmlnoid", " PARSING_FAILURE", false),
    ("parser-testinvalidxml", "bml1 PARSING_FAILURE", false),
    ("parser-testnod_invalidtime", "bml1:nod1 IMPOSSIBLE_TO_SCHEDULE", true),
    ("parser-testspeech_unknownsync", "bml1:nod1 IMPOSSIBLE_TO_SCHEDULE", true),
    ("parser-testnod_unknownattributes", "bml1:nod1 CUSTOM_ATTRIBUTE_NOT_SUPPORTED", true),
    ("tester-asap-chunking-secondchunk", "bml2 CUSTOM_ATTRIBUTE_NOT_SUPPORTED", true),
    ("tester-asap-interrupt-testspeechinterrupt", "bml2:i1 CUSTOM_BEHAVIOUR_NOT_SUPPORTED", true),
    ("tester-murml-murmlhandlocation", "bml1:gesture1 CUSTOM_BEHAVIOUR_NOT_SUPPORTED", true),
    ("tester-testgazeoverlap", "bml1:gaze1 IMPOSSIBLE_TO_SCHEDULE", true),
];

#[test]
#[ignore = "needs the corpus"]
fn every_file_plays_or_gets_its_warning() {
    let sources = corpus("sources.tsv");
    let names: Vec<_> = sources.lines().skip(1).map(|line| line.split_once(".xml").unwrap().0).collect();
    assert!(names.len() >= 27);
    for name in names {
        let (log, warned) = (play_file(name), WARNED.iter().find(|it| it.0 == name));
        assert_eq!(log.warnings(), Vec::from_iter(warned.map(|it| it.1)), "{name}");
        assert_eq!(log.blocks().len(), if warned.is_none_or(|it| it.2) { 2 } else { 0 }, "{name}");
    }
}

/// Each claim is `POINT = POINT`, `<=` or `>=`, where the second may be, or end in, `+MILLISECONDS`.
#[test]
#[ignore = "needs the corpus"]
fn every_point_falls_where_its_markup_puts_it() {
    for (name, claims) in [
        ("tester-testface", "face1:start = +0, face1:attackPeak >= +1, face1:end >= face1:relax+1"),
        ("tester-testgazeoverlap", "gaze1:start = +1000, gaze1:end = +10000, gaze2:start = +1000, gaze2:end = +10000"),
        ("tester-testgazewaist", "gaze1:start = +1000, gaze1:ready >= +1001, gaze1:end >= gaze1:relax+1"),
        ("tester-testgazeshift", "gaze1:start = +0, gaze1:end >= +1"),
        ("tester-testpoint", "point1:start = +1000, point1:end = +10000"),
        ("tester-testpose", "pose1:start = +5000, pose1:end = +8000"),
        ("tester-testshortbeh", "nod1:start = +0, nod1:end = +0"),
        (
            "tester-testspeechgestures",
            "transleft:start = +0, transleft:end = +2000, welkom:deicticheart1 = +2000, g1:start = +2000, g1:end = +4000, \
             relaxleft:start = +4500, relaxleft:end = +6800",
        ),
        (
            "tester-testspeechgesturesync2x",
            "speech1:start = beat5:stroke, beatstop:start = beat5:end+3000, speech2:start = beatstop:end",
        ),
        (
            "tester-testspeech_nodtimedtosyncinverseorder",
            "speech1:start = +6000, nod1:start = speech1:syncstart1, nod1:end = +9000",
        ),
        ("tester-testspeechappend", "speech1:start = +0"),
        ("tester-replace-testlongspeechandnod", "speech1:start = +1000, nod1:start = +0, nod1:end = +10000"),
        ("tester-asap-interrupt-testspeechinterrupt", "speech1:start = +2000"),
        ("tester-asap-chunking-secondchunk", "g1:start = +0, g1:stroke = speech1:this"),
        ("parser-after_required", "nod1:stroke >= speech1:sync4, speech1:sync4 <= beat1:stroke+2000"),
        ("parser-before", "speech1:sync4 >= beat1:stroke+2000, nod1:stroke <= speech1:sync4"),
        (
            "parser-waitdoublesync",
            "w1:start = +0, speech1:start = +0, w1:end = speech1:end, speech2:start = speech1:end",
        ),
        ("parser-testspeech_synctimed2x_required", "speech1:s1 = +10000, speech2:s1 = +20000"),
        ("parser-testoffsetchainneg", "h1:start = speech1:s1, h2:start = h1:end, h3:start = h2:end, h4:start = h3:end"),
        ("parser-testspeech_unknownsync", "speech1:start = +0"),
        ("parser-testnod_unknownattributes", "nod1:start = +0"),
    ] {
        let log = play_file(name);
        let block = log.blocks()[0].trim_end_matches("start");
        let time = |moment: &str| {
            let (point, offset) = moment.split_once('+').unwrap_or((moment, "0"));
            offset.parse::<i64>().unwrap() + if point.is_empty() { 0 } else { log.at(&format!("{block}{point}")) }
        };
        for claim in claims.split(", ") {
            let [left, relation, right] = claim.split(' ').collect::<Vec<_>>()[..] else { panic!("{claim}") };
            let sign = ["<", "=", ">"][(time(left).cmp(&time(right)) as i8 + 1) as usize];
            assert!(relation.contains(sign), "{name}: {claim}, but {} {sign} {}", time(left), time(right));
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_long_block_is_appended_to_and_replaced() {
    let long = corpus("tester-replace-testlongspeechandnod.xml");
    let log = play_text(&[long.clone(), corpus("tester-testspeechappend.xml")].concat()).without_warnings();
    assert_eq!(log.global("bml2:start"), log.global("bml1:end"));

    let mut player = player();
    player.try_send(&long).unwrap();
    player.step(700.0);
    player.try_send(&corpus("tester-replace-replace.xml")).unwrap();
    let log = FeedbackLog::until_the_end(&mut player).without_warnings();
    assert_eq!(["bml1:end", "bml3:start", "bml3:end"].map(|id| log.global(id)), [700; 3]);
}
