//! Checks the natural voices.

use pml_speech::Speaker;

use super::Visit;
use super::finding::Finding;

pub(super) fn check(visit: &Visit) -> Finding {
    let folders = visit.voice_folders.all();
    let Some(first) = folders.first() else {
        return Finding::missing("there is no folder for voices, so everyone speaks with the embedded one")
            .mend("name a folder in PML_VOICES, and run: pml-player voices install");
    };
    let given = visit.voice_folders.given.iter().flatten().map(|folder| format!(" --voices \"{}\"", folder.display()));
    let given = String::from_iter(given);
    let installed = pml_speech::installed(&folders);
    if let Some((voice, cause)) = installed.iter().find_map(|voice| Some((voice, voice.language().err()?))) {
        let name = if voice.is_kokoro { pml_speech::KOKORO } else { &voice.name };
        return Finding::fault(cause.to_string())
            .mend(format!("pml-player voices remove {name}{given}; pml-player voices install {name}{given}"));
    }

    let has_voice = |speaker: &&Speaker| installed.iter().any(|voice| voice.name.eq_ignore_ascii_case(speaker.model()));
    let without = Vec::from_iter(Speaker::ALL.iter().filter(|it| !has_voice(it)).map(|it| it.name()));
    let more = if folders.len() > 1 { " and the other folders" } else { "" };
    let found = format!("{} in {}{more}", installed.len(), first.display());
    if without.is_empty() {
        return Finding::ok(format!("{found}, with all of the cast's"));
    }
    Finding::missing(format!("{found}; the embedded voice speaks for {}", without.join(", ")))
        .mend(format!("pml-player voices install{given}"))
}
