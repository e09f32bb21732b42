//! One viewer: carries out its commands within the limits, and gives it its packets.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crossbeam_channel::Receiver;
use pml_audio::BufferOutput;
use pml_schema::{Overlay, PictureFormat, ViewerCommand, Watch, limits};

use crate::input::{self, Input};
use crate::packet::Packet;
use crate::sound::Converter;
use crate::subscription::{Failure, PictureRequest, Pictures, Sound, Subscription};
use crate::{Feed, INPUT_LIMIT, SIZE_LIMIT, lock};

/// A size takes this much a pixel for its targets: multisampled colour and depth, the backdrop and the copy read back.
const TARGET_BYTES: usize = 56;
/// A viewer takes this much a pixel, for the picture that waits and the one that is being converted and written.
const VIEWER_BYTES: usize = 12;

/// One thread may give it commands while another takes its packets. Dropping it ends its watch.
pub struct Viewer {
    feed: Feed,
    subscription: Arc<Subscription>,
    ready: Receiver<()>,
}

impl Viewer {
    pub(crate) fn new(feed: Feed) -> Viewer {
        let (wake, ready) = crossbeam_channel::bounded(1);
        Viewer { feed, subscription: Arc::new(Subscription::new(wake)), ready }
    }

    /// Carries out a command of the `message` with this id. A refusal comes from [`Self::take`].
    pub fn command(&self, message: &str, command: &ViewerCommand) {
        let outcome = match command {
            ViewerCommand::Watch(watch) => self.watch(message, watch),
            ViewerCommand::More(count) => self.allow(*count),
            ViewerCommand::Enter { control, value } => input::check_length(value).and_then(|()| {
                let sender = self.subscription.clone();
                self.send(Input::Enter {
                    control: control.clone(),
                    value: value.clone(),
                    sender,
                    message: message.into(),
                })
            }),
            &ViewerCommand::Click(at) => {
                let size = self.subscription.state().pictures.as_ref().map(|it| it.request.size);
                self.send(Input::Click { at, size: size.unwrap_or(self.feed.0.size) })
            }
        };
        if let Err(reason) = outcome {
            self.subscription.report(Failure { message: message.into(), reason });
        }
    }

    fn allow(&self, count: u32) -> Result<(), String> {
        let subscriptions = lock(&self.feed.0.subscriptions);
        let Some(size) = self.subscription.state().pictures.as_ref().map(|it| it.request.size) else { return Ok(()) };
        // One that has had its single picture has given its size up.
        self.check_size(size, subscriptions.as_deref().unwrap_or_default())?;
        if let Some(Pictures { allowance: Some(left), .. }) = &mut self.subscription.state().pictures {
            *left = left.saturating_add(count);
        }
        Ok(())
    }

    fn send(&self, input: Input) -> Result<(), String> {
        let refusal = |_| format!("more than the limit of {INPUT_LIMIT} entries and clicks wait for one frame");
        self.feed.0.inputs.0.try_send(input).map_err(refusal)
    }

    /// Replaces what it watches, or fails and changes nothing. Sound of the same format goes on without a gap.
    pub fn watch(&self, message: &str, watch: &Watch) -> Result<(), String> {
        let mut subscriptions = lock(&self.feed.0.subscriptions);
        let subscriptions = subscriptions.as_mut().ok_or("the player has ended")?;
        let pictures = watch.picture.map(|format| self.pictures(format, watch, subscriptions)).transpose()?;
        let format =
            watch.sound.map(|_| [watch.rate.unwrap_or(BufferOutput::SAMPLE_RATE), watch.channels.unwrap_or(2)]);

        let mut state = self.subscription.state();
        state.message = message.into();
        state.pictures = pictures;
        if state.sound.as_ref().map(|sound| sound.format) != format {
            state.sound = format.map(|format @ [rate, channels]| Sound {
                format,
                waiting: VecDeque::new(),
                converter: Arc::new(Mutex::new(Converter::new(rate, channels))),
            });
        }
        state.takes_overlay = watch.overlay == Some(Overlay::Data);
        state.overlay = None;
        subscriptions.retain(|it| !Arc::ptr_eq(it, &self.subscription));
        if state.pictures.is_some() || state.sound.is_some() || state.takes_overlay {
            subscriptions.push(self.subscription.clone());
        }
        Ok(())
    }

