//! Groups of products that differ in shape, in one launch.

use super::Product;
use super::encoding::Encoding;
use super::listed::{self, Rival};
use super::load::Load;
use super::merge::Finish;
use super::pieces::Pieces;
use super::records::{Records, SMALL_SIDE, side_for};
use super::singles::run_records;
use crate::backend::ops::{Gemm, Group};
use crate::kernels::blas::KernelWork;
use crate::kernels::blas::table::{MAX_UNITS, enough_scratch, in_tables};
use crate::{Error, Result, Route, Routing, Scope};

fn shapes<'a>(groups: &'a [Group<'_, Gemm>]) -> impl ExactSizeIterator<Item = [usize; 4]> + 'a {
    groups.iter().map(|Group { op, origins }| [op.m, op.n, op.k, origins.len()])
}

fn is_preferred(load: Load, encoding: Encoding, group: &Group<'_, Gemm>) -> bool {
    load.prefers_kernel(encoding, &group.op, group.origins.len(), group.origins)
}

/// Of one or more `groups`, enqueues those that `routing` gives to the grouped kernels, and gives
/// the rest. It allocates nothing on the device, which could fail after a write.
///
/// # Safety
///
/// The products are valid and enlisted, and no output overlaps another operand.
pub(crate) unsafe fn share_a_launch<'a>(
    scope: &mut Scope<'_, '_>, routing: Routing, encoding: Encoding, groups: &[Group<'a, Gemm>],
) -> Result<(Option<Route>, Vec<Group<'a, Gemm>>)> {
    let load = Load::of(encoding, shapes(groups), || scope.has_matrix_cores());
    let rival = Rival { slowness: 1, groups: groups.len(), routing };
    let mut records = Records::new(groups[0].op.ty, encoding);
    let (mut tabled, mut rest, mut route) = (Vec::new(), Vec::new(), None);
    // SAFETY: the caller's promise covers any of the groups, and each is run once.
    unsafe {
        for group @ &Group { ref op, origins } in groups {
            let is_wanted = || routing != Routing::Fastest || is_preferred(load, encoding, group);
            if encoding.input.is_none() && listed::suits(op, origins.len(), rival) {
                route = Some(listed::run(scope, op, Finish::whole(op), origins)?);
            } else if (op.m * op.n).max(op.k) > MAX_UNITS
                || !is_wanted()
                || scope.device().compiler().is_err()
            {
                rest.push(*group);
            } else if !suits_records(group, groups.len())
                || !group.problems().all(|op| records.push(&op))
            {
                tabled.push(group);
            } else if 4 * size_of_val(records.words()) > enough_scratch(scope)?.len().min(1 << 20) {
                route = run_records(scope, &mut records)?;
            }
        }
        route = run_records(scope, &mut records)?.or(route);
        Ok((run_tabled(scope, encoding, &tabled)?.or(route), rest))
    }
}

/// Whether a short record for each piece takes less room than a table, and that matters. They take
/// under 4 KiB.
fn suits_records(Group { op, origins }: &Group<'_, Gemm>, groups: usize) -> bool {
    groups > 64 && origins.len() < 4 && op.m.max(op.n) <= 4 * SMALL_SIDE
}

/// # Safety
///
/// As for [`share_a_launch`], and no product has more than [`MAX_UNITS`] elements or terms.
unsafe fn run_tabled(
    scope: &mut Scope<'_, '_>, encoding: Encoding, groups: &[&Group<'_, Gemm>],
) -> Result<Option<Route>> {
    // A wide block would be mostly empty on a thin product.
    let side = |op: &Gemm| if op.m.min(op.n) > SMALL_SIDE { side_for(op) } else { SMALL_SIDE };
    let Some(side) = groups.iter().map(|group| side(&group.op)).max() else { return Ok(None) };
    let describe = |op: &Gemm| (Product::from(op), op.m.div_ceil(side) * op.n.div_ceil(side));
    let mut route = None;
    in_tables(scope, groups.iter().copied(), describe, |scope, table| {
        // SAFETY: the table holds disjoint pieces of valid products.
        route = Some(unsafe { Pieces::new(encoding, side).run(scope, &table, table.len)? });
        Ok(())
    })?;
    Ok(route)
}

impl KernelWork for [Group<'_, Gemm>] {
    fn beats_vendor(&self) -> bool {
        let encoding = self[0].op.ty.into();
        let load = Load::of(encoding, shapes(self), || true);
        let rival = Rival { slowness: 1, groups: self.len(), routing: Routing::Fastest };
        let ours = self.iter().filter(|group| {
            listed::suits(&group.op, group.origins.len(), rival)
                || is_preferred(load, encoding, group)
        });
        ours.flat_map(|group| group.origins).nth(1).is_some()
    }

    unsafe fn on_kernel(&self, scope: &mut Scope<'_, '_>) -> Result<Route> {
        // Before anything is written.
        scope.compiler()?;
        // SAFETY: the caller's promise covers any of the groups, and any of their members.
        unsafe {
            let (encoding, routing) = (self[0].op.ty.into(), scope.routing());
            let (mut shared, mut rest) = share_a_launch(scope, routing, encoding, self)?;
            if !rest.is_empty() && routing == Routing::Fastest {
                match scope.gemm_grouped(&rest) {
                    Err(Error::Unsupported(_)) => {
                        (shared, rest) =
                            share_a_launch(scope, Routing::PreferKernels, encoding, &rest)?;
                    }
                    outcome => return outcome.map(|()| shared.unwrap_or(Route::Vendor)),
                }
            }
            let mut route = Route::Nothing;
            for op in rest.iter().flat_map(Group::problems) {
                route = op.on_kernel(scope)?;
            }
            Ok(shared.unwrap_or(route))
        }
    }
}
