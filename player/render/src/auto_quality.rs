//! Automatic quality: steps down while frames are slow, and up when the next step is likely to be fluid too.

use crate::{Look, LookRequest, Quality};

/// Quality and resolution, from the cheapest up.
const STEPS: [(Quality, u8); 5] =
    [(Quality::Low, 50), (Quality::Low, 70), (Quality::Low, 100), (Quality::Medium, 100), (Quality::High, 100)];
/// The cheapest step at full resolution.
const SHARP: usize = 2;
/// How many times as long each step takes as the one before, at most.
const SOFTWARE_COSTS: [f32; 5] = [1.0, 1.7, 1.7, 1.6, 1.6];
/// A GPU's frames wait for the display, which hides how much room there is. So it tries, and may have to come back.
const GPU_COSTS: [f32; 5] = [1.0; 5];
/// What a step up in resolution is taken to cost at least, on any adapter.
const RESOLUTION_COST: f32 = 1.7;

/// Detail goes below 40 frames a second, and resolution only below 20.
const FLUID_MS: f32 = 25.0;
const BEARABLE_MS: f32 = 50.0;
/// A step up must promise to stay within this share of the limit.
const HEADROOM: f32 = 0.8;
/// A lower resolution that leaves more than this share of the time is not worth its blur, as with a crowd.
const WORTHWHILE: f32 = 0.93;

/// The first frames of a look fill caches, and are not judged.
const UNJUDGED_FRAMES: usize = 2;
/// A verdict is the median of frames that span this long, and of at least this many.
const VERDICT_MS: f32 = 600.0;
const VERDICT_FRAMES: usize = 5;
const MOST_FRAMES: usize = 64;
/// For how many verdicts a step that has failed is left alone. It doubles each time.
const FIRST_BAN: u32 = 16;
/// Without a GPU, frame times show the load. A ban then runs only while they differ by this factor from what they were.
const CHANGED: f32 = 1.3;

/// Keeps a step that has failed from being tried again soon.
#[derive(Clone, Copy)]
struct Ban {
    verdicts_left: u32,
    next_length: u32,
    /// The first verdict under it.
    first_ms: Option<f32>,
}

pub struct AutoQuality {
    request: LookRequest,
    is_software: bool,
    step: usize,
    times_ms: Vec<f32>,
    unjudged: usize,
    /// The verdict that led to this step from the one above, until the next.
    slow_ms: Option<f32>,
    bans: [Ban; 5],
    display_ms: f32,
    /// Resolution goes when frames take longer.
    bearable_ms: f32,
    is_settled: bool,
}

impl AutoQuality {
    pub fn new(request: LookRequest, is_software: bool) -> AutoQuality {
        AutoQuality {
            request,
            is_software,
            step: if is_software { SHARP } else { STEPS.len() - 1 },
            times_ms: Vec::with_capacity(MOST_FRAMES),
            unjudged: UNJUDGED_FRAMES,
            slow_ms: None,
            bans: [Ban { verdicts_left: 0, next_length: FIRST_BAN, first_ms: None }; 5],
            display_ms: 0.0,
            bearable_ms: BEARABLE_MS,
            is_settled: false,
        }
    }

    pub fn look(&self) -> Look {
        let (quality, resolution) = STEPS[self.step];
        Look { resolution, ..self.request.at(quality) }
    }

    /// Whether the last verdict changed nothing.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// No frame is slow for keeping to a display with this interval.
    pub fn set_display_ms(&mut self, display_ms: f32) {
        self.display_ms = display_ms;
    }

    /// Somebody has asked for a frame this often, and would rather have that than full resolution, up to 25 a second.
    pub fn set_wanted_ms(&mut self, wanted_ms: f32) {
        self.bearable_ms = wanted_ms.clamp(40.0, BEARABLE_MS);
    }

    pub fn observe(&mut self, frame_ms: f32) {
        if self.unjudged > 0 {
            self.unjudged -= 1;
            return;
        }
        self.times_ms.push(frame_ms);
        let count = self.times_ms.len();
        let median_ms = *self.times_ms.select_nth_unstable_by(count / 2, f32::total_cmp).1;
        if count < MOST_FRAMES && (count < VERDICT_FRAMES || median_ms * (count as f32) < VERDICT_MS) {
            return;
        }
        self.times_ms.clear();
        let step = self.judge(median_ms);
        self.is_settled = step == self.step;
        if !self.is_settled {
            (self.step, self.unjudged) = (step, UNJUDGED_FRAMES);
        }
    }

    fn judge(&mut self, median_ms: f32) -> usize {
        for ban in &mut self.bans {
            let change = median_ms / *ban.first_ms.get_or_insert(median_ms);
            if !self.is_software || !(1.0 / CHANGED..CHANGED).contains(&change) {
                ban.verdicts_left = ban.verdicts_left.saturating_sub(1);
            }
        }
        let step = self.step;
        if self.slow_ms.take().is_some_and(|before_ms| step < SHARP && median_ms > WORTHWHILE * before_ms) {
            self.ban(step);
            return step + 1;
        }
        if median_ms > self.limit_ms(step) {
            if step == 0 || step <= SHARP && self.bans[step - 1].verdicts_left > 0 {
                return step;
            }
            if step > SHARP {
                self.ban(step);
            }
            self.slow_ms = Some(median_ms);
            return step - 1;
        }
        let up = step + 1;
        let is_open = up < STEPS.len() && (up <= SHARP || self.bans[up].verdicts_left == 0);
        let costs = if self.is_software { SOFTWARE_COSTS } else { GPU_COSTS };
        if is_open
            && median_ms * costs[up].max(if up <= SHARP { RESOLUTION_COST } else { 1.0 }) < HEADROOM * self.limit_ms(up)
        {
            return up;
        }
        step
    }

