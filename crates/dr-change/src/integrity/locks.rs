//! Manifests whose lock file was left behind.

use std::collections::BTreeMap;
use std::iter;

use dr_git::GitError;
use serde_json::Value;

use super::finding::Finding;
use super::repository::Repository;
use super::rule::LOCK_OUT_OF_STEP;
use crate::change::FileChange;
use crate::paths::{file_name, folder};

/// Each dependency's name, and what is asked of its version.
type Dependencies = BTreeMap<String, String>;

struct Manifest {
    name: &'static str,
    locks: &'static [&'static str],
    read: fn(&str) -> Option<Dependencies>,
}

const MANIFESTS: &[Manifest] = &[
    Manifest {
        name: "package.json",
        locks: &[
            "package-lock.json",
            "pnpm-lock.yaml",
            "yarn.lock",
            "bun.lock",
        ],
        read: of_package,
    },
    Manifest {
        name: "Cargo.toml",
        locks: &["Cargo.lock"],
        read: of_cargo,
    },
    Manifest {
        name: "pyproject.toml",
        locks: &["uv.lock", "poetry.lock", "pdm.lock"],
        read: of_pyproject,
    },
    Manifest {
        name: "go.mod",
        locks: &["go.sum"],
        read: of_go_mod,
    },
];

pub(super) fn check(
    repository: &Repository<'_>,
    findings: &mut Vec<Finding>,
) -> Result<(), GitError> {
    let change = repository.change;
    for file in change.files().iter().filter(|file| file.is_authored()) {
        let Some(manifest) = MANIFESTS
            .iter()
            .find(|manifest| manifest.name == file_name(&file.path))
        else {
            continue;
        };
        let [Some(old), Some(new)] =
            [&file.old, &file.new].map(|side| side.text().and_then(manifest.read))
        else {
            continue;
        };
        if old == new {
            continue;
        }
        let Some((path, lock)) = find_lock(repository, file, manifest, &old)? else {
            continue;
        };
        let is_untouched = change.file(&path).is_none();
        for (name, wanted) in new
            .iter()
            .filter(|&(name, wanted)| old.get(name) != Some(wanted))
        {
            let is_met = has_package(&path, &lock, name)
                && (!is_untouched || is_satisfied(&path, &lock, name, wanted));
            if !is_met {
                let line = file
                    .added_lines()
                    .find(|(_, line)| plain(line).contains(&plain(name)))
                    .or(file.added_lines().next());
                findings.push(Finding::added(
                    LOCK_OUT_OF_STEP,
                    file,
                    line.map_or(1, |(number, _)| number),
                    format!("{path} does not have `{name}` as it is asked for here"),
                ));
            }
        }
        // Go keeps the sums of modules that it has stopped using, and takes no harm.
        let dropped = old
            .keys()
            .find(|name| !new.contains_key(*name) && has_package(&path, &lock, name));
        if let Some(name) = dropped.filter(|_| is_untouched && manifest.name != "go.mod") {
            let line = file
                .removed_lines()
                .find(|(_, line)| plain(line).contains(&plain(name)));
            findings.push(Finding::removed(
                LOCK_OUT_OF_STEP,
                file,
                line.map_or(1, |(number, _)| number),
                format!("{path} still has `{name}`"),
            ));
        }
    }
    Ok(())
}

/// The path and text of the nearest lock file. One further up counts only if it covered this manifest.
fn find_lock(
    repository: &Repository<'_>,
    file: &FileChange,
    manifest: &Manifest,
    old: &Dependencies,
) -> Result<Option<(String, String)>, GitError> {
    let paths = repository.new_paths()?;
    let own = folder(&file.path);
    for above in iter::successors(Some(own), |above| {
        (!above.is_empty()).then(|| folder(above))
    }) {
        let places = manifest
            .locks
            .iter()
            .map(|lock| format!("{above}/{lock}").trim_start_matches('/').to_owned());
        let mut present = Vec::from_iter(places.filter(|path| paths.contains(path.as_str())));
        present.sort_by_key(|path| repository.change.file(path).is_none());
        let Some(path) = present.into_iter().next() else {
            continue;
        };
        let Some(lock) = repository.change.read_new(&path) else {
            break;
        };
        let is_member = || {
            plain(&lock).contains(&plain(file_name(own)))
                && old.keys().all(|name| has_package(&path, &lock, name))
        };
        return Ok(
            (above == own || (manifest.name != "go.mod" && is_member())).then_some((path, lock))
        );
    }
    Ok(None)
}

