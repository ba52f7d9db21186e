//! A product into one triangle: which kernel, and when.
//!
//! | Product | Served by |
//! |---|---|
//! | A tiny job | The direct kernel |
//! | A tiny C and a very long sum | The split kernel |
//! | A large batch of small matrices | The staged kernel |
//! | A very short sum | The short kernel |
//! | Most others, but for a large C in double precision | The matrix cores, if the device has them |
//! | A small job | The tiled kernel, on the blocks that meet the triangle |
//! | A C that fits the scratch memory | gemm into that, then the merge kernel |
//! | A larger one | gemm off the diagonal, and these same ways on it |

use super::gemmt_kernels::{run_grouped, run_staged, run_tiled};
use crate::backend::ops::{BlocksBelow, Factor, Gemm, Gemmt, Group, Matrices, Terms, Uplo};
use crate::blas::routing::enqueue;
use crate::kernels::blas::KernelWork;
use crate::kernels::blas::gemm::cores::{Form, OnCores, rules};
use crate::kernels::blas::gemm::listed::{self, Rival};
use crate::kernels::blas::gemm::merge::{Finish, MAX_BATCH, merge};
use crate::kernels::blas::gemm::reading::Reading;
use crate::kernels::blas::gemm::split::Split;
use crate::kernels::blas::gemm::staged::Staged;
use crate::kernels::blas::gemm::{STAGED_MIN_BATCH, direct, is_bulky, is_single, short, tiled};
use crate::{Result, Route, ScalarType, Scope};

/// Up to this order, a C is too small to fill the device, so its other triangle costs little.
const LARGEST_WHOLE: usize = 512;
/// The scratch memory of a GPU's queue.
const WHOLE_BYTES: usize = 8 << 20;
/// The order of the blocks on the diagonal of a larger one.
const LEAF: usize = 256;

impl Gemmt {
    /// The sums in each element.
    #[inline]
    fn sums(&self) -> usize {
        if matches!(self.terms, Terms::Rank2K(_)) { 2 } else { 1 }
    }

    #[inline]
    fn suits_direct(&self) -> bool {
        direct::suits(&self.product, self.sums())
    }

    /// Whether the tiled kernel makes both terms of a rank-2k update sooner than any other route.
    #[inline]
    fn is_small_and_shallow(&self) -> bool {
        self.product.k <= 32 && tiled::beats_vendor(&self.product)
    }

    #[inline]
    fn fits_scratch(&self) -> bool {
        self.product.n * self.product.n * self.product.ty.size() <= WHOLE_BYTES
    }

    /// Whether the cores should make all of A·B, and so both terms of a rank-2k update at once.
    #[inline]
    fn suits_one_pass(&self) -> bool {
        let Gemm { ty, n, k, .. } = self.product;
        let work = (n * n * if ty.is_complex() { 4 } else { 1 }).saturating_mul(k);
        let most = if is_single(&self.product) { 1 << 30 } else { 1 << 26 };
        // gemm would give this to the cores too, but could not make its sums in parts.
        let is_theirs = || k >= 256 && rules::suits_product(&self.product);
        n <= 256 || (self.fits_scratch() && (n <= 900 && work <= most || is_theirs()))
    }

    /// The two terms of a rank-2k update, if it is large enough for a launch each.
    #[inline]
    fn two_passes(&self) -> Option<[Gemm; 2]> {
        let Gemm { n, k, alpha, .. } = self.product;
        let suits =
            is_single(&self.product) && n <= 4096 && k >= 96 && (k < 256 || !self.fits_scratch());
        let mirror = self.mirror_term().filter(|_| suits && matches!(alpha, Factor::Host(_)))?;
        Some([self.product, mirror])
    }

    /// # Safety
    ///
    /// The work is valid and enlisted.
    unsafe fn on_cores(&self, scope: &mut Scope<'_, '_>) -> Option<Result<Route>> {
        let (product, triangle) = (&self.product, Form::Update(self.uplo));
        // SAFETY: the caller's promise, and the two terms are the same work.
        unsafe {
            if self.sums() == 2 && !self.suits_one_pass() {
                let [first, second] = self
                    .two_passes()?
                    .map(|term| OnCores::of(scope, &term, triangle, Finish::one_term(self, &term)));
                let (first, second) = (first?, second?);
                return Some(first.run(scope).and_then(|_| second.run(scope)));
            }
            let form = if self.sums() == 2 { Form::General } else { triangle };
            Some(OnCores::of(scope, product, form, Finish::triangle(self))?.run(scope))
        }
    }
}

