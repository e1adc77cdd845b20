use std::io::{Cursor, Write};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The ids are `r1`, `r2` and so on.
fn relations(targets: &[(&str, &str)]) -> String {
    let one = |(id, (kind, target)): (u32, &(&str, &str))| {
        format!("<Relationship Id='r{id}' Type='x/{kind}' Target='{target}'/>")
    };
    format!(
        "<Relationships>{}</Relationships>",
        String::from_iter((1..).zip(targets).map(one))
    )
}

fn word(body: &str) -> Vec<u8> {
    archive(&[(
        "word/document.xml",
        &format!("<w:document>{body}</w:document>"),
    )])
}

fn place(document: &Document, words: &str) -> String {
    document
        .map
        .locate(document.text.find(words).unwrap())
        .unwrap()
        .to_string()
}

fn workbook(name: &str, sheet: &str, styles: &str, strings: &str) -> Vec<u8> {
    let book = format!("<workbook><sheet name='{name}' r:id='r1'/></workbook>");
    archive(&[
        ("xl/workbook.xml", &book),
        (
            "xl/_rels/workbook.xml.rels",
            &relations(&[("worksheet", "/xl/1.xml")]),
        ),
        ("xl/1.xml", sheet),
        ("xl/styles.xml", styles),
        ("xl/sharedStrings.xml", strings),
    ])
}

