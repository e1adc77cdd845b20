//! The YAML at the top of a Markdown file.

use std::ops::Range;

use dr_store::{Text, parse_yaml};
use serde_json::{Map, Value};

/// Each line with the offset at which it starts, whichever line ends the file has.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let end = if text.contains('\n') { '\n' } else { '\r' };
    text.split_inclusive(end).scan(0, |at, line| {
        Some((std::mem::replace(at, *at + line.len()), line))
    })
}

/// The bytes between the two `---` lines.
fn locate(text: &str) -> Result<Option<Range<usize>>, String> {
    let mut lines = lines(text).skip_while(|(_, line)| line.trim().is_empty());
    let Some((start, first)) = lines.next().filter(|(_, line)| line.trim_end() == "---") else {
        return Ok(None);
    };
    let last = lines.find(|(_, line)| matches!(line.trim_end(), "---" | "..."));
    let (end, _) = last.ok_or("its front matter is never closed; add a `---` line")?;
    Ok(Some(start + first.len()..end))
}

/// The fields of the front matter. A file with none has no fields.
pub(super) fn parse(text: &str) -> Result<Map<String, Value>, String> {
    let Some(range) = locate(text)? else {
        return Ok(Map::new());
    };
    // Blank lines stand in for what is above, so that an error gives the file's own line.
    let yaml = "\n".repeat(lines(&text[..range.start]).count()) + &text[range];
    let fields: Option<_> = parse_yaml(&yaml).map_err(|error| error.to_string())?;
    Ok(fields.unwrap_or_default())
}

/// `text` with `key` set to the mapping `fields`, and every other byte as it was.
pub(super) fn with_block(text: &Text, key: &str, fields: Value) -> Result<String, String> {
    let mut expected = parse(text)?;
    let newline = text.newline();
    let mut block = format!("{key}:{newline}");
    for (name, value) in fields.as_object().into_iter().flatten() {
        block += &format!("  {name}: {value}{newline}");
    }
    let mut edited = text.to_string();
    match locate(text)? {
        None => edited.insert_str(0, &format!("---{newline}{block}---{newline}")),
        Some(range) => {
            let old = block_of(&text[range.clone()], key);
            edited.replace_range(range.start + old.start..range.start + old.end, &block);
        }
    }
    expected.insert(key.to_owned(), fields);
    match parse(&edited) {
        Ok(found) if found == expected => Ok(edited),
        _ => Err(format!(
            "`{key}` cannot be set without disturbing the rest of the front matter; set it by hand"
        )),
    }
}

/// The lines of a top-level key, or else the empty range at the end.
fn block_of(yaml: &str, key: &str) -> Range<usize> {
    let opens = |line: &str| {
        line.split_once(':')
            .is_some_and(|(name, _)| name.trim_end().trim_matches(['"', '\'']) == key)
    };
    let mut lines = lines(yaml).skip_while(|(_, line)| !opens(line));
    let Some((start, first)) = lines.next() else {
        return yaml.len()..yaml.len();
    };
    let is_filler = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let inside =
        lines.take_while(|(_, line)| is_filler(line) || line.starts_with([' ', '\t', '}']));
    let (at, last) = inside
        .filter(|(_, line)| !is_filler(line))
        .last()
        .unwrap_or((start, first));
    start..at + last.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn set(text: &str) -> Result<String, String> {
        with_block(&Text::decode(text.into()).unwrap(), "k", json!({"n": 1}))
    }

    #[test]
    fn only_the_block_changes() {
        for (before, after) in [
            ("# T\n", "---\nk:\n  n: 1\n---\n# T\n"),
            (
                "---\r\na: 1 # c\r\n---\r\nk: x",
                "---\r\na: 1 # c\r\nk:\r\n  n: 1\r\n---\r\nk: x",
            ),
            (
                "---\nk:\n  n: 9\n\n  m: 2\n# c\nz: 1\n---\n",
                "---\nk:\n  n: 1\n# c\nz: 1\n---\n",
            ),
            ("---\n\"k\": {n: 9}\n---", "---\nk:\n  n: 1\n---"),
        ] {
            assert_eq!(set(before).as_deref(), Ok(after));
        }
        for refused in ["---\na: 1\n", "---\na: [\n---\n", "---\n{a: 1}\n---\n"] {
            assert!(set(refused).is_err(), "{refused}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn setting_twice_is_setting_once(text in "(---\n)?(---\n|k:|a: é\n|  n: 2\n|# c\n|\n){0,8}") {
            if let Ok(once) = set(&text) {
                prop_assert_eq!(set(&once), Ok(once));
            }
        }
    }
}
