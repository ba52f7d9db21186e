//! The one way from a routine to its task: describe the work, then route it.

use super::args::Call;
use super::routing::{KernelWork, VendorWork, dispatch};
use crate::{HostTask, Result, Route, Scope};

/// Runs the work that `describe` returns. `None` means that there is nothing to do.
///
/// # Safety
///
/// The work is valid, and `describe` enlists all its memory.
#[inline(always)]
pub(crate) unsafe fn submit<'env, W: VendorWork + KernelWork>(
    queue: &mut impl HostTask, call: Call,
    describe: impl FnOnce(&mut Scope<'_, 'env>) -> Result<Option<W>>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    with_work(
        queue,
        call,
        describe,
        #[inline(always)]
        |scope, work| unsafe { dispatch(scope, call.routine, work) },
    )
}

/// Calls `run` on the work that `describe` returns, if there is any.
#[inline(always)]
pub(crate) fn with_work<'env, W>(
    queue: &mut impl HostTask, call: Call,
    describe: impl FnOnce(&mut Scope<'_, 'env>) -> Result<Option<W>>,
    run: impl FnOnce(&mut Scope<'_, 'env>, &W) -> Result<()>,
) -> Result<()> {
    queue.host_task(|scope| {
        let scope = &mut scope.erased();
        match &describe(scope)? {
            Some(work) => run(scope, work),
            None => {
                scope.report(call.routine, Route::Nothing);
                Ok(())
            }
        }
    })
}
