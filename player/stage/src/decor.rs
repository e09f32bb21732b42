//! Which background, lighting and theme are in force.

use std::sync::Arc;

use glam::Vec3;
use pml_messages::{Backdrop, Background, Decor, DecorKind, Frame, Picture, Room, Screening};

/// A video that is shorter than this, in milliseconds, stands still, since each round starts a decoder.
const SHORTEST_LOOP_MS: f64 = 200.0;

#[derive(Default)]
pub(crate) struct Decors {
    /// What was defined or shown last comes last.
    all: Vec<Placed>,
}

struct Placed {
    decor: Arc<Decor>,
    /// Since when it has been visible.
    shown_ms: Option<f64>,
}

impl Decors {
    pub fn define(&mut self, decor: &Arc<Decor>, time_ms: f64) {
        self.all.push(Placed { decor: decor.clone(), shown_ms: decor.is_visible.then_some(time_ms) });
    }

    pub fn remove(&mut self, id: &str) {
        self.all.retain(|it| *it.decor.id != *id);
    }

    pub fn set_visible(&mut self, id: &str, is_visible: bool, time_ms: f64) {
        if let Some(index) = self.all.iter().position(|it| *it.decor.id == *id) {
            let Placed { decor, shown_ms } = self.all.remove(index);
            self.all.push(Placed { decor, shown_ms: is_visible.then(|| shown_ms.unwrap_or(time_ms)) });
        }
    }

    /// Changes the backdrop that the frame has from the things on stage. `usual` lies beneath all that is defined.
    pub fn show(&self, usual: Option<&Decor>, now_ms: f64, frame: &mut Frame) {
        (frame.picture, frame.lighting, frame.theme) = (None, None, None);
        let mut background = None;
        let visible = self.all.iter().filter_map(|it| Some((&*it.decor, it.shown_ms?)));
        for (decor, shown_ms) in usual.map(|usual| (usual, 0.0)).into_iter().chain(visible) {
            match &decor.kind {
                DecorKind::Background(it) => background = Some((it, shown_ms)),
                DecorKind::Lighting(it) => frame.lighting = Some(*it),
                DecorKind::Theme(it) => frame.theme = Some(it.clone()),
            }
        }
        match background {
            None => {}
            Some((Background::Room(Room::Plain), _)) => frame.backdrop = Backdrop::Seamless,
            Some((&Background::Room(room), _)) => {
                let place = if let Backdrop::Room(_, place) = frame.backdrop { place } else { Default::default() };
                frame.backdrop = Backdrop::Room(room, place);
            }
            Some((Background::Picture(picture, video), shown_ms)) => {
                (frame.backdrop, frame.picture) = (Backdrop::Picture(mean(picture)), Some(picture.clone()));
                let Some(video) = video.as_ref().filter(|it| it.dur_ms >= SHORTEST_LOOP_MS) else { return };
                // The next round is announced too, so that its first frames are ready.
                let round = ((now_ms - shown_ms) / video.dur_ms).floor();
                frame.screenings.extend([round, round + 1.0].map(|round| {
                    let start_ms = shown_ms + round * video.dur_ms;
                    let (video, position_ms) = (video.clone(), now_ms - start_ms);
                    Screening { canvas: None, video, start_ms, position_ms, has_stopped: false }
                }));
            }
        }
    }
}

fn mean(picture: &Picture) -> Vec3 {
    Vec3::from_slice(&picture.image.mean())
}
