//! Checking the summary as any other report's citations are checked.

use dr_agent::{CallContext, Sources};
use dr_check::{Audit, Claim, Judge};

use crate::evidence::Standing;
use crate::report::Report;
use crate::summary::{Span, Summary, Support};

impl Report {
    /// Weighs each cited statement of the summary against the sources behind its citations, by
    /// code and then by `judge`. One that they do not bear out is marked wherever it is shown.
    ///
    /// It gives the reasons why the judge left any statement unsettled.
    pub async fn weigh_summary(
        &mut self,
        sources: &dyn Sources,
        judge: Option<&dyn Judge>,
        context: &CallContext,
    ) -> Vec<String> {
        let Some(Summary { blocks, mut record }) = self.summary.take() else {
            return Vec::new();
        };
        let (mut keys, mut claims) = (Vec::new(), Vec::new());
        for block in &blocks {
            let mut before = String::new();
            for span in &block.spans {
                if let Some(urls) = self.sources_behind(span) {
                    let mut claim = Claim::new(span.statement(), urls);
                    claim.context.clone_from(&before);
                    claims.push(claim);
                    keys.push(span.key());
                }
                before += &span.text;
            }
        }
        let mut audit = Audit::by_code(&claims, sources).await;
        if let Some(judge) = judge {
            audit.judge(judge, None, context, |_| {}).await;
        }
        for (key, finding) in keys.into_iter().zip(audit.findings()) {
            let reason = self.redactor.redact(&finding.reason).into_owned();
            let outcome = finding.outcome;
            record.support.insert(key, Support { outcome, reason });
        }
        self.summary = Some(Summary::new(blocks, record));
        audit.failures().iter().map(ToString::to_string).collect()
    }

    /// `None` if `span` cites nothing, or rests on a person's word or on a conclusion, which no
    /// source need state.
    fn sources_behind(&self, span: &Span) -> Option<Vec<&str>> {
        let mut urls = Vec::new();
        for citation in &span.citations {
            let (kind, number) = citation.label.split_at_checked(1)?;
            let id = number.parse().ok()?;
            if kind == "C" {
                let it = self
                    .claim(id)
                    .filter(|it| it.verdict != Standing::Corrected)?;
                urls.push(it.claim.source_url.as_str());
                urls.extend(it.other_sources.iter().map(|it| it.source_url.as_str()));
                urls.extend(
                    it.adversary
                        .iter()
                        .filter_map(|it| it.evidence_url.as_deref()),
                );
            } else {
                let row = self.rows().find(|row| row.id == id)?;
                let mut values = row.cells.values().flat_map(|cell| &cell.values);
                if row.conclusion.is_some() || values.any(|it| it.correction.is_some()) {
                    return None;
                }
                urls.extend(row.sources.iter().map(String::as_str));
            }
        }
        urls.retain(|url| !url.is_empty());
        urls.sort_unstable();
        urls.dedup();
        (!urls.is_empty() && !span.statement().is_empty()).then_some(urls)
    }
}
