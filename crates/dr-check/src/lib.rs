//! Audits the citations of a report against their sources.