    fn limit_ms(&self, step: usize) -> f32 {
        let limit_ms = if step > SHARP { FLUID_MS } else { self.bearable_ms };
        limit_ms.max(1.4 * self.display_ms)
    }

    fn ban(&mut self, step: usize) {
        let length = self.bans[step].next_length;
        self.bans[step] = Ban { verdicts_left: length, next_length: length.saturating_mul(2), first_ms: None };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Antialiasing;

    /// The steps taken in `seconds` on a machine whose frames take `times_ms` at each.
    fn run(auto_quality: &mut AutoQuality, times_ms: [f32; 5], seconds: f32) -> Vec<usize> {
        let (mut steps, mut spent_ms) = (vec![auto_quality.step], 0.0);
        while spent_ms < seconds * 1000.0 {
            spent_ms += times_ms[auto_quality.step];
            auto_quality.observe(times_ms[auto_quality.step]);
            steps.push(auto_quality.step);
        }
        steps.dedup();
        steps
    }

    fn software() -> AutoQuality {
        AutoQuality::new(LookRequest::default(), true)
    }

    #[test]
    fn it_finds_the_best_step_that_is_fluid_and_stays_there() {
        assert_eq!(run(&mut software(), [2.0, 3.0, 4.0, 6.0, 15.0], 60.0), [2, 3, 4]);
        assert_eq!(run(&mut software(), [5.0, 8.0, 11.0, 17.0, 45.0], 60.0), [2, 3]);
        assert_eq!(run(&mut software(), [20.0, 30.0, 45.0, 70.0, 200.0], 60.0), [2]);
        assert_eq!(run(&mut software(), [28.0, 45.0, 75.0, 120.0, 300.0], 60.0), [2, 1]);
        assert_eq!(run(&mut software(), [90.0, 150.0, 270.0, 400.0, 900.0], 60.0), [2, 1, 0]);
    }

    #[test]
    fn resolution_gives_way_to_the_rate_that_a_viewer_wants() {
        for (wanted_ms, steps) in [(100.0, vec![2]), (40.0, vec![2, 1]), (8.0, vec![2, 1])] {
            let mut auto_quality = software();
            auto_quality.set_wanted_ms(wanted_ms);
            assert_eq!(run(&mut auto_quality, [20.0, 30.0, 45.0, 70.0, 200.0], 60.0), steps);
        }
    }

    #[test]
    fn it_recovers_when_the_load_goes() {
        let mut auto_quality = software();
        run(&mut auto_quality, [90.0, 150.0, 270.0, 400.0, 900.0], 10.0);
        assert_eq!(run(&mut auto_quality, [8.0, 12.0, 20.0, 30.0, 80.0], 5.0), [0, 1, 2]);
        assert!(auto_quality.is_settled());
    }

    #[test]
    fn a_hitch_changes_nothing() {
        let mut auto_quality = AutoQuality::new(LookRequest::default(), false);
        for frame in 0..1000 {
            auto_quality.observe(if frame % 20 < 2 { 900.0 } else { 16.7 });
            assert_eq!(auto_quality.look(), Quality::High.into());
        }
    }

    #[test]
    fn a_step_that_fails_is_tried_ever_more_rarely() {
        let mut auto_quality = AutoQuality::new(LookRequest::default(), false);
        let times_ms = [16.7, 16.7, 16.7, 16.7, 33.3];
        assert_eq!(run(&mut auto_quality, times_ms, 8.0), [4, 3]);
        run(&mut auto_quality, times_ms, 300.0);
        assert!(run(&mut auto_quality, times_ms, 300.0).len() <= 3);
    }

    #[test]
    fn resolution_is_kept_where_giving_it_up_gains_nothing() {
        assert_eq!(run(&mut software(), [90.0, 95.0, 100.0, 130.0, 250.0], 900.0), [2, 1, 2]);
    }

    #[test]
    fn a_step_that_helped_is_kept() {
        assert_eq!(run(&mut software(), [44.0, 48.0, 54.0, 70.0, 110.0], 900.0), [2, 1]);
        assert_eq!(run(&mut software(), [72.0, 80.0, 90.0, 110.0, 170.0], 900.0), [2, 1, 0]);
    }

    #[test]
    fn without_a_gpu_a_step_that_failed_is_tried_again_only_when_the_load_changes() {
        let mut auto_quality = software();
        assert_eq!(run(&mut auto_quality, [5.0, 8.0, 10.0, 12.0, 40.0], 900.0), [2, 3, 4, 3]);
        assert_eq!(run(&mut auto_quality, [3.0, 4.0, 5.0, 6.0, 20.0], 60.0), [3, 4]);
    }

    #[test]
    fn a_slow_display_is_no_reason_to_step_down() {
        let mut auto_quality = AutoQuality::new(LookRequest::default(), false);
        auto_quality.set_display_ms(33.3);
        assert_eq!(run(&mut auto_quality, [33.4; 5], 20.0), [4]);
    }

    #[test]
    fn switches_hold_at_every_step() {
        let request = LookRequest { quality: None, antialiasing: Some(Antialiasing::Off), shadows: Some(false) };
        let mut auto_quality = AutoQuality::new(request, true);
        run(&mut auto_quality, [1.0; 5], 5.0);
        assert_eq!(auto_quality.look().to_string(), "high quality, antialiasing off, shadows off");
    }
}
