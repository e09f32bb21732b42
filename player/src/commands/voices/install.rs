//! Downloads a Piper voice. The system's curl does the fetching, so the player itself holds no HTTP or TLS client.

use std::fs::{self, File};
use std::io::{ErrorKind, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use pml_speech::{Model, Synthesizer, Voice};

use crate::console;
use crate::error::{Context, Error, Result};

const HUB: &str = "https://huggingface.co";
const REPOSITORY: &str = "rhasspy/piper-voices";
const QUALITIES: [&str; 4] = ["x_low", "low", "medium", "high"];
/// Downloads stay in this subfolder until they are whole and have been tried. Hidden folders are not searched.
const UNFINISHED: &str = ".unfinished";
const BAR_WIDTH: u64 = 30;

pub(super) fn install(names: impl Iterator<Item = String>, folder: &Path) -> Result<()> {
    let voices: Vec<_> = names.map(|name| published(&name)).collect::<Result<_>>()?;
    let cannot_write = format!("cannot write to {}", folder.display());
    fs::create_dir_all(folder).context(&cannot_write)?;
    // Two installers take turns.
    let lock = File::create(folder.join(".lock")).context(&cannot_write)?;
    lock.lock().context(&cannot_write)?;
    crate::signals::catch_signals();
    let unfinished = folder.join(UNFINISHED);
    let outcome = voices.iter().try_for_each(|(name, address)| {
        if is_usable(name, folder).is_ok() {
            return console::result(format_args!("{name} is installed already"));
        }
        fs::create_dir_all(&unfinished).context(&cannot_write)?;
        // The model comes last, since it is what makes a voice count as installed.
        let files = ["onnx.json", "onnx"].map(|extension| format!("{name}.{extension}"));
        files.iter().try_for_each(|file| fetch(&format!("{address}/{file}"), &unfinished.join(file), name))?;
        let warning = is_usable(name, &unfinished).context("what was downloaded is no good")?;
        for file in &files {
            let (from, to) = (unfinished.join(file), folder.join(file));
            File::options().write(true).open(&from).and_then(|file| file.sync_all()).context(&cannot_write)?;
            fs::rename(from, to).context(&cannot_write)?;
        }
        warning.inspect(|warning| log::warn!("{warning}"));
        console::remark(format_args!("its licence is in {address}/MODEL_CARD"));
        console::result(format_args!("installed {name} in {}", folder.display()))
    });
    // It also takes what an installer that was killed has left.
    fs::remove_dir_all(unfinished).ok();
    outcome
}

/// The name in its published spelling, and the address of its folder.
fn published(name: &str) -> Result<(String, String)> {
    let is_plain = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_');
    let parts = || {
        let (locale, rest) = name.split_once('-')?;
        let ((language, region), (speaker, quality)) = (locale.split_once('_')?, rest.split_once('-')?);
        let (language, quality) = (language.to_lowercase(), quality.to_lowercase());
        let is_valid = [language.as_str(), region, speaker].into_iter().all(is_plain) && QUALITIES.contains(&&*quality);
        is_valid.then(|| (format!("{language}_{}", region.to_uppercase()), language, speaker, quality))
    };
    let Some((locale, language, speaker, quality)) = parts() else {
        return Err(Error::Failed(format!(
            "`{name}` is not the name of a Piper voice, such as en_US-john-medium; they are listed at {HUB}/{REPOSITORY}"
        )));
    };
    let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty()).unwrap_or(HUB.into());
    let address =
        format!("{}/{REPOSITORY}/resolve/main/{language}/{locale}/{speaker}/{quality}", hub.trim_end_matches('/'));
    Ok((format!("{locale}-{speaker}-{quality}"), address))
}

/// Has the voice speak. If all it lacks is espeak-ng, that comes back as a warning.
fn is_usable(name: &str, folder: &Path) -> Result<Option<pml_speech::Error>, pml_speech::Error> {
    let voice = Voice { model: Model::Named(name.into()), ..Voice::default() };
    match Synthesizer::with_voices(vec![PathBuf::from(folder)])?.load(&voice) {
        Err(warning @ pml_speech::Error::NoPhonemes { .. }) => Ok(Some(warning)),
        outcome => outcome.map(|()| None),
    }
}

fn fetch(address: &str, path: &Path, name: &str) -> Result<()> {
    let headers = path.with_added_extension("headers");
    let mut curl = Command::new("curl");
    curl.args(["--fail", "--location", "--silent", "--show-error", "--globoff", "--proto", "=https,http"]);
    curl.args(["--connect-timeout", "20", "--speed-limit", "1", "--speed-time", "300"]);
    curl.arg("--dump-header").arg(&headers).arg("--output").arg(path).args(["--url", address]);
    let mut curl = curl.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => {
            Error::Failed(format!("downloading needs curl; install it, or fetch {address} yourself"))
        }
        _ => Error::Failed(format!("cannot start curl: {cause}")),
    })?;
    let mut bar = Bar { name, shown: None };
    let status = loop {
        if crate::signals::is_interrupted() {
            curl.kill().ok();
        }
        let status = curl.try_wait().context("cannot wait for curl")?;
        // Settings are too small for a bar.
        if let Some(total) = length(&fs::read_to_string(&headers).unwrap_or_default()).filter(|&total| total > 1 << 16)
        {
            bar.show(fs::metadata(path).map_or(0, |file| file.len()), total);
        }
        match status {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(50)),
        }
    };
    drop(bar);
    let mut complaint = String::new();
    curl.stderr.take().map(|mut stderr| stderr.read_to_string(&mut complaint));
    let cause = complaint.split_once(") ").map_or(&*complaint, |(_, cause)| cause).trim();
    match () {
        () if crate::signals::is_interrupted() => {
            Err(Error::Failed(format!("interrupted, so {name} is not installed")))
        }
        () if status.success() => Ok(()),
        () if cause.contains("error: 404") => Err(Error::Failed(format!("there is no voice `{name}` at {address}"))),
        () => Err(Error::Failed(format!("cannot download {address}: {cause}"))),
    }
}

/// The length that the last of several responses announces.
fn length(headers: &str) -> Option<u64> {
    let fields =
        headers.lines().rev().take_while(|line| !line.starts_with("HTTP/")).filter_map(|it| it.split_once(':'));
    fields
        .filter(|(name, _)| name.eq_ignore_ascii_case("content-length"))
        .find_map(|(_, value)| value.trim().parse().ok())
}

/// Redrawn on a terminal; elsewhere a line for each quarter.
struct Bar<'a> {
    name: &'a str,
    /// In percent.
    shown: Option<u64>,
}

impl Bar<'_> {
    fn show(&mut self, bytes: u64, total: u64) {
        let (step, end) = if std::io::stderr().is_terminal() { (1, '\r') } else { (25, '\n') };
        let percent = (bytes.saturating_mul(100) / total).min(100) / step * step;
        if self.shown.replace(percent) != Some(percent) {
            let (bar, width) = ("#".repeat((percent * BAR_WIDTH / 100) as usize), BAR_WIDTH as usize);
            let megabytes = total.div_ceil(1_000_000);
            write!(std::io::stderr(), "{} [{bar:width$}] {percent:3}% of {megabytes} MB{end}", self.name).ok();
        }
    }
}

impl Drop for Bar<'_> {
    fn drop(&mut self) {
        if self.shown.is_some() && std::io::stderr().is_terminal() {
            console::remark("");
        }
    }
}
