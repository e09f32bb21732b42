//! ffmpeg's options for each kind of recording and stream.

use std::process::Command;

/// In the order in which they are tried. Builds list some that have no hardware to run on, so only a trial tells.
const H264_ENCODERS: [&str; 9] = [
    "libx264",
    "libopenh264",
    "h264_videotoolbox",
    "h264_mf",
    "h264_nvenc",
    "h264_qsv",
    "h264_amf",
    "h264_vaapi",
    "h264_v4l2m2m",
];
/// For all but libx264, which share no scale of quality, and the most for a stream: 8 Mbit/s at 1280x720 and 60 frames a second.
const BITS_A_PIXEL: f64 = 0.15;
/// An encoder may hold back the frames of this many seconds, which a power cut would lose.
const LONGEST_DELAY_S: f64 = 0.9;
/// What libx264's preset `veryfast` holds back, besides one frame for each thread.
const LOOKAHEAD_FRAMES: f64 = 14.0;
/// A receiver that joins a stream waits this long at most for its first picture.
const KEY_FRAME_S: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Mp4,
    WebM,
    Mov,
    /// The streams: to RTMP, to SRT and UDP, and to a pipe.
    Flv,
    MpegTs,
    Matroska,
}

impl Container {
    /// ffmpeg's name for it, which for a file is also its extension.
    pub fn muxer(self) -> &'static str {
        match self {
            Container::Mp4 => "mp4",
            Container::WebM => "webm",
            Container::Mov => "mov",
            Container::Flv => "flv",
            Container::MpegTs => "mpegts",
            Container::Matroska => "matroska",
        }
    }

    /// In the others, a transparent picture lies on black.
    pub fn has_alpha(self) -> bool {
        matches!(self, Container::WebM | Container::Mov | Container::Matroska)
    }

    fn is_stream(self) -> bool {
        matches!(self, Container::Flv | Container::MpegTs | Container::Matroska)
    }
}

#[derive(Clone, Copy)]
pub struct Format {
    pub container: Container,
    pub size: [u32; 2],
    pub fps: f64,
    pub is_live: bool,
    pub is_transparent: bool,
}

impl Format {
    /// The name of its codec, and the encoders to try.
    pub fn encoders(self) -> (&'static str, &'static [&'static str]) {
        match self.container {
            Container::WebM => ("VP9", &["libvpx-vp9"]),
            Container::Mov => ("ProRes", &["prores_aw", "prores_ks"]),
            Container::Matroska if self.is_transparent => ("Ut Video", &["utvideo"]),
            Container::Mp4 | Container::Flv | Container::MpegTs | Container::Matroska => ("H.264", &H264_ENCODERS),
        }
    }

    /// Reads a [`matroska`](crate::matroska) stream from standard input. The output is still to be added.
    pub fn command(self, encoder: &str) -> Command {
        let mut command = crate::ffmpeg::command();
        if encoder == "h264_vaapi" {
            command.args(["-init_hw_device", "vaapi=gpu", "-filter_hw_device", "gpu"]);
        }
        let (pictures, sound) = (self.picture_options(encoder), self.sound_and_container_options());
        let options = format!("-probesize 32 -analyzeduration 0 -f matroska -i pipe:0 -c:v {encoder} {pictures}");
        command.args(options.split_whitespace()).args(["-vf", &self.filters(encoder)]);
        if encoder != "utvideo" {
            command.args(["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"]);
        }
        command.args(["-af", "asetpts=N"]).args(sound.split_whitespace());
        command.args(["-flush_packets", "1", "-f", self.container.muxer()]);
        command
    }

    /// Whether pictures reach ffmpeg as YUV 4:2:0 of BT.709, and not as RGBA.
    pub(crate) fn is_sent_as_yuv(self) -> bool {
        !self.is_transparent && self.container != Container::Mov && self.size.iter().all(|side| side % 2 == 0)
    }

    fn filters(self, encoder: &str) -> String {
        let pixels = match encoder {
            "utvideo" => "gbrap",
            "libvpx-vp9" if self.is_transparent => "yuva420p",
            "prores_aw" | "prores_ks" if self.is_transparent => "yuva444p10le",
            "prores_aw" | "prores_ks" => "yuv422p10le",
            "h264_qsv" | "h264_vaapi" | "h264_mf" => "nv12",
            _ => "yuv420p",
        };
        let flatten = if self.is_transparent && !self.container.has_alpha() { "premultiply=inplace=1," } else { "" };
        let upload = if encoder == "h264_vaapi" { ",hwupload" } else { "" };
        // Players want even sizes, and take the colours for BT.709. `fps` repeats a picture until the next one is due.
        let convert = "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=black@0,scale=out_color_matrix=bt709,";
        let convert = if self.is_sent_as_yuv() { "setparams=colorspace=bt709:range=tv," } else { convert };
        format!("{flatten}{convert}format={pixels},fps={}{upload}", self.fps)
    }

    fn picture_options(self, encoder: &str) -> String {
        let Format { size: [width, height], fps, .. } = self;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let bits = (BITS_A_PIXEL * f64::from(width * height) * fps).clamp(5e5, 1e8).round();
        let key_frames =
            if self.container.is_stream() { format!("-g {}", (KEY_FRAME_S * fps).round()) } else { String::new() };
        // Live, the encoder must keep up on what the drawing leaves it.
        let preset = if self.is_live && cores <= 4 { "ultrafast" } else { "veryfast" };
        match encoder {
            "libx264" if self.container.is_stream() => {
                format!("-crf 20 -maxrate {bits} -bufsize {bits} -preset {preset} -tune zerolatency {key_frames}")
            }
            "libx264" => match (fps * LONGEST_DELAY_S - LOOKAHEAD_FRAMES) as usize {
                0..3 => format!("-crf 18 -preset {preset} -tune zerolatency"),
                most_threads => format!("-crf 18 -preset {preset} -threads {}", most_threads.min(cores * 3 / 2)),
            },
            "libvpx-vp9" => {
                let effort = if self.is_live { "-deadline realtime -cpu-used 8" } else { "-deadline good -cpu-used 5" };
                format!("-crf 22 -b:v 0 -row-mt 1 -lag-in-frames 0 {effort}")
            }
            // ProRes 4444, or 422 HQ.
            "prores_aw" | "prores_ks" => format!("-profile:v {}", if self.is_transparent { 4 } else { 3 }),
            "utvideo" => String::new(),
            _ => format!("-b:v {bits} {key_frames}"),
        }
    }

    fn sound_and_container_options(self) -> String {
        const AAC: &str = "-c:a aac -b:a 160k";
        // `delay_moov` gets the encoders' delays into the header, which keeps picture and sound in step.
        const FRAGMENTS: &str = "-movflags delay_moov+default_base_moof -frag_duration 250000";
        match self.container {
            Container::Mp4 => format!("{AAC} {FRAGMENTS}"),
            Container::Mov => format!("-c:a pcm_s16le {FRAGMENTS}"),
            Container::WebM => "-c:a libopus -b:a 128k -cluster_time_limit 250".into(),
            Container::Flv => format!("{AAC} -flvflags no_duration_filesize"),
            Container::MpegTs => format!("{AAC} -muxdelay 0.1"),
            Container::Matroska => format!("{AAC} -live 1 -cluster_time_limit 40"),
        }
    }
}
