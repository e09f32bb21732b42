//! Sentences and accented words, guessed from spelling, punctuation and timing.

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

pub(super) struct Word {
    /// In lower case, without punctuation.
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

impl Sentence {
    /// The words that stand out, the most prominent first.
    pub(crate) fn accents(&self) -> Vec<&Word> {
        let mut accents: Vec<&Word> = self.words.iter().filter(|word| word.prominence > 0.0).collect();
        accents.sort_by(|a, b| b.prominence.total_cmp(&a.prominence));
        accents
    }

    /// The most prominent word of `cue`, if it is said from word `index` on. A `cue` that ends in a comma must end a phrase.
    pub fn says(&self, cue: &str, index: usize) -> Option<&Word> {
        let parts = cue.trim_end_matches(',').split(' ');
        let words = self.words.get(index..index + parts.clone().count())?;
        let matches = parts.zip(words).all(|(part, word)| part == word.bare);
        let ends_well = !cue.ends_with(',') || words.last()?.ends_phrase;
        words.iter().rev().filter(|_| matches && ends_well).max_by(|a, b| a.prominence.total_cmp(&b.prominence))
    }
}
