//! What a line begins with.

/// The width of the white space before a line's text. A tab counts four.
pub fn indent(line: &str) -> usize {
    let spaces = line.chars().take_while(|c| c.is_whitespace());
    spaces.map(|c| if c == '\t' { 4 } else { 1 }).sum()
}

/// The level and title of a `#` heading.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start();
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    if !(1..=6).contains(&level) || title.starts_with(|c: char| !c.is_whitespace()) {
        return None;
    }
    // Closing marks need a space before them, so `# C#` keeps its own.
    let open = title.trim_end().trim_end_matches('#');
    let is_closed = open.ends_with(char::is_whitespace);
    Some((level, if is_closed { open } else { title }.trim()))
}

/// What follows a list item's marker.
///
/// Besides CommonMark's markers it takes those that word processors put in (`•`, `–`, `—`), and a
/// checkbox with no space before it.
pub fn bullet(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let rest = line
        .strip_prefix(['-', '*', '+', '•', '–', '—'])
        .or_else(|| {
            let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
            rest.strip_prefix(['.', ')'])
                .filter(|_| rest.len() < line.len())
        })?;
    (rest.starts_with(char::is_whitespace) || rest.starts_with('[')).then(|| rest.trim_start())
}

/// A leading `[x]` that is no link: its mark, or its first space if it has none, and what follows.
///
/// The mark may be any text, so check that it is one that you know.
pub fn checkbox(item: &str) -> Option<(&str, &str)> {
    let (inside, rest) = item.strip_prefix('[')?.split_once(']')?;
    let mark = match inside.trim() {
        "" => &inside[..inside.chars().next().map_or(0, char::len_utf8)],
        mark => mark,
    };
    (!rest.starts_with('(')).then_some((mark, rest))
}

/// How many lines at the start of `text` are YAML front matter, with its two rules.
pub fn front_matter_lines(text: &str) -> usize {
    let mut lines = text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim_end);
    // A document that merely opens with a rule has no `key:` on its second line.
    let is_key = |line: &str| {
        let key = line.split_once(':').map(|(key, _)| key);
        key.is_some_and(|key| key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)))
    };
    if lines.next() != Some("---") || !lines.next().is_some_and(is_key) {
        return 0;
    }
    lines.position(|line| line == "---").map_or(0, |at| at + 3)
}
