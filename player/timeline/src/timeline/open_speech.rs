//! One open speech: the pieces that have come, and where each lies on the stage clock.

use std::collections::VecDeque;
use std::sync::Arc;

use pml_messages::{Accompaniment, Action, Mark, Piece, Point, Speech, Word};
use pml_schema::limits;

use super::ROUNDING_MS;
use super::activity::{AFTER_MS, Activity, SpeechSpans};
use super::drift::Drift;
use crate::Wording;

/// The mixer gets a piece when the one so many before it begins, for it holds only so many sounds.
const PIECES_AHEAD: usize = 128;

/// A speech has run dry when its next piece is this late.
const DRY_MS: f64 = 700.0;
/// Pieces are remembered for this long after their time, for the sake of timings that come late.
const KEPT_MS: f64 = 30_000.0;
/// Drift is made up for in what a silence has over this length, which it may halve or make half as long again.
const SHORTEST_SILENCE_MS: f64 = 150.0;
/// In streamed sound, a subtitle stays for this long after its last word at most.
const SUBTITLE_STAYS_MS: f64 = 2000.0;

struct Placement {
    position_ms: f64,
    start_ms: f64,
    /// On the stage clock. It is that of the sound, but for drift.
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
    pub wordings: Vec<Wording>,
    /// When the character speaks again after a rest.
    pub resumptions: Vec<f64>,
}

