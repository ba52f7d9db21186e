//! Level 2: which kernel, and when.
//!
//! | Work | Served by |
//! |---|---|
//! | A batch of products, or a thin one in full storage | gemm's kernels |
//! | A small product, or a broad band's transpose | [`dots`] |
//! | A product with few diagonals | [`band`] |
//! | Any other product | [`tiles`] |
//! | A solve | [`solve`] |
//! | A rank update | [`update`] |
//!
//! Storage is a run-time argument of each, so full, band and packed matrices share their kernels.

mod band;
mod dots;
mod matrix;
pub(super) mod solve;
mod strip;
mod tiles;
mod tiling;
mod update;

use super::KernelWork;
use super::number::{Number, is_zero, multiply, multiply_add, zero};
use super::operand::{Operand, Scale};
use crate::backend::Target;
use crate::backend::ops::{
    Action, Conjugate, Factor, Gemm, MatrixVector, RankUpdate, Structure, TriangularVector, Uses,
};
use crate::{Result, Route, Routing, ScalarType, Scope, device_copy};
use band::Blocking;
use cubecl::prelude::*;
use cubecl_core as cubecl;
use matrix::Matrix;

/// The work-items of every work-group here, and of a team that reads down a column.
const GROUP_SIZE: usize = 256;
const TEAM_SIZE: usize = 32;
const TEAMS: usize = GROUP_SIZE / TEAM_SIZE;
/// The columns that a team has in flight.
const TEAM_COLUMNS: usize = 4;

/// The rows of a column that a team has in flight.
fn strip_rows(ty: ScalarType) -> usize {
    TEAM_SIZE * if ty == ScalarType::C64 { 2 } else { 4 }
}

/// A grid of `count` work-groups in a row.
fn row_of<Plan>(count: usize) -> impl FnOnce(&Plan, &Target) -> [usize; 3] {
    move |_, _| [count, 1, 1]
}

/// A [`MatrixVector`] in a kernel.
#[derive(CubeType, Clone, Copy)]
pub struct Product {
    outputs: i64,
    inputs: i64,
    alpha: Scale,
    a: Matrix,
    x: Operand,
    beta: Scale,
    y: Operand,
}

device_copy!(Product { outputs, inputs, alpha, a, x, beta, y });

impl From<&MatrixVector> for Product {
    #[inline]
    fn from(op: &MatrixVector) -> Self {
        let (outputs, inputs) = op.a.extents();
        let (alpha, a, beta) = (op.alpha.into(), Matrix::new(&op.a, op.ty), op.beta.into());
        let (outputs, inputs) = (outputs as i64, inputs as i64);
        Self { outputs, inputs, alpha, a, x: op.x.into(), beta, y: op.y.into() }
    }
}

/// `alpha·sum + beta·old`, without the terms whose factor is zero, whatever they held.
#[cube]
fn blend(alpha: Number, sum: Number, beta: Number, old: Number) -> Number {
    let scaled = select(is_zero(alpha), zero(), multiply(alpha, sum));
    select(is_zero(beta), scaled, multiply_add(beta, old, scaled))
}

/// What a result needs besides the sum off the diagonal. It is read first, to arrive meanwhile.
#[derive(CubeType)]
struct Pending {
    result: i64,
    diagonal: Number,
    input: Number,
    beta: Number,
    old: Number,
}

#[cube]
impl Pending {
    /// Only the work-item that will write the result reads anything.
    fn new(product: &Product, result: i64, is_writer: bool) -> Pending {
        let beta = product.beta.get();
        let (mut diagonal, mut input, mut old) = (zero(), zero(), zero());
        if is_writer && product.a.is_triangle {
            diagonal = product.a.stored(result, result);
            input = product.x.stored(result as usize, 0usize);
        }
        if is_writer && !is_zero(beta) {
            old = product.y.stored(result as usize, 0usize);
        }
        Pending { result, diagonal, input, beta, old }
    }

    fn write(&self, product: &Product, sum: Number) {
        let total = sum + product.a.diagonal_term(self.diagonal, self.input);
        let value = blend(product.alpha.get(), total, self.beta, self.old);
        product.y.set(self.result as usize, 0usize, value);
    }
}

