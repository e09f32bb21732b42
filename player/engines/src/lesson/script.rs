//! From a page's outline to documents: one that sets the stage, and for each slide its definition and its speeches.

use std::path::Path;

use pml_characters::cast::Member;
use pml_schema::Name;
use pml_schema::xml::Element;

use super::front_matter::FrontMatter;
use super::layout::{Layout, SLIDE, Staging, point, rounded};
use super::outline::Part;
use crate::files::GUEST;

/// In milliseconds: the look at a new slide, the wait before its first word, how long one without words stays, and the
/// pause after a speech.
const LOOK_MS: u32 = 1700;
const LEAD_MS: u32 = 1200;
const SILENT_SLIDE_MS: u32 = 3000;
const PAUSE_MS: u32 = 500;
/// A speech ends with the first paragraph that takes it past so many bytes, so that each is voiced soon.
const SPEECH_BYTES: usize = 1200;
const VIDEOS: [&str; 7] = ["mp4", "mov", "webm", "mkv", "avi", "m4v", "gif"];

enum Picture {
    Title(Name, Option<Name>),
    File(Name),
}

#[derive(Default)]
struct Slide {
    picture: Option<Picture>,
    /// Each with the index of its speaker.
    speeches: Vec<(usize, Name)>,
}

/// Whom a paragraph may name: the cast, and last the page's own avatar.
pub(super) fn speakers(settings: &FrontMatter) -> Vec<&'static str> {
    Member::ALL.map(Member::name).into_iter().chain(avatar(settings).map(|_| GUEST)).collect()
}

fn avatar(settings: &FrontMatter) -> Option<&Name> {
    settings.get("character").filter(|name| name.contains('.'))
}

/// `None` if there is neither a slide nor a word.
pub(super) fn write(settings: &FrontMatter, parts: Vec<Part>, aspect: f32) -> Option<Vec<Element>> {
    let names = speakers(settings);
    let named = settings.get("character").and_then(|name| names.iter().position(|it| it.eq_ignore_ascii_case(name)));
    let host = if avatar(settings).is_some() { names.len() - 1 } else { named.unwrap_or(0) };
    let slides = slides(settings, parts, host);
    let has_pictures = slides.first()?.picture.is_some();
    let mut cast = Vec::new();
    for &(speaker, _) in slides.iter().flat_map(|slide| &slide.speeches) {
        cast.extend((!cast.contains(&speaker)).then_some(speaker));
    }
    cast.extend(cast.is_empty().then_some(host));

    let layout = if has_pictures { settings.layout } else { Layout::Beside };
    let staging = Staging::new(layout, cast.len(), aspect);
    let takes_turns = has_pictures && staging.spots.len() < cast.len();
    let characters = cast.iter().zip(staging.spots.iter().cycle()).map(|(&index, &x)| {
        // In a corner, a child is shown as large as an adult.
        let is_child = [Member::Lily, Member::Sam].map(Member::name).contains(&names[index]);
        let scale = (layout == Layout::Corner).then(|| rounded(staging.scale * if is_child { 1.2 } else { 1.0 }));
        let position = has_pictures.then(|| point([x, 0.0, if layout == Layout::Slide { -1.0 } else { 0.0 }]));
        let character = Element::new("character")
            .with("id", names[index])
            .with_some("position", position)
            .with_some("scale", scale);
        // What is neither a member of the cast nor a file is reported as an unknown model.
        let src = settings.get("character").filter(|_| index == host && named.is_none());
        let src =
            src.map(|it| if it.contains('.') { it.clone() } else { Name { text: format!("builtin:{it}"), at: it.at } });
        let voice = settings.get("voice").filter(|_| index == host).map(|voice| placed("voice", "refId", voice));
        with_name(character, "src", src.as_ref()).with_children(voice)
    });
    let things = staging.things().into_iter().filter(|_| has_pictures);
    let mut documents = vec![
        Element::new("definitions").with("id", "stage").with_children(things.chain(characters).chain(decor(settings))),
    ];

    let is_seen = |index: usize, speaker: usize| layout != Layout::Slide && (index == speaker || !takes_turns);
    let mut speaker = cast[0];
    let mut shown = vec![true; names.len()];
    for (number, slide) in (1..).zip(&slides) {
        let id = format!("slide{number}");
        documents.extend(slide.picture.as_ref().map(|picture| define(picture, &id, number)));
        for turn in 0..slide.speeches.len().max(1) {
            let speech = slide.speeches.get(turn);
            speaker = speech.map_or(speaker, |it| it.0);
            let picture = slide.picture.as_ref().filter(|_| turn == 0);
            let mut groups = Vec::from_iter(picture.map(|picture| {
                let show = Element::new(if is_video(picture) { "startVideo" } else { "show" })
                    .with("id", "show")
                    .with("refId", &id);
                Element::new("object").with("refId", SLIDE).with_children([show])
            }));
            for &index in &cast {
                let is_seen = is_seen(index, speaker);
                let appear = (std::mem::replace(&mut shown[index], is_seen) != is_seen)
                    .then(|| Element::new(if is_seen { "show" } else { "hide" }));
                let look = picture.filter(|_| is_seen && number > 1).map(|it| look(is_video(it), aspect < 1.0));
                let own = (index == speaker).then(|| speak(settings, speech.map(|it| &it.1), picture));
                let actions = Vec::from_iter(appear.into_iter().chain(look).chain(own.into_iter().flatten()));
                groups.extend(
                    (!actions.is_empty())
                        .then(|| Element::new("character").with("refId", names[index]).with_children(actions)),
                );
            }
            let actions = Element::new("actions").with("id", format!("{id}-{}", turn + 1)).with("start", "true");
            documents.push(actions.with_children(groups));
        }
    }
    Some(documents)
}

