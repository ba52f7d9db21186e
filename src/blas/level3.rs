//! The matrix products in which one matrix is a triangle, or is stored as one.

use super::args::{A, Arg, B, C, Call, Input, Layout, Output};
use super::gemm::enlist;
use super::members::{Lists, submit_grouped};
use super::submit::submit;
use super::{Coefficient, Diag, Side, Transpose, Uplo};
use crate::backend::ops::{Action, Gemmt, Symm, Symmetry, Terms, Trmm};
use crate::{HostTask, Result, Scalar, Scope, Slice, SliceMut};

/// The op(A) of a rank-k or rank-2k update.
#[inline(always)]
pub(crate) fn update_transpose(
    call: Call, symmetry: Symmetry, trans: Transpose,
) -> Result<Transpose> {
    match (symmetry, trans) {
        (Symmetry::Symmetric, Transpose::Conj) => Ok(Transpose::Yes),
        (Symmetry::Hermitian, Transpose::Yes) => {
            Err(call.invalid("trans", "is Transpose::Yes, but must be No or Conj"))
        }
        _ => Ok(trans),
    }
}

/// The transpose or the conjugate transpose.
#[inline(always)]
pub(crate) fn mirrored<T: Scalar>(input: Input<'_, T>, symmetry: Symmetry) -> Input<'_, T> {
    let view = input.view.transposed();
    Arg { view: if symmetry == Symmetry::Hermitian { view.conjugated() } else { view }, ..input }
}

/// A product into one triangle. Alpha and beta have the types that [`Gemmt`] gives them.
#[inline(always)]
pub(crate) fn gemmt<'a, T: Scalar, Alpha: Scalar, Beta: Scalar>(
    queue: &mut impl HostTask, call: Call, form: (Uplo, Terms), alpha: Coefficient<'a, Alpha>,
    inputs: [Input<'a, T>; 2], beta: Coefficient<'a, Beta>, c: Output<'a, T>,
) -> Result<()> {
    // SAFETY: `describe_gemmt` builds the product from checked views, and enlists them.
    unsafe {
        submit(queue, call, |scope| describe_gemmt(scope, call, form, alpha, inputs, beta, c))
    }
}

#[inline(always)]
fn describe_gemmt<'a, T: Scalar, Alpha: Scalar, Beta: Scalar>(
    scope: &mut Scope<'_, 'a>, call: Call, (uplo, terms): (Uplo, Terms),
    alpha: Coefficient<'a, Alpha>, [a, b]: [Input<'a, T>; 2], beta: Coefficient<'a, Beta>,
    c: Output<'a, T>,
) -> Result<Option<Gemmt>> {
    Ok(enlist(scope, call, alpha, a, b, beta, c)?.map(|product| {
        let op = Gemmt { product, uplo, terms };
        if call.layout == Layout::RowMajor { op.transposed() } else { op }
    }))
}

/// `C ← alpha·A·B + beta·C` or `C ← alpha·B·A + beta·C`, given one triangle of A.
#[inline(always)]
pub(crate) fn symm<'a, T: Scalar>(
    queue: &mut impl HostTask, call: Call, (side, uplo, symmetry): (Side, Uplo, Symmetry),
    alpha: Coefficient<'a, T>, [a, b]: [Input<'a, T>; 2], beta: Coefficient<'a, T>,
    c: Output<'a, T>,
) -> Result<()> {
    let (left, right) = if side == Side::Left { (a, b) } else { (b, a) };
    // SAFETY: `enlist` builds the product from checked views, and enlists them.
    unsafe {
        submit(queue, call, |scope| {
            Ok(enlist(scope, call, alpha, left, right, beta, c)?.map(|product| {
                let op = Symm { product, side, uplo, symmetry };
                if call.layout == Layout::RowMajor { op.transposed() } else { op }
            }))
        })
    }
}

/// The extents of the square operand that stands on `side` of an `m × n` one.
#[inline(always)]
pub(crate) fn square(side: Side, m: usize, n: usize) -> (usize, usize) {
    if side == Side::Left { (m, m) } else { (n, n) }
}

/// The options of trmm and trsm, as the caller gives them.
#[derive(Clone, Copy)]
pub(crate) struct TriangleOptions {
    pub action: Action,
    pub side: Side,
    pub uplo: Uplo,
    pub trans: Transpose,
    pub diag: Diag,
}

/// Overwrites B with its product by a triangle, or by the inverse of one. `a` is op(A).
#[inline(always)]
pub(crate) fn trmm<'a, T: Scalar>(
    queue: &mut impl HostTask, call: Call, options: TriangleOptions, alpha: Coefficient<'a, T>,
    a: Input<'a, T>, b: Output<'a, T>,
) -> Result<()> {
    // SAFETY: `describe_trmm` builds the work from checked views, and enlists them.
    unsafe { submit(queue, call, |scope| describe_trmm(scope, call, options, alpha, a, b)) }
}

