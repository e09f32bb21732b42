//! The bundled demo, which needs nothing but the binary.

use pml_console::{Context, Error, Result};
use pml_encoder::Origin;
use pml_engines::files::{Entry, Files};
use pml_messages::{Event, EventKind};
use pml_runtime::{Client, Hub, Reply};
use pml_schema::xml::Element;
use tempfile::TempDir;

const DEMO: &str = include_str!("../../../examples/demo.xml");
const MEDIA: [(&str, &[u8]); 4] = [
    ("kick.mp4", include_bytes!("../../../examples/quiz/kick.mp4")),
    ("goal.mp4", include_bytes!("../../../examples/quiz/goal.mp4")),
    ("kick.jpg", include_bytes!("../../../examples/quiz/kick.jpg")),
    ("goal.jpg", include_bytes!("../../../examples/quiz/goal.jpg")),
];
/// The text input that the demo ends with.
const LINE: &str = "demo::line";

/// The demo's media as files, which is what ffmpeg reads. They last as long as this does.
pub(super) struct Demo(TempDir);

impl Demo {
    pub fn unpack() -> Result<Self> {
        let unpack = || {
            let folder = tempfile::Builder::new().prefix("pml-player-").tempdir()?;
            std::fs::create_dir(folder.path().join("quiz"))?;
            MEDIA.iter().try_for_each(|(name, bytes)| std::fs::write(folder.path().join("quiz").join(name), bytes))?;
            Ok::<_, std::io::Error>(Self(folder))
        };
        unpack().context("cannot put the demo's clips in a temporary folder")
    }

    /// Sets the stage, and returns the documents that are still to be played. Stills stand in for clips that do not play.
    pub fn begin(&self, hub: &Hub) -> Result<Vec<Entry>> {
        let read = |text: &str| Files::default().read(&self.0.path().join("demo.xml"), text.as_bytes());
        let (mut entries, mut client) = (read(DEMO), Client::connect(hub));
        let stage = entries.remove(0);
        let Some(error) = client.submit(stage.reading, &stage.origin).into_iter().find(|it| it.is_error()) else {
            return Ok(entries);
        };
        if client.is_strict() {
            return Err(Error::Failed(error.message));
        }
        log::warn!("the demo shows stills in place of its clips: {}", error.message);
        Ok(read(&DEMO.replace("<video ", "<image ").replace(".mp4", ".jpg").replace("<startVideo ", "<show ")))
    }
}

/// Has Ada say whatever is typed in, until the player ends.
pub(super) fn repeat_lines(mut client: Client) {
    let mut reader = pml_schema::Reader::default();
    for reply in client.replies.clone() {
        if let Reply::Event(Event { kind: EventKind::Fact { name, value }, .. }) = reply
            && name == LINE
        {
            let speak =
                Element::new("speak").with("gestures", "auto").with_children([Element::new("text").with_text(&value)]);
            let groups = [
                Element::new("object").with("refId", "camera").with_children([camera("onHost")]),
                Element::new("character").with("refId", "Ada").with_children([speak]),
            ];
            let actions = Element::new("actions").with("start", "true").with("mode", "replace").with_children(groups);
            for reading in reader.read_text(LINE, &actions.to_line()) {
                client.submit(reading, &Origin::folder("."));
            }
        }
    }
}

fn camera(name: &str) -> Element {
    Element::new("setCamera").with("refId", name).with("dur", 900)
}
