//! Finds the syllables of a speech that has no words: the peaks of loudness where its voice has a pitch.

use std::collections::VecDeque;

use pml_gesticon::Syllable;
use pml_messages::Phoneme;
use pml_speech::SILENCE;
use pml_tone::Tone;

const FRAME_MS: u64 = 10;
/// In decibels: by how much a syllable stands above the dips on both sides, and within how much of its peak its vowel is.
const DIP: f32 = 3.0;
const VOWEL: f32 = 4.0;
/// The frames of a vowel, at least, and of a syllable, at most.
const LEAST_FRAMES: usize = 3;
const MOST_FRAMES: usize = 100;
/// What has no pitch, or is no speech.
const UNVOICED: Tone = Tone { hertz: 0.0, decibels: -100.0 };

#[derive(Default)]
pub(crate) struct SyllableFinder {
    /// In order. The pause after the last grows as more is heard.
    pub found: Vec<Syllable>,
    /// The samples from the next frame on, and the count of those before them.
    samples: VecDeque<f32>,
    passed: u64,
    frames: u64,
    /// The phonemes from the next frame on, each with its end.
    phonemes: VecDeque<(u32, Phoneme)>,
    end_ms: u32,
    /// Since the last dip.
    rise: Vec<Frame>,
}

#[derive(Clone, Copy)]
struct Frame {
    time_ms: u32,
    tone: Tone,
    is_stressed: bool,
}

impl SyllableFinder {
    /// Of a whole sound.
    pub fn find(samples: &[f32], rate: u32, phonemes: &[Phoneme]) -> Vec<Syllable> {
        let mut finder = SyllableFinder::default();
        finder.hear(samples, rate, phonemes);
        finder.finish();
        finder.found
    }

    /// Takes more of the sound, with its phonemes. Where those are silence there is no syllable, whatever sounds.
    pub fn hear(&mut self, samples: &[f32], rate: u32, phonemes: &[Phoneme]) {
        for phoneme in phonemes {
            self.end_ms = self.end_ms.saturating_add(phoneme.dur_ms);
            self.phonemes.push_back((self.end_ms, phoneme.clone()));
        }
        let window = Tone::window(rate);
        for part in samples.chunks(window) {
            self.samples.extend(part);
            while self.samples.len() >= window {
                self.measure(rate);
            }
        }
    }

    /// The sound has ended.
    pub fn finish(&mut self) {
        self.take(Frame { time_ms: self.end_ms, tone: UNVOICED, is_stressed: false });
        if let Some(last) = self.found.last_mut() {
            last.pause_ms = u32::MAX;
        }
    }

    fn measure(&mut self, rate: u32) {
        let time_ms = ((self.passed + Tone::window(rate) as u64 / 2) * 1000 / u64::from(rate)) as u32;
        while self.phonemes.pop_front_if(|(end_ms, _)| *end_ms <= time_ms).is_some() {}
        let spoken = self.phonemes.front().map(|(_, phoneme)| phoneme).filter(|it| &*it.id != SILENCE);
        let tone = spoken.and_then(|_| Tone::measure(self.samples.iter().copied(), rate)).unwrap_or(UNVOICED);
        self.take(Frame { time_ms, tone, is_stressed: spoken.is_some_and(|it| it.stressed) });
        self.frames += 1;
        let next = self.frames * FRAME_MS * u64::from(rate) / 1000;
        self.samples.drain(..(next - self.passed) as usize);
        self.passed = next;
    }

    fn take(&mut self, frame: Frame) {
        let dip = self.rise.first().map_or(f32::INFINITY, |first| first.tone.decibels);
        let peak = self.rise.iter().map(|it| it.tone.decibels).fold(UNVOICED.decibels, f32::max);
        let is_over = peak - dip >= DIP && frame.tone.decibels < peak - DIP;
        if is_over {
            self.add_syllable(peak);
        }
        if is_over || frame.tone.decibels <= dip || self.rise.len() == MOST_FRAMES {
            self.rise.clear();
        }
        self.rise.push(frame);
        if let Some(last) = self.found.last_mut() {
            last.pause_ms = self.rise[0].time_ms.saturating_sub(last.end_ms);
        }
    }

    fn add_syllable(&mut self, peak: f32) {
        self.rise.retain(|it| it.tone.decibels > peak - VOWEL);
        let vowel = &mut self.rise[..];
        if vowel.len() < LEAST_FRAMES {
            return;
        }
        let (start_ms, end_ms) = (vowel[0].time_ms, vowel[vowel.len() - 1].time_ms + FRAME_MS as u32);
        if let Some(last) = self.found.last_mut() {
            last.pause_ms = start_ms.saturating_sub(last.end_ms);
        }
        vowel.sort_by(|a, b| a.tone.hertz.total_cmp(&b.tone.hertz));
        self.found.push(Syllable {
            start_ms,
            end_ms,
            pause_ms: 0,
            semitones: 12.0 * vowel[vowel.len() / 2].tone.hertz.max(1.0).log2(),
            decibels: peak,
            is_stressed: 3 * vowel.iter().filter(|it| it.is_stressed).count() >= vowel.len(),
        });
    }
}
