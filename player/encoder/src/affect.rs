//! What the encoder does for affect: `<affect>`, a character's display rules, and the speed that a mood gives gestures.

use std::collections::BTreeMap;
use std::sync::Arc;

use pml_messages::{Accompaniment, ActionKind, Id, SceneChange};
use pml_motion::{Animation, Movement, Role};
use pml_schema::affect::{DisplayRules, Emotion, Mood};
use pml_schema::{Diagnostic, Keyword, Name, Source, Span};

use crate::catalog::{Actor, Entrances};
use crate::report::{Fault, Result};
use crate::{Encoder, Feeling};

impl Encoder {
    /// From now on, these characters' gestures are so many times as fast by nature.
    pub fn set_gesture_speeds(&mut self, speeds: Arc<BTreeMap<Id, f32>>) {
        self.speeds = speeds;
    }

    /// From now on, these characters' voices start from these feelings.
    pub fn set_feelings(&mut self, feelings: Arc<BTreeMap<Id, Feeling>>) {
        self.feelings = feelings;
    }

    pub(crate) fn feeling(&self, id: &Id) -> Feeling {
        self.feelings.get(id).copied().unwrap_or_default()
    }

    /// What brings on the members of the bundled cast that are among `names` and have no definition.
    pub fn entrances<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Vec<SceneChange> {
        let mut entrances = Entrances::default();
        for name in names.into_iter().filter(|name| pml_characters::cast::Member::from_name(name).is_some()) {
            self.catalog.element(&name.into(), &mut entrances).ok();
        }
        entrances.0.into_iter().map(SceneChange::Enter).collect()
    }

    pub(crate) fn gesture_speed(&self, actor: &Actor) -> f32 {
        self.speeds.get(&actor.id).map_or(1.0, |speed| speed.clamp(0.25, 4.0))
    }
}

/// Changes the natural length of a gesture. Faces, postures and gazes keep theirs.
pub(crate) fn hasten(animation: &mut Animation, speed: f32) {
    if speed != 1.0 && animation.role == Role::Gesture && !matches!(animation.movement, Movement::Face(_)) {
        animation.phases = animation.phases.scaled((animation.phases.end as f32 / speed).round().max(1.0) as u32);
    }
}

/// The stroke stays on its word. A gesture with no time for a slower preparation stays as it is.
pub(crate) fn hasten_around_stroke(part: &mut Accompaniment, speed: f32) {
    let mut animation = part.animation.clone();
    hasten(&mut animation, speed);
    if let Some(begin_ms) = (part.begin_ms + part.animation.phases.stroke).checked_sub(animation.phases.stroke) {
        (part.begin_ms, part.animation) = (begin_ms, animation);
    }
}

/// An `<affect>`. Without an emotion the face is at rest, and without a mood the character's own shows.
pub(crate) fn mask(
    emotion: Option<&Name>,
    intensity: Option<f32>,
    mood: Option<&Name>,
    at: Span,
) -> Result<ActionKind> {
    if emotion.is_none() && mood.is_none() {
        let fault = Fault::new(at, "`<affect>` needs an `emotion` or a `mood`");
        return Err(
            fault.with_help("emotion=\"none\" shows no emotion; `<release type=\"affect\"/>` shows ALMA's again")
        );
    }
    let is_named = |name: &&Name| !["none", "neutral", "Undefined"].iter().any(|word| name.eq_ignore_ascii_case(word));
    let by_alias = |name: &Name| Emotion::from_word(&pml_gesticon::Gesticon::bundled().by_alias(name)?.name);
    let emotion =
        emotion.filter(is_named).map(|name| by_alias(name).map_or_else(|| word(name, "emotion"), Ok)).transpose()?;
    Ok(ActionKind::Affect {
        emotion: emotion.map(|emotion| (emotion, intensity.unwrap_or(1.0).min(1.0))),
        mood: mood.map(|name| word::<Mood>(name, "mood")).transpose()?,
    })
}

fn word<K: Keyword>(name: &Name, noun: &str) -> Result<K> {
    let words = K::ALL.iter().map(|keyword| keyword.as_str());
    K::from_word(name).ok_or_else(|| Fault::unknown(name, format_args!("`{name}` is no {noun}"), words))
}

/// The rules of the file `src`, and the bundled ones for what it leaves out. All that it names must exist for `actor`.
pub(crate) fn display_rules(src: &Name, bytes: &[u8], actor: &Actor) -> (Option<Arc<DisplayRules>>, Vec<Diagnostic>) {
    let (rules, mut errors) = DisplayRules::read(src, bytes);
    let mut check = |source: &Source, result: Result<()>| errors.extend(result.err().map(|fault| fault.placed(source)));
    for rule in rules.iter().flat_map(|rules| &rules.emotions) {
        let motions = rule.faces.iter().map(|(name, _)| name).chain(&rule.animations);
        motions.for_each(|name| check(&rule.source, unaimed(actor, name)));
        rule.complexions.iter().for_each(|(name, _)| check(&rule.source, actor.complexion(name).map(drop)));
    }
    for rule in rules.iter().flat_map(|rules| &rules.moods) {
        rule.idle_list.iter().for_each(|name| check(&rule.source, actor.idle_list(name).map(drop)));
        rule.preparation.iter().chain(&rule.retraction).for_each(|name| check(&rule.source, unaimed(actor, name)));
    }
    (rules.map(|rules| Arc::new(rules.or(pml_gesticon::display_rules()))), errors)
}

fn unaimed(actor: &Actor, name: &Name) -> Result<()> {
    match actor.motion(name)?.animation.movement.needs_target() {
        true => Err(Fault::new(name.at, format_args!("`{name}` is aimed at a target, so it cannot be a display"))),
        false => Ok(()),
    }
}
