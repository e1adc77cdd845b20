//! What a call left behind: its reply, and the file that it wrote.

use dr_agent::{Answer, Reply};
use serde_json::Value;

use crate::long_integers;

pub(crate) struct CallOutput {
    pub(crate) answer: Answer,
    /// The text of the output file, if it was written.
    pub(crate) file: Option<String>,
}

impl CallOutput {
    /// The output file's text, or else the reply's.
    pub(crate) fn text(&self) -> &str {
        match (&self.file, &self.answer) {
            (Some(text), _) | (None, Answer::Reply(Reply { text, .. })) => text,
            (None, _) => "",
        }
    }

    /// The JSON in that text that `is_wanted`.
    pub(crate) fn json(&self, is_wanted: impl Fn(&Value) -> bool) -> Result<Value, String> {
        let text = long_integers::as_strings(self.text());
        let found =
            serde_json::from_str(&text).or_else(|_| dr_text::extract_json_where(&text, is_wanted));
        found.map_err(|error| match self.file {
            Some(_) => format!("the output file is not valid JSON: {error}"),
            None => format!("no output file was written, and the reply is no substitute: {error}"),
        })
    }

    /// `problem`, or the way the call ended if that explains it.
    pub(super) fn explain(&self, problem: String) -> String {
        match &self.answer {
            Answer::TimedOut => "timed out".into(),
            Answer::Failed(why) => why.clone(),
            Answer::Reply(reply) if reply.denied_tools.is_empty() => problem,
            Answer::Reply(reply) => {
                format!("denied tools: {}; {problem}", reply.denied_tools.join(", "))
            }
        }
    }
}
