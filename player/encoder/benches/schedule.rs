//! How long encoding takes, from a document that has been read to its plan and enriched form.
//!
//! Run with `cargo bench -p pml-encoder`. It fails if a median is over its target.

use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use pml_encoder::{Encoder, Options, Origin};
use pml_schema::Document;

fn action(index: usize, relation: &str, to: &str) -> String {
    let head = format!(r#"id="a{index}" alignTo="{to}" alignType="{relation}""#);
    match index % 4 {
        0 => format!(r#"<pause {head} dur="{}"/>"#, 1300 + index % 7 * 300),
        1 => format!(r#"<animate {head}><gesture refId="nod"/></animate>"#),
        2 => format!(r#"<animate {head}><face refId="Joy"/></animate>"#),
        _ => format!(r#"<complexion {head} refId="pale"/>"#),
    }
}

/// Each action follows the one before it, and keeps its natural length.
fn chain(count: usize) -> String {
    let link = |index: usize| action(index, ["after", "metBy", "metBy"][index % 3], &format!("a{}", index - 1));
    r#"<pause id="a0"/>"#.to_owned() + &(1..count).map(link).collect::<String>()
}

/// A chain of pauses, in each of which three elastic actions must fit.
fn phrases(count: usize) -> String {
    let link = |index: usize| match index % 4 {
        0 => action(index, "metBy", &format!("a{}", index - 4)),
        part => action(index, ["", "equals", "finishes", "during"][part], &format!("a{}", index - part)),
    };
    r#"<pause id="a0" dur="1500"/>"#.to_owned() + &(1..count).map(link).collect::<String>()
}

/// A chain that as a whole must fit in too short a time.
fn squeezed(count: usize) -> String {
    let ends = format!(r#"<align to="a0" type="startedBy"/><align to="a{}" type="finishedBy"/>"#, count - 2);
    chain(count - 1) + &format!(r#"<pause dur="{}">{ends}</pause>"#, count * 1500)
}

/// The worst case known: each lies within the one before it, so all lengths change and none apart from the others.
fn nested(count: usize) -> String {
    let link = |index: usize| format!(r#"<pause id="a{index}" alignTo="a{}" alignType="during"/>"#, index - 1);
    r#"<pause id="a0"/>"#.to_owned() + &(1..count).map(link).collect::<String>()
}

fn median_ms(encoder: &Encoder, actions: &str) -> f64 {
    let xml = format!(r#"<actions><character refId="Ada">{actions}</character></actions>"#);
    let Some(Document::Actions(document)) = pml_schema::read("bench", xml.as_bytes()).remove(0).document else {
        panic!("the document cannot be read");
    };
    let origin = Origin::folder(".");
    let outcome = encoder.encode(&document, &origin);
    assert!(outcome.value.is_some(), "{:?}", outcome.diagnostics);
    let (began, mut times) = (Instant::now(), Vec::new());
    while times.len() < 5 || began.elapsed() < Duration::from_secs(1) {
        let start = Instant::now();
        drop(black_box(encoder.encode(&document, &origin)));
        times.push(start.elapsed());
    }
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

fn main() -> ExitCode {
    let encoder = Encoder::new(Options::default()).expect("the embedded voice");
    let mut status = ExitCode::SUCCESS;
    println!("document  actions  median ms  target ms");
    for (name, make) in [("chain", chain as fn(usize) -> String), ("phrases", phrases), ("squeezed", squeezed)] {
        for (count, target_ms) in [(20, 1.0), (1000, 100.0)] {
            let ms = median_ms(&encoder, &make(count));
            println!("{name:8}  {count:7}  {ms:9.3}  {target_ms:9}");
            if ms > target_ms {
                status = ExitCode::FAILURE;
            }
        }
    }
    for count in [20, 1000] {
        println!("nested    {count:7}  {:9.3}", median_ms(&encoder, &nested(count)));
    }
    status
}
