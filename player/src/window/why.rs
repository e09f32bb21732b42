//! Puts the planning minds into the words of their panel.

use pml_planner::{Decision, Feeling, Focus, Insight, Note};
use pml_ui::why::{Gauge, Plan, Subject};

pub(super) fn subject(it: Insight) -> Subject {
    let feeling = |felt: &Feeling| gauge(&felt.emotion.to_string(), felt.intensity, felt.valence() > 0.0, &felt.cause);
    let copes =
        |note: &Note| matches!(note, Note::Acceptance { .. } | Note::Disengagement { .. } | Note::Denial { .. });
    Subject {
        name: it.character,
        intentions: it.intentions.into_iter().map(|focus| focus.goal).collect(),
        plan: it.plan.map(plan),
        dropped: it.dropped.map(plan),
        feelings: it.feelings.iter().map(feeling).collect(),
        history: it.history.iter().map(|note| (note.to_string(), copes(note))).collect(),
    }
}

fn plan((focus, decision): (Focus, Decision)) -> Plan {
    Plan {
        heading: format!("{}: P {:.2}, cost {:.1}", focus.goal, focus.probability, focus.cost),
        prospects: vec![
            gauge("Hope", focus.hope, true, &"of succeeding"),
            gauge("Fear", focus.fear, false, &"of failing"),
            gauge("Threat", focus.threat, false, &"to what it protects"),
        ],
        steps: focus.steps,
        decision: decision.to_string(),
    }
}

fn gauge(name: &str, intensity: f64, is_pleasant: bool, note: &dyn ToString) -> Gauge {
    Gauge { name: name.into(), intensity: intensity as f32, is_pleasant, note: note.to_string() }
}
