use crate::{check, check_with, options, read_with};

/// Each word with its punctuation as the voice gets it.
fn punctuated(text: &str, language: &str) -> String {
    let reading = read_with(text, options(language));
    let word = |it: &pml_text::Word| reading.text[it.span.clone()].chars().chain(it.punctuation).collect::<String>();
    reading.words.iter().map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn an_abbreviation_ends_no_sentence() {
    check(
        "Please ask Dr. Lee today.
        Dr. Lee of Elm Dr. near St. Paul is on Main St. | He left.
        Mr. J. R. Hill Jr. left. | Mrs. Hill stayed.
        Fruit, e.g. Figs, etc. | Then more, etc. and so on.
        The U.S. Army is in the U.S. | It won.
        Plan B. | Take it. | So do I. | Solve for x. | Then stop.
        No. 5? | No. | See Fig. 2 on p. 7. | I said no. | Five came.
        At 9 a.m. today, or 5 p.m. Monday, or 6 p.m. | Then on Fri. Jan. 5 we go.
        It is 6 ft. tall and 5 oz. in all. | I am 30. | You are 3.5. | We sat. | 5 came.
        hello there. | i am 30. | you too.
        Visit example.com. | It costs $3.50. | Hmm. | well.
        “Really?” she asked. | Wait... | No... not yet.",
    );
}

#[test]
fn other_languages_have_their_own_abbreviations_and_ordinals() {
    let german = "Ich bin 30. | Du bist älter.
        Das gilt z. B. Kindern, d.h. Schülern, bzw. Eltern usw. | Dann kam Nr. 5.
        Im 2. Jahrhundert kam der 3. König. | Er blieb bis zum 1. Mai.";
    // Also with an English voice, which is all that some users have.
    for language in ["de", "en"] {
        check_with(options(language), german);
        check_with(options(language), "Den 3. maj. | Det er f.eks. Peter.");
    }
    check_with(options("de"), "Am 4. Spieltag um ca. Mitternacht.");
    check_with(options("fr"), "M. Dupont et Mme. Roy sont là ! | Vraiment ? | Oui.");
    check_with(options("es"), "¿Está el Sr. García? | ¡Sí! | Vive en EE. UU. desde ayer.");
    check_with(options("ru"), "Это т.е. Москва, ул. Ленина. | Да и т.д. | Потом.");
}

#[test]
fn the_punctuation_of_any_script_reaches_the_voice() {
    assert_eq!(punctuated("नमस्ते। आप कैसे हैं। मैं ठीक हूँ।", "hi"), "नमस्ते. आप कैसे हैं. मैं ठीक हूँ.");
    assert_eq!(punctuated("مرحبا، كيف حالك؟ أنا بخير.", "ar"), "مرحبا, كيف حالك? أنا بخير.");
    assert_eq!(punctuated("Τι κάνεις; Καλά.", "el"), "Τι κάνεις? Καλά.");
    assert_eq!(punctuated("Den 3. maj.", "da"), "Den 3 maj.");
    assert_eq!(punctuated("你好，我是Ada。“好吗？”走！", "zh"), "你 好, 我 是 Ada. 好 吗? 走!");
    assert_eq!(punctuated("今日は良いテストです。", "ja"), "今 日は 良い テストです.");
    assert_eq!(punctuated("wait—no… 1) it's ok", "en"), "wait, no, 1 it's ok");
    assert_eq!(punctuated("# Plan\n1. Find it\n2) Go,\n- Stop", "en"), "Plan. 1, Find it. 2, Go; Stop");
}
