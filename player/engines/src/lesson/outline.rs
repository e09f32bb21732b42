//! Cuts a page of Markdown into headings, images, changes of speaker and the text between them. That text stays
//! Markdown, which a speech reads itself.

use std::ops::Range;
use std::sync::LazyLock;

use pml_schema::Name;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use regex_lite::Regex;

#[derive(Debug, PartialEq)]
pub(super) enum Part {
    Heading(usize, Name),
    Image(Name),
    Rule,
    Speaker(usize),
    /// One or more paragraphs.
    Text(Name),
}

/// A stretch of the page that is not spoken, and what it stands for.
type Cut = (Range<usize>, Option<Part>);

/// Images that CommonMark does not take for such, since their path has spaces or they are indented, and those in HTML.
static LOOSE_IMAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)!\[[^\[\]\n]*\]\(((?:[^()\n]|\([^()\n]*\))+)\)|<img\b[^<>]*?\ssrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s<>]+))[^<>]*>"#)
        .expect("the pattern is sound")
});
/// `Ben:`, `**Ben:**` or `**Ben**:` at the start of a line.
static SPEAKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|[\r\n])[ \t]*[*_]{0,2}(\w+)[*_]{0,2}[ \t]*:[*_]{0,2}(?:[ \t]+|\b|$|[\r\n])")
        .expect("the pattern is sound")
});
static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)<!--.*?-->").expect("the pattern is sound"));

/// Reads `page` from the offset `start` on.
pub(super) fn read(page: &str, start: usize, speakers: &[&str]) -> Vec<Part> {
    let body = &page[start..];
    let name =
        |text: &str, at: &Range<usize>| Name { text: text.into(), at: (start + at.start..start + at.end).into() };
    let (mut cuts, code) = structure(body, &name);
    let is_code = |at: usize| code.get(code.partition_point(|it| it.end <= at)).is_some_and(|it| it.start <= at);
    let comments = Vec::from_iter(COMMENT.find_iter(body).map(|it| it.range()).filter(|it| !is_code(it.start)));
    let is_hidden = |at: usize| {
        is_code(at) || comments.get(comments.partition_point(|it| it.end <= at)).is_some_and(|it| it.start <= at)
    };
    for found in LOOSE_IMAGE.captures_iter(body) {
        let mut groups = found.iter().flatten();
        if let (Some(whole), Some(src)) = (groups.next(), groups.next()) {
            cuts.push((whole.range(), Some(Part::Image(name(src.as_str().trim(), &src.range())))));
        }
    }
    for found in SPEAKER.captures_iter(body) {
        let speaker = speakers.iter().position(|it| it.eq_ignore_ascii_case(&found[1]));
        let whole = found.get(0).map(|it| it.end() - it.as_str().trim_start().len()..it.end());
        cuts.extend(whole.zip(speaker).map(|(at, speaker)| (at, Some(Part::Speaker(speaker)))));
    }
    cuts.retain(|(at, _)| !is_hidden(at.start));
    cuts.extend(comments.iter().map(|at| (at.clone(), None)));
    cuts.sort_by_key(|(at, _)| at.start);

    let (mut parts, mut text, mut from, mut at, mut last_start) = (Vec::new(), String::new(), 0, 0, None);
    for (range, part) in cuts.into_iter().chain([(body.len()..body.len(), Some(Part::Rule))]) {
        text += &body[at.min(range.start)..range.start];
        at = at.max(range.end);
        // An image may have been found twice.
        let is_image = matches!(part, Some(Part::Image(_)));
        let Some(part) = part.filter(|_| !is_image || last_start.replace(range.start) != Some(range.start)) else {
            continue;
        };
        let stretch = &body[from..range.start.max(from)];
        let place = from + stretch.len() - stretch.trim_start().len()..from + stretch.len();
        parts.extend(is_spoken(&text).then(|| Part::Text(name(text.trim(), &place))).into_iter().chain([part]));
        (text, from) = (String::new(), at);
    }
    parts.pop();
    parts
}

/// Whether it is more than what is left of the markup round an image.
fn is_spoken(text: &str) -> bool {
    let mut words =
        text.split('<').enumerate().map(|(index, it)| it.split_once('>').filter(|_| index > 0).map_or(it, |it| it.1));
    words.any(|words| words.chars().any(|c| c.is_alphanumeric() || !c.is_ascii() && !c.is_whitespace()))
}

