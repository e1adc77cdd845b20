//! robots.txt, as RFC 9309 defines it, with `Crawl-delay`.

use std::time::Duration;

use percent_encoding::percent_decode_str;
use url::{Position, Url};

/// What a site asks of one crawler.
#[derive(Debug, Default)]
pub(super) struct Rules {
    patterns: Vec<Pattern>,
    pub(super) delay: Duration,
}

#[derive(Debug, Clone)]
struct Pattern {
    /// What stands between its `*`s.
    pieces: Vec<String>,
    ends_the_path: bool,
    length: usize,
    allows: bool,
}

impl Rules {
    /// The rules of every group that names `agent`, or else of those for `*`.
    pub(super) fn parse(text: &str, agent: &str) -> Self {
        let (mut own, mut general) = (None::<Self>, Self::default());
        let (mut is_own, mut is_general, mut lists_agents) = (false, false, false);
        for line in text.trim_start_matches('\u{FEFF}').split(['\n', '\r']) {
            let Some((key, value)) = line.split('#').next().and_then(|line| line.split_once(':'))
            else {
                continue;
            };
            let (key, value) = (key.trim().to_ascii_lowercase(), value.trim());
            match key.as_str() {
                "user-agent" => {
                    if !std::mem::replace(&mut lists_agents, true) {
                        (is_own, is_general) = (false, false);
                    }
                    let name = value.split(['/', ' ']).next().unwrap_or_default();
                    is_general |= name == "*";
                    if name.eq_ignore_ascii_case(agent) {
                        is_own = true;
                        own.get_or_insert_default();
                    }
                }
                "allow" | "disallow" | "crawl-delay" => {
                    lists_agents = false;
                    let groups = [
                        own.as_mut().filter(|_| is_own),
                        is_general.then_some(&mut general),
                    ];
                    groups
                        .into_iter()
                        .flatten()
                        .for_each(|rules| rules.add(&key, value));
                }
                _ => {}
            }
        }
        own.unwrap_or(general)
    }

    fn add(&mut self, key: &str, value: &str) {
        if key == "crawl-delay" {
            let delay = value
                .parse()
                .ok()
                .and_then(|seconds| Duration::try_from_secs_f32(seconds).ok());
            self.delay = delay.unwrap_or(self.delay);
        } else if !value.is_empty() {
            self.patterns.push(Pattern {
                pieces: Vec::from_iter(
                    value
                        .strip_suffix('$')
                        .unwrap_or(value)
                        .split('*')
                        .map(decoded),
                ),
                ends_the_path: value.ends_with('$'),
                length: value.len(),
                allows: key == "allow",
            });
        }
    }

    /// The longest pattern that matches decides, and on a tie one that allows.
    pub(super) fn allow(&self, url: &Url) -> bool {
        let path = decoded(&url[Position::BeforePath..Position::AfterQuery]);
        let matching = self
            .patterns
            .iter()
            .filter(|pattern| pattern.matches(&path));
        let decisive = matching.max_by_key(|pattern| (pattern.length, pattern.allows));
        path == "/robots.txt" || decisive.is_none_or(|pattern| pattern.allows)
    }
}

impl Pattern {
    fn matches(&self, path: &str) -> bool {
        let mut pieces = self.pieces.iter().map(String::as_str);
        let rest = pieces.next().and_then(|first| path.strip_prefix(first));
        let last = self.ends_the_path.then(|| pieces.next_back());
        let rest = rest
            .and_then(|rest| pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)));
        rest.is_some_and(|rest| {
            last.is_none_or(|last| last.map_or(rest.is_empty(), |last| rest.ends_with(last)))
        })
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(rules: &str, path: &str) -> bool {
        Rules::parse(rules, "dr-run").allow(&format!("http://site.test{path}").parse().unwrap())
    }

    #[test]
    fn the_longest_matching_pattern_decides() {
        let rules = "User-agent: *\rDisallow: /a # why\r\nAllow: /a/open\nDisallow: /*.pdf$\n\
            Disallow: /*?id=*&x\nDisallow: /café\nDisallow: /only$\nDisallow: /tie\nAllow: /tie\nDisallow:";
        for path in [
            "/a",
            "/ab",
            "/b/c.pdf.pdf",
            "/b?id=1&x=2",
            "/caf%C3%A9/menu",
            "/only",
        ] {
            assert!(!allows(rules, path), "{path}");
        }
        for path in [
            "/",
            "/A",
            "/a/open/1",
            "/c.pdf?page=2",
            "/b?id=1",
            "/only/not",
            "/tie",
        ] {
            assert!(allows(rules, path), "{path}");
        }
    }

    #[test]
    fn groups_that_name_us_replace_the_general_one() {
        let general = "User-agent: *\nDisallow: /\n";
        assert!(!allows(
            &format!("User-agent: other\nAllow: /\n{general}"),
            "/a"
        ));
        assert!(allows(
            &format!("{general}User-agent: DR-RUN/1\nDisallow:"),
            "/a"
        ));
        let twice =
            "User-agent: dr-run\nUser-agent: b\nDisallow: /a\nUser-agent: dr-run\nDisallow: /b";
        assert_eq!(
            ["/a", "/b", "/c"].map(|path| allows(twice, path)),
            [false, false, true]
        );
    }
}
