//! Runs episode after episode: cues become documents, their ends go back to the minds, and the user is consulted.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use pml_console::{Error, Result};
use pml_messages::{Event, EventKind};
use pml_planner::{Beat, Drama, Insight, News, TICK};
use pml_runtime::{AffectChange, Client, Hub, Reply, UserInput};
use pml_schema::xml::Element;

use super::advice::Answer;
use super::stagecraft::{self, FIELD, MENU, QUIT};
use super::{Adviser, Stagecraft, Transcript};
use crate::engine::{Engine, Status};

/// How long the number of an episode, or what the user has said, is shown.
const CAPTION: Duration = Duration::from_millis(1600);

/// Is shown the minds after each step.
type Observer = Box<dyn Fn(Vec<Insight>) + Send>;

pub struct Programme {
    pub seed: u64,
    /// Exactly so many are played. Otherwise there is one, and another for each answer of the user's.
    pub episodes: Option<u32>,
    pub adviser: Adviser,
    pub transcript: Transcript,
    /// Warnings that have been printed.
    pub warned: HashSet<String>,
}

pub struct Director {
    craft: Stagecraft,
    programme: Programme,
    hub: Hub,
    client: Client,
    observer: Option<Observer>,
    drama: Drama,
    /// Of the episode, from 1.
    number: u32,
    /// When the minds' clock began, had it never stood still for business.
    began_ms: f64,
    now_ms: f64,
    next_tick_ms: f64,
    /// The document that must end before another is sent, with its act unless it is business.
    playing: Option<(String, Option<Beat>)>,
    /// Documents that are no acts, during which the minds rest.
    business: VecDeque<Element>,
    /// Whether the text input and the menu are shown.
    asking: (bool, bool),
    has_answer: bool,
    outcome: Option<Result<()>>,
}

impl Director {
    /// The set must be on stage.
    pub fn new(craft: Stagecraft, programme: Programme, hub: &Hub, observer: Option<Observer>) -> Self {
        Self {
            drama: Drama::new(&craft.episode, programme.seed, Vec::new()),
            business: craft.preludes().cloned().collect(),
            craft,
            programme,
            hub: hub.clone(),
            client: Client::connect(hub),
            observer,
            number: 0,
            began_ms: 0.0,
            now_ms: 0.0,
            next_tick_ms: 0.0,
            playing: None,
            asking: (false, false),
            has_answer: false,
            outcome: None,
        }
    }

    /// To be called every [`TICK`], with the time on the stage clock.
    fn step(&mut self, now_ms: f64) {
        if matches!(self.playing, Some((_, None))) {
            self.began_ms += now_ms - self.now_ms;
        }
        self.now_ms = now_ms;
        if self.outcome.is_none()
            && let Err(error) = self.try_step()
        {
            self.outcome = Some(Err(error));
        }
    }

    /// In the episode.
    fn now(&self) -> Duration {
        Duration::from_secs_f64((self.now_ms - self.began_ms).max(0.0) / 1000.0)
    }

    fn try_step(&mut self) -> Result<()> {
        if self.number == 0 {
            self.number = 1;
            self.programme.transcript.episode(1)?;
        }
        while let Ok(reply) = self.client.replies.try_recv() {
            if let Reply::Event(event) = reply {
                self.take_event(event)?;
            }
        }
        if self.playing.is_none()
            && let Some(business) = self.business.pop_front()
        {
            self.playing = Some((self.send(business), None));
        }
        if matches!(self.playing, Some((_, None))) {
            return Ok(());
        }
        self.drama.tick(self.now());
        self.take_news()?;
        self.consult()?;
        self.take_news()
    }

    /// Returns the document's id. Its faults come back as events.
    fn send(&mut self, actions: Element) -> String {
        let reading = self.craft.read(actions);
        let id = reading.id.clone();
        self.client.submit(reading, &self.craft.origin);
        id
    }

