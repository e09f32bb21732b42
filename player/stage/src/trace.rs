//! One frame of the trace, as a line of JSON.

use std::io;

use serde_json::{Map, Value, json};

use crate::CharacterState;

/// Six decimals keep a hundredth of a degree, without the noise of a float's last digits.
fn number(value: f32) -> Value {
    json!((f64::from(value) * 1e6).round() / 1e6)
}

fn numbers(values: impl IntoIterator<Item = f32>) -> Value {
    values.into_iter().map(number).collect()
}

fn weights<'a>(weights: impl Iterator<Item = (&'a str, f32)>) -> Value {
    weights.map(|(name, weight)| (name, number(weight))).collect()
}

fn character(state: &CharacterState) -> Value {
    let bones = state.bones().map(|(bone, position, rotation)| {
        (bone.name(), numbers(position.to_array().into_iter().chain(rotation.to_array())))
    });
    json!({
        "bones": bones.collect::<Value>(),
        "gaze": state.gaze().map(|(origin, direction)| numbers(origin.to_array().into_iter().chain(direction.to_array()))),
        "visemes": weights(state.visemes().map(|(viseme, weight)| (viseme.name(), weight))),
        "morphs": weights(state.morphs()),
        "complexion": weights(state.complexions()),
        "tracks": state.tracks().map(|(bone, track)| (bone.name(), track)).collect::<Value>(),
        "playing": state.playing().collect::<Value>(),
    })
}

pub(crate) fn write<'a>(
    mut out: impl io::Write,
    now_ms: f64,
    characters: impl Iterator<Item = CharacterState<'a>>,
) -> io::Result<()> {
    let characters: Map<String, Value> = characters.map(|state| (state.id().to_owned(), character(&state))).collect();
    serde_json::to_writer(&mut out, &json!({ "t": (now_ms * 1e3).round() / 1e3, "characters": characters }))?;
    out.write_all(b"\n")
}
