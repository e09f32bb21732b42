//! Open speech: its chunks, a tone to send, and measures of what is heard.

use base64::Engine;

pub const OPEN: &str = r#"<speak id="s" open="true"/>"#;
pub const OPEN_SOUND: &str = r#"<speak id="s" open="true"><audio format="pcm16" rate="22050"/></speak>"#;
pub const RATE: usize = 22_050;
pub const TEXT: &str = "Dr. Moss paid $3.50 for it. Was that too much? Nobody in the whole town could say.";
pub const NOD: &str = r#"<animate id="n" alignTo="s" alignType="metBy"><gesture refId="nod"/></animate>"#;

pub fn chunk(content: &str) -> String {
    format!(r#"<message><chunk refId="d" action="s">{content}</chunk></message>"#)
}

pub fn last(content: &str) -> String {
    format!(r#"<message><chunk refId="d" action="s" last="true">{content}</chunk></message>"#)
}

/// 440 Hz at half of full scale, as pcm16.
pub fn tone(dur_ms: usize) -> Vec<u8> {
    let sample = |index| (16_384.0 * (std::f64::consts::TAU * 440.0 * index as f64 / RATE as f64).sin()) as i16;
    (0..dur_ms * RATE / 1000).flat_map(|index| sample(index).to_le_bytes()).collect()
}

pub fn encoded(bytes: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

pub fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

/// The furthest that any sample of a 440 Hz tone at 48 kHz lies from where the two before it lead.
pub fn roughness(samples: &[f32]) -> f32 {
    let factor = 2.0 * (std::f32::consts::TAU * 440.0 / 48_000.0).cos();
    samples.windows(3).fold(0.0, |worst, it| (it[2] - factor * it[1] + it[0]).abs().max(worst))
}
