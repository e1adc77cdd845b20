use dr_changelog::{Entry, Line, ParseEntryError, Record, read};

const LINE: &str = "2031-05-06T07:08:09Z | P1.01 | DONE | data/x.json | 2 found — one closed";

fn entry_lines(text: &str) -> Vec<usize> {
    let lines = read(text).enumerate();
    lines
        .filter_map(|(number, line)| line.into_entry().map(|_| number))
        .collect()
}

#[test]
fn other_tools_spellings_of_a_line_are_read() {
    let rest = LINE.split_once('|').unwrap().1;
    for time in [
        "[2031-05-06T07:08:09Z] ",
        "2031-05-06T09:08:09+02:00",
        "  2031-05-06 07:08:09 ",
    ] {
        assert_eq!(
            format!("{time}|{rest}")
                .parse::<Entry>()
                .unwrap()
                .to_string(),
            LINE
        );
    }
    let record = |line: &str| {
        format!("2031-05-06T07:08:09Z | {line}")
            .parse::<Entry>()
            .unwrap()
            .record
    };
    assert_eq!(
        record("adversary_batch | FAIL | [P1.01,P1.02] | a | b"),
        Record::AdversaryFailed {
            tasks: vec!["P1.01".into(), "P1.02".into()],
            reason: "a | b".into()
        }
    );
    assert_eq!(
        record("MODE_FALLBACK | parallel->sequential | reason: 3 failures in batch"),
        Record::ModeFallback { failures: 3 }
    );
}

#[test]
fn what_is_no_entry_says_why_and_is_kept() {
    for (line, error) in [
        (
            "Format: [timestamp] | [task_id] | [status]",
            ParseEntryError::Timestamp,
        ),
        (
            "2031-13-06T07:08:09Z | STOPPED | x",
            ParseEntryError::Timestamp,
        ),
        (
            "2031-05-06T07:08:09Z | P1.01 | DONE",
            ParseEntryError::Fields,
        ),
        (
            "2031-05-06T07:08:09Z | P1.01 | MAYBE | x | y",
            ParseEntryError::Fields,
        ),
    ] {
        assert_eq!(line.parse::<Entry>(), Err(error));
        assert_eq!(read(line).collect::<Vec<_>>(), [Line::Unknown(line.into())]);
    }
    assert_eq!(
        format!("{LINE}\n{LINE}").parse::<Entry>(),
        Err(ParseEntryError::SeveralLines)
    );
}

#[test]
fn a_byte_order_mark_and_line_endings_change_nothing() {
    assert_eq!(entry_lines(&format!("{LINE}\r\r{LINE}\r")), [0, 2]);
    assert_eq!(
        entry_lines(&format!("\u{feff}{LINE}\r\n\r\n{LINE}")),
        [0, 2]
    );
}

#[test]
fn examples_are_not_entries() {
    assert_eq!(
        entry_lines(&format!("````text\n{LINE}\n```\n{LINE}\n````\n{LINE}")),
        [5]
    );
    assert_eq!(entry_lines(&format!("<!--\n{LINE}\n-->\n{LINE}")), [3]);
}

#[test]
fn an_unclosed_fence_or_comment_hides_nothing() {
    assert_eq!(entry_lines(&format!("```\n{LINE}")), [1]);
    assert_eq!(entry_lines(&format!("<!--\n{LINE}\n{LINE} -->")), [1, 2]);
}
