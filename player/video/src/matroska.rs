//! Raw pictures and sound as one Matroska stream, which is how both reach ffmpeg through one pipe on every system.

use std::io::{self, Write};

use pml_audio::BufferOutput;

#[derive(Clone, Copy)]
pub enum Track {
    Pictures = 1,
    Sound = 2,
}

const EBML: u32 = 0x1A45_DFA3;
const DOC_TYPE: u32 = 0x4282;
/// With the size that means: until the stream ends.
const ENDLESS_SEGMENT: [u8; 5] = [0x18, 0x53, 0x80, 0x67, 0xFF];
const INFO: u32 = 0x1549_A966;
const TIMESTAMP_SCALE: u32 = 0x2A_D7B1;
const TRACKS: u32 = 0x1654_AE6B;
const TRACK_ENTRY: u32 = 0xAE;
const TRACK_NUMBER: u32 = 0xD7;
const TRACK_TYPE: u32 = 0x83;
const CODEC_ID: u32 = 0x86;
const DEFAULT_DURATION: u32 = 0x23_E383;
const VIDEO: u32 = 0xE0;
const PIXEL_WIDTH: u32 = 0xB0;
const PIXEL_HEIGHT: u32 = 0xBA;
const UNCOMPRESSED_FOURCC: u32 = 0x2E_B524;
const AUDIO: u32 = 0xE1;
const SAMPLING_FREQUENCY: u32 = 0xB5;
const CHANNELS: u32 = 0x9F;
const BIT_DEPTH: u32 = 0x6264;
const CLUSTER: u32 = 0x1F43_B675;
const TIMESTAMP: u32 = 0xE7;
const SIMPLE_BLOCK: u32 = 0xA3;

/// Announces pictures of the `layout` that this FourCC names and 16-bit stereo sound, with times in µs.
pub(crate) fn header([width, height]: [u32; 2], fps: f64, layout: &[u8; 4]) -> Vec<u8> {
    // The tracks are numbered as Matroska numbers their types.
    let track = |track: Track, codec: &str, details: &[Vec<u8>]| {
        let identity = [number(TRACK_NUMBER, track as u64), number(TRACK_TYPE, track as u64)];
        element(TRACK_ENTRY, &[identity.concat(), element(CODEC_ID, codec.as_bytes()), details.concat()].concat())
    };
    let video =
        [number(PIXEL_WIDTH, width.into()), number(PIXEL_HEIGHT, height.into()), element(UNCOMPRESSED_FOURCC, layout)];
    let rate = f64::from(BufferOutput::SAMPLE_RATE).to_be_bytes();
    let audio = [element(SAMPLING_FREQUENCY, &rate), number(CHANNELS, 2), number(BIT_DEPTH, 16)];
    let frame_ns = number(DEFAULT_DURATION, (1e9 / fps).round() as u64);
    let tracks = [
        track(Track::Pictures, "V_UNCOMPRESSED", &[frame_ns, element(VIDEO, &video.concat())]),
        track(Track::Sound, "A_PCM/INT/LIT", &[element(AUDIO, &audio.concat())]),
    ];
    [
        element(EBML, &element(DOC_TYPE, b"matroska")),
        ENDLESS_SEGMENT.into(),
        element(INFO, &number(TIMESTAMP_SCALE, 1000)),
        element(TRACKS, &tracks.concat()),
    ]
    .concat()
}

/// One picture or one stretch of sound, as a cluster of its own.
pub fn write_block(mut out: impl Write, track: Track, time_ms: f64, data: &[u8]) -> io::Result<()> {
    // The track, the time from the cluster's, and the flag of a key frame.
    let block = [0x80 | track as u8, 0, 0, 0x80];
    let time = number(TIMESTAMP, (time_ms * 1000.0).round() as u64);
    let start = [time, head(SIMPLE_BLOCK, block.len() + data.len()), block.into()].concat();
    out.write_all(&[head(CLUSTER, start.len() + data.len()), start].concat())?;
    out.write_all(data)
}

/// An id, and a size in its form of eight bytes.
fn head(id: u32, size: usize) -> Vec<u8> {
    [&id.to_be_bytes()[id.leading_zeros() as usize / 8..], &(1 << 56 | size as u64).to_be_bytes()].concat()
}

fn element(id: u32, body: &[u8]) -> Vec<u8> {
    [&head(id, body.len()), body].concat()
}

fn number(id: u32, value: u64) -> Vec<u8> {
    element(id, &value.to_be_bytes())
}
