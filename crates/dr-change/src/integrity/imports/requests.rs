//! What a file's imports ask for.

use super::known;
use crate::code::Code;
use crate::languages::language::{Ecosystem, Import};
use crate::syntax::shapes::{IFS, attributes};
use crate::syntax::token::{Token, is_among, tokens};

pub(super) fn imports(code: Code<'_>) -> impl Iterator<Item = Import<'_>> {
    code.root
        .walk()
        .filter(|node| node.is_named())
        .filter_map(move |node| code.language.import(node))
}

/// The package or relative path that an import needs, unless every program has it.
pub(super) fn key<'a>(code: Code<'_>, import: Import<'a>) -> Option<&'a str> {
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
pub(super) fn package(ecosystem: Ecosystem, key: &str) -> &str {
    key.split('.')
        .next()
        .filter(|_| ecosystem == Ecosystem::Python)
        .unwrap_or(key)
}

pub(super) fn is_optional(import: Import<'_>) -> bool {
    import
        .node
        .ancestors()
        .any(|above| above.is(&["try_statement"]) || above.is(IFS))
        && import.node.kind() != "scoped_identifier"
        || attributes(import.node)
            .any(|mark| mark.text().contains("cfg(") && !mark.text().contains("cfg(test)"))
}

/// A Rust path may start with any module that the file declares or brings in.
pub(super) fn is_in_scope(code: Code<'_>, import: Import<'_>, name: &str) -> bool {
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
