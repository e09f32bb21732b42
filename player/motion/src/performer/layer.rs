//! One animation as it plays: its clock, and its say over each part of the body.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec2, Vec3};

use super::aim::Aim;
use super::envelope::{Envelope, Part};
use super::gesture::Gesture;
use crate::curve::{between, smoothstep};
use crate::movement::REPEAT_RETURN_MS;
use crate::retarget::ClipSample;
use crate::spline::Moment;
use crate::{Animation, Body, BoundClip, Expression, Movement, Phases, Pose, Side, Target};

/// An animation that has been asked for.
#[derive(Debug)]
pub(super) struct Request {
    pub owner: u64,
    pub animation: Animation,
    pub target: Option<Target>,
    pub start_ms: f64,
    pub seed: u64,
}

#[derive(Debug)]
pub(super) struct Layer {
    pub request: Request,
    pub playback: Playback,
    pub envelopes: [Option<Envelope>; Part::ALL.len()],
    /// Where the target was last seen, in character space.
    pub target: Option<Vec3>,
    natural: Phases,
    /// It waits at the end of its hold.
    pub held: bool,
    /// How long it has waited there, once it goes on.
    waited_ms: f64,
    /// It was cut short, or its hold has been released.
    ended: bool,
    /// When it was cut short.
    cut_ms: Option<f64>,
}

/// What a [`Movement`] keeps while it plays.
#[derive(Debug)]
pub(super) enum Playback {
    Gesture(Box<Gesture>),
    Clip(Box<ClipPlay>),
    Face(Arc<Expression>),
    /// A gaze or a turn, which the gaze pass carries out.
    Look,
    Aim(Aim),
}

#[derive(Debug)]
pub(super) struct ClipPlay {
    pub clip: Arc<BoundClip>,
    pub sample: ClipSample,
    pub pose: Option<Pose>,
}

impl Layer {
    pub fn new(request: Request, body: &Body, variation: f32, target: Option<Vec3>) -> Layer {
        let animation = &request.animation;
        let playback = match &animation.movement {
            Movement::Form(form) => Playback::Gesture(Box::new(Gesture::new(
                form,
                animation,
                body,
                variation,
                Rng::with_seed(request.seed),
            ))),
            Movement::Clip(clip) => {
                Playback::Clip(Box::new(ClipPlay { clip: clip.clone(), sample: clip.first_sample(), pose: None }))
            }
            Movement::Face(expression) => Playback::Face(expression.clone()),
            Movement::Gaze | Movement::Turn => Playback::Look,
            Movement::Point | Movement::Reach => {
                let mut random = Rng::with_seed(request.seed);
                let manner = Vec2::from([(); 2].map(|()| between(&mut random, -1.0, 1.0))) * variation.min(1.0);
                Playback::Aim(Aim::new(animation, target, manner))
            }
        };
        let (natural, held) = (animation.natural_phases(), animation.hold);
        let mut layer = Layer {
            request,
            playback,
            envelopes: [None; Part::ALL.len()],
            target,
            natural,
            held,
            waited_ms: 0.0,
            ended: false,
            cut_ms: None,
        };
        layer.envelopes = Part::ALL.map(|part| layer.envelope(part));
        layer
    }

    fn envelope(&self, part: Part) -> Option<Envelope> {
        let phases = self.request.animation.phases;
        let [_, ready, _, stroke, _, relax, end] = phases.points().map(|ms| ms as f32);
        let least = part.blend_ms();
        match &self.playback {
            Playback::Gesture(gesture) => {
                let (first, last) = self.played_span(gesture.span(part)?);
                if part == Part::Eyes {
                    let attack_to = first.max(least);
                    return Some(Envelope { attack_from: attack_to - least, ..Envelope::new(attack_to, last, least) });
                }
                // Keys before `ready` and after `relax` are on the way, and are passed without a stop.
                let attack_to = first.midpoint(ready.max(first)).max(least.min(stroke.max(0.6 * least)));
                let release_from = if last > relax { last.midpoint(relax) } else { relax };
                Some(Envelope::new(attack_to, release_from, (end - release_from).max(least)))
            }
            Playback::Clip(play) => {
                let clip = &play.clip;
                let drives = !(clip.bones & part.bones()).is_empty()
                    || (part == Part::Face && !clip.morphs.is_empty())
                    || (part == Part::Nodes && !clip.nodes.is_empty());
                drives.then(|| Envelope::new(least.min(300.0).min(end / 2.0), end, least))
            }
            Playback::Face(_) => {
                let (onset, offset) = if self.request.animation.is_exact { (1.0, 1.0) } else { (80.0, least) };
                (part == Part::Face).then(|| Envelope::new(ready.max(onset), relax, (end - relax).max(offset)))
            }
            Playback::Look => (part == Part::Eyes).then(|| Envelope::new(0.0, relax, 0.0)),
            Playback::Aim(aim) => {
                let moves =
                    part == Part::Torso || Side::BOTH.iter().any(|&side| aim.uses(side) && part == Part::arm(side));
                moves.then(|| Envelope::new(ready.midpoint(stroke).max(200.0), relax, (end - relax).max(least)))
            }
        }
    }

    /// When the first and the last of a part's keys are played, on the animation's own clock.
    fn played_span(&self, (first, last): (u32, u32)) -> (f32, f32) {
        let animation = &self.request.animation;
        let once = animation.movement.phases();
        let (first, last) = if animation.reverse {
            (once.end.saturating_sub(last), once.end.saturating_sub(first))
        } else {
            (first, last)
        };
        let last = self.natural.end.saturating_sub(once.end.saturating_sub(last));
        let played = |natural_ms: u32| self.natural.to_natural(&animation.phases, natural_ms as f32 - 0.01);
        (played(first), played(last.max(first)))
    }

