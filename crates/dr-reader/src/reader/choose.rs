//! Which documents a task is about.

/// The documents that a task names.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Named {
    These(Vec<String>),
    /// It names this path under `sources/`, and no document is there.
    Missing(String),
    Nothing,
}

const ALL: [&str; 3] = ["all", "each", "every"];
const DOCUMENTS: [&str; 3] = ["document", "file", "source"];

/// Looks in `task` for file names, paths, folders, `*` patterns, and "every document".
pub(super) fn named(task: &str, documents: &[String]) -> Named {
    // Longer names go first and are struck out, so that `old notes.md` does not name `notes.md`.
    let mut by_length: Vec<_> = documents.iter().collect();
    by_length.sort_by_key(|url| std::cmp::Reverse(url.len()));
    let mut rest = task.to_lowercase();
    let mut chosen = Vec::new();
    for spelling in [path, path_in_sources, file_name] {
        for url in &by_length {
            if strike(&mut rest, &spelling(url).to_lowercase()) {
                chosen.push(*url);
            }
        }
    }

    let words: Vec<_> = (rest.split(|c: char| c.is_whitespace() || "`\"'()[]<>,;".contains(c)))
        .map(|word| word.trim_end_matches(['.', ':', '!', '?']))
        .map(|word| word.trim_start_matches("file:").trim_start_matches("./"))
        .collect();
    let paths = words.iter().filter(|word| word.starts_with("sources/"));
    for wanted in paths.filter(|word| **word != "sources/") {
        let before = chosen.len();
        chosen.extend(
            documents
                .iter()
                .filter(|url| covers(wanted, &path(url).to_lowercase())),
        );
        if chosen.len() == before {
            return Named::Missing((*wanted).to_owned());
        }
    }
    if chosen.is_empty() && asks_for_all(&words) {
        chosen.extend(documents);
    }
    let mut chosen: Vec<_> = chosen.into_iter().cloned().collect();
    chosen.sort();
    chosen.dedup();
    match chosen.is_empty() {
        true => Named::Nothing,
        false => Named::These(chosen),
    }
}

fn path(url: &str) -> &str {
    url.strip_prefix("file:").unwrap_or(url)
}

/// A name without an extension may be an ordinary word, so it counts only in a full path.
fn path_in_sources(url: &str) -> &str {
    (path(url)
        .strip_prefix("sources/")
        .filter(|name| name.contains('.')))
    .unwrap_or(path(url))
}

fn file_name(url: &str) -> &str {
    (url.rsplit('/').next().filter(|name| name.contains('.'))).unwrap_or(path(url))
}

/// Blanks each place where `name` stands on its own in `text`, and says whether there was one.
fn strike(text: &mut String, name: &str) -> bool {
    let in_name = |c: char| c.is_alphanumeric() || "-_/".contains(c);
    let stands_alone = |&at: &usize| {
        let before = text[..at].trim_end_matches("./").trim_end_matches('.');
        let after = text[at + name.len()..].trim_start_matches('.');
        !before.ends_with(in_name) && !after.starts_with(in_name)
    };
    let places = text.match_indices(name).map(|(at, _)| at);
    let places: Vec<_> = places.filter(stands_alone).collect();
    for &at in &places {
        text.replace_range(at..at + name.len(), &" ".repeat(name.len()));
    }
    !places.is_empty()
}

/// Whether `wanted` is the file's folder, its path without the extension, or a pattern for it.
fn covers(wanted: &str, path: &str) -> bool {
    let Some((start, pattern)) = wanted.split_once('*') else {
        let rest = path.strip_prefix(wanted.trim_end_matches('/'));
        return rest.is_some_and(|rest| rest.starts_with('/') || rest.rfind('.') == Some(0));
    };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let rest = path
        .strip_prefix(start)
        .and_then(|rest| rest.strip_suffix(end));
    let mut parts = middle.split('*').map(|part| part.trim_matches('/'));
    rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

/// "each document", "all of the files", or "every report in sources/".
fn asks_for_all(words: &[&str]) -> bool {
    let is_documents = |word: &&str| DOCUMENTS.contains(&word.trim_end_matches('s'));
    let mut after_all = (0..words.len()).filter(|&at| ALL.contains(&words[at]));
    after_all.any(|at| {
        let rest = &words[at + 1..];
        let mut nouns = rest
            .iter()
            .filter(|word| !["of", "the", "local"].contains(word));
        nouns.next().is_some_and(is_documents) || rest.contains(&"sources/")
    })
}

#[cfg(test)]
mod tests {
    use super::{Named, named};

    fn check(task: &str) -> Named {
        let names = [
            "2024/q1.pdf",
            "2024/q2.pdf",
            "Notes.md",
            "my-notes.md",
            "old notes.md",
        ];
        named(task, &names.map(|name| format!("file:sources/{name}")))
    }

    #[test]
    fn a_task_names_documents_in_many_ways() {
        let cases: [(&str, &[&str]); 9] = [
            ("Read sources/Notes.md. Output: data/a.json", &["Notes.md"]),
            ("Read `./sources/my-notes.md`", &["my-notes.md"]),
            ("Read file:sources/old notes.md", &["old notes.md"]),
            ("Read old notes.md", &["old notes.md"]),
            ("Compare q1.pdf and notes.md.", &["2024/q1.pdf", "Notes.md"]),
            ("Read sources/2024/", &["2024/q1.pdf", "2024/q2.pdf"]),
            ("Read sources/**/*2.pdf", &["2024/q2.pdf"]),
            ("Read sources/my-notes", &["my-notes.md"]),
            (
                "Fill all the fields from each source: q2.pdf",
                &["2024/q2.pdf"],
            ),
        ];
        for (task, names) in cases {
            let urls = names.iter().map(|name| format!("file:sources/{name}"));
            assert_eq!(check(task), Named::These(urls.collect()), "{task}");
        }
        for task in ["Read all of the documents", "Read every report in sources/"] {
            assert!(
                matches!(check(task), Named::These(all) if all.len() == 5),
                "{task}"
            );
        }
    }

    #[test]
    fn no_document_stands_in_for_a_missing_one() {
        let missing = Named::Missing("sources/2023/q1.pdf".into());
        assert_eq!(check("Read sources/2023/q1.pdf."), missing);
        assert_eq!(check("Find all prices, in notes.md.bak"), Named::Nothing);
    }
}
