//! The product for any extents and strides, a block of C at a time.
//!
//! Only the block's size class is compiled in, so a few kernels serve every small job.

use super::reading::{Reading, as_read, stored};
use super::{Product, accumulate, scaled};
use crate::backend::Target;
use crate::backend::ops::Gemm;
use crate::kernels::blas::number::{Number, is_zero, multiply_add, zero};
use crate::kernels::blas::operand::Operand;
use crate::kernels::blas::program::program;
use crate::kernels::compile::{Program, launch};
use crate::kernels::group::{Group, GroupExpand, work_group};
use crate::{Result, Route};
use cubecl::prelude::*;
use cubecl_core as cubecl;

pub const LARGEST_SIDE: usize = 32;
const SIDES: [usize; 3] = [4, 16, LARGEST_SIDE];

/// How much of the sum passes through local memory at once.
pub const DEPTH: usize = 32;

/// The work-items that read along the sum, when that is how an operand lies.
const DEPTH_READERS: usize = 16;

/// The part of C that a team of work-items computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub rows: usize,
    pub cols: usize,
}

/// A work-item's share of a side.
fn tile(side: usize) -> usize {
    if side > SIDES[0] { (side / 16).max(2) } else { 1 }
}

impl Block {
    pub fn covering(rows: usize, cols: usize) -> Self {
        let side = |extent| SIDES.into_iter().find(|&side| extent <= side).unwrap_or(LARGEST_SIDE);
        Self { rows: side(rows), cols: side(cols) }
    }

    pub fn count(self, op: &Gemm) -> usize {
        op.m.div_ceil(self.rows) * op.n.div_ceil(self.cols) * op.batch
    }

    fn team_size(self) -> usize {
        self.rows / tile(self.rows) * self.cols / tile(self.cols)
    }

    pub fn group_size(self) -> usize {
        self.team_size().max(64)
    }

    pub fn teams(self) -> usize {
        self.group_size() / self.team_size()
    }

    /// The work-groups for `op`. Where there may not be enough, each takes several turns.
    pub fn grid(self, op: &Gemm, target: &Target) -> [usize; 3] {
        [self.count(op).div_ceil(self.teams()).min(target.max_groups[0] as usize), 1, 1]
    }

    /// The elements of C that one work-item computes.
    pub fn slots(self) -> usize {
        tile(self.rows) * tile(self.cols)
    }
}

program!(Tiled(block: Block) = "gemm_tiled", tiled(Product), block.group_size());

/// The kernel starts sooner than the vendor's, but has a lower rate unless the matrices are tiny.
#[inline]
pub fn beats_vendor(op: &Gemm) -> bool {
    /// The elements of C that the kernel gets through, one depth each, before the vendor has started.
    const HEAD_START: usize = 300 * LARGEST_SIDE * LARGEST_SIDE;
    if op.k > 2 * DEPTH {
        return false;
    }
    let block = Block::covering(op.m, op.n);
    let area = (block.rows * block.cols).max(SIDES[1] * SIDES[1]);
    let passes = op.k.div_ceil(DEPTH).max(1) * op.ty.size().div_ceil(8);
    op.m.max(op.n) <= SIDES[1] || block.count(op).saturating_mul(area * passes) <= HEAD_START
}

/// # Safety
///
/// The product is valid, and its memory is enlisted with this task.
pub(super) unsafe fn run(scope: &mut crate::Scope<'_, '_>, op: &Gemm) -> Result<Route> {
    let block = Block::covering(op.m, op.n);
    let groups = |_: &Tiled, target: &Target| block.grid(op, target);
    // SAFETY: each element of C belongs to one work-item, and every access is checked against the
    // extents.
    unsafe { launch(scope, &Tiled(op.ty, block), &op.into(), groups)? };
    Ok(Route::Kernel(Tiled::NAME))
}

#[cube]
fn tiled(product: &Product, #[comptime] block: Block) {
    let blocks = Blocks::of(product, block);
    for turn in range_stepped(blocks.first, blocks.count, blocks.step) {
        let place = blocks.place(turn);
        multiply_block(&place.member(product), place.row, place.col, block);
    }
}

/// The blocks of a batch, and the turns that this work-group takes at them.
#[derive(CubeType)]
pub struct Blocks {
    pub first: usize,
    pub count: usize,
    pub step: usize,
    down: usize,
    per_matrix: usize,
    #[cube(comptime)]
    block: Block,
}

