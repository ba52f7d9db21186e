//! A product into one triangle. faer takes large ones; small ones are formed whole on the stack.

use super::{each_problem, share_problems, triangle_rows};
use crate::backend::ops::{Conjugate, Factor, Gemm, Gemmt, Group, Matrices, Uplo};
use crate::backends::cpu::gemm::{self, gemm};
use crate::backends::cpu::multiplier::Multiplier;
use crate::backends::cpu::pack::Scratch;
use crate::backends::cpu::pool;
use crate::backends::cpu::simd::{Isa, Simd, with_simd};
use crate::backends::cpu::strided::Strided;
use crate::scalar::with_scalar_type;
use crate::{Scalar, ScalarType};
use faer::linalg::matmul::triangular::{BlockStructure, matmul_with_conj};
use faer::traits::ComplexField;
use faer::{Accum, Par};
use std::ops::Range;

/// The largest order at which forming both triangles costs less than cutting the matrix up.
const LARGEST_WHOLE: usize = 24;
/// Up to this order and depth, faer's packing does not repay itself.
const LARGEST_IN_PANELS: usize = 96;
const PANEL: usize = 16;

fn nanoseconds(op: &Gemmt) -> f32 {
    let Gemm { ty, n, k, batch, .. } = op.product;
    gemm::nanoseconds(ty, [n, n.div_ceil(2), k], batch)
}

/// # Safety
///
/// The product is valid, and in host memory.
pub(in crate::backends::cpu) unsafe fn gemmt(isa: Isa, op: &Gemmt) {
    let (mut op, types) = (*op, op.factor_types());
    for (factor, ty) in [&mut op.product.alpha, &mut op.product.beta].into_iter().zip(types) {
        // SAFETY: the caller's promise, with the type that the factor has.
        *factor = Factor::Host(with_scalar_type!(ty, T => unsafe { factor.get::<T>() }.widen()));
    }
    share_problems(op.product.batch, nanoseconds(&op), |range| {
        let op = op.matrices(range);
        // SAFETY: each part of a valid batch is valid, and its factors are on the host.
        with_scalar_type!(op.product.ty, T => unsafe { triangles::<T>(isa, &op) });
    });
}

unsafe fn triangles<T: Scalar + ComplexField>(isa: Isa, op: &Gemmt) {
    let Gemm { n, k, batch, .. } = op.product;
    // SAFETY: the caller names a valid batch, whose factors are on the host.
    unsafe {
        if n <= LARGEST_WHOLE {
            return small::<T>(isa, op);
        }
        for op in (0..batch).map(|index| op.matrices(index..index + 1)) {
            if n.max(k) <= LARGEST_IN_PANELS {
                by_panels::<T>(isa, &op, PANEL);
            } else if faer_oversteps::<T>(isa) {
                by_panels::<T>(isa, &op, n.div_ceil(2).next_multiple_of(PANEL));
            } else {
                large::<T>(isa, &op);
            }
        }
    }
}

/// Whether faer 0.24 would write into the other triangle. Its x86 kernels mask a tile of four
/// columns wrongly when a vector holds only two elements.
fn faer_oversteps<T: Scalar>(isa: Isa) -> bool {
    fn lanes<S: Simd, T>(_: S) -> usize {
        S::lanes::<T>()
    }
    cfg!(target_arch = "x86_64")
        && T::TYPE == ScalarType::C64
        && with_simd!(isa, simd => lanes::<_, T>(simd)) < 4
}

