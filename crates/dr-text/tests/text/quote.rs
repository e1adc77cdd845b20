use dr_text::{QuoteIndex, find_quote};
use proptest::prelude::*;

use crate::{awkward_text, seeded};

#[track_caller]
fn check(expected: bool, cases: &[(&str, &str)]) {
    let wrong: Vec<_> = cases
        .iter()
        .filter(|(source, quote)| find_quote(source, quote).is_some() != expected)
        .collect();
    assert!(wrong.is_empty(), "expected found = {expected}: {wrong:#?}");
}

#[test]
fn retyping_is_forgiven() {
    check(
        true,
        &[
            (
                "It  was\n\tFOUNDED in\u{A0}2019 .",
                "it was founded in 2019.",
            ),
            ("It **raised** _$12M_ in `cash`", "raised $12M in cash"),
            ("It raised $12M", "It **raised** $12M"),
            ("un**believ**able growth", "unbelievable growth"),
            (
                "See [the report](https://x.test/a_(b) \"Title\") today",
                "See the report today",
            ),
            ("See [the report][ref] today", "See the report today"),
            ("call snake\\_case now", "call snake_case now"),
            ("She said “it’s fine”", "she said \"it's fine\""),
            ("He said \"go on\" twice", "He said 'go on' twice"),
            ("from 2010–2015—a boom", "from 2010 - 2015 -- a boom"),
            ("fell to −5% in May", "fell to -5% in May"),
            ("the ﬁnal oﬃce œuvre", "the final office oeuvre"),
            ("Cafe\u{301} Straße ΟΔΟΣ", "café STRASSE οδος"),
            ("Vie\u{302}\u{323}t Nam", "Việt Nam"),
            ("İSTANBUL ofisi", "istanbul ofisi"),
            ("ＡＢＣ １２３ CO₂", "abc 123 co2"),
            ("a 5 km walk at 5 %", "a 5km walk at 5%"),
            ("hy\u{AD}phen\u{200B}ated", "hyphenated"),
            ("an exam-\nple of it", "an example of it"),
            ("a well-\nknown firm", "a well-known firm"),
            ("It opened in 1990.[2] It closed.", "opened in 1990."),
            (
                "It opened in 1990.[2] It closed.",
                "opened in 1990. It closed.",
            ),
            (
                "Plans:\n- Basic plan\n- Team plan",
                "Plans: Basic plan Team plan",
            ),
            ("> first line\n> second line", "first line second line"),
            ("- 5% of users left", "5% of users left"),
            ("It opened in May, and closed", "\"It opened in May.\""),
            ("公司成立于 2019 年，总部在北京。", "成立于2019年,总部"),
            ("東京で会社を\n設立しました", "会社を設立"),
            ("บริษัทก่อตั้งขึ้นในปี 2562", "ก่อตั้งขึ้น"),
        ],
    );
}

#[test]
fn a_change_of_meaning_is_not_forgiven() {
    check(
        false,
        &[
            ("The drug is safe", "The drug is not safe"),
            ("He is not able to", "He is notable to"),
            ("it raised $12M", "it raised $13M"),
            ("it raised $12M", "it raised €12M"),
            ("it raised $12M", "it raised $12B"),
            ("growth was -5% then", "growth was 5% then"),
            ("growth was - 5% then", "growth was 5% then"),
            ("growth - 5% then", "growth -5% then"),
            ("rated AA- by them", "rated AA by them"),
            ("with p < 0.05", "with p > 0.05"),
            ("with p ≤ 0.05", "with p < 0.05"),
            ("when x ≠ 1", "when x = 1"),
            ("it costs 1.5 euros", "it costs 15 euros"),
            ("it costs 1.500 euros", "it costs 1,500 euros"),
            ("items 1, 5 and 7", "items 1,5 and 7"),
            ("about 10² cases", "about 102 cases"),
            ("add 1½ cups", "add 11/2 cups"),
            ("take 2*3 steps", "take 23 steps"),
            ("it had 5[1] staff", "it had 51 staff"),
            ("read item[1] first", "read item[2] first"),
            ("a 5 mW laser", "a 5 MW laser"),
            ("a 5\" pipe", "a 5' pipe"),
            ("le cote est", "le côté est"),
            ("公司没有盈利", "公司有盈利"),
        ],
    );
}

