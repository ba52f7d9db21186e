use super::LAYOUT;
use crate::blas::args::Call;
use crate::blas::map::{self, Mapping};
use crate::blas::map_groups::{axpy_grouped, copy_grouped};
use crate::blas::{AxpyGroup, Coefficient, CopyGroup, Scaling};
use crate::{HostTask, Result, Scalar, Slice, SliceMut};

/// `y ← alpha·x + y`, for vectors of `n` elements.
///
/// When alpha is zero x is not read. An `incx` of zero repeats one element. A GPU with no kernel
/// compiler takes an alpha on the device only if both increments have one sign.
///
/// ```
/// use anyblas::blas::column_major::axpy;
/// use anyblas::prelude::*;
///
/// let mut q = Queue::new(&Device::best()?)?;
/// let (x, mut y) = (q.upload(&[1.0, 2.0, 3.0])?, q.upload(&[10.0, 20.0, 30.0])?);
/// axpy(&mut q, 3, 2.0, &x, -1, &mut y, 1)?;
/// assert_eq!(q.download(&y)?, [16.0, 24.0, 32.0]);
/// # Ok::<(), anyblas::Error>(())
/// ```
///
/// # Errors
///
/// The [usual ones](crate::blas#errors), for `x`, `y` and `incy`.
#[inline]
pub fn axpy<'a, T: Scalar>(
    queue: &mut impl HostTask, n: usize, alpha: impl Into<Coefficient<'a, T>>,
    x: impl Into<Slice<'a, T>>, incx: isize, y: impl Into<SliceMut<'a, T>>, incy: isize,
) -> Result<()> {
    let call = Call::new("axpy", LAYOUT);
    map::run(queue, call, || {
        Mapping::axpby(call, n, alpha.into(), x.into(), incx, 0, T::one().into(), y.into(), incy, 0)
    })
}

/// [`axpy`](fn@axpy) on each of `batch` vectors that lie a fixed stride apart.
///
/// A stride of zero shares one x with the whole batch.
///
/// # Errors
///
/// Those of [`axpy`](fn@axpy), and a `stride_y` that makes outputs overlap.
#[inline]
pub fn axpy_batch<'a, T: Scalar>(
    queue: &mut impl HostTask, n: usize, alpha: impl Into<Coefficient<'a, T>>,
    x: impl Into<Slice<'a, T>>, incx: isize, stride_x: usize, y: impl Into<SliceMut<'a, T>>,
    incy: isize, stride_y: usize, batch: usize,
) -> Result<()> {
    let call = Call::new("axpy_batch", LAYOUT).batched(batch);
    map::run(queue, call, || {
        let (alpha, one) = (alpha.into(), T::one().into());
        Mapping::axpby(call, n, alpha, x.into(), incx, stride_x, one, y.into(), incy, stride_y)
    })
}

/// [`axpy`](fn@axpy) on groups of operands that lie anywhere, each group with its own shape.
///
/// ```
/// use anyblas::blas::{AxpyGroup, column_major::axpy_batch_grouped};
/// use anyblas::prelude::*;
///
/// let mut q = Queue::new(&Device::best()?)?;
/// let (x, mut y) = (q.upload(&[1.0_f32, 2.0])?, q.zeros::<f32>(3)?);
/// let (head, tail) = y.slice_mut(..).split_at(1);
/// let x = [x.slice(..)];
/// let group = |n, alpha, y| AxpyGroup { n, alpha, x: &x, incx: 1, y, incy: 1 };
/// axpy_batch_grouped(&mut q, &mut [group(1, 5.0, &mut [head]), group(2, 3.0, &mut [tail])])?;
/// assert_eq!(q.download(&y)?, [5.0, 3.0, 6.0]);
/// # Ok::<(), anyblas::Error>(())
/// ```
///
/// # Errors
///
/// Those of [`axpy`](fn@axpy) for any member, and a group whose `x` and `y` differ in length.
/// No group is written unless all are valid.
pub fn axpy_batch_grouped<T: Scalar>(
    queue: &mut impl HostTask, groups: &mut [AxpyGroup<'_, '_, T>],
) -> Result<()> {
    axpy_grouped(queue, Call::new("axpy_batch_grouped", LAYOUT), groups)
}

