//! The four project files, read and edited through the public API.
#![cfg(test)]

mod architecture;
mod defaults;
mod infer;
mod properties;
mod roadmap;
mod roadmap_edits;
mod todo;

/// Runs every case, and reports all that differ.
#[track_caller]
fn check(cases: &[(&str, &str)], read: impl Fn(&str) -> String) {
    let wrong: Vec<_> = cases
        .iter()
        .map(|(input, expected)| (input, expected, read(input)))
        .filter(|(_, expected, found)| *expected != found)
        .map(|(input, expected, found)| {
            format!("{input:?}\n  expected {expected:?}\n     found {found:?}")
        })
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn joined(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(separator)
}
