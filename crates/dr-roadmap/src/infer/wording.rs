//! The English of a task: which verbs give the orders, and what they are about.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Collect,
    Revise,
    Derive,
}

#[derive(Default)]
pub(super) struct Wording {
    /// The first verb that opens a clause.
    pub(super) lead: Option<Verb>,
    pub(super) has_revising_verb: bool,
    /// It is sent to the web.
    pub(super) goes_out: bool,
    /// It speaks of entries that exist already.
    pub(super) speaks_of_data: bool,
    pub(super) says_this_phase: bool,
    /// `top 10`, `next five` or `final`.
    pub(super) ordering: Option<String>,
}

impl Wording {
    pub(super) fn of(prose: &str) -> Self {
        let text = prose.to_ascii_lowercase();
        let mut found = Self {
            goes_out: text.contains("://"),
            ..Self::default()
        };
        let mut opens_clause = true;
        let mut quoted = false;
        let mut previous = "";
        // An inch mark or a stray quote must not hide the rest of the task.
        let has_quotes = text.contains('”')
            || memchr::memchr_iter(b'"', text.as_bytes())
                .count()
                .is_multiple_of(2);
        for (gap, word) in gaps_and_words(&text) {
            if gap != " " {
                quoted ^= has_quotes && gap.matches(['"', '“', '”']).count() % 2 == 1;
                opens_clause |= gap.len() > 1
                    && gap.contains(['.', ',', ';', ':', '|', '?', '!', '—', '–', '-', '&', '(']);
            }
            if quoted {
                (previous, opens_clause) = ("", false);
                continue;
            }
            found.note(previous, word);
            if opens_clause {
                found.note_verb(previous, word);
            }
            opens_clause = matches!(word, "and" | "then") || (opens_clause && is_preamble(word));
            previous = word;
        }
        found
    }

    fn note(&mut self, previous: &str, word: &str) {
        match (previous, word) {
            ("this" | "current", "phase") => self.says_this_phase = true,
            ("top" | "next", count) if is_count(count) => {
                self.ordering
                    .get_or_insert_with(|| format!("{previous} {count}"));
            }
            (_, "final") => {
                self.ordering.get_or_insert_with(|| word.to_owned());
            }
            (
                _,
                "entries" | "entry" | "data" | "dataset" | "records" | "results" | "findings"
                | "existing" | "collected" | "gathered" | "duplicate" | "duplicates" | "conflicts"
                | "conflicting" | "missing" | "unverified" | "incomplete" | "above" | "all",
            )
            | ("so", "far")
            | ("clean", "up") => self.speaks_of_data = true,
            _ => {}
        }
    }

    fn note_verb(&mut self, previous: &str, word: &str) {
        let verb = match word {
            "search" | "visit" | "fetch" | "browse" | "scrape" | "crawl" | "google"
            | "download" | "look" => {
                self.goes_out = true;
                Verb::Collect
            }
            "check"
                if previous == "cross"
                    || previous == "double"
                    || previous == "re"
                    || previous == "fact" =>
            {
                Verb::Revise
            }
            "duplicate" if previous == "de" => Verb::Revise,
            "reference" if previous == "cross" => Verb::Revise,
            "find" | "check" | "collect" | "gather" | "research" | "extract" | "list"
            | "investigate" | "profile" => Verb::Collect,
            // These can only be done to what is there.
            "cleanup" | "deduplicate" | "deduplication" | "dedupe" | "dedup" | "normalise"
            | "normalize" | "standardise" | "standardize" | "prune" | "tidy" | "revise"
            | "backfill" => {
                self.speaks_of_data = true;
                Verb::Revise
            }
            "clean" | "verify" | "verification" | "validate" | "validation" | "fill"
            | "crosscheck" | "recheck" | "correct" | "fix" | "update" | "reconcile" | "resolve"
            | "merge" | "consolidate" | "remove" | "enrich" | "audit" | "confirm" => Verb::Revise,
            "rank" | "ranking" | "map" | "identify" | "analyse" | "analyze" | "analysis"
            | "score" | "synthesise" | "synthesize" | "synthesis" | "summarise" | "summarize"
            | "summary" | "compare" | "categorise" | "categorize" | "classify" | "cluster"
            | "prioritise" | "prioritize" | "aggregate" | "recommend" | "calculate" | "compute"
            | "write" | "draft" | "derive" => Verb::Derive,
            _ => return,
        };
        self.lead.get_or_insert(verb);
        self.has_revising_verb |= verb == Verb::Revise;
    }
}

/// Each run of ASCII letters and digits, after all that parts it from the one before.
fn gaps_and_words(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (gap, rest) =
            text.split_at(text.bytes().position(|byte| byte.is_ascii_alphanumeric())?);
        let word;
        (word, text) = rest.split_at(rest.bytes().take_while(u8::is_ascii_alphanumeric).count());
        Some((gap, word))
    })
}

/// A word that may stand before a clause's verb, as in "Final P1 cleanup" or "cross-check".
fn is_preamble(word: &str) -> bool {
    matches!(
        word,
        "final"
            | "finally"
            | "first"
            | "now"
            | "also"
            | "please"
            | "phase"
            | "data"
            | "deep"
            | "manually"
            | "cross"
            | "double"
            | "fact"
            | "re"
            | "de"
    ) || word
        .trim_start_matches('p')
        .starts_with(|c: char| c.is_ascii_digit())
}

fn is_count(word: &str) -> bool {
    let is_number = word.len() <= 6 && word.bytes().all(|byte| byte.is_ascii_digit());
    is_number
        || matches!(
            word,
            "n" | "two"
                | "three"
                | "four"
                | "five"
                | "six"
                | "seven"
                | "eight"
                | "nine"
                | "ten"
                | "twelve"
                | "fifteen"
                | "twenty"
                | "thirty"
                | "fifty"
                | "hundred"
        )
}
