//! A product with a symmetric or Hermitian matrix.
//!
//! | Product | Served by |
//! |---|---|
//! | A tiny one | The direct kernel, reading A through its mirror |
//! | Most others, on a device that has matrix cores | Those |
//! | A small one | The tiled kernel |
//! | Few columns | The same, with the sum cut into parts to fill the device |
//! | An A that fits the scratch memory | gemm, once A is written out there |
//! | A larger one | gemm off the diagonal, and these same ways on it |

use super::run_step;
use crate::backend::ops::{Factor, Gemm, Matrices, Symm, Uplo};
use crate::blas::routing::enqueue;
use crate::kernels::blas::KernelWork;
use crate::kernels::blas::gemm::cores::{Form, OnCores};
use crate::kernels::blas::gemm::merge::{Finish, merge};
use crate::kernels::blas::gemm::reading::{Reading, as_read, stored};
use crate::kernels::blas::gemm::tiled::{
    self, Block, Blocks, DEPTH, LARGEST_SIDE, store_block, sum_block,
};
use crate::kernels::blas::gemm::{Product, direct, is_single};
use crate::kernels::blas::program::program;
use crate::kernels::compile::{Program, launch};
use crate::{Result, Route, ScalarType, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;

/// The most columns at which reading A costs more than multiplying by it.
const FEW_COLUMNS: usize = 16;
/// The largest A that is written out in full.
const WHOLE_BYTES: usize = 4 << 20;
/// Enough work-groups to keep a large device's memory busy.
const ENOUGH_GROUPS: usize = 4096;

impl Symm {
    /// The product, with the A whose lower triangle is the stored one: A is its own mirror image.
    #[inline]
    fn with_lower_triangle(&self) -> Gemm {
        let Gemm { a, .. } = self.product;
        Gemm {
            a: if self.uplo == Uplo::Lower { a } else { a.mirrored(self.symmetry) },
            ..self.product
        }
    }

    /// Whether A is so tiny, and B so long, that the cores' blocks would be mostly empty.
    #[inline]
    fn is_flat(&self) -> bool {
        let Gemm { ty, m, n, .. } = self.on_left().product;
        m <= 16 && n * ty.size() > if ty == ScalarType::C64 { 32 << 10 } else { 1 << 20 }
    }

    /// Whether A fits the scratch memory, and has enough uses to repay a copy there.
    #[inline]
    fn suits_writing_out(&self) -> bool {
        let Gemm { ty, m, n, .. } = self.on_left().product;
        (96..=if is_single(&self.product) { 1024 } else { 512 }).contains(&m)
            && m * m * ty.size() <= WHOLE_BYTES
            && m * n > if ty == ScalarType::C64 { 1 << 17 } else { 1 << 18 }
    }
}

impl KernelWork for Symm {
    #[inline]
    fn beats_vendor(&self) -> bool {
        let product = self.on_left().product;
        let Gemm { m, n, .. } = product;
        let has_gain = match is_single(&product) {
            // The vendor starts sooner, but its kernel is slower than its gemm.
            true => m.max(n) > 2 * DEPTH && (n <= FEW_COLUMNS || m <= 4096),
            // The vendor has tensor cores, and is slow only where its tiles are nearly empty.
            false => (n <= 4 && m >= 1024) || self.is_flat() || self.suits_writing_out(),
        };
        has_gain || direct::suits(&product, 1)
    }

    #[inline]
    fn suits_matrix_cores(&self) -> bool {
        let product = self.on_left().product;
        let Gemm { ty, m, n, .. } = product;
        let is_thin = n <= if ty.is_complex() { 32 } else { 128 };
        // The vendor's tiles suit such a product.
        let is_round = m % 8 == 0 && m.min(n) >= 256;
        let is_small = m <= 512 || m.max(n) * ty.size() <= 8192;
        // The cores would be the limit, and much of each block would be padding.
        let is_wasteful = ty == ScalarType::C64 && m <= 24 && n > 4096;
        let has_gain = is_single(&product) || is_thin || (is_small && !is_round && !is_wasteful);
        has_gain && !self.is_flat() && !self.suits_writing_out()
    }

    /// The vendor reads A and B even when such an alpha is zero.
    #[inline]
    fn needs_kernel(&self) -> bool {
        self.product.needs_kernel()
    }

    unsafe fn on_kernel(&self, scope: &mut crate::Scope<'_, '_>) -> Result<Route> {
        scope.compiler()?;
        let product = self.on_left().with_lower_triangle();
        let (Gemm { ty, n, batch, .. }, finish) = (product, Finish::whole(&product));
        let form = Form::Mirrored(self.symmetry);
        // SAFETY: the caller's promise.
        unsafe {
            if self.suits_matrix_cores()
                && !direct::outruns_cores(&product, 1)
                && let Some(job) = OnCores::of(scope, &product, form, finish)
            {
                return job.run(scope);
            }
            if direct::suits(&product, 1) {
                return direct::run(scope, &product, Reading::Lower(self.symmetry), finish);
            }
        }
        let largest = (room(scope.scratch()) / ty.size()).isqrt();
        let leaf = if n <= FEW_COLUMNS || largest == 0 { usize::MAX } else { 1 << largest.ilog2() };
        let mut route = Route::Kernel(Tiled::NAME);
        for index in 0..batch {
            let op = Symm { product: self.product.matrices(index..index + 1), ..*self };
            // SAFETY: each step of a valid product is valid.
            op.in_steps(leaf, &mut |step| unsafe { run_step(scope, step, run_leaf, &mut route) })?;
        }
        Ok(route)
    }
}

/// The bytes for A in full, in the second half of `scratch`. The vendor keeps factors at its start.
fn room(scratch: *mut [u8]) -> usize {
    WHOLE_BYTES.min(scratch.len() / 2)
}

/// # Safety
///
/// The one product is valid and enlisted, with A on the left.
unsafe fn run_leaf(scope: &mut crate::Scope<'_, '_>, leaf: &Symm) -> Result<Route> {
    let op = &leaf.with_lower_triangle();
    let (&Gemm { ty, m, n, k, .. }, reading) = (op, Reading::Lower(leaf.symmetry));
    // Parts may differ in depth, so the block is one that has a work-group to itself.
    let block = Block::covering(LARGEST_SIDE, n);
    let program = Tiled(ty, block, reading);
    // SAFETY: each element of C belongs to one work-item, and every access is checked.
    let run_tiled = |scope: &mut crate::Scope<'_, '_>, op: &Gemm, depth: usize| unsafe {
        let parts = Parts { product: op.into(), depth };
        launch(scope, &program, &parts, |_, target| block.grid(op, target))
    };
    if tiled::beats_vendor(op) {
        return run_tiled(scope, op, k).map(|()| Route::Kernel(Tiled::NAME));
    }
    let scratch = scope.scratch();
    let room = room(scratch);
    if n > FEW_COLUMNS && m * m <= room / ty.size() {
        let whole = Matrices::packed(scratch.cast::<u8>().wrapping_add(room), m, m);
        let copy = Gemm { c: whole, ..*op };
        // SAFETY: the scratch memory has room for A, and a sum this short is never split.
        unsafe {
            launch(scope, &WriteOut(ty, reading), &(&copy).into(), |_, _| {
                [m.div_ceil(WRITERS), m.div_ceil(WRITERS), 1]
            })?;
            enqueue(scope, &Gemm { a: whole, ..*op }.turned())?;
        }
        return Ok(Route::Kernel(WriteOut::NAME));
    }
    let most = (ENOUGH_GROUPS / block.count(op)).min(scratch.len() / (m * n * ty.size()));
    let depth = k.div_ceil(most.max(1)).next_multiple_of(DEPTH);
    if depth >= k {
        run_tiled(scope, op, k)?;
    } else {
        let [a, b] = [op.a, op.b].map(|of| Matrices { batch_stride: 0, ..of });
        let (c, batch) = (Matrices::packed(scratch.cast(), m, n), k.div_ceil(depth));
        let parts = Gemm { batch, alpha: Factor::ONE, a, b, beta: Factor::ZERO, c, ..*op };
        run_tiled(scope, &parts, depth)?;
        // SAFETY: the scratch memory now holds that many parts.
        unsafe { merge(scope, op, Finish::whole(op), c.origin, batch)? };
    }
    Ok(Route::Kernel(Tiled::NAME))
}

/// A product in which each C of the batch has the next `depth` terms of the sum.
#[derive(CubeType, Clone, Copy)]
pub struct Parts {
    product: Product,
    depth: usize,
}

device_copy!(Parts { product, depth });

program!(
    Tiled(block: Block, reading: Reading) = "symm_tiled",
    multiply_parts(Parts),
    block.group_size()
);

#[cube]
fn multiply_parts(parts: &Parts, #[comptime] block: Block, #[comptime] reading: Reading) {
    let blocks = Blocks::of(&parts.product, block);
    for turn in range_stepped(blocks.first, blocks.count, blocks.step) {
        let place = blocks.place(turn);
        let skipped = place.matrix as usize * parts.depth;
        let member = place.member(&parts.product).up_to(skipped + parts.depth);
        let sums = sum_block(&member, place.row, place.col, skipped, reading, block);
        store_block(&member, place.row, place.col, &sums, block);
    }
}

/// The side of the square of work-items that writes A out.
const WRITERS: usize = 16;

program!(WriteOut(reading: Reading) = "symm_whole", write_out(Product), WRITERS * WRITERS);

/// Copies all of A to C.
#[cube]
fn write_out(copy: &Product, #[comptime] reading: Reading) {
    let row = CUBE_POS_X as usize * WRITERS + UNIT_POS_X as usize % WRITERS;
    let col = CUBE_POS_Y as usize * WRITERS + UNIT_POS_X as usize / WRITERS;
    if row < copy.m && col < copy.m {
        copy.c.set(
            row,
            col,
            as_read(&copy.a, stored(&copy.a, row, col, reading), row, col, reading),
        );
    }
}
