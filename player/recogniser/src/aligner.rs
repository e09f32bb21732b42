//! Aligns a transcript with a stream while both grow. Either may be ahead of the other.

use std::collections::VecDeque;
use std::ops::Range;

use crate::align::{Fit, Place, search};
use crate::{Estimate, Phoneme, Word};

/// A word has begun once the path has gone on from its start for so many frames.
const SURE_FRAMES: usize = 12;
/// The search starts at a word that lies so many frames back, so that it can still mend a wrong turn after that.
const HINDSIGHT_FRAMES: usize = 150;
/// One search takes at most so many frames, and words up to so many phonemes.
const SEARCH_FRAMES: usize = 600;
const SEARCH_PHONEMES: usize = 150;
/// Sound waits so many frames for its text, and silences are cut to so many.
const WAITING_FRAMES: usize = 6000;
const SILENCE_FRAMES: usize = 30;

/// What one update has found. Frames and words count from the start of the stream.
#[derive(Debug, Default)]
pub struct Alignment {
    /// The frames of each further word that has begun, in order. The last may not have ended, and one that was not
    /// spoken has none.
    pub words: Vec<Range<u64>>,
    /// The recent frames that lie in a word, in order, each with its phoneme.
    pub phonemes: Vec<(u64, Phoneme)>,
}

#[derive(Clone, Default)]
pub struct Aligner {
    /// From where the search starts, each with its number.
    frames: VecDeque<(u64, Estimate)>,
    words: VecDeque<Word>,
    /// The number of the next frame, and how many silent ones came right before it.
    next_frame: u64,
    silent_frames: usize,
    /// How many words lie before the search, and how many have been reported.
    passed: usize,
    reported: usize,
    /// Where the last reported word begins.
    reported_frame: u64,
}

impl Aligner {
    /// A word has at least one phoneme.
    pub fn add_word(&mut self, word: Word) {
        self.words.push_back(word);
    }

    pub fn add_frames(&mut self, settled: &[Estimate]) {
        // Room for all that may wait and for a search more, so that a stream's memory is the same from its start.
        self.frames.reserve_exact((WAITING_FRAMES + SEARCH_FRAMES).saturating_sub(self.frames.len()));
        for estimate in settled {
            self.silent_frames = if estimate.is_speech() { 0 } else { self.silent_frames.saturating_add(1) };
            if self.silent_frames <= SILENCE_FRAMES {
                self.frames.push_back((self.next_frame, *estimate));
            }
            self.next_frame += 1;
        }
        if self.words.is_empty() {
            self.frames.drain(..self.frames.len().saturating_sub(WAITING_FRAMES));
        }
    }

    /// How many words have yet to begin.
    pub fn words_ahead(&self) -> usize {
        self.passed + self.words.len() - self.reported
    }

    /// `guesses` are the frames after the settled ones. With `has_all`, the words that are left count as unspoken.
    pub fn update(&mut self, guesses: &[Estimate], has_all: bool) -> Alignment {
        let mut alignment = Alignment::default();
        while !self.words.is_empty() {
            let is_newest = self.frames.len() <= SEARCH_FRAMES;
            let newest =
                (self.next_frame..).zip(guesses.iter().copied()).take(if is_newest { guesses.len() } else { 0 });
            let (numbers, estimates): (Vec<u64>, Vec<Estimate>) =
                self.frames.iter().copied().take(SEARCH_FRAMES).chain(newest).unzip();
            let mut phonemes = 0;
            let room = SEARCH_PHONEMES.min(estimates.len() / 3 + 10);
            let fits = |word: &&Word| {
                phonemes += word.phonemes.len();
                phonemes - word.phonemes.len() < room
            };
            let count = self.words.iter().take_while(fits).count();
            let Some(path) = search(&self.words.make_contiguous()[..count], &estimates, Fit::Prefix) else { break };
            // What lies near the end of a search that stops short is looked at again.
            let unsure_frames = if !is_newest {
                HINDSIGHT_FRAMES
            } else if has_all {
                0
            } else {
                SURE_FRAMES
            };
            self.report(&path, &numbers, unsure_frames, &mut alignment);
            let known = alignment.phonemes.partition_point(|it| it.0 < numbers[0]);
            alignment.phonemes.truncate(known);
            let spoken = |(it, &at): (&Place, &u64)| it.phoneme.map(|index| (at, self.words[it.word].phonemes[index]));
            alignment.phonemes.extend(path.iter().zip(&numbers).filter_map(spoken));
            if !self.advance(&path) || is_newest {
                break;
            }
        }
        if has_all {
            let end = self.next_frame + guesses.len() as u64;
            alignment.words.extend(std::iter::repeat_n(end..end, self.words_ahead()));
            self.reported = self.passed + self.words.len();
        }
        alignment
    }

