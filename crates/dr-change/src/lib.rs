//! Reads a change in a git repository, runs its tests, and finds where it cheats them.
