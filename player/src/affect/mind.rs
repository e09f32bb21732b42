//! ALMA and the characters on stage: stimuli in; displays, encoded like any other document, and reports out.

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use pml_encoder::Origin;
use pml_minds::affect::{Alma, Presenter, Shown, TICK_MS};
use pml_model::{ClientId, Display, Figure, Id, Plan};
use pml_schema::affect::{AffectMl, Body, Emotion, Mood, Output, Signal, Strength};
use pml_schema::{OnError, limits};

use super::{Outcome, Stimulus};
use crate::hub::Hub;

pub(super) struct Mind {
    pub alma: Alma,
    hub: Hub,
    cast: BTreeMap<Id, Role>,
    now_ms: f64,
    ticks: u64,
    taken: u64,
    documents: u64,
    has_ticked: bool,
    /// Present if something has happened since the last step.
    outcome: Option<Outcome>,
    /// As last reported, by name.
    summaries: HashMap<String, Summary>,
}

/// A character on stage.
struct Role {
    figure: Arc<Figure>,
    presenter: Presenter,
    /// `<liveliness affect>`.
    amount: f32,
    is_masked: bool,
    /// One that a document has started.
    idle_list: Option<Id>,
    /// `None` once it must be shown anew.
    shown: Option<Shown>,
}

/// Subscribers hear of a character when this changes. The intensity is in ten-thousandths.
#[derive(Clone, Copy, PartialEq)]
struct Summary {
    dominant: Option<(Emotion, u16)>,
    mood: (Mood, Strength),
}

impl Mind {
    pub fn new(hub: Hub) -> Mind {
        let (alma, cast, summaries) = Default::default();
        let (ticks, taken, documents) = (0, 0, 0);
        Mind { alma, hub, cast, now_ms: 0.0, ticks, taken, documents, has_ticked: false, outcome: None, summaries }
    }

    pub fn next_tick_ms(&self) -> f64 {
        (self.ticks + 1) as f64 * f64::from(TICK_MS)
    }

    /// A tick at the same time comes first, so that every emotion lasts a whole tick at its full intensity.
    pub fn take(&mut self, time_ms: f64, stimulus: Stimulus) {
        self.advance(time_ms);
        self.taken += 1;
        self.outcome.get_or_insert_default();
        let sender = if let Stimulus::Document { client, document, .. } = &stimulus {
            Some((*client, Id::from(&*document.id), pml_stage::MET_A_BUG.into()))
        } else {
            None
        };
        // A panic costs this stimulus, and not everyone's feelings.
        if catch_unwind(AssertUnwindSafe(|| self.feel(stimulus))).is_err() {
            self.outcome.get_or_insert_default().warnings.extend(sender);
        }
    }

    fn feel(&mut self, stimulus: Stimulus) {
        match stimulus {
            Stimulus::Document { client, document, item } => self.take_document(client, &document, item),
            Stimulus::Input(input) => self.alma.appraise(&input, &[]),
            Stimulus::Feel { character, emotion, intensity, elicitor } => {
                self.alma.admit(&character).into_iter().for_each(|own| own.adopt(emotion, intensity, &elicitor));
            }
            Stimulus::Enter(id, figure) => {
                self.alma.admit(&id);
                self.alma.set_mask(&id, None);
                let (presenter, amount) = (Presenter::default(), figure.affect);
                self.cast
                    .insert(id, Role { figure, presenter, amount, is_masked: false, idle_list: None, shown: None });
            }
            Stimulus::Leave(id) => {
                self.cast.remove(&id);
                self.alma.dismiss(&id);
            }
            Stimulus::Mask(id, mask) => {
                self.alma.set_mask(&id, mask);
                self.change(&id, |role| {
                    if std::mem::replace(&mut role.is_masked, mask.is_some()) || mask.is_some() {
                        role.presenter.hurry();
                    }
                });
            }
            Stimulus::Amount(id, amount) => self.change(&id, |role| role.amount = amount),
            Stimulus::StartIdleList(id, list) => self.change(&id, |role| role.idle_list = Some(list)),
            Stimulus::StopIdleList(id, list) => {
                self.change(&id, |role| drop(role.idle_list.take_if(|own| list.is_none_or(|list| list == *own))));
            }
            Stimulus::Temperament(name, it) => self.alma.character_mut(&name).map_or((), |own| own.set_temperament(it)),
            Stimulus::Calm(name) => self.alma.character_mut(&name).map_or((), |character| character.reset()),
            Stimulus::Clear => (self.alma, self.cast) = Default::default(),
            Stimulus::Introduce(client) => {
                self.outcome.get_or_insert_default().only_for.get_or_insert_default().push(client)
            }
        }
    }

    /// Catches up with `now_ms`, and says what has come of all that has happened since the last step.
    pub fn step(&mut self, now_ms: f64) -> Option<Outcome> {
        self.advance(now_ms);
        let mut outcome = self.outcome.take()?;
        outcome.taken = self.taken;
        outcome.displays = self.present();
        let has_changed = self.summarise(&mut outcome.facts);
        if has_changed || outcome.only_for.is_some() {
            outcome.output = Some(Arc::new(Output { time_ms: Some(self.now_ms.round() as u64), ..self.alma.output() }));
        }
        outcome.only_for.take_if(|_| has_changed);
        Some(outcome)
    }

