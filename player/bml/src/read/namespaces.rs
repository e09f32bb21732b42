//! Tells BML's own elements from extensions, which have a namespace of their own with or without a prefix.

use pml_schema::Source;
use pml_schema::xml::{Element, Node};

use crate::{CORE_EXTENSIONS, NAMESPACE};

/// Prefixes and their namespaces, the innermost last. The default namespace has the empty prefix.
type Scope = Vec<(String, String)>;

/// Sets `foreign` on every element by its namespace. The root's counts as BML's, whatever it is.
pub(super) fn mark_foreign(root: &mut Element, source: &Source) {
    let scope = Vec::from_iter(declarations(root));
    let own = namespace(root, source, &scope).unwrap_or(NAMESPACE).to_owned();
    mark(root, source, &mut Scope::new(), &own);
}

fn mark(element: &mut Element, source: &Source, scope: &mut Scope, own: &str) {
    let outer = scope.len();
    scope.extend(declarations(element));
    if let Some(namespace) = namespace(element, source, scope) {
        element.foreign = ![own, NAMESPACE, CORE_EXTENSIONS, ""].contains(&namespace);
    }
    for node in &mut element.children {
        if let Node::Element(child) = node {
            mark(child, source, scope, own);
        }
    }
    scope.truncate(outer);
}

fn declarations(element: &Element) -> impl Iterator<Item = (String, String)> {
    element.foreign_attributes.iter().filter_map(|it| {
        let prefix = it.name.strip_prefix("xmlns")?;
        Some((prefix.trim_start_matches(':').to_owned(), it.value.clone()))
    })
}

/// `None` if its prefix has not been declared.
fn namespace<'a>(element: &Element, source: &Source, scope: &'a Scope) -> Option<&'a str> {
    let prefix = source.text().get(element.at.range()?)?.split_once(':').map_or("", |(prefix, _)| prefix);
    scope.iter().rfind(|(own, _)| own == prefix).map(|(_, namespace)| namespace.as_str())
}
