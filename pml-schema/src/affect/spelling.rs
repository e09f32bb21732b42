//! The names that the reader and the writer share.

pub(crate) const NAMESPACE: &str = "xml.affect.de";
pub(crate) const ROOTS: [&str; 5] =
    ["AffectComputation", "AffectDefinition", "AffectInput", "AffectScript", "AffectOutput"];

pub(crate) const AXES: [&str; 3] = ["pleasure", "arousal", "dominance"];
pub(crate) const TRAITS: [&str; 5] = ["openness", "conscientiousness", "extraversion", "agreeableness", "neurotism"];
/// The first five are in the order of the traits.
pub(crate) const MOOD_RELATIONS: [&str; 6] = [
    "OpennessRelation",
    "ConscientiousnessRelation",
    "ExtraversionRelation",
    "AgreeablenessRelation",
    "NeurotismRelation",
    "EmotionRelation",
];
pub(crate) const PERSONALITY_RELATIONS: [&str; 3] = ["PleasureRelation", "ArousalRelation", "DominanceRelation"];
