//! Media and models that tests make for themselves.

use std::process::Command;

use image::RgbaImage;

use super::{Folder, Outcome};

/// A screen that fills the picture's height, seen from straight ahead.
pub const SCREEN: &str = r#"<object id="Screen" src="builtin:screen" position="0 1.6 0"/>
    <camera id="front" position="0 1.6 3" lookAt="0 1.6 0" fov="20.4"/>"#;

impl Folder {
    /// `arguments` are split at spaces.
    pub fn ffmpeg(&self, arguments: &str) -> &Self {
        let mut command = Command::new("ffmpeg");
        command.current_dir(self.path("")).args(["-v", "error", "-y"]).args(arguments.split_whitespace());
        Outcome::of(&mut command, "").succeeds();
        self
    }

    /// A video that shows red, lime, blue, yellow and white for `seconds` each, with a tone throughout.
    pub fn colours(&self, name: &str, seconds: f32) -> &Self {
        let parts =
            ["red", "lime", "blue", "yellow", "white"].map(|it| format!("color={it}:64x36:25:{seconds}[{it}];"));
        let graph = format!("{}[red][lime][blue][yellow][white]concat=5;sine=440:d={}", parts.concat(), 5.0 * seconds);
        self.ffmpeg(&format!("-filter_complex {graph} -pix_fmt yuv420p file:{name}"))
    }

    pub fn png(&self, name: &str, [width, height]: [u32; 2], pixel: impl Fn(u32, u32) -> [u8; 4]) -> &Self {
        RgbaImage::from_fn(width, height, |x, y| pixel(x, y).into()).save(self.path(name)).unwrap();
        self
    }

    /// A glTF panel, 2 m by 1 m, whose UVs cover only part of the unit square. Its clip `Rise` lifts it by 1 m in a
    /// second, and `Slide` moves it 1 m along x.
    pub fn panel(&self, name: &str, material: &str) -> &Self {
        let corners = [[-1.0, 0.0], [1.0, 0.0], [1.0, 1.0], [-1.0, 0.0], [1.0, 1.0], [-1.0, 1.0_f32]];
        let positions = corners.map(|[x, y]| [x, y, 0.0]).concat();
        let uvs = corners.map(|[x, y]| [0.5 + 0.25 * x, 0.9 - 0.3 * y]).concat();
        let keys = vec![0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0];
        let bytes: Vec<u8> = [positions, uvs, keys].concat().into_iter().flat_map(f32::to_le_bytes).collect();
        let accessor = |float: u32, count: u32, kind: &str| serde_json::json!({"bufferView": 0, "byteOffset": float * 4, "componentType": 5126, "count": count, "type": kind});
        let mut accessors = [(0, 6, "VEC3"), (18, 6, "VEC2"), (30, 2, "SCALAR"), (32, 2, "VEC3"), (38, 2, "VEC3")]
            .map(|(float, count, kind)| accessor(float, count, kind));
        (accessors[0]["min"], accessors[0]["max"]) = (serde_json::json!([-1, 0, 0]), serde_json::json!([1, 1, 0]));
        let clip = |name: &str, output: u32| {
            let channel = serde_json::json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
            serde_json::json!({"name": name, "samplers": [{"input": 2, "output": output}], "channels": [channel]})
        };
        let gltf = serde_json::json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
            "materials": [{"name": material}], "animations": [clip("Rise", 3), clip("Slide", 4)], "accessors": accessors,
            "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
            "buffers": [{"uri": "panel.bin", "byteLength": bytes.len()}],
        });
        self.write("panel.bin", bytes).write(name, gltf.to_string())
    }
}

/// The name of a pixel's colour if it is a pure one, and else `other`. `x` and `y` run from 0 to 1.
pub fn colour_at(picture: &RgbaImage, x: f32, y: f32) -> &'static str {
    let pixel = picture.get_pixel((x * picture.width() as f32) as u32, (y * picture.height() as f32) as u32);
    let pure = |channel: u8| if channel < 12 { Some(0) } else { (channel > 235).then_some(1) };
    match [pixel[0], pixel[1], pixel[2]].map(pure) {
        [Some(r), Some(g), Some(b)] => {
            ["black", "blue", "lime", "cyan", "red", "magenta", "yellow", "white"][r * 4 + g * 2 + b]
        }
        _ => "other",
    }
}
