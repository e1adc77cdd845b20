//! Gives a verdict on findings of your own: one from a lint, and two from a model's reply.
//!
//! Run it with `cargo run -p dr-findings --example own_findings`.

use std::io::{self, Write};

use dr_findings::{
    Assessment, Category, Evidence, Examiner, Finding, Layer, Review, Revision, Severity, Verdict,
    Waivers,
};

const SOURCE: &str = "\
def refund(order):
    # TODO: partial refunds
    gateway.pay(order.customer, order.total)
";

const REPLY: &str = r#"
{"artifact_ref": "shop.py:9", "severity": "medium", "category": "correctness", "message": "A second call pays twice.", "evidence": {"type": "file_quote", "source": "shop.py:9", "excerpt": "gateway.pay(order.customer, order.total)"}}
{"artifact_ref": "shop.py:4", "severity": "high", "category": "safety", "message": "The card number is logged.", "evidence": {"type": "file_quote", "source": "shop.py:4", "excerpt": "log(order.card)"}}
{"total_new_findings": 2}
"#;

fn main() -> io::Result<()> {
    let evidence = Evidence::file_quote("shop.py:2".into(), "# TODO: partial refunds");
    let lint = Finding::new(
        Layer::Floor,
        Severity::Low,
        Category::Completeness,
        "A TODO is left.",
        evidence,
    );
    let review = Review::parse(REPLY, Layer::Dispatch);

    let mut examiner = Examiner::new(|path, revision| {
        (path == "shop.py" && revision == Revision::Current).then(|| SOURCE.to_owned())
    });
    let findings = review.findings.into_iter().chain([lint]);
    let examined = findings.map(|finding| examiner.examine(finding));
    let malformed = review.malformed.into_iter().map(Err);
    let assessment = Assessment::new(examined.chain(malformed), &Waivers::new());
    let verdict = match review.fault {
        Some(_) => assessment.verdict().max(Verdict::Incomplete),
        None => assessment.verdict(),
    };

    let mut out = io::stdout();
    for finding in assessment.findings.iter().map(|live| &live.finding) {
        let (severity, place) = (finding.severity, &finding.artifact_ref);
        writeln!(out, "{severity} {place} {}", finding.message)?;
    }
    for discarded in &assessment.discarded {
        writeln!(out, "discarded: {}", discarded.detail)?;
    }
    writeln!(out, "{verdict}")
}
