//! The mix as 16-bit samples, and as a WAV file.

use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use pml_audio::{BufferOutput, Hearing};
use pml_console::Result;
use pml_timeline::Direction;

use super::{Moment, Sink};
use crate::output::Output;

/// Live, directions for the last moments may still be on their way, so the sound is mixed this far behind the frames.
pub(super) const LAG_MS: f64 = 100.0;
/// Of a left and a right sample.
pub(super) const FRAME_BYTES: u64 = 4;
const HEADER_BYTES: u64 = 80;

#[derive(Default)]
pub(super) struct Mix {
    mixer: BufferOutput,
    pcm: Vec<u8>,
    /// How much has been mixed.
    pub bytes: u64,
}

impl Mix {
    pub fn direct(&mut self, direction: &Direction) {
        direction.cue(|cue| self.mixer.cue(cue));
    }

    pub fn hear(&mut self, hearing: &Hearing) {
        self.mixer.hear(hearing);
    }

    /// Little-endian stereo samples, from the end of the last call.
    pub fn until(&mut self, time_ms: f64) -> &[u8] {
        let samples = self.mixer.mix_until(time_ms).iter();
        self.pcm.clear();
        self.pcm.extend(samples.flat_map(|sample| ((sample * 32767.0).round() as i16).to_le_bytes()));
        self.bytes += self.pcm.len() as u64;
        &self.pcm
    }
}

/// Its header is true after every frame, so the file plays whenever the run is cut off.
pub(super) struct Wav {
    mix: Mix,
    output: Output,
}

impl Wav {
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self { mix: Mix::default(), output: Output::create(path)? })
    }

    fn write_until(&mut self, time_ms: f64) -> Result<()> {
        self.output.with_file(|file| {
            file.seek(SeekFrom::Start(HEADER_BYTES + self.mix.bytes))?;
            file.write_all(self.mix.until(time_ms))?;
            file.rewind()?;
            file.write_all(&header(self.mix.bytes))
        })
    }
}

impl Sink for Wav {
    fn direct(&mut self, direction: &Direction) {
        self.mix.direct(direction);
    }

    fn hear(&mut self, hearing: &Hearing) {
        self.mix.hear(hearing);
    }

    fn take(&mut self, moment: &mut Moment) -> Result<()> {
        self.write_until(moment.frame.time_ms - LAG_MS)
    }

    fn finish(mut self: Box<Self>, _: &mut Moment, end_ms: f64) -> Result<()> {
        self.write_until(end_ms)?;
        self.output.finish()
    }
}

/// RIFF counts bytes in 32 bits, which last 6.2 hours. Past that the file is RF64 (EBU Tech 3306), whose `ds64` chunk
/// takes the place that a `JUNK` chunk has kept for it.
fn header(data_bytes: u64) -> Vec<u8> {
    let riff_bytes = HEADER_BYTES - 8 + data_bytes;
    let long_sizes = [riff_bytes, data_bytes, data_bytes / FRAME_BYTES];
    let (form, sizes_chunk, sizes, long_sizes) = match u32::try_from(riff_bytes) {
        Ok(riff_bytes) => (b"RIFF", b"JUNK", [riff_bytes, data_bytes as u32], [0; 3]),
        Err(_) => (b"RF64", b"ds64", [u32::MAX; 2], long_sizes),
    };
    let chunk = |id: &[u8], size: u32, body: &[u8]| [id, &size.to_le_bytes(), body].concat();
    let (pcm, channels, bits, rate) = (1u16, 2u16, 16u16, BufferOutput::SAMPLE_RATE);
    let format = [
        [pcm, channels].map(u16::to_le_bytes).concat(),
        [rate, rate * FRAME_BYTES as u32].map(u32::to_le_bytes).concat(),
        [FRAME_BYTES as u16, bits].map(u16::to_le_bytes).concat(),
    ];
    // The zeros are the length of a table of other long chunks.
    let long_sizes = [long_sizes.map(u64::to_le_bytes).as_flattened(), &[0; 4]].concat();
    [
        chunk(form, sizes[0], b"WAVE"),
        chunk(sizes_chunk, 28, &long_sizes),
        chunk(b"fmt ", 16, &format.concat()),
        chunk(b"data", sizes[1], &[]),
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ffprobe_reads_the_length_on_either_side_of_4_gib() {
        for (seconds, form) in [(22_369, b"RIFF"), (22_370, b"RF64"), (24 * 3600, b"RF64")] {
            let (data_bytes, mut file) = (seconds * 48_000 * FRAME_BYTES, tempfile::NamedTempFile::new().unwrap());
            assert!(header(data_bytes).starts_with(form));
            file.write_all(&header(data_bytes)).unwrap();
            // A sparse file, and longer than its header says, so that the answer can come only from the header.
            file.as_file().set_len(HEADER_BYTES + data_bytes + 48_000).unwrap();
            let mut probe = std::process::Command::new("ffprobe");
            probe.args("-v error -show_entries stream=duration_ts -of csv=p=0".split(' ')).arg(file.path());
            let frames = String::from_utf8(probe.output().unwrap().stdout).unwrap();
            assert_eq!(frames.trim(), (seconds * 48_000).to_string());
        }
    }
}
