//! Backgrounds, lighting and themes, the default composition, and targets on pictures.

use glam::{Vec3, vec3};
use image::RgbaImage;

use crate::support::media::colour_at;
use crate::support::{Folder, ada, define, difference, object};

const WHOLE: &str = r#"<character id="Ada"/><camera id="c" shot="full" lookAt="Ada"/>"#;
const FACE: &str = r#"<character id="Ada"/><camera id="c" shot="closeUp" lookAt="Ada"/>"#;

/// At 160 by 90, unless `options` give a size.
fn shots<const N: usize>(folder: &Folder, pml: &str, times: [u32; N], options: &str) -> [RgbaImage; N] {
    let shots = times.map(|time| format!("--shot {time}={time}.png")).join(" ");
    let size = if options.contains("--size") { "" } else { "--size 160x90" };
    folder.run(&format!("play - --headless --still --strict --quality low {size} {shots} {options}"), pml).succeeds();
    times.map(|time| folder.picture(&format!("{time}.png")))
}

/// Red, then green over the middle half, then blue.
fn stripes(folder: &Folder) {
    folder.png("stripes.png", [640, 180], |x, _| {
        [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]][(x as usize + 160) / 320]
    });
}

#[test]
fn a_background_fills_the_view_undistorted_keeps_the_shadows_and_is_changed_by_actions_and_cues() {
    let folder = Folder::new();
    stripes(&folder);
    let all =
        r##"<background id="photo" src="stripes.png"/><background id="brand" colour="#f2c14e" visible="false"/>"##;
    let changes = r#"<show refId="brand" begin="100"/><hide refId="brand" begin="200"/><pause dur="300"/>"#;
    let pml = define(&format!("{WHOLE}{all}"))
        + &object("a", "camera", changes)
        + &ada("b", "<speak><text>[hide photo] Gone.</text></speak>");
    let [photo, brand, again, gone] = shots(&folder, &pml, [0, 150, 250, 900], "--subtitles off");
    assert_eq!([0.03, 0.97].map(|x| colour_at(&photo, x, 0.2)), ["lime"; 2]);
    let is_shadow = |pixel: &&image::Rgba<u8>| pixel[0] < 230 && pixel[0] > 180 && pixel[2] < 80 && pixel[1] > 140;
    assert!(brand.get_pixel(3, 3).0 == [0xf2, 0xc1, 0x4e, 255] && brand.pixels().filter(is_shadow).count() > 15);
    assert!(again == photo && difference(&gone, &shots(&folder, &define(WHOLE), [0], "")[0]) < 0.02);

    let [wide] = shots(&folder, &define(WHOLE), [0], "--background stripes.png --size 320x90");
    assert_eq!([0.1, 0.35, 0.9].map(|x| colour_at(&wide, x, 0.2)), ["red", "lime", "blue"]);
    assert!(shots(&folder, &pml, [150], "--subtitles off --background stripes.png")[0] == brand);
    assert_eq!(colour_at(&shots(&folder, &pml, [150], "--background blue")[0], 0.1, 0.2), "blue");
}

