//! Reads and writes PML, the Player Markup Language, and AffectML.
//! This crate does no I/O: bytes in, documents and diagnostics out.
//!
//! ```
//! let xml = r#"<actions id="hi"><character refId="Ada"><speak><text>Hello.</text></speak></character></actions>"#;
//! let reading = pml_schema::read("hello.xml", xml.as_bytes()).remove(0);
//! assert_eq!(reading.document.unwrap().id(), "hi");
//! ```

pub mod affect;
mod diagnostic;
pub mod limits;
mod names;
mod pml;
mod read;
mod source;
mod write;
pub mod xml;

pub use diagnostic::{Diagnostic, Location, Severity};
pub use names::{Keyword, Name, find_name, nearest_name};
pub use pml::*;
pub use read::{Reader, Reading, read, read_tree};
pub use source::{Source, Span};

/// The XML Schema of PML in its canonical spelling, which is what this crate writes. The reader accepts more.
pub const XSD: &str = include_str!("../PML.xsd");
