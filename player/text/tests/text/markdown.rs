use crate::{check, options, outline, read_with};

#[test]
fn each_block_is_a_line_of_plain_words() {
    check(
        r"1. Find a film\n2. Watch it\n3. Stop => 1. Find a film ¶ 2. Watch it ¶ 3. Stop
        ## Plan ##\nWe start now => Plan ¶ We start now
        It held:\n\n- olive oil\n- wine\n\nSee room 4. => It held: ¶ olive oil ¶ wine ¶ See room 4.
        * a\n    + b\n        1) c\n• d\n- [x] e\n- [ ] f => a ¶ b ¶ 1) c ¶ d ¶ e ¶ f
        1. **Title**\n   More on it\n   and on. => 1. Title ¶ More on it and on.
        Title\n===\n> Quoted\n\n---\nEnd => Title ¶ Quoted ¶ End
        | Name | Age |\n|:--|--:|\n| Ada | 36 |\n|Ben|`a|b`|\nDone => Name, Age ¶ Ada, 36 ¶ Ben, a|b ¶ Done
        | Earth | ❌ |\n| Saturn | ✅ | => Earth, no ¶ Saturn, yes
        a) One\nb) Two => a) One ¶ b) Two
        Roses are red\nViolets are blue => Roses are red ¶ Violets are blue
        -5 degrees, #1 and 3.14
        42.",
    );
}

#[test]
fn wrapped_and_indented_prose_has_no_pauses() {
    check(
        r"I live in\n        Paris, and I was born in\n        1984. That is all. => I live in Paris, and I was born in 1984. | That is all.
        This line is long enough to have been wrapped by somebody in\nParis. => This line is long enough to have been wrapped by somebody in Paris.",
    );
}

#[test]
fn spans_lose_their_marks() {
    check(
        r"**Bold**, _soft_, ***both***, `a_b*c` and ~~old~~. => Bold, soft, both, a_b*c and old.
        **One. *Two* three.** Four => One. | Two three. | Four
        See [the *guide*](https://example.org/a_(b)), <https://a.org> and ![a cat](c.png) more. => See the guide, https://a.org and more.
        [![Badge](a.svg)](b) Yes => Yes
        snake_case is 2 * 3 or 2*3*4, ~5 or ____.
        \*Not\* \# emphasis => *Not* # emphasis
        这是**“重点”**内容 => 这是“重点”内容",
    );
    let reading = read_with("A **very big** and *odd* one.", options("en"));
    let emphasised =
        reading.words.iter().filter(|word| word.is_emphasised).map(|word| &reading.text[word.span.clone()]);
    assert_eq!(emphasised.collect::<Vec<_>>(), ["very", "big", "odd"]);
}

#[test]
fn short_code_is_said_and_long_code_is_not() {
    check(
        r"Run:\n```sh\npip install *x*\n```\nThen go. => Run: ¶ pip install *x* ¶ Then go.
        Here:\n\n```python\ndef f():\n    # [wave]\n    return 1\n```\n\nDone. => Here: ¶ Done.
        ```\nOne\nTwo\nThree\n``` => One ¶ Two ¶ Three
        ```a``` is code => a is code",
    );
}

#[test]
fn formulas_become_plain_and_prices_stay() {
    check(
        r"So $E = mc^2$, and \(\frac{1}{2} \times x_1\). => So E = mc², and 1/2 × x1.
        $$\frac{-b \pm \sqrt{b^2 - 4ac}}{2a}$$ => (-b ± √(b² - 4ac)) ÷ 2a
        \[\n\alpha + 3.5\text{ kg} \le 90^\circ\n\] => alpha + 3.5 kg ≤ 90°
        $\sum_{i=1}^n i$ => sum from i = 1 to n of i
        It is $5 and $10, or $5-$10, or ($5)/($6). | Rated $$$.",
    );
}

#[test]
fn a_lesson_is_read_as_a_teacher_would() {
    assert_eq!(
        outline(&read_with(include_str!("lesson.md"), options("en"))),
        "Lesson 3: Photosynthesis ¶ Welcome back! | Today we look at photosynthesis. ¶ The ingredients ¶ A plant needs \
        three things: ¶ Sunlight ¶ Water (H2O) ¶ Carbon dioxide, i.e. CO₂ ¶ The equation ¶ 6 CO2 + 6 H2O → glucose & \
        oxygen. | It stores ~2,800 kJ/mol, and <2% of the light. ¶ Two stages ¶ 1. The light reactions make ATP. ¶ 2. \
        The Calvin cycle makes sugar. ¶ Summary ¶ Read chapter 10 by Friday. | Goodbye!"
    );
}
