//! One open speech between its client and the timeline: its stream, and when text has waited long enough.

use std::sync::Arc;

use pml_encoder::{Budget, Flush, Prompt, Reservation, SpeechStream};
use pml_messages::{ClientId, Piece, Plan};
use pml_schema::Chunk;
use pml_timeline::{MET_A_BUG, Timeline};

use crate::head_start;
use crate::worker::{Mode, Task, Worker, WorkerId};

/// Text waits for the end of its sentence until the sound has only this long to go, in milliseconds.
const RESERVE_MS: f64 = 250.0;
/// Even then, whole words wait until the sender has been quiet for the first time, and a broken one for the second.
const QUIET_MS: [f64; 2] = [350.0, 1000.0];
/// While chunks keep coming, a sentence is begun after this long though its end is not in sight.
const LONGEST_WAIT_MS: f64 = 1000.0;
/// The names in a mark or a tag, at most.
const MARKUP_BYTES: usize = 2048;

/// Voices one speech, a piece at a time.
pub(super) struct VoiceTask {
    stream: SpeechStream,
    has_ended: bool,
}

pub(super) struct VoiceJob {
    prompt: Prompt,
    /// When it was asked for, on the stage clock.
    asked_ms: f64,
    heard_ms: u32,
    is_live: bool,
    /// For a chunk, while it waits.
    _reservation: Option<Reservation>,
}

impl Task for VoiceTask {
    type Job = VoiceJob;
    /// A piece with its job's `asked_ms`, or why the speech cannot go on.
    type Output = Result<(Piece, f64), String>;

    fn run(&mut self, job: VoiceJob, emit: &mut dyn FnMut(Self::Output) -> bool) {
        // It stays ended if the stream panics.
        if std::mem::replace(&mut self.has_ended, true) {
            return;
        }
        let mut goes_on = true;
        let outcome = self.stream.take(&job.prompt, job.heard_ms, |piece| {
            if job.is_live {
                head_start::give(piece.voiced.iter().map(|speech| &speech.sound));
            }
            goes_on = !piece.is_last & emit(Ok((piece, job.asked_ms)));
            goes_on
        });
        match outcome {
            Ok(()) => self.has_ended = !goes_on,
            Err(reason) => _ = emit(Err(reason)),
        }
    }

    fn after_panic() -> Self::Output {
        Err(MET_A_BUG.into())
    }
}

pub(super) struct OpenSpeech {
    pub number: u64,
    pub client: ClientId,
    pub plan: Arc<Plan>,
    pub worker: Worker<VoiceTask>,
    action: usize,
    pub takes_chunks: bool,
    pub awaits_chunks: bool,
    /// For the timeline, each with the index of the action.
    pub ready: Vec<(usize, Piece)>,
    pub failure: Option<String>,
    /// The position that it had played to at the latest chunk.
    heard_ms: u32,
    /// Of the latest chunk, and the strongest flush since.
    chunk_ms: f64,
    flushed: Option<Flush>,
    /// Whether the latest chunk looks like a whole sentence, which need not wait for a space after it.
    is_sentence: bool,
    /// Of the first chunk since the last piece or flush.
    waiting_since_ms: Option<f64>,
}

impl OpenSpeech {
    pub fn new(
        number: u64,
        client: ClientId,
        plan: Arc<Plan>,
        mut stream: SpeechStream,
        now_ms: f64,
        mode: &Mode,
    ) -> OpenSpeech {
        let (action, opening) = (stream.action, stream.opening.take());
        let mut speech = OpenSpeech {
            number,
            client,
            plan,
            worker: Worker::new(WorkerId::Voice(number), VoiceTask { stream, has_ended: false }),
            action,
            takes_chunks: opening.is_none(),
            awaits_chunks: opening.is_none(),
            ready: Vec::from_iter(opening.map(|piece| (action, piece))),
            failure: None,
            heard_ms: 0,
            chunk_ms: now_ms,
            flushed: None,
            is_sentence: false,
            waiting_since_ms: None,
        };
        speech.prompt(Prompt::Begin, None, now_ms, mode);
        speech
    }

