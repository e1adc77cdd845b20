//! Code as a tree, and the shapes in it that every language shares.

pub(crate) mod check;
mod claim;
pub(crate) mod shapes;
pub(crate) mod token;
pub(crate) mod tree;
