//! Reads AffectML. Children come in any order, and what is left out has its default.

mod computation;
mod definition;
mod input;
mod output;
mod rules;
mod values;

pub(super) use input::appraisal;

use super::fields::{Context, Fields};
use crate::Keyword;
use crate::affect::{AffectMl, Body, ROOTS};
use crate::xml::Element;

/// `None` if `root` is no kind of AffectML document.
pub(super) fn read(context: &Context, root: &Element, id: String) -> Option<AffectMl> {
    let kind = ROOTS.into_iter().find(|name| root.is(name))?;
    let body = element(context, root, |f| {
        f.string("id");
        match kind {
            "AffectComputation" => Body::Computation(Box::new(computation::read(f))),
            "AffectDefinition" => Body::Definition(definition::read(f)),
            "AffectInput" => Body::Input(input::input(f)),
            "AffectScript" => Body::Script(input::script(f)),
            _ => Body::Output(output::read(f)),
        }
    });
    Some(AffectMl { id, body })
}

/// As [`Context::element`], but any element may have `docu`, and a stray attribute is only a warning.
fn element<T>(context: &Context, element: &Element, read: impl FnOnce(&mut Fields) -> T) -> T {
    context.element(element, |f| {
        f.string("docu");
        let value = read(f);
        f.tolerate_strays();
        value
    })
}

/// Reads each child that has one of the `known` names, which `read` is given in its canonical spelling.
fn each(f: &mut Fields, known: &[&'static str], mut read: impl FnMut(&'static str, &mut Fields)) {
    for (name, child) in f.children(known) {
        element(f.context, child, |f| read(name, f));
    }
}

/// Accepts the element with all that it holds.
fn skip(f: &mut Fields) {
    f.raw_children().for_each(drop);
    f.text();
    f.ignore_attributes();
}

fn skip_group(f: &mut Fields) {
    f.context.warn(f.element.at, "groups have no affect of their own here, so this `GroupAffect` is skipped");
    skip(f);
}

fn words<K: Keyword>() -> Vec<&'static str> {
    K::ALL.iter().map(|keyword| keyword.as_str()).collect()
}
