//! Runs a Piper model, a VITS network, in two steps: symbols to durations, then any range of frames to sound.
//!
//! The file is used as it is. The steps start and end at values inside its graph, and the noise that the graph would
//! draw is handed to it, which makes it repeatable.

use std::ops::Range;
use std::path::Path;

use fastrand::Rng;
use rten::{Model, NodeId, Value, ValueOrView};
use rten_onnx::onnx::{ModelProto, NodeProto};

use super::config::Inference;
use crate::semaphore::Semaphore;

/// How many frames to each side bear on one frame, in the flow and in the decoder.
const FLOW_REACH: usize = 32;
const DECODER_REACH: usize = 12;
/// No symbol lasts longer than this many frames, whatever a model says.
const LONGEST_FRAMES: f32 = 400.0;

/// Each run takes tens of megabytes, and all the cores that there are.
static DECODING: Semaphore = Semaphore::new(4);

pub(super) struct Network {
    model: Model,
    ids: NodeId,
    id_count: NodeId,
    scales: NodeId,
    speaker: Option<NodeId>,
    sound: NodeId,
    inner: Inner<NodeId>,
}

/// The values inside the graph.
struct Inner<T> {
    duration_noise: T,
    durations: T,
    /// Of the normal distribution that a symbol's frames are drawn from.
    means: T,
    log_deviations: T,
    flow_input: T,
    frame_mask: T,
    decoder_input: T,
}

/// What the first step gives for a clause.
pub(super) struct Symbols {
    /// In frames, for each id.
    pub durations: Vec<f32>,
    /// A row for each channel, with a value for each id.
    means: Vec<f32>,
    log_deviations: Vec<f32>,
}

/// What the second step takes: a row for each channel, with a value for each frame.
pub(super) struct Frames {
    values: Vec<f32>,
    pub count: usize,
}

