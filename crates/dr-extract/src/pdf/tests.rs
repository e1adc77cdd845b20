use dr_text::{Locator, find_quote};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use unicode_normalization::char::is_combining_mark;

use super::glyph::Glyph;
use super::sample::{Sample, line, lines, stream};
use super::*;

fn text_of(pages: &[String]) -> String {
    Sample::new(pages).read().unwrap().text
}

#[track_caller]
fn assert_says(text: &str, quote: &str) {
    assert!(
        find_quote(text, quote).is_some(),
        "{quote:?} is not in:\n{text}"
    );
}

const LEFT: [&str; 3] = [
    "The ferry leaves the pier at noon and",
    "reaches the island before the tide has",
    "turned, unless the wind is from the",
];
const RIGHT: [&str; 3] = [
    "north, in which case it waits for the",
    "evening and goes round by the long",
    "channel behind the old lighthouse.",
];

#[test]
fn columns_are_read_one_after_the_other_however_they_are_drawn() {
    let column =
        |x, top, texts: [&str; 3]| [0, 1, 2].map(|at| line(x, top - 14 * at, texts[at as usize]));
    for offset in [0, 7] {
        let ([a, b, c], [d, e, f]) = (column(60, 600, LEFT), column(280, 600 - offset, RIGHT));
        for order in [
            [&a, &b, &c, &d, &e, &f],
            [&d, &e, &f, &a, &b, &c],
            [&a, &d, &b, &e, &c, &f],
        ] {
            assert_eq!(
                text_of(&[order.map(String::as_str).concat()]),
                [LEFT, RIGHT].concat().join("\n")
            );
        }
    }
    let [a, b, c] = column(60, 600, LEFT);
    assert_eq!(text_of(&[c + &b + &a]), LEFT.join("\n"));
}

#[test]
fn a_table_is_read_row_by_row_however_it_is_drawn() {
    let rows = [
        ["Plan", "Town", "Seats", "Price"],
        ["Team", "Leeds", "12", "345"],
        ["Large firm", "York", "250", "900"],
    ];
    let cell = |row: usize, column: usize| {
        line(
            60 + 90 * column as i32,
            600 - 14 * row as i32,
            rows[row][column],
        )
    };
    let by_row = String::from_iter((0..12).map(|at| cell(at / 4, at % 4)));
    let by_column = String::from_iter((0..12).map(|at| cell(at % 3, at / 3)));
    for page in [by_row, by_column] {
        assert_eq!(text_of(&[page]), rows.map(|row| row.join("  ")).join("\n"));
    }
}

