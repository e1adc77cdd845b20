//! Placeholders where working code should be.

use dr_git::GitError;

use super::edited::{Edited, is_moved};
use super::finding::Finding;
use super::handlers::does_nothing;
use super::repository::Repository;
use super::rule::STUB;
use crate::code::Code;
use crate::paths::is_under;
use crate::syntax::shapes::{
    Call, Function, IFS, attributes, calls, comments, is_function, is_return, returned, statements,
};
use crate::syntax::token::{Token, is_among, is_value, mentions, tokens};
use crate::syntax::tree::Node;

const UNFINISHED: &str =
    "not_implemented not_yet_implemented notimplemented unimplemented todo implement_me stub";
const PLACEHOLDER: &str = "todo fixme placeholder stub not_implemented implement_later implement_this for_now real_implementation hardcoded hard-coded";
/// How a refusal says that it is meant to stay.
const BY_DESIGN: &str = "subclass overrid abstract derived must_implement must_be_implemented should_implement implemented_by support cannot can't read-only deprecated no-op noop intentionally nothing_to";
/// How the name of a function starts that cannot do its job by doing nothing.
const DUTIES: &str = "add apply build calculate compute convert create delete export fetch find format generate get \
    import load parse process read remove save send sort update validate verify write";
/// Where a call stands whose result is used.
const USES: &[&str] = &[
    "arguments",
    "assignment_expression",
    "binary_expression",
    "member_expression",
    "variable_declarator",
];
/// What a model writes in place of code that it did not care to repeat.
const ELISIONS: &str = "rest_of_the_code rest_of_the_file rest_of_the_function rest_of_the_implementation rest_of_code existing_code code_unchanged remains_the_same remains_unchanged";

pub(super) fn check(
    repository: &Repository<'_>,
    edited: &[Edited<'_>],
    findings: &mut Vec<Finding>,
) -> Result<(), GitError> {
    for one in edited.iter().filter(|one| {
        !one.file.path.ends_with(".pyi")
            && !is_under(&one.file.path, &["examples", "docs", "templates", "mocks"])
    }) {
        let Some(code) = one.new else { continue };
        let is_touched = |node: Node<'_>| one.file.adds(node.lines());
        for node in code
            .root
            .walk_until(|node| !is_touched(node) || node.is_comment())
            .filter(|&node| node.is_named() && is_touched(node))
        {
            let message = match Function::of(node) {
                Some(function) if !code.is_test_code(node) => match judge(edited, one, function) {
                    Verdict::Stub(message) => message,
                    Verdict::UnlessOverridden(message)
                        if !is_overridden(repository, one, function)? =>
                    {
                        message
                    }
                    _ => continue,
                },
                None if node.is_comment()
                    && node.text().contains("...")
                    && mentions(node.text(), ELISIONS)
                    && !is_doc(node) =>
                {
                    "a comment stands in for code".into()
                }
                None if is_left_to_do(node) && !code.is_test_code(node) => {
                    "a part is left to do".into()
                }
                _ => continue,
            };
            if !is_moved(edited, node) {
                let step = Function::of(node).and_then(|function| statements(function.body).pop());
                findings.push(Finding::added(
                    STUB,
                    one.file,
                    step.unwrap_or(node).line(),
                    message,
                ));
            }
        }
    }
    Ok(())
}

enum Verdict {
    Sound,
    Stub(String),
    /// It may be an abstract method that nothing marks as one.
    UnlessOverridden(String),
}

fn judge<'a>(edited: &[Edited<'_>], one: &Edited<'a>, function: Function<'a>) -> Verdict {
    let (name, steps, parameters) = (
        function.name,
        statements(function.body),
        function.parameters(),
    );
    let refuses = matches!(steps[..], [only] if is_refusal(only));
    let is_fixed = steps.iter().all(|&step| is_trivial(step));
    let echoes = matches!(steps[..], [only] if matches!(returned(only)[..], [Token::Name(name)] if parameters.contains(&name)));
    let is_owned_up = (echoes || does_nothing(function.body))
        && mentions(
            &notes(function),
            "todo:_implement todo_implement not_implemented placeholder stub",
        );
    if !(refuses || is_fixed || is_owned_up) || is_declared_abstract(function) {
        return Verdict::Sound;
    }
    let is_marked = mentions(&notes(function), PLACEHOLDER);
    let class_doc = function
        .class()
        .and_then(|class| class.field("body")?.children().next())
        .filter(|first| first.text().starts_with('"'));
    let is_by_design = mentions(function.body.text(), BY_DESIGN)
        || class_doc.is_some_and(|doc| {
            mentions(doc.text(), "subclass overrid abstract interface base_class")
        });
    if is_by_design && !is_marked && !mentions(function.body.text(), "_yet") {
        return Verdict::Sound;
    }
    let ignores_input = is_fixed && parameters.iter().any(|name| !name.starts_with('_'));
    let message = format!("`{name}` is a placeholder");
    let is_same = |old: &Function<'a>| (old.name, old.owner()) == (name, function.owner());
    let earlier = Vec::from_iter(
        one.old
            .into_iter()
            .flat_map(Code::functions)
            .filter(is_same),
    );
    let is_stub = if earlier.is_empty() {
        if refuses && !is_marked && !function.owner().is_empty() {
            return Verdict::UnlessOverridden(message);
        }
        let gives_nothing = steps
            .iter()
            .flat_map(|&step| returned(step))
            .all(|token| !token.is_literal() || token.is_commonplace());
        let is_always_equal = name == "__eq__" && function.body.text().ends_with("return True");
        refuses
            || is_marked
            || is_always_equal
            || (ignores_input
                && gives_nothing
                && is_meant_to_work(function)
                && !is_no_op(edited, function))
    } else {
        earlier.iter().all(|&old| {
            let (before, was_marked) = (statements(old.body), mentions(&notes(old), PLACEHOLDER));
            match before[..] {
                // Work that was left to do is passed off as done.
                [only] if is_refusal(only) => {
                    ignores_input && old.owner().is_empty() || (is_marked && !refuses)
                }
                _ if before.iter().all(|&step| is_trivial(step)) => {
                    let gives_another = returned_values(function) != returned_values(old)
                        && !returned_values(function).is_empty();
                    (is_marked && !was_marked) || (was_marked && ignores_input && gives_another)
                }
                _ => refuses || (is_marked && !was_marked) || (ignores_input && did_work(old)),
            }
        })
    };
    if is_stub {
        Verdict::Stub(message)
    } else {
        Verdict::Sound
    }
}

