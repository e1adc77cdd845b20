//! The record of what each call used.

use std::fs::File;
use std::io::Write;

use dr_agent::Spend;
use dr_store::StoreError;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::writer::Edit;
use crate::{Project, ProjectError, json_lines, layout};

#[derive(Serialize, Deserialize)]
struct Line {
    at: Timestamp,
    #[serde(flatten)]
    spend: Spend,
}

fn line(at: Timestamp, spend: Spend) -> Option<String> {
    json_lines::line(Line { at, spend })
}

pub(crate) fn edit(at: Timestamp, spend: Spend) -> Option<Edit> {
    Some(Edit::AppendLine {
        file: layout::SPEND.into(),
        line: line(at, spend)?,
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

    /// Adds a call that was made outside a run, such as for a report, to that record.
    ///
    /// # Errors
    ///
    /// If the record cannot be written.
    pub fn add_spend(&self, at: Timestamp, spend: Spend) -> Result<(), ProjectError> {
        let path = self
            .root()
            .resolve(layout::SPEND)
            .map_err(StoreError::from)?;
        let Some(line) = line(at, spend) else {
            return Ok(());
        };
        // One appending write needs no lock: a run that finds the file changed reads it again.
        let file = File::options().create(true).append(true).open(&path);
        let written = file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes()));
        Ok(written.map_err(StoreError::io("write", &path))?)
    }
}
