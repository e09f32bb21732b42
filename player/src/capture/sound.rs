//! The mix as a WAV file.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use hound::{SampleFormat, WavSpec, WavWriter};
use pml_audio::BufferOutput;

use crate::error::{Context, Error, Result};

/// A WAV file counts its bytes in 32 bits.
const LONGEST_MS: f64 = 6.0 * 3_600_000.0;

pub(super) struct Soundtrack {
    pub mixer: BufferOutput,
    wav: WavWriter<BufWriter<File>>,
    path: PathBuf,
}

impl Soundtrack {
    pub fn create(path: &Path) -> Result<Self> {
        let sample_rate = BufferOutput::SAMPLE_RATE;
        let spec = WavSpec { channels: 2, sample_rate, bits_per_sample: 16, sample_format: SampleFormat::Int };
        let wav = WavWriter::new(super::create(path)?, spec).context(super::cannot_write(path))?;
        Ok(Self { mixer: BufferOutput::new(), wav, path: path.into() })
    }

    pub fn write_until(&mut self, time_ms: f64) -> Result<()> {
        if time_ms > LONGEST_MS {
            return Err(Error::Failed("a recording has a limit of 6 hours".into()));
        }
        let mut samples = self.mixer.mix_until(time_ms).iter();
        let written = samples.try_for_each(|sample| self.wav.write_sample((sample * 32767.0).round() as i16));
        written.context(super::cannot_write(&self.path))
    }

    pub fn finish(self) -> Result<()> {
        self.wav.finalize().context(super::cannot_write(&self.path))
    }
}
