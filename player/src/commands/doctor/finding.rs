//! What one check comes to.

pub(super) const WAIT_LONGER: &str = "if the machine is only busy, give it longer with --timeout";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Ok,
    /// The player runs without it, but cannot do everything.
    Missing,
    /// It is needed, or it is there and does not work.
    Fault,
}

impl State {
    pub fn word(self) -> &'static str {
        match self {
            State::Ok => "ok",
            State::Missing => "missing",
            State::Fault => "fault",
        }
    }
}

#[derive(Debug)]
pub(super) struct Finding {
    pub state: State,
    /// What is there, or what cannot be done and why.
    pub found: String,
    /// A command, or else advice.
    pub remedy: Option<String>,
}

impl Finding {
    pub fn ok(found: impl Into<String>) -> Finding {
        Finding { state: State::Ok, found: found.into(), remedy: None }
    }

    pub fn missing(found: impl Into<String>) -> Finding {
        Finding { state: State::Missing, ..Finding::ok(found) }
    }

    pub fn fault(found: impl Into<String>) -> Finding {
        Finding { state: State::Fault, ..Finding::ok(found) }
    }

    pub fn mend(self, remedy: impl Into<String>) -> Finding {
        Finding { remedy: Some(remedy.into()), ..self }
    }
}
