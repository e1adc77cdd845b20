//! Numbers for claims and rows that stay the same from one report to the next.

use std::collections::{HashMap, VecDeque};

use dr_scoring::name_key;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::evidence::Evidence;
use crate::stored::Stored;
use crate::table::Table;

/// Every number that was ever given. Number `n` is at index `n - 1`, and is never given to another.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ids {
    claims: Vec<Key>,
    rows: Vec<Key>,
}

impl Stored for Ids {
    const FILE: &str = "output/.dr-ids.json";
}

/// Digests of what it is about, and of what tells it from others about the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Key(u64, u32);

impl Key {
    fn new(subject: &[&str], details: &[&str]) -> Self {
        let digest = |parts: &[&str]| Sha256::digest(parts.join("\0"));
        let (subject, details) = (digest(subject), digest(details));
        Self(
            u64::from_be_bytes(std::array::from_fn(|at| subject[at])),
            u32::from_be_bytes(std::array::from_fn(|at| details[at])),
        )
    }
}

impl Ids {
    /// Replaces the running numbers of `tables` and `claims` with lasting ones.
    ///
    /// A claim is about one field of one entity, so it keeps its number when its value changes.
    pub(crate) fn renumber(&mut self, tables: &mut [Table], claims: &mut [Evidence]) {
        let of_claim = |it: &Evidence| {
            let (claim, value) = (&it.claim, it.value.to_string());
            let subject = [&*name_key(&claim.entity), &claim.field_name];
            Key::new(&subject, &[&it.file, &claim.source_url, &value])
        };
        let of_rows = tables.iter().flat_map(|table| {
            table.rows.iter().map(|row| {
                let source = row.sources.first().map_or("", String::as_str);
                let kind = row.conclusion.as_ref().map_or("", |_| "conclusion");
                Key::new(&[&name_key(&row.name), kind], &[&table.file, source])
            })
        });
        let row_ids = assign(&mut self.rows, &of_rows.collect::<Vec<_>>());
        let claim_ids = assign(
            &mut self.claims,
            &claims.iter().map(of_claim).collect::<Vec<_>>(),
        );

        for claim in claims {
            (claim.id, claim.row) = (claim_ids[claim.id - 1], row_ids[claim.row - 1]);
        }
        for row in tables.iter_mut().flat_map(|table| &mut table.rows) {
            row.id = row_ids[row.id - 1];
            let values = row.cells.values_mut().flat_map(|cell| &mut cell.values);
            (values.flat_map(|value| &mut value.claims)).for_each(|id| *id = claim_ids[*id - 1]);
        }
    }
}

/// The number of each of `keys`: that of an equal key, else a free one of its subject, else a new one.
fn assign(known: &mut Vec<Key>, keys: &[Key]) -> Vec<usize> {
    let (mut indices, mut is_taken) = (vec![None; keys.len()], vec![false; known.len()]);
    for view in [|key| key, |key: Key| Key(key.0, 0)] {
        let mut free = HashMap::<Key, VecDeque<usize>>::new();
        for index in (0..known.len()).filter(|&index| !is_taken[index]) {
            free.entry(view(known[index])).or_default().push_back(index);
        }
        for (key, index) in keys.iter().zip(&mut indices).filter(|it| it.1.is_none()) {
            *index = free.get_mut(&view(*key)).and_then(VecDeque::pop_front);
            if let Some(index) = *index {
                (known[index], is_taken[index]) = (*key, true);
            }
        }
    }
    let number = |(key, index): (&Key, Option<usize>)| match index {
        Some(index) => index + 1,
        None => {
            known.push(*key);
            known.len()
        }
    };
    keys.iter().zip(indices).map(number).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn keys() -> impl Strategy<Value = Vec<Key>> {
        let keys = prop::collection::hash_set((0..4_u64, 0..3_u32), 0..10);
        keys.prop_map(|keys| keys.into_iter().map(|(a, b)| Key(a, b)).collect())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn a_number_stays_with_its_subject(first in keys(), second in keys()) {
            let mut known = Vec::new();
            let (before, after) = (assign(&mut known, &first), assign(&mut known, &second));
            prop_assert_eq!(after.iter().collect::<HashSet<_>>().len(), second.len());
            for (old, old_number) in first.iter().zip(&before) {
                for (new, new_number) in second.iter().zip(&after) {
                    prop_assert!(old != new || old_number == new_number);
                    prop_assert!(old.0 == new.0 || old_number != new_number);
                }
            }
        }
    }
}
