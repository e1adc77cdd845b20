//! A count of a YAML text's items and values that is far faster than parsing it.
//!
//! It lets a file that is over a limit be refused at once. In doubt it counts less, and the parser
//! has the last word.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Excess {
    /// In one list.
    Items,
    /// In the whole text: keys, scalars, lists and mappings.
    Values,
}

/// The first line on which `text` goes over a limit.
pub(super) fn first_excess(
    text: &str,
    most_items: usize,
    most_values: usize,
) -> Option<(usize, Excess)> {
    let mut census = Census::default();
    (1..).zip(text.split('\n')).find_map(|(number, line)| {
        census.read(line.as_bytes());
        if census.longest > most_items {
            return Some((number, Excess::Items));
        }
        (census.values > most_values).then_some((number, Excess::Values))
    })
}

/// Deeper than any text that the parser accepts. Nothing is counted from there on.
const DEEPEST: usize = 256;

#[derive(Default)]
struct Census {
    values: usize,
    longest: usize,
    /// The open block collections: each one's column and, for a list, its items so far.
    blocks: Vec<(usize, Option<usize>)>,
    /// The open flow collections: for a list, its commas so far.
    flows: Vec<Option<usize>>,
    /// The scalar that the last line ended in, which the next may continue.
    scalar: Option<Scalar>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scalar {
    Quoted(u8),
    /// Plain, literal or folded: it goes on while lines are indented past its collection.
    Bare,
}

impl Census {
    fn read(&mut self, line: &[u8]) {
        let Some(mut at) = line.iter().position(|&byte| !is_blank(byte)) else {
            return;
        };
        if self.scalar == Some(Scalar::Bare) && self.flows.is_empty() {
            if self.blocks.last().is_none_or(|&(column, _)| at > column) {
                return;
            }
            self.scalar = None;
        }
        if self.scalar.is_none() && [b"---", b"..."].iter().any(|mark| line.starts_with(*mark)) {
            return;
        }
        // Where the key begins, should a colon follow.
        let mut key = at;
        while let Some(&byte) = line.get(at) {
            if self.blocks.len() + self.flows.len() > DEEPEST {
                return;
            }
            let in_flow = !self.flows.is_empty();
            let ends_word = line.get(at + 1).is_none_or(|&next| is_blank(next));
            match (self.scalar, byte) {
                (Some(Scalar::Quoted(b'"')), b'\\') => at += 1,
                (Some(Scalar::Quoted(b'\'')), b'\'') if line.get(at + 1) == Some(&b'\'') => at += 1,
                (Some(Scalar::Quoted(quote)), _) if byte == quote => self.scalar = None,
                (Some(Scalar::Quoted(_)), _) | (_, b' ' | b'\t') => {}
                (_, b'#') if at == 0 || is_blank(line[at - 1]) => return,
                (scalar, b':') if ends_word || in_flow && scalar.is_none() => {
                    self.scalar = None;
                    self.enter_block(key, None);
                }
                (_, b',') if in_flow => self.comma(),
                (_, b']' | b'}') if in_flow => {
                    self.scalar = None;
                    self.flows.pop();
                }
                (Some(Scalar::Bare), _) => {}
                (None, b'[' | b'{') => {
                    self.value();
                    self.flows.push((byte == b'[').then_some(0));
                }
                (None, b'-' | b'?') if ends_word => {
                    self.enter_block(at, (byte == b'-').then_some(0));
                    key = at + 1 + line[at + 1..].iter().take_while(|&&b| is_blank(b)).count();
                }
                // An anchor, a tag or an alias, none of which is a value itself.
                (None, b'&' | b'!' | b'*') => {
                    let is_part = |byte: &&u8| !b" \t,[]{}".contains(byte);
                    at += line[at + 1..].iter().take_while(is_part).count();
                }
                (None, _) => {
                    self.value();
                    self.scalar = Some(match byte {
                        b'"' | b'\'' => Scalar::Quoted(byte),
                        _ => Scalar::Bare,
                    });
                }
            }
            at += 1;
        }
    }

    /// Notes an entry of the block mapping at `column`, or with `Some(0)` of the block list.
    fn enter_block(&mut self, column: usize, empty: Option<usize>) {
        if !self.flows.is_empty() {
            return;
        }
        // A list may stand in the same column as the key that it belongs to.
        let has_ended = |&mut (at, items): &mut (usize, Option<usize>)| {
            at > column || at == column && items.is_some() && empty.is_none()
        };
        while self.blocks.pop_if(has_ended).is_some() {}
        match self.blocks.last_mut() {
            Some((at, items)) if *at == column && items.is_some() == empty.is_some() => {}
            _ => {
                self.values += 1;
                self.blocks.push((column, empty));
            }
        }
        if let Some((_, Some(items))) = self.blocks.last_mut() {
            *items += 1;
            self.longest = self.longest.max(*items);
        }
    }

    /// Counts a value that begins here. In a flow list it is an item, or part of one.
    fn value(&mut self) {
        self.values += 1;
        if let Some(Some(commas)) = self.flows.last() {
            self.longest = self.longest.max(commas + 1);
        }
    }

    fn comma(&mut self) {
        self.scalar = None;
        if let Some(Some(commas)) = self.flows.last_mut() {
            *commas += 1;
        }
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::Value;

    use super::*;

    /// The longest list, and how many keys and values there are.
    fn measure(value: &Value) -> (usize, usize) {
        let (own, inner): (_, Vec<_>) = match value {
            Value::Array(items) => ((items.len(), 1), items.iter().collect()),
            Value::Object(map) => ((0, 1 + map.len()), map.values().collect()),
            _ => return (0, 1),
        };
        let sum = |a: (usize, usize), b: (usize, usize)| (a.0.max(b.0), a.1 + b.1);
        inner.into_iter().map(measure).fold(own, sum)
    }

    #[test]
    fn each_way_to_write_a_list_is_counted_exactly() {
        for text in [
            "- a\n- b\n- c",
            "---\ntasks:\n- name: it's [a], b\n  scope:\n  - x\n  - y\n- b\n- c\nallow:\n- d\n",
            "tasks: &all\n  - prompt: |\n      - a\n      - b, [c\n  # - no\n  - \"x\n    - y\"\n  - a\n    - b",
            "[{\"name\":\"a,\\\"b\"}, 'it''s, here', # no, no\n c d]",
            "- {id: a, scope: [b], tests: 'http://c'}\n- [a, b]\n- - c\n  - d",
        ] {
            let (items, values) = measure(&dr_store::parse_yaml(text).unwrap());
            let excess = |items, values| first_excess(text, items, values).map(|(_, kind)| kind);
            assert_eq!((items, excess(items, values)), (3, None), "{text}");
            assert_eq!(excess(items - 1, values), Some(Excess::Items), "{text}");
            assert_eq!(excess(items, values - 1), Some(Excess::Values), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, ..crate::seeded() })]

        #[test]
        fn it_never_counts_more_than_the_parser(
            text in r#"(- |- |\n|\n|\n  | |[a-z]: |[a-z]:\n|x|é|, |\[|\]|\{|\}|'|"|\\| # |\|\n  |>-\n |&a |\? ){0,12}"#,
        ) {
            first_excess(&text, 0, usize::MAX);
            if let Ok(value) = dr_store::parse_yaml(&text) {
                let (items, values) = measure(&value);
                prop_assert_eq!(first_excess(&text, items, values), None);
            }
        }
    }
}
