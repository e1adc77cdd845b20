use dr_extract::{Document, Format, extract};

/// Each line is a word to draw, after four bytes that give its place, size and direction.
/// `%%` starts a page.
pub fn layout(text: &str) {
    let pages = Vec::from_iter(text.split("%%").map(commands));
    let kids = String::from_iter((0..pages.len()).map(|at| format!("{} 0 R ", 3 + 2 * at)));
    let font = "/Font << /F << /Subtype /Type1 /BaseFont /Helvetica >> >>";
    let mut pdf = format!(
        "%PDF-1.4\n1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj\n\
         2 0 obj << /Type /Pages /Kids [{kids}] /MediaBox [0 0 400 400] \
         /Resources << {font} >> >> endobj\n"
    );
    for (id, page) in (3..).step_by(2).zip(pages) {
        let (next, length) = (id + 1, page.len());
        pdf += &format!(
            "{id} 0 obj << /Type /Page /Parent 2 0 R /Contents {next} 0 R >> endobj\n\
             {next} 0 obj << /Length {length} >> stream\n{page}\nendstream endobj\n"
        );
    }
    pdf += "trailer << /Root 1 0 R >>\n%%EOF";
    check(pdf.as_bytes(), Format::Pdf);
}

fn commands(page: &str) -> String {
    let word = |line: &str| {
        let (&[x, y, size, turn], word) = line.as_bytes().split_first_chunk()?;
        let axes = if turn % 16 == 0 {
            "0 1 -1 0"
        } else {
            "1 0 0 1"
        };
        let (x, y, size) = (u32::from(x) * 3, u32::from(y) * 3, size % 24);
        let codes = String::from_iter(word.iter().map(|byte| format!("{byte:02x}")));
        Some(format!(
            "BT /F {size} Tf {axes} {x} {y} Tm <{codes}> Tj ET\n"
        ))
    };
    page.lines().filter_map(word).collect()
}

pub fn html(text: &str) {
    check(text.as_bytes(), Format::Html);
}

fn check(bytes: &[u8], format: Format) {
    let Ok(Document {
        text, links, notes, ..
    }) = extract(bytes, format)
    else {
        return;
    };
    let notes = notes.into_iter().flat_map(|note| [note.mark, note.body]);
    for range in notes.chain(links.into_iter().map(|link| link.words)) {
        assert!(text.get(range).is_some());
    }
}
