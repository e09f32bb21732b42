//! Reads what `--trace` writes.

use glam::{Quat, Vec3};
use serde_json::Value;

#[derive(Default)]
pub struct Trace(pub Vec<Value>);

impl Trace {
    pub fn parse(bytes: &[u8]) -> Self {
        Self(str::from_utf8(bytes).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect())
    }

    /// The frames in which `character` is on stage.
    pub fn of<'a>(&'a self, character: &'a str) -> impl Iterator<Item = State<'a>> {
        let state = move |frame: &'a Value| {
            Some(State { time_ms: frame["t"].as_f64().unwrap(), fields: frame["characters"].get(character)? })
        };
        self.0.iter().filter_map(state)
    }

    /// The frame nearest to `time_ms`.
    pub fn at<'a>(&'a self, character: &'a str, time_ms: f64) -> State<'a> {
        self.of(character).min_by(|a, b| (a.time_ms - time_ms).abs().total_cmp(&(b.time_ms - time_ms).abs())).unwrap()
    }
}

/// One character in one frame.
#[derive(Clone, Copy)]
pub struct State<'a> {
    pub time_ms: f64,
    pub fields: &'a Value,
}

impl State<'_> {
    /// `kind` is `visemes`, `morphs` or `complexion`.
    pub fn weight(&self, kind: &str, name: &str) -> f64 {
        self.fields[kind].as_object().unwrap().get(name).map_or(0.0, |weight| weight.as_f64().unwrap())
    }

    pub fn position(&self, bone: &str) -> Vec3 {
        Vec3::from_slice(&numbers(&self.fields["bones"][bone]))
    }

    pub fn rotation(&self, bone: &str) -> Quat {
        Quat::from_slice(&numbers(&self.fields["bones"][bone])[3..])
    }

    /// The point between the eyes, and the direction.
    pub fn gaze(&self) -> (Vec3, Vec3) {
        let ray = numbers(&self.fields["gaze"]);
        (Vec3::from_slice(&ray), Vec3::from_slice(&ray[3..]))
    }

    pub fn is_playing(&self, name: &str) -> bool {
        self.fields["playing"].as_array().unwrap().iter().any(|playing| playing == name)
    }
}

fn numbers(list: &Value) -> Vec<f32> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap() as f32).collect()
}
