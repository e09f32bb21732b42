//! The player as a value: PML or BML in; frames, events and pictures out.

use image::RgbaImage;
use pml_bml::Feedback;
use pml_console::Error;
use pml_engines::files::Files;
use pml_messages::{Event, Frame, has_errors, join_errors};
use pml_render::{LookRequest, Quality};
use pml_runtime::{Client, Reply, Scheduler};
use pml_schema::Diagnostic;
use pml_stage::CharacterState;

use crate::capture::Capture;
use crate::cli::{Background, StageOptions, Switch};
use crate::painter::Painter;
use crate::player::Player;

/// The command line's options of the same names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    pub seed: u64,
    /// Folders of Piper voices. Without any, the embedded voices speak.
    pub voices: Vec<std::path::PathBuf>,
    /// How many pose a crowd, the caller's among them. The frames are the same with any number.
    pub threads: usize,
    pub still: bool,
    pub strict: bool,
    pub subtitles: bool,
    pub size: [u32; 2],
    /// sRGB from 0 to 1.
    pub background: Option<[f32; 3]>,
    /// No background at all: pictures have straight alpha.
    pub transparent: bool,
    pub quality: Option<Quality>,
    /// In bytes. `None` is half of the machine's memory. What pictures would take of the graphics adapter's counts too.
    pub memory_limit: Option<u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 0,
            voices: Vec::new(),
            threads: 1,
            still: false,
            strict: false,
            subtitles: true,
            size: [1280, 720],
            background: None,
            transparent: false,
            quality: None,
            memory_limit: None,
        }
    }
}

/// A player on virtual time, with no window or sound device and, unless asked, no thread. Only pictures need a graphics adapter.
///
/// ```
/// let mut session = pml_player::Session::new(Default::default())?;
/// session.send(r#"<actions start="true"><character refId="Ada"><speak><text>Hi.</text></speak></character></actions>"#)?;
/// while session.is_playing() {
///     let frame = session.step(1000.0 / 60.0);
///     assert_eq!(&*frame.instances[0].id, "Ada");
/// }
/// assert_eq!(session.events().last().unwrap().kind, pml_player::EventKind::Finished);
/// # Ok::<(), pml_player::Error>(())
/// ```
pub struct Session {
    settings: Settings,
    files: Files,
    client: Client,
    /// The client's replies that have been sorted and not taken.
    events: Vec<Event>,
    feedback: Vec<Feedback>,
    player: Player,
    painter: Option<Painter>,
}

impl Session {
    pub fn new(settings: Settings) -> Result<Self, Error> {
        let mut options = StageOptions::usual();
        options.headless = true;
        options.encoding.seed = settings.seed;
        options.encoding.voices.given = Some(settings.voices.clone());
        options.encoding.strict = settings.strict;
        options.encoding.memory_limit = settings.memory_limit;
        options.threads = Some(settings.threads);
        options.still = settings.still;
        options.subtitles = if settings.subtitles { Switch::On } else { Switch::Off };
        options.size = settings.size;
        options.look.background = Background::of(settings.background, settings.transparent);
        let scheduler = Scheduler::new(
            options.encoding.encoder_for(None, Some(settings.size), true)?,
            options.runtime(Default::default()),
        );
        let client = Client::connect(scheduler.hub());
        let mut player = Player::new(scheduler, None, Capture::default(), &options, false);
        player.stage.set_waits_for_sound(true);
        Ok(Self {
            settings,
            files: Files::default(),
            client,
            events: Vec::new(),
            feedback: Vec::new(),
            player,
            painter: None,
        })
    }

    /// Sends every document or BML block in `pml` now, as a client would, up to the first invalid one. Returns the warnings.
    /// Files are named relative to the working directory.
    pub fn send(&mut self, pml: &str) -> Result<Vec<Diagnostic>, Error> {
        let mut diagnostics = Vec::new();
        for entry in self.files.read_text("input", pml) {
            diagnostics.extend(self.client.submit(entry.reading, &entry.origin));
            self.player.schedule(self.player.frame.time_ms);
            if has_errors(&diagnostics) {
                return Err(Error::Failed(join_errors(&diagnostics)));
            }
        }
        Ok(diagnostics)
    }

    /// Moves the clock on by `step_ms`, which may be 0, and works out that frame.
    pub fn step(&mut self, step_ms: f64) -> &Frame {
        self.player.frame(self.player.frame.time_ms + step_ms.max(0.0), self.player.aspect);
        &self.player.frame
    }

    /// The last step's frame.
    pub fn frame(&self) -> &Frame {
        &self.player.frame
    }

    /// What the trace would say of each character in the last step's frame.
    pub fn characters(&self) -> impl Iterator<Item = CharacterState<'_>> {
        self.player.stage.characters()
    }

    /// Writes the last step's frame as a line of the trace.
    pub fn write_trace(&self, out: impl std::io::Write) -> std::io::Result<()> {
        self.player.stage.write_trace(out)
    }

    /// Takes the events so far.
    pub fn events(&mut self) -> impl Iterator<Item = Event> {
        self.sort_replies();
        self.events.drain(..)
    }

    /// Takes the feedback on BML blocks so far. Their states are among the events too.
    pub fn feedback(&mut self) -> impl Iterator<Item = Feedback> {
        self.sort_replies();
        self.feedback.drain(..)
    }

    fn sort_replies(&mut self) {
        for reply in self.client.replies.try_iter() {
            match reply {
                Reply::Event(event) => self.events.push(event),
                Reply::Block(event, feedback) => {
                    self.events.extend(event);
                    self.feedback.extend(feedback);
                }
                Reply::Settled => {}
            }
        }
    }

    /// Whether a started document has yet to end.
    pub fn is_playing(&self) -> bool {
        self.player.scheduler().is_some_and(|scheduler| scheduler.is_busy(self.client.id))
    }

    /// Draws the last step's frame.
    pub fn picture(&mut self) -> Result<RgbaImage, Error> {
        self.picture_from(self.player.frame.view)
    }

    /// About how much of the graphics adapter's memory the last picture's models, images and videos take, in bytes.
    #[doc(hidden)]
    pub fn graphics_bytes(&self) -> u64 {
        self.painter.as_ref().map_or(0, Painter::model_bytes)
    }

    /// Draws the last step's frame from a view of the caller's.
    pub fn picture_from(&mut self, view: pml_messages::View) -> Result<RgbaImage, Error> {
        let request = LookRequest { quality: self.settings.quality, ..LookRequest::default() };
        let painter = self.painter.get_or_insert_with(|| Painter::new(self.settings.size, request));
        self.player.await_videos()?;
        let own = std::mem::replace(&mut self.player.frame.view, view);
        let picture = painter.picture(&self.player.frame);
        self.player.frame.view = own;
        picture
    }
}
