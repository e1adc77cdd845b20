//! Surviving a parser that panics.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static EXPECTING_PANIC: Cell<bool> = const { Cell::new(false) };
}

/// The result of `work`, or `None` if it panicked, in which case nothing is printed.
pub(crate) fn quietly<T>(work: impl FnOnce() -> T) -> Option<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !EXPECTING_PANIC.get() {
                previous(panic);
            }
        }));
    });
    let outer = EXPECTING_PANIC.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    EXPECTING_PANIC.set(outer);
    result.ok()
}
