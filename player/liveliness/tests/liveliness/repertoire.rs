use pml_liveliness::competition::{Repertoire, Stratum};
use pml_schema::Source;

use crate::assert_fault;

#[test]
fn the_bundled_one_has_over_twenty_behaviours_in_all_strata() {
    let behaviours: Vec<_> = Repertoire::bundled().behaviours().collect();
    assert!(behaviours.len() > 20);
    assert!(Stratum::ALL.iter().all(|stratum| behaviours.iter().any(|(_, own)| own == stratum)));
    assert!(behaviours.contains(&("cleanGlasses", Stratum::Prop)));
    assert!(behaviours.contains(&("crossStage", Stratum::Locomotion)));
}

#[test]
fn a_file_adds_replaces_and_leaves_out() {
    let text = "\u{feff}without = ['tapFoot', 'critical']\r\n[behaviour.muse]\r\nstratum = 'prop'\r\nrate = 1\r\ngesture = 'yawn'";
    let source = pml_schema::Source::decode("mine.toml", text.as_bytes()).unwrap();
    assert!(Repertoire::recognises(&source));
    let it = Repertoire::read(&source).unwrap();
    assert_eq!(it.behaviours().count(), Repertoire::bundled().behaviours().count() - 1);
    assert!(it.behaviours().any(|own| own == ("muse", Stratum::Prop)));
    assert_eq!(it.gestures(), ["yawn".into()]);
    assert!(!Repertoire::recognises(&Source::new("gesticon", "[idle.yawn]\ndur = 3000")));
}

#[test]
fn each_fault_has_its_place() {
    let head = "[behaviour.a]\nstratum = 'fidgeting'\nrate = 1\n";
    let cases = [
        ("", (1, 12), "does nothing"),
        ("gestur = 'nod'", (4, 1), "unknown field `gestur`"),
        ("gesture = 'nod'\nspeed = [2, 1]", (5, 9), "runs backward"),
        ("gesture = 'nod'\nloops = nan", (5, 9), "NaN is not from 1 to 100"),
        ("gesture = 'nod'\nwhen = ['f = 1']", (5, 9), "is not a name, one of"),
        ("gesture = 'nod'\nwhen = ['rest > 1']", (5, 9), "`rest` is none of f, roam"),
        ("gesture = 'nod'\nwhen = ['f > half']", (5, 9), "`f` is a number"),
        ("gesture = 'nod'\nwhen = ['state == CB']", (5, 9), "one of: NCA, CF"),
        ("to.orientation = 'lying'", (1, 12), "skips a step"),
        ("to.position = 'lefd'", (4, 15), "did you mean `left`"),
        ("to.position = 'left'\nplay = 'reverse'", (1, 12), "one `from` for each `to`"),
        ("gesture = 'nod'\n[effector.e]\nwhen = []\nfactors = { upper = 0 }", (7, 21), "0 is not positive"),
        ("gesture = 'nod'\n[constraint.c]\nwhen = []\nbars = ['uper']", (7, 9), "did you mean `upper`"),
        ("gesture = 'nod'\n[reactions]\nstrongrR = []", (6, 1), "did you mean `strongerR`"),
        ("gesture = 'nod'\n[attention]\ncount = 2", (6, 9), "need policy"),
    ];
    for (tail, place, words) in cases {
        assert_fault(&Repertoire::read(&Source::new("test", format!("{head}{tail}"))).unwrap_err(), place, words);
    }
}