/// What CommonMark finds, and where there is code.
fn structure(body: &str, name: &impl Fn(&str, &Range<usize>) -> Name) -> (Vec<Cut>, Vec<Range<usize>>) {
    let options = Options::ENABLE_TABLES | Options::ENABLE_HEADING_ATTRIBUTES | Options::ENABLE_WIKILINKS;
    let events = Parser::new_ext(body, options).into_offset_iter();
    let mut cuts = Vec::from_iter(events.reference_definitions().iter().map(|(_, it)| (it.span.clone(), None)));
    let (mut code, mut heading, mut images, mut link) = (Vec::new(), None::<String>, 0, None::<Option<Range<usize>>>);
    for (event, at) in events {
        if let (Some(inner), false) = (&mut link, event == Event::End(TagEnd::Link)) {
            *inner = Some(inner.as_ref().map_or(at.clone(), |it| it.start..it.end.max(at.end)));
        }
        match event {
            Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
            Event::End(TagEnd::Heading(level)) => {
                let title = heading.take().unwrap_or_default();
                let part = if title.trim().is_empty() {
                    Part::Rule
                } else {
                    Part::Heading(level as usize, name(title.trim(), &at))
                };
                cuts.push((at, Some(part)));
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                images += 1;
                cuts.push((at.clone(), Some(Part::Image(name(&dest_url, &at)))));
            }
            Event::End(TagEnd::Image) => images -= 1,
            // A link's address may be given elsewhere on the page, so only its words are kept.
            Event::Start(Tag::Link { link_type, .. }) if !matches!(link_type, LinkType::Autolink | LinkType::Email) => {
                link = Some(None)
            }
            Event::End(TagEnd::Link) => {
                cuts.extend(
                    link.take()
                        .flatten()
                        .into_iter()
                        .flat_map(|it| [(at.start..it.start, None), (it.end..at.end, None)]),
                );
            }
            Event::Rule => cuts.push((at, Some(Part::Rule))),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => code.push(at),
            Event::Code(_) if heading.is_none() => code.push(at),
            Event::Text(words) | Event::Code(words) if images == 0 => heading.iter_mut().for_each(|it| *it += &words),
            Event::SoftBreak | Event::HardBreak => heading.iter_mut().for_each(|it| it.push(' ')),
            _ => {}
        }
    }
    (cuts, code)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(page: &str) -> Vec<String> {
        let write = |part| match part {
            Part::Heading(level, title) => format!("h{level} {title}"),
            Part::Image(src) => format!("image {src}"),
            Part::Rule => "rule".into(),
            Part::Speaker(index) => format!("speaker {index}"),
            Part::Text(text) => text.text,
        };
        read(page, 0, &["Ada", "Ben"]).into_iter().map(write).collect()
    }

    #[test]
    fn every_way_of_writing_an_image_makes_one_slide() {
        for (page, src) in [
            ("![A *b*](a.png \"title\")", "a.png"),
            ("![](my slide (1).png)", "my slide (1).png"),
            ("![](<a b.png>)", "a b.png"),
            ("![x][ref]\n\n[ref]: a.png", "a.png"),
            ("[![](a.png)](https://example.org)", "a.png"),
            ("<p align=center><img width=300 src='a.png'></p>", "a.png"),
            ("![[a.png]]", "a.png"),
            ("    ![](a.png)", "a.png"),
            ("- ![](a.png)", "a.png"),
        ] {
            assert_eq!(parts(page), [format!("image {src}")], "{page}");
        }
    }

    #[test]
    fn code_and_comments_hold_no_slides_and_no_speakers() {
        let code = "```\n# No\n![](a.png)\nBen: no\n```\n\nOr `![](b.png)`.";
        assert_eq!(parts(code), [code]);
        assert_eq!(parts("One <!-- ![](a.png)\nBen: -->two."), ["One two."]);
    }

    #[test]
    fn the_text_between_them_is_kept_whole() {
        let page = "# The *big* `one`\n\nSee [this][r] [wave] ![](a.png) now.\n**Ben:** Note: yes.\nada: No.\n\n---\nNote: 1\n\n[r]: x";
        let expected = [
            "h1 The big one",
            "See this [wave]",
            "image a.png",
            "now.",
            "speaker 1",
            "Note: yes.",
            "speaker 0",
            "No.",
            "rule",
            "Note: 1",
        ];
        assert_eq!(parts(page), expected);
    }
}
