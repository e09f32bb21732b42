//! An episode played without a stage.

use std::sync::Arc;
use std::time::Duration;

use crate::{Beat, Cue, Drama, Episode, News, TICK};

/// Drives a [`Drama`] in simulated time, in which every act takes its stated time and none fails.
#[derive(Clone, Debug)]
pub struct Simulation {
    episode: Arc<Episode>,
    drama: Drama,
    now: Duration,
    /// When the act in progress ends.
    until: Option<Duration>,
    cues: Vec<Cue>,
    story: Vec<Beat>,
    log: Vec<String>,
}

impl Simulation {
    pub fn new(episode: &Arc<Episode>, seed: u64) -> Self {
        Self::of(episode, Drama::new(episode, seed, Vec::new()))
    }

    /// The episode again, with the same minds.
    pub fn sequel(&self, seed: u64) -> Self {
        Self::of(&self.episode, Drama::new(&self.episode, seed, self.drama.minds().cloned().collect()))
    }

    fn of(episode: &Arc<Episode>, drama: Drama) -> Self {
        let (now, until, cues, story, log) = Default::default();
        Self { episode: episode.clone(), drama, now, until, cues, story, log }
    }

    /// Plays to the end, and returns false if the episode had to be cut short.
    pub fn run(&mut self) -> bool {
        self.run_with(&[])
    }

    /// The same, with `answers` for whoever waits for the user.
    pub fn run_with(&mut self, answers: &[&str]) -> bool {
        let mut answers = answers.iter();
        while !self.drama.is_over() {
            if self.until.take_if(|until| *until <= self.now).is_some() {
                self.drama.end_act(self.now, true);
            }
            self.drama.tick(self.now);
            if self.drama.awaits_user()
                && let Some(answer) = answers.next()
            {
                self.drama.hear(self.now, answer);
            }
            self.take_news();
            self.now += TICK;
        }
        !self.drama.was_cut_short()
    }

    /// The user says this, and any answer is played. Returns whether it meant anything.
    pub fn advise(&mut self, text: &str) -> bool {
        let is_understood = self.drama.hear(self.now, text);
        self.take_news();
        self.run();
        is_understood
    }

    fn take_news(&mut self) {
        for news in self.drama.take_news() {
            match news {
                News::Cue(cue) => {
                    self.until = Some(self.now + cue.duration);
                    self.cues.push(cue);
                }
                News::Done(beat) => self.story.push(beat),
                News::Reason(line) => self.log.push(format!("{:6.1} {line}", self.now.as_secs_f64())),
                News::Felt(..) => {}
            }
        }
    }

    /// What a stage would have been asked to perform.
    pub fn cues(&self) -> &[Cue] {
        &self.cues
    }

    pub fn story(&self) -> &[Beat] {
        &self.story
    }

    /// Why it went so: a line for each decision and each change in a mind.
    pub fn log(&self) -> &[String] {
        &self.log
    }
}
