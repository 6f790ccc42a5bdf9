//! The calls that are running on this thread.
//!
//! A `parallel_for` closure runs in the middle of a call, and through a thread-local it can reach
//! the call's own views. Another op on them could change indices that were already checked, or race
//! with the tasks, so it is refused. Other threads need no watching: views cannot reach them, and
//! only an op reads or writes through a view.

use crate::{Error, ErrorKind, Result, View};
use std::{cell::Cell, ptr};

/// One argument of an op, as the memory that the op reads or writes through it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Access<'a> {
    pub views: [&'a [View<'a>]; 2],
    pub writes: bool,
}

impl Access<'_> {
    fn conflicts_with(&self, other: &Access) -> bool {
        let meets = |a: &View| other.views.iter().copied().flatten().any(|b| a.may_overlap(b));
        (self.writes || other.writes) && self.views.iter().copied().flatten().any(meets)
    }
}

/// A link in a list that lives on the stack, so it costs no allocation, and still works while
/// thread-locals are being destroyed.
struct Call<'a> {
    function: &'static str,
    accesses: &'a [Access<'a>],
    earlier: Link,
}

type Link = Cell<*const ()>;

thread_local!(static LATEST: Link = const { Cell::new(ptr::null()) });

/// The first call, from the latest back, that `wanted` accepts.
fn find<T>(wanted: impl Fn(&Call) -> Option<T>) -> Option<T> {
    let mut next = LATEST.get();
    // Safety: a call stays in place while it is listed, and leaves the list when it is dropped.
    while let Some(call) = unsafe { next.cast::<Call>().as_ref() } {
        if let Some(found) = wanted(call) {
            return Some(found);
        }
        next = call.earlier.get();
    }
    None
}

impl Drop for Call<'_> {
    /// Calls end out of order if a closure switches between coroutines.
    fn drop(&mut self) {
        let this = ptr::from_ref(self).cast();
        let skip = |link: &Link| (link.get() == this).then(|| link.set(self.earlier.get()));
        LATEST.with(skip).or_else(|| find(|later| skip(&later.earlier)));
    }
}

/// Runs an op, unless a running call writes what it uses or uses what it writes.
pub(crate) fn run(
    function: &'static str,
    accesses: &[Access],
    op: impl FnOnce() -> Result,
) -> Result {
    let conflicts = |theirs: &Access| accesses.iter().any(|ours| ours.conflicts_with(theirs));
    if let Some(other) = find(|call| call.accesses.iter().any(conflicts).then_some(call.function)) {
        let message = format!(
            "{function}: an operand is in use by {other}, which is still running on this thread"
        );
        return Err(Error { kind: ErrorKind::InvalidArgument, message });
    }
    let call = Call { function, accesses, earlier: Cell::new(LATEST.get()) };
    LATEST.set(ptr::from_ref(&call).cast());
    op()
}