    pub fn action_id(&self) -> &str {
        &self.plan.actions[self.action].id
    }

    pub fn take_chunk(&mut self, chunk: Chunk, budget: &Budget, timeline: &Timeline, mode: &Mode) {
        let now_ms = timeline.now_ms();
        self.heard_ms = timeline.heard_ms(&self.plan, self.action);
        let timings = chunk.words.iter().chain(&chunk.visemes).map(|it| size_of_val(it) + it.name.len());
        let parts = chunk.markup.iter().map(|(_, part)| part).chain(&chunk.text);
        let markup = parts.map(|it| size_of_val(it) + MARKUP_BYTES + 4 * it.characters());
        let bytes = chunk.content.len() + timings.chain(markup).sum::<usize>();
        let reservation = match budget.reserve(bytes + size_of::<VoiceJob>(), "a chunk") {
            Ok(reservation) => reservation,
            Err(cause) => return self.fail(&cause.to_string()),
        };
        self.chunk_ms = now_ms;
        self.flushed = None;
        self.awaits_chunks = !chunk.last;
        self.waiting_since_ms.get_or_insert(now_ms);
        self.is_sentence = pml_encoder::looks_like_sentence(&chunk.content);
        self.prompt(Prompt::Chunk(chunk), Some(reservation), now_ms, mode);
    }

    /// No more chunks will come, so the speech ends with what it has.
    pub fn end(&mut self, now_ms: f64, mode: &Mode) {
        if std::mem::take(&mut self.awaits_chunks) {
            self.prompt(Prompt::Chunk(Chunk { last: true, ..Chunk::default() }), None, now_ms, mode);
        }
    }

    fn fail(&mut self, reason: &str) {
        self.failure = Some(format!("`{}`: {reason}", self.action_id()));
    }

    /// Takes what the worker has made.
    pub fn collect(&mut self, timeline: &mut Timeline) {
        while let Some(output) = self.worker.take() {
            self.waiting_since_ms = None;
            match output {
                Ok((piece, asked_ms)) => {
                    if piece.voiced.is_some() {
                        timeline.warn_if_late(&self.plan, self.action, asked_ms);
                    }
                    self.ready.push((self.action, piece));
                }
                Err(reason) => self.fail(&reason),
            }
        }
    }

    pub fn next_flush(&self, timeline: &Timeline) -> Option<(f64, Flush)> {
        let quiet = match self.flushed {
            _ if !self.awaits_chunks => return None,
            None if self.is_sentence => (self.chunk_ms, Flush::Sentence),
            None | Some(Flush::Sentence | Flush::Clause) => (self.chunk_ms + QUIET_MS[0], Flush::Words),
            Some(Flush::Words) => (self.chunk_ms + QUIET_MS[1], Flush::Everything),
            Some(Flush::Everything) => return None,
        };
        let low_ms = timeline.dry_ms(&self.plan, self.action)? - RESERVE_MS;
        let long = self.waiting_since_ms.map(|since_ms| (since_ms + LONGEST_WAIT_MS, Flush::Clause));
        let (due_ms, flush) = long.filter(|long| long.0.max(low_ms) < quiet.0).unwrap_or(quiet);
        Some((due_ms.max(low_ms), flush))
    }

    pub fn flush_if_due(&mut self, timeline: &Timeline, mode: &Mode) {
        if let Some((_, flush)) = self.next_flush(timeline).filter(|&(due_ms, _)| due_ms <= timeline.now_ms()) {
            self.flushed = Some(flush);
            if flush != Flush::Sentence {
                self.waiting_since_ms = None;
            }
            self.prompt(Prompt::Flush(flush), None, timeline.now_ms(), mode);
        }
    }

    fn prompt(&mut self, prompt: Prompt, reservation: Option<Reservation>, asked_ms: f64, mode: &Mode) {
        let is_live = matches!(mode, Mode::Live(_));
        self.worker
            .send(VoiceJob { prompt, asked_ms, heard_ms: self.heard_ms, is_live, _reservation: reservation }, mode);
    }
}
