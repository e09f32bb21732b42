//! The events of one client's blocks, as feedback.

use std::collections::{HashMap, VecDeque};

use pml_encoder::ACTION_DROPPED;
use pml_messages::{Event, EventKind, Id, Point};
use pml_schema::xml::{Element, Node};
use pml_schema::{Diagnostic, Span, limits};

use crate::Feedback;
use crate::WarningKind::{self, *};
use crate::block::{Block, Points};
use crate::feedback::seconds;
use crate::links::{Link, Owner};

/// What feedback needs to know of a block.
pub struct Outline {
    id: String,
    character: String,
    /// What was found before it reached the stage.
    warnings: Vec<Feedback>,
    is_cancelled: bool,
    /// By id: the points of each behaviour that plays, and what a prediction says of it.
    behaviours: HashMap<String, (Points, Element)>,
    /// What the stage may yet find fault with: how such a text begins, whom it is about, and its kind.
    suspects: Vec<(String, String, WarningKind)>,
    start_ms: Option<f64>,
}

impl Outline {
    pub(crate) fn new(block: Block, links: &[Link], is_cancelled: bool) -> Self {
        let place = |at: Span| Diagnostic::error(&block.source, at, "").to_string();
        let moving = block.behaviours.iter().filter(|it| it.moves_body());
        let mut suspects: Vec<_> = moving.map(|it| (place(it.at), it.id.clone(), CannotCreateBehavior)).collect();
        for link in if suspects.is_empty() { &[] } else { links } {
            let subject = match link.owner {
                Owner::Behaviour(index) => &block.behaviours[index].id,
                Owner::Constraint(index) => &block.constraints[index].id,
            };
            suspects.push((place(link.at), subject.clone(), ImpossibleToSchedule));
        }
        let playing = block.behaviours.into_iter().filter(|it| !it.is_dropped());
        let mut outline = Self {
            id: block.id,
            character: block.character.chars().take(limits::ID_CHARACTERS).collect(),
            warnings: Vec::new(),
            is_cancelled,
            behaviours: playing.map(|it| (it.id, (it.points, with_text(it.echo, &it.actions[0])))).collect(),
            suspects,
            start_ms: None,
        };
        let warnings = block.warnings.iter().map(|it| (it.subject.as_deref(), it.kind, it.diagnostic.to_string()));
        // The sender of a cancelled block waits for a word about the block itself.
        let last = warnings.clone().next_back().filter(|(subject, ..)| is_cancelled && subject.is_some());
        let all = warnings.chain(last.map(|(_, kind, text)| (None, kind, text)));
        outline.warnings = all.map(|(subject, kind, text)| outline.warning(subject, kind, &text)).collect();
        outline
    }

    fn warning(&self, subject: Option<&str>, kind: WarningKind, text: &str) -> Feedback {
        let id = subject.map_or_else(|| self.id.clone(), |subject| format!("{}:{subject}", self.id));
        Feedback::warning(&self.character, id, kind, text)
    }

    fn progress(&self, point: &str, time_ms: f64) -> Feedback {
        Feedback::block_progress(&self.character, format!("{}:{point}", self.id), time_ms)
    }

