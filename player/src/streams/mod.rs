//! The conductor's side of open speech: chunks go to their feeds, and the pieces that come of them to the timeline.

mod line;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use pml_encoder::{Feed, Prompt};
use pml_model::{ClientId, EventKind, Plan, Request};
use pml_schema::Chunk;
use pml_stage::{Stand, Timeline};

use crate::hub::Hub;
pub(crate) use line::Voiced;
use line::{Line, Way};

/// Open speeches of one client. Each has a thread.
const OPEN_LIMIT: usize = 64;
/// The chunks of so many ended documents are dropped without a word.
const REMEMBERED: usize = 4096;

pub(crate) struct Streams {
    hub: Hub,
    way: Way,
    /// By number, in order of arrival.
    lines: BTreeMap<u64, Line>,
    lines_so_far: u64,
    ended: VecDeque<(ClientId, String)>,
}

impl Streams {
    pub fn new(hub: Hub) -> Streams {
        Streams { hub, way: Way::InTurn, lines: BTreeMap::new(), lines_so_far: 0, ended: VecDeque::new() }
    }

    /// From now on each feed works on a thread of its own, so that a stop never waits for synthesis.
    pub fn go_live(&mut self) {
        self.way = Way::OnThread(self.hub.clone());
    }

    /// In a replay: from now on each piece waits for [`Streams::release`], as it once did for its thread.
    pub fn hold_pieces(&mut self) {
        self.way = Way::Held;
    }

    /// The next piece of the speech with this number. If that has ended, a stand-in that nobody will take.
    pub fn release(&mut self, line: u64) -> Option<Box<Voiced>> {
        let outcome = self.lines.get_mut(&line).map_or(Some(Err(String::new())), |line| line.held.pop_front())?;
        Some(Box::new(Voiced { line, outcome }))
    }

    /// Takes the feeds of a plan that the timeline has just been given.
    pub fn open(&mut self, client: ClientId, plan: &Arc<Plan>, feeds: Vec<Feed>, timeline: &mut Timeline) {
        self.attend(timeline);
        if timeline.stand(client, plan) == Stand::Ended {
            return self.remember(client, &plan.id);
        }
        let is_open = |line: &&Line| line.client == client && line.awaits_chunks;
        if self.lines.values().filter(is_open).count() + feeds.iter().filter(|it| it.opening.is_none()).count()
            > OPEN_LIMIT
        {
            self.remember(client, &plan.id);
            return timeline.fail(client, plan, format!("the limit of {OPEN_LIMIT} open speeches a client is reached"));
        }
        for feed in feeds {
            self.lines_so_far += 1;
            let mut line = Line::new(self.lines_so_far, client, plan.clone(), feed, timeline.now_ms());
            line.prompt(Prompt::Begin, &self.way);
            self.lines.insert(self.lines_so_far, line);
        }
    }

    pub fn take_chunk(&mut self, client: ClientId, chunk: Chunk, timeline: &mut Timeline) {
        let document = chunk.document.clone();
        let warning = match self.find(client, &chunk) {
            Ok(number) => {
                if let Some(line) = self.lines.get_mut(&number) {
                    timeline.feed(&line.plan, []);
                    line.take_chunk(chunk, timeline.now_ms(), &self.way);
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
        timeline.request(client, Request::Report { document: document.into(), kind: EventKind::Warning(warning) });
    }

    /// The line that `chunk` is for, or why it is dropped. No reason means that its document has no lines.
    fn find(&self, client: ClientId, chunk: &Chunk) -> Result<u64, Option<String>> {
        let own = self.lines.values().filter(|line| line.client == client && line.takes_chunks);
        let lines = named(own, &chunk.document, |line| &line.plan.id);
        let names: Vec<_> = lines.iter().map(|line| format!("`{}`", line.action_id())).collect();
        match named(lines.into_iter(), &chunk.action, Line::action_id).first() {
            Some(line) if line.awaits_chunks => Ok(line.number),
            Some(_) => Err(Some(format!("`{}` has had its last chunk, so this one is dropped", chunk.action))),
            None if names.is_empty() => Err(None),
            None => Err(Some(format!("this chunk is for `{}`, but only {} takes any", chunk.action, names.join(", ")))),
        }
    }

    pub fn take_voiced(&mut self, voiced: Voiced) {
        if let Some(line) = self.lines.get_mut(&voiced.line) {
            line.receive(voiced.outcome);
        }
    }

    /// Does what is due, gives the timeline the pieces that are ready, and forgets the documents that have ended.
    pub fn attend(&mut self, timeline: &mut Timeline) {
        let ended = self.lines.extract_if(.., |_, line| timeline.stand(line.client, &line.plan) == Stand::Ended);
        for line in ended.map(|(_, line)| line).filter(|line| line.takes_chunks).collect::<Vec<_>>() {
            self.remember(line.client, &line.plan.id);
        }
        let mut lines: Vec<&mut Line> = self.lines.values_mut().collect();
        for lines in lines.chunk_by_mut(|a, b| Arc::ptr_eq(&a.plan, &b.plan)) {
            let (client, plan) = (lines[0].client, lines[0].plan.clone());
            lines.iter_mut().for_each(|line| line.urge_if_due(timeline, &self.way));
            if let Some(reason) = lines.iter_mut().find_map(|line| line.failure.take()) {
                timeline.fail(client, &plan, reason);
            } else if lines.iter().any(|line| !line.ready.is_empty()) && timeline.stand(client, &plan) == Stand::Running
            {
                timeline.feed(&plan, lines.iter_mut().flat_map(|line| std::mem::take(&mut line.ready)));
            }
        }
    }

    /// When [`Streams::attend`] next has something to do.
    pub fn next_due_ms(&self, timeline: &Timeline) -> Option<f64> {
        self.lines.values().filter_map(|line| Some(line.next_urge(timeline)?.0)).min_by(f64::total_cmp)
    }

    /// The documents of `client` that cannot end without more chunks.
    pub fn awaiting(&self, client: ClientId) -> impl Iterator<Item = &Plan> + Clone {
        self.lines.values().filter(move |line| line.client == client && line.awaits_chunks).map(|line| &*line.plan)
    }

    fn remember(&mut self, client: ClientId, document: &str) {
        if self.ended.len() == REMEMBERED {
            self.ended.pop_back();
        }
        self.ended.push_front((client, document.into()));
    }
}

/// The lines whose id is `name`, or else those whose id differs from it in case alone.
fn named<'a>(lines: impl Iterator<Item = &'a Line>, name: &str, id: impl Fn(&Line) -> &str) -> Vec<&'a Line> {
    let folded = name.to_lowercase();
    let (exact, near): (Vec<_>, Vec<_>) =
        lines.filter(|line| id(line).to_lowercase() == folded).partition(|line| id(line) == name);
    if exact.is_empty() { near } else { exact }
}
