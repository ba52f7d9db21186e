//! Level 2: products with a vector, triangular solves and rank updates, over every storage.

use super::args::{Call, Input, Matrix, Output, X, Y};
use super::members::{Lists, Work, submit_grouped};
use super::submit::submit;
use super::{Coefficient, Transpose};
use crate::backend::ops::{
    Action, Conjugate, Factor, Gemm, Matrices, MatrixVector, Pattern, RankUpdate, Structure,
    TriangularVector,
};
use crate::{HostTask, Result, Scalar, Scope, Slice, SliceMut};

/// The arguments of `y ← alpha·op(A)·x + beta·y`. Each operand comes with its strides.
pub(crate) struct Product<'a, T: Scalar> {
    pub trans: Transpose,
    pub alpha: Coefficient<'a, T>,
    pub a: (Slice<'a, T>, Pattern),
    pub x: (Slice<'a, T>, isize),
    pub beta: Coefficient<'a, T>,
    pub y: (SliceMut<'a, T>, isize),
    /// The batch strides of A, x and y.
    pub strides: [usize; 3],
}

impl<'a, T: Scalar> Product<'a, T> {
    /// One product, with A as it lies.
    #[inline(always)]
    pub fn single(
        alpha: Coefficient<'a, T>, a: (Slice<'a, T>, Pattern), x: (Slice<'a, T>, isize),
        beta: Coefficient<'a, T>, y: (SliceMut<'a, T>, isize),
    ) -> Self {
        Self { trans: Transpose::No, alpha, a, x, beta, y, strides: [0; 3] }
    }

    #[inline(always)]
    pub fn run(self, queue: &mut impl HostTask, call: Call) -> Result<()> {
        // SAFETY: `describe` builds the product from checked views, and enlists them.
        unsafe { submit(queue, call, |scope| self.describe(scope, call)) }
    }

    /// Checks and enlists the operands and describes the product, unless it would change nothing.
    #[inline(always)]
    fn describe(self, scope: &mut Scope<'_, 'a>, call: Call) -> Result<Option<MatrixVector>> {
        let Self { trans, a: (a, pattern), x: (x, incx), y: (y, incy), strides, .. } = self;
        let Pattern { rows, cols, .. } = pattern;
        let (m, n) = if trans == Transpose::No { (rows, cols) } else { (cols, rows) };
        let a = call.stored_input(a, pattern, trans, strides[0])?;
        // An empty matrix leaves y alone, so neither vector has to exist.
        let (m, n) = if m == 0 || n == 0 { (0, 0) } else { (m, n) };
        let x = call.input_vector(X, x, n, incx, strides[1])?;
        let y = call.output_vector(Y, y, m, incy, strides[2])?;
        let op = MatrixVector {
            ty: T::TYPE,
            batch: call.batch,
            alpha: call.factor(scope, "alpha", self.alpha)?,
            a: a.reading.of(call.read(scope, a.storage)?),
            x: call.read(scope, x)?,
            beta: call.factor(scope, "beta", self.beta)?,
            y: call.write(scope, y)?,
        };
        let changes_nothing = op.alpha == Factor::ZERO && op.beta == Factor::ONE;
        Ok((m > 0 && call.batch > 0 && !changes_nothing).then_some(op))
    }
}

/// Products of one shape, for `gemv_batch_grouped`: `y[i] ← alpha·op(a[i])·x[i] + beta·y[i]`.
///
/// The fields mean what the arguments of `gemv` mean.
#[derive(Debug)]
#[expect(missing_docs, reason = "they are gemv's arguments")]
pub struct GemvGroup<'g, 'a, T: Scalar> {
    pub trans: Transpose,
    pub m: usize,
    pub n: usize,
    pub alpha: T,
    pub a: &'g [Slice<'a, T>],
    pub lda: usize,
    pub x: &'g [Slice<'a, T>],
    pub incx: isize,
    pub beta: T,
    pub y: &'g mut [SliceMut<'a, T>],
    pub incy: isize,
}

/// In a group it is a product of matrices that have one column.
impl Work for MatrixVector {
    type Member = Gemm;

    #[inline(always)]
    fn as_member(&self) -> Option<Gemm> {
        self.as_vendor_gemm()
    }
}