/// Where a team's block lies.
#[derive(CubeType)]
pub struct Place {
    pub matrix: u64,
    pub row: usize,
    pub col: usize,
    is_working: bool,
}

#[cube]
impl Blocks {
    pub fn of(product: &Product, #[comptime] block: Block) -> Blocks {
        let down = (product.m + comptime!(block.rows - 1)) / block.rows;
        let per_matrix = down * ((product.n + comptime!(block.cols - 1)) / block.cols);
        Blocks {
            first: CUBE_POS_X as usize * block.teams(),
            count: per_matrix * product.batch as usize,
            step: CUBE_COUNT_X as usize * block.teams(),
            down,
            per_matrix,
            block,
        }
    }

    pub fn place(&self, turn: usize) -> Place {
        let block = comptime!(self.block);
        let index = turn + UNIT_POS_X as usize / block.team_size();
        let mut matrix = index as u64;
        let mut row = 0usize;
        let mut col = 0usize;
        if self.per_matrix > 1 {
            matrix = (index / self.per_matrix) as u64;
            row = index % self.per_matrix % self.down * block.rows;
            col = index % self.per_matrix / self.down * block.cols;
        }
        Place { matrix, row, col, is_working: index < self.count }
    }
}

#[cube]
impl Place {
    /// The team's own product. Past the end it is empty, and the team only keeps the barriers.
    pub fn member(&self, product: &Product) -> Product {
        self.member_of::<Number, Number>(product)
    }

    /// [`member`](Self::member), where A and B are stored as `In` and C as `Out`.
    pub fn member_of<In: CubePrimitive, Out: CubePrimitive>(&self, product: &Product) -> Product {
        let is_working = usize::cast_from(self.is_working);
        Product {
            m: product.m * is_working,
            n: product.n * is_working,
            k: product.k,
            batch: 1u64,
            alpha: product.alpha,
            a: product.a.matrix_of::<In>(self.matrix),
            b: product.b.matrix_of::<In>(self.matrix),
            beta: product.beta,
            c: product.c.matrix_of::<Out>(self.matrix),
        }
    }
}

/// Computes the block of the first C that starts at `row` and `col`. The whole work-group calls
/// this together and with one `k`, each team for a block of its own.
#[cube]
pub(super) fn multiply_block(product: &Product, row: usize, col: usize, #[comptime] block: Block) {
    let sums = sum_block(product, row, col, 0usize, Reading::Whole, block);
    store_block(product, row, col, &sums, block);
}

/// Where in its block this work-item's sum number `slot` lies.
#[cube]
pub fn slot_place(#[comptime] slot: usize, #[comptime] block: Block) -> (usize, usize) {
    let rows = comptime!(tile(block.rows));
    let (down, across) = comptime!((block.rows / rows, block.cols / tile(block.cols)));
    let member = (UNIT_POS_X % block.team_size() as u32) as usize;
    (member % down + comptime!(slot % rows * down), member / down + comptime!(slot / rows * across))
}

/// This work-item's sums in [`multiply_block`], over the depths from `skipped` on.
#[cube]
pub fn sum_block(
    product: &Product, row: usize, col: usize, skipped: usize, #[comptime] left_reading: Reading,
    #[comptime] block: Block,
) -> Array<Number> {
    let readings = comptime!((left_reading, Reading::Whole));
    sum_shifted_block(product, row, col, skipped, (zero(), zero()), readings, block)
}

