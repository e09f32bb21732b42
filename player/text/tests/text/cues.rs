use pml_text::Options;

use crate::{check, check_with};

#[test]
fn cues_are_taken_out_and_go_with_their_words() {
    check(
        "[wave] Hello! [happy] Fine. => {wave}Hello! | {happy}Fine.
        [joy] Hello! [sigh] Fine. => {joy}Hello! | {sigh}Fine.
        Look at [point Screen] this, [show slide2]and that. => Look at {point Screen}this, {show slide2}and that.
        [point at the Screen] Here. [look at Ben] Hi. => {point Screen}Here. | {gaze Ben}Hi.
        [show slide 2] Now. [hide nothing] Gone. => {show slide2}Now. | {hide nothing}Gone.
        [Thumbs up] Good. [emotion: sad] Bad. [happy, wave] Hi => {Thumbsup}Good. | {sad}Bad. | {happy}{wave}Hi
        Goodbye [wave]. Or not. [nod] => Goodbye{<wave}. | Or not.{<nod}
        **Hello [wave] there** => Hello {wave}there
        [laughs softly] Oh. [whispers] Come. [excited] Go! => {laugh}Oh. | Come. | {Joy}Go!
        [[wave]] Hi. {smile} So {name}. [happy tone] Yes [[1, 2]] => {wave}Hi. | {smile}So {name}. | {happy}Yes [[1, 2]]
        Wait [pause] now. => Wait{500} now.
        [wave] => {<wave}",
    );
}

#[test]
fn stage_directions_are_performed() {
    check(
        r"*smiles* Great question! => {smile}Great question!
        *nods slowly* See room 4. => {nodSlow}See room 4.
        (laughs) It held. => {laugh}It held.
        *Smiles warmly.* Hello. => {smile}Hello.
        _sighs_ fine. => {sigh}fine.
        *sigh* Fine. => {sigh}Fine.
        **laughs** No. => {laugh}No.
        *(chuckles)* No. => {laugh}No.
        That is funny *laughs* but true. => That is funny {laugh}but true.
        I was (laughs nervously) there. => I was {laugh}there.
        Hello *waves* => Hello{<wave}
        Nice to meet you *smiles*. => Nice to meet you{<smile}.
        *smiles and waves* Hi! => {smile}{wave}Hi!
        *gently shakes her head* No. => {shake}No.
        *raises an eyebrow* Really? => {sceptical}Really?
        *takes a deep breath* Well. => {deepBreath}Well.
        *points at the screen* There. => {point screen}There.
        *clears throat* Ahem. *unrolls the old map* Look. => Ahem. | Look.
        *leans in, lowering her voice* Listen. => {leanIn}Listen.
        Yes. (pauses) No. (a long pause) Maybe. => Yes.{500} | No.{500} | Maybe.
        (softly) Sleep now. => Sleep now.
        *smiles*\n\nHello. => {smile}Hello.
        *Ada smiles.* Hi. *leans back in her chair* So. => {smile}Hi. | {leanBack}So.
        *lächelt* Guten Tag. => {smile}Guten Tag.
        （笑）你好 => {laugh}你好",
    );
}

#[test]
fn ordinary_brackets_and_emphasis_stay_speech() {
    check(
        r"It is true (see above), and more.
        He said [sic] that, dear [Your Name], at [time].
        Please [show your work] and [insert name] here.
        An unknown [frobnicate] cue.
        It costs less (points are awarded later).
        Bring a coat (looks like rain).
        Light is both (waves and particles).
        The word is feliz (happy).
        The range is [0, 1] and a[0] is first.
        She *smiles* a lot. => She smiles a lot.
        Mary *smiles* a lot. => Mary smiles a lot.
        The baby *laughs*. => The baby laughs.
        Sound travels in *waves*. => Sound travels in waves.
        *Waves* are disturbances. => Waves are disturbances.
        *Smiles* are contagious. => Smiles are contagious.
        It is *really* good. *Never* again. *Stop* now. => It is really good. | Never again. | Stop now.
        Try *Turning Red* or *Looking for Alaska*. => Try Turning Red or Looking for Alaska.
        - *Waves*\n- **Points**: ten => Waves ¶ Points: ten
        *Everyone smiles* when it works. => Everyone smiles when it works.
        *thanks for asking* => thanks for asking
        Type `[wave]` or \[wave] or [wave](https://example.org). => Type [wave] or [wave] or wave.",
    );
}

#[test]
fn emoji_show_on_the_face() {
    check(
        r"This is an amphora 😊. => This is an amphora{<smile}.
        Sorry. 😢 Next time. => Sorry.{<Distress} | Next time.
        😮 Really? => {surprise}Really?
        Great job 🎉 Let us go👍🏽! => Great job | Let us go{<thumbsUp}!
        We are a 👨‍👩‍👧 family in 🇩🇪, step 1️⃣. => We are a family in, step 1.
        No idea 🤷‍♀️ => No idea{<shrug}
        Fine :) and you ;-) :smile: :tada: => Fine{<smile} and you{<wink}{<smile}
        At 10:30 (a:b) in C♯ → 5 ° <3",
    );
}

#[test]
fn thoughts_and_the_tags_of_other_engines_are_left_out() {
    check(
        r#"<think>The user wants a greeting.\n\n- Yes.</think>Hello! => Hello!
        <THINK>a</Think>One<thinking>b</thinking>two <!-- c --> three => One two three
        <emotion value="sad"/><speed ratio="1.05"/>Sorry. => {sad}Sorry.
        <answer>Yes <laugh> sure</answer><|im_end|> => Yes {laugh}sure
        <emotion>happy</emotion>Hi <action>waves</action> <mood>as you like</mood> => {happy}Hi {wave}as you like
        <tool_call>{"a": 1}</tool_call>Done. => Done.
        One<br>Two, H<sub>2</sub>O and <a href="x">a link</a>. => One ¶ Two, H2O and a link.
        Use Vec<String> and press <Enter> if a < b > c or <2% of it.
        Write <i>a</i> --> b.
        It isn&#x27;t R&amp;D&nbsp;at AT&T &copy; &bogus; &mdash;no. => It isn't R&D at AT&T © &bogus; —no.
        It is so [1], and so.[2][3] Also.[4, 5] Yes[^a]【4:0†source】[6](http://a.b). => It is so, and so. | Also. | Yes."#,
    );
}

#[test]
fn nothing_that_is_left_open_swallows_the_rest() {
    check(
        r#"<think>I never stop. Hello! => I never stop. | Hello!
        Done.</think> Hello <!-- there => Done. | Hello there
        *smiles Hello there. => smiles Hello there.
        **Bold and [wave and (laughs and `code. Bye. => Bold and [wave and (laughs and code. | Bye.
        A <break time="1s" and on.
        <sub alias="x">Keep all of this. => Keep all of this.
        <prosody volume="silent">Loud</emphasis> words => Loud words
        ```python\nfirst\nsecond\nthird\nAfter it. => first second third ¶ After it.
        See [this](http://a.b and more. => See [this](http://a.b and more.
        $$x and \(y => $$x and (y"#,
    );
}

#[test]
fn with_cues_off_all_are_words() {
    check_with(
        Options::verbatim(),
        r#"[wave] Hi (laughs) <think>hm</think> [1] 😊 <break time="1s"/>
        *smiles* **Yes** => smiles Yes"#,
    );
}
