//! Writes synthesised speech to the folder that `--audio-dir` names.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use pml_assets::PartialFile;
use pml_messages::Sound;

/// Gives the file's absolute path. Its name holds a hash of the sound, and no file is ever replaced: one that has
/// been edited since an earlier run keeps its name, and the speech gets another.
pub(crate) fn save(sound: &Sound, folder: &Path, label: &str) -> io::Result<PathBuf> {
    let bytes = wav(sound).map_err(io::Error::other)?;
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    let label: String = label.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).take(60).collect();
    std::fs::create_dir_all(folder)?;
    let folder = folder.canonicalize()?;
    loop {
        let path = folder.join(format!("{}-{:016x}.wav", label.trim_matches('-'), hasher.finish()));
        if path.symlink_metadata().is_err() {
            let (partial, mut file) = PartialFile::create(&path)?;
            let written = file.write_all(&bytes).and_then(|()| file.sync_data()).and_then(|()| partial.publish());
            return written.map(|()| path).inspect_err(|_| partial.delete());
        }
        if path.is_file() && std::fs::read(&path)? == bytes {
            return Ok(path);
        }
        hasher.write_u8(0);
    }
}

/// Whether `src` has the form of name that [`save`] gives.
pub(super) fn is_saved(src: &str) -> bool {
    let hash = src.strip_suffix(".wav").and_then(|stem| stem.rsplit_once('-'));
    hash.is_some_and(|(_, hash)| hash.len() == 16 && hash.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

fn wav(sound: &Sound) -> hound::Result<Vec<u8>> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: sound.rate,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec)?;
    for sample in sound.samples.to_vec() {
        writer.write_sample((sample * f32::from(i16::MAX)).round() as i16)?;
    }
    writer.finalize()?;
    Ok(bytes.into_inner())
}
