//! When the matrix cores take a product, and how closely their kernel fits it.
//!
//! The limits are fitted to timings of each route on thousands of random and round shapes on an H100.

use super::shape::{Fit, Form, LARGE};
use crate::backend::ops::{Gemm, Matrices};
use crate::kernels::blas::gemm::long::{self, Long};
use crate::kernels::blas::gemm::split::Split;
use crate::kernels::blas::gemm::staged::Staged;
use crate::kernels::blas::gemm::staging::ACCESS_BYTES;
use crate::kernels::blas::gemm::{
    STAGED_MIN_BATCH, direct, intensity, is_bulky, is_single, short, traffic,
};
use crate::{Routing, ScalarType};

/// The blocks that fill a large device several times over.
const PLENTY: usize = 400;

/// The blocks of the usual size that have work.
#[inline]
fn usual_blocks(op: &Gemm, form: Form) -> usize {
    wanted(op.m.div_ceil(64) * op.n.div_ceil(64), form) * op.batch
}

/// About how many of a C's `blocks` have work.
#[inline]
pub fn wanted(blocks: usize, form: Form) -> usize {
    if form.output().is_some() { (blocks + blocks.isqrt()).div_ceil(2) } else { blocks }
}

#[inline]
pub fn fit(op: &Gemm, form: Form) -> Fit {
    let (&Gemm { ty, m, n, k, .. }, traffic) = (op, traffic(op));
    if form.input().is_some() && m * n >= 1 << 17 {
        return Fit::Rough;
    }
    if traffic < 2 << 20 {
        return Fit::Loose;
    }
    let blocks = usual_blocks(op, form);
    let is_wide_and_shallow = !ty.is_complex() && k < 48 && m.min(n) >= 128;
    // Exact blocks are planned as if there were no end to them.
    let least_exact = match form {
        Form::Triangular(..) | Form::Mirrored(_) => usize::MAX,
        Form::Update(_) if is_wide_and_shallow => usize::MAX,
        _ if is_wide_and_shallow && ty == ScalarType::F64 => usize::MAX,
        _ if blocks >= PLENTY || (ty == ScalarType::C64 && op.batch >= STAGED_MIN_BATCH) => {
            16 << 20
        }
        Form::Update(_) if ty != ScalarType::F64 => 16 << 20,
        _ if m.min(n) <= 16 && m.max(n) >= LARGE => usize::MAX,
        _ if is_single(op) => 32 << 20,
        _ => 128 << 20,
    };
    match form {
        _ if traffic >= least_exact => Fit::Exact,
        // Many programs have many such shapes, and would wait for each one's kernel.
        _ if m.max(n).max(k) <= 64 && m.div_ceil(32) * n.div_ceil(32) * op.batch <= 1200 => {
            Fit::Loose
        }
        _ if blocks >= 64 => Fit::Rough,
        // Smaller blocks fill the device better, and waste less beside a diagonal.
        Form::Update(_) if ty.is_complex() => Fit::Loose,
        _ if k >= 256 || m.min(n) <= 16 => Fit::Rough,
        _ => Fit::Loose,
    }
}

/// Whether the cores are the fastest route for a general product.
#[inline]
pub fn suits_product(op: &Gemm) -> bool {
    op.k > 0 && outruns_vendor(op) && !has_faster_kernel(op, 1) && !suits_cutting(op)
}

