use super::LAYOUT;
use crate::blas::args::{A, B, Call};
use crate::blas::imatcopy::{self, Respacing, imatcopy_grouped};
use crate::blas::map::{self, Mapping};
use crate::blas::map_groups::{dgmm_grouped, omatcopy_grouped};
use crate::blas::{Addend, Coefficient, DgmmGroup, ImatcopyGroup, OmatcopyGroup, Side, Transpose};
use crate::{HostTask, Result, Scalar, Slice, SliceMut};

/// `B ← alpha·op(A)`.
///
/// A is `m × n`, so B is `n × m` if it is transposed. When alpha is zero A is not read.
///
/// ```
/// use anyblas::blas::row_major::omatcopy;
/// use anyblas::prelude::*;
///
/// let mut q = Queue::new(&Device::best()?)?;
/// let (a, mut b) = (q.upload(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?, q.zeros::<f64>(6)?);
/// omatcopy(&mut q, Transpose::Yes, 2, 3, 1.0, &a, 3, &mut b, 2)?;
/// assert_eq!(q.download(&b)?, [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
/// # Ok::<(), anyblas::Error>(())
/// ```
///
/// # Errors
///
/// The [usual ones](crate::blas#errors), for `a`, `lda`, `b` and `ldb`.
#[inline]
pub fn omatcopy<'a, T: Scalar>(
    queue: &mut impl HostTask, trans: Transpose, m: usize, n: usize,
    alpha: impl Into<Coefficient<'a, T>>, a: impl Into<Slice<'a, T>>, lda: usize,
    b: impl Into<SliceMut<'a, T>>, ldb: usize,
) -> Result<()> {
    let call = Call::new("omatcopy", LAYOUT);
    map::run(queue, call, || {
        Mapping::omatcopy(call, trans, m, n, alpha.into(), a.into(), lda, 0, b.into(), ldb, 0)
    })
}

/// [`omatcopy`](fn@omatcopy) on each of `batch` matrices that lie a fixed stride apart.
///
/// A stride of zero shares one A with the whole batch.
///
/// # Errors
///
/// Those of [`omatcopy`](fn@omatcopy), and a `stride_b` that makes outputs overlap.
#[inline]
pub fn omatcopy_batch<'a, T: Scalar>(
    queue: &mut impl HostTask, trans: Transpose, m: usize, n: usize,
    alpha: impl Into<Coefficient<'a, T>>, a: impl Into<Slice<'a, T>>, lda: usize, stride_a: usize,
    b: impl Into<SliceMut<'a, T>>, ldb: usize, stride_b: usize, batch: usize,
) -> Result<()> {
    let call = Call::new("omatcopy_batch", LAYOUT).batched(batch);
    map::run(queue, call, || {
        let (alpha, a, b) = (alpha.into(), a.into(), b.into());
        Mapping::omatcopy(call, trans, m, n, alpha, a, lda, stride_a, b, ldb, stride_b)
    })
}

/// [`omatcopy`](fn@omatcopy) on groups of operands that lie anywhere, each group with its own shape.
///
/// # Errors
///
/// Those of [`omatcopy`](fn@omatcopy) for any member, and a group whose `a` and `b` differ in length.
/// No group is written unless all are valid.
pub fn omatcopy_batch_grouped<T: Scalar>(
    queue: &mut impl HostTask, groups: &mut [OmatcopyGroup<'_, '_, T>],
) -> Result<()> {
    omatcopy_grouped(queue, Call::new("omatcopy_batch_grouped", LAYOUT), groups)
}

/// [`omatcopy`](fn@omatcopy) with a stride between the elements of each column (in row major, of each row).
///
/// In column major, element (i, j) of A is at `i·stride_a + j·lda`, and likewise for B. Elements of
/// A may repeat.
///
/// # Errors
///
/// `a` or `b` is too short or on another device, or `ldb` and `stride_b` make B overlap itself.
#[inline]
pub fn omatcopy2<'a, T: Scalar>(
    queue: &mut impl HostTask, trans: Transpose, m: usize, n: usize,
    alpha: impl Into<Coefficient<'a, T>>, a: impl Into<Slice<'a, T>>, lda: usize, stride_a: usize,
    b: impl Into<SliceMut<'a, T>>, ldb: usize, stride_b: usize,
) -> Result<()> {
    let call = Call::new("omatcopy2", LAYOUT);
    let a = call.spread_input(A, a, trans, (m, n), lda, stride_a)?;
    let b = call.spread_output(B, b, trans.applied_to((m, n)), ldb, stride_b)?;
    map::run(queue, call, || Ok(Mapping::scaling(alpha.into(), a, b)))
}