#[derive(Default)]
pub(super) struct OpenSpeech {
    /// On the stage clock, once it is known.
    pub begin_ms: Option<f64>,
    pub has_all: bool,
    /// Pieces that wait for the begin.
    waiting: VecDeque<Piece>,
    /// The recent ones, and those to come.
    placements: VecDeque<Placement>,
    /// The position up to which pieces are placed.
    reach_ms: f64,
    /// After the last placed piece.
    pause_ms: f64,
    /// Present for streamed sound, which may be silent and may go on without end.
    sound: Option<(SpeechSpans, Drift)>,
    text: String,
    words: Vec<Word>,
    /// How many words, and how many bytes of text, came before those.
    forgotten: (usize, usize),
    /// When the last placed word ends.
    said_until_ms: Option<f64>,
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
        let from = self.forgotten.1;
        self.words
            .extend(piece.words.drain(..).map(|it| Word { span: it.span.start - from..it.span.end - from, ..it }));
        if piece.cushion_ms > 0 {
            self.sound.get_or_insert_default();
        }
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
        self.placements.back().map(|it| it.start_ms + it.dur_ms + self.pause_ms)
    }

    pub fn is_sound(&self) -> bool {
        self.sound.is_some()
    }

    pub fn activity(&self, time_ms: f64) -> Activity {
        // For longer than a pause between two sentences.
        let is_dry =
            !self.has_all && self.waiting.is_empty() && self.next_piece_ms().is_none_or(|ms| time_ms > ms + DRY_MS);
        match &self.sound {
            // A sender that stops in a silence has said all that it had to.
            Some((spans, _)) if !is_dry || spans.quiet_ms > AFTER_MS => spans.activity(time_ms),
            _ if is_dry => Activity::Waiting,
            _ => Activity::Speaking,
        }
    }

    pub fn delay(&mut self, by_ms: f64) {
        self.begin_ms = self.begin_ms.map(|begin_ms| begin_ms + by_ms);
        self.said_until_ms = self.said_until_ms.map(|until_ms| until_ms + by_ms);
        self.placements.iter_mut().for_each(|placement| placement.start_ms += by_ms);
        if let Some((spans, _)) = &mut self.sound {
            spans.delay(by_ms);
        }
    }

    /// When the sound that is placed ends.
    pub fn end_ms(&self) -> Option<f64> {
        self.placements.back().map(|it| it.start_ms + it.dur_ms).or(self.begin_ms)
    }

    pub fn is_over(&self, time_ms: f64) -> bool {
        self.has_all && self.end_ms().is_some_and(|end_ms| end_ms <= time_ms)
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
            let mut dur_ms = piece.dur_ms;
            if let (Some((spans, drift)), Some(voiced)) = (&mut self.sound, &piece.voiced) {
                placed.resumptions.extend(spans.add(voiced, start_ms));
                if start_ms > due_ms {
                    drift.note_dry_spell(piece.cushion_ms.into());
                }
                drift.note_arrival(self.reach_ms, start_ms, now_ms);
                let room_ms = (spans.quiet_ms - SHORTEST_SILENCE_MS).min(dur_ms).max(0.0) / 2.0;
                dur_ms -= drift.surplus_ms(self.reach_ms, start_ms).clamp(-room_ms, room_ms);
            }
            placed.sounds.extend(piece.voiced.map(|it| (handed_ms, start_ms, piece.dur_ms.ceil() as u32, it)));
            self.placements.push_back(Placement { position_ms: self.reach_ms, start_ms, dur_ms });
            self.pause_ms = piece.pause_ms.into();
            self.reach_ms += piece.dur_ms + self.pause_ms;
        }
        if self.begin_ms.is_some() {
            self.place_words(&mut placed);
            self.forget_before(now_ms - KEPT_MS);
        }
        placed
    }

    /// Of streamed sound only what is recent is kept, and as much text as a speech may have.
    fn forget_before(&mut self, time_ms: f64) {
        let Some((spans, _)) = &mut self.sound else { return };
        spans.forget_before(time_ms);
        self.placements.drain(..self.placements.partition_point(|it| it.start_ms < time_ms).saturating_sub(1));
        let position_ms = self.placements.front().map_or(0.0, |first| first.position_ms);
        let count = self.words[..self.placed.0].partition_point(|word| f64::from(word.begin_ms) < position_ms);
        if count < 2 {
            return;
        }
        let surplus = self.text.char_indices().nth_back(limits::SPEECH_CHARACTERS).map_or(0, |(at, _)| at);
        let head = &self.text[..surplus.min(self.words[count - 1].span.start)];
        let bytes = head.rfind(' ').filter(|space| head.len() - space < 100).map_or(head.len(), |space| space + 1);
        self.text.drain(..bytes);
        self.words.drain(..count - 1);
        for word in &mut self.words {
            word.span = word.span.start - bytes..word.span.end - bytes;
        }
        self.placed = (self.placed.0 - (count - 1), self.placed.1 - bytes);
        self.forgotten = (self.forgotten.0 + count - 1, self.forgotten.1 + bytes);
    }

    /// Places what is timed to the sound, as far as the sound goes.
    fn place_words(&mut self, placed: &mut Placed) {
        let reach_ms = if self.has_all { f64::INFINITY } else { self.reach_ms };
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

        let count = self.placed.0 + self.words[self.placed.0..].partition_point(|word| is_reached(word.begin_ms));
        let mut from_ms = placed.sounds.first().map(|sound| sound.1);
        loop {
            // A long silence parts two subtitles.
            let is_apart = |[last, next]: &[Word; 2]| {
                self.is_sound() && f64::from(next.begin_ms) > f64::from(last.end_ms) + SUBTITLE_STAYS_MS
            };
            let gap = self.words[self.placed.0..count].array_windows().position(is_apart);
            self.place_wording(gap.map_or(count, |index| self.placed.0 + index + 1), from_ms.take(), placed);
            if gap.is_none() {
                return;
            }
        }
    }

    /// Places the words before the one at `count`, with their text. `from_ms` is when their new sound begins.
    fn place_wording(&mut self, count: usize, from_ms: Option<f64>, placed: &mut Placed) {
        let (first, from) = self.placed;
        let before = |next: &Word| self.text[..next.span.start].rfind(' ').unwrap_or(0);
        let least = self.words[..count].last().map_or(0, |last| last.span.end).max(from);
        let to = self.words.get(count).map_or(self.text.len(), |next| before(next).max(least).min(next.span.start));
        self.placed = (count, to);
        let mut words = Vec::new();
        for (number, word) in ((self.forgotten.0 + first) as u32 + 1..).zip(&self.words[first..count]) {
            let (begin_ms, text) = (self.time_ms(word.begin_ms), self.text[word.span.clone()].into());
            placed.points.push((begin_ms, Point::Word { number, text }));
            let end_ms = begin_ms + f64::from(word.end_ms - word.begin_ms);
            let span = word.span.start.saturating_sub(from)..word.span.end.saturating_sub(from);
            words.push((span, begin_ms..end_ms, word.boundary));
        }
        let (end_ms, first_ms) = (self.end_ms().unwrap_or(0.0), words.first().map(|word| word.1.start));
        let mut showing =
            from_ms.or(first_ms).unwrap_or(end_ms)..end_ms + if self.has_all { 0.0 } else { self.pause_ms };
        if self.is_sound() {
            if let Some(first_ms) = first_ms
                && first_ms > self.said_until_ms.or(self.begin_ms).unwrap_or(0.0) + SUBTITLE_STAYS_MS
            {
                showing.start = first_ms;
            }
            self.said_until_ms = words.last().map(|word| word.1.end).or(self.said_until_ms);
            showing.end = showing.end.min(self.said_until_ms.unwrap_or(f64::MIN) + SUBTITLE_STAYS_MS);
        }
        if showing.start <= showing.end {
            placed.wordings.push(Wording { text: self.text[from..to].into(), words, showing });
        }
    }

    fn placement(&self, position_ms: u32) -> Placement {
        let count = self.placements.partition_point(|it| it.position_ms <= position_ms.into());
        let nothing = Placement { position_ms: 0.0, start_ms: self.begin_ms.unwrap_or(0.0), dur_ms: 0.0 };
        self.placements.get(count.saturating_sub(1)).map_or(nothing, |it| Placement { ..*it })
    }

    fn time_ms(&self, position_ms: u32) -> f64 {
        let placement = self.placement(position_ms);
        placement.start_ms + (f64::from(position_ms) - placement.position_ms).min(placement.dur_ms)
    }

    /// The words heard by `time_ms`, and the position reached.
    pub fn heard(&self, time_ms: f64) -> (&str, u32) {
        let count = self.placements.partition_point(|it| it.start_ms <= time_ms);
        let Some(last) = self.placements.range(..count).last() else { return ("", 0) };
        let limit_ms = self.placements.get(count).map_or(self.reach_ms - self.pause_ms, |next| next.position_ms);
        let position_ms = (last.position_ms + time_ms - last.start_ms).min(limit_ms).round() as u32;
        // The last words may be timed beyond the sound.
        let heard_ms = if self.is_over(time_ms) { u32::MAX } else { position_ms };
        (super::run::heard(&self.text, &self.words, heard_ms, u32::MAX), position_ms)
    }
}
