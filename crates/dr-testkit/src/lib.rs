//! Loopback servers and helpers for testing the dr programs.
