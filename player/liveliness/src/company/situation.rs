//! What facts say about the user and the task.

use std::collections::BTreeMap;

use crate::competition::number;

/// Facts beyond so many names, and those of more bytes, are not kept for authors' tests.
const MOST_FACTS: usize = 1000;
const LONGEST_FACT: usize = 1000;
/// Where no task sets an allowance, advice never draws near.
const OPEN_ENDED_SHARE: f64 = 0.5;
/// The user counts as typing for this long after saying so.
const TYPING_MS: f64 = 4000.0;
/// Attention outlasts the user's words by this time, which bridges the pauses between them.
const LINGER_MS: f64 = 2000.0;
/// A question is given up when it has had no answer for this long.
const QUESTION_MS: f64 = 60_000.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Situation {
    pub facts: BTreeMap<String, String>,
    pub allowance_ms: Option<u32>,
    /// What the character would look at, for want of anything better.
    pub curiosity: Option<String>,
    /// The behaviours that other characters are playing, each with its start.
    pub peers: Vec<(String, f64)>,
    /// The places that it cannot get to without crowding someone.
    pub blocked: Vec<String>,
    idle_since_ms: f64,
    pointer_since_ms: f64,
    /// When the fact `user` was last given.
    user_ms: f64,
    /// When it was last `asked`, and whether that still stands.
    asked_ms: f64,
    is_unanswered: bool,
    /// When the user last stopped speaking or typing.
    silent_since_ms: Option<f64>,
}

impl Situation {
    /// The error says what is wrong with the value, which is then left as it was.
    pub fn hear(&mut self, name: &str, value: &str, now_ms: f64) -> Result<(), String> {
        const USER: [&str; 6] = ["speaking", "typing", "silent", "left", "acted", "asked"];
        let mut value = value.to_owned();
        match name {
            "user" => {
                value.make_ascii_lowercase();
                if !USER.contains(&value.as_str()) {
                    return Err(format!("the fact `user` is one of: {}", USER.join(", ")));
                }
                self.end_idling(now_ms);
                if self.is_user_speaking() || value == "left" {
                    self.silent_since_ms = (value != "left").then_some(now_ms);
                }
                self.user_ms = now_ms;
                // A detector of speech may well report its silence after the question.
                self.is_unanswered = value == "asked" || (self.is_unanswered && value == "silent");
                if value == "asked" {
                    self.asked_ms = now_ms;
                }
            }
            "task.idleAllowance" => {
                let (digits, unit) = match value.strip_suffix("ms") {
                    None if value.ends_with('s') => (value.trim_end_matches('s'), 1000.0),
                    plain => (plain.unwrap_or(&value), 1.0),
                };
                let time_ms = if value.is_empty() { Some(0.0) } else { number(digits).filter(|it| *it >= 0.0) };
                let time_ms = time_ms.ok_or("the fact `task.idleAllowance` is a time in milliseconds")? * unit;
                self.allowance_ms = (time_ms >= 1.0).then_some(time_ms as u32);
                self.end_idling(now_ms);
            }
            "pointer" if self.get(name) != Some(&value) => self.pointer_since_ms = now_ms,
            _ => {}
        }
        self.facts.remove(name);
        if name.len() + value.len() > LONGEST_FACT {
            return Err(format!("the fact `{name}` is over the limit of {LONGEST_FACT} bytes, and is not kept"));
        } else if !value.is_empty() && self.facts.len() == MOST_FACTS {
            return Err(format!("the limit of {MOST_FACTS} facts is reached, so `{name}` is not kept"));
        }
        self.facts.extend((!value.is_empty()).then(|| (name.into(), value)));
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.facts.get(name).map(String::as_str)
    }

    /// Or typing.
    pub(crate) fn is_user_speaking(&self) -> bool {
        matches!(self.get("user"), Some("speaking" | "typing"))
    }

    /// Ends typing that has not been confirmed.
    pub(crate) fn pass_time(&mut self, now_ms: f64) {
        if now_ms >= self.user_ms + TYPING_MS && self.get("user") == Some("typing") {
            self.facts.insert("user".into(), "silent".into());
        }
    }

    pub(crate) fn is_answer_due(&self, now_ms: f64) -> bool {
        self.is_unanswered && now_ms < self.asked_ms + QUESTION_MS
    }

    pub(crate) fn note_answer(&mut self) {
        self.is_unanswered = false;
    }

    /// Whether the user speaks or types, has just done so, or waits for an answer.
    pub(crate) fn holds_attention(&self, now_ms: f64) -> bool {
        let has_just_spoken = self.silent_since_ms.is_some_and(|since_ms| now_ms < since_ms + LINGER_MS);
        self.is_user_speaking() || has_just_spoken || self.is_answer_due(now_ms)
    }

    pub(crate) fn end_idling(&mut self, now_ms: f64) {
        self.idle_since_ms = now_ms;
    }

    /// `f`, with `usual_ms` for the allowance where no task sets one.
    pub fn idle_share(&self, now_ms: f64, usual_ms: u32) -> f64 {
        let share = (now_ms - self.idle_since_ms) / f64::from(self.allowance_ms.unwrap_or(usual_ms));
        if self.allowance_ms.is_some() { share } else { share.min(OPEN_ENDED_SHARE) }
    }

    pub(crate) fn pointed_ms(&self, now_ms: f64) -> f64 {
        if self.get("pointer").is_some() { now_ms - self.pointer_since_ms } else { 0.0 }
    }
}
