//! A Piper voice and a Kokoro of a few kilobytes. Their graphs have the shape of the real ones, and they hum whatever they read.

/// A protocol buffer's field that holds bytes or a message.
fn field(number: u64, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    [varint(number << 3 | 2), varint(bytes.as_ref().len() as u64), bytes.as_ref().to_vec()].concat()
}

fn integer(number: u64, value: u64) -> Vec<u8> {
    [varint(number << 3), varint(value)].concat()
}

fn varint(value: u64) -> Vec<u8> {
    if value < 128 { vec![value as u8] } else { [vec![value as u8 | 128], varint(value >> 7)].concat() }
}

/// From a line such as `sum = Add a b`. A part such as `perm=0,2,1` is an attribute; with a comma it is a list.
fn node(line: &str) -> Vec<u8> {
    let (outputs, call) = line.trim().split_once(" = ").unwrap();
    let (kind, arguments) = call.split_once(' ').unwrap();
    let argument = |text: &str| {
        let Some((name, values)) = text.split_once('=') else { return field(1, text) };
        let (number, kind) = if values.contains(',') { (8, 7) } else { (3, 2) };
        let values = values.split_terminator(',').flat_map(|value| integer(number, value.parse().unwrap())).collect();
        field(5, [field(1, name), values, integer(20, kind)].concat())
    };
    let parts = outputs.split(' ').map(|output| field(2, output)).chain(arguments.split(' ').map(argument));
    field(1, parts.chain([field(4, kind)]).collect::<Vec<_>>().concat())
}

fn weights(name: &str, shape: &[u64], values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    let bytes: Vec<u8> = values.into_iter().flat_map(f32::to_le_bytes).collect();
    let shape = shape.iter().flat_map(|&size| integer(1, size)).collect();
    field(5, [shape, integer(2, 1), field(8, name), field(9, bytes)].concat())
}

pub fn model() -> Vec<u8> {
    let graph = "rows = Gather table input
        both = Transpose rows perm=0,2,1
        means deviations = Split both axis=1
        jitter = RandomNormalLike both
        chance = ReduceMean jitter axes=1,
        lengths = Add chance three
        durations = Ceil lengths
        spread = Relu means
        noise = RandomNormalLike spread
        shaped = Mul noise deviations
        scaled = Mul shaped three
        drawn = Add spread scaled
        mask = Sigmoid spread
        latent = Mul drawn mask
        hidden = Conv latent dec.conv_pre.weight kernel_shape=1,
        output = ConvTranspose hidden wave kernel_shape=256, strides=256,";
    let wave = (0..256).map(|index| (-(index % 128) as f32 / 30.0).exp() * ((index % 128) as f32 / 4.0).sin());
    let mut graph: Vec<_> = graph.lines().map(node).collect();
    graph.extend([
        weights("table", &[1024, 2], [0.5, -3.0].repeat(1024)),
        weights("three", &[1], [3.0]),
        weights("dec.conv_pre.weight", &[1, 1, 1], [1.0]),
        weights("wave", &[1, 1, 256], wave),
        // Makes the file large enough for a progress bar.
        weights("ballast", &[20_000], [0.0; 20_000]),
        field(12, field(1, "output")),
        field(12, field(1, "durations")),
    ]);
    graph.extend(["input", "input_lengths", "scales"].map(|name| field(11, field(1, name))));
    [integer(1, 8), field(7, graph.concat()), field(8, integer(2, 15))].concat()
}

pub fn settings(language: &str) -> String {
    let symbols = (' '..'\u{400}').filter(|symbol| !symbol.is_control() && !"\"\\".contains(*symbol));
    let ids = symbols.map(|symbol| format!(r#""{symbol}": [{}]"#, u32::from(symbol))).collect::<Vec<_>>().join(", ");
    format!(
        r#"{{"audio": {{"sample_rate": 22050}}, "espeak": {{"voice": "{language}"}}, "phoneme_id_map": {{{ids}}}}}"#
    )
}

/// The file at `path` in Kokoro's repository.
pub fn kokoro(path: &str) -> Vec<u8> {
    if path.ends_with(".bin") {
        return vec![0; 2048];
    }
    if path.ends_with(".json") {
        let symbols = (' '..'\u{400}').filter(|symbol| !symbol.is_control() && !"\"\\".contains(*symbol));
        let ids: Vec<_> = symbols.map(|symbol| format!(r#""{symbol}": {}"#, u32::from(symbol))).collect();
        return format!(r#"{{"model": {{"vocab": {{{}}}}}}}"#, ids.join(", ")).into_bytes();
    }
    let graph = "/encoder/predictor/text_encoder/Concat_4@ = Gather table input_ids
        /encoder/predictor/ReduceSum@ = Abs /encoder/predictor/text_encoder/Concat_4@
        /encoder/Clip@ = Ceil /encoder/predictor/ReduceSum@
        frames = ReduceSum /encoder/Clip@ keepdims=0
        steps = Range zero frames half
        /encoder/N_proj/Conv@ = Sigmoid steps
        /encoder/F0_proj/Conv@ = Add /encoder/N_proj/Conv@ hertz
        pairs = Mul /encoder/F0_proj/Conv@ pair
        /decoder/decoder/generator/STFT@ = Transpose pairs perm=0,3,2,1
        /decoder/decoder/generator/Concat_3@ = Mul /encoder/F0_proj/Conv@ rows
        waveform = ConvTranspose /decoder/decoder/generator/Concat_3@ wave kernel_shape=300, strides=300,"
        .replace('@', "_output_0");
    let wave = (0..600).map(|index| (-(index % 150) as f32 / 30.0).exp() * ((index % 150) as f32 / 4.0).sin());
    let mut graph: Vec<_> = graph.lines().map(node).collect();
    graph.extend([
        weights("table", &[1024], [3.0; 1024]),
        weights("zero", &[], [0.0]),
        weights("half", &[], [0.5]),
        weights("hertz", &[1, 1, 1], [159.0]),
        weights("rows", &[1, 2, 1], [0.01, 0.0]),
        weights("pair", &[1, 2, 1, 1], [0.01, 0.0]),
        weights("wave", &[2, 1, 300], wave),
        field(12, field(1, "waveform")),
        field(12, field(1, "/decoder/decoder/generator/STFT_output_0")),
    ]);
    graph.extend(["input_ids", "style"].map(|name| field(11, field(1, name))));
    [integer(1, 8), field(7, graph.concat()), field(8, integer(2, 15))].concat()
}
