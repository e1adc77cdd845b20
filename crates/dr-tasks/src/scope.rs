//! Which paths a task may change.

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// A scope as paths from the top of the repository.
#[derive(Debug, Clone)]
pub(crate) struct Scope {
    /// Each entry as a plain name, which `app/[id]` may well be.
    names: Vec<String>,
    globs: GlobSet,
    /// For each of the task's own entries, the folders before its first wildcard.
    stems: Vec<String>,
}

impl Scope {
    /// `own` and `allow` are relative to `folder`. No `own` entry means the whole repository.
    pub(crate) fn new(own: &[String], allow: &[String], folder: &str) -> Result<Self, String> {
        let (mut names, mut stems) = (Vec::new(), Vec::new());
        let mut globs = GlobSetBuilder::new();
        for entry in own.iter().chain(allow) {
            let outside = || format!("the scope `{entry}` is outside the repository or in .git");
            let name = join(folder, entry).ok_or_else(outside)?;
            if entry.contains(WILDCARDS) {
                let pattern = join(&globset::escape(folder), &escape_routes(entry));
                globs.add(glob(&pattern.ok_or_else(outside)?)?);
            }
            if stems.len() < own.len() {
                let plain = name.split('/').take_while(|part| !part.contains(WILDCARDS));
                stems.push(plain.collect::<Vec<_>>().join("/"));
            }
            names.push(name);
        }
        if own.is_empty() {
            names.push(String::new());
            stems.push(String::new());
        }
        Ok(Self {
            names,
            globs: globs.build().map_err(|error| error.to_string())?,
            stems,
        })
    }

    /// Whether an entry names `path` or a folder above it.
    pub(crate) fn covers(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        self.names.iter().any(|name| is_within(path, name))
            || folders.chain([path]).any(|path| self.globs.is_match(path))
    }

    /// The folders or files in which the task's own entries begin.
    pub(crate) fn stems(&self) -> &[String] {
        &self.stems
    }

    /// Whether some path could be in both, the shared `allow` entries aside.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let meets = |ours: &String| {
            (other.stems.iter()).any(|theirs| is_within(ours, theirs) || is_within(theirs, ours))
        };
        self.stems.iter().any(meets)
    }
}

/// Refuses an entry that could only be a mistake.
pub(crate) fn check(entry: &str) -> Result<(), String> {
    let problem = if entry.is_empty() {
        "is empty; name a path, or `.` for this folder"
    } else if entry.starts_with(['/', '~']) {
        "is not relative; write it from the project's folder"
    } else if entry.starts_with('!') {
        "excludes, which a scope cannot; list what may change"
    } else if entry.contains('\n') || entry.contains(", ") && !entry.contains('{') {
        "holds several paths; write a list, such as [src, tests]"
    } else if entry.contains('\\') && !entry.contains(WILDCARDS) {
        "holds a backslash; separate folders with /"
    } else if entry.contains(WILDCARDS) {
        return glob(&escape_routes(entry)).map(drop);
    } else {
        return Ok(());
    };
    Err(format!("the scope `{entry}` {problem}"))
}

/// Makes the brackets of a route, such as `[slug]` or `[[...path]]`, stand for themselves.
fn escape_routes(entry: &str) -> String {
    let (mut escaped, mut rest) = (String::new(), entry);
    while let Some(open) = rest.find('[') {
        let (before, from) = rest.split_at(open);
        let closer = if from.starts_with("[[") { "]]" } else { "]" };
        let end = from.find(closer).map_or(1, |at| at + closer.len());
        let (group, after) = from.split_at(end);
        escaped += before;
        let opens_name = escaped.is_empty() || escaped.ends_with(['/', ')']);
        let is_whole_name = opens_name && (after.is_empty() || after.starts_with(['/', '.']));
        if !before.ends_with('\\') && is_route(group, is_whole_name) {
            escaped += &globset::escape(group);
        } else {
            escaped += group;
        }
        rest = after;
    }
    escaped + rest
}