#[inline(always)]
fn describe_trmm<'a, T: Scalar>(
    scope: &mut Scope<'_, 'a>, call: Call, options: TriangleOptions, alpha: Coefficient<'a, T>,
    a: Input<'a, T>, b: Output<'a, T>,
) -> Result<Option<Trmm>> {
    let TriangleOptions { action, side, uplo, trans, diag } = options;
    let output = b.view.geometry();
    let alpha = call.factor(scope, "alpha", alpha)?;
    let op = Trmm {
        ty: T::TYPE,
        action,
        side,
        uplo: if trans == Transpose::No { uplo } else { uplo.transposed() },
        diag,
        m: output.rows,
        n: output.cols,
        batch: output.batch,
        alpha,
        a: call.read(scope, a)?,
        b: call.write(scope, b)?,
    };
    let is_turned = call.layout == Layout::RowMajor;
    Ok((!output.is_empty()).then(|| if is_turned { op.transposed() } else { op }))
}

/// Updates of one shape, for `syrk_batch_grouped`: `c[i] ← alpha·op(a[i])·op(a[i])ᵀ + beta·c[i]`.
///
/// The fields mean what the arguments of `syrk` mean.
#[derive(Debug)]
#[expect(missing_docs, reason = "they are syrk's arguments")]
pub struct SyrkGroup<'g, 'a, T: Scalar> {
    pub uplo: Uplo,
    pub trans: Transpose,
    pub n: usize,
    pub k: usize,
    pub alpha: T,
    pub a: &'g [Slice<'a, T>],
    pub lda: usize,
    pub beta: T,
    pub c: &'g mut [SliceMut<'a, T>],
    pub ldc: usize,
}

pub(crate) fn syrk_grouped<T: Scalar>(
    queue: &mut impl HostTask, call: Call, groups: &mut [SyrkGroup<'_, '_, T>],
) -> Result<()> {
    const SYMMETRY: Symmetry = Symmetry::Symmetric;
    // SAFETY: as in `gemmt`, and each output is an exclusive borrow of its own.
    unsafe {
        submit_grouped(queue, call, groups, |scope, group, members| {
            let SyrkGroup { uplo, trans, n, k, alpha, lda, beta, ldc, .. } = *group;
            let (form, trans) =
                ((uplo, Terms::RankK(SYMMETRY)), update_transpose(call, SYMMETRY, trans)?);
            let (alpha, beta) = (Coefficient::Value(alpha), Coefficient::Value(beta));
            let lists = Lists { inputs: [("a", group.a)], output: ("c", group.c) };
            members.add(
                scope,
                call,
                lists,
                #[inline(always)]
                |scope, call, ([a], c)| {
                    let a = call.input(A, a.0, trans, (n, k), lda, a.1)?;
                    let c = call.output(C, c.0, (n, n), ldc, c.1)?;
                    describe_gemmt(scope, call, form, alpha, [a, mirrored(a, SYMMETRY)], beta, c)
                },
            )
        })
    }
}

/// Systems of one shape, for `trsm_batch_grouped`: each `b[i]` is solved with `a[i]`.
///
/// The fields mean what the arguments of `trsm` mean.
#[derive(Debug)]
#[expect(missing_docs, reason = "they are trsm's arguments")]
pub struct TrsmGroup<'g, 'a, T: Scalar> {
    pub side: Side,
    pub uplo: Uplo,
    pub trans: Transpose,
    pub diag: Diag,
    pub m: usize,
    pub n: usize,
    pub alpha: T,
    pub a: &'g [Slice<'a, T>],
    pub lda: usize,
    pub b: &'g mut [SliceMut<'a, T>],
    pub ldb: usize,
}

pub(crate) fn trsm_grouped<T: Scalar>(
    queue: &mut impl HostTask, call: Call, groups: &mut [TrsmGroup<'_, '_, T>],
) -> Result<()> {
    // SAFETY: as in `trmm`, and each output is an exclusive borrow of its own.
    unsafe {
        submit_grouped(queue, call, groups, |scope, group, members| {
            let TrsmGroup { side, uplo, trans, diag, m, n, alpha, lda, ldb, .. } = *group;
            let options = TriangleOptions { action: Action::Solve, side, uplo, trans, diag };
            let lists = Lists { inputs: [("a", group.a)], output: ("b", group.b) };
            members.add(
                scope,
                call,
                lists,
                #[inline(always)]
                |scope, call, ([a], b)| {
                    let a = call.input(A, a.0, trans, square(side, m, n), lda, a.1)?;
                    let b = call.output(B, b.0, (m, n), ldb, b.1)?;
                    describe_trmm(scope, call, options, alpha.into(), a, b)
                },
            )
        })
    }
}
