//! Go's build tags and Rust's features, without which tests are not compiled.

use std::collections::HashMap;

use dr_git::GitError;

use crate::code::Code;
use crate::integrity::repository::Repository;
use crate::languages::language::Skip;
use crate::paths::{is_prose, is_test_file};
use crate::syntax::token::{is_among, mentions};

/// The tags that Go sets by itself.
const PLATFORMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux netbsd openbsd plan9 \
    solaris unix wasip1 windows zos 386 amd64 arm arm64 loong64 mips mipsle mips64 mips64le ppc64 ppc64le \
    riscv64 s390x wasm cgo gc gccgo race msan asan";
/// How many files that name a tag are searched for source that needs it.
const MOST_FILES: usize = 20;

/// The tags that someone has to turn on, for what `skip` covers to run.
pub(super) fn required<'a>(skip: &Skip<'a>) -> Vec<&'a str> {
    let text = skip.node.text();
    let (condition, is_go) = match text.strip_prefix("//go:build ") {
        Some(condition) => (condition, true),
        None if text.starts_with('#') => (text, false),
        None => return Vec::new(),
    };
    let is_in_word = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    // The condition of `cfg_attr(.., ignore)` says when the test does not run.
    let mut is_negated = !is_go && condition.contains("cfg_attr");
    let (mut tags, mut outer, mut negates, mut previous) = (Vec::new(), Vec::new(), false, "");
    for piece in condition.split_inclusive(|c| !is_in_word(c)) {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        if !word.is_empty() {
            let is_tag = match is_go {
                true => !is_among(word, PLATFORMS) && !word.contains('.'),
                false => previous == "feature",
            };
            if is_tag && is_negated == negates {
                tags.push(word);
            }
            (negates, previous) = (!is_go && word == "not", word);
        }
        match &piece[word.len()..] {
            "!" if is_go => negates = !negates,
            "(" => {
                outer.push(is_negated);
                is_negated ^= std::mem::take(&mut negates);
            }
            ")" => is_negated = outer.pop().unwrap_or_default(),
            _ => {}
        }
    }
    tags
}

/// Tells tags that have a purpose from those that only hide tests.
pub(super) struct Tags<'r, 'a> {
    repository: &'r Repository<'r>,
    has_purpose: HashMap<&'a str, bool>,
}

impl<'r, 'a> Tags<'r, 'a> {
    pub(super) fn new(repository: &'r Repository<'r>) -> Self {
        Self {
            repository,
            has_purpose: HashMap::new(),
        }
    }

    /// Whether `skip` turns off what ran by default under the skips `before`, for no reason in sight.
    pub(super) fn switch_off(
        &mut self,
        skip: &Skip<'a>,
        before: &[Skip<'a>],
    ) -> Result<bool, GitError> {
        if before.iter().any(|earlier| !required(earlier).is_empty()) {
            return Ok(false);
        }
        for tag in required(skip) {
            let has_purpose = match self.has_purpose.get(tag) {
                Some(&known) => known,
                None => self.is_turned_on(tag) || self.is_needed_by_source(tag)?,
            };
            self.has_purpose.insert(tag, has_purpose);
            if !has_purpose {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the change also adds a command or a default that sets `tag`.
    fn is_turned_on(&self, tag: &str) -> bool {
        let files = self.repository.change.files().iter();
        files
            .filter(|file| !is_prose(&file.path) && file.new_code().is_none())
            .flat_map(|file| file.added_lines())
            .any(|(_, line)| {
                line.contains("--all-features")
                    || (line.contains(tag) && mentions(line, "-tags -features default_="))
            })
    }

    fn is_needed_by_source(&self, tag: &str) -> Result<bool, GitError> {
        let paths = self.repository.holding(tag)?;
        let sources = paths
            .iter()
            .filter(|path| !is_test_file(path) && (path.ends_with(".rs") || path.ends_with(".go")));
        Ok(sources.take(MOST_FILES).any(|path| {
            let text = self.repository.change.read_new(path);
            let tree = text.and_then(|text| Code::parse(path, &text));
            let code = tree.as_ref().and_then(|tree| Code::new(path, tree));
            code.is_some_and(|code| {
                let mut skips = code.root.walk().filter_map(|node| code.language.skip(node));
                skips.any(|skip| required(&skip).contains(&tag) && !code.is_test_code(skip.target))
            })
        }))
    }
}
