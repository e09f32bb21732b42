//! Documents that arrive in pieces, and damaged ones among them.

use pml_schema::Reader;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::{EVERYTHING, documents, sound};

#[test]
fn a_document_is_complete_at_its_last_byte() {
    let mut reader = Reader::default();
    assert!(reader.feed("socket", br#"<message id="a"><fact refId="f" value="a>b"/></message"#).is_empty());
    assert_eq!(sound(reader.feed("socket", b"><mess"))[0].id(), "a");
    assert!(reader.finish("socket")[0].document.is_none());
}

#[test]
fn reading_resumes_at_the_next_document() {
    let stream = r#"<actions id="a"><character></object><pause/></actions> <message id="b"/>
        <actions id="c"><character refId="Ada"> <message id="d"/>"#;
    let readings = Reader::default().feed("socket", stream.as_bytes());
    let outcomes: Vec<_> = readings.iter().map(|it| (it.id.as_str(), it.document.is_some())).collect();
    assert_eq!(outcomes, [("a", false), ("b", true), ("c", false), ("d", true)]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn how_the_bytes_are_split_makes_no_difference(size in 1..300_usize, is_utf16: bool) {
        let utf16 = || EVERYTHING.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let bytes: Vec<u8> = if is_utf16 { utf16() } else { EVERYTHING.into() };
        let mut reader = Reader::default();
        let readings = bytes.chunks(size).flat_map(|chunk| reader.feed("socket", chunk)).collect();
        prop_assert_eq!(sound(readings), documents(EVERYTHING));
    }

    #[test]
    fn damage_gives_a_document_or_an_error(
        edits in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), prop::sample::select(&b"<>/&\"!?-[ "[..])]), 1..8),
        length: Index,
    ) {
        let mut bytes = EVERYTHING.as_bytes()[..=length.index(EVERYTHING.len())].to_vec();
        for (at, byte) in edits {
            *at.get_mut(&mut bytes) = byte;
        }
        let mut reader = Reader::default();
        let streamed = [reader.feed("socket", &bytes), reader.finish("socket")].concat();
        for reading in pml_schema::read("test.xml", &bytes).into_iter().chain(streamed) {
            prop_assert_eq!(reading.document.is_none(), reading.diagnostics.iter().any(|it| it.is_error()));
            prop_assert!(reading.diagnostics.iter().all(|it| !it.render().is_empty()));
        }
    }
}
