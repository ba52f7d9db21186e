//! Scales, transposes and respaces matrices where they lie.

use super::args::{AB_READ, AB_WRITTEN, Call};
use super::map::route;
use super::members::{Lists, Members, Operands};
use super::routing::dispatch;
use super::{Coefficient, ImatcopyGroup, Transpose};
use crate::backend::ops::{Factor, Group, Groupable, Map, Rearrange};
use crate::{Error, Geometry, HostTask, Result, Scalar, Scope, SliceMut};

/// How the matrices lie before and after.
#[derive(Clone, Copy)]
pub(crate) struct Respacing {
    pub trans: Transpose,
    pub m: usize,
    pub n: usize,
    pub lda: usize,
    pub ldb: usize,
    pub stride: usize,
}

pub(crate) fn imatcopy<'a, T: Scalar>(
    queue: &mut impl HostTask, call: Call, shape: Respacing, alpha: Coefficient<'a, T>,
    ab: SliceMut<'a, T>,
) -> Result<()> {
    queue.host_task(|scope| {
        let scope = &mut scope.erased();
        let op = describe(scope, call, shape, alpha, ab)?;
        // SAFETY: `describe` built it from checked views, and enlisted them.
        unsafe { rearrange(scope, call, &op) }
    })
}

/// Enlists the operands. The result's A may overlap its C in any way.
#[inline(always)]
fn describe<'a, T: Scalar>(
    scope: &mut Scope<'_, 'a>, call: Call, shape: Respacing, alpha: Coefficient<'a, T>,
    ab: SliceMut<'a, T>,
) -> Result<Map> {
    let Respacing { trans, m, n, lda, ldb, stride } = shape;
    let (rows, cols) = trans.applied_to((m, n));
    let a = call.input(AB_READ, &ab, trans, (rows, cols), lda, stride)?.view.describe();
    let c = call.output(AB_WRITTEN, ab, (rows, cols), ldb, stride)?;
    let alpha = call.factor(scope, "alpha", alpha)?;
    let op = Map::scaling(T::TYPE, [rows, cols, call.batch], alpha, a, call.write(scope, c)?);
    Ok(if op.c.row_stride > op.c.col_stride && cols > 1 { op.transposed() } else { op })
}

/// Whether no element is read from one place and written to another.
fn stays_in_place(op: &Map) -> bool {
    op.extents.contains(&0) || op.alpha == Factor::ZERO || op.is_output(&op.a)
}

/// Whether each matrix, before and after, keeps clear of the others.
fn lies_apart(&Map { extents: [rows, cols, batch], a, c, .. }: &Map) -> bool {
    let fits = |[row_stride, col_stride, batch_stride]: [isize; 3]| {
        let one = Geometry { rows, cols, batch: 1, row_stride, col_stride, batch_stride };
        one.span() <= Some(batch_stride.unsigned_abs())
    };
    batch == 1 || (fits(a.strides()) && fits(c.strides()))
}

/// # Safety
///
/// `op` is from [`describe`], in this task.
unsafe fn rearrange(scope: &mut Scope<'_, '_>, call: Call, op: &Map) -> Result<()> {
    // SAFETY: each step below reads its output, nothing, or memory apart from its output.
    let run = |scope: &mut Scope<'_, '_>, step: Map| unsafe { route(scope, call, step) };
    if stays_in_place(op) {
        return run(scope, *op);
    }
    let direct = Rearrange(*op);
    if direct.is_mirror() || (direct.is_small() && lies_apart(op)) {
        // SAFETY: those are the descriptor's conditions.
        match unsafe { dispatch(scope, call.routine, &direct) } {
            Err(Error::Unsupported(_) | Error::Unavailable { .. }) => {}
            outcome => return outcome,
        }
    }
    let temporary = scope.temporary(op.count() * op.ty.size())?;
    op.by_way_of(temporary.start().as_ptr()).into_iter().try_for_each(|step| run(scope, step))
}

pub(crate) fn imatcopy_grouped<'a, T: Scalar>(
    queue: &mut impl HostTask, call: Call, groups: &'a mut [ImatcopyGroup<'_, '_, T>],
) -> Result<()> {
    queue.host_task(|scope| {
        let scope = &mut scope.erased();
        let is_alone = groups.len() == 1;
        let members = Members::of(scope, groups, |scope, group, members| {
            let ImatcopyGroup { trans, m, n, alpha, lda, ldb, .. } = *group;
            let lists = Lists::<T, T, 0> { inputs: [], output: ("ab", group.ab) };
            let member =
                |scope: &mut Scope<'_, 'a>, call, ([], (ab, stride)): Operands<'a, T, T, 0>| {
                    let shape = Respacing { trans, m, n, lda, ldb, stride };
                    let op = describe(scope, call, shape, alpha.into(), ab)?;
                    Ok(if stays_in_place(&op) { op.canonical() } else { Some(op) })
                };
            // A batch may need a temporary of its own, which must not fail after another's change.
            if !is_alone {
                members.least_batch = usize::MAX;
            }
            members.add(scope, call, lists, member)
        })?;
        // SAFETY: `describe` made each member, from an exclusive borrow of its own.
        unsafe {
            members.run(
                scope,
                call,
                |scope, batch| rearrange(scope, call, batch),
                |scope, groups| rearrange_groups(scope, call, groups),
            )
        }
    })
}

/// Gathers all that moves into one temporary, then writes every result. So a failure to allocate
/// comes before any change.
///
/// # Safety
///
/// Each member is from [`describe`], in this task, and overlaps no other.
unsafe fn rearrange_groups(
    scope: &mut Scope<'_, '_>, call: Call, groups: &[Group<'_, Map>],
) -> Result<()> {
    let (staying, moving): (Vec<&Group<'_, Map>>, Vec<_>) =
        groups.iter().partition(|group| stays_in_place(&group.op));
    let bytes = |op: &Map| op.count() * op.ty.size();
    let total = moving.iter().map(|group| bytes(&group.op) * group.origins.len()).sum();
    let temporary = scope.temporary(total)?;
    let mut next = temporary.start::<u8>().as_ptr();
    let mut origins = [Vec::new(), Vec::new()];
    for op in moving.iter().flat_map(|group| group.problems()) {
        for (origins, step) in origins.iter_mut().zip(op.by_way_of(next)) {
            origins.push(step.origins());
        }
        next = next.wrapping_add(bytes(&op));
    }
    for (step, origins) in origins.iter().enumerate() {
        let mut rest = &origins[..];
        // No stride is negative, so the canonical form has the same origins.
        let steps = moving.iter().filter_map(|group| {
            let origins = rest.split_off(..group.origins.len())?;
            Some(Group { op: group.op.by_way_of(next)[step].at(origins[0]).canonical()?, origins })
        });
        let mut steps: Vec<_> = steps.collect();
        if step == 1 {
            steps.extend(staying.iter().copied());
        }
        if !steps.is_empty() {
            // SAFETY: each member reads its output, nothing, or memory that this step leaves alone.
            unsafe { dispatch(scope, call.routine, &steps[..])? };
        }
    }
    Ok(())
}
