//! `present`: a page of Markdown as a lesson.

use std::path::PathBuf;

use clap::Args;
use pml_console::Result;
use pml_engines::lesson::Lesson;

use crate::cli::StageOptions;

/// Of a recording. Slides and talk need no more, and it takes half the time.
const FPS: f64 = 30.0;

#[derive(Args)]
#[command(mut_arg("fps", |it| it.help("Frames a second [default: 30; a window follows its display]")))]
pub(crate) struct Options {
    /// Its images are the slides, and its text is spoken; - is standard input
    #[arg(value_name = "FILE.md")]
    file: PathBuf,
    /// Print the lesson as PML, and play nothing
    #[arg(long, conflicts_with_all = ["record", "stream", "shot", "trace", "events"])]
    pml: bool,
    #[command(flatten)]
    pub stage: StageOptions,
}

pub(super) fn run(Options { file, pml, mut stage }: Options) -> Result<()> {
    let has_files = !(stage.record.is_empty() && stage.shot.is_empty());
    stage.headless |= has_files && !(stage.fullscreen || stage.kiosk);
    stage.fps = stage.fps.or(stage.headless.then_some(FPS));
    let mut lesson = Lesson::read(&file, stage.size[0] as f32 / stage.size[1] as f32)?;
    if stage.look.background.is_some() {
        lesson.remove_background();
    }
    lesson.check(stage.encoder()?, stage.encoding.strict)?;
    if pml {
        return pml_console::result(lesson.to_xml()?);
    }
    super::play::play_from(|_| Ok(lesson.entries()), &stage, false)
}
