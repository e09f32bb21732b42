//! `<voice>` and SSML's levels as settings of the synthesiser.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, Mutex, Once, PoisonError};

use pml_budget::Budget;
use pml_schema::{CharacterDefinition, Diagnostic, Name, Prosody, Span, Speak};
use pml_speech::{EMBEDDED, ESPEAK, Error, KOKORO, Model, Speaker, Speech, Synthesizer, Voice, VoiceChange};
use pml_text::Reading;

use crate::Options;
use crate::report::{Fault, Report};

pub(crate) struct Voices {
    synthesizer: Arc<Synthesizer>,
    for_everyone: Option<String>,
    seed: u64,
    is_strict: bool,
    pub budget: Budget,
    on_missing_voice: Option<fn()>,
    has_hinted: Once,
    on_hint: Option<fn(&str)>,
    hints_given: Mutex<HashSet<String>>,
    /// `None` where nothing is loaded ahead of its speech.
    preloaded: Mutex<Option<HashSet<Speaker>>>,
}

impl Voices {
    pub fn new(options: &Options) -> Result<Voices, Diagnostic> {
        let (mut places, mut name) = (options.voice_folders.clone(), options.voice.clone());
        // A model's file, perhaps with a speaker after it.
        if let Some((stem, speaker)) = options.voice.as_ref().and_then(|name| name.rsplit_once(".onnx")) {
            let path = format!("{stem}.onnx");
            if !Path::new(&path).is_file() {
                return Err(Diagnostic::unplaced(format!("there is no file `{path}`")));
            }
            places.insert(0, path.into());
            name = Path::new(stem).file_name().map(|name| format!("{}{speaker}", name.display()));
        }
        let voices = Voices {
            synthesizer: Synthesizer::within(places, options.budget.clone())
                .map_err(|cause| Diagnostic::unplaced(cause.to_string()))?
                .into(),
            for_everyone: name,
            seed: options.seed,
            is_strict: options.strict,
            budget: options.budget.clone(),
            on_missing_voice: options.on_missing_voice,
            has_hinted: Once::new(),
            on_hint: options.on_hint,
            hints_given: Mutex::default(),
            preloaded: Mutex::default(),
        };
        match voices.for_everyone.as_ref().map_or(Ok(()), |name| voices.check(name, Synthesizer::keep)) {
            Ok(()) => Ok(voices),
            Err(cause) => Err(match (&cause, Diagnostic::unplaced(cause.to_string())) {
                (Error::NotInstalled(name), error) if is_published_name(name) => error.with_help(install_help(name)),
                (Error::NotInstalled(name), error) => error.suggesting(name, voices.names().iter().map(String::as_str)),
                (_, error) => error,
            }),
        }
    }

    pub(crate) fn start_preloading(&self) {
        self.preloaded.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_default();
        self.preload(Speaker::default());
    }

    /// A voice that fails is reported when it is to speak.
    fn preload(&self, speaker: Speaker) {
        let mut preloaded = self.preloaded.lock().unwrap_or_else(PoisonError::into_inner);
        if preloaded.as_mut().is_some_and(|it| it.insert(speaker)) {
            let (synthesizer, voice) =
                (self.synthesizer.clone(), self.adjusted(&Voice::new(speaker), &Prosody::default()));
            std::thread::Builder::new().name("voices".into()).spawn(move || synthesizer.keep(&voice)).ok();
        }
    }

    /// Has a named model loaded by `load`. A voice of the cast is loaded when it first speaks.
    fn check(&self, name: &str, load: fn(&Synthesizer, &Voice) -> Result<(), Error>) -> Result<(), Error> {
        let voice = Voice::default().named(name);
        match voice.model {
            Model::Named(_) => load(&self.synthesizer, &voice),
            Model::Best if self.is_strict && self.synthesizer.model(&voice) == Model::Embedded => {
                Err(Error::CastVoiceMissing(voice.speaker.name()))
            }
            _ => Ok(()),
        }
    }

    fn names(&self) -> Vec<String> {
        let own = Speaker::ALL.iter().map(|speaker| speaker.name()).chain([EMBEDDED, KOKORO, ESPEAK]).map(String::from);
        own.chain(self.synthesizer.installed().into_iter().map(|voice| voice.name)).collect()
    }

    /// The voice of a character whose model comes with the speaker `usual`.
    pub fn define(&self, character: &CharacterDefinition, usual: Speaker, report: &mut Report) -> Voice {
        let definition = character.voice.as_ref();
        let mut voice = Voice::new(usual);
        if let Some(name) = definition.and_then(|it| it.ref_id.as_ref()) {
            match self.for_everyone.as_ref().map_or_else(|| self.check(name, Synthesizer::load), |_| Ok(())) {
                Ok(()) => voice = voice.named(name),
                Err(cause @ (Error::OverBudget(_) | Error::CastVoiceMissing(_))) => report.error(fault(name.at, cause)),
                Err(cause) => report.warn(self.refusal(name, &cause, &format!("`{}`", usual.name()))),
            }
        }
        if voice.model == Model::Best {
            self.preload(voice.speaker);
        }
        voice.pronunciations =
            character.pronunciations.iter().map(|it| (it.word.clone(), it.respelling.clone())).collect();
        set_levels(&mut voice, &definition.map(|it| it.prosody).unwrap_or_default());
        voice
    }

