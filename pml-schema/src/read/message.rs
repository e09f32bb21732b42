//! Reads `<message>`.

use super::fields::{Context, Fields};
use super::values::{self, clock, keyword, one_of, stream_time, whole};
use crate::xml::Element;
use crate::{Chunk, Command, Message, MessageItem, State, TextPart, ViewerCommand, Watch, limits};

/// The children of a chunk that time its sound.
const TIMINGS: [&str; 2] = ["word", "viseme"];
/// In one `count`.
const MOST_PICTURES: u32 = 1_000_000;

pub(super) fn read(context: &Context, root: &Element, id: String) -> Message {
    context.element(root, |f| {
        f.optional_name("id");
        let children = f.children(&["command", "state", "progress", "warning", "fact", "pong", "chunk"]);
        let items = children.into_iter().filter_map(|(name, child)| context.element(child, |f| item(name, f)));
        Message { id, items: items.collect() }
    })
}

fn item(element: &str, f: &mut Fields) -> Option<MessageItem> {
    let stage_time = |f: &mut Fields| f.optional("time", clock).unwrap_or(0);
    Some(match element {
        "command" => MessageItem::Command(command(f)?),
        "state" => MessageItem::State(State {
            document: f.name("refId").text,
            time: stage_time(f),
            reason: Some(f.text().trim().to_owned()).filter(|reason| !reason.is_empty()),
            spoken: f.string("spoken"),
            spoken_ms: f.optional("spokenMs", clock),
            kind: f.required("type", keyword)?,
        }),
        "progress" => MessageItem::Progress {
            document: f.name("refId").text,
            point: f.required_string("point"),
            time: stage_time(f),
            word: f.string("word"),
        },
        "warning" => MessageItem::Warning { document: f.optional("refId", values::id), text: f.text().trim().into() },
        "fact" => MessageItem::Fact { ref_id: f.name("refId").text, value: f.required_string("value") },
        "pong" => MessageItem::Pong { time: stage_time(f) },
        _ => MessageItem::Chunk(chunk(f)),
    })
}

fn command(f: &mut Fields) -> Option<Command> {
    let types = &["start", "stop", "reset", "hello", "ping", "watch", "more", "enter", "click"];
    let viewer = |command| Some(Command::Viewer(command));
    match f.required("type", one_of(types)) {
        Some("start") => Some(Command::Start { document: f.name("refId").text }),
        Some("stop") => Some(Command::Stop {
            document: f.optional("refId", values::id),
            character: f.optional("character", values::id),
        }),
        Some("hello") => {
            let topics = |list: &str| list.split([' ', ',']).filter(|word| !word.is_empty()).map(keyword).collect();
            Some(Command::Hello {
                token: f.string("token"),
                subscribe: f.optional("subscribe", topics).unwrap_or_default(),
                stop_on_disconnect: f.optional("onDisconnect", one_of(&["stop", "continue"])) == Some("stop"),
            })
        }
        Some("reset") => Some(Command::Reset),
        Some("watch") => viewer(ViewerCommand::Watch(watch(f))),
        Some("more") => viewer(ViewerCommand::More(f.optional("count", whole(0..=MOST_PICTURES)).unwrap_or(1))),
        Some("enter") => {
            viewer(ViewerCommand::Enter { control: f.name("refId").text, value: f.required_string("value") })
        }
        Some("click") => viewer(ViewerCommand::Click(
            ["x", "y"].map(|name| f.required(name, values::share(0.0..=1.0)).unwrap_or(0.0)),
        )),
        Some(_) => Some(Command::Ping),
        None => {
            // With no type to go by, any command's attributes may be right.
            for name in ["refId", "character", "token", "subscribe", "onDisconnect", "value", "x", "y"] {
                f.string(name);
            }
            watch(f);
            None
        }
    }
}

fn watch(f: &mut Fields) -> Watch {
    let it = Watch {
        picture: f.optional("picture", keyword),
        width: f.optional("width", whole(limits::LIVE_SIDE)),
        height: f.optional("height", whole(limits::LIVE_SIDE)),
        fps: f.optional("fps", values::double(1.0..=120.0)),
        count: f.optional("count", whole(0..=MOST_PICTURES)),
        overlay: f.optional("overlay", keyword),
        sound: f.optional("sound", keyword),
        rate: f.optional("rate", whole(8000..=96_000)),
        channels: f.optional("channels", whole(1..=2)),
    };
    // The client would wait in vain.
    for (format, details) in [("picture", &["width", "height", "fps"][..]), ("sound", &["rate", "channels"])] {
        if let Some(detail) = details.iter().find(|detail| f.has(detail) && !f.has(format)) {
            f.error(format!("`{detail}` needs `{format}`, which names the format"));
        }
    }
    it
}

fn chunk(f: &mut Fields) -> Chunk {
    let (document, action) = (f.name("refId").text, f.name("action").text);
    let mut it = Chunk { document, action, last: f.flag("last"), ..Chunk::default() };
    for part in super::ssml::content(f, &["text", "word", "viseme"]) {
        match part {
            TextPart::Words(words) => it.content.push_str(&words),
            markup => it.markup.push((it.content.len(), markup)),
        }
    }
    for child in f.element.elements().filter(|child| child.is("text")) {
        it.text.extend(f.context.element(child, |f| super::ssml::content(f, &[])));
    }
    for child in f.element.elements().filter(|child| TIMINGS.iter().any(|name| child.is(name))) {
        let list = if child.is("word") { &mut it.words } else { &mut it.visemes };
        list.push(f.context.element(child, |f| super::speech::timed(f, stream_time)));
    }
    it
}