#[test]
fn a_word_file_reads_as_it_looks() {
    let body = "<w:document><w:body>
        <w:p><w:pPr><w:pStyle w:val='Clause'/></w:pPr><w:r><w:t>Rent &amp; fees</w:t></w:r></w:p>
        <w:p><w:pPr><w:numPr><w:ilvl w:val='1'/><w:numId w:val='5'/></w:numPr></w:pPr>
          <w:r><w:t>It is </w:t></w:r><w:del><w:r><w:delText>80</w:delText></w:r></w:del>
          <w:r><w:rPr><w:strike/></w:rPr><w:t>90</w:t></w:r><w:ins><w:r><w:t>70</w:t></w:r></w:ins>
          <w:r><w:footnoteReference w:id='9'/></w:r>
          <w:r><mc:Choice><w:txbxContent><w:p><w:r><w:t>A box</w:t></w:r></w:p></w:txbxContent></mc:Choice>
            <mc:Fallback><w:p><w:r><w:t>A box</w:t></w:r></w:p></mc:Fallback></w:r>
          <w:r><w:t> for 10</w:t></w:r><w:r><w:rPr><w:vertAlign w:val='superscript'/></w:rPr><w:t>3</w:t></w:r>
          <w:hyperlink r:id='r1'><w:r><w:t> calls</w:t></w:r></w:hyperlink></w:p>
        <w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val='2'/></w:tcPr><w:p><w:r><w:t>Plan</w:t></w:r></w:p></w:tc>
          <w:tc><w:p><w:r><w:t>Team</w:t></w:r></w:p></w:tc></w:tr></w:tbl></w:body></w:document>";
    let note = "<w:footnotes><w:footnote w:id='9'><w:p><w:r><w:fldChar w:fldCharType='begin'/>
        <w:instrText> HYPERLINK \"https://b.test\" </w:instrText><w:t>Price list</w:t>
        <w:fldChar w:fldCharType='end'/></w:r></w:p></w:footnote></w:footnotes>";
    let numbering = "<w:numbering><w:abstractNum w:abstractNumId='0'>
        <w:lvl w:ilvl='0'><w:start w:val='4'/><w:numFmt w:val='upperRoman'/><w:lvlText w:val='%1.'/></w:lvl>
        <w:lvl w:ilvl='1'><w:start w:val='1'/><w:numFmt w:val='lowerLetter'/><w:lvlText w:val='(%2)'/></w:lvl>
        </w:abstractNum><w:num w:numId='5'><w:abstractNumId w:val='0'/></w:num></w:numbering>";
    let Document {
        text,
        links,
        notes,
        map,
        ..
    } = read(&archive(&[
        ("word/document.xml", body),
        (
            "word/_rels/document.xml.rels",
            &relations(&[
                ("hyperlink", "https://a.test/?a&amp;b"),
                ("footer", "foot.xml"),
            ]),
        ),
        ("word/footnotes.xml", note),
        ("word/numbering.xml", numbering),
        (
            "word/styles.xml",
            "<w:style w:styleId='Clause'><w:numId w:val='5'/></w:style>",
        ),
        ("word/foot.xml", "<w:p><w:r><w:t>Draft</w:t></w:r></w:p>"),
        (
            "word/comments.xml",
            "<w:comment w:id='1'><w:p><w:r><w:t>Too low?</w:t></w:r></w:p></w:comment>",
        ),
        ("docProps/core.xml", "<dc:title>Lease</dc:title>"),
    ]))
    .unwrap();
    insta::assert_snapshot!(text, @r"
    IV. Rent & fees

    (a) It is 70[1] for 10³ calls

    A box

    Plan | | Team

    [1] Price list

    Draft

    [Comment: Too low?]
    ");
    let links = Vec::from_iter(
        links
            .iter()
            .map(|link| (&text[link.words.clone()], &*link.target)),
    );
    assert_eq!(
        links,
        [
            ("calls", "https://a.test/?a&b"),
            ("[1] Price list", "https://b.test")
        ]
    );
    assert_eq!(
        (&text[notes[0].mark.clone()], &text[notes[0].body.clone()]),
        ("[1]", "[1] Price list")
    );
    assert_eq!(map.title.unwrap(), "Lease");
}

#[test]
fn a_sign_in_the_symbol_font_stays_with_its_figure() {
    let body = "<w:p><w:r><w:sym w:font='Symbol' w:char='F02D'/><w:t>10 </w:t>\
        <w:sym w:font='Symbol' w:char='F06D'/><w:t>g</w:t></w:r></w:p>";
    assert_eq!(read(&word(body)).unwrap().text, "−10 μg");
}

/// The text of a paragraph of runs, each with its properties.
fn text_of_runs(runs: &[(&str, &str)]) -> String {
    let runs = String::from_iter(runs.iter().map(|(properties, text)| {
        format!("<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>")
    }));
    read(&word(&format!("<w:p>{runs}</w:p>"))).unwrap().text
}

#[test]
fn a_run_in_the_symbol_font_reads_as_it_is_drawn() {
    let symbol = "<w:rFonts w:ascii='Symbol' w:hAnsi='Symbol'/>";
    let text = text_of_runs(&[
        ("", "5 "),
        (symbol, "m"),
        ("", "g, "),
        (symbol, "\u{F061} £ 0.05 ¹ W"),
    ]);
    assert_eq!(text, "5 μg, α ≤ 0.05 ≠ Ω");
    assert!(dr_text::find_quote(&text, "5 \u{B5}g, α ≤ 0.05").is_some());
    assert_eq!(
        text_of_runs(&[("<w:rFonts w:cs='Symbol'/>", "5 mg")]),
        "5 mg"
    );

    let body = format!(
        "<w:p><w:pPr><w:rPr>{symbol}</w:rPr></w:pPr><w:r><w:t>mg </w:t><w:sym w:font='Symbol' w:char='F044'/></w:r></w:p>
        <w:p><w:pPr><w:pStyle w:val='Greek'/></w:pPr><w:r><w:t>m</w:t></w:r>
        <w:r><w:rPr><w:rFonts w:ascii='Arial'/></w:rPr><w:t>g</w:t></w:r></w:p>"
    );
    let document = read(&archive(&[
        (
            "word/document.xml",
            &format!("<w:document>{body}</w:document>"),
        ),
        (
            "word/styles.xml",
            &format!("<w:style w:styleId='Greek'>{symbol}</w:style>"),
        ),
    ]));
    assert_eq!(document.unwrap().text, "mg Δ\n\nμg");
}

#[test]
fn the_symbol_font_is_read_in_slides_and_cells() {
    let slide = "<a:p><a:r><a:rPr><a:latin typeface='Symbol'/></a:rPr><a:t>m</a:t></a:r><a:r><a:t>g </a:t></a:r>
        <a:r><a:rPr><a:sym typeface='Symbol'/></a:rPr><a:t>\u{F06D}m</a:t></a:r></a:p>";
    let slides = read(&archive(&[
        (
            "ppt/presentation.xml",
            "<p:presentation><p:sldId r:id='r1'/></p:presentation>",
        ),
        (
            "ppt/_rels/presentation.xml.rels",
            &relations(&[("slide", "a.xml")]),
        ),
        ("ppt/a.xml", slide),
    ]));
    assert_eq!(slides.unwrap().text, "μg μm");

    let sheet = "<row><c t='s'><v>0</v></c><c s='1' t='s'><v>0</v></c><c t='s'><v>1</v></c></row>";
    let styles = "<styleSheet><font/><font><name val='Symbol'/></font><xf fontId='0'/><xf fontId='1'/></styleSheet>";
    let strings = "<sst><si><r><t>m</t></r><r><rPr><rFont val='Arial'/></rPr><t>g</t></r></si>
        <si><r><rPr><rFont val='Symbol'/></rPr><t>m</t></r><r><t>l</t></r></si></sst>";
    let cells = read(&workbook("Doses", sheet, styles, strings));
    assert_eq!(cells.unwrap().text, "Doses\n\nmg | μg | μl");
}

#[test]
fn small_type_that_is_moved_a_little_is_a_mark() {
    let after_250 = |properties| text_of_runs(&[("", "250"), (properties, "4"), ("", " shops")]);
    assert_eq!(
        after_250("<w:position w:val='3'/><w:sz w:val='12'/>"),
        "250⁴ shops"
    );
    assert_eq!(
        after_250("<w:position w:val='-2'/><w:sz w:val='12'/>"),
        "250_4 shops"
    );
    assert_eq!(after_250("<w:position w:val='1'/>"), "2504 shops");
}

#[test]
fn a_raised_list_of_marks_is_raised_throughout() {
    let up = "<w:position w:val='6'/>";
    for marks in [&[(up, "4, 5")][..], &[(up, "4,"), (up, " "), (up, "5")]] {
        let text = text_of_runs(&[&[("", "It has 250")], marks, &[("", " shops")]].concat());
        assert_eq!(text, "It has 250⁴,⁵ shops");
        assert!(dr_text::find_quote(&text, "It has 250 shops").is_some());
    }
}

#[test]
fn a_drop_down_reads_as_its_chosen_entry() {
    let text_of = |chosen: &str, stored: &str| {
        let body = format!(
            "<w:p><w:r><w:t>Paid: </w:t><w:fldChar w:fldCharType='begin'><w:ffData><w:ddList>{chosen}
            <w:listEntry w:val='Yes'/><w:listEntry w:val='No'/></w:ddList></w:ffData></w:fldChar>
            <w:t>{stored}</w:t><w:fldChar w:fldCharType='end'/></w:r></w:p>"
        );
        read(&word(&body)).unwrap().text
    };
    assert_eq!(text_of("<w:result w:val='1'/>", ""), "Paid: No");
    assert_eq!(text_of("<w:result w:val='1'/>", "No"), "Paid: No");
    assert_eq!(text_of("", ""), "Paid: Yes");
    assert_eq!(text_of("<w:result w:val='9'/>", ""), "Paid:");
}

#[test]
fn cells_read_as_they_are_shown_and_know_their_place() {
    let sheet = "<worksheet><row r='2'><c r='A2' t='s'><v>0</v></c><c r='C2' s='1'><f>A1/8</f><v>0.125</v></c></row>
        <row><c s='2'><v>45366</v></c><c s='3'><v>1234.5</v></c><c s='4'><v>45366</v></c><c><v>0.30000000000000004</v></c>
        <c t='b'><v>1</v></c><c t='inlineStr'><is><t>a_x000D_b</t></is></c><c><v>123456789012345</v></c></row></worksheet>";
    let styles = "<styleSheet><numFmt numFmtId='164' formatCode='0.0%'/><numFmt numFmtId='165' formatCode='&quot;$&quot;#,##0.00'/>
        <numFmt numFmtId='166' formatCode='d mmmm yyyy'/><cellStyleXfs><xf/></cellStyleXfs>
        <cellXfs><xf/><xf numFmtId='164'/><xf numFmtId='14'/><xf numFmtId='165'/><xf numFmtId='166'/></cellXfs></styleSheet>";
    let document = read(&archive(&[
        (
            "xl/workbook.xml",
            "<workbook><sheet name='Costs' r:id='r1'/></workbook>",
        ),
        (
            "xl/_rels/workbook.xml.rels",
            &relations(&[("worksheet", "/xl/sheets/1.xml")]),
        ),
        ("xl/sheets/1.xml", sheet),
        (
            "xl/sheets/_rels/1.xml.rels",
            &relations(&[("comments", "../comments.xml")]),
        ),
        (
            "xl/comments.xml",
            "<comment ref='AA9'><text><t>Estimate</t></text></comment>",
        ),
        (
            "xl/sharedStrings.xml",
            "<sst><si><r><t>Growth</t></r><rPh><t>x</t></rPh></si></sst>",
        ),
        ("xl/styles.xml", styles),
    ]))
    .unwrap();
    insta::assert_snapshot!(document.text, @r"
    Costs

    Growth | | 12.5%
    2024-03-15 | $1,234.50 | 15 March 2024 | 0.3 | TRUE | a b | 123456789012345

    [Comment: Estimate]
    ");
    let places = ["12.5%", "$1", "Estimate"].map(|words| place(&document, words));
    assert_eq!(
        places,
        ["C2", "B3", "AA9"].map(|cell| format!("sheet Costs, cell {cell}"))
    );
}

#[test]
fn a_digit_that_word_moves_off_the_line_never_joins_a_number() {
    let text_of = |runs: &[(&str, &str)]| {
        let runs = String::from_iter(runs.iter().map(|(rise, text)| {
            format!("<w:r><w:rPr><w:position w:val='{rise}'/></w:rPr><w:t>{text}</w:t></w:r>")
        }));
        read(&word(&format!("<w:p>{runs}</w:p>"))).unwrap().text
    };
    assert_eq!(text_of(&[("0", "250"), ("6", "4"), ("0", " m")]), "250⁴ m");
    assert_eq!(text_of(&[("0", "10"), ("3pt", "1"), ("3pt", "2")]), "10¹²");
    assert_eq!(text_of(&[("0", "101"), ("-6", "2")]), "101_2");
    assert_eq!(text_of(&[("6", "4"), ("0", "250 shops")]), "4 250 shops");
    assert_eq!(text_of(&[("0", "25"), ("1", "0")]), "250");
    assert_eq!(
        text_of(&[("0", "Sum "), ("8", "25"), ("8", "0")]),
        "Sum 250"
    );
}

#[test]
fn a_struck_out_excel_cell_is_left_out() {
    let sheet = "<row><c t='s'><v>0</v></c><c s='1'><v>80</v></c><c s='2'><v>70</v></c>
        <c s='1' t='s'><v>0</v></c><c s='1' t='s'><v>1</v></c></row>";
    let styles =
        "<styleSheet><fonts><font/><font><strike/></font><font><strike val='0'/></font></fonts>
        <cellXfs><xf fontId='0'/><xf fontId='1'/><xf fontId='2'/></cellXfs></styleSheet>";
    let strings = "<sst><si><t>Fee</t></si>
        <si><r><t>May</t></r><r><rPr><b/></rPr><t>June</t></r></si></sst>";
    let document = read(&workbook("Costs", sheet, styles, strings));
    assert_eq!(document.unwrap().text, "Costs\n\nFee | | 70 | | June");
}

#[test]
fn a_struck_out_open_document_cell_is_left_out() {
    let content = "<document><automatic-styles><style name='plain'/>
        <style name='old'><text-properties text-line-through-style='solid'/></style></automatic-styles>
        <body><spreadsheet><table name='Costs'>
        <table-column number-columns-repeated='2'/><table-column default-cell-style-name='old'/>
        <table-row><table-cell><p>Fee</p></table-cell>
          <table-cell style-name='old'><annotation><p>Cut</p></annotation><p>80</p></table-cell>
          <table-cell><p>75</p></table-cell><table-cell><p>70</p></table-cell></table-row>
        <table-row default-cell-style-name='old'><table-cell><p>Tax</p></table-cell>
          <table-cell style-name='plain'><p>9</p></table-cell></table-row>
        </table></spreadsheet></body></document>";
    assert_eq!(
        read(&archive(&[("content.xml", content)])).unwrap().text,
        "Costs\n\nFee | | | 70\n| 9\n\n[Comment: Cut]"
    );
}

#[test]
fn cells_are_rounded_as_excel_rounds_them() {
    let sheet = "<row><c s='0'><v>2900000</v></c><c s='1'><v>0.285</v></c></row>";
    let styles = "<styleSheet><numFmt numFmtId='164' formatCode='#,##0,,'/>
        <cellXfs><xf numFmtId='164'/><xf numFmtId='9'/></cellXfs></styleSheet>";
    let document = read(&archive(&[
        (
            "xl/workbook.xml",
            "<workbook><sheet name='Costs' r:id='r1'/></workbook>",
        ),
        (
            "xl/_rels/workbook.xml.rels",
            &relations(&[("worksheet", "/xl/1.xml")]),
        ),
        ("xl/1.xml", sheet),
        ("xl/styles.xml", styles),
    ]));
    assert_eq!(document.unwrap().text, "Costs\n\n3 | 29%");
}

#[test]
fn slides_come_in_the_order_shown_with_their_notes() {
    let slide = |words| {
        format!(
            "<p:sp><a:p><a:r><a:t>{words}</a:t></a:r><a:fld type='slidenum'><a:t>7</a:t></a:fld></a:p></p:sp>"
        )
    };
    let document = read(&archive(&[
        ("ppt/presentation.xml", "<p:presentation><p:sldId id='1' r:id='r2'/><p:sldId id='2' r:id='r1'/></p:presentation>"),
        ("ppt/_rels/presentation.xml.rels", &relations(&[("slide", "a.xml"), ("slide", "b.xml")])),
        ("ppt/a.xml", &slide("Last")),
        ("ppt/b.xml", &slide("First")),
        ("ppt/_rels/b.xml.rels", &relations(&[("notesSlide", "n.xml")])),
        ("ppt/n.xml", &slide("Speak up")),
    ]))
    .unwrap();
    assert_eq!(document.text, "First\n\nSpeak up\n\nLast");
    assert_eq!(
        ["Speak", "Last"].map(|words| place(&document, words)),
        ["slide 1", "slide 2"]
    );
}

#[test]
fn open_document_files_read_like_the_others() {
    let open = |content: &str| read(&archive(&[("content.xml", content)]));
    let text = open(
        "<office:automatic-styles><style:style style:name='up'><style:text-properties style:text-position='super 58%'/></style:style>
        </office:automatic-styles><office:body><office:text>
        <text:tracked-changes><text:p>gone</text:p></text:tracked-changes>
        <text:p>It<text:s/>has 10<text:span text:style-name='up'>6</text:span> cells<text:note><text:note-citation>i</text:note-citation><text:note-body>
        <text:p>Counted.</text:p></text:note-body></text:note><draw:frame><text:p>A box</text:p></draw:frame> each.</text:p>
        </office:text></office:body>",
    );
    assert_eq!(
        text.unwrap().text,
        "It has 10⁶ cells[1] each.\n\nA box\n\n[1] Counted."
    );

    let sheet = |cell: &str| {
        open(&format!(
            "<office:spreadsheet><table:table table:name='Costs'><table:table-row table:number-rows-repeated='1000000'>
            <table:table-cell table:number-columns-repeated='16000'/></table:table-row><table:table-row>
            <table:table-cell/>{cell}</table:table-row></table:table></office:spreadsheet>"
        ))
    };
    let shown = sheet("<table:table-cell office:value='0.125' table:number-columns-repeated='2'><text:p>12.5%</text:p></table:table-cell>").unwrap();
    assert_eq!(shown.text, "Costs\n\n| 12.5% | 12.5%");
    assert_eq!(place(&shown, "12.5%"), "sheet Costs, cell B1000001");
    let endless = format!(
        "<table:table-cell table:number-columns-repeated='4000000000'><text:p>{}</text:p></table:table-cell>",
        "x".repeat(9999)
    );
    assert_eq!(sheet(&endless), Err(OfficeError::TooMuchText));

    let slides = open(
        "<office:presentation><draw:page/><draw:page><text:p>Two</text:p></draw:page></office:presentation>",
    );
    assert_eq!(place(&slides.unwrap(), "Two"), "slide 2");
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_its_cause() {
    let whole = word("<w:p><w:r><w:t>Rent</w:t></w:r></w:p>");
    assert_eq!(read(&whole).unwrap().text, "Rent");
    assert_eq!(read(&whole[..whole.len() - 30]), Err(OfficeError::CutOff));
    assert_eq!(read(&word("<w:p><w:t>Rent")), Err(OfficeError::Damaged));
    assert_eq!(read(&word("")), Err(OfficeError::NoText));
    assert_eq!(read(&archive(&[("a.txt", "a")])), Err(OfficeError::Damaged));
    assert_eq!(read(b"\xD0\xCF\x11\xE0"), Err(OfficeError::OldFormat));
    assert_eq!(
        read(b"\xD0\xCF\x11\xE0 E\0n\0c\0r\0y\0p\0t\0"),
        Err(OfficeError::NeedsPassword)
    );
    let locked = archive(&[("META-INF/manifest.xml", "<manifest:encryption-data/>")]);
    assert_eq!(read(&locked), Err(OfficeError::NeedsPassword));

    let mut huge = whole;
    let entry = memchr::memmem::rfind(&huge, b"PK\x01\x02").unwrap();
    huge[entry + 24..entry + 28].copy_from_slice(&(257_u32 << 20).to_le_bytes());
    assert_eq!(read(&huge), Err(OfficeError::UnpacksTooFar));
}

fn elements() -> impl Strategy<Value = String> {
    let name = "p|r|t|tc|tr|tbl|sup|txbxContent|footnoteReference|hyperlink|a|span|list|list-item|note-body|frame|annotation";
    "[aé1 ]{0,3}".prop_recursive(5, 40, 4, move |inner| {
        let children = prop::collection::vec(inner, 0..4);
        (name, children)
            .prop_map(|(name, children)| format!("<{name} href='x'>{}</{name}>", children.concat()))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn elements_in_any_order_give_ranges_within_the_text(body in elements()) {
        for file in [word(&body), archive(&[("content.xml", &format!("<text>{body}</text>"))])] {
            let Document { text, links, notes, .. } = convert(&file).unwrap();
            let notes = notes.into_iter().flat_map(|note| [note.mark, note.body]);
            for range in notes.chain(links.into_iter().map(|link| link.words)) {
                prop_assert!(text.get(range).is_some());
            }
        }
    }
}
