use pml_text::{Flush, Reader};

use crate::{options, read_in_chunks, read_with, words};

fn taken(reader: &mut Reader) -> Vec<String> {
    std::iter::from_fn(|| reader.take()).map(|part| part.text).filter(|text| !text.is_empty()).collect()
}

#[test]
fn a_sentence_can_be_said_as_soon_as_it_is_sure_to_be_one() {
    for (text, said) in [
        ("Hello there. ", &["Hello there."][..]),
        ("It costs $5. It is **good.** A", &["It costs $5.", " It is good."]),
        ("Ask Dr. ", &[]),
        ("Pens, etc. Then ", &["Pens, etc."]),
        ("你好，天气很好。我", &["你好，天气很好。"]),
        ("## Plan\nIt has:\n- one\n- t", &["Plan", " It has:", " one"]),
        ("<think>One. Two. ", &[]),
    ] {
        let mut reader = Reader::new(options("en"));
        reader.push(&words(text));
        assert_eq!(taken(&mut reader), said, "{text}");
    }
}

#[test]
fn a_flush_spares_what_may_go_on() {
    for (text, flush, said) in [
        ("Hello there.", Flush::Sentence, "Hello there."),
        ("It costs $5 today!", Flush::Sentence, "It costs $5 today!"),
        ("天气很好。", Flush::Sentence, "天气很好。"),
        ("It is 42. ", Flush::Sentence, "It is 42."),
        ("So do I.", Flush::Sentence, "So do I."),
        ("Please ask Dr.", Flush::Sentence, ""),
        ("It costs 3.", Flush::Sentence, ""),
        ("See https://example.", Flush::Sentence, ""),
        ("Well, it is unbeliev", Flush::Clause, "Well,"),
        ("It is unbeliev", Flush::Clause, "It is"),
        ("Well, it is unbeliev", Flush::Words, "Well, it is"),
        ("It costs 3.", Flush::Words, "It costs"),
        ("I don'", Flush::Words, "I"),
        ("It is **good.**", Flush::Words, "It is good."),
        ("Hello", Flush::Words, ""),
        ("Hello", Flush::Everything, "Hello"),
        ("Hello [wa", Flush::Everything, "Hello"),
        ("Hello <think>so it is, I would say.", Flush::Everything, "Hello"),
        ("**It is never closed at all", Flush::Everything, "It is never closed at all"),
    ] {
        let mut reader = Reader::new(options("en"));
        reader.push(&words(text));
        reader.flush(flush);
        assert_eq!(taken(&mut reader).concat(), said, "{text} {flush:?}");
    }
}

const BITS: &str = r#"* ** _ ` ``` ~~ [ ] ( ) ]( ![ < > </ $ $$ \( \) \frac { } ^ \ & &amp; ; : :) | # - 1. 3 . .. , ? ! — “ ” a B Dr z the Hello smiles wave (laughs) [wave] *nods* <think> </think> <s> </s> <br> <break/> <spell> </spell> <mark	name="m"/> <sub	alias="x"> </sub> 😊 é 好 。 （ ） म े"#;

fn jumble(rng: &mut fastrand::Rng) -> String {
    let bits: Vec<&str> = BITS.split(' ').chain([" "; 20]).chain(["\n"; 5]).collect();
    (0..rng.usize(1..24)).map(|_| bits[rng.usize(..bits.len())]).collect()
}

#[test]
fn any_jumble_of_markup_reads_the_same_in_chunks() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let text = jumble(&mut rng);
        let reading = read_with(&text, options("en"));
        assert!(reading.words.windows(2).all(|pair| pair[0].written.end <= pair[1].written.start), "{text:?}");
        assert!(reading.words.iter().all(|word| reading.text.get(word.span.clone()).is_some()), "{text:?}");
    }
}

#[test]
fn flushes_lose_and_repeat_nothing() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..5000 {
        let (text, mut reader, mut said) = (jumble(&mut rng), Reader::new(options("en")), String::new());
        for c in text.chars() {
            reader.push(&words(&c.to_string()));
            if let Some(&flush) = [Flush::Sentence, Flush::Clause, Flush::Words, Flush::Everything].get(rng.usize(..12))
            {
                reader.flush(flush);
            }
            said.extend(taken(&mut reader));
        }
        reader.finish();
        said.extend(taken(&mut reader));
        assert_eq!(said, reader.so_far().text, "{text:?}");
    }
}

#[test]
fn the_longest_texts_of_unclosed_markup_keep_their_last_word() {
    for bit in ["<think>", "*a ", "[", "[a](", "(a", "$a", "<a ", "```\n", "\\(", "a", ".", "好", "<s>", "*a**b***c "]
    {
        let text = bit.repeat(20_000 / bit.chars().count()) + "\n\nEnd";
        assert!(read_in_chunks(&text, options("en"), || 3).text.ends_with("End"), "{bit}");
    }
}