/// # Safety
///
/// The products are valid and in host memory, and no output overlaps another operand.
pub(in crate::backends::cpu) unsafe fn gemmt_grouped(isa: Isa, groups: &[Group<'_, Gemmt>]) {
    // SAFETY: the caller's promise.
    each_problem(groups, nanoseconds, |op| unsafe { gemmt(isa, op) });
}

unsafe fn small<T: Scalar>(isa: Isa, op: &Gemmt) {
    let Gemm { n, batch, .. } = op.product;
    let mut scratch = Scratch::EMPTY;
    let sums = Matrices::packed(scratch.as_mut_ptr(), n, n);
    let chunk = Scratch::BYTES / (n * n * size_of::<T>());
    for first in (0..batch).step_by(chunk) {
        let op = op.matrices(first..batch.min(first + chunk));
        // SAFETY: the scratch holds that many matrices, and the first product fills them.
        unsafe {
            gemm(isa, &Gemm { beta: Factor::ZERO, c: sums, ..op.product });
            if let Some(term) = op.mirror_term() {
                gemm(isa, &Gemm { c: sums, ..term });
            }
            with_simd!(isa, simd => merge::<_, T>(simd, &op, Some(Strided::new(sums, n, n))));
        }
    }
}

/// Each panel of columns is a smaller triangle and a rectangle.
unsafe fn by_panels<T: Scalar + ComplexField>(isa: Isa, op: &Gemmt, width: usize) {
    let Gemm { ty, n: order, .. } = op.product;
    let block = |of: &Gemm, rows: Range<usize>, cols: Range<usize>| Gemm {
        m: rows.len(),
        n: cols.len(),
        a: of.a.part(ty, 0, rows.start, 0),
        b: of.b.part(ty, 0, 0, cols.start),
        c: of.c.part(ty, 0, rows.start, cols.start),
        ..*of
    };
    let second = op.mirror_term();
    for first in (0..order).step_by(width) {
        let cols = first..order.min(first + width);
        let rows = if op.uplo == Uplo::Lower { cols.end..order } else { 0..first };
        // SAFETY: these are parts of the valid product, within its triangle.
        unsafe {
            let product = block(&op.product, cols.clone(), cols.clone());
            triangles::<T>(isa, &Gemmt { product, ..*op });
            for term in [Some(op.product), second].iter().flatten().filter(|_| !rows.is_empty()) {
                gemm(isa, &block(term, rows.clone(), cols.clone()));
            }
        }
    }
}

unsafe fn large<T: Scalar + ComplexField>(isa: Isa, op: &Gemmt) {
    let Gemm { n, k, alpha, beta, c, .. } = op.product;
    let threads = pool::threads_for(nanoseconds(op));
    let parallelism = if threads == 1 { Par::Seq } else { Par::rayon(threads) };
    let triangle = match op.uplo {
        Uplo::Lower => BlockStructure::TriangularLower,
        Uplo::Upper => BlockStructure::TriangularUpper,
    };
    let has_terms = k > 0 && alpha != Factor::ZERO;
    let mut accumulate = if beta == Factor::ZERO { Accum::Replace } else { Accum::Add };
    // SAFETY: the product is valid, and C is ours alone.
    unsafe {
        if !has_terms || (beta != Factor::ZERO && beta != Factor::ONE) {
            with_simd!(isa, simd => merge::<_, T>(simd, op, None));
        }
        let c = Strided::<T>::new(c, n, n);
        for term in [Some(op.product), op.mirror_term()].into_iter().flatten().filter(|_| has_terms)
        {
            let (a, conj_a) = Strided::<T>::new(term.a, n, k).as_faer(n, k);
            let (b, conj_b) = Strided::<T>::new(term.b, k, n).as_faer(k, n);
            let (c, whole, alpha) =
                (c.as_faer_mut(n, n), BlockStructure::Rectangular, term.alpha.get::<T>());
            matmul_with_conj(
                c,
                triangle,
                accumulate,
                a,
                whole,
                conj_a,
                b,
                whole,
                conj_b,
                alpha,
                parallelism,
            );
            accumulate = Accum::Add;
        }
        if op.terms.is_hermitian() {
            make_diagonal_real(c, n);
        }
    }
}

/// `C ← sums + beta·C` on each triangle of the batch. Without `sums` it only scales.
unsafe fn merge<S: Simd, T: Scalar>(simd: S, op: &Gemmt, sums: Option<Strided<T>>) {
    let Gemm { n, batch, beta, c, .. } = op.product;
    // SAFETY: the factor is on the host.
    let (beta, c) = (unsafe { beta.get::<T>() }, Strided::<T>::new(c, n, n));
    let beta = (!beta.is_zero()).then(|| Multiplier::new(beta, Conjugate::No));
    let step = if c.row_stride == 1 { S::lanes::<T>() } else { 1 };
    simd.vectorize(
        #[inline(always)]
        || {
            for matrix in 0..batch {
                for col in 0..n {
                    let rows = triangle_rows(op.uplo, n, col);
                    for row in rows.clone().step_by(step) {
                        let mask = simd.first::<T>(step.min(rows.end - row));
                        let at = c.at(matrix, row, col);
                        // SAFETY: the mask keeps to this column's part of the triangle.
                        unsafe {
                            let mut value = match &sums {
                                Some(sums) => simd.load_masked(sums.at(matrix, row, col), mask),
                                None => simd.zero(),
                            };
                            if let Some(beta) = &beta {
                                value = beta.mul_add(simd, simd.load_masked(at, mask), value);
                            }
                            simd.store_masked(at, mask, value);
                        }
                    }
                }
                if op.terms.is_hermitian() {
                    // SAFETY: the diagonal is in the triangle.
                    unsafe { make_diagonal_real(c.starting_at(matrix, 0, 0), n) };
                }
            }
        },
    );
}

#[inline]
unsafe fn make_diagonal_real<T: Scalar>(c: Strided<T>, n: usize) {
    if T::TYPE.is_complex() {
        for index in 0..n {
            // SAFETY: the caller names a matrix of that order, whose elements have two parts.
            unsafe { c.at(0, index, index).cast::<T::Real>().add(1).write(num_traits::zero()) };
        }
    }
}