/// [`sum_block`] of A and B less their `zero_points`.
#[cube]
pub fn sum_shifted_block(
    product: &Product, row: usize, col: usize, skipped: usize, zero_points: (Number, Number),
    #[comptime] readings: (Reading, Reading), #[comptime] block: Block,
) -> Array<Number> {
    let group = work_group();
    let (team, member) =
        (UNIT_POS_X / block.team_size() as u32, UNIT_POS_X % block.team_size() as u32);
    let (rows, cols) = comptime!((tile(block.rows), tile(block.cols)));
    let (down, across) = comptime!((block.rows / rows, block.cols / cols));
    let (i, j) = slot_place(0usize, block);

    // Odd leading dimensions spread both ways of writing over the banks.
    let (left_lead, right_lead) = comptime!((block.rows + 1, block.cols + 1));
    let mut lefts = Shared::<[Number]>::new_slice(comptime!(block.teams() * left_lead * DEPTH));
    let mut rights = Shared::<[Number]>::new_slice(comptime!(block.teams() * right_lead * DEPTH));
    let left_panel = &mut lefts[team as usize * comptime!(left_lead * DEPTH)..];
    let right_panel = &mut rights[team as usize * comptime!(right_lead * DEPTH)..];
    let (team_size, b) = (block.team_size(), product.b.transposed());
    let a = Panel::new(product.a, row, product.m, member, block.rows, team_size, readings.0);
    let b = Panel::new(b, col, product.n, member, block.cols, team_size, readings.1);

    let mut sums = Array::<Number>::new(comptime!(rows * cols));
    for start in range_stepped(skipped, product.k, DEPTH) {
        let depth = min(product.k - start, DEPTH) as u32;
        let (a_share, b_share) = (a.fetch(start, depth), b.fetch(start, depth));
        a.stage(&a_share, start, zero_points.0, left_panel);
        b.stage(&b_share, start, zero_points.1, right_panel);
        group.barrier();
        for d in 0..depth {
            let mut left = Array::<Number>::new(rows);
            let mut right = Array::<Number>::new(cols);
            #[unroll]
            for index in 0..rows {
                left[index] = left_panel[d as usize * left_lead + i + comptime!(index * down)];
            }
            #[unroll]
            for index in 0..cols {
                right[index] = right_panel[d as usize * right_lead + j + comptime!(index * across)];
            }
            accumulate(sums.as_mut_slice(), &left, &right, rows, cols, 1usize);
        }
        group.barrier();
    }
    sums
}

/// Updates this work-item's elements of a block of the first C with their sums.
#[cube]
pub fn store_block(
    product: &Product, row: usize, col: usize, sums: &Array<Number>, #[comptime] block: Block,
) {
    let (alpha, beta) = (product.alpha.get(), product.beta.get());
    #[unroll]
    for slot in 0..block.slots() {
        let (i, j) = slot_place(slot, block);
        let (row, col) = (row + i, col + j);
        if row < product.m && col < product.n {
            let mut value = scaled(alpha, sums[slot]);
            if !is_zero(beta) {
                value = multiply_add(beta, product.c.stored(row, col), value);
            }
            product.c.set(row, col, value);
        }
    }
}

/// A work-item's part in moving `side` rows of an operand to local memory.
#[derive(CubeType)]
struct Panel {
    operand: Operand,
    first: usize,
    /// How many of the rows exist.
    rows: u32,
    member: u32,
    #[cube(comptime)]
    side: usize,
    #[cube(comptime)]
    team_size: usize,
    #[cube(comptime)]
    reading: Reading,
}

#[cube]
impl Panel {
    fn new(
        operand: Operand, first: usize, extent: usize, member: u32, #[comptime] side: usize,
        #[comptime] team_size: usize, #[comptime] reading: Reading,
    ) -> Panel {
        let rows = min(extent - min(first, extent), side) as u32;
        Panel { operand, first, rows, member, side, team_size, reading }
    }

    /// The row and depth of this work-item's `item`. Neighbours take neighbours in global memory.
    fn place(&self, start: usize, #[comptime] item: usize) -> (u32, u32) {
        let (side, readers) = comptime!((self.side as u32, DEPTH_READERS as u32));
        let index = self.member + comptime!((item * self.team_size) as u32);
        let mut is_by_rows = self.operand.col_stride == 1;
        if comptime!(self.reading.is_triangle()) {
            is_by_rows = select(start > self.first, !is_by_rows, is_by_rows);
        }
        let row = select(is_by_rows, index / readers % side, index % side);
        let depth = select(
            is_by_rows,
            index % readers + index / comptime!(readers * side) * readers,
            index / side,
        );
        (row, depth)
    }

    fn fetch(&self, start: usize, depth: u32) -> Array<Number> {
        let items = comptime!(self.side * DEPTH / self.team_size);
        let mut share = Array::<Number>::new(items);
        #[unroll]
        for item in 0..items {
            let (row, d) = self.place(start, item);
            if row < self.rows && d < depth {
                let (row, col) = (self.first + row as usize, start + d as usize);
                share[item] = stored(&self.operand, row, col, self.reading);
            }
        }
        share
    }

    fn stage(&self, share: &Array<Number>, start: usize, zero_point: Number, local: &mut [Number]) {
        #[unroll]
        for item in 0..comptime!(self.side * DEPTH / self.team_size) {
            let (row, d) = self.place(start, item);
            local[(row + d * comptime!(self.side as u32 + 1)) as usize] = as_read(
                &self.operand,
                share[item],
                self.first + row as usize,
                start + d as usize,
                self.reading,
            ) - zero_point;
        }
    }
}
