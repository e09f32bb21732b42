//! What actions do to menus, sliders and labels.

use crate::shared::{command, object};
use crate::support::Player;

const CONTROLS: &str = r#"<definitions>
  <menu id="m" title="Which?"><item value="a">First</item><item>Second</item></menu>
  <slider id="s" min="0" max="0,3" value="0.1" visible="false"/>
  <label id="l" value="Hello"/>
</definitions>"#;

/// Each control that shows after `step_ms`, as `id=value`.
fn shown(player: &mut Player, step_ms: f64) -> String {
    player.step(step_ms);
    Vec::from_iter(player.frame.controls.iter().map(|it| format!("{}={}", it.control.id, it.value))).join(" ")
}

#[test]
fn actions_show_hide_and_set_controls_at_their_times() {
    let mut player = Player::seeded(0, false);
    player.send(CONTROLS);
    assert_eq!(shown(&mut player, 0.0), "m= l=Hello");
    let body = r#"<show refId="S" begin="100"/><setValue refId="s" value="0,3" begin="500"/>
                  <setValue refId="m" value="Second" begin="500"/><hide begin="1000"/><hide refId="m" begin="3000"/>"#;
    player.send(&object("a", "l", body));
    assert_eq!(shown(&mut player, 499.0), "m= s=0.1 l=Hello");
    assert_eq!(shown(&mut player, 1.0), "m=Second s=0.3 l=Hello");
    assert_eq!(shown(&mut player, 1000.0), "m=Second s=0.3");

    player.send(&command(r#"type="stop""#));
    player.send(r#"<definitions><undefine refId="s"/><label id="l" value="New"/></definitions>"#);
    assert_eq!(shown(&mut player, 3000.0), "m=Second l=New", "a stopped document hides nothing");
    player.send(&command(r#"type="reset""#));
    assert_eq!(shown(&mut player, 0.0), "");
}

#[test]
fn a_value_that_a_control_cannot_take_fails_its_document() {
    let mut player = Player::seeded(0, false);
    player.send(CONTROLS);
    let gaze = r#"<actions><character refId="Ada"><animate><gesture refId="gaze" target="m"/></animate></character></actions>"#;
    for (document, cause) in [
        (object("a", "m", r#"<setValue refId="m" value="b"/>"#), "`m` has no item with the value `b`"),
        (object("a", "m", r#"<setValue refId="s" value="0.4"/>"#), "`s` takes a number from 0 to 0.3, not `0.4`"),
        (object("a", "m", r#"<setValue refId="s" value="NaN"/>"#), "not `NaN`"),
        (object("a", "m", r#"<setValue refId="x" value=""/>"#), "no control `x` is defined"),
        (object("a", "m", r#"<show refId="x"/>"#), "`x` is not defined as an image, a video or a control"),
        (object("a", "m", r#"<transform position="0 1 0"/>"#), "is not for `m`, which is a menu"),
        (object("a", "l", &format!(r#"<setValue refId="l" value="{}"/>"#, "é".repeat(2001))), "2000 characters"),
        (format!(r#"<definitions><menu id="m">{}</menu></definitions>"#, "<item>a</item>".repeat(201)), "200 items"),
        (gaze.into(), "`m` is a menu, which has no place on stage"),
    ] {
        let error = player.try_send(&document).unwrap_err();
        assert!(error.contains(cause), "expected {cause}: {error}");
    }
    assert_eq!(shown(&mut player, 100.0), "m= l=Hello");
}
