//! The general matrix product on groups of matrices that lie anywhere.

#[cfg(feature = "kernels")]
mod crowd;

use super::args::{A, B, C, Call, Layout};
use super::gemm::{describe_as_given, mixed, unless_idle};
use super::members::{Describe, Lists, Members, Operands};
use super::routing::dispatch;
use super::{Coefficient, MultipliesInto, Transpose};
use crate::backend::ops::{Conjugate, Factor, Gemm, Group, Groupable, Matrices};
use crate::{Element, HostTask, Result, Scalar, ScalarType, Scope, Slice, SliceMut};

/// With this many members, a group repays a description that they share.
const LONG_GROUP: usize = 32;

/// Products of one shape, for `gemm_batch_grouped`: `c[i] ← alpha·op(a[i])·op(b[i]) + beta·c[i]`.
///
/// The fields mean what the arguments of `gemm` mean. [`SliceMut::chunks`] and
/// [`SliceMut::split_at`] cut many outputs from one buffer.
#[derive(Debug)]
#[expect(missing_docs, reason = "they are gemm's arguments")]
pub struct GemmGroup<'g, 'a, T: MultipliesInto<U>, U: Element = T> {
    pub transa: Transpose,
    pub transb: Transpose,
    pub m: usize,
    pub n: usize,
    pub k: usize,
    pub alpha: T::Factor,
    pub a: &'g [Slice<'a, T>],
    pub lda: usize,
    pub b: &'g [Slice<'a, T>],
    pub ldb: usize,
    pub beta: T::Factor,
    pub c: &'g mut [SliceMut<'a, U>],
    pub ldc: usize,
}

pub(crate) fn gemm_grouped<T: MultipliesInto<U>, U: Element>(
    queue: &mut impl HostTask, call: Call, groups: &mut [GemmGroup<'_, '_, T, U>],
) -> Result<()> {
    queue.host_task(|scope| {
        let scope = &mut scope.erased();
        #[cfg(feature = "kernels")]
        let mut shared = {
            let shapes = groups.iter().map(|group| [group.m, group.n, group.k, group.c.len()]);
            let encoding = T::MIXED.map_or(T::Factor::TYPE.into(), Into::into);
            crate::kernels::SharedLaunch::new(scope, T::Factor::TYPE, encoding, shapes)
        };
        #[cfg(feature = "kernels")]
        let groups = match crowd::offer_all(scope, call.layout, groups, &mut shared)? {
            true => &mut [],
            false => groups,
        };
        // Small products go straight into the kernel's records, so the groups are read only once.
        let rest = Members::of(scope, groups, |scope, group, members| {
            describe_group(
                scope,
                call,
                group,
                members,
                #[inline(always)]
                |_scope, members, op, _count| {
                    #[cfg(feature = "kernels")]
                    if shared.offer(_scope, &op, _count)? {
                        return Ok(());
                    }
                    members.push(op);
                    Ok(())
                },
            )
        })?;
        #[cfg(not(feature = "kernels"))]
        let shared_route = None;
        // SAFETY: as in `gemm`, and each output is an exclusive borrow of its own.
        #[cfg(feature = "kernels")]
        let shared_route = unsafe { shared.launch(scope)? };
        let run_batch = |scope: &mut Scope<'_, '_>, op: &Gemm| match T::MIXED {
            // SAFETY: as above.
            None => unsafe { dispatch(scope, call.routine, op) },
            // SAFETY: as above.
            Some(formats) => unsafe { dispatch(scope, call.routine, &mixed(*op, formats)) },
        };
        // SAFETY: as above.
        let run_groups = |scope: &mut Scope<'_, '_>, groups: &[Group<'_, Gemm>]| unsafe {
            let Some(formats) = T::MIXED else { return dispatch(scope, call.routine, groups) };
            let (route, rest) = match scope.routing() {
                #[cfg(feature = "kernels")]
                routing if routing != crate::Routing::PreferVendor => {
                    crate::kernels::share_a_launch(scope, routing, formats.into(), groups)?
                }
                _ => (None, groups.to_vec()),
            };
            // What the vendors lack goes first, so that a missing compiler is met before any write.
            for is_plain in [false, true] {
                let problems = rest.iter().flat_map(Group::problems).map(|op| mixed(op, formats));
                let mut problems = problems.filter(|op| op.is_plain() == is_plain);
                problems.try_for_each(|op| dispatch(scope, call.routine, &op))?;
            }
            route.inspect(|&route| scope.report(call.routine, route));
            Ok(())
        };
        if shared_route.is_none() || !rest.is_empty() {
            rest.run(scope, call, run_batch, run_groups)?;
        }
        if let Some(route) = shared_route {
            scope.report(call.routine, route);
        }
        Ok(())
    })
}

