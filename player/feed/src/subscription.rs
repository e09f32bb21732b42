//! What one viewer has asked for, and what waits for it. The feed puts things in, and the viewer takes them out.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use crossbeam_channel::Sender;
use pml_budget::Reservation;
use pml_schema::PictureFormat;

use crate::overlay::OverlayData;
use crate::picture::Picture;
use crate::sound::{BACKLOG_MS, Converter, Piece};
use crate::{INPUT_LIMIT, lock};

/// Why a command of the `message` with this id was not carried out, or its watch has ended.
#[derive(Debug, PartialEq, Eq)]
pub struct Failure {
    pub message: String,
    pub reason: String,
}

pub(crate) struct Subscription {
    state: Mutex<State>,
    wake: Sender<()>,
}

#[derive(Default)]
pub(crate) struct State {
    /// The id of the message that asked.
    pub message: String,
    pub pictures: Option<Pictures>,
    pub sound: Option<Sound>,
    pub takes_overlay: bool,
    /// The latest, and whether it has been taken.
    pub overlay: Option<(Arc<OverlayData>, bool)>,
    pub failures: VecDeque<Failure>,
    pub is_closed: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct PictureRequest {
    pub format: PictureFormat,
    pub size: [u32; 2],
    pub fps: f64,
    pub has_overlay: bool,
    /// It has asked for one picture only, which must not lack a model that is still loading.
    pub is_single: bool,
}

pub(crate) struct Pictures {
    pub request: PictureRequest,
    /// How many more may be drawn for it. `None` is any number.
    pub allowance: Option<u32>,
    next_ms: f64,
    /// The time of the latest frame that fell due for it, until it has had that or a later one.
    due_ms: Option<f64>,
    pub waiting: Option<Arc<Picture>>,
    /// Whether a frame has fallen due while `waiting` was not taken.
    pub is_stalled: bool,
    /// Shared by all viewers of the size.
    pub targets: Arc<Reservation>,
    _memory: Reservation,
}

pub(crate) struct Sound {
    /// The rate, and the number of channels.
    pub format: [u32; 2],
    pub waiting: VecDeque<Arc<Piece>>,
    /// Under a lock of its own, so that the mix never waits for it.
    pub converter: Arc<Mutex<Converter>>,
}

impl Pictures {
    pub fn new(
        request: PictureRequest,
        count: Option<u32>,
        targets: Arc<Reservation>,
        memory: Reservation,
    ) -> Pictures {
        Pictures {
            request,
            allowance: count,
            next_ms: f64::NEG_INFINITY,
            due_ms: None,
            waiting: None,
            is_stalled: false,
            targets,
            _memory: memory,
        }
    }
}

impl Subscription {
    pub fn new(wake: Sender<()>) -> Subscription {
        Subscription { state: Mutex::default(), wake }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn wake(&self) {
        self.wake.try_send(()).ok();
    }

    /// Takes it if it is due one of this kind.
    pub fn offer_picture(&self, picture: &Arc<Picture>, size: [u32; 2], has_overlay: bool, is_whole: bool) {
        let mut state = self.state();
        let fits = |it: PictureRequest| it.size == size && it.has_overlay == has_overlay && (is_whole || !it.is_single);
        if state.due().is_some_and(fits)
            && let Some(pictures) = &mut state.pictures
        {
            pictures.due_ms.take_if(|due_ms| *due_ms <= picture.time_ms);
            // One that is replaced has not been sent, so it does not count.
            if pictures.waiting.replace(picture.clone()).is_none() {
                pictures.allowance = pictures.allowance.map(|left| left.saturating_sub(1));
            }
            self.wake();
        }
    }

    pub fn offer_sound(&self, piece: &Arc<Piece>) {
        let mut state = self.state();
        let Some(sound) = &mut state.sound else { return };
        if sound.waiting.front().is_some_and(|first| piece.time_ms - first.time_ms > BACKLOG_MS) {
            drop(state);
            return self.fail(&format!("the sound was left unread for over the limit of {} s", BACKLOG_MS / 1000.0));
        }
        sound.waiting.push_back(piece.clone());
        self.wake();
    }

    pub fn offer_overlay(&self, data: &Arc<OverlayData>) {
        let mut state = self.state();
        if state.overlay.as_ref().is_none_or(|(last, _)| !Arc::ptr_eq(last, data)) {
            state.overlay = Some((data.clone(), false));
            self.wake();
        }
    }

    /// One that does not read its failures misses the later ones.
    pub fn report(&self, failure: Failure) {
        let mut state = self.state();
        if state.failures.len() < INPUT_LIMIT {
            state.failures.push_back(failure);
        }
        self.wake();
    }

    /// Ends its watch.
    pub fn fail(&self, reason: &str) {
        let mut state = self.state();
        let (message, mut failures) = (std::mem::take(&mut state.message), std::mem::take(&mut state.failures));
        failures.push_back(Failure { message, reason: reason.into() });
        *state = State { failures, is_closed: state.is_closed, ..State::default() };
        self.wake();
    }

    pub fn close(&self) {
        self.state().is_closed = true;
        self.wake();
    }
}

impl State {
    /// Its request, unless that was for a single picture which it has had.
    fn wanted(&self) -> Option<PictureRequest> {
        self.pictures.as_ref().filter(|it| !it.request.is_single || it.allowance != Some(0)).map(|it| it.request)
    }

    pub fn fps(&self) -> Option<f64> {
        self.wanted().map(|request| request.fps)
    }

    pub fn size(&self) -> Option<[u32; 2]> {
        self.wanted().map(|request| request.size)
    }

    /// Its request, if it is to get the next picture that is drawn.
    pub fn due(&self) -> Option<PictureRequest> {
        self.pictures.as_ref().filter(|it| it.due_ms.is_some() && it.allowance != Some(0)).map(|it| it.request)
    }

    /// Says whether the frame at `time_ms` is one for it. Nothing is drawn for one that has stopped taking pictures.
    pub fn fall_due(&mut self, time_ms: f64) -> bool {
        let Some(pictures) = &mut self.pictures else { return false };
        if time_ms < pictures.next_ms {
            return false;
        }
        // The first frame may be too early for a document that was sent just before the request.
        if pictures.request.is_single && pictures.next_ms == f64::NEG_INFINITY {
            pictures.next_ms = time_ms;
            return false;
        }
        let is_due = !pictures.is_stalled && pictures.allowance != Some(0);
        pictures.is_stalled = pictures.waiting.is_some();
        pictures.next_ms = crate::next_frame_ms(pictures.request.fps, time_ms, time_ms);
        if is_due {
            pictures.due_ms = Some(time_ms);
        }
        is_due
    }
}
