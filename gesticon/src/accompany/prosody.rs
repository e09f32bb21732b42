//! Sentences and accented words, guessed from spelling, punctuation and timing, or else from the voice alone.

use fastrand::Rng;

use super::SpokenWord;
use super::beats::EMPHASIS;

/// English words that carry grammar and seldom an accent.
const UNSTRESSED: &str = "a about also am an and any are as at be because been being but by can could did do does for \
    from had has have he her here him his how i i'd i'll i'm i've if in into is it it's its just let let's may me might \
    my of on onto or our shall she should so some such than that that's the their them then there there's these they \
    they're this those to us was we we'll we're were what when where which while who whose will with would you you'll \
    you're you've your";

/// A silence this long ends a phrase as a comma does.
const PAUSE_MS: u32 = 120;
/// From one vowel to the next, so many milliseconds end a phrase, and a sentence.
const PHRASE_GAP_MS: u32 = 300;
const SENTENCE_GAP_MS: u32 = 550;
/// A syllable is compared with so many before it.
const COMPARED: usize = 12;
/// A sentence that ends so many semitones above its usual pitch asks. A greater leap is an error of an octave.
const RISE: std::ops::Range<f32> = 4.0..10.0;

/// The vowel of a syllable that was heard. Times are milliseconds from the start of the speech.
#[derive(Clone, Copy, Debug)]
pub struct Syllable {
    pub start_ms: u32,
    pub end_ms: u32,
    /// Until the next, as far as that is known.
    pub pause_ms: u32,
    pub semitones: f32,
    pub decibels: f32,
    /// Whether its phoneme is marked as stressed.
    pub is_stressed: bool,
}

impl Syllable {
    pub fn ends_phrase(&self) -> bool {
        self.pause_ms >= PHRASE_GAP_MS
    }

    pub fn ends_sentence(&self) -> bool {
        self.pause_ms >= SENTENCE_GAP_MS
    }
}

pub(super) struct Word {
    /// In lower case, without punctuation. It is empty for a syllable that was only heard.
    pub bare: String,
    pub start_ms: u32,
    pub stress_ms: u32,
    pub end_ms: u32,
    /// How much it stands out; zero for a word of grammar.
    pub prominence: f32,
    pub ends_phrase: bool,
}

pub(super) struct Sentence {
    pub words: Vec<Word>,
    pub is_question: bool,
    pub is_exclaimed: bool,
}

/// The form in which a spoken word is compared with a cue's.
pub(crate) fn fold(word: &str) -> String {
    word.to_lowercase().replace('’', "'")
}

pub(super) fn sentences(spoken: &[SpokenWord], random: &mut Rng) -> Vec<Sentence> {
    let (mut sentences, mut words) = (Vec::new(), Vec::new());
    for (index, word) in spoken.iter().enumerate() {
        let next = spoken.get(index + 1);
        let ends_sentence = next.is_none() || matches!(word.punctuation, Some('.' | '?' | '!'));
        let pauses = next.is_some_and(|next| next.start_ms.saturating_sub(word.end_ms) >= PAUSE_MS);
        let ends_phrase = ends_sentence || pauses || word.punctuation.is_some();
        let bare = fold(word.text);
        let is_grammar = bare.is_empty() || UNSTRESSED.split(' ').any(|own| own == bare);
        let is_shouted = word.text.chars().nth(1).is_some() && word.text.chars().all(char::is_uppercase);
        // Of several emphasised words, those of grammar are passed over.
        let has_company = spoken[..index].last().into_iter().chain(next).any(|other| other.is_emphasised);
        let prominence = if word.is_emphasised && !(is_grammar && has_company) {
            EMPHASIS
        } else if is_shouted {
            4.0
        } else if is_grammar {
            0.0
        } else {
            // Long words are rarer, and the last of a phrase usually bears its main accent.
            1.0 + 0.08 * bare.len().min(10) as f32 + if ends_phrase { 0.5 } else { 0.0 } + 0.6 * random.f32()
        };
        words.push(Word {
            bare,
            start_ms: word.start_ms,
            stress_ms: word.stress_ms,
            end_ms: word.end_ms,
            prominence,
            ends_phrase,
        });
        if ends_sentence {
            let words = std::mem::take(&mut words);
            let [is_question, is_exclaimed] = ['?', '!'].map(|mark| word.punctuation == Some(mark));
            sentences.push(Sentence { words, is_question, is_exclaimed });
        }
    }
    sentences
}

