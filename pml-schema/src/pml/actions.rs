//! `<actions>`: what happens, and when.

use crate::names::keywords;
use crate::{Amounts, ImplicitKind, Name, Placement, Source, Span, Speak};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Actions {
    pub id: String,
    pub start: bool,
    pub mode: Mode,
    pub on_error: OnError,
    /// May be started again and again.
    pub keep: bool,
    pub groups: Vec<Group>,
    pub schedule: Option<Schedule>,
    /// The ids of actions that could not be read and are left out. A reference to one is no error of its own.
    pub left_out: Vec<String>,
    /// The text that the spans in this document point into.
    pub source: Source,
}

keywords!(
    /// How a document gets on with those that already play.
    #[derive(Default)]
    Mode { #[default] Merge = "merge", Append = "append", Replace = "replace" }
);

keywords!(
    /// What a faulty action or conflicting relation does to its document.
    #[derive(Default)]
    OnError { #[default] Fail = "fail", Drop = "drop" }
);

/// The actions of one character or object.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub kind: GroupKind,
    pub ref_id: Name,
    pub actions: Vec<Action>,
}

keywords!(GroupKind { Character = "character", Object = "object" });

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub id: Name,
    /// `alignTo` with `alignType`, then the `<align>` children.
    pub aligns: Vec<Align>,
    pub syncs: Vec<SyncPoint>,
    /// From the document's start.
    pub begin: Option<u32>,
    /// It may go as fast or as slowly as its relations need, should they allow no schedule otherwise.
    pub pliant: bool,
    pub kind: ActionKind,
    pub at: Span,
}

impl Action {
    /// An unaligned action.
    pub fn new(id: impl Into<Name>, kind: ActionKind) -> Self {
        let (aligns, syncs) = (Vec::new(), Vec::new());
        Self { id: id.into(), aligns, syncs, begin: None, pliant: false, kind, at: Span::default() }
    }
}

/// Reads "this action `relation` `to`".
#[derive(Clone, Debug, PartialEq)]
pub struct Align {
    pub to: Name,
    pub relation: Relation,
}

keywords!(
    /// Allen's 13 relations between intervals, and two that tie one end only.
    Relation {
        Before = "before",
        After = "after",
        Meets = "meets",
        MetBy = "metBy",
        Overlaps = "overlaps",
        OverlappedBy = "overlappedBy",
        Starts = "starts",
        StartedBy = "startedBy",
        During = "during",
        Contains = "contains",
        Finishes = "finishes",
        FinishedBy = "finishedBy",
        Equals = "equals",
        StartsWith = "startsWith",
        EndsWith = "endsWith",
    }
);

/// `<sync>`: this action's `point` falls `offset` after `to`, which is `ACTION:POINT`, or empty for the
/// document's start.
#[derive(Clone, Debug, PartialEq)]
pub struct SyncPoint {
    pub point: Name,
    pub to: Name,
    pub offset: i32,
    pub bound: Bound,
}

keywords!(
    /// Whether a point falls exactly where its `<sync>` says, or may lie on one side of that.
    #[derive(Default)]
    Bound { #[default] At = "at", NotBefore = "notBefore", NotAfter = "notAfter" }
);

#[derive(Clone, Debug, PartialEq)]
pub enum ActionKind {
    Speak(Box<Speak>),
    Animate(Box<Animate>),
    Complexion {
        ref_id: Name,
        intensity: Option<f32>,
        dur: Option<u32>,
    },
    /// `None` releases everything.
    Release {
        kind: Option<ReleaseKind>,
    },
    Affect {
        emotion: Option<Name>,
        intensity: Option<f32>,
        mood: Option<Name>,
    },
    Liveliness(Amounts),
    StartIdleList {
        ref_id: Name,
    },
    /// `None` stops whichever runs.
    StopIdleList {
        ref_id: Option<Name>,
    },
    Pause {
        dur: Option<u32>,
    },
    /// `ref_id` is an image or a control; without it, the group's own character or object.
    Show {
        ref_id: Option<Name>,
    },
    Hide {
        ref_id: Option<Name>,
    },
    Transform {
        to: Placement,
        dur: Option<u32>,
    },
    Body {
        kind: BodyAction,
        target: Option<Name>,
    },
    Media {
        kind: MediaAction,
        ref_id: Name,
    },
    SetCamera {
        ref_id: Name,
        dur: Option<u32>,
    },
    SetValue {
        ref_id: Name,
        value: String,
    },
}

impl ActionKind {
    /// The name of its element.
    pub fn element(&self) -> &'static str {
        match self {
            Self::Speak(_) => "speak",
            Self::Animate(_) => "animate",
            Self::Complexion { .. } => "complexion",
            Self::Release { .. } => "release",
            Self::Affect { .. } => "affect",
            Self::Liveliness(_) => "liveliness",
            Self::StartIdleList { .. } => "startIdleList",
            Self::StopIdleList { .. } => "stopIdleList",
            Self::Pause { .. } => "pause",
            Self::Show { .. } => "show",
            Self::Hide { .. } => "hide",
            Self::Transform { .. } => "transform",
            Self::Body { kind, .. } => crate::Keyword::as_str(*kind),
            Self::Media { kind, .. } => crate::Keyword::as_str(*kind),
            Self::SetCamera { .. } => "setCamera",
            Self::SetValue { .. } => "setValue",
        }
    }

    /// The one kind of group that it may stand in, if it is not for both.
    pub fn only_for(&self) -> Option<GroupKind> {
        match self {
            Self::Speak(_)
            | Self::Complexion { .. }
            | Self::Release { .. }
            | Self::Affect { .. }
            | Self::Liveliness(_)
            | Self::Body { .. } => Some(GroupKind::Character),
            Self::Media { .. } | Self::SetCamera { .. } | Self::SetValue { .. } => Some(GroupKind::Object),
            _ => None,
        }
    }
}

