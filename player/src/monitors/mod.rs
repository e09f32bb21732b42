//! What the window's panels see of the scheduler and the minds. The frame loop never waits for any of it.

mod affect;
mod history;
mod latest;

pub(crate) use affect::{AffectView, sample};
pub(crate) use history::History;
pub(crate) use latest::Latest;
use pml_runtime::Observers;

#[derive(Default)]
pub(crate) struct Monitors {
    pub affect: AffectView,
    pub minds: Latest<Vec<pml_liveliness::Insight>>,
    pub story: Latest<Vec<pml_planner::Insight>>,
    /// `None` where there can be no panel.
    pub history: Option<History>,
}

impl Monitors {
    /// With the observers that keep them up to date, if there are panels.
    pub fn new(has_panels: bool) -> (Monitors, Observers) {
        if !has_panels {
            return Default::default();
        }
        let (history, events) = History::new();
        let monitors = Monitors { history: Some(history), ..Monitors::default() };
        let (affect, minds) = (monitors.affect.clone(), monitors.minds.clone());
        let observers = Observers {
            events: Some(Box::new(events)),
            affect: Some(Box::new(move |alma, next_tick_ms| affect.update(alma, next_tick_ms))),
            liveliness: Some(Box::new(move |insights| minds.offer(insights))),
        };
        (monitors, observers)
    }
}
