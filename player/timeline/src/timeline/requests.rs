//! What each request does to the timeline.

use std::collections::BTreeSet;
use std::sync::Arc;

use pml_messages::{ActionKind, ClientId, EventKind, Id, Mode, Plan, Request, SceneChange};

use super::run::Run;
use super::{DOCUMENT_LIMIT, Stored, Timeline};
use crate::Order;

/// After a reset, the start-up documents count as having ended this long ago, so that nothing of them still fades.
const RESTORED_AGE_MS: f64 = 5000.0;

impl Timeline {
    /// Carries out `request` at the time last advanced to.
    pub fn request(&mut self, client: ClientId, request: Request) {
        match request {
            Request::Report { document, kind } => return self.emit(client, &document, kind),
            Request::Display(display) => {
                self.runs_so_far += 1;
                return self.direct(Order::Display { run: self.runs_so_far, display });
            }
            Request::Define { document, changes } => {
                if client == ClientId::STARTUP {
                    self.baseline.changes.extend(changes.iter().cloned());
                }
                changes.into_iter().for_each(|change| self.change(change));
                self.emit(client, &document, EventKind::Fetched);
            }
            Request::Perform(plan) => self.fetch(client, plan),
            Request::Start(document) => self.start_stored(client, &document),
            Request::Stop(document) => self.stop_document(client, &document),
            Request::StopAll => {
                self.stop_runs(|run| run.client == client);
                self.give_up(|owner, _| owner == client, true);
            }
            Request::StopCharacter(name) => self.stop_character(client, &name),
            Request::Reset => self.reset(),
            Request::Leave => self.give_up(|owner, _| owner == client, false),
        }
        self.requeue();
        self.advance(self.now_ms);
    }

    fn change(&mut self, change: SceneChange) {
        match &change {
            SceneChange::Define(element) => {
                self.stop_runs(|run| has_actor(&run.plan, &element.id) || has_medium(&run.plan, &element.id));
                self.on_stage.insert(element.id.clone());
                self.characters.define(element, self.now_ms);
            }
            SceneChange::Enter(element) => self.enter(element),
            SceneChange::Undefine(id) => {
                self.stop_runs(|run| uses(&run.plan, id));
                self.give_up(|_, plan| uses(plan, id), false);
                self.on_stage.remove(id);
                self.characters.undefine(id, self.now_ms);
            }
        }
        self.blocking.change(&change, self.now_ms);
        self.steer();
        self.direct(Order::Change(change));
    }

    fn fetch(&mut self, client: ClientId, plan: Arc<Plan>) {
        let key = (client, plan.id.clone());
        let stored = self.stored.get(&key);
        let refusal = if stored.is_some_and(|stored| stored.is_fresh) || self.is_running(client, &plan.id) {
            Some(format!("a document with the id `{}` is still live", plan.id))
        } else if stored.is_none() {
            self.full(client)
        } else {
            None
        };
        if let Some(reason) = refusal {
            return self.emit(client, &plan.id, EventKind::Failed(reason));
        }
        self.emit(client, &plan.id, EventKind::Fetched);
        if client == ClientId::STARTUP && (plan.keep || !plan.start) {
            self.baseline.stored.push(plan.clone());
        }
        self.stored.insert(key, Stored { plan: plan.clone(), is_fresh: true });
        if plan.start {
            self.begin(client, client, plan);
        }
    }

    /// Whether it has been started and has not ended.
    pub fn is_running(&self, owner: ClientId, document: &Id) -> bool {
        self.runs.iter().any(|run| run.owner == owner && run.plan.id == *document)
    }

    /// Why `client` may not have one more waiting document.
    fn full(&self, client: ClientId) -> Option<String> {
        let stored = self.stored.range((client, Id::default())..).take_while(|((owner, _), _)| *owner == client);
        let waiting = self.runs.iter().filter(|run| run.client == client && run.start_ms.is_none());
        (stored.count() + waiting.count() >= DOCUMENT_LIMIT)
            .then(|| format!("the limit of {DOCUMENT_LIMIT} waiting documents a client is reached"))
    }

    /// The owner and the exact id of the document that `client` means: its own before a start-up file's.
    fn find(&self, client: ClientId, document: &Id) -> Option<(ClientId, Id)> {
        [client, ClientId::STARTUP].into_iter().find_map(|owner| {
            let stored = self.stored.keys().filter(|key| key.0 == owner).map(|key| &key.1);
            let running = self.runs.iter().filter(|run| run.owner == owner).map(|run| &run.plan.id);
            Some((owner, resolve(document, stored.chain(running))?))
        })
    }

    fn start_stored(&mut self, client: ClientId, document: &Id) {
        let Some(key) = self.find(client, document) else {
            let reason = format!("there is no document `{document}` to start; one that has played needs keep=\"true\"");
            return self.emit(client, document, EventKind::Failed(reason));
        };
        match (self.stored.get(&key), self.full(client)) {
            (None, _) => self.emit(client, document, EventKind::Warning(format!("`{document}` is already started"))),
            (Some(stored), Some(reason)) if !stored.is_fresh && self.is_running(key.0, &key.1) => {
                self.emit(client, document, EventKind::Warning(format!("{reason}; it is not started again")));
            }
            (Some(stored), _) => self.begin(key.0, client, stored.plan.clone()),
        }
    }

    /// Puts a stored document in the queue.
    fn begin(&mut self, owner: ClientId, client: ClientId, plan: Arc<Plan>) {
        let key = (owner, plan.id.clone());
        self.stored.remove(&key);
        if plan.keep {
            self.stored.insert(key, Stored { plan: plan.clone(), is_fresh: false });
        }
        if client == ClientId::STARTUP {
            self.baseline.played.push(plan.clone());
        }
        let subjects = self.take_over(client, &plan);
        self.runs_so_far += 1;
        self.runs.push(Run::new(self.runs_so_far, owner, client, plan, subjects));
    }

