//! Times status, review and report on 5,000 entries with 15,000 claims, from disk to disk.
//!
//! Run it with `cargo bench -p dr-report`. With `-- FOLDER`, the project is made there and kept.

use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use dr_report::{Format, Report, Review, Status};
use dr_research::{Project, layout};
use dr_sources::{ProjectSources, SourcesConfig};
use jiff::Timestamp;
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ENTRIES: usize = 5000;
const ENTRIES_A_TASK: usize = 5;
const FIELDS: [&str; 3] = ["berths", "opened", "cargo"];
const RUNS: usize = 5;
const ARCHITECTURE: &str = r#"## Port schema

```json
{"name": "string (required)", "website": "string (required)", "region": "string", "description": "string",
 "berths": "number", "opened": "number", "cargo": "string", "sources": "array of URLs (required, min 1)"}
```

provenance_fields: ["berths", "opened", "cargo"]
"#;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let kept = std::env::args().skip(1).find(|arg| !arg.starts_with('-'));
    if let Some(folder) = &kept {
        // Fails on a folder that exists, which may be a real project.
        fs::create_dir(folder)?;
    }
    let folder = kept.map_or_else(|| scratch.path().to_owned(), PathBuf::from);
    write_project(&folder)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;

    let open = || -> Result<_> {
        let project = Project::load(&folder)?;
        let mut config = SourcesConfig::default();
        (config.offline, config.read_only) = (true, true);
        let sources = ProjectSources::open(project.root(), config)?;
        Ok((project, sources))
    };

    time("status", || {
        let (project, sources) = open()?;
        let status = runtime.block_on(Status::checked(&project, &sources))?;
        Ok(format!(
            "{} entries, {} claims, {} reviewed",
            status.completeness.entries, status.trust.claims, status.trust.reviewed
        ))
    })?;
    time("review", || {
        let (project, sources) = open()?;
        let review = runtime.block_on(Review::checked(&project, &sources))?;
        Ok(format!("{} issues", review.issues.len()))
    })?;
    time("report", || {
        let (project, sources) = open()?;
        let report =
            runtime.block_on(Report::checked(&project, &sources, Timestamp::UNIX_EPOCH))?;
        report.save(&project, &[Format::Markdown, Format::Html])?;
        let page = fs::read_to_string(folder.join("output/report.html"))?;
        let in_context = page.matches("\"context\":{").count();
        Ok(format!(
            "{in_context} quotes in context, a page of {:.1} MB",
            page.len() as f64 / 1e6
        ))
    })
}

fn time(name: &str, mut work: impl FnMut() -> Result<String>) -> Result<()> {
    let (mut times, mut outcome) = ([Duration::ZERO; RUNS], String::new());
    for time in &mut times {
        let start = Instant::now();
        outcome = work()?;
        *time = start.elapsed();
    }
    times.sort();
    let (median, best) = (times[RUNS / 2].as_secs_f64(), times[0].as_secs_f64());
    Ok(writeln!(
        io::stdout(),
        "{name}: median {median:.3} s, best {best:.3} s of {RUNS} ({outcome})"
    )?)
}

/// Each entry cites a cached page of its own, of about 5 kB, and nine claims in ten have a verdict.
fn write_project(folder: &Path) -> Result<()> {
    let write = |file: &str, text: &str| {
        let path = folder.join(file);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, text)
    };
    let filler =
        "The channel is dredged each spring, and pilots board at the outer buoy. ".repeat(17);
    let (mut todo, mut log) = (String::new(), String::new());
    let (mut entries, mut records) = (Vec::new(), Vec::new());
    for number in 0..ENTRIES {
        let task = format!("P1.{:02}", number / ENTRIES_A_TASK + 1);
        if number % ENTRIES_A_TASK == 0 {
            todo += &format!("- [x] {task} | Survey coast {number}. Output: data/ports.json\n");
            log += &format!(
                "2030-01-01T00:00:00Z | {task} | DONE | data/ports.json | 5 entries | mode:parallel\n"
            );
        }
        let url = format!("https://port{number}.example/about");
        let entry = entry(number, &task, &url);
        let mut page = format!("# Cached: {url} | 2030-01-01T00:00:00Z\n{filler}");
        for (claim, place) in dr_scoring::claims(&entry, &FIELDS)
            .iter()
            .zip(number * FIELDS.len()..)
        {
            page += &format!(
                "\n\n{} {filler}",
                claim.source_quote.as_deref().unwrap_or_default()
            );
            let (verdict, evidence) = match place % 10 {
                0 => continue,
                1 => ("refuted", Some("pilots board at the outer buoy")),
                2 => ("weakened", Some("The channel is dredged each spring")),
                _ => ("confirmed", None),
            };
            records.push(json!({
                "task_id": task, "entity": claim.entity, "field_name": claim.field_name,
                "claim_text": claim.claim_text, "verdict": verdict, "adversary_evidence": evidence,
                "evidence_verified": evidence.map_or(json!("unchecked"), |_| json!(true)),
                "verification_mode": "source_verification", "claim_fingerprint": claim.fingerprint(),
            }));
        }
        write(
            &format!(".research/source-cache/{}.txt", dr_store::digest(&url)),
            &page,
        )?;
        entries.push(entry);
    }
    write(layout::TODO, &todo)?;
    write(layout::CHANGELOG, &log)?;
    write(
        layout::GOAL,
        "# Ports\n\nWhich ports can take more cargo?\n",
    )?;
    write(layout::ROADMAP, "## Phase 1: Survey\n\nStatus: COMPLETE\n")?;
    write(layout::ARCHITECTURE, ARCHITECTURE)?;
    write("data/ports.json", &serde_json::to_string_pretty(&entries)?)?;
    Ok(write(
        "data/ports.adversary.json",
        &serde_json::to_string_pretty(&records)?,
    )?)
}

fn entry(number: usize, task: &str, url: &str) -> Value {
    let mut entry = json!({
        "name": format!("Port {number}"), "website": format!("https://port{number}.example"),
        "region": format!("Coast {}", number % 40), "description": "A tidal harbour with a rail link",
        "berths": number % 37 + 1, "opened": 1800 + number % 220, "cargo": format!("{}K tonnes", number * 7 % 990),
        "sources": [url], "status": "COMPLETE", "last_updated": "2030-01-01", "task_id": task,
    });
    for field in FIELDS {
        let value = entry[field].to_string().replace('"', "");
        entry["provenance"][field] = json!({
            "claim_text": format!("Port {number} has {field} {value}"), "source_url": url,
            "source_quote": format!("The harbour board's register gives {field} as {value} for this port."),
            "extraction_method": "direct_quote", "cross_ref_count": 0, "cross_ref_urls": [],
            "confidence_score": 0.8, "volatility_class": "stable", "adversary_verdict": "pending",
            "adversary_evidence": null, "verified_at": null, "survival_score": 0.8, "grounding": "quoted",
        });
    }
    entry
}
