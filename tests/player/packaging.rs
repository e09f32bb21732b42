//! What goes to the registry, and the licences of all that it depends on. `scripts/check-install --from-source` also builds it.

use std::path::{Component, Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use spdx::{Expression, ParseMode};

use crate::support::{Outcome, repository};

/// These ask for credit at most.
const PERMISSIVE: [&str; 9] =
    ["MIT", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "ISC", "Zlib", "BSL-1.0", "Unicode-3.0", "CC0-1.0"];
/// These bind only their own files. NOTICE.md must name each dependency that needs one.
const WITH_NOTICE: [&str; 4] = ["IJG", "MPL-2.0", "OFL-1.1", "Ubuntu-font-1.0"];
/// These state no licence but have a file with one, which asks for nothing.
const WITH_LICENCE_FILE: [(&str, &str); 1] = [("language-tokenizer", "0.1.0")];
const PUBLIC: [&str; 2] = ["pml-player", "pml-schema"];
/// The registry counts compressed bytes, so this errs on the safe side.
const PACKAGE_BYTES: u64 = 10_000_000;

fn cargo(arguments: &str) -> String {
    Outcome::of(Command::new(env!("CARGO")).current_dir(repository("")).args(arguments.split(' ')), "")
        .succeeds()
        .stdout
}

/// As `cargo metadata` describes them.
fn packages(options: &str) -> Vec<Value> {
    let mut metadata: Value = serde_json::from_str(&cargo(&format!("metadata --format-version 1 {options}"))).unwrap();
    serde_json::from_value(metadata["packages"].take()).unwrap()
}

fn text<'a>(package: &'a Value, field: &str) -> &'a str {
    package[field].as_str().unwrap_or_default()
}

fn can_be_used_under(expression: &str, accepted: &[&str]) -> bool {
    let is_accepted = |it: &spdx::LicenseReq| it.license.id().is_some_and(|id| accepted.contains(&id.name));
    Expression::parse_mode(expression, ParseMode::LAX).is_ok_and(|expression| expression.evaluate(is_accepted))
}

#[test]
fn copyleft_passes_only_as_one_choice_among_others() {
    assert!(["MIT/Apache-2.0", "Apache-2.0 OR GPL-2.0-only"].iter().all(|it| can_be_used_under(it, &PERMISSIVE)));
    for refused in ["GPL-3.0-only", "MIT AND LGPL-2.1-or-later", "MPL-2.0", "see the file", ""] {
        assert!(!can_be_used_under(refused, &PERMISSIVE), "{refused}");
    }
}

#[test]
fn every_dependency_on_any_system_has_an_accepted_licence() {
    let notice = std::fs::read_to_string(repository("NOTICE.md")).unwrap();
    let packages = packages("--locked");
    assert!(packages.iter().any(|package| package["name"] == "wgpu"));
    let mut refused = Vec::new();
    for package in packages.iter().filter(|package| !package["source"].is_null()) {
        let (name, licence) = (text(package, "name"), text(package, "license"));
        // `symphonia` stands for `symphonia-core` too.
        let family = name.split('-').next().unwrap();
        let is_named = [name, family].iter().any(|name| notice.contains(&format!("`{name}`")));
        let accepted = [&PERMISSIVE[..], if is_named { &WITH_NOTICE } else { &[] }].concat();
        if !can_be_used_under(licence, &accepted) && !WITH_LICENCE_FILE.contains(&(name, text(package, "version"))) {
            refused.push(format!("{name}: {licence}"));
        }
    }
    assert!(refused.is_empty(), "{refused:#?}");
}

/// Its own licence is MIT, so the test above cannot see that it generates code from files under the LGPL.
#[test]
fn the_notice_names_the_plasma_protocols_for_as_long_as_they_are_linked() {
    let has = |file: &str| std::fs::read_to_string(repository(file)).unwrap().contains("wayland-protocols-plasma");
    assert_eq!(has("NOTICE.md"), has("Cargo.lock"));
}

#[test]
fn the_crates_are_pinned_to_each_other_and_all_but_two_say_that_they_are_internal() {
    for package in packages("--no-deps") {
        let name = text(&package, "name");
        assert_eq!(text(&package, "description").starts_with("Internal"), !PUBLIC.contains(&name), "{name}");
        for own in package["dependencies"].as_array().unwrap().iter().filter(|it| it["path"].is_string()) {
            assert_eq!(own["req"], concat!("=", env!("CARGO_PKG_VERSION")), "{name} on {}", own["name"]);
        }
    }
}

/// The files that `source`, which is at `path`, embeds by a plain name.
fn embedded(path: &Path, source: &str) -> Vec<PathBuf> {
    let uses = ["include_str!(\"", "include_bytes!(\""].into_iter().flat_map(|call| source.split(call).skip(1));
    let resolve = |name: &str| {
        let mut whole = path.parent().unwrap().to_owned();
        for part in Path::new(name).components() {
            if part != Component::ParentDir || !whole.pop() {
                whole.push(part);
            }
        }
        whole
    };
    uses.flat_map(|rest| rest.split('"').next()).map(resolve).collect()
}

#[test]
fn each_package_holds_its_licences_and_what_it_embeds_and_is_small_enough() {
    let mut count = 0;
    for package in packages("--no-deps") {
        let (name, folder) = (text(&package, "name"), Path::new(text(&package, "manifest_path")).parent().unwrap());
        let listing = cargo(&format!("package --list --allow-dirty --offline --package {name}"));
        let files: Vec<_> = listing.lines().map(Path::new).collect();
        // Cargo makes some of them itself.
        let bytes: u64 = files.iter().flat_map(|file| folder.join(file).metadata()).map(|it| it.len()).sum();
        assert!(bytes < PACKAGE_BYTES, "{name} has {bytes} bytes");

        let sources = files.iter().filter(|file| file.extension().is_some_and(|it| it == "rs"));
        let embeds = sources.flat_map(|file| embedded(file, &std::fs::read_to_string(folder.join(file)).unwrap()));
        for needed in embeds.inspect(|_| count += 1).chain(["LICENSE-MIT", "LICENSE-APACHE"].map(PathBuf::from)) {
            assert!(files.contains(&needed.as_path()), "{name} lacks {}", needed.display());
        }
    }
    assert!(count > 20);
}

#[test]
fn the_runtime_needs_no_command_line_graphics_or_network_crate() {
    let tree = cargo("tree --locked --package pml-runtime --edges normal --target all --prefix none");
    let names: Vec<_> = tree.lines().flat_map(|line| line.split(' ').next()).collect();
    assert!(names.contains(&"pml-timeline"), "{tree}");
    for name in ["clap", "wgpu", "winit", "egui", "tungstenite", "ureq"] {
        assert!(!names.contains(&name), "pml-runtime depends on {name}");
    }
}
