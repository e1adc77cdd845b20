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
    match format {
        Format::Text => {
            let paint = &|style, text: &str| tone(style).result(text);
            return console.result(report.diagnostics(paint) + &report.summary(paint));
        }
        Format::Json => return console.json(report),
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
    console.progress(report.summary(&|style, text| tone(style).progress(text)));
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
