//! `<voice>` and SSML's levels as settings of the synthesiser.

use pml_schema::{CharacterDefinition, Diagnostic, Level, Name, Prosody};
use pml_speech::{Speaker, Synthesizer, Voice};

use crate::report::{Fault, Report};

/// Stands for each character's own embedded voice.
const EMBEDDED: &str = "builtin";

/// Factors for SSML's five keywords, lowest first.
const PITCHES: [f32; 5] = [0.75, 0.87, 1.0, 1.15, 1.3];
const RANGES: [f32; 5] = [0.25, 0.6, 1.0, 1.5, 2.0];
const RATES: [f32; 5] = [0.65, 0.8, 1.0, 1.25, 1.6];
const VOLUMES: [f32; 5] = [0.25, 0.5, 1.0, 1.4, 2.0];

pub(crate) struct Voices {
    pub(super) synthesizer: Synthesizer,
    choice: Choice,
}

/// Who decides which speaker a character has.
#[derive(Clone, Copy)]
enum Choice {
    Documents,
    Embedded,
    Everyone(Speaker),
}

fn names() -> impl Iterator<Item = &'static str> {
    Speaker::ALL.iter().map(|speaker| speaker.name()).chain([EMBEDDED])
}

impl Voices {
    pub fn new(for_everyone: Option<&str>) -> Result<Voices, Diagnostic> {
        let choice = match for_everyone.map(|name| (name, Speaker::named(name))) {
            None => Choice::Documents,
            Some((_, Some(speaker))) => Choice::Everyone(speaker),
            Some((name, None)) if name.eq_ignore_ascii_case(EMBEDDED) => Choice::Embedded,
            Some((name, None)) => {
                return Err(Diagnostic::unplaced(format!("there is no voice `{name}`")).suggesting(name, names()));
            }
        };
        let synthesizer = Synthesizer::new().map_err(|cause| Diagnostic::unplaced(cause.to_string()))?;
        Ok(Voices { synthesizer, choice })
    }

    /// The voice of a character whose model comes with the speaker `usual`.
    pub fn define(&self, character: &CharacterDefinition, usual: Speaker, report: &mut Report) -> Voice {
        let mut named = |name: &Name| {
            let speaker = Speaker::named(name);
            if speaker.is_none() && !name.eq_ignore_ascii_case(EMBEDDED) && matches!(self.choice, Choice::Documents) {
                let message = format!("there is no voice `{name}`, so `{}` speaks instead", usual.name());
                report.warn(Fault::unknown(name, message, names()));
            }
            speaker
        };
        let definition = character.voice.as_ref();
        let mut voice = Voice::new(definition.and_then(|it| named(it.ref_id.as_ref()?)).unwrap_or(usual));
        voice.pronunciations =
            character.pronunciations.iter().map(|it| (it.word.clone(), it.respelling.clone())).collect();
        set_levels(&mut voice, &definition.map(|it| it.prosody).unwrap_or_default());
        voice
    }

    /// A character's voice as one speech has it.
    pub(super) fn adjusted(&self, own: &Voice, prosody: &Prosody) -> Voice {
        let mut voice = own.clone();
        if let Choice::Everyone(speaker) = self.choice {
            voice.speaker = speaker;
        }
        set_levels(&mut voice, prosody);
        voice
    }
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
