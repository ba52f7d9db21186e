//! Many element-wise problems of different shapes in one launch.

use super::access::{MAX_SPAN, overlong_axis};
use super::direct::Runs;
use super::tiled::Staging;
use super::{Direct, GROUP_SIZE, Method, Operands, Tiled, for_tiles};
use crate::backend::Target;
use crate::backend::ops::{Group, Map};
use crate::kernels::blas::KernelWork;
use crate::kernels::blas::number::compute_in;
use crate::kernels::blas::table::{Table, TableExpand, in_tables};
use crate::kernels::compile::{IndexWidth, Ir, Program, launch};
use crate::kernels::device_copy::Record;
use crate::{Result, Route};
use cubecl::prelude::*;
use cubecl_core as cubecl;

/// From this size on, a member hides the cost of a launch of its own.
const ALONE_MIN_BYTES: usize = 2 << 20;

/// A method as the kernel for a table of pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Grouped<M>(M);

impl<M: Method> Program for Grouped<M> {
    const NAME: &'static str = M::NAMES[1];
    const INDEX_WIDTH: IndexWidth = IndexWidth::Narrow;
    type Arguments = Table;
    type Plan = M;

    fn plan(&self, _: &Target) -> Result<M> {
        Ok(self.0)
    }

    fn group_size(_: &M) -> [u32; 3] {
        [GROUP_SIZE as u32, 1, 1]
    }

    fn expand(method: &M, ir: &Ir, table: TableExpand) {
        compute_in(ir, method.ty());
        let (operands, shares, unit) = piece::expand::<M::Shares>(ir, &table);
        method.expand(ir, &operands, &shares, unit);
    }
}

/// This work-group's piece.
#[cube]
fn piece<Shares: Record>(table: &Table) -> (Operands, Shares, u32) {
    let (job, piece) = table.get::<(Operands, Shares)>();
    let (shared, shares) = job;
    let operands = Operands {
        alpha: shared.alpha,
        a: shared.a.moved_to(piece.locate(0usize, shared.a.address)),
        beta: shared.beta,
        b: shared.b.moved_to(piece.locate(1usize, shared.b.address)),
        c: shared.c.moved_to(piece.locate(2usize, shared.c.address)),
    };
    (operands, shares, piece.unit)
}

/// # Safety
///
/// The groups are valid and enlisted, and `method` suits each.
unsafe fn run<M: Method>(
    scope: &mut crate::Scope<'_, '_>, method: M, groups: &[Group<'_, Map>],
) -> Result<Route> {
    let describe = |op: &Map| {
        let (shares, units) = method.share_out(op);
        ((Operands::from(op), shares), units)
    };
    in_tables(scope, groups.iter(), describe, |scope, table| {
        // SAFETY: the pieces are disjoint parts of valid work.
        unsafe { launch(scope, &Grouped(method), &table, |_, _| [table.len, 1, 1]) }
    })?;
    Ok(Route::Kernel(M::NAMES[1]))
}

impl KernelWork for [Group<'_, Map>] {
    fn beats_vendor(&self) -> bool {
        true
    }

    unsafe fn on_kernel(&self, scope: &mut crate::Scope<'_, '_>) -> Result<Route> {
        scope.compiler()?;
        let Map { ty, formula, .. } = self[0].op;
        let (mut direct, mut tiled, mut route) = (Vec::new(), Vec::new(), Route::Nothing);
        // SAFETY: the caller's promise covers any of the groups and members. Those of one call
        // share their type and formula.
        unsafe {
            for &group in self {
                let op = &group.op;
                if op.count() * ty.size() >= ALONE_MIN_BYTES
                    || overlong_axis(op, MAX_SPAN).is_some()
                {
                    for member in group.problems() {
                        route = member.on_kernel(scope)?;
                    }
                } else if let Some((Staging::Turned, op)) = for_tiles(op) {
                    tiled.push(Group { op, ..group });
                } else {
                    direct.push(group);
                }
            }
            if !tiled.is_empty() {
                route = run(scope, Tiled(ty, Staging::Turned), &tiled)?;
            }
            if !direct.is_empty() {
                route = run(scope, Direct(ty, formula, Runs::of(ty, 1)), &direct)?;
            }
        }
        Ok(route)
    }
}
