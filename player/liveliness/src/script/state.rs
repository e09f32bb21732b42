//! Whether a character goes about its business, listens, or has the turn.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OutputState {
    /// Non-communicative action: its own business.
    #[default]
    Nca,
    /// Communicative function: it shows that it is listening.
    Cf,
    /// Communicative action: speech and gesture come from the dialogue engine.
    Ca,
}

impl OutputState {
    pub fn as_str(self) -> &'static str {
        ["NCA", "CF", "CA"][self as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub struct States {
    state: OutputState,
    /// When anyone last said or did anything.
    heard_ms: f64,
}

impl States {
    /// After this long without a word, a listener goes back to its business.
    pub(crate) const SILENCE_MS: f64 = 30_000.0;

    pub fn state(&self) -> OutputState {
        self.state
    }

    /// Whether the state has changed. A character never opens a conversation, so NCA to CA is refused.
    pub fn enter(&mut self, state: OutputState, now_ms: f64) -> bool {
        let changes = state != self.state && (self.state, state) != (OutputState::Nca, OutputState::Ca);
        if changes {
            *self = States { state, heard_ms: now_ms };
        }
        changes
    }

    /// The conversation is going on.
    pub fn hear(&mut self, now_ms: f64) {
        self.heard_ms = now_ms;
    }

    /// Whether it should go back to NCA.
    pub fn has_lapsed(&self, now_ms: f64) -> bool {
        self.state != OutputState::Nca && now_ms - self.heard_ms >= Self::SILENCE_MS
    }
}
