//! `dr-run doctor`.

use dr_cli::{Diagnosis, Exit, Failure, Tone};
use dr_report::Health;
use dr_text::one_line;
use serde::Serialize;

use crate::app::App;
use crate::reader;

#[derive(Serialize)]
struct Report {
    runtimes: Vec<Check>,
    search: Vec<Check>,
    sandbox: Check,
    ocr: Check,
    /// Absent where there is no project.
    project: Option<Health>,
}

#[derive(Serialize)]
struct Check {
    name: String,
    usable: bool,
    detail: String,
}

impl Check {
    fn new(name: &str, result: Result<String, String>) -> Self {
        Self {
            name: name.to_owned(),
            usable: result.is_ok(),
            detail: result.unwrap_or_else(|why| why),
        }
    }
}

impl From<Diagnosis> for Check {
    fn from(it: Diagnosis) -> Self {
        Self {
            name: it.name,
            usable: it.usable,
            detail: it.detail,
        }
    }
}

pub(crate) async fn run(app: &App) -> Result<Exit, Failure> {
    let agents = &app.flags.agents;
    let diagnoses = agents.diagnose().await.into_iter();
    let diagnoses = diagnoses.chain(agents.diagnose_acp().await);
    let mut runtimes: Vec<_> = diagnoses.map(Check::from).collect();
    runtimes.push(Check::new("reader", reader::diagnose(app).await));
    let web = match app.sources_config().search {
        None => Err(
            "set SEARXNG_URL or TAVILY_API_KEY; claude and codex have a web search of their own"
                .into(),
        ),
        Some(backend) if app.flags.offline => Err(format!("{backend} is not used with --offline")),
        Some(backend) => (backend.check().await)
            .map(|()| backend.to_string())
            .map_err(|why| format!("{backend}: {why}")),
    };
    let ocr = app.sources_config().converter.ocr;
    let ocr = ocr.map(|it| format!("{} ({})", it.program.display(), it.languages));
    let report = Report {
        runtimes,
        search: vec![Check::new("web", web)],
        sandbox: agents.diagnose_sandbox().await.into(),
        ocr: Check::new(
            "ocr",
            ocr.ok_or_else(|| "install tesseract to read scanned pages".into()),
        ),
        project: Health::of("."),
    };

    if app.flags.json {
        app.console.json(&report);
    } else {
        show(app, &report);
    }
    let is_sound = report
        .project
        .as_ref()
        .is_none_or(|health| health.problems.is_empty());
    let can_run = report.runtimes.iter().any(|runtime| runtime.usable);
    Ok(if is_sound && can_run {
        Exit::Done
    } else {
        Exit::FellShort
    })
}

fn show(app: &App, report: &Report) {
    let line = |tone: Tone, mark: &str, text: &str| {
        app.console.result(format_args!(
            "  {} {}",
            tone.result(format_args!("{mark:<7}")),
            one_line(text)
        ));
    };
    for (title, checks) in [
        ("Runtimes", &report.runtimes[..]),
        ("Search", &report.search),
        ("Sandbox", std::slice::from_ref(&report.sandbox)),
        ("Scans", std::slice::from_ref(&report.ocr)),
    ] {
        app.console.result(Tone::Strong.result(title));
        for Check {
            name,
            usable,
            detail,
        } in checks
        {
            let (tone, mark) = if *usable {
                (Tone::Good, "ok")
            } else {
                (Tone::Faint, "no")
            };
            line(tone, mark, &format!("{name}: {detail}"));
        }
    }
    app.console.result(Tone::Strong.result("Project"));
    let Some(health) = &report.project else {
        return line(Tone::Faint, "none", "`dr-run new` starts one");
    };
    health
        .problems
        .iter()
        .for_each(|problem| line(Tone::Bad, "problem", problem));
    health
        .warnings
        .iter()
        .for_each(|warning| line(Tone::Doubtful, "warning", warning));
    if health.problems.is_empty() {
        line(Tone::Good, "ok", "ready to run");
    }
}
