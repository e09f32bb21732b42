//! What the tests share: running the program, writing documents, and reading what comes back.

pub mod daemon;
pub mod dragging;
#[path = "../../../characters/tests/characters/glb.rs"]
pub mod glb;
pub mod media;
#[path = "../../../player/runtime/tests/runtime/shared/mod.rs"]
#[allow(dead_code, reason = "the runtime's tests use the rest")]
mod shared;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use image::RgbaImage;
pub use shared::*;

/// The program, cut off from the display and the settings of whoever runs the tests.
pub fn player() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pml-player"));
    for name in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "PML_TOKEN", "PML_LOG"] {
        command.env_remove(name);
    }
    command.env("PML_VOICES", "");
    command
}

/// A file of the repository.
pub fn repository(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// With the package in clients/python, which needs no other.
pub fn python() -> Command {
    let mut command = Command::new("python3");
    command.env("PYTHONPATH", repository("clients/python/src")).env_remove("PML_TOKEN");
    command
}

impl Folder {
    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    /// Runs the program here with `input` on its standard input. `arguments` are split at spaces.
    pub fn run(&self, arguments: &str, input: &str) -> Outcome {
        self.run_with(&arguments.split_whitespace().collect::<Vec<_>>(), input)
    }

    pub fn run_with(&self, arguments: &[&str], input: &str) -> Outcome {
        Outcome::of(player().current_dir(self.path("")).args(arguments), input)
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // The program may end without reading it.
            scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
            child.wait_with_output().unwrap()
        });
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Self { status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    /// It ended with `status`, and its standard error holds `cause`.
    #[track_caller]
    pub fn fails(self, status: i32, cause: &str) -> Self {
        assert!(self.status == Some(status) && self.stderr.contains(cause), "expected {cause:?}: {self:#?}");
        self
    }

    pub fn replies(&self) -> Vec<Reply> {
        self.stdout.lines().map(Reply::parse).collect()
    }

    pub fn summaries(&self) -> Vec<String> {
        self.replies().into_iter().map(|reply| reply.summary).collect()
    }
}

/// The left channel of a stereo WAV file at 48 kHz.
pub fn sound(path: &Path) -> Vec<f32> {
    let reader = hound::WavReader::open(path).unwrap();
    assert_eq!((reader.spec().channels, reader.spec().sample_rate), (2, 48_000));
    reader.into_samples::<i16>().step_by(2).map(|sample| f32::from(sample.unwrap()) / 32768.0).collect()
}

/// The share of pixels that differ clearly.
pub fn difference(a: &RgbaImage, b: &RgbaImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let differs = |a: &[u8], b: &[u8]| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > 12);
    a.pixels().zip(b.pixels()).filter(|(a, b)| differs(&a.0, &b.0)).count() as f64 / f64::from(a.width() * a.height())
}

/// Each action of an encoded document's schedule, as `id begin+dur`.
pub fn schedule(encoded: &str) -> Vec<String> {
    descendants(encoded, "action").iter().map(|it| format!("{} {}+{}", it("refId"), it("begin"), it("dur"))).collect()
}

/// Each phoneme of an encoded document with one speech, and its milliseconds.
pub fn phonemes(encoded: &str) -> Vec<(String, std::ops::Range<f64>)> {
    let mut time_ms = 0.0;
    let timed = descendants(encoded, "phoneme").into_iter().map(|it| {
        let begin_ms = time_ms;
        time_ms += it("dur").parse::<f64>().unwrap();
        (it("refId"), begin_ms..time_ms)
    });
    timed.collect()
}

/// For each element called `name`, a function from the name of an attribute to its value.
fn descendants(xml: &str, name: &str) -> Vec<impl Fn(&str) -> String + use<>> {
    let mut open: Vec<_> =
        pml_schema::xml::read("encoded", xml.as_bytes()).into_iter().flat_map(|it| it.root).collect();
    let mut found = Vec::new();
    while let Some(element) = open.pop() {
        open.extend(element.elements().cloned());
        if element.is(name) {
            found.push(move |attribute: &str| element.attribute(attribute).unwrap().value.clone());
        }
    }
    found.reverse();
    found
}