    fn refusal(&self, name: &Name, cause: &Error, other: &str) -> Fault {
        let message = format!("{cause}, so {other} speaks instead");
        match cause {
            Error::NotInstalled(it) if is_published_name(it) => {
                Fault::new(name.at, message).with_help(install_help(it))
            }
            Error::NotInstalled(_) => Fault::unknown(name, message, self.names().iter().map(String::as_str)),
            _ => Fault::new(name.at, message),
        }
    }

    /// A character's voice as one speech has it.
    pub(super) fn adjusted(&self, own: &Voice, prosody: &Prosody) -> Voice {
        let mut voice = self.for_everyone.as_ref().map_or_else(|| own.clone(), |name| own.named(name));
        voice.seed = self.seed;
        set_levels(&mut voice, prosody);
        voice
    }

    /// The voice of `speak`. Where the one that it names cannot be had, its character's own, and the cause.
    fn cast(&self, own: &Voice, speak: &Speak) -> (Voice, Option<Fault>) {
        let own = self.adjusted(own, &speak.prosody);
        let mut change = VoiceChange { name: None, language: speak.lang.clone() };
        let Some(name) = &speak.voice else { return (own.changed(&change), None) };
        let refusal = self.check(name, Synthesizer::load).err();
        change.name = refusal.is_none().then(|| name.to_string());
        (own.changed(&change), refusal.map(|cause| self.refusal(name, &cause, "the character's own")))
    }

    /// The language of a speech, without its region: `en`, `de` or `zh`.
    pub fn language(&self, own: &Voice, speak: &Speak) -> String {
        self.synthesizer.language(&self.cast(own, speak).0, &VoiceChange::default())
    }

    /// Where a neural voice fails, the embedded one speaks. That, and whatever else is amiss, comes back as a warning.
    pub(super) fn synthesise(
        &self,
        reading: &Reading,
        own: &Voice,
        speak: &Speak,
        at: Span,
    ) -> Result<(Speech, Option<Fault>), Error> {
        let (voice, refusal) = self.cast(own, speak);
        if let (Model::Best, Model::Embedded, Some(hint)) =
            (&voice.model, self.synthesizer.model(&voice), self.on_missing_voice)
        {
            self.has_hinted.call_once(hint);
        }
        let say = |voice: &Voice| match speak.dur {
            Some(dur) => pml_speech::fitted(voice, dur, |voice| self.synthesizer.speak(reading, voice)),
            None => self.synthesizer.speak(reading, voice),
        };
        let speech = match say(&voice) {
            Err(cause) if !matches!(cause, Error::TooLong | Error::OverBudget(_) | Error::DoesNotFit { .. }) => {
                let mut speech = say(&Voice { model: Model::Embedded, language: None, ..voice })?;
                speech.warnings = vec![format!("{cause}, so the embedded voice speaks instead")];
                speech
            }
            outcome => outcome?,
        };
        for hint in &speech.hints {
            let is_new = self.hints_given.lock().unwrap_or_else(PoisonError::into_inner).insert(hint.clone());
            if is_new && let Some(tell) = self.on_hint {
                tell(hint);
            }
        }
        let warning = (!speech.warnings.is_empty()).then(|| Fault::new(at, speech.warnings.join("; ")));
        Ok((speech, refusal.or(warning)))
    }

    /// In English from the embedded voice, which costs next to nothing as long as its sound is not read.
    pub(crate) fn guide(&self, reading: &Reading, own: &Voice, speak: &Speak) -> Result<Speech, Error> {
        let voice =
            Voice { model: Model::Embedded, language: speak.lang.clone(), ..self.adjusted(own, &speak.prosody) };
        self.synthesizer.speak(reading, &voice)
    }
}

pub(super) fn fault(at: Span, cause: Error) -> Fault {
    if matches!(cause, Error::OverBudget(_)) { Fault::over_budget(at, cause) } else { Fault::new(at, cause) }
}

/// Whether `name` has the form of `en_US-john-medium`.
fn is_published_name(name: &str) -> bool {
    name.contains('_') && name.split('-').count() == 3
}

fn install_help(name: &str) -> String {
    format!("`pml-player voices install {name}` downloads it")
}

fn set_levels(voice: &mut Voice, prosody: &Prosody) {
    let levels = [&mut voice.pitch, &mut voice.range, &mut voice.rate, &mut voice.volume];
    for (level, factor) in levels.into_iter().zip(prosody.factors()) {
        *level = factor.unwrap_or(*level);
    }
}
