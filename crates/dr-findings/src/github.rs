use crate::{Severity, Supported, printable};

/// The GitHub Actions workflow command that shows `supported` on its line of a pull request.
///
/// `folder` is the project's path within the repository: empty, or ending in a slash. The result
/// is one line, whatever the finding holds.
pub fn to_github_annotation(supported: &Supported, folder: &str) -> String {
    let finding = &supported.finding;
    let level = match finding.severity {
        Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low => "notice",
    };
    let place = &finding.artifact_ref;
    let file = property(&format!("{folder}{}", place.path));
    let line = place.line.map(|line| format!(",line={line}"));
    let title = property(&format!("{} ({})", finding.origin(), finding.category));
    let mut message = finding.description();
    for duplicate in &supported.duplicates {
        message += &format!("\nAlso: {}", duplicate.finding.description());
    }
    format!(
        "::{level} file={file}{},title={title}::{}",
        line.unwrap_or_default(),
        data(&format!(
            "{message}\nFingerprint: {}",
            supported.fingerprint
        )),
    )
}

fn data(text: &str) -> String {
    let text = printable(text).replace('%', "%25");
    text.replace('\n', "%0A").replace('\t', " ")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
