//! The embedded judge, with a model that always answers the same.

use dr_agent::CallContext;
use dr_agent::testing::MemorySources;
use dr_check::{Audit, Claim, Finding, Outcome};
use dr_reader::{Completion, LanguageModel, ModelError, ReaderJudge, Stop};

const PAGE: &str =
    "Welcome to the museum. Mill Bridge opened in 1932. It carries trams. 大桥于1932年通车。";
const YES: [f64; 3] = [0.98, 0.01, 0.01];
const SILENT: [f64; 3] = [0.1, 0.8, 0.1];
const NO: [f64; 3] = [0.01, 0.01, 0.98];

struct Fixed([f64; 3]);

impl LanguageModel for Fixed {
    fn complete(&self, _: &str, _: Stop<'_>) -> Result<Completion, ModelError> {
        Err(ModelError::Stopped)
    }

    fn weigh(&self, _: &str, _: &[&str], _: Stop<'_>) -> Result<Vec<f64>, ModelError> {
        Ok(self.0.to_vec())
    }
}

async fn judged(claim: &str, answer: [f64; 3]) -> Finding {
    let sources = MemorySources::new([("page", PAGE)]);
    let mut audit = Audit::by_code(&[Claim::new(claim, ["page"])], &sources).await;
    let judge = ReaderJudge::new(Fixed(answer), "fixed");
    audit
        .judge(&judge, None, &CallContext::default(), drop)
        .await;
    assert_eq!(audit.failures(), []);
    audit.findings()[0].clone()
}

#[tokio::test]
async fn it_takes_a_side_only_when_the_model_and_the_words_agree() {
    for (claim, answer, expected) in [
        ("Mill Bridge opened in 1932.", YES, Outcome::Supported),
        ("Mill Bridge opened in 1932.", SILENT, Outcome::Unsure),
        ("Mill Bridge closed in 1932.", NO, Outcome::Contradicted),
        ("Mill Bridge opened in 1923.", YES, Outcome::NotStated),
        ("Queen Mary praised the bridge.", YES, Outcome::Unsure),
        ("Queen Mary praised the bridge.", NO, Outcome::Unsure),
        (
            "Mill Bridge opened in 1932. Queen Mary praised it.",
            YES,
            Outcome::Unsure,
        ),
    ] {
        let finding = judged(claim, answer).await;
        assert_eq!(finding.outcome, expected, "{finding:?}");
        assert_eq!(finding.evidence[0].quote, "Mill Bridge opened in 1932.");
        assert!(finding.support_score.is_some());
    }
}

#[tokio::test]
async fn it_passes_nothing_in_a_script_that_the_model_cannot_read() {
    let finding = judged("大桥于1932年通车。", YES).await;
    assert_eq!(
        (finding.outcome, finding.support_score),
        (Outcome::Unsure, None)
    );
    assert_eq!(finding.evidence[0].quote, "大桥于1932年通车。");
}
