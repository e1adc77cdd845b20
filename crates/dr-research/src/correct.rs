//! Recording a person's correction of a value.

use std::collections::BTreeSet;
use std::sync::Arc;

use dr_agent::{Clock, Sources};
use dr_evidence::{Lookup, Texts};
use dr_scoring::{
    FieldCorrection, Identity, Marker, cites_source, entry_name, field_value, is_bookkeeping,
    name_key,
};
use dr_store::{OsDisk, StoreError};
use serde::Serialize;
use serde_json::Value;

use crate::runner::entry_time;
use crate::writer::{Edit, ProjectWriter};
use crate::{Project, ProjectError, RunError, layout, long_integers};

const MOST_SUGGESTED: usize = 12;

/// What a person says that a value should be.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ValueCorrection {
    /// The entry's name, in any letter case.
    pub entity: String,
    /// Where several entities have that name, a part of the site, place or id of the one meant.
    pub which: Option<String>,
    /// The field.
    pub field: String,
    /// The value as typed. It is read as JSON where the field does not hold text.
    pub value: String,
    /// Why.
    pub reason: String,
    /// A web address, or the name of one of the project's documents.
    pub source: Option<String>,
    /// Words from that source. They are looked up.
    pub quote: Option<String>,
}

impl ValueCorrection {
    /// A correction that cites nothing. Set the other fields directly.
    pub fn new(
        entity: impl Into<String>,
        field: impl Into<String>,
        value: impl Into<String>,
        reason: impl Into<String>,
    ) -> Self {
        Self {
            entity: entity.into(),
            which: None,
            field: field.into(),
            value: value.into(),
            reason: reason.into(),
            source: None,
            quote: None,
        }
    }
}

/// A correction that is on record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Corrected {
    /// The data files that were changed.
    pub files: Vec<String>,
    /// The entry's name, as it is stored.
    pub entity: String,
    /// The field.
    pub field_name: String,
    /// What it was, if it was anything.
    pub old: Option<Value>,
    /// What it is.
    pub new: Value,
    /// Why the source could not be checked, if it could not.
    pub unchecked: Option<String>,
}

