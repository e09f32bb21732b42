//! Who may connect: the token, and the origins of web pages.

use std::net::IpAddr;

use tungstenite::http::Uri;

#[derive(Default)]
pub(crate) struct Guard {
    pub token: Option<String>,
    /// Besides the local ones.
    pub origins: Vec<String>,
}

impl Guard {
    /// Takes as long for a near miss as for a wide one.
    pub fn accepts_token(&self, offered: Option<&str>) -> bool {
        let Some(token) = &self.token else { return true };
        let offered = offered.unwrap_or_default();
        let differences = token.bytes().zip(offered.bytes()).fold(0, |all, (a, b)| std::hint::black_box(all | (a ^ b)));
        differences == 0 && token.len() == offered.len()
    }

    /// `null` is not local: a sandboxed frame on any site sends it.
    pub fn accepts_origin(&self, origin: &str) -> bool {
        let is_named = self.origins.iter().any(|allowed| allowed.trim_end_matches('/').eq_ignore_ascii_case(origin));
        is_named || origin == "file://" || origin.parse::<Uri>().is_ok_and(|uri| is_local(&uri))
    }
}

fn is_local(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase();
    let is_loopback = host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
    uri.scheme().is_some() && (is_loopback || host == "localhost" || host.ends_with(".localhost"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_local_and_named_origins_pass() {
        let guard = Guard { token: None, origins: vec!["https://Lab.example/".into()] };
        for origin in ["http://localhost:8000", "http://127.0.0.1", "https://[::1]:3", "https://lab.example"] {
            assert!(guard.accepts_origin(origin), "{origin}");
        }
        for origin in ["null", "", "http://localhost.example", "http://127.0.0.1.example", "http://lab.example"] {
            assert!(!guard.accepts_origin(origin), "{origin}");
        }
    }

    #[test]
    fn only_the_whole_token_passes() {
        let guard = Guard { token: Some("sesame".into()), origins: Vec::new() };
        assert!(guard.accepts_token(Some("sesame")));
        assert!(
            [None, Some(""), Some("ses"), Some("sesame!"), Some("Sesame")].iter().all(|it| !guard.accepts_token(*it))
        );
    }
}
