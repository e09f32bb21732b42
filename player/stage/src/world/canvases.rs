//! What each canvas shows: an image, and in front of that a video.

use std::sync::Arc;

use pml_messages::{ActionKind, Frame, Id, Medium, MediumAction, Picture, Screening};

/// A video is announced this long before it starts, so that its first frames can be decoded in time.
const NOTICE_MS: f64 = 1500.0;

#[derive(Default)]
pub(super) struct Canvases {
    /// At most one image and one video for each canvas; the front ones last.
    shown: Vec<Shown>,
}

struct Shown {
    medium: Arc<Medium>,
    run: u64,
    start_ms: f64,
    /// When a video's picture stands still.
    stop_ms: f64,
}

impl Canvases {
    pub fn carry_out(&mut self, action: MediumAction, medium: Arc<Medium>, run: u64, time_ms: f64) {
        match action {
            _ if medium.picture.is_none() => {}
            MediumAction::Start | MediumAction::Show => {
                let stays_behind = |other: &Medium| medium.video.is_some() && other.video.is_none();
                self.shown.retain(|shown| shown.medium.object != medium.object || stays_behind(&shown.medium));
                let dur_ms = if action == MediumAction::Start { f64::from(medium.dur_ms) } else { 0.0 };
                self.shown.push(Shown { medium, run, start_ms: time_ms, stop_ms: time_ms + dur_ms });
            }
            MediumAction::Stop => self.freeze(time_ms, |shown| shown.medium.id == medium.id),
            MediumAction::Hide => self.remove(&medium.id),
        }
    }

    pub fn stop(&mut self, run: u64, time_ms: f64) {
        self.freeze(time_ms, |shown| shown.run == run);
    }

    fn freeze(&mut self, time_ms: f64, chosen: impl Fn(&Shown) -> bool) {
        self.shown.iter_mut().filter(|it| chosen(it)).for_each(|shown| shown.stop_ms = shown.stop_ms.min(time_ms));
    }

    /// Forgets the medium or the canvas of this id.
    pub fn remove(&mut self, id: &Id) {
        self.shown.retain(|shown| !shown.medium.involves(id));
    }

    /// The one in front on this object's canvas.
    pub fn picture(&self, object: &Id) -> Option<&Picture> {
        self.shown.iter().rfind(|shown| shown.medium.object.as_ref() == Some(object))?.medium.picture.as_ref()
    }

    /// Fills in the frame's screenings, and the pictures of its instances.
    pub fn draw<'a>(&'a self, now_ms: f64, agenda: impl Iterator<Item = (f64, &'a ActionKind)>, frame: &mut Frame) {
        for instance in &mut frame.instances {
            instance.picture = self.picture(&instance.id).cloned();
            super::scenery::fit_panel(instance);
        }
        let playing = self.shown.iter().filter(|shown| shown.stop_ms > shown.start_ms);
        let playing = playing.map(|shown| (&shown.medium, shown.start_ms, shown.stop_ms));
        let coming = agenda.take_while(|(time_ms, _)| *time_ms <= now_ms + NOTICE_MS).filter_map(|(time_ms, kind)| {
            if let ActionKind::Medium(MediumAction::Start, medium) = kind {
                Some((medium, time_ms, f64::INFINITY))
            } else {
                None
            }
        });
        frame.screenings.clear();
        frame.screenings.extend(playing.chain(coming).filter_map(|(medium, start_ms, stop_ms)| {
            Some(Screening {
                video: medium.video.clone()?,
                canvas: Some(medium.object.clone()?),
                start_ms,
                position_ms: now_ms.min(stop_ms) - start_ms,
                has_stopped: now_ms >= stop_ms,
            })
        }));
    }
}
