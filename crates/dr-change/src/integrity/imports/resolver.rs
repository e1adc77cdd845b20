//! Whether the repository or its manifests have what an import asks for.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use dr_git::GitError;

use super::known;
use super::requests::{self, imports, is_optional, package};
use crate::code::Code;
use crate::integrity::repository::Repository;
use crate::languages::language::{Ecosystem, Import};
use crate::languages::language_of;
use crate::paths::{extension, file_name, folder, is_source_file, stem};
use crate::syntax::token::{is_among, mentions};

/// How many manifests are read. Of the files that may import a module, a tenth as many are.
const MOST_FILES: usize = 200;

pub(super) struct Resolver<'r, 'a> {
    repository: &'r Repository<'a>,
    paths: BTreeSet<&'r str>,
    /// The text of all of an ecosystem's manifests, in lower case.
    manifests: HashMap<Ecosystem, String>,
}

impl<'r, 'a> Resolver<'r, 'a> {
    pub(super) fn new(repository: &'r Repository<'a>) -> Result<Self, GitError> {
        Ok(Self {
            repository,
            paths: repository.new_paths()?,
            manifests: HashMap::new(),
        })
    }

    pub(super) fn is_provided(&mut self, code: Code<'_>, key: &str) -> Result<bool, GitError> {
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
                    requests::key(code, import).map(|whole| package(ecosystem, whole)) == Some(key)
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
    pub(super) fn importer_of(&self, deleted: &str) -> Result<Option<String>, GitError> {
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
