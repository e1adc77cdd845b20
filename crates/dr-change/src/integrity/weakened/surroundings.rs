//! What else a change does, which may explain why a test lost something.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::pairs::{Pairs, share, telling_values};
use crate::change::{Change, Status};
use crate::code::Code;
use crate::integrity::edited::Edited;
use crate::paths::{
    file_name, folder, is_prose, is_recorded_output, is_source_file, is_test_file, stem,
};
use crate::syntax::shapes::{CLASSES, Function, enclosing_function, is_function};
use crate::syntax::token::{Token, callees, is_among, tokens, tokens_without};
use crate::syntax::tree::Node;

/// How much of a test's values must live on, if it was merged into another or into a table.
const ABSORBED: f64 = 0.8;

/// Each answer is worked out when it is first wanted, and for most changes never.
pub(super) struct Surroundings<'s, 'a> {
    change: &'a Change,
    edited: &'s [Edited<'a>],
    pairs: &'s Pairs<'a>,
    removed_definitions: OnceCell<HashSet<&'a str>>,
    vanished: OnceCell<HashSet<Token<'a>>>,
    trimmed: OnceCell<HashSet<&'a str>>,
    fresh_test_code: OnceCell<HashSet<Token<'a>>>,
    changes_more_than_tests: OnceCell<bool>,
}