/// How far before and after its own index a result's inputs reach.
fn input_reach(op: &MatrixVector) -> (usize, usize) {
    let (below, above) = op.a.pattern.reach();
    match op.a.uses() {
        Uses::Direct => (below, above),
        Uses::Mirrored => (above, below),
        Uses::Both => (below + above, below + above),
    }
}

/// # Safety
///
/// The product is valid and its memory is enlisted, though x may be y if A is triangular.
unsafe fn multiply_one(scope: &mut Scope<'_, '_>, op: &MatrixVector) -> Result<Route> {
    // SAFETY: the caller's promise.
    unsafe {
        // A queue that prefers kernels takes those for large jobs, as it does for gemm.
        if dots::suits(op) && (scope.routing() != Routing::PreferKernels || op.as_gemm().is_some())
        {
            return dots::run(scope, op);
        }
        match Blocking::on(scope, op) {
            Some(blocking) => band::run(scope, op, blocking),
            None => tiles::run(scope, op),
        }
    }
}

/// Whether one of gemm's kernels is the fastest route for `product`.
#[inline]
fn is_fastest(scope: &Scope<'_, '_>, product: &Gemm) -> bool {
    let has_cores = scope.routing() == Routing::Fastest && scope.has_matrix_cores();
    product.beats_vendor() || (has_cores && product.suits_matrix_cores())
}

impl MatrixVector {
    #[inline]
    fn is_in_place(&self) -> bool {
        self.x.origin == self.y.origin
    }

    /// The same work for gemm's rules to route, unless a kernel here is made for it.
    #[inline]
    fn for_gemm(&self) -> Option<Gemm> {
        let is_own = || self.batch == 1 && (dots::suits(self) || Blocking::narrow(self).is_some());
        self.as_gemm().filter(|_| !is_own())
    }
}

impl KernelWork for MatrixVector {
    /// The vendor keeps up with memory only on a whole matrix.
    #[inline]
    fn beats_vendor(&self) -> bool {
        self.for_gemm().is_none_or(|product| product.beats_vendor())
    }

    #[inline]
    fn suits_matrix_cores(&self) -> bool {
        self.for_gemm().is_some_and(|product| product.suits_matrix_cores())
    }

    /// Only the vendor's plain gemv heeds an alpha of zero that lies on the device.
    #[inline]
    fn needs_kernel(&self) -> bool {
        let is_plain = self.a.is_transposed || self.a.conjugate == Conjugate::No;
        matches!(self.alpha, Factor::Device(_)) && !(is_plain && self.as_gemm().is_some())
    }

    unsafe fn on_kernel(&self, scope: &mut Scope<'_, '_>) -> Result<Route> {
        // SAFETY: the caller's promise, and either form is the same work.
        unsafe {
            match self.for_gemm() {
                Some(product) if self.batch > 1 || is_fastest(scope, &product) => {
                    product.on_kernel(scope)
                }
                _ => multiply_one(scope, self),
            }
        }
    }
}

impl KernelWork for TriangularVector {
    #[inline]
    fn beats_vendor(&self) -> bool {
        true
    }

    unsafe fn on_kernel(&self, scope: &mut Scope<'_, '_>) -> Result<Route> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.action {
                Action::Multiply => multiply_one(scope, &self.as_product()),
                Action::Solve => solve::run(scope, self, 1, 1),
            }
        }
    }
}

impl KernelWork for RankUpdate {
    #[inline]
    fn beats_vendor(&self) -> bool {
        true
    }

    /// Only the vendor's ger heeds an alpha of zero that lies on the device.
    #[inline]
    fn needs_kernel(&self) -> bool {
        matches!(self.alpha, Factor::Device(_)) && self.a.pattern.structure != Structure::General
    }

    unsafe fn on_kernel(&self, scope: &mut Scope<'_, '_>) -> Result<Route> {
        // SAFETY: the caller's promise.
        unsafe { update::run(scope, self) }
    }
}
