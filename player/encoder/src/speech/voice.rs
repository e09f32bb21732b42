//! `<voice>` and SSML's levels as settings of the synthesiser.

use std::path::Path;
use std::sync::Once;

use pml_budget::Budget;
use pml_schema::{CharacterDefinition, Diagnostic, Level, Name, Prosody, Span, Speak};
use pml_speech::{Error, Model, Part, Speaker, Speech, Synthesizer, Voice, VoiceChange};

use crate::Options;
use crate::report::{Fault, Report};

/// Stands for each character's own embedded voice, or with `:ada` after it for that one.
const EMBEDDED: &str = "builtin";

/// Factors for SSML's five keywords, lowest first.
const PITCHES: [f32; 5] = [0.75, 0.87, 1.0, 1.15, 1.3];
const RANGES: [f32; 5] = [0.25, 0.6, 1.0, 1.5, 2.0];
const RATES: [f32; 5] = [0.65, 0.8, 1.0, 1.25, 1.6];
const VOLUMES: [f32; 5] = [0.25, 0.5, 1.0, 1.4, 2.0];

pub(crate) struct Voices {
    synthesizer: Synthesizer,
    for_everyone: Option<Choice>,
    seed: u64,
    is_strict: bool,
    pub budget: Budget,
    on_missing_voice: Option<fn()>,
    has_hinted: Once,
}

/// What the name of a voice means.
struct Choice {
    /// `None` leaves each character its own.
    speaker: Option<Speaker>,
    model: Model,
}

