//! The grouped batches of the element-wise routines.
//!
//! A group's fields mean what the arguments of the plain routine mean, and each list has one entry for
//! each member.

#![expect(missing_docs, reason = "the fields are the plain routines' arguments")]

use super::args::Call;
use super::map::Mapping;
use super::members::{Counted, Lists, Operands, submit_grouped};
use super::{Side, Transpose};
use crate::{HostTask, Result, Scalar, Slice, SliceMut};

/// Updates of one shape, for `axpy_batch_grouped`: `y[i] ← alpha·x[i] + y[i]`.
#[derive(Debug)]
pub struct AxpyGroup<'g, 'a, T: Scalar> {
    pub n: usize,
    pub alpha: T,
    pub x: &'g [Slice<'a, T>],
    pub incx: isize,
    pub y: &'g mut [SliceMut<'a, T>],
    pub incy: isize,
}

/// Copies of one shape, for `copy_batch_grouped`: `y[i] ← x[i]`.
#[derive(Debug)]
pub struct CopyGroup<'g, 'a, T: Scalar> {
    pub n: usize,
    pub x: &'g [Slice<'a, T>],
    pub incx: isize,
    pub y: &'g mut [SliceMut<'a, T>],
    pub incy: isize,
}

/// Products of one shape, for `dgmm_batch_grouped`: `c[i] ← diag(x[i])·a[i]` or `a[i]·diag(x[i])`.
#[derive(Debug)]
pub struct DgmmGroup<'g, 'a, T: Scalar> {
    pub left_right: Side,
    pub m: usize,
    pub n: usize,
    pub a: &'g [Slice<'a, T>],
    pub lda: usize,
    pub x: &'g [Slice<'a, T>],
    pub incx: isize,
    pub c: &'g mut [SliceMut<'a, T>],
    pub ldc: usize,
}

/// Copies of one shape, for `omatcopy_batch_grouped`: `b[i] ← alpha·op(a[i])`.
#[derive(Debug)]
pub struct OmatcopyGroup<'g, 'a, T: Scalar> {
    pub trans: Transpose,
    pub m: usize,
    pub n: usize,
    pub alpha: T,
    pub a: &'g [Slice<'a, T>],
    pub lda: usize,
    pub b: &'g mut [SliceMut<'a, T>],
    pub ldb: usize,
}

/// Rearrangements of one shape, for `imatcopy_batch_grouped`: `ab[i] ← alpha·op(ab[i])`.
#[derive(Debug)]
pub struct ImatcopyGroup<'g, 'a, T: Scalar> {
    pub trans: Transpose,
    pub m: usize,
    pub n: usize,
    pub alpha: T,
    pub ab: &'g mut [SliceMut<'a, T>],
    pub lda: usize,
    pub ldb: usize,
}

/// Runs groups that `split` into their shared arguments and their lists. `mapping` joins the two
/// again for one member, or for a batch at the strides that it is given.
fn map_grouped<'env, 'a: 'env, G: Counted, Arguments: Copy, T: Scalar, const N: usize>(
    queue: &mut impl HostTask, call: Call, groups: &'env mut [G],
    split: impl Fn(&'env mut G) -> (Arguments, Lists<'env, 'a, T, T, N>),
    mapping: impl Fn(Call, Arguments, Operands<'env, T, T, N>) -> Result<Mapping<'env, T>>,
) -> Result<()> {
    // SAFETY: each member is a checked and enlisted mapping, whose output is a borrow of its own.
    unsafe {
        submit_grouped(queue, call, groups, |scope, group, members| {
            let (arguments, lists) = split(group);
            members.add(
                scope,
                call,
                lists,
                #[inline(always)]
                |scope, call, operands| {
                    Ok(mapping(call, arguments, operands)?.describe(scope, call)?.canonical())
                },
            )
        })
    }
}

pub(crate) fn axpy_grouped<T: Scalar>(
    queue: &mut impl HostTask, call: Call, groups: &mut [AxpyGroup<'_, '_, T>],
) -> Result<()> {
    map_grouped(
        queue,
        call,
        groups,
        |group| {
            let AxpyGroup { n, alpha, incx, incy, .. } = *group;
            ((n, alpha, incx, incy), Lists { inputs: [("x", group.x)], output: ("y", group.y) })
        },
        #[inline(always)]
        |call, (n, alpha, incx, incy), ([x], y)| {
            let one = T::one().into();
            Mapping::axpby(call, n, alpha.into(), x.0, incx, x.1, one, y.0, incy, y.1)
        },
    )
}

pub(crate) fn copy_grouped<T: Scalar>(
    queue: &mut impl HostTask, call: Call, groups: &mut [CopyGroup<'_, '_, T>],
) -> Result<()> {
    map_grouped(
        queue,
        call,
        groups,
        |group| {
            let CopyGroup { n, incx, incy, .. } = *group;
            ((n, incx, incy), Lists { inputs: [("x", group.x)], output: ("y", group.y) })
        },
        #[inline(always)]
        |call, (n, incx, incy), ([x], y)| {
            let (one, zero) = (T::one().into(), T::zero().into());
            Mapping::axpby(call, n, one, x.0, incx, x.1, zero, y.0, incy, y.1)
        },
    )
}

pub(crate) fn dgmm_grouped<T: Scalar>(
    queue: &mut impl HostTask, call: Call, groups: &mut [DgmmGroup<'_, '_, T>],
) -> Result<()> {
    map_grouped(
        queue,
        call,
        groups,
        |group| {
            let DgmmGroup { left_right: side, m, n, lda, incx, ldc, .. } = *group;
            (
                (side, m, n, lda, incx, ldc),
                Lists { inputs: [("a", group.a), ("x", group.x)], output: ("c", group.c) },
            )
        },
        #[inline(always)]
        |call, (side, m, n, lda, incx, ldc), ([a, x], c)| {
            Mapping::dgmm(call, side, m, n, a.0, lda, a.1, x.0, incx, x.1, c.0, ldc, c.1)
        },
    )
}

pub(crate) fn omatcopy_grouped<T: Scalar>(
    queue: &mut impl HostTask, call: Call, groups: &mut [OmatcopyGroup<'_, '_, T>],
) -> Result<()> {
    map_grouped(
        queue,
        call,
        groups,
        |group| {
            let OmatcopyGroup { trans, m, n, alpha, lda, ldb, .. } = *group;
            (
                (trans, m, n, alpha, lda, ldb),
                Lists { inputs: [("a", group.a)], output: ("b", group.b) },
            )
        },
        #[inline(always)]
        |call, (trans, m, n, alpha, lda, ldb), ([a], b)| {
            Mapping::omatcopy(call, trans, m, n, alpha.into(), a.0, lda, a.1, b.0, ldb, b.1)
        },
    )
}
