use pml_liveliness::script::Library;
use pml_schema::Source;

use crate::assert_fault;

const HEAD: &str = "NOD LASTS 900 MSECS\nBOW LASTS 900 MSECS\n";

#[test]
fn each_load_error_has_its_line_and_column() {
    let track = |line: &str| format!("PARALLEL P\nTRACK WITH PRIORITY 1\n{line}\nEND PARALLEL");
    let cases: &[(&str, _, _)] = &[
        ("SCRIPT 1\n  NDO", (4, 3), "`NDO` is not declared (did you mean `NOD`?)"),
        ("SCRIPT 1\n  nod", (4, 3), "did you mean `NOD`"),
        ("NOD LASTS 5 MSECS", (3, 1), "declared twice"),
        ("SCRIPT 1\nNOD\nSCRIPT 1\nNOD", (5, 8), "declared twice"),
        ("SCRIPT 1\nGO TO NOD", (4, 7), "is an animation, not a location"),
        ("POOL 1 OF CAMERAS [A]\nSCRIPT 1\nPLAY SOUND FROM POOL 1", (5, 22), "that pool is of CAMERAS"),
        ("POOL 1 OF SOUNDS []", (3, 6), "is empty"),
        ("POOL CF OF SCRIPTS [4]", (3, 21), "there is no SCRIPT 4"),
        ("POOL CA OF SCRIPTS [4]", (3, 6), "`NCA` or `CF`"),
        (
            &track("ANIMATION NOD AFTER 0 MSECS\nTRACK WITH PRIORITY 9\nANIMATION BOW AFTER 0 MSECS"),
            (6, 21),
            "not from 1 to 8",
        ),
        (
            &track("ANIMATION NOD AFTER 0 MSECS\nTRACK WITH PRIORITY 1\nANIMATION BOW AFTER 0 MSECS"),
            (6, 21),
            "used twice",
        ),
        (&track("ANIMATION NOD AFTER 0 MSECS PLAYS 0 PERCENT"), (5, 35), "percentage"),
        (&track("ANIMATION NOD AFTER 0 MSECS PLAYS 100.5 PERCENT"), (5, 35), "percentage"),
        (&track("ANIMATION NOD AFTER 0 MSECS AT SPEEDRATE 0"), (5, 42), "a speed is from"),
        (&track("ANIMATION P AFTER 0 MSECS"), (5, 11), "not elementary"),
        (&track(""), (4, 1), "has no `ANIMATION`"),
        ("WINK LASTS 0 MSECS", (3, 12), "cannot last 0"),
        ("WINK LASTS 1.5 MSECS", (3, 12), "a whole number"),
        ("WINK LASTS 99999999999 MSECS", (3, 12), "too large"),
        ("WINK lasts 5 MSECS", (3, 6), "keywords are upper case"),
        ("WAIT LASTS 5 MSECS", (3, 1), "keywords are reserved"),
        ("SCRIPT 1\nwait 5 MSECS", (4, 1), "keywords are upper case"),
        ("SCRIPT 1 CANNOT BE FOLLOWED BY [6-2]", (3, 33), "runs backward"),
        ("SEQUENCE S\nNOD\nSCRIPT 1\nS", (3, 10), "no `END SEQUENCE`"),
        ("SEQUENCE S\nNOD\nEND PARALLEL", (5, 5), "expected `SEQUENCE`"),
        ("SCRIPT 1\nSCRIPT 2\nNOD", (3, 8), "has no step"),
        ("NOD THEN WAIT 5 MSECS", (3, 1), "expected an element, a rule"),
        ("SEQUENCE S\nS\nEND SEQUENCE", (4, 1), "`S` can reach itself"),
        (
            "POOL 1 OF ANIMATIONS [NOD, S]\nSEQUENCE S\nPLAY ANIMATION FROM POOL 1\nEND SEQUENCE",
            (5, 26),
            "can reach itself",
        ),
        (
            "NOD CANNOT BE FOLLOWED BY [BOW]\nSCRIPT 1\nNOD THEN WAIT 5 MSECS\nPLAY SOUND A\nBOW",
            (7, 1),
            "`BOW` follows `NOD`",
        ),
        (
            "NOD CANNOT BE FOLLOWED BY [BOW]\nSCRIPT 1\nA\nB\nSEQUENCE A\nNOD\nEND SEQUENCE\nSEQUENCE B\nBOW\nEND SEQUENCE",
            (6, 1),
            "`BOW` follows `NOD`",
        ),
    ];
    for (tail, place, words) in cases {
        let (library, faults) = Library::read(&Source::new("test", format!("{HEAD}{tail}")));
        assert_fault(&faults, *place, words);
        assert!(library.is_none(), "{tail}");
    }
}

#[test]
fn a_rule_about_what_is_undeclared_is_a_warning_and_a_walk_separates_two_animations() {
    let tail = "NOD CANNOT BE FOLLOWED BY [BOW, SKIP]\nSCRIPT 1\nNOD\nGO TO Door\nBOW\nEND SCRIPT";
    let (library, faults) = Library::read(&Source::new("test", format!("{HEAD}{tail}")));
    assert_fault(&faults, (3, 33), "`SKIP` is not declared");
    assert!(library.is_some());
}

#[test]
fn deep_nesting_is_refused_in_either_order_of_declaration() {
    let mut blocks: Vec<String> = (0..20_000).map(|n| format!("SEQUENCE S{n}\nS{}\nEND SEQUENCE\n", n + 1)).collect();
    for _ in 0..2 {
        let faults = Library::read(&Source::new("test", blocks.concat() + "S20000 LASTS 1 MSECS")).1;
        assert!(faults[0].message.contains("limit of 64"), "{}", faults[0]);
        blocks.reverse();
    }
}

#[test]
fn no_damage_to_a_file_panics() {
    let text = "NOD LASTS 9 MSECS\nPOOL 1 OF ANIMATIONS [NOD, P]\nPARALLEL P\nTRACK WITH PRIORITY 2\n\
                ANIMATION NOD AFTER 5 MSECS PLAYS 5,5 PERCENT AT SPEEDRATE 2\nEND PARALLEL\nSCRIPT 1\n\
                PLAY ANIMATION FROM POOL 1 THEN WAIT 1 MSECS\nSCRIPT 1 CANNOT BE FOLLOWED BY [0-1]";
    assert_eq!(Library::read(&Source::new("whole", text)).1, []);
    for at in 0..text.len() {
        for patch in ["", "\n", "é", "[", "0", "\0"] {
            let (library, faults) =
                Library::read(&Source::new("cut", format!("{}{patch}{}", &text[..at], &text[at + 1..])));
            assert!(library.is_some() || faults.iter().all(|fault| fault.render().contains("cut:")));
        }
    }
}
