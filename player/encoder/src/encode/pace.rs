//! How long an action may last, and where its points lie in it.

use pml_motion::Phases;

use crate::table::Table;
use crate::timing::{Length, Segment};

/// In the order of [`Phases::points`].
const GESTURE_POINTS: [&str; 7] = ["start", "ready", "strokeStart", "stroke", "strokeEnd", "relax", "end"];
const END: usize = 6;
/// The spans between those points in which a gesture stands still, the one after the stroke first.
const HOLDS: [usize; 2] = [4, 1];
/// Preparation and retraction.
const TRANSITS: [usize; 2] = [0, 5];

/// What a body action or an open speech is taken to last until its length is known.
const BODY_MS: u32 = 3000;

#[derive(Clone)]
pub(super) enum Pace {
    Rigid(u32),
    /// Any length from 1 ms, and this one if left alone.
    Elastic(u32),
    Speech {
        dur: u32,
        marks: Table<u32>,
    },
    /// A speech that comes in pieces: rigid, and of any length until that is known.
    Open {
        dur: Option<u32>,
        marks: Table<u32>,
    },
    Animation(AnimationPace),
    /// Rigid, and of any length until that is known.
    Body(Option<u32>),
}

/// A moment in an action.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    Start,
    End,
    /// Milliseconds from the start.
    Fixed(u32),
    /// An index into [`Phases::points`].
    Phase(usize),
}

impl Pace {
    /// The moment of this name. An elastic animation gets a joint there, so that it can stretch on either side.
    pub fn claim(&mut self, name: &str) -> Option<Moment> {
        let plain = name.replace(['_', '-'], "");
        match (GESTURE_POINTS.iter().position(|point| point.eq_ignore_ascii_case(&plain)), self) {
            (Some(0), _) => Some(Moment::Start),
            (Some(END), _) => Some(Moment::End),
            (Some(index), Pace::Animation(pace)) => Some(pace.claim(index)),
            (_, Pace::Speech { marks, .. } | Pace::Open { marks, .. }) => marks.get(name).copied().map(Moment::Fixed),
            _ => None,
        }
    }

    pub fn point_names(&self) -> Vec<&str> {
        match self {
            Pace::Animation(_) => GESTURE_POINTS.to_vec(),
            Pace::Speech { marks, .. } => ["start", "end"].into_iter().chain(marks.ids()).collect(),
            _ => vec!["start", "end"],
        }
    }

    pub fn length(&self) -> Length {
        match self {
            Pace::Rigid(dur) | Pace::Speech { dur, .. } | Pace::Body(Some(dur)) | Pace::Open { dur: Some(dur), .. } => {
                Length::Rigid(*dur)
            }
            Pace::Body(None) | Pace::Open { dur: None, .. } => Pace::Elastic(BODY_MS).length(),
            Pace::Elastic(natural) => {
                Length::Elastic { segments: vec![Segment { natural: *natural, min: 1, max: None }], min: 1 }
            }
            Pace::Animation(pace) => pace.length(),
        }
    }

    /// A moment as a joint and the milliseconds after it, in a task of this `length`.
    pub fn place(&self, moment: Moment, length: &Length) -> (usize, u32) {
        match (moment, length, self) {
            (Moment::End, Length::Rigid(dur), _) => (0, *dur),
            (Moment::End, Length::Elastic { segments, .. }, _) => (segments.len(), 0),
            (Moment::Fixed(ms), ..) => (0, ms),
            (Moment::Phase(index), Length::Rigid(dur), Pace::Animation(pace)) => {
                (0, pace.natural.fitted(*dur).points()[index])
            }
            (Moment::Phase(index), _, Pace::Animation(pace)) => (pace.joints().take_while(|&it| it < index).count(), 0),
            _ => (0, 0),
        }
    }
}

#[derive(Clone)]
pub(super) struct AnimationPace {
    natural: Phases,
    /// The least that it may last; `None` if it is rigid.
    shortest: Option<u32>,
    /// The points that some relation ties down.
    is_joint: [bool; 7],
}

impl AnimationPace {
    pub fn rigid(natural: Phases) -> AnimationPace {
        AnimationPace { natural, shortest: None, is_joint: std::array::from_fn(|index| index == 0 || index == END) }
    }

    /// A pose may be cut to 1 ms, and a movement to half its length.
    pub fn elastic(natural: Phases, is_pose: bool) -> AnimationPace {
        let shortest = if is_pose { 1 } else { natural.end.div_ceil(2) };
        AnimationPace { shortest: Some(shortest.min(natural.end)), ..AnimationPace::rigid(natural) }
    }

    fn claim(&mut self, index: usize) -> Moment {
        self.is_joint[index] |= self.shortest.is_some();
        Moment::Phase(index)
    }

    fn joints(&self) -> impl Iterator<Item = usize> + Clone {
        (0..=END).filter(|&index| self.is_joint[index])
    }

    /// The spans from each joint to the next.
    fn stretches(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.joints().zip(self.joints().skip(1)).map(|(from, to)| from..to)
    }

    fn spans(&self) -> [u32; 6] {
        let points = self.natural.points();
        std::array::from_fn(|index| points[index + 1].saturating_sub(points[index]))
    }

    /// A clip is all stroke, and has nowhere to hold.
    fn is_even(&self) -> bool {
        self.natural.stroke_start == 0 && self.natural.stroke_end == self.natural.end
    }

    fn length(&self) -> Length {
        let Some(min) = self.shortest else { return Length::Rigid(self.natural.end) };
        let spans = self.spans();
        let segment = |stretch: std::ops::Range<usize>| {
            let natural: u32 = spans[stretch.clone()].iter().sum();
            let moving: u32 = stretch.clone().filter(|span| !HOLDS.contains(span)).map(|span| spans[span]).sum();
            let is_stroke = stretch.start >= 2 && stretch.end <= 4;
            let max = if self.is_even() { (natural == 0).then_some(0) } else { is_stroke.then_some(2 * natural) };
            Segment { natural, min: if min == 1 { 0 } else { moving / 2 }, max }
        };
        Length::Elastic { segments: self.stretches().map(segment).collect(), min }
    }

    /// The phases that put its joints at `times`. With only a begin and an end, any length will do.
    pub fn phases(&self, times: &[u32]) -> Phases {
        if let [begin, end] = times {
            return self.natural.fitted(end - begin);
        }
        let mut spans = self.spans();
        for (stretch, ends) in self.stretches().zip(times.windows(2)) {
            self.fit(&mut spans, stretch, ends[1] - ends[0]);
        }
        Phases::from_points(std::array::from_fn(|index| spans[..index].iter().sum()))
    }

    /// Makes the spans in `stretch` add up to `total`. Holds give way first, then transits, and the stroke last.
    fn fit(&self, spans: &mut [u32; 6], stretch: std::ops::Range<usize>, total: u32) {
        let sum = |spans: &[u32; 6]| spans[stretch.clone()].iter().sum::<u32>();
        let yielding = HOLDS.into_iter().chain(TRANSITS).filter(|span| stretch.contains(span) && !self.is_even());
        for span in yielding {
            let least = if HOLDS.contains(&span) { 0 } else { spans[span] - spans[span] / 4 };
            spans[span] = total.saturating_sub(sum(spans) - spans[span]).max(least);
        }
        let (mut from, mut to) = (u64::from(sum(spans)), u64::from(total));
        for span in &mut spans[stretch.clone()] {
            let share = (u64::from(*span) * to).checked_div(from).unwrap_or(to);
            (from, to, *span) = (from - u64::from(*span), to - share, share as u32);
        }
    }
}