/// Each has a picture, unless the page has none at all.
fn slides(settings: &FrontMatter, parts: Vec<Part>, mut speaker: usize) -> Vec<Slide> {
    let deck = settings.get("slides");
    let title = settings.get("title").filter(|_| deck.is_none());
    let mut slides = vec![Slide {
        picture: title.map(|it| Picture::Title(it.clone(), settings.get("subtitle").cloned())),
        speeches: Vec::new(),
    }];
    let (mut pages, mut level, mut is_under_heading) = (0, 0, false);
    let mut next_page = |deck: &Name, at: Option<&Name>| {
        pages += 1;
        Picture::File(Name { text: format!("{deck}#{pages}"), at: at.unwrap_or(deck).at })
    };
    let mut parts = parts.into_iter().peekable();
    if let (Some(deck), Some(Part::Text(_) | Part::Speaker(_))) = (deck, parts.peek()) {
        slides[0].picture = Some(next_page(deck, None));
    }
    while let Some(part) = parts.next() {
        let Some(last) = slides.last_mut() else { break };
        let mut picture = None;
        let mut spoken = None;
        match part {
            Part::Speaker(index) => speaker = index,
            Part::Text(text) => last.speeches.extend(speeches(&text).map(|it| (speaker, it))),
            Part::Rule => {
                is_under_heading = false;
                let is_replaced = matches!(parts.peek(), None | Some(Part::Heading(..) | Part::Image(_)));
                picture = deck.filter(|_| !is_replaced).map(|deck| next_page(deck, None));
            }
            // A section's first image takes the place of its title slide, unless each of them has text to go with it.
            Part::Image(src)
                if std::mem::take(&mut is_under_heading)
                    && (last.speeches.len() <= usize::from(settings.speaks_headings)
                        || !matches!(parts.peek(), Some(Part::Text(_) | Part::Speaker(_)))) =>
            {
                last.picture = Some(Picture::File(src))
            }
            Part::Image(src) => picture = Some(Picture::File(src)),
            Part::Heading(depth, text) => {
                let has_image = matches!(parts.peek(), Some(Part::Image(_)));
                let is_below = std::mem::replace(&mut level, depth) < depth && is_under_heading && !has_image;
                spoken = settings.speaks_headings.then(|| (speaker, text.clone()));
                is_under_heading = deck.is_none() || has_image;
                match (deck, &mut last.picture) {
                    (Some(deck), _) if !has_image => picture = Some(next_page(deck, Some(&text))),
                    (_, Some(Picture::Title(_, subtitle @ None))) if is_below && last.speeches.is_empty() => {
                        *subtitle = Some(text)
                    }
                    (_, Some(Picture::Title(title, _))) if *title == text && last.speeches.is_empty() => {}
                    _ => picture = Some(Picture::Title(text, None)),
                }
            }
        }
        // What is said before the first picture goes with it.
        match slides.last_mut() {
            Some(last) if last.picture.is_none() => last.picture = picture,
            _ => slides.extend(picture.map(|it| Slide { picture: Some(it), speeches: Vec::new() })),
        }
        slides.last_mut().into_iter().for_each(|last| last.speeches.extend(spoken.take()));
    }
    slides.retain(|slide| slide.picture.is_some() || !slide.speeches.is_empty());
    slides
}

