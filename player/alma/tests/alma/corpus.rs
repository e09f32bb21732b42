//! The dialogues and examples that come with ALMA.

use std::path::{Path, PathBuf};

use pml_alma::{Alma, TICK_MS};
use pml_schema::Keyword;
use pml_schema::affect::{Body, Emotion, Mood};

use crate::{active, apply, bodies, corpus};

fn files(folder: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(corpus(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "aml")).collect()
}

/// Runs until 5 s after the last item, and lets `watch` see the state after each item.
fn run(setting: [&str; 2], script: &Path, mut watch: impl FnMut(&Alma)) -> Alma {
    let mut alma = Alma::default();
    setting.iter().for_each(|name| apply(&mut alma, std::fs::read(script.with_file_name(name)).unwrap()));
    let Body::Script(items) = bodies(std::fs::read(script).unwrap()).remove(0) else { panic!("no script") };
    let mut ticks = 0;
    let mut advance = |alma: &mut Alma, time_ms: u32| {
        crate::ticks(alma, (time_ms / TICK_MS - ticks) as usize);
        ticks = time_ms / TICK_MS;
    };
    for item in &items {
        advance(&mut alma, item.time_ms);
        alma.play(item);
        watch(&alma);
    }
    advance(&mut alma, items.last().unwrap().time_ms + 5000);
    alma
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn every_dialogue_of_the_study_gives_the_result_in_its_name() {
    let name = |initial: &str| ["Anne", "Bruno", "Clementine"].into_iter().find(|it| it.starts_with(initial)).unwrap();
    let mut dialogues = 0;
    for path in files("alma/evaluation") {
        let Some(result) = path.file_stem().unwrap().to_str().unwrap().strip_prefix("Evaluation-") else { continue };
        let mut felt = Vec::new();
        let alma = run(["EvaluationComputation.aml", "EvaluationDefinition.aml"], &path, |alma| {
            for who in ["Anne", "Bruno", "Clementine"] {
                felt.extend(active(alma, who).into_iter().map(|(emotion, _)| (who, emotion)));
            }
        });
        match result.split('-').collect::<Vec<_>>()[..] {
            ["Mood", who, mood, _] => assert_eq!(Mood::of(alma.character(name(who)).unwrap().mood()).as_str(), mood),
            ref pairs => {
                for pair in pairs.chunks(2) {
                    assert!(
                        felt.contains(&(name(pair[0]), Emotion::from_word(pair[1]).unwrap())),
                        "{result}: {felt:?}"
                    );
                }
            }
        }
        dialogues += 1;
    }
    assert_eq!(dialogues, 20);
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn the_lost_photos_leave_bruno_hostile() {
    let script = corpus("alma/files/AffectScriptExample.aml");
    let mut moods = Vec::new();
    let mood = |alma: &Alma| Mood::of(alma.character("Bruno").unwrap().mood());
    let alma = run(["AffectComputation.aml", "CharacterDefinition.aml"], &script, |alma| moods.push(mood(alma)));
    assert_eq!((moods[0], mood(&alma)), (Mood::Relaxed, Mood::Hostile));
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn the_script_of_conditions_elicits_all_24_emotions() {
    let mut felt = std::collections::HashSet::new();
    run(["AffectComputation.aml", "CharacterDefinition.aml"], &corpus("alma/files/BasicEECExample.aml"), |alma| {
        felt.extend(active(alma, "Bruno").into_iter().map(|(emotion, _)| emotion));
    });
    assert_eq!(felt.len(), 24);
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn every_file_is_read_and_reads_the_same_once_written() {
    let paths = [files("alma/files"), files("alma/evaluation")].concat();
    assert_eq!(paths.len(), 32);
    for path in paths {
        let reading = pml_schema::read("file", &std::fs::read(&path).unwrap()).remove(0);
        assert!(
            reading.diagnostics.iter().all(|it| it.message.contains("GroupAffect")),
            "{path:?}: {:#?}",
            reading.diagnostics
        );
        let written = reading.document.unwrap().to_xml();
        assert_eq!(bodies(written), bodies(std::fs::read(&path).unwrap()), "{path:?}");
    }
}
