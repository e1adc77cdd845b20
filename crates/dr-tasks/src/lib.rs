//! Have one agent write each coding task and another grade it, and commit what passes.
