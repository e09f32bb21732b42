//! `affect`: AffectML without a stage, on virtual time.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::Args;
use image::{ImageFormat, RgbaImage};
use pml_alma::{Alma, Character, Presenter, TICK_MS};
use pml_console::{self as console, Error, Result};
use pml_engines::FileKind;
use pml_engines::files::{self, Files};
use pml_schema::affect::{Body, DisplayRules, Item, Mood, Output, Strength};
use pml_schema::{Diagnostic, Document, Keyword, limits};
use pml_ui::affect::{Course, plot};
use serde_json::{Map, Value, json};

use crate::output::{self, Kind};

/// How long a run goes on past its last input.
const TAIL_MS: u32 = 30_000;
/// More would make a picture too tall to open.
const PLOTTED_CHARACTERS: usize = 24;

#[derive(Args)]
pub(crate) struct Options {
    /// AffectML files, and for --pml display rules; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Run this long [default: 30 s past the last input]
    #[arg(long, value_name = "MS", value_parser = crate::cli::milliseconds)]
    duration: Option<u32>,
    /// Print an AffectOutput every 500 ms, one a line, in place of JSON
    #[arg(long)]
    xml: bool,
    /// Print the PML that the display rules make, one document a line, in place of JSON
    #[arg(long, conflicts_with = "xml")]
    pml: bool,
    /// Also draw each character's emotions and mood over time
    #[arg(long, value_name = "FILE.png")]
    plot: Option<PathBuf>,
    /// Make any warning a failure
    #[arg(long)]
    strict: bool,
}

impl Options {
    pub(super) fn claim_outputs(&self) -> Result<()> {
        let Some(path) = &self.plot else { return Ok(()) };
        if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("png")) {
            return Err(Error::Usage(format!("--plot {} must end in .png", path.display())));
        }
        output::claim(path, Kind::Png)
    }
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let (bodies, rules) = read(options)?;
    output::check()?;
    let mut alma = Alma::default();
    // Whatever the order of the files, the setting comes before what happens in it.
    bodies.iter().filter(|body| !matches!(body, Body::Input(_))).for_each(|body| alma.apply(body));
    if let Some(name) = bodies.iter().flat_map(Body::characters).find(|name| alma.admit(name).is_none()) {
        return Err(Error::Failed(format!("`{name}` is over the limit of {} characters", limits::FEELING_CHARACTERS)));
    }
    if alma.characters().next().is_none() {
        return Err(Error::Failed(
            "these files name no character: add an AffectDefinition, AffectInput or AffectScript".into(),
        ));
    }
    let mut items: Vec<Item> = bodies.into_iter().flat_map(items).collect();
    items.sort_by_key(|item| item.time_ms);
    let duration_ms = options.duration.unwrap_or(items.last().map_or(0, |item| item.time_ms) + TAIL_MS);

    let plotted = alma.characters().take(if options.plot.is_some() { PLOTTED_CHARACTERS } else { 0 });
    let mut courses: Vec<Course> =
        plotted.map(|it| Course { name: it.profile().name.clone(), samples: Vec::new() }).collect();
    let mut printer = Printer { options, rules, presenters: HashMap::new(), documents: 0 };
    let mut items = items.into_iter().peekable();
    for time_ms in (0..=duration_ms).step_by(TICK_MS as usize) {
        // What falls on a tick comes after it, as in the player.
        while let Some(item) = items.next_if(|item| item.time_ms < time_ms) {
            alma.play(&item);
        }
        if time_ms > 0 {
            alma.tick();
        }
        while let Some(item) = items.next_if(|item| item.time_ms == time_ms) {
            alma.play(&item);
        }
        courses
            .iter_mut()
            .zip(alma.characters())
            .for_each(|(course, it)| course.samples.push(crate::monitors::sample(it)));
        printer.print(&alma, time_ms)?;
    }
    if options.plot.is_some() && alma.characters().count() > courses.len() {
        log::warn!("the plot shows only the first {PLOTTED_CHARACTERS} characters");
    }
    options.plot.as_deref().map_or(Ok(()), |path| save_plot(path, &courses))
}

