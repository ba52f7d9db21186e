//! Groups of products that differ in shape, in one launch.

use super::Product;
use super::encoding::Encoding;
use super::listed::{self, Rival};
use super::load::Load;
use super::merge::Finish;
use super::pieces::Pieces;
use super::records::{SMALL_SIDE, side_for};
use super::singles::SharedLaunch;
use crate::backend::ops::{Gemm, Group};
use crate::kernels::blas::KernelWork;
use crate::kernels::blas::table::{MAX_UNITS, in_tables};
use crate::{Error, Result, Route, Routing, Scope};

/// With fewer members in the mean group, a short record for each takes less room than a table.
const LEAST_TABLED: usize = 4;

fn shapes<'a>(groups: &'a [Group<'_, Gemm>]) -> impl ExactSizeIterator<Item = [usize; 4]> + 'a {
    groups.iter().map(|Group { op, origins }| [op.m, op.n, op.k, origins.len()])
}

fn is_preferred(load: Load, encoding: Encoding, group: &Group<'_, Gemm>) -> bool {
    load.prefers_kernel(encoding, &group.op, group.origins.len(), group.origins)
}

/// Of one or more `groups`, enqueues those that are better off in a shared launch. Gives the rest.
///
/// # Safety
///
/// The products are valid and enlisted, and no output overlaps another operand.
pub(crate) unsafe fn share_a_launch<'a>(
    scope: &mut Scope<'_, '_>, encoding: Encoding, groups: &[Group<'a, Gemm>],
) -> Result<(Option<Route>, Vec<Group<'a, Gemm>>)> {
    let mut singles = SharedLaunch::new(scope, groups[0].op.ty, encoding, shapes(groups));
    let rival = Rival { slowness: 1, groups: groups.len(), routing: scope.routing() };
    let members: usize = groups.iter().map(|group| group.origins.len()).sum();
    let (mut tabled, mut rest, mut route) = (Vec::new(), Vec::new(), None);
    for group in groups {
        let Gemm { m, n, k, .. } = group.op;
        let is_wanted =
            scope.routing() != Routing::Fastest || is_preferred(singles.load, encoding, group);
        if encoding.input.is_none() && listed::suits(&group.op, group.origins.len(), rival) {
            // SAFETY: the caller's promise.
            route = Some(unsafe {
                listed::run(scope, &group.op, Finish::whole(&group.op), group.origins)?
            });
        } else if !is_wanted || (m * n).max(k) > MAX_UNITS || scope.device().compiler().is_err() {
            rest.push(*group);
        } else if members >= LEAST_TABLED * groups.len() || !singles.add_group(scope, group)? {
            tabled.push(group);
        }
    }
    // SAFETY: the caller's promise.
    route = unsafe { singles.launch(scope)? }.or(route);
    // A wide block would be mostly empty on a thin product.
    let side = |op: &Gemm| if op.m.min(op.n) > SMALL_SIDE { side_for(op) } else { SMALL_SIDE };
    let Some(side) = tabled.iter().map(|group| side(&group.op)).max() else {
        return Ok((route, rest));
    };
    let describe = |op: &Gemm| (Product::from(op), op.m.div_ceil(side) * op.n.div_ceil(side));
    in_tables(scope, tabled.into_iter(), describe, |scope, table| {
        // SAFETY: the table holds disjoint pieces of valid products.
        route = Some(unsafe { Pieces::new(encoding, side).run(scope, &table, table.len)? });
        Ok(())
    })?;
    Ok((route, rest))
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
            let (shared, rest) = share_a_launch(scope, self[0].op.ty.into(), self)?;
            let mut route = Route::Vendor;
            if !rest.is_empty() && scope.routing() == Routing::Fastest {
                match scope.gemm_grouped(&rest) {
                    Err(Error::Unsupported(_)) => {}
                    outcome => return outcome.map(|()| shared.unwrap_or(route)),
                }
            }
            for op in rest.iter().flat_map(Group::problems) {
                route = op.on_kernel(scope)?;
            }
            Ok(shared.unwrap_or(route))
        }
    }
}