keywords!(ReleaseKind { Gaze = "gaze", Face = "face", Posture = "posture", Affect = "affect" });

keywords!(BodyAction {
    Walk = "walk",
    Turn = "turn",
    PickUp = "pickUp",
    Drop = "drop",
    Sit = "sit",
    Lie = "lie",
    Stand = "stand",
    /// To how the character stood, sat or lay before its last body action in the document.
    Return = "return",
    Push = "push",
    Sweep = "sweep",
    Stagger = "stagger",
    Fall = "fall",
});

keywords!(MediaAction {
    StartVideo = "startVideo",
    StartAudio = "startAudio",
    StopVideo = "stopVideo",
    StopAudio = "stopAudio",
});

/// Has an intent, a pose or a sum of faces. Where it has several, the last of those plays.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Animate {
    pub dur: Option<u32>,
    pub speed: Option<f32>,
    /// 1 to 8.
    pub track: Option<u8>,
    /// How much of the animation plays, up to 100.
    pub percent: Option<f32>,
    pub reverse: bool,
    /// How many times it plays.
    pub repeat: Option<u32>,
    /// Keeps the peak after the action ends.
    pub hold: bool,
    /// The action ends at the peak, which is then kept.
    pub shift: bool,
    /// It fits a length by changing speed, and not by holding.
    pub evenly: bool,
    /// The milliseconds in which a face comes, and in which it goes.
    pub onset: Option<u32>,
    pub offset: Option<u32>,
    pub intent: Option<Intent>,
    pub pose: Option<Pose>,
    pub sum: Option<FaceSum>,
}

/// `createSinglePose` in an action: a face that needs no definition.
#[derive(Clone, Debug, PartialEq)]
pub struct FaceSum {
    /// What the trace calls it.
    pub id: Option<Name>,
    /// Faces and their weights.
    pub parts: Vec<(Name, f32)>,
}

/// `gesture`, `face` or `posture`: what to show, left to the encoder to refine.
#[derive(Clone, Debug, PartialEq)]
pub struct Intent {
    pub kind: IntentKind,
    pub ref_id: Option<Name>,
    /// A communicative function, in place of `ref_id`.
    pub function: Option<Name>,
    pub manner: Manner,
}

keywords!(IntentKind { Gesture = "gesture", Face = "face", Posture = "posture" });

/// `multiPoses`, `singlePose` or `implicitPose`: what plays.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    pub kind: PoseKind,
    pub ref_id: Option<Name>,
    /// The `type` of an `implicitPose`, in place of `ref_id`.
    pub implicit: Option<ImplicitKind>,
    pub manner: Manner,
}

keywords!(PoseKind { Multi = "multiPoses", Single = "singlePose", Implicit = "implicitPose" });

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Manner {
    pub intensity: Option<f32>,
    pub hand: Option<Hand>,
    pub target: Option<Name>,
    /// Of a gaze.
    pub influence: Option<Influence>,
    /// Of a gaze: degrees to the character's left of the target, and above it.
    pub yaw: Option<f32>,
    pub pitch: Option<f32>,
}

keywords!(
    /// How much of the body a gaze turns.
    Influence {
        Natural = "natural",
        Eyes = "eyes",
        Head = "head",
        Shoulders = "shoulders",
        Waist = "waist",
        Body = "body",
    }
);

keywords!(Hand { Left = "left", Right = "right", Both = "both" });

/// The SMIL `<par>` of an encoded document.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schedule {
    pub slots: Vec<Slot>,
    pub at: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    pub action: Name,
    pub begin: u32,
    pub dur: u32,
}
