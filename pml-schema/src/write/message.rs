//! Writes `<message>`.

use crate::xml::Element;
use crate::{Chunk, Command, Keyword, Message, MessageItem, Timed, ViewerCommand};

pub(super) fn root(it: &Message) -> Element {
    Element::new("message").with_id(&it.id).with_children(it.items.iter().map(item))
}

fn item(item: &MessageItem) -> Element {
    match item {
        MessageItem::Command(it) => command(it),
        MessageItem::State(it) => Element::new("state")
            .with("type", it.kind)
            .with("refId", &it.document)
            .with("time", it.time)
            .with_some("spoken", it.spoken.as_ref())
            .with_some("spokenMs", it.spoken_ms)
            .with_text(it.reason.as_deref().unwrap_or_default()),
        MessageItem::Progress { document, point, time, word } => Element::new("progress")
            .with("refId", document)
            .with("point", point)
            .with("time", time)
            .with_some("word", word.as_ref()),
        MessageItem::Warning { document, text } => {
            Element::new("warning").with_some("refId", document.as_ref()).with_text(text)
        }
        MessageItem::Fact { ref_id, value } => Element::new("fact").with("refId", ref_id).with("value", value),
        MessageItem::Pong { time } => Element::new("pong").with("time", time),
        MessageItem::Chunk(it) => chunk(it),
    }
}

fn command(command: &Command) -> Element {
    let of_type = |word| Element::new("command").with("type", word);
    match command {
        Command::Start { document } => of_type("start").with("refId", document),
        Command::Stop { document, character } => {
            of_type("stop").with_some("refId", document.as_ref()).with_some("character", character.as_ref())
        }
        Command::Reset => of_type("reset"),
        Command::Hello { token, subscribe, stop_on_disconnect } => {
            let topics: Vec<&str> = subscribe.iter().map(|topic| topic.as_str()).collect();
            of_type("hello")
                .with_some("token", token.as_ref())
                .with_some("subscribe", (!topics.is_empty()).then(|| topics.join(" ")))
                .with_some("onDisconnect", stop_on_disconnect.then_some("stop"))
        }
        Command::Ping => of_type("ping"),
        Command::Viewer(ViewerCommand::Watch(it)) => of_type("watch")
            .with_some("picture", it.picture)
            .with_some("width", it.width)
            .with_some("height", it.height)
            .with_some("fps", it.fps)
            .with_some("count", it.count)
            .with_some("overlay", it.overlay)
            .with_some("sound", it.sound)
            .with_some("rate", it.rate)
            .with_some("channels", it.channels),
        Command::Viewer(ViewerCommand::More(count)) => of_type("more").with("count", count),
        Command::Viewer(ViewerCommand::Enter { control, value }) => {
            of_type("enter").with("refId", control).with("value", value)
        }
        Command::Viewer(ViewerCommand::Click([x, y])) => of_type("click").with("x", x).with("y", y),
    }
}

fn chunk(it: &Chunk) -> Element {
    let timed = |element: Element, it: &Timed| element.with("begin", it.begin).with("dur", it.dur);
    Element::new("chunk")
        .with("refId", &it.document)
        .with("action", &it.action)
        .with_flag("last", it.last)
        .with_speech(&it.parts())
        .with_children((!it.text.is_empty()).then(|| Element::new("text").with_speech(&it.text)))
        .with_children(it.words.iter().map(|it| timed(Element::new("word"), it).with_text(&it.name)))
        .with_children(it.visemes.iter().map(|it| timed(Element::new("viseme").with("refId", &it.name), it)))
}
