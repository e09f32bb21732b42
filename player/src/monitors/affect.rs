//! What the window's monitor sees of ALMA.

use std::sync::{Arc, Mutex, PoisonError};

use pml_alma::{Alma, Character};
use pml_ui::affect::{Feeling, Sample, Subject};

/// Ticks of history: two minutes.
const HISTORY: usize = 240;

/// Clones share it.
#[derive(Clone, Default)]
pub(crate) struct AffectView {
    seen: Arc<Mutex<Seen>>,
}

#[derive(Default)]
struct Seen {
    subjects: Vec<Subject>,
    /// The last sample of each history is the present, until the tick at this time.
    next_tick_ms: f64,
}

impl AffectView {
    pub(super) fn update(&self, alma: &Alma, next_tick_ms: f64) {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let has_ticked = std::mem::replace(&mut seen.next_tick_ms, next_tick_ms) != next_tick_ms;
        let mut before = std::mem::take(&mut seen.subjects).into_iter();
        for character in alma.characters() {
            let profile = character.profile();
            // Characters keep their order, and new ones come last.
            let mut history = before.find(|it| it.name == profile.name).map(|it| it.history).unwrap_or_default();
            history.truncate(history.len().saturating_sub(usize::from(!has_ticked)));
            history.drain(..history.len().saturating_sub(HISTORY));
            history.push(sample(character));
            let feeling = |it: pml_alma::Feeling| Feeling {
                emotion: it.emotion,
                intensity: it.intensity,
                baseline: it.baseline,
                point: it.point,
                is_new: it.is_active() && it.age_ms < 2000,
            };
            seen.subjects.push(Subject {
                name: profile.name.clone(),
                temperament: profile.temperament,
                default_mood: character.default_mood(),
                feelings: character.feelings().map(feeling).collect(),
                history,
            });
        }
    }

    /// Copies the present state, unless the mind is writing it: the frame loop never waits.
    pub fn copy_to(&self, subjects: &mut Vec<Subject>) {
        if let Ok(seen) = self.seen.try_lock() {
            subjects.clone_from(&seen.subjects);
        }
    }
}

pub(crate) fn sample(character: &Character) -> Sample {
    let active = character.feelings().filter(|it| it.is_active());
    Sample {
        mood: character.mood(),
        dominant: character.dominant().map(|it| it.emotion),
        active: active.map(|it| (it.emotion, it.intensity)).collect(),
    }
}
