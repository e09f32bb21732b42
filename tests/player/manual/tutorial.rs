//! What the tutorial says that its reader will see.

use super::Page;
use super::examples::save;
use crate::support::Folder;

fn begin() -> (Page, Folder) {
    let (page, folder) = (Page::read("docs/tutorial.md"), Folder::new());
    page.blocks_in("xml").into_iter().for_each(|example| save(&folder, example));
    (page, folder)
}

#[test]
fn the_replies_and_the_error_are_as_printed() {
    let (page, folder) = begin();
    let [replies, error] = page.blocks_in("text")[..] else { panic!("an output has no test") };
    assert_eq!(folder.run("play hello.xml --headless --fps 5", "").succeeds().stdout, replies);
    folder.write("hello.xml", String::from_utf8(folder.read("hello.xml")).unwrap().replace("Joy", "Joi"));
    assert_eq!(folder.run("check hello.xml", "").fails(1, "Joi").stderr.trim_end(), error.trim_end());
}

#[cfg(target_os = "linux")]
#[test]
fn the_engine_hears_a_choice_and_that_character_answers() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;
    use std::time::{Duration, Instant};

    use crate::support::daemon::{Daemon, PATIENCE};

    let ((page, folder), xvfb) = (begin(), crate::window::Xvfb::start());
    let mut player = xvfb.player("serve stage.xml --size 160x90 --fps 5 --quality low --background green");
    let daemon = Daemon::of(player.current_dir(folder.path("")));
    let source = page.blocks_in("python")[0].replace("4848", &daemon.port.to_string());
    let mut engine = crate::support::python().args(["-c", &source]).stdout(Stdio::piped()).spawn().unwrap();
    let mut printed = BufReader::new(engine.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(printed.next().unwrap(), "Choose in the window.");
    // The key does nothing until the menu is there.
    let since = Instant::now();
    while engine.try_wait().unwrap().is_none() {
        assert!(since.elapsed() < PATIENCE, "the engine never heard the choice");
        xvfb.xdotool("search --name pml-player windowfocus key 2");
        std::thread::sleep(Duration::from_millis(300));
    }
    assert!(engine.wait().unwrap().success());
    assert_eq!(printed.next().unwrap(), "Ben said: All right, I will do it.");
    daemon.terminate();
}
