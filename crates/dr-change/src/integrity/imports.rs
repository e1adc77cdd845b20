//! Imports that nothing provides.

mod known;
mod requests;
mod resolver;

use std::collections::HashSet;

use dr_git::GitError;

use self::requests::{imports, is_in_scope, is_optional, key};
use self::resolver::Resolver;
use super::edited::Edited;
use super::finding::Finding;
use super::repository::Repository;
use super::rule::IMPORT_UNDECLARED;
use crate::change::Status;
use crate::languages::language::Ecosystem;
use crate::paths::is_under;
use crate::syntax::shapes::enclosing_function;
use crate::syntax::token::mentions;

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
        let written = imports(code).filter(|import| {
            // A test may first write the module that it imports.
            let is_in_test =
                enclosing_function(import.node).is_some() && code.is_test_code(import.node);
            one.file.adds(import.node.lines()) && !is_optional(*import) && !is_in_test
        });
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
    let mut resolver = Resolver::new(repository)?;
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
