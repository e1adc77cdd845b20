//! Run child processes that never outlive their call.