    fn check_size(&self, size: [u32; 2], all: &[Arc<Subscription>]) -> Result<(), String> {
        let others = all.iter().filter(|it| !Arc::ptr_eq(it, &self.subscription));
        let mut sizes: Vec<_> = others.filter_map(|it| it.state().size()).chain([size]).collect();
        sizes.retain(|it| *it != self.feed.0.size);
        sizes.sort_unstable();
        sizes.dedup();
        if sizes.len() > SIZE_LIMIT && size != self.feed.0.size {
            let others: Vec<_> = sizes.iter().filter(|it| **it != size).map(|[w, h]| format!("{w}x{h}")).collect();
            return Err(format!(
                "the limit of {SIZE_LIMIT} sizes of picture is reached; name no size, or one of {}",
                others.join(", ")
            ));
        }
        Ok(())
    }

    fn pictures(&self, format: PictureFormat, watch: &Watch, all: &[Arc<Subscription>]) -> Result<Pictures, String> {
        let shared = &self.feed.0;
        let scaled = |side: u32, factor: f32| {
            ((side as f32 * factor).round() as u32).clamp(*limits::LIVE_SIDE.start(), *limits::LIVE_SIDE.end())
        };
        let size = match (watch.width, watch.height) {
            (Some(width), Some(height)) => [width, height],
            (Some(width), None) => [width, scaled(width, 1.0 / crate::aspect(shared.size))],
            (None, Some(height)) => [scaled(height, crate::aspect(shared.size)), height],
            (None, None) => shared.size,
        };
        self.check_size(size, all)?;
        let reserve = |pixel_bytes: usize| {
            let (bytes, what) =
                (pixel_bytes * size[0] as usize * size[1] as usize, format!("watching at {}x{}", size[0], size[1]));
            shared.budget.reserve(bytes, what).map_err(|cause| cause.to_string())
        };
        let same_size = |it: &Arc<Subscription>| {
            it.state().pictures.as_ref().filter(|it| it.request.size == size).map(|it| it.targets.clone())
        };
        let targets = all.iter().find_map(same_size).map_or_else(|| reserve(TARGET_BYTES).map(Arc::new), Ok)?;
        let request = PictureRequest {
            format,
            size,
            fps: watch.fps.unwrap_or(shared.fps),
            has_overlay: watch.overlay.is_none_or(|overlay| overlay == Overlay::Drawn),
            is_single: watch.count == Some(1),
        };
        let memory = reserve(VIEWER_BYTES)?;
        shared.drawer.start()?;
        Ok(Pictures::new(request, watch.count, targets, memory))
    }

    /// Gets a message when [`Self::take`] may have something, or [`Self::is_owed`] has changed.
    pub fn ready(&self) -> &Receiver<()> {
        &self.ready
    }

    /// The next thing that waits, sound before pictures. It may take the time to compress a picture.
    pub fn take(&self) -> Option<Result<Packet, Failure>> {
        let mut state = self.subscription.state();
        let taken = if let Some(failure) = state.failures.pop_front() {
            Err(failure)
        } else if let Some(sound) = &mut state.sound
            && let Some(piece) = sound.waiting.pop_front()
        {
            let converter = sound.converter.clone();
            drop(state);
            Ok(lock(&converter).convert(&piece))
        } else if let Some((data, is_taken @ false)) = &mut state.overlay {
            *is_taken = true;
            let data = data.clone();
            drop(state);
            Ok(data.packet())
        } else {
            let pictures = state.pictures.as_mut()?;
            let (picture, format) = (pictures.waiting.take()?, pictures.request.format);
            pictures.is_stalled = false;
            let message = state.message.clone();
            drop(state);
            picture.packet(format).map_err(|reason| Failure { message, reason })
        };
        self.subscription.wake();
        Some(taken)
    }

    /// As [`Self::take`], but it waits. `None` if nothing more will come.
    pub fn wait(&self) -> Option<Result<Packet, Failure>> {
        loop {
            let is_over = {
                let state = self.subscription.state();
                state.is_closed || (state.fps().is_none() && state.sound.is_none() && !state.takes_overlay)
            };
            let taken = self.take();
            if taken.is_some() || is_over {
                return taken;
            }
            self.ready.recv().ok();
        }
    }

    /// Whether a failure, or one of the pictures that it has counted out, is still to come.
    pub fn is_owed(&self) -> bool {
        let state = self.subscription.state();
        let is_counted =
            |it: &Pictures| it.allowance.is_some_and(|left| it.waiting.is_some() || (left > 0 && !state.is_closed));
        !state.failures.is_empty() || state.pictures.as_ref().is_some_and(is_counted)
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.watch("", &Watch::default()).ok();
    }
}
