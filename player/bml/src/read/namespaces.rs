//! Tells BML's own elements from extensions, which have a namespace of their own with or without a prefix.

use pml_schema::xml::{Element, Node};

use crate::{CORE_EXTENSIONS, NAMESPACE};

/// Sets `foreign` on every element by its namespace. The root's, `own`, counts as BML's whatever it is.
pub(super) fn mark_foreign(element: &mut Element, own: Option<&str>) {
    if let Some(namespace) = element.namespace.as_deref() {
        element.foreign = own != Some(namespace) && ![NAMESPACE, CORE_EXTENSIONS, ""].contains(&namespace);
    }
    for node in &mut element.children {
        if let Node::Element(child) = node {
            mark_foreign(child, own);
        }
    }
}
