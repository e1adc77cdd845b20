//! Typed entries of a research changelog: write them and read them back.
