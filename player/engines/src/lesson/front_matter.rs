//! The lines of `key: value` at the head of a page. They are not read as YAML, to which `#fff` would be a comment.

use std::collections::HashMap;

use pml_schema::{Diagnostic, Name, Source};

use super::layout::Layout;

const KEYS: [&str; 12] = [
    "accent",
    "background",
    "character",
    "font",
    "headings",
    "language",
    "layout",
    "lighting",
    "slides",
    "subtitle",
    "title",
    "voice",
];

pub(super) struct FrontMatter {
    values: HashMap<&'static str, Name>,
    pub layout: Layout,
    pub speaks_headings: bool,
}

impl FrontMatter {
    /// With the offset at which the rest of the page begins. Keys of other tools, such as `author`, are passed over.
    pub fn read(source: &Source) -> Result<(FrontMatter, usize), Vec<Diagnostic>> {
        let (mut values, mut errors) = (HashMap::new(), Vec::new());
        let (lines, end) = block(source.text()).unwrap_or_default();
        for (at, line) in lines.into_iter().filter(|(_, line)| !line.trim_start().starts_with(['#', '-'])) {
            let Some((written, value)) = line.split_once(':') else { continue };
            let name = Some(written.trim().to_lowercase()).filter(|it| it != "lang").unwrap_or("language".into());
            let value_at = at + line.len() - value.trim_start().len();
            match KEYS.into_iter().find(|key| *key == name) {
                Some(key) if !value.trim().is_empty() => {
                    let place = value_at..value_at + value.trim().len();
                    values.insert(key, Name { text: unquoted(value.trim()).into(), at: place.into() });
                }
                Some(_) => {}
                None => errors.extend(
                    KEYS.into_iter().find(|key| strsim::osa_distance(key, &name) <= 1 && name.len() > 4).map(|key| {
                        Diagnostic::error(source, at..at + written.len(), format!("`{name}` is no setting of a lesson"))
                            .with_help(format!("did you mean `{key}`?"))
                    }),
                ),
            }
        }
        let mut choose = |key: &str, words: &[&'static str]| {
            let value: &Name = values.get(key)?;
            let found = words.iter().position(|word| word.eq_ignore_ascii_case(value));
            let error = || Diagnostic::error(source, value.at, format!("`{key}` cannot be `{value}`"));
            errors.extend(found.is_none().then(|| error().suggesting(value, words.iter().copied())));
            found
        };
        let layout = [Layout::Beside, Layout::Corner, Layout::Slide]
            [choose("layout", &["beside", "corner", "slide"]).unwrap_or(0)];
        let speaks_headings = choose("headings", &["silent", "spoken"]) == Some(1);
        if errors.is_empty() { Ok((FrontMatter { values, layout, speaks_headings }, end)) } else { Err(errors) }
    }

    pub fn get(&self, key: &str) -> Option<&Name> {
        self.values.get(key)
    }
}

/// The lines between two fences at the start, each with its offset, and the end of the second fence.
fn block(text: &str) -> Option<(Vec<(usize, &str)>, usize)> {
    let lines =
        text.split_inclusive(['\n', '\r']).scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)));
    let mut lines = lines.filter(|(_, line)| !line.trim().is_empty());
    lines.next().filter(|(_, line)| line.trim() == "---")?;
    let mut inside = Vec::new();
    for (at, line) in lines {
        if ["---", "..."].contains(&line.trim()) {
            // Two rules round a first slide are no front matter.
            let is_setting =
                |(_, line): &(usize, &str)| line.split_once(':').is_some_and(|(key, _)| !key.trim().contains(' '));
            return inside
                .iter()
                .find(|(_, line): &&(usize, &str)| !line.starts_with('#'))
                .is_none_or(is_setting)
                .then_some((inside, at + line.len()));
        }
        inside.push((at, line.trim_end()));
    }
    None
}

/// Without its quotes, or without a comment after it.
fn unquoted(value: &str) -> &str {
    let inside = |(open, close): (char, char)| Some(value.strip_prefix(open)?.rsplit_once(close)?.0);
    let quoted = [('"', '"'), ('\'', '\''), ('“', '”')].into_iter().find_map(inside);
    quoted.unwrap_or_else(|| value.split(" # ").next().unwrap_or(value).trim_end())
}
