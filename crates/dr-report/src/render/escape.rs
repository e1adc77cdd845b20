//! Text that stays text in Markdown.

use dr_text::one_line;

/// The text on one line, with a backslash before whatever Markdown would read as markup.
pub(super) fn escape(text: &str) -> String {
    let text = one_line(text);
    let digits = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '~' | '$' | '#' => true,
            '_' => {
                !(text[..at].ends_with(char::is_alphanumeric)
                    && rest.starts_with(char::is_alphanumeric))
            }
            '&' => !rest.starts_with(' '),
            '-' | '+' => at == 0,
            '.' | ')' => at > 0 && at == digits && (rest.is_empty() || rest.starts_with(' ')),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(c);
    }
    escaped
}

/// As [`escape`], but a gap at either end stays, since other text will touch it.
pub(super) fn escape_part(text: &str) -> String {
    let gap = |is_there| if is_there { " " } else { "" };
    let words = escape(text);
    let ends_in_gap = text.ends_with(char::is_whitespace) && !words.is_empty();
    format!(
        "{}{words}{}",
        gap(text.starts_with(char::is_whitespace)),
        gap(ends_in_gap)
    )
}

/// An encoded address that can stand in angle brackets, even in a table.
pub(super) fn destination(link: &str) -> String {
    let link = link.replace('|', "%7C").replace('`', "%60");
    format!("<{}>", link.replace('\\', "%5C"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn escaped_text_reads_back_as_itself(text in "([ -/:-@\\[-`{-~aé1\n]|&lt;|<b>|\\[a\\]\\(b\\)){0,10}") {
            let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
            let (escaped, mut read) = (escape(&text), String::new());
            for event in Parser::new_ext(&escaped, options) {
                match event {
                    Event::Text(words) => read += &words,
                    Event::Start(Tag::Paragraph) | Event::End(_) => {}
                    other => prop_assert!(false, "{other:?} in {escaped}"),
                }
            }
            prop_assert_eq!(read, one_line(&text));
        }
    }
}
