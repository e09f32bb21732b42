//! BML blocks, and a stage for them.

pub const SCENE: &str = r#"<definitions><target id="box" position="1 1.2 2"/><target id="side" position="2 1.5 1.6"/>
    <object id="chair" src="builtin:chair" position="-1.2 0 0"/></definitions>"#;
pub const SPEECH: &str = r#"<speech id="s"><text>Well, hello <sync id="m"/>there.</text></speech>"#;

pub fn block(id: &str, attributes: &str, content: &str) -> String {
    format!(r#"<bml xmlns="http://www.bml-initiative.org/bml/bml-1.0" id="{id}" {attributes}>{content}</bml>"#)
}
