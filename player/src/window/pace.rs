//! How often the window draws, and how long automatic quality is told that a frame has taken.

use std::time::{Duration, Instant};

/// No system says when a window's refresh rate changes, and Wayland knows it only once the window has been shown.
const ASKING_INTERVAL: Duration = Duration::from_secs(1);
/// What a display is taken to have until it says.
const USUAL_MILLIHERTZ: u32 = 60_000;

pub(super) struct Pace {
    /// What `--fps` asks for.
    fps: Option<f64>,
    /// The display's.
    refresh: Duration,
    /// When the display last gave its rate.
    asked_at: Option<Instant>,
    /// When the last drawn frame ended.
    drawn_at: Option<Instant>,
    /// Whether the GPU was still at that frame when the next fell due. `None` until then.
    is_behind: Option<bool>,
}

impl Pace {
    pub fn new(fps: Option<f64>) -> Pace {
        Pace { fps, refresh: period(USUAL_MILLIHERTZ), asked_at: None, drawn_at: None, is_behind: None }
    }

    /// Asks for the display's rate in `millihertz`, unless it has given that a moment ago.
    pub fn follow(&mut self, now: Instant, millihertz: impl FnOnce() -> Option<u32>) {
        if self.asked_at.is_none_or(|at| now >= at + ASKING_INTERVAL) {
            self.asked_at = Some(now);
            self.refresh = millihertz().filter(|&it| it >= 1000).map_or(self.refresh, period);
        }
    }

    pub fn refresh_ms(&self) -> f64 {
        self.refresh.as_secs_f64() * 1000.0
    }

    /// The least time from one frame to the next.
    pub fn interval(&self) -> Duration {
        // A little above the display's rate, so that its vertical sync sets the pace wherever there is one.
        self.fps.map_or(self.refresh.div_f64(1.1), |fps| Duration::from_secs_f64(1.0 / fps))
    }

    /// Notes that a frame is due. Only the first call for each frame counts.
    pub fn fall_due(&mut self, is_gpu_busy: impl FnOnce() -> bool) {
        self.is_behind.get_or_insert_with(is_gpu_busy);
    }

    /// The milliseconds that a frame has cost, which was drawn from `began` to `ended`.
    ///
    /// Most systems make a frame wait for the GPU while it is drawn. Wayland does not let it begin until the last one
    /// has been shown, so while the GPU is behind, all the time since that one counts.
    pub fn cost_ms(&mut self, began: Instant, ended: Instant) -> f64 {
        let is_behind = self.is_behind.take() == Some(true);
        let since = self.drawn_at.replace(ended).filter(|_| is_behind).unwrap_or(began);
        (ended - since).as_secs_f64() * 1000.0
    }
}

fn period(millihertz: u32) -> Duration {
    Duration::from_secs(1000) / millihertz
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_follows_a_display_that_names_it_late_or_changes_it() {
        let (mut pace, start) = (Pace::new(None), Instant::now());
        let answers = [(0, None), (1000, Some(144_000)), (1500, Some(30_000)), (2000, Some(30_000)), (3000, Some(0))];
        let rates = answers.map(|(ms, answer)| {
            pace.follow(start + Duration::from_millis(ms), || answer);
            (1.0 / pace.interval().as_secs_f64()).round()
        });
        assert_eq!(rates, [66.0, 158.0, 158.0, 33.0, 33.0]);
        assert_eq!(pace.refresh_ms().round(), 33.0);
    }

    #[test]
    fn the_wait_before_a_frame_counts_only_while_the_gpu_is_behind() {
        let (mut pace, start) = (Pace::new(None), Instant::now());
        let at = |ms| start + Duration::from_millis(ms);
        let costs = [(0, true), (50, true), (100, false), (400, true), (1400, false)].map(|(began_ms, is_busy)| {
            pace.fall_due(|| is_busy);
            // By the time that the frame is let in, the GPU has always caught up.
            pace.fall_due(|| false);
            pace.cost_ms(at(began_ms), at(began_ms + 3)).round()
        });
        assert_eq!(costs, [3.0, 50.0, 3.0, 300.0, 3.0]);
    }
}
