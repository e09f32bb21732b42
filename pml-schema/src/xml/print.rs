//! The tree to text. Whatever a value holds, it comes out as data and on one line.

use std::fmt::Write;

use super::{Element, Node};

impl Element {
    /// Indented, without a final line break. Elements that hold text stay on one line.
    pub fn to_xml(&self) -> String {
        let mut out = String::new();
        self.print(&mut out, Some(0));
        out
    }

    /// On one line, without a line break.
    pub fn to_line(&self) -> String {
        let mut out = String::new();
        self.print(&mut out, None);
        out
    }

    fn print(&self, out: &mut String, depth: Option<usize>) {
        out.extend(["<", &self.name]);
        for attribute in &self.attributes {
            out.extend([" ", &attribute.name, "=\""]);
            escape(&attribute.value, true, out);
            out.push('"');
        }
        if self.children.iter().all(|node| matches!(node, Node::Text(text, _) if text.is_empty())) {
            return out.push_str("/>");
        }
        out.push('>');
        let depth = depth.filter(|_| self.children.iter().all(|node| matches!(node, Node::Element(_))));
        let inner = depth.map(|depth| depth + 1);
        for node in &self.children {
            new_line(out, inner);
            match node {
                Node::Element(element) => element.print(out, inner),
                Node::Text(text, _) => escape(text, false, out),
            }
        }
        new_line(out, depth);
        out.extend(["</", &self.name, ">"]);
    }
}

fn new_line(out: &mut String, depth: Option<usize>) {
    if let Some(depth) = depth {
        out.push('\n');
        out.extend(std::iter::repeat_n("  ", depth));
    }
}

fn escape(text: &str, quoted: bool, out: &mut String) {
    for c in text.chars() {
        match c {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            '"' if quoted => out.push_str("&quot;"),
            // Everything that some language's line reader takes for the end of a line.
            '\t' | '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => _ = write!(out, "&#{};", u32::from(c)),
            // XML has no way to write these.
            '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => out.push(char::REPLACEMENT_CHARACTER),
            _ => out.push(c),
        }
    }
}