/// A set of letters is a range, a negation, or a short part of a name, as in `*.[ch]`.
fn is_route(group: &str, is_whole_name: bool) -> bool {
    let inside = group.trim_matches(['[', ']']);
    let is_range = |part: &[u8]| matches!(part, [from, b'-', to] if from <= to);
    if inside.is_empty()
        || inside.starts_with(['!', '^'])
        || inside.as_bytes().chunks(3).all(is_range)
    {
        return false;
    }
    let is_word =
        inside.starts_with(char::is_lowercase) && inside.len() > 3 && !inside.contains('-');
    is_whole_name
        || group.starts_with("[[")
        || inside.starts_with("...")
        || is_word
        || inside == "id"
}

fn glob(pattern: &str) -> Result<Glob, String> {
    let glob = GlobBuilder::new(pattern).literal_separator(true).build();
    glob.map_err(|error| format!("the scope `{pattern}` is not a glob: {}", error.kind()))
}

/// Where `path` leads from `folder`, or `None` if that is outside the repository or in `.git`.
pub(crate) fn join(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part if part.eq_ignore_ascii_case(".git") => return None,
            part => parts.push(part),
        }
    }
    (!path.starts_with('/')).then(|| parts.join("/"))
}

fn is_within(path: &str, folder: &str) -> bool {
    let rest = path.strip_prefix(folder);
    folder.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scope(entry: &str, folder: &str) -> Scope {
        Scope::new(&[entry.to_owned()], &["Cargo.lock".to_owned()], folder).unwrap()
    }

    #[test]
    fn entries_cover_whole_names_only() {
        for (entry, folder, path, covered) in [
            ("src", "", "src/a/b.rs", true),
            ("./src/", "", "src/a.rs", true),
            ("src", "", "src2/a.rs", false),
            ("src", "", "Cargo.lock", true),
            ("src/*.rs", "", "src/a/b.rs", false),
            ("src/**/*.rs", "", "src/b.rs", true),
            ("crates/*/src", "", "crates/a/src/deep/b.rs", true),
            ("app/[id]", "", "app/[id]/page.tsx", true),
            ("app/[slug]/*.tsx", "", "app/[slug]/page.tsx", true),
            ("app/[slug]/**", "", "app/s/page.tsx", false),
            ("**/[slug]/page.tsx", "", "app/[slug]/page.tsx", true),
            ("app/[[...user-area]]/", "", "app/[[...user-area]]/a", true),
            ("pages/[post-id].*", "", "pages/[post-id].vue", true),
            ("app/post-[id]/*", "", "app/post-[id]/a", true),
            ("src/*.[ch]", "", "src/a.h", true),
            ("v[0-9]/[a-z]/*", "", "v2/x/a", true),
            ("[Mm]akefile", "", "Makefile", true),
            ("*.md", "w[e]b", "w[e]b/a.md", true),
            ("**", "web", "api/a.rs", false),
            ("../api", "web", "api/a.rs", true),
            (".", "", "anything", true),
        ] {
            assert_eq!(scope(entry, folder).covers(path), covered, "{entry} {path}");
        }
        for entry in ["../other", ".git/hooks", "a/../../b"] {
            assert!(Scope::new(&[entry.to_owned()], &[], "").is_err(), "{entry}");
        }
    }

    #[test]
    fn scopes_overlap_unless_they_cannot() {
        for (ours, theirs, overlap) in [
            ("src", "src2", false),
            ("src/api/**", "src/auth/**", false),
            ("src", "src/a.rs", true),
            ("**/*.md", "src", true),
        ] {
            assert_eq!(scope(ours, "").overlaps(&scope(theirs, "")), overlap);
        }
        assert!(Scope::new(&[], &[], "").unwrap().overlaps(&scope("a", "")));
    }
}