/// Why a correction was not recorded. Nothing was changed, unless it is [`Run`](Self::Run).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its fields are")]
pub enum CorrectError {
    /// No entry has the name.
    #[error("no entry is called \"{name}\"{}", listed("; did you mean", .similar))]
    #[non_exhaustive]
    UnknownEntity { name: String, similar: Vec<String> },
    /// Several entities have the name, and `which` picks none or more than one.
    #[error("it is unclear which \"{name}\" is meant{}", listed("; there are", .choices))]
    #[non_exhaustive]
    Ambiguous { name: String, choices: Vec<String> },
    /// The entry has no such field, and no schema gives it one.
    #[error("there is no field `{field}` to correct{}", listed("; the fields are", .known))]
    #[non_exhaustive]
    UnknownField { field: String, known: Vec<String> },
    /// The value is blank, or not of the field's type.
    #[error("`{field}` takes {wanted}, or NOT_FOUND")]
    #[non_exhaustive]
    BadValue { field: String, wanted: &'static str },
    /// The reason is blank.
    #[error("a correction needs a reason")]
    NoReason,
    /// A quote came with no source.
    #[error("a quote needs the source that it is from")]
    NoSource,
    /// The source does not exist.
    #[error("{0} does not exist")]
    SourceMissing(String),
    /// The quote is not in the source.
    #[error("the quote is not in {0}; copy it exactly, or leave it out")]
    QuoteNotFound(String),
    /// A run holds the project, or a file cannot be read or written.
    #[error(transparent)]
    Run(#[from] RunError),
}

impl From<StoreError> for CorrectError {
    fn from(error: StoreError) -> Self {
        Self::Run(error.into())
    }
}

impl From<ProjectError> for CorrectError {
    fn from(error: ProjectError) -> Self {
        Self::Run(RunError::Refused(error))
    }
}

fn listed(lead: &str, items: &[String]) -> String {
    match items {
        [] => String::new(),
        _ => format!(
            "{lead}: {}",
            items[..items.len().min(MOST_SUGGESTED)].join(", ")
        ),
    }
}

impl Project {
    /// Sets a value in every entry of one entity. The old value is kept, and no run changes the new one.
    ///
    /// # Errors
    ///
    /// If it does not name one entity and one of its fields, or what it cites is not there.
    pub async fn correct(
        &self,
        wanted: &ValueCorrection,
        sources: &dyn Sources,
        clock: Arc<dyn Clock>,
    ) -> Result<Corrected, CorrectError> {
        let mut correction =
            FieldCorrection::new(Value::Null, wanted.reason.trim(), entry_time(&*clock));
        if correction.reason.is_empty() {
            return Err(CorrectError::NoReason);
        }
        let unchecked = cite(&mut correction, wanted, sources).await?;
        // The entries are read under the lock, once a killed run's work has reached them.
        let mut writer = ProjectWriter::open(self.root(), Arc::new(OsDisk), clock)?;
        let result = self.record_correction(&mut writer, wanted, correction);
        writer.close()?;
        result.map(|corrected| Corrected {
            unchecked,
            ..corrected
        })
    }

    fn record_correction(
        &self,
        writer: &mut ProjectWriter,
        wanted: &ValueCorrection,
        mut correction: FieldCorrection,
    ) -> Result<Corrected, CorrectError> {
        let field = wanted.field.trim();
        let (identity, mut entries) = self.entries_of_entity(wanted)?;
        let old = entries
            .iter()
            .find_map(|(_, entry)| field_value(entry, field))
            .cloned();
        if is_bookkeeping(field) || (old.is_none() && self.field_schemas(field).next().is_none()) {
            let fields = entries
                .iter()
                .filter_map(|(_, entry)| entry.as_object())
                .flat_map(|it| it.keys());
            let known: BTreeSet<_> = fields.filter(|it| !is_bookkeeping(it)).cloned().collect();
            return Err(CorrectError::UnknownField {
                field: field.to_owned(),
                known: known.into_iter().collect(),
            });
        }
        match old {
            Some(_) => entries.retain(|(_, entry)| field_value(entry, field).is_some()),
            None => entries.truncate(1),
        }
        correction.value = self.typed(field, wanted.value.trim(), old.as_ref())?;
        let entity = entries
            .iter()
            .find_map(|(_, entry)| entry_name(entry))
            .unwrap_or_default()
            .to_owned();
        let files: BTreeSet<_> = entries.into_iter().map(|(file, _)| file).collect();
        let edit = |file: &String| Edit::CorrectField {
            file: file.clone(),
            name: entity.clone(),
            identity: identity.clone(),
            field: field.to_owned(),
            correction: correction.clone(),
        };
        writer.record(files.iter().map(edit).collect())?;
        Ok(Corrected {
            files: files.into_iter().collect(),
            entity,
            field_name: field.to_owned(),
            old,
            new: correction.value,
            unchecked: None,
        })
    }

    /// What tells the entity from its namesakes, and its entries with their files.
    fn entries_of_entity(
        &self,
        wanted: &ValueCorrection,
    ) -> Result<(Identity, Vec<(String, Value)>), CorrectError> {
        let (name, key) = (wanted.entity.clone(), name_key(&wanted.entity));
        let (mut entries, mut similar) = (Vec::new(), BTreeSet::new());
        for file in self.data_files() {
            for entry in self.data(&file)?.entries() {
                let entry = entry?;
                match entry_name(&entry).map(|name| (name, name_key(name))) {
                    Some((_, own)) if own == key => entries.push((file.clone(), entry)),
                    Some((name, own)) if own.contains(&key) || key.contains(&own) => {
                        similar.insert(name.to_owned());
                    }
                    _ => {}
                }
            }
        }
        if entries.is_empty() {
            return Err(CorrectError::UnknownEntity {
                name,
                similar: similar.into_iter().collect(),
            });
        }
        let all: Vec<_> = entries
            .iter()
            .map(|(_, entry)| Identity::of(entry))
            .collect();
        let which = name_key(wanted.which.as_deref().unwrap_or_default());
        let meant: Vec<_> = all
            .iter()
            .filter(|it| it.as_str().contains(&which))
            .collect();
        let is_one = meant
            .iter()
            .all(|a| meant.iter().all(|b| !a.differs_from(b)));
        let Some(identity) = meant
            .iter()
            .max_by_key(|it| it.as_str().len())
            .filter(|_| is_one)
        else {
            let choices: BTreeSet<_> = all
                .iter()
                .filter(|it| !it.is_empty())
                .map(|it| it.as_str().to_owned())
                .collect();
            return Err(CorrectError::Ambiguous {
                name,
                choices: choices.into_iter().collect(),
            });
        };
        entries.retain(|(_, entry)| !Identity::of(entry).differs_from(identity));
        Ok(((*identity).clone(), entries))
    }

    /// The value that `text` stands for, by the field's schema or else its old value.
    fn typed(&self, field: &str, text: &str, old: Option<&Value>) -> Result<Value, CorrectError> {
        let bad = |wanted| CorrectError::BadValue {
            field: field.to_owned(),
            wanted,
        };
        let as_text = Value::from(text);
        if text.is_empty() {
            return Err(bad("a value"));
        } else if Marker::of(&as_text).is_some() {
            return Ok(as_text);
        }
        let json = serde_json::from_str::<Value>(&long_integers::as_strings(text)).ok();
        let is_number = |it: &Value| it.is_number() || (it.is_string() && !text.starts_with('"'));
        let only_if = |fits: &dyn Fn(&Value) -> bool, wanted| {
            json.clone().filter(fits).ok_or_else(|| bad(wanted))
        };
        match self
            .field_schemas(field)
            .find_map(|schema| schema.get("type")?.as_str())
        {
            Some("string") => Ok(as_text),
            Some("integer") => only_if(
                &|it| is_number(it) && !it.is_f64(),
                "a whole number in plain digits",
            ),
            Some("number") => only_if(&is_number, "a number in plain digits"),
            Some("boolean") => only_if(&Value::is_boolean, "true or false"),
            Some("array") => only_if(&Value::is_array, "a JSON array, such as [\"a\", \"b\"]"),
            Some("object") => only_if(&Value::is_object, "a JSON object"),
            _ if old.is_some_and(|it| it.is_string() && Marker::of(it).is_none()) => Ok(as_text),
            // 1.10 would come back as 1.1.
            _ => Ok(json
                .filter(|it| !it.is_null() && (!it.is_f64() || !text.ends_with('0')))
                .unwrap_or(as_text)),
        }
    }
}

/// Checks what the person cites and adds it. Gives the reason if the source could not be had.
async fn cite(
    correction: &mut FieldCorrection,
    wanted: &ValueCorrection,
    sources: &dyn Sources,
) -> Result<Option<String>, CorrectError> {
    let Some(source) = wanted.source.as_deref().map(str::trim) else {
        return wanted
            .quote
            .as_ref()
            .map_or(Ok(None), |_| Err(CorrectError::NoSource));
    };
    let folder = format!("{}/", layout::SOURCES);
    let url = match cites_source(source) {
        true => source.to_owned(),
        false => format!(
            "file:{folder}{}",
            source.trim_start_matches("./").trim_start_matches(&folder)
        ),
    };
    let texts = Texts::load(sources, [&url]).await;
    let unchecked = match texts.find_any(&url, wanted.quote.as_deref()) {
        Lookup::SourceMissing => return Err(CorrectError::SourceMissing(url)),
        Lookup::NotFound if wanted.quote.is_some() => return Err(CorrectError::QuoteNotFound(url)),
        Lookup::Unchecked(why) => Some(why),
        _ => None,
    };
    (correction.source_url, correction.source_quote) = (Some(url), wanted.quote.clone());
    Ok(unchecked)
}
