//! Relations, sync points, elastic lengths and conflicts.

use crate::*;

#[track_caller]
fn check(actions: &str, expected: &str) {
    assert_eq!(schedule(&encode(actions)), expected);
}

#[test]
fn each_relation_gives_its_earliest_schedule() {
    for (relation, a, expected) in [
        ("before", 100, "a 0+100, b 101+300"),
        ("after", 100, "a 301+100, b 0+300"),
        ("meets", 100, "a 0+100, b 100+300"),
        ("metBy", 100, "a 300+100, b 0+300"),
        ("overlaps", 500, "a 0+500, b 201+300"),
        ("overlappedBy", 100, "a 201+100, b 0+300"),
        ("starts", 100, "a 0+100, b 0+300"),
        ("startedBy", 500, "a 0+500, b 0+300"),
        ("during", 100, "a 1+100, b 0+300"),
        ("contains", 500, "a 0+500, b 1+300"),
        ("finishes", 100, "a 200+100, b 0+300"),
        ("finishedBy", 500, "a 0+500, b 200+300"),
        ("equals", 300, "a 0+300, b 0+300"),
        ("startsWith", 500, "a 0+500, b 0+300"),
        ("endsWith", 500, "a 0+500, b 200+300"),
    ] {
        check(
            &format!(r#"<pause id="a" dur="{a}" alignTo="B" alignType="{relation}"/><pause id="b" dur="300"/>"#),
            expected,
        );
    }
}

#[test]
fn natural_lengths_hold_until_a_relation_needs_otherwise() {
    let all = r#"<animate id="g"><gesture refId="gaze" target="camera"/></animate><pause id="p"/>
        <animate id="f"><face refId="Joy"/></animate><complexion id="c" refId="pale"/><release id="r" begin="2s"/>"#;
    check(all, "g 0+1500, p 0+1000, f 0+2000, c 0+4000, r 2000+0");
    let during =
        |dur| format!(r#"<pause id="a" dur="{dur}"/><complexion id="c" refId="pale" alignTo="a" alignType="during"/>"#);
    check(&during(9000), "a 0+9000, c 1+4000");
    check(&during(3), "a 0+3, c 1+1");
}

#[test]
fn one_length_changes_rather_than_two() {
    let actions = r#"<complexion id="c" refId="pale"/>
        <pause id="a" alignTo="c" alignType="equals"/><pause id="b" alignTo="c" alignType="equals"/>"#;
    check(actions, "c 0+1000, a 0+1000, b 0+1000");
}

#[test]
fn a_gesture_shrinks_to_half_and_grows_by_holding() {
    let natural = animation(&encode(r#"<animate><gesture refId="wave"/></animate>"#), 0).phases;
    let equal = |dur: u32| {
        format!(
            r#"<animate id="w" alignTo="p" alignType="equals"><gesture refId="wave"/></animate><pause id="p" dur="{dur}"/>"#
        )
    };
    let half = natural.end.div_ceil(2);
    assert_eq!(animation(&encode(&equal(half)), 0).phases.end, half);
    assert_has(&Session::new().error(&of("Ada", &equal(half - 1))), &format!("`w` (animate, at least {half} ms)"));
    let long = animation(&encode(&equal(9000)), 0).phases;
    assert_eq!((long.stroke_end, 9000 - long.relax), (natural.stroke_end, natural.end - natural.relax));
}

#[test]
fn a_stroke_falls_on_its_mark() {
    for (text, tie) in [
        (r#"<mark id="m"/>Hello there."#, ""),
        (r#"I came all this way to say <mark id="m"/>hello."#, ""),
        (r#"I came all this way to say <mark id="m"/>hello to all of you."#, r#"alignTo="s:1" alignType="equals""#),
    ] {
        let xml = of(
            "Ada",
            &format!(
                r#"<speak id="s:1"><text>{text}</text></speak>
                <animate {tie}><gesture refId="wave"/><sync point="stroke" to="s:1:m" offset="-100"/></animate>"#
            ),
        );
        let first = Session::new().encode(&xml);
        let again = Session::new().encode(&first.document.to_xml());
        for encoded in [&first, &again] {
            let [said, wave] = &encoded.plan.actions[..] else { panic!("two actions") };
            let phases = animation(encoded, 1).phases;
            assert_eq!(wave.begin_ms + phases.stroke + 100, said.begin_ms + speech(encoded, 0).marks[0].time_ms);
            assert_eq!(phases, animation(&first, 1).phases);
        }
    }
}

#[test]
fn every_point_of_a_gesture_can_be_tied() {
    let natural = animation(&encode(r#"<animate><gesture refId="wave"/></animate>"#), 0).phases;
    let strokes = [natural.stroke - natural.stroke_start, natural.stroke_end - natural.stroke];
    let times = [100, 1000, 1500, 1500 + strokes[0], 1500 + strokes[0] + strokes[1], 6000, 7000];
    let points = ["start", "ready", "stroke_start", "stroke", "STROKEEND", "relax", "end"].into_iter().zip(times);
    let syncs: String = points.map(|(point, ms)| format!(r#"<sync point="{point}" to="p" offset="{ms}"/>"#)).collect();
    let encoded = encode(&format!(r#"<pause id="p"/><animate><gesture refId="wave"/>{syncs}</animate>"#));
    assert_eq!(animation(&encoded, 1).phases.points().map(|ms| ms + encoded.plan.actions[1].begin_ms), times);
}

#[test]
fn a_character_says_one_thing_at_a_time() {
    let begins = |encoded: &Encoded| encoded.plan.actions.iter().map(|it| it.begin_ms).collect::<Vec<_>>();
    let in_order = encode(r#"<speak>One.</speak><speak>Two.</speak>"#);
    assert_eq!(begins(&in_order), [0, in_order.plan.actions[0].dur_ms]);
    let turned = encode(r#"<speak alignTo="b" alignType="after">One.</speak><speak id="b">Two.</speak>"#);
    assert_eq!(begins(&turned), [turned.plan.actions[1].dur_ms + 1, 0]);
    let duet = r#"<speak>One.</speak></character><character refId="Ben"><speak>Two.</speak>"#;
    assert_eq!(begins(&encode(duet)), [0, 0]);
    let both = r#"<speak id="a">One.</speak><speak id="b" alignTo="a" alignType="startsWith">Two.</speak>"#;
    assert_has(&Session::new().error(&of("Ada", both)), "`b` startsWith `a`, with each character saying one thing");
}

#[test]
fn a_conflict_names_only_what_is_needed() {
    let actions = r#"<pause id="x"/><pause id="a" dur="500" alignTo="x" alignType="after"/>
<pause id="b" dur="900" alignTo="a" alignType="during"/><pause id="y" alignTo="b" alignType="metBy"/>"#;
    assert_eq!(
        Session::new().error(&of("Ada", actions)),
        "test.xml:3:34: no schedule for `a` (pause, 500 ms) and `b` (pause, 900 ms) can have `b` during `a` \
         (change or remove one of these relations or durations)"
    );
    assert_has(&Session::new().error(&of("Ada", r#"<pause id="a" alignTo="a" alignType="after"/>"#)), "`a` after `a`");
}

#[test]
fn the_longest_cycle_is_reported_briefly() {
    let link = |index: usize| format!(r#"<pause id="p{index}" alignTo="p{}" alignType="before"/>"#, (index + 1) % 5000);
    let error = Session::new().error(&of("Ada", &(0..5000).map(link).collect::<String>()));
    assert!(error.contains("and 4960 more") && error.len() < 4000, "{error}");
}

#[test]
fn on_error_drop_plays_the_rest() {
    let actions = r#"<pause id="a" dur="500"/><pause id="b" dur="900" alignTo="a" alignType="during"/>
        <animate id="c"><gesture refId="moonwalk"/></animate><pause id="e" dur="1" alignTo="c" alignType="after"/>
        <pause id="f" dur="1" alignTo="nothing" alignType="after"><align to="b" type="after"/></pause>
        </character><character refId="Nobody"><pause/>"#;
    let mut session = Session::new();
    let encoded = session.encode(&of("Ada", actions).replace("id=\"d\"", "onError=\"drop\""));
    assert_eq!(schedule(&encoded), "a 0+500, b 0+900, e 0+1, f 901+1");
    assert_eq!(session.warnings.len(), 5, "{:#?}", session.warnings);
    assert_has(&session.warnings[0], "`b` during `a` is dropped");
    assert!(session.send(&encoded.document.to_xml()).warnings.is_empty());
}

#[test]
fn on_error_drop_puts_any_number_of_clashing_speeches_in_turn() {
    let speeches: String = (0..40).map(|begin| format!(r#"<speak begin="{begin}">Hi.</speak>"#)).collect();
    let plan = Session::new().encode(&of("Ada", &speeches).replace("id=\"d\"", "onError=\"drop\"")).plan;
    assert!(plan.actions.len() == 40 && plan.actions.windows(2).all(|pair| pair[0].end_ms() == pair[1].begin_ms));
}

#[test]
fn a_given_schedule_overrules_the_relations() {
    let scheduled = |actions: &str, slots: &str| {
        of("Ada", actions).replace("</actions>", &format!("<schedule><par>{slots}</par></schedule></actions>"))
    };
    let actions = r#"<pause id="a" dur="5"/><animate id="b" alignTo="a" alignType="after"><gesture refId="wave"/></animate>
        <pause id="c" alignTo="b" alignType="metBy"/>"#;
    let slots = r#"<action refId="b" begin="7" dur="100"/><action refId="a" begin="50" dur="60"/>"#;
    assert_eq!(schedule(&Session::new().encode(&scheduled(actions, slots))), "a 50+60, b 7+100, c 107+1000");

    let mut session = Session::new();
    let cut = session
        .encode(&scheduled(r#"<speak id="s">Far too long.</speak>"#, r#"<action refId="s" begin="0" dur="250"/>"#));
    assert_has(&session.warnings[0], "cut it short");
    assert_eq!(speech(&cut, 0).sound.samples.len() as u32, speech(&cut, 0).sound.rate / 4);
    assert_has(&session.error(&scheduled("<pause/>", r#"<action refId="z" begin="0" dur="1"/>"#)), "no action `z`");
}

#[test]
fn nothing_ends_after_a_day() {
    let actions = r#"<pause id="a" dur="86000s"/><pause id="b" dur="86000s" alignTo="a" alignType="after"/>"#;
    assert_has(&Session::new().error(&of("Ada", actions)), "`b` would end past the limit of 24 hours");
}

#[test]
fn a_blow_lands_a_second_before_its_end_whatever_its_length() {
    let blow = |attributes: &str, ties: &str| {
        let push = format!(r#"<push id="p" target="Ben" begin="0" {attributes}>{ties}</push>"#);
        encode(&(push + r#"<pause id="hit" dur="1"><sync to="p:stroke"/></pause>"#)).plan.schedule.unwrap()
    };
    let late = blow("", r#"<sync point="stroke" offset="4s" type="notBefore"/>"#);
    assert_eq!(late.solve(&[Some(6000)]).unwrap().0[1].begin_ms, 5000);

    let hurried = blow(r#"pliant="true""#, r#"<sync point="end" offset="5s" type="notAfter"/>"#);
    assert_eq!(hurried.solve(&[Some(4500)]).unwrap().0[1].begin_ms, 3500);
    assert_has(&hurried.solve(&[Some(6000)]).unwrap_err()[0].message, "`p` (push, 6000 ms)");
}
