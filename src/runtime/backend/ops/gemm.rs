use super::{Conjugate, Factor, Groupable, Matrices};
use crate::ScalarType;

/// `C ← alpha·A·B + beta·C` for each matrix of a batch.
///
/// When beta is zero C is not read. When `k` or alpha is zero, A and B are not read.
#[derive(Clone, Copy, Debug)]
pub struct Gemm {
    /// The type of the elements and factors.
    pub ty: ScalarType,
    /// The rows of A and C.
    pub m: usize,
    /// The columns of B and C.
    pub n: usize,
    /// The columns of A and the rows of B. It may be zero.
    pub k: usize,
    /// The number of products.
    pub batch: usize,
    /// The factor of the product.
    pub alpha: Factor,
    /// The left operand, `m × k`.
    pub a: Matrices,
    /// The right operand, `k × n`.
    pub b: Matrices,
    /// The factor of the old C.
    pub beta: Factor,
    /// The output, `m × n`.
    pub c: Matrices,
}

impl Gemm {
    /// The same work as `Cᵀ ← alpha·Bᵀ·Aᵀ + beta·Cᵀ`.
    #[inline]
    pub fn transposed(&self) -> Self {
        Self {
            m: self.n,
            n: self.m,
            a: self.b.transposed(),
            b: self.a.transposed(),
            c: self.c.transposed(),
            ..*self
        }
    }

    /// The same work, turned so that the columns of C are the more closely packed.
    #[inline(always)]
    pub(crate) fn turned(self) -> Self {
        if self.is_by_rows() { self.transposed() } else { self }
    }

    /// Whether the rows of C are the more closely packed.
    #[inline(always)]
    pub(super) fn is_by_rows(&self) -> bool {
        // A C of one line lies both ways. BLAS can only conjugate an input that it transposes.
        let needs_turn =
            |of: Matrices| of.conjugate == Conjugate::Yes && of.col_stride > of.row_stride.max(1);
        let (down, across) = (self.c.row_stride.abs(), self.c.col_stride.abs());
        down > across.max(1) || (across <= 1 && (needs_turn(self.a) || needs_turn(self.b)))
    }

    /// Whether B is the transpose of A in the same memory, conjugated or not.
    #[cfg(feature = "kernels")]
    #[inline]
    pub(crate) fn is_gram(&self) -> bool {
        let place = |of: Matrices| (of.origin, of.row_stride, of.col_stride, of.batch_stride);
        self.m == self.n && place(self.a) == place(self.b.transposed())
    }

    /// Whether neither input is conjugated.
    #[cfg(feature = "kernels")]
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.a.conjugate == Conjugate::No && self.b.conjugate == Conjugate::No
    }

    /// `C ← beta·C` on `m × n` matrices, as a product with no terms.
    #[inline]
    pub(crate) fn scaling(
        ty: ScalarType, [m, n, batch]: [usize; 3], beta: Factor, c: Matrices,
    ) -> Self {
        Self { ty, m, n, k: 0, batch, alpha: Factor::ZERO, a: c, b: c, beta, c }
    }

    /// Whether a vendor may be given those origins in lists. It cannot see how they are aligned, and
    /// may assume the most that the leading dimensions allow.
    #[inline]
    pub(crate) fn are_listable(origins: &[[*mut u8; 3]]) -> bool {
        origins.as_flattened().iter().all(|origin| origin.addr().is_multiple_of(16))
    }

    /// The work on some matrices of the batch.
    #[inline]
    pub fn matrices(&self, range: std::ops::Range<usize>) -> Self {
        let [a, b, c] = [self.a, self.b, self.c].map(|of| of.part(self.ty, range.start, 0, 0));
        Self { batch: range.len(), a, b, c, ..*self }
    }
}

impl Groupable for Gemm {
    type Origins = [*mut u8; 3];

    #[inline]
    fn origins(&self) -> Self::Origins {
        [self.a.origin, self.b.origin, self.c.origin]
    }

    #[inline]
    fn at(&self, origins: Self::Origins) -> Self {
        let mut op = *self;
        [op.a.origin, op.b.origin, op.c.origin] = origins;
        op
    }
}
