//! Plays the manual's XML examples, a page's in order, with any warning a failure.

use base64::Engine;
use serde_json::{Value, json};

use super::{Page, pages};
use crate::support::glb::Glb;
use crate::support::takes::{self, Style};
use crate::support::{Folder, Reply, repository};

const QUICK: &str = "--headless --strict --fps 5";
/// Its examples are the files of stories, which have their own tests below.
const STORIES: &str = "docs/stories.md";

/// An example's documents, and the lines of the replies that it shows. `→` begins what is sent, and `←` a reply.
fn dialogue(example: &str) -> (String, Vec<&str>) {
    let (mut sent, mut replies, mut is_reply) = (String::new(), Vec::new(), false);
    for line in example.lines() {
        is_reply = line.starts_with('←') || is_reply && !line.starts_with('→');
        let line = line.trim_start_matches(['←', '→']);
        if is_reply { replies.push(line.trim()) } else { sent += &format!("{line}\n") }
    }
    // An ellipsis stands for more sound: half a second of silence at 24 kHz.
    let sent = sent.replace("//…", &format!("//{}", "A".repeat(32_000)));
    let whole = match sent.trim_start() {
        part if part.starts_with("<character id=") => format!("<definitions>{sent}</definitions>"),
        part if part.starts_with("<character refId=") => format!(r#"<actions start="true">{sent}</actions>"#),
        _ => sent,
    };
    (whole, replies)
}

/// What a page's examples take to be on stage.
fn setting(page: &str) -> String {
    let things = match page {
        "docs/liveliness.md" => r#"<object id="Desk" src="builtin:desk" position="2 0 0"/>"#,
        "docs/locomotion.md" => concat!(
            r#"<character id="Ben" src="builtin:ben" position="0 0 2"/>"#,
            r#"<object id="cup" src="builtin:book" position="1 0 0"/>"#,
            r#"<object id="chair" src="builtin:chair" position="-1.5 0 0"/>"#,
        ),
        _ => "",
    };
    format!("<definitions>{things}</definitions>")
}

/// Writes a stand-in for each file of the reader's own that the page names.
fn furnish(folder: &Folder, page: &Page) {
    let copy = |path| std::fs::read(repository(path)).unwrap();
    let files: [(&str, &dyn Fn() -> Vec<u8>); 15] = [
        ("guest.glb", &|| oddly_named().bytes()),
        ("library.glb", &|| with_clip("Greeting").bytes()),
        ("dance.fbx", &|| with_clip("mixamo.com").bytes()),
        ("moves/Standing Greeting.fbx", &|| with_clip("mixamo.com").bytes()),
        ("Fox.glb", &|| with_clip("Survey").bytes()),
        ("cheer.vrma", &|| takes::vrma().into()),
        ("takes/01_01.bvh", &|| Style::PLAIN.bvh().into()),
        ("sunburn.png", &|| copy("characters/cast/ada/redHead.png")),
        ("logo.png", &|| copy("characters/cast/ada/tears.png")),
        ("hall.jpg", &|| copy("docs/images/studio.jpg")),
        ("chart.png", &|| copy("characters/cast/ada/tears.png")),
        ("goal.mp4", &|| copy("examples/quiz/goal.mp4")),
        ("mine.toml", &|| page.blocks_in("toml")[0].into()),
        ("tutor.toml", &|| page.blocks_in("toml")[0].into()),
        ("tutor.script", &|| Page::read("docs/scripts.md").blocks_in("text")[0].into()),
    ];
    let examples = page.blocks_in("xml").concat();
    for (name, contents) in files.into_iter().filter(|(name, _)| examples.contains(name.split('/').next().unwrap())) {
        folder.write(name, contents());
    }
}

fn oddly_named() -> Glb {
    let mut glb = Glb::ada();
    for (name, odd) in [("LeftHand", "Paw.L"), ("RightHand", "Paw.R")] {
        let node = glb.node(name).unwrap();
        glb.json["nodes"][node]["name"] = odd.into();
    }
    glb.rename_morphs(|name| Some(name.replace("viseme_aa", "Key 3").replace("cheekPuff", "Key 7")));
    glb
}

/// Ada, with a clip that turns her head for a second.
fn with_clip(name: &str) -> Glb {
    let mut glb = Glb::ada();
    let head = glb.node("Head").unwrap();
    let mut add = |list: &str, item: Value| {
        let list = glb.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    };
    let bytes = [0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.28, 0.0, 0.96].map(f32::to_le_bytes).concat();
    let uri = format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(&bytes));
    let buffer = add("buffers", json!({"uri": uri, "byteLength": bytes.len()}));
    let view = add("bufferViews", json!({"buffer": buffer, "byteLength": bytes.len()}));
    let [input, output] = [("SCALAR", 0), ("VEC4", 8)].map(|(kind, offset)| {
        add(
            "accessors",
            json!({"bufferView": view, "byteOffset": offset, "componentType": 5126, "type": kind, "count": 2}),
        )
    });
    let channel = json!({"sampler": 0, "target": {"node": head, "path": "rotation"}});
    glb.json["animations"] =
        json!([{"name": name, "samplers": [{"input": input, "output": output}], "channels": [channel]}]);
    glb
}

