//! Making a report from a project's files.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use dr_agent::Sources;
use dr_evidence::{Lookup, Texts};
use dr_research::{ClaimChecker, MemoCitation, OutputFormat, Project, layout};
use dr_text::{Redactor, quotations, truncate};
use jiff::Timestamp;

use crate::bibliography::Bibliography;
use crate::context::{Context, Excerpts};
use crate::data::ProjectData;
use crate::evidence::{Evidence, Finding};
use crate::ids::Ids;
use crate::prose::{self, Kind};
use crate::read_ahead::read_ahead;
use crate::report::{Memo, Report};
use crate::stored::Stored;
use crate::table::{Findings, Table};
use crate::unread::{self, Unread};
use crate::{ReportError, field, list, redact};

const STOCK_HEADINGS: [&str; 5] = [
    "further question",
    "project",
    "research project",
    "mission",
    "goal",
];
const MOST_MISSION_CHARS: usize = 400;
const MOST_MEMO_CHARS: usize = 200_000;

/// By source, each place for a context, and the quotes of which one should be there.
type Wanted<'a> = BTreeMap<&'a str, Vec<(Vec<&'a str>, &'a mut Option<Context>)>>;

impl Report {
    /// As [`checked`](Self::checked), but it reads no source, and so cannot see that one has changed.
    ///
    /// # Errors
    ///
    /// The same.
    pub fn of(project: &Project, now: Timestamp) -> Result<Self, ReportError> {
        let mut checker = ClaimChecker::new(project, &Unread)?;
        unread::finish(Self::read(project, &mut checker, &[], now))
    }

    /// Reads the project's data, for a report dated `now`. Each quote is looked up again in
    /// `sources`, and has the words around it.
    ///
    /// It has the ids of the last report that was [saved](Self::save), and its summary too if the
    /// findings are the same. Secrets in its text, and those of the environment, are hidden.
    ///
    /// # Errors
    ///
    /// If the goal, a task's output or a sidecar cannot be read. Without its sidecar, a refuted
    /// value would pass for one that is only pending.
    pub async fn checked(
        project: &Project,
        sources: &dyn Sources,
        now: Timestamp,
    ) -> Result<Self, ReportError> {
        let mut checker = ClaimChecker::new(project, sources)?;
        let mut report = Self::read(project, &mut checker, &sources.documents(), now).await?;
        report.add_context_from(checker.texts(), sources).await;
        Ok(report)
    }

    async fn read(
        project: &Project,
        checker: &mut ClaimChecker<'_>,
        documents: &[String],
        now: Timestamp,
    ) -> Result<Self, ReportError> {
        let mut all_data = ProjectData::read(project);
        let mut warnings = project.warnings();
        for unreadable in all_data.unreadable.drain(..) {
            if !unreadable.is_stray {
                return Err(unreadable.error.into());
            }
            warnings.push(format!(
                "{} is left out: it is not a JSON array of entries",
                unreadable.file
            ));
        }
        let mut survey = all_data.survey(drop)?;
        warnings.append(&mut survey.omissions);
        let Findings {
            mut tables,
            mut claims,
            mut trust,
        } = Findings::of(project, &all_data, &survey, checker).await?;
        let citations = checker.check_memos().await?;
        citations
            .iter()
            .for_each(|it| trust.count_memo(it.grounding));
        let of_rows = tables
            .iter()
            .flat_map(|it| &it.rows)
            .flat_map(|row| &row.sources);
        let cited = of_rows.chain(claims.iter().map(|it| &it.claim.source_url));
        let cited = cited
            .filter(|url| !url.starts_with("http"))
            .cloned()
            .collect();
        warnings.extend(unread_caveat(&project.unread_among(documents, &cited)));
        let mut ids = Ids::read(project).unwrap_or_default();
        ids.renumber(&mut tables, &mut claims);
        let redactor = dr_agent::redactor_for(project.root().path());
        redact::findings(&redactor, &mut tables, &mut claims);
        for Table { file, columns, .. } in tables.iter().filter(|table| table.lacks_columns()) {
            warnings.push(format!(
                "the table of {file} shows only its first {} fields",
                columns.len()
            ));
        }

        let goal = project.text(layout::GOAL)?.unwrap_or_default();
        let goal = redactor.redact(&goal).into_owned();
        let (title, mission) = title_and_mission(project, &goal);
        let mut report = Self {
            version: 1,
            title,
            mission,
            generated_at: now,
            tasks: project.tasks().iter().collect(),
            trust: trust.into(),
            warnings,
            sources: bibliography(&tables, &claims),
            claim_index: claims.iter().map(|it| it.id).zip(0..).collect(),
            tables,
            claims,
            ids,
            memos: memos(project, &citations, &redactor)?,
            redactor,
            summary: None,
            goal,
        };
        report.restore_summary(project);
        Ok(report)
    }

    /// Adds what `sources` still hold: the words around each quote, its page, and each title. It
    /// changes no verdict or count.
    pub async fn add_context(&mut self, sources: &dyn Sources) {
        self.add_context_from(&Texts::default(), sources).await;
    }