    /// The name in BML of an action's point, if it is one of a behaviour's.
    fn point<'a>(&self, action: &str, point: &'a Point) -> Option<&'a str> {
        let (points, _) = self.behaviours.get(action)?;
        match point {
            Point::Start => Some("start"),
            Point::End => Some("end"),
            Point::Mark(mark) => Some(mark),
            Point::Phase(phase) => points.iter().find(|(_, own)| own == phase).map(|(name, _)| *name),
            _ => None,
        }
    }

    fn prediction(&self, points: &[(Id, Point, u32)], start_ms: f64) -> Feedback {
        let end_ms = start_ms + f64::from(points.iter().map(|(.., time_ms)| *time_ms).max().unwrap_or(0));
        let block = Element::new("bml").with("id", &self.id).with("globalStart", seconds(start_ms));
        let (mut content, mut places) = (vec![block.with("globalEnd", seconds(end_ms))], HashMap::new());
        for (action, point, time_ms) in points {
            let Some(name) = self.point(action, point) else { continue };
            let place = *places.entry(action).or_insert_with(|| {
                let mut echo = self.behaviours[&**action].1.clone().with("id", format!("{}:{action}", self.id));
                echo.attributes.rotate_right(1);
                content.push(echo);
                content.len() - 1
            });
            match point {
                Point::Mark(_) => time_mark(&mut content[place], name, *time_ms),
                _ => content[place] = std::mem::take(&mut content[place]).with(name, seconds(*time_ms)),
            }
        }
        Feedback::prediction(&self.character, content)
    }

    /// Whom a text from the stage is about, and its kind.
    fn suspect(&self, text: &str) -> (Option<&str>, WarningKind) {
        match self.suspects.iter().find(|(place, ..)| text.starts_with(place)) {
            Some((_, subject, kind)) => (Some(subject), *kind),
            None => (self.suspects.first().map(|(_, subject, _)| subject.as_str()), ImpossibleToSchedule),
        }
    }

    fn translate(&mut self, &Event { time_ms, ref kind, .. }: &Event) -> Vec<Feedback> {
        match kind {
            EventKind::Scheduled(points) => vec![self.prediction(points, time_ms)],
            EventKind::Started => {
                self.start_ms = Some(time_ms);
                vec![self.progress("start", time_ms)]
            }
            EventKind::Progress { action, point } => Vec::from_iter(self.point(action, point).map(|point| {
                let (id, own_ms) =
                    (format!("{}:{action}:{point}", self.id), time_ms - self.start_ms.unwrap_or(time_ms));
                Feedback::sync_point_progress(&self.character, id, own_ms, time_ms)
            })),
            // One that is stopped while it waits starts and ends at once: a sender counts on both.
            EventKind::Finished | EventKind::Stopped { .. } => {
                let start = self.start_ms.is_none().then(|| self.progress("start", time_ms));
                start.into_iter().chain([self.progress("end", time_ms)]).collect()
            }
            EventKind::Warning(text) => {
                let (subject, kind) = self.suspect(text);
                let (warning, subject) = (self.warning(subject, kind, text), subject.map(str::to_owned));
                subject.filter(|_| text.ends_with(ACTION_DROPPED)).and_then(|id| self.behaviours.remove(&id));
                vec![warning]
            }
            EventKind::Failed(_) if self.is_cancelled => Vec::new(),
            EventKind::Failed(reason) => {
                vec![self.warning(None, self.suspect(reason).1, &format!("{reason}; the block is cancelled"))]
            }
            _ => Vec::new(),
        }
    }
}

/// Gives the echo of a speech the words and marks of its action.
fn with_text(echo: Element, action: &Element) -> Element {
    let text = action.elements().find(|child| child.is("text"));
    echo.with_children(text.map(|text| Element { children: words_and_marks(text), ..Element::new("text") }))
}

/// Without the SSML around them.
fn words_and_marks(element: &Element) -> Vec<Node> {
    let nodes = element.children.iter().flat_map(|node| match node {
        Node::Element(child) if !child.is("mark") => words_and_marks(child),
        _ => vec![node.clone()],
    });
    nodes.collect()
}

/// Turns a `<mark>` in the echo of a speech into a `<sync>` with its time.
fn time_mark(speech: &mut Element, id: &str, time_ms: u32) {
    let Some(Node::Element(text)) = speech.children.first_mut() else { return };
    let is_it =
        |node: &&mut Node| matches!(node, Node::Element(it) if it.attribute("id").is_some_and(|it| it.value == id));
    if let Some(mark) = text.children.iter_mut().find(is_it) {
        *mark = Node::Element(Element::new("sync").with("id", id).with("time", seconds(time_ms)));
    }
}

/// Follows the blocks of one client.
#[derive(Default)]
pub struct Translator {
    /// Sent, and not yet [`EventKind::Received`].
    expected: VecDeque<Outline>,
    /// The one that the next event accepts or refuses. It may have the id of a live one.
    received: Option<Outline>,
    live: HashMap<Id, Outline>,
}

impl Translator {
    /// A block is on its way. Its events must open with [`EventKind::Received`], and then `Fetched` or `Failed`.
    pub fn expect(&mut self, outline: Outline) {
        self.expected.push_back(outline);
    }

    /// `None` for an event that is not about a block.
    pub fn translate(&mut self, event: &Event) -> Option<Vec<Feedback>> {
        if event.kind == EventKind::Received {
            let outline = self.received.insert(self.expected.pop_front()?);
            return Some(std::mem::take(&mut outline.warnings));
        }
        if let Some(mut outline) = self.received.take() {
            let feedback = outline.translate(event);
            if event.kind == EventKind::Fetched {
                self.live.insert(event.document.clone(), outline);
            }
            return Some(feedback);
        }
        let outline = self.live.get_mut(&event.document)?;
        let is_over = match event.kind {
            EventKind::Scheduled(_) | EventKind::Started | EventKind::Progress { .. } => false,
            EventKind::Spoken(_) | EventKind::Warning(_) => false,
            EventKind::Finished | EventKind::Stopped { .. } => true,
            EventKind::Failed(_) if outline.start_ms.is_none() => true,
            // The rest are about other documents of the same id.
            _ => return None,
        };
        let feedback = outline.translate(event);
        if is_over {
            self.live.remove(&event.document);
        }
        Some(feedback)
    }
}
