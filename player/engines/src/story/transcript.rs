//! What `story` prints: each act once it has ended, and with `--explain` the reasons.

use std::fmt::Display;

use pml_console::{self as console, Result};

pub struct Transcript {
    explains: bool,
    /// Present while an act is performed. What is thought meanwhile is printed after it, so that times only rise.
    held: Option<Vec<String>>,
}

impl Transcript {
    pub fn new(explains: bool) -> Self {
        Self { explains, held: None }
    }

    pub(super) fn episode(&self, number: u32) -> Result<()> {
        console::result(format_args!("Episode {number}"))
    }

    pub(super) fn begin_act(&mut self) {
        self.held = Some(Vec::new());
    }

    pub(super) fn act(&mut self, began_ms: f64, act: impl Display) -> Result<()> {
        console::result(format_args!("{:7.2}  {act}", began_ms / 1000.0))?;
        self.held.take().into_iter().flatten().try_for_each(console::result)
    }

    pub(super) fn reason(&mut self, now_ms: f64, reason: &str) -> Result<()> {
        let line = format!("{:7.2}    # {reason}", now_ms / 1000.0);
        match &mut self.held {
            _ if !self.explains => {}
            Some(held) => held.push(line),
            None => console::result(line)?,
        }
        Ok(())
    }
}
