//! Flags, progress display and exit codes shared by the dr binaries.
