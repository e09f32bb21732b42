//! How far a run on virtual time has got, and how long the rest will take.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::cli::StageOptions;

/// A run that is over by then shows nothing.
const BAR_AFTER: Duration = Duration::from_secs(2);
const REDRAW: Duration = Duration::from_millis(250);
/// Where there is no terminal, the recording of a video logs a line this often.
const LOG_EVERY: Duration = Duration::from_secs(30);
const STEPS: f64 = 1000.0;

pub(crate) struct Progress {
    began: Instant,
    /// `None` if there is nothing to show.
    due: Option<Duration>,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(options: &StageOptions) -> Progress {
        let due =
            if pml_console::can_redraw() { Some(BAR_AFTER) } else { options.records_video().then_some(LOG_EVERY) };
        Progress { began: Instant::now(), due, bar: None }
    }

    /// `end_ms` is when the run is likely to end, if that can be told.
    pub fn update(&mut self, now_ms: f64, end_ms: impl FnOnce() -> Option<f64>) {
        let elapsed = self.began.elapsed();
        if self.due.is_none_or(|due| elapsed < due) || now_ms <= 0.0 {
            return;
        }
        let end_ms = end_ms().map(|end_ms| end_ms.max(now_ms));
        let text = describe(now_ms, end_ms, elapsed);
        if !pml_console::can_redraw() {
            self.due = Some(elapsed + LOG_EVERY);
            return pml_console::info(format_args!("recorded {text}"));
        }
        self.due = Some(elapsed + REDRAW);
        let bar = self.bar.get_or_insert_with(|| {
            let template = if end_ms.is_some() { "[{bar:24}] {wide_msg}" } else { "{wide_msg}" };
            let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = ProgressBar::new(STEPS as u64).with_style(style.progress_chars("# "));
            pml_console::set_progress_bar(Some(bar.clone()));
            bar
        });
        bar.set_position(end_ms.map_or(0.0, |end_ms| STEPS * now_ms / end_ms) as u64);
        bar.set_message(text);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            pml_console::set_progress_bar(None);
            bar.finish_and_clear();
        }
    }
}

fn describe(now_ms: f64, end_ms: Option<f64>, elapsed: Duration) -> String {
    let clock = |ms: f64| format!("{}:{:02}", ms as u64 / 60_000, ms as u64 / 1000 % 60);
    let Some(end_ms) = end_ms else { return clock(now_ms) };
    let left = Duration::try_from_secs_f64(elapsed.as_secs_f64() * (end_ms / now_ms - 1.0)).unwrap_or_default();
    format!("{} of about {}, {} left", clock(now_ms), clock(end_ms), HumanDuration(left))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_the_pace_so_far() {
        assert_eq!(describe(30_000.0, Some(150_000.0), Duration::from_secs(60)), "0:30 of about 2:30, 4 minutes left");
        assert_eq!(describe(61_000.0, None, Duration::from_secs(60)), "1:01");
    }
}
