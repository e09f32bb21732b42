use std::collections::BTreeSet;
use std::sync::Arc;

use pml_liveliness::script::{Command, Library, OutputState, Runner, Stamped, States, Verb};
use pml_schema::Source;

/// As the paper prints them.
const LISTINGS: &str = "
NOD LASTS 3000 MSECS
HEADUP LASTS 3000 MSECS
HEADDOWN LASTS 2000 MSECS
TILTHEADLEFT LASTS 1000 MSECS
TILTHEADRIGHT LASTS 1000 MSECS
SEQUENCE SEQ_STARTMUSIC
  SEQ_GOTOCENTER THEN WAIT 4000 MSECS
  PLAY SOUND FROM POOL 2
  GO TO Desk
  WAIT 2000 MSECS
  SET CAMERA LookAtActorCamera
  WAIT 2000 MSECS
  TURN TO CAMERA FROM POOL 1
  WAIT 2000 MSECS
END SEQUENCE
PARALLEL PAR_DANCESTEP1
  TRACK WITH PRIORITY 1
  ANIMATION HEADUP AFTER 0 MSECS PLAYS 100 PERCENT AT SPEEDRATE 0.5
  ANIMATION HEADDOWN AFTER 2000 MSECS PLAYS 100 PERCENT AT SPEEDRATE 0.5
  TRACK WITH PRIORITY 2
  ANIMATION HOLDOBJECT AFTER 0 MSECS PLAYS 50 PERCENT AT SPEEDRATE 1.0
  ANIMATION RESTARMS AFTER 3000 MSECS PLAYS 100 PERCENT AT SPEEDRATE 1.0
END PARALLEL
SEQ_WALKTOWINDOW CANNOT BE FOLLOWED BY [SEQ_WALKTOWINDOW,ARMSONDESK]
SCRIPT 0
  SEQ_WALKTODESK THEN WAIT 4000 MSECS
  SEQ_STUDYATDESK THEN WAIT 3000 MSECS
  SEQ_LOOKAROUND THEN WAIT 4000 MSECS
  SEQ_RESET THEN WAIT 4000 MSECS
SCRIPT 0 CANNOT BE FOLLOWED BY [0-6,9]
";

/// What the listings use and never declare.
const SUPPLEMENT: &str = "
HOLDOBJECT LASTS 2000 MSECS
RESTARMS LASTS 1000 MSECS
ARMSONDESK LASTS 1500 MSECS
POOL 1 OF CAMERAS [Near, Far, Side]
POOL 2 OF SOUNDS [Waltz, Polka]
SEQUENCE SEQ_GOTOCENTER
  GO TO Center
END SEQUENCE
SEQUENCE SEQ_WALKTOWINDOW
  GO TO Window
END SEQUENCE
SEQUENCE SEQ_WALKTODESK
  GO TO Desk
END SEQUENCE
SEQUENCE SEQ_STUDYATDESK
  ARMSONDESK
END SEQUENCE
SEQUENCE SEQ_LOOKAROUND
  TILTHEADLEFT
  TILTHEADRIGHT
END SEQUENCE
SEQUENCE SEQ_RESET
  RESTARMS
END SEQUENCE
";

const ERRAND_MS: f64 = 1700.0;

/// Every errand takes [`ERRAND_MS`].
fn play(text: &str, scripts: usize) -> Vec<Stamped> {
    let (library, faults) = Library::read(&Source::new("test", text));
    let mut runner = Runner::new(Arc::new(library.unwrap_or_else(|| panic!("{faults:#?}"))), 5);
    runner.restart(OutputState::Nca, 0.0);
    let (mut commands, mut ended) = (Vec::new(), 0);
    while ended < scripts {
        let Some(stamped) = runner.poll(runner.next_due_ms()) else { continue };
        match stamped.command {
            Command::Do(verb, _) if verb.is_errand() => runner.finish_errand(stamped.start_ms + ERRAND_MS),
            Command::End { .. } => ended += 1,
            _ => {}
        }
        commands.push(stamped);
    }
    commands
}

/// With the paper's listings, plays these steps as the only script.
fn play_steps(steps: &str, times: usize) -> Vec<Stamped> {
    play(&format!("{LISTINGS}{SUPPLEMENT}POOL NCA OF SCRIPTS [99]\nSCRIPT 99\n{steps}"), times)
}

/// The names of animations, of things, and "skip".
fn names(commands: &[Stamped]) -> Vec<&str> {
    let mut names = Vec::new();
    for Stamped { command, .. } in commands {
        match command {
            Command::Animate { name, .. } | Command::Do(_, name) => names.push(name.as_str()),
            Command::Skipped(_) => names.push("skip"),
            _ => {}
        }
    }
    names
}

fn spans(commands: &[Stamped]) -> Vec<(&str, u8, f64, f64)> {
    let animations = commands.iter().filter_map(|it| match &it.command {
        Command::Animate { name, priority, shown_ms, .. } => {
            Some((&**name, *priority, it.start_ms, it.start_ms + shown_ms))
        }
        _ => None,
    });
    animations.collect()
}

fn begun(commands: &[Stamped]) -> Vec<u32> {
    commands
        .iter()
        .filter_map(|it| if let Command::Begin { script } = it.command { Some(script) } else { None })
        .collect()
}

#[test]
fn the_listings_parse_as_they_stand() {
    assert_eq!(Library::check_syntax(&Source::new("paper", LISTINGS)), []);
    let windows = format!("\u{feff}{LISTINGS}{SUPPLEMENT}").replace('\n', "  # é\r\n\r\n");
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let source = pml_schema::Source::decode("paper", &utf16).unwrap();
    assert!(Library::recognises(&source) && Library::read(&source).0.is_some());
}