    fn advance(&mut self, time_ms: f64) {
        self.now_ms = self.now_ms.max(time_ms);
        while self.next_tick_ms() <= self.now_ms {
            self.alma.tick();
            (self.ticks, self.has_ticked) = (self.ticks + 1, true);
            self.outcome.get_or_insert_default();
        }
    }

    fn change(&mut self, id: &Id, change: impl FnOnce(&mut Role)) {
        if let Some(role) = self.cast.get_mut(id) {
            change(role);
            role.shown = None;
        }
    }

    fn take_document(&mut self, client: ClientId, document: &AffectMl, index: Option<usize>) {
        let item =
            if let (Body::Script(items), Some(index)) = (&document.body, index) { items.get(index) } else { None };
        let input =
            if let Body::Input(input) = &document.body { Some(input) } else { item.and_then(|it| it.input.as_ref()) };
        // An act may well come from someone who is neither, such as the user.
        let stranger = input
            .filter(|it| !matches!(it.signal, Signal::Social { .. }) && self.alma.character(&it.character).is_none());
        let names = match item {
            Some(item) => {
                self.alma.play(item);
                Vec::from_iter(input.map(|input| &*input.character))
            }
            None => {
                self.alma.apply(&document.body);
                document.body.characters()
            }
        };
        let text = match (names.into_iter().find(|name| self.alma.character(name).is_none()), stranger) {
            (Some(name), _) => {
                format!(
                    "`{name}` is left out: the limit of {} characters with affect is reached",
                    limits::FEELING_CHARACTERS
                )
            }
            (None, Some(input)) => format!("`{}` is neither on stage nor in an AffectDefinition", input.character),
            (None, None) if matches!(document.body, Body::Output(_)) => "an AffectOutput changes nothing".into(),
            (None, None) => return,
        };
        self.outcome.get_or_insert_default().warnings.push((client, document.id.as_str().into(), text));
    }

    /// At a tick every character is shown, and between ticks those that have changed.
    fn present(&mut self) -> Vec<Display> {
        let (encoder, has_ticked) = (self.hub.staged_encoder(), std::mem::take(&mut self.has_ticked));
        let mut displays = Vec::new();
        for (id, role) in &mut self.cast {
            let shown = role.scaled(self.alma.shown(id));
            if role.shown.replace(shown) == Some(shown) && !has_ticked {
                continue;
            }
            role.presenter.set_directed(role.idle_list.is_some());
            let (name, rules) = (format!("alma::{}", self.documents + 1), &role.figure.display_rules);
            let Some(mut display) = role.presenter.present(&name, id, shown, rules, self.now_ms) else { continue };
            self.documents += 1;
            // A model shows as much as it can: one that is no humanoid has no stance, but may have a face.
            display.actions.on_error = OnError::Drop;
            let Some(encoded) = encoder.encode(&display.actions, &Origin::folder(".")).value else { continue };
            let mut plan = Plan { entrances: Vec::new(), ..encoded.plan };
            let emotion = plan.actions.extract_if(.., |action| !display.is_of_stance(&action.id)).collect();
            let stance = display.stance.is_some().then_some(plan);
            displays.push(Display {
                actor: id.clone(),
                figure: role.figure.clone(),
                emotion,
                stance,
                vigour: display.vigour,
            });
        }
        self.hub.set_gesture_speeds(
            self.cast.iter().map(|(id, role)| (id.clone(), role.presenter.vigour().speed)).collect(),
        );
        displays
    }

    /// Whether any summary has changed.
    fn summarise(&mut self, facts: &mut Vec<(String, String)>) -> bool {
        let before = std::mem::take(&mut self.summaries);
        for character in self.alma.characters() {
            let (name, mood) = (&character.profile().name, character.mood());
            let dominant = character.dominant().map(|it| (it.emotion, (it.intensity * 1e4).round() as u16));
            let summary = Summary { dominant, mood: (Mood::of(mood), Strength::of(mood)) };
            let words = |it: &Summary| (it.dominant.map(|(emotion, _)| emotion), it.mood.0);
            let (old, new) = (before.get(name).map_or((None, Mood::Neutral), words), words(&summary));
            if new.0 != old.0 {
                facts.push((format!("{name}.emotion"), new.0.map_or_else(|| "Undefined".into(), |it| it.to_string())));
            }
            if new.1 != old.1 {
                facts.push((format!("{name}.mood"), new.1.to_string()));
            }
            self.summaries.insert(name.clone(), summary);
        }
        before != self.summaries
    }
}

impl Role {
    /// What a document asks it to show is not scaled.
    fn scaled(&self, shown: Shown) -> Shown {
        match self.amount {
            _ if self.is_masked => shown,
            0.0 => Shown::default(),
            amount => Shown {
                emotion: shown.emotion.map(|(it, intensity)| (it, (intensity * f64::from(amount)).min(1.0))),
                ..shown
            },
        }
    }
}
