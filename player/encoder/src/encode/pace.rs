//! How long an action may last, and where its points lie in it.

use pml_motion::{FOLLOW_THROUGH_MS, Phases};

use crate::table::Table;
use crate::timing::{Length, Segment};

/// Indices into [`Phases::points`].
const STROKE: usize = 3;
const END: usize = 6;
/// The spans between those points in which a gesture stands still, the one after the stroke first.
const HOLDS: [usize; 2] = [4, 1];
/// Preparation and retraction.
const TRANSITS: [usize; 2] = [0, 5];

/// What a body action or an open speech is taken to last until its length is known.
const PRESUMED_MS: u32 = 3000;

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
    Body(BodyPace),
}

#[derive(Clone, Copy)]
pub(super) struct BodyPace {
    /// Rigid, and of any length until the stage has worked this out.
    pub dur: Option<u32>,
    /// A blow has a stroke.
    is_blow: bool,
    is_stroke_tied: bool,
}

impl BodyPace {
    pub fn new(is_blow: bool) -> BodyPace {
        BodyPace { dur: None, is_blow, is_stroke_tied: false }
    }
}

/// A moment in an action.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    Start,
    End,
    /// Milliseconds from the start.
    Fixed(u32),
    /// Of a blow: [`FOLLOW_THROUGH_MS`] before its end.
    Landing,
    /// An index into [`Phases::points`].
    Phase(usize),
}

impl Pace {
    /// The moment of this name. An elastic animation gets a joint there, so that it can stretch on either side.
    pub fn claim(&mut self, name: &str) -> Option<Moment> {
        let plain = name.replace(['_', '-'], "");
        match (Phases::NAMES.iter().position(|point| point.eq_ignore_ascii_case(&plain)), self) {
            (Some(0), _) => Some(Moment::Start),
            (Some(END), _) => Some(Moment::End),
            (Some(index), Pace::Animation(pace)) => Some(pace.claim(index)),
            (Some(STROKE), Pace::Body(pace)) if pace.is_blow => {
                pace.is_stroke_tied = true;
                Some(Moment::Landing)
            }
            (_, Pace::Speech { marks, .. } | Pace::Open { marks, .. }) => marks.get(name).copied().map(Moment::Fixed),
            _ => None,
        }
    }

    pub(crate) fn point_names(&self) -> Vec<&str> {
        match self {
            Pace::Animation(_) => Phases::NAMES.to_vec(),
            Pace::Speech { marks, .. } => ["start", "end"].into_iter().chain(marks.ids()).collect(),
            Pace::Body(pace) if pace.is_blow => vec!["start", "stroke", "end"],
            _ => vec!["start", "end"],
        }
    }

    pub fn length(&self) -> Length {
        match self {
            Pace::Rigid(dur)
            | Pace::Speech { dur, .. }
            | Pace::Body(BodyPace { dur: Some(dur), .. })
            | Pace::Open { dur: Some(dur), .. } => Length::Rigid(*dur),
            Pace::Body(pace) if pace.is_stroke_tied => {
                let lead_up =
                    Segment { natural: PRESUMED_MS - FOLLOW_THROUGH_MS, min: 0, max: None, grows_freely: false };
                let rest = FOLLOW_THROUGH_MS;
                let follow_through = Segment { natural: rest, min: rest, max: Some(rest), grows_freely: false };
                Length::Elastic { segments: vec![lead_up, follow_through], min: rest }
            }
            Pace::Body(_) | Pace::Open { dur: None, .. } => Pace::Elastic(PRESUMED_MS).length(),
            Pace::Elastic(natural) => Length::Elastic {
                segments: vec![Segment { natural: *natural, min: 1, max: None, grows_freely: false }],
                min: 1,
            },
            Pace::Animation(pace) => pace.length(),
        }
    }

