//! Plays a file through `Session`, a line at a time at 60 frames a second, and prints how many documents finished.

use pml_player::{EventKind, Session, Settings};

fn main() {
    let path = std::env::args().nth(1).expect("a file with one document on each line");
    let documents = std::fs::read_to_string(path).expect("the file is text");
    let mut session = Session::new(Settings::default()).expect("the default settings are valid");
    let mut finished = 0;
    for document in documents.lines() {
        session.send(document).expect("the document is valid");
        while session.is_playing() {
            session.step(1000.0 / 60.0);
        }
        finished += session.events().filter(|event| event.kind == EventKind::Finished).count();
    }
    println!("{finished}");
}
