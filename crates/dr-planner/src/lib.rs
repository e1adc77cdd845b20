//! Order tasks by their dependencies and say what may run in parallel.