    fn take_event(&mut self, Event { document, kind, .. }: Event) -> Result<()> {
        let failure = match kind {
            EventKind::Finished => None,
            EventKind::Failed(reason) => Some(reason),
            EventKind::Stopped { .. } => Some("it was stopped".into()),
            EventKind::Warning(text) => return self.warn(text),
            EventKind::Fact { name, value } => {
                match &*name {
                    FIELD => self.programme.adviser.take_from_window(Answer::of(&value)),
                    MENU if value == QUIT => self.programme.adviser.take_from_window(Answer::Never),
                    MENU => self.programme.adviser.take_from_window(Answer::GoOn),
                    _ => {}
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        let Some((_, Some(beat))) = self.playing.take_if(|(id, _)| *id == *document) else {
            return failure.map_or(Ok(()), |reason| self.warn(reason));
        };
        self.drama.end_act(self.now(), failure.is_none());
        if let Some(reason) = failure {
            self.programme.transcript.act(self.stage_ms(&beat), format_args!("{} failed", beat.act))?;
            // The faults after the first mostly follow from it.
            self.warn(format!("`{}` failed: {}", beat.act, reason.lines().next().unwrap_or_default()))?;
        }
        self.take_news()
    }

    fn stage_ms(&self, beat: &Beat) -> f64 {
        self.began_ms + beat.at.as_secs_f64() * 1000.0
    }

    fn warn(&mut self, text: String) -> Result<()> {
        if self.client.is_strict() {
            return Err(Error::Failed(text));
        }
        if self.programme.warned.insert(text.clone()) {
            log::warn!("{text}");
        }
        Ok(())
    }

    fn take_news(&mut self) -> Result<()> {
        for news in self.drama.take_news() {
            match news {
                News::Cue(cue) => {
                    self.programme.transcript.begin_act();
                    self.playing = Some((self.send(self.craft.performance(&cue)), Some(cue.beat)));
                }
                News::Done(beat) => self.programme.transcript.act(self.stage_ms(&beat), &beat)?,
                News::Reason(reason) => self.programme.transcript.reason(self.now_ms, &reason)?,
                News::Felt(character, feeling) => {
                    // Most of the planner's emotions are under 4 of 10, which in proportion would hardly show.
                    let (intensity, elicitor) = ((feeling.intensity / 10.0).sqrt(), feeling.cause.to_string());
                    let change = AffectChange::Feel { emotion: feeling.emotion, intensity, elicitor };
                    self.hub.send_user_input(UserInput::Affect(character, change));
                }
            }
        }
        Ok(())
    }

    /// Takes the user's words when a character waits for them, and between episodes.
    fn consult(&mut self) -> Result<()> {
        let (episode, is_over) = (self.craft.episode.clone(), self.drama.is_over());
        if is_over && self.drama.was_cut_short() {
            self.warn(format!("episode {} was cut short at its `limit`", self.number))?;
        }
        let has_more = self.programme.episodes.map(|count| self.number < count);
        let answer = match () {
            () if !is_over && !self.drama.awaits_user() => None,
            () if is_over && self.has_answer => Some(Answer::GoOn),
            () if is_over && has_more == Some(false) => Some(Answer::Never),
            () => Some(self.programme.adviser.ask(&episode.prompt())?),
        };
        let can_talk = episode.phrases().next().is_some();
        let is_asking = matches!(answer, Some(Answer::NotYet)) && can_talk;
        // One who has not been understood types again at once, and without the field letters are the window's shortcuts.
        let may_retry = self.asking.1 && matches!(answer, None | Some(Answer::Text(_)));
        if !may_retry {
            self.show_controls(is_asking, is_asking && is_over);
        }
        match answer {
            Some(Answer::Text(text)) => self.hear(&text, is_over),
            Some(Answer::NotYet) if can_talk => Ok(()),
            Some(_) if !is_over => Ok(()),
            Some(Answer::GoOn) => self.next_episode(),
            Some(_) if has_more == Some(true) && !self.programme.adviser.has_quit() => self.next_episode(),
            Some(_) => self.end(),
            None => Ok(()),
        }
    }

    fn show_controls(&mut self, has_field: bool, has_menu: bool) {
        if std::mem::replace(&mut self.asking, (has_field, has_menu)) != (has_field, has_menu) {
            self.send(stagecraft::consultation(has_field, has_menu));
        }
    }

    fn hear(&mut self, text: &str, is_over: bool) -> Result<()> {
        self.business.push_back(stagecraft::caption(&format!("You: {text}"), CAPTION));
        if self.drama.hear(self.now(), text) {
            self.has_answer = is_over;
            self.show_controls(false, false);
            return Ok(());
        }
        self.programme.transcript.act(self.now_ms, format_args!("User \"{text}\" is not understood"))?;
        let phrases: Vec<_> = self.craft.episode.phrases().take(8).map(|phrase| format!("\"{phrase}\"")).collect();
        if phrases.is_empty() {
            return self.warn("no advice is understood, since the episode's language has no <Hear>".into());
        }
        self.business.push_back(stagecraft::caption(&format!("Try {}", phrases.join(" or ")), CAPTION));
        self.warn(format!("\"{text}\" is not understood; try {}", phrases.join(" or ")))
    }

    fn next_episode(&mut self) -> Result<()> {
        // Far apart, so that no episode of one seed repeats an episode of the next seed.
        let seed = self.programme.seed.wrapping_add(u64::from(self.number) << 32);
        self.drama = Drama::new(&self.craft.episode, seed, self.drama.minds().cloned().collect());
        (self.number, self.began_ms, self.has_answer) = (self.number + 1, self.now_ms, false);
        self.client.reset();
        self.business.extend(self.craft.preludes().cloned());
        self.business.push_back(stagecraft::caption(&format!("Episode {}", self.number), CAPTION));
        self.programme.transcript.episode(self.number)
    }

    fn end(&mut self) -> Result<()> {
        self.outcome = Some(Ok(()));
        let unused = self.programme.adviser.unused().next().cloned();
        unused.map_or(Ok(()), |text| self.warn(format!("the story has ended before the advice \"{text}\"")))
    }
}

impl Engine for Director {
    fn poll(&mut self, now_ms: f64) -> bool {
        if now_ms < self.next_tick_ms {
            return false;
        }
        self.next_tick_ms = now_ms + TICK.as_secs_f64() * 1000.0;
        self.step(now_ms);
        if let Some(observer) = &self.observer {
            observer(self.drama.insights());
        }
        true
    }

    fn next_due_ms(&self) -> Option<f64> {
        Some(self.next_tick_ms)
    }

    fn status(&self) -> Status {
        Status::of(matches!(self.outcome, Some(Err(_))), self.outcome.is_some())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        if let Some((_, Some(beat))) = self.playing.take() {
            self.programme.transcript.act(self.stage_ms(&beat), format_args!("{} is cut short", beat.act))?;
        }
        self.outcome.unwrap_or(Ok(()))
    }
}
