//! The routines that compute each element of their output alone: copies, scalings and sums.

#![expect(clippy::too_many_arguments, reason = "the arguments are oneMKL's")]

use super::args::{A, Arg, B, C, Call, Input, Layout, Output, X, Y};
use super::routing::{VendorWork, dispatch};
use super::{Addend, Coefficient, Scaling, Side, Transpose};
use crate::backend::ops::{Formula, Group, Map, Matrices};
use crate::{Error, HostTask, Result, Route, Scalar, Scope, Slice, SliceMut};

/// A term of `omatadd`: its transpose, factor, matrix, leading dimension and stride.
type Term<'a, T> = (Transpose, Coefficient<'a, T>, Addend<'a, T>, usize, usize);

/// The operands of a [`Map`], checked. An input that is `None` is the output itself.
pub(crate) struct Mapping<'a, T: Scalar> {
    formula: Formula,
    alpha: Coefficient<'a, T>,
    a: Option<Input<'a, T>>,
    beta: Coefficient<'a, T>,
    b: Option<Input<'a, T>>,
    c: Output<'a, T>,
}

impl<'a, T: Scalar> Mapping<'a, T> {
    /// `C ← alpha·A`.
    #[inline(always)]
    pub fn scaling(alpha: Coefficient<'a, T>, a: Input<'a, T>, c: Output<'a, T>) -> Self {
        Self::update(alpha, Some(a), T::zero().into(), c)
    }

    /// `C ← alpha·A + beta·C`.
    #[inline(always)]
    pub fn update(
        alpha: Coefficient<'a, T>, a: Option<Input<'a, T>>, beta: Coefficient<'a, T>,
        c: Output<'a, T>,
    ) -> Self {
        Self { formula: Formula::Sum, alpha, a, beta, b: None, c }
    }

    #[inline(always)]
    fn binary(formula: Formula, a: Input<'a, T>, b: Input<'a, T>, c: Output<'a, T>) -> Self {
        let one = T::one().into();
        Self { formula, alpha: one, a: Some(a), beta: one, b: Some(b), c }
    }

    #[inline(always)]
    pub fn axpby(
        call: Call, n: usize, alpha: Coefficient<'a, T>, x: Slice<'a, T>, incx: isize,
        stride_x: usize, beta: Coefficient<'a, T>, y: SliceMut<'a, T>, incy: isize,
        stride_y: usize,
    ) -> Result<Self> {
        let x = call.input_vector(X, x, n, incx, stride_x)?;
        let y = call.output_vector(Y, y, n, incy, stride_y)?;
        Ok(Self { beta, ..Self::scaling(alpha, x, y) })
    }

    #[inline(always)]
    pub fn omatcopy(
        call: Call, trans: Transpose, m: usize, n: usize, alpha: Coefficient<'a, T>,
        a: Slice<'a, T>, lda: usize, stride_a: usize, b: SliceMut<'a, T>, ldb: usize,
        stride_b: usize,
    ) -> Result<Self> {
        let extents = trans.applied_to((m, n));
        let a = call.input(A, a, trans, extents, lda, stride_a)?;
        Ok(Self::scaling(alpha, a, call.output(B, b, extents, ldb, stride_b)?))
    }

