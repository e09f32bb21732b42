//! PML as its users write it, through the crate's public interface.

mod affect;
mod errors;
mod leniency;
mod streams;
mod text;
mod writing;

use pml_schema::{Action, Document, Reading};

const EVERYTHING: &str = include_str!("everything.xml");

fn sound(readings: Vec<Reading>) -> Vec<Document> {
    readings.into_iter().map(|it| it.document.unwrap_or_else(|| panic!("{:#?}", it.diagnostics))).collect()
}

fn documents(xml: impl AsRef<[u8]>) -> Vec<Document> {
    sound(pml_schema::read("test.xml", xml.as_ref()))
}

fn of_ada(actions: &str) -> String {
    format!("<actions id=\"d\"><character refId=\"Ada\">\n{actions}\n</character></actions>")
}

fn action(xml: &str) -> Action {
    let Document::Actions(mut actions) = documents(of_ada(xml)).remove(0) else { panic!("not actions") };
    actions.groups[0].actions.remove(0)
}