/// Cuts a long text at blank lines, but not within fenced code.
fn speeches(text: &Name) -> impl Iterator<Item = Name> {
    let (mut all, mut is_fenced) = (vec![String::new()], false);
    for line in text.replace("\r\n", "\n").split(['\n', '\r']) {
        is_fenced ^= line.trim_start().starts_with("```");
        match all.last_mut() {
            Some(last) if last.len() < SPEECH_BYTES || is_fenced || !line.trim().is_empty() => {
                *last += &format!("{}\n", line.trim_end())
            }
            _ => all.push(String::new()),
        }
    }
    all.into_iter()
        .map(|words| crate::printable(&words).trim().to_owned())
        .filter(|it| !it.is_empty())
        .map(|words| Name { text: words, at: text.at })
}

fn decor(settings: &FrontMatter) -> impl Iterator<Item = Element> {
    let background = settings.get("background").map(|value| {
        let is_room = !value.contains(['.', '#', ':', '/']);
        let colour =
            pml_schema::read_named_colour(value).map(|[red, green, blue]| format!("#{red:02x}{green:02x}{blue:02x}"));
        match colour {
            Some(text) => placed("background", "colour", &Name { text, at: value.at }),
            None if value.starts_with('#') => placed("background", "colour", value),
            None if is_room => placed("background", "src", &Name { text: format!("builtin:{value}"), at: value.at }),
            None => placed("background", "src", value),
        }
    });
    let lighting = settings
        .get("lighting")
        .map(|it| placed("lighting", if it.contains('.') { "environment" } else { "look" }, it));
    let theme = ["accent", "font"]
        .into_iter()
        .fold(Element::new("theme"), |theme, key| with_name(theme, key, settings.get(key)));
    let theme = Some(theme).filter(|it| !it.attributes.is_empty());
    [background, lighting, theme].into_iter().flatten().map(|it| {
        let id = it.name.clone();
        it.with("id", id)
    })
}

/// Also frees the slide two before this one. The previous one stays on the panel until this one is shown.
fn define(picture: &Picture, id: &str, number: usize) -> Element {
    let medium = match picture {
        Picture::Title(title, subtitle) => with_name(placed("image", "title", title), "subtitle", subtitle.as_ref()),
        Picture::File(src) => placed(if is_video(picture) { "video" } else { "image" }, "src", src),
    };
    let mut medium = medium.with("id", id).with("refId", SLIDE);
    let at = medium.at;
    medium.attributes.iter_mut().for_each(|attribute| attribute.value_at = at);
    let free = (number > 2).then(|| Element::new("undefine").with("refId", format!("slide{}", number - 2)));
    Element::new("definitions").with("id", id).with_children(free.into_iter().chain([medium]))
}

fn is_video(picture: &Picture) -> bool {
    let is_of_video = |src: &str| {
        Path::new(src).extension().is_some_and(|it| VIDEOS.iter().any(|video| it.eq_ignore_ascii_case(video)))
    };
    matches!(picture, Picture::File(src) if is_of_video(src))
}

/// A slide that hangs overhead gets only a glance.
fn look(is_video: bool, is_overhead: bool) -> Element {
    let gaze = Element::new("gesture")
        .with("refId", "gaze")
        .with("target", SLIDE)
        .with("influence", if is_overhead { "head" } else { "shoulders" });
    let gaze = gaze.with_some("pitch", is_overhead.then_some(-45));
    let look = Element::new("animate").with_children([gaze]);
    if is_video {
        look.with("alignTo", "show").with("alignType", "equals").with("pliant", "true")
    } else {
        look.with("dur", LOOK_MS)
    }
}

/// `picture` is present if it has just come up. A video plays to its end first.
fn speak(settings: &FrontMatter, text: Option<&Name>, picture: Option<&Picture>) -> Vec<Element> {
    let pause = |dur: u32| Element::new("pause").with("dur", dur);
    let after = |action: Element, id: &str| action.with("alignTo", id).with("alignType", "metBy");
    let Some(text) = text else { return vec![pause(if picture.is_some_and(is_video) { 0 } else { SILENT_SLIDE_MS })] };
    let speak = Element { at: text.at, ..Element::new("speak") }.with("id", "speech").with("gestures", "auto");
    let speak = match picture {
        Some(picture) if is_video(picture) => after(speak, "show"),
        Some(_) => speak.with("begin", LEAD_MS),
        None => speak,
    };
    let words = Element { at: text.at, ..Element::new("text") }.with_text(text);
    vec![with_name(speak, "lang", settings.get("language")).with_children([words]), after(pause(PAUSE_MS), "speech")]
}

/// An element that stands where its one attribute was written.
fn placed(element: &str, attribute: &str, value: &Name) -> Element {
    with_name(Element { at: value.at, ..Element::new(element) }, attribute, Some(value))
}

fn with_name(element: Element, attribute: &str, value: Option<&Name>) -> Element {
    let mut element = element.with_some(attribute, value);
    if let (Some(value), Some(added)) = (value, element.attributes.last_mut()) {
        added.value_at = value.at;
    }
    element
}
