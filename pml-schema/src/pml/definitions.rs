//! `<definitions>`: what is on the stage.

use crate::names::keywords;
use crate::{DecorDefinition, DecorKind, Name, Prosody, Source};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Definitions {
    pub id: String,
    pub items: Vec<Definition>,
    /// The text that the spans in this document point into.
    pub source: Source,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    /// What is defined, or for `undefine` what is removed.
    pub id: Name,
    pub kind: DefinitionKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DefinitionKind {
    /// Folders, searched in order.
    Repository {
        paths: Vec<Name>,
    },
    Character(Box<CharacterDefinition>),
    Object(ObjectDefinition),
    Target {
        position: [f32; 3],
    },
    /// A `<target>` on an image, a video or a canvas, in fractions from its top left.
    PictureTarget {
        picture: Name,
        at: [f32; 2],
    },
    Camera(CameraDefinition),
    /// `object` is the canvas of an image or video, or where a sound comes from.
    Medium {
        kind: MediumKind,
        src: Name,
        object: Option<Name>,
    },
    /// An `<image>` with a `title` in place of a `src`.
    TitleSlide {
        title: String,
        subtitle: Option<String>,
        object: Option<Name>,
    },
    Control(ControlDefinition),
    Decor(Box<DecorDefinition>),
    Undefine,
}

impl DefinitionKind {
    /// The name of its element.
    pub fn element(&self) -> &'static str {
        match self {
            Self::Repository { .. } => "repository",
            Self::Character(_) => "character",
            Self::Object(_) => "object",
            Self::Target { .. } | Self::PictureTarget { .. } => "target",
            Self::TitleSlide { .. } => "image",
            Self::Decor(it) => match it.kind {
                DecorKind::Background(_) => "background",
                DecorKind::Lighting(_) => "lighting",
                DecorKind::Theme(_) => "theme",
            },
            Self::Camera(_) => "camera",
            Self::Medium { kind, .. } => crate::Keyword::as_str(*kind),
            Self::Control(ControlDefinition { kind: ControlKind::Menu { .. }, .. }) => "menu",
            Self::Control(ControlDefinition { kind: ControlKind::Slider { .. }, .. }) => "slider",
            Self::Control(ControlDefinition { kind: ControlKind::TextInput { .. }, .. }) => "textInput",
            Self::Control(ControlDefinition { kind: ControlKind::Label { .. }, .. }) => "label",
            Self::Undefine => "undefine",
        }
    }
}

/// Y is up, and a character with no rotation faces +Z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placement {
    pub position: Option<[f32; 3]>,
    /// Degrees about X, Y and Z.
    pub rotation: Option<[f32; 3]>,
    pub scale: Option<[f32; 3]>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CharacterDefinition {
    /// May be left out where the id names one of the bundled cast.
    pub src: Option<Name>,
    pub placement: Placement,
    pub voice: Option<VoiceDefinition>,
    pub pronunciations: Vec<Pronunciation>,
    pub bones: Vec<BoneMapping>,
    pub morphs: Vec<MorphMapping>,
    /// Materials, each with its new colour in sRGB.
    pub dyes: Vec<(Name, [u8; 3])>,
    pub visemes: Vec<VisemeOverride>,
    pub complexions: Vec<ComplexionDefinition>,
    /// `<clips src>`.
    pub clip_folders: Vec<Name>,
    pub poses: Vec<PoseDefinition>,
    pub idle_lists: Vec<IdleListDefinition>,
    pub liveliness: Option<LivelinessDefinition>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ObjectDefinition {
    pub src: Name,
    pub placement: Placement,
    pub clip_folders: Vec<Name>,
    /// Only `multiPoses`.
    pub poses: Vec<PoseDefinition>,
    pub idle_lists: Vec<IdleListDefinition>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct VoiceDefinition {
    pub id: Option<Name>,
    /// The synthesiser's name for the voice.
    pub ref_id: Option<Name>,
    pub prosody: Prosody,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pronunciation {
    pub word: String,
    pub respelling: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BoneMapping {
    /// By its name in VRM 1.0.
    pub bone: Name,
    /// `None` leaves the bone out.
    pub node: Option<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MorphMapping {
    /// One of ARKit's shapes, or a viseme.
    pub shape: Name,
    pub morph: Name,
    pub intensity: Option<f32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct VisemeOverride {
    /// ARPAbet.
    pub phoneme: Name,
    pub pose: Name,
    pub intensity: Option<f32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ComplexionDefinition {
    pub id: Name,
    /// `face`, or left out, finds the face's material.
    pub material: Option<Name>,
    pub src: Name,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PoseDefinition {
    pub id: Name,
    pub kind: PoseSource,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PoseSource {
    Multi {
        src: Name,
        dur: Option<u32>,
    },
    Single {
        src: Name,
        dur: Option<u32>,
    },
    /// `createSinglePose`: single poses and their weights.
    Sum {
        parts: Vec<(Name, f32)>,
        dur: Option<u32>,
    },
    Implicit {
        kind: ImplicitKind,
        target: Option<Name>,
    },
}

keywords!(ImplicitKind { Gaze = "gaze", Point = "point", Turn = "turn", Reach = "reach" });

#[derive(Clone, Debug, PartialEq)]
pub struct IdleListDefinition {
    pub id: Name,
    pub random: bool,
    /// `multiPoses` and how long each lasts.
    pub entries: Vec<(Name, Option<u32>)>,
}

/// How much a character does unasked: 0 is off and 1 is usual.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amounts {
    pub blink: Option<f32>,
    pub breathe: Option<f32>,
    pub idle: Option<f32>,
    pub gaze: Option<f32>,
    pub affect: Option<f32>,
    pub roam: Option<f32>,
    pub variation: Option<f32>,
    pub expressiveness: Option<f32>,
    pub tempo: Option<f32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LivelinessDefinition {
    pub amounts: Amounts,
    pub repertoire: Option<Name>,
    pub scripts: Option<Name>,
    pub display_rules: Option<Name>,
    pub gesticon: Option<Name>,
    pub sensors: Vec<Sensor>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sensor {
    pub id: Name,
    /// The value that the character would like it to have, from 0 to 1.
    pub target: Option<f32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CameraDefinition {
    pub position: Option<[f32; 3]>,
    pub look_at: Option<LookAt>,
    /// Vertical.
    pub fov: Option<f32>,
    /// The narrowest picture, as width over height, in which `fov` holds.
    pub aspect: Option<f32>,
    pub shot: Option<Shot>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LookAt {
    Target(Name),
    Point([f32; 3]),
}

keywords!(Shot { CloseUp = "closeUp", Bust = "bust", Waist = "waist", Full = "full", Group = "group" });
keywords!(MediumKind { Image = "image", Video = "video", Audio = "audio" });

#[derive(Clone, Debug, PartialEq)]
pub struct ControlDefinition {
    pub title: Option<String>,
    pub place: Option<Anchor>,
    pub visible: Option<bool>,
    pub kind: ControlKind,
}

keywords!(
    /// Where in the picture a control is.
    Anchor {
        TopLeft = "topLeft",
        Top = "top",
        TopRight = "topRight",
        Left = "left",
        Center = "center",
        Right = "right",
        BottomLeft = "bottomLeft",
        Bottom = "bottom",
        BottomRight = "bottomRight",
    }
);

#[derive(Clone, Debug, PartialEq)]
pub enum ControlKind {
    Menu { items: Vec<MenuItem> },
    Slider { min: f32, max: f32, value: f32, step: Option<f32> },
    TextInput { value: Option<String> },
    Label { value: Option<String> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct MenuItem {
    pub value: String,
    pub label: String,
}
