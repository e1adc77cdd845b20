//! Making Python import a copy of a checkout.
//!
//! An editable install names the checkout by its full path, so tests that run in a copy would
//! import the original. `PYTHONPATH` comes before every install.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];
/// How far below the top of a repository projects are looked for.
const DEPTH: usize = 2;

/// The `PYTHONPATH` for a command in `copy`, or `None` if nothing needs one.
pub(super) fn for_copy(checkout: &Path, copy: &Path) -> Option<OsString> {
    let inherited = env::var_os("PYTHONPATH").unwrap_or_default();
    let inherited = env::split_paths(&inherited).filter(|path| !path.as_os_str().is_empty());
    let moved = |path: &Path| Some(copy.join(path.strip_prefix(checkout).ok()?));
    let mut folders = Vec::from_iter(inherited.map(|path| moved(&path).unwrap_or(path)));
    let mut found: BTreeSet<_> = installed(checkout)
        .filter_map(|path| moved(&path))
        .collect();
    add_projects(copy, DEPTH, &mut found);
    folders.extend(found);
    env::join_paths(folders).ok().filter(|all| !all.is_empty())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

/// The folders that `.pth` files add to the environments in sight.
fn installed(checkout: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).filter_map(|bin| Some(bin.parent()?.to_owned()));
    let named = ["VIRTUAL_ENV", "CONDA_PREFIX"]
        .into_iter()
        .filter_map(env::var_os);
    let mut prefixes: BTreeSet<_> = on_path.chain(named.map(PathBuf::from)).collect();
    prefixes.retain(|prefix| prefix != Path::new("/usr") && prefix != Path::new("/"));
    prefixes.extend([".venv", "venv"].map(|name| checkout.join(name)));
    (prefixes.into_iter())
        .flat_map(|prefix| entries(&prefix.join("lib")))
        .flat_map(|python| entries(&python.join("site-packages")))
        .filter(|file| file.extension().is_some_and(|end| end == "pth"))
        .filter_map(|file| fs::read_to_string(file).ok())
        .flat_map(|text| Vec::from_iter(text.lines().map(|line| Path::new(line).canonicalize())))
        .flatten()
}

/// Where each project keeps its packages, for environments that are out of sight, as Poetry's are.
fn add_projects(folder: &Path, depth: usize, found: &mut BTreeSet<PathBuf>) {
    if PROJECT_FILES.iter().any(|name| folder.join(name).is_file()) {
        let source = folder.join("src");
        let is_layout = source.is_dir() && !source.join("__init__.py").exists();
        found.insert(if is_layout { source } else { folder.to_owned() });
    }
    let is_searched = |below: &PathBuf| {
        let name = below.file_name().unwrap_or_default().to_string_lossy();
        let is_apart = ["node_modules", "target", "tests", "examples"].contains(&&*name);
        !name.starts_with('.') && !is_apart && below.is_dir() && !below.is_symlink()
    };
    if depth > 0 {
        let below = entries(folder).filter(is_searched);
        below.for_each(|below| add_projects(&below, depth - 1, found));
    }
}
