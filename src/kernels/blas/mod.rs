//! The kernels behind the BLAS routines.

mod cholesky;
mod gemm;
mod givens;
mod level2;
mod level3;
mod map;
mod number;
mod operand;
mod program;
mod reduce;
mod table;

pub(crate) use gemm::{SharedLaunch, TinyProducts, multiply_halves, share_a_launch};

use crate::{Result, Route, Scope};

/// Work that the crate has a kernel for.
pub(crate) trait KernelWork {
    /// Whether the kernel is the faster route. This depends on nothing but the work's shape.
    fn beats_vendor(&self) -> bool;

    /// Whether it is the faster on a device that has matrix cores, where it uses them.
    #[inline(always)]
    fn suits_matrix_cores(&self) -> bool {
        false
    }

    /// Whether the vendor would be wrong at some edge, so that it serves only without a compiler.
    #[inline(always)]
    fn needs_kernel(&self) -> bool {
        false
    }

    /// Enqueues the work, or fails if the device has no compiler.
    ///
    /// # Safety
    ///
    /// The work is valid, and its memory is enlisted with this task.
    unsafe fn on_kernel(&self, scope: &mut Scope<'_, '_>) -> Result<Route>;
}