impl KernelWork for Gemmt {
    #[inline]
    fn beats_vendor(&self) -> bool {
        let Gemm { n, k, batch, .. } = self.product;
        // The vendor has no gemmt and no batches, and gives each block of C to one work-group
        // however long its sum is. In double precision that work-group has tensor cores.
        let long_sum = if is_single(&self.product) { 512 } else { 2048 };
        let has_gain = match self.terms {
            Terms::General => true,
            Terms::RankK(_) => n <= LARGEST_WHOLE && (batch > 1 || k >= long_sum),
            // It also takes two launches, where one product of gemm's gives both terms.
            Terms::Rank2K(_) => (self.fits_scratch() && k >= 256) || self.is_small_and_shallow(),
        };
        has_gain || self.suits_direct() || short::suits(&self.product, self.sums())
    }

    #[inline]
    fn suits_matrix_cores(&self) -> bool {
        let Gemm { ty, n, k, batch, .. } = self.product;
        // Past both this order and this depth, the vendor's rate is the higher.
        let (order, depth) = match ty {
            ScalarType::F32 => (6144, 128),
            ScalarType::F64 => (if k <= 256 { 1024 } else { 720 }, 128),
            ScalarType::C32 => (4096, 192),
            ScalarType::C64 => {
                (if k <= 800 { 400 } else { 256 }, if n <= 2048 { 256 } else { 128 })
            }
        };
        match self.terms {
            Terms::Rank2K(_) if self.is_small_and_shallow() => false,
            Terms::Rank2K(_) => self.suits_one_pass() || self.two_passes().is_some(),
            Terms::RankK(_) => batch > 1 || n <= order || k <= depth,
            Terms::General => batch > 1 || n <= 6144 || k <= 512,
        }
    }

    /// The vendor reads A and B even when such an alpha is zero.
    #[inline]
    fn needs_kernel(&self) -> bool {
        self.product.needs_kernel()
    }

    unsafe fn on_kernel(&self, scope: &mut Scope<'_, '_>) -> Result<Route> {
        scope.compiler()?;
        let (product, finish) = (&self.product, Finish::triangle(self));
        let is_large = is_bulky(product, scope.routing());
        let is_batch = is_large && product.batch >= STAGED_MIN_BATCH;
        // SAFETY: the caller's promise.
        unsafe {
            if self.suits_matrix_cores()
                && !rules::has_faster_kernel(product, self.sums())
                && let Some(outcome) = self.on_cores(scope)
            {
                return outcome;
            }
            if is_large && let Some(split) = Split::of(product) {
                return split.run(scope, product, finish);
            }
            if is_batch && let Some(staged) = Staged::of(product) {
                return run_staged(scope, staged, self);
            }
            let is_tiled = product.k > 6 && tiled::beats_vendor(product);
            if short::suits(product, self.sums()) && !is_tiled {
                return short::run(scope, product, finish);
            }
            if self.suits_direct() {
                return direct::run(scope, product, Reading::Whole, finish);
            }
            let largest = (scope.scratch().len() / product.ty.size()).isqrt();
            match self.terms {
                _ if tiled::beats_vendor(product) || largest == 0 => run_tiled(scope, self),
                _ if product.n <= largest => through_scratch(scope, self),
                // gemm cannot read a real factor from the device.
                terms if !terms.is_hermitian() => {
                    let leaf = LEAF.min(1 << largest.ilog2());
                    (0..product.batch)
                        .try_for_each(|i| by_blocks(scope, &self.matrices(i..i + 1), leaf))?;
                    Ok(Route::Kernel("gemmt_blocks"))
                }
                _ => run_tiled(scope, self),
            }
        }
    }
}