/// An input on its own is at time 0.
fn items(body: Body) -> Vec<Item> {
    match body {
        Body::Input(input) => vec![Item { time_ms: 0, input: Some(input), rules: Vec::new(), reset: None }],
        Body::Script(items) => items,
        _ => Vec::new(),
    }
}

/// Reports all that is wrong before anything runs.
fn read(options: &Options) -> Result<(Vec<Body>, DisplayRules)> {
    let (mut files, mut bodies, mut diagnostics) = (Files::default(), Vec::new(), Vec::new());
    let mut rules = DisplayRules::clone(pml_gesticon::display_rules());
    for path in &options.files {
        let bytes = files::load(path)?;
        let kind = FileKind::of(&files::name(path), &bytes);
        if matches!(kind, Ok(FileKind::DisplayRules)) {
            let (own, found) = DisplayRules::read(&files::name(path), &bytes);
            rules = own.unwrap_or_default().or(&rules);
            diagnostics.extend(found);
            continue;
        }
        for entry in files.read_as(kind, path, &bytes) {
            diagnostics.extend(entry.reading.diagnostics);
            match entry.reading.document {
                Some(Document::Affect(document)) => bodies.push(document.body),
                Some(other) => diagnostics.push(
                    Diagnostic::unplaced(format!("{}: `{}` is PML, not AffectML", files::name(path), other.id()))
                        .with_help("`play` takes both"),
                ),
                None => {}
            }
        }
    }

    console::report_all(diagnostics, options.strict).map(|()| (bodies, rules))
}

struct Printer<'a> {
    options: &'a Options,
    rules: DisplayRules,
    presenters: HashMap<String, Presenter>,
    documents: u64,
}

impl Printer<'_> {
    fn print(&mut self, alma: &Alma, time_ms: u32) -> Result<()> {
        match self.options {
            Options { pml: true, .. } => {
                alma.characters().try_for_each(|it| self.display(alma, &it.profile().name, time_ms))
            }
            _ if time_ms == 0 => Ok(()),
            Options { xml: true, .. } => {
                console::result(Output { time_ms: Some(time_ms.into()), ..alma.output() }.to_line())
            }
            _ => alma.characters().try_for_each(|character| console::result(line(character, time_ms))),
        }
    }

    fn display(&mut self, alma: &Alma, name: &str, time_ms: u32) -> Result<()> {
        let (presenter, id) =
            (self.presenters.entry(name.into()).or_default(), format!("alma::{}", self.documents + 1));
        let display = presenter.present(&id, name, alma.shown(name), &self.rules, time_ms.into());
        let Some(display) = display.filter(|it| it.actions.groups.iter().any(|group| !group.actions.is_empty())) else {
            return Ok(());
        };
        self.documents += 1;
        console::result(format_args!("<!-- {time_ms} ms --> {}", display.actions.to_line()))
    }
}

fn line(character: &Character, time_ms: u32) -> Value {
    let active = character.feelings().filter(|it| it.is_active());
    let mood = character.mood();
    json!({
        "t": time_ms,
        "character": character.profile().name,
        "mood": { "pad": mood, "word": Mood::of(mood).as_str(), "strength": Strength::of(mood).as_str() },
        "dominant": character.dominant().map_or("Undefined", |it| it.emotion.as_str()),
        "emotions": active.map(|it| (it.emotion.to_string(), it.intensity.into())).collect::<Map<_, _>>(),
    })
}

fn save_plot(path: &Path, courses: &[Course]) -> Result<()> {
    let ([width, height], rgba) = plot(courses, TICK_MS);
    output::save_picture(&RgbaImage::from_raw(width, height, rgba).unwrap_or_default(), path, ImageFormat::Png)
}
