//! The commands and options that the manual names, the sample unit's, and the shell's completions.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Page, pages, words};
use crate::support::daemon::Daemon;
use crate::support::{Folder, player, repository};

/// The arguments in a line of shell that runs the player.
fn arguments(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(line.trim().strip_prefix("pml-player ")?.trim_end_matches('\\')).expect(line);
    Some(words.into_iter().take_while(|word| !["&", "&&", "|", ">", "<", "2>"].contains(&word.as_str())).collect())
}

#[test]
fn every_command_in_the_manual_is_one_that_the_player_takes() {
    let (folder, mut count) = (Folder::new(), 0);
    for page in pages() {
        for arguments in page.blocks_in("sh").into_iter().flat_map(str::lines).filter_map(arguments) {
            // The parser reaches `--help` only if all before it is sound.
            let arguments: Vec<_> = arguments.iter().map(String::as_str).chain(["--help"]).collect();
            let outcome = folder.run_with(&arguments, "");
            assert_eq!(outcome.status, Some(0), "{}: {arguments:?}: {}", page.path, outcome.stderr);
            for file in arguments.iter().filter(|word| word.starts_with("examples/")) {
                assert!(Path::new(&repository(file)).exists(), "{}: {file}", page.path);
            }
            count += 1;
        }
    }
    assert!(count > 30);
    folder.run("play a.xml --no-such-option --help", "").fails(2, "--no-such-option");
    folder.run("play a.xml --size wide --help", "").fails(2, "--size");
}

#[test]
fn the_manual_has_every_command_and_option() {
    let help = |command: &str| Folder::new().run(&format!("{command} --help"), "").succeeds().stdout;
    let (top, pages) = (help(""), pages());
    let listed = top.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: BTreeSet<_> =
        listed.flat_map(|line| line.split_whitespace().next()).filter(|it| *it != "help").collect();
    assert!(commands.contains("serve"));
    assert_eq!(&commands - &Page::read("docs/command-line.md").terms().collect(), BTreeSet::new());

    let helps: String = commands.iter().map(|command| help(command)).collect();
    let options: BTreeSet<_> = words(&helps).filter(|word| word.starts_with("--")).collect();
    assert_eq!(&options - &pages.iter().flat_map(Page::terms).collect(), BTreeSet::new());
}

#[test]
fn the_sample_units_command_serves_and_ends_well_on_sigterm() {
    let unit = std::fs::read_to_string(repository("examples/pml-player.service")).unwrap();
    let command = unit.lines().find_map(|line| line.strip_prefix("ExecStart=%h/.cargo/bin/")).unwrap();
    let folder = Folder::new();
    folder.write("stage.xml", r#"<definitions><target id="door" position="1 0 0"/></definitions>"#);
    let headless = arguments(&command.replace("--kiosk", "--headless")).unwrap();
    let daemon = Daemon::of(player().current_dir(folder.path("")).args(headless));
    daemon.connect().ping();
    daemon.terminate();
}

#[test]
fn each_shell_gets_completions() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "PowerShell", "elvish"] {
        let script = folder.run(&format!("completions {shell}"), "").succeeds().stdout;
        assert!(script.contains("pml-player") && script.contains("allow-origin"), "{shell}");
    }
    folder.run("completions csh", "").fails(2, "bash");
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_commands_options_and_values() {
    let script = Folder::new().run("completions bash", "").succeeds().stdout;
    for (typed, offered) in
        [("sto", "story"), ("serve --ki", "--kiosk"), ("voices in", "install"), ("completions z", "zsh")]
    {
        let tab = format!(
            r#"{script}
            COMP_WORDS=(pml-player {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            $(complete -p pml-player | sed 's/.*-F //; s/ .*//') pml-player "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
            echo "${{COMPREPLY[*]}}""#
        );
        let outcome = crate::support::Outcome::of(&mut std::process::Command::new("bash"), &tab).succeeds();
        assert_eq!(outcome.stdout.trim(), offered, "{}", outcome.stderr);
    }
}
