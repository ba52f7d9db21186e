//! gemm's tiled and staged kernels, with their output masked to a triangle.

use crate::backend::Target;
use crate::backend::ops::{Gemmt, Group as Members};
use crate::kernels::blas::gemm::Product;
use crate::kernels::blas::gemm::cores::triangle;
use crate::kernels::blas::gemm::merge::{Finish, Update, UpdateExpand};
use crate::kernels::blas::gemm::plan::Plan;
use crate::kernels::blas::gemm::reading::Reading;
use crate::kernels::blas::gemm::staged::{Staged, stage_sums};
use crate::kernels::blas::gemm::staging::ACCESS_BYTES;
use crate::kernels::blas::gemm::tiled::{Block, Blocks, LARGEST_SIDE, slot_place, sum_block};
use crate::kernels::blas::number::{Number, compute_in};
use crate::kernels::blas::program::program;
use crate::kernels::blas::table::{Table, in_tables};
use crate::kernels::compile::{IndexWidth, Ir, Program, launch};
use crate::kernels::group::{Group, GroupExpand, work_group};
use crate::{Result, Route, ScalarType};
use cubecl::prelude::*;
use cubecl_core as cubecl;

program!(Tiled(block: Block) = "gemmt_tiled", tiled(Update), block.group_size());

/// # Safety
///
/// The product is valid, and its memory is enlisted with this task.
pub unsafe fn run_tiled(scope: &mut crate::Scope<'_, '_>, op: &Gemmt) -> Result<Route> {
    let block = Block::covering(op.product.n, op.product.n);
    let groups = |_: &Tiled, target: &Target| block.grid(&op.product, target);
    // SAFETY: each element of C belongs to one work-item, and every access is checked.
    unsafe { launch(scope, &Tiled(op.product.ty, block), &op.into(), groups)? };
    Ok(Route::Kernel(Tiled::NAME))
}

#[cube]
fn tiled(update: &Update, #[comptime] block: Block) {
    let blocks = Blocks::of(&update.product, block);
    for turn in range_stepped(blocks.first, blocks.count, blocks.step) {
        let place = blocks.place(turn);
        // The whole work-group agrees on this: where it has several teams, C is one block.
        if update.finish.keeps(place.row, place.col) {
            update_block(
                &place.member(&update.product),
                &update.finish,
                place.row,
                place.col,
                block,
            );
        }
    }
}

/// gemm's `multiply_block`, on the elements that `finish` keeps.
#[cube]
fn update_block(
    product: &Product, finish: &Finish, row: usize, col: usize, #[comptime] block: Block,
) {
    let mut sums = Array::<Number>::new(block.slots());
    let mut images = Array::<Number>::new(block.slots());
    // The mirror image of A·B is Bᵀ·Aᵀ, and comes first.
    for term in u32::cast_from(!finish.adds_image)..2u32 {
        let operands = product.transposed_if(term == 0);
        let new = sum_block(&operands, row, col, 0usize, Reading::Whole, block);
        #[unroll]
        for slot in 0..block.slots() {
            images[slot] = sums[slot];
            sums[slot] = new[slot];
        }
    }
    let factors = finish.factors();
    #[unroll]
    for slot in 0..block.slots() {
        let (i, j) = slot_place(slot, block);
        let (row, col) = (row + i, col + j);
        if row < product.m && col < product.n && finish.keeps(row, col) {
            finish.store(&factors, &product.c, row, col, sums[slot], images[slot]);
        }
    }
}

const PIECE: Block = Block { rows: LARGEST_SIDE, cols: LARGEST_SIDE };

program!(Grouped() = "gemmt_grouped", grouped(Table), PIECE.group_size());