impl<'s, 'a> Surroundings<'s, 'a> {
    pub(super) fn new(change: &'a Change, edited: &'s [Edited<'a>], pairs: &'s Pairs<'a>) -> Self {
        Self {
            change,
            edited,
            pairs,
            removed_definitions: OnceCell::new(),
            vanished: OnceCell::new(),
            trimmed: OnceCell::new(),
            fresh_test_code: OnceCell::new(),
            changes_more_than_tests: OnceCell::new(),
        }
    }

    /// Whether `tokens` name a function, type, field, option or module that the change removes.
    pub(super) fn names_removed_code(&self, tokens: &[Token<'a>]) -> bool {
        let removed = self
            .removed_definitions
            .get_or_init(|| self.find_removed_definitions());
        // What a test calls its own variables means nothing, but a keyword argument is no variable.
        let assigned = tokens
            .windows(3)
            .filter(|three| !three[0].is(&["(", ",", "."]) && three[2].is(&["=", ":="]));
        let own: HashSet<_> = assigned.map(|three| three[1]).collect();
        tokens
            .iter()
            .filter(|token| !own.contains(token))
            .any(|token| match token {
                Token::Name(name) => removed.contains(name),
                Token::Text(text) => {
                    !text.contains(' ') && text.split(['/', '.']).any(|part| removed.contains(part))
                }
                _ => false,
            })
    }

    /// Whether `tokens` hold a name or a text that the source held, and holds no more.
    pub(super) fn names_removed_behaviour(&self, tokens: &[Token<'a>]) -> bool {
        let vanished = self.vanished.get_or_init(|| {
            let [old, new] = self.source_sides().map(|codes| {
                let all = codes.into_iter().flat_map(|code| tokens_without(code.root, move |node| code.language.is_inline_test(node)));
                HashSet::<_>::from_iter(all.filter(|token| matches!(token, Token::Name(text) | Token::Text(text) if text.len() > 2)))
            });
            &old - &new
        });
        let is_in_text = |text: &str| {
            let mut gone = vanished
                .iter()
                .filter(|gone| gone.name().is_none())
                .map(|gone| gone.text());
            text.len() > 3
                && gone.any(|gone| gone.contains(text) || (gone.len() > 3 && text.contains(gone)))
        };
        let is_variable = |at: usize| tokens.get(at + 1).is_some_and(|next| next.is(&["=", ":="]));
        let variables: HashSet<_> = (0..tokens.len())
            .filter(|&at| is_variable(at))
            .map(|at| tokens[at])
            .collect();
        let mut used = tokens.iter().filter(|token| !variables.contains(token));
        used.any(|token| {
            vanished.contains(token) || matches!(token, Token::Text(text) if is_in_text(text))
        })
    }

    /// Whether `tokens` call a function that the change only takes steps out of.
    pub(super) fn calls_trimmed_code(&self, tokens: &[Token<'a>]) -> bool {
        let trimmed = self.trimmed.get_or_init(|| {
            let sources = self
                .edited
                .iter()
                .filter(|one| !is_test_file(&one.file.path));
            let functions = sources.flat_map(|one| {
                one.old
                    .into_iter()
                    .flat_map(Code::functions)
                    .map(move |function| (one, function))
            });
            let is_trimmed = |(one, function): &(&Edited<'a>, Function<'a>)| {
                let lines = function.body.lines();
                let mut hunks = one
                    .file
                    .hunks
                    .iter()
                    .filter(|hunk| lines.contains(&hunk.old.start))
                    .peekable();
                hunks.peek().is_some()
                    && hunks.all(|hunk| hunk.new.is_empty() && hunk.old.len() > 1)
            };
            functions
                .filter(is_trimmed)
                .map(|(_, function)| function.name)
                .collect()
        });
        callees(tokens).any(|name| trimmed.contains(name))
    }

    /// Whether the values in `tokens` live on in the test code that the change writes.
    pub(super) fn absorbs(&self, tokens: &[Token<'a>]) -> bool {
        let fresh = self
            .fresh_test_code
            .get_or_init(|| self.find_fresh_test_code());
        let mut wanted = telling_values(tokens);
        if wanted.is_empty() {
            wanted.extend(tokens.iter().filter(|token| token.name().is_some()));
        } else if wanted.iter().all(|value| value.is_commonplace()) {
            wanted.extend(callees(tokens).map(Token::Name));
        }
        !fresh.is_empty() && share(&wanted, fresh) >= ABSORBED
    }

    /// Whether anything changed that could give a test another result.
    pub(super) fn changes_more_than_tests(&self) -> bool {
        *self.changes_more_than_tests.get_or_init(|| {
            self.change
                .files()
                .iter()
                .any(|file| match is_source_file(&file.path) {
                    true => file.changes_source() || file.status == Status::Renamed,
                    false => !is_prose(&file.path) && !is_recorded_output(&file.path),
                })
        })
    }

    fn source_sides(&self) -> [Vec<Code<'a>>; 2] {
        let source = || {
            self.edited
                .iter()
                .filter(|one| !is_test_file(one.file.path_before()))
        };
        [
            source().filter_map(|one| one.old).collect(),
            source().filter_map(|one| one.new).collect(),
        ]
    }

    fn find_removed_definitions(&self) -> HashSet<&'a str> {
        let mut counts = HashMap::<&str, i32>::new();
        for (codes, step) in self.source_sides().into_iter().zip([1, -1]) {
            for code in codes {
                let nodes = code
                    .root
                    .walk_until(move |node| code.language.is_inline_test(node));
                let owner = |name: Node<'a>| {
                    name.ancestors()
                        .find(|above| above.is(CLASSES))
                        .map(|class| class.field_text("name"))
                };
                let defined: HashSet<_> = nodes
                    .filter(|&node| is_definition(node))
                    .map(|name| (owner(name), name.text()))
                    .collect();
                for (_, name) in defined {
                    *counts.entry(name).or_default() += step;
                }
            }
        }
        for file in self
            .change
            .files()
            .iter()
            .filter(|file| !is_test_file(&file.path) && !is_prose(&file.path))
        {
            let module = match stem(&file.path) {
                "__init__" | "index" | "mod" => file_name(folder(&file.path)),
                name => name,
            };
            match file.status {
                Status::Deleted => *counts.entry(module).or_default() += 1,
                Status::Added | Status::Untracked => *counts.entry(module).or_default() -= 1,
                Status::Modified | Status::Renamed => {}
            }
        }
        let removed = counts.into_iter().filter(|&(name, count)| {
            count > 0 && name.len() > 1 && !is_among(name, "self cls new err")
        });
        removed.map(|(name, _)| name).collect()
    }

    fn find_fresh_test_code(&self) -> HashSet<Token<'a>> {
        let mut fresh: HashSet<_> = self
            .pairs
            .added
            .iter()
            .flat_map(|new| new.tokens.iter().copied())
            .collect();
        for (old, new) in self
            .pairs
            .kept
            .iter()
            .filter(|(old, new)| old.tokens != new.tokens)
        {
            let before: HashSet<_> = old.tokens.iter().collect();
            let has_grown =
                new.tokens.len() > old.tokens.len() || new.test.cases.len() > old.test.cases.len();
            fresh.extend(
                new.tokens
                    .iter()
                    .filter(|token| has_grown || !before.contains(token)),
            );
        }
        // Tables, helpers and macros stand outside any test. A test that stopped being one does not count.
        let gone: HashSet<_> = self
            .pairs
            .gone
            .iter()
            .map(|old| old.test.body.text())
            .collect();
        for one in self.edited {
            let Some(code) = one.new else { continue };
            let is_left_out = |node: Node<'a>| {
                !one.file.adds(node.lines())
                    || gone.contains(node.text())
                    || code.language.test(node).is_some()
            };
            let scopes = if is_test_file(code.path) {
                vec![code.root]
            } else {
                code.inline_tests().collect()
            };
            fresh.extend(
                scopes
                    .into_iter()
                    .flat_map(|scope| tokens_without(scope, is_left_out)),
            );
        }
        fresh
    }
}

/// Whether `node` is the name in a definition that other files can use.
fn is_definition(node: Node<'_>) -> bool {
    let Some(parent) = node.parent().filter(|_| node.is_named() && node.is_leaf()) else {
        return false;
    };
    let is_declaring = [
        "_definition",
        "_declaration",
        "_item",
        "_spec",
        "_variant",
        "_declarator",
        "_signature",
        "_specifier",
    ]
    .iter()
    .any(|end| parent.kind().ends_with(end));
    match node.role() {
        "name" if parent.is(&["default_parameter", "typed_default_parameter"]) => true,
        "name" if is_declaring && !parent.is(&["import_specifier", "parameter_declaration"]) => {
            is_function(parent) || enclosing_function(parent).is_none()
        }
        "left" => parent.is(&["assignment"]) && enclosing_function(parent).is_none(),
        // `self.x = …` and `exports.x = …`.
        "attribute" | "property" => parent.role() == "left" && tokens(parent).len() <= 5,
        _ => false,
    }
}
