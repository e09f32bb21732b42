//! The options that say how pictures are drawn.

use std::sync::Arc;

use clap::Args;
use pml_console::Error;
use pml_encoder::Origin;
use pml_engines::files;
use pml_messages::{Decor, Element, ElementKind, Room, SceneChange, join_errors};
use pml_render::{Antialiasing, LookRequest, Quality};
use pml_runtime::Hub;
use pml_schema::{BackgroundDefinition, DecorDefinition, DecorKind, Definition, DefinitionKind, Definitions, Keyword};

use super::{Switch, values};

#[derive(Args, Clone)]
pub(crate) struct LookOptions {
    /// auto, low, medium or high. Recordings and shots take auto as high
    #[arg(long, value_name = "LEVEL", default_value = "auto", value_parser = level)]
    quality: Level,
    /// off, smoothing, analytic or 4x [default: analytic at high quality (4x on a GPU), else smoothing]
    #[arg(long, value_name = "KIND")]
    antialiasing: Option<Antialiasing>,
    /// Of the key light, and on the floor
    #[arg(long, value_name = "on|off", default_value = "on", hide_possible_values = true, ignore_case = true)]
    shadows: Switch,
    /// A picture or video file; studio, office, library or plain; a colour such as #00b140 or white; or transparent
    #[arg(long, value_name = "WHAT", value_parser = background)]
    pub background: Option<Background>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Background {
    /// sRGB from 0 to 1.
    Colour([f32; 3]),
    Transparent,
    /// As the `src` of a `<background>`.
    Src(String),
}

impl Background {
    pub fn of(colour: Option<[f32; 3]>, is_transparent: bool) -> Option<Background> {
        if is_transparent { Some(Background::Transparent) } else { colour.map(Background::Colour) }
    }
}

fn background(text: &str) -> Result<Background, String> {
    if text.trim().eq_ignore_ascii_case("transparent") {
        return Ok(Background::Transparent);
    }
    if let Some(colour) = values::colour(text) {
        return Ok(Background::Colour(colour));
    }
    match Room::from_word(text.trim().trim_start_matches("builtin:")) {
        Some(room) => Ok(Background::Src(format!("builtin:{room}"))),
        None => files::clip_src(text.as_ref()).map(Background::Src).map_err(|cause| {
            format!("{cause}; expected a file, studio, office, library, plain, transparent, #rrggbb, #rgb, black, white, grey, red, green, blue or magenta")
        }),
    }
}

impl LookOptions {
    pub fn colour(&self) -> Option<[f32; 3]> {
        if let Some(Background::Colour(colour)) = self.background { Some(colour) } else { None }
    }

    pub fn background_src(&self) -> Option<&str> {
        if let Some(Background::Src(src)) = &self.background { Some(src) } else { None }
    }

    /// The picture, video or room that lies behind the stage until a document names another.
    pub fn load_background(&self, hub: &Hub) -> pml_console::Result<Option<Arc<Decor>>> {
        let Some(src) = self.background_src() else { return Ok(None) };
        let kind = DecorKind::Background(BackgroundDefinition::Src(src.into()));
        let kind = DefinitionKind::Decor(Box::new(DecorDefinition { visible: None, kind }));
        let document =
            Definitions { items: vec![Definition { id: "--background".into(), kind }], ..Definitions::default() };
        let outcome = hub.definitions().encoder.define(&document, &Origin::folder("."));
        match outcome.value.as_deref() {
            Some([SceneChange::Define(Element { kind: ElementKind::Decor(decor), .. })]) => Ok(Some(decor.clone())),
            _ => Err(Error::Failed(format!("--background: {}", join_errors(&outcome.diagnostics)))),
        }
    }

    pub fn is_transparent(&self) -> bool {
        self.background == Some(Background::Transparent)
    }

    pub fn request(&self) -> LookRequest {
        LookRequest {
            quality: self.quality.0,
            antialiasing: self.antialiasing,
            shadows: Some(self.shadows == Switch::On),
        }
    }
}

/// `None` is automatic.
#[derive(Clone)]
struct Level(Option<Quality>);

fn level(name: &str) -> Result<Level, &'static str> {
    if name.eq_ignore_ascii_case("auto") {
        return Ok(Level(None));
    }
    name.parse().map(|quality| Level(Some(quality))).map_err(|_| "use auto, low, medium or high")
}
