//! `say`: one speech or clip, without a document.

use std::path::{Path, PathBuf};

use clap::Args;
use pml_characters::cast::Member;
use pml_console::{Error, Result};
use pml_engines::files::{self, Files};
use pml_schema::Source;
use pml_schema::xml::Element;

use crate::cli::StageOptions;

#[derive(Args)]
pub(crate) struct Options {
    /// What to say; - reads it from standard input
    #[arg(required_unless_present_any = ["audio", "clip"])]
    text: Vec<String>,
    /// A recording to play in place of the voice; a text then gives its words
    #[arg(long, value_name = "FILE")]
    audio: Option<PathBuf>,
    /// Who speaks: Ada, Ben, Mei, Rosa, Omar, Lily or Sam
    #[arg(long, value_name = "NAME", default_value = "Ada")]
    character: String,
    /// A glTF, GLB, VRM or FBX avatar that speaks in place of the bundled cast
    #[arg(long, value_name = "FILE", conflicts_with = "character")]
    model: Option<PathBuf>,
    /// A clip to play, as FILE or FILE#NAME; or a folder of clips, for the text's cues
    #[arg(long, value_name = "FILE")]
    clip: Option<PathBuf>,
    /// The text's language, such as de or pt-BR; a voice that speaks it is chosen
    #[arg(long, value_name = "TAG")]
    lang: Option<String>,
    #[command(flatten)]
    pub stage: StageOptions,
}

pub(super) fn run(options: &Options) -> Result<()> {
    let Some(member) = Member::from_name(options.character.trim()) else {
        let (given, names) = (&options.character, Member::ALL.map(Member::name).join(", "));
        return Err(Error::Usage(format!("--character {given} is not one of the bundled cast: {names}")));
    };
    let speaker = if options.model.is_some() { files::GUEST } else { member.name() };
    let src = options.model.as_deref().map(files::src).transpose()?;
    let mut character = Element::new("character").with("id", speaker).with_some("src", src);
    let (mut camera, mut actions) = (None, Vec::new());
    match options.clip.as_deref() {
        Some(folder) if folder.is_dir() && options.text.is_empty() => {
            return Err(Error::Usage(format!(
                "{} is a folder: give a text with cues that name its files",
                folder.display()
            )));
        }
        Some(folder) if folder.is_dir() => {
            character = character.with_children([Element::new("clips").with("src", files::src(folder)?)]);
        }
        Some(clip) => {
            let pose = Element::new("multiPoses").with("id", "clip").with("src", files::clip_src(clip)?);
            character = character.with_children([pose]);
            camera = Some(Element::new("camera").with("id", "whole").with("shot", "full").with("lookAt", speaker));
            actions.push(Element::new("animate").with_children([Element::new("gesture").with("refId", "clip")]));
        }
        None => {}
    }
    if !options.text.is_empty() || options.audio.is_some() {
        actions.push(speech(options, actions.is_empty())?);
    }
    let definitions = Element::new("definitions").with_children([character].into_iter().chain(camera));
    let is_defined = options.model.is_some() || options.clip.is_some();
    let definitions = if is_defined { definitions.to_line() } else { String::new() };
    let group = Element::new("character").with("refId", speaker).with_children(actions);
    let actions = Element::new("actions").with("id", "say").with("start", "true").with_children([group]);
    let entries = Files::default().read_text("say", &(definitions + &actions.to_line()));
    super::play::play_from(|_| Ok(entries), &options.stage, false)
}

fn speech(options: &Options, has_gestures: bool) -> Result<Element> {
    let text = match options.text.join(" ").as_str() {
        "-" => Source::decode("standard input", &files::load("-".as_ref())?)?.text().to_owned(),
        text => refuse_file_name(text).map(|()| text.to_owned())?,
    };
    let text = pml_engines::printable(&text.replace('\r', ""));
    let speak = Element::new("speak").with_some("gestures", has_gestures.then_some("auto"));
    let text = (options.audio.is_none() || !text.trim().is_empty()).then(|| Element::new("text").with_text(&text));
    let audio = options.audio.as_deref().map(files::src).transpose()?.map(|src| Element::new("audio").with("src", src));
    Ok(speak.with_some("lang", options.lang.as_ref()).with_children(text.into_iter().chain(audio)))
}

/// Nobody wants to hear a file's name. A plain word that happens to be one is still said.
fn refuse_file_name(text: &str) -> Result<()> {
    let path = Path::new(text);
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if !path.is_file() || extension.is_empty() && !text.contains(std::path::is_separator) {
        return Ok(());
    }
    let advice = match extension.as_str() {
        "wav" | "mp3" | "ogg" | "opus" | "flac" | "m4a" => format!("to play it, write `pml-player say --audio {text}`"),
        "xml" | "pml" | "bml" => format!("to play it, write `pml-player play {text}`"),
        "md" => format!(
            "to speak what it holds, write `pml-player say - < {text}`, or `pml-player present {text}` for slides"
        ),
        _ => format!("to speak what it holds, write `pml-player say - < {text}`"),
    };
    Err(Error::Usage(format!("{text} is a file: {advice}. To say its name, give that on standard input")))
}
