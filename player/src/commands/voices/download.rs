//! Fetches one file over HTTP or HTTPS, and shows the progress.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use pml_console::{self as console, Context, Error, Result, signals};
use ureq::tls::{Certificate, TlsConfig};
use ureq::{Agent, Proxy};

const CONNECTING: Duration = Duration::from_secs(20);
/// A download fails when nothing has come for this long.
const STALLED: Duration = Duration::from_secs(300);
const BAR: &str = "{prefix} [{bar:30}] {percent:>3}% of {decimal_total_bytes}";

/// `name` is that of the voice.
pub(super) fn fetch(address: &str, path: &Path, name: &str) -> Result<()> {
    let cannot = format!("cannot download {address}");
    let ascii = percent_encoding::utf8_percent_encode(address, percent_encoding::CONTROLS).to_string();
    let request = agent(address).context(&cannot)?.get(ascii);
    let mut file = File::create(path).context(format_args!("cannot write {}", path.display()))?;
    let style = ProgressStyle::with_template(BAR).context(&cannot)?.progress_chars("# ");
    let bar = ProgressBar::hidden().with_style(style).with_prefix(name.to_owned());
    // The other files are small.
    let (counter, is_model) = (bar.clone(), address.ends_with(".onnx"));
    // A signal does not end a blocked read, so that is left to a thread that nobody need wait for.
    let download = console::spawn("download", move || -> Result<u64, ureq::Error> {
        let body = request.call()?.into_body();
        if let Some(length) = body.content_length().filter(|&length| is_model && length > 0) {
            counter.set_length(length);
        }
        Ok(std::io::copy(&mut counter.wrap_read(body.into_reader()), &mut file)?)
    })?;
    let has_ended = watch(&bar, || download.is_finished());
    bar.finish_and_clear();
    bar.set_draw_target(ProgressDrawTarget::hidden());
    if signals::is_interrupted() {
        return Err(Error::Failed(format!("interrupted, so {name} is not installed")));
    }
    if !has_ended {
        return Err(Error::Failed(format!("{cannot}: nothing came for {} s", STALLED.as_secs())));
    }
    match download.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
        Err(ureq::Error::StatusCode(404)) => Err(Error::Failed(format!("there is no voice `{name}` at {address}"))),
        outcome => outcome.map(drop).context(cannot),
    }
}

/// Shows `bar` on a terminal, and elsewhere a line for each quarter. Returns false on a signal or a stall.
fn watch(bar: &ProgressBar, is_finished: impl Fn() -> bool) -> bool {
    let (mut bytes, mut came_at, mut shown) = (0, Instant::now(), None);
    while !signals::is_interrupted() && came_at.elapsed() < STALLED {
        std::thread::sleep(Duration::from_millis(50));
        let has_ended = is_finished();
        if bar.position() > bytes {
            bytes = bar.position();
            came_at = Instant::now();
        }
        if let Some(total) = bar.length() {
            let percent = bytes * 4 / total * 25;
            if shown.is_none() && console::can_redraw() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            if shown.replace(percent) != Some(percent) && bar.is_hidden() {
                console::info(format_args!("{}: {percent}% of {} MB", bar.prefix(), total.div_ceil(1_000_000)));
            }
        }
        if has_ended {
            return true;
        }
    }
    false
}

/// Trusts the system's certificates, or those in `SSL_CERT_FILE` and `SSL_CERT_DIR`.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, which public files can do without")]
fn agent(address: &str) -> Result<Agent, ureq::Error> {
    let found = rustls_native_certs::load_native_certs();
    for error in &found.errors {
        log::warn!("{error}");
    }
    let tls = TlsConfig::builder()
        .root_certs(found.certs.iter().map(|der| Certificate::from_der(der).to_owned()).into())
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder().tls_config(tls.build()).timeout_connect(Some(CONNECTING));
    Ok(config.proxy(proxy(address)?).build().into())
}

/// ureq's own reading of these variables ignores the scheme, and the subdomains of a name in `no_proxy`.
fn proxy(address: &str) -> Result<Option<Proxy>, ureq::Error> {
    let variable =
        |name: &str| [name, &name.to_uppercase()].into_iter().flat_map(std::env::var).find(|value| !value.is_empty());
    let own = variable(if address.starts_with("http:") { "http_proxy" } else { "https_proxy" });
    let Some(named) = own.or_else(|| variable("all_proxy")) else { return Ok(None) };
    let named = Proxy::new(&named)?;
    let mut proxy = Proxy::builder(named.protocol()).host(named.host()).port(named.port());
    if let Some(user) = named.username() {
        proxy = proxy.username(user).password(named.password().unwrap_or_default());
    }
    for host in variable("no_proxy").unwrap_or_default().split([',', ' ']).filter(|host| !host.is_empty()) {
        let host = host.trim_start_matches('.');
        proxy = proxy.no_proxy(host).no_proxy(&format!(".{host}"));
    }
    proxy.build().map(Some)
}
