//! The sizes past which a document is refused.

/// Bytes in one document.
pub const DOCUMENT_BYTES: usize = 16 << 20;
/// Elements open at once, the root included.
pub const NESTING: usize = 64;
/// Elements in one document.
pub const ELEMENTS: usize = 500_000;
/// Attributes on one element.
pub const ATTRIBUTES: usize = 100;
/// Actions in one document.
pub const ACTIONS: usize = 5_000;
/// Everything that is defined at one time, and so the definitions in one document.
pub const DEFINITIONS: usize = 10_000;
/// Characters that are defined at one time.
pub const CHARACTERS: usize = 1_000;
/// Poses of one character or object, and entries of one gesticon file.
pub const POSES: usize = 2_000;
/// Complexions of one character.
pub const COMPLEXIONS: usize = 32;
/// Paths of one repository.
pub const PATHS: usize = 100;
/// Characters in the text of one speech.
pub const SPEECH_CHARACTERS: usize = 20_000;
/// Characters in an id or a reference to one.
pub const ID_CHARACTERS: usize = 256;
/// Any time or duration in a document, in milliseconds: 24 hours.
pub const MILLISECONDS: u32 = 86_400_000;
/// How long a document with streamed sound may play, in milliseconds: 1,000 hours.
pub const STREAM_MILLISECONDS: u32 = 3_600_000_000;
/// Items in one menu.
pub const MENU_ITEMS: usize = 200;
/// Characters in a control's title, in its value, or in one of its items.
pub const CONTROL_CHARACTERS: usize = 2_000;
/// Diagnostics listed for one document; the rest are counted.
pub const DIAGNOSTICS: usize = 200;
/// Bytes in the message or the help of one diagnostic. A longer one loses its middle.
pub const MESSAGE_BYTES: usize = 3_000;
/// Characters whose affect is computed.
pub const FEELING_CHARACTERS: usize = 1_000;
/// Basic tags in one appraisal rule.
pub(crate) const RULE_TAGS: usize = 100;
/// Bytes in the elicitor of an appraisal.
pub(crate) const ELICITOR_BYTES: usize = 4_096;
/// The width and the height of a live picture, in pixels.
pub const LIVE_SIDE: std::ops::RangeInclusive<u32> = 16..=4096;
