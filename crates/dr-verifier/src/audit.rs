//! The audit file: a run's record, which is never replaced.

use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;

use dr_findings::{Fingerprint, Supported};
use dr_store::StoreError;
use dr_text::{fence, one_line, truncate};
use serde_json::json;

use crate::layout::{PLAIN_HOME, TASK_HOME};
use crate::{Project, Report, VerifyError};

fn folder(project: &Project) -> String {
    match project.home {
        PLAIN_HOME => PLAIN_HOME.into(),
        _ => format!("{TASK_HOME}/qa"),
    }
}

/// Writes the audit of `report`, and gives its path from the project's root.
pub(crate) fn write(project: &Project, report: &Report) -> Result<String, VerifyError> {
    if project.home == PLAIN_HOME {
        project.prepare_plain_home()?;
    }
    let shown = folder(project);
    let real = project.own_path(&shown)?;
    fs::create_dir_all(&real).map_err(StoreError::io("create", &real))?;
    let subject = project.task.as_ref().map_or("change", |id| id.as_str());
    let mut number = 0_u64;
    loop {
        number += 1;
        let name = format!("verify-{subject}-{}-{number}.md", report.stage);
        let path = real.join(&name);
        // Creating it claims the number, so two runs at once get one each.
        let mut file = match OpenOptions::new()
            .write(true)
            .create_new(true)
            .mode(0o444)
            .open(&path)
        {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
            opened => opened.map_err(StoreError::io("create", &path))?,
        };
        file.write_all(text(report, subject).as_bytes())
            .inspect_err(|_| drop(fs::remove_file(&path)))
            .map_err(StoreError::io("write", &path))?;
        return Ok(format!("{shown}/{name}"));
    }
}

fn text(report: &Report, subject: &str) -> String {
    let plain = &|_, text: &str| text.to_owned();
    let mut text = format!(
        "---\nversion: {}\ntask_id: {}\nstage: {}\nverdict: {}\nstarted_at: {}\nbase: {}\n---\n\n\
         # Verification of {subject}: {}\n\n{}\n",
        report.version,
        json!(report.task_id),
        report.stage,
        report.verdict,
        report.started_at,
        json!(report.base),
        report.verdict,
        fence(&report.summary(plain)),
    );
    let mut section = |title: &str, body: String| {
        if !body.is_empty() {
            text += &format!("\n## {title}\n\n{}\n", fence(body.trim_end()));
        }
    };
    let assessment = &report.assessment;
    let records = assessment.findings.iter().chain(&assessment.waived);
    section("Findings", report.diagnostics(plain));
    section("Warnings", report.warnings.join("\n"));
    section(
        "Findings as JSON",
        records.map(|one| format!("{}\n", json!(one))).collect(),
    );
    section(
        "Discarded",
        assessment
            .discarded
            .iter()
            .map(|one| format!("{}\n", json!(one)))
            .collect(),
    );
    section(
        "Spend",
        report
            .spend
            .iter()
            .map(|one| format!("{}\n", json!(one)))
            .collect(),
    );
    text
}

/// The project whose audit most recently named `fingerprint`, and that finding in a line.
pub(crate) fn latest_naming(
    projects: [&Project; 2],
    fingerprint: Fingerprint,
) -> Option<(&Project, String)> {
    let mut audits = Vec::new();
    for project in projects {
        let entries = project
            .own_path(&folder(project))
            .ok()
            .and_then(|real| fs::read_dir(real).ok());
        for entry in entries.into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with("verify-") {
                audits.push((
                    entry.metadata().and_then(|about| about.modified()).ok(),
                    entry.path(),
                    project,
                ));
            }
        }
    }
    audits.sort_by(|a, b| (&b.0, &b.1).cmp(&(&a.0, &a.1)));
    let wanted = fingerprint.to_string();
    audits.into_iter().find_map(|(_, path, project)| {
        let text = dr_store::Text::read(&path, dr_store::DATA_LIMIT).ok()??;
        let lines = text.lines().filter(|line| line.contains(&wanted));
        let records = lines.filter_map(|line| serde_json::from_str::<Supported>(line).ok());
        let mut all = records.flat_map(|one| one.duplicates.clone().into_iter().chain([one]));
        let finding = all.find(|one| one.fingerprint == fingerprint)?.finding;
        let line = format!(
            "{} {}: {}",
            finding.severity, finding.artifact_ref, finding.message
        );
        Some((project, truncate(&one_line(&line), 200).into_owned()))
    })
}
