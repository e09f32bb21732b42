//! How far a sender that keeps the pace of its sound has crept ahead of the stage clock, or fallen behind it.
//!
//! No two clocks agree. At 100 parts in a million, a day's stream would end 9 s late, or break off 86 times.

/// The sender's clock is read from the latest chunk of each so many milliseconds, which leaves out its jitter.
const WINDOW_MS: f64 = 5000.0;
/// A sender keeps the pace if it is off by no more than this share.
const STEADY: f64 = 0.02;
/// No sender is held to less of a lead than this, and a smaller error than the second is left alone. Milliseconds.
const LEAST_LEAD_MS: f64 = 40.0;
const TOLERATED_MS: f64 = 20.0;

/// An *offset* is the position that a chunk begins at, less the time at which it comes.
#[derive(Default)]
pub(super) struct Drift {
    /// When the present window began, and its least offset.
    window: Option<(f64, f64)>,
    /// The least offset of the window before it, and whether the sender kept the pace in that.
    last_offset_ms: Option<f64>,
    is_steady: bool,
    /// How long before its turn a chunk came, at least, when the sender first kept the pace.
    usual_lead_ms: Option<f64>,
}

impl Drift {
    /// The sound from `position_ms` on has come, and is due at `due_ms`.
    pub fn note_arrival(&mut self, position_ms: f64, due_ms: f64, now_ms: f64) {
        let offset_ms = position_ms - now_ms;
        let (from_ms, least_ms) = self.window.get_or_insert((now_ms, offset_ms));
        if now_ms - *from_ms < WINDOW_MS {
            *least_ms = least_ms.min(offset_ms);
            return;
        }
        let before = self.last_offset_ms.replace(*least_ms);
        let steady_from = before.filter(|before_ms| (*least_ms - before_ms).abs() <= STEADY * (now_ms - *from_ms));
        if let Some(before_ms) = steady_from {
            self.usual_lead_ms.get_or_insert(LEAST_LEAD_MS.max(before_ms + due_ms - position_ms));
        }
        self.is_steady = steady_from.is_some();
        self.window = Some((now_ms, offset_ms));
    }

    /// A sender that lets its sound run dry does not mean to be further ahead than its cushion.
    pub fn note_dry_spell(&mut self, cushion_ms: f64) {
        self.usual_lead_ms.get_or_insert(cushion_ms);
    }

    /// By how much the sound is later than it need be, if `position_ms` plays at `time_ms`. Negative if it is too early.
    pub fn surplus_ms(&self, position_ms: f64, time_ms: f64) -> f64 {
        let (true, Some((_, least_ms)), Some(last_ms), Some(usual_ms)) =
            (self.is_steady, self.window, self.last_offset_ms, self.usual_lead_ms)
        else {
            return 0.0;
        };
        let surplus_ms = least_ms.min(last_ms) + time_ms - position_ms - usual_ms;
        if surplus_ms.abs() > TOLERATED_MS { surplus_ms } else { 0.0 }
    }
}
