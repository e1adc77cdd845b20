//! Markdown as classified lines, for files that are read and edited line by line.