/// # Safety
///
/// The product is valid and enlisted, one C fits the scratch memory, and gemm would not split it.
unsafe fn through_scratch(scope: &mut Scope<'_, '_>, op: &Gemmt) -> Result<Route> {
    let (Gemm { ty, n, batch, .. }, scratch) = (op.product, scope.scratch());
    let most = MAX_BATCH.min(scratch.len() / (n * n * ty.size()));
    let chunk = batch.div_ceil(batch.div_ceil(most));
    let sums = Matrices::packed(scratch.cast(), n, n);
    for first in (0..batch).step_by(chunk) {
        let part = op.product.matrices(first..batch.min(first + chunk));
        // SAFETY: the scratch memory holds these sums, and a product that is not split and has its
        // factors on the host has no other use for it.
        unsafe {
            enqueue(scope, &Gemm { alpha: Factor::ONE, beta: Factor::ZERO, c: sums, ..part })?;
            merge(scope, &part, Finish::triangle(op), sums.origin, 1)?;
        }
    }
    Ok(Route::Kernel("gemmt_whole"))
}

/// Covers the triangle with squares that double in size away from the diagonal. Those of one size
/// lie a fixed stride apart, so they are one batch.
///
/// # Safety
///
/// The one product is valid and enlisted, and its terms are not Hermitian.
unsafe fn by_blocks(scope: &mut Scope<'_, '_>, op: &Gemmt, leaf: usize) -> Result<()> {
    let Gemm { ty, n: order, c, .. } = op.product;
    // Blocks of C with their first corner at (`row`, `col`), each `step` further down the diagonal.
    let blocks = |term: &Gemm, (row, col), (m, n), step: usize, batch| {
        let Gemm { a, b, .. } = *term;
        let along =
            |of: Matrices, stride: isize| Matrices { batch_stride: stride * step as isize, ..of };
        Gemm {
            m,
            n,
            batch,
            a: along(a.part(ty, 0, row, 0), a.row_stride),
            b: along(b.part(ty, 0, 0, col), b.col_stride),
            c: along(c.part(ty, 0, row, col), c.row_stride + c.col_stride),
            ..*term
        }
    };
    let is_empty = |part: &Gemm| part.m == 0 || part.n == 0 || part.batch == 0;
    let (rest, last) = (order % leaf, order - order % leaf);
    let diagonal = [
        blocks(&op.product, (0, 0), (leaf, leaf), leaf, order / leaf),
        blocks(&op.product, (last, last), (rest, rest), 0, 1),
    ];
    for product in diagonal.into_iter().filter(|part| !is_empty(part)) {
        // SAFETY: it is a part of the valid product.
        unsafe { Gemmt { product, ..*op }.on_kernel(scope)? };
    }
    let turn = |(row, col)| if op.uplo == Uplo::Lower { (row, col) } else { (col, row) };
    for BlocksBelow { col, rows, cols, step, count } in BlocksBelow::covering(order, leaf) {
        for term in [Some(op.product), op.mirror_term()].iter().flatten() {
            let product = blocks(term, turn((col + cols, col)), turn((rows, cols)), step, count);
            // SAFETY: as above.
            unsafe { enqueue(scope, &product)? };
        }
    }
    Ok(())
}

/// Whether a group is better off in the shared launch than in launches of its own for each member.
fn is_small(group: &Group<'_, Gemmt>) -> bool {
    let Gemm { n, k, .. } = group.op.product;
    (k <= 256 || group.origins.len() >= k / 256) && (n * n).saturating_mul(k.max(1)) <= 1 << 26
}

impl KernelWork for [Group<'_, Gemmt>] {
    fn beats_vendor(&self) -> bool {
        self.iter().any(|group| is_small(group) || group.op.beats_vendor())
    }

    unsafe fn on_kernel(&self, scope: &mut Scope<'_, '_>) -> Result<Route> {
        scope.compiler()?;
        let rival = Rival { slowness: 2, groups: self.len(), routing: scope.routing() };
        let (mut shared, mut route) = (Vec::with_capacity(self.len()), Route::Nothing);
        // SAFETY: the caller's promise covers any of the groups, and any of their members.
        unsafe {
            for group @ Group { op, origins } in self {
                if listed::suits(&op.product, origins.len(), rival) {
                    route = listed::run(scope, &op.product, Finish::triangle(op), origins)?;
                } else if is_small(group) {
                    shared.push(group);
                } else {
                    for op in group.problems() {
                        route = enqueue(scope, &op)?;
                    }
                }
            }
            if !shared.is_empty() {
                route = run_grouped(scope, self[0].op.product.ty, shared.into_iter())?;
            }
        }
        Ok(route)
    }
}
