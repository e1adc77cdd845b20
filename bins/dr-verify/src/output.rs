//! A report in the format asked for.

use std::io::{self, IsTerminal};

use dr_cli::{Console, Tone};
use dr_findings::{SarifRun, to_github_annotation, to_sarif};
use dr_verifier::{Project, Report, Style};

use crate::args::{Args, Format};

pub(crate) fn print(report: &Report, project: &Project, args: &Args, console: &Console) {
    let is_piped = args.floor_only && !io::stdout().is_terminal();
    let format = args.format.unwrap_or(if is_piped {
        Format::Jsonl
    } else {
        Format::Text
    });
    let (live, folder) = (&report.assessment.findings, project.folder_in_repository());
    let summary = |paint: &dyn Fn(Style, &str) -> String| match args.is_verbose() {
        true => report.summary(paint),
        false => report.brief(paint),
    };
    match format {
        Format::Text => {
            let paint = &|style, text: &str| tone(style).result(text);
            let findings = report.test_output(paint) + &report.diagnostics(paint);
            return console.result(findings + &summary(paint));
        }
        Format::Json => return console.json(report),
        Format::Markdown => return console.result(report.to_markdown()),
        Format::Tasks => console.result(report.to_task_list()),
        Format::Jsonl => live.iter().for_each(|finding| console.json(finding)),
        Format::Github => live
            .iter()
            .for_each(|finding| console.result(to_github_annotation(finding, &folder))),
        Format::Sarif => {
            let mut run = SarifRun::new("dr-verify", env!("CARGO_PKG_VERSION"));
            (run.folder, run.gaps) = (folder, report.incomplete.clone());
            console.json(&to_sarif(&report.assessment, &run));
        }
    }
    // These formats have no place for the verdict.
    let paint = &|style, text: &str| tone(style).progress(text);
    console.progress(report.test_output(paint) + &summary(paint));
}

fn tone(style: Style) -> Tone {
    match style {
        Style::Good => Tone::Good,
        Style::Doubtful => Tone::Doubtful,
        Style::Bad => Tone::Bad,
        Style::Faint => Tone::Faint,
        _ => Tone::Strong,
    }
}
