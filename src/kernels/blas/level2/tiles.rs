//! The product with a matrix of many diagonals, which is read once even if it is Hermitian.
//!
//! A work-group multiplies one tile and leaves its partial sums in the scratch memory, and a second
//! kernel adds those in a fixed order. Only that one writes y, so y may be x. Results whose sums do
//! not fit together are computed in passes, in the order that leaves later inputs untouched.

use super::matrix::nearby;
use super::strip::{Tile, multiply_strip};
use super::tiling::Tiling;
use super::{GROUP_SIZE, Pending, Product, TEAM_SIZE, row_of, strip_rows};
use crate::backend::ops::{MatrixVector, Uplo, Uses};
use crate::kernels::blas::number::{Number, zero};
use crate::kernels::blas::program::program;
use crate::kernels::compile::intrinsics::memory_at;
use crate::kernels::compile::{Program, launch};
use crate::{Error, Result, Route, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;

/// The partial sums of a pass, a slot after another. The fields mean what [`Tiling`]'s do.
#[derive(CubeType, Clone, Copy)]
pub struct Sums {
    address: u64,
    side: i64,
    before: i64,
    after: i64,
    inputs: i64,
    /// The results of the pass.
    first: i64,
    len: i64,
    /// For a Hermitian matrix, 1 for the use whose inputs come after the results.
    direct_shift: i64,
    mirrored_shift: i64,
}

device_copy!(Sums {
    address,
    side,
    before,
    after,
    inputs,
    first,
    len,
    direct_shift,
    mirrored_shift
});

/// The tiles of a pass: `depth` of them down each column from `first_col` on.
#[derive(CubeType, Clone, Copy)]
pub struct Pass {
    product: Product,
    sums: Sums,
    below: i64,
    above: i64,
    first_row: i64,
    row_end: i64,
    first_col: i64,
    depth: u32,
}

device_copy!(Pass { product, sums, below, above, first_row, row_end, first_col, depth });

#[derive(CubeType, Clone, Copy)]
pub struct Totals {
    product: Product,
    sums: Sums,
    /// The results of a work-group. The rest of its size goes to sharing out their slots.
    width: u32,
}

device_copy!(Totals { product, sums, width });

program!(Multiply(uses: Uses, strip: usize) = "matvec_tiles", multiply(Pass), GROUP_SIZE);
program!(Add() = "matvec_totals", add(Totals), GROUP_SIZE);

/// # Safety
///
/// As for [`multiply_one`](super::multiply_one).
pub(super) unsafe fn run(scope: &mut crate::Scope<'_, '_>, op: &MatrixVector) -> Result<Route> {
    let (scratch, product, uses) = (scope.scratch(), Product::from(op), op.a.uses());
    let (tiling, pass_len) = Tiling::within(op, scratch.len() / op.ty.size())
        .ok_or(Error::Unsupported("this product with so little scratch memory"))?;
    let shift = |uplo| i64::from(uses == Uses::Both && op.a.pattern.uplo() == Some(uplo));
    let passes = tiling.outputs.div_ceil(pass_len);
    for turn in 0..passes {
        let first = pass_len * if tiling.after == 0 { passes - 1 - turn } else { turn };
        let [rows, cols] = tiling.sources(uses, first..tiling.outputs.min(first + pass_len));
        let len = (pass_len * tiling.side).min(op.a.extents().0 - first * tiling.side);
        let sums = Sums {
            address: scratch.addr() as u64,
            side: tiling.side as i64,
            before: tiling.before as i64,
            after: tiling.after as i64,
            inputs: tiling.inputs as i64,
            first: (first * tiling.side) as i64,
            len: len as i64,
            direct_shift: shift(Uplo::Upper),
            mirrored_shift: shift(Uplo::Lower),
        };
        let depth = rows.len().min(tiling.below + tiling.above + 1);
        let pass = Pass {
            product,
            sums,
            below: tiling.below as i64,
            above: tiling.above as i64,
            first_row: rows.start as i64,
            row_end: rows.end as i64,
            first_col: cols.start as i64,
            depth: depth as u32,
        };
        let width = if tiling.slots > 4 { TEAM_SIZE } else { GROUP_SIZE };
        let totals = Totals { product, sums, width: width as u32 };
        // SAFETY: the slots fit in the scratch memory and each has one writer, and every access is
        // checked against the band and the extents.
        unsafe {
            if let tiles @ 1.. = depth * cols.len() {
                launch(scope, &Multiply(op.ty, uses, strip_rows(op.ty)), &pass, row_of(tiles))?;
            }
            launch(scope, &Add(op.ty), &totals, row_of(len.div_ceil(width)))?;
        }
    }
    Ok(Route::Kernel(Multiply::NAME))
}

#[cube]
impl Sums {
    /// Whether the pass has that tile of results.
    fn covers(&self, results: i64) -> bool {
        results * self.side >= self.first && results * self.side < self.first + self.len
    }

    /// Where a tile of results has its sums over a tile of inputs.
    fn address_of(&self, results: i64, inputs: i64, shift: i64) -> u64 {
        let slot = inputs - max(results - self.before, 0) + shift;
        let offset = slot * self.len + results * self.side - self.first;
        self.address + offset as u64 * Number::size().comptime() as u64
    }
}

#[cube]
fn multiply(pass: &Pass, #[comptime] uses: Uses, #[comptime] strip: usize) {
    let (a, sums) = (&pass.product.a, &pass.sums);
    let col = pass.first_col + (CUBE_POS_X / pass.depth) as i64;
    let row = max(col - pass.above, pass.first_row) + (CUBE_POS_X % pass.depth) as i64;
    let is_direct = comptime!(uses != Uses::Mirrored).runtime() && sums.covers(row);
    let is_mirrored = comptime!(uses != Uses::Direct).runtime() && sums.covers(col);
    if row < min(pass.row_end, col + pass.below + 1) && (is_direct || is_mirrored) {
        let tile = Tile {
            row: row * sums.side,
            col: col * sums.side,
            rows: min(a.rows - row * sums.side, sums.side) as i32,
            cols: min(a.cols - col * sums.side, sums.side) as i32,
            direct: select(is_direct, sums.address_of(row, col, sums.direct_shift), 0u64),
            mirrored: select(is_mirrored, sums.address_of(col, row, sums.mirrored_shift), 0u64),
        };
        if is_mirrored {
            for index in range_stepped(UNIT_POS_X as i32, tile.cols, comptime!(GROUP_SIZE as i32)) {
                memory_at::<Number>(tile.mirrored)[index as usize] = zero();
            }
        }
        for top in range_stepped(0i32, tile.rows, comptime!(strip as i32)) {
            sync_cube();
            multiply_strip(&pass.product, &tile, top, uses, strip);
        }
    }
}

#[cube]
fn add(totals: &Totals) {
    let (product, sums) = (&totals.product, &totals.sums);
    let (share, shares) =
        (UNIT_POS_X / totals.width, comptime!(GROUP_SIZE as u32).runtime() / totals.width);
    let index = CUBE_POS_X as i64 * totals.width as i64 + (UNIT_POS_X % totals.width) as i64;
    let result = sums.first + index;
    let is_writer = share == 0 && index < sums.len;
    let pending = Pending::new(product, result, is_writer);
    let mut sum = zero();
    if index < sums.len {
        let tile = result / sums.side;
        let tiles = min(tile + sums.after + 1, sums.inputs) - max(tile - sums.before, 0);
        let slots = nearby(tiles + sums.direct_shift + sums.mirrored_shift);
        for first in range_stepped(share as i32, slots, 8 * shares as i32) {
            let mut parts = Array::<Number>::new(8usize);
            #[unroll]
            for step in 0..8usize {
                let slot = first + comptime!(step as i32) * shares as i32;
                parts[step] = zero();
                if slot < slots {
                    parts[step] = memory_at::<Number>(sums.address)
                        [(slot as i64 * sums.len + index) as usize];
                }
            }
            #[unroll]
            for step in 0..8usize {
                sum += parts[step];
            }
        }
    }
    let mut local = Shared::<[Number]>::new_slice(GROUP_SIZE);
    local[UNIT_POS_X as usize] = sum;
    sync_cube();
    if is_writer {
        for other in 1..shares {
            sum += local[(other * totals.width + UNIT_POS_X) as usize];
        }
        pending.write(product, sum);
    }
}
