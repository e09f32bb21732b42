//! Parsing and scheduling: from the bytes of a document to its value, and from that to its plan and enriched form.
//!
//! Run with `cargo bench -p pml-encoder`.

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use pml_encoder::{Encoder, Options, Origin};
use pml_schema::{Actions, Document};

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

fn document(actions: &str) -> String {
    format!(r#"<actions><character refId="Ada">{actions}</character></actions>"#)
}

fn read(xml: &str) -> Actions {
    match pml_schema::read("bench", xml.as_bytes()).remove(0).document {
        Some(Document::Actions(actions)) => actions,
        _ => panic!("the document cannot be read"),
    }
}

fn parsing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("parsing");
    for count in [20, 1000] {
        let xml = document(&chain(count));
        group.throughput(Throughput::Bytes(xml.len() as u64));
        group.bench_function(BenchmarkId::new("chain", count), |bencher| bencher.iter(|| read(&xml)));
    }
}

fn scheduling(criterion: &mut Criterion) {
    let (encoder, origin) = (Encoder::new(Options::default()).expect("the embedded voice"), Origin::folder("."));
    let mut group = criterion.benchmark_group("scheduling");
    // The largest take most of a second each time.
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    let shapes =
        [("chain", chain as fn(usize) -> String), ("phrases", phrases), ("squeezed", squeezed), ("nested", nested)];
    for (name, make) in shapes {
        for count in [20, 1000] {
            let actions = read(&document(&make(count)));
            group.bench_function(BenchmarkId::new(name, count), |bencher| {
                bencher.iter(|| encoder.encode(&actions, &origin).value.expect("a schedule"));
            });
        }
    }
}

criterion_group!(benches, parsing, scheduling);
criterion_main!(benches);
