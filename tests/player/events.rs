//! `--events`, and the example that makes stimuli with it.

use crate::support::{Folder, ada};

#[test]
fn each_thing_has_a_row_with_its_time_and_no_text_is_a_formula() {
    let folder = Folder::new();
    let actions = r#"<speak id="s" begin="250"><text>Grüß, <mark id="m"/>"Bob".</text></speak>
        <animate id="=f" begin="1010" dur="1000" onset="200"><face refId="Joy"/></animate>"#;
    let pml = ada("trial", actions) + r#"<message id="x"><fact refId="answer" value="=1+1"/></message>"#;
    for _ in 0..2 {
        folder.run("play - --headless --fps 50 --events e.csv", &pml).succeeds();
    }
    let bytes = folder.read("e.csv");
    let mut table = csv::Reader::from_reader(&bytes[..]);
    assert!(bytes.starts_with("\u{feff}time_ms,frame,kind,".as_bytes()));
    let rows = Vec::from_iter(table.records().map(|row| Vec::from_iter(row.unwrap().iter()).join("|")));
    for expected in [
        "0|0|document|started|trial||||",
        "250|13|action|start|trial|Ada|s|speak|Grüß, \"Bob\".",
        "|word|1|trial|Ada|s|speak|Grüß",
        "|mark|m|trial|Ada|s|speak|",
        "1010|51|action|start|trial|Ada|'=f|face|Joy",
        "1210|61|phase|stroke|trial|Ada|'=f|face|Joy",
        "2010|101|document|finished|trial||||",
        "2010|101|fact|answer|x||||'=1+1",
    ] {
        assert_eq!(rows.iter().filter(|row| row.ends_with(expected)).count(), 1, "{expected} in {rows:#?}");
    }
    assert!(rows.is_sorted_by_key(|row| row.split('|').next().unwrap().parse::<u32>().unwrap()));

    folder.write("conditions.csv", "name,emotion\n");
    folder.run("play - --headless --events conditions.csv", &pml).fails(1, "table of events");
}

#[test]
#[cfg(unix)]
fn the_stimuli_example_gives_equal_onsets_from_a_spreadsheets_csv() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    // The same command, with small pictures.
    let small = format!(
        "#!/bin/sh\nexec {} $(echo \"$@\" | sed 's/720x720/32x32 --quality low/')\n",
        env!("CARGO_BIN_EXE_pml-player")
    );
    folder
        .write("bin/pml-player", small)
        .write("c.csv", "\u{feff}name;character;emotion;intensity\r\na;Ada;Joy;0,5\r\nb;Ben;Fear;1\r\n");
    std::fs::set_permissions(folder.path("bin/pml-player"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap());
    let mut python = crate::support::python();
    python
        .arg(crate::support::repository("examples/stimuli/make.py"))
        .args(["c.csv", "out"])
        .current_dir(folder.path(""))
        .env("PATH", path);
    crate::support::Outcome::of(&mut python, "").succeeds();
    let onsets = String::from_utf8(folder.read("out/onsets.csv")).unwrap();
    assert_eq!(onsets.matches("1000,30,\"action\",\"start\"").count(), 2, "{onsets}");
    assert!(folder.read("out/b.webm").len() > 1000);
}
