//! `gesticon`: lists the entries, or draws them.

pub(super) mod prompt;
mod sheet;

use std::path::{Path, PathBuf};

use clap::Args;
use image::{DynamicImage, ImageFormat};
use pml_console::{self as console, Context, Result};
use pml_gesticon::{Entry, Gesticon, Source, Usage};
use pml_schema::Diagnostic;
use pml_schema::xml::Element;
use serde_json::json;

use crate::output::{self, Kind};

#[derive(Args)]
pub(crate) struct Options {
    /// List the entries as JSON
    #[arg(long, conflicts_with = "sheet")]
    json: bool,
    /// Print a paragraph for a language model's system prompt, which teaches it the cues
    #[arg(long, conflicts_with_all = ["json", "sheet"])]
    prompt: bool,
    /// Add the entries of your own gesticon file
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// Draw these entries or files of clips, each as a strip of frames
    #[arg(long, value_name = "NAME", num_args = 1.., requires = "out")]
    sheet: Vec<String>,
    /// The PNG or JPEG file to draw the sheet in
    #[arg(long, value_name = "FILE", requires = "sheet")]
    out: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Sheets")]
    layout: sheet::Layout,
}

impl Options {
    pub(super) fn claim_outputs(&self) -> Result<()> {
        self.out.iter().try_for_each(|path| output::claim(path, format(path).1))
    }
}

fn format(path: &Path) -> (ImageFormat, Kind) {
    match ImageFormat::from_path(path) {
        Ok(ImageFormat::Jpeg) => (ImageFormat::Jpeg, Kind::Jpeg),
        _ => (ImageFormat::Png, Kind::Png),
    }
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let gesticon = options.file.as_deref().map_or_else(|| Ok(Gesticon::bundled().clone()), extended)?;
    if let Some(out) = &options.out {
        let (mut entries, mut clips) = (Vec::new(), Vec::new());
        for name in &options.sheet {
            let known = gesticon.get(name).or_else(|| gesticon.by_alias(name));
            entries.push(known.cloned().map_or_else(|| clip_entry(&gesticon, name, &mut clips), Ok)?);
        }
        output::check()?;
        let sheet = sheet::draw(&entries, clips, options.file.as_deref(), &options.layout)?;
        return output::save_picture(&DynamicImage::from(sheet).into_rgb8(), out, format(out).0);
    }
    if options.prompt {
        return console::result(prompt::paragraph(&gesticon));
    }
    if options.json {
        let entries: serde_json::Value = gesticon.entries().iter().map(describe).collect();
        return console::result(format_args!("{entries:#}"));
    }
    let width = gesticon.entries().iter().map(|entry| entry.name.chars().count()).max().unwrap_or(0);
    gesticon.entries().iter().try_for_each(|entry| {
        let dur = entry.duration_ms().map_or("clip".into(), |ms| format!("{ms} ms"));
        let functions =
            if entry.functions.is_empty() { String::new() } else { format!(" [{}]", entry.functions.join(", ")) };
        console::result(format_args!(
            "{:width$}  {:7}  {dur:>8}  {}{functions}",
            entry.name,
            entry.usage.name(),
            entry.meaning
        ))
    })
}

fn extended(file: &Path) -> Result<Gesticon> {
    let bytes = pml_engines::files::read(file).context(format_args!("cannot read {}", file.display()))?;
    Gesticon::bundled()
        .extended_from_bytes(&file.display().to_string(), &bytes)
        .map_err(|diagnostics| console::report_failure(&diagnostics))
}

/// An entry for a name that is a file of clips. Adds its definition to `clips`.
fn clip_entry(gesticon: &Gesticon, name: &str, clips: &mut Vec<Element>) -> Result<Entry> {
    if !name.contains(['.', '/', '\\']) {
        let names = gesticon.entries().iter().map(|entry| entry.name.as_str());
        return Err(console::report_failure(&[
            Diagnostic::unplaced(format!("the gesticon has no entry `{name}`")).suggesting(name, names)
        ]));
    }
    let src = pml_engines::files::clip_src(name.as_ref())?;
    let name = Path::new(name).file_name().map_or(name.into(), |name| name.to_string_lossy().into_owned());
    clips.push(Element::new("multiPoses").with("id", &name).with("src", &src));
    let (aliases, meaning, functions, cues, track) = Default::default();
    Ok(Entry { name, aliases, usage: Usage::Gesture, meaning, functions, cues, track, source: Source::Clip(src) })
}

fn describe(entry: &Entry) -> serde_json::Value {
    json!({
        "name": entry.name,
        "aliases": entry.aliases,
        "kind": entry.kind(),
        "use": entry.usage.name(),
        "dur": entry.duration_ms(),
        "meaning": entry.meaning,
        "functions": entry.functions,
        "cues": entry.cues,
    })
}
