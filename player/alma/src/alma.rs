//! The affect of all characters, and how each appraises what the others do and show.

use std::collections::HashMap;
use std::sync::Arc;

use pml_schema::affect::{
    Body, Computation, Emotion, Input, Item, Mood, Output, Pad, Profile, Rule, Signal, Trigger, Viewpoint,
};
use pml_schema::{find_name, limits};

use crate::memory::Cause;
use crate::{Character, Shown};

/// An emotion that this many displays in a row have brought about is not reported in its turn. Otherwise two
/// characters who rejoice at each other's joy would never stop.
const MOST_ECHOES: u8 = 3;

/// A name that no character has exactly means the only one whose name differs from it in case alone.
#[derive(Clone, Debug, Default)]
pub struct Alma {
    computation: Arc<Computation>,
    /// In the order in which they were first named.
    members: Vec<Member>,
    /// By the names that they came with, which spares a crowd the search.
    indices: HashMap<String, usize>,
}

#[derive(Clone, Debug)]
struct Member {
    character: Character,
    /// What the others see in place of its dominant emotion.
    mask: Option<Shown>,
    /// What the others were last told that it shows.
    reported: Option<(Emotion, Cause)>,
}

/// Something that one character does or shows.
struct Happening<'a> {
    trigger: &'a Trigger,
    performer: &'a str,
    intensity: f64,
    elicitor: &'a str,
    /// They come before each character's own.
    rules: &'a [Rule],
    echoes: u8,
}

impl Alma {
    /// Carries out a computation, a definition or an input. A script is its caller's to time, with [`Alma::play`].
    pub fn apply(&mut self, body: &Body) {
        match body {
            Body::Computation(computation) => {
                self.computation = Arc::new(Computation::clone(computation));
                self.members.iter_mut().for_each(|it| it.character.set_computation(self.computation.clone()));
            }
            Body::Definition(profiles) => profiles.iter().for_each(|profile| self.define(profile.clone())),
            Body::Input(input) => self.appraise(input, &[]),
            Body::Script(_) | Body::Output(_) => {}
        }
    }

    /// Carries out one item of a script.
    pub fn play(&mut self, item: &Item) {
        item.input.iter().for_each(|input| self.appraise(input, &item.rules));
        item.reset.iter().for_each(|name| self.admit(name).map_or((), Character::reset));
    }

    /// Replaces any character of that name, feelings and all.
    pub fn define(&mut self, profile: Profile) {
        let computation = self.computation.clone();
        if let Some(index) = self.index_or_new(&profile.name) {
            let member = &mut self.members[index];
            (member.character, member.reported) = (Character::new(profile, computation), None);
        }
    }

    /// Acts at once. `rules` come before the characters' own.
    pub fn appraise(&mut self, input: &Input, rules: &[Rule]) {
        let Input { intensity, elicitor, .. } = input;
        let Some(index) = self.index_or_new(&input.character) else { return };
        let character = &mut self.members[index].character;
        match &input.signal {
            Signal::Tag(tag) => character.infer(&[character.profile().basic[*tag as usize]], *intensity, elicitor, 0),
            Signal::Conditions(conditions) => character.infer(conditions, *intensity, elicitor, 0),
            Signal::Physical(point) => character.feel_physically(*point, *intensity),
            Signal::Social { trigger: Trigger::Act(act), .. }
                if self.computation.unused_acts.iter().any(|unused| unused.eq_ignore_ascii_case(act)) => {}
            Signal::Social { trigger, addressees, listeners } => {
                let performer = &character.profile().name.clone();
                let happening = Happening { trigger, performer, intensity: *intensity, elicitor, rules, echoes: 0 };
                happening.strike(character, Viewpoint::Performer);
                let addressed =
                    if matches!(trigger, Trigger::Act(_)) { Viewpoint::Addressee } else { Viewpoint::Listener };
                for (names, viewpoint) in [(addressees, addressed), (listeners, Viewpoint::Listener)] {
                    for name in names {
                        self.character_mut(name).into_iter().for_each(|other| happening.strike(other, viewpoint));
                    }
                }
            }
        }
    }

    /// One step of [`TICK_MS`](crate::TICK_MS): emotions decay, moods move, and then displays are appraised.
    pub fn tick(&mut self) {
        self.members.iter_mut().for_each(|member| member.character.tick());
        self.members.iter_mut().for_each(|member| appraise_itself(&mut member.character));
        // All are taken first, so that the order of the characters does not matter.
        let news: Vec<_> = self.members.iter_mut().map(Member::news).collect();
        for (index, (emotion, intensity, echoes)) in news.into_iter().enumerate().filter_map(|(i, it)| Some((i, it?))) {
            let performer = &self.members[index].character.profile().name.clone();
            let (trigger, elicitor) = (&Trigger::Emotion(emotion), &format!("{performer} shows {emotion}"));
            let happening = Happening { trigger, performer, intensity, elicitor, rules: &[], echoes: echoes + 1 };
            for (_, other) in self.members.iter_mut().enumerate().filter(|(other, _)| *other != index) {
                happening.strike(&mut other.character, Viewpoint::Listener);
            }
        }
    }

