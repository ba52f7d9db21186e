//! Rank updates, a strip of a few columns for each team.

use super::matrix::{Matrix, Window, nearby};
use super::{GROUP_SIZE, TEAM_COLUMNS, TEAM_SIZE, TEAMS, row_of, strip_rows};
use crate::backend::ops::{RankUpdate, Structure};
use crate::kernels::blas::number::{
    Number, Real, conjugate, conjugate_if, is_zero, multiply, multiply_add, number, re,
};
use crate::kernels::blas::operand::{Operand, Scale};
use crate::kernels::blas::program::program;
use crate::kernels::compile::intrinsics::memory_at;
use crate::kernels::compile::{Program, launch};
use crate::{Result, Route, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;

const TILE_COLUMNS: usize = TEAMS * TEAM_COLUMNS;

/// [`RankUpdate`] in a kernel. If it has no y, that is x and alpha is real.
#[derive(CubeType, Clone, Copy)]
pub struct Update {
    /// The work-groups down a column.
    strips: u32,
    alpha: Scale,
    is_alpha_real: bool,
    x: Operand,
    y: Operand,
    a: Matrix,
}

device_copy!(Update { strips, alpha, is_alpha_real, x, y, a });

program!(Add(rank: usize, strip: usize) = "rank_update", add(Update), GROUP_SIZE);

/// # Safety
///
/// The update is valid, and its memory is enlisted with this task.
pub(super) unsafe fn run(scope: &mut crate::Scope<'_, '_>, op: &RankUpdate) -> Result<Route> {
    let (pattern, strip) = (op.a.pattern, strip_rows(op.ty));
    let rank = if pattern.structure != Structure::General && op.y.is_some() { 2 } else { 1 };
    let strips = pattern.rows.div_ceil(strip);
    let update = Update {
        strips: strips as u32,
        alpha: op.alpha.into(),
        is_alpha_real: op.y.is_none(),
        x: op.x.into(),
        y: op.y.unwrap_or(op.x).into(),
        a: Matrix::new(&op.a, op.ty),
    };
    let groups = row_of(strips * pattern.cols.div_ceil(TILE_COLUMNS));
    // SAFETY: each element belongs to one work-item, and every access is checked against the
    // triangle and the extents.
    unsafe { launch(scope, &Add(op.ty, rank, strip), &update, groups)? };
    Ok(Route::Kernel(Add::NAME))
}

#[cube]
fn add(update: &Update, #[comptime] rank: usize, #[comptime] strip: usize) {
    let alpha = if update.is_alpha_real { update.alpha.get_real() } else { update.alpha.get() };
    let (rows, cols) = comptime!((strip as i32, TEAM_COLUMNS as i32));
    let top = (CUBE_POS_X % update.strips) as i64 * rows.runtime() as i64;
    let team = UNIT_POS_X / comptime!(TEAM_SIZE as u32);
    let tile = (CUBE_POS_X / update.strips) as i64;
    let left = tile * comptime!(TILE_COLUMNS as i64) + team as i64 * cols.runtime() as i64;
    let window = Window::new(&update.a, top, left, rows.runtime(), cols.runtime(), true);
    if window.first < window.end && !is_zero(alpha) {
        let depth = comptime!(strip / TEAM_SIZE);
        if window.covers(0i32, rows.runtime()) {
            add_strip(update, alpha, top, left, &window, rank, depth, true);
        } else {
            add_strip(update, alpha, top, left, &window, rank, depth, false);
        }
    }
}

#[cube]
fn add_strip(
    update: &Update, alpha: Number, top: i64, left: i64, window: &Window, #[comptime] rank: usize,
    #[comptime] depth: usize, #[comptime] is_covered: bool,
) {
    let (a, lanes) = (&update.a, comptime!(TEAM_SIZE as i32));
    let lane = UNIT_POS_X as i32 % lanes;
    let mut lefts = Array::<Number>::new(comptime!(rank * depth));
    let mut rights = Array::<Number>::new(comptime!(rank * TEAM_COLUMNS));
    #[unroll]
    for term in 0..rank {
        let (down, across) =
            if comptime!(term == 0) { (&update.x, &update.y) } else { (&update.y, &update.x) };
        #[unroll]
        for step in 0..depth {
            let row = min(top + (lane + comptime!(step as i32 * lanes)) as i64, a.rows - 1);
            lefts[comptime!(term * depth + step)] = down.as_read(down.stored(row as usize, 0usize));
        }
        #[unroll]
        for index in 0..TEAM_COLUMNS {
            let col = min(left + comptime!(index as i64), a.cols - 1);
            let right = across.as_read(across.stored(col as usize, 0usize));
            rights[comptime!(term * TEAM_COLUMNS + index)] = conjugate_if(a.is_hermitian, right);
        }
    }
    let stored = window.fetch(a, top, left, 0i32, depth, is_covered);
    let diagonal = nearby(left - top);
    #[unroll]
    for index in 0..TEAM_COLUMNS {
        let col = comptime!(index as i32).runtime();
        let column = a.address_of(top + lane as i64, left + col as i64);
        #[unroll]
        for step in 0..depth {
            let row = lane + comptime!(step as i32 * lanes);
            let mut value = stored[comptime!(index * depth + step)];
            #[unroll]
            for term in 0..rank {
                let factor = if comptime!(term == 0) { alpha } else { conjugate(alpha) };
                let right = multiply(factor, rights[comptime!(term * TEAM_COLUMNS + index)]);
                value = multiply_add(lefts[comptime!(term * depth + step)], right, value);
            }
            let is_real = a.is_hermitian && row - col == diagonal;
            value = select(is_real, number(re(value), Real::from_int(0)), value);
            if is_covered.runtime() || window.holds(row, col) {
                memory_at::<Number>(column)[comptime!(step * TEAM_SIZE)] = value;
            }
        }
    }
}