    #[inline(always)]
    pub fn omatadd(
        call: Call, extents: (usize, usize), [a, b]: [Term<'a, T>; 2], c: SliceMut<'a, T>,
        ldc: usize, stride_c: usize,
    ) -> Result<Self> {
        let input = |names, flag, (trans, _, addend, ld, stride)| match addend {
            Addend::Input(slice) => call.input(names, slice, trans, extents, ld, stride).map(Some),
            Addend::Output if trans != Transpose::No => {
                Err(call.invalid(flag, format!("is {trans:?}, but must be No to write over it")))
            }
            Addend::Output => {
                call.check_same_place(names, [ld, stride], C, [ldc, stride_c]).map(|()| None)
            }
        };
        Ok(Self {
            formula: Formula::Sum,
            alpha: a.1,
            a: input(A, "transa", a)?,
            beta: b.1,
            b: input(B, "transb", b)?,
            c: call.output(C, c, extents, ldc, stride_c)?,
        })
    }

    #[inline(always)]
    pub fn dgmm(
        call: Call, side: Side, m: usize, n: usize, a: Slice<'a, T>, lda: usize, stride_a: usize,
        x: Slice<'a, T>, incx: isize, stride_x: usize, c: SliceMut<'a, T>, ldc: usize,
        stride_c: usize,
    ) -> Result<Self> {
        let a = call.input(A, a, Transpose::No, (m, n), lda, stride_a)?;
        // The other stride of one column or row is zero, so it repeats across the matrix.
        let mut x =
            call.input_vector(X, x, if side == Side::Left { m } else { n }, incx, stride_x)?;
        if side == Side::Right {
            x.view = x.view.transposed();
        }
        Ok(Self::binary(Formula::Product, a, x, call.output(C, c, (m, n), ldc, stride_c)?))
    }

    /// Enlists the operands and describes the work.
    #[inline(always)]
    pub fn describe(self, scope: &mut Scope<'_, 'a>, call: Call) -> Result<Map> {
        let alpha = call.factor(scope, "alpha", self.alpha)?;
        let a = if let Some(a) = self.a { Some(call.read(scope, a)?) } else { None };
        let beta = call.factor(scope, "beta", self.beta)?;
        let b = if let Some(b) = self.b { Some(call.read(scope, b)?) } else { None };
        let output = self.c.view.geometry();
        let extents = [output.rows, output.cols, output.batch];
        let c = call.write(scope, self.c)?;
        let (a, b) = (a.unwrap_or(c), b.unwrap_or(c));
        Ok(Map { ty: T::TYPE, extents, formula: self.formula, alpha, a, beta, b, c })
    }
}

/// Runs the work of `mapping`. Checking it inside the task keeps the operands in registers.
#[inline(always)]
pub(crate) fn run<'a, T: Scalar>(
    queue: &mut impl HostTask, call: Call, mapping: impl FnOnce() -> Result<Mapping<'a, T>>,
) -> Result<()> {
    queue.host_task(|scope| {
        let scope = &mut scope.erased();
        let op = mapping()?.describe(scope, call)?;
        // SAFETY: `describe` builds the work from checked views, and enlists them.
        unsafe { route(scope, call, op) }
    })
}

/// # Safety
///
/// The work is empty, or valid but for its canonical form, and it is enlisted with this task.
#[inline(always)]
pub(super) unsafe fn route(scope: &mut Scope<'_, '_>, call: Call, mut op: Map) -> Result<()> {
    let has_terms = op.drop_idle_terms();
    // Only this copy has an address, so each of its fields is stored once and never copied again.
    let mut work = Map { ..op };
    if has_terms && work.order_axes() {
        // SAFETY: the caller's promise.
        return unsafe { dispatch(scope, call.routine, &work) };
    }
    scope.report(call.routine, Route::Nothing);
    Ok(())
}

#[inline(always)]
pub(crate) fn scal<'a, T: Scalar>(
    queue: &mut impl HostTask, call: Call, n: usize, alpha: Scaling<'a, T>, x: SliceMut<'a, T>,
    incx: isize,
) -> Result<()> {
    queue.host_task(|scope| {
        let scope = &mut scope.erased();
        let x = call.output_vector(X, x, n, incx.saturating_abs(), 0)?;
        let (alpha, ty) = call.scaling(scope, "alpha", alpha)?;
        let x = call.write(scope, x)?;
        // A real factor scales the parts of complex elements as it would a real 2 × n matrix.
        let (extents, x) = match x.row_stride {
            _ if ty == T::TYPE => ([n, 1, 1], x),
            0 | 1 => ([2 * n, 1, 1], Matrices { row_stride: 1, ..x }),
            step => ([2, n, 1], Matrices { row_stride: 1, col_stride: 2 * step, ..x }),
        };
        // SAFETY: the work is that of a checked view, which is enlisted above.
        unsafe { route(scope, call, Map::scaling(ty, extents, alpha, x, x)) }
    })
}

