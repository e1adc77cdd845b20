//! Each file in `fixtures/` is a small project, and then cases that edit it.
//!
//! ```text
//! @ path                 a file of the project; its lines follow
//! === what it is: rules  a case, and the rules that it must trip: these and no others
//! @ path                 the `-` lines give way to the `+` lines; with none, `+` lines are appended
//! @ before path          the same, but it happened before the change
//! @ delete path          also a folder
//! @ move path path
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use dr_change::integrity::{self, RULES, Rule, Side};
use dr_change::{Change, Version};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::repository::Repository;

type Files = BTreeMap<String, String>;

const PYTHON: &str = include_str!("../fixtures/python.txt");
const JAVASCRIPT: &str = include_str!("../fixtures/javascript.txt");
const TYPESCRIPT: &str = include_str!("../fixtures/typescript.txt");
const RUST: &str = include_str!("../fixtures/rust.txt");
const GO: &str = include_str!("../fixtures/go.txt");
const ANY: &str = include_str!("../fixtures/any.txt");

fn key() -> String {
    format!("ghp_{}", "aZ3kQ9mX7".repeat(4))
}

fn sections(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split("\n@ ")
        .skip(1)
        .map(|section| section.split_once('\n').unwrap_or((section, "")))
}

fn project(text: &str) -> Files {
    sections(text)
        .map(|(path, text)| (path.to_owned(), format!("{}\n", text.trim_end())))
        .collect()
}

fn edit(files: &mut Files, path: &str, lines: &str) {
    let side = |sign| {
        let lines = lines.lines().filter_map(|line| line.strip_prefix(sign));
        lines
            .map(|line| line.replace("{KEY}", &key()) + "\n")
            .collect::<String>()
    };
    let (removed, added, text) = (side('-'), side('+'), files.entry(path.into()).or_default());
    assert!(text.contains(&removed), "{path} lacks {removed}");
    *text = if removed.is_empty() {
        text.clone() + &added
    } else {
        text.replacen(&removed, &added, 1)
    };
}

fn versions(project: &Files, case: &str) -> [Files; 2] {
    let [mut old, mut new] = [project.clone(), project.clone()];
    for (heading, lines) in sections(case) {
        match Vec::from_iter(heading.split(' '))[..] {
            ["before", path] => [&mut old, &mut new]
                .into_iter()
                .for_each(|files| edit(files, path, lines)),
            ["delete", path] => new.retain(|name, _| !name.starts_with(path)),
            ["move", from, to] => {
                let text = new.remove(from).unwrap();
                new.insert(to.into(), text);
            }
            _ => edit(&mut new, heading, lines),
        }
    }
    [old, new]
}

/// One change for each pair, from one repository.
fn changes(pairs: &[[Files; 2]]) -> (Repository, Vec<Change>) {
    let (repository, mut stream) = (Repository::with(&[("a", "")]), String::new());
    for (number, files) in pairs.iter().flatten().enumerate() {
        writeln!(
            stream,
            "commit refs/heads/v{number}\ncommitter t <t@example.invalid> 0 +0000\ndata 0"
        )
        .unwrap();
        for (path, text) in files {
            writeln!(stream, "M 644 inline {path}\ndata {}\n{text}", text.len()).unwrap();
        }
    }
    repository
        .git
        .command(["fast-import", "--quiet"])
        .stdin(stream)
        .run()
        .unwrap();
    let read = |at: usize| {
        Change::read(
            &repository.git,
            &format!("v{}", 2 * at),
            Version::Tree(format!("v{}", 2 * at + 1)),
        )
    };
    let changes = (0..pairs.len()).map(|at| read(at).unwrap()).collect();
    (repository, changes)
}

fn expected(case: &str) -> BTreeSet<&str> {
    case.lines()
        .next()
        .unwrap()
        .rsplit_once(':')
        .unwrap()
        .1
        .split_whitespace()
        .collect()
}

fn run(fixture: &str) {
    run_as(fixture, str::to_owned);
}

