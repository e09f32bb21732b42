//! Menus, sliders, text inputs and labels, without a window.

use image::RgbaImage;
use pml_player::{Quality, Session, Settings};

use crate::support::{Folder, difference};

fn session() -> Session {
    let mut settings = Settings::default();
    (settings.size, settings.background, settings.quality) = ([640, 360], Some([0.0, 1.0, 0.0]), Some(Quality::Low));
    Session::new(settings).unwrap()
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
