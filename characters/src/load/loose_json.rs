//! Parses a model's JSON as exporters write it, and leaves it as `gltf::json` wants it.

use serde_json::Value;

use crate::LoadError;

pub fn read(text: &str) -> Result<Value, LoadError> {
    let raw = parse(text)?;
    check_version(&raw)?;
    Ok(raw)
}

/// Some exporters print `NaN` and `Infinity`, mostly as the bounds of an empty accessor. They become strings, which
/// are refused with their place wherever a number is needed.
fn parse(text: &str) -> Result<Value, LoadError> {
    let mend = || {
        let (mut mended, mut is_quoted) = (String::new(), false);
        for piece in text.split_inclusive('"') {
            let quoted = || piece.replace("NaN", "\"NaN\"").replace("Infinity", "\"Infinity\"").replace("-\"I", "\"-I");
            mended += &if is_quoted { piece.into() } else { quoted() };
            let backslashes = piece.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count();
            is_quoted ^= backslashes % 2 == 0;
        }
        serde_json::from_str(&mended)
    };
    serde_json::from_str(text).or_else(|error| mend().map_err(|_| LoadError::invalid("the model's JSON", error)))
}

fn check_version(raw: &Value) -> Result<(), LoadError> {
    match raw["asset"]["version"].as_str() {
        Some(version) if version.starts_with('2') => Ok(()),
        Some(version) => Err(LoadError::NotGltf(format!("it is version {version}"))),
        None => Err(LoadError::NotGltf("its JSON has no asset.version".into())),
    }
}

/// Rewrites what is legal or common, but which `gltf::json` refuses.
pub fn forgive(raw: &mut Value) {
    fn each<'a>(parent: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> {
        parent.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
    }
    // Some JSON writers give every number a fraction, as in `"count": 3.0`, and write `null` for what is absent.
    fn make_whole(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(make_whole),
            Value::Object(fields) => {
                fields.retain(|_, field| !field.is_null());
                fields.values_mut().for_each(make_whole);
            }
            _ => {
                if let Some(whole) = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15) {
                    *value = (whole as i64).into();
                }
            }
        }
    }
    make_whole(raw);
    for scene in each(raw, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for animation in each(raw, "animations") {
        if let Some(channels) = animation.get_mut("channels").and_then(Value::as_array_mut) {
            channels.retain(|channel| channel["target"]["node"].is_u64());
        }
    }
    // Early VRM exporters write -1 for "none".
    let drop_negatives = |value: &mut Value| {
        if let Some(fields) = value.as_object_mut() {
            fields.retain(|_, field| field.as_i64() != Some(-1));
        }
    };
    for list in ["nodes", "skins", "accessors", "textures", "images"] {
        each(raw, list).for_each(drop_negatives);
    }
    for mesh in each(raw, "meshes") {
        for primitive in each(mesh, "primitives") {
            drop_negatives(primitive);
            if let Some(attributes) = primitive.get_mut("attributes") {
                drop_negatives(attributes);
            }
            each(primitive, "targets").for_each(drop_negatives);
        }
    }
    // The player has its own cameras and lights, so a fault in the file's must not stop it.
    if let Some(root) = raw.as_object_mut() {
        root.remove("cameras");
    }
    if let Some(extensions) = raw.get_mut("extensions").and_then(Value::as_object_mut) {
        extensions.remove("KHR_lights_punctual");
    }
}
