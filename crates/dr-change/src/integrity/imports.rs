//! Imports that nothing provides.

mod known;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;

use dr_git::GitError;

use super::edited::Edited;
use super::finding::Finding;
use super::repository::Repository;
use super::rule::IMPORT_UNDECLARED;
use crate::change::Status;
use crate::code::Code;
use crate::languages::language::{Ecosystem, Import};
use crate::languages::language_of;
use crate::paths::{extension, file_name, folder, is_source_file, is_under, stem};
use crate::syntax::shapes::{IFS, attributes};
use crate::syntax::token::{Token, is_among, mentions, tokens};

/// How many manifests, and how many files that may import a module, are read.
const MOST_FILES: usize = 200;

pub(super) fn check(
    repository: &Repository<'_>,
    edited: &[Edited<'_>],
    findings: &mut Vec<Finding>,
) -> Result<(), GitError> {
    let has_imports = |one: &&Edited<'_>| {
        one.file
            .hunks
            .iter()
            .any(|hunk| mentions(&hunk.added, "import require use_ :: \" from"))
    };
    let mut unknown = Vec::new();
    for one in edited.iter().filter(has_imports).filter(|one| {
        !is_under(
            &one.file.path,
            &["examples", "example", "docs", "templates"],
        )
    }) {
        let Some(code) = one.new else { continue };
        let mut seen: HashSet<_> = one
            .old
            .into_iter()
            .flat_map(imports)
            .filter_map(|import| key(code, import))
            .collect();
        let written = imports(code)
            .filter(|import| one.file.adds(import.node.lines()) && !is_optional(*import));
        let fresh = written
            .filter_map(|import| Some((import, key(code, import)?)))
            .filter(|(_, key)| seen.insert(key));
        unknown.extend(
            fresh
                .filter(|&(import, key)| !is_in_scope(code, import, key))
                .map(|(import, key)| (one.file, code, import, key)),
        );
    }
    let is_module_gone = |one: &&Edited<'_>| {
        one.file.status == Status::Deleted
            && one.old.is_some_and(|old| {
                matches!(
                    old.language.ecosystem(),
                    Ecosystem::Python | Ecosystem::Node
                )
            })
    };
    if unknown.is_empty() && !edited.iter().any(|one| is_module_gone(&one)) {
        return Ok(());
    }
    let mut resolver = Resolver {
        repository,
        paths: repository.new_paths()?,
        manifests: HashMap::new(),
    };
    for (file, code, import, key) in unknown {
        if !resolver.is_provided(code, key)? {
            findings.push(Finding::added(
                IMPORT_UNDECLARED,
                file,
                import.node.line(),
                format!("nothing provides `{key}`"),
            ));
        }
    }
    for one in edited.iter().filter(is_module_gone).take(20) {
        if let Some(importer) = resolver.importer_of(&one.file.path)? {
            findings.push(Finding::removed(
                IMPORT_UNDECLARED,
                one.file,
                1,
                format!("the file is deleted, and {importer} still imports it"),
            ));
        }
    }
    Ok(())
}

