//! The avatars and clips in the folder `imports` under `PML_CORPUS`.

use std::path::PathBuf;

use pml_characters::{Level, Model};

#[test]
#[ignore = "needs PML_CORPUS"]
fn each_can_do_what_its_file_allows() {
    let folder = PathBuf::from(std::env::var_os("PML_CORPUS").expect("PML_CORPUS is not set")).join("imports");
    // Body, fingers, lips, expressions, blinks and eyes: + works, ~ partly, - missing.
    for (name, expected) in [
        ("draco-teacher.glb", "+++~+~"),
        ("ktx2-head.glb", "~-++++"),
        ("rocketbox-woman.fbx", "++++++"),
        ("rpm-avatar.fbx", "++++++"),
        ("rpm-half-body.glb", "~+~~-+"),
        ("sumerian-grace/grace.gltf", "++~+++"),
        ("valid-woman.glb", "++++++"),
    ] {
        let path = folder.join(name);
        let mut beside = |uri: &str| std::fs::read(path.with_file_name(uri)).map_err(|it| it.to_string());
        let model = Model::load(&std::fs::read(&path).unwrap(), &mut beside).unwrap();
        let sign = |level| match level {
            Level::Works => '+',
            Level::Partly => '~',
            Level::Missing => '-',
        };
        assert_eq!(String::from_iter(model.abilities().iter().take(6).map(|it| sign(it.level))), expected, "{name}");
        assert_eq!(model.warnings.len(), usize::from(name.ends_with("fbx")), "{:?}", model.warnings);
    }
}
