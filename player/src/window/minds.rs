//! Puts what goes on in the minds into the words of their panel.

use pml_liveliness::{Insight, SensorEvent};
use pml_schema::Keyword;
use pml_ui::minds::{Rival, Subject};

pub(super) fn subject(it: Insight) -> Subject {
    let state = ["its own business", "listening", "taking its turn"][it.state as usize];
    let script = it.script.map(|number| format!(", SCRIPT {number}")).unwrap_or_default();
    let summary = vec![
        format!("{}: {state}{script}", it.state.as_str()),
        format!("{:.0}% of the idle allowance used. Queue: {}", 100.0 * it.idle_share, it.queue.join(", ")),
    ];
    let rivals = it.standings.into_iter().map(|own| Rival {
        is_playing: it.behaviour.as_ref() == Some(&own.name),
        name: own.name,
        stratum: own.stratum as u8,
        share: (own.strength / it.hurdle) as f32,
        strength: own.strength,
        bar: own.bar,
    });
    let sensation = |SensorEvent { sensor, percept, .. }: &SensorEvent| {
        let (name, strength) = (percept.sensation.as_str(), percept.intensity());
        (format!("{name} {strength:.2}: {sensor} = {:.2}", percept.value), percept.sensation.is_pleasant())
    };
    let sensations = it.sensations.iter().map(sensation).collect();
    Subject { name: it.character, summary, rivals: rivals.collect(), saliences: it.saliences, sensations }
}
