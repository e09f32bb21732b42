//! Menus, sliders, text inputs and labels, without a window.

use image::RgbaImage;
use pml_player::{Quality, Session, Settings};

use crate::support::{Folder, command, difference};

const CONTROLS: &str = r#"<definitions>
  <menu id="m" title="Which?"><item value="a">First</item><item>Second</item></menu>
  <slider id="s" min="0" max="0,3" value="0.1" visible="false"/>
  <label id="l" value="Hello"/>
</definitions>"#;

fn session() -> Session {
    let mut settings = Settings::default();
    (settings.size, settings.background, settings.quality) = ([640, 360], Some([0.0, 1.0, 0.0]), Some(Quality::Low));
    Session::new(settings).unwrap()
}

fn actions(object: &str, body: &str) -> String {
    format!(r#"<actions start="true"><object refId="{object}">{body}</object></actions>"#)
}

/// Each control that shows after `step_ms`, as `id=value`.
fn shown(session: &mut Session, step_ms: f64) -> String {
    Vec::from_iter(session.step(step_ms).controls.iter().map(|it| format!("{}={}", it.control.id, it.value))).join(" ")
}

fn picture(definitions: &str) -> RgbaImage {
    let mut session = session();
    session.send(&format!("<definitions>{definitions}</definitions>")).unwrap();
    session.step(0.0);
    session.picture().unwrap()
}

/// The left, top, right and bottom of all that is not green.
fn bounds(picture: &RgbaImage) -> [u32; 4] {
    let marks = picture.enumerate_pixels().filter(|(.., pixel)| pixel.0 != [0, 255, 0, 255]);
    let places = marks.map(|(x, y, _)| [x, y, x + 1, y + 1]);
    places.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]).unwrap()
}

#[test]
fn actions_show_hide_and_set_controls_at_their_times() {
    let mut session = session();
    session.send(CONTROLS).unwrap();
    assert_eq!(shown(&mut session, 0.0), "m= l=Hello");
    let body = r#"<show refId="S" begin="100"/><setValue refId="s" value="0,3" begin="500"/>
                  <setValue refId="m" value="Second" begin="500"/><hide begin="1000"/><hide refId="m" begin="3000"/>"#;
    session.send(&actions("l", body)).unwrap();
    assert_eq!(shown(&mut session, 499.0), "m= s=0.1 l=Hello");
    assert_eq!(shown(&mut session, 1.0), "m=Second s=0.3 l=Hello");
    assert_eq!(shown(&mut session, 1000.0), "m=Second s=0.3");

    session.send(&command(r#"type="stop""#)).unwrap();
    session.send(r#"<definitions><undefine refId="s"/><label id="l" value="New"/></definitions>"#).unwrap();
    assert_eq!(shown(&mut session, 3000.0), "m=Second l=New", "a stopped document hides nothing");
    session.send(&command(r#"type="reset""#)).unwrap();
    assert_eq!(shown(&mut session, 0.0), "");
}

#[test]
fn a_value_that_a_control_cannot_take_fails_its_document() {
    let mut session = session();
    session.send(CONTROLS).unwrap();
    let gaze = r#"<actions><character refId="Ada"><animate><gesture refId="gaze" target="m"/></animate></character></actions>"#;
    for (document, cause) in [
        (actions("m", r#"<setValue refId="m" value="b"/>"#), "`m` has no item with the value `b`"),
        (actions("m", r#"<setValue refId="s" value="0.4"/>"#), "`s` takes a number from 0 to 0.3, not `0.4`"),
        (actions("m", r#"<setValue refId="s" value="NaN"/>"#), "not `NaN`"),
        (actions("m", r#"<setValue refId="x" value=""/>"#), "no control `x` is defined"),
        (actions("m", r#"<show refId="x"/>"#), "`x` is not defined as an image, a video or a control"),
        (actions("m", r#"<transform position="0 1 0"/>"#), "is not for `m`, which is a menu"),
        (actions("l", &format!(r#"<setValue refId="l" value="{}"/>"#, "é".repeat(2001))), "2000 characters"),
        (format!(r#"<definitions><menu id="m">{}</menu></definitions>"#, "<item>a</item>".repeat(201)), "200 items"),
        (gaze.into(), "`m` is a menu, which has no place on stage"),
    ] {
        let error = session.send(&document).unwrap_err().to_string();
        assert!(error.contains(cause), "expected {cause}: {error}");
    }
    assert_eq!(shown(&mut session, 100.0), "m= l=Hello");
}

#[test]
fn a_shot_shows_each_control_in_its_place() {
    let folder = Folder::new();
    for (control, is_placed) in [
        (
            r#"<menu id="c"><item>One</item></menu>"#,
            (|[left, top, ..]| left > 400 && top > 100) as fn([u32; 4]) -> bool,
        ),
        (r#"<slider id="c" place="bottomLeft"/>"#, |[_, top, right, _]| right < 240 && top > 260),
        (r#"<textInput id="c"/>"#, |[left, top, right, _]| (left + right).abs_diff(640) < 3 && top > 260),
        (r#"<label id="c" title="Score"/>"#, |[.., right, bottom]| right < 120 && bottom < 60),
    ] {
        let arguments = "play - --headless --size 640x360 --quality low --background green --shot 0=a.png";
        folder.run(arguments, &format!("<definitions>{control}</definitions>")).succeeds();
        let bounds = bounds(&folder.picture("a.png"));
        assert!(is_placed(bounds), "{control} is at {bounds:?}");
    }
}

#[test]
fn too_much_to_show_stays_inside_the_picture() {
    let items = format!("<item>{}</item>", "Words and words. ".repeat(9)).repeat(200);
    let long = "x".repeat(2000);
    let controls =
        format!(r#"<menu id="m">{items}</menu><label id="l" value="{long}"/><textInput id="t" value="{long}"/>"#);
    let [left, top, right, bottom] = bounds(&picture(&controls));
    assert!(left > 5 && top > 5 && right < 635 && bottom < 355, "{left} {top} {right} {bottom}");
}

/// A character that no font has is drawn as a box, the same for all. Hebrew and Arabic need a system font: DejaVu will do.
#[test]
fn accents_and_other_scripts_are_drawn_and_markup_stays_text() {
    let label = |text: &str| picture(&format!(r#"<label id="l" value="{text}"/>"#));
    for [one, other] in [["ẵỹőł", "ḃșṡă"], ["Ωμέγ", "Ёжик"], ["שלום", "תודה"], ["سلام", "شكرا"]]
    {
        assert!(difference(&label(one), &label(other)) > 0.0002, "{one} looks like {other}");
    }
    let width = |text: &str| bounds(&label(text))[2];
    assert!(width("&lt;b>bold&lt;/b>") > width("**bold**") && width("**bold**") > width("bold") + 10);
}