#[test]
fn a_match_never_begins_or_ends_inside_a_word_or_number() {
    let rates = [
        "25%", "-5%", "−5%", "− 5%", "**-**5%", "2.5%", ".5%", "1,5%", "<5%", "> 5%", ">= 5%",
        "3-5%", "3%–5%",
    ];
    for rate in rates {
        check(false, &[(&format!("up {rate} a year"), "5% a year")]);
    }
    for amount in [
        "$50",
        "$5.5",
        "$5,000",
        "$5 000",
        "$5M",
        "$5 million",
        "$5-$9",
        "$5+",
        "$5½",
    ] {
        check(
            false,
            &[(&format!("it raised {amount} then"), "it raised $5")],
        );
    }
    check(
        false,
        &[
            ("a loss of -$5 a share", "$5 a share"),
            ("costs HK$5 a share", "$5 a share"),
            ("it grew 5% then", "it grew 5"),
            ("an unprofitable firm", "profitable firm"),
            ("a non-profit group", "profit group"),
            ("users can't export", "users can"),
            ("a dose of 5 mg/kg", "a dose of 5 mg"),
            ("fixed in 1.2.3", "fixed in 1.2"),
            ("opens at 10:30", "opens at 10"),
            ("un cafe\u{301} noir", "un cafe"),
            ("增长了25%的收入", "5%的收入"),
            ("增长了-5%的收入", "5%的收入"),
            ("共有二十五名员工", "五名员工"),
            ("融资500万美元", "融资500"),
        ],
    );
}

#[test]
fn an_ellipsis_joins_real_parts_in_order() {
    let page = "Acme was founded in Oslo by two engineers. The firm is not profitable so far.";
    check(
        true,
        &[
            (page, "Acme was founded ... two engineers"),
            (
                page,
                "Acme was founded […] two engineers (...) not profitable so far",
            ),
            (page, "…founded in Oslo. . . . The firm is not…"),
            ("So... it is", "So… it is"),
            ("公司成立于北京，后来迁至上海发展", "公司成立……迁至上海"),
        ],
    );
    check(
        false,
        &[
            (page, "two engineers ... Acme was founded"),
            (page, "Acme was founded ... was founded in Oslo"),
            (page, "Acme ... is ... profitable"),
            (page, "A...c...m...e"),
            (page, "The firm is ... profitable so far"),
            (
                "it has raised $25 million in cash",
                "it has raised ... 5 million in cash",
            ),
        ],
    );
    let far = format!(
        "Acme was founded in Oslo. {} Zeta has raised a fortune.",
        "Filler. ".repeat(200)
    );
    check(
        true,
        &[(
            &far,
            "Acme was founded in Oslo ... Zeta has raised a fortune",
        )],
    );
    check(false, &[(&far, "Acme was founded ... raised a fortune")]);
}

#[test]
fn an_ellipsis_skips_no_denial_and_joins_no_paragraphs() {
    let quote = "The survey found ... that the wall is sound";
    let source = |between: &str| format!("The survey found {between} that the wall is sound.");
    for between in ["in May,\r\nand AT&T agreed,", "it. It said"] {
        check(true, &[(&source(between), quote)]);
    }
    for between in [
        "none of the signs which would have shown",
        "that the mason couldn’t honestly say",
        "that the mason refuses to say",
        "that the tests fail to show",
        "damp.\n\nOthers think",
        "damp.\r\n\r\nOthers think",
        "damp.\n>\n> Others think",
        "damp\n- Others think",
        "damp |\n| Others think",
    ] {
        check(false, &[(&source(between), quote)]);
    }
}