    /// Milliseconds on the animation's own clock.
    pub fn elapsed(&self, now_ms: f64) -> f32 {
        let elapsed = (now_ms - self.request.start_ms - self.waited_ms) as f32;
        if self.held { elapsed.min(self.request.animation.phases.relax as f32) } else { elapsed }
    }

    /// When it ends on the stage clock, unless it is held.
    pub fn end_ms(&self) -> f64 {
        self.cut_ms.unwrap_or(self.request.start_ms + self.waited_ms + f64::from(self.request.animation.phases.end))
    }

    /// Milliseconds at natural speed, over all repeats.
    pub fn natural_ms(&self, now_ms: f64) -> f32 {
        self.request.animation.phases.to_natural(&self.natural, self.elapsed(now_ms))
    }

    /// Where a form is on its own timeline.
    pub fn moment(&self, now_ms: f64) -> Moment {
        let animation = &self.request.animation;
        let once = animation.movement.phases();
        let stroke = (once.stroke_end - once.stroke_start) as f32;
        let played = stroke * animation.portion;
        let (from, to) = (self.natural.stroke_start as f32, self.natural.stroke_end as f32);
        let time_ms = self.natural_ms(now_ms);
        let moment = if time_ms <= from {
            Moment::at(time_ms)
        } else if time_ms >= to {
            Moment::at(from + played + if animation.portion < 1.0 { 0.0 } else { time_ms - to })
        } else {
            let back_ms = REPEAT_RETURN_MS as f32;
            let within = (time_ms - from) % (played + back_ms);
            let toward = (within > played).then(|| (from, smoothstep((within - played) / back_ms)));
            Moment { time_ms: from + within.min(played), toward }
        };
        let forward = |time_ms: f32| if animation.reverse { once.end as f32 - time_ms } else { time_ms };
        Moment { time_ms: forward(moment.time_ms), toward: moment.toward.map(|(ms, share)| (forward(ms), share)) }
    }

    pub fn advance(&mut self, last_ms: f64, now_ms: f64, locate: &dyn Fn(&Target) -> Option<Vec3>) {
        self.target = self.request.target.as_ref().and_then(locate).or(self.target);
        let (elapsed_ms, Request { animation, start_ms, .. }) = (self.elapsed(now_ms), &self.request);
        match &mut self.playback {
            // Until a point or a reach begins, the choice of hand follows the target.
            Playback::Aim(aim) if last_ms <= *start_ms && !self.ended => {
                *aim = aim.renewed(animation, self.target);
                self.envelopes = Part::ALL.map(|part| self.envelope(part));
            }
            Playback::Clip(play) if now_ms >= *start_ms => {
                play.pose = play.clip.sample(animation.place_in(&play.clip, elapsed_ms).1, &mut play.sample);
            }
            Playback::Aim(_) | Playback::Clip(_) | Playback::Gesture(_) | Playback::Face(_) | Playback::Look => {}
        }
    }

    pub fn weight(&self, part: Part, now_ms: f64) -> f32 {
        let intensity = self.request.animation.intensity;
        let presence = match self.playback {
            Playback::Clip(_) => intensity.clamp(0.0, 1.0),
            // These take their intensity in their own way, but none moves at all at zero.
            Playback::Gesture(_) | Playback::Look | Playback::Aim(_) => (intensity / 0.2).clamp(0.0, 1.0),
            Playback::Face(_) => 1.0,
        };
        self.envelopes[part as usize].map_or(0.0, |envelope| envelope.weight(self.request.start_ms, now_ms) * presence)
    }

    /// Whether it has begun and is neither over nor stopped.
    pub fn is_playing(&self, now_ms: f64) -> bool {
        !self.ended && now_ms >= self.request.start_ms && (self.held || now_ms < self.end_ms())
    }

    /// Whether it has a part and has not begun to give it back.
    pub fn keeps(&self, part: Part) -> bool {
        self.envelopes[part as usize].is_some_and(|envelope| envelope.released_at.is_none())
    }

    pub fn is_over(&self, now_ms: f64) -> bool {
        !self.is_playing(now_ms)
            && now_ms >= self.request.start_ms
            && self.envelopes.iter().flatten().all(|envelope| envelope.is_over(now_ms))
    }

    /// Shortens its hold so that it ends `end_ms` after its start, or else as soon as it can retract.
    pub(crate) fn end_after(&mut self, end_ms: u32, now_ms: f64) {
        if self.ended {
            return;
        }
        let elapsed_ms = self.elapsed(now_ms) as u32;
        self.request.animation.phases.end_hold(end_ms, elapsed_ms);
        let envelopes = Part::ALL.map(|part| self.envelope(part));
        for (own, new) in self.envelopes.iter_mut().zip(envelopes) {
            *own = own.filter(|own| own.released_at.is_some()).or(new);
        }
    }

    /// Ends it at `at_ms`: from a hold by its own retraction, and from anywhere else by fading out.
    pub fn finish(&mut self, at_ms: f64) {
        if std::mem::replace(&mut self.ended, true) {
            return;
        }
        let phases = self.request.animation.phases;
        let since_relax = at_ms - self.request.start_ms - f64::from(phases.relax);
        if since_relax >= 0.0 {
            self.waited_ms = if self.held { since_relax } else { 0.0 };
        } else {
            self.cut_ms = Some(at_ms);
            for (part, envelope) in Part::ALL.into_iter().zip(&mut self.envelopes) {
                if let Some(envelope) = envelope.as_mut().filter(|envelope| envelope.released_at.is_none()) {
                    envelope.release_from = (at_ms - self.request.start_ms) as f32;
                    envelope.release_ms = 1.5 * part.blend_ms();
                }
            }
        }
        self.held = false;
    }
}
