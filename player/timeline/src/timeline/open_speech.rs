//! One open speech: the pieces that have come, and where each lies on the stage clock.

use std::collections::VecDeque;
use std::sync::Arc;

use pml_messages::{Accompaniment, Action, Mark, Piece, Point, Speech, Word};

use super::ROUNDING_MS;
use crate::Wording;

/// The mixer gets a piece when the one so many before it begins, for it holds only so many sounds.
const PIECES_AHEAD: usize = 128;

/// A speech has run dry when its next piece is this late.
const DRY_MS: f64 = 700.0;

struct Placement {
    position_ms: f64,
    start_ms: f64,
    dur_ms: f64,
}

/// What has just found its place. Times are on the stage clock.
#[derive(Default)]
pub(super) struct Placed {
    /// When to hand each over, when it begins, and how long it lasts.
    pub sounds: Vec<(f64, f64, u32, Arc<Speech>)>,
    pub gestures: Vec<(f64, Accompaniment)>,
    pub effects: Vec<(f64, Action)>,
    pub points: Vec<(f64, Point)>,
    pub wording: Option<Wording>,
}

#[derive(Default)]
pub(super) struct OpenSpeech {
    /// On the stage clock, once it is known.
    pub begin_ms: Option<f64>,
    pub has_all: bool,
    /// Pieces that wait for the begin.
    waiting: VecDeque<Piece>,
    placements: Vec<Placement>,
    /// After the last placed piece.
    pause_ms: f64,
    text: String,
    words: Vec<Word>,
    /// How many of the words, and how many bytes of the text, are placed.
    placed: (usize, usize),
    marks: VecDeque<Mark>,
    gestures: Vec<Accompaniment>,
    effects: VecDeque<Action>,
}

impl OpenSpeech {
    pub fn push(&mut self, mut piece: Piece) {
        self.has_all |= piece.is_last;
        self.text.push_str(&piece.text);
        self.words.append(&mut piece.words);
        self.marks.extend(piece.marks.drain(..));
        self.gestures.append(&mut piece.gestures);
        self.effects.extend(piece.effects.drain(..));
        if piece.voiced.is_some() {
            self.waiting.push_back(piece);
        }
    }

    /// Before its begin is known: how soon it could begin, unless it has nothing to begin with.
    pub(crate) fn soonest_ms(&self) -> Option<u32> {
        match self.waiting.front() {
            _ if self.has_all => Some(0),
            piece => piece.map(|piece| piece.cushion_ms),
        }
    }

    /// Before its begin is known: how long all that has come would last.
    pub(crate) fn waiting_ms(&self) -> f64 {
        let all_ms: f64 = self.waiting.iter().map(|piece| piece.dur_ms + f64::from(piece.pause_ms)).sum();
        all_ms - self.waiting.back().map_or(0.0, |piece| piece.pause_ms.into())
    }

    /// When the next piece is due, after the pause that follows the last one.
    pub fn next_piece_ms(&self) -> Option<f64> {
        self.placements.last().map(|it| it.start_ms + it.dur_ms + self.pause_ms)
    }

    /// Whether it waits for its first words, or has run dry for longer than a pause between two sentences.
    pub fn is_waiting(&self, time_ms: f64) -> bool {
        !self.has_all && self.waiting.is_empty() && self.next_piece_ms().is_none_or(|ms| time_ms > ms + DRY_MS)
    }

    pub fn delay(&mut self, by_ms: f64) {
        self.begin_ms = self.begin_ms.map(|begin_ms| begin_ms + by_ms);
        self.placements.iter_mut().for_each(|placement| placement.start_ms += by_ms);
    }

    /// When the sound that is placed ends.
    pub fn end_ms(&self) -> Option<f64> {
        self.placements.last().map(|it| it.start_ms + it.dur_ms).or(self.begin_ms)
    }

    /// Puts each waiting piece right after the one before it, or after a dry spell as soon as it can sound.
    pub fn place(&mut self, now_ms: f64) -> Placed {
        let mut placed = Placed::default();
        while let (Some(end_ms), Some(piece)) = (self.end_ms(), self.begin_ms.and_then(|_| self.waiting.pop_front())) {
            let due_ms = end_ms + self.pause_ms;
            let start_ms = if due_ms + ROUNDING_MS >= now_ms { due_ms } else { now_ms + f64::from(piece.cushion_ms) };
            let start_ms = if piece.lead_ms > 0 { start_ms.max(now_ms + f64::from(piece.lead_ms)) } else { start_ms };
            let ahead = self.placements.len().checked_sub(PIECES_AHEAD).map(|index| self.placements[index].start_ms);
            let handed_ms = ahead.unwrap_or(now_ms).max(now_ms);
            placed.sounds.extend(piece.voiced.map(|it| (handed_ms, start_ms, piece.dur_ms.ceil() as u32, it)));
            self.placements.push(Placement { position_ms: self.reach_ms(), start_ms, dur_ms: piece.dur_ms });
            self.pause_ms = piece.pause_ms.into();
        }
        if self.begin_ms.is_some() {
            self.place_words(&mut placed);
        }
        placed
    }

