//! BVH as text. What a take does on a character is tested with the player.

use glam::{Quat, Vec3};
use pml_characters::Model;

const TAKE: &str = "HIERARCHY
ROOT rig:Lamp Post
{
  OFFSET 0 0 0
  CHANNELS 3 Xposition Yposition Zposition
  JOINT Lamp
  {
    OFFSET 0 2.5 0
    CHANNELS 2 Zrotation Xrotation
    End Site
    {
      OFFSET 0 1 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.5
0 0 0 0 0
1.5 0 0 90 45
";

#[test]
fn every_way_of_writing_gives_the_same_take() {
    let files: [Vec<u8>; 9] = [
        TAKE.into(),
        format!("\u{feff}\r\n{}", TAKE.replace('\n', " \r\n")).into(),
        TAKE.replace('\n', "\r").into(),
        format!("\u{feff}{TAKE}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        TAKE.replace(".5", ",5").into(),
        TAKE.replace("End Site", "end site").replace("Frames: ", "FRAMES:").replace("rotation", "ROTATION").into(),
        TAKE.replace("Lamp\n  {", "Lamp{").trim_end().into(),
        TAKE.replace("1.5 0 0 ", "15e-1\t0 -0\n").into(),
        format!("{TAKE}2 0 0 90 45\n").into(),
    ];
    for (index, file) in files.iter().enumerate() {
        assert!(Model::recognises(file) && Model::is_motion(file), "file {index}");
        let model = Model::load_self_contained(file).unwrap_or_else(|error| panic!("file {index}: {error}"));
        let (skeleton, clip) = (&model.armature.skeleton, &model.clips[0]);
        assert_eq!(Vec::from_iter(skeleton.nodes.iter().map(|it| &it.name)), ["rig:Lamp Post", "Lamp", "Lamp_end"]);
        let mut locals = skeleton.rest_locals();
        clip.sample(0.5, &mut locals, &mut []);
        assert_eq!(
            (clip.duration(), locals[0].translation, locals[1].translation),
            (0.5, Vec3::X * 1.5, Vec3::Y * 2.5)
        );
        let turn = Quat::from_rotation_z(90_f32.to_radians()) * Quat::from_rotation_x(45_f32.to_radians());
        assert!(locals[1].rotation.abs_diff_eq(turn, 1e-5), "file {index}");
        assert!(matches!(&model.warnings[..], [only] if only.starts_with("not a humanoid")), "{:?}", model.warnings);
    }
}

#[test]
fn each_fault_has_its_place() {
    let cases = [
        ("Xrotation", "Wrotation", "line 9, column 26: expected a channel such as `Zrotation`, found `Wrotation`"),
        ("0 2.5 0", "0 2.5", "line 9, column 5: expected the three numbers of an `OFFSET`, found `CHANNELS`"),
        ("90 45", "90 nan", "line 20, column 12: expected a number, found `nan`"),
        ("0 0 0 0 0", "0 0 0 0", "line 19, column 7: frame 1 has 4 numbers for 5 channels"),
        ("0 0 0 0 0", "0 0 0 0 0 0", "line 19, column 9: frame 1 has more numbers than the 5 channels"),
        ("Frames: 2", "Frames: 3", "line 20, column 12: the file is cut short, in frame 3 of 3"),
        ("Frames: 2", "Frames: 0", "line 17, column 9: the take has no frames"),
        ("Frames: 2", "Frames: 4000000000", "the model has more than 30000000 numbers in its frames"),
        ("Time: 0.5", "Time: 0", "line 18, column 13: the time of one frame must be from 0.0001 to 10 seconds"),
        (
            "}\nMOTION",
            "MOTION",
            "line 15, column 1: expected `OFFSET`, `CHANNELS`, `JOINT`, `End Site` or the `}` of `rig:Lamp Post`, found `MOTION`",
        ),
    ];
    for (right, wrong, message) in cases {
        let text = TAKE.replace(right, wrong).replace('\n', "\r\n");
        assert_eq!(Model::load_self_contained(text.as_bytes()).unwrap_err().to_string(), message);
    }
    for length in 0..TAKE.len() - 3 {
        assert!(Model::load_self_contained(&TAKE.as_bytes()[..length]).is_err(), "{length} bytes");
    }
}