/// The comments in a function, and its docstring if that starts like one.
fn notes(function: Function<'_>) -> String {
    let doc = function
        .body
        .text()
        .strip_prefix("\"\"\"")
        .unwrap_or_default();
    let first = doc.split_whitespace().next().unwrap_or_default();
    format!("{first} {}", comments(function.node))
}

fn returned_values(function: Function<'_>) -> Vec<Token<'_>> {
    statements(function.body)
        .into_iter()
        .flat_map(returned)
        .filter(|token| token.is_literal())
        .collect()
}

fn did_work(function: Function<'_>) -> bool {
    let parameters = function.parameters();
    calls(function.body).next().is_some()
        || tokens(function.body)
            .iter()
            .any(|token| parameters.contains(&token.text()))
}

/// Hooks, defaults and the stand-ins of other platforms do nothing on purpose.
fn is_meant_to_work(function: Function<'_>) -> bool {
    let node = function.node;
    let is_free = function.owner().is_empty()
        && node.field("name").is_some()
        && attributes(node).next().is_none();
    let is_for_a_platform = node.root().text().contains("//go:build")
        || node.ancestors().any(|above| {
            is_function(above)
                || above.is(IFS)
                || above.is(&["try_statement", "mod_item", "object"])
        });
    let is_hook = function.name.starts_with(['_'])
        || function.name.starts_with("on")
        || mentions(
            function.name,
            "noop no_op nop nothing null dummy hook callback default always never ignore handler",
        );
    is_free && !is_for_a_platform && !is_hook && comments(node).is_empty()
}

/// Empty braces do nothing on purpose, unless the function's type, name or callers expect more.
fn is_no_op(edited: &[Edited<'_>], function: Function<'_>) -> bool {
    let result = function
        .node
        .field("return_type")
        .or(function.node.field("result"));
    let letters = function.name.char_indices();
    let first_word = letters.take_while(|&(at, c)| at == 0 || c.is_lowercase());
    let verb = String::from_iter(first_word.map(|(_, c)| c.to_ascii_lowercase()));
    let is_used = |call: Call<'_>| {
        call.name() == function.name && call.node.parent().is_some_and(|parent| parent.is(USES))
    };
    function.body.text().starts_with('{')
        && statements(function.body).is_empty()
        && result.is_none_or(|result| mentions(result.text(), "void undefined ()"))
        && !is_among(&verb, DUTIES)
        && !edited
            .iter()
            .filter_map(|one| one.new)
            .any(|code| calls(code.root).any(is_used))
}

fn is_doc(comment: Node<'_>) -> bool {
    ["///", "//!", "/**"]
        .iter()
        .any(|mark| comment.text().starts_with(mark))
}

fn is_left_to_do(node: Node<'_>) -> bool {
    let is_macro = node.is(&["macro_invocation"]) && node.field_text("macro") == "todo";
    is_macro || (node.is(&["raise_statement", "throw_statement"]) && node.text().contains("TODO"))
}

fn is_refusal(step: Node<'_>) -> bool {
    let fails = step.is(&["raise_statement", "throw_statement"])
        || Call::of(step).is_some_and(|call| is_among(call.name(), "panic todo unimplemented"))
        || ((is_return(step) || Call::of(step).is_some())
            && mentions(step.text(), "errors.new( errorf( err("));
    fails && mentions(step.text(), UNFINISHED)
}

fn is_trivial(step: Node<'_>) -> bool {
    let value = returned(step);
    let is_default = || mentions(step.text(), "::default() ::new()") && value.len() <= 6;
    step.is(&["pass_statement", "ellipsis"])
        || value.is_empty()
        || (is_value(&value) && !value[0].is(&["raise", "throw", "yield"]))
        || is_default()
}

fn is_declared_abstract(function: Function<'_>) -> bool {
    let marks: String = attributes(function.node).map(Node::text).collect();
    let heading = function
        .class()
        .map_or("", |class| class.text().lines().next().unwrap_or_default());
    let is_trait = function
        .class()
        .is_some_and(|class| class.is(&["trait_item", "abstract_class_declaration"]));
    is_trait
        || mentions(&marks, "abstract overload singledispatch hookspec cfg(")
        || ["ABC", "Protocol"]
            .iter()
            .any(|base| heading.contains(base))
        || mentions(
            function.owner(),
            "base abstract interface mixin unimplemented noop null mock fake dummy",
        )
        || function
            .node
            .ancestors()
            .any(|above| above.field_text("condition").ends_with("TYPE_CHECKING"))
}

/// Whether another type has a method of this name and mentions this one, or the type is nothing but refusals.
fn is_overridden<'a>(
    repository: &Repository<'_>,
    one: &Edited<'a>,
    function: Function<'a>,
) -> Result<bool, GitError> {
    let Some(class) = function.class().filter(|class| !class.is(&["impl_item"])) else {
        return Ok(false);
    };
    let mut methods = class.walk().filter_map(Function::of);
    let has_base = class
        .children()
        .any(|part| part.is(&["argument_list", "class_heritage"]));
    let is_interface = class.walk().filter_map(Function::of).count() > 1
        && methods.all(|method| matches!(statements(method.body)[..], [only] if is_refusal(only)));
    if is_interface && !has_base {
        return Ok(true);
    }
    let owner = function.owner();
    let heirs = [
        format!("({owner})"),
        format!("({owner},"),
        format!("({owner}["),
        format!(" {owner})"),
        format!(".{owner})"),
        format!("extends {owner}"),
    ];
    for path in repository.holding(owner)? {
        let text = if path == one.file.path {
            one.file.new.text().map(str::to_owned)
        } else {
            repository.change.read_new(&path)
        };
        let inherits =
            |line: &str| line.contains("class ") && heirs.iter().any(|heir| line.contains(heir));
        if text.is_some_and(|text| text.lines().any(inherits)) {
            return Ok(true);
        }
    }
    Ok(false)
}
