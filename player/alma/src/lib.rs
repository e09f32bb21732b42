//! ALMA (Gebhard 2005): appraisals elicit emotions, which decay and move the mood; personality and mood bias both.
//! It is a pure state machine, which knows no thread, clock, file or bone.
//!
//! ```
//! use pml_alma::Alma;
//! use pml_schema::affect::{Emotion, Input, Mood, Signal, Tag};
//!
//! let mut alma = Alma::default();
//! alma.appraise(&Input::new("Ada", Signal::Tag(Tag::GoodEvent)), &[]);
//! alma.tick();
//! let ada = alma.character("Ada").unwrap();
//! assert_eq!(ada.dominant().unwrap().emotion, Emotion::Joy);
//! assert_eq!(Mood::of(ada.mood()), Mood::Exuberant);
//! ```

mod alma;
mod bias;
mod character;
mod decay;
mod display;
mod inference;
mod memory;
mod mood;

pub use alma::Alma;
pub use character::{Character, Feeling};
pub use decay::Fading;
pub use display::{Display, Presenter, Shown};

/// The time between two steps of decay and of mood.
pub const TICK_MS: u32 = 500;
