//! Makes enough of a speech's sound before it starts that the rest is made in time while it plays.

use std::time::Instant;

use pml_messages::{Plan, Sound};

/// An engine makes at most this much sound in one go, and what is ready must last until it has.
const LONGEST_PIECE_MS: f64 = 1500.0;
/// The rest may be made this much more slowly than the start was.
const MARGIN: f64 = 1.3;

pub(crate) fn give_to(plan: &Plan) {
    let speeches = plan.actions.iter().filter_map(|action| Some((action.begin_ms, &action.kind.speech()?.sound)));
    let mut sounds: Vec<_> = speeches.collect();
    sounds.sort_by_key(|(begin_ms, _)| *begin_ms);
    give(sounds.into_iter().map(|(_, sound)| sound));
}

/// `sounds` are in the order in which they will play. A fast machine makes one short piece, and a slow one most of them.
pub(crate) fn give<'a>(sounds: impl IntoIterator<Item = &'a Sound>) {
    let sounds: Vec<&Sound> = sounds.into_iter().collect();
    let total_ms: f64 = sounds.iter().map(|sound| sound.duration_ms()).sum();
    let (began, mut made_ms) = (Instant::now(), 0.0);
    for sound in sounds {
        let mut made = 0;
        while made < sound.samples.len() {
            let before = made;
            made = sound.samples.make(made);
            made_ms += sound.ms_of(made - before);
            if is_enough(made_ms, began.elapsed().as_secs_f64() * 1000.0, total_ms) {
                return;
            }
        }
    }
}

/// Whether the rest of `total_ms` keeps ahead of playing, if making `made_ms` has taken `spent_ms`.
fn is_enough(made_ms: f64, spent_ms: f64, total_ms: f64) -> bool {
    // A speech begins with silence, which costs nothing and so tells nothing.
    const LEAST_MS: f64 = 200.0;
    let cost = spent_ms / made_ms;
    made_ms >= LEAST_MS.max(cost * LONGEST_PIECE_MS) && MARGIN * cost * (total_ms - made_ms) <= total_ms
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_slower_the_machine_the_longer_the_head_start() {
        let needed_ms =
            |cost: f64| (1..).map(|it| f64::from(it) * 100.0).find(|&ms| super::is_enough(ms, ms * cost, 60_000.0));
        assert_eq!([0.01, 0.5, 2.0].map(needed_ms), [200.0, 800.0, 37_000.0].map(Some));
    }
}
