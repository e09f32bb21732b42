//! Hands memory back to the system a while after something has left the stage.

use pml_console::Result;
use pml_messages::SceneChange;
use pml_timeline::{Direction, Order};

use super::{Moment, Sink};

/// By this long after an element has gone, its sounds have faded and the graphics adapter has let go of it.
const DELAY_MS: f64 = 500.0;

#[derive(Default)]
pub(super) struct Trimmer {
    due_ms: Option<f64>,
}

impl Sink for Trimmer {
    fn direct(&mut self, direction: &Direction) {
        if matches!(direction.order, Order::Change(SceneChange::Undefine(_)) | Order::Clear) {
            self.due_ms = Some(direction.time_ms + DELAY_MS);
        }
    }

    /// Never waits: the work, which may take many milliseconds, gets a thread.
    fn take(&mut self, moment: &mut Moment) -> Result<()> {
        if self.due_ms.take_if(|due_ms| *due_ms <= moment.frame.time_ms).is_some()
            && let Err(error) = pml_console::spawn("trim", crate::memory::trim)
        {
            log::debug!("{error}");
        }
        Ok(())
    }

    fn finish(self: Box<Self>, _: &mut Moment, _: f64) -> Result<()> {
        Ok(())
    }
}
