//! The queue of inferences, and the one value that each emotion shows.

use std::collections::VecDeque;
use std::sync::Arc;

use pml_schema::Keyword;
use pml_schema::affect::{Emotion, Pad, Temperament};

use crate::Fading;
use crate::bias::Bias;

/// A tick drops one record at most, so a flood of inputs would fill memory. Past this many, the oldest makes room.
const RECORDS: usize = 256;

/// One elicited emotion.
#[derive(Clone, Copy, Debug)]
pub(super) struct Instance {
    pub emotion: Emotion,
    pub fading: Fading,
    /// That of a `Physical` emotion.
    pub point: Option<Pad>,
    /// A prospect whose outcome is known.
    pub is_resolved: bool,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Cause {
    /// Counts a character's inferences from 1.
    pub inference: u64,
    /// How many displays lie between the emotion and an input from outside.
    pub echoes: u8,
}

impl Instance {
    pub fn new(emotion: Emotion, fading: Fading, cause: Cause) -> Instance {
        Instance { emotion, fading, point: None, is_resolved: false, cause }
    }

    fn resting(emotion: Emotion, value: f64) -> Instance {
        Instance::new(emotion, Fading::new(value, value), Cause::default())
    }
}

/// What one inference left.
#[derive(Clone, Debug)]
struct Record {
    elicitor: Arc<str>,
    elicited: Vec<Instance>,
    /// As they were then; 0 for the elicited emotions.
    resting: [f64; Emotion::COUNT],
}

#[derive(Clone, Debug)]
pub(super) struct Memory {
    records: VecDeque<Record>,
    /// By `emotion as usize`.
    pub visible: [Instance; Emotion::COUNT],
}

impl Memory {
    pub fn new(bias: &Bias) -> Memory {
        Memory { records: VecDeque::new(), visible: at_rest(bias) }
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// An emotion that has left the queue keeps its visible value until the next decay step.
    pub fn add(&mut self, elicitor: &str, elicited: Vec<Instance>, bias: &Bias) {
        let mut resting = std::array::from_fn(|index| bias.resting(Emotion::ALL[index]));
        elicited.iter().for_each(|instance| resting[instance.emotion as usize] = 0.0);
        if self.records.len() == RECORDS {
            self.records.remove(self.records.iter().position(Record::is_spent).unwrap_or(0));
        }
        self.records.push_back(Record { elicitor: elicitor.into(), elicited, resting });
        self.show_strongest();
    }

    pub fn decay(&mut self, temperament: &Temperament, bias: &Bias) {
        let full_steps = temperament.decay_ms.checked_div(temperament.decay_period_ms).unwrap_or(0);
        for instance in self.records.iter_mut().flat_map(|record| &mut record.elicited) {
            instance.fading.step(temperament.decay, full_steps);
        }
        self.records.pop_front_if(|record| record.is_spent());
        self.visible = at_rest(bias);
        self.show_strongest();
    }

    /// Removes the newest active instance of `emotion` that has this elicitor.
    pub(crate) fn take_partner(&mut self, emotion: Emotion, elicitor: &str) -> Option<Instance> {
        self.records.iter_mut().rev().filter(|record| *record.elicitor == *elicitor).find_map(|record| {
            let index = record.elicited.iter().position(|it| it.emotion == emotion && it.fading.is_active())?;
            Some(record.elicited.remove(index))
        })
    }

    /// Ends every open `prospect` with this elicitor, and gives the intensity that the oldest had.
    pub fn resolve(&mut self, prospect: Emotion, elicitor: &str) -> Option<f64> {
        let records = self.records.iter_mut().filter(|record| *record.elicitor == *elicitor);
        let mut oldest = None;
        for instance in records.flat_map(|record| &mut record.elicited) {
            if instance.emotion == prospect && !std::mem::replace(&mut instance.is_resolved, true) {
                oldest.get_or_insert(instance.fading.intensity());
                instance.fading.end();
            }
        }
        oldest
    }

    /// The newest wins a tie.
    fn show_strongest(&mut self) {
        let mut strongest = [f64::MIN_POSITIVE; Emotion::COUNT];
        for record in &self.records {
            let resting = Emotion::ALL.iter().zip(record.resting).map(|(&it, value)| Instance::resting(it, value));
            for instance in resting.chain(record.elicited.iter().copied()) {
                let index = instance.emotion as usize;
                if instance.fading.intensity() >= strongest[index] {
                    (strongest[index], self.visible[index]) = (instance.fading.intensity(), instance);
                }
            }
        }
    }
}

impl Record {
    fn is_spent(&self) -> bool {
        !self.elicited.iter().any(|instance| instance.fading.is_active())
    }
}

fn at_rest(bias: &Bias) -> [Instance; Emotion::COUNT] {
    std::array::from_fn(|index| Instance::resting(Emotion::ALL[index], bias.resting(Emotion::ALL[index])))
}
