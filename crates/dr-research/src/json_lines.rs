//! Records of our own that hold one JSON object a line, each with its version.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Deserializer;

use crate::{Project, ProjectError};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Line<T> {
    version: u32,
    #[serde(flatten)]
    item: T,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

pub(crate) fn line(item: impl Serialize) -> Option<String> {
    let version = VERSION;
    serde_json::to_string(&Line { version, item }).ok()
}

impl Project {
    pub(crate) fn json_lines<T: DeserializeOwned>(
        &self,
        file: &str,
    ) -> Result<Vec<T>, ProjectError> {
        let text = self.log(file)?;
        let invalid = |error| ProjectError::invalid(file, error);
        // Versions come first, since a later one's fields may not parse, or may mean something else.
        for line in Deserializer::from_str(&text).into_iter() {
            let Versioned { version } = line.map_err(invalid)?;
            if version != VERSION {
                let problem = format!("a line is in format {version}; use a newer dr-run");
                return Err(ProjectError::invalid(file, problem));
            }
        }
        let items = Deserializer::from_str(&text).into_iter();
        items.collect::<Result<_, _>>().map_err(invalid)
    }
}