/// `AB ← alpha·op(AB)`, in place.
///
/// AB is `m × n` with leading dimension `lda` before, and op(AB) has `ldb` after. Places that only the
/// old matrix used keep their values. When alpha is zero nothing is read.
///
/// A temporary of `m·n` elements, allocated and freed in queue order, is needed unless the matrix
/// takes at most 16 KiB, or `lda` equals `ldb` and the matrix is square or not transposed. A GPU also
/// needs it to move elements if it has no kernel compiler, or if AB spans more than 2³⁰ elements.
///
/// ```
/// use anyblas::blas::row_major::imatcopy;
/// use anyblas::prelude::*;
///
/// let mut q = Queue::new(&Device::best()?)?;
/// let mut ab = q.upload(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?;
/// imatcopy(&mut q, Transpose::Yes, 2, 3, 10.0, &mut ab, 3, 2)?;
/// assert_eq!(q.download(&ab)?, [10.0, 40.0, 20.0, 50.0, 30.0, 60.0]);
/// # Ok::<(), anyblas::Error>(())
/// ```
///
/// # Errors
///
/// The [usual ones](crate::blas#errors), for `ab`, `lda` and `ldb`.
/// [`OutOfMemory`](crate::Error::OutOfMemory) for the temporary leaves AB as it was.
#[inline]
pub fn imatcopy<'a, T: Scalar>(
    queue: &mut impl HostTask, trans: Transpose, m: usize, n: usize,
    alpha: impl Into<Coefficient<'a, T>>, ab: impl Into<SliceMut<'a, T>>, lda: usize, ldb: usize,
) -> Result<()> {
    let call = Call::new("imatcopy", LAYOUT);
    let shape = Respacing { trans, m, n, lda, ldb, stride: 0 };
    imatcopy::imatcopy(queue, call, shape, alpha.into(), ab.into())
}

/// [`imatcopy`](fn@imatcopy) on each of `batch` matrices that lie `stride` apart, before and after.
///
/// A temporary holds the whole batch. Small matrices need one too if they interleave.
///
/// # Errors
///
/// Those of [`imatcopy`](fn@imatcopy), and a `stride` that makes outputs overlap.
#[inline]
pub fn imatcopy_batch<'a, T: Scalar>(
    queue: &mut impl HostTask, trans: Transpose, m: usize, n: usize,
    alpha: impl Into<Coefficient<'a, T>>, ab: impl Into<SliceMut<'a, T>>, lda: usize, ldb: usize,
    stride: usize, batch: usize,
) -> Result<()> {
    let call = Call::new("imatcopy_batch", LAYOUT).batched(batch);
    let shape = Respacing { trans, m, n, lda, ldb, stride };
    imatcopy::imatcopy(queue, call, shape, alpha.into(), ab.into())
}

/// [`imatcopy`](fn@imatcopy) on groups of operands that lie anywhere, each group with its own shape.
///
/// One temporary holds all the matrices whose elements move.
///
/// # Errors
///
/// Those of [`imatcopy`](fn@imatcopy) for any member.
/// No group is written unless all are valid.
pub fn imatcopy_batch_grouped<T: Scalar>(
    queue: &mut impl HostTask, groups: &mut [ImatcopyGroup<'_, '_, T>],
) -> Result<()> {
    imatcopy_grouped(queue, Call::new("imatcopy_batch_grouped", LAYOUT), groups)
}

/// `C ← alpha·op(A) + beta·op(B)`, all three `m × n`.
///
/// An operand whose factor is zero is not read. To write over A or B, pass it as `c` and put
/// [`Addend::Output`] in its own place.
///
/// ```
/// use anyblas::blas::{Addend, row_major::omatadd};
/// use anyblas::prelude::*;
///
/// let mut q = Queue::new(&Device::best()?)?;
/// let (mut a, b) = (q.upload(&[10.0, 20.0, 30.0, 40.0])?, q.upload(&[1.0, 2.0, 3.0, 4.0])?);
/// let (no, yes) = (Transpose::No, Transpose::Yes);
/// omatadd(&mut q, no, yes, 2, 2, 1.0, Addend::Output, 2, -1.0, &b, 2, &mut a, 2)?;
/// assert_eq!(q.download(&a)?, [9.0, 17.0, 28.0, 36.0]);
/// # Ok::<(), anyblas::Error>(())
/// ```
///
/// # Errors
///
/// The [usual ones](crate::blas#errors), for `a`, `lda`, `b`, `ldb`, `c` and `ldc`.
/// An [`Addend::Output`] is transposed, or its leading dimension is not `ldc`.
#[inline]
pub fn omatadd<'a, T: Scalar>(
    queue: &mut impl HostTask, transa: Transpose, transb: Transpose, m: usize, n: usize,
    alpha: impl Into<Coefficient<'a, T>>, a: impl Into<Addend<'a, T>>, lda: usize,
    beta: impl Into<Coefficient<'a, T>>, b: impl Into<Addend<'a, T>>, ldb: usize,
    c: impl Into<SliceMut<'a, T>>, ldc: usize,
) -> Result<()> {
    let call = Call::new("omatadd", LAYOUT);
    map::run(queue, call, || {
        let a = (transa, alpha.into(), a.into(), lda, 0);
        let b = (transb, beta.into(), b.into(), ldb, 0);
        Mapping::omatadd(call, (m, n), [a, b], c.into(), ldc, 0)
    })
}

