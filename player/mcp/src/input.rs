//! Standard input, mended so that no text in a request keeps it from being read.

use std::borrow::Cow;
use std::io::{BufRead, Read};
use std::sync::LazyLock;

use pml_console::{Context, Result};
use regex_lite::{Captures, Regex};
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use tokio::io::{AsyncWriteExt, DuplexStream};

const PIPE_BYTES: usize = 64 << 10;

/// It is read on a thread of its own, which nothing waits for.
pub(crate) fn standard_input() -> Result<DuplexStream> {
    let (reading, mut writing) = tokio::io::duplex(PIPE_BYTES);
    let runtime = tokio::runtime::Builder::new_current_thread().build().context("cannot read standard input")?;
    pml_console::spawn("mcp input", move || {
        let mut input = std::io::stdin().lock();
        loop {
            // A longer line goes on in parts, and rmcp refuses it.
            let mut line = Vec::new();
            let count = input.by_ref().take(DEFAULT_MAX_LINE_LENGTH as u64).read_until(b'\n', &mut line);
            let line = String::from_utf8_lossy(&line);
            if count.unwrap_or(0) == 0 || runtime.block_on(writing.write_all(mend(&line).as_bytes())).is_err() {
                return;
            }
        }
    })?;
    Ok(reading)
}

/// JavaScript and Python write half an emoji as a lone surrogate. serde_json would refuse the whole line, and with it
/// the id to answer to, so the client would wait for ever.
fn mend(json: &str) -> Cow<'_, str> {
    // An escaped backslash, a pair of surrogates, or one alone.
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|(\\u[dD][89a-fA-F][[:xdigit:]]{2})",
        )
        .expect("the pattern is valid")
    });
    if !json.contains(r"\u") {
        return json.into();
    }
    ESCAPE.replace_all(json, |found: &Captures| if found.get(1).is_some() { r"\ufffd" } else { &found[0] }.to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_lone_surrogates_are_replaced() {
        let mended = super::mend(r#""\ud83d \uDE0A \ud83d\ud83d\ude0a \\ud83d \\\ud83d \u00e9""#);
        assert_eq!(serde_json::from_str::<String>(&mended).unwrap(), "� � �😊 \\ud83d \\� é");
    }
}
