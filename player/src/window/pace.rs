//! How often the window draws, and how long automatic quality is told that a frame has taken.

use std::time::{Duration, Instant};

/// No system says when a window's refresh rate changes, and Wayland knows it only once the window has been shown.
const ASKING_INTERVAL: Duration = Duration::from_secs(1);
/// What a display is taken to have until it says.
const USUAL_MILLIHERTZ: u32 = 60_000;
/// A compositor that holds a frame back for this long is not showing the window.
const HIDDEN_WAIT: Duration = Duration::from_millis(750);

pub(super) struct Pace {
    /// What `--fps` asks for.
    fps: Option<f64>,
    /// The display's.
    refresh: Duration,
    /// When the display last gave its rate.
    asked_at: Option<Instant>,
    /// When the last drawn frame ended.
    drawn_at: Option<Instant>,
    /// When the system was first asked for the frame that has yet to be drawn.
    wanted_at: Option<Instant>,
}

impl Pace {
    pub fn new(fps: Option<f64>) -> Pace {
        Pace { fps, refresh: period(USUAL_MILLIHERTZ), asked_at: None, drawn_at: None, wanted_at: None }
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

    /// Notes that the system has been asked for a frame.
    pub fn want(&mut self, now: Instant) {
        self.wanted_at.get_or_insert(now);
    }

    /// The milliseconds that a frame has cost, which was drawn from `began` to `ended`.
    ///
    /// Most systems make a frame wait for the GPU while it is drawn. Wayland does not let it begin until the last one
    /// has been shown, so a frame that was let in late also counts the time since that one.
    pub fn cost_ms(&mut self, began: Instant, ended: Instant) -> f64 {
        let mut cost = ended - began;
        if let (Some(wanted_at), Some(drawn_at)) = (self.wanted_at.take(), self.drawn_at.replace(ended))
            && (self.refresh / 2..HIDDEN_WAIT).contains(&(began - wanted_at))
        {
            // A longer sleep was `--fps`'s doing.
            cost += (began - wanted_at) + (wanted_at - drawn_at).min(self.refresh);
        }
        cost.as_secs_f64() * 1000.0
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

    /// Of a frame of 3 ms after another, which is asked for after a sleep and let in after a wait.
    fn cost_ms(fps: Option<f64>, sleep_ms: u64, wait_ms: u64) -> f64 {
        let (mut pace, start) = (Pace::new(fps), Instant::now());
        let at = |ms| start + Duration::from_millis(ms);
        pace.cost_ms(at(0), at(3));
        pace.want(at(3 + sleep_ms));
        // Asking again does not shorten the wait.
        pace.want(at(3 + sleep_ms + wait_ms));
        pace.cost_ms(at(3 + sleep_ms + wait_ms), at(6 + sleep_ms + wait_ms)).round()
    }

    #[test]
    fn a_wait_before_the_frame_counts_only_where_the_gpu_is_behind() {
        assert_eq!(cost_ms(None, 12, 2), 3.0, "it keeps to the display");
        assert_eq!(cost_ms(None, 12, 18), 33.0, "it gets every second refresh");
        assert_eq!(cost_ms(None, 12, 285), 300.0);
        assert_eq!(cost_ms(None, 12, 985), 3.0, "the window is hidden");
        assert_eq!([cost_ms(Some(5.0), 197, 0), cost_ms(Some(5.0), 197, 10)], [3.0, 30.0]);
    }
}
