//! Ids such as `AC-1` and `D-REQ-01`, and lists of them.

const CRITERIA: [&str; 4] = ["V-AC", "AC", "TV", "SC"];
const REQUIREMENTS: [&str; 2] = ["D-REQ", "FR"];
const UNLABELLED: &str = "";
/// Word processors swap a hyphen for any of these.
const HYPHENS: [char; 4] = ['-', '\u{2010}', '\u{2011}', '–'];
const RANGE_MARKS: [&str; 8] = ["...", "..", "…", "through", "to", "–", "—", "-"];
/// How many ids a document's ranges may stand for. Past that, a range is read as its two ends.
pub(super) const RANGE_ALLOWANCE: u32 = 100_000;

/// An id without its spelling: `D-REQ-1` and `d-req-01` are the same.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Id {
    pub(super) family: &'static str,
    number: u32,
    /// As in `AC-1a` and `AC-1.2`.
    suffix: String,
}

impl Id {
    pub(crate) fn is_criterion(&self) -> bool {
        self.is_unlabelled() || CRITERIA.contains(&self.family)
    }

    pub(crate) fn is_unlabelled(&self) -> bool {
        self.family == UNLABELLED
    }

    /// A criterion that its document gives no id, by the label that we give it.
    pub(super) fn unlabelled(label: &str) -> Self {
        Self {
            family: UNLABELLED,
            number: 0,
            suffix: label.to_owned(),
        }
    }

    /// Whether it is an `SC-001`, which spec-kit writes beside scenarios that have no id.
    pub(super) fn is_success_criterion(&self) -> bool {
        self.family == "SC"
    }
}

/// An id in a text.
pub(super) struct Named {
    pub(super) id: Id,
    pub(super) label: String,
    pub(super) end: usize,
}

pub(super) fn at_start(text: &str) -> Option<Named> {
    CRITERIA.into_iter().chain(REQUIREMENTS).find_map(|family| {
        let after_family = family.split('-').try_fold(text, |rest, part| {
            let head = rest.get(..part.len())?;
            let rest = rest[part.len()..].strip_prefix(HYPHENS)?;
            head.eq_ignore_ascii_case(part).then_some(rest)
        })?;
        let (digits, tail) = split_digits(after_family);
        let mut rest = tail;
        while let Some((more, after)) = rest.strip_prefix('.').map(split_digits)
            && !more.is_empty()
        {
            rest = after;
        }
        rest = rest
            .strip_prefix(|c: char| c.is_ascii_alphabetic())
            .unwrap_or(rest);
        let suffix = tail[..tail.len() - rest.len()].to_ascii_uppercase();
        let number = digits.parse().ok()?;
        (!rest.starts_with(|c: char| c.is_ascii_alphanumeric())).then(|| Named {
            label: format!("{family}-{digits}{suffix}"),
            id: Id {
                family,
                number,
                suffix,
            },
            end: text.len() - rest.len(),
        })
    })
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(
        text.find(|c: char| !c.is_ascii_digit())
            .unwrap_or(text.len()),
    )
}

/// Every id in `text` with its label, ranges spelled out while `allowance` lasts.
pub(super) fn all_in(text: &str, allowance: &mut u32) -> Vec<(Id, String)> {
    let (mut found, mut rest, mut previous) = (Vec::new(), text, ' ');
    while let Some(first) = rest.chars().next() {
        let is_inside_word = previous.is_ascii_alphanumeric() || previous == '-';
        let named = (!is_inside_word).then(|| at_start(rest)).flatten();
        previous = first;
        let Some(named) = named else {
            rest = &rest[first.len_utf8()..];
            continue;
        };
        rest = &rest[named.end..];
        let (family, from) = (named.id.family, named.id.number);
        found.push((named.id, named.label));
        if let Some((to, after)) = range_end(rest, family).filter(|(to, _)| *to > from) {
            let left = allowance.checked_sub(to - from);
            *allowance = left.unwrap_or(*allowance);
            let from = left.map_or(to, |_| from + 1);
            found.extend((from..=to).map(|number| {
                let suffix = String::new();
                (
                    Id {
                        family,
                        number,
                        suffix,
                    },
                    format!("{family}-{number}"),
                )
            }));
            rest = after;
        }
    }
    found
}

/// Reads `..AC-3`, ` to AC-3` or `..3`.
fn range_end<'a>(text: &'a str, family: &str) -> Option<(u32, &'a str)> {
    let trim = |text: &'a str| text.trim_start_matches([' ', '`', '*']);
    let after_mark = RANGE_MARKS
        .into_iter()
        .find_map(|mark| trim(text).strip_prefix(mark))?;
    if let Some(last) = at_start(trim(after_mark)) {
        let is_plain = last.id.family == family && last.id.suffix.is_empty();
        return is_plain.then(|| (last.id.number, &trim(after_mark)[last.end..]));
    }
    // `AC-1 - 3 retries` is no range, so a bare number must touch the mark.
    let (digits, rest) = split_digits(after_mark);
    Some((
        digits.parse().ok().filter(|_| !text.starts_with(' '))?,
        rest,
    ))
}
