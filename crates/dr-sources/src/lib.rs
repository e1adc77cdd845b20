//! Local documents and the source cache that quotes are checked against.
