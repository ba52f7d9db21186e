//! The product with a short sum, whose time goes to writing C.
//!
//! A work-item makes a tile of C straight from global memory. The tiles of a team interleave, so
//! each of its writes covers adjacent elements, whatever the extents.

use super::merge::{Factors, Finish, Update};
use super::sharing::GROUP_SIZE;
use super::{accumulate, direct, traffic};
use crate::backend::ops::{Gemm, Uplo};
use crate::kernels::blas::number::Number;
use crate::kernels::blas::operand::Operand;
use crate::kernels::blas::program::program;
use crate::kernels::compile::intrinsics::memory_at;
use crate::kernels::compile::{Program, launch};
use crate::{Result, Route, ScalarType, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;

/// About how many work-items share a block of C.
const TEAM_SIZE: usize = 64;

/// How one axis of C is shared out.
#[derive(CubeType, Clone, Copy)]
pub struct Axis {
    /// The work-items along a block, which is also the step between the elements of one.
    items: u32,
    blocks: u32,
}

device_copy!(Axis { items, blocks });

impl Axis {
    #[inline]
    fn new(extent: usize, tile: usize, most_items: usize) -> Self {
        let blocks = extent.div_ceil(tile * most_items);
        let items = extent.div_ceil(tile * blocks);
        // Whole sectors, where that leaves few idle.
        let items = if items > TEAM_SIZE / 2 { items.next_multiple_of(8) } else { items };
        Self { items: items as u32, blocks: blocks as u32 }
    }
}

#[derive(CubeType, Clone, Copy)]
pub struct Job {
    update: Update,
    down: Axis,
    across: Axis,
}

device_copy!(Job { update, down, across });

program!(
    Short(rows: usize, cols: usize, uplo: Option<Uplo>, terms: usize) = "gemm_short",
    multiply(Job),
    GROUP_SIZE
);

/// Whether this is the fastest kernel for that many `sums` in each element, short of the staged one.
#[inline]
pub fn suits(op: &Gemm, sums: usize) -> bool {
    let is_cached = traffic(op) <= 16 << 20;
    // The depths that it sums while the vendor starts the two launches of a rank-2k update.
    let while_starting = || if op.ty.is_complex() { 5 << 20 } else { 20 << 20 } / (op.m * op.n);
    let deepest = match (sums, op.ty) {
        // The other general kernels' blocks would be mostly empty.
        (1, _) if is_cached && op.batch >= 1024 && op.m.max(op.n) <= 20 => 16,
        (1, _) if is_cached => 4 + 2 * usize::from(op.m < TEAM_SIZE / 2),
        // The vendor is the faster on a large C, unless the elements are wide.
        (1, ScalarType::F32) => 0,
        (1, ScalarType::F64) => 1,
        (1, ScalarType::C32) => 2,
        (1, ScalarType::C64) => 3,
        (_, ScalarType::C64) => while_starting().clamp(6, 12),
        _ => while_starting().clamp(2, 12),
    };
    // The work-items are counted in 32 bits.
    op.k <= deepest && op.m * op.n * op.batch <= 1 << 31 && !direct::outruns_cores(op, sums)
}

/// # Safety
///
/// The product is valid, [`suits`] this kernel, and is enlisted with this task.
pub unsafe fn run(scope: &mut crate::Scope<'_, '_>, op: &Gemm, finish: Finish) -> Result<Route> {
    let (rows, cols) = match () {
        () if op.m < TEAM_SIZE / 2 => (1, 8),
        () if op.ty.size() > 8 => (2, 4),
        () if op.ty.size() == 4 && op.n > 4 => (4, 8),
        () => (4, 4),
    };
    let down = Axis::new(op.m, rows, TEAM_SIZE);
    let across = Axis::new(op.n, cols, TEAM_SIZE / down.items as usize);
    let items = [down, across].map(|axis| axis.items as usize * axis.blocks as usize);
    let groups = (items[0] * items[1] * op.batch).div_ceil(GROUP_SIZE);
    let terms = 1 + usize::from(finish.adds_image);
    let job = Job { update: Update { product: op.into(), finish }, down, across };
    // SAFETY: one work-item writes each element of C, and every access is checked.
    unsafe {
        launch(scope, &Short(op.ty, rows, cols, finish.uplo(), terms), &job, |_, _| {
            [groups, 1, 1]
        })?;
    }
    Ok(Route::Kernel(Short::NAME))
}

/// A work-item's rows, or its columns.
#[derive(CubeType)]
struct Lines {
    first: u32,
    step: u32,
    extent: u32,
    #[cube(comptime)]
    count: usize,
}

#[cube]
impl Lines {
    fn new(axis: &Axis, item: u32, block: u32, extent: u32, #[comptime] count: usize) -> Lines {
        let first = block * axis.items * comptime!(count as u32) + item;
        Lines { first, step: axis.items, extent, count }
    }

    fn at(&self, #[comptime] index: usize) -> u32 {
        self.first + comptime!(index as u32) * self.step
    }

    /// Where these rows of `operand` start. Those past the end repeat the last.
    fn starts(&self, operand: &Operand) -> Array<u64> {
        let mut starts = Array::<u64>::new(self.count);
        #[unroll]
        for index in 0..self.count {
            starts[index] = operand.address_of(min(self.at(index), self.extent - 1), 0u32);
        }
        starts
    }

    /// Their elements at that depth.
    fn read(&self, operand: &Operand, starts: &Array<u64>, depth: u32) -> Array<Number> {
        let mut values = Array::<Number>::new(self.count);
        let offset = operand.address_of(0u32, depth) - operand.address;
        #[unroll]
        for index in 0..self.count {
            values[index] = operand.as_read(memory_at::<Number>(starts[index] + offset)[0]);
        }
        values
    }
}

#[cube]
fn multiply(
    job: &Job, #[comptime] rows: usize, #[comptime] cols: usize, #[comptime] uplo: Option<Uplo>,
    #[comptime] terms: usize,
) {
    let (product, finish) = (&job.update.product, job.update.finish.known(uplo, terms));
    let item = CUBE_POS_X * GROUP_SIZE as u32 + UNIT_POS_X;
    let team_col = item / job.down.items;
    let block = team_col / job.across.items;
    let block_col = block / job.down.blocks;
    let matrix = (block_col / job.across.blocks) as u64;
    let (m, n) = (product.m as u32, product.n as u32);
    let down = Lines::new(&job.down, item % job.down.items, block % job.down.blocks, m, rows);
    let (own, own_block) = (team_col % job.across.items, block_col % job.across.blocks);
    let across = Lines::new(&job.across, own, own_block, n, cols);
    let meets_triangle = finish.keeps(down.at(comptime!(rows - 1)) as usize, across.first as usize)
        || finish.keeps(down.first as usize, across.at(comptime!(cols - 1)) as usize);
    if matrix < product.batch && meets_triangle {
        let (a, b) = (product.a.matrix(matrix), product.b.matrix(matrix).transposed());
        let (depth, factors) = (product.k as u32, finish.factors());
        let sums = sum(depth, &a, &b, &down, &across);
        let images = sum(select(finish.adds_image, depth, 0u32), &b, &a, &down, &across);
        let tile = Tile { c: product.c.matrix(matrix), finish, down, across, sums, images };
        // Apart, so that the compiler knows whether C is read.
        if factors.reads_c() {
            tile.store(&factors, &tile.fetch());
        } else {
            tile.store(&factors, &tile.sums);
        }
    }
}

/// A tile of `left·rightᵀ`, by columns.
#[cube]
fn sum(depth: u32, left: &Operand, right: &Operand, down: &Lines, across: &Lines) -> Array<Number> {
    let mut sums = Array::<Number>::new(comptime!(down.count * across.count));
    let (lefts, rights) = (down.starts(left), across.starts(right));
    for term in 0..depth {
        let (column, row) = (down.read(left, &lefts, term), across.read(right, &rights, term));
        accumulate(sums.as_mut_slice(), &column, &row, down.count, across.count, 1usize);
    }
    sums
}

/// A work-item's elements of C, by columns.
#[derive(CubeType)]
struct Tile {
    c: Operand,
    finish: Finish,
    down: Lines,
    across: Lines,
    sums: Array<Number>,
    images: Array<Number>,
}

#[cube]
impl Tile {
    /// An element's address, whether it is to be updated, and whether it is on the diagonal.
    fn place(&self, #[comptime] slot: usize) -> (u64, bool, bool) {
        let row = self.down.at(comptime!(slot % self.down.count));
        let col = self.across.at(comptime!(slot / self.down.count));
        let is_in_c = row < self.down.extent && col < self.across.extent;
        let address =
            self.c.address_of(row, 0u32) + (self.c.address_of(0u32, col) - self.c.address);
        (address, is_in_c && self.finish.keeps(row as usize, col as usize), row == col)
    }

    fn fetch(&self) -> Array<Number> {
        let mut old = Array::<Number>::new(comptime!(self.down.count * self.across.count));
        #[unroll]
        for slot in 0..comptime!(self.down.count * self.across.count) {
            let (address, is_kept, _) = self.place(slot);
            if is_kept {
                old[slot] = memory_at::<Number>(address)[0];
            }
        }
        old
    }

    fn store(&self, factors: &Factors, old: &Array<Number>) {
        #[unroll]
        for slot in 0..comptime!(self.down.count * self.across.count) {
            let (address, is_kept, is_diagonal) = self.place(slot);
            let (sum, image) = (self.sums[slot], self.images[slot]);
            let value = self.finish.value(factors, is_diagonal, sum, image, old[slot]);
            if is_kept {
                memory_at::<Number>(address)[0] = value;
            }
        }
    }
}
