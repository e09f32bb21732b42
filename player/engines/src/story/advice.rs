//! Where the user's words come from: the command line, standard input, and then the window.

use std::collections::VecDeque;
use std::io::IsTerminal;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError};
use pml_console::{self as console, Result};

/// A wait for standard input looks this often for a signal.
const PATIENCE: Duration = Duration::from_millis(100);

pub(super) enum Answer {
    Text(String),
    /// The user wants the next episode, and has nothing to say.
    GoOn,
    NotYet,
    /// There will be no more.
    Never,
}

pub struct Adviser {
    /// `-` stands for all the lines of standard input.
    given: VecDeque<String>,
    lines: Option<Receiver<Result<String>>>,
    typed: VecDeque<Answer>,
    has_window: bool,
    has_quit: bool,
}

impl Adviser {
    pub fn new(given: &[String], has_window: bool) -> Result<Self> {
        let lines = given.iter().any(|text| text == "-").then(read_lines).transpose()?;
        Ok(Self { given: given.iter().cloned().collect(), lines, typed: VecDeque::new(), has_window, has_quit: false })
    }

    pub(super) fn take_from_window(&mut self, answer: Answer) {
        self.has_quit |= matches!(answer, Answer::Never);
        self.typed.push_back(answer);
    }

    pub(super) fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Without a window this waits for standard input, and virtual time stands still.
    pub(super) fn ask(&mut self, prompt: &str) -> Result<Answer> {
        if let Some(answer) = self.typed.pop_front() {
            return Ok(answer);
        }
        while let Some(text) = self.given.pop_front() {
            let answer = if text == "-" { self.next_line(prompt).transpose()? } else { return Ok(Answer::of(&text)) };
            if let Some(answer) = answer {
                self.given.push_front(text);
                return Ok(answer);
            }
        }
        Ok(if self.has_window { Answer::NotYet } else { Answer::Never })
    }

    /// What was given on the command line and never asked for.
    pub(super) fn unused(&self) -> impl Iterator<Item = &String> {
        self.given.iter().filter(|text| *text != "-")
    }

    /// `None` at the end of the input.
    fn next_line(&self, prompt: &str) -> Option<Result<Answer>> {
        let lines = self.lines.as_ref()?;
        if !self.has_window && lines.is_empty() && std::io::stdin().is_terminal() {
            console::info(prompt);
        }
        loop {
            match lines.recv_timeout(if self.has_window { Duration::ZERO } else { PATIENCE }) {
                Ok(line) => return Some(line.map(|line| Answer::of(&line))),
                Err(RecvTimeoutError::Disconnected) => return None,
                Err(_) if self.has_window || pml_console::signals::is_interrupted() => return Some(Ok(Answer::NotYet)),
                Err(_) => {}
            }
        }
    }
}

impl Answer {
    pub fn of(text: &str) -> Self {
        let text: String = text.replace(char::is_control, " ").trim().chars().take(500).collect();
        if text.is_empty() { Answer::GoOn } else { Answer::Text(text) }
    }
}

fn read_lines() -> Result<Receiver<Result<String>>> {
    let (sender, lines) = crossbeam_channel::bounded(1);
    let mut input = pml_schema::text::lines("standard input", std::io::stdin());
    console::spawn("advice", move || input.try_for_each(|line| sender.send(line.map_err(Into::into)).ok()))?;
    Ok(lines)
}
