//! A mind as an onlooker is shown it. Deliberation takes a few cycles, so this keeps what would only flash by.

use crate::{Cycle, Decision, Feeling, Focus, Mind, Note};

/// So many turning points are kept.
const HISTORY: usize = 6;

#[derive(Clone, Debug, Default)]
pub struct Insight {
    pub character: String,
    /// Oldest first.
    pub intentions: Vec<Focus>,
    /// The last plan in focus that had a step and was kept, and what was decided about it.
    pub plan: Option<(Focus, Decision)>,
    /// The same for the last plan that it has dropped.
    pub dropped: Option<(Focus, Decision)>,
    /// Strongest first.
    pub feelings: Vec<Feeling>,
    /// Coping, learning, advice and the ends of intentions in this episode, newest first.
    pub history: Vec<Note>,
    last: Option<Decision>,
}

impl Insight {
    pub(crate) fn of(mind: &Mind) -> Self {
        Self { character: mind.name().into(), ..Self::default() }
    }

    pub(crate) fn updated(self, mind: &Mind) -> Self {
        let mut feelings: Vec<_> = mind.feelings().cloned().collect();
        feelings.sort_by(|a, b| b.intensity.total_cmp(&a.intensity));
        Self { intentions: mind.intentions().collect(), feelings, ..self }
    }

    /// Returns a line for the log, unless the cycle has decided nothing new.
    pub(crate) fn take_cycle(&mut self, cycle: &Cycle) -> Option<String> {
        let Cycle { focus, decision, .. } = cycle;
        if let Some(focus) = focus.as_ref().filter(|focus| !focus.steps.is_empty()) {
            // What keeps it busy may be the very step that it has started.
            let is_under_way = matches!((&self.plan, decision), (Some((old, Decision::Started { .. })), Decision::Busy) if old.steps == focus.steps);
            let slot = if matches!(decision, Decision::DroppedPlan(_)) { &mut self.dropped } else { &mut self.plan };
            if !is_under_way {
                *slot = Some((focus.clone(), decision.clone()));
            }
        }
        if matches!(decision, Decision::Idle | Decision::Busy) {
            return None;
        }
        let is_repeated = self.last.replace(decision.clone()).as_ref() == Some(decision);
        let line = || focus.as_ref().map_or_else(|| decision.to_string(), |focus| format!("{focus}: {decision}"));
        (!(is_repeated && matches!(decision, Decision::Waiting { .. }))).then(line)
    }

    pub(crate) fn take_note(&mut self, note: &Note) {
        if !matches!(note, Note::Felt(_) | Note::Intended { .. }) {
            self.history.insert(0, note.clone());
            self.history.truncate(HISTORY);
        }
    }
}