/// Each syllable from `first` on stands for a word.
pub(super) fn heard_sentences(syllables: &[Syllable], first: usize) -> Vec<Sentence> {
    let (mut sentences, mut index) = (Vec::new(), first);
    for own in syllables[first..].split_inclusive(Syllable::ends_sentence) {
        let word = |(index, it): (usize, &Syllable)| {
            let accent = accent(it, &syllables[index.saturating_sub(COMPARED)..=index]);
            Word {
                bare: String::new(),
                start_ms: it.start_ms,
                stress_ms: it.start_ms,
                end_ms: it.end_ms,
                prominence: if accent < 0.0 { 0.0 } else { 1.4 + 0.6 * accent.min(2.3) },
                ends_phrase: it.ends_phrase(),
            }
        };
        // One syllable alone may be a cough, or a note that was taken for speech.
        if let [_, .., last] = own {
            let is_question = last.ends_sentence() && RISE.contains(&(last.semitones - median(own, |it| it.semitones)));
            sentences.push(Sentence {
                words: (index..).zip(own).map(word).collect(),
                is_question,
                is_exclaimed: false,
            });
        }
        index += own.len();
    }
    sentences
}

/// How much `own` stands out among the `recent` syllables, which end with it. Two in five are above zero.
///
/// The weights of loudness, length and onset are log odds of a stressed vowel, fitted to LibriSpeech. Pitch counts for
/// more than it does there, since it picks the accents from among the stresses.
fn accent(own: &Syllable, recent: &[Syllable]) -> f32 {
    let louder = (own.decibels - median(recent, |it| it.decibels)).clamp(-12.0, 8.0);
    let higher = (own.semitones - median(recent, |it| it.semitones)).clamp(-4.0, 4.0);
    let longer = ((own.end_ms - own.start_ms) as f32 / 100.0).ln();
    // A stressed syllable begins with longer consonants than usual, and seldom comes first in its phrase.
    let gap = |it: &Syllable| it.pause_ms.min(200) as f32 / 100.0;
    let earlier = &recent[..recent.len() - 1];
    let onset = match earlier.last() {
        Some(before) if !before.ends_phrase() => gap(before) - median(earlier, gap),
        _ => -0.55,
    };
    let rise = earlier.last().map_or(0.0, |before| (own.decibels - before.decibels).clamp(-8.0, 8.0));
    let stress = match recent.iter().any(|it| it.is_stressed) {
        true if own.is_stressed => 0.4,
        true => -0.8,
        false => 0.0,
    };
    0.06 * louder + 0.1 * rise + 0.08 * higher + 0.72 * longer + 0.66 * onset + stress
}

fn median(syllables: &[Syllable], value: impl Fn(&Syllable) -> f32) -> f32 {
    let mut values: Vec<f32> = syllables.iter().map(value).collect();
    *values.select_nth_unstable_by(syllables.len() / 2, f32::total_cmp).1
}

/// The words that stand out, the most prominent first.
pub(super) fn accents(words: &[Word]) -> Vec<&Word> {
    let mut accents: Vec<&Word> = words.iter().filter(|word| word.prominence > 0.0).collect();
    accents.sort_by(|a, b| b.prominence.total_cmp(&a.prominence));
    accents
}

impl Sentence {
    /// The most prominent word of `cue`, if it is said from word `index` on. A `cue` that ends in a comma must end a phrase.
    pub fn says(&self, cue: &str, index: usize) -> Option<&Word> {
        let parts = cue.trim_end_matches(',').split(' ');
        let words = self.words.get(index..index + parts.clone().count())?;
        let matches = parts.zip(words).all(|(part, word)| part == word.bare);
        let ends_well = !cue.ends_with(',') || words.last()?.ends_phrase;
        words.iter().rev().filter(|_| matches && ends_well).max_by(|a, b| a.prominence.total_cmp(&b.prominence))
    }
}
