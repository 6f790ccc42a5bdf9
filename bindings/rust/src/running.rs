//! The calls that are running on this thread.
//!
//! A `parallel_for` closure runs in the middle of a call, and through a thread-local it can reach
//! the call's own views. Another op on them could change indices that were already checked, or race
//! with the tasks, so it is refused. Another thread may not use memory that this one can write at
//! all, so its calls need no watching.

use crate::{Error, ErrorKind, Result, View};
use std::{cell::Cell, ptr, ptr::NonNull};

/// One argument of an op, as the memory that the op reads or writes through it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Access<'a> {
    pub views: [&'a [View<'a>]; 2],
    pub writes: bool,
}

impl Access<'_> {
    #[inline(always)]
    fn is_written_elsewhere(&self) -> bool {
        let foreign = |view: &View| view.writer.is_some_and(|writer| writer != Thread::current());
        !self.writes && (self.views[0].iter().any(foreign) || self.views[1].iter().any(foreign))
    }

    fn conflicts_with(&self, other: &Access) -> bool {
        let meets = |a: &View| {
            other.views.iter().copied().flatten().any(|b| a.layout.may_overlap(&b.layout))
        };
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

/// Tells apart the threads that are alive.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Thread(NonNull<Link>);

impl Thread {
    #[inline]
    pub fn current() -> Self {
        LATEST.with(|link| Self(link.into()))
    }
}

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

#[cold]
fn refuse(function: &str, reason: &str) -> Result {
    Err(Error { kind: ErrorKind::InvalidArgument, message: format!("{function}: {reason}") })
}

/// Runs an op, unless another thread may write what it uses, or a running call writes what it uses
/// or uses what it writes. `calls_back` says whether the op may run a closure.
#[inline(always)]
pub(crate) fn run<'a, const N: usize>(
    function: &'static str,
    accesses: impl Fn() -> [Access<'a>; N],
    calls_back: bool,
    op: impl FnOnce() -> Result,
) -> Result {
    if accesses().iter().any(Access::is_written_elsewhere) {
        return refuse(function, "an operand comes from a ViewMut of another thread");
    }
    if calls_back || !LATEST.get().is_null() {
        return run_listed(function, accesses(), op);
    }
    op()
}

#[inline(never)]
fn run_listed<const N: usize>(
    function: &'static str,
    accesses: [Access; N],
    op: impl FnOnce() -> Result,
) -> Result {
    let conflicts = |theirs: &Access| accesses.iter().any(|ours| ours.conflicts_with(theirs));
    if let Some(other) = find(|call| call.accesses.iter().any(conflicts).then_some(call.function)) {
        let reason =
            format!("an operand is in use by {other}, which is still running on this thread");
        return refuse(function, &reason);
    }
    let call = Call { function, accesses: &accesses, earlier: Cell::new(LATEST.get()) };
    LATEST.set(ptr::from_ref(&call).cast());
    op()
}
