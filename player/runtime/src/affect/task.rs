//! ALMA and the characters on stage: stimuli in; displays, encoded like any other document, and reports out.

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use pml_alma::{Alma, Presenter, Shown, TICK_MS};
use pml_encoder::{Encoder, Feeling, Origin};
use pml_messages::{ClientId, Display, Figure, Id, Plan};
use pml_schema::affect::{AffectMl, Body, Emotion, Input, Mood, Output, Signal, Strength, Tag, Temperament};
use pml_schema::{OnError, limits};

use crate::definitions::Demeanours;
use crate::worker::Task;

/// Is shown ALMA after each job, with the time of its next tick.
pub(crate) type Observer = Box<dyn Fn(&Alma, f64) + Send>;

/// What the window's monitor or a story does to a character's affect. Intensities are from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub enum AffectChange {
    Appraise(Tag, f64),
    Temperament(Temperament),
    Calm,
    /// An emotion that has been appraised elsewhere.
    Feel {
        emotion: Emotion,
        intensity: f64,
        elicitor: String,
    },
}

pub(super) enum Stimulus {
    /// A computation, a definition or an input; with an index, that item of a script.
    Document {
        client: ClientId,
        document: Arc<AffectMl>,
        item: Option<usize>,
    },
    Appraise(Input),
    Change(String, AffectChange),
    Enter(Id, Arc<Figure>),
    Leave(Id),
    /// What documents have made of a character.
    Status {
        id: Id,
        mask: Option<Shown>,
        is_mask_new: bool,
        amount: f32,
        has_idle_list: bool,
    },
    /// The stage has been cleared.
    Clear,
    /// A client has subscribed, and needs the present state.
    Introduce(ClientId),
}

/// What has happened since the last job, up to `now_ms`.
pub(crate) struct Job {
    pub(super) stimuli: Vec<(f64, Stimulus)>,
    pub(super) now_ms: f64,
    pub(super) encoder: Encoder,
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub displays: Vec<Display>,
    pub demeanours: Option<Demeanours>,
    /// To whom, about which document, and what.
    pub warnings: Vec<(ClientId, Id, String)>,
    /// Present if a dominant emotion or a mood's words have changed, or if there is someone to introduce it to.
    pub output: Option<Arc<Output>>,
    /// `None` sends `output` to every subscriber.
    pub only_for: Option<Vec<ClientId>>,
    /// Changes of mood word and of dominant emotion, as names and values.
    pub facts: Vec<(String, String)>,
}

#[derive(Default)]
pub(crate) struct AffectTask {
    alma: Alma,
    observer: Option<Observer>,
    cast: BTreeMap<Id, OnStage>,
    now_ms: f64,
    ticks: u64,
    documents: u64,
    has_ticked: bool,
    /// Of the job in hand.
    outcome: Outcome,
    /// As last reported, by name.
    summaries: HashMap<String, Summary>,
}

/// How one character shows its affect.
struct OnStage {
    figure: Arc<Figure>,
    presenter: Presenter,
    /// `<liveliness affect>`.
    amount: f32,
    is_masked: bool,
    has_idle_list: bool,
    /// `None` once it must be shown anew.
    shown: Option<Shown>,
}

/// Subscribers hear of a character when this changes. The intensity is in ten-thousandths.
#[derive(Clone, Copy, PartialEq)]
struct Summary {
    dominant: Option<(Emotion, u16)>,
    mood: (Mood, Strength),
}

impl Task for AffectTask {
    type Job = Job;
    type Output = Outcome;

    fn run(&mut self, Job { stimuli, now_ms, encoder }: Job, emit: &mut dyn FnMut(Outcome) -> bool) {
        for (time_ms, stimulus) in stimuli {
            // A tick at the same time comes first, so that every emotion lasts a whole tick at its full intensity.
            self.advance(time_ms);
            let sender = if let Stimulus::Document { client, document, .. } = &stimulus {
                Some((*client, Id::from(&*document.id), pml_timeline::MET_A_BUG.into()))
            } else {
                None
            };
            // A panic costs this stimulus, and not everyone's feelings.
            if catch_unwind(AssertUnwindSafe(|| self.take(stimulus))).is_err() {
                self.outcome.warnings.extend(sender);
            }
        }
        self.advance(now_ms);
        let mut outcome = std::mem::take(&mut self.outcome);
        outcome.displays = self.present(&encoder);
        let speeds = self.cast.iter().map(|(id, own)| (id.clone(), own.presenter.vigour().speed));
        let feelings = self.cast.iter().map(|(id, own)| {
            let emotion = own.shown.and_then(|shown| shown.emotion).map(|(it, intensity)| (it, intensity as f32));
            (id.clone(), Feeling { emotion, is_held: own.is_masked, amount: own.amount })
        });
        outcome.demeanours =
            Some(Demeanours { speeds: Arc::new(speeds.collect()), feelings: Arc::new(feelings.collect()) });
        let has_changed = self.summarise(&mut outcome.facts);
        if has_changed || outcome.only_for.is_some() {
            outcome.output = Some(Arc::new(Output { time_ms: Some(self.now_ms.round() as u64), ..self.alma.output() }));
        }
        if has_changed {
            outcome.only_for = None;
        }
        if let Some(observer) = &self.observer {
            observer(&self.alma, self.next_tick_ms());
        }
        emit(outcome);
    }