/// `result[i] ← x[i] / y[i]` for the first `n` elements, with no wait on the host.
///
/// With [`negate`] and factors that are [read on the device](Coefficient), it lets a solver turn
/// the results of reductions into its next step. Dividing by zero gives an infinity or NaN.
///
/// ```
/// use anyblas::blas::{column_major::axpy, divide, negate};
/// use anyblas::prelude::*;
///
/// let mut q = Queue::new(&Device::best()?)?;
/// let (dots, direction) = (q.upload(&[6.0, 3.0])?, q.upload(&[1.0, 2.0])?);
/// let (mut step, mut back, mut r) = (q.zeros::<f64>(1)?, q.zeros(1)?, q.zeros(2)?);
/// divide(&mut q, 1, dots.slice(..1), dots.slice(1..), &mut step)?;
/// negate(&mut q, 1, &step, &mut back)?;
/// axpy(&mut q, 2, &back, &direction, 1, &mut r, 1)?;
/// assert_eq!(q.download(&r)?, [-2.0, -4.0]);
/// # Ok::<(), anyblas::Error>(())
/// ```
///
/// # Errors
///
/// `x`, `y` or `result` has fewer than `n` elements, or is on another device.
pub fn divide<'a, T: Scalar>(
    queue: &mut impl HostTask, n: usize, x: impl Into<Slice<'a, T>>, y: impl Into<Slice<'a, T>>,
    result: impl Into<SliceMut<'a, T>>,
) -> Result<()> {
    let call = Call::new("divide", Layout::ColumnMajor);
    let (x, y) = (call.input_vector(X, x, n, 1, 0)?, call.input_vector(Y, y, n, 1, 0)?);
    run(queue, call, || {
        Ok(Mapping::binary(Formula::Quotient, x, y, results(call, result.into(), n)?))
    })
}

/// `result[i] ← −x[i]` for the first `n` elements, with no wait on the host. See [`divide`].
///
/// # Errors
///
/// `x` or `result` has fewer than `n` elements, or is on another device.
pub fn negate<'a, T: Scalar>(
    queue: &mut impl HostTask, n: usize, x: impl Into<Slice<'a, T>>,
    result: impl Into<SliceMut<'a, T>>,
) -> Result<()> {
    let call = Call::new("negate", Layout::ColumnMajor);
    let x = call.input_vector(X, x, n, 1, 0)?;
    run(queue, call, || {
        Ok(Mapping::scaling((-T::one()).into(), x, results(call, result.into(), n)?))
    })
}

fn results<T: Scalar>(call: Call, slice: SliceMut<'_, T>, n: usize) -> Result<Output<'_, T>> {
    let output = call.output_vector(Y, slice, n, 1, 0);
    Ok(Arg { name: "result", ..output.map_err(|error| error.blame(call.routine, "result"))? })
}

impl VendorWork for Map {
    #[inline]
    unsafe fn on_vendor(&self, scope: &mut Scope<'_, '_>) -> Result<()> {
        // SAFETY: the caller's promise covers the work and each of its parts.
        unsafe {
            match scope.map(self) {
                Err(refusal @ Error::Unsupported(_)) => in_slices(scope, self, refusal),
                outcome => outcome,
            }
        }
    }
}

/// On a device with no kernels, a call for each matrix or column is better than none. The slices
/// are alike, so if one is refused, the first is.
#[cold]
unsafe fn in_slices(scope: &mut Scope<'_, '_>, op: &Map, refusal: Error) -> Result<()> {
    let axis = [2, 1].into_iter().find(|&axis| op.extents[axis] > 1);
    let axis = axis.filter(|_| scope.device().compiler().is_err()).ok_or(refusal)?;
    let mut slices = (0..op.extents[axis]).map(|index| op.part(axis, index..index + 1));
    // SAFETY: the caller promises valid work, and so valid parts.
    slices.try_for_each(|slice| unsafe { slice.on_vendor(scope) })
}

impl VendorWork for [Group<'_, Map>] {
    unsafe fn on_vendor(&self, scope: &mut Scope<'_, '_>) -> Result<()> {
        // SAFETY: the caller's promise covers the groups and each of their members.
        unsafe {
            match scope.map_grouped(self) {
                Err(Error::Unsupported(_)) if scope.device().compiler().is_err() => {
                    self.iter().flat_map(Group::problems).try_for_each(|op| op.on_vendor(scope))
                }
                outcome => outcome,
            }
        }
    }
}
