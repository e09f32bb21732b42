//! AffectML documents.

pub fn input(character: &str, signal: &str) -> String {
    format!(r#"<AffectInput><Character name="{character}"/>{signal}</AffectInput>"#)
}

pub fn tag(character: &str, tag: &str) -> String {
    input(character, &format!(r#"<Event type="{tag}"/>"#))
}

pub fn script(id: &str, items: &[(u32, String)]) -> String {
    let items: String =
        items.iter().map(|(time_ms, item)| format!(r#"<Item time="{time_ms}">{item}</Item>"#)).collect();
    format!(r#"<AffectScript id="{id}">{items}</AffectScript>"#)
}

pub fn definition(character: &str, content: &str) -> String {
    format!(r#"<AffectDefinition><CharacterAffect name="{character}">{content}</CharacterAffect></AffectDefinition>"#)
}