    /// Places what is timed to the sound, as far as the sound goes.
    fn place_words(&mut self, placed: &mut Placed) {
        let reach_ms = if self.has_all { f64::INFINITY } else { self.reach_ms() };
        let is_reached = |position_ms: u32| f64::from(position_ms) < reach_ms;
        while let Some(mark) = self.marks.pop_front_if(|mark| is_reached(mark.time_ms)) {
            placed.points.push((self.time_ms(mark.time_ms), Point::Mark(mark.id)));
        }
        while let Some(effect) = self.effects.pop_front_if(|effect| is_reached(effect.begin_ms)) {
            placed.effects.push((self.time_ms(effect.begin_ms), effect));
        }
        let stroke_ms = |it: &Accompaniment| it.begin_ms + it.animation.phases.stroke;
        let reached: Vec<_> = self.gestures.extract_if(.., |it| is_reached(stroke_ms(it))).collect();
        for gesture in reached {
            let Placement { position_ms, start_ms, .. } = self.placement(stroke_ms(&gesture));
            placed.gestures.push((start_ms - position_ms + f64::from(gesture.begin_ms), gesture));
        }

        let (first, from) = self.placed;
        let count = first + self.words[first..].partition_point(|word| is_reached(word.begin_ms));
        let before = |next: &Word| self.text[..next.span.start].rfind(' ').unwrap_or(0);
        let least = self.words[..count].last().map_or(0, |last| last.span.end).max(from);
        let to = self.words.get(count).map_or(self.text.len(), |next| before(next).max(least).min(next.span.start));
        self.placed = (count, to);
        let mut words = Vec::new();
        for (number, word) in (first as u32 + 1..).zip(&self.words[first..count]) {
            let (begin_ms, text) = (self.time_ms(word.begin_ms), self.text[word.span.clone()].into());
            placed.points.push((begin_ms, Point::Word { number, text }));
            let end_ms = begin_ms + f64::from(word.end_ms - word.begin_ms);
            let span = word.span.start.saturating_sub(from)..word.span.end.saturating_sub(from);
            words.push((span, begin_ms..end_ms, word.boundary));
        }
        let end_ms = self.end_ms().unwrap_or(0.0);
        let from_ms = placed.sounds.first().map(|sound| sound.1).or(words.first().map(|word| word.1.start));
        let showing = from_ms.unwrap_or(end_ms)..end_ms + if self.has_all { 0.0 } else { self.pause_ms };
        placed.wording = Some(Wording { text: self.text[from..to].into(), words, showing });
    }

    /// The position up to which pieces are placed.
    fn reach_ms(&self) -> f64 {
        self.placements.last().map_or(0.0, |it| it.position_ms + it.dur_ms + self.pause_ms)
    }

    fn placement(&self, position_ms: u32) -> Placement {
        let count = self.placements.partition_point(|it| it.position_ms <= position_ms.into());
        let nothing = Placement { position_ms: 0.0, start_ms: self.begin_ms.unwrap_or(0.0), dur_ms: 0.0 };
        self.placements[..count].last().map_or(nothing, |it| Placement { ..*it })
    }

    fn time_ms(&self, position_ms: u32) -> f64 {
        let placement = self.placement(position_ms);
        placement.start_ms + (f64::from(position_ms) - placement.position_ms).min(placement.dur_ms)
    }

    /// The words heard by `time_ms`, and the position reached.
    pub fn heard(&self, time_ms: f64) -> (&str, u32) {
        let count = self.placements.partition_point(|it| it.start_ms <= time_ms);
        let Some(last) = self.placements[..count].last() else { return ("", 0) };
        let limit_ms = self.placements.get(count).map_or(last.position_ms + last.dur_ms, |next| next.position_ms);
        let position_ms = (last.position_ms + time_ms - last.start_ms).min(limit_ms).round() as u32;
        (super::run::heard(&self.text, &self.words, position_ms, u32::MAX), position_ms)
    }
}
