//! `gesticon --prompt`: what a language model needs to know to write cues.

use pml_gesticon::{Entry, Gesticon, Usage};

/// A model chooses better from a short list. These names explain themselves.
const FACES: &str =
    "happy sad angry afraid surprised neutral smile disgusted confused sceptical proud ashamed relieved";
const GESTURES: &str = "wave nod shake shrug laugh wink sigh think thumbsUp thumbsDown clap bow welcome present stop \
    handOnHeart calmDown idea cheer facepalm big small countOne countTwo countThree";

/// The usual cues, and the entries that the user's file adds, with their meanings.
pub(crate) fn paragraph(gesticon: &Gesticon) -> String {
    let is_own = |entry: &&Entry| Gesticon::bundled().get(&entry.name).is_none() && entry.usage != Usage::Viseme;
    let list = |usual: &str, is_face: bool| {
        let own = gesticon.entries().iter().filter(is_own).filter(|entry| (entry.usage == Usage::Face) == is_face);
        let own = own.map(|entry| match entry.meaning.trim() {
            "" => format!("[{}]", entry.name),
            meaning => format!("[{}] ({meaning})", entry.name),
        });
        usual.split(' ').map(|name| format!("[{name}]")).chain(own).collect::<Vec<_>>().join(", ")
    };
    format!(
        "Your words are spoken aloud by an animated character. Write short, natural sentences, without tables or code. \
        You can move the character with cues in square brackets, which are performed and never spoken. Put a cue just \
        before the word that it goes with, and use at most one or two in a sentence. A face lasts to the end of its \
        sentence. The faces are {}. The gestures are {}. If you have been told the names of things or pictures on the \
        stage, [point NAME] points at a thing, [gaze NAME] looks at it, and [show NAME] and [hide NAME] show and hide a \
        picture. Use no other cues. For example: \"[happy] [wave] Hello! I am [shrug] not sure, but I can find out.\"",
        list(FACES, true),
        list(GESTURES, false),
    )
}
