use dr_scoring::{Existing, Failure, Removal, Revision, Sidecar, mark_revised, revise, stamp};

use crate::*;

fn plan(old: &[&str], new: &[&str], removed: &[&str]) -> Result<Revision, Failure> {
    let existing = (old.iter().enumerate())
        .map(|(at, name)| Existing::new(Some((*name).into()), Some(format!("T{at}"))));
    let removals = removed.iter().map(|name| Removal::new(*name, ""));
    let entries = new
        .iter()
        .map(|name| json!({"name": name, "task_id": "new"}))
        .collect();
    revise(existing, entries, &removals.collect::<Vec<_>>())
}

#[test]
fn an_entry_replaces_those_of_its_name_and_keeps_their_task() {
    let revision = plan(
        &["Toll", "Mill", "Iron", "mill "],
        &["MILL", "Rope"],
        &["Iron", "Ghost", "Mill"],
    )
    .unwrap();
    assert_eq!(
        json!(revision),
        json!({
            "replaced": [{"index": 1, "entry": {"name": "MILL", "task_id": "T1"}}],
            "removed": [2, 3],
            "appended": [{"name": "Rope", "task_id": "new"}],
            "unknown_removals": ["Ghost"],
        })
    );
}

#[test]
fn removing_over_half_fails_but_merging_duplicates_does_not() {
    assert!(plan(&["a", "b", "c", "d"], &[], &["a", "b", "a"]).is_ok());
    assert!(matches!(
        plan(&["a", "b", "c"], &[], &["a", "b"]),
        Err(Failure::RemovesTooMany {
            removed: 2,
            total: 3,
            ..
        })
    ));
    assert_eq!(
        plan(&["a", "a", "a", "a"], &["a"], &[]).unwrap().removed,
        [1, 2, 3]
    );
    assert!(plan(&[], &[], &["a"]).unwrap().is_empty());
}

#[test]
fn only_a_changed_claim_is_judged_again() {
    for old in [entry("Mill"), stamped(entry("Mill"))] {
        let ours = Value::from(judge(&claim_of(&old), "confirmed", json!({})));
        let theirs = verdict(&claim_of(&old), "refuted", json!({"task_id": "P1.01"}));
        for record in [ours, theirs] {
            let sidecar = Sidecar::from_values([record]);
            let is_pending = |changes| {
                let mut new = with(entry("Mill"), changes);
                stamp(&mut new, "P1.09", ground);
                let mut new = revise([Existing::of(&old)], vec![new], &[])
                    .unwrap()
                    .replaced
                    .remove(0)
                    .entry;
                mark_revised(&mut new, &old);
                sidecar.record_for(&claim_of(&new)).is_none()
            };
            assert!(!is_pending(json!({"town": "Ely"})), "{old}");
            assert!(is_pending(json!({"opened": 1933})), "{old}");
        }
    }
}
