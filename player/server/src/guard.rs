//! Who may connect: the token, the origins of web pages, and the names by which the player may be called.

use std::net::IpAddr;

use subtle::ConstantTimeEq;
use tungstenite::http::Uri;

#[derive(Default)]
pub struct Guard {
    pub token: Option<String>,
    /// Besides the local ones.
    pub origins: Vec<String>,
}

impl Guard {
    /// Takes as long for a near miss as for a wide one.
    pub fn accepts_token(&self, offered: Option<&str>) -> bool {
        self.token.as_ref().is_none_or(|token| token.as_bytes().ct_eq(offered.unwrap_or_default().as_bytes()).into())
    }

    /// `ends` are the hosts of the connection: the one that the request names, and the addresses of both machines.
    ///
    /// Many libraries send one of those as the origin. So does a page whose name has been pointed at this machine (DNS
    /// rebinding), and only the token tells the two apart.
    pub fn accepts_origin(&self, origin: &str, ends: &[String]) -> bool {
        if self
            .origins
            .iter()
            .any(|allowed| allowed.trim_end_matches('/').eq_ignore_ascii_case(origin.trim_end_matches('/')))
        {
            return true;
        }
        // `null` and `file://` come from a sandboxed frame on any site, and from any page that has been saved.
        let Some(host) = host_of(origin).filter(|host| host != "null" && !origin.starts_with("file:")) else {
            return false;
        };
        let is_local = is_localhost(&host) || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
        // A browser always writes a scheme.
        let is_program = !origin.contains("://") || ends.iter().any(|end| host_of(end).is_some_and(|end| end == host));
        is_local || is_program && self.token.is_some()
    }

    /// Of a `Host` header. Any site can point a name of its own at this machine (DNS rebinding), but it cannot so use an
    /// address, and it does not know the token.
    pub fn accepts_host(&self, header: &str) -> bool {
        let Some(host) = host_of(header).filter(|_| !header.contains(['@', '/'])) else { return false };
        self.token.is_some()
            || is_localhost(&host)
            || host.parse::<IpAddr>().is_ok()
            || self.origins.iter().any(|origin| host_of(origin).is_some_and(|allowed| allowed == host))
    }

    /// The sites that may show the pages in a frame, as a content security policy lists them. A frame connects with the
    /// player's own origin, so only this keeps other sites from using one.
    pub fn frame_ancestors(&self) -> String {
        let is_plain =
            |origin: &&str| origin.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":/.-_".contains(&byte));
        let named = self.origins.iter().map(|origin| origin.trim_end_matches('/')).filter(is_plain);
        let local = ["'self'", "localhost:*", "*.localhost:*", "127.0.0.1:*"];
        local.into_iter().chain(named).collect::<Vec<_>>().join(" ")
    }
}

fn is_localhost(host: &str) -> bool {
    host == "localhost" || host.ends_with(".localhost")
}

fn host_of(address: &str) -> Option<String> {
    Some(address.parse::<Uri>().ok()?.host()?.trim_matches(['[', ']']).to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_local_and_named_origins_pass() {
        let guard = Guard { token: None, origins: vec!["https://Lab.example/".into()] };
        for origin in ["http://localhost:8000", "http://127.0.0.1", "https://[::1]:3", "https://lab.example"] {
            assert!(guard.accepts_origin(origin, &[]), "{origin}");
        }
        for origin in [
            "null",
            "file://",
            "file://localhost",
            "",
            "http://localhost.example",
            "http://127.0.0.1.example",
            "http://lab.example",
        ] {
            assert!(!guard.accepts_origin(origin, &[]), "{origin}");
        }
    }

    #[test]
    fn the_hosts_of_the_connection_pass_only_where_a_token_follows() {
        let ends = ["Kiosk.example:4848".to_owned(), "[fd00::7]:50000".to_owned()];
        let guard = Guard { token: Some("sesame".into()), origins: Vec::new() };
        for origin in ["http://kiosk.example:4848", "ws://kiosk.example", "http://[fd00::7]", "laptop"] {
            assert!(guard.accepts_origin(origin, &ends) && !Guard::default().accepts_origin(origin, &ends), "{origin}");
        }
        assert!(["https://other.example", "null", "file://"].iter().all(|origin| !guard.accepts_origin(origin, &ends)));
    }

    #[test]
    fn without_a_token_the_host_is_local_an_address_or_named() {
        let guard = Guard { token: None, origins: vec!["https://Lab.example/".into()] };
        for host in
            ["localhost:4848", "LOCALHOST", "a.localhost", "127.0.0.1:1", "[::1]:4848", "192.0.2.7", "lab.example:80"]
        {
            assert!(guard.accepts_host(host), "{host}");
        }
        for host in
            ["", "other.example", "localhost.example", "127.0.0.1.example:4848", "other.example@localhost", "a b"]
        {
            assert!(!guard.accepts_host(host), "{host}");
        }
        assert!(Guard { token: Some("sesame".into()), origins: Vec::new() }.accepts_host("kiosk.example:4848"));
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
