//! Reads and writes PML, the Player Markup Language, and AffectML.
//! This crate does no I/O: bytes in, documents and diagnostics out.
//!
//! ```
//! let xml = r#"<actions id="hi"><character refId="Ada"><speak><text>Hello.</text></speak></character></actions>"#;
//! let reading = pml_schema::read("hello.xml", xml.as_bytes()).remove(0);
//! assert_eq!(reading.document.unwrap().id(), "hi");
//! ```
//!
//! What these pages show keeps working in later releases. The hidden items, among them a document's parts, serve the
//! player's own crates and grow with the language.

#[doc(hidden)]
pub mod affect;
mod diagnostic;
#[doc(hidden)]
pub mod limits;
mod names;
mod pml;
mod read;
mod source;
#[doc(hidden)]
pub mod text;
mod write;
#[doc(hidden)]
pub mod xml;

pub use diagnostic::{Diagnostic, Location, Severity};
pub use pml::Document;
pub use read::{Provenance, Reader, Reading, read};
#[doc(hidden)]
pub use {
    names::{Keyword, Name, find_name},
    pml::*,
    read::{
        read_colour, read_named_colour, read_number, read_picture_target, read_point, read_tag, read_time, read_tree,
        values,
    },
    source::{Source, Span},
};

/// The XML Schema of PML in its canonical spelling, which is what this crate writes. The reader accepts more.
pub const XSD: &str = include_str!("../PML.xsd");