    /// The lengths of a pliant action once it must give way. Speech, and what was given a `dur`, stay rigid.
    pub(crate) fn bent_length(&self) -> Length {
        let free = |natural, min| Segment { natural, min, max: None, grows_freely: false };
        match (self, self.length()) {
            // The stage changes a body action's pace throughout, which would move the stroke off its tie.
            (Pace::Body(pace), length) if pace.is_stroke_tied => length,
            // It hurries one no more than this.
            (Pace::Body(BodyPace { dur: Some(dur), .. }), _) => {
                Length::Elastic { segments: vec![free(*dur, dur * 3 / 5)], min: dur * 3 / 5 }
            }
            (_, Length::Elastic { segments, .. }) => {
                Length::Elastic { segments: segments.iter().map(|it| free(it.natural, 0)).collect(), min: 0 }
            }
            (_, rigid) => rigid,
        }
    }

    /// Gives up what it would like its length to be between two joints, so that it pulls nothing else about. It still
    /// wants time for its movements, and any more goes to its hold if that lies between them.
    pub(crate) fn slacken(&self, length: &mut Length, joints: std::ops::Range<usize>) {
        let Length::Elastic { segments, .. } = length else { return };
        let stretches: Vec<_> = if let Pace::Animation(pace) = self { pace.stretches().collect() } else { Vec::new() };
        let hold = stretches.iter().position(|it| it.contains(&HOLDS[0])).filter(|hold| joints.contains(hold));
        for index in hold.map_or(joints, |hold| hold..hold + 1) {
            let segment = &mut segments[index];
            let wanted = match self {
                Pace::Animation(pace) => pace.moving_ms(stretches[index].clone()),
                Pace::Body(BodyPace { dur: Some(dur), .. }) => *dur,
                _ => 0,
            };
            (segment.natural, segment.grows_freely) = (wanted.max(segment.min), true);
        }
    }

    /// A moment as a joint and the milliseconds after it, in a task of this `length`.
    pub fn place(&self, moment: Moment, length: &Length) -> (usize, u32) {
        match (moment, length, self) {
            (Moment::End, Length::Rigid(dur), _) => (0, *dur),
            (Moment::End, Length::Elastic { segments, .. }, _) => (segments.len(), 0),
            (Moment::Fixed(ms), ..) => (0, ms),
            (Moment::Landing, Length::Rigid(dur), _) => (0, dur.saturating_sub(FOLLOW_THROUGH_MS)),
            (Moment::Landing, ..) => (1, 0),
            (Moment::Phase(index), Length::Rigid(dur), Pace::Animation(pace)) => {
                (0, pace.lasting(*dur).points()[index])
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
    /// It fits a length by changing speed throughout.
    pub is_scaled: bool,
    /// Of a shift, whose action ends before this retraction.
    pub retraction_ms: u32,
}

impl AnimationPace {
    pub fn rigid(natural: Phases) -> AnimationPace {
        let is_joint = std::array::from_fn(|index| index == 0 || index == END);
        AnimationPace { natural, shortest: None, is_joint, is_scaled: false, retraction_ms: 0 }
    }

    /// A pose may be cut to 1 ms, and a movement to half its length.
    pub(crate) fn elastic(natural: Phases, is_pose: bool) -> AnimationPace {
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

    fn moving_ms(&self, stretch: std::ops::Range<usize>) -> u32 {
        let spans = self.spans();
        stretch.filter(|span| !HOLDS.contains(span)).map(|span| spans[span]).sum()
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
            let moving = self.moving_ms(stretch.clone());
            let is_stroke = stretch.start >= 2 && stretch.end <= 4;
            let max = if self.is_even() { (natural == 0).then_some(0) } else { is_stroke.then_some(2 * natural) };
            Segment { natural, min: if min == 1 { 0 } else { moving / 2 }, max, grows_freely: false }
        };
        Length::Elastic { segments: self.stretches().map(segment).collect(), min }
    }

    fn lasting(&self, dur: u32) -> Phases {
        if self.is_scaled { self.natural.scaled(dur) } else { self.natural.fitted(dur) }
    }

    /// The phases that put its joints at `times`. With only a begin and an end, any length will do.
    pub fn phases(&self, times: &[u32]) -> Phases {
        let phases = self.jointed(times);
        Phases { end: phases.end + self.retraction_ms, ..phases }
    }

    fn jointed(&self, times: &[u32]) -> Phases {
        if let [begin, end] = times {
            return self.lasting(end - begin);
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
        let is_even = self.is_even() || self.is_scaled;
        let yielding = HOLDS.into_iter().chain(TRANSITS).filter(|span| stretch.contains(span) && !is_even);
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