    fn after_panic() -> Outcome {
        Outcome::default()
    }
}

impl AffectTask {
    pub(super) fn new(observer: Option<Observer>) -> AffectTask {
        AffectTask { observer, ..AffectTask::default() }
    }

    fn next_tick_ms(&self) -> f64 {
        (self.ticks + 1) as f64 * f64::from(TICK_MS)
    }

    fn advance(&mut self, time_ms: f64) {
        self.now_ms = self.now_ms.max(time_ms);
        while self.next_tick_ms() <= self.now_ms {
            self.alma.tick();
            self.ticks += 1;
            self.has_ticked = true;
        }
    }

    fn take(&mut self, stimulus: Stimulus) {
        match stimulus {
            Stimulus::Document { client, document, item } => self.take_document(client, &document, item),
            Stimulus::Appraise(input) => self.alma.appraise(&input, &[]),
            Stimulus::Change(name, change) => _ = self.change(name, change),
            Stimulus::Enter(id, figure) => {
                self.alma.admit(&id);
                self.alma.set_mask(&id, None);
                let (presenter, amount) = (Presenter::default(), figure.affect);
                self.cast.insert(
                    id,
                    OnStage { figure, presenter, amount, is_masked: false, has_idle_list: false, shown: None },
                );
            }
            Stimulus::Leave(id) => {
                self.cast.remove(&id);
                self.alma.dismiss(&id);
            }
            Stimulus::Status { id, mask, is_mask_new, amount, has_idle_list } => {
                let Some(own) = self.cast.get_mut(&id) else { return };
                if is_mask_new {
                    self.alma.set_mask(&id, mask);
                    own.presenter.hurry();
                }
                own.is_masked = mask.is_some();
                own.amount = amount;
                own.has_idle_list = has_idle_list;
                own.shown = None;
            }
            Stimulus::Clear => {
                self.alma = Alma::default();
                self.cast.clear();
            }
            Stimulus::Introduce(client) => self.outcome.only_for.get_or_insert_default().push(client),
        }
    }

    /// `None` if there is no such character.
    fn change(&mut self, name: String, change: AffectChange) -> Option<()> {
        match change {
            AffectChange::Appraise(tag, intensity) => {
                self.alma.appraise(&Input { intensity, ..Input::new(name, Signal::Tag(tag)) }, &[])
            }
            AffectChange::Temperament(temperament) => self.alma.character_mut(&name)?.set_temperament(temperament),
            AffectChange::Calm => self.alma.character_mut(&name)?.reset(),
            AffectChange::Feel { emotion, intensity, elicitor } => {
                self.alma.admit(&name)?.adopt(emotion, intensity, &elicitor)
            }
        }
        Some(())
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
        self.outcome.warnings.push((client, document.id.as_str().into(), text));
    }

    /// At a tick every character is shown, and between ticks those that have changed.
    fn present(&mut self, encoder: &Encoder) -> Vec<Display> {
        let has_ticked = std::mem::take(&mut self.has_ticked);
        let mut displays = Vec::new();
        for (id, own) in &mut self.cast {
            let shown = own.scaled(self.alma.shown(id));
            if own.shown.replace(shown) == Some(shown) && !has_ticked {
                continue;
            }
            own.presenter.set_directed(own.has_idle_list);
            let (name, rules) = (format!("alma::{}", self.documents + 1), &own.figure.display_rules);
            let Some(mut display) = own.presenter.present(&name, id, shown, rules, self.now_ms) else { continue };
            self.documents += 1;
            // A model shows as much as it can: one that is no humanoid has no stance, but may have a face.
            display.actions.on_error = OnError::Drop;
            let Some(encoded) = encoder.encode(&display.actions, &Origin::folder(".")).value else { continue };
            let mut plan = Plan { entrances: Vec::new(), ..encoded.plan };
            let emotion = plan.actions.extract_if(.., |action| !display.is_of_stance(&action.id)).collect();
            let stance = display.stance.is_some().then_some(plan);
            displays.push(Display {
                actor: id.clone(),
                figure: own.figure.clone(),
                emotion,
                stance,
                vigour: display.vigour,
            });
        }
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

impl OnStage {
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
