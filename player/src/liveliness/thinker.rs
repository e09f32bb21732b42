//! The characters' minds, and the encoder that their documents go through like anyone else's.

use pml_encoder::Origin;
use pml_liveliness::{Company, Insight, Output, Performance, Scene};
use pml_model::{ActionKind, Plan};
use pml_schema::Diagnostic;

use super::{Deed, Outcome, Stimulus, habits};
use crate::hub::Hub;

pub(super) struct Thinker {
    company: Company,
    hub: Hub,
    /// That of the last step.
    scene: Scene,
    now_ms: f64,
    taken: u64,
    deeds: Vec<Deed>,
}

impl Thinker {
    pub fn new(hub: Hub) -> Thinker {
        Thinker { company: Company::default(), hub, scene: Scene::default(), now_ms: 0.0, taken: 0, deeds: Vec::new() }
    }

    pub fn take(&mut self, time_ms: f64, stimulus: Stimulus) {
        (self.now_ms, self.taken) = (self.now_ms.max(time_ms), self.taken + 1);
        match stimulus {
            Stimulus::Enter(id, figure, seed) => {
                let (encoder, habits) = (self.hub.staged_encoder(), habits::read(&figure.habits));
                self.company.enter(&id, habits, |name| habits::measure(&encoder, &id, name), seed, self.now_ms);
            }
            Stimulus::Leave(id) => self.company.leave(&id),
            Stimulus::Clear => self.company = Company::default(),
            Stimulus::Facts(client, message, facts) => {
                let faults = facts.iter().filter_map(|(name, value)| self.company.hear(name, value, self.now_ms).err());
                // Every fact is heard, though only the first faults are told.
                let told = faults.enumerate().filter(|(index, _)| *index < pml_schema::limits::DIAGNOSTICS);
                self.deeds.extend(told.map(|(_, fault)| Deed::Warn(client, message.clone(), fault)));
            }
            Stimulus::Recite(client, id, recital) => {
                let lacks = habits::lacks(&self.hub.staged_encoder(), &id, &recital.scripts);
                self.deeds.extend(lacks.iter().map(|it| Deed::Warn(client, recital.document.clone(), it.to_string())));
                self.company.recite(&id, recital.scripts, self.now_ms);
            }
            Stimulus::Started(id, document, end_ms) => self.company.note_start(&id, &document, end_ms, self.now_ms),
            Stimulus::Step(scene) => {
                self.scene = scene;
                for output in self.company.step(self.now_ms, &self.scene) {
                    match output {
                        Output::Perform(performance) => self.encode(performance),
                        other => self.deeds.push(Deed::Other(other)),
                    }
                }
            }
        }
    }

    /// What has come of the stimuli since the last answer.
    pub fn answer(&mut self) -> Outcome {
        Outcome { taken: self.taken, next_due_ms: self.company.next_due_ms(), deeds: std::mem::take(&mut self.deeds) }
    }

    pub fn insights(&self) -> Vec<Insight> {
        self.company.insights(self.now_ms, &self.scene)
    }

    /// A model does as much as it can. Only a script's author is told of the rest.
    fn encode(&mut self, performance: Performance) {
        let outcome = self.hub.staged_encoder().encode(&performance.actions, &Origin::folder("."));
        let Some(encoded) = outcome.value else {
            self.company.note_start(&performance.character, &performance.actions.id, None, self.now_ms);
            let fault = outcome.diagnostics.iter().find(|it| it.is_error() && performance.is_scripted);
            let warning =
                |fault: &Diagnostic| format!("{}: a step is skipped: {}", performance.character, fault.message);
            return self.deeds.extend(fault.map(|fault| Deed::Other(Output::Warning(warning(fault)))));
        };
        let mut plan = Plan { entrances: Vec::new(), ..encoded.plan };
        for action in &mut plan.actions {
            if let ActionKind::Animate(animation, _) = &mut action.kind {
                animation.automatic = true;
            }
        }
        self.deeds.push(Deed::Perform(performance, plan));
    }
}
