//! The general matrix product: which kernel, and when.

mod banks;
mod bytes;
pub(super) mod cores;
pub(super) mod direct;
pub(super) mod encoding;
mod grouped;
mod halves;
mod halves_kernels;
pub(super) mod listed;
mod load;
mod long;
pub(super) mod merge;
mod mixed;
mod pieces;
pub(super) mod plan;
pub(super) mod reading;
mod records;
pub(super) mod sharing;
pub(super) mod short;
mod singles;
pub(super) mod split;
pub(super) mod staged;
pub(super) mod staging;
pub(super) mod tiled;
mod unscaled;

use super::KernelWork;
use super::number::{Number, is_zero, multiply, multiply_add, zero};
use super::operand::{Operand, Scale};
use super::table::Piece;
use crate::backend::ops::{Factor, Gemm};
use crate::{Result, Route, Routing, ScalarType, Scope, device_copy};
use cores::{Form, OnCores};
use cubecl::prelude::*;
use cubecl_core as cubecl;
pub(crate) use grouped::share_a_launch;
pub(crate) use halves::run as multiply_halves;
use long::Long;
use merge::Finish;
use reading::Reading;
pub(crate) use singles::{SharedLaunch, TinyProducts};
use split::Split;
use staged::Staged;

/// Below this much traffic a launch's own cost hides the gain of a kernel made for the shape.
const STAGED_MIN_BYTES: usize = 8 << 20;
pub(super) const STAGED_MIN_BATCH: usize = 64;

/// [`Gemm`] in a kernel.
#[derive(CubeType, Clone, Copy)]
pub struct Product {
    pub m: usize,
    pub n: usize,
    pub k: usize,
    pub batch: u64,
    pub alpha: Scale,
    pub a: Operand,
    pub b: Operand,
    pub beta: Scale,
    pub c: Operand,
}

device_copy!(Product { m, n, k, batch, alpha, a, b, beta, c });

impl From<&Gemm> for Product {
    #[inline]
    fn from(op: &Gemm) -> Self {
        let &Gemm { m, n, k, .. } = op;
        let [a, b, c] = [op.a, op.b, op.c].map(Operand::from);
        Self {
            m,
            n,
            k,
            batch: op.batch as u64,
            alpha: op.alpha.into(),
            a,
            b,
            beta: op.beta.into(),
            c,
        }
    }
}

#[cube]
impl Product {
    /// The same product on other operands.
    pub fn moved_to(&self, a: u64, b: u64, c: u64) -> Product {
        self.with(self.k, self.a.moved_to(a), self.b.moved_to(b), self.c.moved_to(c))
    }

    /// A table's record, on the operands of `piece`.
    pub fn at(&self, piece: &Piece) -> Product {
        let (a, b) = (piece.locate(0usize, self.a.address), piece.locate(1usize, self.b.address));
        self.moved_to(a, b, piece.locate(2usize, self.c.address))
    }

    /// The terms of the sum that come before `depth`.
    pub fn up_to(&self, depth: usize) -> Product {
        self.with(min(self.k, depth), self.a, self.b, self.c)
    }

    /// Bᵀ·Aᵀ or A·B, into the same square C.
    pub fn transposed_if(&self, is_transposed: bool) -> Product {
        let a = self.a.or_if(is_transposed, self.b.transposed());
        self.with(self.k, a, self.b.or_if(is_transposed, self.a.transposed()), self.c)
    }

    fn with(&self, k: usize, a: Operand, b: Operand, c: Operand) -> Product {
        let (alpha, beta) = (self.alpha, self.beta);
        Product { m: self.m, n: self.n, k, batch: self.batch, alpha, a, b, beta, c }
    }
}

/// `alpha·sum`, which is zero when alpha is, whatever the operands held.
#[cube]
pub(super) fn scaled(alpha: Number, sum: Number) -> Number {
    select(is_zero(alpha), zero(), multiply(alpha, sum))
}

/// Adds `depth` outer products to a `rows × cols` tile. All three are stored by columns or depths.
#[cube]
pub(super) fn accumulate(
    sums: &mut [Number], left: &Array<Number>, right: &Array<Number>, #[comptime] rows: usize,
    #[comptime] cols: usize, #[comptime] depth: usize,
) {
    #[unroll]
    for step in 0..depth {
        #[unroll]
        for slot in 0..comptime!(rows * cols) {
            let a = left[comptime!(step * rows + slot % rows)];
            let b = right[comptime!(step * cols + slot / rows)];
            sums[slot] = multiply_add(a, b, sums[slot]);
        }
    }
}

/// The bytes of all operands, counting a shared one for each use.
pub(super) fn traffic(op: &Gemm) -> usize {
    let elements = (op.m + op.n).saturating_mul(op.k).saturating_add(op.m * op.n);
    elements.saturating_mul(op.batch).saturating_mul(op.ty.size())
}