    /// Reads only the sources that are not `held` already.
    async fn add_context_from(&mut self, held: &Texts, sources: &dyn Sources) {
        let mut wanted = Wanted::new();
        let urls: Vec<_> = self.sources.works.iter().map(|it| it.url.clone()).collect();
        wanted.extend(urls.iter().map(|url| (url.as_str(), Vec::new())));
        for it in &mut self.claims {
            let Evidence {
                claim,
                context,
                adversary,
                unredacted_quote,
                ..
            } = it;
            if let Some(quote) = unredacted_quote.as_ref().or(claim.source_quote.as_ref()) {
                let lookups = wanted.entry(&claim.source_url).or_default();
                lookups.push((vec![quote.as_str()], context));
            }
            if let Some(Finding {
                evidence: Some(evidence),
                evidence_url,
                context,
                ..
            }) = adversary.as_deref_mut()
            {
                let url = evidence_url.as_ref().unwrap_or(&claim.source_url);
                wanted
                    .entry(url)
                    .or_default()
                    .push((quotations(evidence), context));
            }
        }
        let found_ahead = find_ahead(held, &wanted);
        // One source at a time, so that memory does not grow with their number.
        for ((url, lookups), found_ahead) in wanted.into_iter().zip(found_ahead) {
            let Some(work) = self.sources.cite(url) else {
                continue;
            };
            let loaded = Texts::load(sources, held.get(url).is_none().then_some(url)).await;
            work.missing = loaded.is_missing(url);
            let Some(source) = held.get(url).or(loaded.get(url)) else {
                continue;
            };
            let heading = || {
                source
                    .text()
                    .trim_start()
                    .lines()
                    .next()?
                    .strip_prefix("# ")
            };
            let title = source.map().title.as_deref().or_else(heading);
            work.set_title(&self.redactor.redact(title.unwrap_or_default()));
            let excerpts = LazyCell::new(|| Excerpts::new(url, source, &self.redactor));
            let mut found_ahead = found_ahead.into_iter();
            for (quotes, context) in lookups {
                let found = found_ahead
                    .next()
                    .unwrap_or_else(|| source.find_any(quotes));
                *context = found.passage().and_then(|it| excerpts.around(it));
                work.add_page(context.as_ref().and_then(|it| it.locator.as_ref()));
            }
        }
    }
}

/// Looks up each source's quotes on a second thread. For a source that is not `held`, it gives none.
fn find_ahead(held: &Texts, wanted: &Wanted<'_>) -> Box<dyn Iterator<Item = Vec<Lookup>> + Send> {
    let owned = |quotes: &[&str]| Vec::from_iter(quotes.iter().copied().map(String::from));
    let searches = wanted.iter().map(|(url, lookups)| {
        let source = held.get(url)?.clone();
        Some((
            source,
            Vec::from_iter(lookups.iter().map(|it| owned(&it.0))),
        ))
    });
    let searches: Arc<[_]> = searches.collect();
    read_ahead((0..searches.len()).map(move |index| {
        let Some((source, lookups)) = &searches[index] else {
            return Vec::new();
        };
        let find = |quotes: &Vec<String>| source.find_any(quotes.iter().map(String::as_str));
        lookups.iter().map(find).collect()
    }))
}

fn unread_caveat(documents: &[String]) -> Option<String> {
    let paths: Vec<_> = documents
        .iter()
        .map(|url| url.trim_start_matches("file:"))
        .collect();
    (!paths.is_empty()).then(|| format!("no task has read {}", list::first_few(&paths, ", ")))
}

fn bibliography(tables: &[Table], claims: &[Evidence]) -> Bibliography {
    let mut sources = Bibliography::default();
    for url in tables
        .iter()
        .flat_map(|it| &it.rows)
        .flat_map(|row| &row.sources)
    {
        sources.cite(url);
    }
    for it in claims {
        if let Some(work) = sources.cite(&it.claim.source_url) {
            work.claims += 1;
        }
        for other in &it.other_sources {
            sources.cite(&other.source_url);
        }
        if let Some(url) = it
            .adversary
            .as_ref()
            .and_then(|it| it.evidence_url.as_ref())
        {
            sources.cite(url);
        }
    }
    sources
}

/// The goal's first heading, unless any project could have it, and its first paragraph.
fn title_and_mission(project: &Project, goal: &str) -> (String, Option<String>) {
    let blocks = prose::blocks(&goal.replace('\u{a0}', " "));
    let first = |kind| {
        blocks
            .iter()
            .find(|it| it.kind == kind)
            .map(prose::Block::text)
    };
    let heading = first(Kind::Heading).filter(|heading| {
        !STOCK_HEADINGS
            .iter()
            .any(|stock| heading.eq_ignore_ascii_case(stock))
    });
    let title = match heading {
        Some(heading) => heading.trim_start_matches("Research Project: ").to_owned(),
        None => field::heading(
            &project
                .root()
                .path()
                .file_name()
                .unwrap_or_default()
                .to_string_lossy(),
        ),
    };
    let mission = first(Kind::Paragraph).filter(|mission| *mission != title);
    (
        title,
        mission.map(|mission| truncate(&mission, MOST_MISSION_CHARS).into_owned()),
    )
}

/// In the order in which tasks first write them.
fn memos(
    project: &Project,
    citations: &[MemoCitation],
    redactor: &Redactor,
) -> Result<Vec<Memo>, ReportError> {
    let (mut memos, mut seen) = (Vec::new(), BTreeSet::new());
    let outputs = project.tasks().iter().filter_map(|it| it.output.as_deref());
    let is_prose = |file: &&str| OutputFormat::of(file) == Some(OutputFormat::Markdown);
    for file in outputs.filter(is_prose).filter(|file| seen.insert(*file)) {
        let Some(text) = project.text(file)? else {
            continue;
        };
        let text = truncate(redactor.redact(&text).trim(), MOST_MEMO_CHARS).into_owned();
        let mut blocks = prose::blocks(&text);
        let title = match blocks.first() {
            Some(first) if first.kind == Kind::Heading => blocks.remove(0).text(),
            _ => file.to_owned(),
        };
        memos.push(Memo {
            file: file.to_owned(),
            text,
            title,
            blocks,
            problems: (citations.iter().filter(|it| it.file == file))
                .filter(|it| it.grounding.is_unsupported())
                .map(|it| redactor.redact(&it.to_string()).into_owned())
                .collect(),
        });
    }
    Ok(memos)
}
