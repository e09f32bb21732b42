//! Reads `<AffectComputation>`.

use super::values::{emotion_or_undefined, pad, traits};
use super::{each, skip};
use crate::affect::{Computation, MOOD_RELATIONS, PERSONALITY_RELATIONS};
use crate::read::fields::Fields;
use crate::read::values::switch;

const PARTS: [&str; 6] = [
    "AvailableActs",
    "AvailableEmotions",
    "MoodRelations",
    "PersonalityRelations",
    "RealtimeOutput",
    "RuntimeInteractionMonitor",
];

pub(super) fn read(f: &mut Fields) -> Computation {
    let mut it = Computation::default();
    let index = |names: &[&str], name| names.iter().position(|own| *own == name).unwrap_or(0);
    each(f, &PARTS, |part, f| match part {
        "AvailableActs" => each(f, &["ActSpecification"], |_, f| {
            let name = f.name("name").text;
            it.unused_acts.extend(Some(name).filter(|_| is_unused(f)));
        }),
        "AvailableEmotions" => each(f, &["EmotionSpecification"], |_, f| {
            let (emotion, is_unused) = (f.required("name", emotion_or_undefined).flatten(), is_unused(f));
            it.unused_emotions.extend(emotion.filter(|_| is_unused));
        }),
        "MoodRelations" => each(f, &MOOD_RELATIONS, |name, f| {
            let row = match name {
                "EmotionRelation" => {
                    f.required("name", emotion_or_undefined).flatten().map(|emotion| &mut it.points[emotion as usize])
                }
                _ => Some(&mut it.traits_from_mood[index(&MOOD_RELATIONS, name)]),
            };
            let read = pad(f, row.as_deref().copied().unwrap_or_default());
            row.into_iter().for_each(|row| *row = read);
        }),
        "PersonalityRelations" => each(f, &PERSONALITY_RELATIONS, |name, f| {
            let row = &mut it.mood_from_traits[index(&PERSONALITY_RELATIONS, name)];
            *row = traits(f, *row);
        }),
        // They set up the original program's logs and windows.
        _ => skip(f),
    });
    it
}

fn is_unused(f: &mut Fields) -> bool {
    f.optional("use", switch) == Some(false)
}