    /// Makes a character show `mask` whatever it feels, or with `None` what it feels again.
    pub fn set_mask(&mut self, name: &str, mask: Option<Shown>) {
        if let Some(index) = if mask.is_some() { self.index_or_new(name) } else { self.index(name) } {
            let member = &mut self.members[index];
            member.mask = mask;
            member.reported.take_if(|(_, cause)| *cause == Cause::default());
        }
    }

    /// What a character's face and body should tell.
    pub fn shown(&self, name: &str) -> Shown {
        self.index(name).map_or_else(Shown::default, |index| self.members[index].shown())
    }

    pub fn characters(&self) -> impl Iterator<Item = &Character> {
        self.members.iter().map(|member| &member.character)
    }

    pub fn character(&self, name: &str) -> Option<&Character> {
        self.index(name).map(|index| &self.members[index].character)
    }

    pub fn character_mut(&mut self, name: &str) -> Option<&mut Character> {
        self.index(name).map(|index| &mut self.members[index].character)
    }

    /// The character of that name, which is given the default profile if it has none.
    /// `None` once there are [`limits::FEELING_CHARACTERS`] others.
    pub fn admit(&mut self, name: &str) -> Option<&mut Character> {
        self.index_or_new(name).map(|index| &mut self.members[index].character)
    }

    /// Forgets what a character feels, and the character too unless it has a profile of its own.
    pub fn dismiss(&mut self, name: &str) {
        let Some(index) = self.index(name) else { return };
        let member = &mut self.members[index];
        member.character.reset();
        member.mask = None;
        if *member.character.profile() == Profile::new(&member.character.profile().name) {
            self.members.remove(index);
            self.indices.retain(|_, other| *other != index);
            self.indices.values_mut().filter(|other| **other > index).for_each(|other| *other -= 1);
        }
    }

    pub fn output(&self) -> Output {
        Output { time_ms: None, characters: self.characters().map(Character::report).collect() }
    }

    fn index(&self, name: &str) -> Option<usize> {
        let exact = self.indices.get(name).copied().filter(|&at| self.members[at].character.profile().name == name);
        exact.or_else(|| find_name(name, self.characters().map(|character| &*character.profile().name)))
    }

    fn index_or_new(&mut self, name: &str) -> Option<usize> {
        self.index(name).or_else(|| {
            let index = Some(self.members.len()).filter(|&count| count < limits::FEELING_CHARACTERS)?;
            let character = Character::new(Profile::new(name), self.computation.clone());
            self.members.push(Member { character, mask: None, reported: None });
            self.indices.insert(name.into(), index);
            Some(index)
        })
    }
}

impl Member {
    fn shown(&self) -> Shown {
        let emotion = self.character.dominant().map(|it| (it.emotion, it.intensity));
        match self.mask {
            Some(mask) => Shown { mood: mask.mood.or(Some(self.character.mood())), ..mask },
            None => Shown { emotion, mood: Some(self.character.mood()) },
        }
    }

    /// The emotion that it shows, its intensity and its echoes, unless the others have been told of it.
    fn news(&mut self) -> Option<(Emotion, f64, u8)> {
        let (emotion, intensity) = self.shown().emotion?;
        let cause =
            self.character.dominant().filter(|_| self.mask.is_none()).map_or_else(Cause::default, |it| it.cause);
        let is_new = self.reported.replace((emotion, cause)) != Some((emotion, cause));
        (is_new && cause.echoes < MOST_ECHOES).then_some((emotion, intensity, cause.echoes))
    }
}

impl Happening<'_> {
    /// A rule that names the performer comes before one for anyone, and of equals the last one written counts.
    fn strike(&self, character: &mut Character, viewpoint: Viewpoint) {
        let fits = |rule: &&Rule| {
            let is_triggered = match (&rule.trigger, self.trigger) {
                (Trigger::Act(own), Trigger::Act(act)) => own.eq_ignore_ascii_case(act),
                (own, trigger) => own == trigger,
            };
            let is_by = |name: &str| find_name(name, [self.performer]).is_some();
            rule.viewpoint == viewpoint && is_triggered && rule.performer.as_deref().is_none_or(is_by)
        };
        let best = |rules: &[Rule]| {
            rules.iter().filter(fits).max_by_key(|rule| rule.performer.is_some()).map(|rule| rule.conditions.clone())
        };
        if let Some(conditions) = best(self.rules).or_else(|| best(&character.profile().rules)) {
            character.infer(&conditions, self.intensity, self.elicitor, self.echoes);
        }
    }
}

/// Takes a strong dominant emotion, and the mood, as its own displays. A mood's intensity is its share of the longest.
fn appraise_itself(character: &mut Character) {
    if !character.profile().appraises_itself {
        return;
    }
    let least = character.profile().temperament.max_baseline;
    let emotion = character.dominant().filter(|it| it.intensity > least);
    let share = |mood: Pad| (crate::mood::dot(mood, mood) / 3.0).sqrt();
    let mood = (Trigger::Mood(Mood::of(character.mood())), share(character.mood()), "own mood");
    let emotion = emotion.map(|it| (Trigger::Emotion(it.emotion), it.intensity, "own emotion"));
    for (trigger, intensity, elicitor) in emotion.into_iter().chain([mood]) {
        let happening = Happening { trigger: &trigger, performer: "", intensity, elicitor, rules: &[], echoes: 0 };
        happening.strike(character, Viewpoint::Performer);
    }
}