/// `y ← alpha·x + beta·y`, for vectors of `n` elements.
///
/// When alpha is zero x is not read, and when beta is zero y is not. A GPU with no kernel compiler
/// needs both increments to have one sign.
///
/// # Errors
///
/// The [usual ones](crate::blas#errors), for `x`, `y` and `incy`.
#[inline]
pub fn axpby<'a, T: Scalar>(
    queue: &mut impl HostTask, n: usize, alpha: impl Into<Coefficient<'a, T>>,
    x: impl Into<Slice<'a, T>>, incx: isize, beta: impl Into<Coefficient<'a, T>>,
    y: impl Into<SliceMut<'a, T>>, incy: isize,
) -> Result<()> {
    let call = Call::new("axpby", LAYOUT);
    map::run(queue, call, || {
        Mapping::axpby(call, n, alpha.into(), x.into(), incx, 0, beta.into(), y.into(), incy, 0)
    })
}

/// `y ← x`, bit for bit, for vectors of `n` elements. An `incx` of zero fills y with one element.
///
/// ```
/// use anyblas::blas::column_major::copy;
/// use anyblas::prelude::*;
///
/// let mut q = Queue::new(&Device::best()?)?;
/// let (x, mut y) = (q.upload(&[1.0, 2.0])?, q.zeros::<f64>(3)?);
/// copy(&mut q, 2, &x, 1, &mut y, 2)?;
/// assert_eq!(q.download(&y)?, [1.0, 0.0, 2.0]);
/// # Ok::<(), anyblas::Error>(())
/// ```
///
/// # Errors
///
/// The [usual ones](crate::blas#errors), for `x`, `y` and `incy`.
#[inline]
pub fn copy<'a, T: Scalar>(
    queue: &mut impl HostTask, n: usize, x: impl Into<Slice<'a, T>>, incx: isize,
    y: impl Into<SliceMut<'a, T>>, incy: isize,
) -> Result<()> {
    let call = Call::new("copy", LAYOUT);
    map::run(queue, call, || {
        let (one, zero) = (T::one().into(), T::zero().into());
        Mapping::axpby(call, n, one, x.into(), incx, 0, zero, y.into(), incy, 0)
    })
}

/// [`copy`](fn@copy) on each of `batch` vectors that lie a fixed stride apart.
///
/// A stride of zero shares one x with the whole batch.
///
/// # Errors
///
/// Those of [`copy`](fn@copy), and a `stride_y` that makes outputs overlap.
#[inline]
pub fn copy_batch<'a, T: Scalar>(
    queue: &mut impl HostTask, n: usize, x: impl Into<Slice<'a, T>>, incx: isize, stride_x: usize,
    y: impl Into<SliceMut<'a, T>>, incy: isize, stride_y: usize, batch: usize,
) -> Result<()> {
    let call = Call::new("copy_batch", LAYOUT).batched(batch);
    map::run(queue, call, || {
        let (one, zero) = (T::one().into(), T::zero().into());
        Mapping::axpby(call, n, one, x.into(), incx, stride_x, zero, y.into(), incy, stride_y)
    })
}

/// [`copy`](fn@copy) on groups of operands that lie anywhere, each group with its own shape.
///
/// # Errors
///
/// Those of [`copy`](fn@copy) for any member, and a group whose `x` and `y` differ in length.
/// No group is written unless all are valid.
pub fn copy_batch_grouped<T: Scalar>(
    queue: &mut impl HostTask, groups: &mut [CopyGroup<'_, '_, T>],
) -> Result<()> {
    copy_grouped(queue, Call::new("copy_batch_grouped", LAYOUT), groups)
}

/// `x ← alpha·x`, for a vector of `n` elements. For complex x, alpha may also be real.
///
/// The sign of `incx` makes no difference. When alpha is zero x is not read, so NaN becomes zero.
///
/// ```
/// use anyblas::blas::column_major::scal;
/// use anyblas::prelude::*;
///
/// let mut q = Queue::new(&Device::best()?)?;
/// let mut x = q.upload(&[Complex32::new(1.0, 2.0)])?;
/// scal(&mut q, 1, 3.0, &mut x, 1)?;
/// scal(&mut q, 1, Complex32::I, &mut x, 1)?;
/// assert_eq!(q.download(&x)?, [Complex32::new(-6.0, 3.0)]);
/// # Ok::<(), anyblas::Error>(())
/// ```
///
/// # Errors
///
/// The [usual ones](crate::blas#errors), for `x` and `incx`.
#[inline]
pub fn scal<'a, T: Scalar>(
    queue: &mut impl HostTask, n: usize, alpha: impl Into<Scaling<'a, T>>,
    x: impl Into<SliceMut<'a, T>>, incx: isize,
) -> Result<()> {
    let call = Call::new("scal", LAYOUT);
    map::scal(queue, call, n, alpha.into(), x.into(), incx)
}