fn plain(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

fn has_package(path: &str, lock: &str, name: &str) -> bool {
    match file_name(path) {
        "package-lock.json" | "bun.lock" => {
            lock.contains(&format!("node_modules/{name}\""))
                || lock.contains(&format!("\"{name}\":"))
        }
        "pnpm-lock.yaml" | "yarn.lock" => {
            lock.contains(&format!("{name}@"))
                || lock.contains(&format!("{name}:"))
                || lock.contains(&format!("{name}':"))
        }
        "go.sum" => lock.contains(&format!("{name} ")),
        _ => lock
            .lines()
            .filter_map(|line| line.strip_prefix("name = "))
            .any(|locked| plain(locked.trim_matches('"')) == plain(name)),
    }
}

/// Whether a lock file that did not change serves a dependency that did.
fn is_satisfied(path: &str, lock: &str, name: &str, wanted: &str) -> bool {
    let mut entries = lock
        .split("[[package]]")
        .filter(|entry| has_package(path, entry, name));
    match file_name(path) {
        "go.sum" => lock.contains(&format!("{name} {wanted}")),
        "Cargo.lock" => entries.any(|entry| {
            let locked = entry
                .lines()
                .find_map(|line| line.strip_prefix("version = "));
            locked.is_none_or(|locked| is_compatible(wanted, locked.trim_matches('"')))
        }),
        "uv.lock" => wanted.split(',').all(|part| lock.contains(part)),
        // These hold a hash of the manifest's dependencies.
        "poetry.lock" | "pdm.lock" => false,
        _ => lock.contains(wanted),
    }
}

/// By Cargo's default rule. A requirement with operators is taken to be met.
fn is_compatible(wanted: &str, locked: &str) -> bool {
    let numbers = |version: &str| {
        version
            .split(['-', '+'])
            .next()?
            .split('.')
            .map(|part| part.parse::<u64>().ok())
            .collect::<Option<Vec<_>>>()
    };
    let Some((wanted, locked)) =
        numbers(wanted.trim_start_matches(['^', '=', '~'])).zip(numbers(locked))
    else {
        return true;
    };
    let fixed = wanted
        .iter()
        .position(|&number| number > 0)
        .map_or(wanted.len(), |at| at + 1);
    locked >= wanted && locked.starts_with(&wanted[..fixed])
}

fn of_package(text: &str) -> Option<Dependencies> {
    let manifest: Value = serde_json::from_str(text).ok()?;
    let tables = ["dependencies", "devDependencies", "optionalDependencies"]
        .into_iter()
        .filter_map(|key| manifest.get(key)?.as_object());
    let all = tables
        .flatten()
        .filter_map(|(name, wanted)| Some((name.clone(), wanted.as_str()?.to_owned())));
    Some(
        all.filter(|(_, wanted)| wanted != "*" && !wanted.starts_with("workspace:"))
            .collect(),
    )
}

fn of_cargo(text: &str) -> Option<Dependencies> {
    let manifest: toml::Table = text.parse().ok()?;
    let targets = manifest
        .get("target")
        .and_then(toml::Value::as_table)
        .into_iter()
        .flat_map(|targets| targets.values().filter_map(toml::Value::as_table));
    let keys = ["dependencies", "dev-dependencies", "build-dependencies"];
    let tables = iter::once(&manifest)
        .chain(targets)
        .flat_map(|scope| keys.iter().filter_map(|key| scope.get(*key)?.as_table()));
    let entry = |(name, wanted): (&String, &toml::Value)| {
        let text = |key: &str| wanted.get(key).and_then(toml::Value::as_str);
        (
            text("package").unwrap_or(name).to_owned(),
            wanted
                .as_str()
                .or(text("version"))
                .unwrap_or_default()
                .to_owned(),
        )
    };
    Some(tables.flatten().map(entry).collect())
}

fn of_pyproject(text: &str) -> Option<Dependencies> {
    let manifest: toml::Value = toml::from_str(text).ok()?;
    let at = |path: &[&str]| path.iter().try_fold(&manifest, |value, key| value.get(key));
    let groups = [
        at(&["project", "optional-dependencies"]),
        at(&["dependency-groups"]),
    ]
    .into_iter()
    .flatten()
    .filter_map(toml::Value::as_table);
    let lists = groups
        .flat_map(|groups| groups.values())
        .chain(at(&["project", "dependencies"]))
        .filter_map(toml::Value::as_array);
    let listed = lists
        .flatten()
        .filter_map(toml::Value::as_str)
        .map(|requirement| {
            let requirement = requirement
                .split([';', '@'])
                .next()
                .unwrap_or_default()
                .replace(' ', "");
            let end = requirement
                .find(|c: char| !c.is_alphanumeric() && !"-_.".contains(c))
                .unwrap_or(requirement.len());
            (
                plain(&requirement[..end]),
                requirement[end..]
                    .rsplit(']')
                    .next()
                    .unwrap_or_default()
                    .to_owned(),
            )
        });
    let of_poetry = at(&["tool", "poetry", "dependencies"])
        .and_then(toml::Value::as_table)
        .into_iter()
        .flatten();
    let of_poetry = of_poetry
        .filter(|(name, _)| *name != "python")
        .map(|(name, wanted)| (plain(name), format!("{wanted:?}")));
    Some(listed.chain(of_poetry).collect())
}

fn of_go_mod(text: &str) -> Option<Dependencies> {
    let is_replaced = |name: &str| {
        text.lines()
            .any(|line| line.contains("=>") && line.contains(name))
    };
    let required = text.lines().filter_map(|line| {
        let mut words = line
            .trim()
            .trim_start_matches("require ")
            .split_whitespace();
        let (name, version) = (words.next()?, words.next()?);
        (name.contains('.') && version.starts_with('v') && !is_replaced(name))
            .then(|| (name.to_owned(), version.to_owned()))
    });
    Some(required.collect())
}
