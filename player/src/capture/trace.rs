//! The state of every frame, as JSON Lines.

use std::path::Path;

use pml_console::{Context, Result};
use pml_stage::Stage;

use super::{Moment, Sink};
use crate::output::Output;

pub(crate) struct Trace {
    output: Output,
    line: Vec<u8>,
}

impl Trace {
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self { output: Output::create(path)?, line: Vec::new() })
    }

    pub fn write(&mut self, stage: &Stage) -> Result<()> {
        self.line.clear();
        stage.write_trace(&mut self.line).context("cannot make the trace")?;
        self.output.append(&self.line)
    }

    pub fn close(self) -> Result<()> {
        self.output.finish()
    }
}

impl Sink for Trace {
    fn take(&mut self, moment: &mut Moment) -> Result<()> {
        self.write(moment.stage)
    }

    fn finish(self: Box<Self>, _: &mut Moment, _: f64) -> Result<()> {
        self.close()
    }
}