/// Enlists the group. If it is a short one among others, calls `push` with each member that has
/// work, and with their number.
#[inline(always)]
fn describe_group<'env, T: MultipliesInto<U>, U: Element>(
    scope: &mut Scope<'_, 'env>, call: Call, group: &'env mut GemmGroup<'_, '_, T, U>,
    members: &mut Members<Gemm>,
    mut push: impl FnMut(&mut Scope<'_, 'env>, &mut Members<Gemm>, Gemm, usize) -> Result<()>,
) -> Result<()> {
    let count = group.c.len();
    if count >= members.least_batch.min(LONG_GROUP) {
        let describe = describer(group);
        return members.add(scope, call, lists(group), describe);
    }
    let Some(shape) = ordinary_shape(call.layout, group) else {
        return describe_each(scope, call, group, &mut |scope, op| push(scope, members, op, count));
    };
    lists(group).enlist_each(
        scope,
        call,
        #[inline(always)]
        |scope, [a, b], c| push(scope, members, shape.at([a, b, c]).turned(), count),
    )
}

#[inline(always)]
fn lists<'env, 'a, T: MultipliesInto<U>, U: Element>(
    group: &'env mut GemmGroup<'_, 'a, T, U>,
) -> Lists<'env, 'a, T, U, 2> {
    Lists { inputs: [("a", group.a), ("b", group.b)], output: ("c", group.c) }
}

/// What the members share, if they plainly fit their slices and have terms to sum.
///
/// Building three views for each member would take longer than the device does over a tiny product.
#[inline(always)]
fn ordinary_shape<T: MultipliesInto<U>, U: Element>(
    layout: Layout, group: &GemmGroup<'_, '_, T, U>,
) -> Option<Gemm> {
    let GemmGroup { transa, transb, m, n, k, lda, ldb, ldc, .. } = *group;
    let (alpha, beta) = (Factor::Host(group.alpha.widen()), Factor::Host(group.beta.widen()));
    // Numbers of half a word cannot overflow a span.
    let is_modest = (m | n | k | lda | ldb | ldc) >> (usize::BITS / 2 - 1) == 0;
    if !is_modest || m.min(n).min(k) == 0 || alpha == Factor::ZERO {
        return None;
    }
    let ty = T::Factor::TYPE;
    let (a, a_span) = lines(layout, ty, transa, (m, k), lda)?;
    let (b, b_span) = lines(layout, ty, transb, (k, n), ldb)?;
    let (c, c_span) = lines(layout, ty, Transpose::No, (m, n), ldc)?;
    let mut members = group.a.iter().zip(group.b).zip(group.c.iter());
    let fits = [group.a.len(), group.b.len()] == [group.c.len(); 2]
        && members.all(|((a, b), c)| a.len() >= a_span && b.len() >= b_span && c.len() >= c_span);
    fits.then_some(Gemm { ty, m, n, k, batch: 1, alpha, a, b, beta, c })
}

/// The strides and span of op(A), which is `rows × cols` and not empty, unless `ld` is too small.
#[inline(always)]
fn lines(
    layout: Layout, ty: ScalarType, transpose: Transpose, (rows, cols): (usize, usize), ld: usize,
) -> Option<(Matrices, usize)> {
    let is_by_columns = (transpose == Transpose::No) == (layout == Layout::ColumnMajor);
    let (line, down, across) = if is_by_columns { (rows, 1, ld) } else { (cols, ld, 1) };
    let is_conjugate = ty.is_complex() && transpose == Transpose::Conj;
    let matrices = Matrices {
        origin: std::ptr::null_mut(),
        row_stride: (down * usize::from(rows > 1)) as isize,
        col_stride: (across * usize::from(cols > 1)) as isize,
        batch_stride: 0,
        conjugate: if is_conjugate { Conjugate::Yes } else { Conjugate::No },
    };
    (ld >= line).then_some((matrices, (rows - 1) * down + (cols - 1) * across + 1))
}

/// Describes any of the group's members or a batch of them, with the errors of a single product.
#[inline(always)]
fn describer<'env, T: MultipliesInto<U>, U: Element>(
    group: &GemmGroup<'_, '_, T, U>,
) -> impl Describe<'env, Gemm, T, U, 2> + use<'env, T, U> {
    let GemmGroup { transa, transb, m, n, k, alpha, lda, ldb, beta, ldc, .. } = *group;
    move |scope: &mut Scope<'_, 'env>, call: Call, ([a, b], c): Operands<'env, T, U, 2>| {
        let a = call.input(A, a.0, transa, (m, k), lda, a.1)?;
        let b = call.input(B, b.0, transb, (k, n), ldb, b.1)?;
        let c = call.output(C, c.0, (m, n), ldc, c.1)?;
        let (alpha, beta) = (Coefficient::Value(alpha), Coefficient::Value(beta));
        let op = describe_as_given::<T::Factor, _, _, _, _, _>(scope, call, alpha, a, b, beta, c)?;
        Ok(unless_idle(op).map(Gemm::turned))
    }
}

/// [`describe_group`] for any short group.
#[cold]
#[inline(never)]
fn describe_each<'env, T: MultipliesInto<U>, U: Element>(
    scope: &mut Scope<'_, 'env>, call: Call, group: &'env mut GemmGroup<'_, '_, T, U>,
    push: &mut impl FnMut(&mut Scope<'_, 'env>, Gemm) -> Result<()>,
) -> Result<()> {
    let (describe, lists) = (describer(group), lists(group));
    lists.check_counts(call)?;
    lists.each().try_for_each(|operands| {
        describe(scope, call, operands)?.map_or(Ok(()), |op| push(scope, op))
    })
}
