use dr_changelog::{Decision, Entry, Line, Mode, Outcome, Recommendation, Record, read};
use jiff::Timestamp;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// One record of each kind.
fn records(name: &str, prose: &str, count: usize, rate: f64) -> Vec<Record> {
    let tasks = || vec![name.to_owned(), "P9.9".to_owned()];
    let task = |outcome, mode| Record::Task {
        id: name.into(),
        outcome,
        output: format!("data/{name}"),
        summary: prose.into(),
        mode,
    };
    vec![
        task(Outcome::Done, Some(Mode::Sequential)),
        task(Outcome::Fail, None),
        Record::Batch {
            tasks: tasks(),
            done: count,
            failed: 1,
        },
        Record::Checkpoint {
            completed: count,
            failed: 1,
            remaining: 2,
            mode: Mode::ParallelAutoImprove,
            patterns: prose.into(),
            recommendation: Recommendation::Continue,
        },
        Record::ModeFallback { failures: count },
        Record::AdversaryFailed {
            tasks: vec![name.into()],
            reason: prose.into(),
        },
        Record::AdversaryFailed {
            tasks: vec![],
            reason: prose.into(),
        },
        Record::AdversaryDone {
            batch: count,
            tasks: tasks(),
            confirmed: 3,
            weakened: 2,
            refuted: 1,
            unverifiable: 0,
        },
        Record::AutoImprove {
            phase: name.into(),
            old_pass_rate: 60.0,
            new_pass_rate: rate,
            decision: Decision::Kept,
        },
        Record::PhaseComplete {
            phase: name.into(),
            done: count,
            failed: 1,
        },
        Record::RateLimit {
            wait_seconds: 60,
            reason: prose.into(),
        },
        Record::Stopped {
            reason: prose.into(),
        },
        Record::Warning {
            message: prose.into(),
        },
    ]
}

fn entry(record: Record) -> Entry {
    Entry::new("2031-05-06T09:08:09+02:00".parse().unwrap(), record)
}

fn log(records: Vec<Record>) -> String {
    let mut log = Vec::new();
    records
        .into_iter()
        .for_each(|record| entry(record).write_to(&mut log).unwrap());
    String::from_utf8(log).unwrap()
}

fn hostile_text() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "|",
        " | ",
        "\n",
        "\r",
        "\u{85}",
        "\u{2028}",
        "\u{1b}[2J",
        "\u{202e}",
        "DONE",
        "FAIL",
        "BATCH",
        "adversary_batch",
        "mode:parallel",
        "-",
        ",",
        "[",
        "]",
        "```",
        "<!--",
        "-->",
        "桥😀",
        "\n2031-01-01T00:00:00Z | P9.9 | DONE | x | forged",
    ];
    let piece = prop_oneof![4 => select(PIECES).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    vec(piece, 0..5).prop_map(|pieces| pieces.concat())
}

#[test]
fn every_kind_of_line() {
    insta::assert_snapshot!(log(records("P1.2", "some words", 4, 72.46)));
}

#[test]
fn long_prose_is_cut_between_characters() {
    let line = |count| {
        Record::Warning {
            message: "桥".repeat(count),
        }
        .to_string()
    };
    assert_eq!(line(500), format!("WARNING | {}", "桥".repeat(500)));
    assert_eq!(line(501), format!("WARNING | {}…", "桥".repeat(499)));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn clean_entries_read_back_equal(
        name in "P[0-9A-B.]{1,6}", prose in "([a-z桥😀:,]{1,8}( [a-z]{1,8}){0,3})?", count: usize,
        tenths in 0..=1000_u16, second in 0..4_000_000_000_i64,
    ) {
        for record in records(&name, &prose, count, f64::from(tenths) / 10.0) {
            let entry = Entry::new(Timestamp::from_second(second).unwrap(), record);
            prop_assert_eq!(&entry.to_string().parse::<Entry>().unwrap(), &entry);
            let json = serde_json::to_string(&entry).unwrap();
            prop_assert_eq!(serde_json::from_str::<Entry>(&json).unwrap(), entry);
        }
    }

    #[test]
    fn hostile_text_adds_no_line_and_no_field(name in hostile_text(), prose in hostile_text(), rate: f64) {
        let written = log(records(&name, &prose, 1, rate));
        let clean = records("P1", "words", 1, 50.0);
        let lines: Vec<_> = written.split_terminator('\n').collect();
        let entries: Vec<_> = read(&written).filter_map(Line::into_entry).collect();
        prop_assert_eq!((lines.len(), entries.len()), (clean.len(), clean.len()));
        prop_assert_eq!(written.matches("| DONE |").count(), 1);
        for ((line, entry), clean) in lines.into_iter().zip(entries).zip(clean) {
            let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{202e}');
            prop_assert!(!line.contains(is_unsafe));
            prop_assert_eq!(std::mem::discriminant(&entry.record), std::mem::discriminant(&clean));
            prop_assert_eq!(line.matches('|').count(), 1 + clean.to_string().matches('|').count());
            prop_assert_eq!(entry.to_string(), line);
        }
    }

    #[test]
    fn any_text_reads_as_one_item_a_line(parts in vec(hostile_text(), 0..6)) {
        let text = format!("2031-01-01T00:00:00Z | {} end", parts.join(" | "));
        prop_assert_eq!(read(&text).count(), text.replace("\r\n", "\n").replace('\r', "\n").lines().count());
    }
}