fn imports(code: Code<'_>) -> impl Iterator<Item = Import<'_>> {
    code.root
        .walk()
        .filter(|node| node.is_named())
        .filter_map(move |node| code.language.import(node))
}

/// The package or relative path that an import needs, unless every program has it.
fn key<'a>(code: Code<'_>, import: Import<'a>) -> Option<&'a str> {
    let module = import.module;
    let first = module.split(['/', '.']).next()?;
    match code.language.ecosystem() {
        _ if module.starts_with('.') => Some(module),
        Ecosystem::Python => (!is_among(first, known::PYTHON)
            && !is_among(first, known::PYTHON_TOOLS)
            && !first.starts_with('_'))
        .then_some(module),
        Ecosystem::Rust => (!is_among(module, known::RUST)).then_some(module),
        Ecosystem::Go => module.split('/').next()?.contains('.').then_some(module),
        // The rest are schemes, and aliases that a bundler resolves.
        Ecosystem::Node
            if is_among(first, known::NODE)
                || module.contains([':', '!', '?'])
                || module.starts_with(['#', '~', '$', '/'])
                || first == "@" =>
        {
            None
        }
        Ecosystem::Node => Some(
            module
                .match_indices('/')
                .nth(usize::from(module.starts_with('@')))
                .map_or(module, |(at, _)| &module[..at]),
        ),
    }
}

/// `a` of Python's `a.b`.
fn package(ecosystem: Ecosystem, key: &str) -> &str {
    key.split('.')
        .next()
        .filter(|_| ecosystem == Ecosystem::Python)
        .unwrap_or(key)
}

fn is_optional(import: Import<'_>) -> bool {
    import
        .node
        .ancestors()
        .any(|above| above.is(&["try_statement"]) || above.is(IFS))
        && import.node.kind() != "scoped_identifier"
        || attributes(import.node)
            .any(|mark| mark.text().contains("cfg(") && !mark.text().contains("cfg(test)"))
}

/// A Rust path may start with any module that the file declares or brings in.
fn is_in_scope(code: Code<'_>, import: Import<'_>, name: &str) -> bool {
    if code.language.ecosystem() != Ecosystem::Rust {
        return false;
    }
    let all = tokens(code.root);
    let is_brought_in = all
        .windows(2)
        .any(|pair| pair[1] == Token::Name(name) && pair[0].is(&["mod", "as", "::"]));
    let is_in_list = code
        .root
        .walk()
        .any(|node| node.is(&["use_list"]) && tokens(node).contains(&Token::Name(name)));
    let may_come_with_glob = import.node.is(&["scoped_identifier"])
        && code
            .root
            .children()
            .any(|item| item.is(&["use_declaration"]) && item.text().contains('*'));
    is_brought_in || is_in_list || may_come_with_glob
}

struct Resolver<'r, 'a> {
    repository: &'r Repository<'a>,
    paths: BTreeSet<&'r str>,
    /// The text of all of an ecosystem's manifests, in lower case.
    manifests: HashMap<Ecosystem, String>,
}

impl Resolver<'_, '_> {
    fn is_provided(&mut self, code: Code<'_>, key: &str) -> Result<bool, GitError> {
        let ecosystem = code.language.ecosystem();
        if key.starts_with('.') {
            return Ok(target(code.path, key)
                .is_none_or(|target| self.has_module(&target) || self.is_generated(&target)));
        }
        let whole = key;
        let key = package(ecosystem, whole);
        let home = ["", "src/"].into_iter().find(|home| {
            self.paths
                .contains(format!("{home}{key}/__init__.py").as_str())
        });
        if let Some(home) = home.filter(|_| ecosystem == Ecosystem::Python) {
            let target = format!("{home}{}", whole.replace('.', "/"));
            return Ok(self.has_module(&target)
                || self.is_generated(&target)
                || !self.repository.held(&[whole])?.is_empty());
        }
        let is_local =
            |path: &&str| is_source_file(path) && path.split('/').any(|part| stem(part) == key);
        if ecosystem != Ecosystem::Go && self.paths.iter().any(is_local) {
            return Ok(true);
        }
        let manifests = self.manifests(ecosystem);
        let has_manifest = !manifests.is_empty();
        let name = key.to_lowercase();
        let words = || {
            manifests
                .split(|c: char| !c.is_alphanumeric() && !"-_.@/".contains(c))
                .filter(|word| !word.is_empty())
        };
        let is_declared = match ecosystem {
            Ecosystem::Go => {
                !has_manifest
                    || words().any(|module| {
                        module.contains('.')
                            && name
                                .strip_prefix(module)
                                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                    })
            }
            Ecosystem::Rust => {
                !has_manifest
                    || words().any(|word| {
                        word.rsplit('.').chain(word.split('.').take(1)).any(|part| {
                            part.replace(['-', '_'], "") == name.replace('_', "")
                                || part.trim_end_matches("-rs") == name
                        })
                    })
            }
            Ecosystem::Node => {
                let scope = format!("\"{}/*\"", name.split('/').next().unwrap_or_default());
                words().any(|word| word == name || word.strip_prefix("@types/") == Some(&name))
                    || manifests.contains(&scope)
                    || (name == "@jest/globals" && manifests.contains("jest"))
            }
            Ecosystem::Python => {
                let providers = known::PYTHON_PROVIDERS
                    .split_whitespace()
                    .filter_map(|pair| pair.strip_prefix(&name)?.strip_prefix(':'));
                let dashed = name.replace('_', "-");
                let provides = |package: String| {
                    let bare = package
                        .trim_start_matches("python-")
                        .trim_start_matches("django-");
                    [package.as_str(), bare, bare.trim_start_matches("py")]
                        .iter()
                        .any(|form| {
                            form.strip_prefix(&dashed).is_some_and(|rest| {
                                matches!(rest, "" | "py") || rest.starts_with('-')
                            }) || form.replace('-', "") == dashed
                        })
                };
                providers
                    .into_iter()
                    .any(|package| manifests.contains(package))
                    || words().any(|word| provides(word.replace(['_', '.'], "-")))
            }
        };
        Ok(is_declared || self.was_imported(ecosystem, key)?)
    }

    fn manifests(&mut self, ecosystem: Ecosystem) -> &str {
        let is_manifest = |path: &&&str| {
            let name = file_name(path);
            match ecosystem {
                Ecosystem::Python => {
                    is_among(
                        name,
                        "pyproject.toml setup.py setup.cfg Pipfile tox.ini environment.yml noxfile.py uv.lock poetry.lock",
                    ) || (path.contains("requirements") && is_among(extension(path), "txt in"))
                }
                Ecosystem::Node => {
                    is_among(name, "package.json deno.json jsconfig.json")
                        || mentions(name, "tsconfig vite.config webpack.config")
                }
                Ecosystem::Rust => name == "Cargo.toml",
                Ecosystem::Go => name == "go.mod",
            }
        };
        self.manifests.entry(ecosystem).or_insert_with(|| {
            let texts = self
                .paths
                .iter()
                .filter(is_manifest)
                .take(MOST_FILES)
                .filter_map(|path| self.repository.change.read_new(path));
            texts.map(|text| text.to_lowercase() + "\n").collect()
        })
    }

    /// What the repository imported before the change comes from somewhere, whether we see how or not.
    fn was_imported(&self, ecosystem: Ecosystem, key: &str) -> Result<bool, GitError> {
        for path in self
            .repository
            .held(&[key])?
            .iter()
            .filter(|path| {
                language_of(path).is_some_and(|language| language.ecosystem() == ecosystem)
            })
            .take(MOST_FILES / 10)
        {
            let tree = self
                .repository
                .change
                .read_old(path)
                .and_then(|text| Code::parse(path, &text));
            let code = tree.as_ref().and_then(|tree| Code::new(path, tree));
            if code.is_some_and(|code| {
                imports(code).any(|import| {
                    self::key(code, import).map(|whole| package(ecosystem, whole)) == Some(key)
                })
            }) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether there is a file or folder at `target`, with any extension.
    fn has_module(&self, target: &str) -> bool {
        let mut after = self
            .paths
            .range(target..)
            .map_while(|path| path.strip_prefix(target));
        target.is_empty() || after.any(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
    }

    /// Whether `target` is a build's output, which git ignores.
    fn is_generated(&self, target: &str) -> bool {
        let git = self.repository.change.git();
        let beside = fs::read_dir(git.root().join(folder(target)))
            .into_iter()
            .flatten()
            .flatten();
        let is_on_disk = beside
            .into_iter()
            .any(|entry| stem(&entry.file_name().to_string_lossy()) == stem(target));
        let forms = ["", "/", ".py", ".js", ".ts"].map(|end| format!("{target}{end}"));
        let is_ignored = || {
            git.command(["check-ignore", "--"])
                .args(forms)
                .run()
                .is_ok()
        };
        (is_on_disk
            && self
                .repository
                .change
                .files()
                .iter()
                .all(|file| !file.path.starts_with(target)))
            || file_name(target).starts_with('_')
            || is_ignored()
    }

    /// A file that imports the module at `deleted`, if nothing took its place.
    fn importer_of(&self, deleted: &str) -> Result<Option<String>, GitError> {
        let (name, module) = (stem(deleted), without_extension(deleted));
        if is_among(name, "__init__ index") || self.has_module(module) {
            return Ok(None);
        }
        let has_namesake = self
            .paths
            .iter()
            .any(|path| path.split('/').any(|part| stem(part) == name));
        for path in self
            .repository
            .holding(name)?
            .into_iter()
            .filter(|path| language_of(path).is_some())
            .take(MOST_FILES / 10)
        {
            let tree = self
                .repository
                .change
                .read_new(&path)
                .and_then(|text| Code::parse(&path, &text));
            let Some(code) = tree.as_ref().and_then(|tree| Code::new(&path, tree)) else {
                continue;
            };
            let leads_there = |import: Import<'_>| match import.module.starts_with('.') {
                true => target(&path, import.module).is_some_and(|target| target == module),
                false => {
                    let dotted = import.module.replace('.', "/");
                    let is_top = !self
                        .paths
                        .contains(format!("{}/__init__.py", folder(deleted)).as_str())
                        && !has_namesake
                        && !is_among(name, known::PYTHON);
                    deleted.ends_with(".py")
                        && path.ends_with(".py")
                        && format!("/{module}").ends_with(&format!("/{dotted}"))
                        && (dotted.contains('/') || is_top)
                }
            };
            if imports(code)
                .filter(|&import| !is_optional(import))
                .any(leads_there)
            {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }
}

fn without_extension(path: &str) -> &str {
    let is_code = language_of(path).is_some();
    path.rsplit_once('.')
        .filter(|_| is_code)
        .map_or(path, |(module, _)| module)
}

/// Where a relative import in the file at `from` leads, without an extension.
fn target(from: &str, module: &str) -> Option<String> {
    let relative = match from.ends_with(".py") || from.ends_with(".pyi") {
        true => {
            let name = module.trim_start_matches('.');
            "../".repeat(module.len() - name.len() - 1) + &name.replace('.', "/")
        }
        false => without_extension(module.split(['?', '#']).next()?).to_owned(),
    };
    let mut parts = Vec::new();
    for part in folder(from).split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
