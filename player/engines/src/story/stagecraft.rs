//! An episode's PML: its set, its performances, and plain stand-ins for whatever it leaves out.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use pml_characters::cast::Member;
use pml_encoder::Origin;
use pml_planner::{Cue, Episode, USER};
use pml_schema::xml::{Element, Tree};
use pml_schema::{Reader, Reading};

use crate::files::Entry;

/// The ids of the player's own controls.
pub(super) const FIELD: &str = "story::advice";
pub(super) const MENU: &str = "story::next";
pub(super) const QUIT: &str = "quit";
const CAPTION: &str = "story::caption";

/// Between the members of a cast that the set does not place, in metres, and how far each is turned inward for each
/// metre from the middle, in degrees.
const SPACING: f32 = 1.2;
const INWARD: f32 = 60.0;

pub struct Stagecraft {
    pub episode: Arc<Episode>,
    pub origin: Origin,
    reader: Reader,
}

impl Stagecraft {
    pub fn new(episode: Arc<Episode>, path: &Path) -> Self {
        Self { episode, origin: Origin::file(path), reader: Reader::default() }
    }

    /// An `actions` document is started whether it says so or not.
    pub(super) fn read(&mut self, mut root: Element) -> Reading {
        if root.is("actions") {
            root.attributes.retain(|attribute| !attribute.name.eq_ignore_ascii_case("start"));
            root = root.with_flag("start", true);
        }
        self.reader.reading(Tree { source: self.episode.source().clone(), root: Some(root), diagnostics: Vec::new() })
    }

    /// The documents that are sent once, and that each episode starts from.
    pub fn set(&mut self, can_quit: bool) -> Vec<Entry> {
        let episode = self.episode.clone();
        let own = episode.set().iter().filter(|element| !element.is("actions"));
        let (documents, loose): (Vec<_>, Vec<_>) = own.cloned().partition(is_document);
        let definitions = |items| Element::new("definitions").with_children(items);
        let mut all = vec![definitions(self.understudies()), definitions(loose)];
        all.extend(documents);
        all.push(definitions(self.controls(can_quit)));
        all.retain(|document| !(document.is("definitions") && document.children.is_empty()));
        all.into_iter().map(|it| Entry { reading: self.read(it), origin: self.origin.clone(), scripts: None }).collect()
    }

    /// The set's `actions` documents, which are played before each episode.
    pub(super) fn preludes(&self) -> impl Iterator<Item = &Element> {
        self.episode.set().iter().filter(|element| element.is("actions"))
    }

    /// The ids that the set defines with an element of this name.
    pub(super) fn defined(&self, kind: &str) -> impl Iterator<Item = &str> {
        let set = self.episode.set().iter();
        let items = set.clone().chain(set.filter(|it| it.is("definitions")).flat_map(Element::elements));
        items.filter(move |item| item.is(kind)).filter_map(|item| Some(&*item.attribute("id")?.value))
    }

    /// Bundled characters for the members of the cast that the set leaves out.
    fn understudies(&self) -> Vec<Element> {
        let is_missing = |name: &&str| !self.defined("character").any(|id| id.eq_ignore_ascii_case(name));
        let missing: Vec<_> = self.episode.cast().filter(is_missing).collect();
        let is_free = |member: &Member| self.episode.cast().all(|name| Member::from_name(name) != Some(*member));
        let free: Vec<_> = Member::ADULTS.into_iter().filter(is_free).collect();
        let mut spare = free.into_iter().chain(Member::ADULTS.into_iter().cycle());
        let define = |(index, name): (usize, &&str)| {
            let member = Member::from_name(name).or_else(|| spare.next()).unwrap_or(Member::Ada);
            let x = (index as f32 - (missing.len() - 1) as f32 / 2.0) * SPACING;
            Element::new("character")
                .with("id", name)
                .with("src", format!("builtin:{}", member.name().to_lowercase()))
                .with("position", format!("{x} 0 0"))
                .with("rotation", format!("0 {} 0", (-INWARD * x).clamp(-45.0, 45.0)))
        };
        missing.iter().enumerate().map(define).collect()
    }

    fn controls(&self, can_quit: bool) -> Vec<Element> {
        let control = |kind, id, place| Element::new(kind).with("id", id).with("place", place).with("visible", false);
        let item = |value, label| Element::new("item").with("value", value).with_text(label);
        let items = [item("again", "Replay")].into_iter();
        vec![
            control("label", CAPTION, "top"),
            control("textInput", FIELD, "bottom").with("title", self.episode.prompt()),
            control("menu", MENU, "topRight").with_children(items.chain(can_quit.then(|| item(QUIT, "Quit")))),
        ]
    }

    /// The episode's own performance. Failing that, a line is spoken and any other act is shown as a caption.
    pub(super) fn performance(&self, Cue { beat, performance, duration, .. }: &Cue) -> Element {
        if let Some(performance) = performance {
            return performance.clone();
        }
        let (subject, target) = (beat.act.subject(), beat.act.target());
        let on_stage = |name: &str, kinds: &[&str]| {
            let mut ids = self.episode.cast().chain(kinds.iter().flat_map(|kind| self.defined(kind)));
            ids.any(|id| id.eq_ignore_ascii_case(name))
        };
        if !on_stage(subject, &["character"]) {
            let line = beat.text.as_ref().map(|text| format!("{subject}: {text}"));
            return caption(&line.unwrap_or_else(|| beat.act.to_string()), *duration);
        }
        let seen = match target {
            Some(target) if target.eq_ignore_ascii_case(USER) => Some("camera"),
            _ => target.filter(|it| on_stage(it, &["character", "object", "target"]) && *it != subject),
        };
        let gaze = seen.map(|target| {
            let gesture = Element::new("gesture").with("refId", "gaze").with("target", target);
            Element::new("animate").with("alignTo", "act").with("alignType", "equals").with_children([gesture])
        });
        let group = Element::new("character").with("refId", subject).with_children(gaze);
        let Some(text) = &beat.text else { return caption(&beat.act.to_string(), *duration).with_children([group]) };
        let speak = Element::new("speak").with("id", "act").with("gestures", "auto").with_text(text);
        Element::new("actions").with_children([group.with_children([speak])])
    }
}

fn is_document(element: &Element) -> bool {
    element.is("definitions") || element.is("message") || element.name.to_ascii_lowercase().starts_with("affect")
}

fn on_control(id: &str, actions: impl IntoIterator<Item = Element>) -> Element {
    Element::new("object").with("refId", id).with_children(actions)
}

pub(super) fn caption(text: &str, duration: Duration) -> Element {
    let actions = [
        Element::new("setValue").with("refId", CAPTION).with("value", text),
        Element::new("show"),
        Element::new("pause").with("id", "act").with("dur", duration.as_millis().max(1)),
        Element::new("hide").with("alignTo", "act").with("alignType", "metBy"),
    ];
    Element::new("actions").with_children([on_control(CAPTION, actions)])
}

/// Shows or hides the text input, and the menu.
pub(super) fn consultation(has_field: bool, has_menu: bool) -> Element {
    let set = |id, is_shown| on_control(id, [Element::new(if is_shown { "show" } else { "hide" })]);
    Element::new("actions").with_children([set(FIELD, has_field), set(MENU, has_menu)])
}
