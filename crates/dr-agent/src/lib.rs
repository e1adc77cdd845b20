//! Traits for agent runtimes, with rate limits, budgets and call logs.