/// [`omatadd`](fn@omatadd) on each of `batch` matrices that lie a fixed stride apart.
///
/// A stride of zero shares one A or B with the whole batch.
///
/// # Errors
///
/// Those of [`omatadd`](fn@omatadd), and a `stride_c` that makes outputs overlap.
/// The stride of an [`Addend::Output`] is not `stride_c`.
#[inline]
pub fn omatadd_batch<'a, T: Scalar>(
    queue: &mut impl HostTask, transa: Transpose, transb: Transpose, m: usize, n: usize,
    alpha: impl Into<Coefficient<'a, T>>, a: impl Into<Addend<'a, T>>, lda: usize, stride_a: usize,
    beta: impl Into<Coefficient<'a, T>>, b: impl Into<Addend<'a, T>>, ldb: usize, stride_b: usize,
    c: impl Into<SliceMut<'a, T>>, ldc: usize, stride_c: usize, batch: usize,
) -> Result<()> {
    let call = Call::new("omatadd_batch", LAYOUT).batched(batch);
    map::run(queue, call, || {
        let a = (transa, alpha.into(), a.into(), lda, stride_a);
        let b = (transb, beta.into(), b.into(), ldb, stride_b);
        Mapping::omatadd(call, (m, n), [a, b], c.into(), ldc, stride_c)
    })
}

/// `C ← diag(x)·A` on the left, or `C ← A·diag(x)` on the right.
///
/// A and C are `m × n`, so x has `m` elements on the left and `n` on the right.
///
/// ```
/// use anyblas::blas::row_major::dgmm;
/// use anyblas::prelude::*;
///
/// let mut q = Queue::new(&Device::best()?)?;
/// let (a, x) = (q.upload(&[1.0, 2.0, 3.0, 4.0])?, q.upload(&[10.0, -1.0])?);
/// let mut c = q.zeros::<f64>(4)?;
/// dgmm(&mut q, Side::Left, 2, 2, &a, 2, &x, 1, &mut c, 2)?;
/// assert_eq!(q.download(&c)?, [10.0, 20.0, -3.0, -4.0]);
/// # Ok::<(), anyblas::Error>(())
/// ```
///
/// # Errors
///
/// The [usual ones](crate::blas#errors), for `a`, `lda`, `x`, `c` and `ldc`.
#[inline]
pub fn dgmm<'a, T: Scalar>(
    queue: &mut impl HostTask, left_right: Side, m: usize, n: usize, a: impl Into<Slice<'a, T>>,
    lda: usize, x: impl Into<Slice<'a, T>>, incx: isize, c: impl Into<SliceMut<'a, T>>, ldc: usize,
) -> Result<()> {
    let call = Call::new("dgmm", LAYOUT);
    map::run(queue, call, || {
        Mapping::dgmm(call, left_right, m, n, a.into(), lda, 0, x.into(), incx, 0, c.into(), ldc, 0)
    })
}

/// [`dgmm`](fn@dgmm) on each of `batch` matrices that lie a fixed stride apart.
///
/// A stride of zero shares one A or x with the whole batch.
///
/// # Errors
///
/// Those of [`dgmm`](fn@dgmm), and a `stride_c` that makes outputs overlap.
#[inline]
pub fn dgmm_batch<'a, T: Scalar>(
    queue: &mut impl HostTask, left_right: Side, m: usize, n: usize, a: impl Into<Slice<'a, T>>,
    lda: usize, stride_a: usize, x: impl Into<Slice<'a, T>>, incx: isize, stride_x: usize,
    c: impl Into<SliceMut<'a, T>>, ldc: usize, stride_c: usize, batch: usize,
) -> Result<()> {
    let call = Call::new("dgmm_batch", LAYOUT).batched(batch);
    map::run(queue, call, || {
        let (side, a, x, c) = (left_right, a.into(), x.into(), c.into());
        Mapping::dgmm(call, side, m, n, a, lda, stride_a, x, incx, stride_x, c, ldc, stride_c)
    })
}

/// [`dgmm`](fn@dgmm) on groups of operands that lie anywhere, each group with its own shape.
///
/// # Errors
///
/// Those of [`dgmm`](fn@dgmm) for any member, and a group whose `a`, `x` and `c` differ in length.
/// No group is written unless all are valid.
pub fn dgmm_batch_grouped<T: Scalar>(
    queue: &mut impl HostTask, groups: &mut [DgmmGroup<'_, '_, T>],
) -> Result<()> {
    dgmm_grouped(queue, Call::new("dgmm_batch_grouped", LAYOUT), groups)
}
