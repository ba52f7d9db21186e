//! The product for a small job of any extents and strides, straight from global memory.
//!
//! Each element of C has work-items of its own, which share out its sum. So none is idle however
//! thin the matrices are, and one kernel serves each type.

use super::Product;
use super::merge::{Finish, Update};
use super::reading::{Reading, as_read, stored};
use super::sharing::{GROUP_SIZE, Sharing, Spacing, TERMS};
use crate::backend::ops::Gemm;
use crate::kernels::blas::number::{Number, multiply_add, zero};
use crate::kernels::blas::operand::Operand;
use crate::kernels::blas::program::program;
use crate::kernels::compile::{Program, launch};
use crate::{Result, Route, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;

/// The most terms in a sum.
pub const LONGEST: usize = 1 << 14;
/// What a result costs besides its terms, in terms.
const OVERHEAD: usize = 6;

#[derive(CubeType, Clone, Copy)]
pub struct Job {
    pub update: Update,
    pub sharing: Sharing,
}

device_copy!(Job { update, sharing });

impl Job {
    /// Also gives its number of work-groups.
    #[inline(always)]
    pub fn new(op: &Gemm, finish: Finish) -> (Self, usize) {
        let elements = op.m * op.n * op.batch;
        let spacing = if is_along_sum(op) { Spacing::Adjacent } else { Spacing::Apart };
        let sharing = Sharing::filling(elements, op.k, spacing);
        (Self { update: Update { product: op.into(), finish }, sharing }, sharing.groups(elements))
    }
}

program!(Direct(reading: Reading) = "gemm_direct", direct(Job), GROUP_SIZE);

/// Whether the terms of a sum are adjacent, in A unless that is one row.
#[inline]
fn is_along_sum(op: &Gemm) -> bool {
    if op.m > 1 { op.a.col_stride == 1 } else { op.b.row_stride == 1 }
}

/// The time of that many `sums` for each element, counted in terms of up to 8 bytes.
#[inline]
pub fn cost(op: &Gemm, sums: usize) -> usize {
    let terms = op.k.saturating_mul(sums).saturating_add(OVERHEAD);
    (op.m * op.n * op.batch).saturating_mul(terms).saturating_mul(op.ty.size().div_ceil(8))
}

/// Whether they take no more than a launch or two.
#[inline]
pub fn suits(op: &Gemm, sums: usize) -> bool {
    // Without matrix cores, every other kernel's tiles are nearly empty on such thin matrices.
    let is_thin_batch = op.batch > 1 && op.m.min(op.n) <= 4 && op.k <= LONGEST / 8;
    outruns_cores(op, sums)
        || op.k <= LONGEST / 8 && cost(op, sums) <= if is_thin_batch { 8 << 20 } else { 2 << 20 }
}

/// Whether they are done sooner here than on matrix cores.
#[inline]
pub fn outruns_cores(op: &Gemm, sums: usize) -> bool {
    let most = match op.k {
        _ if op.k.saturating_mul(sums) > if is_along_sum(op) { LONGEST } else { LONGEST / 2 } => {
            return false;
        }
        // Each of the many sharers reads a line of its own.
        2049.. if !is_along_sum(op) => 3 << 18,
        1025.. if !is_along_sum(op) => 2 << 20,
        7..=64 if is_lost_in_blocks(op) => 8 << 20,
        _ if op.m.min(op.n) == 1 && (op.batch > 1 || is_along_sum(op)) => 4 << 20,
        // The cores need a second launch to share out a longer sum.
        97.. => 3 << 20,
        _ => 5 << 18,
    };
    cost(op, sums) <= most
}

/// Whether a C is so small that the cores take longer over their nearly empty blocks.
#[inline]
fn is_lost_in_blocks(op: &Gemm) -> bool {
    let blocks = op.m.div_ceil(32) * op.n.div_ceil(32);
    op.m.max(op.n) <= 64 && cost(&Gemm { batch: 1, ..*op }, 1) <= blocks * (1600 + 48 * op.k)
}

/// Whether the product takes no longer here than a launch does.
#[inline]
pub fn is_instant(op: &Gemm) -> bool {
    op.k <= LONGEST / 8 && cost(op, 1) <= 1 << 20
}

/// # Safety
///
/// The product is valid, [`suits`] this kernel, and is enlisted with this task.
pub unsafe fn run(
    scope: &mut crate::Scope<'_, '_>, op: &Gemm, reading: Reading, finish: Finish,
) -> Result<Route> {
    let (job, groups) = Job::new(op, finish);
    // SAFETY: one work-item writes each element of C, and every access is checked.
    unsafe { launch(scope, &Direct(op.ty, reading), &job, |_, _| [groups, 1, 1])? };
    Ok(Route::Kernel(Direct::NAME))
}

#[cube]
fn direct(job: &Job, #[comptime] reading: Reading) {
    update_element(&job.update.product, &job.update.finish, &job.sharing, reading);
}

/// Does this work-item's share. The whole work-group calls this together.
#[cube]
pub fn update_element(
    product: &Product, finish: &Finish, sharing: &Sharing, #[comptime] reading: Reading,
) {
    let (element, sharer) = sharing.place();
    let (m, n) = (product.m as u32, product.n as u32);
    let (row, col, matrix) = (element % m, element / m % n, (element / m / n) as u64);
    let is_kept = matrix < product.batch && finish.keeps(row as usize, col as usize);
    let (a, b) = (product.a.matrix(matrix), product.b.matrix(matrix));
    let depth = select(is_kept, product.k as u32, 0u32);
    let mut sum = zero();
    let mut image = zero();
    // The image comes first, if there is one.
    for term in u32::cast_from(!finish.adds_image)..2u32 {
        let (i, j) = (select(term == 0, col, row), select(term == 0, row, col));
        image = sum;
        sum = dot(&a, &b, (i, j), sharer, sharing.sharers(), depth, reading);
    }
    let totals = sharing.add_up(sum, image, GROUP_SIZE);
    if is_kept && sharer == 0 {
        let c = product.c.matrix(matrix);
        finish.store(&finish.factors(), &c, row as usize, col as usize, totals.0, totals.1);
    }
}

/// Every `step`th term of an element's sum, from `first` on and before `end`.
#[cube]
fn dot(
    a: &Operand, b: &Operand, place: (u32, u32), first: u32, step: u32, end: u32,
    #[comptime] reading: Reading,
) -> Number {
    let (row, col) = (place.0 as usize, place.1 as usize);
    let mut sum = zero();
    for start in range_stepped(first, end, step * TERMS as u32) {
        let mut left = Array::<Number>::new(TERMS);
        let mut right = Array::<Number>::new(TERMS);
        #[unroll]
        for term in 0..TERMS {
            let depth = start + step * comptime!(term as u32);
            left[term] = zero();
            right[term] = zero();
            if depth < end {
                left[term] = stored(a, row, depth as usize, reading);
                right[term] = b.stored(depth as usize, col);
            }
        }
        #[unroll]
        for term in 0..TERMS {
            let depth = (start + step * comptime!(term as u32)) as usize;
            sum = multiply_add(
                as_read(a, left[term], row, depth, reading),
                b.as_read(right[term]),
                sum,
            );
        }
    }
    sum
}
