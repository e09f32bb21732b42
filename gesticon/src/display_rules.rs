//! The bundled display rules, which say which entries show each emotion and mood.

use std::sync::{Arc, LazyLock};

use pml_schema::affect::DisplayRules;

/// They cover all 24 emotions and 8 moods.
pub fn display_rules() -> &'static Arc<DisplayRules> {
    static RULES: LazyLock<Arc<DisplayRules>> = LazyLock::new(|| {
        let (rules, faults) = DisplayRules::read("display-rules.txt", include_bytes!("../data/display-rules.txt"));
        Arc::new(rules.unwrap_or_else(|| panic!("the bundled display rules are faulty: {faults:?}")))
    });
    &RULES
}

#[cfg(test)]
mod tests {
    use pml_schema::affect::{Emotion, Mood};

    use super::*;
    use crate::Gesticon;

    #[test]
    fn every_emotion_and_mood_is_shown_by_entries_that_exist() {
        let (rules, gesticon) = (display_rules(), Gesticon::bundled());
        for &emotion in Emotion::APPRAISED {
            assert!(!rules.for_emotion(emotion, 0.01).unwrap().faces.is_empty(), "{emotion}");
        }
        for rule in &rules.emotions {
            for name in rule.faces.iter().map(|(name, _)| name).chain(&rule.animations) {
                assert!(gesticon.get(name).is_some(), "{name}");
            }
        }
        for &mood in Mood::OCTANTS {
            let rule = rules.for_mood(mood).unwrap();
            assert!(gesticon.idle_list(rule.idle_list.as_ref().unwrap()).is_some(), "{mood}");
            assert!(gesticon.get(rule.preparation.as_ref().unwrap()).is_some(), "{mood}");
            assert!(gesticon.get(rule.retraction.as_ref().unwrap()).is_some(), "{mood}");
        }
    }
}