    /// Stops what `plan` replaces, if that is its mode, and returns whom its mode is about.
    fn take_over(&mut self, client: ClientId, plan: &Plan) -> Vec<Id> {
        let actors: BTreeSet<_> = plan.actions.iter().map(|action| action.actor.clone()).collect();
        // Whoever is not on stage yet is a member of the cast who is about to enter.
        let (characters, objects): (Vec<_>, Vec<_>) =
            actors.into_iter().partition(|id| !self.on_stage.contains(id) || self.character(id).is_some());
        let mut subjects = if characters.is_empty() { objects } else { characters };
        // Modes take no notice of the minds' own documents.
        if client == ClientId::MINDS {
            subjects.clear();
        }
        if plan.mode == Mode::Replace {
            self.stop_runs(|run| run.subjects.iter().any(|id| subjects.contains(id)));
        }
        subjects
    }

    /// Stops now what a plan that is on its way would replace, unless that plan would be refused.
    pub fn make_way(&mut self, client: ClientId, plan: &Plan) {
        let is_taken = self.stored.get(&(client, plan.id.clone())).is_some_and(|stored| stored.is_fresh);
        if !is_taken && !self.is_running(client, &plan.id) && self.full(client).is_none() {
            self.take_over(client, plan);
            self.requeue();
        }
    }

    /// Fails the playing documents of an element that the stage could not pose.
    pub fn fail_actor(&mut self, id: &Id) {
        while let Some(index) = self.runs.iter().position(|run| run.start_ms.is_some() && has_actor(&run.plan, id)) {
            self.end_run(index, EventKind::Failed(crate::MET_A_BUG.into()));
        }
        self.advance(self.now_ms);
    }

    fn stop_document(&mut self, client: ClientId, document: &Id) {
        let events_before = self.events.len();
        if let Some((owner, id)) = self.find(client, document) {
            let starters = self.stop_runs(|run| run.owner == owner && run.plan.id == id);
            // Whoever stops a shared document hears of it too.
            if !starters.is_empty()
                && !starters.contains(&client)
                && let Some(last) = self.events.back()
            {
                self.emit(client, &id, last.kind.clone());
            }
            self.give_up(|owner, plan| owner == client && plan.id == id, true);
        }
        if self.events.len() == events_before {
            self.emit(client, document, EventKind::Warning(format!("`{document}` is neither playing nor waiting")));
        }
    }

    fn stop_character(&mut self, client: ClientId, name: &Id) {
        let waiting = self.runs.iter().flat_map(|run| &run.subjects);
        let stored = self.stored.values().flat_map(|stored| &stored.plan.entrances).map(|element| &element.id);
        let Some(id) = resolve(name, self.on_stage.iter().chain(waiting).chain(stored)) else {
            return self.emit(client, &Id::default(), EventKind::Warning(format!("`{name}` is not on stage")));
        };
        self.stop_runs(|run| has_actor(&run.plan, &id));
        self.give_up(|owner, plan| owner != ClientId::STARTUP && has_actor(plan, &id), true);
    }

    /// Ends the stored documents that are `chosen`. With `spare_kept`, the kept ones can still be started afterwards.
    fn give_up(&mut self, chosen: impl Fn(ClientId, &Plan) -> bool, spare_kept: bool) {
        let mut owed = Vec::new();
        self.stored.retain(|key, stored| {
            if !chosen(key.0, &stored.plan) {
                return true;
            }
            if std::mem::take(&mut stored.is_fresh) {
                owed.push(key.clone());
            }
            spare_kept && stored.plan.keep
        });
        for (owner, document) in owed {
            self.emit(owner, &document, EventKind::UNSPOKEN);
        }
    }

    fn reset(&mut self) {
        self.stop_runs(|_| true);
        self.give_up(|_, _| true, false);
        self.on_stage.clear();
        self.characters.clear(self.now_ms);
        self.blocking = crate::Blocking::default();
        self.direct(Order::Clear);

        let baseline = std::mem::take(&mut self.baseline);
        baseline.changes.iter().for_each(|change| self.change(change.clone()));
        self.restore(&baseline.played, RESTORED_AGE_MS);
        for plan in &baseline.stored {
            self.stored.insert((ClientId::STARTUP, plan.id.clone()), Stored { plan: plan.clone(), is_fresh: false });
        }
        self.baseline = baseline;
    }
}

/// The id that is `name`, or else the only one that differs from it in case alone.
fn resolve<'a>(name: &Id, ids: impl Iterator<Item = &'a Id>) -> Option<Id> {
    let folded = |id: &'a Id| id.chars().flat_map(char::to_lowercase);
    let wanted: Vec<char> = name.chars().flat_map(char::to_lowercase).collect();
    let near: BTreeSet<_> = ids.filter(|id| folded(id).eq(wanted.iter().copied())).collect();
    near.get(name).or(if near.len() == 1 { near.first() } else { None }).map(|&id| id.clone())
}

fn has_actor(plan: &Plan, id: &Id) -> bool {
    plan.actions.iter().any(|action| action.actor == *id)
}

/// Whether `id` is a medium of the plan, or the object of one.
fn has_medium(plan: &Plan, id: &Id) -> bool {
    plan.actions.iter().any(|action| matches!(&action.kind, ActionKind::Medium(_, medium) if medium.involves(id)))
}

fn uses(plan: &Plan, id: &Id) -> bool {
    has_actor(plan, id) || has_medium(plan, id) || plan.actions.iter().any(|action| action.kind.names() == Some(id))
}
