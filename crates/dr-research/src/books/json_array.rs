//! Editing the items of a JSON array while the others keep their bytes.

use std::borrow::Cow;

use serde_json::Value;
use serde_json::value::RawValue;

pub(crate) struct JsonArray<'a> {
    /// Up to the first item.
    head: Cow<'a, str>,
    items: Vec<Item<'a>>,
    /// From the end of the last item.
    tail: Cow<'a, str>,
    /// The line end and indent that stand before a new item.
    margin: String,
}

struct Item<'a> {
    /// The comma and space before it, as the file had them.
    gap: Option<&'a str>,
    text: Cow<'a, str>,
}

impl<'a> JsonArray<'a> {
    /// Blank text is an array with no items.
    pub(crate) fn parse(text: &'a str, newline: &str) -> serde_json::Result<Self> {
        let raw: Vec<&RawValue> = match text.trim() {
            "" => Vec::new(),
            _ => serde_json::from_str(text)?,
        };
        let mut array = Self {
            head: format!("[{newline}  ").into(),
            items: Vec::with_capacity(raw.len()),
            tail: format!("{newline}]{newline}").into(),
            margin: format!("{newline}  "),
        };
        let mut end = 0;
        for item in raw.into_iter().map(RawValue::get) {
            // The item is a slice of `text`.
            let start = item.as_ptr().addr() - text.as_ptr().addr();
            let gap = if array.items.is_empty() {
                let head = &text[..start];
                if let Some((_, indent)) = head
                    .rsplit_once('\n')
                    .filter(|(_, rest)| !rest.contains('['))
                {
                    array.margin = format!("{newline}{indent}");
                }
                array.head = head.into();
                None
            } else {
                Some(&text[end..start])
            };
            array.items.push(Item {
                gap,
                text: item.into(),
            });
            end = start + item.len();
            array.tail = text[end..].into();
        }
        Ok(array)
    }

    pub(crate) fn values(&self) -> serde_json::Result<Vec<Value>> {
        self.items
            .iter()
            .map(|item| serde_json::from_str(&item.text))
            .collect()
    }

    pub(crate) fn push(&mut self, value: &Value) {
        let text = self.render(value);
        self.items.push(Item { gap: None, text });
    }

    pub(crate) fn replace(&mut self, index: usize, value: &Value) {
        let text = self.render(value);
        if let Some(item) = self.items.get_mut(index) {
            item.text = text;
        }
    }

    pub(crate) fn remove_where(&mut self, mut is_removed: impl FnMut(usize) -> bool) {
        let mut indices = 0..;
        self.items
            .retain(|_| !indices.next().is_some_and(&mut is_removed));
    }

    pub(crate) fn into_text(self) -> String {
        if self.items.is_empty() {
            return format!("{}{}", self.head.trim_end(), self.tail.trim_start());
        }
        let new_gap = format!(",{}", self.margin);
        let mut text = self.head.into_owned();
        for (index, item) in self.items.iter().enumerate() {
            if index > 0 {
                text += item.gap.unwrap_or(&new_gap);
            }
            text += &item.text;
        }
        text + &self.tail
    }

    /// A line end inside a JSON string is escaped, so every real one is layout.
    fn render(&self, value: &Value) -> Cow<'a, str> {
        format!("{value:#}").replace('\n', &self.margin).into()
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
        let mut array = JsonArray::parse(old, "\r\n").unwrap();
        array.push(&json!({"n": "a\nb"}));
        array.remove_where(|index| index == 2);
        assert_eq!(
            array.into_text(),
            "[\r\n\t{\"n\":1.10},\r\n\t{\"n\": 1e3},\r\n\t{\r\n\t  \"n\": \"a\\nb\"\r\n\t}\r\n]"
        );
    }

    #[test]
    fn anything_but_an_array_is_refused() {
        for text in ["{}", "[1,", "[1] x", "null"] {
            assert!(JsonArray::parse(text, "\n").is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn edits_agree_with_those_of_a_vec(
            old in prop::collection::vec(".*", 0..5),
            new in prop::collection::vec(".*", 0..3),
            removed in 0..6_usize,
            pretty: bool,
        ) {
            let mut expected: Vec<_> = old.iter().map(|text| json!({"text": text})).collect();
            let whole = json!(expected);
            let text = if pretty { format!("{whole:#}") } else { whole.to_string() };
            let mut array = JsonArray::parse(&text, "\n").unwrap();
            array.remove_where(|index| index == removed);
            if removed < expected.len() {
                expected.remove(removed);
            }
            for text in new {
                array.push(&json!([text]));
                expected.push(json!([text]));
            }
            prop_assert_eq!(serde_json::from_str::<Vec<Value>>(&array.into_text()).unwrap(), expected);
        }
    }
}
