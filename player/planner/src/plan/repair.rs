//! Bringing a plan up to date with the world.

use std::mem::take;

use super::{CausalLink, Context, Need, Plan, StepId};
use crate::event::Event;

impl Plan {
    /// Removes the step that an event carried out, if there is one. [`Self::repair`] must follow.
    pub fn finish(&mut self, event: &Event) {
        let done = self.ready().find_map(|step| {
            let bindings = self.bindings.unified(&step.act, &event.terms)?;
            (!self.constraints.iter().any(|need| need.condition.is_broken(&bindings))).then_some((step.id, bindings))
        });
        if let Some((id, bindings)) = done {
            self.bindings = bindings;
            self.remove(id);
        }
    }

    /// Reopens what no longer holds, takes from the present what already does, and drops steps that serve nothing.
    pub(crate) fn repair(&mut self, context: Context) {
        let open = take(&mut self.open).into_iter().map(|need| (None, need));
        let needs: Vec<_> =
            take(&mut self.links).into_iter().map(|link| (Some(link.from), link.need)).chain(open).collect();
        for (source, need) in needs {
            let holds = context.beliefs.holds(&need.condition, &self.bindings);
            match source {
                Some(None) if holds => self.links.push(CausalLink { from: None, need }),
                _ if holds && self.is_safe(&need, context) => self.links.push(CausalLink { from: None, need }),
                Some(from @ Some(_)) => self.links.push(CausalLink { from, need }),
                _ => self.open.push(need),
            }
        }
        while let Some(idle) = self.steps.iter().map(|step| step.id).find(|&id| !self.serves(id)) {
            self.remove(idle);
        }
    }

    /// Whether the present can supply a need with no choice of bindings and no step in the way. A step that
    /// restores what an earlier one will undo must stay, although its effect is true now.
    fn is_safe(&self, need: &Need, context: Context) -> bool {
        need.condition.is_bound(&self.bindings)
            && self.steps.iter().all(|step| self.clobbering(step, need, context).is_empty())
    }

    fn serves(&self, id: StepId) -> bool {
        self.links.iter().any(|link| link.from.is_some_and(|(source, _)| source == id))
    }

    /// Reopens whatever the step was to supply.
    fn remove(&mut self, id: StepId) {
        self.steps.retain(|step| step.id != id);
        self.orderings.retain(|&(earlier, later)| earlier != id && later != id);
        self.denied.retain(|&(step, _)| step != id);
        self.open.retain(|need| need.of != id);
        self.constraints.retain(|need| need.of != id);
        self.links.retain(|link| link.need.of != id);
        let supplied = self.links.extract_if(.., |link| link.from.is_some_and(|(source, _)| source == id));
        self.open.extend(supplied.map(|link| link.need));
    }
}
