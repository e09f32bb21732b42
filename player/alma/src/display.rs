//! Turns a character's dominant emotion and its mood into PML, by the display rules.

use pml_schema::affect::{DisplayRules, Emotion, Mood, Pad, Strength, Vigour};
use pml_schema::{
    Action, ActionKind, Actions, Align, Animate, Group, GroupKind, Intent, IntentKind, Manner, Name, Pose, PoseKind,
    Relation, ReleaseKind,
};

/// A complexion outlasts many displays, each of which takes over from the last.
const COMPLEXION_MS: u32 = 10_000;
/// About as long as a change of stance takes. A mood that wavers about an axis changes the stance no more often.
const STANCE_MS: f64 = 4500.0;

/// How far the mood must have come from the origin before a neutral character takes up a stance. The face comes
/// first, and a faint emotion passes without one.
const LEAST_MOOD: f64 = 0.025;

/// What a character is to show.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shown {
    /// With its intensity.
    pub emotion: Option<(Emotion, f64)>,
    pub mood: Option<Pad>,
}

/// One update of one character.
#[derive(Clone, Debug, PartialEq)]
pub struct Display {
    pub actions: Actions,
    /// If the stance changes, the index of the first action that does it. There may be none: then it only ends.
    pub stance: Option<usize>,
    pub vigour: Vigour,
}

impl Display {
    /// Whether the action with this id is part of the change of stance.
    pub fn is_of_stance(&self, id: &str) -> bool {
        let actions = self.actions.groups.iter().flat_map(|group| &group.actions);
        actions.skip(self.stance.unwrap_or(usize::MAX)).any(|action| *action.id == *id)
    }
}

/// Remembers what one character shows, so that it can be taken back.
#[derive(Clone, Debug, Default)]
pub struct Presenter {
    has_emotion: bool,
    vigour: Vigour,
    /// The mood whose stance it is in.
    stance: Option<Mood>,
    /// When it began to take up that stance.
    changed_ms: Option<f64>,
    /// An idle list of somebody else's runs, which no mood replaces.
    is_directed: bool,
    /// That list has ended the stance, of which the last display knew nothing.
    is_cut_short: bool,
}

impl Presenter {
    /// The display at `now_ms` as the document `id`; `None` if nothing shows and nothing has changed.
    pub fn present(
        &mut self,
        id: &str,
        name: &str,
        shown: Shown,
        rules: &DisplayRules,
        now_ms: f64,
    ) -> Option<Display> {
        let mut kinds =
            shown.emotion.map_or_else(Vec::new, |(emotion, intensity)| expression(emotion, intensity, rules));
        let had_emotion = std::mem::replace(&mut self.has_emotion, !kinds.is_empty());
        if had_emotion && kinds.is_empty() {
            kinds.push(ActionKind::Release { kind: Some(ReleaseKind::Affect) });
        }
        let side_by_side = kinds.len();
        let is_neutral = self.stance.is_none_or(|stance| stance == Mood::Neutral);
        let mood =
            shown.mood.filter(|&it| !is_neutral || crate::mood::dot(it, it).sqrt() >= LEAST_MOOD).unwrap_or_default();
        kinds.extend(self.change_stance(Mood::of(mood), rules, now_ms));
        let stance = (std::mem::take(&mut self.is_cut_short) || kinds.len() > side_by_side).then_some(side_by_side);
        let vigour = vigour(mood, rules);
        if std::mem::replace(&mut self.vigour, vigour) == vigour && kinds.is_empty() && stance.is_none() {
            return None;
        }

        let action = |(index, kind): (usize, ActionKind)| {
            let after =
                (index > side_by_side).then(|| Align { to: format!("a{index}").into(), relation: Relation::After });
            Action { aligns: Vec::from_iter(after), ..Action::new(format!("a{}", index + 1), kind) }
        };
        let actions = kinds.into_iter().enumerate().map(action).collect();
        let groups = vec![Group { kind: GroupKind::Character, ref_id: name.into(), actions }];
        Some(Display { actions: Actions { id: id.into(), start: true, groups, ..Actions::default() }, stance, vigour })
    }

