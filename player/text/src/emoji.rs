//! Emoji and emoticons. None is said or shown, and those of faces and hands are cues.

use crate::buffer::{Ahead, Decided};
use crate::{Cue, CueForm, Repertoire};

const JOINER: char = '\u{200d}';

const CUES: [(&str, &str); 37] = [
    ("smile", "🙂😊☺😇🙃😺😋🤗"),
    ("Joy", "😀😃😄🥳😸"),
    ("grin", "😁😅😛😜😝🤪"),
    ("laugh", "😂🤣😆😹🤭"),
    ("Love", "😍🥰😘😗😙😚😻"),
    ("Admiration", "🤩"),
    ("Pride", "😎🤓"),
    ("Relief", "😌"),
    ("wink", "😉"),
    ("Gloating", "😏😈"),
    ("Distress", "😢😭😥☹🙁😿😩😫😓"),
    ("Disappointment", "😞😔"),
    ("Pity", "🥺🥲🥹"),
    ("Anger", "😠😡🤬😤👿😾"),
    ("Fear", "😨😰😱😟😧😬🙀"),
    ("surprise", "😮😯😲😦🤯😵"),
    ("Shame", "😳🫣"),
    ("disgust", "🤢🤮"),
    ("contempt", "😒"),
    ("sceptical", "🤨🧐"),
    ("puzzled", "🤔😕🫤"),
    ("pain", "😣😖🤕"),
    ("sleepy", "😴😪"),
    ("yawn", "🥱"),
    ("rollEyes", "🙄"),
    ("Neutral", "😐😑😶"),
    ("hush", "🤫"),
    ("salute", "🫡"),
    ("wave", "👋"),
    ("thumbsUp", "👍"),
    ("thumbsDown", "👎"),
    ("fingerRing", "👌"),
    ("clap", "👏"),
    ("plead", "🙏"),
    ("cheer", "🙌"),
    ("shrug", "🤷"),
    ("facepalm", "🤦"),
];

/// The mouths of emoticons, after their eyes and nose.
const MOUTHS: [(char, &str); 5] = [(')', "smile"), ('D', "grin"), ('(', "Distress"), ('P', "grin"), ('p', "grin")];

fn is_emoji(c: char) -> bool {
    // The signs of music lie among them.
    !"♭♮♯".contains(c)
        && matches!(c, 'ℹ' | '\u{231a}'..='\u{231b}' | '\u{23e9}'..='\u{23ff}' | '\u{25b6}' | '\u{2600}'..='\u{27bf}'
            | '\u{2b00}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}' | '\u{fe0f}' | '\u{20e3}' | '\u{e0020}'..='\u{e007f}')
}

/// The bytes of the emoji or emoticon that begins with `c`, and its cue. The parts of a joined emoji come one by one.
pub(crate) fn find(c: char, ahead: Ahead, behind: &str, knows: &Repertoire) -> Decided<Option<(usize, Option<Cue>)>> {
    let cue = |name: &str| Cue::new(name, None, CueForm::Emoji);
    if is_emoji(c) || c == JOINER && behind.ends_with(is_emoji) {
        let name = CUES.iter().find(|(_, emoji)| emoji.contains(c) && !behind.ends_with(JOINER));
        return Ok(Some((c.len_utf8(), name.map(|(name, _)| cue(name)))));
    }
    if !":;<".contains(c) || behind.ends_with(|c: char| !c.is_whitespace()) {
        return Ok(None);
    }
    let written = ahead.within(32).run(|c| !c.is_whitespace() && !".,!?".contains(c))?;
    let mouth = MOUTHS.iter().find(|(mouth, _)| written[1..].trim_start_matches('-').chars().eq([*mouth]));
    let short_name = written.strip_prefix(':').and_then(|it| it.strip_suffix(':')).filter(|name| {
        name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    });
    let found = match (c, mouth, short_name) {
        // "x <3" may be a comparison.
        ('<', ..) if written == "<3" && behind.trim_end_matches(' ').ends_with(['.', '!']) => None,
        (';', Some(_), _) => Some(cue("wink")),
        (':', Some((_, name)), _) => Some(cue(name)),
        (_, _, Some(name)) => knows(name, None).then(|| cue(name)),
        _ => return Ok(None),
    };
    Ok(Some((written.len(), found)))
}
