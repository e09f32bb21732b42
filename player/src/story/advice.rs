//! Where the user's words come from: the command line, standard input, and then the window.

use std::collections::VecDeque;
use std::io::{BufRead, IsTerminal};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError};

use crate::console;
use crate::error::Result;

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

pub(crate) struct Adviser {
    /// `-` stands for all the lines of standard input.
    given: VecDeque<String>,
    lines: Option<Receiver<String>>,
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
    pub(super) fn ask(&mut self, prompt: &str) -> Answer {
        if let Some(answer) = self.typed.pop_front() {
            return answer;
        }
        while let Some(text) = self.given.pop_front() {
            let answer = if text == "-" { self.next_line(prompt) } else { return Answer::of(&text) };
            if let Some(answer) = answer {
                self.given.push_front(text);
                return answer;
            }
        }
        if self.has_window { Answer::NotYet } else { Answer::Never }
    }

    /// What was given on the command line and never asked for.
    pub(super) fn unused(&self) -> impl Iterator<Item = &String> {
        self.given.iter().filter(|text| *text != "-")
    }

    /// `None` at the end of the input.
    fn next_line(&self, prompt: &str) -> Option<Answer> {
        let lines = self.lines.as_ref()?;
        if !self.has_window && lines.is_empty() && std::io::stdin().is_terminal() {
            console::remark(prompt);
        }
        loop {
            match lines.recv_timeout(if self.has_window { Duration::ZERO } else { PATIENCE }) {
                Ok(line) => return Some(Answer::of(&line)),
                Err(RecvTimeoutError::Disconnected) => return None,
                Err(_) if self.has_window || crate::signals::is_interrupted() => return Some(Answer::NotYet),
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

fn read_lines() -> Result<Receiver<String>> {
    let (sender, lines) = crossbeam_channel::bounded(1);
    console::spawn("advice", move || {
        let lines = std::io::stdin().lock().split(b'\n').map_while(std::io::Result::ok);
        lines.map(|line| String::from_utf8_lossy(&line).replace('\u{feff}', "")).try_for_each(|it| sender.send(it).ok())
    })?;
    Ok(lines)
}
