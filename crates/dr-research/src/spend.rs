//! The record of what each call used.

use dr_agent::Spend;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::books::Edit;
use crate::{Project, ProjectError, layout};

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    at: Timestamp,
    #[serde(flatten)]
    spend: Spend,
}

pub(crate) fn edit(at: Timestamp, spend: Spend) -> Option<Edit> {
    let line = serde_json::to_string(&Line {
        version: 1,
        at,
        spend,
    })
    .ok()?;
    Some(Edit::AppendLine {
        file: layout::SPEND.into(),
        line,
    })
}

impl Project {
    /// What each call of each run used, oldest first.
    ///
    /// # Errors
    ///
    /// If the record cannot be read.
    pub fn spend(&self) -> Result<Vec<Spend>, ProjectError> {
        let lines: Vec<Line> = self.json_lines(layout::SPEND)?;
        Ok(lines.into_iter().map(|line| line.spend).collect())
    }

    pub(crate) fn json_lines<T: serde::de::DeserializeOwned>(
        &self,
        file: &str,
    ) -> Result<Vec<T>, ProjectError> {
        let text = self.text(file)?.unwrap_or_default();
        let items = serde_json::Deserializer::from_str(&text).into_iter();
        items
            .collect::<Result<_, _>>()
            .map_err(|error| ProjectError::invalid(file, error))
    }
}