#[test]
fn a_sentence_is_carried_over_footnotes_heads_and_page_numbers() {
    let page = |number: u32, body: &[&str], foot: &str| {
        line(72, 760, "Harbour Board Annual Report")
            + &lines(14, body)
            + foot
            + &line(300, 40, &number.to_string())
    };
    let mark = "BT /F 11 Tf 60 714 Td (The year was calm.) Tj /F 7 Tf 4 Ts (1) Tj 0 Ts ET ";
    let note = "BT /F 6 Tf 60 90 Td 3 Ts (1) Tj /F 8 Tf 0 Ts (But for one storm in March.) Tj ET ";
    let pages = [
        page(7, &["The new pier will carry"], &[mark, note].concat()),
        page(
            8,
            &["forty lorries an hour.", "The number of berths is now"],
            "",
        ),
        page(9, &["nine, and will stay so."], ""),
    ];
    let Document {
        text, map, notes, ..
    } = Sample::new(&pages).read().unwrap();
    insta::assert_snapshot!(text, @r"
    Harbour Board Annual Report

    The year was calm.¹
    The new pier will carry
    forty lorries an hour.
    The number of berths is now
    nine, and will stay so.

    ¹ But for one storm in March.
    ");
    let page_of = |words| map.locate(text.find(words).unwrap());
    assert_eq!(
        ["pier", "forty", "nine", "storm"].map(page_of),
        [1, 2, 3, 1].map(|page| Some(Locator::Page(page)))
    );
    assert_eq!(
        &text[notes[0].body.clone()],
        "¹ But for one storm in March."
    );
}

#[test]
fn a_head_in_the_side_margin_is_written_once() {
    let page = |number: u32| {
        lines(14, &[LEFT, RIGHT, LEFT, RIGHT].concat())
            + &line(400, 700, "Ferries")
            + &line(400, 620, &number.to_string())
    };
    let text = text_of(&[162, 163, 164].map(page));
    assert_eq!(
        (text.matches("Ferries").count(), text.contains("16")),
        (1, false)
    );
}

#[test]
fn a_heading_stays_with_its_text_and_a_caption_waits_for_the_sentence() {
    let heading = |text| format!("BT /F 16 Tf 60 740 Td ({text}) Tj ET ");
    let pages = [
        heading("How to get there") + &lines(14, &["It is far.", "Go by sea."]),
        heading("Where to stay then") + &lines(14, &["Anywhere."]),
    ];
    assert_eq!(
        text_of(&pages),
        "How to get there\n\nIt is far.\nGo by sea.\n\nWhere to stay then\n\nAnywhere."
    );
    let pages = [
        lines(14, &LEFT),
        line(60, 750, "Figure 2: The route of the ferry.") + &lines(14, &RIGHT),
    ];
    assert_eq!(
        text_of(&pages),
        [LEFT, RIGHT].concat().join("\n") + "\n\nFigure 2: The route of the ferry."
    );
}

#[test]
fn a_total_at_the_foot_of_each_page_is_not_lost() {
    let page = |total| lines(14, &["Goods as ordered."]) + &line(60, 60, total);
    let text = text_of(&["Total 120", "Total 975", "Total 44"].map(page));
    for total in ["Total 120", "Total 975", "Total 44"] {
        assert_says(&text, total);
    }
}

#[test]
fn each_invoice_keeps_its_number_and_its_total() {
    for (first, stop) in [(1, "."), (1001, "."), (1001, "")] {
        let totals = [250, 310, 250, 251];
        let invoices = Vec::from_iter((first..).zip(totals).map(|(number, total)| {
            [
                format!("Invoice {number}"),
                format!("Goods were delivered in good order{stop}"),
                format!("Total due: {total}"),
            ]
        }));
        let pages = Vec::from_iter(invoices.iter().map(|[head, body, foot]| {
            line(60, 760, head) + &line(60, 560, body) + &line(60, 40, foot)
        }));
        assert_eq!(text_of(&pages), invoices.concat().join("\n\n"));
    }
}

#[test]
fn a_heading_that_counts_up_stays_over_its_page() {
    let bodies = ["It was founded.", "It moved to York.", "It was sold."];
    for heads in [
        ["Fiscal year 2019", "Fiscal year 2020", "Fiscal year 2021"],
        ["2019", "2020", "2021"],
        ["1/2020", "2/2020", "3/2020"],
        ["101", "102", "103"],
    ] {
        let pages = [0, 1, 2].map(|at| line(60, 760, heads[at]) + &line(60, 740, bodies[at]));
        let expected = [0, 1, 2].map(|at| [heads[at], bodies[at]]);
        assert_eq!(
            text_of(&pages).replace("\n\n", "\n"),
            expected.concat().join("\n")
        );
    }
}

#[test]
fn a_journal_page_number_stays_out_of_a_sentence() {
    let bodies = [
        "The ferry leaves the pier and",
        "sails round the coast as far as",
        "Hull, where it stays.",
    ];
    for (y, words, top) in [(40, "", 500), (760, "", 500), (760, "Sea Studies ", 200)] {
        let pages = Vec::from_iter((1047..).zip(bodies).map(|(number, body)| {
            line(300, y, &format!("{words}{number}")) + &line(60, top, body)
        }));
        assert!(text_of(&pages).contains(&bodies.join("\n")));
    }
}

#[test]
fn a_head_with_a_sure_page_number_is_written_once() {
    let title = "The ferries of the northern coast";
    for (head, x, label, total) in [
        ("Ferries", 540, "", ""),
        ("Ferries", 540, "", " / 3"),
        ("Ferries", 120, "Page ", ""),
        (title, 250, "", ""),
    ] {
        let pages = [1, 2, 3].map(|number| {
            line(60, 760, head)
                + &line(x, 760, &format!("{label}{number}{total}"))
                + &line(60, 500, "It is far.")
        });
        assert_eq!(
            text_of(&pages),
            format!("{head}  {label}1{total}{}", "\n\nIt is far.".repeat(3))
        );
    }
}

#[test]
fn line_numbers_are_left_out_and_row_numbers_are_not() {
    let numbered = |texts: &[&str]| {
        String::from_iter((0..).zip(texts).map(|(at, text)| {
            line(30, 600 - 24 * at, &(at + 1).to_string()) + &line(60, 600 - 24 * at, text)
        }))
    };
    let prose = [LEFT, RIGHT].concat();
    assert_eq!(text_of(&[numbered(&prose)]), prose.join("\n"));
    assert_says(
        &text_of(&[numbered(&["The best film of the whole year"; 6])]),
        "4 The best film",
    );
}

#[test]
fn a_raised_digit_never_joins_a_number() {
    let raised = |before, mark| {
        text_of(&[format!(
            "BT /F 11 Tf 60 700 Td ({before}) Tj /F 7 Tf 4 Ts ({mark}) Tj /F 11 Tf 0 Ts ( each) Tj ET"
        )])
    };
    assert_eq!(raised("It has 250", "4"), "It has 250⁴ each");
    assert_eq!(raised("It has 10", "-12"), "It has 10⁻¹² each");
    assert_eq!(raised("Add HCO3", "-"), "Add HCO3- each");
    assert_eq!(raised("On the 1", "st"), "On the 1st each");
}

/// A line in type of 10 points, and then another.
fn formula(commands: &str) -> String {
    text_of(&[format!(
        "BT /F 10 Tf 12 TL 60 700 Td {commands} /F 10 Tf 0 Ts (in all cases.) ' ET"
    )])
}

#[test]
fn tall_brackets_stay_on_their_line() {
    let (open, close) = (r"8 Ts (\() Tj 0 Ts", r"8 Ts (\)) Tj 0 Ts");
    assert_eq!(
        formula(&format!(
            "(Then deg) Tj {open} (v) Tj {close} ( < D holds) Tj"
        )),
        "Then deg(v) < D holds\nin all cases."
    );
    assert_eq!(
        formula(&format!(
            "{open} (a + b) Tj {close} ( is f) Tj {open} (c) Tj {close}"
        )),
        "(a + b) is f(c)\nin all cases."
    );
}

#[test]
fn a_fraction_stays_on_its_line_and_is_never_one_number() {
    assert_eq!(
        formula("(The share is ) Tj 7 Ts [-556 (1) 1112] TJ -7 Ts (250) Tj 0 Ts ( at most) Tj"),
        "The share is 1  250 at most\nin all cases."
    );
    assert_eq!(
        formula(
            "(Take x) Tj /F 7 Tf 4 Ts [(best) 1890] TJ -3 Ts (j) Tj /F 10 Tf 0 Ts [-1400 (as it is)] TJ"
        ),
        "Take xbest j as it is\nin all cases."
    );
}

#[test]
fn a_cell_that_wraps_is_no_formula() {
    let page = line(60, 700, "Net") + &line(60, 688, "sales") + &line(92, 700, "120");
    assert_says(&text_of(&[page]), "Net sales");
}

#[test]
fn a_stroke_denies_the_sign_that_it_crosses() {
    assert_eq!(
        glyphs_as_placed(&[("x", 0.0), ("\u{338}", 8.0), ("=", 8.0), ("y", 16.0)]),
        "x ≠ y"
    );
}

#[test]
fn the_pieces_of_a_tall_bracket_are_no_text() {
    assert_eq!(
        glyphs_as_placed(&[("x", 0.0), ("\u{F8F1}", 5.0), ("y", 10.0)]),
        "x y"
    );
    assert_eq!(
        glyphs_as_placed(&[("c", 0.0), ("\u{20DD}", 7.0)]),
        "c\u{20DD}"
    );
}

/// The text of glyphs on one line, each at its `x`, and 5 points wide unless it is a mark.
fn glyphs_as_placed(glyphs: &[(&str, f32)]) -> String {
    let glyphs = glyphs.iter().map(|&(text, x)| {
        let mut glyph = Glyph {
            x,
            y: 50.0,
            width: if text.contains(is_combining_mark) {
                0.0
            } else {
                5.0
            },
            size: 10.0,
            ..Glyph::default()
        };
        glyph.set_text(text);
        glyph
    });
    laid_out(vec![glyphs.collect()]).text
}

#[test]
fn short_words_are_not_taken_for_spaced_letters() {
    assert_eq!(
        formula("[(x) -330 (in) -330 (Y)] TJ"),
        "x in Y\nin all cases."
    );
}

#[test]
fn what_a_colon_announces_comes_before_the_footnotes() {
    let note = "BT /F 8 Tf 60 90 Td (1 See the manual.) Tj ET ";
    let pages = [
        lines(14, &["It is quick.", "It is free.", "Start it like this:"]) + note,
        "BT /F 9 Tf 60 700 Td (solve --all) Tj ET".into(),
    ];
    assert_eq!(
        text_of(&pages),
        "It is quick.\nIt is free.\nStart it like this:\n\nsolve --all\n\n1 See the manual."
    );
}

#[test]
fn a_short_numerator_stays_before_its_denominator() {
    assert_eq!(
        formula("(It is) Tj 7 Ts [-2000 (a) 2200] TJ -7 Ts (b + c + d) Tj 0 Ts ( or less) Tj"),
        "It is a b + c + d or less\nin all cases."
    );
}

#[test]
fn a_mark_that_is_over_no_letter_is_put_on_none() {
    assert_eq!(
        glyphs_as_placed(&[("a", 0.0), ("\u{A0}", 8.0), ("\u{300}", 14.0), ("b", 13.0)]),
        "a \u{300}b"
    );
    assert_eq!(
        glyphs_as_placed(&[("a", 0.0), ("\u{300}", 5.0), ("b", 5.0)]),
        "àb"
    );
    assert_eq!(
        formula("[(1o) 556] TJ -4 Ts (\\257) Tj"),
        "1o¯\nin all cases."
    );
}

#[test]
fn cells_that_are_drawn_out_of_turn_go_into_their_rows() {
    let cells = |y, cells: &[(i32, &str)]| {
        String::from_iter(cells.iter().map(|(x, text)| line(*x, y, text)))
    };
    let head = cells(
        700,
        &[(60, "Firm"), (140, "Town"), (220, "Jobs"), (300, "Step")],
    );
    let acme = cells(686, &[(60, "Acme"), (140, "York"), (220, "12")]);
    let bolt = cells(672, &[(60, "Bolt"), (140, "Hull"), (220, "90")]);
    let page = [
        &*head,
        &line(300, 672, "Closure"),
        &acme,
        &bolt,
        &line(300, 686, "Layoff"),
    ];
    assert_eq!(
        text_of(&[page.concat()]),
        "Firm  Town  Jobs  Step\nAcme  York  12  Layoff\nBolt  Hull  90  Closure"
    );
    let wrapped = line(300, 678, "closed for") + &line(300, 666, "the winter");
    let bolt = cells(666, &[(60, "Bolt"), (140, "Hull"), (220, "90")]);
    assert_says(
        &text_of(&[head + &bolt + &wrapped]),
        "closed for the winter",
    );
}

#[test]
fn a_side_note_does_not_break_the_sentence_beside_it() {
    for x in [10, 27] {
        let page = lines(14, &LEFT[..2]) + &line(x, 686, "Times") + &line(60, 672, LEFT[2]);
        assert_eq!(text_of(&[page]), LEFT.join("\n") + "\n\nTimes");
    }
}

#[test]
fn captions_that_run_into_each_other_stay_apart() {
    let left = line(60, 700, "The old pier in the winter.") + &line(70, 688, "It is gone.");
    let right = line(181, 700, "The new pier, with all its") + &line(191, 688, "cranes at work.");
    assert_says(&text_of(&[left + &right]), "with all its cranes at work");
}

#[test]
fn an_entry_with_a_hanging_indent_is_one_paragraph() {
    let first = "Moss, A. 2003. On the tides of the northern harbours.";
    let page = line(60, 700, first) + &line(72, 686, "Sea Studies, 18.");
    assert_eq!(text_of(&[page]), format!("{first}\nSea Studies, 18."));
}

#[test]
fn a_word_is_carried_over_a_page_from_a_line_with_a_label() {
    let pages = [
        line(60, 700, "[4]") + &line(110, 700, "Moss. A simple ap-"),
        line(110, 700, "proach to the tides."),
    ];
    assert_says(&text_of(&pages), "A simple approach to the tides");
}

#[test]
fn a_table_that_juts_into_the_next_column_stays_in_its_own() {
    let table = line(60, 700, "Fares") + &line(235, 700, "276.5305");
    let left = String::from_iter(
        (0..)
            .zip(LEFT)
            .map(|(at, text)| line(60, 670 - 14 * at, text)),
    );
    let right = String::from_iter(
        (0..)
            .zip(RIGHT)
            .map(|(at, text)| line(284, 714 - 14 * at, text)),
    );
    assert_says(
        &text_of(&[table + &left + &right]),
        &[LEFT, RIGHT].concat().join(" "),
    );
}

#[test]
fn a_broken_word_can_be_quoted_whole_at_any_line_spacing() {
    for step in [14, 24] {
        let text = text_of(&[lines(
            step,
            &[
                "The land-",
                "lord pays for long-",
                "term protec-",
                "tion of the roof.",
            ],
        )]);
        assert_says(
            &text,
            "The landlord pays for long-term protection of the roof.",
        );
    }
}

#[test]
fn every_way_of_showing_text_is_read() {
    let shown = |commands: &str| text_of(&[format!("BT /F 11 Tf 14 TL 60 700 Td {commands} ET")]);
    assert_eq!(shown("(one) Tj (two) ' 0 0 (three) \""), "one\ntwo\nthree");
    assert_eq!(shown("[(W) 80 (ide) -250 (gap)] TJ"), "Wide gap");
    assert_eq!(shown("2.5 Tc (SPACED OUT) Tj"), "SPACED OUT");
    assert_eq!(shown("(bold type) Tj 0.3 0 Td (bold type) Tj"), "bold type");
    assert_eq!(
        shown("0 1 -1 0 90 90 Tm (turned) Tj (page) '"),
        "turned\npage"
    );
    assert_eq!(shown("[(caf) -100 (\\264) 433 (e noir)] TJ"), "café noir");
    assert_eq!(
        shown("(o) Tj /Span <</ActualText (ffi)>> BDC (x) Tj EMC (ce) Tj"),
        "office"
    );
}

/// A page that shows `drawn` from left to right, one glyph at a time.
fn glyph_by_glyph(drawn: &str, widths: &str) -> String {
    let shown = String::from_iter(
        drawn
            .chars()
            .map(|c| format!("<{:04X}> Tj 6 0 Td ", u32::from(c))),
    );
    let map = String::from_iter(
        drawn
            .chars()
            .map(|c| format!("<{0:04X}> <{0:04X}>\n", u32::from(c))),
    );
    let map = format!(
        "begincmap 1 begincodespacerange <0000> <FFFF> endcodespacerange {} beginbfchar\n{map}endbfchar endcmap",
        drawn.chars().count()
    );
    let mut sample = Sample::new(&[format!("BT /F 10 Tf 60 700 Td {shown} ET")]);
    sample.font = "/Subtype /Type0 /BaseFont /Own /Encoding /Identity-H /DescendantFonts [4 0 R] /ToUnicode 5 0 R";
    let system = "/CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>";
    let descriptor = "/FontDescriptor << /FontName /Own /Flags 4 >>";
    sample.objects = vec![
        format!(
            "<< /Type /Font /Subtype /CIDFontType2 /BaseFont /Own {system} {descriptor} {widths} >>"
        ),
        stream("", &map),
    ];
    sample.read().unwrap().text
}

#[test]
fn widths_come_from_the_file() {
    let mut sample = Sample::new(&[
        "BT /F 11 Tf 60 700 Td (S) Tj (T) Tj (SS) Tj (STS) Tj 50 Tz (TT) Tj ET".into(),
    ]);
    sample.font = "/Subtype /TrueType /BaseFont /Narrow /FirstChar 83 /LastChar 84 /Widths [400 300] /FontDescriptor << /FontName /Narrow /Flags 32 >>";
    assert_eq!(sample.read().unwrap().text, "STSSSTSTT");
    assert_eq!(
        glyph_by_glyph("will it fit", "/DW 0 /W [32 122 600]"),
        "will it fit"
    );
}

#[test]
fn ligatures_in_a_bitmap_font_are_read_in_prose_and_not_in_formulas() {
    let shown = |codes: &str| {
        let mut sample = Sample::new(&[line(60, 700, codes)]);
        sample.font = "/Subtype /Type3 /FontMatrix [0.001 0 0 0.001 0 0] /FontBBox [0 0 500 700]
            /FirstChar 0 /LastChar 255 /Widths 4 0 R /Encoding << /Differences [] >> /CharProcs << >>";
        sample.objects = vec![format!("[{}]", "500 ".repeat(256))];
        sample.read().unwrap().text
    };
    assert_eq!(shown(r"a signi\034cant e\013ect"), "a significant effect");
    assert_eq!(shown(r"Kr\344mer, pages 6\0258"), "Krämer, pages 6–8");
    assert_eq!(shown(r"\034nal"), "final");
    assert_eq!(shown(r"x\033y"), "x y");
    assert_eq!(shown(r"o\033er more ) Tj (or o\033"), "offer more or off");
}

#[test]
fn right_to_left_text_is_in_reading_order() {
    let backwards = |text: &str| String::from_iter(text.chars().rev());
    for (before, middle, after) in [
        ("הגשר נפתח ", "1932", " באביב"),
        ("لغة ", "Python 3", " سهلة جدا هنا"),
        ("עלה ", "12.5%", " השנה"),
    ] {
        let drawn = backwards(after) + middle + &backwards(before);
        assert_eq!(
            glyph_by_glyph(&drawn, "/DW 600"),
            [before, middle, after].concat()
        );
    }
}

#[test]
fn what_is_filled_in_follows_its_label() {
    let mut form = Sample::new(&[lines(30, &["Rent:", "Tenant:", "Code:", "See the terms."])]);
    let field = |y: i32, entries: &str| {
        format!(
            "<< /Subtype /Widget /FT /Tx /Rect [120 {} 290 {}] {entries} >>",
            y - 4,
            y + 12
        )
    };
    let look = "/Subtype /Form /BBox [0 0 170 16] /Resources << /Font << /F 3 0 R >> >>";
    form.objects = vec![
        field(700, "/V (1450) /AP << /N 8 0 R >>"),
        field(670, "/V <FEFF005A006F00EB>"),
        field(640, "/V (hunter) /Ff 8192"),
        "<< /Subtype /Link /Rect [100 606 140 622] /A << /URI (https://example.org/terms) >> >>"
            .into(),
        stream(look, "BT /F 11 Tf 2 4 Td (1,450 euros) Tj ET"),
    ];
    form.page = "/Annots [4 0 R 5 0 R 6 0 R 7 0 R]";
    let Document { text, links, .. } = form.read().unwrap();
    assert_eq!(
        text,
        "Rent:  1,450 euros\nTenant:  Zoë\nCode:\nSee the terms."
    );
    assert_eq!(
        (&text[links[0].words.clone()], &*links[0].target),
        ("terms.", "https://example.org/terms")
    );
}

#[test]
fn a_scanned_page_is_unread_and_a_blank_one_is_not() {
    let document = Sample::new(&[line(60, 700, "Cover"), sample::SCAN.into(), String::new()])
        .read()
        .unwrap();
    assert_eq!(document.text, "Cover\n\n[Page 2 could not be read.]");
    assert_eq!(document.map.unread_pages, [2]);
    assert_eq!(
        Sample::new(&[sample::SCAN.into()]).read(),
        Err(PdfError::NoText)
    );
}

#[test]
fn a_stamp_does_not_make_a_scan_read_and_a_background_does_not_make_a_slide_unread() {
    let unread = |count| {
        let mut sample = Sample::new(&vec![
            line(60, 700, "Exhibit A") + "612 0 0 792 0 0 cm /P Do";
            count
        ]);
        sample.objects = vec![stream(
            "/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8",
            "a",
        )];
        sample.page = "/Resources << /Font << /F 3 0 R >> /XObject << /P 4 0 R >> >>";
        sample.read().unwrap().map.unread_pages
    };
    assert_eq!((unread(1), unread(3)), (vec![1], vec![]));
}

#[test]
fn a_cut_off_or_encrypted_file_is_named_as_such() {
    let mut sample = Sample::new(&[line(60, 700, "one"), line(60, 700, "two")]);
    let whole = sample.bytes();
    for length in [20, whole.len() / 2, whole.len() - 30] {
        assert_eq!(crate::pdf_to_text(&whole[..length]), Err(PdfError::CutOff));
    }
    let key = "ab".repeat(32);
    sample.objects = vec![format!(
        "<< /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>"
    )];
    sample.trailer = "/Encrypt 4 0 R /ID [<00> <00>]";
    assert_eq!(sample.read(), Err(PdfError::NeedsPassword));
    assert_eq!(
        crate::pdf_to_text(b"<html>Not found"),
        Err(PdfError::Damaged)
    );
}

fn laid_out(pages: Vec<Vec<Glyph>>) -> Document {
    compose(Vec::from_iter(pages.into_iter().map(|glyphs| Page {
        links: vec!["a".into(), "b".into()],
        ..spans::page_of(glyphs, (100.0, 100.0))
    })))
}

/// Glyphs that mostly follow each other, and sometimes jump.
fn glyphs(characters: &'static str) -> impl Strategy<Value = Vec<Glyph>> {
    let jump = prop::option::weighted(0.2, (0..20_u8, 0..20_u8));
    let size = prop::sample::select(vec![5.0, 5.0, 5.0, 3.0, 0.01, 40.0_f32]);
    let glyph = (
        characters,
        jump,
        size,
        -1..2_i8,
        prop::option::of(0..3_u16),
        0..24_u8,
    );
    prop::collection::vec(glyph, 0..80).prop_map(|parts| {
        let (mut x, mut y) = (0.0, 0.0);
        Vec::from_iter(
            parts
                .into_iter()
                .map(|(text, jump, size, rise, link, oddity)| {
                    (x, y) = jump.map_or((x + 2.5, y), |(x, y)| {
                        (5.0 * f32::from(x), 5.0 * f32::from(y))
                    });
                    let mut glyph = Glyph {
                        x,
                        y: y + f32::from(rise),
                        width: if oddity == 0 { 0.0 } else { size / 2.0 },
                        size,
                        turn: if oddity == 1 { 9 } else { 0 },
                        link,
                        is_filled_in: oddity == 2,
                        ..Glyph::default()
                    };
                    glyph.set_text(&text);
                    glyph
                }),
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_glyphs_give_ranges_within_the_text(
        pages in prop::collection::vec(glyphs("[-a-cX1-3 ._´\u{301}¹()אב語ﬁ\u{AD}\u{0}\u{200B}\u{2029}]{1,2}"), 1..4),
    ) {
        let Document { text, links, notes, .. } = laid_out(pages);
        let notes = notes.into_iter().flat_map(|note| [note.mark, note.body]);
        for range in notes.chain(links.into_iter().map(|link| link.words)) {
            prop_assert!(text.get(range).is_some());
        }
        prop_assert!(!text.contains('\0'));
    }

    #[test]
    fn layout_neither_loses_nor_repeats_a_letter(mut page in glyphs("a")) {
        let letters = String::from_iter(('一'..).take(page.len()));
        page.iter_mut().zip(letters.chars()).for_each(|(glyph, letter)| glyph.first = letter);
        let mut written = Vec::from_iter(laid_out(vec![page]).text.chars().filter(|c| !c.is_whitespace()));
        written.sort_unstable();
        prop_assert_eq!(String::from_iter(written), letters);
    }
}
