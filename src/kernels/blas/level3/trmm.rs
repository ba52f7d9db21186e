//! A triangular multiply or solve: which kernel, and when.
//!
//! | Work | Served by |
//! |---|---|
//! | A large batch of small triangles, or one with very many columns | The staged kernel |
//! | A product whose B fits the scratch memory, or up to [`LEAF`] | The matrix cores, if the device has them |
//! | A solve with few columns | Level 2's solve, on all of them at once |
//! | Any other triangle up to [`LEAF`] | The substitution kernel |
//! | A larger one | gemm off the diagonal, and these same ways on it |

use super::run_step;
use super::substitution::{self, LEAF, ROWS};
use super::trmm_staged::{MAX_ORDER, StagedTriangles};
use crate::backend::ops::{
    Action, Factor, Gemm, Matrices, Pattern, Storage, Stored, Structure, TriangularVector, Trmm,
};
use crate::blas::routing::enqueue;
use crate::kernels::blas::KernelWork;
use crate::kernels::blas::gemm::cores::{Form, OnCores};
use crate::kernels::blas::gemm::merge::Finish;
use crate::kernels::blas::gemm::{is_worth_compiling, is_worth_staging};
use crate::kernels::blas::level2::solve;
use crate::{Result, Route, Routing, ScalarType, Scope};

/// The columns of one member, where a wide B is cut into a batch.
const PIECE: usize = 64;

/// The bytes of all operands.
pub fn traffic(op: &Trmm) -> usize {
    (op.m * (op.m + 2 * op.n)).saturating_mul(op.batch).saturating_mul(op.ty.size())
}

impl KernelWork for Trmm {
    #[inline]
    fn beats_vendor(&self) -> bool {
        let Trmm { ty, action, m, n, batch, .. } = self.on_left();
        // The vendor's product is one launch whatever the order, and in single precision is as fast
        // as gemm on the blocks.
        let has_gain = m <= LEAF || ty.real() == ScalarType::F64;
        action == Action::Solve || batch > 1 || m <= ROWS || (n >= 2048 && has_gain)
    }

    #[inline]
    fn suits_matrix_cores(&self) -> bool {
        self.action == Action::Multiply
    }

    unsafe fn on_kernel(&self, scope: &mut Scope<'_, '_>) -> Result<Route> {
        scope.compiler()?;
        let op = self.on_left();
        if op.alpha != Factor::ZERO && (op.m <= LEAF || op.as_vector_solves().is_some()) {
            // SAFETY: the caller's promise.
            return unsafe { run_leaf(scope, &op) };
        }
        // The most rows of B that the scratch memory holds.
        let rows = scope.scratch().len() / (op.n * op.batch * op.ty.size());
        let leaf = match rows.checked_ilog2() {
            Some(_) if rows >= op.m && on_cores(scope, &op).is_some() => op.m,
            Some(bits)
                if 1 << bits >= 4 * LEAF && on_cores(scope, &Trmm { m: LEAF, ..op }).is_some() =>
            {
                1 << bits
            }
            _ => [4 * LEAF, 2 * LEAF]
                .into_iter()
                .find(|&m| Trmm { m, ..op }.as_vector_solves().is_some())
                .unwrap_or(LEAF),
        };
        // SAFETY: the caller's promise.
        unsafe { run_steps(scope, self, leaf) }
    }
}

/// # Safety
///
/// The work is valid and enlisted.
unsafe fn run_steps(scope: &mut Scope<'_, '_>, op: &Trmm, leaf: usize) -> Result<Route> {
    let mut route = Route::Kernel(substitution::NAME);
    // SAFETY: each step of valid work is valid.
    op.in_steps(leaf, &mut |step| unsafe { run_step(scope, step, run_leaf, &mut route) })?;
    Ok(route)
}

