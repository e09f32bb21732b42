use super::*;
use crate::{Speaker, Synthesizer, Voice};

/// Each line has a text, then after `=>` the ARPAbet of those of its words that stand between `{` and `}`.
#[track_caller]
fn check(table: &str) {
    let synthesizer = Synthesizer::new().unwrap();
    let mut wrong = Vec::new();
    for (marked, expected) in table.lines().filter_map(|line| line.trim().split_once(" => ")) {
        let text = marked.replace(['{', '}'], "");
        let speech = synthesizer.speak(&text.as_str().into(), &Voice::new(Speaker::Ben)).unwrap();
        let said = |(count, (at, _)): (usize, (usize, &str))| {
            let word = speech.words.iter().find(|word| word.span.start == at - 2 * count).unwrap();
            let own = speech.phonemes.iter().filter(|it| (word.begin_ms..word.end_ms).contains(&it.begin_ms));
            own.map(|it| it.name).collect::<Vec<_>>().join(" ")
        };
        let said = marked.match_indices('{').enumerate().map(said).collect::<Vec<_>>().join(", ");
        if said != expected {
            wrong.push(format!("{marked} => {said}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn words_that_are_spelt_alike_are_said_by_their_use() {
    check(
        "Please {read} it. => r iy d
        {Read} the book. => r iy d
        Did you {read} it? => r iy d
        I {read} it yesterday, and I {read} a lot. => r eh d, r eh d
        Have you {read} it? If not, {read} it. => r eh d, r iy d
        She has {read} it. => r eh d
        She {lives} here. => l ih v z
        Their {lives} matter. => l ay v z
        The site went {live}. => l ay v
        Please {close} it. => k l ow z
        That was {close}. => k l ow s
        She took the {lead}. => l iy d
        Replace the {lead} pipes. => l eh d
        They {record} a {record} every week. => r ax k ao r d, r eh k er d
        We {use} it, so it has a {use}. => y uw z, y uw s
        I {used} to swim. This is {used} to swim. => y uw s t, y uw z d
        {Polish} the {Polish} silver. => p aa l ih sh, p ow l ih sh
        Send your {resume}, and we will {resume}. => r eh z ax m ey, r ax z uw m",
    );
}

#[test]
fn interjections_are_sounds() {
    check(
        "{Hmm}, let me see. => hh m
        {Mm-hmm}. => m hh m
        {Shh}. {SHHHH}! => sh, sh
        {Aww}. => ao
        {Psst}. => p s t
        {Hmmmm}, {sooo} {ahhh} => hh m, s ow, aa aa",
    );
}

#[test]
fn a_letter_is_named_and_an_article_is_not() {
    check(
        "Option {A} is right. => ey
        Press {A} or B. => ey
        Vitamin {A} helps. => ey
        {A} is for apple. {A} comes first. => ey, ey
        {A} dog got an {A} today. => ax, ey
        {A} series of {a} kind => ax, ax
        How To Bake {A} Cake => ax
        THIS IS {A} TEST => ax
        Let {a} and b be equal. => ey
        Open {a} can of beans. => ax",
    );
}

#[test]
fn contractions_keep_the_sounds_of_their_parts() {
    check(
        "It {isn't} here. => ih z ax n t
        It {hasn't} come. => hh ae z ax n t
        {That'd} do, and you {shouldn't've}. => dh ae t ax d, sh uh d ax n t ax v
        {Jack's} and {Liz's} and {Tom'll} => jh ae k s, l ih z ih z, t aa m ax l
        {DON'T} => d ow n t",
    );
}

#[test]
fn words_outside_the_lexicon_are_guessed() {
    check("{blogbots} {Zorblat} {xkcd} => b l aa g b aa t s, z ao r b l ae t, eh k s k ey s iy d iy");
    assert!(written(&crate::fold::tokens("Tchaikovsky"), Accent::American).ends_with("ski"));
}

fn written(tokens: &[Token], accent: Accent) -> String {
    let words = English(flite_rs::Engine::new().language()).pronounce(tokens, accent);
    let word = |word: &Word| word.sounds.iter().flat_map(|it| [it.stress, it.misaki]).collect::<String>();
    words.iter().map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_accent_has_its_own_lexicon_and_its_own_endings() {
    let tokens = crate::fold::tokens("the farmers waited to tear open the schedules");
    assert_eq!(written(&tokens, Accent::American), "ðə fˈɑɹməɹz wˈAɾᵻd tə tˈɛɹ ˈOpᵊn ðə skˈɛʤˌulz");
    assert_eq!(written(&tokens, Accent::British), "ðə fˈɑːməz wˈAtɪd tə tˈɛː ˈQpᵊn ðə ʃˈɛdjuːlz");
}

#[test]
fn given_phonemes_are_said_in_place_of_the_word() {
    for (ipa, said) in [("təˈmeɪ.toʊ", "təmˈAtO"), ("ˈt͡ʃɝːtʃ", "ʧˈɜɹʧ"), ("bax", "bˈɑk")] {
        let token = Token { name: "word".into(), ipa: Some(ipa.into()), ..Token::default() };
        assert_eq!(written(&[token], Accent::American), said);
    }
}
