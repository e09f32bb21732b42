//! What an output holds, and whether an existing file holds the same.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Mp4,
    WebM,
    Mov,
    #[cfg_attr(not(unix), expect(dead_code, reason = "only standard output takes it, which there has no name"))]
    Matroska,
    Wav,
    SubRip,
    WebVtt,
    Png,
    Jpeg,
    Trace,
    Events,
    Journal,
}

impl Kind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Kind::Mp4 => "MP4 video",
            Kind::WebM => "WebM video",
            Kind::Mov => "QuickTime video",
            Kind::Matroska => "Matroska video",
            Kind::Wav => "WAV sound",
            Kind::SubRip => "SubRip file",
            Kind::WebVtt => "WebVTT file",
            Kind::Png => "PNG picture",
            Kind::Jpeg => "JPEG picture",
            Kind::Trace => "trace",
            Kind::Events => "table of events",
            Kind::Journal => "journal",
        }
    }

    /// Whether the regular file at `path` is of this kind, by its content. An empty file is of every kind.
    pub(super) fn matches(self, path: &Path) -> io::Result<bool> {
        let mut start = Vec::new();
        File::open(path)?.take(256).read_to_end(&mut start)?;
        let has = |at: usize, mark: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(mark));
        let text = String::from_utf8_lossy(&start);
        let text = text.trim_start_matches('\u{feff}').trim_start();
        let matches = match self {
            // QuickTime, M4A and HEIC files differ from MP4 only in this brand.
            Kind::Mp4 => has(4, b"ftyp") && [b"iso", b"mp4", b"avc", b"M4V"].iter().any(|brand| has(8, *brand)),
            Kind::Mov => has(4, b"ftypqt"),
            Kind::WebM => has(0, b"\x1a\x45\xdf\xa3") && text.contains("webm"),
            Kind::Matroska => has(0, b"\x1a\x45\xdf\xa3") && text.contains("matroska"),
            Kind::Wav => (has(0, b"RIFF") || has(0, b"RF64")) && has(8, b"WAVE"),
            Kind::SubRip => {
                let mut lines = text.lines();
                lines.next().is_some_and(|number| number.trim().parse::<u32>().is_ok())
                    && lines.next().is_some_and(|times| times.contains("-->"))
            }
            Kind::WebVtt => text.starts_with("WEBVTT"),
            Kind::Png => has(0, b"\x89PNG"),
            Kind::Jpeg => has(0, b"\xff\xd8\xff"),
            Kind::Trace => text.starts_with("{\"t\":") && text.contains("\"characters\":"),
            Kind::Events => has(0, crate::capture::events::HEADER.as_bytes()),
            Kind::Journal => pml_runtime::journal::recognises(&start),
        };
        Ok(matches || start.is_empty())
    }
}