/// # Safety
///
/// The work is valid and enlisted, with A on the left.
unsafe fn run_leaf(scope: &mut Scope<'_, '_>, op: &Trmm) -> Result<Route> {
    if let Some(first) = op.as_vector_solves() {
        // SAFETY: together they are the same work.
        return unsafe {
            if op.alpha != Factor::ONE {
                enqueue(scope, &op.scaling().turned())?;
            }
            solve::run(scope, &first, op.n, op.batch)
        };
    }
    let is_long = op.m <= MAX_ORDER / 2 && is_worth_compiling(traffic(op), Routing::Fastest);
    if op.m > ROWS
        && !is_long
        && let Some(leaf) = on_cores(scope, op)
    {
        // SAFETY: the caller's promise.
        return unsafe { leaf.run(scope) };
    }
    if op.m > LEAF {
        // SAFETY: each step of valid work is valid.
        return unsafe { run_steps(scope, op, LEAF) };
    }
    let (mut bulk, mut rest) = (*op, Trmm { n: 0, ..*op });
    if op.batch == 1 && op.n > PIECE {
        let a = Matrices { batch_stride: 0, ..op.a };
        let b = Matrices { batch_stride: op.b.col_stride * PIECE as isize, ..op.b };
        bulk = Trmm { n: PIECE, batch: op.n / PIECE, a, b, ..*op };
        rest = Trmm { n: op.n % PIECE, b: b.part(op.ty, bulk.batch, 0, 0), ..*op };
    }
    let is_staged = op.m <= MAX_ORDER && is_worth_staging(bulk.batch, traffic(op), scope.routing());
    // SAFETY: the caller's promise covers both parts.
    unsafe {
        let Some(staged) = is_staged.then(|| StagedTriangles::of(&bulk)).flatten() else {
            return substitution::run(scope, op);
        };
        if rest.n > 0 {
            substitution::run(scope, &rest)?;
        }
        staged.run(scope, &bulk)
    }
}

/// The most unknowns for which level 2's solve, which reads A for each column, is the faster.
const MOST_UNKNOWNS: usize = 96 << 10;

/// Whether a solve of that order has so few `systems` that the length of its chain is all that counts.
fn suits_vector_solves(order: usize, systems: usize) -> bool {
    match order {
        ..=24 => false,
        25..=64 => systems <= 256,
        65..=LEAF => order > 90 && systems <= 128,
        _ => systems <= 3 || (systems <= 280 && systems * order <= MOST_UNKNOWNS),
    }
}

impl Trmm {
    /// trsv on the first column, if one for each is the fastest. A is on the left.
    pub(super) fn as_vector_solves(&self) -> Option<TriangularVector> {
        let &Self { ty, action, uplo, diag, m, n, batch, alpha, a, b, .. } = self;
        let is_scaled_plainly = matches!(alpha, Factor::Host(_)) && alpha != Factor::ZERO;
        if action != Action::Solve || !suits_vector_solves(m, n * batch) || !is_scaled_plainly {
            return None;
        }
        let is_transposed = a.row_stride != 1;
        let (columns, uplo) =
            if is_transposed { (a.transposed(), uplo.transposed()) } else { (a, uplo) };
        let ld = usize::try_from(columns.col_stride)
            .ok()
            .filter(|&ld| ld >= m && columns.row_stride == 1)?;
        let pattern =
            Pattern::triangle(Structure::Triangular(uplo, diag), m, m, Storage::Full { ld });
        let a = Stored {
            origin: a.origin,
            pattern,
            batch_stride: a.batch_stride,
            is_transposed,
            conjugate: a.conjugate,
        };
        Some(TriangularVector { ty, action, a, x: b })
    }
}

/// How the matrix cores would do `op`, which has A on the left.
fn on_cores(scope: &mut Scope<'_, '_>, op: &Trmm) -> Option<OnCores> {
    let &Trmm { ty, action, uplo, diag, m, n, batch, alpha, a, b, .. } = op;
    if action == Action::Solve || alpha == Factor::ZERO {
        return None;
    }
    let product = Gemm { ty, m, n, k: m, batch, alpha, a, b, beta: Factor::ZERO, c: b };
    OnCores::of(scope, &product, Form::Triangular(uplo, diag), Finish::whole(&product))
}
