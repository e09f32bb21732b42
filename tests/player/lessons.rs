//! `present`.

use crate::support::Folder;
use crate::support::media::colour_at;
use crate::support::trace::Trace;

const QUICK: &str = "--quality low --fps 10 --strict";

fn folder_with(page: &str) -> Folder {
    let folder = Folder::new();
    folder.write("in/a.md", page);
    folder.png("in/red.png", [16, 9], |_, _| [255, 0, 0, 255]).png("in/a blue.png", [12, 9], |_, _| [0, 0, 255, 255]);
    folder
}

/// What is shown and said, in order.
fn script(folder: &Folder) -> Vec<String> {
    let pml = folder.run("present in/a.md --pml", "").succeeds().stdout;
    let roots = pml_schema::xml::read("", pml.as_bytes()).into_iter().filter_map(|tree| tree.root);
    let mut lines = Vec::new();
    for child in roots.flat_map(|root| Vec::from_iter(root.elements().cloned())) {
        let value = |name| child.attribute(name).map(|it| it.value.rsplit('/').next().unwrap().to_owned());
        lines.extend(
            child
                .is("image")
                .then(|| ["title", "subtitle", "src"].into_iter().filter_map(value).collect::<Vec<_>>().join(" | ")),
        );
        let said = child.elements().filter(|it| it.is("speak")).flat_map(|it| it.elements()).map(|it| it.text());
        lines.extend(said.map(|text| format!("{}: {text}", value("refId").unwrap())));
    }
    lines
}

