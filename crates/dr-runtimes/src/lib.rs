//! Agent runtimes for dr.