impl Network {
    pub fn load(path: &Path) -> Result<Self, String> {
        let bytes = std::fs::read(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
        let damaged = |cause: &dyn std::fmt::Display| format!("{} is not a whole ONNX model: {cause}", path.display());
        let nodes = ModelProto::parse_buf(&bytes).map_err(|cause| damaged(&cause))?.graph.map(|graph| graph.node);
        let nodes = nodes.ok_or_else(|| damaged(&"it has no graph"))?;
        let foreign = || format!("{} is not a Piper model", path.display());
        let names = find_inner(&nodes).ok_or_else(foreign)?;
        let model = Model::load(bytes).map_err(|cause| damaged(&cause))?;
        let node = |name: &str| model.find_node(name).ok_or_else(|| format!("{}: it has no `{name}`", foreign()));
        let inner = Inner {
            duration_noise: node(names.duration_noise)?,
            durations: node(names.durations)?,
            means: node(names.means)?,
            log_deviations: node(names.log_deviations)?,
            flow_input: node(names.flow_input)?,
            frame_mask: node(names.frame_mask)?,
            decoder_input: node(names.decoder_input)?,
        };
        let (ids, id_count, scales, sound) = (node("input")?, node("input_lengths")?, node("scales")?, node("output")?);
        let speaker = model.find_node("sid");
        Ok(Self { model, ids, id_count, scales, speaker, sound, inner })
    }

    pub fn time(&self, speaker: u32, ids: &[i32], settings: &Inference, rng: &mut Rng) -> Result<Symbols, String> {
        let noise: Vec<f32> = std::iter::repeat_with(|| normal(rng)).take(2 * ids.len()).collect();
        let inputs = vec![
            (self.ids, tensor(&[1, ids.len()], ids.to_vec())?),
            (self.id_count, tensor(&[1], vec![ids.len() as i32])?),
            (self.scales, tensor(&[3], vec![settings.noise_scale, settings.length_scale, settings.noise_w])?),
            (self.inner.duration_noise, tensor(&[1, 2, ids.len()], noise)?),
        ];
        let [durations, means, log_deviations] =
            self.run(speaker, inputs, [self.inner.durations, self.inner.means, self.inner.log_deviations])?;
        if durations.len() != ids.len() || means.is_empty() || means.len() != log_deviations.len() {
            return Err("its durations do not match its phonemes".into());
        }
        let bounded = |frames: f32| if frames.is_nan() { 1.0 } else { frames.clamp(0.0, LONGEST_FRAMES) };
        Ok(Symbols { durations: durations.into_iter().map(bounded).collect(), means, log_deviations })
    }

    /// The samples of the frames in `range`, just as decoding all frames at once would give them.
    pub fn decode(&self, speaker: u32, frames: &Frames, range: Range<usize>) -> Result<Vec<f32>, String> {
        let _turn = DECODING.acquire();
        let widened =
            |range: &Range<usize>, by: usize| range.start.saturating_sub(by)..(range.end + by).min(frames.count);
        let decoded = widened(&range, DECODER_REACH);
        let flowed = widened(&decoded, FLOW_REACH);
        let mask = tensor(&[1, 1, flowed.len()], vec![1.0f32; flowed.len()])?;
        let inputs = vec![(self.inner.flow_input, frames.part(flowed.clone())?), (self.inner.frame_mask, mask)];
        let [values] = self.run(speaker, inputs, [self.inner.decoder_input])?;
        let latent =
            Frames { values, count: flowed.len() }.part(decoded.start - flowed.start..decoded.end - flowed.start)?;
        let [sound] = self.run(speaker, vec![(self.inner.decoder_input, latent)], [self.sound])?;
        let hop = sound.len() / decoded.len();
        let kept = &sound[(range.start - decoded.start) * hop..(range.end - decoded.start) * hop];
        Ok(kept.iter().map(|&sample| if sample.is_finite() { sample } else { 0.0 }).collect())
    }

    fn run<const N: usize>(
        &self,
        speaker: u32,
        mut inputs: Vec<(NodeId, Value)>,
        outputs: [NodeId; N],
    ) -> Result<[Vec<f32>; N], String> {
        if let Some(node) = self.speaker {
            inputs.push((node, tensor(&[1], vec![speaker as i32])?));
        }
        let inputs = inputs.into_iter().map(|(node, value)| (node, ValueOrView::from(value))).collect();
        let values = self.model.run_n(inputs, outputs, None).map_err(|cause| cause.to_string())?;
        Ok(values.map(|value| value.into_tensor::<f32>().map(|tensor| tensor.into_data()).unwrap_or_default()))
    }
}

impl Symbols {
    /// Draws the frames, of which each id has as many as `counts` says.
    pub fn spread(&self, counts: &[usize], noise_scale: f32, rng: &mut Rng) -> Frames {
        let mut values = Vec::new();
        for ((mean, log_deviation), &count) in self.means.iter().zip(&self.log_deviations).zip(counts.iter().cycle()) {
            let deviation = log_deviation.exp() * noise_scale;
            values.extend((0..count).map(|_| mean + deviation * normal(rng)));
        }
        Frames { values, count: counts.iter().sum() }
    }
}

impl Frames {
    fn part(&self, range: Range<usize>) -> Result<Value, String> {
        let values: Vec<f32> =
            self.values.chunks_exact(self.count).flat_map(|row| &row[range.clone()]).copied().collect();
        tensor(&[1, self.values.len() / self.count, range.len()], values)
    }
}

fn tensor<T>(shape: &[usize], values: Vec<T>) -> Result<Value, String>
where
    Value: From<rten_tensor::Tensor<T>>,
{
    Value::from_shape(shape, values).map_err(|cause| cause.to_string())
}

/// By Box and Muller's method.
fn normal(rng: &mut Rng) -> f32 {
    (-2.0 * (1.0 - rng.f32()).ln()).sqrt() * (std::f32::consts::TAU * rng.f32()).cos()
}

/// Finds the values by the graph's shape, since their names depend on the version of PyTorch that wrote it.
fn find_inner(nodes: &[NodeProto]) -> Option<Inner<&str>> {
    let of_kind = |kind: &'static str| nodes.iter().filter(move |node| node.op_type.as_deref() == Some(kind));
    let takes = |node: &NodeProto, value: &str| node.input.iter().any(|input| input == value);
    let maker = |value: &str| nodes.iter().find(|node| node.output.iter().any(|output| output == value));
    let user = |kind, value: &str| of_kind(kind).find(|node| takes(node, value));

    let mut noises = of_kind("RandomNormalLike");
    let (duration_noise, frame_noise) = (noises.next()?.output.first()?, noises.next()?.output.first()?);
    // The flow takes: mean + noise * deviation * scale.
    let scaled = user("Mul", user("Mul", frame_noise)?.output.first()?)?.output.first()?;
    let sum = user("Add", scaled)?;
    // The means are spread over the frames by a product, whose last operand comes from splitting the encoder's result.
    let mut split = maker(sum.input.iter().find(|input| *input != scaled)?)?;
    for _ in 0..8 {
        if split.op_type.as_deref() != Some("Split") {
            split = maker(split.input.last()?)?;
        }
    }
    let decoder_input = user("Conv", "dec.conv_pre.weight")?.input.first()?;
    Some(Inner {
        duration_noise,
        durations: of_kind("Ceil").next()?.output.first()?,
        means: split.output.first()?,
        log_deviations: split.output.get(1)?,
        flow_input: sum.output.first()?,
        frame_mask: maker(decoder_input)?.input.get(1)?,
        decoder_input,
    })
}