#[test]
fn a_video_behind_the_stage_loops() {
    let folder = Folder::new();
    let [red, blue] = ["red", "blue"].map(|colour| format!("-f lavfi -i color={colour}:s=64x36:r=10:d=0.5"));
    folder.ffmpeg(&format!("{red} {blue} -filter_complex concat=n=2 -pix_fmt yuv420p loop.mp4"));
    let pictures = shots(&folder, &define(r#"<background id="b" src="loop.mp4"/>"#), [200, 800, 1200, 3800], "");
    assert_eq!(pictures.map(|it| colour_at(&it, 0.5, 0.5)), ["red", "blue", "red", "blue"]);
}

#[test]
fn each_room_and_each_look_is_another_and_the_studios_are_the_defaults() {
    let folder = Folder::new();
    let show = |element: &str, attribute: &str, values: &[&str]| {
        let hidden = |it: &&str| format!(r#"<{element} id="{it}" {attribute}{it}" visible="false"/>"#);
        let turns = (1..).zip(values).map(|(turn, it)| format!(r#"<show refId="{it}" begin="{}"/>"#, 100 * turn));
        define(&(FACE.to_owned() + &values.iter().map(hidden).collect::<String>()))
            + &object("a", "camera", &turns.collect::<String>())
    };
    let rooms = show("background", "src=\"builtin:", &["studio", "office", "library", "plain"]);
    let looks = show("lighting", "look=\"", &["studio", "soft", "flat", "daylight", "evening", "dramatic"]);
    let rooms = shots(&folder, &rooms, [0, 100, 200, 300, 400], "");
    let looks = shots(&folder, &looks, [0, 100, 200, 300, 400, 500, 600], "");
    for (pictures, least) in [(&rooms[..], 0.4), (&looks[..], 0.005)] {
        assert!(difference(&pictures[0], &pictures[1]) < 0.001);
        for (index, one) in pictures.iter().enumerate().skip(1) {
            assert!(pictures[index + 1..].iter().all(|other| difference(one, other) > least), "{index}");
        }
    }
}

#[test]
fn a_lamp_and_an_environment_light_the_face_from_their_side_in_their_colour() {
    let folder = Folder::new();
    folder.png("sky.png", [64, 32], |x, y| {
        if (50..56).contains(&x) && (10..16).contains(&y) { [0, 255, 0, 255] } else { [20, 20, 20, 255] }
    });
    let greens = |lighting: &str| {
        let [picture] = shots(&folder, &define(&format!("{FACE}{lighting}")), [0], "--background black");
        let green = |left| {
            picture.enumerate_pixels().filter(|(x, _, it)| (*x < 80) == left && it[1] > 90 && it[1] > it[0]).count()
        };
        [true, false].map(green)
    };
    let lamp = greens(r##"<lighting id="l" look="dramatic"><lamp type="key" yaw="-75" colour="#00ff00"/></lighting>"##);
    let map = greens(r#"<lighting id="l" environment="sky.png"/>"#);
    assert!(lamp[0] > 150 && lamp[0] > 2 * lamp[1] && map[1] > 150 && 2 * map[1] > 3 * map[0], "{lamp:?} {map:?}");
}

#[test]
fn a_theme_colours_sizes_and_places_controls_and_subtitles() {
    let folder = Folder::new();
    folder.write("own.ttf", std::fs::read("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf").unwrap());
    let draw = |attributes: &str| {
        let theme = format!(
            r##"<theme id="t" background="#f00" {attributes}><subtitles background="#00f" place="top"/></theme>"##
        );
        let pml =
            define(&(theme + r#"<menu id="m"><item>One</item></menu>"#)) + &ada("a", "<speak>Hello there.</speak>");
        let [picture] = shots(&folder, &pml, [400], "--background black --size 480x270");
        picture
    };
    let bounds = |picture: &RgbaImage, colour: [u8; 4]| {
        let places = picture.enumerate_pixels().filter(|it| it.2.0 == colour).map(|(x, y, _)| [x, y, x, y]);
        places.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]).unwrap()
    };
    let (usual, large) = (draw(""), draw(r#"size="2" place="bottomLeft""#));
    let [small, big] = [&usual, &large].map(|it| bounds(it, [255, 0, 0, 255]));
    assert!(
        small[0] > 300 && big[0] < 20 && big[3] > 250 && big[2] - big[0] > 19 * (small[2] - small[0]) / 10,
        "{small:?} {big:?}"
    );
    assert!(bounds(&usual, [0, 0, 255, 255])[3] < 40 && draw(r#"font="own.ttf""#) != usual);
}

#[test]
fn faulty_decor_fails_its_document_with_the_cause() {
    let folder = Folder::new();
    let font = std::fs::read("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf").unwrap();
    folder.write("cut.ttf", &font[..font.len() / 2]).write("text.png", "no picture");
    for (pml, cause) in [
        (r#"<background id="b"/>"#, "either a `src` or a `colour`"),
        (r#"<background id="b" src="builtin:ofice"/>"#, "did you mean `office`"),
        (r#"<background id="b" src="text.png"/>"#, "not a readable image"),
        (r#"<lighting id="l" environment="text.png"/>"#, "not a readable image"),
        (r#"<lighting id="l"><lamp type="key"/><lamp type="key"/></lighting>"#, "only one"),
        (r#"<theme id="t" font="cut.ttf"/>"#, "not a whole TrueType"),
        (r#"<theme id="t" accent="pink"/>"#, "no colour"),
        (r#"<target id="t" refId="chart" at="0.5 0.5"/>"#, "not defined as an image"),
        (r#"<target id="t" refId="chart" at="2 0.5"/>"#, "outside 0 to 1"),
    ] {
        folder.run("check -", &define(pml)).fails(1, cause);
    }
    folder.run("say Hi --headless --background none.png", "").fails(2, "cannot read none.png");
    folder.run("say Hi --headless --background text.png", "").fails(1, "not a readable image");
}

#[test]
fn by_default_the_whole_screen_shows_clear_of_everyone_in_either_shape() {
    let folder = Folder::new();
    folder.png("blue.png", [16, 9], |_, _| [0, 0, 255, 255]);
    for (prop, size, cast) in
        [("screen", "320x180", "Ada Ben Mei"), ("panel", "320x180", "Ben"), ("screen", "180x320", "Ben")]
    {
        let cast: String = cast.split(' ').map(|id| format!(r#"<character id="{id}"/>"#)).collect();
        let stage =
            define(&format!(r#"<object id="S" src="builtin:{prop}"/><image id="i" src="blue.png" refId="S"/>{cast}"#));
        let [picture] =
            shots(&folder, &(stage + &object("a", "i", "<show/>")), [0], &format!("--size {size} --background black"));
        let blue =
            Vec::from_iter(picture.enumerate_pixels().filter(|it| it.2.0 == [0, 0, 255, 255]).map(|(x, y, _)| [x, y]));
        let [left, top] = [0, 1].map(|axis| blue.iter().map(|it| it[axis]).min().unwrap());
        let [right, bottom] = [0, 1].map(|axis| blue.iter().map(|it| it[axis]).max().unwrap());
        let is_uncovered = blue.len() as u32 > (right - left) * (bottom - top) * 97 / 100;
        assert!(
            left > 1
                && top > 1
                && right < picture.width() - 2
                && is_uncovered
                && 10 * (right - left) > 3 * picture.width(),
            "{prop} {size}"
        );
    }
}

#[test]
fn a_place_on_a_picture_is_a_target_by_name_inline_and_in_a_cue() {
    let folder = Folder::new();
    folder.png("square.png", [8, 8], |_, _| [255; 4]);
    let stage = define(
        r#"<object id="S" src="builtin:screen" position="-1 1.5 1.5" rotation="0 180 0"/><character id="Ada"/>
        <target id="bar" refId="chart" at="100% 25%"/><image id="chart" src="square.png" refId="S"/>"#,
    ) + &object("s", "chart", "<show/>");
    let gaze = |target: &str| format!(r#"<animate dur="2000"><gesture refId="gaze" target="{target}"/></animate>"#);
    // The picture is 1.08 wide on a canvas of 1.92, and is seen from the other side.
    let place = vec3(-1.0 - 0.54, 1.5 + 0.27, 1.5);
    let cue = "<speak><text>[look at chart 1 0.25] That is the one which has grown the most.</text></speak>";
    for action in [gaze("bar"), gaze("chart 1 0,25"), gaze("S 1 0.25"), cue.into()] {
        folder
            .run("play - --headless --still --strict --trace t --fps 10", &(stage.clone() + &ada("a", &action)))
            .succeeds();
        let frames = String::from_utf8(folder.read("t")).unwrap();
        let frame: serde_json::Value = serde_json::from_str(frames.lines().nth(13).unwrap()).unwrap();
        let ray: [f32; 6] = serde_json::from_value(frame["characters"]["Ada"]["gaze"].clone()).unwrap();
        let off = (place - Vec3::from_slice(&ray)).angle_between(Vec3::from_slice(&ray[3..])).to_degrees();
        assert!(off < 2.0, "{action}: {off}");
    }
}
