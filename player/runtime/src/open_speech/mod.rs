//! The runtime's side of open speech: chunks go to their streams, and the pieces that come of them to the timeline.

mod speech;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use pml_encoder::{Budget, SpeechStream};
use pml_messages::{ClientId, EventKind, Plan};
use pml_schema::Chunk;
use pml_timeline::{DocumentState, Timeline};
use speech::OpenSpeech;

use crate::worker::Mode;

/// Open speeches of one client. Each has a thread.
const OPEN_LIMIT: usize = 64;
/// The chunks of so many ended documents are dropped without a word.
const REMEMBERED: usize = 4096;

pub(crate) struct OpenSpeeches {
    budget: Budget,
    /// By number, in order of arrival.
    speeches: BTreeMap<u64, OpenSpeech>,
    speeches_so_far: u64,
    ended: VecDeque<(ClientId, String)>,
}

impl OpenSpeeches {
    pub fn new(budget: Budget) -> OpenSpeeches {
        OpenSpeeches { budget, speeches: BTreeMap::new(), speeches_so_far: 0, ended: VecDeque::new() }
    }

    /// Lets the next piece of the speech with this number count.
    pub fn release(&mut self, number: u64) {
        if let Some(speech) = self.speeches.get_mut(&number) {
            speech.worker.release();
        }
    }

    pub fn release_all(&mut self) {
        self.speeches.values_mut().for_each(|speech| speech.worker.release_all());
    }

    /// The client has left.
    pub fn end_all_of(&mut self, client: ClientId, timeline: &Timeline, mode: &Mode) {
        for speech in self.speeches.values_mut().filter(|speech| speech.client == client) {
            speech.end(timeline.now_ms(), mode);
        }
    }

    /// Takes the streams of a plan that the timeline has just been given.
    pub fn open(
        &mut self,
        client: ClientId,
        plan: &Arc<Plan>,
        streams: Vec<SpeechStream>,
        timeline: &mut Timeline,
        mode: &Mode,
    ) {
        self.attend(timeline, mode);
        if timeline.state_of(client, plan) == DocumentState::Ended {
            return self.remember(client, &plan.id);
        }
        let is_open = |speech: &&OpenSpeech| speech.client == client && speech.awaits_chunks;
        if self.speeches.values().filter(is_open).count() + streams.iter().filter(|it| it.opening.is_none()).count()
            > OPEN_LIMIT
        {
            self.remember(client, &plan.id);
            return timeline.fail(client, plan, format!("the limit of {OPEN_LIMIT} open speeches a client is reached"));
        }
        for stream in streams {
            self.speeches_so_far += 1;
            let speech = OpenSpeech::new(self.speeches_so_far, client, plan.clone(), stream, timeline.now_ms(), mode);
            self.speeches.insert(self.speeches_so_far, speech);
        }
    }

    pub fn take_chunk(&mut self, client: ClientId, chunk: Chunk, timeline: &mut Timeline, mode: &Mode) {
        let document = chunk.document.clone();
        let warning = match self.find(client, &chunk) {
            Ok(number) => {
                if let Some(speech) = self.speeches.get_mut(&number) {
                    timeline.feed(&speech.plan, []);
                    speech.take_chunk(chunk, &self.budget, timeline, mode);
                }
                return;
            }
            Err(Some(warning)) => warning,
            Err(None) if self.ended.iter().any(|(own, id)| *own == client && id.eq_ignore_ascii_case(&document)) => {
                return;
            }
            Err(None) => {
                self.remember(client, &document);
                format!("there is no document `{document}` with a `<speak open=\"true\">`, so its chunks are dropped")
            }
        };
        timeline.report(client, &document, EventKind::Warning(warning));
    }

    /// The speech that `chunk` is for, or why it is dropped. No reason means that its document has no speeches.
    fn find(&self, client: ClientId, chunk: &Chunk) -> Result<u64, Option<String>> {
        let own = self.speeches.values().filter(|speech| speech.client == client && speech.takes_chunks);
        let speeches = named(own, &chunk.document, |speech| &speech.plan.id);
        let names: Vec<_> = speeches.iter().map(|speech| format!("`{}`", speech.action_id())).collect();
        match named(speeches.into_iter(), &chunk.action, OpenSpeech::action_id).first() {
            Some(speech) if speech.awaits_chunks => Ok(speech.number),
            Some(_) => Err(Some(format!("`{}` has had its last chunk, so this one is dropped", chunk.action))),
            None if names.is_empty() => Err(None),
            None => Err(Some(format!("this chunk is for `{}`, but only {} takes any", chunk.action, names.join(", ")))),
        }
    }

    /// Does what is due, gives the timeline the pieces that are ready, and forgets the documents that have ended.
    pub fn attend(&mut self, timeline: &mut Timeline, mode: &Mode) {
        let ended = self
            .speeches
            .extract_if(.., |_, speech| timeline.state_of(speech.client, &speech.plan) == DocumentState::Ended);
        for speech in ended.map(|(_, speech)| speech).filter(|speech| speech.takes_chunks).collect::<Vec<_>>() {
            self.remember(speech.client, &speech.plan.id);
        }
        let mut speeches: Vec<&mut OpenSpeech> = self.speeches.values_mut().collect();
        for speeches in speeches.chunk_by_mut(|a, b| Arc::ptr_eq(&a.plan, &b.plan)) {
            let (client, plan) = (speeches[0].client, speeches[0].plan.clone());
            for speech in speeches.iter_mut() {
                speech.collect(timeline);
                speech.flush_if_due(timeline, mode);
                speech.collect(timeline);
            }
            if let Some(reason) = speeches.iter_mut().find_map(|speech| speech.failure.take()) {
                timeline.fail(client, &plan, reason);
            } else if speeches.iter().any(|speech| !speech.ready.is_empty())
                && timeline.state_of(client, &plan) == DocumentState::Running
            {
                timeline.feed(&plan, speeches.iter_mut().flat_map(|speech| std::mem::take(&mut speech.ready)));
            }
        }
    }

    /// When [`OpenSpeeches::attend`] next has something to do.
    pub fn next_due_ms(&self, timeline: &Timeline) -> Option<f64> {
        self.speeches.values().filter_map(|speech| Some(speech.next_flush(timeline)?.0)).min_by(f64::total_cmp)
    }

    /// The documents of `client` that cannot end without more chunks.
    pub fn awaiting(&self, client: ClientId) -> impl Iterator<Item = &Plan> {
        self.speeches
            .values()
            .filter(move |speech| speech.client == client && speech.awaits_chunks)
            .map(|speech| &*speech.plan)
    }

    fn remember(&mut self, client: ClientId, document: &str) {
        if self.ended.len() == REMEMBERED {
            self.ended.pop_back();
        }
        self.ended.push_front((client, document.into()));
    }
}

/// The speeches whose id is `name`, or else those whose id differs from it in case alone.
fn named<'a>(
    speeches: impl Iterator<Item = &'a OpenSpeech>,
    name: &str,
    id: impl Fn(&OpenSpeech) -> &str,
) -> Vec<&'a OpenSpeech> {
    let folded = name.to_lowercase();
    let (exact, near): (Vec<_>, Vec<_>) =
        speeches.filter(|speech| id(speech).to_lowercase() == folded).partition(|speech| id(speech) == name);
    if exact.is_empty() { near } else { exact }
}
