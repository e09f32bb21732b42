//! `completions`: the script with which a shell completes the commands and options.

use clap_complete::Shell;
use pml_console::{self as console, Result};

pub(super) fn run(shell: Shell, mut command: clap::Command) -> Result<()> {
    // The generator panics if it cannot write, so it is not given standard output.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, env!("CARGO_PKG_NAME"), &mut script);
    // For bash, clap_complete 4.6 spells our name's hyphen in two ways, and so would complete nothing after a command.
    let script = String::from_utf8_lossy(&script).replace("pml__subcmd__player", "pml__player");
    console::result(script.trim_end())
}
