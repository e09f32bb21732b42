//! One open speech between its client and the timeline: its feed, and when text has waited long enough.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crossbeam_channel::Sender;
use pml_encoder::{Feed, Prompt, Urge};
use pml_model::{ClientId, Piece, Plan};
use pml_schema::Chunk;
use pml_stage::Timeline;

use crate::conductor::Input;
use crate::console;
use crate::hub::Hub;

/// Text waits for the end of its sentence until the sound has only this long to go, in milliseconds.
const RESERVE_MS: f64 = 250.0;
/// Even then, whole words wait until the sender has been quiet for the first time, and a broken one for the second.
const QUIET_MS: [f64; 2] = [350.0, 1000.0];
/// While chunks keep coming, a sentence is begun after this long though its end is not in sight.
const LONGEST_WAIT_MS: f64 = 1000.0;
/// Of all the chunks of one speech. It bounds what can queue up before its feed.
const BYTES_LIMIT: usize = 512 << 20;

/// From a feed's thread.
pub(crate) struct Voiced {
    pub line: u64,
    pub(super) outcome: Result<Piece, String>,
}

/// Where a feed does its work.
pub(super) enum Way {
    InTurn,
    /// Its results come back through the hub.
    OnThread(Hub),
    /// In turn, but its results wait in [`Line::held`].
    Held,
}

pub(super) struct Line {
    pub number: u64,
    pub client: ClientId,
    pub plan: Arc<Plan>,
    action: usize,
    pub takes_chunks: bool,
    pub awaits_chunks: bool,
    /// For the timeline, each with the index of the action.
    pub ready: Vec<(usize, Piece)>,
    pub failure: Option<String>,
    pub held: VecDeque<Result<Piece, String>>,
    /// Until it moves to its thread.
    feed: Option<Feed>,
    /// Its thread ends when both are dropped, and leaves what was queued.
    thread: Option<(Sender<Prompt>, Arc<()>)>,
    bytes: usize,
    /// Of the latest chunk, and the strongest urge since.
    chunk_ms: f64,
    urged: Option<Urge>,
    /// Whether the latest chunk looks like a whole sentence, which need not wait for a space after it.
    is_sentence: bool,
    /// Of the first chunk since the last piece or urge.
    waiting_since_ms: Option<f64>,
}

impl Line {
    pub fn new(number: u64, client: ClientId, plan: Arc<Plan>, mut feed: Feed, now_ms: f64) -> Line {
        let (action, takes_chunks) = (feed.action, feed.opening.is_none());
        Line {
            number,
            client,
            plan,
            action,
            takes_chunks,
            awaits_chunks: takes_chunks,
            ready: Vec::from_iter(feed.opening.take().map(|piece| (action, piece))),
            failure: None,
            held: VecDeque::new(),
            feed: Some(feed),
            thread: None,
            bytes: 0,
            chunk_ms: now_ms,
            urged: None,
            is_sentence: false,
            waiting_since_ms: None,
        }
    }

    pub fn action_id(&self) -> &str {
        &self.plan.actions[self.action].id
    }

    pub fn take_chunk(&mut self, chunk: Chunk, now_ms: f64, way: &Way) {
        self.bytes += chunk.content.len() + 32 * (chunk.words.len() + chunk.visemes.len());
        if self.bytes > BYTES_LIMIT {
            return self.receive(Err(format!("its chunks are over the limit of {} MiB", BYTES_LIMIT >> 20)));
        }
        (self.chunk_ms, self.urged, self.awaits_chunks) = (now_ms, None, !chunk.last);
        self.waiting_since_ms.get_or_insert(now_ms);
        self.is_sentence = chunk.content.ends_with(['.', '?', '!']) && chunk.content.trim_start().contains(' ');
        self.prompt(Prompt::Chunk(chunk), way);
    }

    pub fn receive(&mut self, outcome: Result<Piece, String>) {
        self.waiting_since_ms = None;
        match outcome {
            Ok(piece) => self.ready.push((self.action, piece)),
            Err(reason) => self.failure = Some(format!("`{}`: {reason}", self.action_id())),
        }
    }

    pub fn next_urge(&self, timeline: &Timeline) -> Option<(f64, Urge)> {
        let quiet = match self.urged {
            _ if !self.awaits_chunks => return None,
            None if self.is_sentence => (self.chunk_ms, Urge::Words),
            None | Some(Urge::Clause) => (self.chunk_ms + QUIET_MS[0], Urge::Words),
            Some(Urge::Words) => (self.chunk_ms + QUIET_MS[1], Urge::Everything),
            Some(Urge::Everything) => return None,
        };
        let low_ms = timeline.dry_ms(&self.plan, self.action)? - RESERVE_MS;
        let long = self.waiting_since_ms.map(|since_ms| (since_ms + LONGEST_WAIT_MS, Urge::Clause));
        let (due_ms, urge) = long.filter(|long| long.0.max(low_ms) < quiet.0).unwrap_or(quiet);
        Some((due_ms.max(low_ms), urge))
    }

    pub fn urge_if_due(&mut self, timeline: &Timeline, way: &Way) {
        if let Some((_, urge)) = self.next_urge(timeline).filter(|&(due_ms, _)| due_ms <= timeline.now_ms()) {
            (self.urged, self.waiting_since_ms) = (Some(urge), None);
            self.prompt(Prompt::Urge(urge), way);
        }
    }

    pub fn prompt(&mut self, prompt: Prompt, way: &Way) {
        if let Way::OnThread(hub) = way
            && let Some(feed) = self.feed.take()
        {
            self.start_thread(hub.clone(), feed);
        }
        if let Some((prompts, _)) = &self.thread {
            // This fails only after the feed has reported a failure.
            prompts.send(prompt).ok();
        } else if let Some(feed) = &mut self.feed {
            let mut outcomes = Vec::new();
            work(feed, &prompt, |outcome| {
                outcomes.push(outcome);
                true
            });
            match way {
                Way::Held => self.held.extend(outcomes),
                _ => outcomes.into_iter().for_each(|outcome| self.receive(outcome)),
            }
        }
    }

    fn start_thread(&mut self, hub: Hub, mut feed: Feed) {
        let ((prompts, inbox), wanted, line) = (crossbeam_channel::unbounded(), Arc::new(()), self.number);
        let watch = Arc::downgrade(&wanted);
        let deliver = move |outcome: Result<Piece, String>| {
            let voiced = outcome.iter().filter_map(|piece| piece.voiced.as_ref()).filter(|_| watch.strong_count() > 0);
            crate::head_start::give(voiced.map(|speech| &speech.sound));
            hub.tell(Input::Voiced(Box::new(Voiced { line, outcome })));
            watch.strong_count() > 0
        };
        match console::spawn("speech", move || inbox.iter().all(|prompt| work(&mut feed, &prompt, &deliver))) {
            Ok(_) => self.thread = Some((prompts, wanted)),
            Err(error) => self.receive(Err(error.to_string())),
        }
    }
}

/// Returns whether there is any point in going on. `deliver` says whether more is wanted.
fn work(feed: &mut Feed, prompt: &Prompt, mut deliver: impl FnMut(Result<Piece, String>) -> bool) -> bool {
    let mut goes_on = true;
    let take = || {
        feed.take(prompt, |piece| {
            goes_on = !piece.is_last & deliver(Ok(piece));
            goes_on
        })
    };
    let bug = |_| Err("it met a bug in the player; its standard error says where".into());
    match catch_unwind(AssertUnwindSafe(take)).unwrap_or_else(bug) {
        Ok(()) => goes_on,
        Err(reason) => {
            deliver(Err(reason));
            false
        }
    }
}
