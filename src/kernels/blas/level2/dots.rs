//! The product with a small matrix in any storage, in one launch.
//!
//! Each result has work-items of its own, which share out its sum and read straight from global
//! memory. In place, one work-group has all the results, and writes them once all are summed.

use super::matrix::nearby;
use super::{Pending, Product, input_reach, row_of};
use crate::backend::ops::{MatrixVector, Storage, Uses};
use crate::kernels::blas::gemm::sharing::{GROUP_SIZE, Sharing, Spacing, TERMS};
use crate::kernels::blas::number::{Number, conjugate_if, multiply_add, zero};
use crate::kernels::blas::program::program;
use crate::kernels::compile::intrinsics::memory_at;
use crate::kernels::compile::{Program, launch};
use crate::{Result, Route, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;

/// The work-items of a work-group that has the whole product.
const LONE_GROUP_SIZE: usize = 1024;

#[derive(CubeType, Clone, Copy)]
pub struct Job {
    product: Product,
    sharing: Sharing,
    is_direct: bool,
    is_mirrored: bool,
}

device_copy!(Job { product, sharing, is_direct, is_mirrored });

program!(Dots(group_size: usize) = "matvec_dots", multiply(Job), group_size);

/// The most terms that a result has.
#[inline]
fn depth(op: &MatrixVector) -> usize {
    let (before, after) = input_reach(op);
    op.a.extents().1.min(before + after + 1)
}

/// Whether this is the fastest kernel for the product.
#[inline]
pub(super) fn suits(op: &MatrixVector) -> bool {
    let ((outputs, inputs), depth) = (op.a.extents(), depth(op));
    let terms = outputs.saturating_mul(depth);
    if op.is_in_place() {
        return outputs <= LONE_GROUP_SIZE && terms <= 22 << 10;
    }
    let is_band = matches!(op.a.pattern.storage, Storage::Band { .. });
    let most = match op.a.uses() {
        // Neighbours read along a column together, which keeps up with memory.
        Uses::Mirrored if depth >= 64 && is_band => usize::MAX,
        Uses::Mirrored if depth >= 64 => (32 << 20) / op.ty.size(),
        // Each of the many sharers reads a line of its own.
        _ if depth > 2560 => 1 << 18,
        Uses::Direct if is_band => 4 << 20,
        Uses::Direct if depth <= 1536 && op.ty.size() == 4 => 3 << 20,
        _ => 2 << 20,
    };
    // Indices are counted in 32 bits.
    terms <= most && depth <= 1 << 14 && inputs.max(outputs) <= 1 << 22
}

/// # Safety
///
/// As for [`multiply_one`](super::multiply_one), and the product [`suits`] this kernel.
pub(super) unsafe fn run(scope: &mut crate::Scope<'_, '_>, op: &MatrixVector) -> Result<Route> {
    let (outputs, uses) = (op.a.extents().0, op.a.uses());
    let spacing = if uses == Uses::Mirrored { Spacing::Adjacent } else { Spacing::Apart };
    let (group_size, sharing) = if op.is_in_place() {
        let sharers = LONE_GROUP_SIZE / outputs;
        (LONE_GROUP_SIZE, Sharing::up_to(LONE_GROUP_SIZE, sharers, depth(op), spacing))
    } else {
        (GROUP_SIZE, Sharing::filling(outputs, depth(op), spacing))
    };
    let (is_direct, is_mirrored) = (uses != Uses::Mirrored, uses != Uses::Direct);
    let job = Job { product: op.into(), sharing, is_direct, is_mirrored };
    // SAFETY: one work-item writes each result, after a barrier that all readers of x have reached
    // if x is y, and every access is checked against the band and the extents.
    unsafe { launch(scope, &Dots(op.ty, group_size), &job, row_of(sharing.groups(outputs)))? };
    Ok(Route::Kernel(Dots::NAME))
}

#[cube]
fn multiply(job: &Job, #[comptime] group_size: usize) {
    let (product, a) = (&job.product, &job.product.a);
    let (result, sharer) = job.sharing.place();
    let own = result as i32;
    let is_working = (result as i64) < product.outputs;
    let is_writer = is_working && sharer == 0;
    let pending = Pending::new(product, result as i64, is_writer);
    let (lowest, highest) = (nearby(a.lowest), nearby(a.highest));
    let mut sum = zero();
    if is_working && job.is_direct {
        sum = dot(job, own, max(own - highest, 0) + sharer as i32, own - lowest, sum, Uses::Direct);
    }
    if is_working && job.is_mirrored {
        let first = max(own + lowest, 0) + sharer as i32;
        sum = dot(job, own, first, own + highest, sum, Uses::Mirrored);
    }
    sync_cube();
    let total = job.sharing.add_up(sum, sum, group_size).0;
    if is_writer {
        pending.write(product, total);
    }
}

/// Adds this sharer's terms, from input `first` to input `last`, of a row or a mirrored column.
#[cube]
fn dot(
    job: &Job, own: i32, first: i32, last: i32, start: Number, #[comptime] uses: Uses,
) -> Number {
    let (a, x, step) = (&job.product.a, &job.product.x, job.sharing.sharers() as i32);
    let (end, is_row) = (min(last + 1, job.product.inputs as i32), comptime!(uses == Uses::Direct));
    let (own, from, next) = (own as i64, first as i64, (first + step) as i64);
    let mut at = if is_row { a.address_of(own, from) } else { a.address_of(from, own) };
    let mut jump = if is_row { a.address_of(own, next) } else { a.address_of(next, own) } - at;
    let is_conjugate = if is_row { a.is_conjugate } else { a.is_mirror_conjugate };
    let mut sum = start;
    for input in range_stepped(first, end, step * TERMS as i32) {
        let mut elements = Array::<Number>::new(TERMS);
        let mut inputs = Array::<Number>::new(TERMS);
        #[unroll]
        for term in 0..TERMS {
            let index = input + step * comptime!(term as i32);
            elements[term] = zero();
            inputs[term] = zero();
            if index < end {
                elements[term] = memory_at::<Number>(at)[0];
                inputs[term] = memory_at::<Number>(x.address_of(index as u32, 0u32))[0];
            }
            at += jump;
            if is_row {
                jump += a.jump_growth(step);
            }
        }
        #[unroll]
        for term in 0..TERMS {
            sum = multiply_add(conjugate_if(is_conjugate, elements[term]), inputs[term], sum);
        }
    }
    sum
}
