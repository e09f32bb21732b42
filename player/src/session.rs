//! The player as a value: PML or BML in; frames, events and pictures out.

use image::RgbaImage;
use pml_bml::Feedback;
use pml_model::{Event, Frame};
use pml_render::{Quality, Wishes};
use pml_schema::Diagnostic;
use pml_stage::{CharacterState, Stage};

use crate::cli::EncodingOptions;
use crate::conductor::{Conductor, Input, Reply};
use crate::crew::Helpers;
use crate::error::Error;
use crate::files::Files;
use crate::hub::Client;
use crate::painter::Painter;
use crate::projector::Projector;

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
    conductor: Conductor,
    stage: Stage,
    frame: Frame,
    painter: Option<Painter>,
    projector: Projector,
}

impl Session {
    pub fn new(settings: Settings) -> Result<Self, Error> {
        let voices = crate::commands::voices::Folders { given: Some(settings.voices.clone()) };
        let encoding = EncodingOptions {
            voice: None,
            voices,
            seed: settings.seed,
            strict: settings.strict,
            memory_limit: settings.memory_limit,
        };
        let (hub, mut conductor) = encoding.hub(true)?;
        conductor.liveliness.set_up(settings.seed, settings.still);
        Ok(Self {
            files: Files::default(),
            client: hub.connect(),
            events: Vec::new(),
            feedback: Vec::new(),
            conductor,
            stage: Stage::new(settings.seed, settings.still).with_crew(Helpers::new(settings.threads)),
            frame: Frame { background: settings.background, ..Frame::default() },
            painter: None,
            projector: Projector::new(settings.size),
            settings,
        })
    }

    /// Sends every document or BML block in `pml` now, as a client would, up to the first invalid one. Returns the warnings.
    /// Files are named relative to the working directory.
    pub fn send(&mut self, pml: &str) -> Result<Vec<Diagnostic>, Error> {
        let mut diagnostics = Vec::new();
        for entry in self.files.read_text("input", pml) {
            diagnostics.extend(self.client.submit(entry.reading, &entry.origin));
            self.conductor.tick(self.frame.time_ms, 0.0, usize::MAX);
            let errors: Vec<_> = diagnostics.iter().filter(|it| it.is_error()).map(Diagnostic::to_string).collect();
            if !errors.is_empty() {
                return Err(Error::Failed(errors.join("\n")));
            }
        }
        Ok(diagnostics)
    }

    /// Moves the clock on by `step_ms`, which may be 0, and works out that frame.
    pub fn step(&mut self, step_ms: f64) -> &Frame {
        let now_ms = self.frame.time_ms + step_ms.max(0.0);
        self.conductor.tick(now_ms, 0.0, usize::MAX);
        self.conductor.timeline.drain_directions().for_each(|direction| self.stage.direct(direction));
        let [width, height] = self.settings.size;
        self.stage.step(now_ms, width as f32 / height.max(1) as f32, &mut self.frame);
        self.stage.take_faults().for_each(|element| self.conductor.hub.tell(Input::Fault(element)));
        self.projector.forget_ended(&self.frame);
        if !self.settings.subtitles {
            self.frame.subtitles.clear();
        }
        &self.frame
    }

    /// The last step's frame.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// What the trace would say of each character in the last step's frame.
    pub fn characters(&self) -> impl Iterator<Item = CharacterState<'_>> {
        self.stage.characters()
    }

    /// Writes the last step's frame as a line of the trace.
    pub fn write_trace(&self, out: impl std::io::Write) -> std::io::Result<()> {
        self.stage.write_trace(out)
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
        self.conductor.timeline.is_busy(self.client.id)
    }

    /// Draws the last step's frame.
    pub fn picture(&mut self) -> Result<RgbaImage, Error> {
        self.picture_from(self.frame.view)
    }

    /// About how much of the graphics adapter's memory the last picture's models, images and videos take, in bytes.
    #[doc(hidden)]
    pub fn graphics_bytes(&self) -> u64 {
        self.painter.as_ref().map_or(0, |painter| painter.renderer.model_bytes())
    }

    /// Draws the last step's frame from a view of the caller's.
    pub fn picture_from(&mut self, view: pml_model::View) -> Result<RgbaImage, Error> {
        let painter = match &mut self.painter {
            Some(painter) => painter,
            none => none.insert(Painter::new(
                self.settings.size,
                Wishes { quality: self.settings.quality, ..Wishes::default() },
            )?),
        };
        self.projector.project(&mut self.frame, true)?;
        let own = std::mem::replace(&mut self.frame.view, view);
        let picture = painter.picture(&self.frame);
        self.frame.view = own;
        picture
    }
}
