//! The web pages. Each is whole in one answer, so that the token guards all of it.

use std::hash::{BuildHasher, RandomState};

const VIEWER_SCRIPTS: &str = concat!(
    include_str!("../web/markup.js"),
    include_str!("../web/playout.js"),
    include_str!("../web/overlay.js"),
    include_str!("../web/viewer.js"),
);
const STYLE: &str = include_str!("../web/viewer.css");

pub(super) struct Page {
    title: &'static str,
    body: &'static str,
    scripts: &'static [&'static str],
}

const STAGE: Page = Page {
    title: "pml-player",
    body: include_str!("../web/stage.html"),
    scripts: &[VIEWER_SCRIPTS, include_str!("../web/stage.js")],
};
const WIZARD: Page = Page {
    title: "Wizard of Oz",
    body: include_str!("../web/wizard.html"),
    scripts: &[VIEWER_SCRIPTS, include_str!("../web/log.js"), include_str!("../web/wizard.js")],
};
pub(super) const TOKEN: Page =
    Page { title: "pml-player", body: include_str!("../web/token.html"), scripts: &[include_str!("../web/token.js")] };

impl Page {
    pub fn at(path: &str) -> Option<Page> {
        match path {
            "/" | "/bare" => Some(STAGE),
            "/wizard" => Some(WIZARD),
            _ => None,
        }
    }

    /// Its HTML, and the content security policy under which only its own script runs.
    pub fn render(&self) -> (String, String) {
        // Each `RandomState` has other keys, which come from the system.
        let nonce = format!("{:016x}", RandomState::new().hash_one(self.title));
        let Page { title, body, scripts } = self;
        let html = format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{STYLE}</style>
<body>
{body}<script nonce="{nonce}">
{}</script>
"#,
            scripts.concat()
        );
        let sources =
            format!("script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'");
        (html, format!("default-src 'none'; {sources}; base-uri 'none'; form-action 'none'"))
    }
}
