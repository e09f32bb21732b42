//! The window's panels, and the keys that open them. A new one implements [`Panel`] and joins [`Panels::new`].

use pml_runtime::{AffectChange, Hub, UserInput};
use pml_ui::FrameTimes;
use pml_ui::affect::{Edit, Monitor, Subject};
use pml_ui::timeline::{History, TimelinePanel};
use winit::keyboard::{Key, NamedKey};

use crate::cli::StageOptions;
use crate::monitors::Monitors;

/// What panels look at.
pub(super) struct Sources<'a> {
    pub history: Option<&'a History>,
    pub times: &'a FrameTimes,
    pub monitors: &'a Monitors,
    pub hub: &'a Hub,
}

trait Panel {
    /// Takes an edge of `ui`, or paints over it. The stage gets the room that is left.
    fn show(&mut self, ui: &mut egui::Ui, sources: &Sources);
}

struct Slot {
    key: NamedKey,
    letter: Option<&'static str>,
    is_open: bool,
    panel: Box<dyn Panel>,
}

pub(super) struct Panels(Vec<Slot>);

impl Panels {
    /// Earlier ones lie further out.
    pub fn new(options: &StageOptions) -> Self {
        let slot = |key, letter, is_open, panel| Slot { key, letter, is_open, panel };
        Self(vec![
            slot(NamedKey::F2, Some("a"), options.monitor, Box::<AffectMonitor>::default()),
            slot(NamedKey::F4, Some("l"), options.minds, Box::<MindsMonitor>::default()),
            slot(NamedKey::F5, Some("w"), options.why, Box::<Why>::default()),
            slot(NamedKey::F1, Some("t"), options.timeline, Box::<TimelinePanel>::default()),
            slot(NamedKey::F3, None, options.overlay, Box::new(FrameOverlay)),
        ])
    }

    pub fn press(&mut self, key: &Key<&str>) {
        for slot in &mut self.0 {
            slot.is_open ^= match key {
                Key::Named(key) => *key == slot.key,
                Key::Character(typed) => slot.letter.is_some_and(|letter| letter.eq_ignore_ascii_case(typed)),
                _ => false,
            };
        }
    }

    pub fn is_any_open(&self) -> bool {
        self.0.iter().any(|slot| slot.is_open)
    }

    pub fn show(&mut self, ui: &mut egui::Ui, sources: &Sources) {
        self.0.iter_mut().filter(|slot| slot.is_open).for_each(|slot| slot.panel.show(ui, sources));
    }
}

impl Panel for TimelinePanel {
    fn show(&mut self, ui: &mut egui::Ui, sources: &Sources) {
        if let Some(history) = sources.history {
            TimelinePanel::show(self, ui, history);
        }
    }
}

#[derive(Default)]
struct AffectMonitor {
    monitor: Monitor,
    subjects: Vec<Subject>,
}

impl Panel for AffectMonitor {
    fn show(&mut self, ui: &mut egui::Ui, sources: &Sources) {
        sources.monitors.affect.copy_to(&mut self.subjects);
        self.monitor.show(ui, &self.subjects, |name, edit| {
            let change = match edit {
                Edit::Appraise(tag, intensity) => AffectChange::Appraise(tag, intensity),
                Edit::Temperament(temperament) => AffectChange::Temperament(temperament),
                Edit::Reset => AffectChange::Calm,
            };
            sources.hub.send_user_input(UserInput::Affect(name.into(), change));
        });
    }
}

#[derive(Default)]
struct MindsMonitor {
    monitor: pml_ui::minds::Monitor,
    subjects: Vec<pml_ui::minds::Subject>,
}

impl Panel for MindsMonitor {
    fn show(&mut self, ui: &mut egui::Ui, sources: &Sources) {
        if let Some(insights) = sources.monitors.minds.take() {
            self.subjects = insights.into_iter().map(super::minds::subject).collect();
        }
        self.monitor.show(ui, &self.subjects);
    }
}

#[derive(Default)]
struct Why(Vec<pml_ui::why::Subject>);

impl Panel for Why {
    fn show(&mut self, ui: &mut egui::Ui, sources: &Sources) {
        if let Some(insights) = sources.monitors.story.take() {
            self.0 = insights.into_iter().map(super::why::subject).collect();
        }
        pml_ui::why::show(ui, &self.0);
    }
}

struct FrameOverlay;

impl Panel for FrameOverlay {
    fn show(&mut self, ui: &mut egui::Ui, sources: &Sources) {
        sources.times.show(ui);
    }
}
