//! Replacing entries of a data file, so that no correction and no earlier value is lost.

use std::collections::HashMap;

use dr_roadmap::TaskId;
use dr_scoring::{
    Existing, FieldCorrection, Identity, Removal, carry_over, entry_name, entry_urls, is_corrected,
    keep_unchanged, mark_revised, name_key,
};
use dr_store::EditError;
use dr_store::json_array::ArrayEditor;
use serde_json::Value;

use crate::long_integers;

fn entry_at(array: &ArrayEditor, index: usize) -> Result<Value, EditError> {
    Ok(dr_text::parse_json(&long_integers::as_strings(
        array.item(index),
    ))?)
}

/// The entries that are `wanted`, with their places.
fn entries_where(
    array: &ArrayEditor,
    wanted: impl Fn(&Value) -> bool,
) -> Result<Vec<(usize, Value)>, EditError> {
    let all = (0..array.len()).map(|index| Ok((index, entry_at(array, index)?)));
    all.filter(|it| it.as_ref().map_or(true, |(_, entry)| wanted(entry)))
        .collect()
}

/// The share that is removed was judged with the task, and is not judged again.
pub(super) fn revise(
    array: &mut ArrayEditor,
    entries: &[Value],
    removals: &[Removal],
    unseen: &[String],
    at: Option<&str>,
) -> Result<(), EditError> {
    let mut damage = Ok(());
    let existing = (0..array.len()).map_while(|index| {
        let value = entry_at(array, index).map_err(|error| damage = Err(error));
        let mut old = Existing::of(&value.ok()?);
        let is_unseen = old.task_id.as_ref().is_some_and(|id| unseen.contains(id));
        old.name.take_if(|_| is_unseen);
        Some(old)
    });
    let revision = dr_scoring::revise_anyway(existing, entries.to_vec(), removals);
    damage?;
    let mut removed = Vec::new();
    for mut new in revision.replaced {
        let old = entry_at(array, new.index)?;
        carry_over(&mut new.entry, &old, at);
        for &index in &new.absorbed {
            carry_over(&mut new.entry, &entry_at(array, index)?, None);
        }
        mark_revised(&mut new.entry, &old);
        array.replace(new.index, &new.entry);
        removed.extend(new.absorbed);
    }
    for index in revision.removed {
        removed.extend((!is_corrected(&entry_at(array, index)?)).then_some(index));
    }
    removed.sort_unstable();
    removed.dedup();
    array.remove(&removed);
    revision.appended.iter().for_each(|entry| array.push(entry));
    Ok(())
}

/// A task's new entries, each with the old one that it takes the place of, and the old ones left over.
struct Pairs {
    new: Vec<(Value, Option<(usize, Value)>)>,
    /// By the key of their name.
    left: HashMap<Option<String>, Vec<(usize, Value)>>,
}

impl Pairs {
    fn of(array: &ArrayEditor, task: &TaskId, entries: &[Value]) -> Result<Self, EditError> {
        let key = |entry: &Value| entry_name(entry).map(name_key);
        let mut own = HashMap::<_, Vec<_>>::new();
        for (index, entry) in entries_where(array, |it| it["task_id"] == task.as_str())? {
            own.entry(key(&entry)).or_default().push((index, entry));
        }
        let mut take = |entry: &Value, is_strict: bool| {
            let (namesakes, identity) = (own.get_mut(&key(entry))?, Identity::of(entry));
            let fits = |(_, old): &(usize, Value)| match is_strict {
                true => !Identity::of(old).differs_from(&identity),
                // The source may now give another site or place for the only one of this name.
                false => namesakes.len() == 1,
            };
            let found = namesakes.iter().position(fits)?;
            Some(namesakes.remove(found))
        };
        let mut new: Vec<_> = entries
            .iter()
            .map(|it| (it.clone(), take(it, true)))
            .collect();
        for (entry, old) in new.iter_mut().filter(|(_, old)| old.is_none()) {
            *old = take(entry, false);
        }
        Ok(Self { new, left: own })
    }
}

/// The task's entries give way to these, but for what a person has corrected.
pub(super) fn redo(
    array: &mut ArrayEditor,
    task: &TaskId,
    entries: &[Value],
) -> Result<(), EditError> {
    let Pairs { mut new, left } = Pairs::of(array, task, entries)?;
    let mut removed: Vec<_> = left
        .values()
        .flatten()
        .filter(|(_, it)| !is_corrected(it))
        .map(|it| it.0)
        .collect();
    for (entry, old) in &mut new {
        if let Some((index, old)) = old {
            carry_over(entry, old, None);
            removed.push(*index);
        }
    }
    removed.sort_unstable();
    array.remove(&removed);
    new.iter().for_each(|(entry, _)| array.push(entry));
    Ok(())
}

/// An entry that the task does not give again stays, unless it is a duplicate of one that it does.
pub(super) fn rerun(
    array: &mut ArrayEditor,
    task: &TaskId,
    entries: &[Value],
    at: &str,
    changed_sources: Option<&[String]>,
) -> Result<(), EditError> {
    let Pairs { mut new, mut left } = Pairs::of(array, task, entries)?;
    // A task's only entry may take its name from a title that has changed with the source.
    if let (Some(changed), [(_, old @ None)]) = (changed_sources, &mut new[..])
        && left.values().flatten().count() == 1
    {
        let is_stale = |(_, it): &mut (usize, Value)| {
            entry_urls(it).any(|url| changed.iter().any(|it| it == url))
        };
        *old = left.values_mut().find_map(|it| it.pop_if(is_stale));
    }
    let (mut removed, mut appended) = (Vec::new(), Vec::new());
    for (mut entry, old) in new {
        let Some((index, old)) = old else {
            appended.push(entry);
            continue;
        };
        if let Some(changed) = changed_sources {
            keep_unchanged(&mut entry, &old, |url| changed.iter().all(|it| it != url));
        }
        carry_over(&mut entry, &old, Some(at));
        let (name, identity) = (entry_name(&old).map(name_key), Identity::of(&old));
        let is_duplicate = |(_, other): &mut (usize, Value)| {
            changed_sources.is_none()
                && name.is_some()
                && !Identity::of(other).differs_from(&identity)
        };
        let duplicates = left
            .get_mut(&name)
            .map(|it| it.extract_if(.., is_duplicate));
        for (index, duplicate) in duplicates.into_iter().flatten() {
            carry_over(&mut entry, &duplicate, Some(at));
            removed.push(index);
        }
        mark_revised(&mut entry, &old);
        array.replace(index, &entry);
    }
    removed.sort_unstable();
    array.remove(&removed);
    appended.iter().for_each(|entry| array.push(entry));
    Ok(())
}

pub(super) fn correct(
    array: &mut ArrayEditor,
    name: &str,
    identity: &Identity,
    field: &str,
    correction: &FieldCorrection,
) -> Result<(), EditError> {
    let key = Some(name_key(name));
    let mut own = entries_where(array, |it| {
        entry_name(it).map(name_key) == key && !Identity::of(it).differs_from(identity)
    })?;
    let has_field = |(_, entry): &(usize, Value)| dr_scoring::field_value(entry, field).is_some();
    match own.iter().any(has_field) {
        true => own.retain(has_field),
        false => own.truncate(1),
    }
    for (index, mut entry) in own {
        correction.apply(&mut entry, field);
        array.replace(index, &entry);
    }
    Ok(())
}
