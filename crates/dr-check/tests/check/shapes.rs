//! Each way in which reports cite, and the words that it stands for.

use dr_check::Report;
use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn show(report: &Report) -> String {
    let claims = report.claims().iter().map(|claim| {
        let sources = Vec::from_iter(claim.sources()).join(" ");
        format!("{}: {} <- {sources}", claim.line, claim.statement())
            .trim_end()
            .to_owned()
    });
    let uncited = report
        .uncited()
        .iter()
        .map(|it| format!("uncited {}: {}", it.line, it.figures.join("; ")));
    let unused = report
        .unused_references()
        .iter()
        .map(|it| format!("unused {}: {}", it.line, it.text));
    Vec::from_iter(claims.chain(uncited).chain(unused))
        .join("\n")
        .replace("https://", "")
}

fn read(markdown: &str) -> String {
    let shown = show(&Report::from_markdown(markdown));
    let saved_on_windows = format!("\u{feff}{}", markdown.replace('\n', "\r\n"));
    assert_eq!(show(&Report::from_markdown(&saved_on_windows)), shown);
    shown
}

#[test]
fn numbers_after_the_full_stop() {
    assert_snapshot!(read("\
Work began in 1929. Dr. Ames opened it in 1932. [1] It cost £2.5M [2], [3] or more.
The U.S. Navy said: \"It sways. We avoid it.\" [1-2] Odds lie in [0, 1], as `x[1]` shows.

- Two lanes [9]

参考文献：
[1] https://a.org/mill_(bridge) - Mill Bridge
[2] https://b.org/cost - Costs
[3] Ames, Bridges, 1950
[4] https://d.org/ - Never cited"), @r#"
    1: Dr. Ames opened it in 1932. <- a.org/mill_(bridge)
    1: It cost £2.5M or more. <- b.org/cost Ames, Bridges, 1950
    2: The U.S. Navy said: "It sways. We avoid it." <- a.org/mill_(bridge) b.org/cost
    4: Two lanes <-
    uncited 1: 1929
    uncited 2: 0; 1
    unused 10: d.org/ - Never cited
    "#);
}

#[test]
fn a_report_that_cites_at_the_ends_of_paragraphs_cites_the_paragraphs() {
    let report = |count| {
        "It opened in 1932. That matters. [1]\n\n".repeat(count)
            + "- Cars\n- Trams [1]\n\n[1] https://a.org"
    };
    assert_eq!(
        read(&report(1)),
        "1: That matters. <- a.org\n4: Trams <- a.org\nuncited 1: 1932"
    );
    let ending =
        "9: It opened in 1932. That matters. <- a.org\n11: Cars <- a.org\n12: Trams <- a.org";
    assert!(read(&report(5)).ends_with(ending));
}

#[test]
fn chinese() {
    assert_snapshot!(read("\
大桥于1932年通车。全长420米。 [1] 此后多次加固【2】。

参考文献：
[1] https://a.cn/1 - 大桥
[2] https://a.cn/2 - 加固"), @"
    1: 全长420米。 <- a.cn/1
    1: 此后多次加固。 <- a.cn/2
    uncited 1: 1932
    ");
}

#[test]
fn links_in_brackets_and_in_prose() {
    assert_snapshot!(read("\
Tolls ended. It opened in 1932 ([Ames, 2020](https://a.org/1); [Museum](https://b.org/2)). The
[county survey](https://c.org/3) counts 40 lamps. It is green. [Wiki](https://d.org/4) See
[below](#end), ![a map](https://e.org/map.png) and [the notes](notes/first%20visit.md#top).

It is long. It is old. Sources: Ames, Museum ([Ames](https://a.org/1), [Museum](https://b.org/2)).

## References

- Ames (2020). [Bridges](https://a.org/1)
- Bell (2019). [Ferries](https://f.org/6)"), @"
    1: It opened in 1932. <- a.org/1 b.org/2
    1: The county survey counts 40 lamps. <- c.org/3
    2: It is green. <- d.org/4
    2: See below, and the notes. <- notes/first visit.md
    5: It is long. It is old. <- a.org/1 b.org/2
    unused 10: Bell (2019). Ferries
    ");
}

#[test]
fn addresses_after_a_paragraph_or_a_list() {
    assert_snapshot!(read("\
It opened in 1932. It is green.\x20\x20
Sources: Museum: https://a.org/_old_/1 ; https://b.org/2.

1. **It is long.** Very long.
   Sources:
   Survey of 2020: https://c.org/3
   https://d.org/4
2. It has 2 lanes.

It carries:
- cars
- trams
Source: https://e.org/5

It sways.

Sources:

- [Wind study](https://f.org/6)
- https://g.org/7

It hums.

https://h.org/8"), @"
    1: It opened in 1932. It is green. <- a.org/_old_/1 b.org/2
    4: It is long. Very long. <- c.org/3 d.org/4
    11: cars <- e.org/5
    12: trams <- e.org/5
    15: It sways. <- f.org/6 g.org/7
    22: It hums. <- h.org/8
    uncited 8: 2
    ");
}

#[test]
fn text_fragments_and_tracking() {
    assert_snapshot!(read("\
It opened in 1932 ([a.org](https://a.org/1#:~:text=,opened in (early) 1932)). It is
green ([b.org](https://b.org/2?id=7&utm_source=chat)) ([a.org](https://a.org/1#:~:text=It%20is,green))."), @"
    1: It opened in 1932. <- a.org/1
    1: It is green. <- b.org/2?id=7 a.org/1
    ");
}

#[test]
fn bare_digits_and_works_cited() {
    assert_snapshot!(read(r"Traffic grew by 2.3 times, at a thin margin.1 It opened in 1932.2 Tolls rose 5%.3 Its deck 2, of
steel, is shown in Fig.1 and has 2 lanes.

| Part | Finish |
|---|---|
| Deck | Green paint 1 |

#### **Works cited**

1. Mill Bridge, accessed May 3, 2025, [https://a.org/mill\_bridge](https://a.org/mill\_bridge)
2. History, https://b.org/old\_days
3. tolls 2024.pdf"), @"
    1: Traffic grew by 2.3 times, at a thin margin. <- a.org/mill_bridge
    1: It opened in 1932. <- b.org/old_days
    1: Tolls rose 5%. <- tolls 2024.pdf
    1: Its deck, of steel, is shown in Fig.1 and has 2 lanes. <- b.org/old_days
    6: Deck, Finish: Green paint <- a.org/mill_bridge
    ");
}

#[test]
fn bare_digits_on_a_word_and_in_chinese() {
    let report = "It has towers1, and IPv6. 大桥已通车 2。\n\nWorks cited\n\n1. https://a.org\n2. https://b.org";
    assert_eq!(
        read(report),
        "1: It has towers, and IPv6. <- a.org\n1: 大桥已通车。 <- b.org"
    );
}

#[test]
fn footnotes_on_headings_and_lead_ins_and_out_of_sight() {
    assert_snapshot!(read(r#"## 2.1 The deck[^1]

- It is 420 m long.
- It is green.[^2]

The towers have:[^1][^2]

- 40 lamps
- a bell

<span style="display:none">[^3][^4]</span>

<div align="center">⁂</div>

[^1]: https://a.org/1

[^2]: https://b.org/2

[^3]: https://c.org/3

[^4]: https://d.org/4"#), @"
    3: It is 420 m long. <- a.org/1
    4: It is green. <- b.org/2
    8: 40 lamps <- a.org/1 b.org/2
    9: a bell <- a.org/1 b.org/2
    unused 19: c.org/3
    unused 21: d.org/4
    ");
}

#[test]
fn table_cells_rows_and_columns() {
    assert_snapshot!(read("\
| Bridge | Opened | Length [2] | Source |
|---|---|---|---|
| Mill | 1932 [1] | 420 m | |
| Ferry | 1961 | 80 m | [Survey](https://c.org/3) |

[1]: https://a.org/1
[2]: https://b.org/2"), @"
    3: Mill, Opened: 1932 <- a.org/1
    3: Mill, Length: 420 m <- b.org/2
    4: Bridge: Ferry; Opened: 1961; Length: 80 m <- c.org/3
    4: Ferry, Length: 80 m <- b.org/2
    ");
}

#[test]
fn defined_links_raised_digits_and_authors() {
    assert_snapshot!(read("It is old [1][2].\n\n[1]: https://a.org\n[2]: https://b.org"), @"1: It is old. <- a.org b.org");
    assert_snapshot!(read("It covers 90 m². It is old.<sup>1</sup> It sways²,³.\n\n1. https://a.org\n2. doi:10.1000/x1\n3. arXiv:2101.00001"), @"
    1: It is old. <- a.org
    1: It sways. <- doi.org/10.1000/x1 arxiv.org/abs/2101.00001
    uncited 1: 90
    ");
    assert_snapshot!(read("It is old (Ames et al., 2020).\n\nReferences\n\nAmes, J. (2020). Bridges. https://a.org"), @"1: It is old. <- a.org");
}

#[test]
fn works_of_one_author_are_told_apart() {
    let report = Report::from_markdown(
        "It is old (Ames, 2020b). It is red (Ames & Lee, 2021). It sways (Ames, 2021).\n\n\
        ## References\n\n\
        - Ames, J. (2020a). Mills. Retrieved 2021. https://a.org\n\
        - Ames, J. (2020b). Bridges. https://b.org\n\
        - Ames, J., & Lee, C. (2021). Paint. https://c.org\n\
        - Ames, J. (2021). Wind. https://d.org",
    );
    let sources = Vec::from_iter(report.claims().iter().flat_map(|claim| claim.sources()));
    assert_eq!(sources, ["https://b.org", "https://c.org", "https://d.org"]);
}

#[test]
fn an_address_may_stand_under_its_entry() {
    let report = "Old [1]. Red [2].\n\n## References\n\n\
        1. Mills\n   - URL: https://a.org\n2. Paint\n\n   https://b.org";
    assert_eq!(read(report), "1: Old. <- a.org\n1: Red. <- b.org");
}

#[test]
fn each_section_may_number_afresh() {
    assert_snapshot!(read("# A\n\nOld [1].\n\nSources:\n1. https://a.org\n\n# B\n\nNew [1].\n\nSources:\n1. https://b.org"), @"
    3: Old. <- a.org
    10: New. <- b.org
    ");
}

#[test]
fn of_two_closing_lists_the_later_is_meant() {
    let report = "Old.\u{a0}[1] Long.² Red. [3]\n\n## References\n\n1. Ames, Bridges\n\nReferences:\n\
        [1] https://a.org\n[2] https://b.org\n[3] Ibid.";
    assert_eq!(
        read(report),
        "1: Old. <- a.org\n1: Long. <- b.org\n1: Red. <- b.org\nunused 5: Ames, Bridges"
    );
}

#[test]
fn code_comments_and_front_matter_cite_nothing() {
    let report = "---\nurl: https://a.org\n---\nRun `curl https://b.org`. <!-- https://c.org -->\n\n```\nhttps://d.org\n```";
    assert_eq!(read(report), "");
}

#[test]
fn a_converted_document() {
    let text = "It opened\nin 1932.[1] The survey counts 40 *lamps*. Home\n\nBridge | Length\nMill | 420 m[1]\n\n[1] See https://a.org";
    let link = |words: &str, target| {
        (
            text.find(words).map(|at| at..at + words.len()).unwrap(),
            target,
        )
    };
    let report = Report::from_text(text, [link("survey", "https://b.org"), link("Home", "/")]);
    assert_snapshot!(show(&report), @"
    1: It opened in 1932. <- a.org
    2: The survey counts 40 *lamps*. <- b.org
    5: Mill, Length: 420 m <- a.org
    ");
}

const PIECES: &[&str] = &[
    "\n",
    "\n\n",
    " ",
    "  \n",
    ". ",
    "。",
    "Word",
    "word",
    "橋",
    "é",
    "1",
    "1932",
    "[1]",
    "[2]",
    "[^1]",
    "[^1]: ",
    "[1]: ",
    "¹",
    "(",
    ")",
    "[",
    "]",
    "\"",
    "“",
    "”",
    "'",
    "*",
    "**",
    "_",
    "`",
    "- ",
    "1. ",
    "# ",
    "> ",
    "|",
    "\n|a|b|\n|-|-|\n",
    " | ",
    ":",
    ",",
    "Sources:",
    "References",
    "https://a.org/x",
    "[a](https://b.org)",
    "[7](#n)",
    "<sup>",
    "</sup>",
    "<a href=x>",
    "</a>",
    "<div hidden>",
    "<br>",
    "<!--",
    "— ",
    "(Word, 1932)",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_claims_with_words_and_a_balanced_page(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40)) {
        let text = pieces.concat();
        for report in [Report::from_markdown(&text), Report::from_text(&text, [(0..4, "a"), (1..9, "b")])] {
            for claim in report.claims() {
                prop_assert!(claim.text.contains(char::is_alphanumeric), "{claim:?}");
                prop_assert!((1..=text.lines().count()).contains(&claim.line));
            }
            let page = dr_check::page("t", &report, &crate::audits::by_code(&report, &[]));
            prop_assert_eq!(page.matches("<a ").count(), page.matches("</a>").count());
        }
    }
}
