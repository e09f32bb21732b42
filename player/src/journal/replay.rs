//! Stands in for a session's clients and its user: gives the conductor what it once took, at the same moments.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use crossbeam_channel::{Receiver, Sender};
use pml_encoder::Origin;
use pml_model::{ClientId, Request};
use pml_schema::Source;
use pml_schema::xml::{self, Tree};

use super::{Audit, Document, Happening, Line, Session};
use crate::conductor::{Conductor, Input, Letter};
use crate::hub::Client;

pub(crate) struct Replay {
    pub audit: Audit,
    lines: VecDeque<Line>,
    clients: BTreeMap<ClientId, StandIn>,
    /// What clients send comes here, and not to the conductor.
    post: (Sender<Letter>, Receiver<Letter>),
    /// Of the documents from sockets.
    confined: Origin,
    home: PathBuf,
}

struct StandIn {
    client: Client,
    /// The last text that it has sent, and the documents in that.
    text: (Source, Vec<Tree>),
    /// What has come of its last document, and has yet to take effect.
    effects: VecDeque<Input>,
}

impl Replay {
    /// From now on `conductor` takes the session's inputs, and no others.
    pub fn install(session: Session, audit: &Audit, conductor: &mut Conductor) {
        let Session { header, lines, home, .. } = session;
        let roots: Vec<_> = header.roots.iter().map(|root| found(root, &home)).collect();
        let is_input = |line: &Line| {
            !matches!(line.happening, Happening::Reply { .. } | Happening::Frame { .. } | Happening::Value { .. })
        };
        let replay = Replay {
            audit: audit.clone(),
            lines: lines.into_iter().filter(is_input).collect(),
            clients: BTreeMap::new(),
            post: crossbeam_channel::unbounded(),
            confined: Origin::confined(&roots).unwrap_or_else(|_| Origin::folder(&home)).hiding(header.is_default_root),
            home,
        };
        conductor.keep_journal(audit.listener());
        conductor.replay = Some(Box::new(replay));
    }

    pub fn next_due_ms(&self) -> Option<f64> {
        self.lines.front().map(|line| line.time)
    }

    pub fn play_until(&mut self, time_ms: f64, conductor: &mut Conductor) {
        while let Some(line) = self.lines.pop_front_if(|line| line.time <= time_ms) {
            conductor.play_until(line.time);
            self.play(line.client(), line.happening, conductor);
        }
        if self.lines.is_empty() && !self.audit.is_over() {
            // A journal that breaks off may do so at the very document that ended the player.
            for (&id, stand_in) in &mut self.clients {
                stand_in.effects.drain(..).for_each(|input| conductor.take_noted(id, input));
            }
            if !self.clients.keys().any(|&id| conductor.timeline.is_busy(id)) {
                self.audit.conclude();
            }
        }
    }

    fn play(&mut self, id: ClientId, happening: Happening, conductor: &mut Conductor) {
        let effects = self.clients.get_mut(&id).map(|stand_in| &mut stand_in.effects);
        let input = match happening {
            Happening::Start => return conductor.streams.hold_pieces(),
            Happening::End => {
                self.lines.clear();
                self.clients.clear();
                conductor.stop_everything();
                return self.audit.conclude();
            }
            Happening::Join => {
                let client = conductor.hub.stand_in(id, self.post.0.clone());
                self.clients.insert(id, StandIn { client, text: Default::default(), effects: VecDeque::new() });
                // The audit hears its replies.
                Some(Input::Join(crossbeam_channel::unbounded().0))
            }
            Happening::Gone => {
                self.clients.remove(&id);
                return conductor.dismiss(id);
            }
            Happening::Document(document) => return self.encode(id, *document, conductor),
            Happening::Effect => effects.and_then(VecDeque::pop_front),
            Happening::MakeWay => effects.and_then(|effects| effects.iter().find_map(way_for)),
            Happening::Voiced { speech } => conductor.streams.release(speech).map(Input::Voiced),
            other => other.input(),
        };
        input.into_iter().for_each(|input| conductor.take_noted(id, input));
    }

    fn encode(&mut self, id: ClientId, mut document: Document, conductor: &mut Conductor) {
        let Some(StandIn { client, text, effects }) = self.clients.get_mut(&id) else { return };
        // There are none, unless the replay has come to differ.
        effects.drain(..).for_each(|input| conductor.take_noted(id, input));
        if let Some(new) = document.text.take() {
            let source = Source::new(&document.name, new);
            *text = (source.clone(), if document.is_scripts { Vec::new() } else { xml::read_source(&source) });
        }
        conductor.hub.recall(&document);
        self.post.1.try_iter().for_each(drop);
        if document.is_scripts {
            client.recite(&text.0);
        } else {
            let free = document.folder.as_ref().map(|folder| Origin::folder(found(folder, &self.home)));
            client.submit(document.reading(&text.0, &text.1), free.as_ref().unwrap_or(&self.confined));
        }
        effects.extend(self.post.1.try_iter().map(|it| it.input).filter(|input| !matches!(input, Input::MakeWay(_))));
    }
}

/// On another machine the folder may be missing, and the files lie beside the journal.
fn found(folder: &Path, home: &Path) -> PathBuf {
    Some(home.join(folder)).filter(|folder| folder.is_dir()).unwrap_or_else(|| home.into())
}

fn way_for(input: &Input) -> Option<Input> {
    match input {
        Input::Request(Request::Perform(plan)) | Input::Stream(plan, _) | Input::Block(_, Ok(plan), _) => {
            Some(Input::MakeWay(Box::new(pml_model::Plan::clone(plan))))
        }
        _ => None,
    }
}