    /// Says whether an idle list of somebody else's runs. Starting one has ended the mood's.
    pub fn set_directed(&mut self, is_directed: bool) {
        self.is_directed = is_directed;
        self.is_cut_short |= self.stance.take_if(|_| is_directed).is_some();
        self.changed_ms.take_if(|_| is_directed);
    }

    /// Lets the next display change the stance, however recent the last change is.
    pub fn hurry(&mut self) {
        self.changed_ms = None;
    }

    /// As of the last display.
    pub fn vigour(&self) -> Vigour {
        self.vigour
    }

    /// Each action is to follow the one before.
    fn change_stance(&mut self, mood: Mood, rules: &DisplayRules, now_ms: f64) -> Vec<ActionKind> {
        let is_changing = self.changed_ms.is_some_and(|changed_ms| now_ms < changed_ms + STANCE_MS);
        if self.is_directed || is_changing || self.stance == Some(mood) {
            return Vec::new();
        }
        let old = self.stance.replace(mood).and_then(|old| rules.for_mood(old));
        let new = rules.for_mood(mood);
        let posture = |name: &Name| animate(IntentKind::Posture, name, None, None);
        let steps = [
            old.and_then(|it| it.idle_list.as_ref()).map(|name| ActionKind::StopIdleList { ref_id: Some(plain(name)) }),
            old.and_then(|it| it.retraction.as_ref()).map(posture),
            new.and_then(|it| it.preparation.as_ref()).map(posture),
            new.and_then(|it| it.idle_list.as_ref()).map(|name| ActionKind::StartIdleList { ref_id: plain(name) }),
        ];
        self.changed_ms = steps.iter().any(Option::is_some).then_some(now_ms);
        steps.into_iter().flatten().collect()
    }
}

fn expression(emotion: Emotion, intensity: f64, rules: &DisplayRules) -> Vec<ActionKind> {
    let Some(rule) = rules.for_emotion(emotion, intensity) else { return Vec::new() };
    let scaled = |factor: f64| Some((((intensity * factor).min(1.0) * 1e4).round() / 1e4) as f32);
    let faces = rule
        .faces
        .iter()
        .map(|(face, factor)| animate(IntentKind::Face, &emotion.to_string().into(), Some(face), scaled(*factor)));
    let complexions = rule.complexions.iter().map(|(name, factor)| ActionKind::Complexion {
        ref_id: plain(name),
        intensity: scaled(*factor),
        dur: Some(COMPLEXION_MS),
    });
    let animations = rule.animations.iter().map(|name| animate(IntentKind::Gesture, name, None, None));
    faces.chain(complexions).chain(animations).collect()
}

/// With `face`, that is the pose which plays for `name`.
fn animate(kind: IntentKind, name: &Name, face: Option<&Name>, intensity: Option<f32>) -> ActionKind {
    let manner = Manner { intensity, ..Manner::default() };
    let pose = face.map(|face| Pose {
        kind: PoseKind::Single,
        ref_id: Some(plain(face)),
        implicit: None,
        manner: manner.clone(),
    });
    let intent = Intent { kind, ref_id: Some(plain(name)), function: None, manner };
    ActionKind::Animate(Box::new(Animate { intent: Some(intent), pose, ..Animate::default() }))
}

/// Without its place in the rules' file, which is not the document's source.
fn plain(name: &Name) -> Name {
    name.text.as_str().into()
}

/// A weak mood has only part of its rule's effect.
fn vigour(mood: Pad, rules: &DisplayRules) -> Vigour {
    let Vigour { blink, breathe, speed } = rules.for_mood(Mood::of(mood)).map(|rule| rule.vigour).unwrap_or_default();
    let share = match Strength::of(mood) {
        Strength::Slightly => 0.5,
        Strength::Moderate => 0.75,
        Strength::Fully | Strength::Neutral => 1.0,
    };
    let [blink, breathe, speed] = [blink, breathe, speed].map(|factor| 1.0 + (factor - 1.0) * share);
    Vigour { blink, breathe, speed }
}
