//! Editing the items of a JSON array while the others keep their bytes.
//!
//! A data file may be half of all the memory there is, so the text is changed in place.

use std::collections::BTreeMap;
use std::iter::once;
use std::ops::Range;
use std::string::FromUtf8Error;

use serde_json::Value;
use serde_json::value::RawValue;

use super::scan::{span_in, spans};

/// Bytes of the old text or, counting on from its end, of what was added.
type Piece = Range<usize>;

/// Adds, replaces and removes the items of a JSON array, and keeps every other byte.
///
/// ```
/// let mut array = dr_store::json_array::ArrayEditor::parse("[1.10,  2]".into(), "\n")?;
/// array.replace(1, &3.into());
/// assert_eq!(array.into_text()?, "[1.10,  3]");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct ArrayEditor {
    old: String,
    added: String,
    /// Up to the first item.
    head: Piece,
    items: Vec<Item>,
    /// From the end of the last item.
    tail: Piece,
    /// The line end and indent that stand before a new item.
    margin: String,
    /// A comma and that margin.
    new_gap: Piece,
}

#[derive(Debug, Clone)]
struct Item {
    /// The comma and space before it. Empty for one that was first.
    gap: Piece,
    text: Piece,
}

impl ArrayEditor {
    /// Takes the text of an array, or blank text. New lines will end in `newline`.
    pub fn parse(old: String, newline: &str) -> serde_json::Result<Self> {
        let spans = spans(&old)?;
        let head = 0..spans.first().map_or(0, |first| first.start);
        let tail = spans.last().map_or(0..0, |last| last.end..old.len());
        let own_line = old[head.clone()].rsplit_once('\n');
        let indent = own_line.filter(|(_, rest)| !rest.contains('['));
        let margin = format!("{newline}{}", indent.map_or("  ", |(_, indent)| indent));
        let mut end = head.end;
        let items = spans.into_iter().map(|text| Item {
            gap: std::mem::replace(&mut end, text.end)..text.start,
            text,
        });
        let mut array = Self {
            items: items.collect(),
            added: String::new(),
            new_gap: 0..0,
            old,
            head,
            tail,
            margin,
        };
        array.new_gap = array.add(&format!(",{}", array.margin));
        if array.items.is_empty() {
            array.head = array.add(&format!("[{}", array.margin));
            array.tail = array.add(&format!("{newline}]{newline}"));
        }
        Ok(array)
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The text of the item at `index`, which is empty if there is none.
    pub fn item(&self, index: usize) -> &str {
        let item = self.items.get(index);
        item.map_or("", |item| self.text(&item.text))
    }

    /// The item at `index`.
    pub fn value(&self, index: usize) -> serde_json::Result<Value> {
        dr_text::parse_json(self.item(index))
    }

    /// Sets one field of the object at `index`, and keeps the bytes of its others.
    pub fn set_field(&mut self, index: usize, key: &str, value: &Value) -> serde_json::Result<()> {
        let old = self.item(index);
        let fields: BTreeMap<String, &RawValue> = dr_text::parse_json(old)?;
        let mut new = old.to_owned();
        match fields.get(key) {
            Some(field) => new.replace_range(span_in(old, field), &value.to_string()),
            None => {
                let end = old.len() - '}'.len_utf8();
                let comma = if fields.is_empty() { "" } else { ", " };
                let field = format!("{comma}{}: {value}", Value::from(key));
                new.insert_str(old[..end].trim_end().len(), &field);
            }
        }
        self.items[index].text = self.add(&new);
        Ok(())
    }

    /// Adds an item at the end, indented like the first.
    pub fn push(&mut self, value: &Value) {
        let text = self.render(value);
        self.items.push(Item { gap: 0..0, text });
    }

    /// Puts `value` in place of the item at `index`, if there is one.
    pub fn replace(&mut self, index: usize, value: &Value) {
        let text = self.render(value);
        if let Some(item) = self.items.get_mut(index) {
            item.text = text;
        }
    }

    /// Removes the items at `indices`, which must ascend.
    pub fn remove(&mut self, indices: &[usize]) {
        let mut all = 0..;
        self.items.retain(|_| {
            all.next()
                .is_none_or(|at| indices.binary_search(&at).is_err())
        });
    }

    /// The edited text.
    pub fn into_text(self) -> Result<String, FromUtf8Error> {
        if self.items.is_empty() {
            let (head, tail) = (self.text(&self.head), self.text(&self.tail));
            return Ok([head.trim_end(), tail.trim_start()].concat());
        }
        let moves = self.moves();
        let (old_length, mut bytes) = (self.old.len(), self.old.into_bytes());
        let length = moves.last().map_or(0, |(from, to)| to + from.len());
        bytes.reserve_exact(length.saturating_sub(old_length));
        bytes.resize(length.max(old_length), 0);

        // Old pieces keep their order, so in these directions none lands on one yet to move.
        let (old, added): (Vec<_>, _) = moves.into_iter().partition(|it| it.0.start < old_length);
        let leftward = old.iter().filter(|(from, to)| *to < from.start);
        let rightward = old.iter().rev().filter(|(from, to)| *to > from.start);
        for (from, to) in leftward.chain(rightward) {
            bytes.copy_within(from.clone(), *to);
        }
        for (from, to) in added {
            let text = &self.added.as_bytes()[from.start - old_length..from.end - old_length];
            bytes[to..to + text.len()].copy_from_slice(text);
        }
        bytes.truncate(length);
        String::from_utf8(bytes)
    }

    /// Each stretch of the result, and where it is to start.
    fn moves(&self) -> Vec<(Piece, usize)> {
        let items = self.items.iter().enumerate().flat_map(|(index, item)| {
            let gap = Some(&item.gap).filter(|gap| !gap.is_empty());
            let gap = (index > 0).then(|| gap.unwrap_or(&self.new_gap));
            gap.into_iter().chain([&item.text])
        });
        let (mut moves, mut length) = (Vec::<(Piece, _)>::new(), 0);
        for piece in once(&self.head).chain(items).chain([&self.tail]) {
            match moves.last_mut() {
                Some((last, _)) if last.end == piece.start && last.end != self.old.len() => {
                    last.end = piece.end;
                }
                _ => moves.push((piece.clone(), length)),
            }
            length += piece.len();
        }
        moves
    }

    fn text(&self, piece: &Piece) -> &str {
        match piece.start.checked_sub(self.old.len()) {
            Some(start) => &self.added[start..start + piece.len()],
            None => &self.old[piece.clone()],
        }
    }

    fn add(&mut self, text: &str) -> Piece {
        let start = self.old.len() + self.added.len();
        self.added += text;
        start..start + text.len()
    }

    /// A line end inside a JSON string is escaped, so every real one is layout.
    fn render(&mut self, value: &Value) -> Piece {
        self.add(&format!("{value:#}").replace('\n', &self.margin))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    #[test]
    fn old_items_keep_their_bytes_and_new_ones_take_their_indent() {
        let old = "[\r\n\t{\"n\":1.10},\r\n\t{\"n\": 1e3}  , 3\r\n]";
        let mut array = ArrayEditor::parse(old.into(), "\r\n").unwrap();
        array.push(&json!({"n": "a\nb"}));
        array.remove(&[2]);
        assert_eq!(
            array.into_text().unwrap(),
            "[\r\n\t{\"n\":1.10},\r\n\t{\"n\": 1e3},\r\n\t{\r\n\t  \"n\": \"a\\nb\"\r\n\t}\r\n]"
        );
    }

    #[test]
    fn a_field_is_set_among_the_others_as_they_were_typed() {
        let mut array = ArrayEditor::parse(r#"[{"a":1.10, "b": {} }, {}]"#.into(), "\n").unwrap();
        array.set_field(0, "b", &json!(2)).unwrap();
        array.set_field(0, "c", &json!(3)).unwrap();
        array.set_field(1, "d", &json!(4)).unwrap();
        assert!(array.set_field(2, "e", &json!(5)).is_err());
        let expected = r#"[{"a":1.10, "b": 2, "c": 3 }, {"d": 4}]"#;
        assert_eq!(array.into_text().unwrap(), expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn edits_agree_with_those_of_a_vec(
            old in prop::collection::vec(".*", 0..8),
            edits in prop::collection::vec((0..3, 0..8_usize, ".*"), 0..8),
            pretty: bool,
        ) {
            let mut expected: Vec<_> = old.iter().map(|text| json!({"text": text})).collect();
            let whole = json!(expected);
            let text = if pretty { format!("{whole:#}") } else { whole.to_string() };
            let mut array = ArrayEditor::parse(text, "\n").unwrap();
            for (kind, index, text) in edits {
                let value = json!([text]);
                match kind {
                    0 if index < expected.len() => {
                        array.remove(&[index]);
                        expected.remove(index);
                    }
                    1 if index < expected.len() => {
                        array.replace(index, &value);
                        expected[index] = value;
                    }
                    _ => {
                        array.push(&value);
                        expected.push(value);
                    }
                }
            }
            let values: Vec<_> = (0..array.len()).map(|index| array.value(index).unwrap()).collect();
            prop_assert_eq!(&values, &expected);
            prop_assert_eq!(serde_json::from_str::<Vec<Value>>(&array.into_text().unwrap()).unwrap(), expected);
        }
    }
}
