use dr_cli::{Exit, Failure};
use dr_verifier::VerifyError;

pub(crate) fn failure(error: VerifyError) -> Failure {
    match error {
        VerifyError::Interrupted => Failure::new(Exit::Interrupted, error),
        // An error in a YAML file shows the lines around it.
        _ => Failure::bad_input(dr_text::Redactor::from_env().redact(&error.to_string())),
    }
}
