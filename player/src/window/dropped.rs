//! Files that are dropped on the window play as `play` would play them. A model is put on stage.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use pml_console::{self as console, Error, Result};
use pml_engines::files::{self, Entry, Files, GUEST};
use pml_engines::{Engine, FileKind, Playlist, Status};
use pml_runtime::{Client, Hub};
use pml_schema::xml::Element;
use winit::event::WindowEvent;

const ERROR_SHOWN: Duration = Duration::from_secs(8);

/// Clears the stage of what only fills the time, which is the demo.
pub(crate) type MakeWay = Arc<dyn Fn() + Send + Sync>;

#[derive(Default)]
pub(super) struct Dropped {
    make_way: Option<MakeWay>,
    is_hovering: bool,
    /// Since the last frame.
    paths: Vec<PathBuf>,
    /// Dropping the sender stops what the thread plays.
    playing: Option<(JoinHandle<Result<()>>, Sender<()>)>,
    error: Option<(String, Instant)>,
}

impl Dropped {
    pub fn new(make_way: Option<MakeWay>) -> Dropped {
        Dropped { make_way, ..Dropped::default() }
    }

    pub fn take(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::HoveredFile(_) => self.is_hovering = true,
            WindowEvent::HoveredFileCancelled => self.is_hovering = false,
            WindowEvent::DroppedFile(path) => {
                self.is_hovering = false;
                self.paths.push(path.clone());
            }
            _ => {}
        }
    }

    pub fn is_playing(&self) -> bool {
        self.playing.is_some() || !self.paths.is_empty()
    }

    /// Starts the files that have been dropped, in place of the last ones. It never waits.
    pub fn attend(&mut self, hub: &Hub) {
        let ended = self.playing.take_if(|(thread, _)| thread.is_finished());
        let mut outcome = ended.and_then(|(thread, _)| thread.join().ok()).unwrap_or(Ok(()));
        if !self.paths.is_empty() {
            let (paths, hub, make_way) = (std::mem::take(&mut self.paths), hub.clone(), self.make_way.clone());
            let (earlier, (alive, ended)) =
                (self.playing.take().map(|(thread, _)| thread), crossbeam_channel::bounded(0));
            let thread = console::spawn("dropped files", move || {
                earlier.map(JoinHandle::join);
                let entries = read(&paths)?;
                // A file that is no document at all leaves the demo playing.
                if entries
                    .first()
                    .is_some_and(|entry| entry.reading.document.is_some() || entry.reading.block.is_some())
                    && let Some(make_way) = make_way
                {
                    make_way();
                }
                play(Playlist::new(Client::connect(&hub), entries), &ended)
            });
            self.error = None;
            outcome = thread.map(|thread| self.playing = Some((thread, alive)));
        }
        if let Err(error) = outcome {
            console::report_error(&error);
            self.error = Some((error.to_string(), Instant::now()));
        }
    }

    /// What to tell the user, and whether it is bad news.
    pub fn notice(&self) -> Option<(&str, bool)> {
        let error = self.error.as_ref().filter(|(_, since)| since.elapsed() < ERROR_SHOWN);
        self.is_hovering.then_some(("Drop to play", false)).or(error.map(|(text, _)| (&**text, true)))
    }
}

fn read(paths: &[PathBuf]) -> Result<Vec<Entry>> {
    let (mut reader, mut entries) = (Files::default(), Vec::new());
    for path in paths {
        // A pipe or a device might never end.
        if path.exists() && !path.is_file() {
            return Err(Error::Failed(format!("{} is not a file", path.display())));
        }
        let bytes = files::load(path)?;
        let name = files::name(path);
        let unknown = format!("{name} is neither PML, BML, AffectML, a script nor a model");
        entries.extend(match FileKind::of(&name, &bytes) {
            Ok(FileKind::Motion) => reader.read_text(&name, &audition(path)?),
            Ok(FileKind::Model) => reader.read_text(&name, &introduction(path)?),
            Ok(FileKind::Unknown) => return Err(Error::Failed(unknown)),
            Err(cause) => return Err(Error::Failed(format!("{unknown}: {cause}"))),
            kind => reader.read_as(kind, path, &bytes),
        });
    }
    Ok(entries)
}

fn introduction(model: &Path) -> Result<String> {
    let definitions = files::define_guest(model)?;
    let greeting = r#"<speak gestures="auto"><text>Hello! This is how I look and move.</text></speak>"#;
    Ok(format!(
        r#"{definitions}<actions start="true" onError="drop"><character refId="{GUEST}">{greeting}</character></actions>"#
    ))
}

fn audition(motion: &Path) -> Result<String> {
    let clip = Element::new("multiPoses").with("id", "dropped").with("src", files::src(motion)?);
    let character = Element::new("character").with("id", GUEST).with("src", "builtin:ada").with_children([clip]);
    let definitions = Element::new("definitions").with_children([character]).to_line();
    let animate = r#"<animate><multiPoses refId="dropped"/></animate>"#;
    Ok(format!(r#"{definitions}<actions start="true"><character refId="{GUEST}">{animate}</character></actions>"#))
}

fn play(mut playlist: Playlist, ended: &Receiver<()>) -> Result<()> {
    // A playlist needs no clock.
    if !pml_engines::run_live(&mut playlist, || 0.0, ended, |status| status == Status::Running) {
        playlist.client.stop_all();
        return Ok(());
    }
    let first_error = playlist.first_error();
    Box::new(playlist).finish().map_err(|error| first_error.map_or(error, Error::Failed))
}
