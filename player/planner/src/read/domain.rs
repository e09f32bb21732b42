//! `<DomainActions>` and `<GoalLibrary>`.

use pml_schema::xml::Element;

use super::{Reader, children};
use crate::condition::Condition;
use crate::domain::{Goal, Operator};
use crate::term::show;

const SUCCESS: [&str; 2] = ["SuccessConditions", "SucessConditions"];

impl Reader<'_> {
    pub(super) fn operators(&mut self, root: &Element) -> Vec<Operator> {
        self.expect(root, &[], &["Action"]);
        children(root, "Action").filter_map(|action| self.operator(action)).collect()
    }

    fn operator(&mut self, element: &Element) -> Option<Operator> {
        self.expect(element, &["name", "probability"], &["PreConditions", "Effects"]);
        let preconditions = self.conditions(element, &["PreConditions"]);
        let act = self.act(element, "name", "AGENT")?;
        let bound: Vec<_> = act.iter().chain(preconditions.iter().flat_map(Condition::terms)).collect();
        Some(Operator {
            effects: self.effects(element, &bound),
            probability: self.number(element, "probability", 0.0..=1.0),
            inference: act[1].to_string().to_ascii_lowercase().starts_with("inference"),
            preconditions,
            act,
        })
    }

    pub(super) fn goals(&mut self, root: &Element) -> Vec<Goal> {
        self.expect(root, &[], &["ActivePursuitGoal", "InterestGoal"]);
        let mut goals: Vec<Goal> = Vec::new();
        for element in root.elements().filter(|child| child.is("ActivePursuitGoal") || child.is("InterestGoal")) {
            let Some(goal) = self.goal(element) else { continue };
            if goals.iter().any(|old| old.name[0] == goal.name[0] && old.name.len() == goal.name.len()) {
                self.warn(
                    element.at,
                    format!("`{}` is defined again; either definition can start it", show(&goal.name)),
                );
            }
            goals.push(goal);
        }
        goals
    }

    fn goal(&mut self, element: &Element) -> Option<Goal> {
        let name = self.name(element, "name")?;
        if element.is("InterestGoal") {
            self.expect(element, &["name"], &["ProtectionConstraints"]);
            let protected = self.conditions(element, &["ProtectionConstraints"]);
            return Some(Goal { name, interest: true, protected, ..Goal::default() });
        }
        self.expect(element, &["name"], &["PreConditions", SUCCESS[0], SUCCESS[1], "FailureConditions"]);
        let success = self.conditions(element, &SUCCESS);
        if success.is_empty() {
            self.warn(element.at, format!("`{}` has no success condition, so it is never pursued", show(&name)));
        }
        let preconditions = self.conditions(element, &["PreConditions"]);
        let failure = self.conditions(element, &["FailureConditions"]);
        Some(Goal { name, preconditions, success, failure, ..Goal::default() })
    }
}
