use std::fmt;

use serde::{Deserialize, Serialize};

/// A file, and perhaps a line of it. As text and in JSON it is `path` or `path:line`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub struct Location {
    /// The path from the project's root.
    pub path: String,
    /// The line, from 1.
    pub line: Option<usize>,
}

impl Location {
    /// This line of this file.
    pub fn new(path: impl Into<String>, line: Option<usize>) -> Self {
        Self {
            path: path.into(),
            line: line.filter(|&line| line > 0),
        }
    }
}

impl From<&str> for Location {
    /// Also reads `path:line:column`, `path:first-last` and `path#Lline`, and drops a leading `./`.
    fn from(text: &str) -> Self {
        let (mut path, mut line) = (text.trim(), None);
        for _ in ["column", "line"] {
            if let Some((rest, number)) = split_number(path) {
                (path, line) = (rest, Some(number));
            }
        }
        Self::new(path.trim_start_matches("./"), line)
    }
}

fn split_number(text: &str) -> Option<(&str, usize)> {
    let (rest, place) = text.rsplit_once([':', '#'])?;
    let is_place = |c: char| c.is_ascii_digit() || "L-–,".contains(c);
    let first = place
        .trim_start_matches('L')
        .split(['-', '–', ','])
        .next()?;
    let number = first.parse().ok().filter(|_| place.chars().all(is_place))?;
    Some((rest, number))
}

impl From<String> for Location {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<Location> for String {
    fn from(location: Location) -> Self {
        location.to_string()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_cite_a_line_reads_the_same() {
        for text in ["a/b.rs:7", " ./a/b.rs:7:12", "a/b.rs:7-9", "a/b.rs#L7-L9"] {
            assert_eq!(Location::from(text), Location::new("a/b.rs", Some(7)));
        }
        for (text, path) in [("a:b.rs", "a:b.rs"), ("a.rs:0", "a.rs"), ("c#", "c#")] {
            assert_eq!(Location::from(text), Location::new(path, None));
        }
    }
}
