//! The waiver file: findings that someone has accepted.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use dr_findings::{Fingerprint, Waivers};
use dr_store::{Disk, OsDisk, StoreError, TEXT_LIMIT, Text, parse_yaml};
use serde::Deserialize;
use serde_json::json;

use crate::layout::{PLAIN_HOME, TASK_HOME};
use crate::settings::Settings;
use crate::{Project, VerifyError, audit};

const VERSION: u32 = 1;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct WaiverFile {
    version: Option<u32>,
    waivers: Option<Vec<Waiver>>,
}

#[derive(Debug, Deserialize)]
struct Waiver {
    fingerprint: Fingerprint,
    reason: String,
}

fn parse(name: &str, text: &str) -> Result<Waivers, VerifyError> {
    let bad = |problem: String| VerifyError::in_file(name, problem);
    let file = parse_yaml::<Option<WaiverFile>>(text).map_err(|error| bad(error.to_string()))?;
    let file = file.unwrap_or_default();
    if let Some(version) = file.version.filter(|&version| version != VERSION) {
        return Err(bad(format!(
            "this release reads version {VERSION}, not {version}; upgrade it"
        )));
    }
    let entry = |Waiver {
                     fingerprint,
                     reason,
                 }| match reason.trim() {
        "" => Err(bad(format!(
            "the waiver of {fingerprint} has no reason; give one"
        ))),
        _ => Ok((fingerprint, reason)),
    };
    file.waivers.into_iter().flatten().map(entry).collect()
}

pub(crate) fn load(project: &Project, settings: Settings<'_>) -> Result<Waivers, VerifyError> {
    let paths = [TASK_HOME, PLAIN_HOME].map(|home| format!("{home}/waivers.yaml"));
    let mut waivers = Waivers::new();
    for file in settings.read(project, &paths)? {
        waivers.extend(parse(&file.name, &file.text)?);
    }
    Ok(waivers)
}

pub(crate) fn is_waiver_file(path: &str) -> bool {
    matches!(
        path.split_once('/'),
        Some((TASK_HOME | PLAIN_HOME, "waivers.yaml"))
    )
}

/// What [`waive`] did.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Waived {
    /// The waiver file, from the project's root.
    pub file: PathBuf,
    /// The finding, if an audit file names it.
    pub finding: Option<String>,
    /// Whether it was waived before, so that nothing was written.
    pub already: bool,
}

/// Adds a waiver to the project that `folder` is in, beside the latest audit that names the
/// finding. The rest of the file keeps its bytes.
///
/// # Errors
///
/// If `reason` is empty, or the file cannot be read or added to.
pub fn waive(
    folder: impl AsRef<Path>,
    fingerprint: Fingerprint,
    reason: &str,
) -> Result<Waived, VerifyError> {
    let reason = dr_text::one_line(reason);
    if reason.is_empty() {
        return Err(VerifyError::NoReason);
    }
    let with_tasks = Project::locate(folder.as_ref(), true)?;
    let plain = Project::locate(folder.as_ref(), false)?;
    let (project, finding) = match audit::latest_naming([&with_tasks, &plain], fingerprint) {
        Some((project, finding)) => (project, Some(finding)),
        None if with_tasks.root() == plain.root() || plain.git.is_none() => (&with_tasks, None),
        None => (&plain, None),
    };

    let file = format!("{}/waivers.yaml", project.home);
    let path = project.own_path(&file)?;
    let home = path.parent().unwrap_or(&path);
    // Held until the end, so that two waivers at once both stay.
    let _lock = fs::create_dir_all(home)
        .and_then(|()| File::open(home))
        .inspect(|folder| drop(folder.lock()))
        .map_err(StoreError::io("open", home))?;
    let text = Text::read(&path, TEXT_LIMIT)?.unwrap_or_default();
    let mut waivers = parse(&file, &text)?;
    let already = waivers.contains_key(&fingerprint);
    if !already {
        let edited = append(&text, fingerprint, &reason, finding.as_deref());
        waivers.insert(fingerprint, reason);
        if edited.len() as u64 > TEXT_LIMIT || parse(&file, &edited).ok() != Some(waivers) {
            let problem = "nothing can be added safely, as it is full or does not end with a block \
                           list under `waivers:`; add the waiver by hand";
            return Err(VerifyError::in_file(file, problem));
        }
        OsDisk.replace(&path, &text.encode(&edited))?;
    }
    Ok(Waived {
        file: file.into(),
        finding,
        already,
    })
}

fn append(text: &Text, fingerprint: Fingerprint, reason: &str, finding: Option<&str>) -> String {
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let lines: Vec<_> = text.lines().filter(is_content).collect();
    let item = lines
        .iter()
        .find(|line| line.trim_start().starts_with("- "));
    let indent = item.map_or("  ", |line| &line[..line.len() - line.trim_start().len()]);

    let mut added = Vec::new();
    if lines.is_empty() {
        added.push(format!("version: {VERSION}"));
    }
    if !lines.iter().any(|line| line.starts_with("waivers:")) {
        added.push("waivers:".into());
    }
    // A JSON string is a YAML string too.
    added.push(format!("{indent}- fingerprint: \"{fingerprint}\""));
    added.push(format!("{indent}  reason: {}", json!(reason)));
    added.extend(finding.map(|finding| format!("{indent}  finding: {}", json!(finding))));

    let newline = text.newline();
    let kept = match lines.last() {
        Some(&"waivers: []") => text.replacen("waivers: []", "waivers:", 1),
        _ => text.to_string(),
    };
    let gap = if kept.is_empty() || kept.ends_with(newline) {
        ""
    } else {
        newline
    };
    format!("{kept}{gap}{}{newline}", added.join(newline))
}