/// # Safety
///
/// The products are valid and enlisted, their orders are below 2¹⁶, and no output overlaps another
/// operand.
pub unsafe fn run_grouped<'a>(
    scope: &mut crate::Scope<'_, '_>, ty: ScalarType,
    groups: impl Iterator<Item = &'a Members<'a, Gemmt>>,
) -> Result<Route> {
    let describe = |op: &Gemmt| {
        let side = LARGEST_SIDE as u32;
        (Update::from(op), triangle::counts(op.product.n as u32, side, side).1 as usize)
    };
    in_tables(scope, groups, describe, |scope, table| {
        // SAFETY: the pieces are disjoint parts of valid products.
        unsafe { launch(scope, &Grouped(ty), &table, |_, _| [table.len, 1, 1]) }
    })?;
    Ok(Route::Kernel(Grouped::NAME))
}

#[cube]
fn grouped(table: &Table) {
    let (shared, piece) = table.get::<Update>();
    let (product, side) = (shared.product.at(&piece), comptime!(LARGEST_SIDE as u32));
    let (line, along) = triangle::start(piece.unit, product.n as u32, side, side);
    let (line, along) = (line as usize, along as usize);
    let is_lower = shared.finish.keeps(along, line);
    let (row, col) = (select(is_lower, along, line), select(is_lower, line, along));
    update_block(&product, &shared.finish, row, col, PIECE);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct StagedTriangle(Staged);

impl Program for StagedTriangle {
    const NAME: &'static str = "gemmt_staged";
    const INDEX_WIDTH: IndexWidth = Staged::INDEX_WIDTH;
    type Arguments = Update;
    type Plan = Plan;

    fn plan(&self, target: &Target) -> Result<Plan> {
        self.0.plan(target)
    }

    fn group_size(plan: &Plan) -> [u32; 3] {
        Staged::group_size(plan)
    }

    fn expand(plan: &Plan, ir: &Ir, update: UpdateExpand) {
        compute_in(ir, plan.encoding.ty);
        staged::expand(ir, &update, *plan);
    }
}

/// # Safety
///
/// `shape` is that of `op`, which is valid and whose memory is enlisted with this task.
pub unsafe fn run_staged(
    scope: &mut crate::Scope<'_, '_>, shape: Staged, op: &Gemmt,
) -> Result<Route> {
    let groups = |plan: &Plan, _: &Target| [op.product.batch.div_ceil(plan.c.matrices), 1, 1];
    // SAFETY: each work-group moves its own matrices, and counts the elements of the last.
    unsafe { launch(scope, &StagedTriangle(shape), &op.into(), groups)? };
    Ok(Route::Kernel(StagedTriangle::NAME))
}

#[cube]
fn staged(update: &Update, #[comptime] plan: Plan) {
    let (group, finish, n) = (work_group(), update.finish, plan.c.storage.line);
    let first = CUBE_POS_X as u64 * comptime!(plan.c.matrices as u64);
    let matrices = min(update.product.batch - first, comptime!(plan.c.matrices as u64)) as usize;
    let mut local = Shared::<[Number]>::new_aligned_slice(plan.local_len(), ACCESS_BYTES);
    stage_sums::<Number>(&group, &update.product, first, matrices, &mut local, plan);

    // The triangle folds into a rectangle: each long column is followed by a short one.
    let (height, len) = comptime!((n | 1, n * (n + 1) / 2));
    let factors = finish.factors();
    for index in range_stepped(group.local_id() as usize, matrices * len, plan.c.group_size) {
        let (matrix, down, pair) = (index / len, index % len % height, index % len / height);
        let is_long = down + pair < n;
        let col = select(is_long, pair, comptime!(2 * n - height) - pair);
        let row = select(is_long, down + pair, down - comptime!(height - n));
        let row = select(finish.skips_lower, comptime!(n - 1) - row, row);
        let col = select(finish.skips_lower, comptime!(n - 1) - col, col);
        let sum = local[matrix * plan.c.pitch + row + col * plan.c.lead];
        let image = local[matrix * plan.c.pitch + col + row * plan.c.lead];
        finish.store(
            &factors,
            &update.product.c.matrix(first + matrix as u64),
            row,
            col,
            sum,
            image,
        );
    }
}
