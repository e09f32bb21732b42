//! What a client is told of a fault in a file. A reader's message may quote the file, and any local program or web page
//! can be a client, so the message goes to the player's log and the client gets one of the phrases here.

/// Words in a reader's message, and the phrase that stands for it.
const PHRASES: &[(&str, &str)] = &[
    ("lies outside", "it names a file that lies outside the folders that this sender may read"),
    ("there is no file", "it names a file that is missing"),
    ("cut short", "it is cut short or damaged"),
    ("iconv", "it is not valid text in its encoding"),
    ("no MP4", "it is no MP4 or other video file"),
    ("not a WAV", "it is not a WAV, MP3, Opus, AAC, Ogg Vorbis or FLAC sound that can be played"),
    ("no pictures", "it has no pictures"),
    ("not a readable image", "it is not a readable PNG, JPEG or WebP image"),
    ("nor beside it", "it names textures that are missing"),
    ("it has no arms", "it has no arms, so what gestures do with the hands is left out"),
    ("FBX file is damaged", "it is a damaged FBX file"),
    ("Draco data", "its Draco data is damaged"),
    ("not a glTF", "it is not a glTF 2.0 file"),
    ("not a humanoid", "it is not a humanoid"),
    ("pixels are over the limit", "it has more pixels than a picture may"),
    ("minutes a sound", "it is longer than a sound may be"),
    ("one hour a video", "it is longer than a video may be"),
    ("the model has more than", "it is larger than a model may be"),
    ("limit of", "it is over a limit"),
];
/// Of one file's messages, the log gets this many.
const LOGGED: usize = 5;

/// Logs the messages about the file `src`, and gives the one that a client may see in their place, if there are any.
pub fn withhold(src: &str, messages: &[String]) -> Option<String> {
    for message in messages.iter().take(LOGGED) {
        log::warn!("in a client's file `{}`: {message}", src.escape_debug());
    }
    let first = messages.first()?;
    let phrase = PHRASES.iter().find(|(words, _)| first.contains(words)).map_or("it has a fault", |(_, phrase)| phrase);
    Some(format!("`{src}`: {phrase}; the player's log says more"))
}