#[test]
fn an_ellipsis_may_skip_what_only_looks_like_a_denial() {
    let quote = "The survey found ... that the wall is sound";
    let source = |between: &str| format!("The survey found {between} that the wall is sound.");
    for between in [
        "at pier No. 5",
        "at pier no.5",
        "at pier No 5",
        "from the NO2 in it",
        "not only that it is old but",
        "in no fewer\nthan six tests",
        "for a not-for-profit",
        "in most, if not all, of its tests",
        "in unlikely places",
        "no matter how it looks",
        "as cracks declined to 5",
        "for Doctors Without Borders",
        "at https://a.test/why-not-now",
        "by Gerard 't Hooft",
    ] {
        check(true, &[(&source(between), quote)]);
    }
    for between in [
        "no 5-year study to show",
        "it unlikely",
        "it an unlikely claim",
        "a crack? No. 12 masons doubt",
        "that he said no. 14 masons doubt",
        "that he said No. 14 masons doubt",
        "it marked as Not Approved For Use, and doubts",
        "it marked “Never Use Indoors”, and doubts",
        "mason Smith Not Guilty of saying",
        "no matter of concern, and",
        "and rejected the view",
        "that he declined to say",
        "all except",
        "that it is rarely true",
        "that it lacks proof",
        "No Evidence",
        "it is NOT True",
        "it. No Good Tests showed",
        "not only cracks, but no sign",
        "that it DIDN'T hold",
    ] {
        check(false, &[(&source(between), quote)]);
    }
    check(
        false,
        &[
            (
                "The old wall is not only of stone.",
                "The old wall is ... only of stone",
            ),
            (
                "They played We Are Never Getting Older.",
                "They played We Are ... Getting Older",
            ),
            (
                "Report on Drug Finds No Sign of Harm to Children",
                "Report on ... of Harm to Children",
            ),
        ],
    );
}

#[test]
fn a_quote_may_leave_out_what_is_struck_out() {
    let source = "The rent is ~~£900~~ £950 a month";
    check(
        true,
        &[(source, "The rent is £950 a month"), (source, source)],
    );
    check(
        false,
        &[
            (source, "The rent is £900 a month"),
            ("It has 1~~2~~3 rooms", "It has 13 rooms"),
        ],
    );
}

#[test]
fn a_line_of_spaces_ends_a_paragraph() {
    let quote = "use to anyone ... opened in 1932";
    let source = |gap: &str| "It is of use to anyone.\n".repeat(500) + gap + "It opened in 1932.";
    check(true, &[(&source("   "), quote)]);
    check(false, &[(&source("   \n"), quote)]);
}

#[test]
fn a_quote_may_cross_a_link_or_a_note_mark() {
    for marked in [
        "[the wall][w]",
        "[the wall][]",
        "[the wall](<a b.md>)",
        "the wall [3]",
        "the wall [1, 2]",
        "the wall [^damp]",
        "the wall[3](#n3)",
        "the wall [[3]](https://x.test/a)",
        "the wall[\\[3\\]](#n3)",
        "the wall\\[3\\]",
        "the wall<sup>3</sup>",
        "`the wall <https://x.test/a>`_",
        "`the wall\n<https://x.test/a>`__",
        "`the wall`_",
        "the wall [#damp]_",
        "the wall [SURVEY2020]_",
        ":ref:`the wall <walls>`",
        "the :py:class:`wall`",
        "| the wall |",
    ] {
        check(
            true,
            &[(
                &format!("They say {marked} is sound."),
                "say the wall is sound",
            )],
        );
    }
    check(true, &[("as :pep:`8` says", "as PEP 8 says")]);
    check(
        false,
        &[
            ("it is [not] sound", "it is sound"),
            ("it has [3](a.md) lanes", "it has lanes"),
            ("it held 10<sup>6</sup> cells", "it held 10 cells"),
            ("as :pep:`8` says", "as PEP 9 says"),
        ],
    );
}

#[test]
fn a_repeated_sentence_does_not_let_its_parts_swap() {
    let page =
        "Acme Labs has bought Zeta Works. Read all of the story. Acme Labs has bought Zeta Works.";
    check(true, &[(page, "Acme Labs ... Zeta Works")]);
    check(false, &[(page, "Zeta Works ... Acme Labs")]);
}