#[test]
fn the_dance_step_moves_head_and_arms_together() {
    let commands = play_steps("PAR_DANCESTEP1", 1);
    let wanted = [
        ("HEADUP", 1, 0.0, 2000.0),
        ("HOLDOBJECT", 2, 0.0, 1000.0),
        ("HEADDOWN", 1, 2000.0, 6000.0),
        ("RESTARMS", 2, 3000.0, 4000.0),
    ];
    assert_eq!((spans(&commands), commands.last().unwrap().start_ms), (wanted.into(), 6000.0));
    assert!(matches!(commands[1].command, Command::Animate { lasts_ms: 3000, speed: 0.5, .. }));
}

#[test]
fn the_music_starts_four_seconds_after_the_centre_is_reached() {
    let commands = play_steps("SEQ_STARTMUSIC", 1);
    assert_eq!(commands.last().unwrap().start_ms, 10_000.0 + 3.0 * ERRAND_MS);
    let sound = commands.iter().find(|it| matches!(it.command, Command::Do(Verb::PlaySound, _))).unwrap();
    assert_eq!(sound.start_ms, ERRAND_MS + 4000.0);
    let many = play_steps("SEQ_STARTMUSIC", 50);
    assert!(["Waltz", "Polka", "Near", "Far", "Side"].iter().all(|name| names(&many).contains(name)));
}

#[test]
fn script_0_takes_its_waits_and_only_7_8_or_10_follows_it() {
    let alone = play(&format!("{LISTINGS}{SUPPLEMENT}"), 1);
    assert_eq!(alone.last().unwrap().start_ms, 15_000.0 + ERRAND_MS + 1500.0 + 2000.0 + 1000.0);
    let others: String = (1..=10).map(|number| format!("SCRIPT {number}\nNOD\n")).collect();
    let order = begun(&play(&format!("{LISTINGS}{SUPPLEMENT}{others}"), 2000));
    let successors: BTreeSet<u32> = order.windows(2).filter(|pair| pair[0] == 0).map(|pair| pair[1]).collect();
    assert_eq!(successors, [7, 8, 10].into());
}

#[test]
fn no_pick_breaks_a_rule_and_the_reverse_order_is_allowed() {
    let steps = "PLAY ANIMATION FROM POOL 1 THEN WAIT 5 MSECS\nSET CAMERA Near\nPLAY ANIMATION FROM POOL 1\n\
                 POOL 1 OF ANIMATIONS [SEQ_WALKTOWINDOW, ARMSONDESK, SEQ_STUDYATDESK, NOD]";
    let commands = play_steps(steps, 500);
    let order: Vec<&str> = names(&commands).into_iter().filter(|name| *name != "Near").collect();
    assert!(order.windows(2).all(|pair| pair[0] != "Window" || pair[1] == "NOD"), "{order:?}");
    assert!(order.windows(2).any(|pair| pair == ["ARMSONDESK", "Window"]));
}

#[test]
fn a_pick_leaves_out_what_the_next_step_cannot_follow() {
    let commands =
        play_steps("PLAY ANIMATION FROM POOL 1\nSEQ_STUDYATDESK\nPOOL 1 OF ANIMATIONS [SEQ_WALKTOWINDOW, NOD]", 50);
    assert_eq!(names(&commands), ["NOD", "ARMSONDESK"].repeat(50));
}

#[test]
fn with_nothing_left_to_pick_the_step_is_skipped_or_the_character_rests() {
    let commands =
        play_steps("SEQ_WALKTOWINDOW\nPLAY ANIMATION FROM POOL 1\nNOD\nPOOL 1 OF ANIMATIONS [ARMSONDESK]", 1);
    assert_eq!(names(&commands), ["Window", "skip", "NOD"]);
    let commands = play_steps("NOD\nSCRIPT 99 CANNOT BE FOLLOWED BY [99]", 2);
    assert_eq!(names(&commands), ["NOD", "skip", "NOD"]);
    assert_eq!(spans(&commands)[1].2, 4000.0);
}

#[test]
fn tracks_keep_their_priorities_and_a_bare_step_has_the_lowest() {
    let block = "BOTH\nNOD\nPARALLEL BOTH\nTRACK WITH PRIORITY 1\nANIMATION NOD AFTER 0 MSECS\n\
                 TRACK WITH PRIORITY 2\nANIMATION TILTHEADLEFT AFTER 0 MSECS\nEND PARALLEL";
    assert_eq!(
        spans(&play_steps(block, 1)),
        [("NOD", 1, 0.0, 3000.0), ("TILTHEADLEFT", 2, 0.0, 1000.0), ("NOD", 1, 3000.0, 6000.0)]
    );
}

#[test]
fn scripts_that_take_no_time_do_not_hang() {
    let doubling: String = (0..60).map(|n| format!("SEQUENCE S{n}\nS{0}\nS{0}\nEND SEQUENCE\n", n + 1)).collect();
    for text in [
        format!("SCRIPT 1\nS0\n{doubling}SEQUENCE S60\nPLAY SOUND Bell\nEND SEQUENCE"),
        "SCRIPT 1\nWAIT 0 MSECS".into(),
    ] {
        let mut runner = Runner::new(Arc::new(Library::read(&Source::new("test", text)).0.unwrap()), 1);
        runner.restart(OutputState::Nca, 0.0);
        assert!(std::iter::from_fn(|| runner.poll(0.0)).take(2000).count() < 2000);
        assert_eq!(runner.next_due_ms(), 1000.0);
    }
}

#[test]
fn a_character_never_opens_a_conversation() {
    let mut states = States::default();
    assert!(!states.enter(OutputState::Ca, 0.0) && states.enter(OutputState::Cf, 0.0));
    assert!(!states.has_lapsed(29_999.0) && states.has_lapsed(30_000.0));
}
