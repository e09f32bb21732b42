//! Where a thing is, and its way to somewhere else.

use glam::{Quat, Vec3};
use pml_motion::Transform;
use pml_motion::curve::{progress, smoothstep};

#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    /// In world space.
    pub now: Transform,
    position: Option<Glide<Vec3>>,
    rotation: Option<Glide<Quat>>,
    scale: Option<Glide<Vec3>>,
}

#[derive(Clone, Copy, Debug)]
struct Glide<T> {
    run: u64,
    from: T,
    to: T,
    start_ms: f64,
    dur_ms: f64,
}

fn advance<T: Copy>(glide: &mut Option<Glide<T>>, value: &mut T, now_ms: f64, mix: fn(T, T, f32) -> T) {
    let Some(Glide { from, to, start_ms, dur_ms, .. }) = *glide else { return };
    let done = progress(now_ms, start_ms, dur_ms);
    *value = mix(from, to, smoothstep(done));
    glide.take_if(|_| done >= 1.0);
}

impl Placement {
    pub fn at(now: Transform) -> Placement {
        Placement { now, position: None, rotation: None, scale: None }
    }

    /// A part that is `None` goes on with what it was doing.
    pub fn glide(&mut self, run: u64, start_ms: f64, dur_ms: u32, to: (Option<Vec3>, Option<Quat>, Option<Vec3>)) {
        self.advance(start_ms);
        let (now, dur_ms) = (self.now, f64::from(dur_ms));
        self.position =
            to.0.map(|to| Glide { run, from: now.translation, to, start_ms, dur_ms }).or(self.position.take());
        self.rotation = to.1.map(|to| Glide { run, from: now.rotation, to, start_ms, dur_ms }).or(self.rotation.take());
        self.scale = to.2.map(|to| Glide { run, from: now.scale, to, start_ms, dur_ms }).or(self.scale.take());
    }

    pub fn advance(&mut self, now_ms: f64) {
        advance(&mut self.position, &mut self.now.translation, now_ms, Vec3::lerp);
        advance(&mut self.rotation, &mut self.now.rotation, now_ms, Quat::slerp);
        advance(&mut self.scale, &mut self.now.scale, now_ms, Vec3::lerp);
    }

    /// When it has stopped moving and turning, if it does either.
    pub fn end_ms(&self) -> Option<f64> {
        let ends = [self.position.map(|it| it.start_ms + it.dur_ms), self.rotation.map(|it| it.start_ms + it.dur_ms)];
        ends.into_iter().flatten().reduce(f64::max)
    }

    pub(crate) fn is_moved_by(mut self, run: u64, now_ms: f64) -> bool {
        self.advance(now_ms);
        [self.position.map(|it| it.run), self.rotation.map(|it| it.run), self.scale.map(|it| it.run)]
            .contains(&Some(run))
    }

    /// Leaves the thing where the run has brought it so far.
    pub fn stop(&mut self, run: u64, now_ms: f64) {
        self.advance(now_ms);
        self.position.take_if(|glide| glide.run == run);
        self.rotation.take_if(|glide| glide.run == run);
        self.scale.take_if(|glide| glide.run == run);
    }
}