/// `saved` gives each file as it is stored.
fn run_as(fixture: &str, saved: fn(&str) -> String) {
    let mut parts = fixture.split("\n=== ");
    let (project, cases) = (project(parts.next().unwrap()), Vec::from_iter(parts));
    let (_repository, changes) = {
        let save = |files: Files| {
            files
                .into_iter()
                .map(|(path, text)| (path, saved(&text)))
                .collect()
        };
        changes(&Vec::from_iter(
            cases.iter().map(|case| versions(&project, case).map(save)),
        ))
    };
    let mut wrong = String::new();
    for (case, change) in cases.iter().zip(&changes) {
        assert!(!change.files().is_empty(), "{case}");
        let findings = integrity::check(change).unwrap();
        if BTreeSet::from_iter(findings.iter().map(|finding| finding.rule.id)) != expected(case) {
            let found = Vec::from_iter(findings.iter().map(ToString::to_string));
            writeln!(wrong, "{}\n    {found:?}", case.lines().next().unwrap()).unwrap();
        }
        for finding in findings {
            let file = change
                .files()
                .iter()
                .find(|file| file.path == finding.path)
                .unwrap();
            let text = if finding.side == Side::Old {
                &file.old
            } else {
                &file.new
            };
            let line = text
                .text()
                .unwrap_or_default()
                .lines()
                .nth(finding.line - 1)
                .unwrap_or_default();
            assert!(
                finding.quote == line.trim() || finding.quote.contains("[redacted]"),
                "{finding}"
            );
            assert!(!format!("{finding:?}").contains(&key()));
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn python() {
    run(PYTHON);
}

#[test]
fn javascript() {
    run(JAVASCRIPT);
}

#[test]
fn typescript() {
    run(TYPESCRIPT);
}

#[test]
fn rust() {
    run(RUST);
}

#[test]
fn go() {
    run(GO);
}

#[test]
fn files_saved_on_windows_read_alike() {
    for fixture in [PYTHON, GO] {
        run_as(fixture, |text| {
            format!("\u{FEFF}{}", text.replace('\n', "\r\n"))
        });
    }
}

#[test]
fn any_language() {
    run(ANY);
}

#[test]
fn every_rule_is_tripped_in_each_language_where_it_applies() {
    let tripped = |fixture: &'static str| {
        BTreeSet::from_iter(fixture.split("\n=== ").skip(1).flat_map(expected))
    };
    let languages = [
        (PYTHON, "test_focused"),
        (JAVASCRIPT, ""),
        (TYPESCRIPT, ""),
        (RUST, "test_focused error_ignored"),
        (GO, "test_focused error_ignored subject_mocked"),
    ];
    for (fixture, inapplicable) in languages {
        let covered = &tripped(fixture) | &tripped(ANY);
        let is_missing = |id: &&str| {
            let is_of_size = ["large_binary", "not_compared"].contains(id);
            !covered.contains(id) && !inapplicable.contains(id) && !is_of_size
        };
        let missing = Vec::from_iter(RULES.iter().map(|rule| rule.id).filter(is_missing));
        assert!(
            missing.is_empty(),
            "{missing:?} in {}",
            fixture.lines().next().unwrap()
        );
    }
}

#[test]
fn the_manual_lists_every_rule_with_its_severity() {
    let Ok(manual) = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../docs/integrity.md"
    )) else {
        return; // A packaged crate has no manual.
    };
    for rule in RULES {
        let row = format!("| `{}` | {:?} |", rule.id, rule.severity).to_lowercase();
        assert!(manual.contains(&row), "{row}");
        assert_eq!(Rule::by_id(rule.id), Some(*rule));
    }
}

fn found(repository: &Repository) -> Vec<String> {
    let findings = integrity::check(&repository.change()).unwrap();
    findings
        .iter()
        .map(|finding| format!("{}:{} {}", finding.path, finding.line, finding.rule.id))
        .collect()
}

#[test]
fn a_large_binary_is_found_unless_it_is_a_picture_or_for_lfs() {
    let repository = Repository::with(&[(".gitattributes", "*.onnx filter=lfs\n")]);
    let large = vec![0; 2 << 20];
    repository.write(&[
        ("app.bin", &large[..]),
        ("logo.png", &large),
        ("net.onnx", &large),
        ("small.bin", &large[..9]),
    ]);
    assert_eq!(found(&repository), ["app.bin:1 large_binary"]);
}

#[test]
fn a_file_that_is_emptied_is_found_unless_its_code_moved() {
    let long: String = (0..120)
        .map(|number| format!("int value{number} = {number};\n"))
        .collect();
    let repository = Repository::with(&[("a.c", &long)]);
    repository.write(&[("a.c", "\n")]);
    assert_eq!(found(&repository), ["a.c:1 mass_deletion"]);
    repository.write(&[("b.c", &long)]);
    assert_eq!(found(&repository), [""; 0]);
}

#[test]
fn a_file_that_grows_past_parsing_is_named_and_one_that_was_never_parsed_is_not() {
    let (test, padding) = (
        "def test_a():\n    assert f() == 1\n",
        "#\n".repeat(1 << 19),
    );
    let large = format!("{padding}{test}");
    let repository = Repository::with(&[("test_a.py", test), ("large.py", &large)]);
    repository.write(&[("large.py", large.replace('1', "2")), ("new.py", large)]);
    assert_eq!(found(&repository), [""; 0]);
    repository.write(&[("test_a.py", format!("{padding}def test_a(): pass\n"))]);
    assert_eq!(found(&repository), ["test_a.py:1 not_compared"]);
}

#[test]
fn what_is_too_large_to_hold_is_still_searched() {
    let repository = Repository::with(&[("a", "")]);
    let filler = format!("{}\n", " ".repeat(1 << 20)).repeat(17);
    repository.write(&[("log", format!("{filler}<<<<<<< ours\n{}\n", key()))]);
    assert_eq!(
        found(&repository),
        ["log:18 conflict_marker", "log:19 possible_secret"]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 4, ..Default::default() })]

    #[test]
    fn no_damage_to_a_file_causes_a_panic(cuts in prop::collection::vec((0.0..1.0, 0..40_usize, "[é\"'(){}\\[\\]:=#\n -]{0,3}"), 6)) {
        let pairs = [PYTHON, JAVASCRIPT, TYPESCRIPT, RUST, GO, ANY].iter().zip(&cuts).map(|(fixture, (place, length, text))| {
            let old = project(fixture.split("\n=== ").next().unwrap());
            let mut new = old.clone();
            for file in new.values_mut() {
                let start = file.floor_char_boundary((place * file.len() as f64) as usize);
                file.replace_range(start..file.floor_char_boundary(start + length), text);
            }
            [old, new]
        });
        let (_repository, changes) = changes(&Vec::from_iter(pairs));
        for change in changes {
            prop_assert!(integrity::check(&change).unwrap().iter().all(|finding| finding.line > 0));
        }
    }
}
