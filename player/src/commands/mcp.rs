//! `mcp`: `serve`, with the Model Context Protocol on standard input and output.

use std::path::PathBuf;

use pml_console::{self as console, Error, Result};

use super::serve::{self, StandardInput};
use crate::cli::{NetworkOptions, StageOptions};

pub(super) fn run(files: &[PathBuf], mut options: StageOptions, network: &NetworkOptions) -> Result<()> {
    if options.streams_to_standard_output() {
        return Err(Error::Usage("mcp and --stream - would both write to standard output".into()));
    }
    // Hosts pass on few variables, and tell the user little of why a server has ended.
    if !options.headless && !has_display() {
        let warning = "neither DISPLAY nor WAYLAND_DISPLAY is set, so there is no window and no sound";
        console::warn_or_fail(options.encoding.strict, warning.into())?;
        options.headless = true;
    }
    serve::serve(files, StandardInput::Mcp, None, &options, network)
}

fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(all(unix, not(target_vendor = "apple")))
        || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
}
