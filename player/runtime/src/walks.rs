//! Finds the paths of walks.

use pml_schema::Diagnostic;
use pml_timeline::{MET_A_BUG, WalkJob, WalkResult};

use crate::worker::Task;

pub(crate) struct WalkPlanner;

impl Task for WalkPlanner {
    type Job = WalkJob;
    type Output = WalkResult;

    fn run(&mut self, job: WalkJob, emit: &mut dyn FnMut(WalkResult) -> bool) {
        emit(job.run());
    }

    fn after_panic() -> WalkResult {
        Err(vec![Diagnostic::unplaced(MET_A_BUG)])
    }
}
