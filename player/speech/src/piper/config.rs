//! The JSON file beside a Piper model.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, de};

#[derive(Deserialize)]
pub(crate) struct Config {
    pub audio: Audio,
    pub espeak: Espeak,
    #[serde(default)]
    pub inference: Inference,
    phoneme_type: Option<String>,
    /// Symbols that stand for others.
    #[serde(default)]
    phoneme_map: BTreeMap<String, Vec<String>>,
    phoneme_id_map: BTreeMap<String, Vec<i32>>,
    #[serde(default, deserialize_with = "whole")]
    num_speakers: u32,
    #[serde(default)]
    speaker_id_map: BTreeMap<String, u32>,
}

#[derive(Deserialize)]
pub(crate) struct Audio {
    #[serde(deserialize_with = "whole")]
    pub sample_rate: u32,
}

#[derive(Deserialize)]
pub(crate) struct Espeak {
    pub voice: String,
}

#[derive(Deserialize)]
#[serde(default)]
pub(crate) struct Inference {
    /// How much the sound varies by chance.
    pub noise_scale: f32,
    pub length_scale: f32,
    /// How much the durations vary by chance.
    pub noise_w: f32,
}

impl Default for Inference {
    fn default() -> Self {
        Self { noise_scale: 0.667, length_scale: 1.0, noise_w: 0.8 }
    }
}

/// Some JSON writers give every number a fraction, as in `22050.0`.
fn whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let number = f64::deserialize(deserializer)?;
    let is_whole = f64::from(number as u32) == number;
    is_whole.then_some(number as u32).ok_or_else(|| de::Error::custom(format!("{number} is not a whole number")))
}

/// `NAME.onnx.json`, or `NAME.json` if only that exists.
pub(crate) fn config_path(model: &Path) -> PathBuf {
    let (usual, short) = (model.with_added_extension("json"), model.with_extension("json"));
    if !usual.exists() && short.exists() { short } else { usual }
}

impl Config {
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = std::fs::read(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
        let json = pml_schema::text::decode(&bytes).map_err(|it| it.in_file(&path.to_string_lossy()).to_string())?;
        let wrong =
            |cause: &dyn std::fmt::Display| format!("{} is not a Piper voice's settings: {cause}", path.display());
        let mut config: Self = serde_json::from_str(&json).map_err(|cause| wrong(&cause))?;
        config.espeak.voice = config.espeak.voice.trim().to_lowercase();
        if let Some(kind) = config.phoneme_type.as_ref().filter(|kind| !kind.to_lowercase().ends_with("espeak")) {
            return Err(format!("its `phoneme_type` is `{kind}`, and only `espeak` is supported"));
        }
        if !(8000..=96_000).contains(&config.audio.sample_rate) {
            return Err(wrong(&"its `sample_rate` is not from 8000 to 96000"));
        }
        if !(0.1..=10.0).contains(&config.inference.length_scale) {
            return Err(wrong(&"its `length_scale` is not from 0.1 to 10"));
        }
        if ![config.inference.noise_scale, config.inference.noise_w].iter().all(|it| (0.0..=10.0).contains(it)) {
            return Err(wrong(&"its `noise_scale` or `noise_w` is not from 0 to 10"));
        }
        if !crate::espeak::Espeak::is_name(&config.espeak.voice) {
            return Err(wrong(&"its `espeak.voice` is not the name of a language, such as `en-us`"));
        }
        match ['^', '_', '$'].into_iter().find(|&symbol| config.ids(symbol).is_empty()) {
            Some(symbol) => Err(wrong(&format_args!("its `phoneme_id_map` has no `{symbol}`"))),
            None => Ok(config),
        }
    }

    /// Empty for a symbol that the model does not know.
    pub fn ids(&self, symbol: char) -> Vec<i32> {
        let own = [symbol.to_string()];
        let symbols = self.phoneme_map.get(&own[0]).map_or(&own[..], Vec::as_slice);
        symbols.iter().filter_map(|symbol| self.phoneme_id_map.get(symbol)).flatten().copied().collect()
    }

    /// The number of the speaker with this name or number; the first without one.
    pub fn speaker(&self, name: Option<&str>) -> Result<u32, String> {
        let Some(name) = name else { return Ok(0) };
        let count = self.num_speakers.max(1);
        let named = self.speaker_id_map.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, &id)| id);
        let number = named.or(name.parse().ok()).filter(|&number| number < count);
        number.ok_or_else(|| format!("it has no speaker `{name}`; their numbers go from 0 to {}", count - 1))
    }
}
