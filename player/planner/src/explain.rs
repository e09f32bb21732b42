//! What a mind did and why. Everything here displays as a line for a log.

use std::fmt;

use crate::{Event, Feeling, Importance};

/// One deliberation cycle.
#[derive(Clone, Debug, PartialEq)]
pub struct Cycle {
    /// The intention attended to, as it stood before the decision.
    pub focus: Option<Focus>,
    pub decision: Decision,
    pub notes: Vec<Note>,
}

impl Cycle {
    /// The act to perform. Its end must be reported to the mind, which starts no other until then.
    pub fn action(&self) -> Option<&Event> {
        match &self.decision {
            Decision::Reacted { act, .. } | Decision::Started { act } => Some(act),
            _ => None,
        }
    }
}

/// An intention with its cheapest plan.
#[derive(Clone, Debug, PartialEq)]
pub struct Focus {
    pub goal: String,
    /// In an order in which they can be done.
    pub steps: Vec<String>,
    pub probability: f64,
    pub cost: f64,
    /// The intensities felt; 0 for none.
    pub hope: f64,
    /// Of failing.
    pub fear: f64,
    /// The strongest fear for an interest goal.
    pub threat: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    /// There is nothing to want or do.
    Idle,
    /// An action tendency fired.
    Reacted {
        act: Event,
        feeling: Feeling,
    },
    /// The intention had no plan left, or had searched too long.
    GaveUp,
    DroppedPlan(Reason),
    /// `ways` plans replace the one in focus.
    ResolvedConflict {
        step: String,
        condition: String,
        ways: usize,
    },
    ClosedPrecondition {
        condition: String,
        ways: usize,
    },
    /// An inference step was drawn.
    Inferred,
    Started {
        act: Event,
    },
    /// The next step is someone else's.
    Waiting {
        act: String,
    },
    /// The plan is ready and the character is not free.
    Busy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Unlikely,
    /// It threatens an interest that is felt more strongly.
    Frightening,
    /// Nothing says what a variable of its next step stands for.
    Unbound,
    /// Its next step has been done several times, and each time undone.
    Futile,
}

/// A change in a mind.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// Hope and fear are noted when they arise, not each time that they are appraised again.
    Felt(Feeling),
    Intended {
        goal: String,
    },
    Succeeded {
        goal: String,
    },
    Failed {
        goal: String,
    },
    Advised {
        goal: String,
        importance: Importance,
    },
    Learnt {
        effect: String,
        probability: f64,
    },
    /// Coping: a plan for this goal, or a condition that it protects, is given up.
    Acceptance {
        goal: String,
    },
    /// Coping: failing at this goal matters less from now on.
    Disengagement {
        goal: String,
        importance: Importance,
    },
    /// Coping: a plan is added that hopes this step's unwanted effect away.
    Denial {
        step: String,
    },
    /// Someone else did not do what a plan expected.
    WaitedInVain {
        act: String,
    },
}

impl fmt::Display for Cycle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(focus) = &self.focus {
            write!(f, "{focus}: ")?;
        }
        self.decision.fmt(f)?;
        self.notes.iter().try_for_each(|note| write!(f, "; {note}"))
    }
}

impl fmt::Display for Focus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { goal, steps, probability, cost, hope, fear, threat } = self;
        write!(f, "{goal} by [{}], P {probability:.2}, cost {cost:.1}, ", steps.join(", "))?;
        write!(f, "hope {hope:.1}, fear {fear:.1}, threat {threat:.1}")
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Idle => write!(f, "idle"),
            Self::Reacted { act, feeling } => write!(f, "starts {act} out of {}", feeling.emotion),
            Self::GaveUp => write!(f, "finds no way"),
            Self::DroppedPlan(Reason::Unlikely) => write!(f, "drops the plan as too unlikely"),
            Self::DroppedPlan(Reason::Frightening) => write!(f, "drops the plan as too frightening"),
            Self::DroppedPlan(Reason::Unbound) => write!(f, "drops the plan, whose next step has an unbound variable"),
            Self::DroppedPlan(Reason::Futile) => write!(f, "drops the plan, whose next step keeps being undone"),
            Self::ResolvedConflict { step, condition, ways } => {
                write!(f, "{step} undoes {condition} (ways out: {ways})")
            }
            Self::ClosedPrecondition { condition, ways } => write!(f, "needs {condition} (ways: {ways})"),
            Self::Inferred => write!(f, "draws an inference"),
            Self::Started { act } => write!(f, "starts {act}"),
            Self::Waiting { act } => write!(f, "waits for {act}"),
            Self::Busy => write!(f, "is not free to act"),
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Felt(felt) => write!(f, "feels {} {:.1} about {}", felt.emotion, felt.intensity, felt.cause),
            Self::Intended { goal } => write!(f, "intends {goal}"),
            Self::Succeeded { goal } => write!(f, "succeeds in {goal}"),
            Self::Failed { goal } => write!(f, "fails in {goal}"),
            Self::Advised { goal, importance: Importance { success, failure } } => {
                write!(f, "advice: {goal} is now worth {success} and its failure {failure}")
            }
            Self::Learnt { effect, probability } => write!(f, "now expects {effect} with p {probability:.2}"),
            Self::Acceptance { goal } => write!(f, "acceptance for {goal}"),
            Self::Disengagement { goal, importance } => {
                write!(f, "mental disengagement: failing in {goal} now weighs {}", importance.failure)
            }
            Self::Denial { step } => write!(f, "denial of an effect of {step}"),
            Self::WaitedInVain { act } => write!(f, "waited in vain for {act}"),
        }
    }
}