#[test]
fn headings_images_and_speakers_become_slides_and_speeches_however_the_page_is_saved() {
    let page = "---\ncharacter: mei\nauthor: Nobody\n---\n# Light\n## Part 1\nHello.\n\n![](red.png)\nA <2% & *so*.\n\n\
        **Ben:** Yes.\n\nStill me.\n## Next\nBefore it.\n\n![](<a blue.png>)\n# End\n";
    let expected = [
        "Light | Part 1",
        "Mei: Hello.",
        "red.png",
        "Mei: A <2% & *so*.",
        "Ben: Yes.\n\nStill me.",
        "a blue.png",
        "Ben: Before it.",
        "End",
    ];
    let folder = folder_with(page);
    assert_eq!(script(&folder), expected);
    let utf16: Vec<u8> =
        format!("\u{feff}{}", page.replace('\n', " \r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(script(folder.write("in/a.md", utf16)), expected);
    assert_eq!(script(folder.write("in/a.md", page.replace('\n', "\r"))), expected);
}

#[test]
fn the_printed_pml_plays_the_same_from_anywhere_and_the_presenter_turns_to_a_new_slide() {
    let folder = folder_with("![](red.png)\n![](a%20blue.png)\nHello.");
    folder.run(&format!("present in/a.md {QUICK} --size 160x90 --trace a.jsonl --shot 1000=a.png --shot 4000=b.png --record a.srt"), "").succeeds();
    assert_eq!(["a.png", "b.png"].map(|name| colour_at(&folder.picture(name), 0.3, 0.4)), ["red", "blue"]);
    assert!(String::from_utf8(folder.read("a.srt")).unwrap().contains("Hello."));
    let trace = Trace::parse(&folder.read("a.jsonl"));
    let aside =
        |time_ms| trace.at("Ada", time_ms).position("leftEye").z - trace.at("Ada", time_ms).position("rightEye").z;
    assert!(aside(2500.0).abs() < 0.025 && aside(3900.0) > 0.045, "{} {}", aside(2500.0), aside(3900.0));

    folder.write("out/a.xml", folder.run("present in/a.md --pml", "").succeeds().stdout);
    folder.run(&format!("play out/a.xml --headless {QUICK} --size 160x90 --shot 4000=c.png"), "").succeeds();
    assert!(folder.picture("b.png") == folder.picture("c.png"));
}

#[test]
fn in_no_layout_does_a_wide_gesture_cover_the_slide_or_leave_the_frame() {
    for (layout, size) in [
        ("beside", "240x135"),
        ("beside", "135x240"),
        ("corner", "240x135"),
        ("corner", "135x240"),
        ("slide", "240x135"),
    ] {
        let folder = folder_with(&format!(
            "---\nlayout: {layout}\ncharacter: Ben\nbackground: #000\n---\n![](red.png)\nSo, [welcome] welcome to you all."
        ));
        let shots = [0, 1700, 2100].map(|time| format!("--shot {time}={time}.png")).join(" ");
        folder
            .run(&format!("present in/a.md {QUICK} --size {size} --subtitles off --shadows off {shots}"), "")
            .succeeds();
        let pictures = [0, 1700, 2100].map(|time| folder.picture(&format!("{time}.png")));
        let reds = pictures.each_ref().map(|it| it.pixels().filter(|pixel| pixel.0 == [255, 0, 0, 255]).count());
        assert!(reds == [reds[0]; 3] && reds[0] > 6000, "{layout} {size}: {reds:?}");
        let is_at_edge = |it: &image::RgbaImage| {
            it.enumerate_pixels().any(|(x, _, pixel)| (x == 0 || x == it.width() - 1) && pixel[1] > 30)
        };
        assert!(!pictures.iter().any(is_at_edge), "{layout} {size}");
        assert_eq!(pictures[0].pixels().any(|pixel| pixel[1] > 100), layout != "slide");
    }
}

#[test]
fn a_fault_is_reported_with_its_line_before_anything_is_written() {
    for (page, cause, line) in [
        ("Hello.\n\n![](red.png)\n\n![](none.png)", "there is no file `none.png`", 5),
        ("Hello.\n![](a.md)", "not a readable image", 2),
        ("![](https://example.org/a.png)", "never the network", 1),
        ("---\nlayout: coner\n---\nHello.", "did you mean `corner`", 2),
        ("---\nvoice: builtin\nbackgound: red\n---\nHello.", "did you mean `background`", 3),
        ("---\ncharacter: Adda\n---\nHello.", "Adda", 2),
        ("---\n\nlighting: dark\n---\nHello.", "dramatic", 3),
    ] {
        let folder = folder_with(page);
        let outcome = folder.run("present in/a.md --record a.wav", "").fails(1, cause);
        assert!(
            outcome.stderr.contains(&format!("a.md:{line}:")) && !folder.path("a.partial.wav").exists(),
            "{}",
            outcome.stderr
        );
    }
    folder_with("Hello.\n![](none.png)").run("check in/a.md", "").fails(1, "a.md:2:");
    folder_with("Hello.").run("play in/a.md --headless", "").fails(1, "which `present` plays");
    folder_with(" \n").run("present in/a.md --pml", "").fails(1, "nothing to say or to show");
}

#[test]
fn a_pdfs_pages_are_slides() {
    let page = |contents| format!("<</Type/Page/Parent 2 0 R/MediaBox[0 0 160 90]/Contents {contents} 0 R>>");
    let fill = |colour| format!("<</Length 25>>stream\n{colour} rg 0 0 160 90 re f\nendstream");
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        "<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>>".into(),
        page(5),
        page(6),
        fill("1 0 0"),
        fill("0 0 1"),
    ];
    let body: String =
        (1..).zip(objects).map(|(number, object)| format!("{number} 0 obj\n{object}\nendobj\n")).collect();
    let folder = folder_with("---\nslides: deck.pdf\nlayout: slide\n---\n# One\n# Two\n");
    folder.write("in/deck.pdf", format!("%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n"));
    folder.run(&format!("present in/a.md {QUICK} --size 64x36 --shot 0=a.png --shot 3500=b.png"), "").succeeds();
    assert_eq!(["a.png", "b.png"].map(|name| colour_at(&folder.picture(name), 0.5, 0.5)), ["red", "blue"]);
    folder
        .write("in/a.md", "\n![](deck.pdf#page=3)")
        .run("present in/a.md --pml", "")
        .fails(1, "page 3 of `deck.pdf`: it has fewer pages");
}

#[test]
fn a_title_slide_shows_its_words_within_its_margins() {
    for title in ["Hi".into(), "A long title ".repeat(60), "W".repeat(300)] {
        let folder = folder_with(&format!("---\nlayout: slide\n---\n# {title}\n## Below"));
        folder.run(&format!("present in/a.md {QUICK} --size 320x180 --shot 0=a.png --duration 100"), "").succeeds();
        let picture = folder.picture("a.png");
        let ink = Vec::from_iter(
            picture
                .enumerate_pixels()
                .filter(|it| it.2[0] < 150 && (2..318).contains(&it.0) && (2..178).contains(&it.1)),
        );
        assert!(
            ink.len() > 60 && ink.iter().all(|(x, y, _)| (24..296).contains(x) && (12..168).contains(y)),
            "{title:.20}"
        );
    }
}