/// The multiply-adds for each element moved.
#[inline]
fn intensity(op: &Gemm) -> f64 {
    let [m, n, k] = [op.m, op.n, op.k].map(|extent| extent as f64);
    m * n * k / ((m + n) * k + m * n)
}

#[inline]
pub(super) fn is_single(op: &Gemm) -> bool {
    op.ty.real() == ScalarType::F32
}

/// Whether the vendor's kernels for a large batch of this shape leave nothing to gain.
fn suits_vendor(op: &Gemm) -> bool {
    // Until then the vendor's start is much of its time.
    if traffic(op) < 32 << 20 {
        return false;
    }
    let &Gemm { ty, m, n, k, .. } = op;
    let volume = |[m, n, k]: [usize; 3]| m as f64 * n as f64 * k as f64;
    let in_tiles = [m.next_multiple_of(32), n.next_multiple_of(32), k.next_multiple_of(16)];
    let fills_tiles = k >= 28 && volume([m, n, k]) >= 0.74 * volume(in_tiles);
    if is_single(op) {
        return fills_tiles && intensity(op) > 12.5;
    }
    // In double precision the vendor has tensor cores, and a complex gemv at the memory limit.
    let is_gemv = ty.is_complex() && op.is_plain() && m.min(n) == 1 && m.max(n).min(k) >= 16;
    let is_deep = m.min(n) > 4 && (m + n) * k * ty.size() > 32 << 10;
    let is_round = m % 16 == 0 && n % 16 == 0 && k > 32;
    is_deep || fills_tiles || intensity(op) > 13.5 || is_round || is_gemv
}

/// Whether a job of that many bytes repays a kernel that is made for its shape.
#[inline]
pub(super) fn is_worth_compiling(bytes: usize, routing: Routing) -> bool {
    bytes >= STAGED_MIN_BYTES || routing == Routing::PreferKernels
}

/// Whether a batch repays a staged kernel, because it is large or its members are many.
#[inline]
pub(super) fn is_worth_staging(batch: usize, bytes: usize, routing: Routing) -> bool {
    batch >= 1 << 11 || (batch >= STAGED_MIN_BATCH && is_worth_compiling(bytes, routing))
}

/// Whether a product repays a kernel that is made for its shape.
#[inline]
pub(super) fn is_bulky(op: &Gemm, routing: Routing) -> bool {
    // The general kernels' time goes by the number of tiny matrices, or of short lines.
    let is_numerous = op.batch >= 1 << 13 || (op.batch == 1 && op.m.max(op.n) >= 1 << 16);
    is_worth_compiling(traffic(op), routing) || (is_numerous && !direct::is_instant(op))
}

impl KernelWork for Gemm {
    #[inline]
    fn beats_vendor(&self) -> bool {
        if direct::outruns_cores(self, 1) || short::suits(self, 1) {
            return true;
        }
        if is_bulky(self, Routing::Fastest) {
            if Split::of(self).is_some() {
                return split::beats_vendor(self);
            }
            if self.batch >= STAGED_MIN_BATCH {
                return !suits_vendor(self) && Staged::of(self).is_some();
            }
            if Long::of(self, Routing::Fastest).is_some() {
                return long::beats_vendor(self);
            }
        }
        direct::suits(self, 1) || tiled::beats_vendor(self)
    }

    #[inline]
    fn suits_matrix_cores(&self) -> bool {
        cores::rules::suits_product(self)
    }

    #[inline]
    fn needs_kernel(&self) -> bool {
        matches!(self.alpha, Factor::Device(_))
    }

    unsafe fn on_kernel(&self, scope: &mut Scope<'_, '_>) -> Result<Route> {
        // SAFETY: the caller's promise.
        unsafe {
            let finish = Finish::whole(self);
            if direct::is_instant(self) && scope.routing() == Routing::Fastest {
                return direct::run(scope, self, Reading::Whole, finish);
            }
            let wants_cores = match scope.routing() {
                Routing::Fastest => self.suits_matrix_cores(),
                Routing::PreferKernels => self.m.min(self.n).min(self.k) > 32,
                Routing::PreferVendor => false,
            };
            if wants_cores && let Some(job) = OnCores::of(scope, self, Form::General, finish) {
                return job.run(scope);
            }
            if unscaled::suits(self, scope.routing())
                && let Some(route) = unscaled::run(scope, self)?
            {
                return Ok(route);
            }
            let is_short = short::suits(self, 1);
            if is_bulky(self, scope.routing()) {
                if let Some(split) = Split::of(self) {
                    return split.run(scope, self, finish);
                }
                if self.batch < STAGED_MIN_BATCH {
                    if (!is_short || long::beats_vendor(self))
                        && let Some(long) = Long::of(self, scope.routing())
                    {
                        return long.run(scope);
                    }
                } else if let Some(staged) = Staged::of(self) {
                    return staged.run(scope, self);
                }
            }
            if is_short {
                short::run(scope, self, finish)
            } else if direct::suits(self, 1) {
                direct::run(scope, self, Reading::Whole, finish)
            } else {
                tiled::run(scope, self)
            }
        }
    }
}
