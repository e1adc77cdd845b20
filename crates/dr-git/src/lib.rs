//! Run git and read its answers.