impl Choice {
    fn named(name: &str) -> Self {
        let name = name.trim();
        let embedded = name.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case(EMBEDDED));
        match (Speaker::named(name), embedded.and_then(|(_, speaker)| Speaker::named(speaker))) {
            (Some(speaker), _) => Self { speaker: Some(speaker), model: Model::Best },
            (_, Some(speaker)) => Self { speaker: Some(speaker), model: Model::Embedded },
            _ if name.eq_ignore_ascii_case(EMBEDDED) => Self { speaker: None, model: Model::Embedded },
            _ => Self { speaker: None, model: Model::Named(name.into()) },
        }
    }

    fn applied_to(&self, voice: &Voice) -> Voice {
        Voice { speaker: self.speaker.unwrap_or(voice.speaker), model: self.model.clone(), ..voice.clone() }
    }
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
                .map_err(|cause| Diagnostic::unplaced(cause.to_string()))?,
            for_everyone: name.as_deref().map(Choice::named),
            seed: options.seed,
            is_strict: options.strict,
            budget: options.budget.clone(),
            on_missing_voice: options.on_missing_voice,
            has_hinted: Once::new(),
        };
        match voices.for_everyone.as_ref().map_or(Ok(()), |choice| voices.check(choice, Synthesizer::keep)) {
            Ok(()) => Ok(voices),
            Err(cause) => Err(match (&cause, Diagnostic::unplaced(cause.to_string())) {
                (Error::NotInstalled(name), error) if is_published_name(name) => error.with_help(install_help(name)),
                (Error::NotInstalled(name), error) => error.suggesting(name, voices.names().iter().map(String::as_str)),
                (_, error) => error,
            }),
        }
    }

    /// Loads the cast's voices, so that no speech waits for that. One that fails is reported when it is to speak.
    pub(crate) fn preload(&self) {
        for &speaker in Speaker::ALL {
            self.synthesizer.keep(&self.adjusted(&Voice::new(speaker), &Prosody::default())).ok();
        }
    }

    /// Has a named model loaded by `load`. A voice of the cast is loaded when it first speaks.
    fn check(&self, choice: &Choice, load: fn(&Synthesizer, &Voice) -> Result<(), Error>) -> Result<(), Error> {
        let voice = choice.applied_to(&Voice::default());
        match choice.model {
            Model::Named(_) => load(&self.synthesizer, &voice),
            Model::Best if self.is_strict && self.synthesizer.model(&voice) == Model::Embedded => {
                Err(Error::CastVoiceMissing(voice.speaker.name()))
            }
            _ => Ok(()),
        }
    }

    fn names(&self) -> Vec<String> {
        let own = Speaker::ALL.iter().map(|speaker| speaker.name()).chain([EMBEDDED]).map(String::from);
        own.chain(self.synthesizer.installed().into_iter().map(|voice| voice.name)).collect()
    }

    /// The voice of a character whose model comes with the speaker `usual`.
    pub fn define(&self, character: &CharacterDefinition, usual: Speaker, report: &mut Report) -> Voice {
        let definition = character.voice.as_ref();
        let mut voice = Voice::new(usual);
        if let Some(name) = definition.and_then(|it| it.ref_id.as_ref()) {
            let choice = Choice::named(name);
            match self.for_everyone.as_ref().map_or_else(|| self.check(&choice, Synthesizer::load), |_| Ok(())) {
                Ok(()) => voice = choice.applied_to(&voice),
                Err(cause @ (Error::OverBudget(_) | Error::CastVoiceMissing(_))) => report.error(fault(name.at, cause)),
                Err(cause) => report.warn(self.refusal(name, &cause, usual)),
            }
        }
        voice.pronunciations =
            character.pronunciations.iter().map(|it| (it.word.clone(), it.respelling.clone())).collect();
        set_levels(&mut voice, &definition.map(|it| it.prosody).unwrap_or_default());
        voice
    }

    fn refusal(&self, name: &Name, cause: &Error, usual: Speaker) -> Fault {
        let message = format!("{cause}, so `{}` speaks instead", usual.name());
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
        let mut voice = self.for_everyone.as_ref().map_or_else(|| own.clone(), |choice| choice.applied_to(own));
        voice.seed = self.seed;
        set_levels(&mut voice, prosody);
        voice
    }

    /// The language of a speech, without its region: `en`, `de` or `zh`.
    pub fn language(&self, own: &Voice, speak: &Speak) -> String {
        self.synthesizer.language(&self.adjusted(own, &speak.prosody), &VoiceChange::default())
    }

    /// Where a neural voice fails, the embedded one speaks, and the failure comes back beside the speech.
    pub(super) fn synthesise(
        &self,
        parts: &[Part],
        own: &Voice,
        prosody: &Prosody,
    ) -> Result<(Speech, Option<Error>), Error> {
        let voice = self.adjusted(own, prosody);
        if let (Model::Best, Model::Embedded, Some(hint)) =
            (&voice.model, self.synthesizer.model(&voice), self.on_missing_voice)
        {
            self.has_hinted.call_once(hint);
        }
        match self.synthesizer.speak(parts, &voice) {
            Err(cause) if !matches!(cause, Error::TooLong | Error::OverBudget(_)) => {
                Ok((self.guide(parts, own, prosody)?, Some(cause)))
            }
            outcome => Ok((outcome?, None)),
        }
    }

    /// From the embedded voice, which costs next to nothing as long as its sound is not read.
    pub(super) fn guide(&self, parts: &[Part], own: &Voice, prosody: &Prosody) -> Result<Speech, Error> {
        self.synthesizer.speak(parts, &Voice { model: Model::Embedded, ..self.adjusted(own, prosody) })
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
    let levels = [
        (&mut voice.pitch, prosody.pitch, PITCHES),
        (&mut voice.range, prosody.range, RANGES),
        (&mut voice.rate, prosody.rate, RATES),
        (&mut voice.volume, prosody.volume, VOLUMES),
    ];
    for (factor, level, steps) in levels {
        match level {
            Some(Level::Default) => *factor = 1.0,
            Some(Level::Step(step)) => *factor = steps[(step.clamp(-2, 2) + 2) as usize],
            Some(Level::Percent(percent)) => *factor = percent / 100.0,
            None => {}
        }
    }
}
