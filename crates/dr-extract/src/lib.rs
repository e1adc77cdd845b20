//! Turns the bytes of a document into the text that a person would read.