/// Says what went wrong.
fn play(page: &Page) -> Option<String> {
    let folder = Folder::new();
    furnish(folder.write("setting.xml", setting(&page.path)), page);
    let (mut files, mut shown) = (String::from("setting.xml"), Vec::new());
    for (number, (sent, replies)) in (1..).zip(page.blocks_in("xml").into_iter().map(dialogue)) {
        folder.write(&format!("example{number}.xml"), sent);
        files += &format!(" example{number}.xml");
        // The other replies are shortened, or come from what a user does.
        shown.extend(replies.into_iter().filter(|it| it.starts_with("<message") && !it.contains("<fact")));
    }
    let outcome = folder.run(&format!("play {files} {QUICK}"), "");
    let mut replies = outcome.stdout.lines().filter(|line| line.starts_with("<message")).map(Reply::parse);
    let unsent = shown.into_iter().find(|line| !replies.any(|reply| reply.summary == Reply::parse(line).summary));
    let is_sound = outcome.status == Some(0) && outcome.stderr.is_empty() && unsent.is_none();
    (!is_sound).then(|| format!("{}: {unsent:?}\n{}", page.path, outcome.stderr))
}

#[test]
fn every_example_plays() {
    let mut pages = pages();
    for page in &pages {
        let unmarked = page.blocks_in("").into_iter().find(|text| text.starts_with(['<', '→']));
        assert_eq!(unmarked, None, "{}: mark it as xml, or as text if it is not meant to play", page.path);
    }
    pages.retain(|page| page.path != STORIES && !page.blocks_in("xml").is_empty());
    assert!(pages.len() > 10);
    let faults: Vec<_> = pages.iter().filter_map(play).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Saves each part of `example` that begins with a comment as the file that the comment names.
pub(super) fn save(folder: &Folder, example: &str) {
    for (name, _) in example.split("<!-- ").filter_map(|part| part.split_once(" -->")) {
        let comment = format!("<!-- {name} -->");
        let contents = example.split(&comment).nth(1).and_then(|rest| rest.split("<!--").next()).unwrap();
        folder.write(name, comment + contents);
    }
}

#[test]
fn the_first_episode_is_acted_out_and_takes_the_other_parts() {
    let (page, folder) = (Page::read(STORIES), Folder::new());
    let [first, act, language, fearnot] = page.blocks_in("xml")[..] else { panic!("an example has no test") };
    save(&folder, first);
    let transcript = folder.run(&format!("story episode.xml {QUICK}"), "").succeeds().stdout;
    assert!(transcript.contains("Ada take(novel)") && transcript.contains("Ada read(novel)"), "{transcript}");

    let edit = |file: &str, from: &str, to: &str| {
        folder.write(file, String::from_utf8(folder.read(file)).unwrap().replace(from, &format!("{to}{from}")));
    };
    edit("episode.xml", "</Episode>", &format!("{act}{language}"));
    edit("episode.xml", "</Cast>", r#"<Character name="Ben" role="idler.xml"/>"#);
    folder.write("idler.xml", "<Character/>");
    edit("episode.xml", "<Properties>", r#"<Opening><Event subject="Ben" action="push" target="Ada"/></Opening>"#);
    let transcript = folder.run(&format!("story episode.xml {QUICK}"), "").succeeds().stdout;
    assert!(transcript.contains("Ben push(Ada)"), "{transcript}");

    // The corpus tests act this one out.
    let tested = std::fs::read_to_string(repository("player/planner/tests/data/fatima-episode.xml")).unwrap();
    assert!(tested.contains(fearnot));
}
