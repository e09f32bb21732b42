//! `<Character>`: a role file.

use pml_schema::xml::Element;

use super::Reader;
use crate::domain::Goal;
use crate::feelings::Disposition;
use crate::role::{Concern, Importance, Reaction, Role, Tendency};
use crate::term::{Bindings, Word, scoped, show};

impl Reader<'_> {
    /// Without a `library`, which could not be read, the role's goals are not looked up.
    pub(super) fn role(&mut self, root: &Element, library: Option<&[Goal]>) -> Role {
        let lists = ["EmotionalThresholds", "Goals", "InterpersonalRelations", "EventReactions", "ActionTendencies"];
        self.expect(root, &["role", "name"], &lists);
        let mut role = Role::default();
        for element in self.items(root, "EmotionalThresholds", "EmotionalThreshold") {
            self.expect(element, &["emotion", "threshold", "decay"], &[]);
            let threshold = self.number(element, "threshold", 0.0..=10.0).unwrap_or(0.0);
            let decay = self.number(element, "decay", 0.0..=10.0).unwrap_or(5.0);
            role.dispositions.extend(self.emotion(element, "emotion").map(|emotion| Disposition {
                emotion,
                threshold,
                decay,
            }));
        }
        for element in self.items(root, "Goals", "Goal") {
            let Some(concern) = self.concern(element, library) else { continue };
            if role.concerns.iter().any(|old| old.name == concern.name) {
                self.warn(element.at, format!("`{}` is listed again; the first entry counts", show(&concern.name)));
            } else {
                role.concerns.push(concern);
            }
        }
        for element in self.items(root, "InterpersonalRelations", "Relation") {
            self.expect(element, &["target", "like", "respect"], &[]);
            let Some(target) = self.required(element, "target") else { continue };
            for relation in ["Like", "Respect"] {
                let value = self.number(element, relation, -10.0..=10.0).unwrap_or(0.0);
                role.relations.push([relation, &target.value, &value.to_string()].map(Word::new));
            }
        }
        for element in self.items(root, "EventReactions", "EmotionalReaction") {
            role.reactions.extend(self.reaction(element));
        }
        for element in self.items(root, "ActionTendencies", "ActionTendency") {
            role.tendencies.extend(self.tendency(element));
        }
        role
    }

    fn concern(&mut self, element: &Element, library: Option<&[Goal]>) -> Option<Concern> {
        self.expect(element, &["name", "importanceOfSuccess", "importanceOfFailure"], &[]);
        let [success, failure] = ["importanceOfSuccess", "importanceOfFailure"]
            .map(|name| self.number(element, name, 0.0..=10.0).unwrap_or(0.0));
        let (name, library) = (self.name(element, "name")?, library?);
        let fits = |goal: &usize| Bindings::default().unified(&scoped(&name, 1), &library[*goal].name).is_some();
        let goals: Vec<_> = (0..library.len()).filter(fits).collect();
        if goals.is_empty() {
            let known: Vec<_> = library.iter().map(|goal| show(&goal.name)).collect();
            self.unknown(element.attribute("name")?.value_at, "goal", &show(&name), known.iter().map(String::as_str));
        }
        Some(Concern { name, goals, importance: Importance { success, failure } })
    }

    fn reaction(&mut self, element: &Element) -> Option<Reaction> {
        let values = ["desirability", "desirabilityForOther", "praiseworthiness"];
        self.expect(element, &[&values[..], &["other"]].concat(), &["Event"]);
        let [desirability, for_other, praiseworthiness] =
            values.map(|name| self.number(element, name, -10.0..=10.0).unwrap_or(0.0));
        let event = self.only_child(element, "Event")?;
        let (pattern, other) = (self.event(event, &[]), self.term(element, "other"));
        Some(Reaction { pattern, desirability, for_other, praiseworthiness, other })
    }

    fn tendency(&mut self, element: &Element) -> Option<Tendency> {
        self.expect(element, &["action"], &["Preconditions", "ElicitingEmotion"]);
        let eliciting = self.only_child(element, "ElicitingEmotion")?;
        self.expect(eliciting, &["type", "minIntensity"], &["CauseEvent"]);
        let cause = eliciting.elements().next().and_then(|_| self.only_child(eliciting, "CauseEvent"));
        Some(Tendency {
            preconditions: self.conditions(element, &["Preconditions"]),
            cause: cause.map(|cause| self.event(cause, &[])).unwrap_or_default(),
            least: self.number(eliciting, "minIntensity", 0.0..=10.0).unwrap_or(0.0),
            emotion: self.emotion(eliciting, "type")?,
            act: self.act(element, "action", "SELF")?,
        })
    }
}