pub(crate) fn gemv_grouped<T: Scalar>(
    queue: &mut impl HostTask, call: Call, groups: &mut [GemvGroup<'_, '_, T>],
) -> Result<()> {
    // SAFETY: as in `Product::run`, and each output is an exclusive borrow of its own.
    unsafe {
        submit_grouped(queue, call, groups, |scope, group, members| {
            let GemvGroup { trans, m, n, alpha, lda, incx, beta, incy, .. } = *group;
            let (alpha, beta, pattern) = (alpha.into(), beta.into(), Pattern::general(m, n, lda));
            let lists = Lists { inputs: [("a", group.a), ("x", group.x)], output: ("y", group.y) };
            members.add(
                scope,
                call,
                lists,
                #[inline(always)]
                |scope, call, ([a, x], y)| {
                    let strides = [a.1, x.1, y.1];
                    let (a, x, y) = ((a.0, pattern), (x.0, incx), (y.0, incy));
                    let product = Product { trans, alpha, a, x, beta, y, strides };
                    product.describe(scope, call)
                },
            )
        })
    }
}

/// `x ← op(A)·x` or `x ← op(A)⁻¹·x`, for a triangular `pattern`.
#[inline(always)]
pub(crate) fn triangular<'a, T: Scalar>(
    queue: &mut impl HostTask, call: Call, action: Action, trans: Transpose,
    (a, pattern): (Slice<'a, T>, Pattern), (x, incx): (SliceMut<'a, T>, isize),
) -> Result<()> {
    let a = call.stored_input(a, pattern, trans, 0)?;
    let x = call.output_vector(X, x, pattern.rows, incx, 0)?;
    // SAFETY: the work is built from checked views, which are enlisted.
    unsafe {
        submit(queue, call, |scope| {
            let (a, x) = (a.reading.of(call.read(scope, a.storage)?), call.write(scope, x)?);
            Ok((pattern.rows > 0).then_some(TriangularVector { ty: T::TYPE, action, a, x }))
        })
    }
}

/// The [`RankUpdate`] of A by `x`, and by `y` as its [`Conjugate`] says. `F` is `T`, or its real
/// type if there is no `y`.
#[inline(always)]
pub(crate) fn update<'a, T: Scalar, F: Scalar>(
    queue: &mut impl HostTask, call: Call, alpha: Coefficient<'a, F>,
    (x, incx): (Slice<'a, T>, isize), y: Option<(Slice<'a, T>, isize, Conjugate)>,
    (a, pattern): (SliceMut<'a, T>, Pattern),
) -> Result<()> {
    let is_empty = pattern.rows == 0 || pattern.cols == 0;
    let (m, n) = if is_empty { (0, 0) } else { (pattern.rows, pattern.cols) };
    let x = call.input_vector(X, x, m, incx, 0)?;
    let y = match y {
        Some((y, incy, conjugate)) => {
            let y = call.input_vector(Y, y, n, incy, 0)?;
            Some(if conjugate == Conjugate::Yes {
                Input { view: y.view.conjugated(), ..y }
            } else {
                y
            })
        }
        None => None,
    };
    let a: Matrix<Output<'a, T>> = call.stored_output(a, pattern)?;
    // SAFETY: the work is built from checked views, which are enlisted.
    unsafe {
        submit(queue, call, |scope| {
            let op = RankUpdate {
                ty: T::TYPE,
                alpha: call.factor(scope, "alpha", alpha)?,
                x: call.read(scope, x)?,
                y: match y {
                    Some(y) => Some(call.read(scope, y)?),
                    None => None,
                },
                a: a.reading.of(call.write(scope, a.storage)?),
            };
            let op = if op.a.is_transposed { untransposed(op) } else { op };
            Ok((!is_empty && op.alpha != Factor::ZERO).then_some(op))
        })
    }
}

/// The same update, of a transposed matrix as it lies.
#[inline(always)]
fn untransposed(mut op: RankUpdate) -> RankUpdate {
    let conjugates = op.ty.is_complex() && op.a.pattern.structure != Structure::General;
    let turned = |vector: Matrices| match conjugates {
        true => Matrices { conjugate: vector.conjugate.flipped(), ..vector },
        false => vector,
    };
    (op.x, op.y) = (turned(op.y.unwrap_or(op.x)), op.y.map(|_| turned(op.x)));
    op.a.is_transposed = false;
    op
}
