//! Linear and LSTM layers with 8-bit weights.
//!
//! They multiply whole numbers, eight in one SIMD instruction on any 64-bit processor.

use wide::{i16x8, i32x4};

/// An input's largest value is scaled to this. With weights up to 127, 2,000 products fit 32 bits.
const INPUT_STEPS: f32 = 8191.0;
/// No layer has more inputs.
const WIDEST: usize = 512;

pub(crate) struct Linear {
    /// A row for each output.
    weights: Vec<i16>,
    /// By output: what one step of its weights is worth, and its bias.
    scales: Vec<f32>,
    biases: Vec<f32>,
}

impl Linear {
    /// Takes its weights, scales and biases off the front of `file`.
    pub fn read(file: &mut &[u8], inputs: usize, outputs: usize) -> Linear {
        let weights = take(file, inputs * outputs).iter().map(|&byte| byte.cast_signed().into()).collect();
        Linear { weights, scales: take_floats(file, outputs), biases: take_floats(file, outputs) }
    }

    /// The outputs for the parts of `input`, laid end to end.
    pub fn apply<const N: usize>(&self, input: &[&[f32]]) -> [f32; N] {
        let largest = input.iter().flat_map(|part| *part).fold(1e-6, |largest: f32, it| largest.max(it.abs()));
        let step = largest / INPUT_STEPS;
        let (mut whole, mut width) = ([0; WIDEST], 0);
        for part in input {
            for (whole, value) in whole[width..].iter_mut().zip(*part) {
                *whole = (value / step + 0.5_f32.copysign(*value)) as i16;
            }
            width += part.len();
        }
        assert_eq!(self.weights.len(), width * N);
        let mut outputs = [0.0; N];
        for (index, (output, row)) in outputs.iter_mut().zip(self.weights.chunks_exact(width)).enumerate() {
            *output = dot(row, &whole[..width]) as f32 * step * self.scales[index] + self.biases[index];
        }
        outputs
    }
}

/// Of lengths that are multiples of 8.
fn dot(a: &[i16], b: &[i16]) -> i32 {
    let products = a.as_chunks().0.iter().zip(b.as_chunks().0).map(|(&a, &b)| i16x8::new(a).dot(i16x8::new(b)));
    products.fold(i32x4::ZERO, |sum, it| sum + it).reduce_add()
}

fn take<'a>(file: &mut &'a [u8], bytes: usize) -> &'a [u8] {
    file.split_off(..bytes).expect("the embedded file is complete")
}

pub(crate) fn take_floats(file: &mut &[u8], count: usize) -> Vec<f32> {
    take(file, count * size_of::<f32>()).as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

/// The state of an LSTM layer of `N` cells.
#[derive(Clone)]
pub(crate) struct Lstm<const N: usize> {
    pub hidden: [f32; N],
    cells: [f32; N],
}

impl<const N: usize> Lstm<N> {
    pub const EMPTY: Self = Lstm { hidden: [0.0; N], cells: [0.0; N] };

    /// `gates` are its weights' outputs for the input and `hidden`, in PyTorch's order.
    pub fn step(&mut self, gates: &[f32]) {
        for (index, (hidden, cell)) in self.hidden.iter_mut().zip(&mut self.cells).enumerate() {
            let [input, forget, new, output] = [0, 1, 2, 3].map(|gate| gates[gate * N + index]);
            *cell = sigmoid(forget) * *cell + sigmoid(input) * tanh(new);
            *hidden = sigmoid(output) * tanh(*cell);
        }
    }
}

pub(crate) fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

/// Several times as fast as the standard library's, and exact enough here.
fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

pub(crate) fn relu<const N: usize>(values: [f32; N]) -> [f32; N] {
    values.map(|it| it.max(0.0))
}

/// Layer normalisation: to a mean of 0 and a variance of 1.
pub(crate) fn normalised<const N: usize>(values: [f32; N]) -> [f32; N] {
    let mean = values.iter().sum::<f32>() / N as f32;
    let variance = values.iter().map(|it| (it - mean).powi(2)).sum::<f32>() / N as f32;
    let scale = (variance + 1e-5).sqrt().recip();
    values.map(|it| (it - mean) * scale)
}