#[test]
fn trivial_quotes_never_match() {
    for quote in [
        "", "  ", "...", "**", "a", "the", "5%", "\"\"", "的", "- - - -",
    ] {
        check(false, &[("a the 5% 的 ... ** \"\" - - - -", quote)]);
    }
}

#[test]
fn the_range_is_the_first_whole_match_in_the_original() {
    let page = "中文 25% of **ﬁrms**, then 5% of **ﬁrms** agreed";
    assert_eq!(
        find_quote(page, "5% of firms agreed").map(|at| &page[at]),
        Some("5% of **ﬁrms** agreed")
    );
    assert_eq!(
        find_quote(page, "5% of firms").map(|at| at.start),
        page.rfind("5%")
    );
}

#[test]
fn an_index_can_be_shared_between_threads() {
    let index = std::sync::Arc::new(QuoteIndex::new("shared text"));
    assert_eq!(
        std::thread::spawn(move || index.find("text"))
            .join()
            .unwrap(),
        Some(7..11)
    );
}

#[test]
fn repetitive_input_ends() {
    for piece in ["1-", "](", "[", "\u{301}", "-", " ", "a ... "] {
        assert_eq!(
            find_quote(
                &piece.repeat(50_000),
                &format!("{}absent", piece.repeat(5_000))
            ),
            None
        );
    }
}

#[test]
fn a_quote_is_judged_alike_wherever_it_stands_in_a_long_text() {
    for lead in 0..200 {
        let filler = "of firms ".repeat(lead / 2) + &"so ".repeat(lead % 2);
        let page = format!("{filler}>= 5% of firms grew, then 5% of firms grew 3-$9 {filler}");
        let index = QuoteIndex::new(&*page);
        let start = index.find("5% of firms").map(|at| at.start);
        assert_eq!(start, page.rfind("5%"), "{lead}");
        assert_eq!(index.find("firms grew 3"), None, "{lead}");
    }
}

#[test]
fn no_word_is_taken_for_another_among_thousands() {
    let page: String = (0..3000)
        .map(|n| format!("item {} ", 2 * n + 1000))
        .collect();
    let index = QuoteIndex::new(page);
    for number in (1000..7000).step_by(37) {
        let found = index.find(&format!("item {number}"));
        assert_eq!(found.is_some(), number % 2 == 0, "{number}");
    }
}

#[test]
fn chinese_and_emoji_can_be_cut_anywhere() {
    let page = "公司👩‍👩‍👧成立于２０１９年……🇳🇴“很好”";
    for (cut, _) in page.char_indices() {
        let (head, tail) = page.split_at(cut);
        for (source, quote) in [(page, head), (page, tail), (head, page), (tail, head)] {
            assert!(find_quote(source, quote).is_none_or(|at| source.get(at).is_some()));
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_range_can_always_be_sliced(source in awkward_text(), from in 0..40_usize, length in 0..60_usize) {
        let quote: String = source.chars().skip(from).take(length).collect();
        if let Some(at) = find_quote(&source, &quote) {
            prop_assert!(source.get(at).is_some_and(|found| !found.is_empty()));
        }
    }

    #[test]
    fn a_text_quotes_itself(text in awkward_text()) {
        let text = format!("Start {text}");
        prop_assert!(find_quote(&text, &text).is_some());
    }

    #[test]
    fn whole_words_are_found_until_one_changes(
        words in proptest::collection::vec("[a-m]{4,8}|[1-8]{4}", 1..20),
        pick in any::<proptest::sample::Index>(),
    ) {
        let index = QuoteIndex::new(words.join(" \n"));
        let mut quote = words[pick.index(words.len())..].to_vec();
        prop_assert!(index.find(&quote.join(" ").to_uppercase()).is_some());
        pick.get_mut(&mut quote).push('9');
        prop_assert_eq!(index.find(&quote.join(" ")), None);
    }
}