#[inline]
fn outruns_vendor(op: &Gemm) -> bool {
    let (&Gemm { ty, m, n, k, batch, .. }, traffic) = (op, traffic(op));
    let is_gemv =
        m.min(n) == 1 && traffic >= if batch > 1 || k > 128 * m * n { 32 << 20 } else { 16 << 20 };
    // The cores write such a C in pieces too short for the memory to be their only limit.
    let is_all_writing = m.min(n) > 32
        && match ty {
            ScalarType::F32 => k <= 8 && traffic >= 12 << 20,
            ScalarType::F64 => k < 16 && traffic >= 256 << 20,
            ScalarType::C32 => k <= 6 && batch == 1 && traffic >= 32 << 20,
            ScalarType::C64 => false,
        };
    if is_all_writing || (is_gemv && (batch == 1 || op.is_plain())) {
        return false;
    }
    // The vendor takes about as long as this many multiply-adds to choose its kernels and start
    // them. After that it needs these intensities to catch up with a rough and an exact fit.
    let (head_start, rough, exact) = match ty {
        ScalarType::F32 => (280 << 20, 64, 128),
        ScalarType::F64 => (100 << 20, 16, 40),
        ScalarType::C32 => (30 << 20, 32, 64),
        ScalarType::C64 => (20 << 20, 20, 40),
    };
    let padded = [(m, 32), (n, 32), (k, 16)].map(|(len, step)| len.next_multiple_of(step));
    if padded.into_iter().fold(batch, usize::saturating_mul) <= head_start {
        return true;
    }
    // A few large blocks, with no room for parts of their sums, leave multiprocessors idle.
    let is_uneven = usual_blocks(op, Form::General) < PLENTY && m * n * batch * ty.size() > 2 << 20;
    let most = match fit(op, Form::General) {
        Fit::Exact if is_uneven && k > 512 => exact.min(40),
        Fit::Exact => exact,
        // Once such a product outgrows the cache, the vendor is as near the memory limit.
        _ if !is_single(op) && traffic >= 44 << 20 && k > 256 && m.max(n) > 128 => 6,
        _ => rough,
    };
    intensity(op) <= f64::from(most)
}

/// Whether the cores should take one of the large products that trsm, trmm or symm is cut into.
///
/// Where every access is a wide one, their rate in `f32` is a tenth above the vendor's.
#[inline]
pub fn suits_step(op: &Gemm) -> bool {
    let is_aligned = |of: Matrices| {
        let ld = of.row_stride.max(of.col_stride).unsigned_abs();
        (of.origin.addr() | (ld * op.ty.size())).is_multiple_of(ACCESS_BYTES)
    };
    op.ty == ScalarType::F32
        && op.m.min(op.n).min(op.k) >= 256
        && usual_blocks(op, Form::General) >= 240
        && (op.m | op.n | op.k).is_multiple_of(4)
        && [op.a, op.b].into_iter().all(is_aligned)
}

/// Whether a kernel without the cores is faster, for a C that has that many `sums` in each element.
#[inline]
pub fn has_faster_kernel(op: &Gemm, sums: usize) -> bool {
    let is_at_memory_limit = || match op.batch {
        ..STAGED_MIN_BATCH => suits_splitting(op),
        _ => suits_staging(op) || suits_splitting(op),
    };
    direct::outruns_cores(op, sums)
        || short::suits(op, sums)
        || (is_bulky(op, Routing::Fastest) && is_at_memory_limit())
}

/// Whether the staged kernel has a batch of such matrices at the memory limit.
fn suits_staging(op: &Gemm) -> bool {
    let &Gemm { ty, m, n, k, .. } = op;
    // It holds whole matrices, so few work-groups of larger ones fit on a multiprocessor.
    let is_light =
        k <= 32 && (m.max(n) <= 32 || m.min(n) <= 4) || (m + n) * k * ty.size() <= 12 << 10;
    is_light && Staged::of(op).is_some()
}

/// Whether the split kernel has such a long sum at the memory limit.
fn suits_splitting(op: &Gemm) -> bool {
    let is_thin = op.m * op.n <= (op.m + op.n) * if op.ty.is_complex() { 6 } else { 8 };
    is_thin && traffic(op) >= 32 << 20 && Split::of(op).is_some()
}

/// Whether it has a tall or wide product there, once that is cut into a batch.
#[inline]
fn suits_cutting(op: &Gemm) -> bool {
    op.batch < STAGED_MIN_BATCH
        && Long::of(op, Routing::Fastest).is_some()
        && long::beats_vendor(op)
}
