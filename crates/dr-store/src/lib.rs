//! Text decoding, atomic writes, a project lock and a crash-safe journal.