    fn report(&mut self, path: &[Place], numbers: &[u64], unsure_frames: usize, alignment: &mut Alignment) {
        while self.words_ahead() > 0 {
            let word = self.reported - self.passed;
            let first = path.partition_point(|it| it.word < word || it.word == word && it.phoneme.is_none());
            if first + unsure_frames >= path.len() {
                break;
            }
            let frames = path[first..].partition_point(|it| it.word == word);
            self.reported_frame = self.reported_frame.max(numbers[first]);
            let end = if frames == 0 { 0 } else { numbers[first + frames - 1] + 1 };
            alignment.words.push(self.reported_frame..end.max(self.reported_frame));
            self.reported += 1;
        }
    }

    /// Moves the start of the search on as far as is safe, and says whether it has moved.
    fn advance(&mut self, path: &[Place]) -> bool {
        let old = path.len().saturating_sub(HINDSIGHT_FRAMES).min(self.frames.len());
        let word = path[old].word.min(self.reported - self.passed);
        let mut frames = path.partition_point(|it| it.word < word).min(old);
        // Sound after the last word waits for more text. Other sound that fills a whole search is given up.
        if word == 0 && path.len() >= SEARCH_FRAMES {
            frames = old;
        }
        self.words.drain(..word);
        self.frames.drain(..frames);
        self.passed += word;
        frames > 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::align::words;

    const TEXT: &str = "m ay, b r ah dh er, s ao, dh ah, b l uw, sh ih p";
    const SOUND: &str = "sil m ay b r ah dh er sil s ao dh ah b l uw sh ih p sil";
    const BEGINS: [u64; 6] = [6, 18, 54, 66, 78, 96];

    /// The first frame of each word, and the frames that had come when it was reported. The text comes after
    /// `text_frame` frames.
    fn follow(text: &str, sound: &[Estimate], text_frame: usize) -> Vec<(u64, usize)> {
        let (mut aligner, mut found) = (Aligner::default(), Vec::new());
        for (count, frames) in (0..).step_by(2).zip(sound.chunks(2)) {
            if count == text_frame {
                words(text).into_iter().for_each(|word| aligner.add_word(word));
            }
            aligner.add_frames(frames);
            found.extend(aligner.update(&[], count + 2 >= sound.len()).words.iter().map(|it| (it.start, count + 2)));
            assert!(aligner.frames.len() <= WAITING_FRAMES);
        }
        found
    }

    fn begins(found: &[(u64, usize)]) -> Vec<u64> {
        found.iter().map(|it| it.0).collect()
    }

    #[test]
    fn each_word_is_reported_soon_after_it_begins() {
        let found = follow(TEXT, &Estimate::saying(SOUND), 0);
        assert_eq!(begins(&found), BEGINS);
        assert!(found.iter().all(|&(begin, count)| count <= begin as usize + SURE_FRAMES + 2), "{found:?}");
    }

    #[test]
    fn a_text_that_comes_long_after_its_sound_gets_the_same_times() {
        let (text, sound) = ([TEXT; 30].join(", "), Estimate::saying(&[SOUND; 30].join(" ")));
        let expected: Vec<u64> = (0..30).flat_map(|round| BEGINS.map(|it| it + 120 * round)).collect();
        for text_frame in [0, 1000, sound.len() - 2] {
            assert_eq!(begins(&follow(&text, &sound, text_frame)), expected, "{text_frame}");
        }
    }

    #[test]
    fn words_that_only_the_text_or_only_the_sound_has_do_not_shift_the_others() {
        let longer = TEXT.replace("s ao", "k w iy n, s ao") + ", t uw, f ao r";
        assert_eq!(begins(&follow(&longer, &Estimate::saying(SOUND), 0))[3..], [54, 66, 78, 96, 120, 120]);
        assert_eq!(begins(&follow(&TEXT.replace("s ao, ", ""), &Estimate::saying(SOUND), 0)), [6, 18, 66, 78, 96]);
    }

    #[test]
    fn neither_a_long_silence_nor_speech_without_text_piles_up() {
        let sound = [vec![Estimate::SILENCE; 20_000], Estimate::saying(SOUND), vec![Estimate::of("k"); 8000]].concat();
        assert_eq!(begins(&follow(TEXT, &sound, 0)), BEGINS.map(|it| it + 20_000));
    }
}
