//! Runs Kokoro, a StyleTTS 2 network, in steps: symbols to durations, frames to a melody, and all that to sound.
//!
//! The file is used as it is. The steps start and end at values inside its graph.

use std::path::Path;

use rten::{Model, NodeId, Value, ValueOrView};
use rten_tensor::{Layout, Tensor};

use crate::semaphore::Semaphore;

/// Values in a voice's style.
pub(super) const STYLE: usize = 256;
/// No symbol lasts longer than this many frames, whatever a model says.
const LONGEST_FRAMES: f32 = 50.0;

/// A run takes up to a gigabyte, and all the cores that there are.
static DECODING: Semaphore = Semaphore::new(1);

pub(super) struct Network {
    model: Model,
    ids: NodeId,
    style: NodeId,
    /// What the encoder makes of the symbols.
    encoded: NodeId,
    /// In frames, as predicted and as rounded.
    durations: NodeId,
    counts: NodeId,
    /// In hertz, twice a frame.
    melody: NodeId,
    energy: NodeId,
    /// The short-time spectrum of the sines that excite the vocoder: complex, and as magnitudes and phases.
    spectrum: NodeId,
    polar: NodeId,
    sound: NodeId,
}

/// A clause after the first step.
pub(super) struct Symbols {
    /// In frames, for each id.
    pub durations: Vec<f32>,
    inputs: Vec<(NodeId, Value)>,
}

impl Network {
    pub fn load(path: &Path) -> Result<Self, String> {
        let model = Model::load_file(path);
        let model = model.map_err(|cause| format!("{} is not a whole ONNX model: {cause}", path.display()))?;
        let node = |name: &str| {
            model.find_node(name).ok_or_else(|| format!("{} is not Kokoro 1.0: it has no `{name}`", path.display()))
        };
        Ok(Self {
            ids: node("input_ids")?,
            style: node("style")?,
            encoded: node("/encoder/predictor/text_encoder/Concat_4_output_0")?,
            durations: node("/encoder/predictor/ReduceSum_output_0")?,
            counts: node("/encoder/Clip_output_0")?,
            melody: node("/encoder/F0_proj/Conv_output_0")?,
            energy: node("/encoder/N_proj/Conv_output_0")?,
            spectrum: node("/decoder/decoder/generator/STFT_output_0")?,
            polar: node("/decoder/decoder/generator/Concat_3_output_0")?,
            sound: node("waveform")?,
            model,
        })
    }

    pub fn time(&self, ids: &[i32], style: &[f32]) -> Result<Symbols, String> {
        let mut inputs = vec![
            (self.ids, Tensor::from_data(&[1, ids.len()], ids.to_vec()).into()),
            (self.style, Tensor::from_data(&[1, style.len()], style.to_vec()).into()),
        ];
        let [durations, encoded] = self.run(&inputs, [self.durations, self.encoded])?;
        if durations.len() != ids.len() {
            return Err("its durations do not match its phonemes".into());
        }
        inputs.push((self.encoded, encoded.into()));
        let rounded = |frames: f32| if frames.is_nan() { 1.0 } else { frames.round().clamp(1.0, LONGEST_FRAMES) };
        Ok(Symbols { durations: durations.into_data().into_iter().map(rounded).collect(), inputs })
    }

    /// The melody of `symbols` and its energy, when each lasts as many frames as `counts` says.
    pub fn intone(&self, symbols: &mut Symbols, counts: &[usize]) -> Result<[Vec<f32>; 2], String> {
        let counts: Vec<f32> = counts.iter().map(|&count| count as f32).collect();
        symbols.inputs.push((self.counts, Tensor::from_data(&[1, counts.len()], counts).into()));
        let [melody, energy] = self.run(&symbols.inputs, [self.melody, self.energy])?;
        symbols.inputs.push((self.energy, energy.clone().into()));
        Ok([melody.into_data(), energy.into_data()])
    }

    /// The samples of a whole clause, since the vocoder normalises over all of it.
    pub fn decode(&self, Symbols { mut inputs, .. }: Symbols, melody: Vec<f32>) -> Result<Vec<f32>, String> {
        let _turn = DECODING.acquire();
        inputs.push((self.melody, Tensor::from_data(&[1, 1, melody.len()], melody).into()));
        let [spectrum] = self.run(&inputs, [self.spectrum])?;
        let &[1, steps, bins, 2] = spectrum.shape() else { return Err("its spectrum has another shape".into()) };
        let polar = polar(&spectrum.into_data(), bins);
        inputs.push((self.polar, Tensor::from_data(&[1, 2 * bins, steps], polar).into()));
        let [sound] = self.run(&inputs, [self.sound])?;
        Ok(sound.into_data().into_iter().map(|sample| if sample.is_finite() { sample } else { 0.0 }).collect())
    }

    fn run<const N: usize>(&self, inputs: &[(NodeId, Value)], outputs: [NodeId; N]) -> Result<[Tensor; N], String> {
        let inputs = inputs.iter().map(|(node, value)| (*node, ValueOrView::from(value.as_view()))).collect();
        let values = self.model.run_n(inputs, outputs, None).map_err(|cause| cause.to_string())?;
        Ok(values.map(|value| value.into_tensor().unwrap_or_else(|| Tensor::zeros(&[0]))))
    }
}

/// From steps of complex `bins` to a row of magnitudes for each bin, and then a row of phases for each.
///
/// The graph's own arctangent gives NaN for 0/0, and -π for a negative real number where the model has learnt π. It
/// works in onnxruntime only because that leaves a small positive error in the imaginary parts, which rten does not.
fn polar(spectrum: &[f32], bins: usize) -> Vec<f32> {
    let row = |bin: usize| spectrum.as_chunks::<2>().0.iter().skip(bin).step_by(bins);
    let magnitudes = (0..bins).flat_map(row).map(|[real, imaginary]| real.hypot(*imaginary));
    // Adding 0 turns -0 into 0.
    let phases = (0..bins).flat_map(row).map(|[real, imaginary]| (imaginary + 0.0).atan2(real + 0.0));
    magnitudes.chain(phases).collect()
}

#[cfg(test)]
mod tests {
    use std::f32::consts::{FRAC_PI_2, PI};

    #[test]
    fn a_negative_real_number_has_the_phase_pi_and_zero_has_none() {
        let steps = [[-2.0, 0.0, 0.0, 0.0], [-3.0, -0.0, 0.0, -1.0]];
        assert_eq!(super::polar(steps.as_flattened(), 2), [2.0, 3.0, 0.0, 1.0, PI, PI, 0.0, -FRAC_PI_2]);
    }
}
